"""How the kernels and their parts are compiled and cached."""

import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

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


def kernel(function: F) -> F:
    """A function that Python calls: compiled once, and cached if any folder is writable."""
    try:
        return cast(F, _njit(cache=True, nogil=True)(function))
    except RuntimeError:
        return cast(F, _njit(nogil=True)(function))


def source_digest() -> int:
    """Changes with any file of this package. numba's cache watches only a kernel's own."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return zlib.crc32(b"".join(file.read_bytes() for file in files))
