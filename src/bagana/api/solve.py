"""`solve`: the proved optimum, or the best piece and a bound."""

import math
from collections.abc import Iterator
from threading import Event
from time import perf_counter
from typing import Any, Unpack

from attrs import evolve, field, frozen

from bagana.api.briefs import Briefing, BriefOptions, briefing_of
from bagana.api.results import Result, chosen_seed, new_piece, origin_of, remaining_faults
from bagana.core.arrays import Ints
from bagana.core.errors import ConsistencyError, InputError
from bagana.core.music.tune import Notice
from bagana.core.problem.building import build_problem
from bagana.core.problem.specification import Specification
from bagana.core.problem.terms import Problem
from bagana.core.progress import OnProgress, Progress, quiet
from bagana.exact.stage import ROUNDING, Status
from bagana.formats.result_json import finite

TIME_LIMIT = 30.0
# The search's piece is only a start, so it gets this share of the time at most.
_SEARCH_SHARE = 0.25


@frozen(kw_only=True)
class Solution(Result):
    """At most one piece, and what is proved about it.

    No piece with as few faults has a base metric below `bound`, which `method` proved. "optimal"
    means that no piece has fewer faults, and that the base is within `ROUNDING` of the bound.
    "infeasible" means that the hard constraints in `conflict` cannot all hold, and "unknown" that
    time ran out before any piece was found.
    """

    status: Status
    bound: float | None
    method: str
    conflict: tuple[str, ...]
    seconds: float = field(eq=False)

    @property
    def gap(self) -> float | None:
        """The most by which another piece's base metric could be lower."""
        return None if self.bound is None else max(self.piece.value - self.bound, 0.0)

    @property
    def verdict(self) -> str:
        """What is proved, in words."""
        stopped = "Stopped" if self.interrupted else "Time ran out"
        if self.status == "infeasible":
            return f"These cannot all hold: {'; '.join(self.conflict)}. Drop or loosen one."
        if self.status == "unknown":
            return f"{stopped} before any piece met the hard constraints. Allow more time."
        if self.bound is None or self.gap is None:
            return f"{stopped} before any bound was proved."
        base = self.piece.spec.objective.base
        if math.isinf(self.gap):
            proved = "Optimal" if self.status == "optimal" else "Not proved optimal"
            return f"{proved}, but {base} is infinite: a transition of probability zero remains."
        if self.status == "optimal":
            return f"Optimal to within {ROUNDING:f}: {base} cannot go below {_down(self.bound)}."
        return (
            f"Not proved optimal. With as few faults, {base} cannot go below {_down(self.bound)}, "
            f"which leaves a gap of {self.gap:.3g}."
        )

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            **super().to_json(),
            "status": self.status,
            "bound": self.bound,
            "gap": finite(self.gap),
            "rounding": ROUNDING,
            "method": self.method or None,
            "conflict": list(self.conflict),
            "seconds": self.seconds,
        }


def _down(bound: float) -> str:
    """Rounding to the nearest could overstate a bound."""
    return f"{math.floor(bound * 1e7) / 1e7:.7f}"


def solve(
    spec: Briefing | Specification | None = None,
    /,
    *,
    time_limit: float = TIME_LIMIT,
    hint: bool = True,
    seed: int | None = None,
    progress: OnProgress = quiet,
    **options: Unpack[BriefOptions],
) -> Solution:
    """Find the best piece and prove it, or prove how far from the best it can be.

    With `hint` the solver starts from the search's piece for `seed`, which picks among tied
    optima. Ctrl-C ends the work like `time_limit` (in seconds) does.
    """
    check_time_limit(time_limit)
    briefing = briefing_of(spec, options)
    if len(briefing.briefs) > 1:
        raise InputError(
            f"The template holds {len(briefing.briefs)} tunes, and solve takes one. "
            "Pick it with --tune, or use compare."
        )
    solution = _solve(briefing.briefs[0], time_limit, chosen_seed(seed) if hint else None, progress)
    notices = (*briefing.notices, *solution.notices)
    return evolve(solution, notices=notices, skipped=briefing.skipped, inputs=briefing.inputs)


def check_time_limit(seconds: float) -> None:
    """Refuse a time limit that is not a positive number."""
    if not 0 < seconds < math.inf:
        raise InputError(f"The time limit is {seconds}. Give a number of seconds above 0.")


def _solve(
    spec: Specification, time_limit: float, seed: int | None, progress: OnProgress
) -> Solution:
    from bagana.exact.solver import prove

    problem, start, spent, cancel = build_problem(spec), None, 0.0, Event()
    if seed is not None and problem.allowed.any(axis=1).all():
        start, spent, was_stopped = _searched(problem, seed, time_limit, progress)
        if was_stopped:
            cancel.set()
    started = perf_counter()
    proof = prove(problem, max(time_limit - spent, time_limit / 2), start, progress, cancel)
    seconds = spent + perf_counter() - started
    origin = origin_of("solve", seed, spec, status=proof.status, time_limit=f"{time_limit:g}")
    values = proof.values
    pieces = [] if values is None else [new_piece(spec, problem, values, origin, seconds)]
    if values is not None and ROUNDING < abs(pieces[0].value - problem.cost(values)[-1]) < math.inf:
        raise ConsistencyError("The solver and the plain scorer disagree. Please report this.")
    solution = Solution(
        seed,
        tuple(pieces),
        interrupted=proof.interrupted,
        status=proof.status,
        bound=proof.bound,
        method=proof.method,
        conflict=proof.conflict,
        seconds=seconds,
    )
    return evolve(solution, notices=tuple(_notices(solution)))


def _searched(
    problem: Problem, seed: int, time_limit: float, progress: OnProgress
) -> tuple[Ints, float, bool]:
    """The search's piece by its own stopping rule, unless that takes over its share of the time."""
    from bagana.search.vns import search

    enough, times = Event(), []

    def watch(report: Progress) -> None:
        progress(report)
        # Compiling reports no fraction, and is not counted against the limit.
        if report.fraction is not None:
            times.append(perf_counter())
            if times[-1] - times[0] > _SEARCH_SHARE * time_limit:
                enough.set()

    found = search(problem, seed, cancel=enough, progress=watch)
    return found.values, found.seconds, found.interrupted and not enough.is_set()


def _notices(solution: Solution) -> Iterator[Notice]:
    for piece in solution.pieces:
        for notice in remaining_faults(piece):
            if solution.status == "optimal":
                counted = notice.why.partition(". ")[0]
                notice = evolve(notice, why=f"{counted}. It is proved that no piece does better.")
            yield notice
