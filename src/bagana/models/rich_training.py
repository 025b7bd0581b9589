"""Counts the rich model's levels, and picks its settings by held-out bits per note."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from bagana.core.arrays import Floats, Ints
from bagana.core.context import CONTEXT, contexts
from bagana.core.music.tune import Tune
from bagana.core.rich import (
    FIRST_ORDER,
    LEVELS,
    NO_NOTE,
    TWO_BACK,
    Codes,
    Columns,
    Level,
    Names,
    RichModel,
    backed_off,
    shape_of,
)
from bagana.core.style import smoothed
from bagana.core.traits import TRAITS, CorpusProfile, Span, heard_runs, steps_of, traits
from bagana.models.melodies import Melodies

# Past the first order, a context is kept only if this many tunes share it, so that the counts
# cannot spell out a melody.
_SHARED_BY = 3
# Settings are picked on this many notes, spread over tunes that have about this many in all.
_SAMPLE_NOTES, _POOL_NOTES = 6_000, 40_000
# How hard the weights are drawn to the first-order chain's, where a small corpus should stay.
_PULL = 4.0
_NEWTON_STEPS = 4


@frozen
class Trial:
    """One candidate's settings, and its bits per note on tunes that it was not trained on."""

    order: int
    rhythm: bool
    bits: float

    def __str__(self) -> str:
        return f"order {self.order}, {'with' if self.rhythm else 'without'} rhythm and phrases"


@frozen
class Trials:
    """The candidates for the rich model, and the first-order model, on the same held-out notes.

    A lone tune has nothing to hold out, so it has no candidates.
    """

    candidates: tuple[Trial, ...] = ()
    first_order_bits: float | None = None
    notes: int = 0

    @property
    def chosen(self) -> Trial | None:
        return min(self.candidates, key=lambda trial: trial.bits, default=None)


def _levels(order: int, rhythm: bool) -> list[Names]:
    barred = {*(() if rhythm else CONTEXT), *(() if order == 2 else TWO_BACK)}
    return [names for names in LEVELS if barred.isdisjoint(names)]


@frozen(eq=False)
class _Notes:
    """Written notes, each with its tune and with what the levels predict and are given."""

    tune: Ints
    note: Ints
    last: Ints
    columns: Columns

    def only(self, places: Ints) -> "_Notes":
        columns = {name: column[places] for name, column in self.columns.items()}
        return _Notes(self.tune[places], self.note[places], self.last[places], columns)

    def rows(self, names: Names, shape: tuple[int, ...]) -> Ints:
        """Each note's row in a level's counts."""
        rows = np.zeros(len(self.tune), np.int64)
        for name, size in zip(names[1:], shape, strict=False):
            rows *= size
            rows += self.columns[name]
        return rows


def _described(
    tunes: Sequence[Tune], melodies: Melodies, heard: Ints, codes: Codes
) -> tuple[_Notes, Ints]:
    """Every written note, and the places of those that are not a tune repeating itself."""
    before_last, last, _ = np.append(melodies.notes, NO_NOTE)[heard.T]
    columns = contexts([(tune.form, tune.rhythm) for tune in tunes])
    columns |= codes.given(before_last, last) | codes.predicted(last, melodies.notes)
    motifs = melodies.tune * CONTEXT["beat"] + columns["beat"]
    for column in (np.roll(before_last, 1), before_last, last, melodies.notes):
        motifs = motifs * 256 + column + 1
    fresh = np.sort(np.unique(motifs, return_index=True)[1])
    # Two bytes a value, not eight: these columns are most of the memory that training takes.
    narrow: Columns = {name: columns.pop(name).astype(np.int16) for name in list(columns)}
    return _Notes(melodies.tune, melodies.notes, last, narrow), fresh


def _counted(names: Names, notes: _Notes, symbols: int) -> tuple[Ints, Ints]:
    """A level's counts, a row for each context, and how many tunes have each context."""
    shape = shape_of(names, symbols)
    rows, count = notes.rows(names, shape), int(np.prod(shape[:-1]))
    cells = rows * shape[-1] + notes.columns[names[0]]
    counts = np.bincount(cells, minlength=count * shape[-1]).reshape(count, -1)
    if names in FIRST_ORDER:
        return counts, np.full(count, 2 * _SHARED_BY)
    meetings = np.sort(rows << 32 | notes.tune)
    return counts, np.bincount(meetings[np.diff(meetings, prepend=-1) > 0] >> 32, minlength=count)


