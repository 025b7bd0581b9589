"""Mini-bucket elimination: the least sum of some tables, each over a few notes.

Notes are minimised out one at a time. Where that would need too large a table, the note's
factors are split into groups that choose its value separately, which can only lower the cost.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
from attrs import frozen

from bagana.core.arrays import Floats


@frozen(eq=False)
class Potential:
    """A table of costs as a function of some distinct notes, in rising order."""

    notes: tuple[int, ...]
    costs: Floats


def minimise(
    sizes: list[int],
    factors: Iterable[Potential],
    most_cells: int,
    most_work: float = math.inf,
    tick: Callable[[], None] = lambda: None,
) -> tuple[float, list[int]]:
    """A lower bound on the sum of the factors, and a value for each note, of `sizes` values.

    If no group had to be split, those values have that very sum.
    """
    touching: defaultdict[int, dict[Potential, None]] = defaultdict(dict)

    def add(factor: Potential) -> float:
        tick()
        notes = tuple(note for note in factor.notes if sizes[note] > 1)
        squeezed = Potential(notes, factor.costs.reshape([sizes[note] for note in notes]))
        for note in notes:
            touching[note][squeezed] = None
        return 0.0 if notes else float(squeezed.costs)

    def cells(group: Iterable[Potential]) -> int:
        return math.prod(sizes[note] for note in {n for factor in group for n in factor.notes})

    total = sum(map(add, factors), 0.0)
    queue = sorted((cells(group), note) for note, group in touching.items())
    buckets: list[tuple[int, list[Potential]]] = []
    work = 0
    while queue:
        size, note = heapq.heappop(queue)
        if note not in touching or size != cells(touching[note]):
            continue
        max_cells = min(most_cells, (most_work - work) / len(touching))
        bucket = list(touching.pop(note))
        buckets.append((note, bucket))
        groups: list[list[Potential]] = []
        for factor in sorted(bucket, key=lambda factor: -factor.costs.size):
            for other in set(factor.notes) - {note}:
                del touching[other][factor]
            fits = (g for g in groups if cells([*g, factor]) <= max(max_cells, g[0].costs.size))
            if (group := next(fits, None)) is None:
                groups.append([factor])
            else:
                group.append(factor)
        for group in groups:
            work += cells(group)
            total += add(_minimised_out(note, group, sizes))
        for other in {n for factor in bucket for n in factor.notes} - {note}:
            heapq.heappush(queue, (cells(touching[other]), other))
    places = [0] * len(sizes)
    for note, bucket in reversed(buckets):
        places[note] = int(np.argmin(sum(_costs_along(note, factor, places) for factor in bucket)))
    return total, places


def _minimised_out(note: int, group: list[Potential], sizes: list[int]) -> Potential:
    """The least sum of some factors over one note's values, as a function of their other notes."""
    notes = sorted({n for factor in group for n in factor.notes})
    joint = sum(
        factor.costs.reshape([sizes[n] if n in factor.notes else 1 for n in notes])
        for factor in reversed(group)
    )
    least = np.asarray(np.min(joint, axis=notes.index(note)))
    return Potential(tuple(n for n in notes if n != note), least)


def _costs_along(note: int, factor: Potential, places: list[int]) -> Floats:
    return factor.costs[tuple(slice(None) if n == note else places[n] for n in factor.notes)]
