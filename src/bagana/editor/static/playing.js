// Gives each score on the page the shared player, and says what it is to play.
import { all, byId, isPressed, remember, remembered } from "./page.js";
import { mount } from "./player.js";
import { selection } from "./selection.js";

const players = new WeakMap();
let main;

export function mountPlayers(view, isSameTune) {
  for (const picture of all(".picture").filter(each => !players.has(each))) {
    const score = picture.querySelector(".score");
    score.dataset.firstHead = picture.dataset.firstHead;
    const player = mount(score, JSON.parse(picture.querySelector(".sounds").textContent));
    players.set(picture, player);
    if (picture.closest(".choice")) score.dataset.still = "";
    // Before the play button handles a click, point the player at the current selection.
    else picture.addEventListener("click", () => player.playing || setPassage(player), true);
  }
  for (const picture of all(".idea .picture")) {
    const player = players.get(picture);
    if (!player.playing) player.passage = { bars: view.offer.bars, context: 1 };
  }
  const old = main;
  main = playerIn(byId("score"));
  // Keep a loop playing after an edit, so that the user hears the change.
  if (main && main !== old && old?.playing && isSameTune && isPressed("loop")) togglePlaying();
}

const playerIn = element => players.get(element.querySelector(".picture"));

function setPassage(player) {
  const picked = selection();
  const passage = { bars: picked && [picked.first, picked.last], loop: isPressed("loop") };
  if (JSON.stringify(passage) !== JSON.stringify(player.passage)) player.passage = passage;
}

// Applies the speed menu, the Loop button and, while looping, the selection.
export function updatePlayers() {
  const speed = Number(byId("speed").value);
  for (const player of all(".picture").map(picture => players.get(picture))) {
    if (player.speed !== speed) player.speed = speed;
  }
  if (main && (isPressed("loop") || main.passage.loop)) setPassage(main);
}

export function togglePlaying() {
  if (main?.playing) return main.pause();
  if (main) setPassage(main);
  main?.play();
}

export function hear(card, mayPause = false) {
  const player = playerIn(card);
  card.focus();
  if (player?.playing && mayPause) player.pause();
  else player?.play();
}

export function soundNote(note) {
  if (!main?.playing) main?.note(note);
}

export function listenToTransport() {
  byId("loop").setAttribute("aria-pressed", Boolean(remembered("loop")));
  byId("loop").addEventListener("click", () => {
    remember("loop", !isPressed("loop"));
    byId("loop").setAttribute("aria-pressed", remembered("loop"));
    updatePlayers();
  });
  byId("speed").addEventListener("change", updatePlayers);
}
