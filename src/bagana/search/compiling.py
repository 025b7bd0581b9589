"""How the kernels and their parts are compiled and cached.

This leans on numba's internals, to cut a third off the one compile and off every later start.
"""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, codegen, compiler, event

from bagana.core.progress import COMPILING, OnProgress, Progress

F = TypeVar("F", bound=Callable[..., Any])
Kernel = Callable[..., None]
_numba: Any = numba
_Library: Any = codegen.JITCodeLibrary
_Compiler: Any = compiler.Compiler
_FunctionCache: Any = caching.FunctionCache

# Kernels never allocate, so they need no reference counting, which would dominate a move's time.
_njit = partial(_numba.njit, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)


class _LinkOnly(_Library):  # type: ignore[misc]
    """Code that is optimised and made native only as a part of the kernel that links it in."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PartCompiler(_Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.flags.no_compile = True
        self.state.library = _LinkOnly(self.state.targetctx.codegen(), function.__name__)
        result = super().compile_extra(function)
        # numba knows a callee by its entry point, which must be a built-in but is never called.
        handle = object().__sizeof__
        result.target_context.insert_user_function(handle, result.fndesc, [result.library])
        return result._replace(entry_point=handle)


def _part(function: F, **options: object) -> F:
    options |= {"no_cpython_wrapper": True, "pipeline_class": _PartCompiler}
    dispatcher = _njit(**options)(function)
    # numba would compile it again for each constant that it is called with.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, keywords: template(
        tuple(map(_numba.types.unliteral, arguments)), keywords
    )
    return cast(F, dispatcher)


def part(function: F) -> F:
    """A function that only kernels may call."""
    return _part(function)


def inlined(function: F) -> F:
    """A part that is too short, or called too often, to pay for the call."""
    return _part(function, forceinline=True)


def reordered(function: F) -> F:
    """A part that may take its sums and minima in any order, which lets those loops vectorise."""
    return _part(function, fastmath={"reassoc", "nnan", "nsz", "contract"})


class _Cache(_FunctionCache):  # type: ignore[misc]
    """numba's cache, made to watch every file here, to load sooner, and never to stop a run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        sources = (file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
        self._cache_file._source_stamp = zlib.crc32(b"".join(sources))

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # numba would first import all that it can compile, SciPy included. Kernels call none of it.
        try:
            return self._load_overload(signature, target_context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, data)


def kernel(function: F) -> F:
    """A function that Python calls: compiled once, and cached if any folder is writable.

    Its last parameter is the work at which to return, and it does nothing if that is negative.
    """
    dispatcher = _njit(nogil=True)(function)
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)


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