def _left_out(
    names: Names, counted: tuple[Ints, Ints], pool: _Notes, sample: _Notes, symbols: int
) -> Ints:
    """For each sampled note, its row of the counts that training without its tune would give."""
    shape, (counts, tunes) = shape_of(names, symbols), counted
    rows = sample.rows(names, shape)
    wanted, which = np.unique(sample.tune << 32 | rows, return_inverse=True)
    keys = pool.tune << 32 | pool.rows(names, shape)
    found = np.searchsorted(wanted, keys) % len(wanted)
    cells = (found * shape[-1] + pool.columns[names[0]])[wanted[found] == keys]
    own = np.bincount(cells, minlength=len(wanted) * shape[-1]).reshape(len(wanted), -1)[which]
    shared = tunes[rows] - own.any(axis=1) >= _SHARED_BY
    left: Ints = (counts[rows] - own) * shared[:, None]
    return left


def _held_out_evidence(
    counted: dict[Names, tuple[Ints, Ints]], pool: _Notes, sample: _Notes, codes: Codes
) -> dict[Names, NDArray[np.float32]]:
    """Each level's evidence for every symbol at each sampled note, from the other tunes alone."""
    symbols = len(codes.notes) - 1
    outcomes = codes.predicted(sample.last[:, None], np.arange(symbols))
    every = np.arange(len(sample.note))[:, None]
    chances: dict[Names, Floats] = {}
    evidence = {}
    for names in counted:
        counts = _left_out(names, counted[names], pool, sample, symbols)
        parent = chances.get(names[:-1], np.full(counts.shape[1], 1 / counts.shape[1]))
        chances[names] = backed_off(counts, parent)
        by_outcome = np.log2(chances[names] / parent, dtype=np.float32)
        evidence[names] = by_outcome[every, outcomes[names[0]]]
    return evidence


def _chances(evidence: NDArray[np.float32], weights: Floats) -> NDArray[np.float32]:
    total = np.tensordot(weights.astype(np.float32), evidence, 1)
    odds = np.exp2(total - total.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True), np.float32)


def _fitted(evidence: NDArray[np.float32], heard: Ints, plain: Floats) -> Floats:
    """The weights that best predict the notes, pulled gently toward `plain`, by Newton's method."""
    every = np.arange(len(heard))
    observed = evidence[:, every, heard].sum(axis=1, dtype=np.float64)

    def loss(weights: Floats) -> tuple[float, NDArray[np.float32]]:
        chances = _chances(evidence, weights)
        nats = -np.log(np.maximum(chances[every, heard], 1e-30)).sum(dtype=np.float64)
        return nats + _PULL / 2 * ((weights - plain) ** 2).sum(), chances

    weights = plain
    least, chances = loss(weights)
    for _ in range(_NEWTON_STEPS):
        means = np.einsum("lns,ns->ln", evidence, chances)
        scaled = (evidence * np.sqrt(chances)).reshape(len(plain), -1)
        curve = np.log(2) ** 2 * (scaled @ scaled.T - means @ means.T) + _PULL * np.eye(len(plain))
        slope = np.log(2) * (observed - means.sum(axis=1)) - _PULL * (weights - plain)
        step = np.linalg.solve(curve, slope)
        for stride in (1, 1 / 2, 1 / 4, 1 / 16):
            if (tried := loss(weights + stride * step))[0] < least:
                weights, (least, chances) = weights + stride * step, tried
                break
    return weights


