"""Where a rhythm's bar lines fall, and its bars as our scores number them.

Written bars count from 1, and endings count on. A bar that starts late, such as the pickup after
a repeat sign, has the number of the bar before it, so the tune's own pickup is bar 0.
"""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from attrs import evolve, frozen

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.rhythm import (
    ZERO,
    BarLine,
    Metre,
    Rhythm,
    Timing,
    onsets_and_end,
    written_onsets,
)


@frozen
class NumberedBar:
    """One numbered bar, and the written notes that start in it.

    A bar of rest has no notes, nor has one that a note is held through. `start` is where its first
    sound or rest falls, in quarter notes, which is 0 except in a pickup.
    """

    number: int
    metre: Metre
    notes: range
    start: Fraction = ZERO


class Stretch(NamedTuple):
    """The part of a note or a rest that lies within one bar, from `delay` after the note's onset.

    `is_cut` if a bar line stands before it although its `position` is not 0.
    """

    delay: Fraction
    length: Fraction
    metre: Metre
    position: Fraction
    is_cut: bool = False


def counted_on(metre: Metre, position: Fraction, length: Fraction) -> tuple[Metre, Fraction]:
    """The metre and the position so much later, if the bars in between are regular."""
    end = position + length
    if end < metre.bar:
        return metre, end
    return metre.regular, (end - metre.bar) % metre.regular.bar


def _counted_back(timing: Timing) -> BarLine:
    """Where a leading rest starts, if the bars from there to its note are regular."""
    start = timing.position - timing.rest_before
    metre = timing.metre.regular if start < 0 else timing.metre
    return BarLine(-timing.rest_before, metre, start % metre.bar)


def with_bar_lines(timing: Timing, lines: Sequence[BarLine]) -> Timing:
    """A timing with those of these bar lines that counting would not find.

    They are in order, and the first is where any leading rest starts.
    """
    kept: list[BarLine] = []
    last = onset = BarLine(ZERO, timing.metre, timing.position)
    for line in lines:
        last = onset if last.delay < 0 <= line.delay else last
        is_start = line.delay == -timing.rest_before < 0
        counted = counted_on(last.metre, last.position, line.delay - last.delay)
        if is_start or line.position or (line.delay and counted != (line.metre, ZERO)):
            kept.append(last := line)
    if [line for line in kept if line.delay < 0] == [_counted_back(timing)]:
        del kept[0]
    return timing if tuple(kept) == timing.bar_lines else evolve(timing, bar_lines=tuple(kept))


