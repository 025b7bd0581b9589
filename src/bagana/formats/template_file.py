"""Template files: TOML that a person can write and edit."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from bagana.core.errors import InputError, unknown
from bagana.core.music.form import Form
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre, Rhythm, parse_rhythm, plain_rhythm, rhythm_text
from bagana.core.music.symbols import (
    Symbol,
    degree_in,
    plain_symbol,
    spelled,
    split_symbols,
    to_json,
)
from bagana.core.music.template import Pin, Template
from bagana.formats.decoding import decode, read_bytes

FORMAT, VERSION = "bagana-template", 1
_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "format": ((str,), "text in quotes"),
    "version": ((int,), "a whole number"),
    "title": ((str,), "text in quotes"),
    "stand_in": ((str,), "text in quotes"),
    "pattern": ((str,), "text in quotes"),
    "lengths": ((dict, str), "a table, with a line such as A = 6 for each segment"),
    "rhythm": ((dict, str, list), "lengths in quotes, or a table of them by segment"),
    "metre": ((str,), 'text in quotes, such as "4/4"'),
    "tempo": ((int, float), "a number"),
    "key": ((str,), 'text in quotes, such as "D4 major"'),
    "melody": ((str, list), "notes in quotes"),
    "pins": ((dict,), "a table, with lines such as first = 4"),
}


def _checked(table: Mapping[str, Any]) -> dict[str, Any]:
    entries = {name.lower().replace("meter", "metre"): value for name, value in table.items()}
    if len(entries) < len(table):
        raise InputError("A setting is given twice, in different spellings. Keep one.")
    if entries.get("format", FORMAT) != FORMAT:
        raise InputError(f"This is not a template: its format is {entries['format']!r}.")
    if str(entries.get("version", VERSION)) != str(VERSION):
        raise InputError(
            f"This template has format version {entries['version']!r}, and this bagana reads "
            f"version {VERSION}. If a newer bagana wrote it, upgrade."
        )
    for name, value in entries.items():
        if name not in _KINDS:
            raise unknown("setting", name, _KINDS)
        if type(value) not in _KINDS[name][0]:
            raise InputError(f"{name} must be {_KINDS[name][1]}.")
    for name in ("pattern", "lengths"):
        if name not in entries:
            raise InputError(f"A template needs {name}: {_KINDS[name][1]}.")
    return entries


def _row(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def _form(entries: Mapping[str, Any]) -> Form:
    lengths = entries["lengths"]
    for name, length in lengths.items() if isinstance(lengths, dict) else ():
        if type(length) is not int:
            raise InputError(
                f"The length of {name} must be a whole number. If {name} is a setting, "
                "move it above the first [table]."
            )
    return Form.parse(entries["pattern"], lengths)


def _rhythm(given: object, form: Form, metre: Metre) -> Rhythm:
    if given is None:
        return plain_rhythm((len(notes) for _, notes in form.spans), metre)
    if not isinstance(given, dict):
        return parse_rhythm(_row(given), metre)
    for name, length in form.lengths:
        if name not in given:
            raise InputError(f"Segment {name} has no rhythm. Give one for each segment.")
        if (count := len(parse_rhythm(_row(given[name]), metre))) != length:
            raise InputError(f"The rhythm of {name} has {count} notes, but its length is {length}.")
    for name in given:
        form.segment(name)
    return parse_rhythm(" || ".join(_row(given[use.name]) for use, _ in form.spans), metre)


def _pins(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """TOML reads an unquoted `A.3 = 5` as a table within a table."""
    for place, value in table.items():
        if isinstance(value, dict):
            yield from _pins(value, f"{prefix}{place}.")
        else:
            yield prefix + place, str(value)


def template_from_table(table: Mapping[str, Any], title: str = "Untitled") -> Template:
    """The template that a parsed TOML or JSON table describes."""
    entries = _checked(table)
    form = _form(entries)
    key = Key.parse(entries["key"]) if "key" in entries else None

    def symbol(text: str) -> Symbol:
        return degree_in(key, text) if key else plain_symbol(text)

    melody = entries.get("melody")
    return Template(
        title=entries.get("title", title),
        form=form,
        rhythm=_rhythm(entries.get("rhythm"), form, Metre.parse(entries.get("metre", "4/4"))),
        tempo=entries.get("tempo", 100),
        key=key,
        pins=tuple(Pin(form.locate(at), symbol(s)) for at, s in _pins(entries.get("pins", {}))),
        melody=None if melody is None else tuple(map(symbol, split_symbols(_row(melody)))),
        stand_in=entries.get("stand_in", ""),
    )


def template_to_table(template: Template) -> dict[str, Any]:
    """The inverse of `template_from_table`. A pitched template's notes go by their names."""
    key, form = template.key, template.form

    def name(symbol: Symbol) -> int | str:
        return str(key.pitch(degree_in(key, symbol))) if key else to_json(symbol)

    table = {
        "format": FORMAT,
        "version": VERSION,
        "title": template.title,
        "stand_in": template.stand_in,
        "pattern": str(form),
        "key": key and f"{key.tonic} {key.mode}",
        "metre": str(template.rhythm[0].metre),
        "tempo": template.tempo,
        "rhythm": rhythm_text(template.rhythm),
        "melody": template.melody and spelled([name(note) for note in template.melody]),
        "lengths": {use.name: len(notes) for use, notes in form.spans},
        "pins": {str(pin.note + 1): name(pin.symbol) for pin in template.pins},
    }
    return {entry: value for entry, value in table.items() if value or entry == "title"}


def template_from_text(text: str, title: str = "Untitled") -> Template:
    """Read a template file's text. `title` serves if the file gives none."""
    try:
        return template_from_table(tomllib.loads(text), title)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'This is not valid TOML: {error}. Put text in straight quotes ("), '
            "and start comments with #."
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("A value is far too long or too deeply nested for a template.") from None


def template_text(template: Template) -> str:
    """A template as a file to edit."""
    import tomli_w

    return tomli_w.dumps(template_to_table(template))


def load_template(path: Path) -> Template:
    """Read a template file."""
    data = read_bytes(path)
    try:
        return template_from_text(decode(data), path.stem)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
