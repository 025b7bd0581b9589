"""A tune's character: a few broad traits that hold from its first note to its last.

The composer is told them, since a draw note by note would drift: one accidental invites another,
and each new highest note a higher one. A template's melody has a character, and a whole new tune
is given one as the corpus has them.
"""

from typing import NamedTuple, Self, TypeAlias

import numpy as np

from bagana.core.arrays import Bools, Ints

_STRIDE_EDGES = (0.9, 1.1, 1.3, 1.5, 1.75, 2.0, 2.4)
_STANDING_EDGES = (0.02, 0.08, 0.16, 0.28)
_CHROMATIC_EDGES = (1e-9, 0.05)
_FURTHEST, _LONGEST_STRIDE = 12, 7
MODE_COUNT, CHROMATIC_LEVELS = 8, len(_CHROMATIC_EDGES) + 1

# As a version 2 style has them: how many tunes have each value of each trait, `chromatic` by mode.
Characters: TypeAlias = tuple[tuple[int, ...], ...]
SIZES = (_FURTHEST + 1, _FURTHEST + 1, 8, 5, MODE_COUNT * CHROMATIC_LEVELS)


class Character(NamedTuple):
    """The steps from the mean height to the highest and lowest notes, and three levels.

    Those are of the mean interval, the share of repeated notes and the share of accidentals.
    """

    above: int
    below: int
    stride: int
    standing: int
    chromatic: int

    @classmethod
    def of(cls, steps: Ints, altered: Bools) -> Self:
        centre = round(steps.mean())
        moves = np.minimum(abs(np.diff(steps)), _LONGEST_STRIDE) if len(steps) > 1 else np.ones(1)
        return cls(
            min(int(steps.max()) - centre, _FURTHEST),
            min(centre - int(steps.min()), _FURTHEST),
            int(np.digitize(moves.mean(), _STRIDE_EDGES)),
            int(np.digitize((moves == 0).mean(), _STANDING_EDGES)),
            int(np.digitize(altered.mean(), _CHROMATIC_EDGES)),
        )
