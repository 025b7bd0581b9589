"""Runs a comparison's jobs on any executor. Jobs and their results are plain picklable values."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack
from threading import Event
from typing import Any, TypeAlias, TypeVar

from attrs import frozen

from bagana.api.generate import generate
from bagana.api.solve import Solution, solve
from bagana.core.errors import BaganaError, InfeasibleError
from bagana.core.parallel import cores
from bagana.core.problem.piece import Piece
from bagana.core.problem.specification import Specification
from bagana.core.progress import COMPILING, OnProgress, Progress, quiet
from bagana.search.settings import Settings

Job: TypeAlias = Callable[[OnProgress], Any]
K = TypeVar("K", bound=Hashable)
# With more symbols the exact solver still bounds well, but alone it finds poor pieces.
_MOST_SYMBOLS_UNAIDED = 12


@frozen
class Solving:
    """The exact solver. On a small alphabet it takes no hint from the search that it judges."""

    spec: Specification
    time_limit: float
    seed: int

    def __call__(self, progress: OnProgress) -> Solution:
        hint = len(self.spec.style.alphabet) > _MOST_SYMBOLS_UNAIDED
        return solve(
            self.spec, time_limit=self.time_limit, hint=hint, seed=self.seed, progress=progress
        )


@frozen
class Searching:
    """What `generate` gives for each seed; nothing if the hard constraints cannot be met."""

    spec: Specification
    settings: Settings
    seeds: Sequence[int]
    trace: bool = False

    def __call__(self, progress: OnProgress) -> tuple[Piece, ...]:
        pieces = []
        for seed in self.seeds:
            progress(Progress("Searching"))
            try:
                result = generate(
                    self.spec, seed=seed, search=self.settings, trace=self.trace, progress=progress
                )
            except InfeasibleError:
                return ()
            pieces.append(result.piece)
        return tuple(pieces)


def run_jobs(
    jobs: Mapping[K, Job], executor: Executor | None, progress: OnProgress
) -> dict[K, Any]:
    """Each job's result; after Ctrl-C, only of those that had finished."""
    over = Event()

    def listen(step: Progress) -> None:
        if over.is_set():
            raise KeyboardInterrupt
        if step.task == COMPILING:
            progress(step)

    results: dict[K, Any] = {}
    with ExitStack() as stack:
        # Only our own threads can share a listener, and so be stopped in the middle of a job.
        listener = listen if executor is None else quiet
        pool = executor or stack.enter_context(ThreadPoolExecutor(cores()))
        waiting = {}
        try:
            for key, job in jobs.items():
                waiting[pool.submit(job, listener)] = key
            while waiting:
                progress(Progress("Comparing", len(results) / len(jobs)))
                for future in wait(waiting, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    results[waiting.pop(future)] = future.result()
        except KeyboardInterrupt:
            pass
        except BaganaError:
            raise
        except Exception as error:
            raise BaganaError(
                f"A worker failed or was killed, so the comparison is incomplete "
                f"({type(error).__name__}: {error}). If memory ran out, use fewer workers."
            ) from error
        finally:
            over.set()
            for future in waiting:
                future.cancel()
    return results
