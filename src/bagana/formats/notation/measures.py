"""A rhythm cut into measures of drawn notes and rests, for every score and every performance."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

from attrs import frozen

from bagana.core import limits
from bagana.core.form.form import Form
from bagana.core.music.bars import Stretch, bars_of, stretches
from bagana.core.music.rhythm import Metre, Rhythm, Timing
from bagana.core.tunes.tune import Tune
from bagana.formats.notation.note_values import NoteValue, bar_values


class Head(NamedTuple):
    """A drawn note or rest, which starts `delay` ticks after the written `note` does.

    Ties join the heads of one note.
    """

    note: int
    delay: int
    is_rest: bool
    tied_on: bool
    value: NoteValue

    @property
    def is_onset(self) -> bool:
        return not self.delay

    @property
    def tied_back(self) -> bool:
        return self.delay > 0 and not self.is_rest


@frozen(eq=False)
class Measure:
    """What stands between two bar lines: ticks `start` to `stop` of a bar that is `full` long.

    `number` is the bar number, as in `core.music.bars`. `metre` is the regular one, even if the bar
    is longer, so it differs from the last measure's only where a signature is to be printed.
    """

    number: int
    metre: Metre
    start: int
    stop: int
    full: int
    heads: tuple[Head, ...]


Block = tuple[Measure, ...]


@frozen
class Barring:
    """For each section, the measures of its body and of each ending.

    There are `divisions` ticks to a quarter note. Each block begins a new measure, so a repeat
    sign inside a bar cuts that bar in two.
    """

    divisions: int
    sections: tuple[tuple[Block, ...], ...]


class _Fragment(NamedTuple):
    """The part of a note or rest that lies within one measure and under one chord, in ticks.

    It starts `delay` after its note's onset, and `position` into its bar.
    """

    delay: int
    ticks: int
    is_rest: bool
    tied_on: bool
    metre: Metre
    position: int
    is_cut: bool


def _fragments(timing: Timing, parts: Sequence[Stretch], divisions: int) -> list[_Fragment]:
    return [
        _Fragment(
            int(part.delay * divisions),
            int(part.length * divisions),
            not 0 <= part.delay < timing.duration,
            part.delay + part.length < timing.duration,
            part.metre,
            int(part.position * divisions),
            part.is_cut,
        )
        for part in parts
    ]


def _cut_at(delay: int, fragments: Sequence[_Fragment]) -> Iterator[_Fragment]:
    for whole in fragments:
        if 0 < (ticks := delay - whole.delay) < whole.ticks:
            yield whole._replace(ticks=ticks, tied_on=True)
            position = whole.position + ticks
            yield whole._replace(
                delay=delay, ticks=whole.ticks - ticks, position=position, is_cut=False
            )
        else:
            yield whole


def _measure(fragments: Sequence[tuple[int, _Fragment]], divisions: int, before: int) -> Measure:
    """The measure that follows bar number `before`, from each fragment with its written note."""
    lengths = tuple([-each.ticks if each.is_rest else each.ticks for _, each in fragments])
    metre, start = fragments[0][1].metre, fragments[0][1].position
    heads, done = [], 0
    for place, value in bar_values(lengths, start, metre, divisions):
        note, fragment = fragments[place]
        continues = done + value.ticks < fragment.ticks
        is_tied = not fragment.is_rest and (fragment.tied_on or continues)
        heads.append(Head(note, fragment.delay + done, fragment.is_rest, is_tied, value))
        done = done + value.ticks if continues else 0
    stop, full = start + sum(map(abs, lengths)), int(metre.bar * divisions)
    return Measure(before if start else before + 1, metre.regular, start, stop, full, tuple(heads))


def _block(notes: range, fragments: list[list[_Fragment]], divisions: int, number: int) -> Block:
    """The measures of some notes that follow bar `number`."""
    rows: list[list[tuple[int, _Fragment]]] = []
    metre, at = None, 0
    for note in notes:
        for fragment in fragments[note]:
            if fragment.position != at or fragment.is_cut or fragment.metre != metre:
                rows.append([])
            rows[-1].append((note, fragment))
            metre, at = fragment.metre, fragment.position + fragment.ticks
    measures = []
    for row in rows:
        measures.append(_measure(row, divisions, number))
        number = measures[-1].number
    return tuple(measures)


@lru_cache(maxsize=4)
def _barring(
    form: Form, rhythm: Rhythm, cuts: tuple[tuple[int, Fraction], ...], divisions: int
) -> Barring:
    """Cached, since the pieces of one run often share a rhythm. `divisions` are the fewest."""
    bars_of(rhythm)  # Refuses a rhythm of too many bars, before they are all cut.
    parts = {timing: stretches(timing) for timing in set(rhythm)}
    times = {delay for _, delay in cuts}
    for part in chain.from_iterable(parts.values()):
        times |= {Fraction(4, part.metre.unit), part.metre.bar, part.position, part.length}
    for denominator in {time.denominator for time in times}:
        divisions = math.lcm(divisions, denominator)
        limits.DIVISIONS.check(divisions, "The rhythm")
    known = {timing: _fragments(timing, own, divisions) for timing, own in parts.items()}
    fragments = [known[timing] for timing in rhythm]
    bars = [sum(not fragment.position for fragment in own) for own in fragments]
    limits.PLAYED_BARS.check(sum(map(bars.__getitem__, form.played)))
    for note, delay in cuts:
        fragments[note] = list(_cut_at(int(delay * divisions), fragments[note]))
    sections, number = [], 0
    for blocks in form.blocks:
        section = []
        for notes in blocks:
            section.append(_block(notes, fragments, divisions, number))
            number = section[-1][-1].number
        sections.append(tuple(section))
    return Barring(divisions, tuple(sections))


def barring_of(tune: Tune) -> Barring:
    """A tune's measures. A note or a rest with a chord or a mark inside it is drawn as two."""
    cuts = tuple(
        (each.note, each.delay) for row in (tune.chords, tune.marks) for each in row if each.delay
    )
    return _barring(
        tune.form, tune.rhythm, cuts, tune.arrangement.divisions if tune.arrangement else 1
    )


def written_ticks(barring: Barring) -> list[int]:
    """When each written note starts, with no repeats taken."""
    heads = [h for blocks in barring.sections for block in blocks for m in block for h in m.heads]
    times = accumulate((head.value.ticks for head in heads), initial=0)
    return [time for head, time in zip(heads, times, strict=False) if head.is_onset]


def played_measures(form: Form, barring: Barring) -> Iterator[Measure]:
    """The measures with every repeat unrolled."""
    for section, block in form.pattern.played_blocks():
        yield from barring.sections[section][block]
