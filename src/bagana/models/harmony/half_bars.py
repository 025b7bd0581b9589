"""A tune in half bars, the places where a player may change chord, and what is heard in each."""

from bisect import bisect_right
from fractions import Fraction
from functools import cache
from itertools import groupby

import numpy as np
from attrs import frozen

from bagana.core.arrays import Floats, Ints
from bagana.core.music.bars import bar_spans
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre, written_onsets
from bagana.core.tunes.chords import bar_places, chord_offsets
from bagana.core.tunes.tune import Tune

# The ways to weigh a half bar's pitch classes: by duration, as its first note, and so on.
VIEWS = ("held", "first", "on beats", "leapt", "last", "rest of bar", "before", "next first")
# The 16 half bars of an eight-bar phrase; then a section's first half bar, both halves of its
# closing bar, the half bar before those, and the tune's last half bar.
PLACES = 16 + 5
# Each pair of pitch classes that are heard together; then each one in each half of a four-bar line.
_PAIRS = np.triu_indices(12)
FIGURES = len(_PAIRS[0]) + 8 * 12
# The kinds of half bar. The last is the third beat of a bar of three.
FIRST, SECOND, THIRD_BEAT = range(3)
_THIRD_BEAT_COUNTS = 0.35


@frozen(eq=False)
class HalfBars:
    """The features of each half bar from bar 1 on. A bar of one beat is not halved.

    `heard` has its `VIEWS` of the 12 pitch classes above the tonic, and `places` its `PLACES`.
    """

    starts: tuple[Fraction, ...]
    heard: Floats
    places: Floats
    kinds: Ints

    @property
    def figures(self) -> Floats:
        """The `FIGURES` of each half bar."""
        held, in_line = self.heard[:, 0], self.places[:, :8] + self.places[:, 8:16]
        pairs = 0.5 * (held[:, _PAIRS[0]] * held[:, _PAIRS[1]] > 0)
        return np.hstack([pairs, (in_line[:, :, None] * held[:, None]).reshape(len(held), -1)])


@cache
def _halves(metre: Metre) -> list[Fraction]:
    return chord_offsets(2 if metre.bar > metre.pulse else 1, metre)


def _heard(tune: Tune, key: Key, edges: Floats, kinds: Ints) -> Floats:
    onsets = np.array(written_onsets(tune.rhythm), dtype=float)
    ends = onsets + [float(timing.duration) for timing in tune.rhythm]
    midi = np.array([pitch.midi for pitch in tune.pitches])
    steps = np.abs(np.diff(midi, prepend=midi[0], append=midi[-1]))
    is_leapt = ((steps[:-1] > 2) * 1.0 + (steps[1:] > 2)) / 2
    is_on_beat = np.array([not t.position % t.metre.pulse for t in tune.rhythm])
    # Each stretch of time in which neither the note nor the half bar changes.
    cuts = np.unique(np.round(np.concatenate([onsets, ends, edges]), 6))
    middles = (cuts[:-1] + cuts[1:]) / 2
    note, half = np.searchsorted(onsets, middles) - 1, np.searchsorted(edges, middles) - 1
    is_heard = (note >= 0) & (middles < ends[note]) & (half >= 0) & (half < len(kinds))
    note, half, length = note[is_heard], half[is_heard], np.diff(cuts)[is_heard]
    share = length / np.diff(edges)[half]
    is_first, is_last = np.diff(half, prepend=-1) > 0, np.diff(half, append=len(edges)) > 0
    heard = np.zeros((len(kinds), len(VIEWS), 12))
    weights = (share, is_first, share * is_on_beat[note], share * is_leapt[note], is_last)
    for view, weight in enumerate(weights):
        np.add.at(heard[:, view], (half, (midi[note] - key.tonic.midi) % 12), weight)
    heard[kinds == THIRD_BEAT] *= _THIRD_BEAT_COUNTS
    seconds = np.flatnonzero(kinds)
    heard[seconds, 5], heard[seconds - 1, 5] = heard[seconds - 1, 0], heard[seconds, 0]
    heard[1:, 6], heard[:-1, 7] = heard[:-1, 0], heard[1:, 1]
    return heard


def half_bars(tune: Tune, key: Key) -> HalfBars:
    """The half bars as written, with times measured as in `written_onsets`."""
    form = tune.form
    spans = [span for span in bar_spans(tune.rhythm) if span[0].number]
    sections = [blocks[0].start for blocks in form.blocks]
    # A section ends in its last bar, or in that of each of its endings.
    closing = sorted(block.stop for blocks in form.blocks for block in blocks[1:] or blocks)
    counted = zip(spans, bar_places([bar for bar, _, _ in spans], form), strict=True)
    rows: list[tuple[Fraction, int, int, int, bool]] = []
    for _, members in groupby(counted, lambda c: bisect_right(sections, c[0][0].notes.start)):
        bars = list(members)
        for (bar, start, stop), place in bars:
            closed = bisect_right(closing, bar.notes.stop) > bisect_right(closing, bar.notes.start)
            halves = (start + offset for offset in _halves(bar.metre) if start + offset < stop)
            is_waltz = bar.metre.beats == 3
            rows += ((t, place - bars[0][1], i, closed, is_waltz) for i, t in enumerate(halves))
    starts = tuple(row[0] for row in rows)
    place, is_second, is_closing, in_three = np.array([r[1:] for r in rows], int).reshape(-1, 4).T
    places = np.zeros((len(rows), PLACES))
    places[np.arange(len(rows)), 2 * (place % 8) + is_second] = 1
    places[:, 16] = (place == 0) & (is_second == 0)
    # Two chords fit in the closing bar, unless it is of three beats or is not halved.
    is_halved = np.append(is_second[1:], 0) * (1 - in_three)
    places[:, 17], places[:, 18] = is_closing * is_halved, is_closing * (1 - is_halved)
    places[:-1, 19] = np.diff(is_closing) > 0
    places[:-1, 19] += places[1:, 19] * (in_three & is_second)[1:]
    places[-1:, 20] = 1
    edges = np.array([*starts, *(stop for _, _, stop in spans[-1:])], dtype=float)
    kinds = is_second * (1 + in_three)
    heard = _heard(tune, key, edges, kinds) if rows else np.zeros((0, len(VIEWS), 12))
    return HalfBars(starts, heard, places, kinds)
