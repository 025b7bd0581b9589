"""The user's work, in one SQLite file: the undo history, and the tunes and styles that it uses.

Each change is one transaction, so neither a crash nor a second editor can leave half of one.
"""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from attrs import asdict, evolve, frozen
from platformdirs import user_data_path

from bagana.core import limits
from bagana.core.errors import InputError, OutputError
from bagana.core.tunes.tune import Tune
from bagana.editor.state import BUILT_IN, EditorState, StoredRef
from bagana.formats.record.line import unpacked
from bagana.formats.record.version_1 import recorded_tune
from bagana.formats.stored.builtin import builtin_style
from bagana.formats.stored.companion_file import companion_path
from bagana.formats.stored.style_file import load_style, style_files
from bagana.formats.stored.tune_table import tune_from_table, tune_to_table
from bagana.models.style import Style

VERSION = 2
_DAMAGE = ValueError, LookupError, TypeError, AttributeError
_T = TypeVar("_T")
_REMEDIES = {
    "tune": "Undo may bring back an earlier version. Or delete it from your list.",
    "tunebook": "Open its file again.",
    "style": "Remove it under Style, and learn it or open its file again.",
}
_STYLE_FILE = Path("style.json")
_ID = re.compile("[0-9a-f]{24}")
# `things` are tunes, books and styles. A `desk` is an `EditorState`. `place` is the current step.
_SCHEMA = (
    "CREATE TABLE things (id TEXT PRIMARY KEY, content TEXT, saved TEXT DEFAULT CURRENT_TIMESTAMP)",
    "CREATE TABLE steps (number INTEGER PRIMARY KEY, label TEXT, desk TEXT)",
    "CREATE TABLE place (step INTEGER, revision INTEGER)",
    "INSERT INTO place VALUES (0, 0)",
    f"INSERT INTO steps VALUES (0, '', '{json.dumps(asdict(EditorState()))}')",
    f"PRAGMA user_version = {VERSION}",
)


class StaleError(InputError):
    """A change was based on a revision that is no longer the latest."""

    def __init__(self) -> None:
        super().__init__(
            "Your work changed meanwhile, perhaps in another tab, so that was not done. "
            "This tab now shows the latest. Try again."
        )


class DamagedError(InputError):
    """A stored tune, tunebook or style that cannot be read back."""

    def __init__(self, id: str, message: str) -> None:
        super().__init__(message)
        self.id = id


@frozen
class HistoryPoint:
    """The current state, with the labels of the steps to undo and to redo ("" if there is none)."""

    state: EditorState
    revision: int
    undo: str
    redo: str


def data_folder() -> Path:
    """Where the editor keeps its work."""
    return Path(os.environ.get("BAGANA_DATA") or user_data_path("bagana", appauthor=False))


