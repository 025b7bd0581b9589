"""The `bagana` command."""

import gc
import io
import sys
from typing import Annotated

import typer

from bagana.cli import compare, compose, inspect, solve, train
from bagana.cli.common import say
from bagana.core.errors import BaganaError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (
    compose.generate,
    compose.score,
    solve.solve,
    compare.compare,
    compose.sample,
    inspect.inspect,
    train.train,
):
    app.command()(command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print("bagana", version("bagana"))
        raise typer.Exit


@app.callback()
def _bagana(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Learn a musical style from a few tunes, and compose new ones with real form.

    Start with: bagana generate -o piece.html
    """


def main() -> None:
    """Run the command line. Bad input gets one message and exit status 1."""
    # Importing and compiling make millions of objects and little garbage; looking costs a fifth.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="bagana")
    except BaganaError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        say("Error: Out of memory. Try a shorter form, fewer pieces or fewer tunes.")
        sys.exit(1)
    finally:
        # Nor need they be looked through on the way out.
        gc.freeze()
