"""`bagana compare`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from bagana.api import compare as comparing
from bagana.api.briefs import BriefOptions, inputs_of
from bagana.api.cases import Case
from bagana.api.comparison import Comparison
from bagana.api.files import check_outputs
from bagana.api.solve import TIME_LIMIT
from bagana.api.sources import paths_among
from bagana.cli.common import print_json, save, showing_progress, tell
from bagana.cli.options import Force, Json, Outputs, with_brief_options
from bagana.core.music.symbols import split_symbols
from bagana.formats.safe_text import one_line

_REPORT = Path("comparison.html")
Several = list[str] | None


@with_brief_options
def compare(
    options: BriefOptions,
    template: Annotated[
        Several, typer.Option(help="A built-in, a template file or any tune. Repeatable.")
    ] = None,
    objective: Annotated[Several, typer.Option(help="Such as XEu,DIu. Repeatable.")] = None,
    search: Annotated[Several, typer.Option(help="default, paper or random. Repeatable.")] = None,
    seeds: Annotated[int, typer.Option(help="Runs of each search on each case.")] = comparing.SEEDS,
    seed: Annotated[
        int | None, typer.Option(help="The first seed. Without it a fresh one is drawn, and shown.")
    ] = None,
    time_limit: Annotated[float, typer.Option(help="Seconds for each exact solve.")] = TIME_LIMIT,
    output: Outputs = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Hold the search against proved optima. With no problem options: the paper's experiment.

    Outputs: .html .json .csv. Without -o or --json it writes comparison.html.
    """
    paths = output or ([] if json else [_REPORT])
    inputs = (*inputs_of(options), *paths_among(*template or ()))
    check_outputs(paths, Comparison.ENDINGS, force, inputs)
    with showing_progress() as progress:
        study = comparing.compare(
            templates=template or (),
            objectives=split_symbols(" ".join(objective or ())),
            searches=split_symbols(" ".join(search or ())),
            seeds=seeds,
            seed=seed,
            time_limit=time_limit,
            progress=progress,
            **options,
        )
    if json:
        print_json(study.to_json())
    else:
        print(*_lines(study), sep="\n", flush=True)
    tell(study.notices)
    tell(study.skipped, "Skipped")
    save(study, paths, force)


def _lines(study: Comparison) -> Iterator[str]:
    template = None
    for case in study.cases:
        if case.spec.template != template:
            template = case.spec.template
            yield one_line(template.title)
        yield f"  {case.spec.objective!s:6}{_outcome(case)}"
    yield ""
    yield from study.conclusion
    yield f"Seeds {study.seeds[0]} to {study.seeds[-1]}."


def _outcome(case: Case) -> str:
    exact = case.exact
    if exact.status == "optimal":
        shares = (f"{runs.search} {runs.at_optimum}/{len(runs.pieces)}" for runs in case.runs)
        return f"optimum {exact.piece.value:.6f}, reached by {', '.join(shares)}"
    if exact.bound is None:
        return one_line(exact.verdict)
    found = (f"{runs.search} search {runs.best.value:.6f}" for runs in case.runs)
    return ", ".join(
        [f"not proved: bound {exact.bound:.6f}", f"exact solver {exact.piece.value:.6f}", *found]
    )
