"""The style file: versioned JSON that holds a style and none of its melodies."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from bagana.core import limits
from bagana.core.arrays import Floats
from bagana.core.errors import InputError
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.core.music.symbols import Symbol, Tuning, Word, plain_symbol, spelled, to_json
from bagana.core.music.template import Template
from bagana.core.problem.objective import Objective
from bagana.core.style import RareWord, Style
from bagana.formats.companion_file import (
    check_style_name,
    companion_path,
    companion_text,
    corpus_from_text,
)
from bagana.formats.decoding import decode, read_bytes
from bagana.formats.json_document import Entry, document_text, read_document, within
from bagana.formats.rich_table import rich_from_table, rich_to_table
from bagana.formats.template_file import template_from_table, template_to_table

FORMAT, VERSION = "bagana style", 1
_REQUIRED = ("name", "alphabet", "transitions", "E")
_OPTIONAL = (
    "credit",
    "key",
    "tunings",
    "objective",
    "template",
    "max_copy",
    "unwords",
    "antipatterns",
    "counts",
    "fingerprints",
    "rich",
)
# A row typed from a printed table is this close to 1; one further off has a mistake in it.
_ROUNDING = 0.02
_T = TypeVar("_T")


def style_text(style: Style) -> str:
    """A style as its file holds it. `style_from_text` gives it back, less its corpus."""

    def rows(matrix: NDArray[Any]) -> dict[str, object]:
        return dict(zip(map(str, style.alphabet), matrix.tolist(), strict=True))

    tunings = [
        {"name": tuning.name, "pitches": [str(tuning.pitches[s]) for s in style.alphabet]}
        for tuning in style.tunings
    ]
    template = style.template
    content = {
        "name": style.name,
        "credit": style.credit or None,
        "key": style.key and f"{style.key.tonic} {style.key.mode}",
        "alphabet": [to_json(symbol) for symbol in style.alphabet],
        "tunings": tunings or None,
        "E": style.mean_xe,
        "objective": style.objective,
        "max_copy": style.max_copy,
        "template": template_to_table(template) if isinstance(template, Template) else template,
        "transitions": rows(style.transitions),
        "unwords": [_word_table(word) for word in style.unwords],
        "antipatterns": [_word_table(word) for word in style.antipatterns],
        "counts": None if style.counts is None else rows(style.counts),
        "fingerprints": sorted(style.fingerprints) or None,
        "rich": style.rich and rich_to_table(style.rich),
    }
    return document_text(FORMAT, VERSION, content)


def style_files(style: Style, path: Path) -> Iterator[tuple[Path, bytes]]:
    """The style's file, and its companion if the melodies are at hand."""
    check_style_name(path)
    yield path, style_text(style).encode()
    if style.corpus:
        yield companion_path(path), companion_text(style, style.corpus).encode()


def _word_table(word: RareWord) -> dict[str, object]:
    notes = [to_json(note) for note in word.notes]
    table = {
        "notes": notes,
        "observed": word.observed,
        "expected": word.expected,
        "p": word.p_value,
    }
    return {key: value for key, value in table.items() if value is not None}


def style_from_text(text: str) -> Style:
    """The style in a style file's text."""
    fields = read_document(text, FORMAT, VERSION).fields(_REQUIRED, _OPTIONAL)

    def optional(name: str, read: Callable[[Entry], _T]) -> _T | None:
        return read(fields[name]) if name in fields else None

    def listed(name: str) -> list[Entry]:
        return optional(name, Entry.items) or []

    key = optional("key", lambda entry: _parsed(entry, Key.parse))
    alphabet = _alphabet(fields["alphabet"], key)
    tunings = listed("tunings")
    if key and tunings:
        raise InputError('A style has a "key" or "tunings", not both. Remove one.')
    return Style(
        name=fields["name"].text(),
        credit=optional("credit", Entry.text) or "",
        alphabet=alphabet,
        transitions=_transitions(fields["transitions"], alphabet),
        mean_xe=fields["E"].number(),
        unwords=tuple(_rare_word(entry, key) for entry in listed("unwords")),
        antipatterns=tuple(_rare_word(entry, key) for entry in listed("antipatterns")),
        key=key,
        tunings=tuple(_tuning(entry, alphabet) for entry in tunings),
        objective=str(optional("objective", lambda e: _parsed(e, Objective.parse)) or "DIu"),
        template=optional("template", _template),
        counts=optional("counts", lambda entry: _rows(entry, alphabet, Entry.whole)),
        fingerprints=frozenset(entry.text() for entry in listed("fingerprints")),
        max_copy=optional("max_copy", lambda entry: entry.whole(1)),
        rich=optional("rich", lambda entry: rich_from_table(entry, len(alphabet))),
    )


