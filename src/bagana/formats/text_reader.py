"""Typed text and CSV: one tune a line, or a table with a header and one note a row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.pitch import Key, Pitch
from bagana.core.rhythm import Metre
from bagana.core.symbols import plain_symbol, spelled, split_symbols
from bagana.core.tune import Tune
from bagana.formats.decoding import decode
from bagana.formats.staff import Entry, Staff, number_in
from bagana.formats.staff_tune import tune_of
from bagana.formats.typed_notes import FINGERS, Alphabet, Symbols, symbols_in, typed_staff

# What a column or a line may be called, the best names first.
_NAMES = {
    "notes": "fingers finger fingering symbols symbol notes note strings string pitches pitch "
    "melody sequence",
    "title": "title tune song piece name id tuneid songid pieceid t",
    "label": "segment label section part",
    "length": "durations duration lengths length dur rhythm",
    "sign": "sign repeat repeats mark",
    "metre": "metre meter timesignature",
    "key": "key",
    "tempo": "tempo bpm",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_HEADER_WITHIN = 30
_SETTINGS = ("title", "metre", "key", "tempo")


class _Typed(NamedTuple):
    """A tune's notes as one row, with its settings by role, and its lines' offsets in the row."""

    line: int
    notes: str
    settings: dict[str, str]
    places: Sequence[tuple[int, str]] = ()


def _alphabet(stated: Symbols, texts: Sequence[str]) -> Alphabet:
    """The stated symbols; or else fingers, note names or a few recurring words, as the text has."""
    if stated is not None:
        listed = split_symbols(stated) if isinstance(stated, str) else stated
        symbols = tuple(dict.fromkeys(plain_symbol(str(symbol)) for symbol in listed))
        limits.ALPHABET.check(len(symbols))
        if not symbols:
            raise InputError("The alphabet is empty. List its symbols, as in 'do re mi'.")
        return Alphabet(symbols)
    counts = Counter(token for text in texts for token in symbols_in(text))
    names = sum(n for token, n in counts.items() if Pitch.named(token))
    numbers = sum(n for token, n in counts.items() if isinstance(plain_symbol(token), int))
    words = tuple(token for token, n in counts.items() if n > 1 and token.isalpha())
    recurring = sum(counts[word] for word in words)
    if recurring >= max(0.8 * counts.total(), 3 * len(words), 1) and len(words) <= 24:
        return Alphabet(tuple(token for token in counts if token.isalpha()))
    return Alphabet(() if names > numbers else FINGERS)


def _name(cell: str) -> str:
    return re.sub(r"\(.*|[\W_]", "", cell.lower())


def _table(text: str) -> tuple[dict[str, int], list[tuple[int, list[str]]]] | None:
    """The column of each role and the numbered rows under them, if there is a header."""
    lines = text.split("\n", _HEADER_WITHIN)
    for number, line in enumerate(lines[:_HEADER_WITHIN]):
        if "\0" in line or len(line) > 10_000 or line.lstrip().startswith("#"):
            continue
        delimiter = max(",;\t", key=line.count) if re.search("[,;\t]", line) else "\t"
        names = list(map(_name, next(csv.reader([line], delimiter=delimiter), [])))
        columns = {_ROLES[name]: names.index(name) for name in reversed(_ROLES) if name in names}
        if "notes" not in columns and columns.get("title") == 0 and any(names[1:]):
            columns = {"title": 0, "notes": 1} if len(columns) == 1 else columns
            names = names[:2]
        if "notes" in columns:
            if columns["notes"] == len(names) - 1:
                columns["overflow"] = len(names)
            reader = csv.reader(io.StringIO("\n".join(lines[number + 1 :])), delimiter=delimiter)
            rows = [(number + 1 + reader.line_num, [c.strip() for c in row]) for row in reader]
            header = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
            for at, row in rows:
                if "overflow" not in columns and any(row[len(header) :]):
                    raise InputError(
                        f"Line {at} has more cells than the header. "
                        f"Put quotes around any cell that holds {delimiter!r}."
                    )
            return columns, [r for r in rows if any(r[1]) and r[1] != header and r[1][0][:1] != "#"]
    return None


def _row_text(cells: dict[str, str], previous_label: str) -> str:
    """A row of a table as it would be typed."""
    notes, sign, label = (cells.get(role, "") for role in ("notes", "sign", "label"))
    lengths = re.sub(r"(?<=[0-9]),(?=[0-9]+$)", ".", cells.get("length", ""), count=1)
    if lengths:
        tokens, values = notes.split() or ["?"], lengths.split()
        if len(tokens) != len(values):
            raise InputError(f"There are {len(tokens)} notes but {len(values)} lengths.")
        notes = " ".join(map("{}:{}".format, tokens, values))
    starts = label and (label != previous_label or len(notes.split()) > 1)
    label = re.sub(r"^(?=\d)", "P", re.sub(r"[^\w']+", "_", label))
    closing = re.search(r"(?i):[|‖].*|\b(fine|d\.[cs]|to ?coda).*", sign)
    opening = sign[: closing.start()] if closing else sign
    return " ".join([opening, f"[{label}]" if starts else "", notes, closing[0] if closing else ""])


def _joined(rows: Sequence[tuple[int, dict[str, str]]]) -> _Typed:
    texts, places, offset, label = [], [], 0, ""
    for line, cells in rows:
        try:
            texts.append(_row_text(cells, label).strip())
        except InputError as error:
            raise InputError(f"Line {line}: {error}") from None
        label = "" if ":|" in cells.get("sign", "") else cells.get("label") or label
        places.append((offset, f"Line {line}"))
        offset += len(texts[-1]) + 1
    return _Typed(rows[0][0], " ".join(texts), rows[0][1], places if rows[1:] else ())


def _grouped(rows: Sequence[tuple[int, dict[str, str]]]) -> list[_Typed]:
    """One tune a row; or, if rows hold single notes or segments, one tune a title."""
    if not any(cells.get("label") for _, cells in rows):
        several = sum(len(symbols_in(cells.get("notes", ""))) > 1 for _, cells in rows[:200])
        if 2 * several >= len(rows[:200]):
            return [_joined([row]) for row in rows]
    tunes: dict[str, list[tuple[int, dict[str, str]]]] = {}
    title = ""
    for line, cells in rows:
        title = cells.get("title") or title
        tunes.setdefault(title, []).append((line, cells))
    return list(map(_joined, tunes.values()))


def _cells(columns: dict[str, int], row: Sequence[str]) -> dict[str, str]:
    cells = {role: row[i] for role, i in columns.items() if i < len(row) and row[i]}
    if "overflow" in cells:
        cells["notes"] = " ".join(row[columns["notes"] :])
    return cells


def _is_words(text: str, alphabet: Alphabet) -> bool:
    """Whether text starts with a word, and is not mostly notes."""
    tokens = symbols_in(text[:1000])
    known = [alphabet.note(token) is not None for token in tokens]
    is_word = bool(tokens) and not known[0] and not tokens[0][0].isdigit()
    return is_word and (2 * sum(known) <= len(known) or (len(known) < 4 and sum(known) < 2))


def _titled(line: str, alphabet: Alphabet) -> tuple[str, str]:
    """A line's title and its notes."""
    if quoted := re.match(r'"((?:[^"]|"")*)"\s*(?:[,;:\t]|$)', line):
        if _is_words(quoted[1], alphabet):
            return quoted[1].replace('""', '"'), line[quoted.end() :].replace('"', " ")
        line = line.replace('"', " ")
    if numbered := re.match(r"([0-9]+)[.)]\s", line):
        return numbered[1], line[numbered.end() :]
    title, colon, notes = re.sub(r":(?=\t|$)", ": ", line, count=1).partition(": ")
    is_label = re.fullmatch(r"[A-Z][0-9']*", title) and re.search(r"[^\W\d][\w']*:(\s|$)", notes)
    if colon and not is_label and not re.search(r"[|‖∥\[]", title):
        if len(symbols_in(title)) < 3 or _is_words(title, alphabet):
            return title.strip(), notes
    first, *others = re.split(r"[,;\t]", line, maxsplit=1)
    if _is_words(line if others and _is_words(others[0], alphabet) else first, alphabet):
        has_notes = others and not _is_words(others[0], alphabet)
        return (first.strip(), others[0].replace('"', " ")) if has_notes else (line, "")
    return "", line


