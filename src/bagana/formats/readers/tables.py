"""CSV and TSV with a header: finding the header, and each row's cells by their role."""

import csv
import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from bagana.core.errors import InputError

# What a column may be called. Of two columns in one role, the earlier name here wins.
_NAMES = {
    "notes": "fingers finger fingering symbols symbol notes note strings string pitches pitch "
    "melody sequence",
    "title": "title tune song piece name id",
    "number": "tuneid songid pieceid",
    "label": "segment label section part",
    "length": "durations duration lengths length dur rhythm",
    "sign": "sign repeat repeats mark",
    "metre": "metre meter timesignature",
    "key": "key",
    "tempo": "tempo bpm",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_HEADER_WITHIN = 30


class Row(NamedTuple):
    """A line's number, and its cells that are not empty, by role."""

    line: int
    cells: dict[str, str]


class _Header(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]
    columns: dict[str, int]


def _name(cell: str) -> str:
    return re.sub(r"\(.*|[\W_]", "", cell.lower())


def role_of(name: str) -> str | None:
    """What a column or a setting of this name holds."""
    return _ROLES.get(_name(name))


def _header(number: int, line: str) -> _Header | None:
    delimiter = max(",;\t", key=line.count)
    cells = [" ".join(cell.split()) for cell in next(csv.reader([line], delimiter=delimiter), [])]
    names = list(map(_name, cells))
    columns = {_ROLES[name]: names.index(name) for name in reversed(_ROLES) if name in names}
    numbers = [cell for cell in cells if re.match(r"[0-9]|[A-G][#b]?[0-9]|[|\[]", cell)]
    if len(cells) < 2 or numbers != [str(n) for n in range(1, len(numbers) + 1)]:
        return None
    if columns == {"title": 0} and re.fullmatch(r"[^\W\d]*[01]", names[1]):
        # As in `title,n1,n2,n3`: one note a column.
        return _Header(number, delimiter, cells, {"title": 0, "notes": 1, "overflow": 1})
    if "notes" not in columns:
        return None
    if not any(cells[columns["notes"] + 1 :]):
        columns["overflow"] = columns["notes"]
    return _Header(number, delimiter, cells, columns)


def _row(header: _Header, line: int, cells: Sequence[str]) -> Row:
    found = {role: cells[i] for role, i in header.columns.items() if i < len(cells) and cells[i]}
    if "overflow" in header.columns:
        found["notes"] = " ".join(cells[header.columns["notes"] :]).strip()
    elif any(cells[len(header.cells) :]):
        raise InputError(
            f"Line {line} has more cells than the header. "
            f"Put quotes around any cell that holds {header.delimiter!r}."
        )
    return Row(line, found)


def table_rows(text: str) -> list[Row] | None:
    """The rows under the header; None if no line near the top names a column of notes."""
    lines = text.split("\n", _HEADER_WITHIN)
    try:
        near = enumerate(lines[:_HEADER_WITHIN], 1)
        headers = filter(None, (_header(n, line) for n, line in near if len(line) < 100_000))
        header = max(headers, key=lambda found: len(found.columns), default=None)
        if header is None:
            return None
        body = io.StringIO("\n".join(lines[header.line :]))
        reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True, strict=True)
        rows = []
        for raw in reader:
            cells = [" ".join(cell.split()) for cell in raw]
            is_comment = cells and cells[0].startswith("# ") and not any(cells[1:])
            if any(cells) and cells != header.cells and not is_comment:
                rows.append(_row(header, header.line + reader.line_num, cells))
    except csv.Error as error:
        raise InputError(f"This CSV cannot be read ({error}). Check its quotes.") from None
    return rows


def typed(cells: dict[str, str], previous_label: str) -> str:
    """A row's notes as they would be typed on a line."""
    notes, sign, label = (cells.get(role, "") for role in ("notes", "sign", "label"))
    if not notes and ("length" in cells or not (sign or label)):
        raise InputError("There is no note. Fill it in; a rest is r.")
    if "length" in cells:
        lengths = (
            re.sub(r"^([0-9]+),([0-9]+)$", r"\1.\2", cells["length"]).replace(",", " ").split()
        )
        tokens = notes.replace(",", " ").split()
        if len(tokens) != len(lengths):
            raise InputError(f"There are {len(tokens)} notes but {len(lengths)} lengths.")
        notes = " ".join(map("{}:{}".format, tokens, lengths))
    if not sign and not label:
        return notes
    starts = label and (label != previous_label or len(notes.split()) > 1)
    label = re.sub(r"^(?=[\d'])", "P", re.sub(r"[^\w']+", "_", label.replace("′", "'")))[:40]
    closing = re.search(r"(?i):[|‖].*|\b(fine|d\.[cs]|to ?coda).*", sign)
    opening = sign[: closing.start()] if closing else sign
    words = opening, f"[{label}]" if starts else "", notes, closing[0] if closing else ""
    return " ".join(filter(None, words))
