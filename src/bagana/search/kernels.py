"""The compiled entry points, and the one way to load them.

Each runs until its walker has done `until` work, and does nothing if that is negative.
"""

from collections.abc import Callable
from typing import Any, cast

from numba.core import event

from bagana.core.progress import COMPILING, OnProgress, Progress
from bagana.search.compiling import kernel
from bagana.search.elimination import draw
from bagana.search.layout import Layout
from bagana.search.reference import by_reference
from bagana.search.scoring import begin, rescore
from bagana.search.settling import SWEEPS, settle
from bagana.search.state import Tables, Walker
from bagana.search.steepest import steepest_step

Kernel = Callable[..., None]


@kernel
def steepest(layout: Layout, walker: Walker, until: int) -> None:
    layout, walker = by_reference(layout), by_reference(walker)
    status = walker.status[0]
    if until < 0:
        return
    if not status.work:
        begin(layout, walker)
    while status.work < until and status.rounds < status.last_round and not status.reached:
        if steepest_step(layout, walker) and status.tracing:
            break


@kernel
def draws(layout: Layout, walker: Walker, tables: Tables, pieces: Any, until: int) -> None:
    """Fill `pieces` from buckets that hold every open note, passing over any with a fault."""
    layout, walker, tables = by_reference(layout), by_reference(walker), by_reference(tables)
    status, notes = walker.status[0], walker.notes
    while status.work < until and status.cursor < len(pieces):
        draw(layout, walker, tables, len(layout.open_notes), 0.0)
        for note in range(len(notes)):
            pieces[status.cursor, note] = notes[note].value
        status.work += 1 + len(notes) // 8
        if status.checking:
            rescore(layout, walker)
        status.cursor += status.reached
        status.rounds += 1


@kernel
def settles(layout: Layout, walker: Walker, bits: Any, until: int) -> None:
    layout, walker = by_reference(layout), by_reference(walker)
    status = walker.status[0]
    if until < 0:
        return
    if not status.work:
        begin(layout, walker)
        rescore(layout, walker)
    while True:
        settle(layout, walker, bits)
        improved = status.tracing and status.best_work == status.work
        if status.reached or status.work >= until or status.rounds >= SWEEPS or improved:
            break


class _Announcer(event.Listener):
    def __init__(self, progress: OnProgress) -> None:
        self.progress, self.has_spoken = progress, False

    def on_start(self, _: object) -> None:
        if not self.has_spoken:
            self.progress(Progress(COMPILING))
        self.has_spoken = True

    def on_end(self, _: object) -> None:
        pass


def load(function: Any, arguments: tuple[object, ...], progress: OnProgress) -> Kernel:
    """Load a kernel from the cache, or compile it and say so.

    What comes back takes only arguments of these types, and does not stop to check them.
    """
    if not function.overloads:
        with event.install_listener("numba:compile", _Announcer(progress)):
            function(*arguments, -1)
    (compiled,) = function.overloads.values()
    return cast(Kernel, compiled.entry_point)
