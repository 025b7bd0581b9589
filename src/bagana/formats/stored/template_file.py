"""Template files: TOML that a person can write and edit."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from attrs import evolve

from bagana.core.errors import InputError, unknown
from bagana.core.form.form import Form
from bagana.core.form.form_text import form_lines
from bagana.core.music import symbols
from bagana.core.music.instrument import sound_named
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre, Rhythm, Timing, plain_rhythm
from bagana.core.music.rhythm_text import parse_rhythm, rhythm_text
from bagana.core.tunes.annotations import CREDIT_KINDS, Credit, Transposition
from bagana.core.tunes.marks import in_order
from bagana.core.tunes.template import USUAL_TEMPO, Pin, Template
from bagana.formats.decoding import decode, read_bytes
from bagana.formats.stored import template_rows as rows
from bagana.formats.stored.form_table import form_from_table, form_to_table, from_version_1
from bagana.formats.stored.instrument_file import instrument_from_table, instrument_to_table
from bagana.formats.stored.json_document import TOO_DEEP, parsed_toml, within
from bagana.formats.stored.mark_text import mark_text, parse_mark
from bagana.formats.stored.playing_tables import temperament_from_table, temperament_to_table

FORMAT, VERSION = "bagana-template", 3
_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "format": ((str,), "text in quotes"),
    "version": ((int,), "a whole number"),
    "title": ((str,), "text in quotes"),
    "stand_in": ((str,), "text in quotes"),
    "pattern": ((str,), "text in quotes"),
    "repeats": ((list,), 'a list, such as ["5-6 repeat 1-2"]'),
    "lengths": ((dict, str), "a table, with a line such as A = 6 for each segment"),
    "rhythm": ((dict, str, list), "lengths in quotes, or a table of them by segment"),
    "metre": ((str,), 'text in quotes, such as "4/4"'),
    "tempo": ((int, float), "a number"),
    "key": ((str,), 'text in quotes, such as "D4 major"'),
    "melody": ((dict, str, list), "notes in quotes, or a table of them by segment"),
    "chords": ((dict,), 'a table by bar, with lines such as 1 = "G 5:D7"'),
    "words": ((list,), "a list of verses in quotes"),
    "further_verses": ((list,), "a list of lines in quotes"),
    "marks": ((list,), 'a list, such as ["5: ornament trill"]'),
    "credits": ((list,), 'a list, such as ["composer: Anon."]'),
    "transposition": ((list,), "steps and semitones, such as [-1, -2]"),
    "sound": ((str,), 'text in quotes, such as "flute"'),
    "instrument": ((dict,), "a table, as in an instrument's file"),
    "temperament": ((dict,), "a table, with a name and twelve cents"),
    "pins": ((dict,), "a table, with lines such as first = 4"),
}


def _checked(table: Mapping[str, Any]) -> dict[str, Any]:
    entries = {name.lower().replace("meter", "metre"): value for name, value in table.items()}
    if len(entries) < len(table):
        raise InputError("A setting is given twice, in different spellings. Keep one.")
    if entries.get("format", FORMAT) != FORMAT:
        raise InputError(f"This is not a template: its format is {entries['format']!r}.")
    if str(entries.get("version", VERSION)) not in map(str, range(1, VERSION + 1)):
        raise InputError(
            f"This template has format version {entries['version']!r}, and this bagana reads "
            f"up to version {VERSION}. If a newer bagana wrote it, upgrade."
        )
    for name, value in entries.items():
        if name not in _KINDS:
            raise unknown("setting", name, _KINDS)
        if type(value) not in _KINDS[name][0]:
            raise InputError(f"{name} must be {_KINDS[name][1]}.")
    if "pattern" not in entries:
        raise InputError(f"A template needs pattern: {_KINDS['pattern'][1]}.")
    return entries


def _lengths(entries: Mapping[str, Any], metre: Metre) -> str | dict[str, int]:
    """The segments' lengths as given, or else as counted in the rhythm."""
    rhythm = entries.get("rhythm")
    counts = rows.note_counts(rhythm, metre) if isinstance(rhythm, dict) else {}
    lengths: str | dict[str, int] = entries.get("lengths", counts)
    if not lengths:
        raise InputError(f"A template needs lengths: {_KINDS['lengths'][1]}.")
    for name, length in lengths.items() if isinstance(lengths, dict) else ():
        if type(length) is not int:
            raise InputError(
                f"The length of {name} must be a whole number. If {name} is a setting, "
                "move it above the first [table]."
            )
    return lengths


