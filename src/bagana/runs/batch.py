"""What every run shares: its seeds, one job for each template, and the checking of its pieces."""

import math
import secrets
from collections.abc import Callable, Iterator
from threading import Event

from attrs import frozen

from bagana.core import limits
from bagana.core.arrays import Ints
from bagana.core.errors import ConsistencyError, InfeasibleError, InputError
from bagana.core.music.symbols import Word, spelled
from bagana.core.problem.terms import Problem
from bagana.core.tunes.tune import Notice
from bagana.pieces.checks import conflict_text, constraint_breaks, form_breaks
from bagana.pieces.piece import Origin, Piece
from bagana.pieces.specification import Drawing, Specification
from bagana.pieces.typical import oddity
from bagana.requests.briefing import Briefing
from bagana.runs.results import Result, ShownPiece
from bagana.runtime.progress import OnProgress
from bagana.runtime.threads import parallel_map

_RUNS_NAMED = 3


@frozen
class Batch:
    """`count` pieces for each template, or `only` the one of that number.

    Each further template takes the next seed, so that its pieces can be made without the others.
    """

    seed: int
    count: int
    only: int | None
    templates: int
    progress: OnProgress
    cancel: Event

    @classmethod
    def of(
        cls,
        briefing: Briefing,
        limit: limits.Limit,
        seed: int | None,
        count: int,
        only: int | None,
        progress: OnProgress,
        cancel: Event | None,
    ) -> "Batch":
        check_count(count, briefing, limit)
        if only is not None and not 1 <= only <= count:
            raise InputError(f"There is no piece {only} among {count}.", "count")
        return cls(chosen_seed(seed), count, only, len(briefing.specs), progress, cancel or Event())

    @property
    def total(self) -> int:
        return self.count * self.templates

    def number(self, place: int, index: int) -> int | None:
        """A piece's number among all those of the run; None for a lone piece."""
        return place * self.count + index + 1 if self.total > 1 else None

    def arguments(self, place: int, index: int) -> str:
        """The arguments that single out one piece."""
        among = f" --count {self.count} --piece {index + 1}" if self.count > 1 else ""
        return f"--seed {self.seed + place}{among}"


@frozen
class Outcome:
    """What one template gave."""

    pieces: tuple[Piece, ...] = ()
    notices: tuple[Notice, ...] = ()
    skipped: tuple[Notice, ...] = ()


def chosen_seed(seed: int | None) -> int:
    """The user's seed, or a fresh one that is short enough to type."""
    if seed is not None and seed < 0:
        raise InputError(f"The seed is {seed}. Give 0 or more.")
    return secrets.randbelow(10**6) if seed is None else seed


def check_count(count: int, briefing: Briefing, limit: limits.Limit) -> None:
    """Refuse a number of pieces for each template that is not positive, or is too large."""
    if count < 1:
        raise InputError(f"The count is {count}. Ask for 1 piece or more.")
    limit.check(count)
    notes = count * sum(spec.template.form.written_count for spec in briefing.specs)
    is_steered = briefing.is_steered and limit is limits.GENERATED_PIECES
    is_slow = is_steered or any(spec.arrange for spec in briefing.specs)
    (limits.STEERED_NOTES if is_slow else limits.RUN_NOTES).check(notes)


def check_time_limit(seconds: float) -> None:
    """Refuse a time limit that is not a positive number."""
    if not 0 < seconds < math.inf:
        raise InputError(f"The time limit is {seconds}. Give more than 0 seconds.")


def for_each_template(
    briefing: Briefing, batch: Batch, job: Callable[[Specification, int], Outcome]
) -> Result:
    """The pieces of every specification, in order. One that fails does not stop the others."""

    def guarded(place: int) -> Outcome:
        try:
            return job(briefing.specs[place], place)
        except InputError as error:
            if len(briefing.specs) == 1:
                raise
            return Outcome(skipped=(Notice(briefing.specs[place].template.title, str(error)),))

    outcomes = parallel_map(guarded, range(len(briefing.specs)), batch.cancel)
    pieces = tuple(piece for outcome in outcomes for piece in outcome.pieces)
    notices = (*briefing.notices, *(n for outcome in outcomes for n in outcome.notices))
    skipped = (*briefing.skipped, *(n for outcome in outcomes for n in outcome.skipped))
    if not pieces and batch.cancel.is_set():
        raise KeyboardInterrupt
    if not pieces:
        raise InputError(f"No piece was made. {(*notices, *skipped)[-1]}")
    return Result(batch.seed, pieces, notices, skipped, batch.cancel.is_set(), briefing.inputs)


