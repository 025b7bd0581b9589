"""Small problems built by hand, each so that only one mechanism of a search can solve it."""

import numpy as np

from bagana.core.problem.terms import Factor, IntervalPenalty, Problem


def problem_of(notes, size, base=(), faults=(), hard=(), prior=()):
    slots = range(notes)
    return Problem(notes, slots, [range(size)] * notes, slots, (), hard, faults, base, prior)


def landscape(notes, size, costs, elsewhere=9.0):
    """One table over the whole piece: the given pieces' costs, and `elsewhere` for the rest."""
    table = np.zeros((size,) * notes) + elsewhere
    for piece, cost in costs.items():
        table[tuple(map(int, piece))] = cost
    return Factor("landscape", [range(notes)], [1], [table], [0])


def each_note(costs):
    """A row of costs for each note."""
    notes = np.arange(len(costs))
    return Factor("each note", notes[:, None], np.ones(len(costs)), costs, notes)


def each_step(notes, costs):
    """One table of costs for every two neighbours."""
    windows = np.arange(notes - 1)[:, None] + np.arange(2)
    return Factor("each step", windows, np.ones(notes - 1), [costs], np.zeros(notes - 1))


def distance(table, target=0.0):
    """The table's distance from a target, which elimination cannot see."""
    return IntervalPenalty("distance", table, target, target)


def spelled(values):
    return "".join(map(str, values))
