"""Builds the `RhythmGrid` for a form, and draws a rhythm on it or replays a real tune's."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from bagana.core.arrays import Floats, Ints
from bagana.core.form.bar_form import BarForm, Cell, Likeness, cells
from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.music.rhythm import Metre, Rhythm, Timing
from bagana.models.melody import rhythm_sampler as sampler
from bagana.models.melody.choices import FeatureBuffer
from bagana.models.melody.features import prior_tables
from bagana.models.melody.loglinear import Choices, Weights, weights_of
from bagana.models.melody.model import MelodyModel, Tables
from bagana.models.melody.plan import RESTATING
from bagana.models.melody.plan_features import REST_FEATURES
from bagana.models.song.guide import NO_WORDS, WordGuide
from bagana.models.viewpoints.definitions import DEGREES, INTERVALS, RHYTHM, TICKS
from bagana.models.viewpoints.rhythm import GAP_TICKS, NO_GAP, OTHER_GAP, Onsets
from bagana.models.viewpoints.sections import part_number
from bagana.models.viewpoints.timeline import (
    MOMENT,
    NONE,
    Records,
    lags_of,
    metre_number,
    ticks_of,
    timeline,
)

Vocabulary = tuple[int, ...]
"""The note values that a rhythm is to use, as `vocabulary_of` counts them. Empty if unknown."""
_GAP_SHARE_EDGES = (1e-9, 0.03, 0.07, 0.15, 0.3, 0.55, 0.8)
_REST_SHARE_EDGES = (1e-9, 0.05)

# A stretch of the grid, in ticks. `place` is its start within its bar, `end` is the end of its
# part, and `source` is the distance back to the stretch that it restates. `copies` says that it
# takes that one's rhythm. `copied` grades how many later stretches take its own (0: unknown).
STRETCH = np.dtype(
    [
        *((name, np.int64) for name in ("start", "place", "bar", "pulse", "metre", "number")),
        *((name, np.int64) for name in ("part", "end", "source", "restating", "copies")),
        ("copied", np.int64),
        ("lag", MOMENT["lag"]),
    ]
)


def grid_on(stretches: Records, total: int) -> sampler.RhythmGrid:
    """A grid with an onset at each end and every other tick open."""
    stretches["lag"] = lags_of(stretches["bar"], stretches["pulse"])
    stretches["lag"][:, -1] = stretches["source"]
    stretch_at = stretches["start"].searchsorted(np.arange(total + 1), "right") - 1
    states = np.full(total + 1, sampler.OPEN)
    states[[0, total]] = sampler.ONSET
    return sampler.RhythmGrid(stretches, stretch_at, states)


@lru_cache(maxsize=2)
def _cells(form: BarForm) -> tuple[tuple[Cell, ...], Ints, Ints]:
    """A form's cells, the start of each within its bar, and their boundaries on the grid."""
    spans = cells(form)
    places, stops = np.array([(ticks_of(cell.start), ticks_of(cell.stop)) for cell in spans]).T
    return spans, places, np.append(0, np.cumsum(stops - places))


@lru_cache(maxsize=64)
def _metre_in_ticks(metre: Metre) -> tuple[int, int, int]:
    return ticks_of(metre.bar), ticks_of(metre.pulse), metre_number(metre)


def grid_of(form: BarForm) -> sampler.RhythmGrid:
    """The grid of a form. Cells that restate exactly or in rhythm copy their source's onsets."""
    spans, places, starts = _cells(form)
    stretches = np.zeros(len(spans), STRETCH)
    stretches["start"], stretches["place"] = starts[:-1], places
    metres = np.array([_metre_in_ticks(cell.metre) for cell in spans])
    stretches["bar"], stretches["pulse"], stretches["metre"] = metres.T
    stretches["number"] = [cell.bar_in_part for cell in spans]
    stretches["part"] = [part_number(cell.part, len(form.parts)) for cell in spans]
    ends = [
        i + 1 for i, cell in enumerate(spans) if cell.closes_block or spans[i + 1].part != cell.part
    ]
    stretches["end"] = starts[ends][np.searchsorted(ends, np.arange(len(spans)), "right")]
    stretches["source"] = (
        starts[:-1] - starts[[i if c.source is None else c.source for i, c in enumerate(spans)]]
    )
    stretches["restating"] = [RESTATING[cell.likeness] if cell.likeness else 0 for cell in spans]
    stretches["copies"] = [cell.likeness in (Likeness.EXACT, Likeness.RHYTHM) for cell in spans]
    stretches["copied"] = 1 + np.digitize(_copy_counts(spans, stretches["copies"]), (1, 3, 6))
    grid = grid_on(stretches, int(starts[-1]))
    # No note is held across a change of metre either.
    changes = np.append(False, np.diff(metres, axis=0).any(axis=1))
    grid.states[starts[:-1][changes | [cell.opens_block for cell in spans]]] = sampler.ONSET
    return grid


def _copy_counts(spans: Sequence[Cell], is_copy: Ints) -> list[int]:
    """How many cells take their rhythm from each. The plainest rhythms are the most copied."""
    counts = [0] * len(spans)
    for i in np.flatnonzero(is_copy)[::-1].tolist():
        counts[spans[i].source or 0] += 1 + counts[i]
    return counts


