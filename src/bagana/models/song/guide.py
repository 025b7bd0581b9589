"""Kernels that steer a rhythm, gap by gap, so that some syllables fill a span of time well.

The state at a note is its time, its syllable, and the level of the beat on which that syllable
began. A backward pass sums all the ways on from each state to the span's end, under a plain model
of rhythm. Those sums then weigh the gaps that the learned model proposes.
"""

from typing import Any, NamedTuple

import numpy as np

from bagana.core.arrays import Floats, Ints
from bagana.models.melody.loglinear import draw_index
from bagana.models.song.beats import LEVELS
from bagana.models.viewpoints.rhythm import GAP_TICKS, OTHER_GAP
from bagana.models.viewpoints.timeline import Records
from bagana.runtime.jit import inlined, jitable, kernel

# One for each step of a passage, and for its end. `left` is the ticks to that end, and `closing`
# the odds of a last note that fills them. `place` is a row of `moves`. The passage has `count`
# syllables from the `first`. `echo` multiplies the odds of the gap that its source bar has.
GUIDE_ROW = np.dtype(
    [
        *((name, np.int64) for name in ("left", "level", "place", "first", "count")),
        *((name, np.float64) for name in ("closing", "echo")),
    ]
)
# For a place in the bar and a gap: its chance, and the odds that the next note holds the syllable
# or has a new one.
GUIDE_MOVE = np.dtype([(name, np.float64) for name in ("chance", "held", "fresh", "is_long")])
# The plain model's share in the odds of a gap, beside the learned one's.
_PLAIN_SHARE = 0.3
_TAIL = 0.02
# The odds of a run on the last syllable, and of one that starts early, before a stronger beat.
_HELD_END, _EARLY_END = 0.1, 0.005


class WordGuide(NamedTuple):
    """Passages of `step` ticks a row. `row_at` has the row of each tick of a grid, or -1.

    `suiting` has the odds for a syllable's level and the next one's. `onward` is by row, syllable
    of the passage, and level.
    """

    row_at: Ints
    rows: Records
    moves: Records
    suiting: Floats
    dwelling: Floats
    onward: Floats
    step: int
    is_learned: bool


NO_WORDS = WordGuide(
    np.zeros(0, np.int64),
    np.zeros(0, GUIDE_ROW),
    np.zeros((0, OTHER_GAP), GUIDE_MOVE),
    np.zeros((0, LEVELS, LEVELS)),
    np.zeros(0),
    np.zeros((0, 0, LEVELS)),
    1,
    True,
)


@inlined
def _ways_on(guide: WordGuide, at: int, k: int, j: int, level: int) -> tuple[Any, Any]:
    """The odds of all that can follow the gap k: with syllable j held, and with the next."""
    row, to = guide.rows[at], at + GAP_TICKS[k] // guide.step
    move = guide.moves[row["place"], k]
    syllable = row["first"] + j
    landing = guide.rows[to]["level"]
    held = move["held"] * guide.dwelling[syllable] * guide.onward[to, j, level]
    if j + 1 == row["count"]:
        return held * (_HELD_END if landing >= level else _EARLY_END), 0.0
    fresh = move["fresh"] * (guide.dwelling[syllable] if move["is_long"] else 1.0)
    return held, fresh * guide.suiting[syllable, level, landing] * guide.onward[to, j + 1, landing]


@inlined
def _closing(guide: WordGuide, at: int, j: int, level: int) -> Any:
    row = guide.rows[at]
    following = guide.rows[at + row["left"] // guide.step]["level"]
    is_last = j + 1 == row["count"]
    return is_last * row["closing"] * guide.suiting[row["first"] + j, level, following]


@kernel
def fill_onward(guide: WordGuide) -> None:
    """The backward pass."""
    for at in range(len(guide.rows) - 1, -1, -1):
        row = guide.rows[at]
        for j in range(row["count"]):
            for level in range(LEVELS):
                guide.onward[at, j, level] = _closing(guide, at, j, level)
        for k, gap in enumerate(GAP_TICKS):
            chance = guide.moves[row["place"], k]["chance"]
            for j in range(row["count"] if chance and gap < row["left"] else 0):
                for level in range(LEVELS):
                    held, fresh = _ways_on(guide, at, k, j, level)
                    guide.onward[at, j, level] += chance * (held + fresh)


@jitable
def guided_gap(
    guide: WordGuide, at: int, state: Ints, odds: Floats, options: Records, uniform: float
) -> int:
    """Draw the ticks to the next note, given the learned `odds` of each gap. Moves `state` on.

    That is the syllable and its level, or -1 between passages. The last note's gap is given as 0.
    """
    row, total = guide.rows[at], 0.0
    j, level = (0, row["level"]) if state[0] < 0 else (state[0], state[1])
    plain_share = _PLAIN_SHARE if guide.is_learned else 1.0
    for k in range(OTHER_GAP):
        odds[k] = (
            odds[k] ** (1 - plain_share) * guide.moves[row["place"], k]["chance"] ** plain_share
        )
        total += odds[k]
    # Each gap with the syllable held, each with the next, and last the gap to the passage's end.
    ways = np.zeros(2 * OTHER_GAP + 1)
    ways[-1] = _closing(guide, at, j, level)
    for k, gap in enumerate(GAP_TICKS):
        echo = row["echo"] if options[k]["match"][-1] == 1 else 1.0
        if gap == row["left"]:
            ways[-1] *= echo
        elif gap < row["left"] and odds[k]:
            held, fresh = _ways_on(guide, at, k, j, level)
            ways[k], ways[OTHER_GAP + k] = (
                echo * odds[k] / total * held,
                echo * odds[k] / total * fresh,
            )
    way = draw_index(ways, uniform, _TAIL)
    if way == 2 * OTHER_GAP or not ways[way]:
        state[0] = -1
        return 0
    gap = GAP_TICKS[way % OTHER_GAP]
    is_held = way < OTHER_GAP
    state[0] = j if is_held else j + 1
    state[1] = level if is_held else guide.rows[at + gap // guide.step]["level"]
    return int(gap)
