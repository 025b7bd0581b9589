"""Instrument files: TOML that a person can write. The built-in instruments are such tables too."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from bagana.core import limits
from bagana.core.errors import InputError, unknown
from bagana.core.music.instrument import Instrument
from bagana.core.music.pitch import Key, Pitch
from bagana.core.tunes.transposing import key_near
from bagana.formats.decoding import decode
from bagana.formats.safe_text import one_line
from bagana.formats.stored.json_document import parsed_toml

VERSION = 1
_BUILT_IN = Path(__file__).parents[2] / "data" / "instruments.toml"
_TEXTS = ("name", "lowest", "highest", "clef", "sound", "partner")
_LISTS = ("notes", "keys")
_C_MAJOR = Key.parse("C")


def _items(name: str, value: object) -> list[str]:
    """A list, or one text with commas between the keys, or spaces between the notes."""
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{name} must be text in quotes.")
    items = [item for text in texts for item in str(text).replace(";", ",").split(",")]
    items = " ".join(items).split() if name == "notes" else items
    return [item.strip() for item in items if item.strip()]


def instrument_from_table(table: Mapping[str, Any], name: str = "instrument") -> Instrument:
    """The instrument that a parsed table describes. `name` serves if it gives none."""
    entries = {entry.lower(): value for entry, value in table.items()}
    if len(entries) < len(table):
        raise InputError("A setting is given twice, in different spellings. Keep one.")
    if entries.pop("version", VERSION) != VERSION:
        raise InputError(f"This bagana reads instruments of version {VERSION}. Upgrade it.")
    for entry, value in entries.items():
        if entry not in (*_TEXTS, *_LISTS):
            raise unknown("setting", entry, (*_TEXTS, *_LISTS))
        if entry in _TEXTS and not isinstance(value, str):
            raise InputError(f"{entry} must be text in quotes.")
    if not entries.keys() >= {"lowest", "highest"}:
        raise InputError('An instrument needs its range, as in lowest = "D4" and highest = "B5".')
    words = {e: entries[e].strip().lower() for e in ("clef", "sound", "partner") if e in entries}
    if "partner" in words and words["partner"] not in _tables():
        raise unknown("partner", words["partner"], _tables())
    return Instrument(
        one_line(entries.get("name", name))[:100] or name,
        Pitch.parse(entries["lowest"]),
        Pitch.parse(entries["highest"]),
        tuple(_items("notes", entries.get("notes", []))),
        tuple(key_near(_C_MAJOR, key) for key in _items("keys", entries.get("keys", []))),
        **words,
    )


def instrument_to_table(instrument: Instrument) -> dict[str, Any]:
    """The inverse of `instrument_from_table`."""
    table = {
        "name": instrument.name,
        "lowest": str(instrument.lowest),
        "highest": str(instrument.highest),
        "notes": " ".join(instrument.notes),
        "keys": [key.with_octave for key in instrument.keys],
        "clef": instrument.clef,
        "sound": instrument.sound,
        "partner": instrument.partner,
    }
    return {entry: value for entry, value in table.items() if value}


def instrument_from_bytes(data: bytes, name: str) -> Instrument:
    limits.SETTING_BYTES.check(len(data))
    return instrument_from_table(parsed_toml(decode(data)), name)


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(_BUILT_IN.read_text("utf-8"))


@cache
def builtin_instruments() -> dict[str, Instrument]:
    return {name: instrument_from_table(table, name) for name, table in _tables().items()}
