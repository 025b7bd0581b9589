// Shows each view that the server sends. All musical logic is on the server.
import { listenToControls, openDialog, restoreWishes } from "./controls.js";
import { listenToFiles } from "./files.js";
import { listenToKeys } from "./keys.js";
import { morph } from "./morph.js";
import { all, announce, byId } from "./page.js";
import { listenToTransport, mountPlayers, soundNote, updatePlayers } from "./playing.js";
import { listenToScore, reveal, select, selection, showSelection } from "./selection.js";
import { connect } from "./server.js";

const glyphs = new Set();
let view;

function show(next, action) {
  const old = view, focused = document.activeElement;
  view = next;
  for (const glyph of view.glyphs.filter(each => !glyphs.has(each))) {
    glyphs.add(glyph);
    byId("glyphs").insertAdjacentHTML("beforeend", glyph);
  }
  for (const [id, html] of Object.entries(view.regions)) morph(byId(id), html);
  document.title = view.title ? `${view.title} – bagana` : "bagana";
  byId("tune").hidden = !view.draft;
  markChanges();
  mountPlayers(view);

  const isNewOffer = view.offer && view.offer.id !== old?.offer?.id;
  const isOtherTune = old && old.draft !== view.draft;
  if (isOtherTune) select();
  showSelection(view);
  if (isNewOffer && view.offer.bars) select(...view.offer.bars);
  if (!old) restoreWishes();
  if (action === "note") soundNote(selection()?.note);
  if (action) moveFocus(action, focused, isNewOffer, isOtherTune);
  // If the server refused a choice, put its menu back to the saved value.
  else for (const option of all("select[data-do] [selected]")) option.selected = true;
}

function markChanges() {
  for (const card of all("[data-changed]")) {
    const changed = new Set(card.dataset.changed.split(" "));
    for (const head of all("[data-note]", card)) head.classList.toggle("changed", changed.has(head.dataset.note));
  }
}

// After an action in this tab, move the focus and scroll to where the user will work next.
function moveFocus(action, focused, isNewOffer, isOtherTune) {
  if (action === "learn" && !byId("style-dialog").open) openDialog(byId("style-dialog"));
  if (document.querySelector("dialog[open]")) return;
  const [card] = all(".choice").filter(each => each.checkVisibility());
  const same = byId(focused.id), stays = same?.checkVisibility() && !isNewOffer && !isOtherTune;
  (stays ? same : card ?? (view.draft ? byId("score") : byId("compose")))?.focus({ preventScroll: true });
  if (isOtherTune || (isNewOffer && !view.offer.bars)) window.scrollTo(0, 0);
  else if (isNewOffer) view.offer.bars.toReversed().forEach(bar => reveal(bar));
  if (isNewOffer) announce(`${all(".choice").length} to choose from. A number plays one; Enter takes it.`);
}

// The suggestions take the place of the tools for as long as their bars are selected.
function selectionChanged() {
  const { first, last, note } = selection() ?? {}, bars = view.offer?.bars;
  const isChoosing = Boolean(bars) && bars[0] === first && bars[1] === last && note === undefined;
  byId("tray").hidden = !isChoosing;
  byId("tools").hidden = isChoosing || !view.draft;
  updatePlayers();
}

listenToScore(selectionChanged);
listenToControls();
listenToFiles();
listenToKeys();
listenToTransport();
connect(show);