def _check_counts(kind: str, counts: Mapping[str, int], form: Form) -> None:
    for name, length in form.lengths:
        if counts[name] != length:
            raise InputError(
                f"The {kind} of {name} has {counts[name]} notes, but its length is {length}."
            )


@lru_cache(maxsize=8)
def _parsed_rhythm(text: str, metre: str) -> Rhythm:
    """Cached, since the editor saves and reads the tune at each edit, and few change its rhythm."""
    return parse_rhythm(text, Metre.written(metre))


@lru_cache(maxsize=8)
def _spelled_rhythm(identity: int, rhythm: Rhythm) -> str:
    """Cached too, and by identity: equal rhythms may spell their metres differently."""
    return rhythm_text(rhythm)


def _rhythm(given: object, form: Form, metre: Metre) -> Rhythm:
    if given is None:
        return plain_rhythm((len(notes) for _, notes in form.spans), metre)
    if not isinstance(given, dict):
        return _parsed_rhythm(rows.row(given), metre.text)
    ordered = rows.rows_in_order("rhythm", given, form)
    _check_counts("rhythm", rows.note_counts(given, metre), form)
    return parse_rhythm(" || ".join(ordered), metre)


def _from_version_2(timing: Timing) -> Timing:
    """Up to version 2, a leading rest was counted back from its note, in that note's metre."""
    return evolve(timing, bar_lines=tuple(line for line in timing.bar_lines if line.delay > 0))


def _melody(given: object, form: Form) -> list[str]:
    if not isinstance(given, dict):
        return symbols.split_symbols(rows.row(given))
    ordered = rows.rows_in_order("melody", given, form)
    _check_counts(
        "melody", {n: len(symbols.split_symbols(rows.row(v))) for n, v in given.items()}, form
    )
    if any(use.shift for use in form.pattern.uses):
        raise InputError("A pattern that moves a segment needs its melody as one row of notes.")
    return symbols.split_symbols(" ".join(ordered))


