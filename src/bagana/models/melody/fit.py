"""Fits the model of a listener to a corpus, or one for each fold of a cross-validation."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, product

import numpy as np
from attrs import field, frozen

from bagana.core.arrays import Bools, Ints
from bagana.core.music.symbols import Word
from bagana.core.tunes.tune import Tune
from bagana.models.chain.sharing import SHARED_BY
from bagana.models.melody.adagrad import RATE, Learner, TrainingSet
from bagana.models.melody.choices import (
    NEARBY,
    encode_tune,
    gap_choices,
    pitch_choices,
)
from bagana.models.melody.closes import CLOSE, close_table
from bagana.models.melody.features import listener_pitch_features, rhythm_features
from bagana.models.melody.model import FITTED_NOTES, MEMORIES, MelodyModel, Memories, Memory
from bagana.models.viewpoints.definitions import PITCH, RHYTHM, Attribute
from bagana.models.viewpoints.encoded import EncodedMelody
from bagana.runtime.threads import map_or_interrupt

# Tunes are fitted in batches of about this many notes. The first batch decides the features, which
# bounds the size of a style.
_BATCH_NOTES = 50_000
_STEPS = 36_000


def symbols_of(tunes: Sequence[Tune], alphabet: Word | None) -> Word:
    """The symbols of a model of these tunes. A pitched one has none."""
    if tunes[0].key:
        return ()
    used = set(chain.from_iterable(tune.notes for tune in tunes))
    return alphabet or tuple(sorted(used, key=lambda s: (isinstance(s, str), s)))


def _groups(tunes: Sequence[Tune], groups: Sequence[int] | Ints | None) -> Ints:
    return np.arange(len(tunes)) if groups is None else np.asarray(groups, np.int64)


def _batches(tunes: Sequence[Tune], seed: int) -> list[Ints]:
    """The indices of a random sample of the tunes, split into batches."""
    order = np.random.default_rng(seed).permutation(len(tunes))
    ends = np.cumsum([len(tunes[i].notes) for i in order])
    edges = np.flatnonzero(np.diff((ends - ends[0]) // _BATCH_NOTES)) + 1
    return np.split(order, edges)[: FITTED_NOTES // _BATCH_NOTES]


def _examples(attribute: Attribute, melodies: Sequence[EncodedMelody], groups: Ints) -> TrainingSet:
    data = pitch_choices(melodies, NEARBY) if attribute is PITCH else gap_choices(melodies)
    counts = [len(m.notes) if attribute is PITCH else len(m.notes) - 1 for m in melodies]
    return TrainingSet.of(data, np.repeat(groups, counts))


@frozen(eq=False)
class Fitting:
    """The fit of a listener to tunes that are either all pitched or all not.

    A feature gets a weight only if `shared_by` different groups of tunes have it. The weights start
    from those of any `base`, which must have the same symbols.
    """

    tunes: Sequence[Tune]
    groups: Ints
    symbols: Word
    shared_by: int = SHARED_BY
    seed: int = 0
    base: MelodyModel | None = None
    batches: list[tuple[list[EncodedMelody], Ints]] = field(init=False)

    @batches.default
    def _encoded(self) -> list[tuple[list[EncodedMelody], Ints]]:
        """Each batch's melodies, and the number of each among the tunes."""
        parts = _batches(self.tunes, self.seed)
        return [([encode_tune(self.tunes[i], self.symbols) for i in p], p) for p in parts]

    def learner(self, attribute: Attribute, memory: Memory, first: TrainingSet) -> Learner:
        base, pitched = self.base, bool(self.tunes[0].key)
        start = (base.pitch if attribute is PITCH else base.rhythm).of(memory) if base else ()
        start = tuple(table for table in start if table.names != CLOSE)
        priors = (
            listener_pitch_features(memory, pitched)
            if attribute is PITCH
            else rhythm_features(memory)
        )
        rate = RATE if attribute is PITCH else 1.4 * RATE
        return Learner(attribute, priors, first, self.shared_by, self.seed, rate, start)

    def passes(self, data: TrainingSet) -> int:
        return 1 if len(self.batches) > 2 else data.passes_for(_STEPS)

    def memories(self, attribute: Attribute) -> Memories:
        """Training sets are large, so build one at a time and train every memory on it."""
        learners: dict[Memory, Learner] = {}
        for melodies, numbers in self.batches:
            data = _examples(attribute, melodies, self.groups[numbers])
            for memory in MEMORIES:
                if memory not in learners:
                    learners[memory] = self.learner(attribute, memory, data)
                elif memory == "short":
                    continue  # It has so few weights that one batch settles them.
                learners[memory].train(data, self.passes(data))
            del data
        return self.fitted(attribute, learners, np.ones(len(self.tunes), bool))

    def fitted(
        self, attribute: Attribute, learners: dict[Memory, Learner], is_known: Bools
    ) -> Memories:
        """The learners' tables. A long-term memory of pitch also has how the known tunes close."""
        tables = {memory: learner.tables for memory, learner in learners.items()}
        if attribute is not PITCH or not self.tunes[0].key:
            return Memories(**tables)
        known = [
            (m, n) for ms, ns in self.batches for m, n in zip(ms, ns, strict=True) if is_known[n]
        ]
        groups = self.groups[[number for _, number in known]]
        close = close_table([melody for melody, _ in known], groups, self.shared_by)
        return Memories(**{m: own if m == "short" else (*own, close) for m, own in tables.items()})

    def model(self, pitch: Memories, rhythm: Memories) -> MelodyModel:
        return MelodyModel(bool(self.tunes[0].key), self.symbols, pitch, rhythm)


