"""A tune as the judges hear it: its notes in played order, with every repeat unrolled."""

from collections.abc import Hashable, Sequence

import numpy as np
from attrs import frozen

from bagana.core.tunes.tune import Tune

# Times are in 960ths of a quarter note, so that equal times compare equal.
_TICKS = 960


@frozen(eq=False)
class Heard:
    """One entry for each played note. `pitch` is MIDI's, and `degree` semitones over the tonic.

    `step` counts scale steps from the tonic. `place` is in the bar, whose length is `bar_length`.
    Bars count from 0, and a pickup is bar -1.
    """

    pitch: np.ndarray
    degree: np.ndarray
    step: np.ndarray
    is_altered: np.ndarray
    length: np.ndarray
    place: np.ndarray
    bar_length: np.ndarray
    bar: np.ndarray
    is_strong: np.ndarray


def on_strong_beat(tune: Tune) -> np.ndarray:
    """Which written notes fall on a strong beat: the bar's start, or the middle of an even bar."""
    return np.array(
        [
            not t.position or (t.metre.beats % 2 == 0 and 2 * t.position == t.metre.bar)
            for t in tune.rhythm
        ]
    )


def heard(tune: Tune) -> Heard:
    order, key = list(tune.form.played), tune.key
    pitch, step, alter = np.array(
        [(p.midi, p.step - key.tonic.step, key.degree(p).alter) for p in tune.pitches]
    )[order].T
    times = [(t.duration, t.rest_after, t.position, t.metre.bar) for t in tune.rhythm]
    length, rest, place, bar_length = np.rint(np.array(times, float)[order].T * _TICKS).astype(int)
    crosses = (np.diff(place) <= 0) | (place + length + rest >= bar_length)[:-1]
    return Heard(
        pitch=pitch,
        degree=(pitch - key.tonic.midi) % 12,
        step=step,
        is_altered=alter != 0,
        length=length,
        place=place,
        bar_length=bar_length,
        bar=np.append(0, np.cumsum(crosses)) - (place[0] > 0 and crosses.any()),
        is_strong=on_strong_beat(tune)[order],
    )


def runs(values: Sequence[Hashable], length: int) -> list[tuple[Hashable, ...]]:
    return list(zip(*(values[i:] for i in range(length)), strict=False))


def distinct_share(items: Sequence[Hashable]) -> float:
    return len(set(items)) / max(len(items), 1)
