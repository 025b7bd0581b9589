"""Variable neighbourhood search, as a pure function of a problem and a seed."""

import math
from collections.abc import Generator, Iterator
from itertools import cycle
from threading import Event
from time import perf_counter

import numpy as np
from attrs import field, frozen

from bagana.core.arrays import Ints, content, ints
from bagana.core.problem.terms import Factor, Problem
from bagana.core.progress import OnProgress, Progress, quiet
from bagana.search.compiling import load
from bagana.search.layout import BASE, Layout, lay_out
from bagana.search.plans import is_plain, plans_for, wants_typical
from bagana.search.settings import DEFAULT, Settings
from bagana.search.settling import SWEEPS, settles
from bagana.search.state import Walker, new_walker
from bagana.search.steepest import NEIGHBOURHOODS, steepest
from bagana.search.walk import Walk, kernel_seed

# Work is counted in moves scored, about ten million a second. Ctrl-C waits for one chunk.
_CHUNK = 50_000
_FIRST_CHUNK = 3_000
# A distance this small counts as zero.
_NEGLIGIBLE = 5e-7


@frozen
class TracePoint:
    """The best piece after this many evaluations and moves."""

    evaluations: int
    moves: int
    seconds: float = field(eq=False)
    values: Ints = field(converter=ints, eq=content, repr=False)


@frozen
class Found:
    """The best piece of one search, as the value of each free note.

    `cost` is `Problem.cost`. `proved` means that dynamic programming covered the whole piece, or
    that the cost is negligible. `seconds` leaves out loading compiled code and setting up arrays.
    The default walk counts its dynamic programming as evaluations, in rough proportion to time.
    """

    values: Ints = field(converter=ints, eq=content, repr=False)
    cost: tuple[float, ...]
    evaluations: int
    moves: int
    seconds: float = field(eq=False)
    proved: bool = False
    interrupted: bool = False
    trace: tuple[TracePoint, ...] = field(default=(), repr=False)


@frozen
class _Step:
    """A pause in a walk. `spent` is the share of its patience used up, and 1 or more to stop."""

    walker: Walker
    started: float
    spent: float
    proved: bool = False


def search(
    problem: Problem,
    seed: int | tuple[int, ...],
    settings: Settings = DEFAULT,
    *,
    time_limit: float | None = None,
    target: float | None = None,
    trace: bool = False,
    start: Ints | None = None,
    cancel: Event | None = None,
    progress: OnProgress = quiet,
) -> Found:
    """The best piece found. Every free note must have an allowed value.

    `time_limit` replaces the settings' stopping rule. `target` stops at the first piece with no
    faults and a base of at most that. `start` is a piece to begin the default walk from. Ctrl-C,
    or setting `cancel`, returns the best piece so far.
    """
    layout = lay_out(problem)
    bits = kernel_seed(*seed) if isinstance(seed, tuple) else kernel_seed(seed)
    floor = -math.inf if any(isinstance(term, Factor) for term in problem.base) else _NEGLIGIBLE
    goal = floor if target is None else max(floor, target + 1e-9)
    if settings.steepest:
        steps = _steepest(layout, bits, settings, time_limit is None, goal, trace, progress)
    else:
        steps = _shaking(problem, layout, bits, start, goal, trace, progress)
    step, interrupted = next(steps), False
    status, points = step.walker.status[0], list[TracePoint]()
    try:
        while True:
            seconds, best_at = perf_counter() - step.started, int(status["best_work"])
            if trace and best_at > (points[-1].evaluations if points else 0):
                best = step.walker.notes["best"]
                points.append(TracePoint(best_at, int(status["best_round"]), seconds, best))
            spent = step.spent if time_limit is None else seconds / time_limit
            interrupted = cancel is not None and cancel.is_set()
            if status["reached"] or step.proved or (best_at and (spent >= 1 or interrupted)):
                break
            if seconds > 0.05:
                best = step.walker.levels["best"][BASE]
                progress(Progress("Searching", min(spent, 1), f"best {best:.6g}"))
            step = next(steps)
    except KeyboardInterrupt:
        if not status["best_work"]:
            raise
        seconds, interrupted = perf_counter() - step.started, True
    values = step.walker.notes["best"].astype(np.int64)
    cost = problem.cost(values)
    return Found(
        values,
        cost,
        evaluations=int(status["work"]),
        moves=int(status["rounds"]),
        seconds=seconds,
        proved=step.proved or (not any(cost[:-1]) and cost[-1] <= floor),
        interrupted=interrupted,
        trace=tuple(points),
    )


