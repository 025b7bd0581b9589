"""The timing of each written note in ticks. Nothing here looks ahead."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bagana.core.arrays import Ints
from bagana.core.music.rhythm import Metre, Rhythm, Timing
from bagana.models.viewpoints.definitions import LAGS, METRES, TICKS

Records = NDArray[Any]
NONE = -1
_FEWEST_IN_PHRASE, _FEWEST_BEFORE_CLOSE = 5, 6
# Times are in ticks. `onset` counts from the first bar line, with short bars filled out, and `gap`
# is the true time since the onset before. `before` are the last three notes heard, and `back` the
# note that sounded at each of the lags. `number` is the bar's: -1 for a pickup, then from 0.
# `long` is the last note that took longer than a beat, which often ends a phrase. `phrase` is
# the first note of the present one, and a close is `due` on a first beat once that is long enough.
MOMENT = np.dtype(
    [
        *((name, np.int64) for name in ("onset", "place", "duration", "gap", "bar", "pulse")),
        *((name, np.int64) for name in ("metre", "number", "long", "phrase", "due")),
        ("before", np.int64, 3),
        ("lag", np.int64, len(LAGS)),
        ("back", np.int64, len(LAGS)),
    ]
)


def ticks_of(length: Fraction) -> int:
    """A length in quarter notes, to the nearest tick."""
    return (2 * TICKS * length.numerator + length.denominator) // (2 * length.denominator)


def metre_number(metre: Metre) -> int:
    """The viewpoint `metre`."""
    return (*METRES, str(metre)).index(str(metre))


@lru_cache(maxsize=8192)
def _in_ticks(timing: Timing) -> tuple[int, ...]:
    metre = timing.metre
    times = (timing.position, timing.rest_before, timing.duration + timing.rest_after)
    lengths = (timing.duration, metre.bar, metre.pulse)
    return (
        *map(ticks_of, times),
        *(max(ticks_of(length), 1) for length in lengths),
        metre_number(metre),
    )


def lags_of(bar: Ints, pulse: Ints) -> Ints:
    """Each of `LAGS` in ticks. The lag "source" is left at 0, which means unknown."""
    return np.column_stack((pulse, bar // 2, bar, 2 * bar, 4 * bar, 8 * bar, 0 * bar))


def timeline(rhythm: Rhythm) -> Records:
    """A `MOMENT` for each written note."""
    place, wait, span, duration, bar, pulse, metre = np.array(list(map(_in_ticks, rhythm))).T
    moments = np.zeros(len(rhythm), MOMENT)
    moments["gap"][1:] = gap = np.maximum(span[:-1] + wait[1:], 1)
    moments["duration"], moments["bar"], moments["pulse"] = duration, bar, pulse
    moments["metre"], moments["lag"] = metre, lags_of(bar, pulse)
    moments["before"] = np.maximum(np.arange(len(rhythm))[:, None] - (1, 2, 3), NONE)
    longs = np.where(gap > pulse[:-1], np.arange(len(gap)), NONE)
    moments["long"] = np.maximum.accumulate(np.append(NONE, longs))
    moments["phrase"] = _phrase_starts(gap, pulse)
    return _in_bars(moments, place, has_pickup=place[0] > wait[0])


def _phrase_starts(gap: Ints, pulse: Ints) -> Ints:
    """For each note, the first of its phrase as far as can be told by then."""
    starts, last = np.zeros(len(pulse), np.int64), 0
    for note in (np.flatnonzero(3 * gap >= 5 * pulse[:-1]) + 1).tolist():
        if note - last >= _FEWEST_IN_PHRASE:
            starts[note] = last = note
    return np.maximum.accumulate(starts)


def with_upbeat(moments: Records, upbeat: int) -> Records:
    """The same notes in regular bars, of which the first starts so many ticks after they do."""
    place = (np.cumsum(moments["gap"]) - upbeat) % moments["bar"]
    return _in_bars(moments.copy(), place, has_pickup=upbeat > 0)


def _in_bars(moments: Records, place: Ints, has_pickup: bool) -> Records:
    """Fills in all that follows from each note's place in its bar."""
    gap, bar = moments["gap"][1:], moments["bar"][:-1]
    bar_lines = np.maximum(-((place[1:] + 1 - place[:-1] - gap) // bar), np.diff(place) < 0)
    moments["place"] = place
    # A long note may come just before a close, so it does not yet end the phrase here.
    heard = np.arange(1, len(place)) - moments["phrase"][:-1]
    moments["due"][1:] = (heard >= _FEWEST_BEFORE_CLOSE) & (place[1:] == 0)
    moments["number"] = np.append(0, np.cumsum(bar_lines)) - has_pickup
    moments["onset"] = np.maximum.accumulate(np.append(0, np.cumsum(bar_lines * bar)) + place)
    onsets, lags = moments["onset"], moments["lag"]
    sounding = onsets.searchsorted(onsets[:, None] - lags, "right") - 1
    moments["back"] = np.where(lags > 0, sounding, NONE)
    return moments
