"""A tune's pitches on a staff: clef, key signature and accidentals."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, Self

from attrs import evolve, frozen

from bagana.core.music.pitch import Key, Pitch
from bagana.core.tunes.annotations import Transposition
from bagana.core.tunes.marks import GraceNotes, KeyChange
from bagana.core.tunes.tune import Tune
from bagana.formats.audio.performance import midi_numbers
from bagana.formats.notation.markings import signs_by_time
from bagana.formats.notation.measures import Barring, Head, Measure, barring_of
from bagana.formats.staff.transposing import pitch_moved

_SHARPS = "FCGDAEB"
_MIDDLE_C = 35


def signature_key(tune: Tune) -> Key | None:
    """The tune's key, unless it would take more than seven sharps or flats."""
    return tune.key if tune.key and abs(tune.key.fifths) <= 7 else None


@lru_cache(maxsize=64)
def _signature(key: Key | None) -> dict[str, int]:
    """The alteration of each letter."""
    fifths = key.fifths if key else 0
    return {letter: (fifths - i + 6) // 7 for i, letter in enumerate(_SHARPS)}


def _printable(key: Key) -> tuple[Key, int]:
    """The key of the same sound that has a signature, and how many letters higher it is."""
    letters = (key.fifths + 6) // 12 if abs(key.fifths) > 7 else 0
    return Key(pitch_moved(key.tonic, Transposition(letters, 0)), key.mode), letters


class Accidentals:
    """Which notes of one measure need an accidental.

    Readers differ on whether an accidental reaches other octaves, or outlasts a grace note or a
    tie into the bar, so a note gets one wherever any of them would need it.
    """

    def __init__(self, key: Key | None) -> None:
        self._in_force: dict[int | str, int | None] = {}
        self.change_key(key)

    def change_key(self, key: Key | None) -> None:
        self.key, self._signature = key, _signature(key)
        self._in_force = dict.fromkeys(self._in_force)

    def needed(self, pitch: Pitch, surely_lasts: bool) -> bool:
        letter, in_force = pitch.letter, self._in_force
        usual = self._signature[letter]
        by_letter, by_octave = in_force.get(letter, usual), in_force.get(pitch.step, usual)
        if needed := by_letter != pitch.alter or by_octave != pitch.alter:
            in_force[letter] = in_force[pitch.step] = pitch.alter if surely_lasts else None
        return needed


class PrintedGrace(NamedTuple):
    pitch: Pitch
    has_accidental: bool
    length: Fraction
    is_slashed: bool


@frozen
class PrintedPitches:
    """Each written note's pitch as printed, under the tune's `key` and then its `later_keys`.

    Those start at the heads that `key_changes` has the `note` and `delay` of, and `graces` are
    keyed in the same way. A passage in a key such as A sharp major is printed in B flat.
    """

    pitches: tuple[Pitch, ...]
    key: Key | None
    key_changes: tuple[tuple[int, int], ...]
    later_keys: tuple[Key, ...]
    graces: dict[tuple[int, int], list[PrintedGrace]]
    clef: str

    @classmethod
    def of(cls, tune: Tune) -> Self:
        midi_numbers(tune)  # Refuses notes outside the range that can be written.
        signs = sorted(signs_by_time(tune, barring_of(tune)).items())
        changes = {
            t: _printable(s.key) for t, own in signs for s in own if isinstance(s, KeyChange)
        }
        times, letters = tuple(changes), [0, *(letters for _, letters in changes.values())]

        def printed(pitch: Pitch, time: tuple[int, int]) -> Pitch:
            up = letters[bisect_right(times, time)]
            return pitch_moved(pitch, Transposition(up, 0)) if up else pitch.respelled(2)

        pitches = tuple(printed(pitch, (note, 0)) for note, pitch in enumerate(tune.pitches))
        graces = {
            time: [
                PrintedGrace(printed(pitch, time), False, length, sign.is_slashed)
                for sign in own
                if isinstance(sign, GraceNotes)
                for pitch, length in zip(sign.pitches, sign.lengths, strict=True)
            ]
            for time, own in signs
        }
        keys = tuple(key for key, _ in changes.values())
        is_bass = sum(pitch.step for pitch in pitches) < _MIDDLE_C * len(pitches)
        clef = tune.instrument.clef if tune.instrument else "bass" if is_bass else "treble"
        return cls(pitches, signature_key(tune), times, keys, graces, clef)

    def with_keys_at_bar_lines(self, barring: Barring) -> Self:
        """With each change of key at the start of its measure."""
        firsts = [m.heads[0][:2] for blocks in barring.sections for block in blocks for m in block]
        changes = (firsts[max(bisect_right(firsts, time) - 1, 0)] for time in self.key_changes)
        return evolve(self, key_changes=tuple(changes))

    def key_at(self, head: Head) -> Key | None:
        """The key signature under which a head is printed."""
        changes = bisect_right(self.key_changes, head[:2])
        return self.later_keys[changes - 1] if changes else self.key

    def spell(self, measure: Measure) -> Iterator[tuple[Head, Pitch | None, bool]]:
        """Each head with its pitch, and whether that needs an accidental."""
        return (spelled[:3] for spelled in self.spell_with_graces(measure))

    def spell_with_graces(
        self, measure: Measure
    ) -> Iterator[tuple[Head, Pitch | None, bool, Sequence[PrintedGrace]]]:
        """Each head with its pitch, whether that needs an accidental, and its grace notes."""
        accidentals = Accidentals(self.key_at(measure.heads[0]))
        needs_accidental = accidentals.needed
        for head in measure.heads:
            if self.later_keys and self.key_at(head) != accidentals.key:
                accidentals.change_key(self.key_at(head))
            if graces := self.graces.get(head[:2], ()):
                graces = [
                    g._replace(has_accidental=needs_accidental(g.pitch, False)) for g in graces
                ]
            if head.is_rest:
                yield head, None, False, graces
            else:
                pitch = self.pitches[head.note]
                yield head, pitch, needs_accidental(pitch, not head.tied_back), graces
