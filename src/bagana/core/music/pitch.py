"""Spelled pitches, keys, and scale degrees relative to a key."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Self

from attrs import field, frozen

from bagana.core.errors import InputError, unknown

LETTERS = "CDEFGAB"
_WHITE_KEYS = (0, 2, 4, 5, 7, 9, 11)
# The white key on which each mode starts, counted from C.
MODES = {
    "major": 0,
    "dorian": 1,
    "phrygian": 2,
    "lydian": 3,
    "mixolydian": 4,
    "minor": 5,
    "locrian": 6,
}
_MODE_NAMES = {name[:3]: name for name in MODES} | {"ion": "major", "aeo": "minor", "m": "minor"}
_ACCIDENTAL = r"(#{1,3}|b{1,3}|)"
_NOTE_NAME = re.compile(rf"([A-Ga-g]){_ACCIDENTAL}(-1|[0-9])?")
_DEGREE = re.compile(rf"([1-7]){_ACCIDENTAL}(\+{{1,9}}|-{{1,9}}|)")
_PLAIN_SIGNS = str.maketrans({"♯": "#", "♭": "b", "♮": None, "−": "-"})


def _semitones(step: int) -> int:
    octave, letter = divmod(step, 7)
    return 12 * octave + _WHITE_KEYS[letter]


def _repeated_sign(amount: int, up: str, down: str) -> str:
    return up * amount if amount > 0 else down * -amount


def _signed_count(signs: str) -> int:
    return len(signs) if signs[:1] in "#+" else -len(signs)


@frozen(order=True, cache_hash=True)
class Pitch:
    """A spelled pitch: `step` counts letters up from C-1, so middle C (C4) is 35."""

    step: int
    alter: int = 0

    @classmethod
    def named(cls, text: str, octave: int | None = None) -> Self | None:
        """Read `F#4` or `Bb2`, or a bare `F#` if given an octave. None for anything else."""
        match = _NOTE_NAME.fullmatch(text.strip().translate(_PLAIN_SIGNS))
        if match is None:
            return None
        octave = int(match[3]) if match[3] else octave
        if octave is None:
            return None
        return cls(7 * (octave + 1) + LETTERS.index(match[1].upper()), _signed_count(match[2]))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a note name with its octave, from C-1 to G9. Middle C is C4, MIDI note 60.

        >>> bagana.Pitch.parse("F#4").midi
        66
        """
        pitch = cls.named(text)
        if pitch is None or not 0 <= pitch.midi <= 127:
            raise InputError(f"{text!r} is not a note name from C-1 to G9, such as F#4 or Bb2.")
        return pitch

    @property
    def midi(self) -> int:
        return _semitones(self.step) + self.alter

    @property
    def letter(self) -> str:
        return LETTERS[self.step % 7]

    @property
    def octave(self) -> int:
        return self.step // 7 - 1

    @property
    def name(self) -> str:
        """The letter and accidental, without the octave."""
        return self.letter + _repeated_sign(self.alter, "#", "b")

    def respelled(self, most: int) -> "Pitch":
        """The enharmonic equivalent with at most `most` sharps or flats."""
        if abs(self.alter) <= most:
            return self
        step = self.step + (1 if self.alter > 0 else -1)
        return on_step(step, self.midi).respelled(most)

    def __str__(self) -> str:
        return f"{self.name}{self.octave}"


def on_step(step: int, midi: int) -> Pitch:
    """A MIDI number, spelled with the letter and octave of this step."""
    return Pitch(step, midi - _semitones(step))


def in_octave_4(pitch: Pitch) -> Pitch:
    """The same note name in the octave where roots and tonics are kept."""
    return Pitch(35 + pitch.step % 7, pitch.alter)


