"""The listener's viewpoints, straight from their definitions, on lists and fractions."""

from bisect import bisect_left, bisect_right
from fractions import Fraction
from itertools import takewhile
from math import ceil, floor
from typing import NamedTuple

from bagana.models.viewpoints.definitions import GAPS, METRES, TICKS

ALL_GAPS = [Fraction(gap, TICKS) for gap in GAPS]
HALF = Fraction(1, 2)


class Note(NamedTuple):
    pitch: int
    step: int
    degree: int
    timing: object = None
    onset: Fraction = Fraction(0)
    gap: Fraction | None = None
    bar: int = 0
    move: int | None = None


def notes_of(rhythm, candidates):
    """Notes in one metre whose positions follow from their lengths."""
    first, notes = rhythm[0], []
    onset, gap = first.position, None
    for timing, (pitch, step, degree) in zip(rhythm, candidates, strict=True):
        bar = onset // first.metre.bar - bool(first.position)
        move = step - notes[-1].step if notes else None
        notes.append(Note(pitch, step, degree, timing, onset, gap, bar, move))
        gap = timing.duration + timing.rest_after
        onset += gap
    return notes


def clipped(value, most):
    return max(-most, min(value, most))


def interval(start, end):
    return 19 if start is None or end is None else clipped(end - start, 9) + 9


def doublings(count, most):
    return min(int(count).bit_length(), most)


def share(part, whole):
    return part and 1 + bisect_left([0.01, 0.04, 0.12, 0.3, 0.55, 0.8, 0.95], part / whole)


def strength(votes):
    return (doublings(votes / 4, 14) + 1) // 2


def run(pairs, most=7):
    return min(len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))), most)


def common(row, j, i):
    return run(zip(row[:j][::-1], row[:i][::-1], strict=False))


def beat(position, metre):
    within = position / metre.pulse % 1
    return 0 if not position else {0: 1, HALF: 2}.get(within, 3 if within < HALF else 4)


def length(time, metre):
    return bisect_left([3, 5, 7, 11, 15, 23, 40], 16 * time / metre.pulse)


def metrical(lag, metre):
    units = {4 * metre.bar: 16, 2 * metre.bar: 9, metre.bar: 5, metre.pulse: 2}
    return next((weight for unit, weight in units.items() if not lag % unit), 1)


def lags(metre):
    bars = {"half bar": HALF, "bar": 1, "2 bars": 2, "4 bars": 4, "8 bars": 8}
    return {"beat": metre.pulse} | {name: count * metre.bar for name, count in bars.items()}


def sounding(notes, time):
    return next((note for note in notes[::-1] if note.onset <= time), None)


