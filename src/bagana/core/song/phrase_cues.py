"""The evidence that a phrase starts at a note, and that a run of notes is one phrase."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bagana.core.arrays import Floats, Ints
from bagana.core.music.rhythm import Rhythm, Timing

MOST_NOTES = 40
_NEAR = 1e-6
Cue = NDArray[Any]
"""Numbers or truths, one for each note."""


class Melody(NamedTuple):
    """Times are in quarter notes. `span` reaches to the next onset, and `place` is in the bar.

    `height` is in semitones above the tonic, and is all zeros if it is not known.
    """

    span: Floats
    rest: Floats
    place: Floats
    bar: Floats
    pulse: Floats
    height: Ints

    @classmethod
    def of(cls, rhythm: Rhythm, heights: Ints) -> "Melody":
        length, before, after, place, bar, pulse = np.array(list(map(_numbers, rhythm))).T
        rest = after + np.append(before[1:], 0)
        return cls(np.maximum(length + rest, _NEAR), rest, place, bar, pulse, heights)

    @property
    def bars(self) -> Floats:
        """The time in bars from the first note to each, and to the end."""
        return np.append(0, np.cumsum(self.span / self.bar))


@lru_cache(maxsize=8192)
def _numbers(timing: Timing) -> tuple[float, ...]:
    metre, lengths = timing.metre.regular, (timing.duration, timing.rest_before, timing.rest_after)
    return tuple(map(float, (*lengths, timing.position % metre.bar, metre.bar, metre.pulse)))


def _at(row: Cue, offset: int) -> Cue:
    """For each note, the value so many notes later, or at the tune's edge."""
    return row.take(np.arange(offset, offset + len(row)), mode="clip")


def _closeness(bars: Floats, period: float) -> Floats:
    """1 at whole periods, falling to 0 half a bar away."""
    return np.maximum(1 - 2 * abs(bars - period * np.round(bars / period)), 0)


def _kinds(*rows: Cue) -> Ints:
    """A number for each note, which notes share if they agree in every row."""
    mixed = np.round(np.column_stack(rows), 3) @ np.sqrt(np.arange(2.5, len(rows) + 2))
    return np.unique(np.round(mixed, 7), return_inverse=True)[1]


def _at_others(values: Floats, kinds: Ints) -> Floats:
    """The mean value at the other notes of each note's kind, drawn toward 0 if they are few."""
    return (np.bincount(kinds, values)[kinds] - values) / np.bincount(kinds)[kinds]


def _shared_run(kinds: Ints, edge: int, offsets: range) -> Cue:
    """How many notes at these offsets from each, in a row, are like those from the note `edge`."""
    alike = [_at(kinds, by) == kinds.take(edge + by, mode="wrap") for by in offsets]
    share: Cue = np.cumprod(alike, axis=0).sum(axis=0) / len(offsets)
    return share


def _repeat_edge(kinds: Ints, offsets: range) -> Cue:
    """Whether the notes at all but the last offset come again, and with another one there."""
    rows = [_at(kinds, by) for by in offsets]
    inner, outer = _kinds(*rows[:-1]), _kinds(*rows)
    return 1.0 * (np.bincount(inner)[inner] > np.bincount(outer)[outer])


