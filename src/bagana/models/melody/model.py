"""The melody model as data: tables of weights over viewpoints.

A candidate for the next note scores the sum of its features' weights, and the softmax of the scores
gives its probability. A feature is one cell of a table.
"""

from typing import Literal, TypeAlias

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from bagana.core.arrays import Floats, Ints, content, floats, ints
from bagana.core.music.symbols import Word
from bagana.core.tunes.character import Characters

Memory: TypeAlias = Literal["long", "short", "both"]
MEMORIES: tuple[Memory, ...] = ("long", "short", "both")
# A table's viewpoints: first the one it predicts, then those it is conditioned on.
Names: TypeAlias = tuple[str, ...]
# Training uses a random sample of tunes with about this many notes in all. More gain little.
FITTED_NOTES = 150_000


def _as_stored(weights: ArrayLike) -> Floats:
    """Round to the 32 bits that a style file keeps of each weight."""
    return floats(np.asarray(weights, np.float32))


@frozen(cache_hash=True)
class Table:
    """A sparse table of weights. `cells` are sorted indices into the flat `Attribute.shape`."""

    names: Names
    cells: Ints = field(converter=ints, eq=content, repr=False)
    weights: Floats = field(converter=_as_stored, eq=content, repr=False)


def table_of(names: Names, weights: Floats) -> Table:
    """Make a sparse table from a dense array of weights."""
    cells = np.flatnonzero(weights)
    return Table(names, cells, weights.ravel()[cells])


Tables: TypeAlias = tuple[Table, ...]


def summed(tables: Tables) -> Tables:
    """The tables, with those of the same viewpoints added into one."""
    joined: dict[Names, Table] = {}
    for table in tables:
        parts = [table, *filter(None, [joined.get(table.names)])]
        cells, which = np.unique(np.concatenate([p.cells for p in parts]), return_inverse=True)
        weights = np.bincount(which, np.concatenate([p.weights for p in parts]), len(cells))
        joined[table.names] = Table(table.names, cells, weights)
    return tuple(joined.values())


def with_weights(tables: Tables, values: Floats) -> Tables:
    """The tables with these weights in turn, rounded as in a style file and without zeros."""
    edges = np.cumsum([len(table.cells) for table in tables])[:-1]
    parts = zip(tables, np.split(np.round(values * 1024) / 1024, edges), strict=True)
    return tuple(Table(t.names, t.cells[w != 0], w[w != 0]) for t, w in parts)


def _sorted_by_names(tables: Tables) -> Tables:
    return tuple(sorted(tables, key=lambda table: table.names))


@frozen(cache_hash=True)
class Memories:
    """A set of tables for each memory: the corpus (`long`), the tune so far (`short`), or both.

    `planned` is the set that the composer uses. It also sees the form and the fixed notes ahead.
    """

    long: Tables = field(default=(), converter=_sorted_by_names)
    short: Tables = field(default=(), converter=_sorted_by_names)
    both: Tables = field(default=(), converter=_sorted_by_names)
    planned: Tables = field(default=(), converter=_sorted_by_names)

    def of(self, memory: Memory) -> Tables:
        return {"long": self.long, "short": self.short, "both": self.both}[memory]


@frozen(cache_hash=True)
class MelodyModel:
    """Predicts the pitch and onset of the next note in a style.

    `symbols` run from low to high and give the values of the viewpoint `note`. A pitched model has
    none, and numbers notes by height. `ranges` has an interval for each of `ranges.TRAITS` that
    covers nearly every tune of the corpus. The composer draws rests with `rests`.

    `bits_given_form` is true in version 1 styles, whose metric `bits` uses the planned tables.
    """

    pitched: bool
    symbols: Word
    pitch: Memories = field(repr=False)
    rhythm: Memories = field(repr=False)
    ranges: tuple[tuple[float, float], ...] = field(default=(), repr=False)
    rests: Tables = field(default=(), converter=_sorted_by_names, repr=False)
    # Only a version 2 style has these; later ones count the traits with the choices of form.
    characters: Characters = field(default=(), repr=False)
    bits_given_form: bool = False


@frozen(cache_hash=True)
class Critic:
    """A learned quality metric: each note's log-odds of being the corpus's, not the composer's.

    A tune's score is the mean over its notes. `typical` is that of the corpus's tunes, each judged
    as if it had not been learned. Over n notes, their scores stray by `spread` over the root of n.
    """

    tables: Tables = field(converter=_sorted_by_names, repr=False)
    typical: float
    spread: float
