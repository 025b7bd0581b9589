// Talks to the server, one request at a time, and watches for progress and for other tabs' changes.
import { remembered, showWork, tell } from "./page.js";

const STOPPED = [
  "The editor has stopped. Everything up to your last finished step is saved.",
  "Run bagana edit again, and go on in the page that it opens.",
];
// These barely change the page, so a click during one is queued. During any other it is ignored.
const QUICK = new Set(
  `note split join rest fill lock title composer verse further-verses key tuning tempo sound
   chords pickup-chord undo redo keep keep-offered move turn`.split(/\s+/),
);
const BUSY_POLL = 250, IDLE_POLL = 1500;

export const narrow = matchMedia("(max-width: 40rem)");
let revision, show, timer, running;
let queue = Promise.resolve(), waiting = 0, turns = 0, failures = 0, isBlocked = false, isStopped = false;

export function connect(onView) {
  show = onView;
  narrow.addEventListener("change", refresh);
  document.addEventListener("visibilitychange", watch);
  refresh();
}

function address(path) {
  const flag = isOn => (isOn ? "yes" : "");
  const look = { narrow: flag(narrow.matches), surprise: flag(remembered("surprise")) };
  return `${path}?${new URLSearchParams({ ...look, revision })}`;
}

function formOf(fields, files = []) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value ?? "");
  for (const file of files) body.append("files", file, file.name);
  return body;
}

async function request(path, options) {
  let response;
  try {
    response = await fetch(address(path), options);
  } catch (error) {
    if (error.name === "AbortError") return undefined;
  }
  const wasStopped = isStopped;
  isStopped = !response || response.status === 403;
  document.body.classList.toggle("stopped", isStopped);
  if (isStopped) {
    showWork();
    tell(STOPPED, true);
    return undefined;
  }
  if (wasStopped) tell();
  if (response.status < 500) return response;
  tell(["That went wrong inside bagana. Your work is as it was; the terminal has the details."], true);
  return undefined;
}

function receive({ view, problem, remarks }, action) {
  if (problem) {
    failures++;
    tell([problem], true);
  } else if (action || remarks?.length) tell(remarks);
  if (view) {
    revision = view.revision;
    show(view, problem ? undefined : action);
  }
}

function enqueue(work) {
  waiting++;
  document.body.setAttribute("aria-busy", true);
  watchIn(BUSY_POLL);
  queue = queue.then(work).catch(reportError).finally(() => {
    if (--waiting) return;
    isBlocked = false;
    turns++;
    showWork();
    document.body.removeAttribute("aria-busy");
  });
  return queue;
}

export const refresh = () => enqueue(async () => {
  const response = await request("view");
  if (response) receive(await response.json());
});

async function post(path, body, keepalive = false) {
  running = new AbortController();
  const response = await request(path, { method: "POST", body, keepalive, signal: running.signal });
  running = undefined;
  return response;
}

export function act(action, fields = {}, files = []) {
  if (isBlocked) return;
  isBlocked = !QUICK.has(action);
  const failuresBefore = failures;
  enqueue(async () => {
    if (failures > failuresBefore) return;
    const response = await post(`do/${action}`, formOf(fields, files), QUICK.has(action));
    if (response) receive(await response.json(), action);
  });
}

export const download = fields => enqueue(async () => {
  const response = await post("download", formOf(fields));
  if (!response) return;
  if (!response.headers.has("File")) return receive(await response.json());
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = decodeURIComponent(response.headers.get("File"));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  tell([`Downloaded ${link.download}.`]);
});

export async function cancel() {
  failures++;
  if (!(await request("cancel", { method: "POST" }))) return;
  running?.abort();
  showWork();
  await refresh();
  tell(["Cancelled."]);
}

function watchIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(watch, milliseconds);
}

async function watch() {
  if (document.hidden) return;
  const turn = turns, response = await request("status");
  if (!response) return;
  const { work, ...status } = await response.json();
  // Ignore a status that was asked for before the latest request finished.
  if (turn === turns) {
    showWork(work && !work.idle ? work : waiting ? { task: "Working" } : work);
    if (!waiting && !status.problem && (status.revision !== revision || status.news)) refresh();
  }
  watchIn(work || waiting || turn !== turns ? BUSY_POLL : IDLE_POLL);
}
