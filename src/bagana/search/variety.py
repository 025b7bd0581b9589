"""Several good pieces for one problem, each well apart from all the others."""

from collections.abc import Callable, Sequence
from threading import Event

import numpy as np
from attrs import evolve

from bagana.core.arrays import Ints
from bagana.core.parallel import each
from bagana.core.problem.terms import Factor, IntervalPenalty, Problem
from bagana.search.vns import Found

PERCENT_APART = 30


def varied(
    problem: Problem,
    count: int,
    unpinned: Sequence[int],
    attempt: Callable[[Problem, int], Found],
    cancel: Event,
) -> list[Found]:
    """Up to `count` pieces, any two differing in at least 30% of the unpinned free notes.

    Attempts run in waves, each wave kept apart from the pieces accepted before it. The waves do
    not depend on the number of cores. There are fewer pieces if a whole wave finds no more.
    """
    needed = max(1, -(-PERCENT_APART * len(unpinned) // 100))
    accepted: list[Found] = []
    rows = np.empty((count, problem.free_count), np.int64)
    made, wave = 0, count
    while wave and not cancel.is_set():
        apart = tuple(_apart(problem, found.values, unpinned, needed) for found in accepted)
        posed, before = evolve(problem, hard=problem.hard + apart), len(accepted)
        for found in each(lambda i: attempt(posed, i), range(made, made + wave), cancel):  # noqa: B023
            differences = (rows[: len(accepted)] != found.values).sum(axis=1)
            if not found.cost[0] and (differences >= needed).all():
                rows[len(accepted)] = found.values
                accepted.append(found)
        made, wave = made + wave, min(count - len(accepted), 2 * (len(accepted) - before))
    return accepted


def _apart(problem: Problem, values: Ints, unpinned: Sequence[int], needed: int) -> IntervalPenalty:
    notes = np.array(unpinned, np.int64)
    costs = np.eye(problem.symbol_count)
    equal = Factor("equal notes", notes[:, None], np.ones(len(notes)), costs, values[notes])
    return IntervalPenalty("the pieces differ enough", equal, 0, len(notes) - needed)
