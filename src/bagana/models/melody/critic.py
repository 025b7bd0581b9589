"""Fits the critic, and scores with it.

The critic is the log of the ratio between the corpus's odds for a tune and the composer's. It is
fitted in rounds: the composer writes with the critic so far, and each figure's weight moves by how
much more often the real tunes have it. The weights settle where the two use each figure alike.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from math import sqrt
from typing import NamedTuple, Self

import numpy as np
from attrs import frozen

from bagana.core.arrays import Bools, Floats, Ints, floats
from bagana.core.form.form import Form
from bagana.core.music.pitch import Key
from bagana.core.music.symbols import Word
from bagana.core.tunes.to_template import form_of
from bagana.core.tunes.tune import Tune
from bagana.models.chain.sharing import SHARED_BY
from bagana.models.melody.choices import described_notes, encode_melody
from bagana.models.melody.features import tables
from bagana.models.melody.loglinear import (
    Choices,
    entries_of,
    pack_weights,
    shared_features,
    weights_of,
)
from bagana.models.melody.model import Critic, Tables, with_weights
from bagana.models.melody.plan import Layout, form_plan
from bagana.models.viewpoints.definitions import PITCH
from bagana.models.viewpoints.encoded import alphabet_gamut
from bagana.models.viewpoints.timeline import Records

# No table looks at the sketch, so any tune can be scored.
_FIGURES = tables("""
    degree | last degree, degree before last
    degree | last degree, degree before last, third degree back
    degree | place in bar, gap before, last degree
    degree | place in bar, gap before, last degree, degree before last
    degree | beat, last degree, degree before last, third degree back
    interval | last interval, interval before last
    interval | last interval, interval before last, third interval back
""")
_HABITS = tables("""
    degree
    degree | last degree
    degree | beat
    degree | cadence, notes to cadence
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
    on triad | closes
    on triad | closes, duration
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
# A repeat is judged only where it joins new notes, within a figure of this many.
_FIGURE_NOTES = 4
_FEWEST_TUNES = 4
# Each round sees few tunes, so the weights of the last rounds are averaged.
_ROUNDS, _AVERAGED = 16, 6
# In all, a weight moves by `_RATE` times its figure's shortfall, over its count plus `_DAMPING`.
_RATE, _DAMPING = 0.2, 10
# A small corpus has few figures that several tunes share, so its rare ones are learned faster.
# That fades out by this many notes, where the model of melody has enough to go on.
_RARE_RATE, _ENOUGH_NOTES = 3.5, 16_000
# Later rounds undo much of each move. About this share remains, as held-out tunes show.
_OWED = 0.45
_LEAST_SPREAD = 0.01


def judged_notes(form: Form, is_new: Bools) -> Bools:
    """The notes that end a figure with a note in it that `is_new`, where that is first written."""
    free = np.array([free for free, _ in form.sources])
    is_first = np.zeros(len(free), bool)
    is_first[np.unique(free, return_index=True)[1]] = True
    return np.convolve(is_first & is_new[free], np.ones(_FIGURE_NOTES))[: len(free)] > 0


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


class Criticism(NamedTuple):
    """A critic, and the weights of the figures that too few tunes have for it to hold them."""

    critic: Critic | None = None
    rare_figures: Tables = ()


def _cells_and_rates(
    notes: Choices, groups: Ints
) -> tuple[Tables, Bools, Callable[[Ints], Floats]]:
    """The cells that get a weight, which of them are the critic's, and their rates by count."""
    rows, features = np.arange(len(groups)), {**_FIGURES, **_HABITS}
    shared = shared_features(PITCH, features, notes, rows, groups, SHARED_BY)
    rare_rate = _RARE_RATE * max(1 - len(rows) / _ENOUGH_NOTES, 0) ** 2
    figures = shared_features(PITCH, _FIGURES, notes, rows, groups, 1) if rare_rate else ()
    blank = (*figures, *shared[len(figures) :])
    pairs = zip(blank, shared, strict=True)
    is_shared = np.concatenate([np.isin(every.cells, some.cells) for every, some in pairs])
    is_figure = np.arange(len(is_shared)) < sum(len(table.cells) for table in figures)

    def rates(counts: Ints) -> Floats:
        return floats(_RATE / (counts + _DAMPING) + is_figure * rare_rate / (counts + 0.5) ** 1.5)

    return blank, is_shared, rates


def _used_tables(blank: Tables, values: Floats) -> Tables:
    return tuple(table for table in with_weights(blank, values) if len(table.cells))


def fit_critic(
    real: Sequence[Choices],
    groups: Sequence[int],
    turns: Ints,
    compose: Callable[[Tables, Tables, Sequence[int]], list[Choices]],
) -> Criticism:
    """The critic of some real tunes, if they are not too few. Variants share a group.

    `compose` writes with the critic's tables and the rare figures so far, in the frames of the
    tunes with some numbers. `turns` has those numbers in order, and each equally often.
    """
    if len(set(groups)) < _FEWEST_TUNES:
        return Criticism()
    lengths = np.array([len(tune.chosen) for tune in real])
    notes = Choices(*map(np.concatenate, zip(*real, strict=True)))
    blank, is_shared, rates_by = _cells_and_rates(notes, np.repeat(groups, lengths))
    packed, values = pack_weights(PITCH, blank), np.zeros(len(is_shared))

    def entries(tune: Choices) -> Ints:
        """The place of each weight that a tune's notes have."""
        found = entries_of(packed, tune)
        return found[found >= 0]

    def counted(tunes: Iterable[Ints]) -> Ints:
        return np.bincount(np.concatenate(list(tunes)), minlength=len(values))

    def so_far() -> tuple[Tables, Tables]:
        return _used_tables(blank, values * is_shared), _used_tables(blank, values * ~is_shared)

    theirs, ours = list(map(entries, real)), [list[Ints]() for _ in real]
    laps = len(turns) // len(real)
    rates = rates_by(counted(theirs)) / laps
    recent: deque[Floats] = deque(maxlen=_AVERAGED)
    for numbers in np.array_split(turns, min(_ROUNDS, len(turns))):
        drawn = list(map(entries, compose(*so_far(), numbers.tolist())))
        values += rates * (counted(theirs[number] for number in numbers) - counted(drawn))
        for number, each in zip(numbers, drawn, strict=True):
            ours[number].append(each)
        recent.append(values.copy())
    values = np.mean(recent, axis=0)

    def scores(own: Ints, beside: Sequence[Ints]) -> tuple[float, float]:
        """A tune's score; and without what the weights owe to it and to those composed beside."""
        cells, counts = np.unique(own[is_shared[own]], return_counts=True)
        drawn = np.sort(np.concatenate(beside))
        composed = drawn.searchsorted(cells, "right") - drawn.searchsorted(cells)
        owed = _OWED * rates[cells] * (laps * counts - composed)
        return counts @ values[cells], counts @ (values[cells] - owed)

    # A tune scores more if it was learned. Both are typical, so each tune counts both ways.
    sums = np.array(list(map(scores, theirs, ours))).T
    typical = float(sums.mean(axis=0).sum() / lengths.sum())
    spread = max(sqrt(np.mean((sums - typical * lengths) ** 2 / lengths)), _LEAST_SPREAD)
    critic, rare = so_far()
    return Criticism(Critic(critic, round(typical, 5), round(spread, 5)), rare)
