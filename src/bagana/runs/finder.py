"""Finds one piece for one problem: by search, or as a model draws it."""

import math
from collections.abc import Callable
from functools import partial
from itertools import chain
from threading import Event
from time import perf_counter

import numpy as np
from attrs import evolve, frozen

from bagana.compose.parameters import DEFAULT_PARAMETERS, ComposerParameters
from bagana.core.arrays import Ints
from bagana.core.errors import InputError
from bagana.core.problem.custom import PieceMetric
from bagana.core.problem.terms import Problem, Restriction
from bagana.pieces.checks import bound_breaks
from bagana.pieces.control import control_of
from bagana.pieces.piece import Milestone, Piece
from bagana.pieces.specification import Drawing, Specification
from bagana.runs.batch import feasible_values, written_notes
from bagana.runs.retry import RETRIES, PieceSeed
from bagana.runtime.progress import OnProgress
from bagana.search.settings import DEFAULT, SearchResult, Settings

# A fault is mended by changing its own notes, and those this near to them.
_BESIDE = np.arange(-3, 4)
_ROUNDS_A_NOTE, _MOST_ROUNDS, _LONGEST_STRETCH = 12, 600, 6


class SearchFailedError(InputError):
    """The chosen search found no piece within the hard constraints, though one exists."""


@frozen
class Finder:
    """The settings for finding a piece, and where to report progress and look for a cancel."""

    progress: OnProgress
    cancel: Event
    settings: Settings = DEFAULT
    time_limit: float | None = None
    target: float | None = None
    trace: bool = False
    composer: ComposerParameters = DEFAULT_PARAMETERS
    deadline: float = math.inf

    def started(self) -> "Finder":
        """The finder for one piece, which tries nothing again once the time limit has passed."""
        return evolve(self, deadline=perf_counter() + (self.time_limit or math.inf))

    @property
    def is_out_of_time(self) -> bool:
        return self.cancel.is_set() or perf_counter() > self.deadline

    def draws(self, spec: Specification) -> bool:
        """Whether a model draws the piece. A search that the user chose is never replaced."""
        return spec.drawing is not Drawing.CHAIN and self.settings == DEFAULT

    def best(self, spec: Specification, problem: Problem, seed: PieceSeed) -> SearchResult:
        """A piece within the hard constraints, or an error that says why there is none."""
        found = self.tried(spec, problem, seed)
        if found.cost[0] and not self.cancel.is_set():
            start = feasible_values(problem, self.progress, self.cancel, self.time_limit or 30.0)
            if start is not None and self.settings != DEFAULT:
                raise self._failure(problem, found.values)
            found = self._searched(spec, problem, seed, start)
        if any(isinstance(metric, PieceMetric) and metric.weight for metric in spec.metrics):
            quick = evolve(self, time_limit=None, target=None, trace=False)

            def solve(stretch: Problem, number: int) -> Ints:
                return quick.tried(spec, stretch, (*seed, number)).values

            values = refined(spec, problem, found.values, solve, seed, self.cancel)
            found = evolve(found, values=values, cost=problem.cost(values))
        for why in _missed_bounds(spec, problem, found.values)[:1]:
            raise InputError(f"No piece was found within the bounds: {why}.", "surprise")
        return found

    def tried(self, spec: Specification, problem: Problem, seed: PieceSeed) -> SearchResult:
        """One try, which may miss a constraint. The search mends what a draw leaves wrong."""
        if not self.draws(spec):
            return self._searched(spec, problem, seed)
        found = self._drawn(spec, problem, seed)
        misses_target = self.target is not None and found.cost[-1] > self.target
        if found.cost[0] or misses_target:
            return self._searched(spec, problem, seed, found.values)
        # The search would ignore bounds on surprise, and those matter more than a fault.
        is_mended = spec.drawing is Drawing.LEARNED and not spec.constraints.bounds
        if is_mended and len(notes := _near_faults(problem, found.values)):
            # It ignores the learned model too, so the notes elsewhere stay as they were drawn.
            near = problem.open_only_at(notes, found.values)
            found = self._searched(spec, evolve(near, faults=near.open_faults), seed, found.values)
            return evolve(found, cost=problem.cost(found.values))
        return found

    def _drawn(self, spec: Specification, problem: Problem, seed: PieceSeed) -> SearchResult:
        """A draw from the style's model, in the shape of a search's result."""
        from bagana.search.sampling import draw_piece

        started = perf_counter()
        if spec.drawing is Drawing.SAMPLED:
            aimless = evolve(problem, faults=problem.open_faults, base=())
            values = draw_piece(aimless, (*seed, 0), self.progress)
        else:
            from bagana.compose.notes import Composer

            values = RETRIES.notes(
                Composer.of(problem, spec, self.composer, spec.bounds),
                ((*seed, draw) for draw in range(RETRIES.draws_within_bounds)),
                self.progress,
                lambda values: self.is_out_of_time or not _missed_bounds(spec, problem, values),
            )
        seconds = perf_counter() - started
        trace = (Milestone(1, 0, written_notes(spec, problem, values)),) if self.trace else ()
        return SearchResult(values, problem.cost(values), 1, 0, seconds, trace=trace)

    def _searched(
        self, spec: Specification, problem: Problem, seed: PieceSeed, start: Ints | None = None
    ) -> SearchResult:
        from bagana.search.solver import search

        return search(
            problem,
            seed,
            self.settings,
            time_limit=self.time_limit,
            target=self.target,
            trace=partial(written_notes, spec, problem) if self.trace else None,
            start=start,
            cancel=self.cancel,
            progress=self.progress,
        )

    def _failure(self, problem: Problem, values: Ints) -> SearchFailedError:
        symbols = problem.symbols(values)
        broken = dict.fromkeys(term.name for term in problem.hard if term.value(symbols))
        return SearchFailedError(
            f"The {self.settings.name} search found no piece that keeps: {'; '.join(broken)}. "
            "Such pieces exist, and the default search finds one.",
            "search",
        )


