"""`read` and `write`: files to values, and values to files, by their endings."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import ClassVar, Protocol, TypeAlias

from attrs import frozen

from bagana.api.music_files import MUSIC_ENDINGS, music_files
from bagana.api.results import Result
from bagana.core.errors import InputError, unknown
from bagana.core.music.template import Template
from bagana.core.music.tune import Reading, Tune
from bagana.core.problem.piece import Piece
from bagana.core.progress import OnProgress, quiet
from bagana.core.style import Style
from bagana.formats.saving import check_target, save
from bagana.formats.style_file import style_files
from bagana.formats.template_file import template_text

PathLike: TypeAlias = str | os.PathLike[str]


class Writable(Protocol):
    """A result that knows its own formats, and the files that it was made from."""

    ENDINGS: ClassVar[tuple[str, ...]]

    @property
    def inputs(self) -> tuple[Path, ...]: ...

    def files(self, path: Path) -> Iterable[tuple[Path, bytes]]:
        """The files that writing to `path` makes. Its ending is one of `ENDINGS`."""


@frozen
class _TemplateFile:
    ENDINGS: ClassVar[tuple[str, ...]] = (".toml",)
    template: Template
    inputs: tuple[Path, ...] = ()

    def files(self, path: Path) -> Iterator[tuple[Path, bytes]]:
        yield path, template_text(self.template).encode()


@frozen
class _StyleFile:
    ENDINGS: ClassVar[tuple[str, ...]] = (".json",)
    style: Style
    inputs: tuple[Path, ...] = ()

    def files(self, path: Path) -> Iterator[tuple[Path, bytes]]:
        return style_files(self.style, path)


@frozen
class _TuneFile:
    ENDINGS: ClassVar[tuple[str, ...]] = MUSIC_ENDINGS
    tune: Tune
    inputs: tuple[Path, ...] = ()

    def files(self, path: Path) -> Iterator[tuple[Path, bytes]]:
        return music_files([self.tune], path)


def check_ending(path: Path, endings: Collection[str]) -> None:
    """Refuse a file name whose ending picks no format."""
    if path.suffix.lower() not in endings:
        raise InputError(f"{path}: {unknown('file ending', path.suffix, endings)}")


def check_outputs(
    paths: Iterable[Path], endings: Collection[str], force: bool, inputs: Collection[Path] = ()
) -> None:
    """Refuse, before any work starts, what `write` would refuse after it."""
    for path in paths:
        check_ending(path, endings)
        check_target(path, force, inputs)


def write(
    value: Piece | Tune | Template | Style | Writable, *paths: PathLike, force: bool = False
) -> list[Path]:
    """Write a result, a piece, a tune, a template or a style to each path, and list the files made.

    The ending picks the format. Either every file is written whole or none is. An existing file
    is replaced only with `force`, and a file that a result was made from never is.
    """
    writable: Writable
    match value:
        case Piece():
            writable = Result(value.origin.seed, (value,))
        case Tune():
            writable = _TuneFile(value)
        case Template():
            writable = _TemplateFile(value)
        case Style():
            writable = _StyleFile(value)
        case _:
            writable = value
    targets = list(dict.fromkeys(map(Path, paths)))
    for path in targets:
        check_ending(path, writable.ENDINGS)
    files = (file for path in targets for file in writable.files(path))
    return save(files, force, writable.inputs)


def read(*paths: PathLike, alphabet: str | None = None, progress: OnProgress = quiet) -> Reading:
    """The tunes in some files and folders, with what was skipped or guessed.

    `alphabet` lists the symbols of typed text and CSV, if they are not fingers 1 to 5.
    """
    from bagana.formats.readers.reading import read_tunes

    return read_tunes(list(map(Path, paths)), alphabet=alphabet, progress=progress)
