"""The two files of a listening test: its secret key, and one listener's answers."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from attrs import frozen

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.version import VERSION
from bagana.formats.decoding import decode, read_bytes
from bagana.formats.stored.json_document import Entry, document_text, read_document
from bagana.formats.writing import Files
from bagana.listening.pairs import SIDES, ListeningTest, Side

KEY_FORMAT, ANSWERS_FORMAT, FORMAT_VERSION = "bagana-listening-key", "bagana-answers", 1
LIKINGS = range(1, 6)


@frozen
class AnswerKey:
    """The side of the real tune in each pair of a test."""

    test: str
    real_sides: tuple[tuple[str, Side], ...]


@frozen
class PairAnswer:
    """The side that a listener took for real, and their liking of each side."""

    pair: str
    chosen: Side
    likings: tuple[int, ...]


@frozen
class AnswerSheet:
    """What one listener saved. In the `known` pairs they knew a tune. `saved` sorts by time."""

    test: str
    listener: str
    saved: str
    answers: tuple[PairAnswer, ...]
    known: tuple[str, ...]

    @property
    def pairs(self) -> tuple[str, ...]:
        return (*(answer.pair for answer in self.answers), *self.known)


def key_path(page: Path) -> Path:
    """Where a page's key is written."""
    return page.with_suffix(".key.json")


def key_files(test: ListeningTest, page: Path) -> Files:
    """The key, and under a new name any other key in its place, which old answers still need."""
    pairs = [
        {"pair": pair.id, "real": pair.real_side, "title": pair.title, "command": pair.command}
        for pair in test.pairs
    ]
    content = {"test": test.id, "bagana": VERSION, "seed": test.seed, "pairs": pairs}
    path, data = key_path(page), document_text(KEY_FORMAT, FORMAT_VERSION, content).encode()
    old = read_bytes(path) if path.is_file() else data
    yield path, data
    if old != data:
        yield page.with_suffix(f".old-{hashlib.sha256(old).hexdigest()[:8]}.key.json"), old


def load_document(path: Path) -> AnswerKey | AnswerSheet:
    """The key or the answers in a file."""
    if path.suffix.lower() in (".html", ".htm"):
        raise InputError("This is a page. Answers are in the file that its Save answers gives.")
    data = read_bytes(path)
    limits.ANSWER_BYTES.check(len(data))
    text = decode(data)
    if f'"{KEY_FORMAT}"' in text:
        advice = "`bagana listen` writes one beside the page.", "find another copy"
        return _key(read_document(text, KEY_FORMAT, FORMAT_VERSION, *advice)[1])
    advice = "Save answers, on the test's page, gives one.", "ask the listener to save it again"
    return _sheet(read_document(text, ANSWERS_FORMAT, FORMAT_VERSION, *advice)[1])


def _key(document: Entry) -> AnswerKey:
    fields = document.fields(("test", "pairs"), ("bagana", "seed"))
    rows = [row.fields(("pair", "real"), ("title", "command")) for row in fields["pairs"].items()]
    _check_once(row["pair"].text() for row in rows)
    return AnswerKey(
        fields["test"].text(), tuple((r["pair"].text(), _side(r["real"])) for r in rows)
    )


def _sheet(document: Entry) -> AnswerSheet:
    fields = document.fields(("test", "listener", "saved", "answers", "known"))
    test, listener, saved = (fields[name].text() for name in ("test", "listener", "saved"))
    answers = tuple(map(_answer, fields["answers"].items()))
    known = tuple(pair.text() for pair in fields["known"].items())
    sheet = AnswerSheet(test, listener, saved, answers, known)
    _check_once(sheet.pairs)
    return sheet


def _answer(row: Entry) -> PairAnswer:
    fields = row.fields(("pair", "real", "liking"))
    likings = fields["liking"].fields(SIDES)
    for liking in likings.values():
        if type(liking.value) is not int or liking.value not in LIKINGS:
            liking.refuse("a liking from 1 to 5")
    by_side = tuple(likings[side].value for side in SIDES)
    return PairAnswer(fields["pair"].text(), _side(fields["real"]), by_side)


def _side(entry: Entry) -> Side:
    if entry.value not in SIDES:
        entry.refuse('"a" or "b"')
    return SIDES[SIDES.index(entry.value)]


def _check_once(pairs: Iterable[str]) -> None:
    for pair, count in Counter(pairs).items():
        if count > 1:
            raise InputError(f"The pair {pair!r} is there {count} times. Keep one.")
