"""`train`: from files of tunes to a style."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Unpack

from attrs import asdict, evolve, field, frozen

from bagana.briefing.declaring import Option, checked
from bagana.briefing.options import READING, Alphabet, OnlyMetre, OnlyTune, ReadOptions, TunesLike
from bagana.briefing.sources import paths_among, tunes_of
from bagana.core.errors import InputError
from bagana.core.music.pitch import mode_named
from bagana.core.music.rhythm import Metre
from bagana.core.music.symbols import Symbol, Word, plain_symbol, split_symbols, to_json
from bagana.core.music.tune import Notice, Tune
from bagana.core.progress import OnProgress, Progress, quiet
from bagana.core.style import RareWord, Style
from bagana.formats.builtin import builtin_style
from bagana.formats.result_json import notices_json
from bagana.formats.safe_text import one_line
from bagana.models.choosing import choose
from bagana.models.rare_words import USUAL_TEST, WordTest
from bagana.models.rich_training import Trials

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
        """The training as plain data: what the command prints as JSON."""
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


def _words_json(words: Iterable[RareWord]) -> list[list[int | str]]:
    return [[to_json(note) for note in word.notes] for word in words]


@checked
def train(
    *sources: TunesLike,
    mode: Annotated[
        str | None, Option("Such as dorian, or all. Default: the commonest.", None, READING)
    ] = None,
    metre: OnlyMetre = None,
    tune: OnlyTune = None,
    alphabet: Alphabet = None,
    unword_lengths: Annotated[
        str | Iterable[int], Option("The lengths of unwords and antipatterns to look for.")
    ] = "2,3",
    alpha: Annotated[float, Option("Their level of significance.")] = USUAL_TEST.alpha,
    name: Annotated[str | None, Option("What pieces call the style.")] = None,
    progress: OnProgress = quiet,
    **options: Unpack[ReadOptions],
) -> Training:
    """Learn a style from files, folders or tunes. `write` saves it, and its report page.

    `mode`, `metre` and `tune` select among the tunes. Without a mode the commonest is learned, and
    `"all"` learns every mode together. `alphabet` lists the symbols of typed text and CSV from low
    to high, if they are not fingers 1 to 5.
    """
    from bagana.formats.readers.selection import select
    from bagana.models.training import learn_style

    test, stated = WordTest(_lengths(unword_lengths), alpha), _stated(alphabet)
    every_mode = mode is not None and mode.strip().lower() == EVERY_MODE
    mode = None if mode is None or every_mode else mode_named(mode)
    metre = None if metre is None else Metre.parse(str(metre))
    reading, paths = tunes_of(sources, options, stated, progress), paths_among(sources)
    skipped = reading.skipped
    progress(Progress("Learning"))
    selected = select(reading.tunes, mode, metre, tune)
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
        guessed=reading.guessed,
        inputs=_inputs(paths, reading.tunes),
    )


def _lengths(given: str | Iterable[int]) -> tuple[int, ...]:
    lengths = split_symbols(given) if isinstance(given, str) else list(map(str, given))
    if not all(length.isdecimal() and len(length) < 10 for length in lengths):
        why = f"The unwords' lengths are {given!r}. List numbers of notes, such as 2,3,4."
        raise InputError(why, "unword_lengths")
    return tuple(map(int, lengths))


def _inputs(paths: Iterable[Path], tunes: Iterable[Tune]) -> tuple[Path, ...]:
    """Folders give way to their files, so that a style kept beside its tunes can be replaced."""
    read = (tune.file for tune in tunes if tune.file and tune.file.suffix.lower() == ".json")
    return tuple(dict.fromkeys((*(path for path in paths if not path.is_dir()), *read)))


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
        why = "Its symbols are in alphabetical order. State the alphabet from low to high."
        yield Notice(where, why)
    if tunes == 1:
        yield Notice(where, "One tune cannot be left out, so E is its XE under its own model.")
    elif tunes < _FEW_TUNES:
        yield Notice(where, f"With only {tunes} tunes, E and the chances of rare steps are rough.")
