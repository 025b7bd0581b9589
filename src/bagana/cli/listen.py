"""`bagana listen`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from attrs import evolve

from bagana.api import listen as listening
from bagana.api.files import check_outputs
from bagana.cli.common import save, say, show, showing_progress, tell
from bagana.cli.options import Output, Paths, calling
from bagana.core.errors import InputError
from bagana.core.wording import count_text
from bagana.formats.writing import check_target
from bagana.listening.documents import key_path
from bagana.listening.intervals import Estimate
from bagana.listening.pairs import ListeningTest
from bagana.listening.pooling import PooledAnswers

Answers = Annotated[
    bool, typer.Option("--answers", help="The paths are listeners' answers: pool them.")
]


@calling(listening.listen)
def listen(paths: Paths, options: dict[str, Any], output: Output, answers: Answers = False) -> None:
    """Make a blind test of a style's new tunes against real ones, or pool the answers to one.

    Outputs: .html, with a secret key beside it; test.html without -o. With --answers: .json
    """
    (_pool if answers else _make)(paths, options, output)


def _make(paths: list[Path], options: dict[str, Any], output: Output) -> None:
    output = evolve(output, paths=output.paths or (Path("test.html"),))
    files = [path for path in paths if not path.is_dir()]
    check_outputs(ListeningTest, output.paths, output.force, files)
    for page in output.paths:
        check_target(key_path(page), output.force, files)
    replaced = [key for key in map(key_path, output.paths) if key.exists()]
    with showing_progress() as progress:
        test = listening.listen(paths, progress=progress, **options)
    tell(test.guessed, "Guessed")
    tell(test.skipped, "Skipped")
    show(test, [f"A test of {count_text(len(test.pairs), 'pair')}. Seed {test.seed}."], output)
    tell(test.notices)
    save(test, output)
    for key in replaced:
        say(f"{key} was another test's key. That is kept, with .old in its name, for its answers.")
    page = output.paths[0]
    say(f"Send listeners {page} alone. Keep {key_path(page)} to yourself: it says which are real.")
    say("When their answers come back: bagana listen --answers FILE...")


def _pool(paths: list[Path], options: dict[str, Any], output: Output) -> None:
    for name in options:
        flag = name.replace("_", "-")
        raise InputError(f"--{flag} is for making a test. Leave it out with --answers.")
    check_outputs(PooledAnswers, output.paths, output.force, [p for p in paths if not p.is_dir()])
    result = listening.pool_answers(paths)
    tell(result.skipped, "Skipped")
    show(result, _lines(result), output)
    tell(result.notices)
    save(result, output)


def _row(name: str, figure: Estimate, shape: str) -> str:
    ends = "none" if figure.low is None else f"{figure.low:{shape}} to {figure.high:{shape}}"
    return f"{name:<28}{figure.value:>6{shape}}   {ends}"


def _lines(result: PooledAnswers) -> Iterator[str]:
    listeners, pairs = count_text(result.listeners, "listener"), count_text(result.pairs, "pair")
    yield f"{count_text(result.answers, 'answer')} from {listeners}, on {pairs}."
    if result.known or result.unanswered:
        known = f"{result.known:,} in which a tune was known"
        yield f"Left out: {known}, and {result.unanswered:,} unanswered."
    yield from ("", f"{'':<37}95% interval")
    yield _row("Told apart (guessing: 50%)", result.told_apart, ".0%")
    yield _row("Liking of real tunes, 1 to 5", result.real_liking, ".2f")
    yield _row("Liking of new tunes", result.new_liking, ".2f")
    yield _row("Real less new", result.liking_gap, ".2f")
    yield from ("", result.verdict)
