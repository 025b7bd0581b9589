// Plays any score on the page from the recorded strings, and lights the note that is sounding.
(() => {
  const REST = -1, TIED = -2, LOOK_AHEAD = 2, LEVEL = 0.5;
  const lyre = JSON.parse(document.getElementById("lyre").textContent);
  const buffers = {};
  let audio, pausePlaying;

  function recording(string) {
    if (!buffers[string]) {
      const bytes = atob(lyre.strings[string]);
      buffers[string] = audio.createBuffer(1, bytes.length, lyre.rate);
      buffers[string].getChannelData(0).forEach((_, i, samples) => {
        const root = (bytes.charCodeAt(i) - 128) / 127;
        samples[i] = root * Math.abs(root);
      });
    }
    return buffers[string];
  }

  function pluck({ midi, held }, when, output) {
    const away = string => Math.abs(string - midi);
    const string = Object.keys(lyre.strings).reduce((a, b) => (away(b) < away(a) ? b : a));
    const playbackRate = 2 ** ((midi - string) / 12);
    const source = new AudioBufferSourceNode(audio, { buffer: recording(string), playbackRate });
    const fade = new GainNode(audio), silent = when + held + Math.min(held, lyre.ring);
    fade.gain.setValueAtTime(1, when + held).linearRampToValueAtTime(0, silent);
    source.connect(fade).connect(output);
    source.start(when);
    source.stop(silent);
  }

  // Every head and rest as played: when it starts, and which head and written note it is.
  function unroll({ tick, passages, played }) {
    let heads = 0, time = 0, struck;
    const numbered = passages.map(rows => rows.map(row => [row, row[0] == REST ? -1 : heads++]));
    return played.flatMap(passage => numbered[passage]).map(([[midi, ticks, note], head]) => {
      const step = { midi, note, head, start: time, end: (time += ticks * tick), held: 0 };
      if (midi != TIED) struck = step;
      struck.held += ticks * tick;
      return step;
    });
  }

  const clock = seconds => `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, 0)}`;

  function setUp(score) {
    const [button, slider, readout] = score.querySelector(".player").children;
    const steps = unroll(JSON.parse(score.querySelector("script").textContent));
    const length = steps.at(-1).end;
    const pictures = [...score.querySelectorAll("svg")].map(svg => svg.querySelectorAll(".heads > *"));
    const columns = score.closest("article")?.querySelectorAll(".surprise li") ?? [];
    let position = 0, lit = [], timer, output;

    function show(time, step) {
      position = time;
      slider.value = (100 * time) / length;
      slider.ariaValueText = readout.textContent = `${clock(time)} / ${clock(length)}`;
      lit.forEach(element => element.classList.remove("sounding"));
      lit = [...pictures.map(heads => heads[step?.head]), columns[step?.note]].filter(Boolean);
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
      output = new GainNode(audio, { gain: LEVEL });
      output.connect(audio.destination);
      let heard = Math.max(0, steps.findIndex(step => step.end > position)), next = heard;
      const first = steps[heard].start, zero = audio.currentTime + 0.1 - first;
      const advance = () => {
        const time = Math.max(first, audio.currentTime - zero);
        for (; next < steps.length && steps[next].start < time + LOOK_AHEAD; next++) {
          const step = steps[next];
          if (step.midi >= 0 && step.end > time) pluck(step, zero + step.start, output);
        }
        while (steps[heard]?.end <= time) heard++;
        if (time < length + lyre.ring) return show(Math.min(time, length), steps[heard]);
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
