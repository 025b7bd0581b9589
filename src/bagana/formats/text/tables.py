"""Reads a table's tunes: one to a row, one to a column, or a row for each note or segment."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.pitch import Pitch
from bagana.formats.staff import Tone
from bagana.formats.staff.key_finding import estimate_key
from bagana.formats.staff.key_spelling import spell
from bagana.formats.text.alphabet import SAMPLE, Alphabet, are_single_notes
from bagana.formats.text.crediting import credit_named
from bagana.formats.text.notes import NoteRow
from bagana.formats.text.roles import SETTINGS, Role
from bagana.formats.text.table_header import TableHeader, cells_of
from bagana.formats.text.tokens import symbols_in
from bagana.formats.text.typed_tune import (
    Remark,
    TypedTune,
    is_same_title,
    passed_over,
    quoted,
    segment_name,
    with_lengths,
)
from bagana.formats.text.words import verse_under

_EMPTY_CELL = re.compile(r"([,;\t]) *\1")
_UNINFLECTED = re.compile(r"(?i)[-+0.,\s♮]*|natural|none|no|n/?a|false")
_MIDI_NUMBER = re.compile(r"[0-9]{1,3}(\.0+)?")
_DECIMAL_COMMA = re.compile(r"(?<![^\t])([0-9]{2,3}),([0-9]+)(?![^\t])")
_GAP = "An empty cell among the notes is passed over. A rest is r, and a held note a dash."


class TableRow(NamedTuple):
    """A row's line number, its non-empty cells by role, and its cell for each verse.

    `others` has the name and the text of each cell that has no role.
    """

    line: int
    cells: dict[Role, str]
    verses: tuple[str, ...] = ()
    others: tuple[tuple[str, str], ...] = ()


def gaps_in(line: int, notes: str) -> list[Remark]:
    """A remark if there is an empty cell among these notes."""
    return [Remark(line, _GAP)] if _EMPTY_CELL.search(notes.strip(" \t,;")) else []


def _body(lines: Sequence[str], header: TableHeader) -> Iterator[tuple[int, list[str]]]:
    try:
        for line, cells in cells_of(lines[header.line :], header.delimiter):
            is_comment = cells and cells[0].startswith(("# ", "```")) and not any(cells[1:])
            if any(cells) and cells != header.names and not is_comment:
                yield header.line + line, cells + [""] * (len(header.names) - len(cells))
    except csv.Error as error:
        raise InputError(f"This CSV cannot be read ({error}). Check its quotes.") from None


def _is_totals_or_units(header: TableHeader, line: int, cells: Sequence[str]) -> bool:
    if line == header.line + 1 and all(re.fullmatch(r"-?|\(\D+\)", cell) for cell in cells):
        return True
    return bool(re.fullmatch(r"(?i)(grand |sub-?)?(totals?|sum|average|mean|ድምር):?", cells[0]))


def _overflow_columns(header: TableHeader, width: int) -> range:
    """The unnamed columns that the notes run on into, when no named column follows them."""
    after = header.columns[Role.NOTES][-1] + 1
    return range(0) if header.has_tunes_down or any(header.names[after:]) else range(after, width)


def _row(header: TableHeader, spare: Sequence[int], line: int, cells: Sequence[str]) -> TableRow:
    overflow = _overflow_columns(header, len(cells))
    columns = header.columns | {Role.NOTES: [*header.columns[Role.NOTES], *overflow]}
    found = {role: "\t".join(cells[i] for i in own).strip() for role, own in columns.items()}
    if not overflow and any(cells[len(header.names) :]):
        raise InputError(
            f"Line {line} has more cells than the header. "
            f"Put quotes around any cell that holds {header.delimiter!r}."
        )
    # A spreadsheet may show finger 4 as 4,00.
    found[Role.NOTES] = re.sub(r"(?<![^\t])([0-9]+),0+(E\+00)?(?![^\t])", r"\1", found[Role.NOTES])
    if Role.OCTAVE in found and Pitch.named(found[Role.NOTES] + found[Role.OCTAVE]):
        found[Role.NOTES] += found[Role.OCTAVE]
    verses = tuple(cells[i] for i in header.columns.get(Role.WORDS, ()))
    others = tuple((header.name(i), cells[i]) for i in spare if cells[i])
    return TableRow(line, {role: text for role, text in found.items() if text}, verses, others)


def _with_note_names(rows: list[TableRow], header: TableHeader) -> list[TableRow]:
    """Pitches that are given as MIDI numbers, spelled in the key of them all."""
    name = header.names[header.columns[Role.NOTES][0]].lower()
    texts = [row.cells.get(Role.NOTES, "") for row in rows]
    # A cell such as 60,5 is one pitch, unless other cells list their pitches with commas.
    if not any(re.search(r",[^\t]*,", text) for text in texts):
        texts = [_DECIMAL_COMMA.sub(r"\1.\2", text) for text in texts]
    numbers = [re.findall(r"[^\s,;]+", text) for text in texts]
    midi = [int(float(n)) for row in numbers for n in row if _MIDI_NUMBER.fullmatch(n)]
    are_fingers = not set(str(midi)) & set("06789") and not re.search("midi|pitch", name)
    if not midi or not 12 <= min(midi) <= max(midi) <= 127 or are_fingers or "finger" in name:
        return rows
    tones = spell(midi, estimate_key([Tone(n, 0) for n in midi], [1] * len(midi)))
    names = (str(tone.pitch) for tone in tones)
    spelled = (
        " ".join(next(names) if _MIDI_NUMBER.fullmatch(n) else n for n in row) for row in numbers
    )
    return [
        row._replace(cells=row.cells | {Role.NOTES: notes}) if notes else row
        for row, notes in zip(rows, spelled, strict=True)
    ]


def _rows_from_columns(
    header: TableHeader, body: Sequence[tuple[int, list[str]]]
) -> tuple[list[TableRow], list[Remark]]:
    """The rows of a table with a tune down each column, as if each note had a row of its own."""
    rows: list[TableRow] = []
    remarks = [Remark(header.line, "Each column is read as a tune, from the top down.")]
    for column in header.columns[Role.NOTES]:
        names = {Role.TITLE: header.names[column], Role.ID: str(column)}
        filled = [at for at, (_, cells) in enumerate(body) if cells[column]]
        for line, cells in body[: max(filled, default=-1) + 1]:
            if cells[column]:
                rows.append(TableRow(line, names | {Role.NOTES: cells[column]}))
            else:
                remarks.append(Remark(line, f"Column {column + 1}: {_GAP}"))
    return rows, remarks


def _is_of_whole_tunes(rows: Sequence[TableRow]) -> bool:
    return not are_single_notes([row.cells.get(Role.NOTES, "") for row in rows[:SAMPLE]])


def _ignored_roles(rows: Sequence[TableRow]) -> list[Role]:
    """Roles to ignore: each single note's id and bar, or each whole tune's total length."""
    if _is_of_whole_tunes(rows):
        lengths = (row.cells.get(Role.LENGTH, "") for row in rows)
        return [] if any(re.search(r"[\s,;]", text) for text in lengths) else [Role.LENGTH]
    changes = [a.cells.get(Role.ID) != b.cells.get(Role.ID) for a, b in pairwise(rows)]
    return [Role.BAR, Role.ID] if sum(changes) > 0.75 * len(changes) else [Role.BAR]


def table_rows(lines: Sequence[str], header: TableHeader) -> tuple[list[TableRow], list[Remark]]:
    """The rows under a header, and the columns and cells that were passed over."""
    body, asides = [], []
    for line, cells in _body(lines, header):
        if _is_totals_or_units(header, line, cells):
            asides.append(passed_over(line, " ".join(filter(None, cells)), "it holds no tune"))
        else:
            body.append((line, cells))
    used = {column for columns in header.columns.values() for column in columns}
    used |= set(_overflow_columns(header, len(header.names)))
    spare = sorted(set(range(len(header.names))) - used)
    if header.has_tunes_down:
        rows, remarks = _rows_from_columns(header, body)
    else:
        rows = _with_note_names([_row(header, spare, *row) for row in body], header)
        remarks = [gap for row in rows for gap in gaps_in(row.line, row.cells.get(Role.NOTES, ""))]
        for role in _ignored_roles(rows):
            used -= set(header.columns.get(role, ()))
            for row in rows:
                row.cells.pop(role, None)
    for column in sorted(set(range(len(header.names))) - used):
        name = header.name(column)
        is_credit = not header.has_tunes_down and credit_named(name, "")
        if not is_credit and any(cells[column] for _, cells in body):
            remarks.append(passed_over(header.line, name, "this column is not used"))
    return rows, remarks + asides


def _typed(cells: dict[Role, str], previous_label: str) -> str:
    """A row's notes as they would be typed on a line."""
    notes, sign, label = (cells.get(role, "") for role in (Role.NOTES, Role.SIGN, Role.LABEL))
    if not notes and (Role.LENGTH in cells or not (sign or label)):
        raise InputError("There is no note. Fill it in; a rest is r.")
    if Role.INFLECTION in cells and not _UNINFLECTED.fullmatch(cells[Role.INFLECTION]):
        raise InputError(
            f"{quoted(cells[Role.INFLECTION])} changes a note's pitch from another column. Put a "
            "sharp or flat in its name, as in F#4; bagana has no pitch between the semitones."
        )
    if Role.LENGTH in cells:
        notes = with_lengths(notes, cells[Role.LENGTH])
    if not sign and not label:
        return notes
    starts = label and (label != previous_label or len(notes.split()) > 1)
    closing = re.search(r"(?i):[|‖].*|\b(fine|d\.[cs]|to ?coda).*|^[x×][0-9]+$", sign)
    opening = sign[: closing.start()] if closing else sign
    name = f"[{segment_name(label)}]" if starts else ""
    return " ".join(filter(None, [opening, name, notes, closing and closing[0]]))


