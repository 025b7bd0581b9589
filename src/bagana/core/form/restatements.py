"""Finds the cells that restate earlier ones: exactly, transposed, varied, or in rhythm only."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate, pairwise
from operator import and_
from typing import Self

from attrs import frozen

from bagana.core.form.bar_form import WIDEST_SHIFT, Likeness, Link, cells_per_bar
from bagana.core.form.form import Form
from bagana.core.music.bars import bars_of
from bagana.core.music.pitch import Degree
from bagana.core.music.rhythm import Metre, Rhythm, Timing
from bagana.core.music.symbols import Word

# Each pass looks for repeats of at least so many bars (0 is one cell), transposed or not. Long
# repeats come first, so that a motif never breaks up the phrase that holds it.
_PASSES = [(bars, False) for bars in (8, 4, 2, 1)] + [(2, True), (1, True), (0, False), (0, True)]
# Shorter repeats happen by chance, the more so with only a few fingers to choose from.
_FEWEST_PITCHES, _FEWEST_SYMBOLS = 4, 6
_USUAL_BARS_BACK = (4, 2, 8, 1, 16)


@lru_cache(maxsize=4096)
def _onset(timing: Timing) -> float:
    return float(timing.position / timing.metre.bar)


def _numbered(values: Iterable[Hashable]) -> tuple[int, ...]:
    """Replace each value by a small number, the same for equal values."""
    numbers: dict[Hashable, int] = {}
    return tuple([numbers.setdefault(value, len(numbers)) for value in values])


@frozen
class Grid:
    """The written notes of each cell from bar 1 on, with `size` cells to a bar.

    `onsets` are fractions of a bar. A pickup after a repeat sign or double bar line is in no cell.
    """

    size: int
    cells: tuple[range, ...]
    onsets: tuple[float, ...]

    @classmethod
    def of(cls, starts: Iterable[int], rhythm: Rhythm, metre: Metre) -> Self:
        """`starts` has the first note of each section and ending. `metre` is the tune's."""
        size, onsets = cells_per_bar(metre), tuple(map(_onset, rhythm))
        pickups = {i for i in starts if rhythm[i].position > rhythm[i].rest_before}
        cells: list[range] = []
        for notes in (bar.notes for bar in bars_of(rhythm) if bar.number):
            stop = next((note for note in notes if note in pickups), notes.stop)
            middle = next((note for note in range(notes.start, stop) if onsets[note] >= 0.5), stop)
            edges = (notes.start, middle, stop) if size == 2 else (notes.start, stop)
            cells += (range(*edge) for edge in pairwise(edges))
        return cls(size, tuple(cells), onsets)

    @cached_property
    def rhythms(self) -> tuple[int, ...]:
        """An id for the rhythm of each cell: cells with the same onsets have the same id."""
        return _numbered(
            tuple([round(self.onsets[note] * self.size % 1, 6) for note in cell])
            for cell in self.cells
        )

    def bar(self, bar: int) -> range:
        """The notes in the cells of a bar, counted from 0."""
        return range(self.cells[bar * self.size].start, self.cells[(bar + 1) * self.size - 1].stop)


