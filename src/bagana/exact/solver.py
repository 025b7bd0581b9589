"""The optimum of a problem, one level of priority after another."""

import math
import time
from contextlib import suppress
from threading import Event

from attrs import evolve, frozen

from bagana.core.arrays import Ints
from bagana.core.errors import ConsistencyError
from bagana.core.problem.terms import Factor, IntervalPenalty, MatrixDistance, Problem
from bagana.core.progress import OnProgress, Progress, quiet
from bagana.exact.conflict import diagnose
from bagana.exact.cpsat import MOST_CELLS, run_cpsat
from bagana.exact.elimination import run_elimination
from bagana.exact.enumeration import can_enumerate, run_enumeration
from bagana.exact.floors import term_floor
from bagana.exact.polish import polish
from bagana.exact.stage import (
    FLOAT_SLACK,
    ROUNDING,
    Cap,
    Incumbent,
    OutOfTimeError,
    Stage,
    Status,
    windowed,
)


@frozen
class Methods:
    """Which method gets which stage. Each is valid on any, and the cross-check tries them all.

    Elimination goes first when the goal's tables have over `eliminate_above` cells. CP-SAT writes
    out a table of up to `most_cells`, and adds a larger one as cuts.
    """

    eliminate_above: float = 1_000
    most_cells: int = MOST_CELLS
    enumerate_targets: bool = True


USUAL_METHODS = Methods()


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


def prove(
    problem: Problem,
    seconds: float,
    start: Ints | None = None,
    progress: OnProgress = quiet,
    cancel: Event | None = None,
    methods: Methods = USUAL_METHODS,
) -> Proof:
    """Solve for at most `seconds`, from `start` if it meets the hard constraints.

    Ctrl-C, or setting `cancel`, ends the work like the time limit does.
    """
    run = _Run(problem, seconds, progress, cancel or Event(), methods)
    try:
        return run.to_the_end(start)
    except KeyboardInterrupt:
        return evolve(run.so_far(), interrupted=True)


class _Run:
    def __init__(
        self,
        problem: Problem,
        seconds: float,
        progress: OnProgress,
        cancel: Event,
        methods: Methods,
    ) -> None:
        self._problem, self._seconds = problem, seconds
        self._progress, self._cancel, self._methods = progress, cancel, methods
        self._deadline = time.monotonic() + seconds
        self._next_report = 0.0
        self._incumbent = Incumbent(Stage(problem, (Cap(problem.hard),)), self._deadline)
        self._faults_are_least = True

    def to_the_end(self, start: Ints | None) -> Proof:
        problem = self._problem
        self._incumbent.offer(start)
        self._incumbent.offer(problem.allowed.argmax(axis=1))
        if self._incumbent.values is None:
            diagnosis = diagnose(problem, self._seconds, self._report)
            if diagnosis.values is None:
                status: Status = "infeasible" if diagnosis.conflict else "unknown"
                return Proof(status, conflict=diagnosis.conflict)
            self._incumbent.offer(diagnosis.values)
        caps = [Cap(problem.hard)]
        for level in problem.faults:
            # A hard level gets half of the time that is left, so that the base has a bound too.
            self._settle(Stage(problem, tuple(caps), level), share=0.5)
            self._faults_are_least &= self._incumbent.is_settled
            caps.append(Cap(level, round(self._incumbent.value)))
        self._settle(Stage(problem, tuple(caps), problem.base, whole=False), share=1.0)
        return self.so_far()

    def so_far(self) -> Proof:
        incumbent = self._incumbent
        if incumbent.values is None:
            return Proof("unknown")
        if incumbent.stage.whole or not math.isfinite(incumbent.bound):
            return Proof("feasible", incumbent.values)
        status: Status = (
            "optimal" if incumbent.is_settled and self._faults_are_least else "feasible"
        )
        return Proof(
            status, incumbent.values, min(incumbent.bound, incumbent.value), incumbent.method
        )

    def _settle(self, stage: Stage, share: float) -> None:
        now = time.monotonic()
        incumbent = Incumbent(stage, now + share * (self._deadline - now), self._report)
        incumbent.offer(self._incumbent.values)
        self._incumbent = incumbent
        floor = sum(map(term_floor, stage.goal))
        incumbent.raise_bound(floor - FLOAT_SLACK * bool(floor), "the terms' own floors")
        with suppress(OutOfTimeError):
            self._tighten(incumbent)
        if incumbent.bound > incumbent.value + ROUNDING:
            raise ConsistencyError(
                f"A piece costs {incumbent.value:.9g}, below the bound of {incumbent.bound:.9g} "
                f"proved by {incumbent.method}. Please report this."
            )

    def _tighten(self, incumbent: Incumbent) -> None:
        stage, methods = incumbent.stage, self._methods
        tables = map(windowed, stage.goal)
        cells = sum(stage.cell_count(table) for table in tables if isinstance(table, Factor))
        has_counts = any(isinstance(term, MatrixDistance) for term in stage.goal)
        if cells > methods.eliminate_above and not incumbent.is_settled:
            run_elimination(incumbent)
        if stage.whole and incumbent.bound == 0 and not incumbent.is_settled:
            self._try_for_none(incumbent)
        has_target = any(isinstance(term, IntervalPenalty) for term in stage.goal)
        calls_for_enumeration = has_counts or (has_target and methods.enumerate_targets)
        if calls_for_enumeration:
            polish(incumbent)
        if incumbent.is_settled:
            return
        if calls_for_enumeration and can_enumerate(stage):
            run_enumeration(incumbent)
        elif not has_counts:
            run_cpsat(incumbent, methods.most_cells)

    def _try_for_none(self, incumbent: Incumbent) -> None:
        """Faults can mostly be avoided altogether, and that takes only clauses to find out."""
        stage = Stage(self._problem, (*incumbent.stage.caps, Cap(incumbent.stage.goal)))
        trial = Incumbent(stage, incumbent.deadline, lambda _: self._report(incumbent))
        run_cpsat(trial, self._methods.most_cells)
        incumbent.offer(trial.values)
        if trial.values is None:
            incumbent.raise_bound(1, trial.method)

    def _report(self, incumbent: Incumbent) -> None:
        if self._cancel.is_set():
            raise KeyboardInterrupt
        now = time.monotonic()
        if now < self._next_report:
            return
        self._next_report = now + 0.1
        what = "best" if not incumbent.stage.whole else "faults"
        is_known = incumbent.stage.goal and math.isfinite(incumbent.value - incumbent.bound)
        detail = f"{what} {incumbent.value:.6g}, bound {incumbent.bound:.6g}" if is_known else ""
        spent = 1 - (self._deadline - now) / self._seconds
        self._progress(Progress("Proving", min(spent, 1.0), detail))
