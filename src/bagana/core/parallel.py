"""Runs work on every core, and is the one place where Ctrl-C becomes a request to stop.

Long work polls a `threading.Event` named `cancel`, and answers it with its best so far. Kernels
release the interpreter's lock, so threads are enough.
"""

import os
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from threading import Event, current_thread
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")
_THREADS = "bagana-worker"
# On Windows, Ctrl-C cannot interrupt a wait that has no time limit.
_POLL_SECONDS = 0.1


def cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def finish(futures: Collection[Future[Any]], cancel: Event) -> None:
    """Wait for every future. Ctrl-C or a failure sets `cancel`, and a second Ctrl-C is raised.

    Once `cancel` is set, futures that have not begun never do.
    """
    waiting = set(futures)
    while waiting:
        try:
            if cancel.is_set():
                waiting = {future for future in waiting if not future.cancel()}
            done, waiting = wait(waiting, _POLL_SECONDS, FIRST_EXCEPTION)
            if any(not future.cancelled() and future.exception() for future in done):
                cancel.set()
        except BaseException as stop:
            was_asked = cancel.is_set()
            cancel.set()
            if was_asked or not isinstance(stop, KeyboardInterrupt):
                raise


def each(work: Callable[[T], R], items: Sequence[T], cancel: Event) -> list[R]:
    """The results in order, from every core. Items not begun when `cancel` is set give none."""
    if current_thread().name.startswith(_THREADS):
        return [work(item) for item in items if not cancel.is_set()]
    # A lone item leaves the other cores to the work that it starts in turn.
    pool = ThreadPoolExecutor(cores(), _THREADS if len(items) > 1 else "bagana")
    try:
        futures = [pool.submit(lambda i: [] if cancel.is_set() else [work(i)], i) for i in items]
        finish(futures, cancel)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return [result for future in futures if not future.cancelled() for result in future.result()]