def stretches(timing: Timing) -> list[Stretch]:
    """A note and its rests, cut at every bar line."""
    lines = {line.delay: line for line in timing.bar_lines}
    places = {ZERO: BarLine(ZERO, timing.metre, timing.position)} | lines
    start = places.setdefault(-timing.rest_before, _counted_back(timing))
    edges = sorted({*places, timing.duration, timing.duration + timing.rest_after})
    found: list[Stretch] = []
    _, metre, position = start
    for delay, stop in pairwise(edges):
        is_cut = False
        if delay in places:
            metre, position = counted_on(places[delay].metre, places[delay].position, ZERO)
            is_cut = bool(position) and delay in lines and not delay == start.delay < 0
        limits.PLAYED_BARS.check(len(found) + (stop - delay) // metre.bar)
        while delay < stop:
            length = min(stop - delay, metre.bar - position)
            found.append(Stretch(delay, length, metre, position, is_cut))
            delay, is_cut = delay + length, False
            metre, position = counted_on(metre, position, length)
    return found


def position_after(timing: Timing) -> Fraction:
    """The position in the bar at which a note and its rests end."""
    last = stretches(timing)[-1]
    return counted_on(last.metre, last.position, last.length)[1]


def room_after(timing: Timing) -> Fraction:
    """The most time that there can be from a note's onset to the next bar."""
    lines = (line.delay for line in timing.bar_lines if line.delay > 0)
    return min((timing.metre.bar - timing.position, *lines))


def in_bars_of(old: Sequence[Timing], new: Sequence[Timing]) -> Rhythm:
    """New notes for the time that some old ones take, between the same bar lines."""
    parts = [
        part._replace(delay=onset + part.delay)
        for timing, onset in zip(old, written_onsets(tuple(old)), strict=True)
        for part in stretches(timing)
    ]
    rhythm = []
    for timing, onset in zip(new, written_onsets(tuple(new)), strict=True):
        start, stop = onset - timing.rest_before, onset + timing.duration + timing.rest_after
        lines = [
            BarLine(part.delay - onset, part.metre, part.position)
            for part in parts
            if start <= part.delay < stop
            and (part.is_cut or not part.position or part.delay == start < onset)
        ]
        here = [part for part in parts if part.delay <= onset][-1]
        placed = evolve(timing, metre=here.metre, position=here.position + onset - here.delay)
        rhythm.append(with_bar_lines(placed, lines))
    return tuple(rhythm)


@lru_cache(maxsize=4096)
def _bar_starts(timing: Timing) -> tuple[tuple[bool, Fraction, Metre], ...]:
    """For each bar that starts in a note or its rests: if after the onset, when, and its metre."""
    return tuple((s.delay > 0, s.delay, s.metre) for s in stretches(timing) if not s.position)


@lru_cache(maxsize=1024)
def _first_stretch(timing: Timing) -> Stretch:
    return stretches(timing)[0]


@lru_cache(maxsize=8)
def bars_of(rhythm: Rhythm) -> tuple[NumberedBar, ...]:
    """Every written bar, in order. The numbers run on from 0 or 1 with no gap."""
    first = _first_stretch(rhythm[0])
    start = first.position
    openings = [(0, first.metre)] if start else []
    for note, timing in enumerate(rhythm):
        if starts := _bar_starts(timing):
            openings += [(note + is_later, metre) for is_later, _, metre in starts]
            limits.PLAYED_BARS.check(len(openings))
    stops = [*(note for note, _ in openings[1:]), len(rhythm)]
    return tuple(
        NumberedBar(i + (not start), metre, range(note, stop), ZERO if i else start)
        for i, ((note, metre), stop) in enumerate(zip(openings, stops, strict=True))
    )


def bar_spans(rhythm: Rhythm) -> list[tuple[NumberedBar, Fraction, Fraction]]:
    """Each bar with the times of its first beat and its end, measured as in `written_onsets`."""
    (*onsets, end), bars = onsets_and_end(rhythm), bars_of(rhythm)
    starts = [-bars[0].start] if bars[0].start else []
    for timing, onset in zip(rhythm, onsets, strict=True):
        starts += (onset + delay for _, delay, _ in _bar_starts(timing))
    return list(zip(bars, starts, [*starts[1:], end], strict=True))


def bar_numbers(bars: Sequence[NumberedBar]) -> tuple[int, ...]:
    """For each written note, the number of the bar in which it starts."""
    return tuple(bar.number for bar in bars for _ in bar.notes)


def parse_bars(text: str, bars: Sequence[NumberedBar]) -> tuple[NumberedBar, ...]:
    """The bars that `5-8,13` names, in order and each once."""
    lowest, highest = bars[0].number, bars[-1].number
    chosen: set[int] = set()
    for item in re.split(r"[\s,;]+", re.sub(r"\s*[-–—]\s*", "-", text).strip(" ,;")):
        match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", item)
        if match is None:
            raise InputError(f"Cannot read the bars {text!r}. Write them as 5-8,13.")
        first, last = int(match[1]), int(match[2] or match[1])
        if first > last:
            raise InputError(f"The bars {item} run backwards. Write {last}-{first}.")
        if first < lowest or last > highest:
            pickup = "" if lowest else ", and its pickup is bar 0"
            raise InputError(
                f"There is no bar {first if first < lowest else last}. "
                f"The tune has bars 1 to {highest}{pickup}."
            )
        chosen.update(range(first, last + 1))
    return tuple(bars[number - lowest] for number in sorted(chosen))
