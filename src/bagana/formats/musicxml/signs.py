"""What a MusicXML measure says about the form: repeats, endings, returns and parts."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from attrs import evolve

from bagana.core.errors import InputError
from bagana.formats.musicxml.notes import ROUNDING, TimedMeasure
from bagana.formats.staff import Mark, Sign
from bagana.formats.staff.parsing import jump_mark, number_in, passes_in, repeat_count

_JUMPS = {
    "segno": Sign.SEGNO,
    "coda": Sign.CODA,
    "tocoda": Sign.CODA,
    "fine": Sign.FINE,
    "dacapo": Sign.DA_CAPO,
    "dalsegno": Sign.DAL_SEGNO,
}
END = 2**200
"""The time of a mark that stands after its measure."""


def words_of(direction: Element) -> str:
    """All its words, on one line."""
    return " ".join("".join([words.text or "" for words in direction.iter("words")]).split())


def _bar_line(line: Element, count: int | None) -> Iterator[Mark]:
    repeat, ending = line.find("repeat"), line.find("ending")
    if repeat is not None and repeat.get("direction") == "forward":
        yield Mark(Sign.OPEN)
    if ending is not None and ending.get("type") != "start":
        yield Mark(Sign.ENDING_STOP)
    elif ending is not None:
        passes = passes_in(ending.get("number", "")) or passes_in(ending.text or "")
        if not passes:
            raise InputError("An ending has no number. Number it, as 1 or 2.")
        yield Mark(Sign.ENDING, passes)
    if repeat is not None and repeat.get("direction") == "backward":
        times = int(number_in(repeat.get("times")) or count or 0)
        stated = (times,) if times > 0 else ()
        yield Mark(Sign.CLOSE, stated, repeats_on_return=repeat.get("after-jump") == "yes")
    elif repeat is None and line.findtext("bar-style") in ("light-light", "light-heavy"):
        yield Mark(Sign.DOUBLE_BAR)


def _repeats(measure: TimedMeasure, count: int | None) -> Iterator[tuple[int, Mark]]:
    for time, element in measure.signs:
        is_inside = ROUNDING < time < measure.ticks - ROUNDING
        if element.tag == "barline":
            place = element.get("location", "middle" if is_inside else "right")
            for mark in _bar_line(element, count):
                if place == "middle" and is_inside:
                    yield time, mark
                elif place == "middle":
                    yield END if time > ROUNDING else 0, mark
                else:
                    yield 0 if place == "left" or mark.sign is Sign.ENDING else END, mark
        elif any(sound.get("forward-repeat") == "yes" for sound in element.iter("sound")):
            yield time if is_inside else (END if time > ROUNDING else 0), Mark(Sign.OPEN)


def _jumps(element: Element, is_first: bool) -> Iterator[tuple[bool, Mark]]:
    """Each segno, coda, Fine, D.C. or D.S., and whether it belongs before its bar or after it."""
    stated = {
        name: value
        for sound in element.iter("sound")
        for name, value in sound.items()
        if name in _JUMPS and value != "no"
    }
    words = words_of(element)
    said = jump_mark(words) if words else None
    if said and not stated:
        yield said.sign is Sign.SEGNO or (is_first and words.strip().lower() == "coda"), said
        return
    shown = {name: element.get(name, "") for name in ("segno", "coda") if [*element.iter(name)]}
    for name, value in sorted((stated or shown).items()):
        opens = name == "segno" and (is_first or element.tag != "barline")
        mark = said if said and said.sign is _JUMPS[name] else Mark(_JUMPS[name])
        yield opens or (name == "coda" and is_first), evolve(mark, name=value)


def is_about_form(direction: Element, has_return: bool = True) -> bool:
    """Whether a direction's words belong to a repeat, or to a return if the tune has one."""
    words = words_of(direction)
    jumps = (name in _JUMPS for sound in direction.iter("sound") for name in sound.attrib)
    return bool(repeat_count(words) or (has_return and (jump_mark(words) or any(jumps))))


def _returns(measure: TimedMeasure, bar_lines: Sequence[int]) -> list[tuple[int, Mark]]:
    """Each sign at the bar line that it refers to, which may be one inside the measure."""
    marks = []
    for time, element in measure.signs:
        before, after = bisect_right(bar_lines, time) - 1, bisect_left(bar_lines, time, lo=1)
        is_first = time == bar_lines[before] and element.get("location") != "right"
        for opens, mark in _jumps(element, is_first) if element.tag != "harmony" else ():
            marks.append((bar_lines[before if opens else after], mark))
    return marks


def part_name(direction: Element) -> str:
    """The text of a rehearsal mark. A bare number only counts bars, and names no part."""
    text = " ".join(direction.findtext("direction-type/rehearsal", "").split())
    return text if any(map(str.isalpha, text)) else ""


def _named_part(column: Sequence[TimedMeasure], bar_lines: Sequence[int]) -> list[tuple[int, Mark]]:
    """A measure's first rehearsal mark, at the bar line before it."""
    for time, element in (timed for measure in column for timed in measure.signs):
        if element.tag == "direction" and (name := part_name(element)):
            line = bar_lines[bisect_right(bar_lines, max(time, 0)) - 1]
            return [(line, Mark(Sign.LABEL, name=name))]
    return []


def _count_of_repeats(measures: Sequence[TimedMeasure]) -> int:
    lines = (sign for measure in measures for _, sign in measure.signs if sign.tag == "barline")
    return sum(child.tag in ("repeat", "ending") for line in lines for child in line)


def marks_of(
    parts: Sequence[Sequence[TimedMeasure]], with_names: bool
) -> Iterator[list[tuple[int, Mark]]]:
    """The marks of each measure of the first of these parts, in order, each with its time.

    Programs write endings, returns and rehearsal marks in only some parts, so all are searched.
    """
    barred = max(parts, key=_count_of_repeats)
    for i, own in enumerate(parts[0]):
        column = [part[i] for part in parts if i < len(part) and part[i].signs]
        if not column:
            yield []
            continue
        signs = [timed for measure in column for timed in measure.signs]
        counts = (repeat_count(e.text or "") for _, sign in signs for e in sign.iter("words"))
        repeats = list(
            _repeats(barred[i] if barred[i : i + 1] else own, next(filter(None, counts), None))
        )
        bar_lines = sorted({0, END, *(time for time, _ in repeats)})
        returns = next(filter(None, (_returns(measure, bar_lines) for measure in column)), [])
        named = _named_part(column, bar_lines) if with_names else []
        yield sorted([*named, *returns, *repeats], key=lambda timed: timed[0])
