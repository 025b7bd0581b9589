"""A canvas: the time that a rhythm is to fill, with what the form says about each stretch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bagana.core.arrays import Ints
from bagana.core.music.bar_form import BarForm, Cell, Likeness, cells
from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.music.rhythm import Metre, Rhythm
from bagana.core.viewpoints import TICKS
from bagana.models.plan import RESTATING
from bagana.models.sections import part_number
from bagana.models.timeline import MOMENT, Records, lags_of, metre_number, timeline

# Times are in ticks, with the stretches end to end. `place` is where one starts in its bar, `end`
# is where its part does, and `source` is how far back the stretch is that it restates.
STRETCH = np.dtype(
    [
        *((name, np.int64) for name in ("start", "place", "bar", "pulse", "metre", "number")),
        *((name, np.int64) for name in ("part", "end", "source", "restating", "copies")),
        ("lag", MOMENT["lag"]),
    ]
)
# What is settled about a tick. Any other value is an onset, followed by a rest of so many ticks.
OPEN, NO_ONSET, ONSET = -3, -2, -1


class Canvas(NamedTuple):
    """Stretches to fill. For each tick and the one after the last: its stretch, and its state."""

    stretches: Records
    stretch_at: Ints
    states: Ints


def canvas_on(stretches: Records, total: int) -> Canvas:
    """A canvas with an onset at its start, and nothing else settled."""
    stretches["lag"] = lags_of(stretches["bar"], stretches["pulse"])
    stretches["lag"][:, -1] = stretches["source"]
    stretch_at = stretches["start"].searchsorted(np.arange(total + 1), "right") - 1
    states = np.full(total + 1, OPEN)
    states[[0, total]] = ONSET
    return Canvas(stretches, stretch_at, states)


def _ticks(spans: Sequence[Cell]) -> tuple[Ints, Ints]:
    """Where each cell starts in its bar, and the cells' edges when laid end to end."""
    places, stops = np.array([(c.start * TICKS // 1, c.stop * TICKS // 1) for c in spans]).T
    return places, np.append(0, np.cumsum(stops - places))


def canvas_of(form: BarForm) -> Canvas:
    """A form's cells. Those that restate exactly, or in rhythm, copy their source's onsets."""
    spans, metre = cells(form), form.metre
    places, starts = _ticks(spans)
    stretches = np.zeros(len(spans), STRETCH)
    stretches["start"], stretches["place"] = starts[:-1], places
    stretches["bar"], stretches["pulse"], stretches["metre"] = _measures(metre)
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
    canvas = canvas_on(stretches, int(starts[-1]))
    canvas.states[starts[:-1][[cell.opens_block for cell in spans]]] = ONSET
    return canvas


def _measures(metre: Metre) -> tuple[int, int, int]:
    return round(metre.bar * TICKS), round(metre.pulse * TICKS), metre_number(metre)


def traced(form: BarForm, rhythm: Rhythm) -> Ints:
    """For each tick of a form's cells, the rest after the rhythm's note there, or `NO_ONSET`."""
    spans, moments = cells(form), timeline(rhythm)
    places, starts = _ticks(spans)
    bar = _measures(form.metre)[0]
    cell_times = np.maximum.accumulate(np.array([cell.bar for cell in spans]) * bar + places)
    times = np.array(bar_numbers(bars_of(rhythm))) * bar + moments["place"]
    cell = (cell_times.searchsorted(times, "right") - 1).clip(0)
    ticks = starts[cell] + times - cell_times[cell]
    is_inside = (ticks >= starts[cell]) & (ticks < starts[cell + 1])
    states = np.full(starts[-1] + 1, NO_ONSET)
    states[ticks[is_inside]] = np.array([t.rest_after * TICKS // 1 for t in rhythm])[is_inside]
    return states
