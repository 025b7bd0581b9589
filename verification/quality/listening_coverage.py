"""How often the intervals of `bagana listen --answers` hold the truth, on SIMULATED answers.

Nobody listened. Each simulated listener and each pair has a normal effect of its own. An answer is
the sum of both and some noise, cut into right and wrong or into five likings, so the true means
follow from the normal distribution.
"""

import argparse
import math
from itertools import product
from statistics import NormalDist

import numpy as np

from bagana.listening.intervals import CONFIDENCE, estimate

SIZES = ((1, 10), (10, 1), (2, 10), (5, 5), (5, 20), (10, 10), (30, 10), (20, 20), (50, 50))
# The standard deviations of listeners' effects and of pairs', where the noise has 1.
SPREADS = ((0, 0), (0.3, 0.3), (1, 0.3), (0.3, 1), (1, 1))
SHARES = (0.5, 0.7, 0.9)
FIGURES = ("told apart", "liking", "gap")
_CUTS, _REAL, _NEW = (-1.5, -0.5, 0.5, 1.5), 0.8, 0.2


def _chance_above(cut: float, centre: float, spread: float) -> float:
    return 1 - NormalDist(centre, spread).cdf(cut)


def _held(
    random: np.random.Generator, size: tuple[int, int], spreads: tuple[float, float], share: float
) -> list[bool]:
    """For one simulated test, whether each figure's interval holds its true value."""
    # A lone listener's or pair's interval is about that one, so it gets no effect to average over.
    of_listeners, of_pairs = (spread * (n > 1) for spread, n in zip(spreads, size, strict=True))
    whole = math.hypot(1, of_listeners, of_pairs)
    # Half of the listeners stop early, though not before half way.
    stops = np.where(random.random(size[0]) < 0.5, 1, random.uniform(0.5, 1, size[0]))
    orders = random.random(size).argsort(axis=1)
    listeners, pairs = np.nonzero(orders < np.ceil(stops * size[1])[:, None])

    def latent(centre: float, taste: np.ndarray) -> np.ndarray:
        tunes = random.normal(0, of_pairs, size[1])
        return centre + taste[listeners] + tunes[pairs] + random.normal(size=len(pairs))

    skill, kindness, bias = random.normal(0, of_listeners, (3, size[0]))
    right = latent(whole * NormalDist().inv_cdf(share), skill) > 0
    real = 1 + np.searchsorted(_CUTS, latent(_REAL, kindness))
    new = 1 + np.searchsorted(_CUTS, latent(_NEW, 0.6 * kindness + 0.8 * bias))
    liked, less = (1 + sum(_chance_above(c, m, whole) for c in _CUTS) for m in (_REAL, _NEW))
    cases = (right, share, 0, 1), (real, liked, 1, 5), (real - new, liked - less, -4, 4)
    found = [(estimate(v * 1.0, listeners, pairs, *ends), truth) for v, truth, *ends in cases]
    return [each.low <= truth <= each.high for each, truth in found]


def coverage(
    size: tuple[int, int], spreads: tuple[float, float], share: float, tests: int, seed: int = 1
) -> np.ndarray:
    """The share of simulated tests in which each of `FIGURES` was within its interval."""
    random = np.random.default_rng([seed, *size, *(round(100 * x) for x in (*spreads, share))])
    return np.mean([_held(random, size, spreads, share) for _ in range(tests)], axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=2000, help="for each case")
    tests, every = parser.parse_args().tests, []
    print(f"SIMULATED answers: least, mean and most coverage, of {tests:,} tests in each case.")
    print("Listeners  Pairs" + "".join(f"{name:>20}" for name in FIGURES))
    for size in SIZES:
        cases = 100 * np.array([coverage(size, *c, tests) for c in product(SPREADS, SHARES)])
        cells = (f"{each.min():.1f} {each.mean():.1f} {each.max():.1f}" for each in cases.T)
        print(f"{size[0]:>9}{size[1]:>7}" + "".join(f"{cell:>20}" for cell in cells), flush=True)
        every.append(cases / 100)
    # Chance alone seldom puts a figure three standard errors short.
    floor = CONFIDENCE - 3 * math.sqrt(CONFIDENCE * (1 - CONFIDENCE) / tests)
    short = f"{np.sum(np.array(every) < floor)} of {np.size(every)} are under {floor:.1%}"
    print(f"All: least {np.min(every):.1%}, mean {np.mean(every):.1%}; {short}.")


if __name__ == "__main__":
    main()
