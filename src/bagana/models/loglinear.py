"""A log-linear choice among candidates: its chances, and fitting its weights by AdaGrad.

Nothing here knows about music. Each table is stored by rows, a row being one context. A choice
adds up the rows that apply, by predicted viewpoint, and each candidate then looks up its values.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagana.core.arrays import Floats, Ints
from bagana.core.model import Names, Table, Tables
from bagana.core.viewpoints import MOST_GIVEN, Attribute
from bagana.jit import inlined, jitable, kernel

Bytes = NDArray[np.uint8]
# Room for the values of one predicted viewpoint.
_VALUES = 128
# A candidate that is less likely than this adds nothing worth computing to a gradient.
_NEGLIGIBLE = 1e-3


class Choices(NamedTuple):
    """Choices that were made: viewpoints by [choice, given] and [choice, candidate, predicted]."""

    given: Bytes
    predicted: Bytes
    chosen: Ints

    def only(self, some: slice) -> "Choices":
        return Choices(self.given[some], self.predicted[some], self.chosen[some])


class Weights(NamedTuple):
    """Tables laid out for kernels. Row r has the entries from `starts[r]` to `starts[r + 1]`.

    Table t's row is `first_rows[t]` plus the given values in `columns[t]` times `strides[t]`. An
    entry's place is its predicted viewpoint's column times `_VALUES`, plus its value.
    """

    columns: NDArray[np.uint32]
    strides: NDArray[np.uint32]
    first_rows: NDArray[np.uint32]
    predicts: NDArray[np.uint32]
    used: NDArray[np.uint32]
    starts: NDArray[np.uint32]
    places: NDArray[np.uint16]
    values: Floats


def laid_out(attribute: Attribute, tables: Tables) -> Weights:
    columns, strides = np.zeros((2, len(tables), MOST_GIVEN), np.uint32)
    predicts = np.array([attribute.predicted.columns[t.names[0]] for t in tables], np.uint32)
    first_rows, rows, places = [0], [], []
    for t, table in enumerate(tables):
        *sizes, values = attribute.shape(table.names)
        columns[t, : len(sizes)] = [attribute.given.columns[name] for name in table.names[1:]]
        strides[t, : len(sizes)] = [prod(sizes[k + 1 :]) for k in range(len(sizes))]
        rows.append(first_rows[-1] + table.cells // values)
        places.append(int(predicts[t]) * _VALUES + table.cells % values)
        first_rows.append(first_rows[-1] + prod(sizes))
    lengths = np.diff(np.concatenate(([-1], *rows, [first_rows[-1]])))
    return Weights(
        columns,
        strides,
        np.array(first_rows, np.uint32),
        predicts,
        np.unique(predicts),
        np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths),
        np.concatenate(([], *places)).astype(np.uint16),
        np.concatenate(([], *(table.weights for table in tables))),
    )


# Many tunes in a row use the same tables, which no one may then change.
weights_of = lru_cache(maxsize=32)(laid_out)


@inlined
def _row(weights: Weights, table: int, given: Bytes) -> Any:
    row = np.uint64(weights.first_rows[table])
    for k in range(MOST_GIVEN):
        row += weights.strides[table, k] * given[weights.columns[table, k]]
    return row


@jitable
def room_for(predicted: Bytes) -> Floats:
    """Working space for `weigh`."""
    return np.zeros(predicted.shape[-1] * _VALUES)


@jitable
def weigh(weights: Weights, given: Bytes, predicted: Bytes, sums: Floats, out: Floats) -> None:
    """Put each candidate's chance in `out`. `sums` is working space."""
    sums[:] = 0
    for table in range(len(weights.predicts)):
        row = _row(weights, table, given)
        for entry in range(weights.starts[row], weights.starts[row + np.uint64(1)]):
            sums[weights.places[entry]] += weights.values[entry]
    best = -np.inf
    for candidate in range(len(out)):
        score = 0.0
        for column in weights.used:
            score += sums[column * np.uint64(_VALUES) + predicted[candidate, column]]
        out[candidate], best = score, max(best, score)
    total = 0.0
    for candidate in range(len(out)):
        # The floor keeps every chance above zero, whatever weights a file holds.
        out[candidate] = np.exp(max(out[candidate] - best, -200.0))
        total += out[candidate]
    for candidate in range(len(out)):
        out[candidate] /= total


@jitable
def pick(odds: Floats, die: float, tail: float) -> int:
    """Draw a candidate with a number from 0 to 1, leaving out those under `tail` of the best."""
    floor, total, found = tail * odds.max(), 0.0, 0
    for each in odds:
        total += each * (each > floor)
    left = die * total
    for candidate, each in enumerate(odds):
        if each > floor and left >= 0:
            found, left = candidate, left - each
    return found


@kernel
def chances(weights: Weights, given: Bytes, predicted: Bytes) -> Floats:
    """Every candidate's chance in each choice."""
    out, sums = np.empty(predicted.shape[:2]), room_for(predicted)
    for choice in range(len(out)):
        weigh(weights, given[choice], predicted[choice], sums, out[choice])
    return out


@kernel
def descend(weights: Weights, squares: Floats, rates: Floats, data: Choices, order: Ints) -> None:
    """One step of AdaGrad for each choice in `order`. It changes the values and `squares`."""
    slopes, errors = room_for(data.predicted), np.empty(data.predicted.shape[1])
    for choice in order:
        given, predicted = data.given[choice], data.predicted[choice]
        weigh(weights, given, predicted, slopes, errors)
        errors[data.chosen[choice]] -= 1
        slopes[:] = 0
        for candidate, error in enumerate(errors):
            if abs(error) > _NEGLIGIBLE:
                for column in weights.used:
                    slopes[column * np.uint64(_VALUES) + predicted[candidate, column]] += error
        for table, rate in enumerate(rates):
            row = _row(weights, table, given)
            for entry in range(weights.starts[row], weights.starts[row + np.uint64(1)]):
                slope = slopes[weights.places[entry]]
                squares[entry] += slope * slope
                weights.values[entry] -= rate * slope / np.sqrt(np.float32(squares[entry]))


def shared_features(
    attribute: Attribute,
    priors: Mapping[Names, Floats | None],
    data: Choices,
    among: Ints,
    groups: Ints,
    shared_by: int,
) -> Tables:
    """Tables at their priors, with a cell for each feature that enough groups of tunes have.

    `among` are the choices to count, and `groups` the group of each.
    """
    given = np.ascontiguousarray(data.given[among].T)
    predicted = np.ascontiguousarray(data.predicted[among, data.chosen[among]].T)
    count, tables = int(groups.max(initial=0)) + 1, []
    for names, prior in priors.items():
        shape = attribute.shape(names)
        values = [given[attribute.given.columns[name]] for name in names[1:]]
        values.append(predicted[attribute.predicted.columns[names[0]]])
        cells = _distinct(np.ravel_multi_index(values, shape) * count + groups) // count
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
    """As `np.unique`, whose hashing is several times slower than a sort."""
    values = np.sort(values)
    return np.concatenate((values[:1], values[1:][values[1:] != values[:-1]]))


def with_values(tables: Sequence[Table], values: Floats) -> Tables:
    """The tables with fitted weights, rounded to what a style file holds."""
    edges = np.cumsum([len(table.cells) for table in tables])[:-1]
    parts = np.split(np.round(values * 1024) / 1024, edges)
    return tuple(
        Table(table.names, table.cells[part != 0], part[part != 0])
        for table, part in zip(tables, parts, strict=True)
    )
