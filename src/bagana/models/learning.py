"""Fits one set of weights, lesson by lesson."""

from collections.abc import Callable, Sequence
from threading import Event
from typing import TypeVar

import numpy as np
from attrs import frozen

from bagana.core.arrays import Ints
from bagana.core.features import Priors, rate_of
from bagana.core.model import Tables
from bagana.core.parallel import each
from bagana.core.viewpoints import Attribute
from bagana.models.loglinear import Choices, descend, laid_out, shared_features, with_values

T = TypeVar("T")
R = TypeVar("R")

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


def on_every_core(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Each result. Half a model is of no use, so Ctrl-C is passed on."""
    cancel = Event()
    results = each(work, items, cancel)
    if cancel.is_set():
        raise KeyboardInterrupt
    return results
