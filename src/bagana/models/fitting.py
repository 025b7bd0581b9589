"""Fits the model of melody to tunes, and cross-validates it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import call
from typing import Any

import numpy as np
from attrs import evolve

from bagana.core.arrays import Ints
from bagana.core.features import Priors, pitch_features, rhythm_features
from bagana.core.model import MEMORIES, Memories, Memory, Model, Tables
from bagana.core.music.symbols import Word
from bagana.core.music.tune import Tune
from bagana.core.ranges import ranges_of
from bagana.core.viewpoints import PITCH, RHYTHM, Attribute
from bagana.models.describing import NEAR, gap_choices, heard, pitch_choices
from bagana.models.learning import Learner, Lesson, on_every_core
from bagana.models.plan_fitting import with_composer

# A feature has a weight of its own only if so many tunes have it, so none spells out one tune.
SHARED_BY = 3
# Tunes are described in batches of about so many notes, which bounds the memory. The first batch
# decides the features, which bounds the size of a style.
_BATCH_NOTES = 60_000
# Finding a tune's form is slow, so the composer learns from at most so many.
_ANALYSED = 700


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

    def memories(attribute: Attribute) -> dict[str, Tables]:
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
        return {memory: each.tables for memory, each in zip(MEMORIES, learners, strict=True)}

    sample = parts[0][:_ANALYSED]
    analysed = [tunes[i] for i in sample]
    blank = Model(pitched, symbols, Memories(), Memories(), ranges_of(analysed, symbols))
    jobs: list[Callable[[], Any]] = [
        partial(with_composer, blank, analysed, numbers[sample], shared_by, seed),
        partial(memories, PITCH),
        partial(memories, RHYTHM),
    ]
    composer, pitch, rhythm = on_every_core(call, jobs)
    model: Model = composer
    return evolve(model, pitch=evolve(model.pitch, **pitch), rhythm=evolve(model.rhythm, **rhythm))


def fit_folds(
    tunes: Sequence[Tune],
    folds: Sequence[int] | Ints,
    groups: Sequence[int] | Ints | None = None,
    *,
    memory: Memory = "both",
    alphabet: Word | None = None,
    shared_by: int = SHARED_BY,
    seed: int = 0,
) -> dict[int, Model]:
    """For each fold, a model of the tunes in all the others. It has only this memory."""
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
            on_every_core(partial(study, whole), sorted(set(fold_of.tolist())))
        return {fold: Memories(**{memory: found.tables}) for fold, found in learners.items()}

    pitch, rhythm = by_fold(PITCH), by_fold(RHYTHM)
    return {fold: Model(pitched, symbols, pitch[fold], rhythm[fold]) for fold in pitch}
