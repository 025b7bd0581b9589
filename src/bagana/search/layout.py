"""Lays a problem's terms out as the flat arrays that the kernels read.

Each window keeps one running *index*: the sum of its symbols, each times a stride. For a table
that is the address of its cost, for the counts it is the cell, and for long forbidden words it is
a 64-bit hash. So a changed note updates every kind of window in the same way.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagana.core.arrays import Floats, Ints
from bagana.core.errors import InputError
from bagana.core.problem.terms import (
    Factor,
    Forbidden,
    IntervalPenalty,
    MatrixDistance,
    Problem,
    Term,
)

# A window of a plain table adds to its level; one of a target's table only through a distance.
PLAIN, TARGET, COUNTS, WORDS = range(4)
PRIOR, BASE = 0, 1
Records = NDArray[Any]

WINDOW = np.dtype(
    [
        ("start", "i8"),
        ("weight", "f8"),
        *((name, "u4") for name in ("term", "first_member", "members")),
        *((name, "u2") for name in ("kind", "level")),
    ],
    align=True,
)
MEMBER = np.dtype([("stride", "i8"), ("window", "u4"), ("slot", "u4"), ("note", "u4")], align=True)
# A term's value is weight * max(low - sum, sum - high, floor), which covers sums and targets.
TERM = np.dtype([(name, "f8") for name in ("low", "high", "floor", "weight")], align=True)


class Layout(NamedTuple):
    """The levels are the prior, the base, the faults from least to most urgent, the hard terms.

    A unit of a level, at its strict weight, outweighs anything that the levels below can do.
    """

    choices: NDArray[np.uint8]
    choice_counts: NDArray[np.uint32]
    open_notes: NDArray[np.uint32]
    allowed: NDArray[np.bool_]
    slot_symbols: Ints
    windows: Records
    members: Records
    terms: Records
    first_term: NDArray[np.uint32]
    strict_weights: Floats
    costs: Floats
    transitions: Floats
    hashes: Ints


def lay_out(problem: Problem) -> Layout:
    """The problem as arrays."""
    levels: list[Sequence[Term]] = [problem.prior, problem.base, *problem.faults[::-1]]
    levels += [problem.hard] * bool(problem.hard)
    size = problem.symbol_count
    windows, members = [np.zeros(0, WINDOW)], [np.zeros(0, MEMBER)]
    terms: list[tuple[float, ...]] = []
    costs, hashes = [np.zeros(0)], []
    first_term, strict_weights, below = [0], [], 0.0
    transitions = np.zeros((0, 0))
    window_count = member_count = cost_count = 0
    for level, level_terms in enumerate(levels):
        strict_weights.append(below + 1 if level > BASE else 1.0)
        for term in level_terms:
            source = term.table if isinstance(term, IntervalPenalty) else term
            count, length = source.windows.shape
            rows = np.zeros(count, WINDOW)
            rows["weight"], rows["term"], rows["level"] = source.weights, len(terms), level
            rows["first_member"], rows["members"] = member_count + length * np.arange(count), length
            strides = size ** np.arange(length)[::-1]
            if isinstance(source, Factor):
                rows["kind"] = PLAIN if source is term else TARGET
                rows["start"] = cost_count + source.which * size**length
                costs.append(source.costs.ravel())
                cost_count += source.costs.size
            elif isinstance(source, Forbidden):
                salt, strides, keys = _hashed(_Words(source.words))
                rows["kind"], rows["start"] = WORDS, salt
                hashes.append(keys)
            elif level == BASE and not transitions.size:
                rows["kind"], strides = COUNTS, np.array([256, 1])
                transitions = source.transitions.copy()
            else:
                raise InputError("The search takes one term on the counts, and only in the base.")
            cells = np.zeros((count, length), MEMBER)
            cells["stride"], cells["slot"] = strides, source.windows
            cells["window"] = np.arange(window_count, window_count + count)[:, None]
            cells["note"] = problem.slot_notes[source.windows]
            window_count, member_count = window_count + count, member_count + cells.size
            windows.append(rows)
            members.append(cells.ravel())
            if isinstance(term, IntervalPenalty):
                terms.append((term.low, term.high, 0.0, term.weight))
            else:
                terms.append((-np.inf, 0.0, -np.inf, 1.0))
            # 64 bits more keep a drawn piece from taking a fault by chance.
            below += strict_weights[-1] * _spread(term) + 64 * (level == PRIOR)
        first_term.append(len(terms))
    allowed = problem.allowed
    choice_counts = allowed.sum(axis=1, dtype=np.uint32)
    return Layout(
        choices=np.argsort(~allowed, axis=1, kind="stable").astype(np.uint8),
        choice_counts=choice_counts,
        open_notes=np.flatnonzero(choice_counts > 1).astype(np.uint32),
        allowed=allowed.copy(),
        slot_symbols=problem.slot_symbols.copy(),
        windows=np.concatenate(windows, dtype=WINDOW),
        members=np.concatenate(members, dtype=MEMBER),
        terms=np.array(terms, TERM),
        first_term=np.array(first_term, np.uint32),
        strict_weights=np.array(strict_weights),
        costs=np.concatenate(costs),
        transitions=transitions,
        # A stable sort merges runs that are already sorted in linear time.
        hashes=np.sort(np.concatenate([np.zeros(0, np.int64), *hashes]), kind="stable"),
    )


def _spread(term: Term) -> float:
    """At least the difference between any two values of the term."""
    match term:
        case IntervalPenalty():
            return abs(term.weight) * _spread(term.table)
        case Factor():
            return float(np.abs(term.weights).sum() * np.ptp(term.costs))
        case Forbidden():
            return float(term.weights.sum())
        case MatrixDistance():
            return 2.0


class _Words:
    """A cache key for a read-only array: a corpus's words are hashed once, not once a piece."""

    def __init__(self, array: NDArray[np.uint8]) -> None:
        self.array = array

    def __hash__(self) -> int:
        return id(self.array)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Words) and other.array is self.array


@lru_cache(maxsize=8)
def _hashed(words: _Words) -> tuple[int, Ints, Ints]:
    """A salt that keeps sets of words apart, the strides, and the words' sorted hashes."""
    columns = words.array.T
    rng = np.random.default_rng([*columns.shape, *columns[:, :64].ravel(), int(columns.sum())])
    salt, *strides = rng.integers(-(2**63), 2**63, len(columns) + 1)
    keys = np.full(columns.shape[1], salt)
    for stride, column in zip(strides, columns, strict=True):
        keys += stride * column
    return int(salt), np.array(strides), np.sort(keys)
