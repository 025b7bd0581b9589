// Rings each style's least expected notes, and shows the figures of the note that is picked.
// Lengths are in the engraving's units, in which a staff is 720 high.
const HEAD_MIDDLE = 110, FIRST_RING = 215, RING_GAP = 75;
const NOTES_MOVED = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

// A score is drawn twice, in long lines and in short ones, and only one of the two shows.
const versionsOf = card => [...card.querySelectorAll(".wide, .narrow")];
const headIn = (version, note) => version.querySelector(`.heads [data-note="${note}"]`);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function ringPeaks(card) {
  const rings = new Map();
  for (const button of card.querySelectorAll("[data-peak]")) {
    const note = button.dataset.peak, inside = rings.get(note) ?? 0;
    rings.set(note, inside + 1);
    for (const head of versionsOf(card).map(version => headIn(version, note))) {
      const ring = document.createElementNS(head.namespaceURI, "circle");
      ring.classList.add("ring", button.parentElement.dataset.series);
      ring.setAttribute("cx", Number(head.getAttribute("x")) + HEAD_MIDDLE);
      ring.setAttribute("cy", head.getAttribute("y"));
      ring.setAttribute("r", FIRST_RING + inside * RING_GAP);
      // The player counts the heads in their group, so a ring stays outside it.
      head.parentElement.before(ring);
    }
  }
}

function figuresText(bits, entropy) {
  if (bits === Infinity) return "never happens in this style";
  const odds = 2 ** bits;
  const chance = odds <= 20 ? `${Math.round(100 / odds)}% chance` : `1 in ${Math.round(odds).toLocaleString("en")}`;
  return `${chance}, ${bits.toFixed(1)} bits, entropy ${entropy.toFixed(1)}`;
}

// A head is too small for a finger, so a tap anywhere on a line or its curve picks the nearest.
function noteNear({ target, clientX }) {
  const tapped = target.closest("svg"), line = tapped?.matches(".strip") ? tapped.previousElementSibling : tapped;
  const distance = head => {
    const { left, right } = head.getBoundingClientRect();
    return Math.abs((left + right) / 2 - clientX);
  };
  const [nearest] = [...(line?.querySelectorAll(".heads [data-note]") ?? [])].sort((a, b) => distance(a) - distance(b));
  return nearest && Number(nearest.dataset.note);
}

function listenToPicks(card) {
  const { notes, keys, curves } = JSON.parse(card.querySelector(".note-figures").textContent);
  const picture = card.querySelector(".score [role=img]"), readout = card.querySelector(".readout");
  const said = readout.querySelector(".said"), hint = said.firstElementChild;
  let picked;

  function pick(note) {
    picked = note;
    for (const each of card.querySelectorAll(".picked")) each.classList.remove("picked");
    readout.classList.toggle("open", note !== undefined);
    if (note === undefined) return said.replaceChildren(hint);
    const rows = curves.flatMap(([name, [bits, entropy]], place) =>
      bits[note] === null ? [] : element("span", `key c${place}`, `${name}: ${figuresText(Number(bits[note]), entropy[note])}`));
    if (keys.length) rows.push(element("span", "muted", `Key heard so far: ${keys[note]}`));
    said.replaceChildren(element("b", "", notes[note]), ...rows);
    for (const version of versionsOf(card)) {
      headIn(version, note).classList.add("picked");
      version.querySelectorAll(".curves rect")[note].classList.add("picked");
    }
  }

  function goTo(note) {
    pick(Math.max(0, Math.min(note, notes.length - 1)));
    const [head, point] = [...card.querySelectorAll(".picked")].filter(each => each.getBoundingClientRect().width);
    const isUnderPlayer = head.getBoundingClientRect().top < Math.max(0, card.querySelector(".player").getBoundingClientRect().bottom);
    const isUnderReadout = point.getBoundingClientRect().bottom > Math.min(innerHeight, readout.getBoundingClientRect().top);
    if (isUnderPlayer || isUnderReadout) head.scrollIntoView({ block: "center" });
  }

  const move = step => goTo((picked ?? -1) + step);

  picture.tabIndex = 0;
  picture.addEventListener("click", event => {
    const note = noteNear(event);
    if (note !== undefined) goTo(note);
  });
  card.addEventListener("click", ({ target }) => {
    const button = target.closest(".readout button, .peaks button");
    if (button?.dataset.peak) goTo(Number(button.dataset.peak));
    else if (button?.dataset.step) move(Number(button.dataset.step));
    else if (button) {
      pick(undefined);
      picture.focus({ preventScroll: true });
    }
  });
  card.addEventListener("keydown", event => {
    if (event.target.closest(".player") || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") pick(undefined);
    if (!(event.key in NOTES_MOVED)) return;
    event.preventDefault();
    move(NOTES_MOVED[event.key]);
  });
}

for (const card of document.querySelectorAll("article")) {
  ringPeaks(card);
  listenToPicks(card);
}
