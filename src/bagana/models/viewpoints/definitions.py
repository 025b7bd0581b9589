"""The name and the number of values of every viewpoint.

A *predicted* viewpoint describes a candidate for the next note. A *given* one describes the
context, and is the same for all candidates. Style files name them, so a viewpoint that has been
released keeps its meaning and its size.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen

# The distances at which a tune is compared with itself. "source" is the passage that this one
# restates according to the form, so only the composer knows it.
LAGS = ("beat", "half bar", "bar", "2 bars", "4 bars", "8 bars", "source")
# The last value of a note, a degree or an interval means that there is no such note.
NOTES = 122  # The largest alphabet, and any other symbol.
DEGREES = 22  # Seven steps, each plain, sharp or flat.
WIDEST_STEPS, WIDEST_SEMITONES = 9, 20
INTERVALS = 2 * WIDEST_STEPS + 2
# The values of `in chord`.
# F against D major is a clash. That chord's F sharp is foreign, in a key that has F natural.
NO_CHORD, ROOT, THIRD, OTHER_TONE, FOREIGN_TONE, OUTSIDE, CLASH = range(7)

# A table of weights is conditioned on at most this many viewpoints.
MOST_GIVEN = 5

# Time is counted in ticks. These are the gaps between onsets that have weights of their own.
TICKS = 48
GAPS = (
    *(3, 4, 6, 8, 9, 12, 16, 18, 24, 32, 36, 42, 48, 60, 64, 72, 84, 96, 108, 120, 144, 168),
    *(192, 216, 240, 264, 288, 336, 384, 432, 480, 576),
)
METRES = ("2/4", "3/4", "4/4", "2/2", "3/2", "4/2", "6/4", "3/8", "6/8", "9/8", "12/8")


@frozen(eq=False)
class Viewpoints:
    """The number of values of each viewpoint. A `lagged` one exists once for each of `LAGS`."""

    plain: Mapping[str, int]
    lagged: Mapping[str, int]

    @cached_property
    def sizes(self) -> dict[str, int]:
        lagged = {f"{name}: {lag}": size for name, size in self.lagged.items() for lag in LAGS}
        return {**self.plain, **lagged}

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.sizes)}

    @cached_property
    def record(self) -> np.dtype[Any]:
        """One byte for each viewpoint, in the order of `sizes`."""
        plain = [(name, np.uint8) for name in self.plain]
        return np.dtype([*plain, *((name, np.uint8, len(LAGS)) for name in self.lagged)])


@frozen(eq=False)
class Attribute:
    """Pitch or rhythm: what is predicted, and from what."""

    predicted: Viewpoints
    given: Viewpoints

    def shape(self, names: tuple[str, ...]) -> tuple[int, ...]:
        """A table's shape: an axis for each given viewpoint, then one for the predicted."""
        return (*(self.given.sizes[name] for name in names[1:]), self.predicted.sizes[names[0]])


_PLACE = {"metre": len(METRES) + 1, "beat": 5, "place in bar": 24, "bar of tune": 9}

