"""A batch of pieces for one template, or of pieces that each have their own."""

from collections.abc import Iterator
from functools import partial

from attrs import evolve, field, frozen

from bagana.compose.parameters import DEFAULT_PARAMETERS
from bagana.core.errors import InputError
from bagana.core.music.pitch import Pitch
from bagana.core.music.rhythm import Rhythm
from bagana.core.problem.terms import Problem
from bagana.core.tunes.tune import Notice
from bagana.pieces.piece import Origin, Piece
from bagana.pieces.specification import Specification
from bagana.pieces.to_problem import build_problem, check_restrictions
from bagana.requests.briefing import steered
from bagana.requests.command_line import flags
from bagana.requests.request import NewWords, Request
from bagana.runs.batch import Batch, Outcome, checked_piece, origin_of, shortfalls
from bagana.runs.finder import Finder
from bagana.runs.results import ShownPiece
from bagana.runs.retry import FIRST, RETRIES, Attempt
from bagana.runs.variety import PERCENT_APART, varied
from bagana.runtime.progress import COMPILING, Progress
from bagana.runtime.threads import parallel_map
from bagana.search.settings import DEFAULT, NAMED, SearchResult


@frozen
class Generating:
    """One run of `generate`. `requests` are the briefing's."""

    batch: Batch
    finder: Finder
    requests: tuple[Request, ...] = ()
    _steps: list[None] = field(factory=list, init=False)

    def __call__(self, spec: Specification, place: int) -> Outcome:
        batch, wanted = self.batch, self.batch.only or self.batch.count
        if self.requests and isinstance(self.requests[place], NewWords):
            if self.batch.count > 1:
                why = "The tune keeps its notes, so there is one way to put the words under it."
                raise InputError(why, "count")
            return Outcome((_with_new_words(spec),))
        is_steered = bool(self.requests) and self.requests[place].is_steered
        pieces, notices = [], []
        for piece in (self._steered if is_steered else self._on_one_template)(spec, place):
            pieces.append(piece)
            self._advance()
        if len(pieces) < wanted and not batch.cancel.is_set():
            apart = "" if is_steered else f" in {PERCENT_APART}% of their new notes"
            why = f"only {len(pieces)} of {batch.count} tunes could be made to differ{apart}."
            notices.append(Notice(spec.template.title, f"{why} Leave more notes free to change."))
        pieces = pieces[(batch.only or 1) - 1 :]
        return Outcome(tuple(pieces), (*(n for p in pieces for n in shortfalls(p)), *notices))

    @property
    def _finder(self) -> Finder:
        """In a batch, a search reports only that it is compiling: the batch reports the rest."""

        def report(step: Progress) -> None:
            if self.batch.total == 1 or step.task == COMPILING:
                self.batch.progress(step)

        return evolve(self.finder, progress=report)

    def _advance(self) -> None:
        """Reports progress. Each piece counts twice: when it is found, and when it is accepted."""
        self._steps.append(None)
        if self.batch.total > 1:
            self.batch.progress(Progress("Composing", len(self._steps) / self.batch.total / 2))

    def _on_one_template(self, spec: Specification, place: int) -> Iterator[Piece]:
        batch, finder, problem = self.batch, self._finder, _checked_problem(spec)

        def attempt(posed: Problem, index: int, retry: int) -> SearchResult:
            seed = (batch.seed + place, index, retry)
            if retry:
                again = evolve(finder, time_limit=None, target=None)
                return (again.best if finder.draws(spec) else again.tried)(spec, posed, seed)
            found = finder.started().best(spec, posed, seed)
            self._advance()
            return found

        count, draws = batch.only or batch.count, finder.draws(spec)
        for i, found in enumerate(
            varied(problem, count, spec.unpinned, attempt, draws, batch.cancel)
        ):
            yield self._piece(spec, problem, found, place, i)

    def _steered(self, first: Specification, place: int) -> Iterator[Piece]:
        batch, finder = self.batch, self._finder
        melodies: dict[Rhythm, set[tuple[Pitch, ...]]] = {}

        def make(finder: Finder, index: int, attempt: Attempt) -> Piece | None:
            if batch.cancel.is_set():
                return None
            seed = (batch.seed + place, index, *attempt)
            spec = steered(self.requests[place], first, seed, finder.composer)
            problem = _checked_problem(spec)
            found = finder.best(spec, problem, seed)
            if not attempt.repeats:
                self._advance()
            return None if found.cost[0] else self._piece(spec, problem, found, place, index)

        def is_repeat(piece: Piece, attempt: Attempt) -> bool:
            """A whole tune with an earlier one's rhythm counts as a repeat, but only once."""
            alike = melodies.get(piece.spec.template.rhythm, set())
            is_whole = piece.spec.template.sketch is not None
            return piece.pitches in alike or bool(alike and is_whole and not attempt.repeats)

        def tried(index: int, attempt: Attempt = FIRST) -> Piece | None:
            timed = finder.started()
            # A first try is made before the earlier pieces are known.
            rejects = is_repeat if attempt.repeats else lambda piece, attempt: False
            return RETRIES.piece(
                partial(make, timed, index), attempt, rejects, lambda: timed.is_out_of_time
            )

        # The first tries run side by side. Repeats are then replaced in order.
        indices = range(batch.only or batch.count)
        pieces = parallel_map(tried, indices, batch.cancel)
        for index, piece in enumerate(pieces):
            if piece and is_repeat(piece, FIRST):
                piece = tried(index, Attempt(repeats=1))
                if piece is None:
                    return
            if piece:
                melodies.setdefault(piece.spec.template.rhythm, set()).add(piece.pitches)
                yield piece

    def _piece(
        self, spec: Specification, problem: Problem, found: SearchResult, place: int, index: int
    ) -> Piece:
        batch, finder, piece = self.batch, self.finder, checked_piece(spec, problem, found.values)
        search = None if finder.settings == DEFAULT else finder.settings.name
        time_limit, target = finder.time_limit, finder.target
        if (time_limit or batch.cancel.is_set()) and batch.count == 1 and not any(piece.faults):
            # The clock cannot be repeated, but the search can: the command stops it at this value.
            time_limit, target = time_limit and 10 * time_limit, piece.value
        chosen = search if finder.settings in NAMED else finder.settings
        composer = None if finder.composer == DEFAULT_PARAMETERS else finder.composer
        words = flags(search=chosen, time_limit=time_limit, target=target, composer=composer)
        origin = origin_of(
            "generate",
            batch.seed + place,
            spec,
            f"{batch.arguments(place, index)} {words}".rstrip(),
            search=search,
            count=batch.count if batch.count > 1 else None,
            time_limit=finder.time_limit,
            target=finder.target,
        )
        number = batch.number(place, index)
        return evolve(piece, origin=origin, number=number, seconds=found.seconds, trace=found.trace)


def _with_new_words(spec: Specification) -> Piece:
    """The user's own tune, in which nothing is composed."""
    tune = spec.template
    spec = evolve(spec, template=evolve(tune, melody=None))
    return ShownPiece(spec, tune.melody or (), Origin("generate"), name=tune.title)


def _checked_problem(spec: Specification) -> Problem:
    problem = build_problem(spec)
    check_restrictions(spec, problem)
    return problem