def _pins(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """TOML reads an unquoted `A.3 = 5` as a table within a table."""
    for place, value in table.items():
        if isinstance(value, dict):
            yield from _pins(value, f"{prefix}{place}.")
        else:
            yield prefix + place, str(value)


def _credit(line: str) -> Credit:
    name, _, text = line.partition(":")
    for kind in CREDIT_KINDS:
        if kind == name.strip().lower():
            return Credit(kind, text.strip())
    raise unknown("kind of credit", name[:40], CREDIT_KINDS)


def _transposition(given: list[object] | None) -> Transposition | None:
    match given:
        case None:
            return None
        case [int(steps), int(semitones)] if abs(steps) <= 28 and abs(semitones) <= 48:
            return Transposition(steps, semitones)
    raise InputError(f"transposition must be {_KINDS['transposition'][1]}.")


def template_from_table(table: Mapping[str, Any], title: str = "Untitled") -> Template:
    """The template that a parsed TOML or JSON table describes."""
    entries = _checked(table)
    metre = Metre.written(entries.get("metre", "4/4"))
    entries["lengths"] = _lengths(entries, metre)
    typed = Form.parse(entries["pattern"], entries["lengths"])
    rhythm = _rhythm(entries.get("rhythm"), typed, metre)
    if entries.get("version") in (1, 2):
        rhythm = tuple(map(_from_version_2, rhythm))
    form = form_from_table(entries, rhythm)
    key = Key.parse(entries["key"]) if "key" in entries else None

    def symbol(text: str) -> symbols.Symbol:
        return symbols.degree_in(key, text) if key else symbols.plain_symbol(text)

    melody, version = entries.get("melody"), int(entries.get("version", VERSION))
    template = Template(
        title=entries.get("title", title),
        form=form,
        rhythm=rhythm,
        tempo=entries.get("tempo", USUAL_TEMPO),
        key=key,
        pins=tuple(Pin(form.locate(at), symbol(s)) for at, s in _pins(entries.get("pins", {}))),
        melody=None if melody is None else tuple(map(symbol, _melody(melody, typed))),
        stand_in=entries.get("stand_in", ""),
        chords=tuple(rows.chords_from_table(entries.get("chords", {}), rhythm, version)),
        words=tuple(map(rows.verse_from_row, entries.get("words", ()))),
        further_verses=tuple(map(str, entries.get("further_verses", ()))),
        marks=in_order(parse_mark(str(line), len(rhythm)) for line in entries.get("marks", ())),
        credits=tuple(_credit(str(line)) for line in entries.get("credits", ())),
        transposition=_transposition(entries.get("transposition")),
        sound=sound_named(entries["sound"]) if "sound" in entries else None,
        instrument=instrument_from_table(own) if (own := entries.get("instrument")) else None,
        temperament=temperament_from_table(own) if (own := entries.get("temperament")) else None,
    )
    return evolve(template, form=from_version_1(form, rhythm)) if version == 1 else template


def template_to_table(template: Template) -> dict[str, Any]:
    """The inverse of `template_from_table`. A pitched template's notes are written as names."""
    key = template.key

    def name(symbol: symbols.Symbol) -> int | str:
        return str(key.pitch(symbols.degree_in(key, symbol))) if key else symbols.to_json(symbol)

    table = {
        "format": FORMAT,
        "version": VERSION,
        "title": template.title,
        "stand_in": template.stand_in,
        "key": key and key.with_octave,
        "metre": template.rhythm[0].metre.regular.text,
        "tempo": template.tempo,
        **form_to_table(template.form, template.rhythm),
        "rhythm": _spelled_rhythm(id(template.rhythm), template.rhythm),
        "melody": template.melody and symbols.spelled([name(note) for note in template.melody]),
        "chords": template.chords and rows.chords_to_table(template.chords, template.rhythm),
        "words": list(map(rows.verse_to_row, template.words)),
        "further_verses": list(template.further_verses),
        "marks": list(map(mark_text, template.marks)),
        "credits": [f"{kind}: {text}" for kind, text in template.credits],
        "transposition": list(template.transposition or ()),
        "sound": template.sound,
        "instrument": template.instrument and instrument_to_table(template.instrument),
        "temperament": template.temperament and temperament_to_table(template.temperament),
        "pins": {str(pin.note + 1): name(pin.symbol) for pin in template.pins},
    }
    return {entry: v for entry, v in table.items() if v or entry in ("title", "repeats")}


def template_from_text(text: str, title: str = "Untitled") -> Template:
    """Read a template file's text. `title` serves if the file gives none."""
    table = parsed_toml(text)
    try:
        return evolve(template_from_table(table, title), repeats_are_typed=True)
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(TOO_DEEP) from None


def template_text(template: Template) -> str:
    """A template as a file to edit. A found form is set out by parts and bars."""
    import tomli_w

    table, form, rhythm = template_to_table(template), template.form, template.rhythm
    if not form.is_found:
        return tomli_w.dumps(table)
    del table["lengths"]
    table["rhythm"] = rows.rhythm_by_segment(form.outline, rhythm)
    if template.melody:
        table["melody"] = rows.melody_by_segment(form.outline, rhythm, table["melody"].split())
    summary = "".join(f"# {line}\n" for line in form_lines(form, rhythm))
    return summary + tomli_w.dumps(table, multiline_strings=True)


def load_template(path: Path) -> Template:
    data = read_bytes(path)
    with within(path):
        return template_from_text(decode(data), path.stem)
