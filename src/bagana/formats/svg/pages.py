"""Draws pages of music, here or in other processes: verovio holds the GIL, so threads lose."""

import os
import pickle
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from subprocess import DEVNULL, PIPE, Popen
from threading import local

from attrs import frozen

from bagana.formats.svg.flatten import FlatLine, LineFlattener
from bagana.formats.svg.toolkit import rendered
from bagana.runtime.threads import cores

# Less MusicXML than this, which is about 2,000 notes, is drawn before processes would repay us.
_WORTH_PROCESSES = 400_000
# More would only wait for their pages to be written.
_MOST_PROCESSES = 4
# The package's own module is left unrun, since it imports all the rest.
_SERVE = f"""
import importlib.util, sys
sys.modules["bagana"] = importlib.util.module_from_spec(importlib.util.find_spec("bagana"))
from {__name__} import serve
serve()
"""


@frozen
class MusicPage:
    """MusicXML to draw. Its last line is spread to the margin if it fills the share `justified`."""

    musicxml: str
    width: int
    staff_spacing: int
    justified: float


@frozen
class DrawnPage:
    """A page's lines, and the glyphs that they refer to."""

    lines: tuple[FlatLine, ...]
    glyphs: tuple[str, ...]


def drawn(page: MusicPage) -> DrawnPage:
    options = {"pageWidth": page.width, "spacingStaff": page.staff_spacing}
    root, outlines = rendered(page.musicxml, {**options, "minLastJustification": page.justified})
    glyphs: dict[str, str] = {}
    lines = []
    for system in root[-1].iterfind("g/g[@class='system']"):
        flat = LineFlattener(outlines, glyphs)
        flat.add(system)
        lines.append(flat.line())
    return DrawnPage(tuple(lines), tuple(glyphs.values()))


def serve() -> None:
    """Draw the pages that arrive on standard input, until this process is ended or that closes."""
    while True:
        pickle.dump(drawn(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()


class Press(ExitStack):
    """Takes pages to draw. Once there are many, other processes draw them while the caller goes on.

    Whatever those fail at is drawn here, so that any error is raised here. Leaving ends them.
    """

    def __init__(self) -> None:
        super().__init__()
        self._pages: list[MusicPage] = []
        self._sent: list[Future[DrawnPage]] = []
        self._size = 0
        self._thread = local()
        self._processes = self.enter_context(ExitStack())
        self._threads = ThreadPoolExecutor(min(cores(), _MOST_PROCESSES))
        self.callback(self._threads.shutdown, cancel_futures=True)

    def order(self, page: MusicPage) -> Callable[[], DrawnPage]:
        """A function that waits for the drawn page. Order all pages before calling any."""
        place = len(self._pages)
        self._pages.append(page)
        self._size += len(page.musicxml)
        if self._size > _WORTH_PROCESSES and cores() > 1:
            unsent = self._pages[len(self._sent) :]
            self._sent += [self._threads.submit(self._drawn_apart, each) for each in unsent]
        return lambda: self._collected(place)

    def _collected(self, place: int) -> DrawnPage:
        if self._sent and not self._sent[place].exception():
            return self._sent[place].result()
        return drawn(self._pages[place])

    def _drawn_apart(self, page: MusicPage) -> DrawnPage:
        if not hasattr(self._thread, "process"):
            self._thread.process = self._started()
        pickle.dump(page, self._thread.process.stdin)
        self._thread.process.stdin.flush()
        result: DrawnPage = pickle.load(self._thread.process.stdout)
        return result

    def _started(self) -> Popen[bytes]:
        # Not `multiprocessing`: it would run the user's script again, or fork beside threads.
        command = [sys.executable, "-P", "-c", _SERVE]
        env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=env)
        # Closing the pipe to a process that has died is an error.
        self._processes.enter_context(suppress(OSError))
        self._processes.enter_context(process)
        self._processes.callback(process.kill)
        return process
