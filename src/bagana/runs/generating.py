"""Composes by search."""

from typing import TYPE_CHECKING

from attrs import evolve, field, frozen

from bagana.core.arrays import Ints
from bagana.core.errors import InputError
from bagana.core.music.tune import Notice
from bagana.core.problem.building import build_problem, check_restrictions
from bagana.core.problem.piece import Milestone, Piece
from bagana.core.problem.specification import Specification
from bagana.core.problem.terms import Problem
from bagana.core.progress import COMPILING, Progress
from bagana.runs.drawing import drawn
from bagana.runs.running import (
    Batch,
    Outcome,
    checked_piece,
    feasible_values,
    origin_of,
    shortfalls,
    written_notes,
)
from bagana.search.settings import DEFAULT, NAMED, Settings

if TYPE_CHECKING:
    from bagana.search.vns import Found


class SearchFailedError(InputError):
    """The chosen search found no piece within the hard constraints, though one exists."""


@frozen
class Generating:
    """One run of `generate`."""

    batch: Batch
    settings: Settings = DEFAULT
    time_limit: float | None = None
    target: float | None = None
    trace: bool = False
    _steps: list[None] = field(factory=list, init=False)

    def __call__(self, spec: Specification, place: int) -> Outcome:
        from bagana.runs.variety import PERCENT_APART, varied

        batch, problem = self.batch, build_problem(spec)
        check_restrictions(spec, problem)

        def attempt(posed: Problem, index: int, retry: int) -> "Found":
            seed = (batch.seed + place, index, retry)
            if retry:
                return evolve(self, time_limit=None, target=None)._composed(posed, spec, seed)
            found = self._feasible(posed, spec, seed)
            self._advance()
            return found

        pieces, wanted = [], batch.only or batch.count
        for index, found in enumerate(
            varied(problem, wanted, spec.unpinned, attempt, batch.cancel)
        ):
            pieces.append(self._piece(spec, problem, found, place, index))
            self._advance()
        notices = []
        if len(pieces) < wanted and not batch.cancel.is_set():
            why = (
                f"only {len(pieces)} of {batch.count} pieces were found that differ in "
                f"{PERCENT_APART}% of their unpinned notes. Use a longer form, or fewer pins."
            )
            notices.append(Notice(spec.template.title, why))
        pieces = pieces[(batch.only or 1) - 1 :]
        return Outcome(tuple(pieces), (*(n for p in pieces for n in shortfalls(p)), *notices))

    def _advance(self) -> None:
        """A piece takes two steps: it is found, and it is set apart from the others."""
        self._steps.append(None)
        if self.batch.total > 1:
            self.batch.progress(Progress("Composing", len(self._steps) / self.batch.total / 2))

    def _feasible(self, problem: Problem, spec: Specification, seed: tuple[int, ...]) -> "Found":
        """Only the default search is helped over the hard constraints: the others are on trial."""
        found = self._composed(problem, spec, seed)
        if not found.cost[0] or self.batch.cancel.is_set():
            return found
        start = feasible_values(problem, self.batch.progress)
        if self.settings != DEFAULT:
            symbols = problem.symbols(found.values)
            broken = dict.fromkeys(term.name for term in problem.hard if term.value(symbols))
            raise SearchFailedError(
                f"The {self.settings.name} search found no piece that keeps: {'; '.join(broken)}. "
                "Such pieces exist, and the default search finds one.",
                "search",
            )
        return self._search(problem, seed, start)

    def _composed(self, problem: Problem, spec: Specification, seed: tuple[int, ...]) -> "Found":
        """Under TY the model draws the piece, and the search only mends what that leaves wrong."""
        if spec.objective.base != "TY" or self.settings != DEFAULT:
            return self._search(problem, seed)
        found = drawn(problem, spec, seed, self.batch.progress, self.trace)
        misses_target = self.target is not None and found.cost[-1] > self.target
        if any(found.cost[:-1]) or misses_target:
            return self._search(problem, seed, found.values)
        return found

    def _search(
        self, problem: Problem, seed: tuple[int, ...], start: Ints | None = None
    ) -> "Found":
        from bagana.search.vns import search

        def report(step: Progress) -> None:
            if self.batch.total == 1 or step.task == COMPILING:
                self.batch.progress(step)

        return search(
            problem,
            seed,
            self.settings,
            time_limit=self.time_limit,
            target=self.target,
            trace=self.trace,
            start=start,
            cancel=self.batch.cancel,
            progress=report,
        )

    def _piece(
        self, spec: Specification, problem: Problem, found: "Found", place: int, index: int
    ) -> Piece:
        batch, piece = self.batch, checked_piece(spec, problem, found.values)
        search = None if self.settings == DEFAULT else self.settings.name
        time_limit, target = self.time_limit, self.target
        if (time_limit or batch.cancel.is_set()) and batch.count == 1 and not any(piece.faults):
            # The clock is never the same twice, but the way to this piece is: stop at its value.
            time_limit, target = time_limit and 10 * time_limit, piece.value
        typed = {
            "search": search if self.settings in NAMED else "'<the settings from Python>'",
            "time-limit": time_limit,
            "target": target,
        }
        words = "".join(f" --{name} {value}" for name, value in typed.items() if value is not None)
        origin = origin_of(
            "generate",
            batch.seed + place,
            spec,
            batch.arguments(place, index) + words,
            search=search,
            count=batch.count if batch.count > 1 else None,
            time_limit=self.time_limit,
            target=self.target,
        )
        trace = tuple(
            Milestone(point.evaluations, point.moves, written_notes(spec, problem, point.values))
            for point in found.trace
        )
        number = batch.number(place, index)
        return evolve(piece, origin=origin, number=number, seconds=found.seconds, trace=trace)
