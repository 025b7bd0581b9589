// The player of every page and of the editor. It plays a score, and lights the sounding note.
// Times are seconds into the tune at its own tempo, unless they are the audio clock's.
const LEAD_IN = 0.1, LOOK_AHEAD = 2, LAST_RING = 0.6, ROUNDING = 0.001;
const TICK_MS = 30;
// In pixels: a line of music that is nearer than this to the window's edge is brought into view.
const EDGE = 130;
const BARS_MOVED = { ArrowRight: 1, ArrowLeft: -1, ArrowUp: 1, ArrowDown: -1, PageUp: 4, PageDown: -4 };

let audio, soundingPlayer, lit = [];

function newOutput() {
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
}

// The notes to strike from `start` on, each cut to the span. A loop's laps follow on in time.
function* cues(notes, start, { from, to }, loop) {
  const after = time => notes.filter(note => note.end > time + ROUNDING && note.start < to - ROUNDING);
  const hasLaps = loop && after(from).length > 0;
  for (let lap = 0; lap === 0 || hasLaps; lap++, start = from) {
    for (const note of after(start)) {
      const begin = Math.max(note.start, start);
      yield { note, at: begin + lap * (to - from), held: Math.min(note.end, to) - begin };
    }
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

const clock = seconds => `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, "0")}`;

class Player {
  #element; #button; #slider; #readout;
  #length; #bars; #melody; #notes; #pictures;
  #position = 0; #speed = 1; #passage = {};
  #litNote;
  // While it plays: the passage, its output and its timer.
  #run;

  constructor(element, { strokes, voices }) {
    const { length, melody, chords, bars } = JSON.parse(element.querySelector("script").textContent);
    const timed = ([start, kind, written, firstHead, lastHead]) => {
      const stroke = strokes[kind];
      return { start, end: start + stroke.held, stroke, voice: voices[stroke.voice], written, firstHead, lastHead };
    };
    this.#element = element;
    this.#length = length;
    this.#bars = bars.map(([number, start], i) => ({ number, start, end: bars[i + 1]?.[1] ?? length }));
    this.#melody = melody.map(timed);
    this.#notes = [...this.#melody, ...chords.map(timed)].sort((a, b) => a.start - b.start);
    const controls = element.querySelector(".player");
    this.#button = controls.querySelector("button");
    this.#slider = controls.querySelector("input");
    this.#readout = controls.querySelector(".time");
    this.#button.addEventListener("click", () => (this.playing ? this.pause() : this.play()));
    this.#slider.addEventListener("input", () => this.#seek((this.#slider.value * length) / 100));
    controls.addEventListener("keydown", event => this.#moveByBars(event));
    controls.addEventListener("focusout", () => soundingPlayer || this.#light(undefined));
    this.#show(0);
  }

  get playing() { return this.#run !== undefined; }

  // 1 is the tune's own tempo. The pitch stays.
  get speed() { return this.#speed; }
  set speed(speed) {
    this.#speed = speed;
    if (this.playing) this.#start(this.#run.passage);
  }

  // What the play button plays, as `play` takes it.
  get passage() { return this.#passage; }
  set passage(passage) {
    this.#passage = passage ?? {};
    if (this.playing) this.#start(this.#passage);
  }

  // A passage has `bars`: [first, last], with `context` more bars on each side, and may `loop`.
  // With no bars it is the whole tune, from where the player stands.
  play(passage = this.#passage) {
    if (passage.bars) this.#position = this.#span(passage).from;
    this.#start(passage);
  }

  pause() {
    if (!this.playing) return;
    clearInterval(this.#run.timer);
    this.#run.output.gain.setTargetAtTime(0, audio.currentTime, 0.02);
    document.removeEventListener("visibilitychange", this.#run.advance);
    this.#run = soundingPlayer = undefined;
    this.#button.setAttribute("aria-pressed", false);
    this.#light(undefined);
  }

  // Sounds one written note, counted from 0.
  note(written) {
    const note = this.#melody.find(each => each.written === written);
    if (!note) return;
    const output = newOutput();
    strike(note, audio.currentTime + 0.02, Math.min(note.stroke.held, LAST_RING), output);
  }

  // The shortest stretch that leads from the first bar to the first hearing of the last.
  #span({ bars, context = 0 }) {
    const numbers = this.#bars.map(bar => bar.number), opening = numbers.indexOf(bars?.[0]);
    if (opening < 0) return { from: 0, to: this.#length };
    const last = Math.max(opening, numbers.indexOf(bars[1], opening)), first = numbers.lastIndexOf(bars[0], last);
    return { from: this.#barNear(first - context).start, to: this.#barNear(last + context).end };
  }

  #barNear(place) {
    return this.#bars[Math.max(0, Math.min(place, this.#bars.length - 1))];
  }

  #start(passage) {
    soundingPlayer?.pause();
    const span = this.#span(passage), { from, to } = span, speed = this.#speed, output = newOutput();
    const start = from <= this.#position && this.#position < to ? this.#position : from;
    const zero = audio.currentTime + LEAD_IN - start / speed;
    const coming = cues(this.#notes, start, span, passage.loop);
    let cue = coming.next().value;
    const advance = () => {
      if (document.hidden || !this.#element.checkVisibility({ visibilityProperty: true })) return this.pause();
      const time = Math.max(start, (audio.currentTime - zero) * speed);
      for (; cue?.at < time + LOOK_AHEAD; cue = coming.next().value) {
        if (cue.at >= time) strike(cue.note, zero + cue.at / speed, cue.held / speed, output);
      }
      const position = passage.loop ? from + ((time - from) % (to - from)) : time;
      if (position > to + LAST_RING * speed) {
        this.pause();
        return this.#show(from);
      }
      this.#show(Math.min(position, to));
      this.#light(position < to ? this.#noteAt(position) : undefined);
    };
    this.#run = { passage, output, advance, timer: setInterval(advance, TICK_MS) };
    soundingPlayer = this;
    // A hidden tab's timers are slowed, so it would be late to notice by itself.
    document.addEventListener("visibilitychange", advance);
    this.#button.setAttribute("aria-pressed", true);
    advance();
  }

  #seek(time) {
    this.#show(Math.min(time, this.#length - 2 * ROUNDING));
    if (this.playing) return this.#start(this.#run.passage);
    if (!soundingPlayer) this.#light(this.#noteAt(this.#position));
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
    if (note === this.#litNote && (!note || lit.length)) return;
    this.#litNote = note;
    if (!note) return light([]);
    const versions = this.#element.querySelectorAll(".wide, .narrow, .fingers");
    this.#pictures ??= [...(versions.length ? versions : [this.#element])].map(each => [...each.querySelectorAll(".heads > *")]);
    const place = head => Math.max(0, head - (this.#element.dataset.firstHead ?? 0));
    const before = lit.find(head => head.getClientRects().length);
    light(this.#pictures.flatMap(heads => heads.slice(place(note.firstHead), place(note.lastHead + 1))));
    if (!("still" in this.#element.dataset)) this.#follow(before, lit.find(head => head.getClientRects().length));
  }

  // The page moves only for a new line, and not if the reader has scrolled away from the score.
  #follow(before, head) {
    const isNewLine = head && !(before?.getBoundingClientRect().left < head.getBoundingClientRect().left);
    if (isNewLine && !isOnScreen(head, EDGE) && isOnScreen(this.#element, 0)) head.scrollIntoView({ block: "center" });
  }
}

// `element` is a score as score.html makes it, and `sounds` is what came with it from `Scores.sounds`.
export function mount(element, sounds) {
  return new Player(element, sounds);
}
