"""Finds a tune's phrases, with a semi-Markov conditional random field.

`verification/quality/phrases.py` fits its weights to songs of the Essen collection.
"""

from collections.abc import Mapping

import numpy as np

from bagana.core.arrays import Floats
from bagana.core.song.phrase_cues import MOST_NOTES, Melody, span_cues, start_cues
from bagana.core.song.phrase_weights import SPAN_WEIGHTS, START_WEIGHTS


def _weighed(cues: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    total: Floats = np.sum([weights[name] * cue for name, cue in cues.items()], axis=0)
    return total


def likeliest_starts(scores: Floats) -> tuple[int, ...]:
    """The best division, where `scores` has one for each first note and each count from 1."""
    best, counts = np.zeros(len(scores) + MOST_NOTES + 1), [0] * len(scores)
    best[len(scores) + 1 :] = -np.inf
    for note in reversed(range(len(scores))):
        totals = scores[note] + best[note + 1 : note + 1 + MOST_NOTES]
        counts[note] = 1 + int(totals.argmax())
        best[note] = totals[counts[note] - 1]
    starts = [0]
    while (following := starts[-1] + counts[starts[-1]]) < len(scores):
        starts.append(following)
    return tuple(starts)


def phrase_starts(melody: Melody, hints: Floats | float = 0.0) -> tuple[int, ...]:
    """The first note of each phrase. `hints` add to each note's log-odds of being one."""
    starts = _weighed(start_cues(melody), START_WEIGHTS) + hints
    return likeliest_starts(starts[:, None] + _weighed(span_cues(melody), SPAN_WEIGHTS))