def place(note, count):
    metre = note.timing.metre
    return {
        "metre": [*METRES, str(metre)].index(str(metre)),
        "beat": beat(note.timing.position, metre),
        "place in bar": floor(24 * note.timing.position / metre.bar),
        "bar of tune": note.bar % 8 if note.bar >= 0 else 8,
        "notes heard": doublings(count // 2, 6),
    }


def last_phrase(notes):
    """A phrase of five notes or more ends with one that takes five thirds of a beat."""
    phrase = []
    for note in notes:
        is_new = len(phrase) >= 5 and note.gap >= Fraction(5, 3) * note.timing.metre.pulse
        phrase = [note] if is_new else [*phrase, note]
    return phrase


def pitch_viewpoints(past, now, candidate):
    """The given and the predicted viewpoints of a candidate. Only the timing of `now` is used."""
    metre, i, steps = now.timing.metre, len(past), [note.step for note in past]
    none = Note(None, None, 21)
    last, second, third = [*past[::-1], none, none, none][:3]
    tonic = 7 * floor((Fraction(sum(steps), i) + HALF) / 7) if past else 0
    half = metre.bar if metre.bar / metre.pulse % 2 else metre.bar / 2
    start = now.onset - now.timing.position % half
    recent = [note for note in past if note.onset >= start - half]
    on_beat = [
        n for n in past if n.onset >= start - 2 * half and not n.timing.position % metre.pulse
    ]
    strong, earlier = [*on_beat[::-1], none, none][:2]
    this = [note for note in recent if note.onset >= start]
    bar = [note for note in recent if note.bar == now.bar]
    longs = [j for j, note in enumerate([*past[1:], now][:i]) if note.gap > metre.pulse]

    def height(note):
        return 121 if note is none else max(0, min(note.step - tonic + 10, 31))

    def direction(note):
        return 5 if note.move is None else clipped(note.move, 2) + 2

    def mean(some):
        return floor(Fraction(sum(some), len(some)) + HALF) if some else None

    duration = now.timing.duration
    phrase = [*past, now][max(longs, default=-1) + 1 :]
    strides = [min(abs(note.move), 4) for note in past[1:]]
    same_step = [j for j in range(i) if (steps[j] - candidate.step) % 7 == 0]
    inflection = 0
    for j in same_step[-1:]:
        inflection = (1 if past[j].degree == candidate.degree else 2) + (2 if i - j > 8 else 0)

    def degrees(notes, above=0):
        return sum({1 << (note.step - above) % 7 for note in notes})

    given = place(now, i) | {
        "duration": length(now.timing.duration, metre),
        "gap before": length(now.gap, metre) if past else 8,
        "opening": not past,
        "last note": height(last),
        "note before last": height(second),
        "last degree": last.degree,
        "degree before last": second.degree,
        "third degree back": third.degree,
        "strong degree": strong.degree,
        "strong interval": interval(earlier.step, strong.step),
        "last interval": interval(second.step, last.step),
        "interval before last": interval(third.step, second.step),
        "last direction": direction(last),
        "direction before": direction(second),
        "third direction back": direction(third),
        "held": 0 if duration < metre.pulse else 1 if duration == metre.pulse else 2,
        "bar count": min(max(now.bar, 0), 19),
        "beats since long note": min((now.onset - phrase[0].onset) // metre.pulse, 12),
        "stride so far": bisect_right([10, 13, 16, 20], Fraction(10 * sum(strides), len(strides)))
        if i > 4
        else 5,
        "recent accidental": next((n.degree for n in past[::-1][:10] if n.degree >= 7), 0),
        "this bar": degrees(bar),
        "this half bar": degrees(this),
        "last half bar": degrees(note for note in recent if note.onset < start),
        "compass": min(max(steps) - min(steps), 11) if past else 0,
        "since long note": min(i - 1 - max(longs, default=-1), 12),
        "notes of phrase": min(len(last_phrase([*past, now])) - 1, 12),
        "close is due": len(last_phrase(past)) >= 6 and not now.timing.position,
        "place in line": 4 * (now.onset - [*past, now][0].onset) // metre.bar % 16,
    }
    predicted = {
        "note": height(candidate),
        "degree": candidate.degree,
        "interval": interval(last.step, candidate.step),
        "semitones": clipped(candidate.pitch - last.pitch, 20) + 20 if past else 41,
        "from strong beat": interval(strong.step, candidate.step),
        "from highest": interval(max(steps, default=None), candidate.step),
        "from lowest": interval(min(steps, default=None), candidate.step),
        "from mean": interval(mean(steps[-8:]), candidate.step),
        "from whole mean": interval(mean(steps), candidate.step),
        "from recent top": interval(max(steps[-8:], default=None), candidate.step),
        "from first": interval(steps[0] if past else None, candidate.step),
        "inflection": inflection + (5 if candidate.degree >= 7 else 0),
        "half bar chord": degrees(this, candidate.step),
        "bar chord": degrees(bar, candidate.step),
    }
    for more_given, more_predicted in (
        _recalled(past, now, candidate),
        *_lagged(past, now, candidate),
    ):
        given, predicted = given | more_given, predicted | more_predicted
    return given, predicted


def _recalled(past, now, candidate):
    i, pitches, moves = len(past), [n.pitch for n in past], [n.move for n in past]
    durations = [note.timing.duration for note in (*past, now)]
    runs, votes, moved_runs, moved_votes = [], [], {}, {}
    for j, note in enumerate(past):
        weight = metrical(now.onset - note.onset, now.timing.metre)
        weight *= [0.4, 0.7, 0.9, 1.1, 1.3, 1.5, 1.7, 2.0][common(durations, j + 1, i + 1)]
        runs.append(common(pitches, j, i))
        near = sum(pitches[j - k] == pitches[i - k] for k in range(runs[j] + 2, min(j, 8) + 1))
        by_run = [0.15, 1, 3, 7, 13, 20, 28, 45][runs[j]]
        votes.append(weight * by_run * [0.8, 0.9, 1.1, 1.6, 2.6, 4.5, 8, 14][near])
        if j:
            moved_runs[j] = common(moves, j, i)
            moved_votes[j] = weight * [0.15, 0.8, 2.5, 6, 11, 17, 24, 36][moved_runs[j]]
    own = [j for j in range(i) if pitches[j] == candidate.pitch]
    in_place = [j for j in own if past[j].timing.position == now.timing.position]
    moved = [
        j for j in moved_runs if clipped(moves[j], 9) == clipped(candidate.step - past[-1].step, 9)
    ]
    given = {
        "longest passage": max(runs, default=-1) + 1,
        "votes": strength(sum(votes)),
        "moved votes": strength(sum(moved_votes.values())),
    }
    return given, {
        "heard": doublings(len(own), 7),
        "degree heard": doublings(sum(note.degree == candidate.degree for note in past), 7),
        "recency": doublings(i - max(own, default=i), 7),
        "passage": max((runs[j] + 1 for j in own), default=0),
        "passage in place": max((runs[j] + 1 for j in in_place), default=0),
        "moved passage": max((moved_runs[j] + 1 for j in moved), default=0),
        "follower": share(sum(runs[j] > 0 for j in own), 1 + sum(r > 0 for r in runs)),
        "vote": share(sum(votes[j] for j in own), sum(votes)),
        "best vote": share(sum(votes[j] ** 3 for j in own), sum(vote**3 for vote in votes)),
        "moved vote": share(sum(moved_votes[j] for j in moved), sum(moved_votes.values())),
    }


def _lagged(past, now, candidate):
    for name, lag in lags(now.timing.metre).items():
        echo, likeness, rhythm, match = 0, 0, 0, 14
        if then := sounding(past, now.onset - lag):
            pairs = [(n, o) for n in past[::-1][:8] if (o := sounding(past, n.onset - lag))]
            same = run(((a.pitch, b.pitch) for a, b in pairs), 8)
            parallel = run((a.move, b.move) for a, b in pairs)
            echo = 2 + doublings(same, 3) if same else doublings(parallel, 2)
            likeness = (sum(a.pitch == b.pitch for a, b in pairs) + 1) // 3
            as_long = then.timing.duration == now.timing.duration
            rhythm = (then.onset + lag == now.onset) * (1 + as_long)
            is_altered = candidate.step == then.step and candidate.pitch != then.pitch
            apart = 3 if is_altered else clipped(candidate.step - then.step, 3)
            match = 2 * (apart + 3) + (candidate.step - past[-1].step == then.move)
        given = {f"echo: {name}": echo, f"likeness: {name}": likeness, f"rhythm: {name}": rhythm}
        yield given, {f"match: {name}": match}


def rhythm_viewpoints(notes, gap):
    """The given and the predicted viewpoints of one of `ALL_GAPS` after some notes."""
    now, i, metre = notes[-1], len(notes) - 1, notes[0].timing.metre
    position, upbeat = now.timing.position, notes[0].timing.position
    gaps, degrees = [note.gap for note in notes], [note.degree for note in notes]
    codes = [33 if g is None else ALL_GAPS.index(g) for g in [*gaps[::-1], None, None][:3]]
    fresh = max(
        (
            j
            for j in range(1, i + 1)
            if gaps[j] > metre.pulse and 4 * gaps[j] >= 3 * max(gaps[1 : j + 1])
        ),
        default=0,
    )
    runs = [common(gaps, j + 1, i + 1) for j in range(i)]
    votes = [
        metrical(now.onset - notes[j].onset, metre)
        * (
            [0.3, 1, 1.6, 2.4, 3.4, 4.6, 6, 9][runs[j]]
            * [0.6, 1, 2, 4, 7, 10, 13, 18][common(degrees, j + 1, i + 1)]
        )
        for j in range(i)
    ]
    here = [j for j in range(i) if notes[j].timing.position == position]
    own = [j for j in range(i) if gaps[j + 1] == gap]
    given = place(now, i) | {
        "upbeat": floor(24 * upbeat / metre.bar),
        **dict(zip(("last gap", "gap before last", "third gap back"), codes, strict=True)),
        "since long note": min(i - fresh, 12),
        "bars since long note": min(2 * (now.onset - notes[fresh].onset) // metre.bar, 8),
        "last degree": now.degree,
        "last interval": interval(0, now.move),
        "longest passage": max((runs[j] + 1 for j in here), default=0),
        "votes": strength(sum(votes)),
    }
    landing, ratio = (position + gap) % metre.bar, i and gap / now.gap
    passed = min(ceil((position % metre.pulse + gap) / metre.pulse) - 1, 2)
    between = 0 if ratio < HALF else 3 if ratio < 1 else 5 if ratio < 2 else 8
    predicted = {
        "gap": ALL_GAPS.index(gap),
        "landing": 24 if 24 * landing % metre.bar else 24 * landing // metre.bar,
        "landing beat": 6 * passed + (5 if 0 < landing == upbeat else beat(landing, metre)),
        "ratio": {0: 9, Fraction(1, 3): 1, HALF: 2, 1: 4, 2: 6, 3: 7}.get(ratio, between),
        "heard": doublings(len(own), 7),
        "heard here": doublings(len({*own} & {*here}), 7),
        "passage": max((runs[j] + 1 for j in own), default=0),
        "passage in place": max((runs[j] + 1 for j in own if j in here), default=0),
        "vote": share(sum(votes[j] for j in own), sum(votes)),
    }
    for name, lag in lags(metre).items():
        echo, same, match = 0, 0, 4
        if then := sounding(notes, now.onset - lag):
            j = notes.index(then)
            pairs = zip(notes[j::-1], notes[::-1], strict=False)
            echo = doublings(run(((a.onset + lag, b.onset) for a, b in pairs), 16), 5)
            same = min(common(degrees, j + 1, i + 1), 2)
            later, time = [note.onset + lag for note in notes[j + 1 :]], now.onset + gap
            match = 0 if time < later[0] else 1 if time == later[0] else 2 if time in later else 3
        given |= {f"echo: {name}": echo, f"same note: {name}": same}
        predicted[f"match: {name}"] = match
    return given, predicted
