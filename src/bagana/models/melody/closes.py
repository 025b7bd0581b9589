"""A listener's expectation of a close, where a phrase has gone on long enough to end.

Listeners do not know how long a tune is, so to them any phrase may be its last. Fitting would
teach the model that first phrases never are, so this table is counted apart and added afterwards.
"""

from collections.abc import Sequence

import numpy as np

from bagana.core.arrays import Ints
from bagana.models.melody.model import Table, table_of
from bagana.models.viewpoints.definitions import DEGREES, PITCH
from bagana.models.viewpoints.encoded import EncodedMelody

CLOSE = ("degree", "close is due", "last degree")
# In European songs and chorales, about one in four of the notes that are due to end a phrase does.
_CLOSING_ODDS = 1 / 3
# Added to the count of each pair of degrees, so that a rare one gains little.
_SMOOTHING = 5


def close_table(melodies: Sequence[EncodedMelody], groups: Ints, shared_by: int) -> Table:
    """What each degree gains, after each other, by ending `shared_by` groups of tunes or more."""
    due, last = np.zeros((2, DEGREES, DEGREES))
    endings = set()
    for melody, group in zip(melodies, groups.tolist(), strict=True):
        degrees, notes = melody.gamut["degree"][melody.notes], np.flatnonzero(melody.moments["due"])
        np.add.at(due, (degrees[notes - 1], degrees[notes]), 1)
        endings.add((group, *degrees[-2:].tolist()))
    for _, *pair in endings:
        last[tuple(pair)] += len(pair) == 2
    shares = last * (last >= shared_by) / max(last.sum(), 1)
    weights = np.zeros(PITCH.shape(CLOSE))
    weights[1] = np.log1p(_CLOSING_ODDS * shares * due.sum() / (due + _SMOOTHING))
    return table_of(CLOSE, weights)
