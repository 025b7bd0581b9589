"""`generate`, `sample`, `solve` and `score`: the commands that give pieces."""

import math
from collections.abc import Iterable
from functools import partial
from threading import Event
from typing import Annotated, TypeAlias, Unpack

from attrs import evolve

from bagana.compose.parameters import DEFAULT_PARAMETERS, ComposerParameters
from bagana.core import limits
from bagana.core.errors import InputError
from bagana.models.style import Style
from bagana.pieces.specification import Specification
from bagana.pieces.spelling import NotesLike
from bagana.requests.briefing import Briefing, briefing_of, fixed_briefing
from bagana.requests.keywords import Option, checked
from bagana.requests.options import (
    BriefOptions,
    Count,
    GenerateOptions,
    OnlyPiece,
    Seed,
    StyleLike,
    TuneLike,
)
from bagana.requests.sources import each_of, style_of
from bagana.runs.batch import Batch, check_time_limit, chosen_seed, for_each_template
from bagana.runs.finder import Finder
from bagana.runs.finishing import finished
from bagana.runs.generate import Generating
from bagana.runs.results import Result, Solution
from bagana.runs.sample import sampled
from bagana.runs.score import scored
from bagana.runs.solve import TIME_LIMIT, solved
from bagana.runtime.progress import OnProgress, quiet
from bagana.runtime.threads import parallel_map
from bagana.search.settings import Settings, settings_named

Briefed: TypeAlias = Briefing | Specification | None
Scorable: TypeAlias = TuneLike | NotesLike


@checked
def load_style(style: StyleLike = "bagana") -> Style:
    """The built-in style, or the one in a file that `train` wrote, with its companion file.

    >>> sorted(bagana.load_style().alphabet)
    [1, 2, 3, 4, 5]
    """
    return style_of(style)


@checked
def briefs(**options: Unpack[GenerateOptions]) -> Briefing:
    """Load and check everything that the options name, without starting a search.

    The result stands for those options as the first argument of `generate`, `sample` or `solve`.

    >>> checked_once = bagana.briefs(pattern="A B A", lengths="A=4,B=2")
    >>> len(bagana.generate(checked_once, seed=1).piece.notes)
    10
    """
    return briefing_of(None, options)


@checked
def generate(
    brief: Briefed = None,
    /,
    *,
    seed: Seed = None,
    count: Count = 1,
    piece: OnlyPiece = None,
    search: Annotated[Settings | str, Option("default, paper or random.")] = "default",
    time_limit: Annotated[
        float | None, Option("Seconds for each search, in place of the stopping rule.")
    ] = None,
    target: Annotated[
        float | None, Option("Stop at a piece with no faults and this base metric.")
    ] = None,
    trace: bool = False,
    composer: ComposerParameters = DEFAULT_PARAMETERS,
    progress: OnProgress = quiet,
    cancel: Event | None = None,
    **options: Unpack[GenerateOptions],
) -> Result:
    """Compose `count` clearly different pieces for each template, or `count` whole tunes.

    The same `seed` gives the same pieces, unless `time_limit` (in seconds) ends the search. With
    `trace`, each piece keeps the best pieces found on the way to it. Ctrl-C, or setting `cancel`,
    returns the best pieces so far. Hard constraints that conflict raise `InfeasibleError`.

    >>> notes = bagana.generate(pattern="A B A", lengths="A=4,B=2", first=4, seed=1).piece.notes
    >>> notes[0], notes[:4] == notes[6:]
    (4, True)
    """
    briefing = briefing_of(brief, options)
    batch = Batch.of(briefing, limits.GENERATED_PIECES, seed, count, piece, progress, cancel)
    if time_limit is not None:
        check_time_limit(time_limit)
    if target is not None and math.isnan(target):
        raise InputError("The target is not a number.")
    finder = Finder(
        progress, batch.cancel, settings_named(search), time_limit, target, trace, composer
    )
    run = Generating(batch, finder, briefing.requests)
    return finished(for_each_template(briefing, batch, run))


def refuse_objective(options: BriefOptions) -> None:
    """`sample` would ignore an objective, so it is an error."""
    metrics = each_of(options.get("metrics"))
    if options.get("objective") or any(getattr(metric, "weight", 1) for metric in metrics):
        raise InputError("sample minimises nothing, so it takes no objective or weighted metric.")


@checked
def sample(
    brief: Briefed = None,
    /,
    *,
    seed: Seed = None,
    count: Count = 1,
    piece: OnlyPiece = None,
    progress: OnProgress = quiet,
    cancel: Event | None = None,
    **options: Unpack[BriefOptions],
) -> Result:
    """Draw `count` independent pieces for each template.

    A piece's chance is proportional to the product of its notes' probabilities, among the pieces
    that keep the form and the hard constraints and have no unword. A learned style's own model
    gives those probabilities, even if the first argument was made with an objective.

    >>> [piece.metrics.unwords for piece in bagana.sample(count=3, seed=1).pieces]
    [0, 0, 0]
    """
    refuse_objective(options)
    briefing = fixed_briefing(brief, options)
    batch = Batch.of(briefing, limits.SAMPLED_PIECES, seed, count, piece, progress, cancel)
    return finished(for_each_template(briefing, batch, partial(sampled, batch)))


@checked
def solve(
    brief: Briefed = None,
    /,
    *,
    time_limit: Annotated[float, Option("Seconds to try for.")] = TIME_LIMIT,
    hint: Annotated[bool, Option("Start from the search's piece.")] = True,
    seed: Seed = None,
    progress: OnProgress = quiet,
    cancel: Event | None = None,
    **options: Unpack[BriefOptions],
) -> Solution:
    """Find the best piece and prove it, or prove how far from the best it can be.

    With `hint` the solver starts from the search's piece for `seed`, which picks among tied
    optima. `time_limit` is in seconds. Ctrl-C, or setting `cancel`, ends the work as it does.

    >>> solution = bagana.solve(pattern="A B A", lengths="A=4,B=2", objective="XE", seed=1)
    >>> solution.status, solution.piece.value - solution.bound < 1e-4
    ('optimal', True)
    """
    check_time_limit(time_limit)
    briefing, stop = fixed_briefing(brief, options), cancel or Event()
    if len(briefing.specs) > 1:
        why = f"The template holds {len(briefing.specs)} tunes. Pick one, or use compare."
        raise InputError(why, "tune")
    start = chosen_seed(seed) if hint else None
    work = partial(solved, time_limit=time_limit, seed=start, progress=progress, cancel=stop)
    for solution in parallel_map(work, briefing.specs, stop):
        notices = (*briefing.notices, *solution.notices)
        told = evolve(solution, notices=notices, skipped=briefing.skipped, inputs=briefing.inputs)
        return finished(told)
    raise KeyboardInterrupt


@checked
def score(
    *given: Scorable | Iterable[Scorable],
    progress: OnProgress = quiet,
    **options: Unpack[BriefOptions],
) -> Result:
    """Score notes (typed, or as a sequence), pieces, tunes, or the tunes in files and folders.

    With a template or a pattern, the notes are its written notes. Otherwise each tune is scored in
    its own form, except that notes which fit the style's own template are scored in that.

    >>> bagana.score("4 2 4 2").piece.metrics.cover  # Two of the five strings.
    0.4
    """
    return finished(scored(given, options, progress))
