"""Typed text and CSV: one tune a line, or one note a row."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from unicodedata import normalize

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.rhythm import Metre
from bagana.core.music.symbols import spelled
from bagana.formats.decoding import decode
from bagana.formats.readers.staff import Entry, ReadOptions, Staff, Symbols, number_in
from bagana.formats.readers.tables import Row, role_of, table_rows, typed
from bagana.formats.readers.typed_alphabet import FINGERS, SAMPLE, Alphabet, alphabet_of
from bagana.formats.readers.typed_notes import typed_staff
from bagana.formats.readers.typed_tokens import symbols_in

_SETTING = re.compile(r"(?i)(title|t|metre|meter|key|tempo)\s*:\s*(.*)")
# What a spreadsheet leaves in place of a value is neither a comment nor a title.
_LOST = r"(?i:nan|n/?a|null|inf(?:inity)?|#(?:n/a|value!|ref!|name\?|div/0!|num!))(?![^,;\t])"
_COMMENT = re.compile(rf"^(?!{_LOST})(?:#|%|//|sep=.$).*|\s(?:#|%|//)\s.*")
_INVISIBLE = re.compile("[\ufeff\u200b\x1a]")


def _is_words(text: str, alphabet: Alphabet) -> bool:
    """Whether text starts with a word, and has too few notes to be a tune with a slip in it."""
    tokens = symbols_in(re.sub(r"(?<=[^\W\d] )[0-9]+$", "0", text[:1000]))
    if not tokens or alphabet.has(tokens[0]) or all(map(Pitch.named, tokens)):
        return False
    if re.match(_LOST, text):
        return False
    if tokens[0][0].isdigit():
        return 2 * sum(token.isalpha() for token in tokens) > len(tokens)
    notes = sum(alphabet.has(token) for token in tokens)
    return notes <= max(1, len(tokens) / 3)


def _is_notes(text: str, alphabet: Alphabet) -> bool:
    return len(text) > 2 and len(symbols_in(text[:1000])) > 1 and not _is_words(text, alphabet)


def _titled(line: str, alphabet: Alphabet) -> tuple[str, str]:
    """A line's title and its notes. Either may be empty."""
    quoted = re.match(r'"((?:[^"]|"")*+)"\s*(?:[,;:\t]|$)', line)
    if quoted and _is_words(quoted[1], alphabet):
        return quoted[1].replace('""', '"'), line[quoted.end() :]
    if line.startswith('"'):
        line = line.replace('"', "")
    if numbered := re.match(r"([0-9]+)[.)]\s+(?=[^\w]|\w\S?\S?(\s|$))", line):
        return numbered[1], line[numbered.end() :]
    if named := re.match(r"([^|‖∥\[]{1,200}?):(?:\s+|$)", line):
        title, notes = named[1].strip(), line[named.end() :]
        is_label = re.fullmatch(r"[A-Z][0-9']*", title) and re.search(r"\w'*:(\s|$)", notes)
        if _is_words(notes, alphabet):
            return line, ""
        if not is_label and (len(title.split()) < 3 or _is_words(title, alphabet)):
            return title, notes
    cells = re.split(r"[,;\t]", line)
    count = next((i for i, cell in enumerate(cells) if not _is_words(cell, alphabet)), len(cells))
    if count and _is_words(line, alphabet) and len(symbols_in(line[:1000])) > 3:
        return line, ""
    return ", ".join(map(str.strip, cells[:count])), " ".join(cells[count:]) if count else line


