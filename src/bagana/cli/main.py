"""The `bagana` command."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from bagana.cli import compare, compose, edit, inspect, listen, predict, train
from bagana.cli.common import say, silence
from bagana.core.errors import BaganaError
from bagana.core.version import VERSION
from bagana.requests.keywords import Keyword, keywords
from bagana.requests.options import GenerateOptions
from bagana.runtime.threads import wait_unless_compiling

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (
    compose.generate,
    edit.edit,
    compose.score,
    compose.solve,
    compare.compare,
    compose.sample,
    inspect.inspect,
    train.train,
    predict.predict,
    listen.listen,
):
    app.command()(command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print("bagana", VERSION)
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


def _flag_for(option: str | None) -> str:
    """A pointer to the flag that an error is about, if it is about one."""
    if option is None:
        return ""
    return f" See {keywords(GenerateOptions).get(option, Keyword(option, None, None)).flag}."


def main() -> None:
    """Run the command line. Bad input gets one message and exit status 1."""
    # Importing and compiling make many objects but little garbage. Collecting cost 20% of the time.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Exit by an exception, so that half-written temporary files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        _run()
    except SystemExit as ending:
        # Python would wait for a compile on another thread, whose result nobody wants now.
        if not wait_unless_compiling():
            with suppress(OSError):
                sys.stdout.flush()
            os._exit(ending.code if isinstance(ending.code, int) else 0)
        raise
    finally:
        # Skip the garbage collection at exit too.
        gc.freeze()


def _run() -> None:
    try:
        app(prog_name="bagana")
    except BaganaError as error:
        say(f"Error: {error}{_flag_for(error.option)}")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.filename or 'The output cannot be written'}: {error.strerror}.")
        silence(sys.stdout)
        sys.exit(1)
    except MemoryError:
        say("Error: Out of memory. Try a shorter form, fewer pieces or fewer tunes.")
        sys.exit(1)