PITCH = Attribute(
    Viewpoints(
        {
            "note": NOTES,
            "degree": DEGREES,
            "interval": INTERVALS,
            "semitones": 2 * WIDEST_SEMITONES + 2,
            "from strong beat": INTERVALS,
            "from highest": INTERVALS,
            "from lowest": INTERVALS,
            "from mean": INTERVALS,
            "from whole mean": INTERVALS,
            "from recent top": INTERVALS,
            "from first": INTERVALS,
            "inflection": 10,
            "heard": 8,
            "degree heard": 8,
            "recency": 8,
            "passage": 9,
            "passage in place": 9,
            "moved passage": 9,
            "vote": 9,
            "best vote": 9,
            "moved vote": 9,
            "half bar chord": 128,
            "bar chord": 128,
            "follower": 9,
            # Only the composer uses the rest.
            "to next fixed": INTERVALS,
            "join": INTERVALS,
            "from outline": INTERVALS,
            "from centre": INTERVALS,
            "from top": INTERVALS,
            "from bottom": INTERVALS,
            "from final": INTERVALS,
            "in template": 6,
            "from part centre": INTERVALS,
            "unmet": 6,
            "in chord": 7,
            "move in chord": 9,
            "on triad": 25,
        },
        {"match": 15},
    ),
    Viewpoints(
        {
            **_PLACE,
            "mode": 8,
            "duration": 8,
            "gap before": 9,
            "opening": 2,
            "notes heard": 7,
            "last note": NOTES,
            "note before last": NOTES,
            "last degree": DEGREES,
            "degree before last": DEGREES,
            "third degree back": DEGREES,
            "strong degree": DEGREES,
            "strong interval": INTERVALS,
            "last interval": INTERVALS,
            "interval before last": INTERVALS,
            "third interval back": INTERVALS,
            "last direction": 6,
            "direction before": 6,
            "third direction back": 6,
            "this half bar": 128,
            "last half bar": 128,
            "this bar": 128,
            "compass": 12,
            "since long note": 13,
            "beats since long note": 13,
            "held": 3,
            "bar count": 20,
            "stride so far": 6,
            "recent accidental": DEGREES,
            "longest passage": 9,
            "votes": 8,
            "moved votes": 8,
            "notes of phrase": 13,
            "place in line": 16,
            "close is due": 2,
            # From here on they look ahead, so only the composer has them.
            "length": 4,
            "length before": 4,
            "length after": 4,
            "bar of phrase": 4,
            "notes from start": 4,
            "notes to end": 5,
            "bars to end": 3,
            "quarter of tune": 4,
            "part": 6,
            "bar of part": 9,
            "cadence": 3,
            "notes to cadence": 6,
            "beats to cadence": 9,
            "uses": 3,
            "moved": 7,
            "restating": 3,
            "since tie": 4,
            "notes to fixed": 5,
            "fixed degree": DEGREES,
            "join side": 3,
            "guided": 2,
            "stride": 9,
            "standing": 6,
            "chromatic": 4,
            "width": 10,
            "drawn share": 6,
            "final degree": DEGREES,
            "closes": 4,
            "peak": 6,
            "trough": 6,
            "repeating": 4,
            "triadic": 9,
            "in phrase": 6,
            "phrase": 6,
            "slurred": 3,
            "leaping": 8,
            "last in chord": 7,
            "widest": WIDEST_STEPS + 2,
        },
        {"echo": 6, "likeness": 4, "rhythm": 3},
    ),
)

_GAP = len(GAPS) + 2  # The last two values are any other gap, and none.

RHYTHM = Attribute(
    Viewpoints(
        {
            "gap": _GAP,
            "landing": 26,
            "landing beat": 18,
            "ratio": 10,
            "heard": 8,
            "heard here": 8,
            "passage": 9,
            "passage in place": 9,
            "vote": 9,
            # Only the composer uses the rest.
            "reach": 4,
            "rest": _GAP,
            "in vocabulary": 9,
            "vocabulary heard": 27,
        },
        {"match": 5},
    ),
    Viewpoints(
        {
            **_PLACE,
            "upbeat": 24,
            "notes heard": 7,
            "last gap": _GAP,
            "gap before last": _GAP,
            "third gap back": _GAP,
            "since long note": 13,
            "bars since long note": 9,
            "last degree": DEGREES,
            "last interval": INTERVALS,
            "longest passage": 9,
            "votes": 8,
            # Only the composer uses the rest.
            "part": 6,
            "bars to end": 5,
            "beats to end": 9,
            "restating": 3,
            "copied": 5,
            "next gap": _GAP,
            "rested": 3,
            "rests planned": 4,
            "quarter of tune": 4,
        },
        {"echo": 6, "same note": 3},
    ),
)
