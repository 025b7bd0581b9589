"""Runs work on every core, and is the one place where Ctrl-C becomes a request to stop.

Long work polls a `threading.Event` named `cancel`, and returns its best result so far once that is
set. Kernels release the GIL, so threads run them in parallel.
"""

import os
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Event, current_thread
from threading import enumerate as all_threads
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_WORKER, _SINGLE = "bagana-worker", "bagana-lone"
# On Windows, Ctrl-C cannot interrupt a wait that has no time limit.
_POLL_SECONDS = 0.1
# The kernels that are being compiled. That takes many seconds, and cannot be asked to stop.
compiling: set[object] = set()
# Set once a search's kernel is loaded. Until then there is no best result to wait for.
has_searched = Event()


def cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def watch(futures: Collection[Future[R]], cancel: Event, take: Callable[[Future[R]], None]) -> None:
    """Pass each future to `take` as it finishes. Setting `cancel` drops those not yet started.

    The first Ctrl-C only sets `cancel`. A second one, one during a compile, or any error is raised
    at once. So is the first, when a compile begins after it and nothing has been found yet.
    """
    waiting, is_interrupted = set(futures), False
    while waiting:
        try:
            if is_interrupted and compiling and not has_searched.is_set():
                raise KeyboardInterrupt
            if cancel.is_set():
                waiting = {future for future in waiting if not future.cancel()}
            for future in wait(waiting, _POLL_SECONDS, FIRST_COMPLETED).done:
                take(future)
                waiting.remove(future)
        except BaseException as stop:
            was_asked, is_interrupted = cancel.is_set(), True
            if not isinstance(stop, Exception):
                cancel.set()
            if was_asked or compiling or not isinstance(stop, KeyboardInterrupt):
                for future in waiting:
                    future.cancel()
                raise


def wait_unless_compiling() -> bool:
    """Wait for the pools' threads to end. Gives up, with False, as soon as a compile is running."""
    for thread in all_threads():
        while thread.name.startswith((_WORKER, _SINGLE)) and thread.is_alive() and not compiling:
            thread.join(_POLL_SECONDS)
    return not compiling


def workers(spare: int = 0) -> ThreadPoolExecutor:
    """A pool with a thread per core plus `spare`. Inside it, `parallel_map` runs serially."""
    return ThreadPoolExecutor(cores() + spare, _WORKER)


def parallel_map(
    work: Callable[[T], R], items: Sequence[T], cancel: Event, spare: int = 0
) -> list[R]:
    """Map `work` over the items in parallel. Items not started before `cancel` are left out."""
    name = current_thread().name
    if name.startswith(_WORKER) or (name.startswith(_SINGLE) and len(items) == 1):
        return [work(item) for item in items if not cancel.is_set()]
    results: dict[int, R] = {}
    # A single item runs outside the worker pool, so that its own calls can use every core.
    pool = workers(spare) if len(items) > 1 else ThreadPoolExecutor(1, _SINGLE)
    try:
        places = {pool.submit(work, item): i for i, item in enumerate(items) if not cancel.is_set()}
        watch(places, cancel, lambda future: results.update({places[future]: future.result()}))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return [results[place] for place in sorted(results)]


def map_or_interrupt(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Like `parallel_map`, for work whose partial results are useless: Ctrl-C is raised again."""
    cancel = Event()
    results = parallel_map(work, items, cancel)
    if cancel.is_set():
        raise KeyboardInterrupt
    return results
