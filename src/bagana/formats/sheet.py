"""A form as it stands on the page: repeat signs, endings, returns, labels and line breaks."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from attrs import evolve, frozen

from bagana.core.form import Form
from bagana.core.pattern import Return, Section
from bagana.formats.bars import Bar, Block, Layout

# The width of a printed line, where a short note takes 1.
FULL_LINE = 44.0
_BARS_TO_A_LINE = (8, 4, 3, 2)


@frozen
class Passage:
    """Bars between two double bar lines, with their signs.

    `times` is not 0 if a repeat sign closes it. `passes` numbers an ending. `sign` (Segno or Coda)
    stands at its start, and `instruction` (Fine, To Coda, D.C. ...) at its end.
    """

    bars: Block
    opens: bool = False
    times: int = 0
    passes: tuple[int, ...] = ()
    sign: str = ""
    instruction: str = ""


@frozen
class Sheet:
    """Passages as printed, and their places in the order played."""

    passages: tuple[Passage, ...]
    played: tuple[int, ...]


def has_usual_signs(section: Section) -> bool:
    """Whether every reader follows its repeat signs: any endings take all the passes in order."""
    if not section.endings:
        return True
    passes = [number for ending in section.endings for number in ending.passes]
    in_order = passes == list(range(1, section.times + 1))
    return in_order and len(section.endings) > 1 and len(section.endings[-1].passes) == 1


def signed(section: Section, blocks: Sequence[Block]) -> list[Passage]:
    """A section's blocks between their repeat signs."""
    if not section.endings:
        repeated = section.times > 1
        return [Passage(blocks[0], opens=repeated, times=section.times * repeated)]
    endings = [
        Passage(bars, passes=ending.passes, times=len(ending.passes) + 1)
        for ending, bars in zip(section.endings, blocks[1:], strict=True)
    ]
    return [Passage(blocks[0], opens=True), *endings[:-1], evolve(endings[-1], times=0)]


def _mark(sections: list[list[Passage]], jump: Return) -> None:
    words = "D.S." if jump.start else "D.C."
    if jump.start:
        sections[jump.start][0] = evolve(sections[jump.start][0], sign="Segno")
    if jump.until < jump.after:
        has_coda = jump.after + 1 < len(sections)
        words += " al Coda" if has_coda else " al Fine"
        leave = "To Coda" if has_coda else "Fine"
        sections[jump.until][-1] = evolve(sections[jump.until][-1], instruction=leave)
        if has_coda:
            sections[jump.after + 1][0] = evolve(sections[jump.after + 1][0], sign="Coda")
    sections[jump.after][-1] = evolve(sections[jump.after][-1], instruction=words)


def sheet_of(form: Form, layout: Layout) -> Sheet:
    """Each section once, if the usual signs give the played order; otherwise written out."""
    pattern = form.pattern
    jump = pattern.jump
    if jump and all(map(has_usual_signs, pattern.sections)):
        sections = list(map(signed, pattern.sections, layout.sections))
        _mark(sections, jump)
        firsts = list(accumulate(map(len, sections), initial=0))
        return Sheet(
            tuple(passage for section in sections for passage in section),
            tuple(
                firsts[visit.section] + block
                for visit in pattern.route
                for block in pattern.sections[visit.section].played_blocks(visit.repeats)
            ),
        )
    passages: list[Passage] = []
    played: list[int] = []
    for visit in pattern.route:
        section, blocks = pattern.sections[visit.section], layout.sections[visit.section]
        order = list(section.played_blocks(visit.repeats))
        if visit.repeats and has_usual_signs(section):
            played += [len(passages) + block for block in order]
            passages += signed(section, blocks)
        else:
            played += range(len(passages), len(passages) + len(order))
            passages += [Passage(blocks[block]) for block in order]
    return Sheet(tuple(passages), tuple(played))


def labels(form: Form) -> dict[int, str]:
    """The name to print over the first note of each segment."""
    return {notes[0]: str(use) for use, notes in form.spans if not use.name.startswith("_")}


def _width(bar: Bar) -> float:
    return 1 + sum(max(1.0, 1.4 * float(head.value.plain) ** 0.5) for head in bar.heads)


def _section_lines(bars: Sequence[Bar], room: float) -> Iterator[tuple[int, float]]:
    """The number of bars and the width of each line. A pickup stays with the bar after it."""
    edges = list(accumulate(map(_width, bars), initial=0.0))
    first = 0
    while first < len(bars):
        pickup = bars[first].start > 0
        stops = [min(len(bars), first + pickup + count) for count in _BARS_TO_A_LINE]
        fitting = (stop for stop in stops if edges[stop] - edges[first + pickup] <= room)
        stop = next(fitting, min(len(bars), first + pickup + 1))
        if len(bars) - stop <= 2 and edges[-1] - edges[first] <= 1.25 * room:
            stop = len(bars)
        yield stop - first, edges[stop] - edges[first]
        first = stop


def line_starts(passages: Sequence[Passage], room: float = FULL_LINE) -> set[int]:
    """The bars, counted from 0, that begin a new line. Only short sections share one."""
    sections: list[list[Bar]] = []
    for passage in passages:
        if not passage.passes:
            sections.append([])
        sections[-1] += passage.bars
    starts: set[int] = set()
    bar, used = 0, 0.0
    for bars in sections:
        for i, (count, width) in enumerate(_section_lines(bars, room)):
            if bar and (i or count < len(bars) or used + width > room):
                starts.add(bar)
                used = 0.0
            bar, used = bar + count, used + width
    return starts
