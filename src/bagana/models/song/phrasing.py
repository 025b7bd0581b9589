"""What the composer knows of a tune's phrases: their plans, and the viewpoints that they give."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bagana.core.arrays import Ints
from bagana.core.form.form import Form
from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.tunes.template import Template
from bagana.core.tunes.tune import Tune
from bagana.models.form.exemplar import PhrasePlan
from bagana.models.melody.rhythm_grid import gap_and_rest
from bagana.models.song.melisma import slurred_notes
from bagana.models.viewpoints.aims import PitchPlan
from bagana.models.viewpoints.timeline import ticks_of

_MOST_PHRASES = 24
# The viewpoint `in phrase`. The values 1 to 3 count back from its last note.
_OPENS, _WITHIN = 4, 5
# The viewpoint `phrase`.
_FIRST, _EVEN, _ODD, _LAST_BUT_ONE, _LAST = range(1, 6)


def phrase_plans(tune: Tune, phrases: Sequence[range], steps: Ints) -> tuple[PhrasePlan, ...]:
    """The plan of each phrase as it is played; of a long tune, the first few and the last."""
    rhythm, bars = tune.rhythm, bar_numbers(bars_of(tune.rhythm))
    firsts = [bars[notes.start] + bool(rhythm[notes.start].position) for notes in phrases]
    edges = pairwise([*firsts, bars[-1] + 1])
    plans = {
        notes.start: PhrasePlan(
            first,
            ticks_of(rhythm[notes.start].position),
            max(following - first, 1),
            len(notes),
            max(gap_and_rest(rhythm[notes[-1]])[0], 1),
            int(steps[notes[-1]]),
        )
        for notes, (first, following) in zip(phrases, edges, strict=True)
    }
    played = [plans[note] for note in tune.form.played if note in plans]
    return (*played[:-1][: _MOST_PHRASES - 1], *played[-1:])


def with_phrases(plan: PitchPlan, phrases: Sequence[range]) -> PitchPlan:
    """Add where each note stands in its phrase, and that phrase in the tune."""
    given, sizes = plan.given.copy(), list(map(len, phrases))
    left = np.repeat([notes.stop for notes in phrases], sizes) - np.arange(len(given))
    given["in phrase"] = np.where(left < _OPENS, left, _WITHIN)
    given["in phrase"][[notes.start for notes in phrases if notes[1:]]] = _OPENS
    kinds = [_FIRST, *(_EVEN + i % 2 for i in range(len(phrases) - 1))]
    kinds[-2:] = [_LAST_BUT_ONE, _LAST][-len(kinds) :]
    given["phrase"] = np.repeat(kinds, sizes)
    return plan._replace(given=given)


def with_slurs(plan: PitchPlan, music: Tune | Template, form: Form) -> PitchPlan:
    """Add whether any words hold a syllable on to each note, or to a repeat of it."""
    if not music.words:
        return plan
    given, free = plan.given.copy(), np.array([free for free, _ in form.sources])
    given["slurred"] = 1 + (np.bincount(free, slurred_notes(music)) > 0)[free]
    return plan._replace(given=given)