def _tune(
    rows: Sequence[TableRow], settings: dict[Role, str], alphabet: Alphabet, remarks: list[Remark]
) -> TypedTune:
    own = {
        role: text for row in reversed(rows) for role, text in row.cells.items() if role in SETTINGS
    }
    titles = [row.cells[Role.TITLE] for row in rows if Role.TITLE in row.cells]
    title = mode(titles) if titles else rows[0].cells.get(Role.ID, "")
    tune = TypedTune(rows[0].line, title, settings | own)
    is_timed, label = any(Role.LENGTH in row.cells for row in rows), ""
    for name, text in dict.fromkeys(other for row in rows for other in row.others):
        if credit := credit_named(name, text):
            tune.credits.append(credit)
        else:
            tune.unused.append(f"the column {quoted(name)}")
    for line, cells, words, _ in rows:
        try:
            notes = _typed(cells, label)
        except InputError as error:
            return TypedTune(tune.line, fault=f"Line {line}: {error}")
        label = "" if ":|" in cells.get(Role.SIGN, "") else cells.get(Role.LABEL) or label
        verses = []
        for text in words:
            count = len(symbols_in(notes))
            verse = (text,) if count == 1 else verse_under(notes, notes, text, alphabet)
            verses.append(verse or ())
            if text and not verse:
                remarks.append(passed_over(line, text, "its syllables do not match the notes"))
                tune.unused.append(f"the words {quoted(text)}")
        tune.rows.append(NoteRow(line, notes, tuple(verses)))
        if is_timed and Role.LENGTH not in cells and Role.NOTES in cells:
            remarks.append(Remark(line, "The length is empty; took 1."))
        for role in own:
            if cells.get(role, own[role]) != own[role]:
                remarks.append(passed_over(line, cells[role], "a tune keeps its first setting"))
                tune.unused.append(f"the later setting {quoted(cells[role])}")
                own[role] = cells[role]
    return tune


