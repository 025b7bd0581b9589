"""Draws a rhythm from the model: for a whole form, or again for some bars of a template."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import numpy as np

from bagana.core.arrays import Ints
from bagana.core.form.bar_form import BarForm, cells
from bagana.core.form.parted_form import block_starts
from bagana.core.music.bars import NumberedBar, room_after
from bagana.core.music.rhythm import ZERO, Metre, Rhythm, Timing
from bagana.core.tunes.template import Template
from bagana.models.melody.model import MelodyModel
from bagana.models.melody.rhythm_grid import STRETCH, draw_onsets, grid_on, vocabulary_of
from bagana.models.melody.rhythm_sampler import NO_ONSET, ONSET, OPEN, RhythmGrid
from bagana.models.viewpoints.definitions import TICKS
from bagana.models.viewpoints.sections import closing_notes, parts_and_bars
from bagana.models.viewpoints.timeline import timeline


@lru_cache(maxsize=4096)
def _timing(gap: int, rest: int, place: int, metre: Metre) -> Timing:
    duration, position, after = (Fraction(ticks, TICKS) for ticks in (gap - rest, place, rest))
    return Timing(duration, position, metre, ZERO, after)


def timings(grid: RhythmGrid, states: Ints, form: BarForm) -> Rhythm:
    """The notes of a form's grid, once it is filled."""
    onsets, spans = np.flatnonzero(states >= 0), cells(form)
    numbers = grid.stretch_at[onsets]
    at, metres = grid.stretches[numbers], (spans[number].metre for number in numbers.tolist())
    places = (at["place"] + onsets - at["start"]) % at["bar"]
    rows = np.column_stack((np.diff(onsets, append=len(states)), states[onsets], places))
    return tuple(_timing(*row, metre) for row, metre in zip(rows.tolist(), metres, strict=True))


def _grid_over(template: Template) -> RhythmGrid:
    """A stretch for each note, with every onset and rest settled as the template has them."""
    form, moments = template.form, timeline(template.rhythm)
    last = template.rhythm[-1]
    edges = np.append(np.cumsum(moments["gap"]), 0)
    edges[-1] = edges[-2] + max(round((last.duration + last.rest_after) * TICKS), 1)
    stretches = np.zeros(len(moments), STRETCH)
    for name in ("place", "bar", "pulse", "metre"):
        stretches[name] = moments[name]
    stretches["part"], stretches["number"] = parts_and_bars(form, moments)
    stretches["start"], stretches["end"] = edges[:-1], edges[closing_notes(form) + 1]
    grid = grid_on(stretches, int(edges[-1]))
    grid.states[:-1] = NO_ONSET
    grid.states[edges[:-1]] = [round(timing.rest_after * TICKS) for timing in template.rhythm]
    return grid


def draw_bars(
    model: MelodyModel, template: Template, bars: Sequence[NumberedBar], seed: Sequence[int]
) -> dict[int, Rhythm]:
    """Another rhythm for the notes of each of some bars, which leads on from the bars before.

    Each bar, part and ending still starts when it did.
    """
    form, rhythm, grid = template.form, template.rhythm, _grid_over(template)
    starts = grid.stretches["start"]
    firm = {*block_starts(form), *(part.notes.start for part in form.parts)}
    runs: list[tuple[int, Timing, Fraction, slice]] = []
    for bar in bars:
        edges = [n for n in bar.notes if n == bar.notes.start or n in firm or rhythm[n].rest_before]
        for first, stop in pairwise([*edges, bar.notes.stop]):
            length = sum((t.duration + t.rest_after for t in rhythm[first:stop]), ZERO)
            to_last = rhythm[stop - 1].position - rhythm[first].position
            room = min(length, to_last + room_after(rhythm[stop - 1]))
            ticks = slice(starts[first], starts[first] + max(int(room * TICKS), 1))
            grid.states[ticks], grid.states[ticks.start] = OPEN, ONSET
            runs.append((bar.number, rhythm[first], length, ticks))
    states = draw_onsets(grid, model, np.random.default_rng(seed), vocabulary_of(rhythm))
    found: dict[int, Rhythm] = {bar.number: () for bar in bars}
    for number, opening, length, ticks in runs:
        found[number] += tuple(_run(opening, length, states[ticks]))
    return found


def _run(opening: Timing, length: Fraction, states: Ints) -> Iterator[Timing]:
    """The drawn notes that replace some old ones, starting with `opening`, and last as long."""
    onsets = np.flatnonzero(states >= 0).tolist()
    times = [*(Fraction(tick, TICKS) for tick in onsets), length]
    for tick, (start, stop) in zip(onsets, pairwise(times), strict=True):
        rest = Fraction(int(states[tick]), TICKS)
        rest = rest if rest < stop - start else ZERO
        before = ZERO if tick else opening.rest_before
        yield Timing(stop - start - rest, opening.position + start, opening.metre, before, rest)
