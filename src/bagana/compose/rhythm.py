"""Draws a rhythm from the model: for a whole form, or again for some bars of a template."""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bagana.core.arrays import Ints
from bagana.core.form.bar_form import BarForm, cells
from bagana.core.form.parted_form import block_starts
from bagana.core.music.bars import NumberedBar, room_after
from bagana.core.music.rhythm import ZERO, Metre, Rhythm, Timing, onsets_and_end
from bagana.core.tunes.template import Template
from bagana.models.melody.model import MelodyModel
from bagana.models.melody.rhythm_grid import STRETCH, draw_onsets, grid_on, vocabulary_of
from bagana.models.melody.rhythm_sampler import NO_ONSET, ONSET, OPEN, RhythmGrid
from bagana.models.song.guide import NO_WORDS, WordGuide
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


class Run(NamedTuple):
    """Notes of the bar or line with this `number`, and the `ticks` in which new ones may start."""

    number: int
    notes: range
    ticks: range


def runs_in(
    template: Template, bars: Sequence[NumberedBar], edges: Collection[int] = ()
) -> tuple[RhythmGrid, list[Run]]:
    """The template's grid, and some bars cut at these `edges` and wherever a note must start.

    That is at each part and ending, after a leading rest, and where the counting changes.
    """
    form, rhythm, grid = template.form, template.rhythm, _grid_over(template)
    at, onsets = grid.stretches, onsets_and_end(rhythm)
    counted = (at["place"][:-1] + np.diff(at["start"])) % at["bar"][:-1]
    changes = 1 + np.flatnonzero((counted != at["place"][1:]) | np.diff(at["bar"]))
    firm = {*block_starts(form), *changes.tolist(), *edges}
    firm |= {part.notes.start for part in form.parts}
    runs = []
    for bar in bars:
        cuts = [n for n in bar.notes if n == bar.notes.start or n in firm or rhythm[n].rest_before]
        for first, stop in pairwise([*cuts, bar.notes.stop]):
            last = rhythm[stop - 1]
            room = onsets[stop - 1] - onsets[first] + min(_length([last]), room_after(last))
            start = int(at["start"][first])
            ticks = range(start, start + max(int(room * TICKS), 1))
            runs.append(Run(bar.number, range(first, stop), ticks))
    return grid, runs


def _length(timings: Sequence[Timing]) -> Fraction:
    return sum((timing.duration + timing.rest_after for timing in timings), ZERO)


def draw_runs(
    model: MelodyModel | None,
    template: Template,
    grid: RhythmGrid,
    runs: Sequence[Run],
    free: Collection[Run],
    seed: Sequence[int],
    guide: WordGuide = NO_WORDS,
) -> dict[int, Rhythm]:
    """The rhythm of the runs with each number. Those that are `free` get another one."""
    for _, _, ticks in free:
        grid.states[ticks.start : ticks.stop], grid.states[ticks.start] = OPEN, ONSET
    random, vocabulary = np.random.default_rng(seed), vocabulary_of(template.rhythm)
    states, is_free = draw_onsets(grid, model, random, vocabulary, guide), set(free)
    found: dict[int, Rhythm] = {run.number: () for run in runs}
    for run in runs:
        old = template.rhythm[run.notes.start : run.notes.stop]
        drawn = states[run.ticks.start : run.ticks.stop]
        found[run.number] += tuple(_run(old[0], _length(old), drawn)) if run in is_free else old
    return found


def draw_bars(
    model: MelodyModel, template: Template, bars: Sequence[NumberedBar], seed: Sequence[int]
) -> dict[int, Rhythm]:
    """Another rhythm for the notes of each of some bars, which leads on from the bars before.

    Each bar, part and ending still starts when it did.
    """
    grid, runs = runs_in(template, bars)
    return draw_runs(model, template, grid, runs, runs, seed)


def _run(opening: Timing, length: Fraction, states: Ints) -> Iterator[Timing]:
    """The drawn notes that replace some old ones, starting with `opening`, and last as long."""
    onsets = np.flatnonzero(states >= 0).tolist()
    times = [*(Fraction(tick, TICKS) for tick in onsets), length]
    for tick, (start, stop) in zip(onsets, pairwise(times), strict=True):
        rest = Fraction(int(states[tick]), TICKS)
        rest = rest if rest < stop - start else ZERO
        before = ZERO if tick else opening.rest_before
        yield Timing(stop - start - rest, opening.position + start, opening.metre, before, rest)