@frozen
class GridNotes:
    """A melody on a grid. `heights` are scale steps; `kinds` are what transposing leaves alone.

    A kind is a degree's alteration, or an id for any other symbol. A repeat needs `fewest` notes.
    """

    grid: Grid
    heights: tuple[int, ...]
    kinds: tuple[int, ...]
    fewest: int

    @classmethod
    def of(cls, grid: Grid, notes: Word) -> Self:
        degrees = [note for note in notes if isinstance(note, Degree)]
        if len(degrees) < len(notes):
            # The symbols' order in pitch is unknown here, so no transposed repeats are found.
            return cls(grid, (0,) * len(notes), _numbered(notes), _FEWEST_SYMBOLS)
        steps, alters = tuple(d.step for d in degrees), tuple(d.alter for d in degrees)
        return cls(grid, steps, alters, _FEWEST_PITCHES)

    @classmethod
    def implied(cls, grid: Grid, form: Form) -> Self:
        """A placeholder melody whose only repeats are the form's ties."""
        frees, shifts = zip(*form.sources, strict=True)
        return cls(grid, shifts, frees, 1)

    @cached_property
    def _shapes(self) -> tuple[int, ...]:
        heights = self.heights
        return _numbered(
            (rhythm, *[(self.kinds[note], heights[note] - heights[cell.start]) for note in cell])
            for rhythm, cell in zip(self.grid.rhythms, self.grid.cells, strict=True)
        )

    @cached_property
    def _note_sets(self) -> list[frozenset[Hashable]]:
        notes = list(zip(self.grid.onsets, self.heights, self.kinds, strict=True))
        return [frozenset(notes[cell.start : cell.stop]) for cell in self.grid.cells]

    def agreement(self, start: int, back: int, length: int) -> float:
        """The share of notes in `length` cells that match, in onset and pitch, `back` cells ago."""
        sounds, source = self._note_sets, start - back
        now, then = sounds[start : start + length], sounds[source : source + length]
        shared = sum(map(len, map(and_, now, then)))
        return shared / max(sum(map(len, now)), sum(map(len, then)), 1)

    def _restates(self, cell: int, link: Link) -> bool:
        notes, source = self.grid.cells[cell], self.grid.cells[cell - link.back]
        if self._shapes[cell] != self._shapes[cell - link.back]:
            return False
        return not notes or self.heights[notes.start] == self.heights[source.start] + link.shift

    def _candidates(self, least: int, moved: bool) -> Iterator[tuple[int, Link]]:
        """The first cell of each run of `least` cells that repeats, linked to its first use."""
        cells, firsts = self.grid.cells, dict[Hashable, tuple[int, int]]()
        counts = list(accumulate(map(len, cells), initial=0))
        for start in range(0, len(cells) - least + 1, min(least, self.grid.size)):
            stop = start + least
            if counts[stop] - counts[start] < self.fewest:
                continue
            openers = [self.heights[cell.start] for cell in cells[start:stop] if cell]
            base = openers[0] if moved else 0
            shape = self._shapes[start:stop], *[height - base for height in openers]
            source, height = firsts.setdefault(shape, (start, openers[0]))
            if start - source >= least and abs(openers[0] - height) <= WIDEST_SHIFT:
                notes = self.heights[cells[start].start : cells[stop - 1].stop]
                # Short scales are skipped, or every run would be tied to every other.
                is_scale = len(notes) < 8 and len({b - a for a, b in pairwise(notes)}) < 2
                if not (moved and is_scale and self.fewest > 1):
                    yield start, Link(start - source, shift=openers[0] - height)

    @cached_property
    def repeats(self) -> tuple[Link | None, ...]:
        """For each cell, the one that it restates exactly or moved along the scale, if any."""
        links: list[Link | None] = [None] * len(self.grid.cells)
        for bars, moved in _PASSES:
            least = bars * self.grid.size or 1
            for start, link in self._candidates(least, moved):
                stop = start + least
                if any(links[start:stop]):
                    continue
                last = min(len(links), start + link.back)
                while stop < last and not links[stop] and self._restates(stop, link):
                    stop += 1
                first = max(link.back, stop - link.back)
                while start > first and not links[start - 1] and self._restates(start - 1, link):
                    start -= 1
                links[start:stop] = [link] * (stop - start)
        return tuple(links)

    def restatements(self) -> list[Link | None]:
        """The links of `repeats`, plus links for cells that vary a bar or share its rhythm."""
        links, size, rhythms = list(self.repeats), self.grid.size, self.grid.rhythms
        agreement = cache(self.agreement)
        for cell in (cell for cell, link in enumerate(links) if not link):
            bar = cell - cell % size
            beside = [link.back for link in links[max(cell - 1, 0) : cell + 2] if link]
            usual = (bars * size for bars in _USUAL_BARS_BACK)
            backs = [back for back in (*beside, *usual) if back <= bar and not back % size]
            closest = max(backs, key=lambda back: agreement(bar, back, size), default=0)
            own = rhythms[bar : bar + size]
            if closest and min(agreement(bar, closest, size), agreement(cell, closest, 1)) >= 0.5:
                links[cell] = Link(closest, Likeness.VARIED)
            elif back := next((b for b in backs if rhythms[bar - b : bar - b + size] == own), 0):
                links[cell] = Link(back, Likeness.RHYTHM)
        return links
