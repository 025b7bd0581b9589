"""What makes a line easy to sing, and a bass a good bass. Lower costs are better."""

from collections.abc import Sequence

import numpy as np

from bagana.arrange.moments import Place
from bagana.arrange.voicings import FIFTH, OUTSIDE, ROOT, SEVENTH, THIRD, Motion, Voicings
from bagana.core.arrays import Bools, Ints

_WIDEST = 128
# The fewest and the most semitones in a second, a third and so on, unless it is augmented or
# diminished. A unison may be chromatic.
_PLAIN_INTERVALS = np.array([[0, 1, 3, 5, 7, 8, 10, 12], [1, 2, 4, 5, 7, 9, 11, 12]])
_AWKWARD, _HIDDEN, _SIMILAR = 12, 6, 1
_BASS_DEGREES = {OUTSIDE: 0, ROOT: 0, THIRD: 3, SEVENTH: 5}
_INVERSIONS = np.array([_BASS_DEGREES.get(degree, 16) for degree in range(14)])
_INVERTED_AT = {Place.OPENING: 10, Place.BEFORE_CLOSE: 3, Place.BEFORE_END: 20}
_INVERTED_AT |= {Place.CLOSE: 20, Place.END: 60}
_CADENTIAL_SIX_FOUR, _SEVENTH_ON_FIFTH, _DIMINISHED_ON_ROOT = -19, -10, 14


def move_table(by_semitones: Sequence[int]) -> Ints:
    """The cost of each move, by its steps and its semitones, from a cost for each of 0 to 13.

    The last is for any move that is wider than an octave.
    """
    steps, semitones = np.ogrid[:_WIDEST, :_WIDEST]
    fewest, most = _PLAIN_INTERVALS[:, np.minimum(steps, 7)]
    is_awkward = (semitones < fewest) | (semitones > most)
    return np.asarray(np.array(by_semitones)[np.minimum(semitones, 13)] + _AWKWARD * is_awkward)


INNER_MOVES = move_table([0, 1, 1, 3, 3, 5, 14, 8, 12, 14, 25, 30, 14, 40])
BASS_MOVES = move_table([2, 0, 0, 2, 2, 2, 12, 3, 8, 8, 25, 30, 4, 40])


def move_costs(motion: Motion, voice: int, table: Ints) -> Ints:
    """The move of one voice. After a breath, a leap is half as hard."""
    costs: Ints = table[motion.steps[voice], motion.distance[voice]]
    return costs // 2 if motion.before.moment.closes else costs


def outer_costs(motion: Motion) -> Ints:
    """The lowest voice moving with the melody; above all, if that leaps to a fifth or an octave."""
    is_similar = motion.semitones[-1] * motion.melody > 0
    interval = (motion.after.first[:, 0] - motion.after.midi[:, -1]) % 12
    is_hidden = ((interval == 0) | (interval == 7)) & (abs(motion.melody) > 2)
    return np.asarray(is_similar * (_SIMILAR + _HIDDEN * is_hidden))


def is_diminished(ways: Voicings) -> Bools:
    return np.array([chord.intervals == (0, 3, 6) for chord in ways.chords])[ways.chord]


def inversion_costs(ways: Voicings) -> Ints:
    """A chord stands on its root, above all at a cadence; but a diminished one on its third."""
    bass = ways.member[:, -1]
    costs = _INVERSIONS[bass]
    costs += _SEVENTH_ON_FIFTH * ((bass == FIFTH) & ways.has(SEVENTH))
    costs += _DIMINISHED_ON_ROOT * ((bass == ROOT) & is_diminished(ways))
    return np.asarray(costs + _INVERTED_AT.get(ways.moment.place, 0) * (bass != ROOT))


def hymn_bass_costs(motion: Motion) -> Ints:
    """The bass's own line, and its way with the melody and with inversions."""
    before, after, distance = motion.before, motion.after, motion.distance[-1]
    costs = move_costs(motion, -1, BASS_MOVES) + outer_costs(motion)
    is_six_four = (before.member[:, -1] == FIFTH)[:, None]
    # The tonic over the dominant's bass, on an accent, leans on the dominant: best at a cadence.
    leans = is_six_four & (before.root == 0)[:, None] & (motion.root == 7) & (distance % 12 == 0)
    if before.moment.accent > after.moment.accent:
        costs += _CADENTIAL_SIX_FOUR // (1 + (after.moment.place is Place.WITHIN)) * leans
    is_unstable = is_six_four | (after.member[:, -1] == SEVENTH)[None]
    return np.asarray(costs + _AWKWARD * (is_unstable & (distance > 2) & ~leans))
