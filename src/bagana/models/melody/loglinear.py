"""A log-linear choice among candidates: its probabilities, and AdaGrad steps on its weights.

Nothing here knows about music. Each table is stored as sparse rows, one for each context. To score
a choice, the rows that apply are summed for each predicted viewpoint, and then each candidate looks
up its own values in those sums.
"""

from collections.abc import Mapping
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagana.core.arrays import Floats, Ints
from bagana.models.melody.model import Names, Table, Tables
from bagana.models.viewpoints.definitions import MOST_GIVEN, Attribute
from bagana.runtime.jit import inlined, jitable, kernel, vectorised

Bytes = NDArray[np.uint8]
# The gradient skips candidates whose error is smaller than this, to save time.
_NEGLIGIBLE = 5e-4


class Choices(NamedTuple):
    """Observed choices: `given[choice, viewpoint]`, `predicted[choice, candidate, viewpoint]`."""

    given: Bytes
    predicted: Bytes
    chosen: Ints

    def only(self, some: slice) -> "Choices":
        """A copy of some of the choices, so that the full arrays can be freed."""
        given, predicted = self.given[some].copy(), self.predicted[some].copy()
        return Choices(given, predicted, self.chosen[some].copy())


class Weights(NamedTuple):
    """All the tables as one sparse matrix. Row r has the entries `starts[r]` to `starts[r + 1]`.

    For a context, table t uses row `first_rows[t] + given[columns[t]] @ strides[t]`. `used` lists
    the columns of the predicted viewpoints, and `viewpoints` has each table's place in that list.
    An entry's `places` is the value of its predicted viewpoint plus that viewpoint's `offsets`;
    the last offset is the total number of places.
    """

    columns: NDArray[np.uint32]
    strides: NDArray[np.uint32]
    first_rows: NDArray[np.uint32]
    used: NDArray[np.uint32]
    viewpoints: NDArray[np.uint32]
    offsets: NDArray[np.uint32]
    starts: NDArray[np.uint32]
    places: NDArray[np.uint16]
    values: Floats


def pack_weights(attribute: Attribute, tables: Tables) -> Weights:
    columns, strides = np.zeros((2, len(tables), MOST_GIVEN), np.uint32)
    used = sorted({table.names[0] for table in tables})
    offsets = np.cumsum([0, *map(attribute.predicted.sizes.__getitem__, used)])
    first_rows, rows, places = [0], [], []
    for t, table in enumerate(tables):
        *sizes, values = attribute.shape(table.names)
        columns[t, : len(sizes)] = [attribute.given.columns[name] for name in table.names[1:]]
        strides[t, : len(sizes)] = [prod(sizes[k + 1 :]) for k in range(len(sizes))]
        rows.append(first_rows[-1] + table.cells // values)
        places.append(offsets[used.index(table.names[0])] + table.cells % values)
        first_rows.append(first_rows[-1] + prod(sizes))
    lengths = np.diff(np.concatenate(([-1], *rows, [first_rows[-1]])))
    return Weights(
        columns,
        strides,
        np.array(first_rows, np.uint32),
        np.array([attribute.predicted.columns[name] for name in used], np.uint32),
        np.array([used.index(table.names[0]) for table in tables], np.uint32),
        offsets.astype(np.uint32),
        np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths),
        np.concatenate(([], *places)).astype(np.uint16),
        np.concatenate(([], *(table.weights for table in tables))),
    )


# Cached, since many tunes use the same tables. Callers must not modify the result.
weights_of = lru_cache(maxsize=32)(pack_weights)


@inlined
def _row(weights: Weights, table: int, given: Bytes) -> Any:
    row = np.uint64(weights.first_rows[table])
    for k in range(MOST_GIVEN):
        row += weights.strides[table, k] * given[weights.columns[table, k]]
    return row


@vectorised
def fill_scores(weights: Weights, given: Bytes, predicted: Bytes, out: Floats) -> None:
    """Write the sum of each candidate's weights to `out`."""
    sums, used, offsets = np.zeros(np.int64(weights.offsets[-1])), weights.used, weights.offsets
    for table in range(len(weights.columns)):
        row = _row(weights, table, given)
        for entry in range(weights.starts[row], weights.starts[row + np.uint64(1)]):
            sums[weights.places[entry]] += weights.values[entry]
    for candidate in range(len(out)):
        score = 0.0
        for k in range(len(used)):
            score += sums[offsets[k] + predicted[candidate, used[k]]]
        out[candidate] = score


@vectorised
def fill_chances(weights: Weights, given: Bytes, predicted: Bytes, out: Floats) -> None:
    """Write each candidate's probability to `out`."""
    fill_scores(weights, given, predicted, out)
    best = greatest(out)
    total = 0.0
    for candidate in range(len(out)):
        # The floor keeps every chance above zero, whatever weights a file holds.
        out[candidate] = np.exp(max(out[candidate] - best, -200.0))
        total += out[candidate]
    for candidate in range(len(out)):
        out[candidate] /= total


