"""`sample`: draw pieces from the style's own distribution, in the form."""

from threading import Event
from typing import Unpack

import numpy as np

from bagana.api.briefs import Briefing, BriefOptions, briefing_of
from bagana.api.feasibility import feasible_values
from bagana.api.results import Result, ShownPiece, chosen_seed, new_piece, origin_of
from bagana.api.runs import Outcome, check_count, for_each_brief
from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.tune import Notice
from bagana.core.problem.building import build_sampling_problem, check_restrictions
from bagana.core.problem.specification import Specification
from bagana.core.progress import OnProgress, quiet

GIBBS = "drawn by Gibbs sampling, which is approximate: this is too wide to sum over exactly."


def refuse_objective(options: BriefOptions) -> None:
    """An objective would be ignored here, so it is an error."""
    if options.get("objective") or any(metric.weight for metric in options.get("metrics") or ()):
        raise InputError("sample minimises nothing, so it takes no objective or weighted metric.")


def sample(
    spec: Specification | Briefing | None = None,
    /,
    *,
    seed: int | None = None,
    count: int = 1,
    progress: OnProgress = quiet,
    **options: Unpack[BriefOptions],
) -> Result:
    """Draw `count` independent pieces for each template.

    A piece's chance is proportional to the product of its transition probabilities, among the
    pieces that keep the form and the hard constraints and have no unword. The draw is exact where
    the form is narrow enough; elsewhere a notice says that Gibbs sampling was used.
    In a learned style the probabilities are the rich model's.
    """
    refuse_objective(options)
    briefing, run_seed, cancel = briefing_of(spec, options), chosen_seed(seed), Event()
    check_count(count, briefing, limits.SAMPLED_PIECES)
    is_lone = count * len(briefing.briefs) == 1

    def draw(spec: Specification, place: int) -> Outcome:
        problem = build_sampling_problem(spec)
        check_restrictions(spec, problem)
        from bagana.search.sampling import draw_pieces

        drawn = draw_pieces(problem, (run_seed, place), count, None, progress)
        if not len(drawn.values) and not drawn.interrupted:
            start = feasible_values(problem, progress)
            drawn = draw_pieces(problem, (run_seed, place), count, start, progress)
        if drawn.interrupted:
            cancel.set()
        if not len(drawn.values):
            return Outcome()
        method = "exact" if drawn.exact else "Gibbs"
        origin = origin_of("sample", run_seed, spec, count=count, method=method)
        # The plain checker is far slower than a draw, so it sees one piece of each sample.
        new_piece(spec, problem, drawn.values[-1].astype(np.int64), origin, 0.0)
        symbols = np.array(spec.style.alphabet, object)[problem.slot_symbols[problem.written]]
        values = drawn.values[:, problem.slot_notes[problem.written]]
        seconds, notes = drawn.seconds / len(values), np.arange(len(symbols))
        pieces = [
            ShownPiece(spec, tuple(row), origin, None if is_lone else number, seconds)
            for number, row in enumerate(symbols[notes, values].tolist(), place * count + 1)
        ]
        return Outcome(tuple(pieces), () if drawn.exact else (Notice(spec.template.title, GIBBS),))

    return for_each_brief(briefing, run_seed, draw, cancel)
