"""How a file's pitches are named: the tonic's octave, the spelling, and a tuning's strings."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from attrs import evolve

from bagana.core.music.pitch import Key, Pitch, on_step, scale_pitches
from bagana.core.music.symbols import Symbol, Tuning, degree_in
from bagana.core.tunes.marks import without_verse
from bagana.core.tunes.tune import Tune
from bagana.formats.safe_text import one_line
from bagana.formats.staff.key_spelling import spell
from bagana.formats.staff.memo import memo

_HALF_OCTAVE = 6
# A register is so wide that one note can move by this many semitones within it.
_PLAY = 24


@lru_cache(maxsize=256)
def _numbers_in(key: Key) -> Callable[[Symbol], int]:
    return memo(lambda note: key.pitch(degree_in(key, note)).midi)


def played_midi(tune: Tune) -> list[int]:
    """The MIDI number of each played note."""
    numbers = list(
        map(_numbers_in(tune.key), tune.notes) if tune.key else (p.midi for p in tune.pitches)
    )
    return list(map(numbers.__getitem__, tune.form.played))


class Register(NamedTuple):
    """A band of MIDI numbers in which the mean pitch lies. It moves if the tune is transposed."""

    low: int
    width: int

    @classmethod
    def of(cls, tune: Tune, shows_key: bool) -> Self:
        """The band is narrow only if the file has no key that would be transposed with it."""
        width = min(_HALF_OCTAVE, -(-_PLAY // len(tune.notes)))
        width, played = _HALF_OCTAVE if shows_key else width, played_midi(tune)
        return cls(sum(played) // (len(played) * width) * width, width)

    def shifts(self, played: Sequence[int]) -> range:
        """The transpositions that would have brought the mean pitch to where it is now."""
        highest = sum(played) // len(played) - self.low
        return range(highest - self.width + 1, highest + 1)


@lru_cache(maxsize=256)
def _scale(key: Key) -> frozenset[int]:
    return frozenset(pitch.midi % 12 for pitch in scale_pitches(key))


def shift_in_key(key: Key, played: Sequence[int], shifts: range, is_as_long: bool) -> int:
    """The semitones by which a tune was transposed. An edit may move its mean pitch too."""
    if 0 in shifts:
        return 0
    counts, scale = Counter(played), _scale(key)

    def doubt(shift: int) -> tuple[int, bool, int]:
        outside = sum(n for number, n in counts.items() if (number - shift) % 12 not in scale)
        return outside, not (is_as_long and shift in shifts), abs(shift)

    return min((0, *range(shifts.start - 1, shifts.stop + 1)), key=doubt)


def _spellings(pitch: Pitch, shift: int) -> list[Pitch]:
    """The spellings of a pitch so many semitones away, the plainest first."""
    if shift % 12 == 0:
        return [Pitch(pitch.step + 7 * shift // 12, pitch.alter)]
    near = pitch.step + round(7 * shift / 12)
    spellings = (on_step(step, pitch.midi + shift) for step in range(near - 2, near + 3))
    return sorted(spellings, key=lambda spelling: abs(spelling.alter))


def key_moved(key: Key, shift: int) -> Key:
    """The key so many semitones away."""
    keys = (Key(tonic, key.mode) for tonic in _spellings(key.tonic, shift))
    return min(keys, key=lambda key: abs(key.fifths))


def in_octave_of(key: Key, number: float) -> Key:
    """The key with its tonic nearest to a MIDI number."""
    return key_moved(key, 12 * round((number - key.tonic.midi) / 12))


class Respelling(NamedTuple):
    """The notes that a file spells otherwise than the tune, and by how many letters.

    They are numbered with the `outside` notes that are not in the scale first, so that the record
    does not say where a tune had those.
    """

    outside: int
    moves: tuple[tuple[int, int], ...]


def _outside_first(pitches: Sequence[Pitch], key: Key) -> tuple[list[int], int]:
    """The notes as a `Respelling` numbers them, and how many are outside the scale."""
    scale = _scale(key)
    is_inside = [pitch.midi % 12 in scale for pitch in pitches]
    return sorted(range(len(pitches)), key=is_inside.__getitem__), is_inside.count(False)


_on_step = lru_cache(maxsize=4096)(on_step)


def as_filed(pitches: Sequence[Pitch], key: Key, is_score: bool) -> list[Pitch]:
    """Pitches as read from a file: a score has at most double accidentals, and MIDI has none.

    Records say how a tune differs from this, so another way of spelling needs another version.
    """
    if is_score:
        return [pitch.respelled(2) for pitch in pitches]
    return [
        _on_step(step, number) for number, step in spell([pitch.midi for pitch in pitches], key)
    ]


def respelling_of(pitches: Sequence[Pitch], key: Key, is_score: bool) -> Respelling | None:
    """What a file loses of these pitches' spelling, if anything."""
    filed = as_filed(pitches, key, is_score)
    if filed == list(pitches):
        return None
    order, outside = _outside_first(pitches, key)
    moves = (pitches[note].step - filed[note].step for note in order)
    return Respelling(outside, tuple((place, move) for place, move in enumerate(moves) if move))


def respelled(filed: Sequence[Pitch], key: Key, respelling: Respelling) -> list[Pitch]:
    """The pitches as the tune spelled them, unless notes have moved into or out of the scale."""
    pitches, (order, outside) = list(filed), _outside_first(filed, key)
    for place, move in respelling.moves if outside == respelling.outside else ():
        pitch = pitches[order[place]]
        if abs(move) <= 3:
            pitches[order[place]] = on_step(pitch.step + move, pitch.midi)
    return pitches


def _shift_on_strings(strings: Iterable[int], numbers: Sequence[int]) -> int | None:
    """The smallest transposition of the strings that plays every note, if there is one."""
    open_strings, heard = set(strings), set(numbers)
    if heard <= open_strings:
        return 0
    # With only a few notes off the strings, the tune was edited and not transposed.
    if 4 * sum(number in open_strings for number in numbers) > 3 * len(numbers):
        return None
    shifts = sorted((numbers[0] - string for string in open_strings), key=abs)
    return next((s for s in shifts if {number - s for number in heard} <= open_strings), None)


def on_strings(tune: Tune, tuning: Tuning, is_score: bool) -> Tune:
    """A pitched tune in the symbols of a tuning, unless it has a note that no string sounds.

    Our scores print the symbols as a first verse, which tells two strings of one pitch apart.
    A tuning with no name stands for the white keys that a tune without one is played on.
    """
    numbers = [pitch.midi for pitch in tune.pitches]
    shift = _shift_on_strings((pitch.midi for _, pitch in tuning.strings), numbers)
    if shift is None:
        return tune
    strings = tuple((symbol, _spellings(pitch, shift)[0]) for symbol, pitch in tuning.strings)
    usual: dict[int, Symbol] = {pitch.midi: symbol for symbol, pitch in reversed(strings)}
    named = {(pitch.midi, one_line(symbol)): symbol for symbol, pitch in strings}
    has_verse = is_score and any(name in verse for verse in tune.words[:1] for _, name in named)
    verse = tune.words[0] if has_verse else [""] * len(numbers)
    notes = tuple(named.get(note, usual[note[0]]) for note in zip(numbers, verse, strict=True))
    moved = Tuning(tuning.name if tuning.name and not shift else "as saved", strings, tuning.cents)
    is_stand_in = not tuning.name and not shift and set(notes) == set(tuning.pitches)
    if has_verse:
        tune = evolve(tune, words=tune.words[1:], marks=without_verse(tune.marks, 0))
    return evolve(tune, key=None, tuning=None if is_stand_in else moved, notes=notes)
