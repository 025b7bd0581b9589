"""Builds the guide for passages of words, from a plain model of a style's rhythm."""

from collections.abc import Sequence
from functools import cached_property
from math import gcd
from typing import NamedTuple

import numpy as np
from attrs import frozen

from bagana.core.arrays import Floats, Ints
from bagana.core.music.rhythm import Metre
from bagana.core.song.poem import VerseLine
from bagana.models.melody.rhythm_grid import Vocabulary
from bagana.models.melody.rhythm_sampler import is_writable
from bagana.models.song.beats import LEVELS, arrival_costs, beat_levels, dwelling_odds, stress_costs
from bagana.models.song.guide import GUIDE_MOVE, GUIDE_ROW, WordGuide, fill_onward
from bagana.models.song.melisma import Melismas, move_kinds, usual_gap
from bagana.models.viewpoints.definitions import TICKS
from bagana.models.viewpoints.rhythm import GAP_TICKS, OTHER_GAP
from bagana.models.viewpoints.timeline import NONE, ticks_of

_SIXTEENTH = TICKS // 4
# The share of a note value that the vocabulary lacks: one near its usual value, and any other.
_NEARBY, _FOREIGN = 0.01, 1e-4
# The odds of a note that is held through a stronger beat or a bar line: from a downbeat, another
# beat or between beats. The last two have further odds for a bar line.
_SYNCOPATED, _TIED_OVER = (0.2, 0.02, 0.002), 0.1
# A syllable of under this many seconds is gabbled, and has these odds.
_QUICKEST, _GABBLED = 0.17, 0.1
# A line's last note takes this many usual ones' time, so that a singer can breathe. A shorter one
# has these odds.
_BREATH, _HURRIED = 1.5, 0.1


class SungSpan(NamedTuple):
    """A line, or a part of one, to fill `span` ticks from a `place` in the bar.

    `contrasts` has one more than the line's: for its last syllable against whatever follows.
    `breath` is the usual ticks of its last note, or 0 if the phrase goes on.
    """

    line: VerseLine
    contrasts: Sequence[float]
    metre: Metre
    place: int
    span: int
    breath: int

    @property
    def costs(self) -> Floats:
        return stress_costs(self.contrasts) + bool(self.breath) * arrival_costs(self.line)