class Store:
    """The history and its contents. Any number of threads and processes may share one file."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "editor.sqlite3"
        self.tune = lru_cache(maxsize=256)(self._tune)
        self.style = lru_cache(maxsize=8)(self._style)
        self._metres: dict[str, list[str] | None] = {}
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            self.path.touch(0o600)
        except OSError as error:
            raise self._failure(error.strerror) from None
        with self._transaction() as database:
            [version] = database.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise InputError(f"{self.path} was saved by a later bagana. Upgrade bagana.")
            if not version:
                for statement in _SCHEMA:
                    database.execute(statement)
            if version == 1:
                _migrate_from_version_1(database)
            _drop_unused(database)

    @contextmanager
    def _transaction(self, writes: bool = True) -> Iterator[sqlite3.Connection]:
        """A writer locks out other writers at once, but readers only while it commits."""
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                if writes:
                    database.execute("PRAGMA secure_delete = ON")
                    database.execute("PRAGMA cache_spill = OFF")
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield database
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def _failure(self, why: object) -> OutputError:
        return OutputError(
            f"Cannot keep your work in {self.path}: {why}. Nothing was changed. "
            "Mend that, or set BAGANA_DATA to another folder."
        )

    @property
    def revision(self) -> int:
        """A number that grows with every change, undo and redo."""
        with self._transaction(writes=False) as database:
            return _place(database)[1]

    def snapshot(self) -> HistoryPoint:
        with self._transaction(writes=False) as database:
            step, revision = _place(database)
            [text] = database.execute("SELECT desk FROM steps WHERE number = ?", [step]).fetchone()
            near = "SELECT number - :at, label FROM steps WHERE number BETWEEN :at - 1 AND :at + 1"
            labels = dict(database.execute(near, {"at": step}))
        undo = labels[0] if -1 in labels else ""
        return HistoryPoint(
            EditorState.from_table(json.loads(text)), revision, undo, labels.get(1, "")
        )

    def save(self, state: EditorState, label: str, revision: int) -> None:
        """Add a step, dropping any steps to redo. With no label, amend the current step instead."""
        text = json.dumps(asdict(state))
        with self._transaction() as database:
            step = _advance(database, revision, 1 if label else 0)
            if not label:
                database.execute("UPDATE steps SET desk = ? WHERE number = ?", [text, step])
                return
            oldest = step - limits.EDITOR_STEPS.most
            database.execute("DELETE FROM steps WHERE number >= ? OR number < ?", [step, oldest])
            database.execute("INSERT INTO steps VALUES (?, ?, ?)", [step, label, text])

    def move_by(self, steps: int, revision: int) -> None:
        """Undo (negative) or redo (positive) so many steps."""
        with self._transaction() as database:
            step = _advance(database, revision, steps)
            if not database.execute("SELECT 1 FROM steps WHERE number = ?", [step]).fetchone():
                raise InputError(f"There is nothing to {'undo' if steps < 0 else 'redo'}.")

    def _put(self, *contents: object) -> list[str]:
        texts = list(map(json.dumps, contents))
        ids = [hashlib.blake2s(text.encode(), digest_size=12).hexdigest() for text in texts]
        with self._transaction() as database:
            rows = zip(ids, texts, strict=True)
            database.executemany("REPLACE INTO things (id, content) VALUES (?, ?)", rows)
        return ids

    def _get(self, id: str, kind: str, name: str | None, parse: Callable[[Any], _T]) -> _T:
        """A thing, as `parse` makes it from its JSON. A style's name is looked up if needed."""
        with self._transaction(writes=False) as database:
            query = "SELECT CAST(content AS BLOB) FROM things WHERE id = ?"
            row = database.execute(query, [id]).fetchone()
        try:
            return parse(json.loads(row[0]))
        except _DAMAGE:
            self._metres[id] = None
            name = name or next((s.name for s in self.snapshot().state.styles if s.id == id), "")
            which = f"The {kind} “{name}”" if name else f"A {kind}"
            why = f"{which} is damaged, and cannot be opened. {_REMEDIES[kind]}"
            raise DamagedError(id, why) from None

    def put_tunes(self, *tunes: Tune) -> tuple[StoredRef, ...]:
        ids = self._put(*map(tune_to_table, tunes))
        return tuple(StoredRef(id, tune.title) for id, tune in zip(ids, tunes, strict=True))

    def _tune(self, ref: StoredRef) -> Tune:
        return self._get(ref.id, "tune", ref.name, tune_from_table)

    def put_book(self, name: str, tunes: Sequence[StoredRef]) -> StoredRef:
        """Store a tunebook's list of tunes once, so that no step has to hold it."""
        [id] = self._put({"book": [[tune.id, tune.name] for tune in tunes]})
        return StoredRef(id, name)

    def book(self, ref: StoredRef) -> tuple[StoredRef, ...]:
        return self._get(
            ref.id, "tunebook", ref.name, lambda book: tuple(StoredRef(*r) for r in book["book"])
        )

    def put_style(self, style: Style, account: dict[str, Any] | None = None) -> StoredRef:
        """Store a style's files, with the page's account of how it was learned."""
        if style == builtin_style():
            return BUILT_IN
        files = {path.name: data.decode() for path, data in style_files(style, _STYLE_FILE)}
        [id] = self._put({"files": files, "account": account, "metres": _metres_of(style)})
        self._metres[id] = _metres_of(style)
        return StoredRef(id, style.name)

    def _style(self, id: str) -> tuple[Style, dict[str, Any] | None]:
        if id == BUILT_IN.id:
            return builtin_style(), None
        return self._get(id, "style", None, lambda row: (_style_from(row), row["account"]))

    def has_style(self, id: str) -> bool:
        """Whether a style can be loaded, and is not damaged."""
        try:
            self.style(id)
        except DamagedError:
            return False
        return True

    def metres(self, id: str) -> list[str] | None:
        """A style's metres, commonest first, without loading it. None if it was found damaged."""

        def listed(row: Any) -> list[str]:
            is_listed = "metres" in row  # Version 1 did not list them.
            return list(map(str, row["metres"])) if is_listed else _metres_of(self.style(id)[0])

        if id not in self._metres:
            with suppress(DamagedError):
                self._metres[id] = [] if id == BUILT_IN.id else self._get(id, "style", None, listed)
        return self._metres[id]


def _metres_of(style: Style) -> list[str]:
    return [str(metre) for metre, _ in style.metres]


def _style_from(content: dict[str, Any]) -> Style:
    with TemporaryDirectory() as folder:
        for path in (_STYLE_FILE, companion_path(_STYLE_FILE)):
            if path.name in content["files"]:
                Path(folder, path).write_bytes(content["files"][path.name].encode())
        return evolve(load_style(folder / _STYLE_FILE), file=None)


def _migrate_from_version_1(database: sqlite3.Connection) -> None:
    """That version held a tune as a list: a record line, the title, the remarks and the words."""
    for id, text in database.execute("SELECT id, content FROM things").fetchall():
        if not text.startswith("["):
            continue
        # A damaged tune stays as it is, and is named when it is opened.
        with suppress(*_DAMAGE):
            line, title, remarks, words = json.loads(text)
            tune = evolve(
                recorded_tune(unpacked(line)[1]),
                title=title,
                remarks=tuple(remarks),
                words=tuple(map(tuple, words)),
            )
            content = json.dumps(tune_to_table(tune))
            database.execute("UPDATE things SET content = ? WHERE id = ?", [content, id])
    database.execute(f"PRAGMA user_version = {VERSION}")


def _place(database: sqlite3.Connection) -> tuple[int, int]:
    step, revision = database.execute("SELECT step, revision FROM place").fetchone()
    return step, revision


def _advance(database: sqlite3.Connection, seen: int, steps: int) -> int:
    """Move by `steps` and give the new step, unless the revision has changed since `seen`."""
    step, revision = _place(database)
    if revision != seen:
        raise StaleError
    database.execute("UPDATE place SET step = ?, revision = ?", [step + steps, revision + 1])
    return step + steps


def _drop_unused(database: sqlite3.Connection) -> None:
    """Delete what no step uses, once it is a day old: another editor may be about to use it."""
    used = {id for [text] in database.execute("SELECT desk FROM steps") for id in _ID.findall(text)}
    books = database.execute("""SELECT id, content FROM things WHERE content LIKE '{"book"%'""")
    used |= {tune for id, text in books if id in used for tune in _ID.findall(text)}
    old = database.execute("SELECT id FROM things WHERE saved < datetime('now', '-1 day')")
    database.executemany("DELETE FROM things WHERE id = ?", [r for r in old if r[0] not in used])
