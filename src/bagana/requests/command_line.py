"""Options as the words of a command line, so that a piece can say how to make it again."""

import os
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from bagana.core.music.instrument import Instrument
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.core.music.rhythm import Metre
from bagana.core.music.symbols import Tuning
from bagana.core.tunes.tune import Tune
from bagana.formats.safe_text import one_line
from bagana.formats.stored.builtin import STYLES, builtin_style
from bagana.formats.stored.instrument_file import builtin_instruments
from bagana.models.style import Style
from bagana.requests.collections import named
from bagana.requests.keywords import Keyword, Option
from bagana.requests.options import Learned
from bagana.requests.sources import paths_among

_TYPED_AS_SHOWN = int | float | Degree | Pitch | Key | Metre


def arguments(given: Mapping[str, object], declared: Mapping[str, Keyword]) -> str:
    """The options that are not at their defaults, quoted for a shell."""
    return shlex.join(
        word
        for name, keyword in declared.items()
        if keyword.option and given.get(name) is not None and given[name] != keyword.default
        for word in _words(keyword, given[name])
    )


def flags(**values: object) -> str:
    """The same for a run's own keywords, each of which has a flag of its name. None is left out."""
    plain = {name: Keyword(name, object, Option("")) for name in values}
    return arguments(values, plain)


def _words(keyword: Keyword, value: object) -> Iterator[str]:
    if isinstance(value, bool):
        if value:
            yield keyword.flag
        return
    repeats = keyword.option and keyword.option.repeatable and isinstance(value, tuple)
    for item in value if repeats and isinstance(value, tuple) else [value]:
        yield from (keyword.flag, one_line(typed(item, keyword.name)))


def typed(value: object, name: str) -> str:
    """A value as it is typed. One that lives only in Python gets a name in angle brackets."""
    match value:
        case str() | os.PathLike():
            files = paths_among(value)
            return portable(files[0]) if files and files[0].is_absolute() else os.fspath(value)
        case Style(file=Path() as file) | Tune(file=Path() as file):
            return portable(file)
        case Style() if value is builtin_style():
            return STYLES[0]
        case Learned():
            return typed(value.style, name)
        case Tuning():
            return str(value)
        case Instrument() if value in builtin_instruments().values():
            return value.name
        case dict():
            return ",".join(f"{key}={item}" for key, item in value.items())
        case tuple():
            return " ".join(typed(item, name) for item in value)
    return str(value) if isinstance(value, _TYPED_AS_SHOWN) else f"<the {name} from Python>"


def portable(path: Path) -> str:
    """A path relative to the working folder; only its name, if that would show the user's name."""
    if not path.is_absolute():
        return path.as_posix()
    if name := named(path):
        return name
    here, home, there = Path.cwd(), Path.home(), path.parent.resolve() / path.name
    is_private = there.is_relative_to(home) and not here.is_relative_to(home)
    is_far = there.parts[:2] != here.parts[:2]
    return path.name if is_private or is_far else Path(os.path.relpath(there)).as_posix()
