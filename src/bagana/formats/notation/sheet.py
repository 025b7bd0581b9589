"""A form as it stands on the page: repeat signs, endings, returns and line breaks."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from attrs import evolve, frozen

from bagana.core.form.form import Form
from bagana.core.form.pattern import Return, Section
from bagana.formats.notation.markings import Markings
from bagana.formats.notation.measures import Barring, Block, Head, Measure

# The width of a printed line, in short notes.
FULL_LINE = 44.0
_BARS_TO_A_LINE = (8, 4, 3, 2)
_EMPTIEST, _FULLEST = 0.35, 1.2

Widths = dict[Measure, float]


@frozen
class Passage:
    """Bars between two double bar lines, with their signs.

    `times` is not 0 if a repeat sign closes it. `passes` numbers an ending. `sign` (Segno or Coda)
    stands at its start, and `instruction` (Fine, To Coda, D.C. ...) at its end.
    """

    measures: Block
    opens: bool = False
    times: int = 0
    passes: tuple[int, ...] = ()
    sign: str = ""
    instruction: str = ""


@frozen
class Sheet:
    """The passages in printed order, and their indices in played order."""

    passages: tuple[Passage, ...]
    played: tuple[int, ...]


def has_usual_signs(section: Section) -> bool:
    """Whether plain repeat signs can show a section: any endings take all the passes in order."""
    if not section.endings:
        return True
    passes = [number for ending in section.endings for number in ending.passes]
    in_order = passes == list(range(1, section.times + 1))
    return in_order and len(section.endings) > 1 and len(section.endings[-1].passes) == 1


def with_repeat_signs(section: Section, blocks: Sequence[Block]) -> list[Passage]:
    """A section's blocks between their repeat signs."""
    if not section.endings:
        repeated = section.times > 1
        return [Passage(blocks[0], opens=repeated, times=section.times if repeated else 0)]
    endings = [
        Passage(bars, passes=ending.passes, times=len(ending.passes) + 1)
        for ending, bars in zip(section.endings, blocks[1:], strict=True)
    ]
    return [Passage(blocks[0], opens=True), *endings[:-1], evolve(endings[-1], times=0)]


def _add_jump_signs(sections: list[list[Passage]], jump: Return) -> None:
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


def sheet_of(form: Form, barring: Barring) -> Sheet:
    """Each section once, if the usual signs give the played order; otherwise written out."""
    pattern = form.pattern
    jump = pattern.jump
    if jump and all(map(has_usual_signs, pattern.sections)):
        sections = list(map(with_repeat_signs, pattern.sections, barring.sections))
        _add_jump_signs(sections, jump)
        firsts = list(accumulate(map(len, sections), initial=0))
        in_order = tuple(firsts[section] + block for section, block in pattern.played_blocks())
        return Sheet(tuple(passage for section in sections for passage in section), in_order)
    passages: list[Passage] = []
    played: list[int] = []
    for visit in pattern.route:
        section, blocks = pattern.sections[visit.section], barring.sections[visit.section]
        order = list(section.played_blocks(visit.repeats))
        if visit.repeats and has_usual_signs(section):
            played += [len(passages) + block for block in order]
            passages += with_repeat_signs(section, blocks)
        else:
            played += range(len(passages), len(passages) + len(order))
            passages += [Passage(blocks[block]) for block in order]
    return Sheet(tuple(passages), tuple(played))


def _strains(passages: Sequence[Passage], widths: Widths, room: float) -> list[list[Measure]]:
    """Each section's measures. One that would leave a line nearly empty joins its neighbour."""
    sections: list[list[Measure]] = []
    for passage in passages:
        if not passage.passes:
            sections.append([])
        sections[-1] += passage.measures
    strains: list[list[Measure]] = [[]]
    filled = 0.0
    for measures in sections:
        width = sum(widths[measure] for measure in measures)
        if min(filled, width) >= _EMPTIEST * room:
            strains.append([])
            filled = 0.0
        strains[-1] += measures
        filled += width
    return strains


def _lines(measures: Sequence[Measure], widths: Widths, room: float) -> Iterator[int]:
    """Where each line starts. A pickup, or the rest of a cut bar, does not count as a bar."""
    whole = [i for i, measure in enumerate(measures) if not measure.start]
    starts = [0, *whole[1:], len(measures)]
    ends = list(accumulate((widths[measure] for measure in measures), initial=0.0))
    edges = [ends[start] for start in starts]
    first, last = 0, len(starts) - 1

    def fits(count: int) -> bool:
        return all(b - a <= room for a, b in pairwise([*edges[:-1:count], edges[-1]]))

    # Lines of eight bars look cramped beside lines of four, so a strain has them all or none.
    counts = _BARS_TO_A_LINE if fits(_BARS_TO_A_LINE[0]) else _BARS_TO_A_LINE[1:]
    while first < last:
        yield starts[first]
        stops = (min(last, first + count) for count in counts)
        stop = next((i for i in stops if edges[i] - edges[first] <= room), first + 1)
        if edges[last] - edges[first] <= _FULLEST * room and last - first < 2 * counts[0]:
            stop = last
        elif edges[last] - edges[stop] < _EMPTIEST * room:
            stop = (first + last + 1) // 2
        first = stop


def _width(measure: Measure, marks: Markings) -> float:
    return 1 + sum(map(marks.width, measure.heads))


def _widths(passages: Sequence[Passage], marks: Markings) -> Widths:
    return {m: _width(m, marks) for p in passages for m in p.measures}


def line_starts(passages: Sequence[Passage], marks: Markings, room: float = FULL_LINE) -> set[int]:
    """The measures, counted from 0, that begin a line after the first."""
    widths = _widths(passages, marks)
    strains = _strains(passages, widths, room)
    firsts = accumulate(map(len, strains), initial=0)
    return {
        first + start
        for measures, first in zip(strains, firsts, strict=False)
        for start in _lines(measures, widths, room)
    } - {0}


def ends_short(passages: Sequence[Passage], marks: Markings, room: float) -> bool:
    """Whether the last line has too little on it to be spread to the margin."""
    last = max(line_starts(passages, marks, room), default=0)
    measures = [measure for passage in passages for measure in passage.measures]
    return sum(_width(measure, marks) for measure in measures[last:]) < _EMPTIEST * room


def over_lines(measure: Measure, marks: Markings, room: float) -> list[Measure]:
    """A measure's heads, line by line. There are several lines if it is too long, as chant can be.

    They are about equally full, and break outside any beam or tuplet.
    """
    widths = list(map(marks.width, measure.heads))
    if sum(widths) <= _FULLEST * room:
        return [measure]
    share = sum(widths) / math.ceil(sum(widths) / room)
    lines: list[list[Head]] = []
    filled, in_tuplet = 0.0, False
    for head, width in zip(measure.heads, widths, strict=True):
        is_beamed_back = head.value.beams[:1] in (("continue",), ("end",))
        if filled >= share * len(lines) and not (is_beamed_back or in_tuplet):
            lines.append([])
        lines[-1].append(head)
        in_tuplet = bool(head.value.ratio) and not head.value.closes
        filled += width
    return [evolve(measure, heads=tuple(heads)) for heads in lines]