@inlined
def greatest(values: Floats) -> float:
    """The same as `values.max()`, which numba takes ten times as long to compile."""
    best: float = values[0]
    for value in values:
        best = max(best, value)
    return best


@jitable
def draw_index(odds: Floats, uniform: float, tail: float) -> int:
    """Draw a candidate with a uniform number, ignoring odds under `tail` times the highest."""
    floor, total, found = tail * greatest(odds), 0.0, 0
    for each in odds:
        total += each * (each > floor)
    left = uniform * total
    for candidate, each in enumerate(odds):
        if each > floor and left >= 0:
            found, left = candidate, left - each
    return found


@inlined
def _entry(weights: Weights, table: int, given: Bytes, predicted: Bytes) -> Any:
    """The place in `values` of the one weight of a table that a candidate has, or -1."""
    row, viewpoint = _row(weights, table, given), weights.viewpoints[table]
    place = weights.offsets[viewpoint] + predicted[weights.used[viewpoint]]
    for entry in range(weights.starts[row], weights.starts[row + np.uint64(1)]):
        if weights.places[entry] == place:
            return np.int64(entry)
    return -1


@kernel
def entries_of(weights: Weights, data: Choices) -> Ints:
    """For each choice and table, the place in `values` of the chosen candidate's weight, or -1."""
    found = np.zeros((len(data.chosen), len(weights.columns)), np.int64)
    for choice, chosen in enumerate(data.chosen):
        for table in range(found.shape[1]):
            candidate = data.predicted[choice, chosen]
            found[choice, table] = _entry(weights, table, data.given[choice], candidate)
    return found


@kernel
def chances(weights: Weights, given: Bytes, predicted: Bytes) -> Floats:
    """The probability of every candidate in each choice."""
    out = np.zeros(predicted.shape[:2])
    for choice in range(len(out)):
        fill_chances(weights, given[choice], predicted[choice], out[choice])
    return out


@kernel
def descend(weights: Weights, squares: Floats, rates: Floats, data: Choices, order: Ints) -> None:
    """Take an AdaGrad step for each choice in `order`, updating the weights in place.

    `squares` is the running sum of squared gradients for each weight; `rates` is per table.
    """
    errors, used, offsets = np.zeros(data.predicted.shape[1]), weights.used, weights.offsets
    for choice in order:
        given, predicted = data.given[choice], data.predicted[choice]
        fill_chances(weights, given, predicted, errors)
        errors[data.chosen[choice]] -= 1
        gradients = np.zeros(np.int64(offsets[-1]))
        for candidate, error in enumerate(errors):
            if abs(error) > _NEGLIGIBLE:
                for k in range(len(used)):
                    gradients[offsets[k] + predicted[candidate, used[k]]] += error
        for table, rate in enumerate(rates):
            row = _row(weights, table, given)
            for entry in range(weights.starts[row], weights.starts[row + np.uint64(1)]):
                gradient = gradients[weights.places[entry]]
                squares[entry] += gradient * gradient
                scale = np.sqrt(np.float32(squares[entry]))
                weights.values[entry] -= np.float32(rate * gradient) / scale


def shared_features(
    attribute: Attribute,
    priors: Mapping[Names, Floats | None],
    data: Choices,
    rows: Ints,
    groups: Ints,
    shared_by: int,
) -> Tables:
    """Initial tables: a cell for each feature seen in `shared_by` groups, or set by a prior.

    `rows` are the choices to count, and `groups` has the group of each.
    """
    given = np.ascontiguousarray(data.given[rows].T)
    predicted = np.ascontiguousarray(data.predicted[rows, data.chosen[rows]].T)
    count, tables = int(groups.max(initial=0)) + 1, []
    for names, prior in priors.items():
        shape = attribute.shape(names)
        values = [given[attribute.given.columns[name]] for name in names[1:]]
        values.append(predicted[attribute.predicted.columns[names[0]]])
        cells = _distinct(np.ravel_multi_index(values, shape) * count + groups) // count
        # The cells are sorted, and each occurs once for every group that has it.
        later = cells[shared_by - 1 :]
        cells = later[later == cells[: len(later)]]
        if prior is None:
            cells = _distinct(cells)
            tables.append(Table(names, cells, np.zeros(len(cells))))
        else:
            flat = np.broadcast_to(prior, shape).ravel()
            cells = _distinct(np.concatenate((cells, np.flatnonzero(flat))))
            tables.append(Table(names, cells, flat[cells]))
    return tuple(tables)


def _distinct(values: Ints) -> Ints:
    """The same as `np.unique`, whose hashing is several times slower than this sort."""
    values = np.sort(values)
    return np.concatenate((values[:1], values[1:][values[1:] != values[:-1]]))
