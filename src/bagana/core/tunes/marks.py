"""What a score marks on its notes: ornaments, slurs, dynamics, and changes of key and tempo."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import TypeAlias

from attrs import evolve, frozen

from bagana.core.music.chord import Chord
from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.rhythm import ZERO, Rhythm, note_finder, written_onsets

# In quarter notes a minute.
SLOWEST_TEMPO, FASTEST_TEMPO = 4, 2000
TEMPO_ADVICE = f"Give {SLOWEST_TEMPO} to {FASTEST_TEMPO} quarter notes a minute."


def is_tempo(rate: float | Fraction) -> bool:
    """Whether a tune can have so many quarter notes a minute."""
    return SLOWEST_TEMPO <= rate <= FASTEST_TEMPO


@frozen
class GraceNotes:
    """The small notes before a note, with their printed lengths in quarter notes."""

    pitches: tuple[Pitch, ...]
    lengths: tuple[Fraction, ...]
    is_slashed: bool = False


@frozen
class Ornament:
    """An ornament, articulation, bowing or fingering, by its name in ABC 2.1: `trill`, `upbow`."""

    name: str


@frozen
class Slur:
    """A slur to the end of the written note `last`, which may be the note that it starts on."""

    last: int


@frozen
class Dynamic:
    """Such as `mf`, or an end of a hairpin as ABC 2.1 names it: `crescendo(`, `diminuendo)`."""

    name: str


@frozen
class Direction:
    """Words above or below the staff, such as "slower"."""

    text: str
    is_below: bool = False


@frozen
class KeyChange:
    """A new key signature. The tune's notes stay degrees of its first key."""

    key: Key


@frozen
class TempoChange:
    """A new tempo in quarter notes a minute, or words for one, or both."""

    tempo: float | None
    text: str = ""


@frozen
class Extender:
    """The line that holds a syllable over the notes after it. Verses count from 0."""

    verse: int


@frozen
class AlternativeChord:
    """A chord in brackets, beside the one that is played."""

    chord: Chord


MarkSign: TypeAlias = (
    GraceNotes
    | Ornament
    | Slur
    | Dynamic
    | Direction
    | KeyChange
    | TempoChange
    | Extender
    | AlternativeChord
)
FERMATAS = (Ornament("fermata"), Ornament("invertedfermata"))
# These end a phrase, whichever note does that.
PHRASE_ENDS = (*FERMATAS, Ornament("breath"))


@frozen
class NoteMark:
    """A sign `delay` quarter notes after a written note starts, placed as a `ChordChange` is."""

    note: int
    sign: MarkSign
    delay: Fraction = ZERO

    @property
    def embellishes(self) -> bool:
        """Whether it belongs to that very note, and goes if the note is replaced."""
        return isinstance(self.sign, GraceNotes | Ornament) and self.sign not in PHRASE_ENDS


Marks: TypeAlias = tuple[NoteMark, ...]


def in_order(marks: Iterable[NoteMark]) -> Marks:
    """Marks by time, and at one time by kind, so that equal tunes compare equal."""
    kinds = MarkSign.__args__
    return tuple(sorted(marks, key=lambda m: (m.note, m.delay, kinds.index(type(m.sign)))))


def without(marks: Marks, *kinds: type) -> Marks:
    """The marks whose signs are of none of these kinds."""
    return tuple(mark for mark in marks if not isinstance(mark.sign, kinds))


def without_verse(marks: Marks, verse: int) -> Marks:
    """The marks once a verse is taken out: its extenders go, and later verses' move up."""

    def moved_up(mark: NoteMark) -> NoteMark:
        if isinstance(mark.sign, Extender) and mark.sign.verse > verse:
            return evolve(mark, sign=Extender(mark.sign.verse - 1))
        return mark

    return tuple(moved_up(mark) for mark in marks if mark.sign != Extender(verse))


def keys_at_notes(marks: Marks, first: Key, notes: int) -> list[Key]:
    """The key in which each written note starts."""
    changes = {m.note + (m.delay > 0): m.sign.key for m in marks if isinstance(m.sign, KeyChange)}
    keys = [first]
    for note in range(notes):
        keys.append(changes.get(note, keys[-1]))
    return keys[1:]


def transposed_marks(marks: Marks, source: Key, target: Key) -> Marks:
    """The marks of a tune that is moved to another key."""

    def moved(sign: MarkSign) -> MarkSign:
        match sign:
            case GraceNotes():
                degrees = (target.degree_from(source.degree(p), source) for p in sign.pitches)
                return evolve(sign, pitches=tuple(map(target.pitch, degrees)))
            case AlternativeChord():
                return AlternativeChord(sign.chord.transposed(source, target))
            case KeyChange(key) if str(key) == str(source):
                return KeyChange(Key.parse(str(target)))
            case KeyChange(key):
                tonic = target.pitch(target.degree_from(source.degree(key.tonic), source))
                return KeyChange(Key.parse(f"{tonic.respelled(1).name} {key.mode}"))
        return sign

    return tuple(evolve(mark, sign=moved(mark.sign)) for mark in marks)


def with_tempos_scaled(marks: Marks, ratio: float) -> Marks:
    """The marks of a tune that is played `ratio` times as fast, so that a slow part stays so."""

    def scaled(tempo: float) -> float:
        return min(max(tempo * ratio, SLOWEST_TEMPO), FASTEST_TEMPO)

    return tuple(
        evolve(mark, sign=evolve(mark.sign, tempo=scaled(mark.sign.tempo)))
        if isinstance(mark.sign, TempoChange) and mark.sign.tempo
        else mark
        for mark in marks
    )


def renumbered(marks: Marks, number: Callable[[int], int | None]) -> Iterator[NoteMark]:
    """The marks on notes that have a new `number`. A slur shrinks to the notes that do."""
    for mark in marks:
        if isinstance(mark.sign, Slur):
            spanned = range(mark.note, mark.sign.last + 1)
            left = [new for note in spanned if (new := number(note)) is not None]
            if len(left) >= min(len(spanned), 2):
                yield NoteMark(left[0], Slur(left[-1]))
        elif (note := number(mark.note)) is not None:
            yield evolve(mark, note=note)


def retimed_marks(marks: Marks, old: Rhythm, new: Rhythm) -> Marks:
    """The marks in another rhythm. A note's own marks stay only if a note still starts then."""
    if not marks:
        return ()
    onsets, find = written_onsets(old), note_finder(new)
    starting = {onset: note for note, onset in enumerate(written_onsets(new))}

    def moved(mark: NoteMark) -> Iterable[NoteMark]:
        if mark.embellishes or isinstance(mark.sign, Slur | Extender):
            return renumbered((mark,), lambda note: starting.get(onsets[note]))
        note, delay = find(onsets[mark.note] + mark.delay)
        is_on_note = isinstance(mark.sign, Ornament) and not mark.delay
        return [NoteMark(note, mark.sign, ZERO if is_on_note else delay)]

    return in_order(each for mark in marks for each in moved(mark))
