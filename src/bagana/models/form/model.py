"""What a corpus says about whole tunes: counts of the choices that make a form.

A form is a sequence of choices, such as the metre, a part's length, or what a cell restates. Each
is counted in several contexts, the most specific first. Contexts and outcomes are integers.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from math import log2
from typing import Literal, NamedTuple, TypeAlias

from attrs import field, frozen

from bagana.core.form.bar_form import BarForm, Cell, Likeness, Link, Part, cells_per_bar
from bagana.core.music.pitch import MODES
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.character import CHROMATIC_LEVELS, SIZES
from bagana.models.viewpoints.definitions import DEGREES, PITCH

Numbers: TypeAlias = tuple[int, ...]
Choice: TypeAlias = Literal[
    "metre", "mode", "tonic", "register", "tempo", "pickup", "pace", "repetition",
    "part", "length", "times", "endings", "return", "restatement", "source",
    "centre", "final", "above", "below", "scale", "share", "chromatic",
    "stride", "standing", "leaping", "triadic", "widest", "phrase", "melisma", "held",
]  # fmt: skip

NO_MODE = -1
MOST_PARTS, LONGEST_PART = 26, 64
# A pickup's length is counted in ticks, with this many to a quarter note.
PICKUP_TICKS = 48
# The outcomes of "part" are an earlier part's index, the tune's end, or a new part.
END, NEW = -2, -1
# The shares of exactly repeated cells that divide the levels of "repetition".
_REPETITION = (0.1, 0.25, 0.4, 0.5)


class Way(IntEnum):
    """The outcomes of "restatement": how a cell is made. `ONWARD` continues the last cell's way."""

    FRESH = 0
    EXACT = 1
    MOVED = 2
    VARIED = 3
    RHYTHM = 4
    ONWARD = 5


class Derivation(NamedTuple):
    """How a cell is made, and its source: `parts` back, `cells` earlier, `shift` steps moved."""

    way: Way = Way.FRESH
    parts: int = 0
    cells: int = 0
    shift: int = 0


LIKENESSES = {
    Way.MOVED: Likeness.EXACT,
    Way.EXACT: Likeness.EXACT,
    Way.VARIED: Likeness.VARIED,
    Way.RHYTHM: Likeness.RHYTHM,
}

# The range of each number of an outcome.
OUTCOMES: dict[Choice, tuple[range, ...]] = {
    "metre": (range(1, 256), range(1, 65)),
    "mode": (range(NO_MODE, len(MODES)),),
    "tonic": (range(7), range(-2, 3)),
    "register": (range(128),),
    "tempo": (range(4, 2001),),
    "pickup": (range(1024 * PICKUP_TICKS),),
    "pace": (range(-40, 41),),
    "centre": (range(-200, 200),),
    "final": (range(-200, 200),),
    "above": (range(SIZES[0]),),
    "below": (range(SIZES[1]),),
    "stride": (range(SIZES[2]),),
    "standing": (range(SIZES[3]),),
    "chromatic": (range(CHROMATIC_LEVELS),),
    "leaping": (range(PITCH.given.sizes["leaping"]),),
    "triadic": (range(PITCH.given.sizes["triadic"]),),
    "widest": (range(400),),
    "share": (range(PITCH.predicted.sizes["in template"]),),
    "scale": (range(1, 2**DEGREES),),
    "phrase": (range(1024 * PICKUP_TICKS), range(1, LONGEST_PART + 1)),
    "melisma": (range(101),),
    "held": (range(2),),
    "repetition": (range(len(_REPETITION) + 1),),
    "part": (range(END, MOST_PARTS),),
    "length": (range(1, LONGEST_PART + 1),),
    "times": (range(1, 9), range(2)),
    "endings": (range(LONGEST_PART),),
    "return": (range(2),),
    "restatement": (range(len(Way)),),
    "source": (range(MOST_PARTS), range(-2 * LONGEST_PART, 2 * LONGEST_PART + 1), range(-7, 8)),
}


def is_possible(choice: Choice, outcome: Numbers) -> bool:
    """Whether an outcome is within what can be drawn."""
    return all(number in span for number, span in zip(outcome, OUTCOMES[choice], strict=True))


class ChoiceCounts(NamedTuple):
    """How often each outcome came in one context. `others` totals those too rare to share."""

    choice: Choice
    context: Numbers
    counts: tuple[tuple[Numbers, int], ...]
    others: int


def _in_order(tables: Iterable[ChoiceCounts]) -> tuple[ChoiceCounts, ...]:
    """The commonest outcome first, so that equal counts make equal models."""
    return tuple(
        table._replace(counts=tuple(sorted(table.counts, key=lambda item: (-item[1], item[0]))))
        for table in sorted(tables)
    )


