"""Versioned JSON files that a person can read: laid out a row a line, and checked on reading."""

import json
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

from attrs import frozen

from bagana.core.errors import InputError, pointing_at, unknown

TOO_DEEP = "A value is far too long or too deeply nested."
_LARGEST = 2**53
_T = TypeVar("_T")


def document_text(kind: str, version: int, content: Mapping[str, object]) -> str:
    """A document's text. Keys whose value is None are left out."""
    present = {key: value for key, value in content.items() if value is not None}
    return _laid_out({"format": kind, "version": version, **present}, "") + "\n"


def parsed_toml(text: str) -> dict[str, Any]:
    """The table in a TOML file that a person wrote."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'This is not valid TOML: {error}. Put text in straight quotes ("), '
            "and start comments with #."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(TOO_DEEP) from None


def _laid_out(value: object, indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = (f"{inner}{_line(key)}: {_laid_out(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], list | dict):
        return "[\n" + ",\n".join(inner + _line(item) for item in value) + f"\n{indent}]"
    return _line(value)


_line = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


@frozen
class Entry:
    """A JSON value, and its path in the document for error messages."""

    value: Any
    place: str = ""

    def refuse(self, wanted: str) -> NoReturn:
        """Raise an error that says what should have been here."""
        kinds: dict[type, str] = {list: "a list", dict: "an object"}
        found = kinds.get(type(self.value)) or json.dumps(self.value)
        raise InputError(f"{self.place or 'The file'} must be {wanted}, but is {found[:40]}.")

    def entries(self) -> dict[str, "Entry"]:
        """An object's entries."""
        if not isinstance(self.value, dict):
            self.refuse("an object in braces")
        prefix = self.place and f"{self.place}."
        return {key: Entry(item, prefix + repr(key)[1:-1]) for key, item in self.value.items()}

    def fields(
        self, required: tuple[str, ...], optional: tuple[str, ...] = ()
    ) -> dict[str, "Entry"]:
        """An object's entries under known keys. A null counts as left out."""
        entries = {key: entry for key, entry in self.entries().items() if entry.value is not None}
        where = self.place and f" in {self.place}"
        for key in entries:
            if key not in required + optional:
                raise unknown(f"key{where}:", key, required + optional)
        for key in required:
            if key not in entries:
                raise InputError(f'The key "{key}" is missing{where}. Add it.')
        return entries

    def items(self) -> list["Entry"]:
        """A list's items, which messages count from 1."""
        if not isinstance(self.value, list):
            self.refuse("a list in brackets")
        return [Entry(item, f"{self.place}[{i}]") for i, item in enumerate(self.value, 1)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            self.refuse("text in quotes")
        return self.value

    def parsed(self, parse: Callable[[str], _T]) -> _T:
        """This text, parsed, with its path put before any error."""
        text = self.text()
        with within(self.place):
            return parse(text)

    def whole(self, least: int = 0) -> int:
        if type(self.value) is not int or not least <= self.value < _LARGEST:
            self.refuse(f"a whole number, {least} or more")
        return self.value

    def number(self, least: float = 0, most: float = _LARGEST) -> float:
        if type(self.value) not in (int, float) or not least <= self.value <= most:
            is_bounded = most < _LARGEST
            self.refuse(f"a number from {least} to {most}" if is_bounded else "a number, 0 or more")
        return float(self.value)


@contextmanager
def within(place: object) -> Iterator[None]:
    """Prefix the message of any `InputError` raised inside with a place."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    table: dict[str, object] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"The key {key!r} is given twice. Keep one.")
        table[key] = value
    return table


def read_document(
    text: str,
    kind: str,
    version: int,
    fix: str = "`bagana train` writes one.",
    again: str = "train again",
) -> tuple[int, Entry]:
    """Parse a document, and return its version and its other keys. Newer versions are refused.

    For messages, `fix` says where such a file comes from, and `again` how to replace a bad one.
    """
    text = text.removeprefix("\ufeff")
    try:
        content = json.loads(text, object_pairs_hook=_without_repeats)
        # JSON can spell half of a surrogate pair, which no output could hold.
        json.dumps(content, ensure_ascii=False).encode()
    except InputError:
        raise
    except UnicodeEncodeError:
        raise InputError(
            "A text holds half of a character (\\ud800 to \\udfff). Remove it."
        ) from None
    except json.JSONDecodeError as error:
        if kind not in text:
            raise InputError(f"This is not a {kind} file, which is JSON. {fix}") from None
        raise InputError(
            f"The JSON is damaged or cut short at line {error.lineno}, column {error.colno} "
            f"({error.msg.removesuffix(' at')}). Mend it, or {again}.\n"
            + pointing_at(text, error.pos)
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"This is not a {kind} file: a value is too deep or long. {fix}") from None
    found = content.pop("format", None) if isinstance(content, dict) else None
    if found != kind:
        other = f"its format is {found[:40]!r}" if isinstance(found, str) else 'it has no "format"'
        raise InputError(f"This is not a {kind} file: {other}. {fix}")
    saved = Entry(content.pop("version", None), "version").whole(1)
    if saved > version:
        raise InputError(
            f"This {kind} file is version {saved}, and this bagana reads up to version {version}. "
            f"Upgrade bagana, or {again}."
        )
    return saved, Entry(content)
