// The player of every page and of the editor. It plays a score, and lights the sounding note.
// A position is seconds into the tune at its own tempo. A time is such seconds along a route.
// A route has `stretches` of the tune, each `from` one position `to` another and played `at` a time.
// It has a `length`, and may `loop`. Its `intro` is so much more before the first stretch, heard once.
const LEAD_IN = 0.1, LOOK_AHEAD = 2, LAST_RING = 0.6, LATEST = 0.03, ROUNDING = 0.001;
const TICK_MS = 30, TICKS_TO_A_LOOK = 5;
// In pixels: a line of music that is nearer than this to the window's edge is brought into view.
const EDGE = 130;
const BARS_MOVED = { ArrowRight: 1, ArrowLeft: -1, ArrowUp: 1, ArrowDown: -1, PageUp: 4, PageDown: -4 };

let audio, soundingPlayer, pauseButton, litNote, lit = [];
// Whether the page follows the music, where it last stood, and whether the note has been out of sight.
let reading = {};

function newOutput() {
  // Otherwise an iPhone takes it for a sound effect, which its silent switch mutes.
  if (navigator.audioSession) navigator.audioSession.type = "playback";
  audio ??= new AudioContext();
  audio.resume();
  const output = new GainNode(audio);
  output.connect(audio.destination);
  return output;
}

function strike({ stroke, voice }, when, held, output) {
  const released = when + held - stroke.held;
  const fading = Math.max(when, released + stroke.fading), silent = Math.max(fading, released + stroke.silent);
  const fade = new GainNode(audio, { gain: stroke.level });
  fade.gain.setValueAtTime(stroke.level, fading).linearRampToValueAtTime(0, silent);
  fade.connect(output);
  for (const layer of voice.layers) {
    layer.wave ??= new PeriodicWave(audio, { ...layer, disableNormalization: true });
    const source = new OscillatorNode(audio, { frequency: voice.frequency, periodicWave: layer.wave });
    const swell = new GainNode(audio, { gain: 0 });
    swell.gain.setValueAtTime(0, when).linearRampToValueAtTime(1, when + layer.rise);
    if (layer.decay) swell.gain.setTargetAtTime(0, when + layer.rise, layer.decay);
    source.connect(swell).connect(fade);
    source.start(when);
    source.stop(silent);
  }
  return fade;
}

// The notes to strike, each cut to its stretch. A loop's laps follow on in time.
function* cues(notes, { stretches, length, loop, intro }) {
  const lapWith = lead => stretches.flatMap(({ from, to, at }, place) => {
    const first = place ? from : from - lead;
    return notes.filter(note => note.end > first + ROUNDING && note.start < to - ROUNDING).map(note => {
      const begin = Math.max(note.start, first);
      return { note, at: at + begin - from, held: Math.min(note.end, to) - begin };
    });
  });
  yield* lapWith(intro);
  const later = loop ? lapWith(0) : [];
  for (let lap = 1; later.length; lap++) {
    for (const cue of later) yield { ...cue, at: cue.at + lap * length };
  }
}

function light(heads) {
  for (const head of lit) head.classList.remove("sounding");
  for (const head of heads) head.classList.add("sounding");
  lit = heads;
}

function isOnScreen(element, margin) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > margin && top < innerHeight - margin;
}

export const isPlaying = () => soundingPlayer !== undefined;
export const pause = () => soundingPlayer?.pause();

// The page stays where it is, until the reader plays again or scrolls back to the lost note.
export function yieldToReader() {
  reading.isFollowing = false;
}

export function followMusic() {
  reading = { isFollowing: true, scrollY };
}

// The page moves only for a new line.
function follow(before, head) {
  if (!head) return;
  if (scrollY !== reading.scrollY) reading.isFollowing = reading.wasLost && isOnScreen(head, EDGE);
  else if (reading.isFollowing && !isOnScreen(head, EDGE)) {
    if (before?.getBoundingClientRect().left < head.getBoundingClientRect().left) return;
    head.scrollIntoView({ block: "center" });
    reading.wasLost = false;
  }
  reading.wasLost ||= !isOnScreen(head, 0);
  reading.scrollY = scrollY;
}

// A second button floats over the page, while the player's own is out of sight or covered.
function offerPause(button, name) {
  const { x, y, width, height } = button.getBoundingClientRect();
  if (!pauseButton) {
    pauseButton = Object.assign(document.createElement("button"), { type: "button", className: "floating-pause" });
    pauseButton.addEventListener("click", pause);
    document.body.append(pauseButton);
  }
  if (pauseButton.textContent !== `Pause ${name}`) pauseButton.textContent = `Pause ${name}`;
  pauseButton.hidden = document.elementFromPoint(x + width / 2, y + height / 2) === button;
}

const clock = seconds => `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, "0")}`;

class Player {
  #element; #button; #slider; #readout; #name;
  #length; #bars; #melody; #parts; #switches; #notes; #pictures;
  #route; #time = 0; #position = 0; #speed = 1;
  // While it plays: its output, the strokes that are waiting, its clock and its timer.
  #run;

