"""Finds where a melody repeats itself: phrases and motifs, exact or moved along the scale."""

from collections.abc import Hashable, Sequence
from fractions import Fraction

from attrs import frozen

from bagana.core.pitch import Degree
from bagana.core.rhythm import Timing
from bagana.core.symbols import Word


@frozen
class Repeat:
    """`length` written notes from `start` on that restate those from `source` on."""

    start: int
    source: int
    length: int
    shift: int = 0


# Long repeats are claimed first, so that a motif never breaks up the phrase that holds it.
_EXACT_NOTES = (32, 16, 8, 4)
# Short runs of equal intervals are everywhere, and five symbols soon repeat by chance.
_SHIFTED_NOTES = 4
_UNPITCHED_NOTES = 6
_WIDEST_SHIFT = 7


def _numbered(values: Sequence[Hashable]) -> tuple[int, ...]:
    numbers: dict[Hashable, int] = {}
    return tuple([numbers.setdefault(value, len(numbers)) for value in values])


def _beat(timing: Timing) -> Fraction:
    metre = timing.metre
    compound = metre.beats % 3 == 0 and (metre.beats > 3 or metre.unit >= 8)
    return Fraction(12 if compound else 4, metre.unit)


def find_repeats(notes: Word, rhythm: Sequence[Timing]) -> list[Repeat]:
    """Repeats that start on a beat and keep their rhythm. No note is in two of them."""
    count = len(notes)
    offsets = [timing.position % _beat(timing) for timing in rhythm]
    beats = [i for i, offset in enumerate(offsets) if not offset]
    times = _numbered([(offset, t.duration) for offset, t in zip(offsets, rhythm, strict=True)])
    degrees = [note for note in notes if isinstance(note, Degree)]
    pitched = len(degrees) == count
    steps = [degree.step for degree in degrees] if pitched else _numbered(notes)
    colours = (
        _numbered([(t, d.alter) for t, d in zip(times, degrees, strict=True)]) if pitched else times
    )
    claimed = bytearray(count)
    found: list[Repeat] = []

    def claim(least: int, moved: bool) -> None:
        firsts: dict[Hashable, int] = {}
        for start in beats:
            stop = start + least
            if stop > count:
                return
            base = steps[start] if moved else 0
            shape = colours[start:stop], *[step - base for step in steps[start:stop]]
            source = firsts.setdefault(shape, start)
            shift = steps[start] - steps[source]
            if source + least > start or any(claimed[start:stop]) or abs(shift) > _WIDEST_SHIFT:
                continue
            back = start - source
            while (
                stop < min(count, start + back)
                and not claimed[stop]
                and (colours[stop], steps[stop])
                == (colours[stop - back], steps[stop - back] + shift)
            ):
                stop += 1
            claimed[start:stop] = b"\1" * (stop - start)
            found.append(Repeat(start, source, stop - start, shift))

    if pitched:
        for least in _EXACT_NOTES:
            claim(least, moved=False)
        claim(_SHIFTED_NOTES, moved=True)
    else:
        for least in (*_EXACT_NOTES[:-1], _UNPITCHED_NOTES):
            claim(least, moved=False)
    return sorted(found, key=lambda repeat: repeat.start)
