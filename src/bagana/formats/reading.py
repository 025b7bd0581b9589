"""Files and folders in, tunes out. One bad file or tune never stops the rest."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bagana.core.errors import InputError
from bagana.core.progress import OnProgress, Progress, quiet
from bagana.core.symbols import Symbol
from bagana.core.tune import Notice, Reading, Tune
from bagana.formats.decoding import read_bytes
from bagana.formats.staff_tune import tune_of


def _read(path: Path) -> Iterator[Tune | tuple[bool, Notice]]:
    from bagana.formats.abc_reader import abc_entries

    name, stem = str(path), path.stem
    for place, read in abc_entries(read_bytes(path)):
        where = f"{name}, {place}" if place else name
        try:
            staff = read()
            yield tune_of(staff, where, stem)
            yield from ((False, Notice(where, why)) for why in staff.guesses)
        except InputError as error:
            yield True, Notice(where, str(error))


def read_tunes(
    paths: Iterable[str | os.PathLike[str]],
    *,
    alphabet: Sequence[Symbol] | None = None,
    progress: OnProgress = quiet,
) -> Reading:
    """Every tune in these files and folders, with what was skipped or guessed."""
    files = [f for p in map(Path, paths) for f in (sorted(p.rglob("*.abc")) if p.is_dir() else [p])]
    tunes, skipped, guessed = [], [], []
    for done, path in enumerate(files):
        progress(Progress("Reading", done / len(files), path.name))
        try:
            for found in _read(path):
                if isinstance(found, Tune):
                    tunes.append(found)
                else:
                    (skipped if found[0] else guessed).append(found[1])
        except InputError as error:
            skipped.append(Notice(str(path), str(error)))
    return Reading(tuple(tunes), tuple(skipped), tuple(guessed))