def with_last_note(grid: sampler.RhythmGrid, gap: int = 0, rest: int = 0) -> sampler.RhythmGrid:
    """End on a note that takes `gap` ticks with its rest, as do the bars that the last ones copy.

    Without one, only bar onsets from the last quarter note or quarter bar, so that the note rings.
    """
    states, stretches = grid.states.copy(), grid.stretches
    if rest < gap < len(states) and (states[-gap:-1] == sampler.OPEN).all():
        states[-gap:-1], states[-gap - 1] = sampler.NO_ONSET, rest
        stretch, ticks = stretches[-1], np.arange(len(states) - gap - 1, len(states) - 1)
        while (stretches["copies"] * (stretches["source"] == stretch["source"]))[
            grid.stretch_at[ticks]
        ].all():
            fixed, ticks = states[ticks], ticks - stretch["source"]
            states[ticks] = np.where(states[ticks] == sampler.OPEN, fixed, states[ticks])
            stretch = stretches[grid.stretch_at[ticks[-1]]]
    else:
        last = states[-min(stretches["bar"][-1] // 4, TICKS) : -1]
        last[last == sampler.OPEN] = sampler.NO_ONSET
    return grid._replace(states=states)


def _tick_states(form: BarForm, rhythm: Rhythm) -> Ints:
    """A real rhythm on the grid: the rest after the note at each tick, or `NO_ONSET`."""
    (spans, places, starts), moments = _cells(form), timeline(rhythm)
    bar = int(moments["bar"].max())
    cell_times = np.maximum.accumulate(np.array([cell.bar for cell in spans]) * bar + places)
    times = np.array(bar_numbers(bars_of(rhythm))) * bar + moments["place"]
    cell = (cell_times.searchsorted(times, "right") - 1).clip(0)
    ticks = starts[cell] + times - cell_times[cell]
    is_inside = (ticks >= starts[cell]) & (ticks < starts[cell + 1])
    states = np.full(starts[-1] + 1, sampler.NO_ONSET)
    states[ticks[is_inside]] = np.array([ticks_of(t.rest_after) for t in rhythm])[is_inside]
    return states


def _gap_counts(gaps: Ints) -> Ints:
    places = GAP_TICKS.searchsorted(gaps) % OTHER_GAP
    return np.bincount(np.where(GAP_TICKS[places] == gaps, places, OTHER_GAP), minlength=NO_GAP)


def vocabulary_of(rhythm: Rhythm) -> Vocabulary:
    """How many notes take each of `GAPS`, or another, to the next onset; and how many rest."""
    gaps, rests = np.array(list(map(gap_and_rest, rhythm))).T
    return (*_gap_counts(gaps).tolist(), int(np.count_nonzero(rests)))


@lru_cache(maxsize=8192)
def gap_and_rest(timing: Timing) -> tuple[int, int]:
    """A note's ticks with the rest after it, and that rest's."""
    return ticks_of(timing.duration + timing.rest_after), ticks_of(timing.rest_after)


def off_vocabulary(states: Ints, vocabulary: Vocabulary) -> float:
    """The Hellinger distance, squared, from the gaps of a filled grid to the planned ones."""
    counts = _gap_counts(np.diff(np.flatnonzero(states >= 0), append=len(states)))
    planned = np.array(vocabulary[:-1])
    return float(1 - np.sqrt(counts * planned / (counts.sum() * planned.sum())).sum())


def _sample(
    grid: sampler.RhythmGrid,
    vocabulary: Vocabulary,
    real: Ints,
    gaps: Weights,
    rests: Weights,
    noise: Floats,
    guide: WordGuide = NO_WORDS,
) -> Choices:
    """Run `place_onsets`. `noise` has two uniform numbers for each note that there may be."""
    most = len(noise) // 2
    unknown = np.full((2, most + 1), [[DEGREES - 1], [INTERVALS - 1]])
    onsets = Onsets(np.zeros(most + 1, MOMENT), np.full(most + 1, NO_GAP), *unknown)
    features = FeatureBuffer.blank(RHYTHM, 2 * most, OTHER_GAP + 1)
    if vocabulary:
        shares = np.array(vocabulary) / sum(vocabulary[:-1])
        features.options["in vocabulary"] = 1 + np.digitize(shares[:-1], _GAP_SHARE_EDGES)
        features.given["rests planned"] = 1 + np.digitize(shares[-1], _REST_SHARE_EDGES)
    data = features.choices(np.full(2 * most, NONE))
    buffer = sampler.RhythmBuffer(onsets, features.given, features.options, *data)
    return data.only(slice(2 * sampler.place_onsets(grid, real, gaps, rests, noise, buffer, guide)))


def rhythm_choices(form: BarForm, rhythm: Rhythm, vocabulary: Vocabulary = ()) -> Choices:
    """The choices that would produce this rhythm: for each note its gap, then its rest."""
    grid, real, blank = grid_of(form), _tick_states(form, rhythm), weights_of(RHYTHM, ())
    noise = np.zeros(4 * np.count_nonzero(real >= sampler.ONSET) + 2 * len(grid.stretches))
    return _sample(grid, vocabulary, real, blank, blank, noise)


@cache
def _untrained() -> tuple[Tables, Tables]:
    return (), prior_tables(RHYTHM, REST_FEATURES)


def draw_onsets(
    grid: sampler.RhythmGrid,
    model: MelodyModel | None,
    random: np.random.Generator,
    vocabulary: Vocabulary = (),
    guide: WordGuide = NO_WORDS,
) -> Ints:
    """Draw a rhythm. Each tick gets the rest after its note, or a negative value if it has none.

    Words to be sung `guide` it, and then it needs no model.
    """
    grid = grid._replace(states=grid.states.copy())
    most = np.count_nonzero(grid.states != sampler.NO_ONSET) // GAP_TICKS[0]
    most += 2 * np.count_nonzero(grid.states >= sampler.ONSET)
    tables = (model.rhythm.planned, model.rests) if model else _untrained()
    gaps, rests = (weights_of(RHYTHM, each) for each in tables)
    guide, noise = guide._replace(is_learned=bool(tables[0])), random.random(2 * most)
    _sample(grid, vocabulary, np.zeros(0, np.int64), gaps, rests, noise, guide)
    return grid.states[:-1]
