"""Lets kernels pass a NamedTuple of arrays as one pointer.

numba copies such a tuple, seven words an array, at every call and every use of a field. With forty
arrays that slows the short calls, and makes up much of the time to compile.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate

T = TypeVar("T")
_extending: Any = extending
_cgutils: Any = cgutils


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"reference to {target.instance_class.__name__}")


def _model(manager: Any, kind: _Reference) -> Any:
    pointer = manager.lookup(kind.target).get_value_type().as_pointer()
    return _extending.models.PrimitiveModel(manager, kind, pointer)


class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:  # type: ignore[override]
        return kind.target.types[kind.target.fields.index(name)]


def _load_field(context: Any, builder: Any, kind: _Reference, pointer: Any, name: str) -> Any:
    return builder.load(_cgutils.gep_inbounds(builder, pointer, 0, kind.target.fields.index(name)))


def _by_reference(typing_context: Any, value: Any) -> Any:
    def store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _cgutils.alloca_once_value(builder, arguments[0])

    return _Reference(value)(value), store


_extending.register_model(_Reference)(_model)
_extending.infer_getattr(_Fields)
_extending.lower_getattr_generic(_Reference)(_load_field)
by_reference = cast(Callable[[T], T], _extending.intrinsic(_by_reference))
