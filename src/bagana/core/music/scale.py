"""The scale that a melody uses, found from its notes and its final.

A note is held as its number of fifths above the tonic, which keeps its spelling and drops its
octave: 4 is -1, 1 is 0, 5 is 1 and ♭7 is -2. A mode is then seven neighbours, and the common
pentatonic scale five.
"""

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

from attrs import frozen

from bagana.core.music.pitch import MODES, Degree, Key, Pitch
from bagana.core.music.symbols import Word

# A tune keeps to five notes if no more than one note in this many is another.
_STRAY = 30
_FIFTH, _THIRD, _MINOR_THIRD = 1, 4, -3
_LA = 3
_PENTATONIC = frozenset(range(5))
_FLATTEST = {mode: -((2 * white_key + 1) % 7) for mode, white_key in MODES.items()}
_OF_MODE = {mode: frozenset(range(low, low + 7)) for mode, low in _FLATTEST.items()}
_ANY_MINOR = _OF_MODE["minor"] | {3, 5}
_NAMES = {notes: mode for mode, notes in _OF_MODE.items()} | {
    _ANY_MINOR - {3, -2}: "harmonic minor",
    _ANY_MINOR - {3}: "minor",
    _ANY_MINOR - {-4, -2}: "melodic minor",
    _ANY_MINOR - {-2}: "melodic minor",
    _ANY_MINOR: "melodic minor",
}
_PENTATONIC_MODES = {0: "major pentatonic", _LA: "minor pentatonic"}
_COUNTS = ("one note", *(f"{n} notes" for n in ("two", "three", "four", "five", "six")))


def _step(note: int) -> int:
    return 4 * note % 7


def _in_order(notes: Iterable[int]) -> list[int]:
    return sorted(notes, key=lambda note: (_step(note), note))


def _degree_name(note: int) -> str:
    sharps = (note + 1) // 7
    return f"{'♯' * sharps}{'♭' * -sharps}{_step(note) + 1}"


@frozen
class Scale:
    """A melody's `notes` and `final`, in fifths above its tonic, which is `shift` above the key's.

    The tonic of the common pentatonic scale is the 1 of 1 2 3 5 6, wherever the melody ends.
    """

    key: Key
    shift: int
    notes: frozenset[int]
    final: int

    @property
    def degrees(self) -> tuple[str, ...]:
        """The notes, numbered as against the major scale: `1`, `♭2`, `3`."""
        return tuple(map(_degree_name, _in_order(self.notes)))

    @property
    def ending(self) -> str:
        """The final, numbered likewise."""
        return _degree_name(self.final)

    @property
    def pitches(self) -> tuple[Pitch, ...]:
        return tuple(map(self.pitch, _in_order(self.notes)))

    def pitch(self, note: int) -> Pitch:
        note += self.shift
        return Key(self.key.tonic).pitch(Degree(_step(note), (note + 1) // 7))

    @property
    def is_pentatonic(self) -> bool:
        """Whether it has five notes with their two gaps a fourth apart, unlike 1 2 3 4 5."""
        gaps = sorted(set(range(7)).difference(map(_step, self.notes)))
        return len(self.notes) == 5 and len(gaps) == 2 and gaps[1] - gaps[0] in (3, 4)

    @property
    def is_common_pentatonic(self) -> bool:
        return self.notes == _PENTATONIC

    @property
    def is_of_key(self) -> bool:
        """Whether the key's name fits: it may lack or add notes, or raise minor's 6 and 7."""
        own = _ANY_MINOR if self.key.mode == "minor" else _OF_MODE[self.key.mode]
        fits = self.notes <= own or self.notes >= _OF_MODE[self.key.mode]
        return fits and not self.shift and not self.is_pentatonic

    @property
    def is_named(self) -> bool:
        return self.notes in _NAMES

    @property
    def name(self) -> str:
        """Such as `dorian`, `five notes, 1 2 3 5 6` or `1 ♭2 3 4 5 ♭6 7`."""
        count = _COUNTS[len(self.notes) - 1 :][:1]
        return _NAMES.get(self.notes) or ", ".join([*count, " ".join(self.degrees)])

    @property
    def name_on_final(self) -> str | None:
        """`major pentatonic` or `minor pentatonic`, if it is either."""
        return _PENTATONIC_MODES.get(self.final) if self.is_common_pentatonic else None


def scale_of(key: Key, notes: Word, final: Degree) -> Scale:
    """The scale of some degrees of a key, without stray notes. The final is never a stray."""
    low = _FLATTEST[key.mode]

    def fifths(step: int, alter: int) -> int:
        return (2 * step - low) % 7 + low + 7 * alter

    uses = Counter[int]()
    # Pairs of numbers are counted far faster than degrees are.
    for note, count in Counter(map(attrgetter("step", "alter"), notes)).items():
        uses[fifths(*note)] += count
    last = fifths(final.step, final.alter)
    # Of two forms of a degree, one that is under half as common as the other is a passing colour.
    kept = {n for n in uses if n == last or 2 * uses[n] >= max(uses[n - 7], uses[n + 7])}
    scale = _on_its_tonic(key, kept, last, uses)
    if len(kept) > 5:
        ranked = sorted(kept, key=lambda note: (note != last, -uses[note]))
        strays = len(notes) - sum(uses[note] for note in ranked[:5])
        if _STRAY * strays <= len(notes) and uses[ranked[4]] > uses[ranked[5]]:
            five = _on_its_tonic(key, set(ranked[:5]), last, uses)
            return five if five.is_pentatonic else scale
    return scale


def _on_its_tonic(key: Key, notes: set[int], final: int, uses: Counter[int]) -> Scale:
    """The key's tonic stands, unless the final and its triad are both heard more than it and its.

    So a dorian tune under a major signature is dorian, and a reel that stops on 2 is still major.
    The final is also the tonic if accidentals make its major scale.
    """

    def triad(root: int) -> int:
        return sum(uses[root + above] for above in (0, _THIRD, _MINOR_THIRD, _FIFTH))

    is_dwelt_on = uses[final] > uses[0] and triad(final) > triad(0)
    is_major_on_final = (
        notes != _OF_MODE[key.mode] and {n - final for n in notes} == _OF_MODE["major"]
    )
    tonic = 0
    if len(notes) == 5 and max(notes) - min(notes) == 4:
        tonic = min(notes)
    elif is_major_on_final or (is_dwelt_on and final + _FIFTH in notes):
        tonic = final
    return Scale(key, tonic, frozenset(note - tonic for note in notes), final - tonic)
