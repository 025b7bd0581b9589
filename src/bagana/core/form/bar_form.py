"""Form counted in bars: lettered parts, and which bars restate which."""

from enum import Enum
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from attrs import Factory, frozen

from bagana.core.music.rhythm import ZERO, Metre

# A restatement is moved by at most an octave.
WIDEST_SHIFT = 7


class Likeness(Enum):
    """How closely bars restate earlier ones."""

    EXACT = "exact"
    VARIED = "varied"
    RHYTHM = "rhythm"


@frozen
class Part:
    """A lettered part: `bars` bars played `times` times. `endings` has each ending's bar count.

    `pickup` is in quarter notes. If `runs_on`, no double bar line comes before the part.
    """

    letter: str
    bars: int
    times: int = 1
    endings: tuple[int, ...] = ()
    pickup: Fraction = ZERO
    runs_on: bool = False

    @property
    def written_bars(self) -> int:
        return self.bars + sum(self.endings)

    @property
    def length(self) -> int:
        """The bars of one pass."""
        return self.bars + sum(self.endings[:1])


class Link(NamedTuple):
    """Says that a cell restates the one `back` cells earlier, `shift` steps higher."""

    back: int
    likeness: Likeness = Likeness.EXACT
    shift: int = 0


def cells_per_bar(metre: Metre) -> int:
    """A cell is the unit of repetition: half a bar, or a whole bar if its beats are odd."""
    return 1 if metre.beats % 2 else 2


@frozen(cache_hash=True)
class BarForm:
    """Parts, with bars numbered as on the score, and what each cell from bar 1 on restates.

    `odd_bars` has the number and the metre of each bar that is in another metre than the tune's.
    """

    metre: Metre
    parts: tuple[Part, ...]
    links: tuple[Link | None, ...] = Factory(
        lambda self: (None,) * self.cell_count, takes_self=True
    )
    odd_bars: tuple[tuple[int, Metre], ...] = ()

    @cached_property
    def first_bars(self) -> tuple[int, ...]:
        """The first bar of each part, and then the number after the last bar."""
        return tuple(accumulate((part.written_bars for part in self.parts), initial=1))

    @property
    def cell_count(self) -> int:
        """How many cells the parts have, without their pickups."""
        return cells_per_bar(self.metre) * (self.first_bars[-1] - 1)


class Cell(NamedTuple):
    """A bar, half bar or pickup: from `start` to `stop` quarter notes into bar number `bar`.

    `bar_in_part` counts from 0, alike in every ending, and is -1 for a pickup. A block is the body
    or an ending of a section; no note is held from one into the next. `source` is the index of the
    cell that this one restates.
    """

    bar: int
    start: Fraction
    stop: Fraction
    part: int
    bar_in_part: int
    metre: Metre
    opens_block: bool = False
    closes_block: bool = False
    source: int | None = None
    likeness: Likeness | None = None
    shift: int = 0


@lru_cache(maxsize=256)
def _halves(metre: Metre, size: int, room: Fraction) -> list[tuple[Fraction, Fraction]]:
    """Where each of a bar's cells starts and stops, if it leaves `room` for a pickup."""
    edges, end = [metre.bar * half / size for half in range(size + 1)], metre.bar - room
    return [(start, min(stop, end)) for start, stop in pairwise(edges) if start < end]


@lru_cache(maxsize=256)
def _part_cells(
    metres: tuple[Metre, ...], size: int, part: Part, place: int, first: int, is_last: bool
) -> tuple[Cell, ...]:
    """The cells of a part's body and each ending. A section's last bar is short by the pickup.

    `metres` are those of the bar before the part, and of each of its own.
    """
    spans, (before, *own) = list[Cell](), metres
    for block, bars in enumerate((part.bars, *part.endings)):
        found = []
        if part.pickup and not block and not part.runs_on:
            found.append(Cell(first - 1, before.bar - part.pickup, before.bar, place, -1, before))
        room = part.pickup if is_last and (block or not part.endings) else ZERO
        for i, metre in enumerate(own[:bars]):
            number = part.bars + i if block else i
            for start, stop in _halves(metre, size, room if i == bars - 1 else ZERO):
                found.append(Cell(first + i, start, stop, place, number, metre))
        if found:
            found[0] = found[0]._replace(opens_block=bool(block) or not part.runs_on)
            found[-1] = found[-1]._replace(closes_block=is_last)
        spans += found
        first, own = first + bars, own[bars:]
    return tuple(spans)


@lru_cache(maxsize=8)
def cells(form: BarForm) -> tuple[Cell, ...]:
    """Every cell of a form, in written order."""
    size, links, odd = cells_per_bar(form.metre), form.links, dict(form.odd_bars)
    places: dict[int, int] = {}
    found: list[Cell] = []
    for place, (part, first) in enumerate(zip(form.parts, form.first_bars, strict=False)):
        is_last = not any(following.runs_on for following in form.parts[place + 1 : place + 2])
        numbers = range(first - 1, first + part.written_bars)
        metres = tuple([odd.get(number, form.metre) for number in numbers])
        for cell in _part_cells(metres, size, part, place, first, is_last):
            if cell.bar_in_part >= 0:
                index = size * (cell.bar - 1) + (1 if cell.start else 0)
                places[index] = len(found)
                link = links[index]
                source = places.get(index - link.back) if link else None
                if link and source is not None and found[source].metre == cell.metre:
                    cell = cell._replace(source=source, likeness=link.likeness, shift=link.shift)
            found.append(cell)
    return tuple(found)
