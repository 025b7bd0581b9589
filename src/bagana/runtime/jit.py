"""Declares, caches and loads the numba kernels of every package.

Python calls a `@kernel`; a kernel calls `@jitable` functions, in any file. With the environment
variable NUMBA_DISABLE_JIT=1 both run as plain Python, where a debugger can follow them.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import is_jitted, register_jitable

from bagana.runtime.progress import COMPILING, OnProgress, Progress, quiet
from bagana.runtime.threads import compiling, has_searched

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])
# Division by zero gives inf or NaN, as in numpy, so that no division needs a check.
_njit: Any = partial(numba.njit, nogil=True, error_model="numpy")
_register: Any = partial(register_jitable, error_model="numpy")


def jitable(function: F) -> F:
    """A function that kernels may call. Called from Python, it is plain Python."""
    return cast(F, _register()(function))


def inlined(function: F) -> F:
    """A jitable function that is always inlined, for short or very hot code."""
    return cast(F, _register(forceinline=True)(function))


def vectorised(function: F) -> F:
    """A jitable function that may reorder sums and minima for SIMD. Its data must have no NaN."""
    return cast(F, _register(fastmath={"reassoc", "nnan", "nsz", "contract"})(function))


class Kernel(Generic[P, R]):
    """A function that is compiled once, and cached if any folder is writable.

    It releases the GIL. Call it with the same types of arguments every time.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self._function, self._lock = function, Lock()
        self._loaded: Callable[P, R] | None = None
        # numba invalidates its cache only when the function's own file changes. It names cache
        # files after the function, so a digest of the imported sources goes into that name.
        sources = b"".join(_sources(sys.modules[function.__module__], set()))
        self._digest = hashlib.sha256(numba.__version__.encode() + sources).hexdigest()[:16]
        function.__qualname__ += f"_{self._digest}"
        try:
            self._compiled = _njit(function, cache=True)
        except RuntimeError:  # No folder is writable.
            self._compiled = _njit(function)
        if not is_jitted(self._compiled):  # Compiled code lets integers wrap round in silence.
            self._compiled = self._loaded = np.errstate(all="ignore")(function)

    def load(self, progress: OnProgress, /, *args: P.args, **kwargs: P.kwargs) -> Callable[P, R]:
        """Compile or load a search's kernel for these arguments, telling `progress` of a compile.

        The returned function skips type dispatch, so it is faster to call than the kernel, but it
        must be given exactly the same types.
        """
        loaded = self._load(progress, args)
        has_searched.set()
        return loaded

    def _load(self, progress: OnProgress, args: tuple[object, ...]) -> Callable[P, R]:
        with self._lock:
            if self._loaded is None:
                listener = _CompileListener(progress)
                try:
                    with event.install_listener("numba:compile", listener):
                        self._loaded = self._compile(tuple(map(numba.typeof, args)))
                finally:
                    compiling.discard(listener)
            return self._loaded

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        self._load(quiet, args)
        return cast(R, self._compiled(*args, **kwargs))

    def _compile(self, types: tuple[object, ...]) -> Callable[P, R]:
        try:
            self._compiled.compile(types)
        except (OSError, EOFError, pickle.UnpicklingError):  # A full disk, or a damaged file.
            self._delete_cached(keep=None)
            if not self._compiled.signatures:
                self._compiled = _njit(self._function)
        if self._compiled.stats.cache_misses:
            self._delete_cached(keep=self._digest)
        return cast(Callable[P, R], self._compiled.compile(types))

    def _delete_cached(self, keep: str | None) -> None:
        folder, module = self._compiled.stats.cache_path, self._function.__module__
        pattern = f"{module.rpartition('.')[2]}.{self._function.__name__}_{'[0-9a-f]' * 16}-*.nb?"
        for file in Path(folder).glob(pattern) if folder else ():
            if keep is None or keep not in file.name:
                with suppress(OSError):
                    file.unlink()


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """A function that Python calls, and that numba compiles. Kernels cannot call each other."""
    return Kernel(function)


def _sources(module: ModuleType, seen: set[ModuleType]) -> Iterator[bytes]:
    """The source and constants of a module, and of all that it imports from the same project."""
    seen.add(module)
    yield Path(inspect.getfile(module)).read_bytes()
    project = module.__name__.partition(".")[0]
    for name, value in sorted(vars(module).items()):
        if name.lstrip("_").isupper() and isinstance(value, int | float | str | tuple | np.ndarray):
            yield value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode()
        home = value if inspect.ismodule(value) else inspect.getmodule(value)
        if home and home not in seen and home.__name__.partition(".")[0] == project:
            yield from _sources(home, seen)


class _CompileListener(event.Listener):
    def __init__(self, progress: OnProgress) -> None:
        self.progress = progress

    def on_start(self, _: object) -> None:
        compiling.add(self)
        progress, self.progress = self.progress, quiet
        progress(Progress(COMPILING))

    def on_end(self, _: object) -> None:
        pass
