"""The rules of voice leading. Each counts its breaches, for every way or every motion."""

from collections.abc import Callable
from functools import cache
from typing import Generic, TypeVar

import numpy as np
from attrs import frozen

from bagana.arrange.voicings import NO_NOTE, ROOT, SEVENTH, THIRD, Motion, Voicings, moves
from bagana.core.arrays import Bools, Ints

T = TypeVar("T", Voicings, Motion)
_OCTAVE = 12
# By semitones, less whole octaves: 1 for an octave or a unison, and 2 for a perfect fifth.
_PERFECT = np.array([1, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0])


@frozen
class VoiceRule(Generic[T]):
    """Where rules conflict, the breaches of least `weight` in all are chosen."""

    name: str
    weight: int
    breaches: Callable[[T], Ints | Bools | int]


def _crossing(ways: Voicings) -> Bools:
    return ways.midi[:, 0] > min(ways.melody, default=128)


def _spacing(ways: Voicings) -> Ints:
    is_far = max(ways.melody, default=0) - ways.midi[:, 0] > _OCTAVE
    return np.asarray(is_far + (-np.diff(ways.midi[:, :-1]) > _OCTAVE).sum(1))


def _incomplete(ways: Voicings) -> Ints:
    return np.asarray((ways.count(ROOT) == 0) * 1 + (ways.has(THIRD) & (ways.count(THIRD) == 0)))


def _doubled_leading_note(ways: Voicings) -> Bools:
    return np.asarray((ways.first % 12 == ways.leading[:, None]).sum(1) > 1)


@cache
def _pairs(voices: int) -> tuple[Ints, ...]:
    return np.triu_indices(voices, 1)


def _parallels_between(before: Ints, after: Ints) -> Bools:
    upper, lower = _pairs(before.shape[1])

    def perfect(notes: Ints) -> Ints:
        kinds = _PERFECT[abs(notes[upper] - notes[lower]) % _OCTAVE]
        return np.where(notes[upper] == NO_NOTE, 0, kinds)

    old, new, has_moved = perfect(before.T)[:, :, None], perfect(after.T), moves(before, after) != 0
    return np.asarray((old == new[:, None]) & (old > 0) & has_moved[upper] & has_moved[lower])


def parallels(motion: Motion) -> Ints:
    """In contrary motion too; and from beat to beat, whatever the melody puts between."""
    before, after = motion.before, motion.after
    found = _parallels_between(before.last, after.first)
    if before.melody[:1] != before.melody[-1:]:
        found |= _parallels_between(before.first, after.first)
    return np.asarray(found.sum(0))


def _stranded_leading_note(motion: Motion) -> Ints | int:
    """It must rise if the next chord has the note above it, and does not have it too."""
    leading = motion.before.leading
    if leading.max() == NO_NOTE:
        return 0
    is_due = motion.next_has(leading + 1) & ~motion.next_has(leading)
    has_it = (motion.before.midi % 12 == leading[:, None]).T[:, :, None]
    return np.asarray(is_due * (has_it & (motion.semitones != 1)).sum(0))


def _stranded_seventh(motion: Motion) -> Ints | int:
    """It must fall a step or be held, if the root changes to a chord that allows that."""
    if not motion.before.has(SEVENTH).any():
        return 0
    seventh = (motion.before.by_class == SEVENTH).argmax(1)
    can = motion.next_has(seventh) | motion.next_has(seventh - 1) | motion.next_has(seventh - 2)
    strays = (motion.semitones > 0) | (motion.semitones < -2)
    has_it = (motion.before.member == SEVENTH).T[:, :, None]
    return np.asarray((can & (motion.root != 0)) * (has_it & strays).sum(0))


PARALLELS = VoiceRule[Motion]("no parallel fifths or octaves", 100, parallels)
CROSSING = VoiceRule[Voicings]("no voice above the melody", 10, _crossing)
COMPLETE = VoiceRule[Voicings]("each chord has its root and its third", 6, _incomplete)
ONE_LEADING_NOTE = VoiceRule[Voicings]("no doubled leading note", 4, _doubled_leading_note)
SEVENTH_FALLS = VoiceRule[Motion]("a seventh falls or is held", 3, _stranded_seventh)
LEADING_NOTE_RISES = VoiceRule[Motion]("a leading note rises", 2, _stranded_leading_note)
SPACING = VoiceRule[Voicings]("at most an octave between upper voices", 1, _spacing)
