"""A staff: one line of music as a file spells it. Every reader makes these, and only these.

Notes are plain tuples and lengths are whole ticks, since a collection has millions of them.
"""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple, Self, TypeAlias

from attrs import Factory, define, frozen

from bagana.core.music.chord import Chord
from bagana.core.music.pitch import LETTERS, Key, Pitch, on_step
from bagana.core.music.rhythm import Metre, Rhythm
from bagana.core.music.symbols import Symbol, Tuning
from bagana.core.tunes.annotations import Credit, Transposition
from bagana.core.tunes.marks import MarkSign
from bagana.core.tunes.tune import FilePart, Stated

QUARTER = 2**10 * 3**3 * 5**2 * 7 * 11 * 13
"""Ticks in a quarter note: enough for any tuplet in use."""

Symbols: TypeAlias = str | Sequence[Symbol] | None


@frozen
class ReaderOptions:
    """What the user says about the files, for every reader.

    `alphabet` lists the symbols of typed text and tables. `part` is the melody's name, or its
    number from 1. `key` replaces the key that a file states or suggests; the pitches stay.
    """

    alphabet: Symbols = None
    part: str | int | None = None
    key: Key | None = None


class Tone(NamedTuple):
    """A pitch that sorts by height. `step` is as in `Pitch`."""

    midi: int
    step: int

    @classmethod
    def of(cls, letter: str, octave: int, alter: int) -> Self:
        step = 7 * (octave + 1) + LETTERS.index(letter.upper())
        return cls(Pitch(step, alter).midi, step)

    @property
    def pitch(self) -> Pitch:
        return on_step(self.step, self.midi)


class StaffEvent(NamedTuple):
    """A note or a rest. `note` is a `Tone`, an unpitched symbol, or None for a rest."""

    note: Any
    ticks: int
    tied: bool = False


class Sign(Enum):
    """What a mark between two bars says about the form."""

    OPEN = auto()
    CLOSE = auto()
    ENDING = auto()
    ENDING_STOP = auto()
    DOUBLE_BAR = auto()
    PART = auto()
    LABEL = auto()
    SEGNO = auto()
    CODA = auto()
    FINE = auto()
    DA_CAPO = auto()
    DAL_SEGNO = auto()


@define
class Mark:
    """A sign, with an ending's passes or a closing repeat's count, if that is stated.

    `name` labels a section, or pairs a D.S. with its segno and a coda with its sign. On a D.C. or
    D.S., `until` is the Fine or coda sign at which it stops. `repeats_on_return` means that repeats
    are played after the jump too: all of them on a D.C. or D.S., or just this one on a repeat sign.
    """

    sign: Sign
    numbers: tuple[int, ...] = ()
    name: str = ""
    until: Sign | None = None
    repeats_on_return: bool = False


Bar: TypeAlias = tuple[StaffEvent, ...]
Item: TypeAlias = Bar | Mark | Metre
TickMetre: TypeAlias = tuple[int, int, str, int]
"""A `Metre`: its beats, unit and signature, and the ticks in its bar."""
TickLine: TypeAlias = tuple[int, TickMetre, int]
"""A `BarLine` in ticks."""
TickTiming: TypeAlias = tuple[int, int, TickMetre, tuple[TickLine, ...], int, int]
"""A `Timing` in ticks: duration, position, metre, bar lines, and rests before and after."""


@define
class Staff:
    """Bars, with the marks and changes of metre between them. A mark within a bar splits it.

    Bars before any metre are in free metre. If it `has_open_lines`, some lines of the music end
    with no bar line, so one may be missing.

    Key: `fifths` is the file's signature. `is_mode_stated` is false for a program's default mode or
    a bare tonic. `key_doubt` is the message for the user if the reader has estimated the key,
    and `stated` is then what the file itself said.
    Form: `order` names the sections as played, and `lists_repeats` if it has every repeat already.
    Typed text (`is_typed`) brings its own `rhythm`, `tuning` and `words`, where it has them.
    `chords`, `verses`, `note_marks` and the first and last notes of `slurs` are timed in ticks from
    the start of the first bar, as written. `credits` and the three after it are `Annotations`.
    `parts` lists what the staff was chosen from; a file's only part may have a `name` instead.
    `record` is the line that our writers leave in a file, and `accompaniment` has the pitch classes
    of each chord in our MIDI files' chord track. `guesses` are messages for the user.
    """

    items: list[Item]
    title: str = ""
    key: Key | None = None
    is_mode_stated: bool = True
    key_doubt: str = ""
    stated: Stated | None = None
    fifths: int | None = None
    tempo: float | None = None
    order: Sequence[str] = ()
    lists_repeats: bool = False
    repeats_from_double_bar: bool = False
    has_open_lines: bool = False
    is_typed: bool = False
    rhythm: Rhythm | None = None
    tuning: Tuning | None = None
    words: tuple[tuple[str, ...], ...] = ()
    chords: Sequence[tuple[int, Chord | None]] = ()
    verses: Sequence[dict[int, str]] = ()
    note_marks: Sequence[tuple[int, MarkSign]] = ()
    slurs: Sequence[tuple[int, int]] = ()
    credits: Sequence[Credit] = ()
    further_verses: Sequence[str] = ()
    transposition: Transposition | None = None
    left_out: list[str] = Factory(list)
    parts: tuple[FilePart, ...] = ()
    name: str = ""
    record: str = ""
    accompaniment: Sequence[frozenset[int]] = ()
    guesses: list[str] = Factory(list)


class UnreadTune(NamedTuple):
    """One tune of a file, read on demand, so that an error in it does not stop the others.

    `place` says where it is in the file, for messages. `number` is the one that the file gives it.
    If `is_tune` is false, the entry is text that was passed over, and `read` raises the reason.
    """

    place: str
    read: Callable[[], Staff]
    number: int | None = None
    is_tune: bool = True


def ticks(quarters: Fraction) -> int:
    return round(quarters * QUARTER)


@lru_cache(maxsize=4096)
def quarters(ticks: int) -> Fraction:
    return Fraction(ticks, QUARTER).limit_denominator(100_000)


def bars_of(items: Iterable[Item]) -> list[Bar]:
    return [item for item in items if isinstance(item, tuple)]


def timing_starts(timings: Sequence[TickTiming]) -> list[int]:
    """When each note starts, with any rest before it; and when the last is over."""
    return list(accumulate((timing[0] + timing[4] + timing[5] for timing in timings), initial=0))
