"""Users' text, made safe for the place where it is shown."""

import csv
import io
import re
from collections.abc import Iterable

# Control characters, line separators, direction overrides, and what XML or UTF-8 cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]+"
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def one_line(text: object) -> str:
    """The text on one line, with a space for each run of control characters."""
    return _UNSAFE.sub(" ", str(text)).strip()


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = one_line(value)
    return f"'{text}" if _FORMULA.match(text) else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV. None is an empty cell; text that a spreadsheet would run gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()
