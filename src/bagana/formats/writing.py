"""Chooses the writer by a file's ending, names the files, and writes them whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path

from bagana.core import limits
from bagana.core.errors import OutputError
from bagana.core.tunes.marks import TempoChange
from bagana.core.tunes.template import Template
from bagana.core.tunes.tune import Tune

Files = Iterator[tuple[Path, bytes]]

# The module and function for each ending, as names, so that only the one in use is imported.
_WRITERS = {
    ".abc": ("abc.writer", "abc_text"),
    ".mid": ("midi.writer", "midi_bytes"),
    ".midi": ("midi.writer", "midi_bytes"),
    ".musicxml": ("musicxml.writer", "musicxml_text"),
    ".xml": ("musicxml.writer", "musicxml_text"),
    ".svg": ("svg.writer", "svg_text"),
    ".wav": ("audio.wav", "wav_bytes"),
}
MUSIC_ENDINGS = tuple(_WRITERS)
_OUTPUT_ONLY = (".html", ".htm", ".svg", ".wav", ".pdf")


def file_names(path: Path, tunes: int) -> list[Path]:
    """The path itself, or one numbered path for each tune if the format holds only one."""
    ending = path.suffix.lower()
    if tunes == 1 or ending == ".abc" or ending not in (*_WRITERS, ".toml"):
        return [path]
    return [path.with_stem(f"{path.stem}-{n:0{len(str(tunes))}}") for n in range(1, tunes + 1)]


def check_room(path: Path, templates: Sequence[Template], count: int) -> None:
    """Refuse, before they are composed, pieces that are sure to be too long for a format."""
    match path.suffix.lower():
        case ".html" | ".htm":
            limits.PAGE_NOTES.check(count * sum(len(t.rhythm) for t in templates), str(path))
            limits.PAGE_PLAYED.check(count * sum(len(t.form.played) for t in templates), str(path))
        case ".svg" | ".pdf":
            if path.suffix.lower() == ".pdf":
                limits.BOOK_NOTES.check(count * sum(len(t.rhythm) for t in templates), str(path))
            limits.ENGRAVED_NOTES.check(max(len(t.rhythm) for t in templates), str(path))
        case ".wav":
            for template in templates:
                lengths = [float(timing.duration) for timing in template.rhythm]
                quarters = sum(lengths[note] for note in template.form.played)
                signs = (mark.sign for mark in template.marks)
                later = (sign.tempo or 0 for sign in signs if isinstance(sign, TempoChange))
                limits.WAV_SECONDS.check(60 * quarters / max([template.tempo, *later]), str(path))


def music_files(tunes: Sequence[Tune], path: Path) -> Files:
    """The tunes in the format that the path's ending names."""
    module, function = _WRITERS[path.suffix.lower()]
    writer: Callable[[object], str | bytes]
    writer = getattr(import_module(f"bagana.formats.{module}"), function)
    contents = [tunes] if path.suffix.lower() == ".abc" else tunes
    for name, content in zip(file_names(path, len(tunes)), map(writer, contents), strict=True):
        yield name, content.encode() if isinstance(content, str) else content


def check_target(path: Path, force: bool, inputs: Collection[Path]) -> None:
    """Refuse a path that cannot be written, is an input, or exists without `force`."""
    try:
        if not path.parent.is_dir():
            raise OutputError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.exists():
            if not path.is_file():
                raise OutputError(f"{path} is a folder or a device. Name a file.")
            if any(source.exists() and _is_input(path, source) for source in inputs):
                raise OutputError(f"{path} is among the inputs. Choose another name.")
            if not force:
                raise OutputError(f"{path} exists. Choose another name, or replace it.", "force")
        with _draft_folder(path.resolve().parent):
            pass
    except OSError as error:
        raise _failure(path, error) from None


@contextmanager
def _draft_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder that lasts for one write, and whose files get the parent's permissions.

    `tempfile` will not do on Windows. It takes a refusal for a name that is in use, and tries two
    billion more; and a file from one of its folders stays private to its owner after it is moved.
    """
    folder = parent / f".bagana-{secrets.token_hex(6)}"
    folder.mkdir()
    try:
        yield folder
    finally:
        for file in list(folder.iterdir()):
            if not os.access(file, os.W_OK):
                file.chmod(0o600)  # Windows cannot delete a read-only file.
            file.unlink()
        folder.rmdir()


def _write_draft(draft: Path, data: bytes, target: Path) -> None:
    """Write to disk, beside a copy of any file at the target. Neither is easier to read than it."""
    with draft.open("xb") as file:
        if target.exists():
            shutil.copymode(target, draft)
            draft.with_suffix(".old").touch(0o600)
            shutil.copy2(target, draft.with_suffix(".old"))
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def save(files: Iterable[tuple[Path, bytes]], force: bool, inputs: Collection[Path]) -> list[Path]:
    """Write every file to a temporary folder by its target, then move all into place, or none."""
    drafts: dict[Path, Path] = {}
    path = Path()
    try:
        with ExitStack() as folders, ExitStack() as rollback:
            draft_folder = cache(lambda parent: folders.enter_context(_draft_folder(parent)))
            for number, (path, data) in enumerate(files):
                check_target(path, force, inputs)
                drafts[path] = draft_folder(path.resolve().parent) / str(number)
                _write_draft(drafts[path], data, path)
            for path, draft in drafts.items():
                rollback.callback(_undo, draft, path.resolve())
                draft.replace(path.resolve())
            rollback.pop_all()
    except OSError as error:
        raise _failure(path, error) from None
    return list(drafts)


def _undo(draft: Path, target: Path) -> None:
    """Put back what was at the target, if the draft has taken its place."""
    if not draft.exists():
        old = draft.with_suffix(".old")
        old.replace(target) if old.exists() else target.unlink()


def _is_input(path: Path, source: Path) -> bool:
    """Whether a path is the input file, or a file in the input folder that we could have read."""
    if not source.is_dir():
        return path.samefile(source)
    is_inside = path.resolve().is_relative_to(source.resolve())
    return is_inside and path.suffix.lower() not in _OUTPUT_ONLY


def _failure(path: Path, error: OSError) -> OutputError:
    return OutputError(f"Cannot write {path}: {error.strerror}. Nothing was changed.")
