"""The judge of shapes: whether the tunes nearest to a tune in outline are real or generated.

It fits nothing, and sees no degree, interval or figure: only where a whole tune rises and falls,
and how it comes back to itself. It is frozen, and no composer may be tuned on it.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import pairwise_distances, roc_auc_score

from bagana.core.tunes.tune import Tune
from verification.quality.heard import heard

_MOMENTS_IN_A_BAR = 24
_POINTS = 8


def _sounding(tune: Tune) -> np.ndarray:
    """The scale step at even moments, with a row for each bar after the pickup."""
    notes = heard(tune)
    onsets = notes.bar + notes.place / notes.bar_length
    moments = (np.arange((notes.bar[-1] + 1) * _MOMENTS_IN_A_BAR) + 0.5) / _MOMENTS_IN_A_BAR
    latest = np.maximum(np.searchsorted(onsets, moments) - 1, 0)
    return notes.step[latest].reshape(-1, _MOMENTS_IN_A_BAR)


def _outline(values: np.ndarray) -> np.ndarray:
    """The mean over each of a few equal stretches."""
    return np.repeat(values, _POINTS).reshape(_POINTS, -1).mean(axis=1)


def _returns(bars: np.ndarray) -> list[np.ndarray]:
    """How like the bars 1 to 8 back each bar is, and how like the likest earlier bar."""
    alike = np.tril((bars[:, None] == bars).mean(axis=2), -1)
    lags = np.arange(1, _POINTS + 1)
    by_lag = np.array([alike.trace(-lag) for lag in lags]) / np.maximum(len(bars) - lags, 1)
    return [by_lag, _outline(alike.max(axis=1))]


def shape_of(tune: Tune) -> np.ndarray:
    """The contour and its breadth, and the self-similarity of bars, as they lie and transposed."""
    bars = _sounding(tune)
    contour = [_outline(bars.ravel() - bars.mean()), _outline(bars.std(axis=1))]
    return np.concatenate([*contour, *_returns(bars), *_returns(bars - bars[:, :1])])


def shapes_auc(real: Sequence[Tune], made: Sequence[Tune]) -> float:
    """The AUC of the share of each tune's nearest neighbours that are real: 0.5 is chance.

    There are as many made tunes as real ones. `real[i]` and `made[i]` are never neighbours.
    """
    shapes = np.array([shape_of(tune) for tune in (*real, *made)])
    spread = shapes.std(axis=0)
    distances = pairwise_distances(shapes / np.where(spread > 1e-9, spread, 1), metric="manhattan")
    pair = np.tile(np.arange(len(real)), 2)
    distances[pair[:, None] == pair] = np.inf
    nearest = distances.argsort(axis=1, kind="stable")[:, : round(len(shapes) ** 0.5)]
    is_real = np.arange(len(shapes)) < len(real)
    return float(roc_auc_score(is_real, is_real[nearest].mean(axis=1)))
