"""Fits the critic, and scores with it.

The critic is the log of the ratio between the corpus's odds for a tune and the composer's. It is
fitted in rounds: the composer writes with the critic so far, and each figure's weight moves by how
much more often the real tunes have it. The weights settle where the two use each figure alike.
"""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import Self

import numpy as np
from attrs import evolve, frozen

from bagana.core.arrays import Bools, Floats, Ints
from bagana.core.form.form import Form
from bagana.core.music.pitch import Key
from bagana.core.music.symbols import Word
from bagana.core.tunes.to_template import form_of
from bagana.core.tunes.tune import Tune
from bagana.models.melody.choices import described_notes, encode_melody
from bagana.models.melody.features import tables
from bagana.models.melody.loglinear import Choices, entries_of, shared_features, weights_of
from bagana.models.melody.model import Critic, Table, Tables
from bagana.models.melody.plan import Layout, form_plan
from bagana.models.viewpoints.definitions import PITCH
from bagana.models.viewpoints.encoded import alphabet_gamut
from bagana.models.viewpoints.timeline import Records

# None looks at the sketch, so any tune can be scored.
_FEATURES = tables("""
    degree
    degree | last degree
    degree | beat
    degree | cadence, notes to cadence
    degree | last degree, degree before last
    degree | last degree, degree before last, third degree back
    degree | place in bar, gap before, last degree
    degree | place in bar, gap before, last degree, degree before last
    degree | beat, last degree, degree before last, third degree back
    interval | last interval, interval before last
    interval | last interval, interval before last, third interval back
    semitones
    interval | last interval
    interval | last direction, direction before
    interval | beat
    interval | duration, gap before
    interval | repeating
    interval | cadence, notes to cadence
    interval | notes from start
    half bar chord | closes
    bar chord | closes
    from strong beat | beat
    from mean
    from whole mean
    from highest
    from lowest
    inflection
    heard
    recency
    vote
    moved vote
    passage
    passage in place
    moved passage
    match: beat | repeating
    match: half bar | repeating
    match: bar | repeating
    match: 2 bars | repeating
    match: 4 bars | repeating
    match: 8 bars | repeating
""")
_FIGURE = 4
_ROUNDS, _FEWEST_TUNES = 16, 4
# In all, a weight moves by `_RATE` times its figure's shortfall, over its count plus `_DAMPING`.
_RATE, _DAMPING = 0.15, 10
_LEAST_SPREAD = 0.01


def judged_notes(form: Form, is_new: Bools) -> Bools:
    """The notes that end a figure with a note in it that `is_new`, where that is first written."""
    free = np.array([free for free, _ in form.sources])
    is_first = np.zeros(len(free), bool)
    is_first[np.unique(free, return_index=True)[1]] = True
    return np.convolve(is_first & is_new[free], np.ones(_FIGURE))[: len(free)] > 0


@frozen(eq=False)
class Frame:
    """A form and a rhythm, with the notes that can fill them."""

    gamut: Records
    key: Key | None
    moments: Records
    given: Records
    judged: Ints

    @classmethod
    def of(cls, form: Form, layout: Layout, gamut: Records, key: Key | None) -> Self:
        moments, plan = layout
        judged = judged_notes(form, np.ones(form.free_count, bool))
        return cls(gamut, key, moments, plan.given, np.flatnonzero(judged))

    def filled(self, melody: Ints) -> Choices:
        """What the critic sees of a melody, given as places in the gamut."""
        encoded = encode_melody(self.gamut, self.moments, melody, self.key, False)
        return described_notes(encoded, self.given, self.judged)


def deviation(critic: Critic, symbols: Word, tune: Tune) -> float:
    """By how many standard deviations a tune scores above the corpus's typical one."""
    form, places = form_of(tune), {note: i for i, note in enumerate(dict.fromkeys(tune.notes))}
    gamut = alphabet_gamut(tuple(places), tune.key, symbols)
    frame = Frame.of(form, form_plan(form, tune.rhythm), gamut, tune.key)
    notes = frame.filled(np.array([places[note] for note in tune.notes]))
    weights = weights_of(PITCH, critic.tables)
    scores = np.append(weights.values, 0)[entries_of(weights, notes)].sum(axis=1)
    return float(scores.mean() - critic.typical) * sqrt(len(scores)) / critic.spread


def fit_critic(
    real: Sequence[Choices],
    groups: Sequence[int],
    laps: int,
    compose: Callable[[Tables, Sequence[int]], list[Choices]],
    shared_by: int,
) -> Critic | None:
    """The critic of some real tunes, or None if they are too few. Variants share a group.

    `compose` writes with some tables of the critic's, in the frames of the tunes with some numbers.
    Each frame is used `laps` times.
    """
    if len(set(groups)) < _FEWEST_TUNES:
        return None
    lengths = np.array([len(tune.chosen) for tune in real])
    notes = Choices(*map(np.concatenate, zip(*real, strict=True)))
    rows = np.arange(len(notes.chosen))
    blank = shared_features(PITCH, _FEATURES, notes, rows, np.repeat(groups, lengths), shared_by)
    packed, edges = weights_of(PITCH, blank), np.cumsum([len(table.cells) for table in blank])
    # Entry -1, the last, stands for any figure that has no weight.
    size = len(packed.values) + 1

    def counted(entries: Sequence[Ints]) -> Ints:
        return np.bincount(np.concatenate(entries).ravel() % size, minlength=size)

    def as_tables(values: Floats) -> Tables:
        parts = zip(blank, np.split(values, edges), strict=False)
        return tuple(evolve(table, weights=part) for table, part in parts)

    theirs = [entries_of(packed, tune) for tune in real]
    ours: list[list[Ints]] = [[] for _ in real]
    rates, values = _RATE / (laps * (counted(theirs) + _DAMPING)), np.zeros(size)
    rates[-1] = 0
    turns = np.tile(np.arange(len(real)), laps)
    for numbers in np.array_split(turns, min(_ROUNDS, len(turns))):
        drawn = [entries_of(packed, tune) for tune in compose(as_tables(values), numbers.tolist())]
        values += rates * (counted([theirs[number] for number in numbers]) - counted(drawn))
        for number, entries in zip(numbers, drawn, strict=True):
            ours[number].append(entries)

    def held_out(number: int) -> float:
        """A tune's score, less what the weights owe to it and to the tunes composed beside it."""
        own, beside = theirs[number].ravel(), np.sort(np.concatenate(ours[number]), axis=None)
        entries, counts = np.unique(own, return_counts=True)
        composed = beside.searchsorted(entries, "right") - beside.searchsorted(entries)
        return float(counts @ (values[entries] - rates[entries] * (laps * counts - composed)))

    sums = np.array(list(map(held_out, range(len(real)))))
    typical = sums.sum() / lengths.sum()
    spread = max(sqrt(np.mean((sums - typical * lengths) ** 2 / lengths)), _LEAST_SPREAD)
    return Critic(_rounded(as_tables(values)), round(float(typical), 5), round(spread, 5))


def _rounded(found: Tables) -> Tables:
    """The tables as a style file has them, without the zeros."""
    rounded = ((table, np.round(table.weights * 1024) / 1024) for table in found)
    return tuple(Table(t.names, t.cells[part != 0], part[part != 0]) for t, part in rounded)
