"""The notes of a staff placed in their bars: ties joined, pickups found, rests given to notes."""

from bisect import bisect_right
from collections import Counter
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import Any

from bagana.core import limits
from bagana.core.music.rhythm import FREE, Metre
from bagana.formats.staff import (
    QUARTER,
    Bar,
    Item,
    Mark,
    Sign,
    Staff,
    TickLine,
    TickMetre,
    TickTiming,
    bars_of,
    timing_starts,
)
from bagana.formats.staff.memo import memo
from bagana.formats.staff.order import RETURNS, PlacedMarks

_ticks = itemgetter(1)
_MARKS_TOGETHER = 8
_UNTIED = "ties into a repeat or an ending, where the held note is a rest or is struck again"
_MOVED = "the place of a double bar or a part letter under a tie, which now follows the held note"
_NO_JUMP = frozenset({Sign.DOUBLE_BAR, Sign.PART, Sign.LABEL, Sign.ENDING_STOP})
_FOR_A_RETURN = frozenset({Sign.SEGNO, Sign.CODA, Sign.FINE})


@memo
def _full_bar_timings(bar: tuple[tuple[int, ...], TickMetre]) -> tuple[TickTiming, ...]:
    """The timings of a bar, given as its lengths and metre; empty unless it is exactly full."""
    lengths, metre = bar
    starts = list(accumulate(lengths, initial=0))
    if starts[-1] != metre[3]:
        return ()
    return tuple((n, start, metre, (), 0, 0) for n, start in zip(lengths, starts, strict=False))


