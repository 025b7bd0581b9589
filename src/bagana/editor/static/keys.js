// The keyboard. Plain keys act on the score or a suggestion, unless the focus is on a control that needs them.
import { all, byId } from "./page.js";
import { hear, togglePlaying } from "./playing.js";
import { select, selection, stepBar, stepNote } from "./selection.js";
import { act } from "./server.js";

const FIELD = "input:not([type=range], [type=checkbox]), textarea";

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
  if (letter === "R" && isShown("rest")) return () => click("rest");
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
  if (key === "Enter" && document.activeElement === card) return () => card.querySelector(".take").click();
  if (key === " " && document.activeElement === card) return () => hear(card, true);
  return undefined;
}

function commandOf(event) {
  const { key, target } = event, card = target.closest(".choice");
  if (target.closest("dialog") || event.altKey) return undefined;
  if (key === "Escape") return escape;
  // A field that has been typed in keeps its own undo.
  if (target.matches(FIELD) && target.value !== target.defaultValue) return undefined;
  if (event.ctrlKey || event.metaKey) {
    const id = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()];
    return id && (() => click(id));
  }
  if (target.matches(`${FIELD}, select`)) return undefined;
  const numbered = /^[1-9]$/.test(key) && all(".choice").filter(each => each.checkVisibility())[key - 1];
  if (numbered) return () => hear(numbered);
  if (card) return onChoice(event, card);
  return isShown("score") && !keeps(target, key) ? onScore(event) : undefined;
}

// Whether the key has a meaning of its own there.
function keeps(target, key) {
  if (target.id === "score") return false;
  if (key.startsWith("Page") && !selection()) return true;
  if (target === document.body) return false;
  return target.matches("[type=range]") ? /^(Arrow|Page)/.test(key) : key === "Enter" || key === " ";
}

// A control that is worked by mouse or finger gives the focus back, or Space would press it again.
function returnFocus(control) {
  if (!control || control.closest("dialog")) return;
  const home = control.closest(".choice") ?? byId("score");
  if (home.checkVisibility()) home.focus({ preventScroll: true });
}

export function listenToKeys() {
  let isPointing = false;
  document.addEventListener("pointerdown", () => (isPointing = true), true);
  document.addEventListener("keydown", () => (isPointing = false), true);
  // These come before the control's own handler, which may send the focus elsewhere.
  for (const [type, controls] of [["click", "button, [type=checkbox], [type=range]"], ["change", "select"]]) {
    document.addEventListener(type, ({ target }) => isPointing && returnFocus(target.closest(controls)), true);
  }
  document.addEventListener("keydown", event => {
    const command = commandOf(event);
    if (!command) return;
    event.preventDefault();
    command();
  });
}
