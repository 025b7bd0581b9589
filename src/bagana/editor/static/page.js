// Small things that every module needs: finding elements, this tab's own settings, and messages.

export const byId = id => document.getElementById(id);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// This tab's settings survive a reload. The work itself is kept by the server.
export const remembered = name => JSON.parse(sessionStorage.getItem(name));
export const remember = (name, value) => sessionStorage.setItem(name, JSON.stringify(value));

export const isPressed = id => byId(id).getAttribute("aria-pressed") === "true";

export function announce(text) {
  byId("said").textContent = text;
}

export function tell(lines = [], isProblem = false) {
  const paragraph = textContent => Object.assign(document.createElement("p"), { textContent });
  byId("message").hidden = !lines.length;
  byId("message").classList.toggle("problem", isProblem);
  byId("message-text").replaceChildren(...lines.map(paragraph));
}

// Puts the fields of an action that was not done back to their saved values.
export function restoreFields(action) {
  for (const field of all(`:is(input:not([type=file]), textarea)[data-do="${action}"]`)) {
    Object.assign(field, { value: field.defaultValue, sent: undefined });
  }
  for (const option of all(`select[data-do="${action}"] [selected]`)) option.selected = true;
}

export function showWork(work) {
  byId("work").hidden = !work;
  document.body.classList.toggle("busy", Boolean(work && !work.idle));
  if (!work) return;
  const task = work.idle ? "Warming up" : work.task;
  if (byId("task").textContent !== task) byId("task").textContent = task;
  byId("cancel").hidden = work.idle;
  const bar = byId("work").querySelector("progress");
  if (work.fraction && !work.idle) bar.value = work.fraction;
  else bar.removeAttribute("value");
}