def _metre_of_bars(items: list[Item]) -> Metre | None:
    """The metre that most bars fill, if there is one."""
    lengths = Counter(sum(map(_ticks, bar)) for bar in bars_of(items))
    length, bars = lengths.most_common(1)[0] if lengths else (0, 0)
    eighths, rest = divmod(length, QUARTER // 2)
    if rest or not 2 <= eighths <= 24 or bars < max(2, lengths.total() / 2):
        return None
    return Metre(eighths, 8) if eighths % 2 else Metre(eighths // 2, 4)


def _in_ticks(metre: Metre, signature: str) -> TickMetre:
    return metre.beats, metre.unit, signature, 4 * QUARTER * metre.beats // metre.unit


def _free_metre(items: list[Item]) -> tuple[TickMetre, int]:
    """What any free bars count as, and the longest that can be a pickup.

    They count as the staff's first signature, or else as the metre that most of them fill, or else
    as 4/4. Only in the second case is there a usual length, by which to tell a pickup.
    """
    stated = next((item for item in items if isinstance(item, Metre) and not item.is_free), None)
    usual = None if stated else _metre_of_bars(items)
    metre = _in_ticks(stated or usual or Metre(), FREE)
    return metre, metre[3] // 2 if usual else 0


def _has_bar_lines(items: list[Item]) -> bool:
    """Whether any bar line stands apart from the marks. If none does, the metre gives the bars."""
    are_bars = (isinstance(item, tuple) for item in items if not isinstance(item, Metre))
    return any(map(all, pairwise(are_bars)))


def _is_several_bars(bar: Bar, full: int, staff: Staff) -> bool:
    """Whether a bar is one rest for several bars, or full bars with a line's end between them."""
    ends = list(accumulate(map(_ticks, bar)))
    if ends[-1] % full:
        return False
    if bar[1:]:
        return staff.has_open_lines and sum(not end % full for end in ends) == ends[-1] // full
    return bar[0].note is None


def _holds_one_note(items: list[Item], index: int) -> bool:
    """Whether the bars from here to the next mark hold only one note, however it is tied."""
    tied = True
    for at in range(index, len(items)):
        if isinstance(item := items[at], Mark):
            break
        for event in () if isinstance(item, Metre) else item:
            if event.note is not None and not tied:
                return False
            tied = event.tied
    return True


def _passed_signs(items: list[Item]) -> frozenset[Sign]:
    """The signs that no jump leads to or from, so that a note can be held over them."""
    signs = {item.sign for item in items if isinstance(item, Mark)}
    return _NO_JUMP | _FOR_A_RETURN if signs.isdisjoint(RETURNS) else _NO_JUMP


def _longer(timing: TickTiming, ticks: int, is_rest: bool) -> TickTiming:
    duration, position, metre, lines, before, after = timing
    if is_rest:
        return duration, position, metre, lines, before, after + ticks
    return duration + ticks, position, metre, lines, before, after


def _add_bar_lines(timings: list[TickTiming], lines: list[TickLine]) -> None:
    """Give each bar line, timed from the start of the staff, to the note or rests that it is in."""
    starts = timing_starts(timings)
    for note, own in groupby(lines, lambda line: bisect_right(starts, line[0]) - 1):
        duration, position, metre, _, before, after = timings[note]
        delayed = tuple((time - starts[note] - before, bar, at) for time, bar, at in own)
        timings[note] = duration, position, metre, delayed, before, after


def lay_out(staff: Staff) -> tuple[list[Any], list[TickTiming], PlacedMarks]:
    """The written notes, their timings, and the marks with the number of notes before each."""
    items = staff.items
    notes: list[Any] = []
    timings: list[TickTiming] = []
    marks: list[tuple[int, Mark]] = []
    # The bar lines that no note's position shows.
    lines: list[TickLine] = []
    free, longest_free_pickup = _free_metre(items)
    metre, has_bar_lines = free, _has_bar_lines(items)
    now = position = body_end = pending_rest = 0
    changed: set[str] = set()
    passed = _passed_signs(items)
    at_block_start = upbeat = True
    held = None
    last_bar = len(items) - 1
    while last_bar > 0 and not isinstance(items[last_bar], tuple):
        last_bar -= 1
    for index, item in enumerate(items):
        if not isinstance(item, tuple):
            if isinstance(item, Metre):
                metre = free if item.is_free else _in_ticks(item, item.signature)
                position %= metre[3]
                continue
            marks.append((len(notes), item))
            limits.MARKS.check(len(marks))
            if item.sign is Sign.LABEL:
                continue
            if pending_rest and timings and item.sign is not Sign.OPEN:
                timings[-1] = _longer(timings[-1], pending_rest, is_rest=True)
                pending_rest = 0
            at_block_start, upbeat = True, item.sign is not Sign.ENDING
            if not upbeat:
                # Every ending starts at the position in the bar where the repeated body stopped.
                position = body_end = position if 1 in item.numbers else body_end
            if held is not None and item.sign not in passed and _holds_one_note(items, index + 1):
                held = None
                changed.add(_UNTIED)
            continue
        heads, lengths, ties = zip(*item)  # noqa: B905 - the keyword costs a tenth of the time.
        is_plain = not (pending_rest or held is not None or None in heads or True in ties)
        if is_plain and (full_bar := _full_bar_timings((lengths, metre))):
            notes += heads
            timings += full_bar
            now, position, at_block_start, upbeat = now + metre[3], 0, False, False
            continue
        length, full, own = sum(lengths), metre[3], metre
        if length >= full:
            position = 0
            if length > full and (
                metre is free or (has_bar_lines and not _is_several_bars(item, full, staff))
            ):
                full, own = length, (*metre[:3], length)
        elif metre is free and not (at_block_start and length <= longest_free_pickup):
            position = 0
        elif position + length != full:
            if upbeat and index < last_bar:
                position = full - length
            elif not (at_block_start and position + length < full):
                position = 0
        if heads[0] in (None, held) or (position and not at_block_start):
            lines.append((now, own, position))
        now, upbeat = now + length, False
        for note, ticks, tied in item:
            if note is None or note == held:
                if not at_block_start:
                    timings[-1] = _longer(timings[-1], ticks, is_rest=note is None)
                elif note is None or pending_rest:
                    pending_rest += ticks
                elif (signs := _signs_at(marks, len(notes))) <= passed:
                    timings[-1] = _longer(timings[-1], ticks, is_rest=False)
                    at_block_start = False
                    if signs & {Sign.DOUBLE_BAR, Sign.PART}:
                        changed.add(_MOVED)
                else:
                    # A repeat or a jump also leads here, so a rest keeps the time.
                    pending_rest = ticks
                    changed.add(_UNTIED)
            else:
                notes.append(note)
                timings.append((ticks, position, own, (), pending_rest, 0))
                pending_rest, at_block_start = 0, False
            held = note if tied else None
            position = (position + ticks) % full
    if pending_rest and timings:
        timings[-1] = _longer(timings[-1], pending_rest, is_rest=True)
    staff.left_out += sorted(changed)
    if lines and timings:
        _add_bar_lines(timings, lines)
    return notes, timings, marks


def _signs_at(marks: PlacedMarks, at: int) -> set[Sign]:
    """The signs that stand after so many notes, which are all the notes so far."""
    return {mark.sign for place, mark in marks[-_MARKS_TOGETHER:] if place == at}
