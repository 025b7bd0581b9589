"""`compare`: templates x objectives x seeds, each solved exactly and by the search."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from itertools import product
from typing import Any, Unpack

from bagana.api.briefs import Briefing, BriefOptions, briefs
from bagana.api.cases import Case, measured
from bagana.api.comparison import Comparison, this_machine
from bagana.api.jobs import Job, Searching, Solving, run_jobs
from bagana.api.paper import FIGURE_6_SEARCHES, FIGURE_6_SEEDS, experiment
from bagana.api.results import chosen_seed
from bagana.api.runs import check_count
from bagana.api.solve import TIME_LIMIT, check_time_limit
from bagana.api.sources import TemplateLike
from bagana.core import limits
from bagana.core.problem.building import build_problem
from bagana.core.problem.objective import PAPER_OBJECTIVES
from bagana.core.problem.specification import Specification
from bagana.core.progress import OnProgress, quiet
from bagana.formats.builtin import TEMPLATES
from bagana.search.settings import DEFAULT, PAPER, Settings, settings_named

SEEDS = 20
_SEEDS_PER_JOB = 10


def compare(
    *,
    templates: Sequence[TemplateLike] = (),
    objectives: Sequence[str] = (),
    searches: Sequence[Settings | str] = (),
    seeds: int = SEEDS,
    seed: int | None = None,
    time_limit: float = TIME_LIMIT,
    executor: Executor | None = None,
    progress: OnProgress = quiet,
    **options: Unpack[BriefOptions],
) -> Comparison:
    """Solve each template and objective exactly, and by each search for `seeds` seeds from `seed`.

    With no templates, objectives, searches or options, this is the paper's experiment.
    `time_limit` is the exact solver's, in seconds for each case. The work goes to `executor`, or
    else to one thread for each core. Ctrl-C keeps the cases that are complete.
    """
    check_time_limit(time_limit)
    has_options = any(value is not None for value in options.values())
    is_paper = not (templates or objectives or searches or has_options)
    if is_paper:
        templates, objectives, searches = TEMPLATES, PAPER_OBJECTIVES, (DEFAULT, PAPER)
    briefing = _briefing(_listed(templates), _listed(objectives), options)
    settings = tuple(dict.fromkeys(map(settings_named, _listed(searches)))) or (DEFAULT,)
    check_count(seeds, briefing, limits.GENERATED_PIECES)
    first = chosen_seed(seed)
    all_seeds = range(first, first + seeds)
    chunks = [all_seeds[i : i + _SEEDS_PER_JOB] for i in range(0, seeds, _SEEDS_PER_JOB)]

    jobs: dict[tuple[Any, ...], Job] = {}
    for spec in briefing.briefs:
        jobs[spec,] = Solving(spec, time_limit, first)
        for search, chunk in product(settings, chunks):
            jobs[spec, search, chunk] = Searching(spec, search, chunk, is_paper and search == PAPER)
    for search in FIGURE_6_SEARCHES if is_paper else ():
        jobs[search,] = Searching(briefing.briefs[0], search, all_seeds[:FIGURE_6_SEEDS], True)
    done = run_jobs(jobs, executor, progress)

    cases = tuple(_complete_cases(briefing.briefs, settings, chunks, done))
    if not cases:
        raise KeyboardInterrupt
    interrupted, paper = len(done) < len(jobs), None
    if is_paper and not interrupted:
        paper = experiment(
            cases, [(s.name, piece) for s in FIGURE_6_SEARCHES for piece in done[s,]]
        )
    return Comparison(
        cases,
        paper,
        tuple(all_seeds),
        time_limit,
        this_machine(executor),
        briefing.notices,
        briefing.skipped,
        interrupted,
        briefing.inputs,
    )


def _listed(given: Any) -> Sequence[Any]:
    """A lone name is a sequence too, but not of names."""
    return [given] if isinstance(given, str) else given


def _briefing(
    templates: Sequence[TemplateLike], objectives: Sequence[str], options: BriefOptions
) -> Briefing:
    """Every template with every objective, each checked before any work starts."""
    forms = [t for t in (options.get("template"), *templates) if t is not None]
    aims = [o for o in (options.get("objective"), *objectives) if o is not None]
    parts = [
        briefs(**options | BriefOptions(template=template, objective=objective))
        for template in forms or (None,)
        for objective in aims or (None,)
    ]
    every = tuple(dict.fromkeys(spec for part in parts for spec in part.briefs))
    for spec in every:
        build_problem(spec)
    return Briefing(
        every,
        tuple(dict.fromkeys(notice for part in parts for notice in part.notices)),
        tuple(dict.fromkeys(notice for part in parts for notice in part.skipped)),
        tuple(dict.fromkeys(path for part in parts for path in part.inputs)),
    )


def _complete_cases(
    every: Sequence[Specification],
    settings: Sequence[Settings],
    chunks: Sequence[range],
    done: dict[tuple[Any, ...], Any],
) -> Iterator[Case]:
    for spec in every:
        if (spec,) in done and all((spec, *key) in done for key in product(settings, chunks)):
            exact = done[spec,]
            found = [(s.name, tuple(p for c in chunks for p in done[spec, s, c])) for s in settings]
            yield Case(spec, exact, tuple(measured(*runs, exact) for runs in found if runs[1]))
