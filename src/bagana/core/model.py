"""The model of melody, as data: tables of weights over viewpoints.

A candidate for the next note scores the sum of its features' weights, and its chance is in
proportion to e to that power. A feature is one cell of a table.
"""

from typing import Literal, TypeAlias

import numpy as np
from attrs import field, frozen

from bagana.core.arrays import Floats, Ints, content, floats, ints
from bagana.core.music.symbols import Word

Memory: TypeAlias = Literal["long", "short", "both"]
MEMORIES: tuple[Memory, ...] = ("long", "short", "both")
# The viewpoint that a table predicts, then those that it is given.
Names: TypeAlias = tuple[str, ...]


@frozen(cache_hash=True)
class Table:
    """The weights that are not zero. `cells` rise, and index the flattened `Attribute.shape`."""

    names: Names
    cells: Ints = field(converter=ints, eq=content, repr=False)
    weights: Floats = field(converter=floats, eq=content, repr=False)


def table_of(names: Names, weights: Floats) -> Table:
    """The table of an array that has a weight for every cell."""
    cells = np.flatnonzero(weights)
    return Table(names, cells, weights.ravel()[cells])


Tables: TypeAlias = tuple[Table, ...]


@frozen(cache_hash=True)
class Memories:
    """Weights for each thing that may be known: the corpus, the tune so far, or both.

    `planned` is the composer's, which also knows the form and the notes that are fixed ahead.
    """

    long: Tables = ()
    short: Tables = ()
    both: Tables = ()
    planned: Tables = ()

    def of(self, memory: Memory) -> Tables:
        return {"long": self.long, "short": self.short, "both": self.both}[memory]


@frozen(cache_hash=True)
class Model:
    """What a style expects of the next note's pitch and onset.

    `symbols` run low to high, and number the viewpoint `note`. A model of pitches needs none: it
    numbers notes by their height. `ranges` go with `core.ranges.TRAITS`: all but the odd tune of
    the corpus lie within them.
    """

    pitched: bool
    symbols: Word
    pitch: Memories = field(repr=False)
    rhythm: Memories = field(repr=False)
    ranges: tuple[tuple[float, float], ...] = field(default=(), repr=False)
