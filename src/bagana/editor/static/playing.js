// Gives each score on the page the shared player, and says what it is to play.
import { checkLoop, listenToLoop, loop, selectedBars, showLoopButtons } from "./loop.js";
import { all, byId } from "./page.js";
import { followMusic, isPlaying, mount, pause, yieldToReader } from "./player.js";
import { routeOf } from "./routes.js";

const players = new WeakMap(), passages = new WeakMap();
// The names of the parts that are switched off, which stay so when a score is drawn again.
const muted = new Set();
// `looping` has the place in the lap. It is the tune's player, or that of an idea inside the loop.
let main, looping, ideaBars;

const playerIn = element => players.get(element.querySelector(".picture"));

export function mountPlayers(view) {
  for (const picture of all(".picture").filter(each => !players.has(each))) {
    const score = picture.querySelector(".score"), card = picture.closest(".choice");
    score.dataset.firstHead = picture.dataset.firstHead;
    if (card) score.dataset.still = "";
    for (const part of picture.querySelectorAll(".parts input")) {
      part.checked = !muted.has(part.value);
      part.addEventListener("change", () => (part.checked ? muted.delete(part.value) : muted.add(part.value)));
    }
    const onPlay = () => (card ? playCard(card) : playTune());
    players.set(picture, mount(score, JSON.parse(picture.querySelector(".sounds").textContent), onPlay));
  }
  main = playerIn(byId("score"));
  ideaBars = view.offer?.bars;
  checkLoop(view);
  if (loop()) return;
  looping?.pause();
  looping = undefined;
}

// Gives whether the passage is new to the player.
function aim(player, passage) {
  if (JSON.stringify(passages.get(player) ?? {}) === JSON.stringify(passage)) return false;
  passages.set(player, passage);
  player.route = passage.bars || passage.loop ? routeOf(player.music, passage) : undefined;
  return true;
}

const lap = () => ({ bars: loop().bars, loop: true });

function passLoopTo(player) {
  if (player === looping) return;
  aim(player, looping ? passages.get(looping) : lap());
  if (looping) player.takeOver(looping);
  else player.rewind();
  looping = player;
}

function playTune() {
  const bars = selectedBars();
  if (loop()) passLoopTo(main);
  else if (aim(main, { bars }) && bars) main.rewind();
  if (main.playing) followMusic();
  else main.play();
}

// An idea for some of the loop's bars takes their place in it. Any other is heard once, in its place.
function playCard(card, fromStart = false) {
  const player = playerIn(card), [first, last] = loop()?.bars ?? [];
  if (card.matches(".idea")) {
    if (first <= ideaBars[0] && ideaBars[1] <= last) passLoopTo(player);
    else if (aim(player, { bars: ideaBars, context: 1 }) || fromStart) player.rewind();
  }
  if (!player.playing) player.play();
}

// The speed is for the open tune and its ideas: whole tunes on cards have no control for it.
function applySpeed() {
  for (const picture of all("#score .picture, .idea .picture")) players.get(picture).speed = Number(byId("speed").value);
}

// After each view and each selection. The loop outlives a score that is redrawn and an idea that is put away.
export function updatePlayers() {
  yieldToReader();
  applySpeed();
  showLoopButtons();
  if (main && looping && !looping.isShown) passLoopTo(main);
}

// If the tune is playing, it goes on: into the new loop, or out of the old one.
function loopChanged() {
  if (!main) return;
  if (looping?.playing) passLoopTo(main);
  aim(main, loop() ? lap() : {});
  looping = loop() && main;
  if (main.playing) followMusic();
  else if (looping) main.rewind();
}

export function togglePlaying() {
  if (isPlaying()) pause();
  else if (main) playTune();
}

// Only the tray scrolls for an idea, so that its bars stay in view on the score.
function focusCard(card) {
  const tray = card.closest("#tray");
  card.focus({ preventScroll: Boolean(tray) });
  if (!tray) return;
  const inner = card.getBoundingClientRect(), outer = tray.getBoundingClientRect();
  tray.scrollTop += Math.min(inner.top - outer.top, Math.max(0, inner.bottom - outer.bottom));
}

export function hear(card, mayPause = false) {
  const player = playerIn(card);
  focusCard(card);
  if (player?.playing && mayPause) player.pause();
  else if (player) playCard(card, !mayPause);
}

export function soundNote(note) {
  if (!main?.playing) main?.note(note);
}

export function listenToTransport() {
  listenToLoop(loopChanged);
  byId("speed").addEventListener("change", () => {
    applySpeed();
    followMusic();
  });
}
