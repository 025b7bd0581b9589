"""How well each tonic suits a melody: a log-linear model over four profiles of pitch classes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_OPENING = 8
# For each profile, a weight for each semitone above the tonic; with a major, then a minor third.
# Fitted by `python -m verification.correctness.keys --fit`.
WEIGHTS = np.array(
    [
        [ 5.6, -3.9, -0.5, -6.1,  5.6,  2.1, -5.1,  5.4, -1.2, -0.4, -6.3,  2.0],
        [ 2.6,  1.3, -0.3, -0.2,  0.6, -0.1, -1.1,  0.1,  0.2, -0.5, -0.1, -0.6],
        [ 4.1,  0.3, -1.1, -1.4,  3.4,  0.2, -3.4,  2.8, -1.0, -0.2, -1.3, -0.6],
        [ 3.0,  0.0, -0.9, -0.5, -1.3, -2.6,  0.0,  0.3, -0.1,  0.1,  1.5, -0.3],
        [ 3.7, -3.3,  2.0,  4.9, -7.5,  1.9, -2.1,  4.7,  1.3, -2.0, -0.9,  0.1],
        [ 2.8, -0.6,  0.1, -1.0,  0.0, -1.8, -0.2, -0.3, -1.1, -0.7,  0.0,  1.0],
        [ 2.3, -1.3, -0.3,  0.6, -2.0, -1.4,  0.1,  3.1, -1.2, -0.2, -1.1, -0.4],
        [ 3.4,  0.0, -0.5, -0.2, -0.1, -0.2, -0.1,  0.8, -0.1, -0.3, -1.6,  0.0],
    ]
).reshape(2, 48)  # fmt: skip
_FROM_TONIC = np.add.outer(np.arange(12), np.arange(12)) % 12


def profiles(midi: Sequence[int], lengths: Sequence[int]) -> NDArray[np.float64]:
    """A row for each tonic from C up, which holds four profiles as seen from that tonic.

    They are the time on each pitch class, the last note, the time in the opening, and the notes
    that are reached by a rising fourth or a falling fifth.
    """
    classes, times = np.array(midi) % 12, np.array(lengths, float)
    whole = np.bincount(classes, times, 12)
    opening = np.bincount(classes[:_OPENING], times[:_OPENING], 12)
    arrivals = np.bincount(classes[1:], (classes[1:] - classes[:-1]) % 12 == 5, 12)
    found = np.array(
        [
            np.sqrt(whole / whole.sum()),
            np.bincount(classes[-1:], None, 12),
            opening / opening.sum(),
            np.sqrt(arrivals / len(classes)),
        ]
    )
    return found[:, _FROM_TONIC].transpose(1, 0, 2).reshape(12, -1)


def tonic_scores(midi: Sequence[int], lengths: Sequence[int]) -> list[list[float]]:
    """The log odds of each tonic from C up, with a major and with a minor third."""
    scores: list[list[float]] = (profiles(midi, lengths) @ WEIGHTS.T).tolist()
    return scores