def start_cues(melody: Melody) -> dict[str, Cue]:
    """For each note, the cues that it starts a phrase. "Last" is the note before it."""
    span, rest, place, bar, pulse, height = melody
    length, bars = np.log2(span / np.median(span)).clip(-2, 3), melody.bars
    last, second_last, rested = _at(length, -1), _at(length, -2), 1.0 * (_at(rest, -1) > 0)
    near = np.maximum.reduce([_at(length, by) for by in (-3, -2, 0, 1)])
    pause = np.minimum(last - np.maximum(length, 0), 2).clip(0) / 2 + rested
    since, left, degree = bars[:-1], bars[-1] - bars[:-1], _at(height, -1) % 12
    leap, last_leap = height - _at(height, -1), _at(height, -1) - _at(height, -2)
    on_beat, is_upbeat = place % pulse < _NEAR, place >= bar - pulse - _NEAR
    timed, sung = _kinds(span, place), _kinds(span, height)
    lead = (place / bar - place[0] / bar[0] + 0.5) % 1 - 0.5
    return {
        "any": np.ones(len(span)),
        "last length": last,
        "last is long": last.clip(0),
        "last is longer": np.sign(last - length),
        "last is longest near": np.sign(last - near),
        "last is shorter": (second_last - last).clip(0, 1),
        "last in beats": np.log2(_at(span / pulse, -1)).clip(-2, 1),
        "second last length": second_last.clip(0),
        "own length": length,
        "own is long": length.clip(0),
        "next length": _at(length, 1).clip(0),
        "rest": rested,
        "rest in beats": _at(rest / pulse, -1).clip(0, 1),
        "rest nearby": 1.0 * (rest + _at(rest, -2) + _at(rest, 1) > 0),
        "as the opening": abs(lead) < _NEAR,
        "far from the opening": abs(lead),
        "downbeat": place < _NEAR,
        "downbeat after an upbeat opening": (place < _NEAR) * (place[0] > 0),
        "on a beat": on_beat,
        "upbeat": is_upbeat,
        "last on the downbeat": _at(place, -1) < _NEAR,
        "last on a beat": _at(on_beat, -1),
        "second last on the downbeat": _at(place, -2) < _NEAR,
        "two bars on": _closeness(since, 2),
        "four bars on": _closeness(since, 4),
        "two bars left": _closeness(left, 2),
        "four bars left": _closeness(left, 4),
        "leap": np.minimum(abs(leap), 7) / 7,
        "step": (abs(leap) > 0) * (abs(leap) <= 2),
        "leap up": leap > 2,
        "last falls": last_leap < 0,
        "last stays": last_leap == 0,
        "last is the tonic": degree == 0,
        "last is the fifth": degree == 7,
        "last is unstable": np.isin(degree, (5, 8, 9, 11)),
        "on the triad": np.isin(height % 12, (0, 7)),
        "rhythm of the opening": _shared_run(timed, 0, range(5)),
        "notes of the opening": _shared_run(sung, 0, range(5)),
        "rhythm of the close": _shared_run(timed, 0, range(-2, -6, -1)),
        "notes of the close": _shared_run(_kinds(height), 0, range(-1, -5, -1)),
        "a repeat starts": _repeat_edge(sung, range(3, -2, -1)),
        "a repeat ends": _repeat_edge(sung, range(-4, 1)),
        "pauses at this place": _at_others(pause, _kinds(place)),
        "pauses two bars apart": _at_others(pause, _kinds(np.round(since, 4) % 2)),
        "pauses before these notes": _at_others(pause, _kinds(sung, _at(sung, 1), _at(sung, 2))),
        "pauses after these notes": _at_others(
            pause, _kinds(*(_at(height, -n) for n in (1, 2, 3)))
        ),
    }


def span_cues(melody: Melody) -> dict[str, Cue]:
    """For each note and each count from 1, the cues that so many notes from it are one phrase."""

    def ahead(row: Floats) -> Floats:
        return sliding_window_view(np.pad(row, (0, MOST_NOTES), "edge"), MOST_NOTES)[: len(row)]

    times = melody.bars
    bars = ahead(times[1:]) - times[:-1, None]
    notes = np.log2(np.arange(1, MOST_NOTES + 1) / 8) + 0 * bars
    size = np.log2(bars / 2)
    usual = np.log2(len(melody.span) / times[-1] / 4)
    longest = np.maximum.accumulate(ahead(melody.span), axis=1)
    return {
        "notes": notes,
        "notes squared": notes**2,
        "notes cubed": notes**3,
        "few notes": notes < -0.9,
        "bars": size,
        "bars squared": size**2,
        "notes in busy bars": notes * usual,
        "whole bars": abs(bars - np.round(bars)) < _NEAR,
        "about two bars": np.maximum(1 - 2 * abs(bars - 2), 0),
        "about three bars": np.maximum(1 - 2 * abs(bars - 3), 0),
        "about four bars": np.maximum(1 - 2 * abs(bars - 4), 0),
        "ends on its longest": ahead(melody.span) >= longest,
    }
