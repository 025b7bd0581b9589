"""Trains one set of tables by AdaGrad, a batch of tunes at a time."""

import numpy as np
from attrs import evolve, frozen

from bagana.core.arrays import Ints
from bagana.models.melody.features import RATE_FACTORS, Priors
from bagana.models.melody.loglinear import Choices, descend, pack_weights, shared_features
from bagana.models.melody.model import Tables, summed, with_weights
from bagana.models.viewpoints.definitions import Attribute

# The base learning rate. It shrinks with a power of a table's size, because large tables overfit
# sooner, and with the square root of the number of passes.
RATE, _SIZE_EXPONENT = 0.14, 0.2
_FEWEST_PASSES, _MOST_PASSES = 2, 4
_CHECKPOINTS, _AVERAGED = 8, 3


@frozen(eq=False)
class TrainingSet:
    """The rows of `data` to train on, and the variant group of the tune that each comes from."""

    data: Choices
    rows: Ints
    groups: Ints

    @classmethod
    def of(cls, data: Choices, groups: Ints) -> "TrainingSet":
        rows = np.flatnonzero(data.chosen >= 0)
        return cls(data, rows, groups[rows])

    def passes_for(self, steps: int) -> int:
        """How many passes make about this many steps, capped so as not to overfit few tunes."""
        return min(max(steps // (len(self.rows) + 1), _FEWEST_PASSES), _MOST_PASSES)


class Learner:
    """The state of training for one set of tables. The first batch decides their features."""

    def __init__(
        self,
        attribute: Attribute,
        priors: Priors,
        first_batch: TrainingSet,
        shared_by: int,
        seed: int,
        rate: float = RATE,
        base: Tables = (),
    ) -> None:
        """Weights start as the `base` has them, and those that too few tunes share stay so.

        Otherwise their difference from the base would spell out a tune.
        """
        own = shared_features(
            attribute, priors, first_batch.data, first_batch.rows, first_batch.groups, shared_by
        )
        known, cells = {table.names for table in base}, {t.names: t.cells for t in own}
        blank = (evolve(t, weights=0 * t.weights) if t.names in known else t for t in own)
        self._tables = summed((*blank, *base)) if base else own
        is_own = np.concatenate([np.isin(t.cells, cells.get(t.names, ())) for t in self._tables])
        self._weights = pack_weights(attribute, self._tables)
        self._squares = np.where(is_own, 1, np.inf)
        self._rates = np.array(
            [
                rate * RATE_FACTORS.get(t.names, 1) / (len(t.cells) + 10) ** _SIZE_EXPONENT
                for t in self._tables
            ]
        )
        self._random = np.random.default_rng(seed)

    def train(self, batch: TrainingSet, passes: int) -> None:
        """Train on a batch, then average the last few checkpoints to steady the weights."""
        order = np.concatenate([self._random.permutation(batch.rows) for _ in range(passes)])
        values, mean = self._weights.values, np.zeros(len(self._squares))
        rates = self._rates / passes**0.5
        for left, part in zip(
            range(_CHECKPOINTS, 0, -1), np.array_split(order, _CHECKPOINTS), strict=True
        ):
            descend(self._weights, self._squares, rates, batch.data, part)
            if left <= _AVERAGED:
                mean += values / _AVERAGED
        values[:] = mean

    @property
    def tables(self) -> Tables:
        """The tables so far, rounded as in a style file and without the zeros."""
        return with_weights(self._tables, self._weights.values)