@frozen(eq=False)
class SungRhythm:
    """A plain model of rhythm for singing: note values by their shares, and few syncopations.

    `grain` is a number of ticks that divides every passage's place and span.
    """

    vocabulary: Vocabulary
    melismas: Melismas
    tempo: float
    grain: int = _SIXTEENTH

    @cached_property
    def _counts(self) -> Ints:
        counts: Ints = np.array(self.vocabulary[:OTHER_GAP]) * (GAP_TICKS >= _SIXTEENTH)
        return counts if counts.any() else 1 * (GAP_TICKS == TICKS)

    @cached_property
    def usual(self) -> int:
        """The ticks of the median note."""
        return usual_gap(np.repeat(GAP_TICKS, self._counts))

    @cached_property
    def step(self) -> int:
        has_triplets = (self._counts * (GAP_TICKS % 3 > 0)).any()
        return gcd(self.grain, TICKS // 12 if has_triplets else _SIXTEENTH)

    @cached_property
    def _shares(self) -> Floats:
        is_nearby = np.isin(GAP_TICKS / self.usual, (0.5, 1, 1.5, 2, 3))
        lacking = np.where(is_nearby, _NEARBY, _FOREIGN) * (GAP_TICKS % _SIXTEENTH == 0)
        # A short note is seldom a choice: most fill out a dotted one, or a beat that another began.
        dotted = [
            self._counts[3 * gap == GAP_TICKS].sum() * (gap < self.usual) for gap in GAP_TICKS
        ]
        chosen = np.maximum(self._counts - dotted, 0) * np.minimum(GAP_TICKS / self.usual, 1) ** 2
        shares: Floats = (chosen / chosen.sum() + lacking) * (GAP_TICKS % self.step == 0)
        return shares

    def _fit(self, metre: Metre, places: Ints, gaps: Ints) -> Floats:
        """The odds of notes of these lengths at these places, for the beats that they pass."""
        bar, pulse = ticks_of(metre.bar), ticks_of(metre.pulse)
        levels = beat_levels(np.arange(0, 2 * bar + 1, self.step), bar, pulse)
        # From each place, the ticks to the next beat that is stronger, or to the next bar.
        later = np.arange(1, bar // self.step + 1)
        ahead = levels[np.arange(bar // self.step)[:, None] + later]
        stronger = ahead < np.maximum(levels[: len(ahead), None], 1)
        room = self.step * later[stronger.argmax(axis=1)][places // self.step]
        held_through = np.select(
            [places == 0, places % pulse == 0], _SYNCOPATED[:2], _SYNCOPATED[2]
        )
        tied_over = np.where((places > 0) & (places + gaps > bar), _TIED_OVER, 1)
        fit: Floats = np.where(gaps <= room, 1.0, held_through) * tied_over
        return fit

    def _moves(self, metre: Metre) -> np.ndarray[tuple[int, int], np.dtype[np.void]]:
        bar, pulse = ticks_of(metre.bar), ticks_of(metre.pulse)
        places = np.arange(0, bar, self.step)[:, None]
        moves = np.zeros((len(places), OTHER_GAP), GUIDE_MOVE)
        chances = self._shares * self._fit(metre, places, GAP_TICKS)
        if self.step % 3:
            gaps = GAP_TICKS.tolist()
            chances *= [
                [is_writable(at, gap, pulse) for gap in gaps] for at in places[:, 0].tolist()
            ]
        moves["chance"] = chances / np.maximum(chances.sum(axis=1, keepdims=True), _FOREIGN)
        levels, landings = (beat_levels(at, bar, pulse) for at in (places, places + GAP_TICKS))
        odds = self.melismas.odds[move_kinds(levels, landings, GAP_TICKS, self.usual)]
        is_quick = 60 * GAP_TICKS / TICKS / self.tempo < _QUICKEST
        moves["held"] = odds / (1 + odds)
        moves["fresh"] = np.where(is_quick, _GABBLED, 1) / (1 + odds)
        moves["is_long"] = self.usual < GAP_TICKS
        return moves

    def _closing(self, passage: SungSpan, places: Ints, left: Ints) -> Floats:
        fit = self._fit(passage.metre, places, left) * (left > 0)
        if not passage.breath:
            listed = GAP_TICKS.searchsorted(left) % OTHER_GAP
            return fit * np.where(GAP_TICKS[listed] == left, self._shares[listed], _FOREIGN**2)
        # A line ends on a usual note only if the phrase that it follows does.
        is_long = left >= min(_BREATH * self.usual, passage.span)
        lengths = np.where(is_long, 1, _HURRIED * (left == passage.breath) * (left >= self.usual))
        off = np.log2(np.maximum(left, 1) / max(passage.breath, self.usual))
        closing: Floats = fit * lengths * np.exp(-2 * off**2) * (places % _SIXTEENTH == 0)
        return closing

    def guide(self, passages: Sequence[SungSpan]) -> tuple[WordGuide, Ints]:
        """A guide that is on no grid yet, and each passage's first row in it."""
        moves = {metre: self._moves(metre) for metre in dict.fromkeys(p.metre for p in passages)}
        offsets = dict(zip(moves, np.cumsum([0, *map(len, moves.values())]), strict=False))
        starts = np.cumsum([0, *(each.span // self.step + 1 for each in passages)])
        rows, first = np.zeros(starts[-1], GUIDE_ROW), 0
        for each, start, stop in zip(passages, starts, starts[1:], strict=False):
            own, bar = rows[start:stop], ticks_of(each.metre.bar)
            own["left"] = left = np.arange(each.span, -1, -self.step)
            places = (each.place + each.span - left) % bar
            own["level"] = beat_levels(places, bar, ticks_of(each.metre.pulse))
            own["place"] = offsets[each.metre] + places // self.step
            own["first"], own["count"], own["echo"] = first, len(each.line), 1
            own["closing"], first = self._closing(each, places, left), first + len(each.line)
        guide = WordGuide(
            np.full(0, NONE),
            rows,
            np.concatenate(list(moves.values())),
            np.exp(-np.concatenate([each.costs for each in passages])),
            np.concatenate([dwelling_odds(each.line) for each in passages]),
            np.zeros((len(rows), max(len(each.line) for each in passages), LEVELS)),
            self.step,
            True,
        )
        fill_onward(guide)
        return guide, starts[:-1]


def opening_odds(guide: WordGuide, rows: Ints) -> Floats:
    """The odds of all the ways to sing a passage that starts at each of these rows."""
    odds: Floats = guide.onward[rows, 0, guide.rows["level"][rows]]
    return odds


def on_grid(guide: WordGuide, first_rows: Ints, spans: Sequence[range], size: int) -> WordGuide:
    """The guide for a grid of `size` ticks, in which its passages fill these spans."""
    row_at = np.full(size, NONE)
    for row, span in zip(first_rows, spans, strict=True):
        row_at[span.start : span.stop : guide.step] = row + np.arange(len(span) // guide.step)
    return guide._replace(row_at=row_at)
