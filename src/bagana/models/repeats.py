"""Finds where a melody repeats itself: phrases and motifs, exact or moved along the scale."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from itertools import pairwise

from attrs import frozen

from bagana.core.music.pitch import Degree
from bagana.core.music.rhythm import Rhythm, Timing
from bagana.core.music.symbols import Word

# The fewest notes of a repeat, and whether it may be moved. Long repeats are claimed first, so
# that a motif never breaks up the phrase that holds it.
_PHRASES = ((32, False), (16, False), (8, False))
_PITCHED = (*_PHRASES, (4, False), (8, True), (4, True))
# A few symbols soon repeat by chance, and their order on the scale is not known here.
_UNPITCHED = (*_PHRASES, (6, False))
_WIDEST_SHIFT = 7


@frozen
class Repeat:
    """`length` written notes from `start` on that restate those from `source` on."""

    start: int
    source: int
    length: int
    shift: int = 0


def _numbered(values: Iterable[Hashable]) -> tuple[int, ...]:
    numbers: dict[Hashable, int] = {}
    return tuple([numbers.setdefault(value, len(numbers)) for value in values])


@frozen
class _Melody:
    """Each note's height, and a number for all that a moved copy of it has to keep."""

    heights: tuple[int, ...]
    kinds: tuple[int, ...]
    beats: tuple[int, ...]

    def restates(self, note: int, back: int, shift: int) -> bool:
        """Whether a note is the one so far back, moved by `shift`."""
        same_kind = self.kinds[note] == self.kinds[note - back]
        return same_kind and self.heights[note] == self.heights[note - back] + shift

    def claim(self, least: int, moved: bool, claimed: bytearray) -> Iterator[Repeat]:
        """Repeats among the unclaimed notes: `least` notes from a beat on, grown both ways."""
        firsts: dict[Hashable, int] = {}
        for beat in self.beats:
            start, stop = beat, beat + least
            heights = self.heights[start:stop]
            shape = self.kinds[start:stop], *[height - heights[0] * moved for height in heights]
            # A few notes of a scale are no motif: they would tie every run to every other.
            if moved and least < 8 and len({b - a for a, b in pairwise(heights)}) < 2:
                continue
            source = firsts.setdefault(shape, start)
            back, shift = start - source, self.heights[start] - self.heights[source]
            if back < least or abs(shift) > _WIDEST_SHIFT or any(claimed[start:stop]):
                continue
            last = min(len(claimed), start + back)
            while stop < last and not claimed[stop] and self.restates(stop, back, shift):
                stop += 1
            first = max(back, stop - back)
            while (
                start > first and not claimed[start - 1] and self.restates(start - 1, back, shift)
            ):
                start -= 1
            claimed[start:stop] = b"\1" * (stop - start)
            yield Repeat(start, start - back, stop - start, shift)


def find_repeats(notes: Word, rhythm: Rhythm) -> list[Repeat]:
    """Repeats that keep their rhythm and their place in the beat, in order. None overlap."""

    @cache
    def in_beat(timing: Timing) -> tuple[float, float]:
        return float(timing.position % timing.metre.pulse), float(timing.duration)

    times = list(map(in_beat, rhythm))
    degrees = [note for note in notes if isinstance(note, Degree)]
    pitched = len(degrees) == len(notes)
    melody = _Melody(
        tuple(degree.step for degree in degrees) if pitched else _numbered(notes),
        _numbered(zip(times, (d.alter for d in degrees), strict=True) if pitched else times),
        tuple(note for note, (offset, _) in enumerate(times) if not offset),
    )
    claimed = bytearray(len(notes))
    kinds = _PITCHED if pitched else _UNPITCHED
    passes = (melody.claim(least, moved, claimed) for least, moved in kinds)
    return sorted((repeat for found in passes for repeat in found), key=lambda r: r.start)