def feasible_values(
    problem: Problem, progress: OnProgress, cancel: Event, seconds: float = 30.0
) -> Ints | None:
    """Values that meet the hard constraints, or an error that says why not. None if cancelled."""
    from bagana.exact.conflict import diagnose

    diagnosis = diagnose(problem, seconds, progress, cancel)
    if diagnosis.values is not None or cancel.is_set():
        return diagnosis.values
    if diagnosis.conflict:
        raise InfeasibleError(conflict_text(diagnosis.conflict, " in this form"))
    names = "; ".join(dict.fromkeys(term.name for term in problem.hard))
    raise InfeasibleError(
        f"No piece was found that keeps all of these, though there may be one: {names}. "
        "Try again, or loosen one."
    )


def origin_of(
    function: str, seed: int | None, spec: Specification, arguments: str, **settings: object
) -> Origin:
    """The record that each output carries. Settings that are None are left out."""
    wanted = spec.constraints
    is_aimless = function in ("sample", "score") or spec.drawing is Drawing.SAMPLED
    recorded = {
        "style": spec.style.name,
        "objective": None if is_aimless else spec.objective,
        # A tune that lent its form is not named on the new one.
        "template": None if spec.key else spec.template.title,
        "tuning": None if spec.key else spec.tuning.name,
        "lowest": wanted.lowest,
        "highest": wanted.highest,
        "max-leap": wanted.max_leap,
        "allow": wanted.allowed and spelled(wanted.allowed),
        "forbid": ", ".join(map(spelled, wanted.forbidden)) or None,
        "max-copy": wanted.max_copy,
        "rules": ", ".join(rule.name for rule in wanted.rules) or None,
        "metrics": ", ".join(f"{m.weight} x {m.name}" for m in spec.metrics) or None,
        **{name.replace("_", "-"): value for name, value in settings.items()},
    }
    named = tuple((name, str(value)) for name, value in recorded.items() if value is not None)
    return Origin(function, seed, named, arguments)


def written_notes(spec: Specification, problem: Problem, values: Ints) -> Word:
    """The symbols of the written notes, given the free notes' values."""
    places = problem.symbols(values)[problem.written].tolist()
    return tuple(map(spec.style.alphabet.__getitem__, places))


def checked_piece(spec: Specification, problem: Problem, values: Ints) -> Piece:
    """A solver's answer as a piece, once the plain checker has passed it."""
    notes = written_notes(spec, problem, values)
    misfits = (why for _, _, why in form_breaks(spec.template.form, notes, spec.style.alphabet))
    for why in (*misfits, *constraint_breaks(spec, notes)):
        raise ConsistencyError(f"A solver's piece is not as asked: {why}. Please report this.")
    return ShownPiece(spec, notes)


def shortfalls(piece: Piece, is_proved: bool = False) -> Iterator[Notice]:
    """Tell of each fault that the objective avoids and the piece still has.

    A reworked tune is mostly the user's own, and is not held to the style. The counts and TY
    are in the piece's metrics.
    """
    if piece.spec.constraints.changed:
        return
    impossible, unwords, misses, antipatterns = piece.faults
    found = []
    if impossible:
        found.append("has a move from one note to the next that the style never makes")
    if unwords:
        runs = dict.fromkeys(
            spelled([piece.tune.named_notes[note] for note in window])
            for window in piece.unword_windows
        )
        named = ", ".join([*runs][:_RUNS_NAMED]) + (" and more" if len(runs) > _RUNS_NAMED else "")
        found.append(f"has notes in an order that the style avoids ({named})")
    if misses:
        found.append("does not always grow more or less surprising where its model tune does")
    if antipatterns:
        found.append("has a run of notes that is rare in the style")
    if piece.spec.drawing is Drawing.LEARNED and (odd := oddity(piece.spec, piece.notes)):
        found.append(f"is unusual for the style: it {odd}")
    excuse = "What you asked for may leave no way round that."
    reason = "It is proved that no piece does better." if is_proved else excuse
    yield from (Notice(piece.title, f"the new music {what}. {reason}") for what in found)
