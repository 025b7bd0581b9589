"""Reads options from type annotations, which give both their checks and their flags."""

import inspect
import os
import typing
from collections.abc import Callable, Iterable, Mapping
from functools import cache, wraps
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, Unpack, cast, get_args, get_origin

import numpy as np
from attrs import frozen

from bagana.core.errors import InputError, unknown
from bagana.formats.music_data import Music21Stream, MusicData, OpenFile, of_open_file, of_stream

F = TypeVar("F", bound=Callable[..., object])


@frozen
class Option:
    """The help for a keyword's flag. `name` is given if the flag is spelled differently."""

    help: str
    metavar: str | None = None
    panel: str | None = None
    name: str = ""
    repeatable: bool = False


@frozen
class Keyword:
    """A parameter of a public function, and its type. With no `option`, it has no flag."""

    name: str
    kind: Any
    option: Option | None
    default: object = None

    @property
    def flag(self) -> str:
        return "--" + ((self.option and self.option.name) or self.name).replace("_", "-")


@cache
def keywords(declared: Callable[..., object]) -> dict[str, Keyword]:
    """The parameters of a function, with its `**options` spread out; or the keys of a TypedDict."""
    given = {} if isinstance(declared, type) else inspect.signature(declared).parameters
    found: dict[str, Keyword] = {}
    for name, hint in typing.get_type_hints(declared, include_extras=True).items():
        if get_origin(hint) is Unpack:
            found = keywords(get_args(hint)[0]) | found
        elif name != "return":
            kind, option = get_args(hint) if get_origin(hint) is Annotated else (hint, None)
            found[name] = Keyword(name, kind, option, given[name].default if given else None)
    return found


def checked(function: F) -> F:
    """Take numpy's numbers and any iterable, and raise `InputError` for an argument of a bad type.

    The check is our own because typeguard and beartype each add 40% or more to the time to import
    bagana, and take True for a number and a dict for a list.
    """
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> object:
        declared = keywords(function)
        for name in options.keys() - declared.keys():
            raise unknown("option", name, declared)
        try:
            bound = signature.bind(*map(_plain, arguments), **_plain(options))
        except TypeError as error:
            raise InputError(f"{function.__name__}: {error}.") from None
        for name, value in bound.arguments.items():
            match signature.parameters[name].kind:
                case inspect.Parameter.VAR_KEYWORD:
                    pairs = list(value.items())
                case inspect.Parameter.VAR_POSITIONAL:
                    pairs = [(name, item) for item in value]
                case _:
                    pairs = [(name, value)]
            for keyword, item in pairs:
                _check(declared[keyword], item)
        return function(*bound.args, **bound.kwargs)

    return cast(F, call)


def _plain(value: Any) -> Any:
    """The value with Python's numbers for numpy's, dicts for mappings and tuples for iterables.

    Bytes, open files and streams become `MusicData`, so that each is read only once.
    """
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, bytes):
        return MusicData(value)
    if isinstance(value, OpenFile):
        return of_open_file(value)
    if isinstance(value, Iterable) and isinstance(value, Music21Stream):
        scores = of_stream(value)
        return scores[0] if len(scores) == 1 else scores
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, os.PathLike):
        return tuple(map(_plain, value))
    return value


def _check(keyword: Keyword, value: object) -> None:
    if not _conforms(value, keyword.kind):
        if isinstance(value, MusicData):
            raise InputError(
                f"{keyword.name} cannot be an open file or data. Give the file's path."
            )
        kinds = dict.fromkeys(_names(keyword.kind))
        raise InputError(f"{keyword.name} cannot be {value!r:.60}. Give {' or '.join(kinds)}.")


def _conforms(value: Any, kind: Any) -> bool:
    """Whether a value that has been through `_plain` is of this type."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return any(_conforms(value, part) for part in parts)
    if origin is Mapping:
        return isinstance(value, dict) and all(all(map(_conforms, p, parts)) for p in value.items())
    if origin is tuple:
        return (
            type(value) is tuple and len(value) == len(parts) and all(map(_conforms, value, parts))
        )
    if origin is not None and issubclass(origin, Iterable):
        return type(value) is tuple and all(_conforms(item, parts[0]) for item in value)
    if kind in (int, float):
        return isinstance(value, int | kind) and not isinstance(value, bool)
    return isinstance(value, origin or kind)


def _names(kind: Any) -> Iterable[str]:
    """The types that an error message lists."""
    origin = get_origin(kind)
    if origin in (Union, UnionType):
        yield from (name for part in get_args(kind) for name in _names(part))
    elif origin not in (None, Mapping) and issubclass(origin, Iterable):
        yield "a list"
    elif kind is not type(None):
        yield (origin or kind).__name__
