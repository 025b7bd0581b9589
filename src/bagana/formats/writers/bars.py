"""The one bar layout behind MIDI, MusicXML, ABC, the engraved score and its player."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from attrs import frozen

from bagana.core import limits
from bagana.core.music.form import Form
from bagana.core.music.rhythm import Metre, Rhythm, Timing
from bagana.formats.writers.note_values import Value, drawn


class Head(NamedTuple):
    """A drawn note or rest. `note` is the written note, or None; ties join the heads of a note."""

    note: int | None
    value: Value
    tied_back: bool
    tied_on: bool


@frozen(eq=False)
class Bar:
    """A bar or part of one, from tick `start` to tick `stop` of the `full` that its metre has."""

    metre: Metre
    start: int
    stop: int
    full: int
    heads: tuple[Head, ...]


Block = tuple[Bar, ...]


@frozen
class Layout:
    """For each section, the bars of its body and of each ending, `divisions` ticks to a quarter.

    Each block begins a new bar, so a repeat sign inside a bar cuts that bar in two.
    """

    divisions: int
    sections: tuple[tuple[Block, ...], ...]


class _Ticks(NamedTuple):
    metre: Metre
    full: int
    start: int
    lengths: tuple[int, int, int]


class _Event(NamedTuple):
    note: int | None
    ticks: int
    tied_back: bool
    tied_on: bool


def _fractions(timing: Timing) -> tuple[Fraction, ...]:
    beat = Fraction(4, timing.metre.unit)
    return beat, timing.position, timing.rest_before, timing.duration, timing.rest_after


def _in_ticks(timing: Timing, divisions: int) -> _Ticks:
    beat, position, before, length, after = (int(x * divisions) for x in _fractions(timing))
    full = beat * timing.metre.beats
    return _Ticks(timing.metre, full, (position - before) % full, (before, length, after))


def _bar(events: list[_Event], timing: _Ticks, stop: int, divisions: int) -> Bar:
    lengths = tuple([-event.ticks if event.note is None else event.ticks for event in events])
    start = stop - sum(map(abs, lengths))
    values = drawn(lengths, start, timing.metre, divisions)
    places = [-1, *(place for place, _ in values), -1]
    heads = []
    for i, (place, value) in enumerate(values):
        note, _, back, on = events[place]
        if note is None:
            heads.append(Head(None, value, False, False))
        else:
            heads.append(
                Head(note, value, back or places[i] == place, on or places[i + 2] == place)
            )
    return Bar(timing.metre, start, stop, timing.full, tuple(heads))


def _bars(notes: range, timings: list[_Ticks], divisions: int) -> Iterator[Bar]:
    events: list[_Event] = []
    timing, at = timings[notes[0]], 0
    for note in notes:
        if events and (timings[note].start != at or timings[note].metre != timing.metre):
            yield _bar(events, timing, at, divisions)
            events = []
        timing = timings[note]
        at = timing.start
        for sounding, length in zip((None, note, None), timing.lengths, strict=True):
            left = length
            while left:
                part = min(left, timing.full - at)
                events.append(_Event(sounding, part, left < length, part < left))
                left, at = left - part, at + part
                if at == timing.full:
                    yield _bar(events, timing, at, divisions)
                    events, at = [], 0
    if events:
        yield _bar(events, timing, at, divisions)


@lru_cache(maxsize=4)
def lay_out(form: Form, rhythm: Rhythm) -> Layout:
    """Put a rhythm into bars. The pieces of one run share a rhythm, hence the cache."""
    distinct = set(rhythm)
    divisions = 1
    for denominator in {x.denominator for timing in distinct for x in _fractions(timing)}:
        divisions = math.lcm(divisions, denominator)
        limits.DIVISIONS.check(divisions, "The rhythm")
    ticks = {timing: _in_ticks(timing, divisions) for timing in distinct}
    timings = [ticks[timing] for timing in rhythm]
    bars = [sum(timing.lengths) / timing.full for timing in timings]
    limits.PLAYED_BARS.check(sum(map(bars.__getitem__, form.played)))
    limits.PLAYED_BARS.check(sum(bars))
    return Layout(
        divisions,
        tuple(
            tuple(tuple(_bars(notes, timings, divisions)) for notes in blocks)
            for blocks in form.blocks
        ),
    )


def played_bars(form: Form, layout: Layout) -> Iterator[Bar]:
    """The bars with every repeat unrolled."""
    for visit in form.pattern.route:
        for block in form.pattern.sections[visit.section].played_blocks(visit.repeats):
            yield from layout.sections[visit.section][block]