@frozen(order=True, cache_hash=True)
class Degree:
    """A pitched symbol: scale steps above the tonic, and an alteration of the key's own note.

    Written as the degree, then `#` or `b`, then `+` or `-` for each octave: `1`, `4#`, `7b-`, `3+`.
    """

    step: int
    alter: int = 0

    @classmethod
    @lru_cache(maxsize=512)  # A style file names a few degrees thousands of times.
    def named(cls, text: str) -> Self | None:
        """Read a degree as `str` writes it. None for anything else."""
        match = _DEGREE.fullmatch(text.strip().translate(_PLAIN_SIGNS))
        if match is None:
            return None
        return cls(int(match[1]) - 1 + 7 * _signed_count(match[3]), _signed_count(match[2]))

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        octave, degree = divmod(self.step, 7)
        return (
            f"{degree + 1}{_repeated_sign(self.alter, '#', 'b')}{_repeated_sign(octave, '+', '-')}"
        )


def mode_named(text: str) -> str:
    """The full name of a mode given as `Dorian`, `mix`, `aeolian` or `m`."""
    mode = _MODE_NAMES.get(text.strip().lower()[:3])
    if mode is None:
        raise unknown("mode", text, MODES)
    return mode


@frozen(cache_hash=True)
class Key:
    """A tonic and a mode. The tonic's octave is the register: it is where degree `1` sounds."""

    tonic: Pitch
    mode: str = field(default="major", converter=mode_named)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a tonic, with an octave (default 4) and a mode (default major) if they are given.

        >>> [bagana.Key.parse(text).with_octave for text in ("E dorian", "Bb", "G3 minor")]
        ['E4 dorian', 'Bb4 major', 'G3 minor']
        """
        note, *mode = text.split(maxsplit=1) or [""]
        tonic = Pitch.named(note, octave=4)
        if tonic is None:
            raise InputError(f"{text!r} is not a key, such as 'D major' or 'E4 dorian'.")
        return cls(tonic, *mode)

    def pitch(self, degree: Degree) -> Pitch:
        """The properly spelled pitch of a degree in this key.

        >>> print(bagana.Key.parse("E dorian").pitch(bagana.Degree(5)))  # Five steps up: the sixth.
        C#5
        """
        return _pitch(self, degree)

    def degree(self, pitch: Pitch) -> Degree:
        """The degree of a pitch in this key."""
        step = pitch.step - self.tonic.step
        return Degree(step, pitch.alter - self.pitch(Degree(step)).alter)

    def degree_from(self, degree: Degree, source: "Key") -> Degree:
        """A degree of `source` in this mode. An altered one keeps its interval above the tonic."""
        return self.degree(Key(self.tonic, source.mode).pitch(degree)) if degree.alter else degree

    @property
    def fifths(self) -> int:
        """The signature: sharps if positive, flats if negative."""
        return _fifths(self)

    def in_register_of(self, midi: Sequence[int]) -> Self:
        """This key with its tonic in the octave below the notes' mean, give or take a semitone.

        So the same tune gets the same degrees in whichever key and octave it is written.
        """
        octaves = (sum(midi) + len(midi) * (1 - self.tonic.midi)) // (12 * len(midi))
        return type(self)(Pitch(self.tonic.step + 7 * octaves, self.tonic.alter), self.mode)

    @property
    def with_octave(self) -> str:
        """The key as files hold it, and as `parse` gives it back: `G3 minor`."""
        return f"{self.tonic} {self.mode}"

    def __str__(self) -> str:
        return f"{self.tonic.name} {self.mode}"


@lru_cache(maxsize=4096)
def _pitch(key: Key, degree: Degree) -> Pitch:
    first, step = MODES[key.mode], key.tonic.step + degree.step
    midi = key.tonic.midi + _semitones(first + degree.step) - _semitones(first) + degree.alter
    return on_step(step, midi)


def scale_pitches(key: Key) -> list[Pitch]:
    """The key's seven notes, from its tonic up."""
    return [key.pitch(Degree(step)) for step in range(7)]


@lru_cache(maxsize=256)
def _fifths(key: Key) -> int:
    return sum(pitch.alter for pitch in scale_pitches(key))
