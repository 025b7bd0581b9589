// Buttons and fields. An element's `data-do` names its action, and its other data are fields.
import { isUnsent } from "./morph.js";
import { byId, isPressed, remember, remembered, tell } from "./page.js";
import { hear } from "./playing.js";
import { reveal, select, selection, stepNote } from "./selection.js";
import { act, cancel, download, refresh } from "./server.js";

export function fieldsOf(element) {
  const form = element.closest("form");
  const own = element.matches("input, select, textarea") && element.name ? { [element.name]: element.value } : {};
  return { ...selection(), ...(form && Object.fromEntries(new FormData(form))), ...own, ...element.dataset };
}

function send(field) {
  if (!field.matches?.(":is(input, textarea)[data-do]:not([type=file])") || !isUnsent(field)) return;
  field.sent = field.value;
  act(field.dataset.do, fieldsOf(field));
}

function pick(...bars) {
  select(...bars);
  byId("score").focus({ preventScroll: true });
  reveal();
}

function toggleSurprise(button) {
  remember("surprise", !isPressed("surprise"));
  button.setAttribute("aria-pressed", remembered("surprise"));
  refresh();
}

// A dialog covers the page, so the progress bar and messages move into it while it is open.
export function openDialog(dialog) {
  tell();
  dialog.append(byId("news"));
  dialog.addEventListener("close", () => byId("dock").prepend(byId("news")), { once: true });
  dialog.showModal();
}

function print(button, fragment = "") {
  const book = window.open(`tunebook?${new URLSearchParams({ what: fieldsOf(button).what })}${fragment}`);
  book?.addEventListener("load", () => book.print());
}

const BUTTONS = {
  cancel,
  print,
  "print-fingers": button => print(button, "#fingers"),
  "close-message": () => tell(),
  deselect: () => pick(),
  previous: () => stepNote(-1),
  next: () => stepNote(1),
  surprise: toggleSurprise,
};

function clicked({ target }) {
  const button = target.closest("button"), card = target.closest(".choice");
  if (card && target.closest("svg")) hear(card, true);
  if (!button || button.getAttribute("aria-disabled") === "true") return;
  const data = button.dataset;
  if (Object.hasOwn(BUTTONS, button.id)) BUTTONS[button.id](button);
  else if (data.do) act(data.do, fieldsOf(button));
  else if (data.choose) byId(data.choose).click();
  else if (data.dialog) openDialog(byId(data.dialog));
  else if ("download" in data) download(fieldsOf(button));
  else if (data.select) pick(...data.select.split(" ").map(Number));
}

function changed({ target }) {
  if (target.matches("select[data-do]")) act(target.dataset.do, fieldsOf(target));
  else send(target);
}

function submitted(event) {
  const form = event.target;
  if (form.method === "dialog") return;
  event.preventDefault();
  const chooser = form.querySelector("[data-choose]");
  if (chooser) chooser.click();
  else if (form.dataset.do) act(form.dataset.do, fieldsOf(form));
}

// An opening or words that were typed but not yet sent come back after a reload.
const TYPED_WISHES = ["opening", "new-words"];

export function restoreWishes() {
  for (const id of TYPED_WISHES.filter(each => byId(each) && remembered(each))) {
    byId(id).value = remembered(id);
    byId(id).closest("details").open = true;
  }
}

export function listenToControls() {
  byId("surprise").setAttribute("aria-pressed", Boolean(remembered("surprise")));
  document.addEventListener("click", clicked);
  document.addEventListener("change", changed);
  document.addEventListener("submit", submitted);
  document.addEventListener("keydown", event => {
    const { key, target } = event;
    if (key !== "Enter" || event.isComposing || "lines" in target.dataset) return;
    if (target.matches("textarea")) event.preventDefault();
    // Enter sends a value again, even if the server refused it before.
    target.sent = undefined;
    send(target);
  });
  document.addEventListener("focusout", ({ target }) => send(target));
  window.addEventListener("beforeunload", () => {
    for (const id of TYPED_WISHES) remember(id, byId(id) && isUnsent(byId(id)) ? byId(id).value : null);
    send(document.activeElement);
  });
}
