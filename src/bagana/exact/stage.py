"""One step of a lexicographic solve, and what is known about it so far."""

import math
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from threading import Event
from typing import Literal, TypeAlias

import numpy as np
from attrs import define, field, frozen

from bagana.core.arrays import Floats, Ints
from bagana.core.problem.terms import Factor, Problem, Term
from bagana.exact.buckets import Potential

Status: TypeAlias = Literal["optimal", "feasible", "infeasible", "unknown"]

# A piece is optimal when no other can be better by more than this, in the metric's own units.
ROUNDING = 1e-6
# Covers the error of adding floats in another order than the scorer does.
FLOAT_SLACK = 1e-11


@frozen(eq=False)
class Proof:
    """The best values found, and what is proved about them.

    No piece with as few faults as `values`, level by level, has a base below `bound`. If optimal,
    no piece has fewer faults, and the base is within `ROUNDING` of the bound, which came from
    `method`. If infeasible, `conflict` names hard constraints that cannot all hold.
    """

    status: Status
    values: Ints | None = None
    bound: float | None = None
    method: str = ""
    conflict: tuple[str, ...] = ()
    interrupted: bool = False


class StoppedError(Exception):
    """Raised inside a method at its deadline or on cancelling, and caught in this package."""


@frozen
class Cap:
    """Terms whose sum may not exceed `most`."""

    terms: tuple[Term, ...]
    most: int = 0


@frozen(eq=False)
class Stage:
    """Minimise the sum of `goal` within `caps`. If `is_integral`, that sum is always an integer."""

    problem: Problem
    caps: tuple[Cap, ...]
    goal: tuple[Term, ...] = ()
    is_integral: bool = True

    @cached_property
    def domains(self) -> list[Ints]:
        """Each free note's possible values. A factor's axes run over these."""
        problem = self.problem
        allowed = problem.allowed.copy()
        np.logical_and.at(allowed, problem.slot_notes, problem.slot_symbols >= 0)
        return [np.flatnonzero(row) for row in allowed]

    def factors(self, table: Factor, tick: Callable[[], None]) -> Iterator[Potential]:
        """Each window of a table as a potential, with shifts, weight and repeats applied."""
        problem = self.problem
        for window, weight, which in zip(table.windows, table.weights, table.which, strict=True):
            tick()
            notes = tuple(sorted(set(problem.slot_notes[window].tolist())))
            grids = np.ix_(*(self.domains[note] for note in notes))
            symbols = [
                problem.slot_symbols[slot][grids[notes.index(problem.slot_notes[slot])]]
                for slot in window
            ]
            yield Potential(notes, weight * table.costs[which][tuple(symbols)])

    def cell_count(self, table: Factor) -> float:
        """About how many numbers a table's factors hold."""
        sizes = np.array([len(domain) for domain in self.domains], np.float64)
        return float(sizes[self.problem.slot_notes[table.windows]].prod(axis=1).sum())

    def value(self, values: Ints) -> float:
        """The goal's value; infinite if a restriction is broken or a cap exceeded."""
        if not self.problem.allowed[np.arange(len(values)), values].all():
            return math.inf
        symbols = self.problem.symbols(values)
        for cap in self.caps:
            if sum(term.value(symbols) for term in cap.terms) > cap.most + ROUNDING:
                return math.inf
        return sum((term.value(symbols) for term in self.goal), 0.0)


@define
class Incumbent:
    """The best values and the best bound of a stage, which each method in turn tightens.

    `bound` is infinite once the caps are shown to be impossible. `method` last raised it.
    The methods call `tick` often: it reports progress, and raises to stop them.
    """

    stage: Stage
    deadline: float
    cancel: Event
    report: Callable[[], None]
    values: Ints | None = field(default=None, init=False)
    value: float = field(default=math.inf, init=False)
    bound: float = field(default=-math.inf, init=False)
    method: str = field(default="", init=False)

    def offer(self, values: Ints | None) -> None:
        """Keep these values if they are the best yet."""
        if values is not None and (value := self.stage.value(values)) < self.value:
            self.values, self.value = values, value

    def raise_bound(self, bound: float, method: str) -> None:
        """Record that no values within the caps cost less than `bound`."""
        if self.stage.is_integral and math.isfinite(bound):
            bound = math.ceil(bound - ROUNDING)
        if bound > self.bound:
            self.bound, self.method = float(bound), method

    @property
    def is_settled(self) -> bool:
        return self.bound >= self.value - ROUNDING

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def tick(self) -> None:
        self.report()
        if self.seconds_left <= 0 or self.cancel.is_set():
            raise StoppedError


def extremes(table: Factor) -> tuple[Floats, Floats]:
    """The least and the most that each window can add to a table's sum."""
    flat = table.costs.reshape(len(table.costs), -1)
    ends = table.weights * np.array([flat.min(axis=1), flat.max(axis=1)])[:, table.which]
    return ends.min(axis=0), ends.max(axis=0)
