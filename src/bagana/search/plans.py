"""How the default walk is set for each kind of problem."""

import math
from collections.abc import Iterator

import numpy as np
from attrs import evolve, frozen

from bagana.core.problem.terms import Factor, IntervalPenalty, Problem, Term
from bagana.search.layout import Layout

MAX_WIDTH = 24


@frozen
class Plan:
    """The settings of `shaking.shake`.

    The first `sweeps` rounds take in the whole piece; later ones a region of `smallest` to
    `largest` notes, around the best-linked of up to `rivals` notes, whose own value is forced to
    change in a share `kicks` of rounds. With `ordered`, the caller has filled the buckets instead.

    Scopes hold up to `width` notes. With `noise` a region is minimised; with none it is drawn from
    the prior, weakened at random by up to `doubt`. If `blind`, that step ignores the faults.

    If it `descends`, it waits `patience` steps, for each pair of listed changes, for a gain. Then
    a worse piece is kept with chance `drift`, or `stray` if it has more faults.
    """

    width: int
    smallest: float
    largest: float
    sweeps: int = 1
    rivals: int = 1
    kicks: float = 0.0
    noise: float = 0.0
    doubt: float = 0.0
    descends: bool = False
    drift: float = 0.0
    stray: float = 0.0
    blind: bool = False
    ordered: bool = False
    patience: float = 0.0


def costed_terms(problem: Problem) -> Iterator[Term]:
    """Every term but the prior."""
    for level in (problem.hard, *problem.faults, problem.base):
        yield from level


def is_plain(terms: Iterator[Term] | tuple[Term, ...]) -> bool:
    """Whether dynamic programming sees all of these terms."""
    return all(isinstance(term, Factor) for term in terms)


def wants_typical(problem: Problem) -> bool:
    """Whether the base asks for intervals, within which any draw from the prior will do."""
    intervals = (
        isinstance(term, IntervalPenalty) and term.low < term.high for term in problem.base
    )
    return bool(problem.prior) and any(intervals)


def width_for(layout: Layout, cells: int) -> int:
    """The widest scope whose bucket has at most this many cells; at least 1."""
    size = max(layout.choices.shape[1], 2)
    return min(max(int(math.log(cells + 0.5, size)) - 1, 1), MAX_WIDTH)


def drawing(layout: Layout) -> Plan:
    """Blocked Gibbs sampling from the prior, which never takes on a fault or more cost."""
    return Plan(width_for(layout, 700), smallest=2, largest=24, sweeps=30)


def plans_for(problem: Problem, layout: Layout) -> tuple[Plan, ...]:
    """The plans to take in turn; the first is the one to begin with."""
    rivals = 1 + len(layout.open_notes) // 2
    # Neither dynamic programming nor descent crosses every barrier. Among few pieces, chance does.
    is_small = np.log2(layout.choice_counts).sum() <= 18
    roaming = (Plan(1, smallest=1, largest=1, kicks=1, drift=1, stray=1),) * bool(is_small)
    if wants_typical(problem):
        return (evolve(drawing(layout), drift=0.02, stray=0.01), *roaming)
    if is_plain(problem.base):
        narrow = Plan(
            width_for(layout, 700),
            smallest=4,
            largest=40,
            rivals=rivals,
            kicks=0.7,
            noise=1e-12,
            descends=not is_plain(costed_terms(problem)),
            drift=0.2,
            stray=0.05,
        )
        wide = evolve(narrow, width=width_for(layout, 70_000), smallest=8, largest=400)
        if narrow.width > 1 or not (problem.faults or problem.hard):
            return (narrow, wide, *roaming)
        # With many symbols a scope cannot span a fault's window, so descent mends those instead.
        return (evolve(narrow, blind=True, descends=True), evolve(wide, largest=40), *roaming)
    tabu = Plan(
        width_for(layout, 150),
        smallest=4,
        largest=20,
        rivals=rivals,
        kicks=0.3,
        doubt=0.5,
        descends=True,
        patience=0.004,
        drift=0.5,
        stray=0.2,
    )
    return (tabu, *roaming)
