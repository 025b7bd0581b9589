"""Fits the model of melody to tunes, and cross-validates it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from threading import Event
from typing import TypeVar

import numpy as np
from attrs import frozen

from bagana.core.arrays import Ints
from bagana.core.features import Priors, pitch_features, rate_of, rhythm_features
from bagana.core.model import MEMORIES, Memories, Memory, Model, Tables
from bagana.core.music.symbols import Word
from bagana.core.music.tune import Tune
from bagana.core.parallel import each
from bagana.core.ranges import ranges_of
from bagana.core.viewpoints import PITCH, RHYTHM, Attribute
from bagana.models.describing import NEAR, gap_choices, heard, pitch_choices
from bagana.models.loglinear import Choices, descend, laid_out, shared_features, with_values
from bagana.models.prediction import Prediction, predict

T = TypeVar("T")
R = TypeVar("R")

# A feature has a weight of its own only if so many tunes have it, so none spells out one tune.
SHARED_BY = 3
# Tunes are described in batches of about so many notes, which bounds the memory. The first batch
# decides the features, which bounds the size of a style.
_BATCH_NOTES = 60_000
_PASSES = 3


@frozen(eq=False)
class Lesson:
    """Choices to learn from: those of `data` at the places `among`, each from a group of tunes."""

    data: Choices
    among: Ints
    groups: Ints

    @classmethod
    def of(cls, data: Choices, groups: Ints) -> "Lesson":
        among = np.flatnonzero(data.chosen >= 0)
        return cls(data, among, groups[among])


class Learner:
    """One set of weights while it is fitted. The first lesson decides its features."""

    def __init__(
        self, attribute: Attribute, priors: Priors, first: Lesson, shared_by: int, seed: int
    ) -> None:
        self._tables = shared_features(
            attribute, priors, first.data, first.among, first.groups, shared_by
        )
        self._weights = laid_out(attribute, self._tables)
        self._squares = np.ones(len(self._weights.values))
        self._rates = np.array([rate_of(table.names) for table in self._tables])
        self._random = np.random.default_rng(seed)

    def study(self, lesson: Lesson, passes: int = _PASSES) -> "Learner":
        for _ in range(passes):
            order = self._random.permutation(lesson.among)
            descend(self._weights, self._squares, self._rates, lesson.data, order)
        return self

    @property
    def tables(self) -> Tables:
        return with_values(self._tables, self._weights.values)


def _all(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The work done on every core. Half a model is of no use, so Ctrl-C is passed on."""
    cancel = Event()
    results = each(work, items, cancel)
    if cancel.is_set():
        raise KeyboardInterrupt
    return results


def _symbols(tunes: Sequence[Tune], alphabet: Word | None) -> Word:
    if tunes[0].key:
        return ()
    used = set(chain.from_iterable(tune.notes for tune in tunes))
    return alphabet or tuple(sorted(used, key=lambda s: (isinstance(s, str), s)))


def _groups(tunes: Sequence[Tune], groups: Sequence[int] | Ints | None) -> Ints:
    return np.arange(len(tunes)) if groups is None else np.asarray(groups, np.int64)


def batches(tunes: Sequence[Tune], seed: int, notes: int = _BATCH_NOTES) -> list[Ints]:
    """The tunes' numbers, shuffled, in runs of about so many notes."""
    order = np.random.default_rng(seed).permutation(len(tunes))
    ends = np.cumsum([len(tunes[i].notes) for i in order])
    return np.split(order, np.flatnonzero(np.diff((ends - ends[0]) // notes)) + 1)


def _lesson(attribute: Attribute, tunes: Sequence[Tune], groups: Ints, symbols: Word) -> Lesson:
    melodies = [heard(tune, symbols) for tune in tunes]
    data = pitch_choices(melodies, NEAR) if attribute is PITCH else gap_choices(melodies)
    return Lesson.of(data, np.repeat(groups, [len(t.notes) - (attribute is RHYTHM) for t in tunes]))


def _features(attribute: Attribute, pitched: bool) -> Callable[[Memory], Priors]:
    return partial(pitch_features, pitched=pitched) if attribute is PITCH else rhythm_features


def fit(
    tunes: Sequence[Tune],
    groups: Sequence[int] | Ints | None = None,
    *,
    alphabet: Word | None = None,
    shared_by: int = SHARED_BY,
    seed: int = 0,
) -> Model:
    """The model of tunes that are all pitched, in any modes and metres, or all unpitched.

    Tunes with the same number in `groups` count as one toward `shared_by`. `alphabet` orders
    fingers or other symbols from low to high.
    """
    symbols, numbers = _symbols(tunes, alphabet), _groups(tunes, groups)
    pitched, parts = bool(tunes[0].key), batches(tunes, seed)

    def lessons(attribute: Attribute) -> Iterator[Lesson]:
        for part in parts:
            yield _lesson(attribute, [tunes[i] for i in part], numbers[part], symbols)

    def memories(attribute: Attribute) -> Memories:
        features, learners = _features(attribute, pitched), []
        for number, lesson in enumerate(lessons(attribute)):
            if not number:
                learners = [
                    Learner(attribute, features(memory), lesson, shared_by, seed).study(lesson)
                    for memory in MEMORIES
                ]
            else:
                # The short-term memory has so few weights that one batch settles them.
                for learner in learners[::2]:
                    learner.study(lesson, passes=1)
            del lesson
        return Memories(*(learner.tables for learner in learners))

    pitch, rhythm = _all(memories, (PITCH, RHYTHM))
    return Model(pitched, symbols, pitch, rhythm, ranges_of([tunes[i] for i in parts[0]], symbols))


def cross_validate(
    tunes: Sequence[Tune],
    folds: Sequence[int] | Ints,
    groups: Sequence[int] | Ints | None = None,
    *,
    memory: Memory = "both",
    alphabet: Word | None = None,
    shared_by: int = SHARED_BY,
    seed: int = 0,
) -> list[Prediction]:
    """Each tune's prediction by a model of the tunes in the other folds."""
    symbols, numbers = _symbols(tunes, alphabet), _groups(tunes, groups)
    pitched, fold_of = bool(tunes[0].key), np.asarray(folds)
    parts = batches(tunes, seed)

    def by_fold(attribute: Attribute) -> dict[int, Memories]:
        priors = _features(attribute, pitched)(memory)
        learners: dict[int, Learner] = {}

        def study(whole: Lesson, fold: int) -> None:
            others = fold_of[whole.groups] != fold
            lesson = Lesson(whole.data, whole.among[others], numbers[whole.groups[others]])
            if fold in learners:
                learners[fold].study(lesson, passes=1)
            else:
                learners[fold] = Learner(attribute, priors, lesson, shared_by, seed).study(lesson)

        for part in parts:
            whole = _lesson(attribute, [tunes[i] for i in part], part, symbols)
            _all(partial(study, whole), sorted(set(folds)))
        return {fold: Memories(**{memory: found.tables}) for fold, found in learners.items()}

    pitch, rhythm = by_fold(PITCH), by_fold(RHYTHM)
    models = {fold: Model(pitched, symbols, pitch[fold], rhythm[fold]) for fold in pitch}
    return _all(lambda i: predict(models[folds[i]], tunes[i], memory), range(len(tunes)))
