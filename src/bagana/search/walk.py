"""One walk's arrays, and the calls that set them up and advance them."""

import numpy as np
from attrs import astuple, define, evolve

from bagana.core.arrays import Ints
from bagana.core.problem.terms import Factor, Problem
from bagana.core.progress import OnProgress
from bagana.search import shaking
from bagana.search.compiling import Kernel, load
from bagana.search.layout import Layout, Records
from bagana.search.ordering import whole_ordering
from bagana.search.plans import Plan, costed_terms
from bagana.search.state import (
    Shortlist,
    Tables,
    Walker,
    new_shortlist,
    new_tables,
    new_walker,
)

# The most cells of messages and choices in one pass of dynamic programming: 128 MB.
MOST_CELLS = 2**24


def kernel_seed(*seeds: int) -> int:
    """Sixty-four well-mixed bits from a seed and any further numbers."""
    return int(np.random.SeedSequence(seeds).generate_state(1, np.uint64)[0])


@define
class Walk:
    """The default walk on one problem."""

    layout: Layout
    walker: Walker
    tables: Tables
    short: Shortlist
    kernel: Kernel

    @classmethod
    def of(cls, layout: Layout, seed: int, plan: Plan, progress: OnProgress) -> "Walk":
        tables = new_tables(layout, _cells(layout, plan))
        arrays = layout, new_walker(layout, seed), tables, new_shortlist(layout)
        walk = cls(*arrays, load(shaking.walk, arrays, progress))
        walk.follow(plan)
        return walk

    @property
    def status(self) -> Records:
        return self.walker.status[0]  # type: ignore[no-any-return]

    def follow(self, plan: Plan, cells: int = 0) -> None:
        """Take up a plan, with room for it."""
        cells = cells or _cells(self.layout, plan)
        if len(self.layout.costs) + cells > len(self.tables.pool):
            self.tables = new_tables(self.layout, cells)
        self.walker.plan[0] = astuple(plan, recurse=False)

    def advance(self, until: int) -> None:
        """Make at least one round, and more until this much work is done."""
        self.kernel(self.layout, self.walker, self.tables, self.short, until)

    def begin_at(self, values: Ints, plan: Plan) -> None:
        """Go on from a given piece, with no sweep to wipe it out."""
        self.advance(0)
        self.walker.notes["value"], self.status["rounds"] = values, plan.sweeps

    def solve_whole(self, problem: Problem, minimise: bool, blind: bool = False) -> bool:
        """Minimise, or draw from, all the plain tables at once. False if the form is too wide.

        If `blind`, only those of the base.
        """
        terms = [*(() if minimise else problem.prior), *costed_terms(problem)]
        terms = [*problem.base] if blind else terms
        plain = [term for term in terms if isinstance(term, Factor)]
        size = problem.symbol_count
        per_cell, most = 2 if minimise else size + 1, MOST_CELLS // (size + 1)
        ordering = whole_ordering(self.layout, problem.slot_notes.tolist(), plain, most)
        if ordering is None:
            return False
        plan = Plan(ordering.width, 1, 1, 0, noise=1e-12 * minimise, drift=1, stray=1, ordered=True)
        self.follow(evolve(plan, blind=blind), (ordering.cells + size**ordering.width) * per_cell)
        self.tables.buckets["note"][: len(ordering.notes)] = ordering.notes
        self.advance(0)
        return True


def _cells(layout: Layout, plan: Plan) -> int:
    notes, size = layout.choices.shape
    return min(notes * int(size**plan.width) * (2 if plan.noise else size + 1), MOST_CELLS)
