"""`train`: from files of tunes to a style."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

from attrs import asdict, evolve, field, frozen

from bagana.api.files import PathLike, check_outputs
from bagana.api.sources import paths_among
from bagana.core.errors import InputError
from bagana.core.music.pitch import mode_named
from bagana.core.music.rhythm import Metre
from bagana.core.music.symbols import Symbol, Word, plain_symbol, split_symbols, to_json
from bagana.core.music.tune import Notice, Reading, Tune
from bagana.core.progress import OnProgress, Progress, quiet
from bagana.core.style import RareWord, Style
from bagana.formats.builtin import builtin_style
from bagana.formats.companion_file import check_style_name, companion_path
from bagana.formats.result_json import notices_json
from bagana.formats.safe_text import one_line
from bagana.formats.style_file import style_files
from bagana.models.choosing import choose
from bagana.models.rare_words import USUAL_TEST, WordTest
from bagana.models.rich_training import Trials

Source: TypeAlias = PathLike | Tune | Reading
EVERY_MODE = "all"
_FEW_TUNES = 10


@frozen
class Training:
    """A learned style, with how it came about.

    `held_out` has each tune's title and leave-one-out XE, and `modes` the number of distinct
    tunes in each mode. `skipped` says why each file or tune was left out, unless the caller's
    own selection did that; `duplicates` is how many of those repeat another tune. `trials` has
    the held-out bits per note by which the rich model's settings were picked.
    """

    ENDINGS: ClassVar[tuple[str, ...]] = (".json", ".html", ".htm")

    style: Style
    held_out: tuple[tuple[str, float], ...] = field(repr=False)
    trials: Trials = field(repr=False)
    test: WordTest
    modes: tuple[tuple[str, int], ...]
    duplicates: int
    notices: tuple[Notice, ...] = field(repr=False)
    skipped: tuple[Notice, ...] = field(repr=False)
    guessed: tuple[Notice, ...] = field(repr=False)
    inputs: tuple[Path, ...] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        style, names = self.style, [str(symbol) for symbol in self.style.alphabet]
        rows = (dict(zip(names, row, strict=True)) for row in style.transitions.tolist())
        chosen = self.trials.chosen
        return {
            "tunes": len(self.held_out),
            "E": style.mean_xe,
            "alphabet": [to_json(symbol) for symbol in style.alphabet],
            "key": style.key and str(style.key),
            "unwords": _words_json(style.unwords),
            "antipatterns": _words_json(style.antipatterns),
            "transitions": dict(zip(names, rows, strict=True)),
            "max_copy": style.max_copy,
            "held_out": [{"title": title, "XE": bits} for title, bits in self.held_out],
            "rich_model": {**asdict(self.trials), "chosen": chosen and asdict(chosen)},
            "modes": dict(self.modes),
            "duplicates": self.duplicates,
            "notices": notices_json(self.notices),
            "skipped": notices_json(self.skipped),
            "guessed": notices_json(self.guessed),
        }

    def files(self, path: Path) -> Iterator[tuple[Path, bytes]]:
        """The style file and its companion, or the report page."""
        if path.suffix.lower() == ".json":
            yield from style_files(self.style, path)
            return
        from bagana.report.style_page import style_page

        told = self.notices, self.skipped, self.guessed
        yield path, style_page(self.style, self.held_out, self.trials, self.test, *told).encode()


def _words_json(words: Iterable[RareWord]) -> list[list[int | str]]:
    return [[to_json(note) for note in word.notes] for word in words]


def train(
    *sources: Source | Iterable[Source],
    mode: str | None = None,
    metre: str | Metre | None = None,
    tune: str | int | None = None,
    alphabet: str | Sequence[Symbol] | None = None,
    unword_lengths: Iterable[int] = USUAL_TEST.lengths,
    alpha: float = USUAL_TEST.alpha,
    name: str | None = None,
    progress: OnProgress = quiet,
) -> Training:
    """Learn a style from files, folders or tunes. `write` saves it, and its report page.

    `mode`, `metre` and `tune` select among the tunes. Without a mode the commonest is learned, and
    `"all"` learns every mode together. `alphabet` lists the symbols of typed text and CSV from low
    to high, if they are not fingers 1 to 5.
    """
    from bagana.formats.readers.reading import read_tunes
    from bagana.formats.readers.selection import select
    from bagana.models.training import learn_style

    test, stated = WordTest(tuple(unword_lengths), alpha), _stated(alphabet)
    every_mode = mode is not None and mode.strip().lower() == EVERY_MODE
    mode = None if mode is None or every_mode else mode_named(mode)
    metre = None if metre is None else Metre.parse(str(metre))
    given = list(_each(sources))
    paths = [Path(source) for source in given if not isinstance(source, Reading)]
    readings = [source for source in given if isinstance(source, Reading)]
    readings.append(read_tunes(paths, alphabet=stated, progress=progress))
    skipped = tuple(notice for reading in readings for notice in reading.skipped)

    progress(Progress("Learning"))
    selected = select([t for reading in readings for t in reading.tunes], mode, metre, tune)
    choice = choose(selected, every_mode)
    if not choice.tunes:
        raise _nothing_to_learn((*choice.unsuited, *skipped), paths)
    fingers = builtin_style()
    is_bagana = _are_fingers(choice.tunes, stated, fingers.alphabet)
    symbols = fingers.alphabet if is_bagana else None if choice.tunes[0].key else stated
    learned = learn_style(choice.tunes, symbols, test)
    style = evolve(
        learned.style,
        name=one_line(name or learned.style.name),
        tunings=fingers.tunings if is_bagana else (),
    )
    return Training(
        style,
        held_out=tuple(zip((t.title for t in choice.tunes), learned.held_out, strict=True)),
        trials=learned.trials,
        test=test,
        modes=choice.modes,
        duplicates=len(choice.duplicates),
        notices=tuple(_cautions(style, len(choice.tunes), stated)),
        skipped=(*skipped, *choice.unsuited, *choice.duplicates),
        guessed=tuple(notice for reading in readings for notice in reading.guessed),
        inputs=(*_files_among(paths), *_result_files(readings)),
    )


def check_training_outputs(paths: Sequence[Path], force: bool, inputs: Sequence[Path]) -> None:
    """Refuse, before any tune is read, what writing a training would refuse."""
    for path in paths:
        check_style_name(path)
    companions = [companion_path(path) for path in paths if path.suffix.lower() == ".json"]
    check_outputs([*paths, *companions], Training.ENDINGS, force, _files_among(inputs))


def _each(sources: Iterable[Source | Iterable[Source]]) -> Iterator[PathLike | Reading]:
    for source in sources:
        if isinstance(source, Tune):
            yield Reading((source,))
        elif isinstance(source, str) or not isinstance(source, Iterable):
            yield source
        else:
            yield from _each(source)


def _files_among(paths: Iterable[Path]) -> list[Path]:
    """Folders are left out, so that a style kept beside its tunes can be trained again."""
    return [path for path in paths_among(*paths) if not path.is_dir()]


def _result_files(readings: Iterable[Reading]) -> list[Path]:
    """The JSON files that gave tunes: of a folder's files, the only ones an output could name."""
    origins = (tune.origin for reading in readings for tune in reading.tunes)
    found = (re.fullmatch(r"(?is)(.*\.json)(, piece [0-9]+)?", origin) for origin in origins)
    return [Path(name) for name in dict.fromkeys(match[1] for match in found if match)]