def _line_rows(text: str, stated: Symbols) -> tuple[list[Row], Alphabet]:
    """The lines that hold notes, each with its title and the settings in force."""
    plain = (_COMMENT.sub("", line.strip().strip(",;")) for line in text.split("\n"))
    lines = [(number, line) for number, line in enumerate(plain, 1) if line.strip(' \t,;"')]
    # A tune may have its title on a line of its own.
    limits.FILE_TUNES.check(len(lines) // 2)
    sample = [line.rpartition(": ")[2].replace('"', " ") for _, line in lines[:SAMPLE]]
    alphabet = alphabet_of(stated, sample)
    rows: list[Row] = []
    settings: dict[str, str] = {}
    for number, line in lines:
        limits.TUNE_CHARACTERS.check(len(line), f"Line {number}")
        setting = _SETTING.fullmatch(line)
        if setting and not (
            setting[1].lower() in ("title", "t") and _is_notes(setting[2], alphabet)
        ):
            settings[role_of(setting[1]) or "title"] = setting[2]
            continue
        title, notes = _titled(line, alphabet)
        notes = notes.replace('"', " ").strip()
        if title and (notes or role_of(title) != "notes"):
            settings["title"] = title
        if notes:
            rows.append(Row(number, settings | {"notes": notes}))
            settings.pop("title", None)
    _refuse_columns([symbols_in(row.cells["notes"][:2000]) for row in rows[:SAMPLE]])
    return rows, alphabet


def _refuse_columns(rows: Sequence[Sequence[str]]) -> None:
    """Without a header, lengths and row numbers would pass for fingers."""
    if len(rows) > 3 and all(len(row) == 2 for row in rows):
        doubt, header = "Every line has two values", "finger,duration"
    elif len(rows) > 3 and all(row[1:] and row[0] == str(n) for n, row in enumerate(rows, 1)):
        doubt, header = "The lines start with 1, 2, 3 and so on", "title,fingers"
    else:
        return
    raise InputError(
        f"{doubt}, which may not all be notes. "
        f"Add a first line that names the columns, such as {header}."
    )


def _same(one: str, other: str) -> bool:
    """A title retyped on each row may differ in case, coding or a full stop; `a` is not `A`."""

    def plain(title: str) -> str:
        return normalize("NFKC", title).casefold().rstrip(". ")

    return one == other or (min(len(one), len(other)) > 2 and plain(one) == plain(other))


def _tunes(rows: Sequence[Row]) -> list[list[Row]]:
    """One tune a row; or, if rows hold single notes or segments, one for each run of a title."""
    sample = [row.cells.get("notes", "")[:200] for row in rows[:SAMPLE]]
    are_whole = 2 * sum(len(symbols_in(notes)) > 1 for notes in sample) >= len(sample)
    if are_whole and not any("label" in row.cells for row in rows):
        return [[row] for row in rows]
    tunes: list[list[Row]] = []
    for row in rows:
        names = [role for role in ("title", "number") if role in row.cells]
        if not tunes or not all(_same(row.cells[r], tunes[-1][0].cells.get(r, "")) for r in names):
            tunes.append([])
        tunes[-1].append(row)
    return tunes


def _staff(rows: Sequence[Row], alphabet: Alphabet, is_stated: bool) -> Staff:
    limits.PLAYED_NOTES.check(len(rows))
    texts, label = [], ""
    for line, cells in rows:
        try:
            texts.append(typed(cells, label))
        except InputError as error:
            raise InputError(f"Line {line}: {error}") from None
        label = "" if ":|" in cells.get("sign", "") else cells.get("label") or label
    settings = rows[0].cells
    metre = Metre.parse(settings.get("metre", "4/4"))
    staff = typed_staff("\n".join(texts), alphabet, metre, [row.line for row in rows])
    staff.key = Key.parse(settings["key"]) if "key" in settings and not alphabet.symbols else None
    staff.title = settings.get("title") or settings.get("number", "")
    staff.tempo = float(number_in(settings.get("tempo")) or 0)
    if not is_stated and alphabet.symbols not in ((), FINGERS):
        staff.guesses.append(f"No alphabet is stated; took {spelled(alphabet.symbols)}.")
    return staff


def entries(data: bytes, options: ReadOptions) -> Iterator[Entry]:
    """Each tune of a text or CSV file."""
    alphabet = options.alphabet
    text = _INVISIBLE.sub("", decode(data))
    limits.TEXT_LINES.check(text.count("\n"))
    rows = table_rows(text)
    if rows is None:
        rows, symbols = _line_rows(text, alphabet)
    else:
        symbols = alphabet_of(alphabet, [row.cells.get("notes", "") for row in rows[:SAMPLE]])
    if not rows:
        raise InputError(
            "There are no fingers, and no note names such as C4. "
            "For other symbols, state the alphabet."
        )
    for tune in _tunes(rows):
        yield Entry(f"line {tune[0].line}", partial(_staff, tune, symbols, alphabet is not None))
