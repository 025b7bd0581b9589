// Shows a listening test's pairs one at a time, in each listener's own order, and keeps the answers.
const byId = id => document.getElementById(id);
const heading = JSON.parse(byId("heading").textContent);
const STORE = `bagana-listening-${heading.test}`;
const forms = new Map([...document.querySelectorAll(".pair")].map(form => [form.dataset.pair, form]));

const random = count => [...crypto.getRandomValues(new Uint32Array(count))];

function shuffled(items) {
  const ranks = random(items.length);
  return items.map((item, i) => [ranks[i], item]).sort(([a], [b]) => a - b).map(([, item]) => item);
}

function newSitting() {
  const listener = random(2).map(number => number.toString(16).padStart(8, "0")).join("");
  const order = shuffled([...forms.keys()]).map(pair => ({ pair, sides: shuffled(["a", "b"]), given: {} }));
  return { listener, order, place: 0, showsNotes: matchMedia("(min-width: 48rem)").matches };
}

// A browser may refuse storage to a local file, or in a private window.
function storedSitting() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORE));
    return stored.order.length === forms.size && stored.order.every(({ pair }) => forms.has(pair)) ? stored : undefined;
  } catch {
    return undefined;
  }
}

function store(value) {
  try {
    localStorage.setItem(STORE, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

const sitting = storedSitting() ?? newSitting();
const isComplete = ({ given }) => given.known || (given.real && given.a && given.b);

// The elements are moved, so that the order of reading and of tabbing is the one that is seen.
function arrange({ pair, sides, given }, place) {
  const form = forms.get(pair);
  form.querySelector("h2").textContent = `Pair ${place + 1} of ${forms.size}`;
  sides.forEach((side, i) => {
    const name = `Tune ${i + 1}`, [card, choice] = form.querySelectorAll(`[data-side=${side}]`);
    for (const each of [card, choice]) each.parentNode.append(each);
    card.querySelector(".name").textContent = choice.querySelector("span").textContent = name;
    card.querySelector("legend").textContent = `How do you like tune ${i + 1}?`;
    const labels = { ".player button": "Play", ".player input": "Position in", "[role=img]": "Score of" };
    for (const [part, label] of Object.entries(labels)) card.querySelector(part).setAttribute("aria-label", `${label} ${name}`);
  });
  for (const input of form.querySelectorAll("input[name]")) input.checked = given[input.name] === input.value;
  form.addEventListener("change", () => {
    sitting.order[place].given = Object.fromEntries(new FormData(form));
    byId("saved").textContent = "";
    show();
  });
  form.addEventListener("submit", event => event.preventDefault());
}

function show() {
  const { order, place } = sitting, isEnd = place === order.length, done = order.filter(isComplete).length;
  order.forEach(({ pair }, i) => { forms.get(pair).hidden = i !== place; });
  const shown = { end: isEnd, again: isEnd, next: !isEnd, back: place > 0, stop: done > 0 && place < order.length - 1, save: done > 0, missed: done < order.length };
  for (const [id, isShown] of Object.entries(shown)) byId(id).hidden = !isShown;
  byId("next").textContent = place < order.length - 1 ? "Next pair" : "Finish";
  const kept = store(sitting) ? "You can close this page and come back." : "This browser cannot keep them, so save before you close the page.";
  const progress = `${done} of ${order.length} answered in full. ${kept}`;
  if (byId("progress").textContent !== progress) byId("progress").textContent = progress;
}

function goTo(place) {
  sitting.place = place;
  show();
  const title = (forms.get(sitting.order[place]?.pair) ?? byId("end")).querySelector("h2");
  title.focus({ preventScroll: true });
  title.scrollIntoView();
}

function save() {
  const complete = sitting.order.filter(isComplete);
  const answers = complete.filter(({ given }) => !given.known).map(({ pair, given }) => ({ pair, real: given.real, liking: { a: +given.a, b: +given.b } }));
  const known = complete.filter(({ given }) => given.known).map(({ pair }) => pair);
  const text = JSON.stringify({ ...heading, listener: sitting.listener, saved: new Date().toISOString(), answers, known }, null, 2);
  const href = URL.createObjectURL(new Blob([`${text}\n`], { type: "application/json" }));
  const download = `answers-${sitting.listener.slice(0, 8)}.json`;
  Object.assign(document.createElement("a"), { href, download }).click();
  byId("saved").textContent = `Look for ${download} among your downloads. Thank you.`;
}

function startAgain() {
  if (!confirm("This clears the answers on this page. Have you saved them?")) return;
  store(null);
  location.reload();
}

const actions = {
  next: () => goTo(sitting.place + 1),
  back: () => goTo(sitting.place - 1),
  stop: () => goTo(sitting.order.length),
  missed: () => goTo(sitting.order.findIndex(each => !isComplete(each))),
  again: startAgain,
  save,
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
byId("notes").checked = sitting.showsNotes;
byId("notes").addEventListener("change", ({ target }) => {
  sitting.showsNotes = target.checked;
  show();
});
sitting.order.forEach(arrange);
show();
byId("test").hidden = false;
