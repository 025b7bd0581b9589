"""Finds one test's key, and each of its listeners' answers, among files and folders."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.tunes.tune import Notice
from bagana.listening.documents import AnswerKey, AnswerSheet, load_document

_REASONS = 5


def files_among(paths: Sequence[Path]) -> list[Path]:
    """The files that are named, and the JSON files in the folders."""
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: There is no such file or folder.")
    files = [file for path in paths for file in (_json_in(path) if path.is_dir() else [path])]
    limits.ANSWER_FILES.check(len(files))
    return files


def _json_in(folder: Path, pattern: str = "*") -> list[Path]:
    found = (path for path in folder.glob(pattern) if path.suffix.lower() == ".json")
    return sorted(path for path in found if path.is_file() and not path.name.startswith("."))


def gather(files: Sequence[Path]) -> tuple[Path, AnswerKey, list[AnswerSheet], list[Notice]]:
    """The key with its file, a sheet for each listener, and why any file does not count."""
    documents, skipped = _loaded(files)
    sheets = [(path, each) for path, each in documents if isinstance(each, AnswerSheet)]
    if not sheets:
        raise no_answers_error("Name the files that listeners saved from the page.", skipped)
    tests = {sheet.test for _, sheet in sheets}
    keys = _keys_of(tests, documents)
    if not keys:
        folders = dict.fromkeys([*(path.parent for path, _ in sheets), Path()])
        nearby, unread = _loaded(path for each in folders for path in _json_in(each, "*key*"))
        if not (keys := _keys_of(tests, nearby)):
            why = (
                f"The key to {sheets[0][0]} is not beside it, nor in this folder. It was written "
                "with the page, and ends in .key.json. Name it with the answers."
            )
            reasons = [*dict.fromkeys(map(str, [*skipped, *unread]))][:_REASONS]
            raise InputError("\n  ".join([why, *reasons]))
    (key_file, key), *others = keys.values()
    if others:
        names = ", ".join(str(path) for path, _ in keys.values())
        raise InputError(
            f"These answers are to {len(keys)} different tests. Pool one at a time: name the "
            f"answers' files, and just one of {names}."
        )
    counted, uncounted = _one_each(sheets, key, key_file)
    return key_file, key, counted, [*skipped, *uncounted]


def no_answers_error(why: str, skipped: Sequence[Notice]) -> InputError:
    """The error for when nothing is left to count, with the first few reasons."""
    reasons = map(str, skipped[:_REASONS])
    return InputError("\n  ".join([f"There are no answers to pool. {why}", *reasons]))


def _loaded(
    files: Iterable[Path],
) -> tuple[list[tuple[Path, AnswerKey | AnswerSheet]], list[Notice]]:
    documents, skipped = [], []
    for path in files:
        try:
            documents.append((path, load_document(path)))
        except InputError as error:
            why = str(error).removeprefix(f"{path}: ").partition("\n")[0]
            skipped.append(Notice(str(path), why))
    return documents, skipped


def _keys_of(
    tests: set[str], documents: Iterable[tuple[Path, object]]
) -> dict[str, tuple[Path, AnswerKey]]:
    keys = ((path, each) for path, each in documents if isinstance(each, AnswerKey))
    return {key.test: (path, key) for path, key in keys if key.test in tests}


def _one_each(
    sheets: Iterable[tuple[Path, AnswerSheet]], key: AnswerKey, key_file: Path
) -> tuple[list[AnswerSheet], list[Notice]]:
    """Each listener's last answers to this test."""
    pairs = dict(key.real_sides).keys()
    latest: dict[str, tuple[Path, AnswerSheet]] = {}
    skipped = []
    for path, sheet in sorted(sheets, key=lambda each: each[1].saved, reverse=True):
        if sheet.test != key.test:
            why = f"These answers are to another test than that of {key_file}."
        elif not pairs >= set(sheet.pairs):
            why = "It answers a pair that the test does not have, so it was changed after saving."
        elif sheet.listener in latest:
            why = f"This listener is already counted, from {latest[sheet.listener][0]}."
        else:
            latest[sheet.listener] = path, sheet
            continue
        skipped.append(Notice(str(path), why))
    return [sheet for _, sheet in latest.values()], skipped