def _stated(alphabet: str | Sequence[Symbol] | None) -> Word | None:
    if alphabet is None:
        return None
    typed = split_symbols(alphabet) if isinstance(alphabet, str) else map(str, alphabet)
    symbols = tuple(map(plain_symbol, typed))
    if not symbols or len(set(symbols)) < len(symbols):
        raise InputError("List the alphabet from low to high, each symbol once, as in 'do re mi'.")
    return symbols


def _are_fingers(tunes: Sequence[Tune], stated: Word | None, fingers: Word) -> bool:
    is_finger = set(fingers).issuperset
    return set(stated or fingers) == set(fingers) and all(is_finger(t.notes) for t in tunes)


def _nothing_to_learn(skipped: Sequence[Notice], paths: Sequence[Path]) -> InputError:
    if not skipped:
        where = f" in {', '.join(map(str, paths))}" if paths else ""
        return InputError(f"There are no tunes{where}. Name files or folders that hold some.")
    more = [f"and {len(skipped) - 5} more"] * (len(skipped) > 5)
    return InputError(
        "\n  ".join(["There is no tune to learn from.", *map(str, skipped[:5]), *more])
    )


def _cautions(style: Style, tunes: int, stated: Word | None) -> Iterator[Notice]:
    where = "This style"
    if style.key and stated:
        yield Notice(where, "The tunes have pitches, so the stated alphabet is not used.")
    if not (style.key or style.tunings or stated):
        why = "Its symbols are in alphabetical order. List them from low to high with --alphabet."
        yield Notice(where, why)
    if tunes == 1:
        yield Notice(where, "One tune cannot be left out, so E is its XE under its own model.")
    elif tunes < _FEW_TUNES:
        yield Notice(where, f"With only {tunes} tunes, E and the chances of rare steps are rough.")
