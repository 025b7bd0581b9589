// Turns a range of the score's bars into a route for the player: which stretches it plays, and when.
const ROUNDING = 0.001;

// The bars as they are played, numbered as on the score. Each is a list of measures, since a double
// bar line may cut a bar, and a part's pickup goes with the bar after it.
// A cut measure has a `lead` up to its next bar line if it starts late, and `room` if it ends early.
// Both are in ticks, as is a `full` bar.
function playedBars({ length, bars, cuts }) {
  const starts = new Map(bars.map(({ number, start }) => [start, { number, lead: 0, room: 0 }]));
  for (const [time, number, start, stop, full] of cuts) {
    starts.set(time, { number, lead: start && full - start, room: full - stop, ticks: stop - start, full });
  }
  const times = [...starts.keys()].sort((a, b) => a - b), played = [];
  times.forEach((from, place) => {
    const measure = { ...starts.get(from), from, to: times[place + 1] ?? length }, before = played.at(-1)?.at(-1);
    if (before?.number === measure.number && Boolean(before.lead) !== Boolean(measure.lead)) played.at(-1).push(measure);
    else played.push([measure]);
  });
  return played;
}

// The range's bars, on the shortest way from its first to its last. If that would skip a first
// ending, it takes them on every pass.
function measuresOf(played, [first, last], context, isLoop) {
  const numbers = played.map(([measure]) => measure.number), opening = numbers.indexOf(first);
  if (opening < 0) return played.flat();
  const end = Math.max(opening, numbers.indexOf(last, opening)), latest = numbers.lastIndexOf(first, end);
  const isInRange = number => (first <= number && number <= last) || (first === 1 && number === 0);
  const heard = new Set(numbers.slice(latest, end + 1));
  const skips = numbers.slice(opening, latest).some(number => number && isInRange(number) && !heard.has(number));
  const start = skips ? opening : latest;
  const before = isLoop && first === 1 && numbers[start - 1] === 0 ? 1 : context;
  return [
    ...played.slice(Math.max(0, start - before), start),
    ...played.slice(start, end + 1).filter(([measure]) => isInRange(measure.number)),
    ...played.slice(end + 1, end + 1 + context),
  ].flat();
}

const secondsOf = (ticks, measure) => (ticks * (measure.to - measure.from)) / measure.ticks;

// What keeps the beat from one measure into the next: a `rest`, or so much `off` the end of the one
// or `skipped` at the start of the other.
function join(before, after, melody) {
  const spare = before.room - after.lead;
  if (spare >= 0) return { rest: spare && secondsOf(spare, before) };
  // That is too much to lose, so it gets a bar of its own.
  if (-spare > after.full / 2 || -spare > after.ticks || before === after) return { rest: secondsOf(after.full + spare, after) };
  // A long last note gives way to the pickup. A bar that is busy to its end leads on by itself.
  const overlap = secondsOf(-spare, after), edge = before.to - overlap - ROUNDING;
  const isBusy = edge < before.from || melody.some(({ start }) => edge < start && start < before.to - ROUNDING);
  return isBusy ? { skipped: overlap } : { off: overlap };
}

// `bars` is [first, last], or else it is the whole tune. `context` is so many more bars on each side.
// A `loop` keeps the beat at every double bar line, so that each lap is whole bars long.
export function routeOf(music, { bars, context = 0, loop = false }) {
  const played = playedBars(music), measures = bars ? measuresOf(played, bars, context, loop) : played.flat();
  const joins = measures.map((measure, place) => {
    const next = measures[place + 1], isJump = next && next.from !== measure.to;
    return loop || isJump ? join(measure, next ?? measures[0], music.melody) : {};
  });
  const stretches = [];
  let length = 0;
  measures.forEach((measure, place) => {
    const { off = 0, rest = 0 } = joins[place], { skipped = 0 } = joins.at(place - 1);
    const from = measure.from + skipped, to = measure.to - off, last = stretches.at(-1);
    // One stretch, so that a tied note is not struck twice.
    if (last && Math.abs(last.to - from) < ROUNDING && !joins[place - 1].rest) last.to = to;
    else stretches.push({ from, to, at: length });
    length += to - from + rest;
  });
  return { stretches, length, loop, intro: joins.at(-1).skipped ?? 0 };
}
