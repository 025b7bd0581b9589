"""Which tunes of a collection each style learns from, and which real tunes stand beside its own."""

import random
from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

from attrs import frozen

from bagana.core.tunes.tune import Tune

MOST_JUDGED = 350
FEW_TUNES = 40
_MOST_STYLES = 12
# The judges put the i-th tune of a list in fold i % 5.
_FOLDS = 5
T = TypeVar("T")


@frozen
class Trial:
    """One style's corpus, and the real tunes to compare with as many of the style's."""

    corpus: Sequence[Tune]
    real: Sequence[Tune]


def held_out(tunes: Sequence[Tune], seed: int, count: int) -> list[Trial]:
    """One trial if `count` is at most a third of the tunes. Otherwise one for each third."""
    tunes = random.Random(seed).sample(tunes, len(tunes))
    if len(tunes) >= 3 * count:
        return [Trial(tunes[count:], tunes[:count])]
    return [
        Trial([tune for i, tune in enumerate(tunes) if i % 3 != third], tunes[third:count:3])
        for third in range(3)
    ]


def small_styles(tunes: Sequence[Tune], seed: int, count: int) -> list[Trial]:
    """Up to a dozen trials of 40 different tunes each, or none if there are too few for five.

    A style's real tunes are from its own corpus. They stay in its fold, so a judge has seen
    neither them nor anything that was learned from them.
    """
    tunes = random.Random(seed).sample(tunes, len(tunes))
    styles = min(_MOST_STYLES, len(tunes) // FEW_TUNES)
    if styles < _FOLDS:
        return []
    in_a_fold = min(count // _FOLDS, styles // _FOLDS * FEW_TUNES)
    trials = []
    for i in range(styles):
        corpus = tunes[i * FEW_TUNES : (i + 1) * FEW_TUNES]
        sharing = len(range(i % _FOLDS, styles, _FOLDS))
        trials.append(Trial(corpus, corpus[: len(range(i // _FOLDS, in_a_fold, sharing))]))
    return trials


def in_folds(batches: Sequence[Sequence[T]]) -> list[T]:
    """The batches of `small_styles` as one list, in an order that keeps each in one fold."""
    folds = (chain(*batches[fold::_FOLDS]) for fold in range(_FOLDS))
    return list(chain(*zip(*folds, strict=True)))
