"""`generate`: compose by variable neighbourhood search."""

import math
from threading import Event
from typing import TYPE_CHECKING, Unpack

from attrs import evolve, field, frozen

from bagana.api.briefs import Briefing, BriefOptions, briefing_of
from bagana.api.feasibility import feasible_values
from bagana.api.results import (
    Result,
    chosen_seed,
    new_piece,
    origin_of,
    remaining_faults,
    written_notes,
)
from bagana.api.runs import Outcome, check_count, for_each_brief
from bagana.core import limits
from bagana.core.arrays import Ints
from bagana.core.errors import InputError
from bagana.core.music.tune import Notice
from bagana.core.problem.building import build_problem, check_restrictions
from bagana.core.problem.piece import Milestone
from bagana.core.problem.specification import Specification
from bagana.core.problem.terms import Problem
from bagana.core.progress import COMPILING, OnProgress, Progress, quiet
from bagana.search.settings import DEFAULT, Settings, settings_named

if TYPE_CHECKING:
    from bagana.search.vns import Found


def generate(
    spec: Specification | Briefing | None = None,
    /,
    *,
    seed: int | None = None,
    count: int = 1,
    search: Settings | str = "default",
    time_limit: float | None = None,
    target: float | None = None,
    trace: bool = False,
    progress: OnProgress = quiet,
    **options: Unpack[BriefOptions],
) -> Result:
    """Compose `count` pieces for each template, any two well apart.

    `time_limit`, in seconds for each search, replaces the stopping rule. `target` stops a search
    at the first piece with no faults and a base metric of at most that. With `trace` each piece
    keeps the best pieces met on the way to it. Ctrl-C returns the best pieces so far.
    """
    briefing, settings = briefing_of(spec, options), settings_named(search)
    check_count(count, briefing, limits.GENERATED_PIECES)
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"The time limit is {time_limit}. Give more than 0 seconds.")
    if target is not None and math.isnan(target):
        raise InputError("The target is not a number.")
    total = count * len(briefing.briefs)
    run = _Run(chosen_seed(seed), count, total, settings, time_limit, target, trace, progress)
    return for_each_brief(briefing, run.seed, run.compose, run.cancel)


@frozen
class _Run:
    seed: int
    count: int
    total: int
    settings: Settings
    time_limit: float | None
    target: float | None
    trace: bool
    progress: OnProgress
    cancel: Event = field(factory=Event)
    finished: list[int] = field(factory=list)

    def compose(self, spec: Specification, place: int) -> Outcome:
        problem = build_problem(spec)
        check_restrictions(spec, problem)
        from bagana.search.variety import PERCENT_APART, varied

        def attempt(posed: Problem, number: int) -> "Found":
            seed = (self.seed, place, number)
            found = self.search(posed, seed)
            if found.cost[0] and len(posed.hard) == len(problem.hard) and not found.interrupted:
                found = self.search(posed, seed, feasible_values(posed, self.progress))
            self.finished.append(number)
            if self.total > 1:
                self.progress(Progress("Composing", min(len(self.finished) / self.total, 1)))
            return found

        origin = origin_of(
            "generate",
            self.seed,
            spec,
            search=None if self.settings == DEFAULT else self.settings.name,
            count=self.count if self.count > 1 else None,
            time_limit=self.time_limit,
            target=self.target,
        )
        pieces, notices = [], list[Notice]()
        for i, found in enumerate(varied(problem, self.count, spec.unpinned, attempt, self.cancel)):
            number = place * self.count + i + 1 if self.total > 1 else None
            trace = tuple(
                Milestone(
                    point.evaluations, point.moves, written_notes(spec, problem, point.values)
                )
                for point in found.trace
            )
            piece = new_piece(spec, problem, found.values, origin, found.seconds, number)
            pieces.append(evolve(piece, trace=trace))
            notices += remaining_faults(pieces[-1])
        if len(pieces) < self.count and not self.cancel.is_set():
            why = (
                f"only {len(pieces)} of {self.count} pieces were found that differ in "
                f"{PERCENT_APART}% of their unpinned notes. Use a longer form, or fewer pins."
            )
            notices.append(Notice(spec.template.title, why))
        return Outcome(tuple(pieces), tuple(notices))

    def search(self, problem: Problem, seed: tuple[int, ...], start: Ints | None = None) -> "Found":
        from bagana.search.vns import search

        def report(step: Progress) -> None:
            if self.total == 1 or step.task == COMPILING:
                self.progress(step)

        found = search(
            problem,
            seed,
            self.settings if start is None else DEFAULT,
            time_limit=self.time_limit,
            target=self.target,
            trace=self.trace,
            start=start,
            cancel=self.cancel,
            progress=report,
        )
        if found.interrupted:
            self.cancel.set()
        return found
