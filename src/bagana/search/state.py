"""The mutable arrays of one search, which only that search's kernels touch."""

from typing import NamedTuple

import numpy as np
from attrs import fields
from numpy.typing import NDArray

from bagana.core.arrays import Floats
from bagana.search.layout import MEMBER, Layout, Records
from bagana.search.plans import MAX_WIDTH, Plan

LANES = 16
# With more symbols, ranking every pair would cost more than it saves.
_MOST_RANKED = 12


def _record(kind: str, *names: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in names]


_STATUS = np.dtype(
    [
        *_record("u8", "random"),
        *_record("i8", "work", "best_work", "rounds", "best_round", "reached", "touched"),
        *_record("i8", "tracing", "checking", "cursor", "filled"),
        *_record("f8", "target"),
        # The paper's walk: its settings, then the best move so far of the scan under way.
        *_record("i8", "neighbourhoods", "perturbed", "tenure", "patience", "max_rounds"),
        *_record("i8", "last_round", "neighbourhood"),
        *_record("i8", "first", "first_value", "second", "second_value"),
        *_record("f8", "gain"),
    ]
)
_PLAN = np.dtype([(field.name, field.type) for field in fields(Plan)], align=True)
_WINDOW = np.dtype([*_record("i8", "index", "trial"), *_record("f8", "cost", "trial_cost")])
_SUM = np.dtype(_record("f8", "now", "trial"))
_LEVEL = np.dtype(_record("f8", "now", "trial", "best", "kept", "weight"))
_ROW = np.dtype(_record("f8", "total", "squares", "overlap", "norm"))
_CHANGE = np.dtype(_record("u4", "note", "value"))
_CELL = np.dtype([*_record("u1", "row", "column"), ("change", "u2"), ("weight", "f4")])
_NOTE = np.dtype(
    [*_record("u1", "value", "best", "kept"), ("rank", "i4"), ("tabu", "i8")], align=True
)
_BUCKET = np.dtype(
    [
        *_record("i8", "note", "width", "message", "choices", "first_waiting", "next_waiting"),
        ("scope", "u4", (MAX_WIDTH,)),
    ]
)


class Walker(NamedTuple):
    """The current and the best piece, and every running sum that scoring a move needs.

    A note's places in the windows of one level are the `links` from `first_link[note, level]` up
    to the next level's. `move` is the move on trial. `rows` has, for each row of `counts`,
    the sums from which its squared distance to the style's row follows at once.
    """

    status: Records
    plan: Records
    notes: Records
    links: Records
    first_link: NDArray[np.uint32]
    windows: Records
    sums: Records
    levels: Records
    counts: Floats
    rows: Records
    move: Records
    touched: NDArray[np.uint32]


class Tables(NamedTuple):
    """Room for dynamic programming: one bucket for each note to eliminate, in order.

    `pool` starts with the layout's costs, and goes on with each bucket's message and choices.
    The other arrays describe the factors of the bucket at hand.
    """

    buckets: Records
    pool: Floats
    used: NDArray[np.bool_]
    factors: Records
    steps: NDArray[np.int64]
    digits: NDArray[np.int64]
    totals: Floats


class Shortlist(NamedTuple):
    """Single changes, one a column, with what each does to the counts, their rows and the sums.

    `rows` and `sums` are views of `numbers`, and `filled` lists the `cells` in use. `seen` and
    `visited` are small hash tables: of the effects listed, and of the round in which each cost was
    last met. The rest is room to work in.
    """

    changes: Records
    numbers: Floats
    cells: Floats
    filled: Records
    rows: Floats
    sums: Floats
    faults: Floats
    added: Floats
    ranks: Floats
    squares: Floats
    probes: Floats
    duals: NDArray[np.float32]
    rough: NDArray[np.float32]
    seen: Floats
    visited: NDArray[np.int32]


def new_walker(layout: Layout, seed: int) -> Walker:
    """An empty walker."""
    notes, levels = len(layout.choices), len(layout.strict_weights)
    status = np.zeros(1, _STATUS)
    status["random"] = seed
    return Walker(
        status,
        np.zeros(1, _PLAN),
        np.zeros(notes, _NOTE),
        np.empty(len(layout.members), MEMBER),
        np.zeros((notes, levels + 1), np.uint32),
        np.zeros(len(layout.windows), _WINDOW),
        np.zeros(len(layout.terms), _SUM),
        np.zeros(levels, _LEVEL),
        np.zeros(layout.transitions.shape),
        np.zeros(len(layout.transitions), _ROW),
        np.zeros(notes + 2, _CHANGE),
        np.zeros(len(layout.members) + 1, np.uint32),
    )


_FACTOR = np.dtype([("at", "i8"), ("weight", "f8")])


def new_tables(layout: Layout, cells: int) -> Tables:
    """Room for messages and choices of this many cells in all."""
    notes, size = layout.choices.shape
    pool = np.empty(len(layout.costs) + cells)
    pool[: len(layout.costs)] = layout.costs
    factors = 1 + int(np.bincount(layout.members["note"], minlength=1).max()) + notes
    return Tables(
        np.empty(notes, _BUCKET),
        pool,
        np.zeros(len(layout.windows), np.bool_),
        np.empty(factors, _FACTOR),
        np.empty((factors, MAX_WIDTH + 1, size), np.int64),
        np.empty(MAX_WIDTH + 1, np.int64),
        np.empty((2, size)),
    )


def new_shortlist(layout: Layout) -> Shortlist:
    """Room for every single change, or for as many as can be paired quickly."""
    size, terms = len(layout.transitions), len(layout.terms)
    notes, symbols = layout.choices.shape
    rows, room = 3 * size, min(notes * (symbols - 1) + symbols, max(240, 8 * symbols))
    room = (room + LANES) & -LANES
    numbers = np.zeros((rows + terms, room))
    faults, added, ranks, squares = np.zeros((4, room))
    return Shortlist(
        np.zeros(room, _CHANGE),
        numbers.ravel(),
        np.zeros((size, size, room)),
        np.empty(8 * room + 2 * len(layout.members), _CELL),
        numbers[:rows].reshape(size, 3, room),
        numbers[rows:],
        faults,
        added,
        ranks,
        squares,
        np.zeros((2, symbols)),
        np.zeros((size, size, room if size <= _MOST_RANKED else 0), np.float32),
        np.zeros((2, room), np.float32),
        np.zeros(512),
        np.zeros(2048, np.int32),
    )
