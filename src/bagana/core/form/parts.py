"""Finds a tune's parts: its sections with their pickups, and the strains of a long section."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, pairwise
from statistics import median
from string import ascii_uppercase

from attrs import frozen

from bagana.core.form.form import Form
from bagana.core.form.parted_form import downbeat
from bagana.core.form.restatements import GridNotes
from bagana.core.music.rhythm import Rhythm, Timing

# The fewest bars for an unrepeated section to be divided: among others, and as the whole tune.
_LONG_SECTION, _LONG_TUNE = 12, 8
# The cost of a part by its length in bars, less a bonus for a cadence or the opening's return.
_COSTS = {8: 0.0, 4: 0.5, 6: 0.8} | dict.fromkeys((3, 5, 7, 9, 10, 11, 12), 1.5)
_CADENCE_BONUS, _RETURN_BONUS = 0.5, 0.6
# From this many bars on, four-bar parts cost more, since they are likelier to be phrases.
_LONG_MUSIC = 24
# A part that shares this much of its notes with one of the first so many takes that one's letter.
_SAME_PART, _PARTS_TRIED = 0.7, 26


def letters() -> Iterator[str]:
    """A to Z, then A2 to Z2, and so on."""
    for lap in count(1):
        yield from (f"{letter}{lap}" if lap > 1 else letter for letter in ascii_uppercase)


@lru_cache(maxsize=4096)
def _gap(timing: Timing) -> float:
    return float(timing.duration + timing.rest_after)


def _sections(form: Form, rhythm: Rhythm) -> Iterator[tuple[range, bool]]:
    """Each section with any pickup before it or stray bar after it, and whether it repeats."""
    starts, repeated, pickup = [], [], None
    for section, blocks in zip(form.pattern.sections, form.blocks, strict=True):
        start, first = blocks[0].start, rhythm[blocks[0].start]
        lengths = (timing.duration for timing in rhythm[start : blocks[-1].stop][:33])
        if section.times > 1 or sum(lengths) > first.metre.bar:
            starts.append(start if pickup is None else pickup)
            repeated.append(section.times > 1 or len(blocks) > 1)
            pickup = None
        elif pickup is None and (not start or first.position):
            pickup = start
    spans = (range(*edge) for edge in pairwise([*(starts or [0]), len(rhythm)]))
    return zip(spans, repeated or [False], strict=True)


@frozen
class _PartFinder:
    melody: GridNotes
    rhythm: Rhythm
    bars: Sequence[int]

    def bars_in(self, notes: range) -> range:
        """The bars that these notes fill, counted from 0, without any pickup."""
        first = max(self.bars[downbeat(notes, self.rhythm, self.bars)], 1)
        return range(first - 1, self.bars[notes[-1]])

    def agreement(self, bar: int, earlier: int, bars: int) -> float:
        size = self.melody.grid.size
        return self.melody.agreement(bar * size, (bar - earlier) * size, bars * size)

    def strains(self, notes: range, is_alone: bool) -> list[int]:
        """The first notes of the cheapest division of a section into parts."""
        bars, grid = self.bars_in(notes), self.melody.grid
        if len(bars) < (_LONG_TUNE if is_alone else _LONG_SECTION):
            return [notes.start]
        costs = _COSTS if is_alone and len(bars) < _LONG_MUSIC else _COSTS | {4: 1.0}
        gaps = {i: _gap(self.rhythm[i]) for i in notes}
        long = 2 * median(gaps.values())
        best = {bars.start: (0.0, bars.start)}
        for bar in range(bars.start + 1, bars.stop + 1):
            starts = [bar - n for n in costs if bar - n in best and n < len(bars)]
            if starts and (bar == bars.stop or (grid.bar(bar) and grid.bar(bar)[0] in notes)):
                has_cadence = any(gaps.get(note, 0) >= long for note in grid.bar(bar - 1))
                gain = _CADENCE_BONUS if has_cadence else 0.0
                if self.agreement(bar, bars.start, 2) >= _SAME_PART:
                    gain += _RETURN_BONUS
                best[bar] = min((best[at][0] + costs[bar - at] - gain, at) for at in starts)
        firsts, bar = [], bars.stop
        while bar in best and (bar := best[bar][1]) > bars.start:
            firsts.append(self._with_pickup(grid.bar(bar).start, notes))
        return [notes.start, *reversed(firsts)]

    def _with_pickup(self, note: int, section: range) -> int:
        """Move a strain's first note back, to give it the same pickup as its section."""
        opening, bar = self.rhythm[section.start].position, self.bars[note]
        if downbeat(section, self.rhythm, self.bars) > section.start:
            while self.bars[note - 1] == bar - 1 and self.rhythm[note - 1].position >= opening > 0:
                note -= 1
        return note

    def is_same_part(self, bars: range, earlier: range) -> bool:
        if abs(len(bars) - len(earlier)) > 1 or not bars:
            return False
        shorter = min(len(bars), len(earlier))
        return self.agreement(bars.start, earlier.start, shorter) >= _SAME_PART


def find_parts(
    form: Form, rhythm: Rhythm, bars: Sequence[int], melody: GridNotes
) -> dict[int, str]:
    """The first written note of each part, and its letter.

    A part that is written out again keeps its letter, unless it has repeat signs of its own.
    """
    finder, sections = _PartFinder(melody, rhythm, bars), list(_sections(form, rhythm))
    starts = [
        start
        for notes, is_repeated in sections
        for start in ([notes.start] if is_repeated else finder.strains(notes, len(sections) == 1))
    ]
    repeated = {notes.start for notes, is_repeated in sections if is_repeated}
    unused, firsts, found = letters(), list[tuple[str, range]](), {}
    for start, stop in pairwise([*starts, len(rhythm)]):
        own = finder.bars_in(range(start, stop))
        known = (name for name, bars in firsts[:_PARTS_TRIED] if finder.is_same_part(own, bars))
        if start in repeated or not (letter := next(known, "")):
            firsts.append((letter := next(unused), own))
        found[start] = letter
    return found
