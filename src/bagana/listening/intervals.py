"""A mean with its confidence interval, where one listener's answers are alike, as are one pair's.

The variance is two-way cluster-robust: that over listeners, plus that over pairs, less that over
single answers, which both hold. Each is a jackknife's, since the usual estimate is too small with
few clusters. The sum can come out below one of its terms by chance, so it is at least the largest.
"""

import math
from functools import cache

import numpy as np
from attrs import frozen

from bagana.core.arrays import Floats, Ints

CONFIDENCE = 0.95


@frozen
class Estimate:
    """A mean, and the ends of its 95% confidence interval. One lone answer has no interval."""

    value: float
    low: float | None
    high: float | None


def estimate(values: Floats, listeners: Ints, pairs: Ints, least: float, most: float) -> Estimate:
    """The mean of values on a scale from `least` to `most`, at most one for a listener and a pair.

    With only one listener or one pair, the interval is about that one.
    """
    mean, span = float(values.mean()), most - least
    groupings = [np.unique(labels, return_inverse=True)[1] for labels in (listeners, pairs)]
    groupings = [groups for groups in groupings if groups.any()]
    if not groupings:
        return Estimate(mean, None, None)
    share, residuals = (mean - least) / span, (values - mean) / span
    clustered = [_jackknife(residuals, groups) for groups in groupings]
    single = _jackknife(residuals, np.arange(len(values)))
    variance = max(sum(clustered) - single, *clustered, single)
    clusters = min(int(groups.max()) + 1 for groups in groupings)
    # Answers that all agree show no variance, so each cluster then counts as one toss of a coin.
    tosses = share * (1 - share) / variance if np.ptp(values) else clusters
    # Right or wrong is a scale of one step, which needs the continuity correction: half a toss.
    slack, quantile = 0.5 / tosses if span == 1 else 0, t_quantile(clusters - 1)
    low = _end(max(share - slack, 0), tosses, -quantile)
    high = _end(min(share + slack, 1), tosses, quantile)
    return Estimate(mean, min(least + span * low, mean), max(least + span * high, mean))


def _jackknife(residuals: Floats, groups: Ints) -> float:
    """The variance of the mean, from how far it moves when each group is left out."""
    sizes = np.bincount(groups)
    moves = np.bincount(groups, residuals) / (len(residuals) - sizes)
    return float((len(sizes) - 1) / len(sizes) * (moves**2).sum())


def _end(share: float, tosses: float, quantile: float) -> float:
    """One end of Agresti and Coull's interval: Wilson's, but wider near the ends of the scale."""
    padded = tosses + quantile**2
    centre = (share * tosses + quantile**2 / 2) / padded
    return min(max(centre + quantile * math.sqrt(centre * (1 - centre) / padded), 0.0), 1.0)


@cache
def t_quantile(freedom: int) -> float:
    """The t that Student's distribution stays within, either way, with chance `CONFIDENCE`."""
    # With t = sqrt(freedom) tan(angle), the density is proportional to a power of the cosine.
    angles = np.linspace(0, math.pi / 2, 20_001)
    density = np.cos(angles) ** (freedom - 1)
    mass = np.append(0, np.cumsum(density[1:] + density[:-1]))
    return math.sqrt(freedom) * math.tan(np.interp(CONFIDENCE * mass[-1], mass, angles))