def _lines(text: str, stated: Symbols) -> tuple[list[tuple[int, dict[str, str]]], Alphabet]:
    """The lines that hold notes, each with its title and the settings in force."""
    lines = [(n, line.strip(" \t,;")) for n, line in enumerate(text.split("\n"), 1)]
    lines = [(n, re.sub(r"(?:^|\s)(?:#|%|//).*", "", line)) for n, line in lines]
    lines = [(n, line) for n, line in lines if line.strip(' \t,;"') and not line.startswith("sep=")]
    alphabet = _alphabet(stated, [line.rpartition(": ")[2][:2000] for _, line in lines[:500]])
    rows, settings = [], {}
    for number, line in lines:
        name, colon, value = line.partition(":")
        if (
            colon
            and (role := _ROLES.get(_name(name))) in _SETTINGS
            and _name(name) in ("title", "t", *_NAMES["metre"].split(), "key", "tempo")
        ):
            settings[str(role)] = value.strip()
            continue
        title, notes = _titled(line, alphabet)
        settings |= {"title": title} if title else {}
        if notes.strip():
            rows.append((number, settings | {"notes": notes}))
            settings.pop("title", None)
    if len(rows) > 3 and all(len(symbols_in(cells["notes"])) == 2 for _, cells in rows):
        raise InputError(
            "Every line has two values, which may be a note and its length. "
            "Add a header line that names the columns, such as finger,duration."
        )
    return rows, alphabet


