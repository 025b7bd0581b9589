"""A form as it stands on the page: repeat signs, endings, returns, labels and line breaks."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from attrs import evolve, frozen

from bagana.core.music.form import Form
from bagana.core.music.pattern import Return, Section
from bagana.formats.writers.bars import Bar, Block, Layout

# The width of a printed line, where a short note takes 1.
FULL_LINE = 44.0
_BARS_TO_A_LINE = (8, 4, 3, 2)
_EMPTIEST, _FULLEST = 0.35, 1.2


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


def _strains(passages: Sequence[Passage], room: float) -> list[list[Bar]]:
    """Each section's bars. One that would leave a line nearly empty joins its neighbour."""
    sections: list[list[Bar]] = []
    for passage in passages:
        if not passage.passes:
            sections.append([])
        sections[-1] += passage.bars
    strains: list[list[Bar]] = [[]]
    filled = 0.0
    for bars in sections:
        width = sum(map(_width, bars))
        if min(filled, width) >= _EMPTIEST * room:
            strains.append([])
            filled = 0.0
        strains[-1] += bars
        filled += width
    return strains


def _lines(bars: Sequence[Bar], room: float) -> Iterator[int]:
    """Where each line starts. A pickup, or the rest of a cut bar, does not count as a bar."""
    whole = [i for i, bar in enumerate(bars) if not bar.start]
    starts = [0, *whole[1:], len(bars)]
    widths = list(accumulate(map(_width, bars), initial=0.0))
    edges = [widths[start] for start in starts]
    first, last = 0, len(starts) - 1
    while first < last:
        yield starts[first]
        stops = (min(last, first + count) for count in _BARS_TO_A_LINE)
        stop = next((i for i in stops if edges[i] - edges[first] <= room), first + 1)
        if edges[last] - edges[first] <= _FULLEST * room:
            stop = last
        elif edges[last] - edges[stop] < _EMPTIEST * room:
            stop = (first + last + 1) // 2
        first = stop


def line_starts(passages: Sequence[Passage], room: float = FULL_LINE) -> set[int]:
    """The bars, counted from 0, that begin a line after the first."""
    strains = _strains(passages, room)
    firsts = accumulate(map(len, strains), initial=0)
    return {
        first + start
        for bars, first in zip(strains, firsts, strict=False)
        for start in _lines(bars, room)
    } - {0}