def table_tunes(
    rows: Sequence[TableRow], header: TableHeader, settings: dict[Role, str], alphabet: Alphabet
) -> tuple[list[TypedTune], list[Remark]]:
    """One tune a row or, if rows hold notes or segments, one for each run of rows with a title."""
    is_joined = (
        header.has_tunes_down
        or not _is_of_whole_tunes(rows)
        or any(Role.LABEL in row.cells or Role.BAR in row.cells for row in rows)
    )
    runs: list[list[TableRow]] = []
    remarks: list[Remark] = []
    seen = set()
    for row in rows:
        names = {role: row.cells[role] for role in (Role.TITLE, Role.ID) if role in row.cells}
        is_same = bool(runs) and all(
            is_same_title(text, runs[-1][0].cells.get(role, "")) for role, text in names.items()
        )
        if not (is_joined and is_same):
            if names and tuple(names.values()) in seen:
                remarks.append(Remark(row.line, "This title came before; it starts another tune."))
            seen.add(tuple(names.values()))
            runs.append([])
            limits.FILE_TUNES.check(len(runs))
        runs[-1].append(row)
    if not _is_of_whole_tunes(rows):
        why = "This row's title makes it a tune of one note."
        remarks += (Remark(run[0].line, why) for run in runs if runs[1:] and not run[1:])
    return [_tune(run, settings, alphabet, remarks) for run in runs], remarks
