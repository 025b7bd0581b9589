"""Picks the changes worth pairing under DI, by a rough look at every pair.

With each row's total held fixed, the square of DI is a quadratic in the counts. So a pair adds what
its two changes add alone, plus twice their inner product: four products in single precision.
"""

from typing import Any

import numpy as np

from bagana.search.compiling import reordered
from bagana.search.state import LANES, Shortlist, Walker

_NEVER = np.float32(1e9)


@reordered
def promise(transitions: Any, walker: Walker, short: Shortlist, listed: int) -> None:
    """Rank each listed change by what it adds to the square, with its best earlier partner."""
    size, duals, alone, pairs = len(walker.rows), short.duals, short.rough[0], short.rough[1]
    padded = (listed + LANES - 1) & -LANES
    for i in range(padded):
        alone[i] = 0.0
    for a in range(size):
        row, totals, overlaps = walker.rows[a], short.rows[a, 0], short.rows[a, 2]
        scale = 1 / (row.total * row.total + 1)
        for b in range(size):
            cells, dual, chance = short.cells[a, b], duals[a, b], transitions[a, b]
            off, lean = 2 * (walker.counts[a, b] - row.total * chance), row.norm - chance
            for i in range(padded):
                moved = cells[i] - totals[i] * chance
                alone[i] += scale * moved * (off + moved)
                dual[i] = 2 * scale * (cells[i] + totals[i] * lean - overlaps[i])
    for i in range(padded):
        alone[i] = alone[i] if 0 < i < listed and short.faults[i] < 0.5 else _NEVER
    entry = 0
    for i in range(1, listed):
        count, own, least = (i + LANES - 1) & -LANES, alone[i], _NEVER
        for j in range(count):
            pairs[j] = alone[j] + own
        while entry < walker.status[0].filled and short.filled[entry].change == i:
            cell = short.filled[entry]
            dual, weight, entry = duals[cell.row, cell.column], cell.weight, entry + 1
            for j in range(count):
                pairs[j] += weight * dual[j]
        # Two changes that cancel exactly lead nowhere.
        nothing = np.float32(1e-4) * abs(own)
        for j in range(count):
            added = pairs[j] if abs(pairs[j]) > nothing else _NEVER
            least = added if added < least else least
        short.ranks[i] = least
    walker.status[0].work += listed * (size * size + listed) // 256
