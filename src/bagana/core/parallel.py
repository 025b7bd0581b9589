"""Runs searches side by side. Kernels release the interpreter's lock, so threads use every core."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event, current_thread
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_THREADS = "bagana-search"


def cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def each(work: Callable[[T], R], items: Sequence[T], cancel: Event) -> list[R]:
    """The results in order, from every core.

    Ctrl-C sets `cancel`, for the work under way to see; items not yet begun then give no result.
    """
    if len(items) == 1 or current_thread().name.startswith(_THREADS):
        return [work(item) for item in items if not cancel.is_set()]
    with ThreadPoolExecutor(cores(), _THREADS) as pool:
        futures = [pool.submit(lambda i: [] if cancel.is_set() else [work(i)], i) for i in items]
        try:
            for future in futures:
                future.result()
        except KeyboardInterrupt:
            cancel.set()
        except BaseException:
            cancel.set()
            raise
    return [result for future in futures for result in future.result()]
