"""Files and folders in, tunes out. One bad file or tune never stops the rest."""

import gc
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from itertools import chain, count, islice, zip_longest
from pathlib import Path

from attrs import Factory, define, evolve

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.pitch import Key, mode_named
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.to_template import as_tune
from bagana.core.tunes.tune import Notice, Reading, Tune
from bagana.formats.decoding import decode, read_bytes
from bagana.formats.music_data import MusicData
from bagana.formats.staff import ReaderOptions, Symbols, UnreadTune
from bagana.formats.staff.parts import only_part
from bagana.formats.staff.tune import Provenance, tune_of
from bagana.runtime.progress import OnProgress, Progress, quiet

# Each format's package, its file endings, and a pattern that recognises it in the first bytes.
_FORMATS: tuple[tuple[str, tuple[str, ...], bytes], ...] = (
    ("midi", (".mid", ".midi", ".kar", ".rmi", ".smf"), rb"(?s)\AMThd|\ARIFF....RMID"),
    ("musicxml", (".musicxml", ".xml", ".mxl"), rb"\APK\x03\x04|<score-(part|time)wise"),
    ("kern", (".krn", ".kern"), rb"\*\*kern\b(?<![^\t\n\r\xbf]......)"),
    ("abc", (".abc",), rb"(?m)^X: ?[0-9]+\s+[A-Z%][:%]"),
)
_TEXT_ENDINGS = (".txt", ".csv", ".tsv")
ENDINGS = (*(end for _, endings, _ in _FORMATS for end in endings), *_TEXT_ENDINGS, ".json")
_TUNES_PER_REPORT = 100
_UNSUPPORTED = f"bagana reads {', '.join(ENDINGS)}."


def _entries(ending: str, data: bytes, options: ReaderOptions) -> Iterable[UnreadTune]:
    """A file's unread tunes. Its content outranks its ending, and only one reader is imported."""
    by_ending = [known for known in _FORMATS if ending in known[1]]
    by_start = (known for known in (*by_ending, *_FORMATS) if re.search(known[2], data[:4096]))
    name, *_ = next(chain(by_start, by_ending), ("text",))
    if name == "text" and ending not in (*_TEXT_ENDINGS, ""):
        raise InputError(f"The format {ending} is not supported; {_UNSUPPORTED}")
    reader = import_module(f"{__package__}.{name}.reader")
    found: Iterable[UnreadTune] = reader.entries(data, options)
    return found


def _stored_tunes(ending: str, path: Path | None, data: bytes) -> tuple[Tune, ...]:
    """The pieces of a result file, or the melody of a template file."""
    from bagana.formats.stored.result_json import tunes_from_json
    from bagana.formats.stored.template_file import load_template

    if ending == ".json":
        return tunes_from_json(decode(data))
    if path is None:
        raise InputError("A template is read from its file. Give its path.")
    return (as_tune(load_template(path)),)


def _unique_numbers(stated: Sequence[int | None]) -> Sequence[int | None]:
    """A unique number for each tune: the stated one, else its position, else an unused one."""
    if len(stated) < 2:
        return stated
    unique = {n for n, times in Counter(stated).items() if times == 1 and n is not None}
    spare = count(max(len(stated), *unique, 0) + 1)
    return [
        number if number in unique else next(spare) if place in unique else place
        for place, number in enumerate(stated, 1)
    ]


