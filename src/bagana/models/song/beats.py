"""The strength of beats, and how well two syllables suit the beats that they fall on."""

from collections.abc import Sequence

import numpy as np

from bagana.core.arrays import Floats, Ints
from bagana.core.song.poem import Stress, VerseLine
from bagana.models.viewpoints.timeline import Records

LEVELS = 6
# Two equal beats hide a stress, which is nearly as bad as to reverse it.
_ON_EQUAL_BEATS = 0.8
# The odds of a long note, or of a run, on a syllable such as "the" or "-ing".
_DWELLING_ON_WEAK = 0.35
_LAST_STRESS = (0.0, 1.0, 3.0, 5.0, 6.0, 6.0)


def beat_levels(place: Ints, bar: Ints | int, pulse: Ints | int) -> Ints:
    """0 for a downbeat, 1 half-way through the bar, 2 on another beat, and more between beats."""
    half = np.where(bar // pulse % 2, bar, bar // 2)
    unit = np.maximum(np.where(pulse % 9, pulse // 2, pulse // 3), 2)
    levels: Ints = np.sum(
        [place % each > 0 for each in (bar, half, pulse, unit, unit // 2)], axis=0
    )
    return levels


def note_levels(moments: Records) -> Ints:
    """The level of each note of a timeline."""
    return beat_levels(moments["place"], moments["bar"], moments["pulse"])


def stress_costs(contrasts: Sequence[float]) -> Floats:
    """In nats, for each pair of syllables, by the level of the first one's beat and the next's."""
    falls = np.sign(np.arange(LEVELS) - np.arange(LEVELS)[:, None])
    wanted = np.array(contrasts, float)[:, None, None]
    costs: Floats = abs(wanted) * np.where(falls, falls * wanted < 0, _ON_EQUAL_BEATS)
    return costs


def arrival_costs(line: VerseLine) -> Floats:
    """In nats, by syllable and the level of the next. A line's last stress wants a downbeat."""
    costs = np.zeros((len(line), 1, LEVELS))
    stressed = [i for i, each in enumerate(line.syllables) if each.stress is Stress.STRONG]
    if stressed and stressed[-1] >= max(len(line) - 2, 1):
        costs[stressed[-1] - 1] = _LAST_STRESS
    return costs


def dwelling_odds(line: VerseLine) -> Floats:
    """For each syllable, the odds that it takes more time than is usual."""
    return np.array([_DWELLING_ON_WEAK if s.stress is Stress.WEAK else 1 for s in line.syllables])
