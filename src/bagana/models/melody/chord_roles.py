"""The viewpoint `in chord`: what each candidate would be to the chord that sounds."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from bagana.core.music.chord import Chord
from bagana.core.music.pitch import Pitch
from bagana.core.music.symbols import Word
from bagana.models.viewpoints.aims import PitchPlan
from bagana.models.viewpoints.definitions import (
    CLASH,
    FOREIGN_TONE,
    OTHER_TONE,
    OUTSIDE,
    ROOT,
    THIRD,
)
from bagana.models.viewpoints.timeline import NONE


@lru_cache(maxsize=1024)
def _roles(chord: Chord, alphabet: Word, pitches: tuple[Pitch, ...]) -> list[int]:
    classes = np.array([pitch.midi % 12 for pitch in pitches])
    altered = np.array([bool(getattr(symbol, "alter", 0)) for symbol in alphabet])
    # A chord's notes are its root's letter and every second one above.
    letters = np.array([(pitch.step - chord.root.step) % 7 for pitch in pitches])
    inside = np.isin(classes, list(chord.pitch_classes))
    spelled = inside & (letters % 2 == 0)
    foreign = altered & spelled & ~np.isin(classes, classes[~altered])
    kinds = {
        FOREIGN_TONE: foreign,
        ROOT: spelled & (letters == 0),
        THIRD: spelled & (letters == 2),
        OTHER_TONE: inside,
        CLASH: np.isin(letters, letters[foreign]),
    }
    return list(np.select(list(kinds.values()), list(kinds), OUTSIDE))


def over_chords(
    plan: PitchPlan, chords: Sequence[Chord | None], alphabet: Word, pitches: tuple[Pitch, ...]
) -> PitchPlan:
    """The plan with a chord for each written note. `pitches` are those of the alphabet."""
    rows = {chord: row for row, chord in enumerate(filter(None, dict.fromkeys(chords)))}
    aims = plan.aims.copy()
    aims["chord"] = [rows[chord] if chord else NONE for chord in chords]
    roles = np.array([_roles(chord, alphabet, pitches) for chord in rows], np.int64)
    return plan._replace(aims=aims, chord_roles=roles.reshape(len(rows), len(alphabet)))
