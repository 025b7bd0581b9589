"""How the kernels and their parts are compiled and cached."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])

# Kernels never allocate, so they need no reference counting, which would dominate a move's time.
_njit: Any = partial(cast(Any, numba.njit), error_model="numpy", _nrt=False, no_cfunc_wrapper=True)


def _for_any_constant(dispatcher: Any) -> Any:
    """numba would compile a function again for each constant that it is called with."""
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: template(
        tuple(map(numba.types.unliteral, args)), kws
    )
    return dispatcher


def part(function: F) -> F:
    """A function that only kernels call."""
    return cast(F, _for_any_constant(_njit(no_cpython_wrapper=True)(function)))


def inlined(function: F) -> F:
    """A part that is called too often to pay for passing its arrays."""
    return cast(F, _for_any_constant(_njit(no_cpython_wrapper=True, forceinline=True)(function)))


def merged(function: F) -> F:
    """A part that calls other parts. numba compiles callees again at each depth of calls."""
    return cast(F, _njit(inline="always")(function))


class _Cache(FunctionCache):
    """numba's cache, made to watch every file here, to load sooner, and never to stop a run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        sources = (file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
        self._cache_file._source_stamp = zlib.crc32(b"".join(sources))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import all that it can compile, SciPy included. Kernels call none of it.
        cache: Any = self
        try:
            return cache._load_overload(sig, target_context)
        except Exception:
            with suppress(OSError):
                cache.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def kernel(function: F) -> F:
    """A function that Python calls: compiled once, and cached if any folder is writable."""
    dispatcher = _njit(nogil=True)(function)
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)
