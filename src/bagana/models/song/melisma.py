"""Melismas, the runs of notes on one syllable: how often songs have them, and where."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from bagana.core.arrays import Bools, Floats, Ints
from bagana.core.song.singing import held_notes
from bagana.core.tunes.template import Template
from bagana.core.tunes.tune import Tune
from bagana.models.form.model import Choice, FormModel, Numbers
from bagana.models.song.beats import note_levels
from bagana.models.viewpoints.timeline import timeline

# In hundredths of the notes, for a style that has seen no words.
USUAL_MELISMA = 6
# The odds of holding a syllable on to the next note, by `move_kinds`, against the odds overall.
_USUAL_SHAPE = np.array([0.5, 0.15, 0.1, 3.0, 1.0, 0.5])
# The usual shape counts for as many melismas as this.
_PRIOR_COUNT = 3


def move_kinds(levels: Ints, next_levels: Ints, gaps: Ints, usual: int) -> Ints:
    """Whether the next note is on a weaker beat, and whether this one is short, usual or long."""
    kinds: Ints = 3 * (next_levels > levels) + 1 + np.sign(gaps - usual)
    return kinds


def usual_gap(gaps: Ints) -> int:
    return int(np.sort(gaps)[len(gaps) // 2])


def melisma_of(music: Tune | Template) -> int | None:
    """The share of sung notes that hold a syllable, in hundredths. None if it has no words."""
    if not music.words or not (count := sum(map(bool, music.words[0]))):
        return None
    held = sum(held_notes(music.words[0]))
    return round(100 * held / (held + count))


def melisma_choices(tune: Tune) -> Iterator[tuple[Choice, list[Numbers], Numbers]]:
    """The choices that a tune's first verse makes, with their contexts and outcomes."""
    if (share := melisma_of(tune)) is None or not tune.notes[1:]:
        return
    yield "melisma", [()], (share // 2 * 2,)
    moments, verse = timeline(tune.rhythm), tune.words[0]
    levels, gaps = note_levels(moments), moments["gap"]
    kinds = move_kinds(levels[:-1], levels[1:], gaps[1:], usual_gap(gaps[1:]))
    for kind, is_held, text in zip(kinds.tolist(), held_notes(verse)[1:], verse[1:], strict=True):
        if is_held or text:
            yield "held", [(kind,)], (int(is_held),)


class Melismas(NamedTuple):
    """The odds that the next note holds the syllable, for each of `move_kinds`."""

    odds: Floats

    @classmethod
    def of(cls, forms: FormModel | None, hundredths: int) -> Self:
        """Placed as the style's songs have them, on about this share of the notes."""
        counts = np.zeros((len(_USUAL_SHAPE), 2))
        for kind in range(len(counts)):
            for table in forms.found("held", [(kind,)]) if forms else ():
                for (is_held,), count in table.counts:
                    counts[kind, is_held] = count
        fresh, held = counts.T
        expected = fresh * held.sum() / max(fresh.sum(), 1)
        shape = (held + _PRIOR_COUNT * _USUAL_SHAPE) / (expected + _PRIOR_COUNT)
        share = np.clip(hundredths, 0.5, 90) / 100
        return cls(shape * share / (1 - share))


def slurred_notes(music: Tune | Template) -> Bools:
    """For each written note, whether some verse holds a syllable on to it."""
    slurred: Bools = np.any([held_notes(verse) for verse in music.words], axis=0)
    return slurred
