// The loop: its range, its two buttons and its band on the score. Selecting does not move it.
import { all, announce, byId, remember, remembered } from "./page.js";
import { selection } from "./selection.js";

// In the score's units, in which a staff is 720 high.
const BAND = 70;

// It belongs to one `draft`. With no `bars` it is the whole tune.
let current = remembered("loop") ?? undefined, draft;

export const loop = () => current;

export function selectedBars() {
  const picked = selection();
  return picked && [picked.first, picked.last];
}

const rangeText = ([first, last]) => (first < last ? `${first}–${last}` : `${first || "pickup"}`);
const barsText = bars => `${bars[0] < bars[1] ? "bars" : bars[0] ? "bar" : "the"} ${rangeText(bars)}`;

function set(next) {
  current = next;
  remember("loop", current ?? null);
}

// A loop ends when another tune is opened, or its bars are gone.
export function checkLoop(view) {
  ({ draft } = view);
  const isThere = bar => document.querySelector(`#score [data-bar="${bar}"]`);
  if (current && draft && (current.draft !== draft || current.bars?.every(isThere) === false)) set(undefined);
  drawBand();
}

function drawBand() {
  all("#score .loop-band").forEach(band => band.remove());
  if (!current) return;
  const [first, last] = current.bars ?? [0, Infinity];
  for (const bar of all("#score [data-bar]").filter(({ dataset }) => dataset.bar >= first && dataset.bar <= last)) {
    const band = bar.cloneNode();
    band.removeAttribute("data-bar");
    band.setAttribute("class", "loop-band");
    band.setAttribute("y", bar.y.baseVal.value + bar.height.baseVal.value - BAND);
    band.setAttribute("height", BAND);
    bar.after(band);
  }
}

export function showLoopButtons() {
  const button = byId("loop"), picked = selectedBars(), { bars } = current ?? {};
  button.setAttribute("aria-pressed", Boolean(current));
  button.firstChild.textContent = current ? `Loop ${bars ? rangeText(bars) : "all"}` : "Loop";
  button.title = current ? "End the loop" : `Play ${picked ? barsText(picked) : "the tune"} round and round`;
  byId("move-loop").hidden = !(current && picked) || `${picked}` === `${bars}`;
  if (picked) byId("move-loop").textContent = `Loop ${barsText(picked)} instead`;
}

export function listenToLoop(changed) {
  const choose = isOn => {
    const bars = selectedBars();
    set(isOn ? { draft, bars } : undefined);
    drawBand();
    showLoopButtons();
    announce(isOn ? `The loop is ${bars ? barsText(bars) : "the whole tune"}.` : "The loop has ended.");
    changed();
  };
  byId("loop").addEventListener("click", () => choose(!current));
  byId("move-loop").addEventListener("click", () => {
    byId("score").focus({ preventScroll: true });
    choose(true);
  });
}
