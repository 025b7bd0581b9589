"""Puts syllables under notes that are given, in the way that suits their stresses best."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from bagana.core.arrays import Floats, Ints
from bagana.core.music.rhythm import Rhythm
from bagana.core.song.poem import FIRM, Stress, SungSyllable, VerseLine
from bagana.core.song.singing import LONGEST_RUN, phrase_notes
from bagana.core.tunes.tune import Tune
from bagana.models.song.beats import arrival_costs, dwelling_odds, note_levels, stress_costs
from bagana.models.song.melisma import Melismas, move_kinds, usual_gap
from bagana.models.viewpoints.timeline import timeline

# In nats: for a run across a rest, for a phrase that starts within a word or a run, and for the
# square of a run's length, which spreads the spare notes out.
_OVER_REST, _BROKEN_WORD, _LONG_RUN = 4.0, 6.0, 0.2
# And for a run on a line's last syllable.
_HELD_END = 1.5


class NotesToSing(NamedTuple):
    """For each note: its beat's level, whether it is long, and two costs in nats.

    `holding` is the cost of holding the last syllable on to it. `breathing` is the gain if a line
    starts on it, which is above 0 where the tune has a phrase.
    """

    levels: Ints
    is_long: Ints
    holding: Floats
    breathing: Floats

    @classmethod
    def of(cls, rhythm: Rhythm, melismas: Melismas) -> Self:
        moments = timeline(rhythm)
        levels = note_levels(moments)
        gaps = np.append(moments["gap"][1:], moments["duration"][-1])
        usual, follows_rest = usual_gap(gaps), (gaps > moments["duration"])[:-1]
        odds = melismas.odds[move_kinds(levels[:-1], levels[1:], gaps[:-1], usual)]
        holding = np.append(0, _OVER_REST * follows_rest - np.log(odds))
        return cls(levels, 1 * (gaps > usual), holding, np.zeros(len(gaps)))

    def only(self, notes: Sequence[int]) -> "NotesToSing":
        levels, is_long, holding, breathing = self
        at = np.array(notes)
        return NotesToSing(levels[at], is_long[at], holding[at], breathing[at])


def underlay(lines: Sequence[VerseLine], notes: NotesToSing) -> list[int]:
    """The note of each syllable, by Viterbi's algorithm. The first note has the first.

    There must be from one to `LONGEST_RUN` notes for each syllable.
    """
    count, size = sum(map(len, lines)), len(notes.levels)
    if count == size:
        return list(range(size))
    costs = stress_costs([c for line in lines for c in (*line.contrasts, 0)])
    costs += np.concatenate(list(map(arrival_costs, lines)))
    dwelling = -np.log(np.concatenate(list(map(dwelling_odds, lines))))
    ends_line = [i == len(line) - 1 for line in lines for i in range(len(line))]
    joins_on = [syllable.joins_on for line in lines for syllable in line.syllables]
    broken = _BROKEN_WORD * (notes.breathing > 0)
    held = np.append(0, np.cumsum(notes.holding + broken))
    levels, breathing, broken = (np.append(r, 0) for r in (notes.levels, notes.breathing, broken))
    # A state is how many notes runs have taken so far, and a move is how many this one takes.
    spare, extra = np.arange(size - count + 1)[:, None], np.arange(LONGEST_RUN)
    before = (spare - extra).clip(0)
    best, choices = np.where(spare[:, 0], np.inf, 0), []
    for j in range(count):
        first, stop = j + before, j + spare + 1
        totals = best[before] + held[stop] - held[first + 1] + costs[j][levels[first], levels[stop]]
        totals += _LONG_RUN * extra**2
        if ends_line[j]:
            totals += _HELD_END * (extra > 0) - breathing[stop]
        else:
            totals += (
                dwelling[j] * (notes.is_long[first] | (extra > 0)) + joins_on[j] * broken[stop]
            )
        totals[spare < extra] = np.inf
        best = totals.min(axis=1)
        choices.append(totals.argmin(axis=1))
    taken, places = size - count, []
    for j in reversed(range(count)):
        taken -= int(choices[j][taken])
        places.append(j + taken)
    return places[::-1]


def as_sung(texts: Sequence[str], levels: Sequence[int]) -> VerseLine:
    """Syllables with the stresses that their beats give them within each word."""

    def stress(i: int) -> Stress:
        beside = [
            j for j in (i - 1, i + 1) if 0 <= j < len(texts) and texts[min(i, j)].endswith("-")
        ]
        if any(levels[j] < levels[i] for j in beside):
            return Stress.WEAK
        return Stress.STRONG if any(levels[j] > levels[i] for j in beside) else Stress.OPEN

    return VerseLine(tuple(SungSyllable(text, stress(i)) for i, text in enumerate(texts)))


def sung_lines(tune: Tune) -> list[tuple[range, VerseLine]]:
    """The notes of each phrase, and the first verse's words as they are sung to it."""
    if not tune.words:
        return []
    moments, verse = timeline(tune.rhythm), tune.words[0]
    levels = note_levels(moments)
    sung = ((notes, [note for note in notes if verse[note]]) for notes in phrase_notes(tune))
    return [(notes, as_sung([verse[n] for n in own], levels[own].tolist())) for notes, own in sung]


def misplaced_stresses(line: VerseLine, levels: Ints) -> int:
    """How many of a line's firm stresses are not on a stronger beat than a neighbour."""
    contrasts = np.array(line.contrasts)
    return int(((abs(contrasts) >= FIRM) & (np.diff(levels) * contrasts <= 0)).sum())