def _shaking(
    problem: Problem,
    layout: Layout,
    seed: int,
    start: Ints | None,
    goal: float,
    trace: bool,
    progress: OnProgress,
) -> Iterator[_Step]:
    plans = plans_for(problem, layout)
    walk = Walk.of(layout, seed, plans[0], progress)
    status = walk.status
    status["target"], status["tracing"] = goal, trace
    if start is not None:
        walk.begin_at(start, plans[0])
    notes = len(layout.open_notes)
    most = 1_000_000 if wants_typical(problem) else 4_000_000
    patience = min(max(45_000 * notes, 4 * _CHUNK), most)

    def run(work: int) -> Iterator[_Step]:
        until = status["work"] + work
        while status["work"] < until:
            walk.advance(until)
            waited = status["work"] - status["best_work"]
            # A best piece that came late shows a hard problem, which earns a longer wait.
            allowed = max(patience, 3 * status["best_work"])
            spent = max(waited / allowed, status["work"] / (5 * patience))
            yield _Step(walk.walker, started, spent, proved=not notes)

    if start is None and wants_typical(problem):
        started = yield from _settling(walk, progress)
    else:
        started = perf_counter()
    yield from run(_FIRST_CHUNK)
    for blind in (False, True) if is_plain(problem.base) else ():
        if walk.solve_whole(problem, minimise=True, blind=blind):
            yield _Step(walk.walker, started, 0, _keeps(problem, walk, blind))
            break
    for plan in cycle(plans):
        walk.follow(plan)
        yield from run(_CHUNK)


def _keeps(problem: Problem, walk: Walk, blind: bool) -> bool:
    """Whether the current piece keeps the terms that dynamic programming did not see."""
    symbols = problem.symbols(walk.walker.notes["value"].astype(np.int64))
    terms = (term for level in (problem.hard, *problem.faults) for term in level)
    return not any(term.value(symbols) for term in terms if blind or not isinstance(term, Factor))


def _settling(walk: Walk, progress: OnProgress) -> Generator[_Step, None, float]:
    """It is the whole search, unless it leaves a fault for the default walk to go on with."""
    arrays = walk.layout, walk.walker, walk.short.added
    advance, started = load(settles, arrays, progress), perf_counter()
    while walk.status["rounds"] < SWEEPS:
        advance(*arrays, walk.status["work"] + _CHUNK)
        has_faults = walk.walker.levels["best"][BASE + 1 :].any()
        yield _Step(walk.walker, started, walk.status["rounds"] / (SWEEPS + has_faults))
    return started


def _steepest(
    layout: Layout,
    seed: int,
    settings: Settings,
    has_stopping_rule: bool,
    goal: float,
    trace: bool,
    progress: OnProgress,
) -> Iterator[_Step]:
    walker = new_walker(layout, seed)
    advance = load(steepest, (layout, walker), progress)
    status = walker.status[0]
    status["target"], status["tracing"], status["tenure"] = goal, trace, settings.tenure
    status["neighbourhoods"] = NEIGHBOURHOODS * settings.descends
    status["perturbed"] = math.ceil(settings.perturbed * len(walker.notes))
    endless = 2**62
    status["patience"] = settings.patience if has_stopping_rule else endless
    status["max_rounds"] = settings.max_moves if has_stopping_rule else endless
    status["last_round"] = status["max_rounds"]
    chunk = _CHUNK if settings.descends else 1 + 8 * _CHUNK // len(walker.notes)
    started = perf_counter()
    while True:
        advance(layout, walker, status["work"] + chunk)
        waited, allowed = (status[at] - status["best_round"] for at in ("rounds", "last_round"))
        yield _Step(walker, started, waited / allowed if allowed else 1)
