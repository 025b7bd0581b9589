"""Draws where each line of a song starts, by how well its syllables fill the time to the next."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from bagana.core.arrays import Floats
from bagana.core.errors import InputError
from bagana.core.music.rhythm import Metre
from bagana.core.song.poem import VerseLine
from bagana.models.form.exemplar import PhrasePlan
from bagana.models.song.passages import SungRhythm, SungSpan, opening_odds
from bagana.models.viewpoints.timeline import ticks_of

_MOST_PLACES = 5
# The shares of the exemplar's phrase, of the corpus's, and of plain ones, in a line's prior.
_OWN, _CORPUS, _PLAIN = 0.75, 0.24, 0.01
# Any style must be able to start a line on an upbeat or without one, as the words need.
_PLAIN_PLACES = np.array([12.0, 12.0, 1.0, 1.0, 1.0])
_PLAIN_BARS = {1: 0.1, 2: 1.0, 3: 0.1, 4: 1.0, 6: 0.1, 8: 0.3}
# The odds that a line starts and lasts as the one that it restates, and as any other as long.
_AS_ITS_SOURCE, _AS_ITS_LIKE = 50.0, 4.0


class LineToSet(NamedTuple):
    """A line, the `phrase` of an exemplar that it follows, and the line that it `restates`.

    Lines in a row with the same `part` make one part.
    """

    line: VerseLine
    contrasts: Sequence[float]
    phrase: PhrasePlan | None
    restates: int | None
    part: int
    is_last: bool = False

    def passage(self, metre: Metre, place: int, span: int, rhythm: SungRhythm) -> SungSpan:
        breath = self.phrase.breath if self.phrase else 3 * rhythm.usual
        breath = max(breath, 2 * rhythm.usual * self.is_last)
        return SungSpan(self.line, self.contrasts, metre, place, span, breath)


class LineSpan(NamedTuple):
    """A line's first note is at `place` ticks in its bar. It has `bars` downbeats."""

    place: int
    bars: int


def _prior(values: Sequence[int], own: int | None, corpus: Counter[int], plain: Floats) -> Floats:
    shares = np.array([corpus[value] for value in values]) / max(corpus.total(), 1)
    prior: Floats = (
        _OWN * np.array([value == own for value in values]) + _CORPUS * shares + _PLAIN * plain
    )
    return prior


def _places(
    lines: Sequence[LineToSet], counts: Counter[int], metre: Metre, rhythm: SungRhythm
) -> list[int]:
    """The downbeat, an upbeat, and the places at which phrases start most often."""
    bar = ticks_of(metre.bar)
    own = Counter(each.phrase.place for each in lines if each.phrase)
    found = (0, -rhythm.usual % bar, *dict(own.most_common()), *dict(counts.most_common()))
    plain = (-ticks_of(metre.pulse) % bar, bar // 2 * (metre.beats % 2 == 0))
    return [at for at in dict.fromkeys((*found, *plain)) if at % 12 == 0 and at < bar][
        :_MOST_PLACES
    ]


def _filling_odds(
    each: LineToSet, places: list[int], most: int, metre: Metre, rhythm: SungRhythm
) -> Floats:
    """By the line's place, the next line's, and its bars from 1 to `most`."""
    bar = ticks_of(metre.bar)
    window, pickups = (most + 1) * bar, -np.array(places) % bar
    guide, firsts = rhythm.guide([each.passage(metre, end, window, rhythm) for end in places])
    spans = bar * np.arange(1, most + 1) + (pickups[:, None] - pickups)[:, :, None]
    return opening_odds(guide, firsts[:, None] + (window - spans) // guide.step)


def draw_spans(
    lines: Sequence[LineToSet],
    metre: Metre,
    rhythm: SungRhythm,
    usual: Sequence[tuple[tuple[int, ...], int]],
    bars: int | None,
    random: np.random.Generator,
) -> list[LineSpan]:
    """A span for each line. `usual` counts the corpus's spans, and `bars` is any that is asked.

    Every part has the first line's pickup, and the last bar is short by that.
    """
    by_place, by_bars = Counter[int](), Counter[int]()
    for (place, length), count in usual:
        by_place[place] += count
        by_bars[length] += count
    places, tables = _places(lines, by_place, metre, rhythm), []
    for number, each in enumerate(lines, 1):
        slowest = 2 * len(each.line) * rhythm.usual * (1 + rhythm.melismas.odds.mean())
        lengths = range(1, (bars or ceil(slowest / ticks_of(metre.bar)) + 2) + 1)
        own_place, own_bars = (each.phrase.place, each.phrase.bars) if each.phrase else (None, None)
        plain = np.array([_PLAIN_BARS.get(n, 0.02) for n in lengths])
        table = _filling_odds(each, places, lengths[-1], metre, rhythm)
        table *= np.equal(lengths, bars) if bars else _prior(lengths, own_bars, by_bars, plain)
        table *= _prior(places, own_place, by_place, _PLAIN_PLACES[: len(places)])[:, None, None]
        if not table.diagonal().any():
            why = f"Line {number} has {len(each.line)} syllables, too many for its bars of {metre}."
            raise InputError(f"{why} Allow more bars.", "bars")
        # A singer expects lines to start alike.
        table *= 1 + (_AS_ITS_LIKE - 1) * np.eye(len(places))[:, :, None]
        tables.append(table / table.max())
    # For each line, the odds of it and all after it: by its own place, and the first line's.
    onward = [same := np.eye(len(places))]
    for i in reversed(range(len(lines))):
        opens_part = not i or lines[i].part != lines[i - 1].part
        product = tables[i].sum(axis=2) @ onward[0] * (same if opens_part else 1)
        onward.insert(0, product / product.max())

    def drawn(odds: Floats) -> int:
        return int(random.choice(odds.size, p=odds.ravel() / odds.sum()))

    first = start = drawn(onward[0].diagonal())
    chosen: list[tuple[int, int, int]] = []
    for each, table, later in zip(lines, tables, onward[1:], strict=True):
        odds = table[start] * later[:, first, None]
        alike = {chosen[i][1:] for i in range(len(chosen)) if len(lines[i].line) == len(each.line)}
        for end, length in alike:
            is_source = each.restates is not None and chosen[each.restates][1:] == (end, length)
            odds[end, length : length + 1] *= _AS_ITS_SOURCE if is_source else _AS_ITS_LIKE
        end, length = divmod(drawn(odds), odds.shape[1])
        chosen.append((start, end, length))
        start = end
    return [LineSpan(places[start], length + 1) for start, _, length in chosen]
