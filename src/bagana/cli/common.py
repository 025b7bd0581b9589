"""Printing, progress and writing, as every command does them."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any

from bagana.api.files import Writable, write
from bagana.core.progress import COMPILING, OnProgress, Progress
from bagana.core.tune import Notice
from bagana.formats.result_json import json_text
from bagana.formats.safe_text import one_line

_NOTICES_SHOWN = 12
_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_LINES = 5.0


def say(text: str) -> None:
    """Lines for the user on standard error, with any control characters taken out."""
    for line in text.split("\n"):
        indent = " " * (len(line) - len(line.lstrip(" ")))
        print(indent + one_line(line), file=sys.stderr)


def tell(notices: Iterable[Notice], label: str = "Note") -> None:
    """Notices on standard error; of many, the first few."""
    notices = list(notices)
    for notice in notices[:_NOTICES_SHOWN]:
        say(f"{label}: {one_line(notice)}")
    if len(notices) > _NOTICES_SHOWN:
        say(f"{label}: and {len(notices) - _NOTICES_SHOWN} more; --json lists them all.")


def print_json(document: Mapping[str, Any]) -> None:
    """The one object that `--json` puts on standard output."""
    sys.stdout.write(json_text(document))


def save(value: Writable, paths: Iterable[Path] | None, force: bool) -> None:
    """Write the outputs and say so."""
    written = write(value, *paths or (), force=force)
    if written:
        names = written if len(written) < 10 else [*written[:2], "...", written[-1]]
        say(f"Wrote {one_line(', '.join(map(str, names)))}")


@contextmanager
def showing_progress() -> Iterator[OnProgress]:
    """A listener that shows work once it has gone on for a while: a bar, or lines in a log."""
    due, lock = monotonic() + _QUIET_SECONDS, Lock()
    bars: list[Any] = []

    def show(step: Progress) -> None:
        nonlocal due
        with lock:
            if step.task == COMPILING:
                say(f"{COMPILING}...")
            elif monotonic() < due:
                return
            elif sys.stderr.isatty():
                if not bars:
                    bars.append(stack.enter_context(_bar()))
                total = None if step.fraction is None else 1
                text = one_line(f"{step.task} {step.detail}")
                bars[0].update(0, description=text, total=total, completed=step.fraction or 0)
            else:
                share = "" if step.fraction is None else f" {step.fraction:.0%}"
                say(f"{step.task}{share} {step.detail}")
                due = monotonic() + _SECONDS_BETWEEN_LINES

    with ExitStack() as stack:
        yield show


def _bar() -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    bar.add_task("", total=None)
    return bar
