// Talks to the server, and watches for progress and for other tabs' changes. Edits are sent one at
// a time, in order. Long work runs beside them as a job, so that they are saved at once.
import { isUnsent } from "./morph.js";
import { byId, remember, remembered, restoreFields, showWork, tell } from "./page.js";

const STOPPED = [
  "The editor has stopped. Everything up to your last finished step is saved.",
  "Run bagana edit again, and go on in the page that it opens.",
];
const FAULT = "That went wrong inside bagana, and may not have been done. The terminal has the details.";
const BUSY = "That was not done: bagana was still busy with what you asked before. Try again when it has finished.";
const OVERTAKEN = "What you did next was not done either.";
const REPLACED = "That was not done, since other music had just taken its place on the page.";
// These barely change the page, so they can be done at any time, and others can follow at once.
const QUICK = new Set(
  `note split join rest fill lock title composer verse new-words further-verses key tuning tempo
   sound instrument arrange chords pickup-chord undo redo keep keep-offered move turn rename-style`.split(/\s+/),
);
// These may take long. One runs at a time.
const LONG = new Set("new alternatives line vary more style forget-style learn open open-style".split(" "));
const BUSY_POLL = 250, IDLE_POLL = 1500;

export const narrow = matchMedia("(max-width: 40rem)");
const tab = remembered("tab") ?? crypto.randomUUID();
remember("tab", tab);
// `jobs` are the long requests. `pending` are the actions, other than quick ones, not yet shown.
const jobs = new Set(), pending = new Set();
let shown, show, timer, problems = [];
let queue = Promise.resolve(), waiting = 0, turns = 0, timesBehind = 0, isStopped = false;

export function connect(onView) {
  show = onView;
  narrow.addEventListener("change", refresh);
  document.addEventListener("visibilitychange", watch);
  refresh();
}

function address(path, job = "") {
  const flag = isOn => (isOn ? "yes" : "");
  const look = { narrow: flag(narrow.matches), surprise: flag(remembered("surprise")) };
  return `${path}?${new URLSearchParams({ ...look, revision: shown?.revision, tab, job })}`;
}

function formOf(fields, files = []) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value ?? "");
  for (const file of files) body.append("files", file, file.name);
  return body;
}

async function request(path, options, job) {
  let response;
  try {
    response = await fetch(address(path, job), options);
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
  say([], FAULT);
  return undefined;
}

// A problem stays in view until the user closes it or does something more, whatever ends meanwhile.
function say(remarks = [], ...news) {
  problems = [...new Set([...(byId("message").hidden ? [] : problems), ...news])];
  tell([...problems, ...remarks], problems.length > 0);
}

function refuse(action, why) {
  say([], why);
  restoreFields(action);
}

function receive({ view, problem, stale, damage = [], remarks }, action) {
  const news = problem ? [problem, ...damage] : damage;
  if (action || news.length || remarks?.length) say(remarks, ...news);
  if (stale) timesBehind++;
  // Other refused text stays in view beside its message, to be put right. A dialog would hide it.
  if (stale || (problem && byId("style-dialog").open)) restoreFields(action);
  if (view) show((shown = view), problem ? undefined : action);
}

function busyWith(work) {
  waiting++;
  document.body.setAttribute("aria-busy", true);
  watchIn(BUSY_POLL);
  return work.catch(reportError).finally(() => {
    if (--waiting) return;
    turns++;
    showWork();
    document.body.removeAttribute("aria-busy");
  });
}

const enqueue = work => (queue = busyWith(queue.then(work)));
const latest = async () => (await request("view"))?.json();

export const refresh = () => enqueue(async () => {
  const answer = await latest();
  if (answer) receive(answer);
});

// A job starts once the edits before it are saved. `work` gets a function that posts its request.
function startJob(work) {
  const job = { name: crypto.randomUUID(), aborter: new AbortController() };
  const post = async (path, body) => {
    const response = await request(path, { method: "POST", body, signal: job.aborter.signal }, job.name);
    // If Cancel was pressed, the server's answer to that says what came of the job.
    if (await job.cancelling) return undefined;
    jobs.delete(job);
    return response;
  };
  jobs.add(job);
  return busyWith(queue.then(() => work(post)).finally(() => jobs.delete(job)));
}

// Edits may have been saved since the job's view was drawn, and the user may be typing another.
async function receiveLate(answer, action) {
  if (answer.view?.revision < shown.revision) answer.view = (await latest())?.view;
  const field = document.activeElement, isTyping = field.matches(":is(input, textarea)[data-do]") && isUnsent(field);
  receive(answer, isTyping ? undefined : action);
}

// Learning leaves the page as it is until it ends, so only other long work has to wait for it.
function mustWait(action, other) {
  if (!LONG.has(other)) return true;
  return other === "learn" ? LONG.has(action) : !QUICK.has(action);
}

// Whether what an action was aimed at has left the page since the user saw it.
function isReplaced(action, seen) {
  if (action === "keep-offered") return seen?.offer?.id !== shown?.offer?.id;
  return !["undo", "redo"].includes(action) && seen?.draft && shown.draft && seen.draft !== shown.draft;
}

export function act(action, fields = {}, files = []) {
  const asked = { action, key: JSON.stringify([action, fields, files.map(file => file.name)]) };
  // The second half of a double click asks for nothing new.
  if ([...pending].some(other => other.key === asked.key)) return;
  if ([...pending].some(other => mustWait(action, other.action))) return refuse(action, BUSY);
  if (!QUICK.has(action)) pending.add(asked);
  problems = [];
  const seen = shown, behindBefore = timesBehind, done = () => pending.delete(asked);
  const send = async post => {
    if (timesBehind > behindBefore) return refuse(action, OVERTAKEN);
    if (isReplaced(action, seen)) return refuse(action, REPLACED);
    const response = await post(`do/${action}`, formOf(fields, files));
    if (!response) return restoreFields(action);
    const answer = await response.json();
    done();
    return LONG.has(action) ? enqueue(() => receiveLate(answer, action)) : receive(answer, action);
  };
  const postEdit = (path, body) => request(path, { method: "POST", body, keepalive: !files.length });
  if (LONG.has(action)) startJob(post => send(post).finally(done));
  else enqueue(() => send(postEdit).finally(done));
}

export function download(fields) {
  problems = [];
  return startJob(async post => {
    const response = await post("download", formOf(fields));
    if (!response) return;
    if (!response.headers.has("File")) return receive(await response.json());
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await response.blob());
    link.download = decodeURIComponent(response.headers.get("File"));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    say([`Downloaded ${link.download}.`]);
  });
}

// Stops this tab's jobs or, if it has none, whatever the server is doing.
export function cancel() {
  const own = [...jobs], body = formOf({ jobs: own.map(job => job.name).join(" ") });
  const cancelling = request("cancel", { method: "POST", body });
  for (const job of own) job.cancelling = cancelling;
  problems = [];
  return busyWith(cancelling.then(async response => {
    if (!response) return;
    const { remarks } = await response.json();
    for (const job of own) job.aborter.abort();
    await refresh();
    say(remarks);
  }));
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
    if (!waiting && !status.problem && (status.revision !== shown?.revision || status.news)) refresh();
  }
  watchIn(work || waiting || turn !== turns ? BUSY_POLL : IDLE_POLL);
}