def fit(
    tunes: Sequence[Tune],
    groups: Sequence[int] | Ints | None = None,
    *,
    alphabet: Word | None = None,
    shared_by: int = SHARED_BY,
) -> MelodyModel:
    """A listener alone. `alphabet` orders fingers or other symbols from low to high."""
    fitting = Fitting(tunes, _groups(tunes, groups), symbols_of(tunes, alphabet), shared_by)
    return fitting.model(*map_or_interrupt(fitting.memories, (PITCH, RHYTHM)))


def fit_folds(
    tunes: Sequence[Tune],
    folds: Sequence[int] | Ints,
    groups: Sequence[int] | Ints | None = None,
    *,
    memory: Memory = "both",
    alphabet: Word | None = None,
    shared_by: int = SHARED_BY,
    seed: int = 0,
    base: MelodyModel | None = None,
) -> dict[int, MelodyModel]:
    """For each fold, a model of the tunes in the other folds, with only the given memory."""
    group_of, fold_of = _groups(tunes, groups), np.asarray(folds)
    fitting = Fitting(tunes, group_of, symbols_of(tunes, alphabet), shared_by, seed, base)
    fold_numbers = sorted(set(fold_of.tolist()))
    learners: dict[tuple[Attribute, int], Learner] = {}

    def train(all_folds: dict[Attribute, TrainingSet], key: tuple[Attribute, int]) -> None:
        attribute, fold = key
        # In these sets, `groups` holds the index of each row's tune.
        every = all_folds[attribute]
        others = fold_of[every.groups] != fold
        data = TrainingSet(every.data, every.rows[others], group_of[every.groups[others]])
        if key not in learners:
            learners[key] = fitting.learner(attribute, memory, data)
        learners[key].train(data, fitting.passes(data))

    for batch in fitting.batches:
        all_folds = {attribute: _examples(attribute, *batch) for attribute in (PITCH, RHYTHM)}
        map_or_interrupt(partial(train, all_folds), list(product(all_folds, fold_numbers)))
    return {
        fold: fitting.model(
            *(
                fitting.fitted(each, {memory: learners[each, fold]}, fold_of != fold)
                for each in (PITCH, RHYTHM)
            )
        )
        for fold in fold_numbers
    }
