"""`bagana solve`."""

from typing import Annotated

import typer

from bagana.api import solve as solving
from bagana.api.briefs import BriefOptions, briefs
from bagana.api.files import check_outputs
from bagana.cli.common import print_json, say, showing_progress
from bagana.cli.compose import present
from bagana.cli.options import Force, Json, Outputs, Seed, with_brief_options
from bagana.core.errors import BaganaError


@with_brief_options
def solve(
    options: BriefOptions,
    time_limit: Annotated[float, typer.Option(help="Seconds to try for.")] = solving.TIME_LIMIT,
    hint: Annotated[bool, typer.Option(help="Start from the search's piece.")] = True,
    seed: Seed = None,
    output: Outputs = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Give the proved optimum, or the best piece and a bound. Ctrl-C keeps the best so far.

    Outputs: .html .mid .musicxml .abc .svg .wav .json .csv
    """
    briefing = briefs(**options)
    check_outputs(output or (), solving.Solution.ENDINGS, force, briefing.inputs)
    with showing_progress() as progress:
        solution = solving.solve(
            briefing, time_limit=time_limit, hint=hint, seed=seed, progress=progress
        )
    if not solution.pieces:
        if json:
            print_json(solution.to_json())
        raise BaganaError(solution.verdict)
    try:
        present(solution, output, force, json)
    finally:
        (say if json else print)(solution.verdict)
