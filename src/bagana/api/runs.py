"""Runs one job for each template, so that a template that fails does not stop the others."""

from collections.abc import Callable
from threading import Event

from attrs import frozen

from bagana.api.briefs import Briefing
from bagana.api.results import Result
from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.tune import Notice
from bagana.core.parallel import each
from bagana.core.problem.piece import Piece
from bagana.core.problem.specification import Specification


@frozen
class Outcome:
    """What one template gave."""

    pieces: tuple[Piece, ...] = ()
    notices: tuple[Notice, ...] = ()
    skipped: tuple[Notice, ...] = ()


def check_count(count: int, briefing: Briefing, limit: limits.Limit) -> None:
    """Refuse a number of pieces for each template that is not positive, or is too large."""
    if count < 1:
        raise InputError(f"The count is {count}. Ask for 1 piece or more.")
    limit.check(count)
    limits.RUN_NOTES.check(count * sum(b.template.form.written_count for b in briefing.briefs))


def for_each_brief(
    briefing: Briefing, seed: int, job: Callable[[Specification, int], Outcome], cancel: Event
) -> Result:
    """The pieces of every specification, in order. `job` takes a specification and its place."""

    def guarded(place: int) -> Outcome:
        try:
            return job(briefing.briefs[place], place)
        except InputError as error:
            if len(briefing.briefs) == 1:
                raise
            return Outcome(skipped=(Notice(briefing.briefs[place].template.title, str(error)),))

    outcomes = each(guarded, range(len(briefing.briefs)), cancel)
    pieces = tuple(piece for outcome in outcomes for piece in outcome.pieces)
    notices = (*briefing.notices, *(n for outcome in outcomes for n in outcome.notices))
    skipped = (*briefing.skipped, *(n for outcome in outcomes for n in outcome.skipped))
    if not pieces and cancel.is_set():
        raise KeyboardInterrupt
    if not pieces:
        raise InputError(f"No template gave a piece. The last: {skipped[-1]}")
    return Result(seed, pieces, notices, skipped, cancel.is_set(), briefing.inputs)
