"""`bagana generate`, `bagana sample` and `bagana score`."""

from pathlib import Path
from typing import Annotated

import typer

from bagana.api import generate as generating
from bagana.api import sample as sampling
from bagana.api import score as scoring
from bagana.api.briefs import Briefing, BriefOptions, briefs, inputs_of
from bagana.api.files import check_outputs
from bagana.api.music_files import check_room, file_names
from bagana.api.results import Result
from bagana.api.runs import check_count
from bagana.api.sources import paths_among
from bagana.cli.common import print_json, save, say, showing_progress, tell
from bagana.cli.options import Force, Json, Outputs, Seed, with_brief_options
from bagana.cli.showing import pieces_lines
from bagana.core import limits

Count = Annotated[int, typer.Option(help="How many pieces, for each template.")]


@with_brief_options
def generate(
    options: BriefOptions,
    seed: Seed = None,
    count: Count = 1,
    search: Annotated[str, typer.Option(help="default, paper or random.")] = "default",
    time_limit: Annotated[
        float | None, typer.Option(help="Seconds for each search, in place of the stopping rule.")
    ] = None,
    target: Annotated[
        float | None, typer.Option(help="Stop at a piece with no faults and this base metric.")
    ] = None,
    output: Outputs = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Compose new pieces. Ctrl-C keeps the best so far.

    Outputs: .html .mid .musicxml .abc .svg .wav .json .csv
    """
    briefing = _checked(options, count, limits.GENERATED_PIECES, output, force)
    with showing_progress() as progress:
        result = generating.generate(
            briefing,
            seed=seed,
            count=count,
            search=search,
            time_limit=time_limit,
            target=target,
            progress=progress,
        )
    present(result, output, force, json)


@with_brief_options
def sample(
    options: BriefOptions,
    seed: Seed = None,
    count: Count = 1,
    objective: Annotated[str | None, typer.Option(hidden=True)] = None,
    output: Outputs = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Draw pieces from the style's own distribution, in the form."""
    sampling.refuse_objective({"objective": objective})
    briefing = _checked(options, count, limits.SAMPLED_PIECES, output, force)
    with showing_progress() as progress:
        result = sampling.sample(briefing, seed=seed, count=count, progress=progress)
    present(result, output, force, json)


@with_brief_options
def score(
    options: BriefOptions,
    given: Annotated[
        list[str],
        typer.Argument(
            metavar="NOTES_OR_FILE...", help="Notes such as '4 2 3 1', files or folders."
        ),
    ],
    output: Outputs = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Give every metric of a piece, and where its surprises and unwords are."""
    files = paths_among(*given)
    check_outputs(output or (), Result.ENDINGS, force, (*files, *inputs_of(options)))
    if not files and not any(" " in item or "." in item for item in given):
        given = [" ".join(given)]
    with showing_progress() as progress:
        result = scoring.score(*given, progress=progress, **options)
    present(result, output, force, json)


def _checked(
    options: BriefOptions, count: int, limit: limits.Limit, output: list[Path] | None, force: bool
) -> Briefing:
    briefing = briefs(**options)
    check_count(count, briefing, limit)
    paths = (
        name for path in output or () for name in file_names(path, count * len(briefing.briefs))
    )
    check_outputs(paths, Result.ENDINGS, force, briefing.inputs)
    for path in output or ():
        check_room(path, [spec.template for spec in briefing.briefs], count)
    return briefing


def present(result: Result, output: list[Path] | None, force: bool, json: bool) -> None:
    """Show the pieces, then write them: so a failed write does not lose them."""
    if json:
        print_json(result.to_json())
    else:
        print(*pieces_lines(result.pieces), sep="\n", flush=True)
    tell(result.notices)
    tell(result.skipped, "Skipped")
    if result.interrupted:
        say("Interrupted: this is the best so far.")
    save(result, output, force)