def load_style(path: Path) -> Style:
    """A style file, with the melodies of its companion file if that lies beside it."""
    data = read_bytes(path)
    with within(path):
        style = style_from_text(decode(data))
    companion = companion_path(path)
    if not style.fingerprints or not companion.exists():
        return style
    data = read_bytes(companion)
    with within(companion):
        return evolve(style, corpus=corpus_from_text(decode(data), style))


def _parsed(entry: Entry, parse: Callable[[str], _T]) -> _T:
    text = entry.text()
    with within(entry.place):
        return parse(text)


def _symbol(entry: Entry, key: Key | None) -> Symbol:
    text = str(entry.whole()) if isinstance(entry.value, int) else entry.text()
    if key:
        return Degree.named(text) or entry.refuse('a scale degree, such as "1", "4#" or "5-"')
    if not text.strip() or not text.isprintable():
        entry.refuse("a finger's number or a symbol's name")
    return plain_symbol(text)


def _alphabet(entry: Entry, key: Key | None) -> Word:
    limits.ALPHABET.check(len(entry.items()))
    alphabet = tuple(_symbol(item, key) for item in entry.items())
    if not alphabet or len(set(alphabet)) < len(alphabet):
        raise InputError("The alphabet needs at least one symbol, and each only once.")
    return alphabet


def _one_per_symbol(entry: Entry, alphabet: Word) -> list[Entry]:
    if len(items := entry.items()) != len(alphabet):
        raise InputError(
            f"{entry.place} has {len(items)} values. Give one for each of: {spelled(alphabet)}."
        )
    return items


def _rows(entry: Entry, alphabet: Word, read: Callable[[Entry], _T]) -> list[list[_T]]:
    names = tuple(map(str, alphabet))
    rows = entry.fields(names)
    return [[read(cell) for cell in _one_per_symbol(rows[name], alphabet)] for name in names]


def _transitions(entry: Entry, alphabet: Word) -> Floats:
    """Rounded rows are rescaled to sum to 1. A row of zeros is a symbol that nothing follows."""
    matrix = np.array(_rows(entry, alphabet, lambda cell: cell.number(most=1)))
    for symbol, row in zip(alphabet, matrix, strict=True):
        total = row.sum()
        if total and abs(total - 1) > _ROUNDING:
            raise InputError(f"{entry.place}.{symbol} sums to {total:.4g}. Make it sum to 1.")
        if total and abs(total - 1) > 1e-12:
            row /= total
    return matrix


def _rare_word(entry: Entry, key: Key | None) -> RareWord:
    fields = entry.fields(("notes",), ("observed", "expected", "p"))
    return RareWord(
        notes=tuple(_symbol(note, key) for note in fields["notes"].items()),
        observed=fields["observed"].whole() if "observed" in fields else 0,
        expected=fields["expected"].number() if "expected" in fields else None,
        p_value=fields["p"].number(most=1) if "p" in fields else None,
    )


def _tuning(entry: Entry, alphabet: Word) -> Tuning:
    fields = entry.fields(("name", "pitches"))
    pitches = [_parsed(item, Pitch.parse) for item in _one_per_symbol(fields["pitches"], alphabet)]
    return Tuning(fields["name"].text(), tuple(zip(alphabet, pitches, strict=True)))


def _template(entry: Entry) -> str | Template:
    if not isinstance(entry.value, dict):
        # A name, never a path: a style from someone else must not have other files read.
        if not entry.text().replace("-", "").isalpha():
            entry.refuse("a built-in template's name, or a template's keys in braces")
        return entry.text()
    with within(entry.place):
        return template_from_table(entry.value)