def _staff(typed: _Typed, alphabet: Alphabet, is_stated: bool) -> Staff:
    settings = typed.settings
    key = Key.parse(settings["key"]) if "key" in settings and not alphabet.symbols else None
    metre = Metre.parse(settings.get("metre", "4/4"))
    staff = typed_staff(typed.notes, alphabet, metre, key, typed.places)
    staff.title = settings.get("title", "")
    staff.tempo = float(number_in(settings.get("tempo")) or 0)
    if not is_stated and alphabet.symbols not in ((), FINGERS):
        staff.guesses.append(f"No alphabet is stated; took {spelled(alphabet.symbols)}.")
    return staff


def entries(data: bytes, alphabet: Symbols = None) -> Iterator[Entry]:
    """Each tune of a text or CSV file."""
    text = decode(data).replace("\ufeff", "")
    try:
        table = _table(text)
    except csv.Error as error:
        raise InputError(f"This CSV cannot be read ({error}). Check its quotes.") from None
    if table:
        rows = [(line, _cells(table[0], row)) for line, row in table[1]]
        symbols = _alphabet(alphabet, [cells.get("notes", "") for _, cells in rows[:5000]])
    else:
        rows, symbols = _lines(text, alphabet)
    if not rows:
        raise InputError(
            "There are no fingers or note names here. For other symbols, state them with --alphabet."
        )
    for typed in _grouped(rows):
        yield Entry(f"line {typed.line}", partial(_staff, typed, symbols, alphabet is not None))


def read_typed(text: str, alphabet: Symbols = None, title: str = "Typed notes") -> Tune:
    """One row of notes, such as `4 2 4 2` or `||: [A] C4:1/2 D4:1/2 E4 :|| [B] G4:2`."""
    return tune_of(typed_staff(text, _alphabet(alphabet, [text])), "", title)