def _tried(
    levels: list[Names], evidence: dict[Names, NDArray[np.float32]], sample: _Notes
) -> tuple[Floats, float]:
    """Weights, and their bits per note: each half of the tunes is scored by the other's weights."""
    plain = np.array([names in FIRST_ORDER for names in levels], np.float64)
    odd = np.unique(sample.tune, return_inverse=True)[1] % 2 == 1
    halves = [
        (np.stack([evidence[names][half] for names in levels]), sample.note[half])
        for half in (odd, ~odd)
    ]
    weights = [_fitted(*half, plain) for half in halves]
    chances = [
        _chances(stack, theirs)[np.arange(len(heard)), heard]
        for (stack, heard), theirs in zip(halves, weights[::-1], strict=True)
    ]
    bits = -np.log2(np.maximum(np.concatenate(chances), 1e-30)).mean(dtype=np.float64)
    # Rounding hides the last digits, which can depend on the linear algebra library's threads.
    return np.mean(weights, axis=0).round(2), round(float(bits), 3)


def _first_order_bits(notes: _Notes, pool: _Notes, sample: _Notes, symbols: int) -> float:
    names = FIRST_ORDER[1]
    counts = _left_out(names, _counted(names, notes, symbols), pool, sample, symbols)
    chances = smoothed(counts[:, :symbols])[np.arange(len(counts)), sample.note]
    return round(float(-np.log2(chances).mean()), 3)


def _habits(melodies: Melodies, heard: Ints, quarter: Ints, information: Floats) -> CorpusProfile:
    found = traits(melodies.alphabet, information, melodies.notes, melodies.tune, heard)
    spans = (np.quantile(found[name], (0.02, 0.5, 0.98)).round(3).tolist() for name in TRAITS)
    above = steps_of(melodies.alphabet)[melodies.notes] - found["centre"][melodies.tune]
    arch = np.bincount(quarter, above, 4) / np.maximum(np.bincount(quarter, minlength=4), 1)
    lasts = melodies.played[np.diff(melodies.tune[melodies.played], append=-1) != 0]
    final = int(np.bincount(melodies.notes[lasts]).argmax())
    return CorpusProfile(tuple(Span(*span) for span in spans), tuple(arch.round(3).tolist()), final)


def learn_rich(
    tunes: Sequence[Tune], melodies: Melodies, information: Floats
) -> tuple[RichModel, Trials]:
    """The rich model of these tunes, with the order and the use of rhythm that predict best."""
    symbols = len(melodies.alphabet)
    codes = Codes.of(melodies.alphabet, symbols)
    heard = heard_runs(melodies.played, melodies.tune)
    notes, fresh = _described(tunes, melodies, heard, codes)
    habits = _habits(melodies, heard, notes.columns["quarter of tune"], information)
    counting = notes.only(fresh)
    counted = {names: _counted(names, counting, symbols) for names in _levels(2, rhythm=True)}

    def model(levels: Sequence[Names], weights: Sequence[float]) -> RichModel:
        def level(names: Names, weight: float) -> Level:
            counts, tunes = counted[names]
            kept = counts * (tunes >= _SHARED_BY)[:, None]
            return Level(names, weight, kept.reshape(shape_of(names, symbols)))

        return RichModel(symbols, tuple(map(level, levels, weights)), habits)

    stride = min(ceil(len(notes.tune) / _POOL_NOTES), max(len(tunes) // 20, 1))
    pooled = np.flatnonzero(notes.tune % stride == 0)
    followers = pooled[notes.last[pooled] != NO_NOTE]
    drawn = np.random.default_rng(0).permutation(followers)[:_SAMPLE_NOTES]
    sample = notes.only(np.sort(drawn))
    if len(np.unique(sample.tune)) < 2:
        return model(FIRST_ORDER, (1.0, 1.0)), Trials()
    pool = counting.only(np.flatnonzero(counting.tune % stride == 0))
    evidence = _held_out_evidence(counted, pool, sample, codes)
    fits = {
        (order, rhythm): _tried(_levels(order, rhythm), evidence, sample)
        for rhythm in (False, True)
        for order in (1, 2)
    }
    best = min(fits, key=lambda settings: fits[settings][1])
    candidates = tuple(Trial(*settings, bits) for settings, (_, bits) in fits.items())
    plain = _first_order_bits(notes, notes.only(pooled), sample, symbols)
    return model(_levels(*best), fits[best][0].tolist()), Trials(candidates, plain, len(drawn))
