"""The collections of tunes that music21 installs, by names such as `music21:ryansMammoth`."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from attrs import evolve

from bagana.core.errors import InputError, unknown
from bagana.core.tunes.tune import Notice, Reading

_PREFIX = "music21:"
_MUSIC = (".abc", ".krn", ".mid", ".musicxml", ".mxl", ".xml")


@cache
def _corpus() -> Path | None:
    """music21's folder of tunes, found without the second that it takes to import."""
    package = find_spec("music21")
    return Path(package.origin).parent / "corpus" if package and package.origin else None


def is_collection(given: object) -> bool:
    return isinstance(given, str | os.PathLike) and os.fspath(given).lower().startswith(_PREFIX)


def files_of(name: str | os.PathLike[str]) -> list[Path]:
    """The files of a collection, or those of them that `music21:ryansMammoth/*Reel.abc` matches."""
    corpus = _corpus()
    if corpus is None:
        raise InputError(f"{os.fspath(name)} needs music21. Install it: pip install music21")
    folders = {path.name.lower(): path for path in sorted(corpus.glob("[a-z]*")) if path.is_dir()}
    collection, _, pattern = Path(name).as_posix()[len(_PREFIX) :].partition("/")
    if (folder := folders.get(collection.lower())) is None:
        raise unknown("collection", collection, (path.name for path in folders.values()))
    every = (path for path in sorted(folder.rglob("*")) if path.suffix in _MUSIC)
    files = [path for path in every if path.relative_to(folder).match(pattern or "*")]
    if not files:
        raise InputError(f"No file of {_PREFIX}{folder.name} matches {pattern!r}.")
    return files


def named(path: Path) -> str | None:
    """What a file is called, if it is one of music21's."""
    corpus = _corpus()
    is_within = corpus and path.is_relative_to(corpus)
    return _PREFIX + path.relative_to(corpus).as_posix() if corpus and is_within else None


def by_name(reading: Reading) -> Reading:
    """The reading with `music21:` in place of that folder's path, wherever a file is named."""

    folder = f"{_corpus()}{os.sep}"

    def short(place: str) -> str:
        return place.replace(folder, _PREFIX, 1)

    return Reading(
        tuple(evolve(tune, origin=short(tune.origin)) for tune in reading.tunes),
        *(
            tuple(Notice(short(notice.where), notice.why) for notice in notices)
            for notices in (reading.skipped, reading.guessed)
        ),
    )