  constructor(element, { strokes, voices }, onPlay = () => this.play()) {
    const { length, melody, others, bars, cuts } = JSON.parse(element.querySelector("script").textContent);
    const timed = ([start, kind, written, firstHead, lastHead]) => {
      const stroke = strokes[kind];
      return { start, end: start + stroke.held, stroke, voice: voices[stroke.voice], written, firstHead, lastHead };
    };
    this.#element = element;
    this.#length = length;
    this.#bars = bars.map(([number, start]) => ({ number, start }));
    this.#melody = melody.map(timed);
    this.#parts = [this.#melody, ...others.map(notes => notes.map(timed))];
    this.#switches = [...element.querySelectorAll(".parts input")];
    for (const each of this.#switches) each.addEventListener("change", () => this.#chooseParts());
    this.#chooseParts();
    // What a route is made from.
    this.music = { length, bars: this.#bars, cuts, melody: this.#melody };
    this.#route = this.#wholeTune();
    const controls = element.querySelector(".player");
    this.#button = controls.querySelector("button");
    this.#slider = controls.querySelector("input");
    this.#readout = controls.querySelector(".time");
    this.#name = controls.querySelector(".name").textContent;
    this.#button.addEventListener("click", () => (this.playing ? this.pause() : onPlay()));
    this.#slider.addEventListener("input", () => this.#seek((this.#slider.value * length) / 100));
    controls.addEventListener("keydown", event => this.#moveByBars(event));
    this.#show(0);
  }

  get playing() { return this.#run !== undefined; }

  get isShown() { return this.#element.checkVisibility({ visibilityProperty: true }); }

  get #isLit() { return this.#melody.includes(litNote); }

  // 1 is the tune's own tempo. The pitch stays.
  set speed(speed) {
    if (speed === this.#speed) return;
    this.#speed = speed;
    if (this.playing) this.takeOver(this);
  }

  // With none, it is the whole tune. The player keeps its position, if that is on the route.
  set route(route) {
    const position = this.playing ? this.#positionAt(this.#now()) : this.#position;
    this.#route = route ?? this.#wholeTune();
    const time = this.#timeAt(position);
    if (time === undefined) this.rewind();
    else if (this.playing) this.#start(time, this.#run);
    else this.#time = time;
  }

  play() {
    followMusic();
    this.#start(this.#time);
  }

  // The note stays lit, to show where it will go on.
  pause() {
    this.#run?.output.gain.setTargetAtTime(0, audio.currentTime, 0.02);
    this.#stop();
  }

  rewind() {
    if (this.playing) return this.#start(-this.#route.intro);
    this.#standAt(-this.#route.intro);
    if (this.#isLit) this.#light(undefined);
  }

  // Goes on from as far along the route as another player is. If that one plays, no beat is dropped.
  takeOver(other) {
    const time = (other.#now() * this.#route.length) / other.#route.length;
    if (other.playing) return this.#start(time, other.#run);
    this.#standAt(time);
    if (other.#isLit) this.#light(this.#noteAt(this.#position));
  }

  // Sounds one written note, counted from 0.
  note(written) {
    const note = this.#melody.find(each => each.written === written);
    if (!note) return;
    const output = newOutput();
    strike(note, audio.currentTime + 0.02, Math.min(note.stroke.held, LAST_RING), output);
  }

  // A part that is switched off falls silent at its next note.
  #chooseParts() {
    const heard = this.#parts.filter((_, place) => this.#switches[place]?.checked ?? true);
    this.#notes = heard.flat().sort((a, b) => a.start - b.start);
    if (this.playing) this.takeOver(this);
  }

  #wholeTune() {
    return { stretches: [{ from: 0, to: this.#length, at: 0 }], length: this.#length, loop: false, intro: 0 };
  }

  #timeAt(position) {
    const isIn = ({ from, to }) => from - ROUNDING <= position && position < to - ROUNDING;
    const stretch = this.#route.stretches.find(isIn);
    return stretch && stretch.at + position - stretch.from;
  }

  #stretchAt(time) {
    return this.#route.stretches.findLast(({ at }) => at <= time) ?? this.#route.stretches[0];
  }

  // In a rest between two stretches, it is the end of the one before.
  #positionAt(time) {
    const { from, to, at } = this.#stretchAt(time);
    return Math.min(from + time - at, to);
  }

  #now() {
    return this.#run ? this.#run.inLap(this.#run.elapsed()) : this.#time;
  }

  #standAt(time) {
    this.#time = time;
    this.#show(this.#positionAt(time));
  }

  #barNear(place) {
    return this.#bars[Math.max(0, Math.min(place, this.#bars.length - 1))];
  }

  // After an `earlier` run, what is sounding rings on, and is not struck again.
  #start(start, earlier) {
    const output = earlier?.output ?? newOutput(), now = audio.currentTime;
    if (earlier) {
      for (const { when, fade } of earlier.waiting) if (when > now - ROUNDING) fade.disconnect();
      soundingPlayer.#stop();
    } else pause();
    const speed = this.#speed, { length, loop } = this.#route;
    const zero = now + (earlier ? 0 : LEAD_IN) - start / speed, coming = cues(this.#notes, this.#route);
    const elapsed = () => Math.max(start, (audio.currentTime - zero) * speed);
    const inLap = time => (loop && time > 0 ? time % length : time);
    let cue = coming.next().value, ticks = 0;
    const advance = () => {
      if (document.hidden || !this.isShown) {
        this.pause();
        return this.#light(undefined);
      }
      const time = elapsed();
      run.waiting = run.waiting.filter(({ when }) => when > audio.currentTime - LATEST);
      for (; cue?.at < time + LOOK_AHEAD; cue = coming.next().value) {
        const at = Math.max(cue.at, start), held = cue.at + cue.held - at, when = zero + at / speed;
        if (held < ROUNDING || at < time - LATEST || (earlier && cue.at < start - ROUNDING)) continue;
        run.waiting.push({ when, fade: strike(cue.note, when, held / speed, output) });
      }
      if (!loop && time > length + LAST_RING * speed) {
        this.pause();
        return this.rewind();
      }
      this.#standAt(inLap(time));
      this.#light(this.#position < this.#stretchAt(this.#time).to ? this.#noteAt(this.#position) : undefined);
      if (ticks++ % TICKS_TO_A_LOOK === 0) offerPause(this.#button, this.#name);
    };
    const run = { output, waiting: [], elapsed, inLap, advance, timer: setInterval(advance, TICK_MS) };
    this.#run = run;
    soundingPlayer = this;
    // A hidden tab's timers are slowed, so it would be late to notice by itself.
    document.addEventListener("visibilitychange", advance);
    this.#button.setAttribute("aria-pressed", true);
    advance();
  }

  #stop() {
    if (!this.playing) return;
    clearInterval(this.#run.timer);
    document.removeEventListener("visibilitychange", this.#run.advance);
    this.#run = soundingPlayer = undefined;
    this.#button.setAttribute("aria-pressed", false);
    if (pauseButton) pauseButton.hidden = true;
  }

  #seek(wanted) {
    const position = Math.min(wanted, this.#length - 2 * ROUNDING);
    this.#time = this.#timeAt(position) ?? -this.#route.intro;
    if (this.playing) return this.play();
    this.#show(position);
    if (soundingPlayer) return;
    followMusic();
    this.#light(this.#noteAt(position));
  }

  #moveByBars(event) {
    const moved = BARS_MOVED[event.key];
    // On the button, the other keys still scroll the page.
    const isOurs = event.target === this.#slider || ["ArrowLeft", "ArrowRight"].includes(event.key);
    if (!moved || !isOurs || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    const place = this.#placeOfBar() + moved;
    this.#seek(place < this.#bars.length ? this.#barNear(place).start : this.#length);
  }

  #placeOfBar() {
    return this.#bars.findLastIndex(bar => bar.start <= this.#position + ROUNDING);
  }

  #noteAt(time) {
    return this.#melody.find(note => note.start <= time + ROUNDING && time + ROUNDING < note.end);
  }

  #show(position) {
    this.#position = position;
    this.#slider.value = (100 * position) / this.#length;
    const times = `${clock(position)} / ${clock(this.#length)}`;
    const spoken = `Bar ${this.#bars[this.#placeOfBar()].number}, ${times}`;
    if (this.#slider.getAttribute("aria-valuetext") === spoken) return;
    this.#slider.setAttribute("aria-valuetext", spoken);
    this.#readout.textContent = times;
  }

  // An excerpt says in `data-first-head` where in the tune its first note head stands.
  #light(note) {
    if (note === litNote) return;
    litNote = note;
    if (!note) return light([]);
    const versions = this.#element.querySelectorAll(".wide, .narrow, .fingers");
    this.#pictures ??= [...(versions.length ? versions : [this.#element])].map(each => [...each.querySelectorAll(".heads > *")]);
    const place = head => Math.max(0, head - (this.#element.dataset.firstHead ?? 0));
    const before = lit.find(head => head.getClientRects().length);
    light(this.#pictures.flatMap(heads => heads.slice(place(note.firstHead), place(note.lastHead + 1))));
    if (!("still" in this.#element.dataset)) follow(before, lit.find(head => head.getClientRects().length));
  }
}

// Tabbing on need not scroll the page, but the reader has moved all the same.
document.addEventListener("focusin", ({ target }) => target.closest(".player [aria-pressed=true]") || yieldToReader());

// `element` is a score as score.html makes it, and `sounds` is what came with it from `Scores.sounds`.
// `onPlay` answers the play button, in place of `play`.
export function mount(element, sounds, onPlay) {
  return new Player(element, sounds, onPlay);
}