def _missed_bounds(spec: Specification, problem: Problem, values: Ints) -> list[str]:
    if not spec.constraints.bounds:
        return []
    piece = Piece(spec, written_notes(spec, problem, values))
    if (missed := list(bound_breaks(spec, piece.tune))) or spec.probe is None or control_of(piece):
        return missed
    return [f"no expected note can stand for {spec.template.form.place(spec.probe)} in a control"]


def _near_faults(problem: Problem, values: Ints) -> Ints:
    """The free notes in or beside a fault that could be mended."""
    symbols, is_near = problem.symbols(values), np.zeros(problem.free_count, np.bool_)
    for term in chain.from_iterable(problem.open_faults):
        notes = problem.slot_notes[term.windows[term.weights * term.hits(symbols) > 0]]
        is_near[np.add.outer(notes, _BESIDE).clip(0, problem.free_count - 1)] = True
    return np.flatnonzero(is_near)


def refined(
    spec: Specification,
    problem: Problem,
    values: Ints,
    solve: Callable[[Problem, int], Ints],
    seed: tuple[int, ...],
    cancel: Event,
) -> Ints:
    """Lowers a metric of the whole piece, which no solver can see into, by trial.

    This is a large neighbourhood search: `solve` composes a short stretch again, with one of its
    notes made to change, and the piece is kept if the plain scorer finds it better.
    """

    def cost(values: Ints) -> tuple[float, ...]:
        piece = Piece(spec, written_notes(spec, problem, values))
        return (problem.cost(values)[0], *piece.faults, piece.value)

    random, least = np.random.default_rng(seed), cost(values)
    notes = np.flatnonzero(problem.allowed.sum(axis=1) > 1)
    for number in range(min(_ROUNDS_A_NOTE * len(notes), _MOST_ROUNDS)):
        if cancel.is_set():
            break
        start = random.integers(len(notes))
        stretch = notes[start : start + random.integers(1, _LONGEST_STRETCH + 1)]
        changed, part = random.choice(stretch), problem.open_only_at(stretch, values)
        others = np.arange(problem.symbol_count) != values[changed]
        differs = Restriction("one note changes", [changed], [others])
        tried = solve(evolve(part, restrictions=(*part.restrictions, differs)), number)
        if (found := cost(tried)) <= least:
            values, least = tried, found
    return values
