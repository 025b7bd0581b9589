// Plays any score on the page, and lights the note that is sounding.
(() => {
  const LOOK_AHEAD = 2, LAST_RING = 0.6;
  const { strokes, voices } = JSON.parse(document.getElementById("sounds").textContent);
  let audio, pausePlaying;

  function strike({ voice, level, fading, silent }, when, output) {
    const { frequency, layers } = voices[voice], fade = new GainNode(audio, { gain: level });
    fade.gain.setValueAtTime(level, when + fading).linearRampToValueAtTime(0, when + silent);
    fade.connect(output);
    for (const layer of layers) {
      layer.wave ??= new PeriodicWave(audio, { ...layer, disableNormalization: true });
      const source = new OscillatorNode(audio, { frequency, periodicWave: layer.wave });
      const swell = new GainNode(audio, { gain: 0 });
      swell.gain.setValueAtTime(0, when).linearRampToValueAtTime(1, when + layer.rise);
      if (layer.decay) swell.gain.setTargetAtTime(0, when + layer.rise, layer.decay);
      source.connect(swell).connect(fade);
      source.start(when);
      source.stop(when + silent);
    }
  }

  function timed([start, kind, note, firstHead, lastHead]) {
    return { start, end: start + strokes[kind].held, stroke: strokes[kind], note, firstHead, lastHead };
  }

  const clock = seconds => `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, 0)}`;

  function setUp(score) {
    const [button, slider, readout] = score.querySelector(".player").children;
    const { length, melody, chords } = JSON.parse(score.querySelector("script").textContent);
    const steps = melody.map(timed);
    const sounds = [...steps, ...chords.map(timed)].sort((a, b) => a.start - b.start);
    const pictures = [...score.querySelectorAll("svg")].map(svg => [...svg.querySelectorAll(".heads > *")]);
    const columns = score.closest("article")?.querySelectorAll(".surprise li") ?? [];
    let position = 0, lit = [], timer, output;

    function show(time, step) {
      position = time;
      slider.value = (100 * time) / length;
      slider.ariaValueText = readout.textContent = `${clock(time)} / ${clock(length)}`;
      lit.forEach(element => element.classList.remove("sounding"));
      const headsOf = picture => picture.slice(step.firstHead, step.lastHead + 1);
      lit = step?.start <= time ? [...pictures.flatMap(headsOf), columns[step.note]].filter(Boolean) : [];
      lit.forEach(element => element.classList.add("sounding"));
    }

    function pause() {
      clearInterval(timer);
      output.gain.setTargetAtTime(0, audio.currentTime, 0.02);
      button.ariaPressed = false;
      pausePlaying = undefined;
    }

    function play() {
      pausePlaying?.();
      pausePlaying = pause;
      audio ??= new AudioContext();
      audio.resume();
      output = new GainNode(audio);
      output.connect(audio.destination);
      const resumed = position < length ? position : 0;
      const first = Math.min(resumed, steps.find(step => step.end > resumed)?.start ?? resumed);
      const zero = audio.currentTime + 0.1 - first;
      let heard = 0, next = 0;
      const advance = () => {
        const time = Math.max(first, audio.currentTime - zero);
        for (; next < sounds.length && sounds[next].start < time + LOOK_AHEAD; next++) {
          const { start, stroke } = sounds[next];
          if (start >= time) strike(stroke, zero + start, output);
        }
        while (steps[heard]?.end <= time) heard++;
        if (time < length + LAST_RING) return show(Math.min(time, length), steps[heard]);
        pause();
        show(0);
      };
      button.ariaPressed = true;
      timer = setInterval(advance, 30);
      advance();
    }

    function seek(time) {
      show(time, steps.find(step => step.end > time));
      if (pausePlaying == pause) play();
    }

    button.onclick = () => (pausePlaying == pause ? pause() : play());
    slider.oninput = () => seek((Math.min(slider.value, 99.9) * length) / 100);
    show(0);
  }

  document.querySelectorAll(".score").forEach(setUp);
})();