@define
class _TuneCollector:
    """Collects the tunes of many files, with what was skipped or guessed."""

    options: ReaderOptions
    most_tunes: limits.Limit | None
    tunes: list[Tune] = Factory(list)
    skipped: list[Notice] = Factory(list)
    guessed: list[Notice] = Factory(list)

    def skip(self, where: object, why: object) -> None:
        self.skipped.append(Notice(str(where), str(why)))

    def files(self, path: Path) -> Iterator[Path]:
        """The file itself, or a folder's music files in order of name."""
        if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name too long.
            yield path
            return
        skipped_before, has_files = len(self.skipped), False
        walk = os.walk(path, onerror=lambda error: self.skip(error.filename, f"{error.strerror}."))
        for folder, folders, names in walk:
            folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
            for link in filter(Path.is_symlink, (Path(folder, name) for name in folders)):
                self.skip(link, "Passed over: a link to a folder. Name it to have it read.")
            for file in (Path(folder, name) for name in sorted(names) if name[0] != "."):
                has_files = True
                if file.suffix.lower() in ENDINGS and file.is_file():
                    yield file
                else:
                    self.skip(file, f"Passed over; {_UNSUPPORTED}")
        if not has_files and len(self.skipped) == skipped_before:
            self.skip(path, "The folder holds no files.")

    def add_stored(self, name: str, path: Path | None, tunes: Sequence[Tune]) -> None:
        if not tunes:
            raise InputError("There are no pieces.")
        for tune, number in zip(tunes, _unique_numbers([None] * len(tunes)), strict=True):
            where = f"{name}, piece {number}" if number else name
            parts = only_part("", len(tune.notes), self.options.part)
            self.tunes.append(evolve(tune, origin=where, file=path, number=number, parts=parts))
            if self.options.key and tune.key:
                self.guessed.append(Notice(where, f"It keeps {tune.key}, in which it was made."))

    def read(self, source: Path | MusicData, name: str) -> Iterator[float]:
        """Collect a file's tunes, yielding the fraction done after every hundred."""
        if isinstance(source, Path):
            path, data, ending = source, read_bytes(source), source.suffix.lower()
        else:
            path, data, ending = None, source.data, source.ending
        if not data.strip():
            raise InputError("The file is empty.")
        if ending in (".json", ".toml"):
            self.add_stored(name, path, _stored_tunes(ending, path, data))
            return
        found, stem = _entries(ending, data, self.options), Path(name).stem
        entries = list(islice(found, limits.FILE_TUNES.most + 1))
        limits.FILE_TUNES.check(len(entries))
        entries.sort(key=lambda entry: not entry.is_tune)
        numbers = _unique_numbers([entry.number for entry in entries if entry.is_tune])
        if self.most_tunes:
            self.most_tunes.check(len(self.tunes) + len(numbers))
        for done, (entry, number) in enumerate(zip_longest(entries, numbers), 1):
            if done % _TUNES_PER_REPORT == 0:
                yield done / len(entries)
            where = f"{name}, {entry.place}" if entry.place else name
            try:
                staff = entry.read()
                untitled = f"{stem} {done}" if len(numbers) > 1 else stem
                tune = tune_of(staff, untitled, self.options, Provenance(where, path, number))
            except InputError as error:
                (self.skipped if entry.is_tune else self.guessed).append(Notice(where, str(error)))
            else:
                self.tunes.append(tune)
                self.guessed += [Notice(where, why) for why in staff.guesses]


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Reading makes millions of objects and no cycles, so collecting wastes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_gc_paused()
def read_tunes(
    paths: Iterable[str | os.PathLike[str] | MusicData],
    *,
    alphabet: Symbols = None,
    part: str | int | None = None,
    read_key: Key | None = None,
    progress: OnProgress = quiet,
    most_tunes: limits.Limit | None = None,
) -> Reading:
    """Every tune in these files, folders and data, with what was skipped or guessed.

    `alphabet` lists the symbols of text and CSV files, if they are not fingers or note names.
    `part` is the melody's part, by name or by number from 1. `read_key` is the key of every
    pitched tune, whatever its file says; the pitches stay as they are. A file that would bring the
    tunes past `most_tunes` is skipped unread.
    """
    collector = _TuneCollector(ReaderOptions(alphabet, part, read_key), most_tunes)
    files: dict[object, tuple[Path | MusicData, str]] = {}
    real_folder = cache(os.path.realpath)
    for place, path in enumerate(paths, 1):
        if isinstance(path, MusicData):
            files[place] = path, path.name or f"Tune {place}"
            continue
        for file in collector.files(Path(path)):
            folder, name = os.path.split(os.path.realpath(file) if os.path.islink(file) else file)  # noqa: PTH114
            files.setdefault((real_folder(folder), name), (file, str(file)))
    for done, (source, name) in enumerate(files.values()):
        progress(Progress("Reading", done / len(files), source.name))
        try:
            for share in collector.read(source, name):
                progress(Progress("Reading", (done + share) / len(files), source.name))
        except InputError as error:
            collector.skip(name, str(error).removeprefix(f"{name}: "))
    return Reading(tuple(collector.tunes), tuple(collector.skipped), tuple(collector.guessed))


def _having(
    tunes: Sequence[Tune], kind: str, wanted: str, value: Callable[[Tune], str]
) -> list[Tune]:
    chosen = [tune for tune in tunes if value(tune) == wanted]
    if not chosen:
        found = ", ".join(f"{name} ({n})" for name, n in Counter(map(value, tunes)).most_common())
        raise InputError(f"No tune has the {kind} {wanted}. They have: {found}.")
    return chosen


def _by_number_or_title(tunes: Sequence[Tune], wanted: str) -> list[Tune]:
    if wanted.isdecimal() and len(wanted) < 10:
        # Only ABC states a tune's number. Elsewhere it is a position, unique within one file.
        is_one_file = all(tune.file == tunes[0].file for tune in tunes)
        numbered = [
            tune
            for tune in tunes
            if tune.number == int(wanted)
            and (is_one_file or (tune.file and tune.file.suffix.lower() == ".abc"))
        ]
        if len(numbered) == 1:
            return numbered
        if 1 <= int(wanted) <= len(tunes):
            return [tunes[int(wanted) - 1]]
    words = wanted.casefold()
    titled = [tune for tune in tunes if tune.title.casefold() == words]
    if not titled and not wanted.isdecimal():
        titled = [tune for tune in tunes if words in tune.title.casefold()]
    if not titled:
        raise InputError(
            f"There is no tune {wanted!r}. Give a number from 1 to {len(tunes)}, "
            f"or words from a title, such as {tunes[0].title[:40]!r}."
        )
    return titled


def select(
    tunes: Sequence[Tune],
    mode: str | None = None,
    metre: str | Metre | None = None,
    tune: str | int | None = None,
) -> tuple[Tune, ...]:
    """The tunes that meet every condition given. If none does, the error says what there is.

    `tune` is a title or part of one, an ABC X: number that only one tune has, or else a place
    among the tunes, counted from 1. A tune's metre is the one that it starts in.
    """
    if tunes and tune is not None:
        tunes = _by_number_or_title(tunes, str(tune).strip())
    if tunes and mode is not None:
        tunes = _having(tunes, "mode", mode_named(mode), lambda t: t.key.mode if t.key else "none")
    if tunes and metre is not None:
        wanted = str(Metre.parse(str(metre)))
        tunes = _having(tunes, "metre", wanted, lambda t: str(t.rhythm[0].metre))
    return tuple(tunes)