@frozen(cache_hash=True)
class FormModel:
    """Counts by choice and context. A stored context starts with its back-off level."""

    tables: tuple[ChoiceCounts, ...] = field(repr=False, converter=_in_order)

    @cached_property
    def _by_context(self) -> dict[tuple[Choice, Numbers], ChoiceCounts]:
        return {(table.choice, table.context): table for table in self.tables}

    def found(self, choice: Choice, contexts: Sequence[Numbers]) -> Iterator[ChoiceCounts]:
        """The counts in each of these contexts, skipping those never seen."""
        keys = ((choice, (i, *context)) for i, context in enumerate(contexts))
        return (self._by_context[key] for key in keys if key in self._by_context)

    def chance(self, choice: Choice, contexts: Sequence[Numbers], outcome: Numbers) -> float:
        """The chance of drawing an outcome. A draw backs off as often as `others` were counted."""
        reached, passed = 1.0, set[Numbers]()
        for counted in self.found(choice, contexts):
            if left := {o: count for o, count in counted.counts if o not in passed}:
                reached /= sum(left.values()) + counted.others
                if outcome in left:
                    return reached * left[outcome]
                reached *= counted.others
                passed.update(left)
        return 0.0

    @property
    def metres(self) -> tuple[Metre, ...]:
        """The corpus's metres, the commonest first."""
        return tuple(Metre(m[0], m[1]) for t in self.found("metre", [()]) for m, _ in t.counts)

    @property
    def modes(self) -> tuple[str, ...]:
        """The corpus's modes, the commonest first. A style of fingers has none."""
        tables = (t for t in self.tables if t.choice == "mode" and len(t.context) == 1)
        return tuple(list(MODES)[i] for t in tables for (i,), _ in t.counts if i != NO_MODE)


def in_metre(metre: Metre, *others: int) -> list[Numbers]:
    """The contexts of a choice about the whole tune."""
    fullest = (metre.beats, metre.unit, *others)
    return [fullest, others, ()] if others else [fullest, ()]


def repetition_of(links: Sequence[Link | None]) -> int:
    """From 0 for the least repetitive of tunes to 4 for the most."""
    exact = sum(bool(link and link.likeness is Likeness.EXACT) for link in links)
    return sum(exact >= share * len(links) > 0 for share in _REPETITION)


def pace_of(notes: int, form: BarForm) -> float:
    """How many notes a bar has, on a scale with four steps to each doubling."""
    return 4 * log2(notes / max(form.first_bars[-1] - 1, 1))


def part_contexts(
    choice: Choice, metre: Metre, before: Sequence[Part], own: int = 0
) -> list[Numbers]:
    """The contexts of a choice about the next part. `own` is the part's previous choice."""
    last = before[-1] if before else Part("", 0, 0)
    like = {"endings": len(last.endings), "times": last.times}.get(choice, last.length)
    bars = min(sum(part.length for part in before), LONGEST_PART)
    return [
        (metre.beats, metre.unit, len(before), bars, like, last.times, own),
        (min(len(before), 4), like, last.times, own),
        (min(len(before), 2), own),
    ]


def cell_places(form: BarForm, cells: Sequence[Cell]) -> list[tuple[int, int]]:
    """Each cell's part, and its place in one pass through that part. A pickup's is negative."""
    size = cells_per_bar(form.metre)
    return [
        (cell.part, -1 if cell.bar_in_part < 0 else cell.bar_in_part * size + bool(cell.start))
        for cell in cells
    ]


def restatement_contexts(
    form: BarForm, repetition: int, cell: Cell, place: int, before: Derivation
) -> list[Numbers]:
    """The contexts of what a cell restates. `before` is how the previous cell was made."""
    metre, size, part = form.metre, cells_per_bar(form.metre), form.parts[cell.part]
    is_later_ending = cell.bar >= form.first_bars[cell.part] + part.length
    kind = 2 if is_later_ending else min(cell.part, 1)
    roughly = before.way, before.parts > 0, min(before.cells, 2 * size)
    return [
        (metre.beats, metre.unit, repetition, kind, part.length, place, *before),
        (size, repetition, kind, place % (8 * size), *roughly),
        (size, repetition, place % (4 * size), *roughly),
        (size, kind, place % (8 * size), *roughly[:2]),
        (size, place % (4 * size), before.way),
        (size, place % size, place == 0, *roughly),
        (size, place == 0, before.way),
    ]


def source_contexts(way: Way, contexts: Sequence[Numbers], size: int) -> list[Numbers]:
    """The contexts of a restatement's source, from those of its way."""
    return [(way, *context) for context in (*contexts, (size,))]


def return_contexts(part: Part, cell: Cell, was_exact: bool) -> list[Numbers]:
    """The contexts of whether a cell of a returning part is repeated exactly."""
    return [(min(part.length - cell.bar_in_part, 3), was_exact), (was_exact,)]
