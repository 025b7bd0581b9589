"""Draws pieces from a problem's prior, among those that break no hard term and have no fault."""

from collections.abc import Iterator
from threading import Event
from time import perf_counter
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from bagana.core.arrays import Ints, content, small_ints
from bagana.core.parallel import each
from bagana.core.problem.terms import Problem
from bagana.core.progress import OnProgress, Progress, quiet
from bagana.search import settling
from bagana.search.compiling import Kernel, kernel, load
from bagana.search.elimination import draw
from bagana.search.layout import Layout, lay_out
from bagana.search.plans import costed_terms, drawing, is_plain
from bagana.search.reference import by_reference
from bagana.search.scoring import rescore
from bagana.search.state import Tables, Walker
from bagana.search.walk import Walk, kernel_seed

# Exact draws that break a term too long for a table are rejected; below this share, give up.
_LEAST_ACCEPTED = 1 / 500
_REPAIR_WORK = 3_000_000
_ROUNDS_AFTER_REPAIR = 100


@frozen
class Drawn:
    """One row of free notes' values for each piece; none if no piece met the constraints."""

    values: NDArray[np.uint8] = field(converter=small_ints, eq=content, repr=False)
    exact: bool
    seconds: float = field(eq=False)
    interrupted: bool = False


def draw_pieces(
    problem: Problem,
    seed: tuple[int, ...],
    count: int,
    start: Ints | None = None,
    progress: OnProgress = quiet,
) -> Drawn:
    """Exact draws if the form is narrow enough to sum over; else one Gibbs chain for each piece.

    `start` is a piece that meets the constraints, for any chain that finds none by itself.
    """
    layout = lay_out(problem)
    walk = Walk.of(layout, kernel_seed(*seed), drawing(layout), progress)
    pieces = np.empty((count, problem.free_count), np.uint8)
    load(_draws, (layout, walk.walker, walk.tables, pieces), progress)
    done, started = 0, perf_counter()
    try:
        if walk.solve_whole(problem, minimise=False):
            for done in _exact_draws(problem, walk, pieces):
                progress(Progress("Sampling", done / count))
            if done == count or is_plain(costed_terms(problem)):
                return Drawn(pieces[:done], True, perf_counter() - started)
    except KeyboardInterrupt:
        if not done:
            raise
        return Drawn(pieces[:done], True, perf_counter() - started, interrupted=True)
    cancel, failed, settles = Event(), Event(), None
    # A rich model's windows leave no room for blocks, and this draws single notes faster.
    if any(table.windows.shape[1] > 2 for table in problem.prior):
        settles = load(settling.settles, (layout, walk.walker, walk.short.added), progress)

    def chain(number: int) -> NDArray[np.uint8] | None:
        progress(Progress("Sampling", number / count))
        values = None if failed.is_set() else _chain(layout, (*seed, number + 1), start, settles)
        if values is None:
            failed.set()
        return values

    rows = [row for row in each(chain, range(count), cancel) if row is not None]
    values = np.array([] if failed.is_set() else rows, np.uint8).reshape(-1, problem.free_count)
    return Drawn(values, False, perf_counter() - started, cancel.is_set())


@kernel
def _draws(layout: Layout, walker: Walker, tables: Tables, pieces: Any, until: int) -> None:
    """Fill `pieces` from buckets that hold every open note, passing over any with a fault."""
    layout, walker, tables = by_reference(layout), by_reference(walker), by_reference(tables)
    status, notes = walker.status[0], walker.notes
    while status.work < until and status.cursor < len(pieces):
        draw(layout, walker, tables, len(layout.open_notes), 0.0)
        for note in range(len(notes)):
            pieces[status.cursor, note] = notes[note].value
        status.work += 1 + len(notes) // 8
        if status.checking:
            rescore(layout, walker)
        status.cursor += status.reached
        status.rounds += 1


def _exact_draws(problem: Problem, walk: Walk, pieces: NDArray[np.uint8]) -> Iterator[int]:
    status = walk.status
    status["checking"] = not is_plain(costed_terms(problem))
    while status["cursor"] < len(pieces) and (status["reached"] or status["checking"]):
        if status["cursor"] + 5 < status["rounds"] * _LEAST_ACCEPTED:
            return
        _draws(walk.layout, walk.walker, walk.tables, pieces, status["work"] + 100_000)
        yield int(status["cursor"])


def _chain(
    layout: Layout, seed: tuple[int, ...], start: Ints | None, settles: Kernel | None
) -> NDArray[np.uint8] | None:
    plan = drawing(layout)
    walk = Walk.of(layout, kernel_seed(*seed), evolve(plan, stray=0.01), quiet)
    while settles and walk.status["rounds"] < settling.SWEEPS:
        settles(layout, walk.walker, walk.short.added, walk.status["work"] + _REPAIR_WORK)
        if walk.status["reached"]:
            return walk.walker.notes["value"].copy()
    walk.advance(1)
    while not walk.status["reached"] and (
        walk.status["work"] < _REPAIR_WORK or walk.status["rounds"] < plan.sweeps
    ):
        walk.advance(walk.status["work"] + _REPAIR_WORK)
    if not walk.status["reached"]:
        if start is None:
            return None
        walk.begin_at(start, plan)
    if walk.status["rounds"] > plan.sweeps or start is not None:
        # A repaired piece lies at the edge of what is allowed, so it needs to mix again.
        walk.follow(plan)
        for _ in range(_ROUNDS_AFTER_REPAIR):
            walk.advance(0)
    return walk.walker.notes["value"].copy()
