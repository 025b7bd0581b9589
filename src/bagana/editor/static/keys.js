// The keyboard. Plain keys act only while the score or a suggestion has the focus.
import { all, byId } from "./page.js";
import { hear, togglePlaying } from "./playing.js";
import { select, selection, stepBar, stepNote } from "./selection.js";
import { act } from "./server.js";

const click = id => byId(id)?.click();
const isShown = id => byId(id)?.checkVisibility();

function escape() {
  const id = ["cancel", "close-message", "dismiss"].find(isShown);
  if (id) click(id);
  else select();
}

function onScore({ key, shiftKey }) {
  const way = { ArrowLeft: -1, ArrowRight: 1, PageUp: -1, PageDown: 1 }[key];
  if (way) return () => (shiftKey || key.startsWith("Page") ? stepBar(way, shiftKey) : stepNote(way));
  if (key === " ") return togglePlaying;
  const picked = selection(), letter = key.toUpperCase();
  if (!picked) return undefined;
  if (key === "Enter") return () => byId("bar-tools").requestSubmit();
  if (letter === "L") return () => click("lock");
  if (picked.note === undefined) return undefined;
  const isPitched = Boolean(byId("sharper"));
  const step = { ArrowUp: 1, ArrowDown: -1 }[key];
  if (step) return () => act("note", { ...picked, step: shiftKey && isPitched ? 7 * step : step });
  const id = { "+": "sharper", "=": "sharper", "#": "sharper", "-": "flatter", "/": "split", J: "join" }[letter];
  if (id) return () => click(id);
  if ((isPitched ? /^[A-G]$/ : /^\d$/).test(letter)) return () => act("note", { ...picked, name: letter });
  return undefined;
}

function onChoice({ key }, card) {
  const cards = all(".choice", card.parentNode);
  if (/^\d$/.test(key) && cards[key - 1]) return () => hear(cards[key - 1]);
  if (key === "Enter" && document.activeElement === card) return () => card.querySelector(".take").click();
  if (key === " " && document.activeElement === card) return () => hear(card, true);
  return undefined;
}

function commandOf(event) {
  const { key, target } = event, card = target.closest(".choice");
  if (target.closest("dialog") || event.altKey) return undefined;
  if (key === "Escape") return escape;
  // A field that has been typed in keeps its own undo.
  if (target.matches("input:not([type=range])") && target.value !== target.defaultValue) return undefined;
  if (event.ctrlKey || event.metaKey) {
    const id = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()];
    return id && (() => click(id));
  }
  if (card) return onChoice(event, card);
  const isToolKey = target.closest("#tools button") && !["Enter", " "].includes(key);
  if (target.id === "score" || isToolKey) return onScore(event);
  return target === document.body && key === " " && isShown("score") ? togglePlaying : undefined;
}

export function listenToKeys() {
  document.addEventListener("keydown", event => {
    const command = commandOf(event);
    if (!command) return;
    event.preventDefault();
    command();
  });
}
