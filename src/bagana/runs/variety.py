"""Several good pieces for one problem, each well apart from all the others.

A piece that comes too near to earlier ones is sought again, with a cost on each note that it shares
with them (a Lagrangian relaxation). That cost is one table however many pieces there are, so time
grows with the count alone. No piece depends on those after it, or on the number of cores.
"""

from collections.abc import Callable, Iterator, Sequence
from threading import Event
from typing import TypeAlias

import numpy as np
from attrs import Factory, define, evolve

from bagana.core.arrays import Floats, Ints
from bagana.core.parallel import each
from bagana.core.problem.terms import Factor, IntervalPenalty, Problem
from bagana.search.vns import Found

# Given a problem, the piece's index, and how often that piece has been tried before.
Attempt: TypeAlias = Callable[[Problem, int, int], Found]

PERCENT_APART = 30
_WAVE = 16
_SOFT_TRIES, _HARD_TRIES, _HARD_TERMS = 60, 2, 20
# The first cost of a shared note, as a share of a note's usual cost; its growth with each try; and
# what is left of it for the next piece.
_FIRST_STEP, _GROWTH, _CARRIED = 0.1, 1.15, 0.8


def varied(
    problem: Problem, count: int, unpinned: Sequence[int], attempt: Attempt, cancel: Event
) -> Iterator[Found]:
    """Up to `count` pieces, any two differing in at least 30% of the unpinned free notes.

    It ends at the first piece for which no place is found.
    """
    earlier = _Earlier(problem, np.array(unpinned, np.int64))
    for start in range(0, count, _WAVE):
        wave = range(start, min(start + _WAVE, count))
        for index, first in enumerate(each(lambda i: attempt(problem, i, 0), wave, cancel), start):
            found, retry = first, 0
            while found.cost[0] or earlier.too_near(found.values).any():
                if cancel.is_set() or retry == _SOFT_TRIES + _HARD_TRIES:
                    return
                posed = earlier.repelling(found.values, first.cost[-1], retry)
                found, retry = attempt(posed, index, retry + 1), retry + 1
            earlier.add(found.values)
            yield found


@define
class _Earlier:
    """The unpinned notes of the pieces so far, and what sharing a note with each one costs."""

    problem: Problem
    notes: Ints
    rows: Ints = Factory(lambda self: np.empty((0, len(self.notes)), np.int64), takes_self=True)
    multipliers: Floats = Factory(lambda: np.empty(0))

    @property
    def most_shared(self) -> int:
        return len(self.notes) - max(1, -(-PERCENT_APART * len(self.notes) // 100))

    def add(self, values: Ints) -> None:
        self.rows = np.vstack((self.rows, values[self.notes]))
        self.multipliers = np.append(_CARRIED * self.multipliers, 0)

    def too_near(self, values: Ints) -> Ints:
        """By how many notes a piece is too near to each earlier one."""
        excess: Ints = (self.rows == values[self.notes]).sum(axis=1) - self.most_shared
        return excess.clip(0)

    def repelling(self, values: Ints, cost: float, retry: int) -> Problem:
        """The problem for the next try, after one that gave these values."""
        step = _FIRST_STEP * _GROWTH**retry * max(abs(cost), 0.01) / max(len(self.notes), 1)
        self.multipliers += step * (self.too_near(values) > 0)
        windows, size = self.notes[:, None], self.problem.symbol_count
        ones, which = np.ones(len(self.notes)), np.arange(len(self.notes))
        if retry < _SOFT_TRIES:
            costs = np.zeros((len(self.notes), size))
            np.add.at(costs, (which, self.rows), self.multipliers[:, None])
            sharing = Factor("shared notes", windows, ones, costs, which)
            return evolve(self.problem, base=(*self.problem.base, sharing))
        # Faults outrank any cost, so a piece that needs one to stand apart must be made to.
        name = "the pieces differ enough"
        apart = (
            IntervalPenalty(
                name, Factor(name, windows, ones, np.eye(size), row), 0, self.most_shared
            )
            for row in self.rows[np.argsort(-self.multipliers, kind="stable")[:_HARD_TERMS]]
        )
        return evolve(self.problem, hard=(*self.problem.hard, *apart))
