"""Pools listeners' answers into the share told apart, and the liking."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from attrs import asdict, field, frozen

from bagana.core.tunes.tune import Notice
from bagana.listening.documents import LIKINGS
from bagana.listening.gathering import gather, no_answers_error
from bagana.listening.intervals import CONFIDENCE, Estimate, estimate
from bagana.listening.pairs import SIDES

_GUESSING, _FEW = 0.5, 5


@frozen
class PooledAnswers:
    """What listeners made of a test.

    `told_apart` is the share of answers that named the real tune, where guessing gives a half.
    Likings run from 1 to 5, and `liking_gap` is the real tunes' less the new ones'. `listeners`,
    `pairs` and `answers` are those that count. Left out are the answers in which a tune was
    `known`, and those `unanswered`.
    """

    test: str
    listeners: int
    pairs: int
    answers: int
    known: int
    unanswered: int
    told_apart: Estimate
    real_liking: Estimate
    new_liking: Estimate
    liking_gap: Estimate
    notices: tuple[Notice, ...] = ()
    skipped: tuple[Notice, ...] = ()
    inputs: tuple[Path, ...] = field(default=(), repr=False)

    @property
    def verdict(self) -> str:
        """What the share told apart shows, in words."""
        low, high = self.told_apart.low, self.told_apart.high
        if low is None or high is None:
            return "One answer shows nothing yet."
        if low > _GUESSING:
            return "The real tunes were picked out more often than guessing would."
        if high < _GUESSING:
            return "The new tunes were taken for real more often than the real ones."
        return f"This could be guessing, though the true share may be as high as {high:.0%}."

    def to_json(self) -> dict[str, Any]:
        """The result as plain data: what the command prints as JSON.

        >>> made_up = bagana.Estimate(1.0, None, None)
        >>> bagana.PooledAnswers("an id", 1, 1, 1, 0, 0, *[made_up] * 4).to_json()["told_apart"]
        {'value': 1.0, 'low': None, 'high': None}
        """
        figures = asdict(self, filter=lambda each, _: each.name != "inputs")
        lists = {name: list(figures[name]) for name in ("notices", "skipped")}
        return {**figures, **lists, "confidence": CONFIDENCE, "verdict": self.verdict}


def pooled(files: Sequence[Path]) -> PooledAnswers:
    """The answers in these files, marked by their test's key."""
    key_file, key, sheets, skipped = gather(files)
    marking = {pair: (place, side) for place, (pair, side) in enumerate(key.real_sides)}
    rows = []
    for listener, sheet in enumerate(sheets):
        for answer in sheet.answers:
            place, side = marking[answer.pair]
            likings = answer.likings if side == SIDES[0] else answer.likings[::-1]
            rows.append((listener, place, answer.chosen == side, *likings))
    if not rows:
        why = "A pair counts once it is answered in full, by a listener who knew neither tune."
        raise no_answers_error(why, skipped)
    listeners, pairs, right, real, new = np.array(rows, np.int64).T
    known = sum(len(sheet.known) for sheet in sheets)
    least, most = LIKINGS[0], LIKINGS[-1]
    counts = len(set(listeners)), len(set(pairs))
    return PooledAnswers(
        key.test,
        *counts,
        answers=len(rows),
        known=known,
        unanswered=len(sheets) * len(marking) - len(rows) - known,
        told_apart=estimate(right * 1.0, listeners, pairs, 0, 1),
        real_liking=estimate(real * 1.0, listeners, pairs, least, most),
        new_liking=estimate(new * 1.0, listeners, pairs, least, most),
        liking_gap=estimate((real - new) * 1.0, listeners, pairs, least - most, most - least),
        notices=tuple(_cautions(*counts)),
        skipped=tuple(skipped),
        inputs=(*files, key_file),
    )


def _cautions(listeners: int, pairs: int) -> Iterator[Notice]:
    for count, one, others in ((listeners, "listener", "people"), (pairs, "pair", "tunes")):
        if count == 1:
            why = f"The figures are about this one, and say nothing of other {others}."
            yield Notice(f"One {one}", why)
        elif count < _FEW:
            yield Notice(f"Only {count} {one}s", "The intervals are wide until there are more.")
