"""The one description of a problem that the search, the sampler and CP-SAT all read.

A solver picks a *value* (a place in the alphabet) for each free note. Terms look at *slots*. Slot
i is free note i itself for i below the number of free notes; each further slot is a free note
moved up or down the scale. A slot may occur twice in a window. A term's methods take `symbols`,
the symbol of each slot.
"""

from functools import cached_property, lru_cache
from itertools import chain
from typing import TypeAlias

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from bagana.core.arrays import Bools, Floats, Ints, bools, content, floats, ints, small_ints


@frozen
class Factor:
    """The sum over windows w of `weights[w] * costs[which[w], *symbols of w]`. Costs are finite."""

    name: str
    windows: Ints = field(converter=ints, eq=content, repr=False)
    weights: Floats = field(converter=floats, eq=content, repr=False)
    costs: Floats = field(converter=floats, eq=content, repr=False)
    which: Ints = field(converter=ints, eq=content, repr=False)

    def hits(self, symbols: Ints) -> Floats:
        """Each window's cost before its weight."""
        found: Floats = self.costs[(self.which, *symbols[self.windows].T)]
        return found

    def value(self, symbols: Ints) -> float:
        return float(self.weights @ self.hits(symbols))


@frozen
class IntervalPenalty:
    """`weight` times how far a table's sum lies outside the interval from `low` to `high`."""

    name: str
    table: Factor
    low: float
    high: float
    weight: float = 1.0

    def value(self, symbols: Ints) -> float:
        total = self.table.value(symbols)
        return self.weight * max(self.low - total, total - self.high, 0.0)


@frozen
class MatrixDistance:
    """Eq. 7 between `transitions` and the row-normalised counts of weighted pairs of slots."""

    name: str
    windows: Ints = field(converter=ints, eq=content, repr=False)
    weights: Ints = field(converter=ints, eq=content, repr=False)
    transitions: Floats = field(converter=floats, eq=content, repr=False)

    def value(self, symbols: Ints) -> float:
        counts = np.zeros_like(self.transitions)
        np.add.at(counts, tuple(symbols[self.windows].T), self.weights)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return float(np.linalg.norm(self.transitions - shares)) / len(counts)


def _coded(codes: bytes, symbols: Ints) -> Ints:
    return np.frombuffer(codes, np.uint8).astype(np.int64)[symbols]


@frozen
class _ByIdentity:
    """A cache key that compares an array by identity: a batch reuses one large list of words."""

    words: NDArray[np.uint8] = field(eq=id)


@lru_cache(maxsize=128)
def _key_factors(length: int, transposes: bool) -> Ints:
    factors = np.cumprod(np.full(length, 0x1E3779B97F4A7C15))
    if transposes:
        # Factors that sum to 0 give a word the same key at every height.
        factors[-1:] -= factors.sum(keepdims=True)
    return ints(factors)


@lru_cache(maxsize=16)
def _sorted_keys(key: _ByIdentity, transposes: bool) -> Ints:
    factors = _key_factors(key.words.shape[1], transposes)
    # Unlike `@`, this widens the bytes as it goes, with no copy of a whole corpus's passages.
    return ints(np.sort(np.einsum("ij,j", key.words, factors, dtype=np.int64)))


@frozen
class Forbidden:
    """The total weight of the windows that equal a row of `words`, each too long for a table.

    With `codes`, the words are written in those, one for each symbol: its pitch, for example. If it
    `transposes`, a window also counts when all its codes are the same distance from a word's.
    """

    name: str
    windows: Ints = field(converter=ints, eq=content, repr=False)
    weights: Ints = field(converter=ints, eq=content, repr=False)
    words: NDArray[np.uint8] = field(converter=small_ints, eq=content, repr=False)
    codes: bytes = field(default=b"", repr=False)
    transposes: bool = False

    @cached_property
    def keys(self) -> Ints:
        """The sorted hashes of the words: codes times `key_factors`, summed with overflow."""
        return _sorted_keys(_ByIdentity(self.words), self.transposes)

    @property
    def key_factors(self) -> Ints:
        return _key_factors(self.words.shape[1], self.transposes)

    def coded(self, symbols: Ints) -> Ints:
        return _coded(self.codes, symbols) if self.codes else symbols

    def spellings(self, symbol_count: int, most: int) -> Ints:
        """The rows of symbols that are words, or `most` of them. Two symbols may have one code."""
        codes, words = self.coded(np.arange(symbol_count)), ints(self.words)
        if self.transposes:
            moved = words - words[:, :1] + np.unique(codes)[:, None, None]
            words = moved.reshape(-1, words.shape[1])
        words = np.unique(words, axis=0)
        for column in range(words.shape[1]):
            rows, symbols = np.nonzero(words[:, column, None] == codes)
            words = words[rows[:most]]
            words[:, column] = symbols[:most]
        return words

    def has(self, passages: Ints) -> Bools:
        """Which rows of symbols are words."""
        heard, known = self.coded(passages) @ self.key_factors, self.keys
        found: Bools = known.searchsorted(heard, "left") < known.searchsorted(heard, "right")
        return found

    def hits(self, symbols: Ints) -> Bools:
        """Which windows spell a word."""
        return self.has(symbols[self.windows])

    def value(self, symbols: Ints) -> float:
        return float(self.weights @ self.hits(symbols))


Term: TypeAlias = Factor | IntervalPenalty | MatrixDistance | Forbidden


def windowed(term: Term) -> Factor | MatrixDistance | Forbidden:
    """The term that has the windows: this one, or an interval penalty's table."""
    return term.table if isinstance(term, IntervalPenalty) else term


@frozen
class Restriction:
    """A named hard constraint on single notes: free note `notes[i]` needs `allowed[i, value]`."""

    name: str
    notes: Ints = field(converter=ints, eq=content, repr=False)
    allowed: Bools = field(converter=bools, eq=content, repr=False)


@frozen
class Problem:
    """The allowed values of each free note, and terms in order of priority.

    Slot s shows free note `slot_notes[s]`, whose value v it turns into the symbol
    `slot_symbols[s, v]`; that is -1 if the shift would leave the alphabet, and a restriction then
    rules v out. `written` is the slot of each written note.

    Every `hard` term must be 0. Then each level of `faults` is minimised in turn, a level being
    the sum of its terms. Last, the sum of the `base` terms is minimised. Hard terms and faults
    take whole values, never negative.

    `prior` is no part of the cost. It is in bits, and says which pieces are typical: the search
    draws its notes with probability proportional to 2 to the power of minus its sum.
    """

    free_count: int
    slot_notes: Ints = field(converter=ints, eq=content, repr=False)
    slot_symbols: Ints = field(converter=ints, eq=content, repr=False)
    written: Ints = field(converter=ints, eq=content, repr=False)
    restrictions: tuple[Restriction, ...]
    hard: tuple[Term, ...]
    faults: tuple[tuple[Term, ...], ...]
    base: tuple[Term, ...]
    prior: tuple[Factor, ...] = ()

    @property
    def symbol_count(self) -> int:
        return int(self.slot_symbols.shape[1])

    @cached_property
    def allowed(self) -> Bools:
        """For each free note and value, whether every restriction allows it."""
        allowed = np.ones((self.free_count, self.symbol_count), np.bool_)
        for restriction in self.restrictions:
            np.logical_and.at(allowed, restriction.notes, restriction.allowed)
        return bools(allowed)

    @cached_property
    def open_faults(self) -> tuple[tuple[Factor | Forbidden, ...], ...]:
        """The faults without the windows whose notes are all fixed, which nothing could mend."""
        is_open = (self.allowed.sum(axis=1) > 1)[self.slot_notes]
        return tuple(
            tuple(
                evolve(term, weights=term.weights * is_open[term.windows].any(axis=1))
                for term in level
                if isinstance(term, Factor | Forbidden)
            )
            for level in self.faults
        )

    @cached_property
    def _codes(self) -> list[bytes]:
        terms = chain(self.hard, *self.faults, self.base)
        return list(dict.fromkeys(t.codes for t in terms if isinstance(t, Forbidden) and t.codes))

    def coded_slots(self) -> tuple[Ints, Ints]:
        """`slot_notes` and `slot_symbols`, with the slots once more for each term's `codes`.

        A kernel that reads these by `coded_windows` need not know that there are codes.
        """
        shown = [self.slot_symbols, *(_coded(codes, self.slot_symbols) for codes in self._codes)]
        return np.tile(self.slot_notes, len(shown)), np.concatenate(shown)

    def coded_windows(self, term: Factor | MatrixDistance | Forbidden) -> Ints:
        """A term's windows among the `coded_slots`."""
        if not (isinstance(term, Forbidden) and term.codes):
            return term.windows
        return term.windows + len(self.slot_notes) * (1 + self._codes.index(term.codes))

    def open_only_at(self, notes: Ints, values: Ints) -> "Problem":
        """The problem with every other free note held at its value."""
        allowed = np.eye(self.symbol_count, dtype=np.bool_)[values]
        allowed[notes] = True
        held = Restriction("the other notes stay", np.arange(len(values)), allowed)
        return evolve(self, restrictions=(*self.restrictions, held))

    def symbols(self, values: Ints) -> Ints:
        """Each slot's symbol, given each free note's value; or rows of them, given rows."""
        return self.slot_symbols[np.arange(len(self.slot_notes)), values[..., self.slot_notes]]

    def cost(self, values: Ints) -> tuple[float, ...]:
        """The sum of the hard terms, of each level of faults and of the base; less is better."""
        symbols = self.symbols(values)
        levels = (self.hard, *self.faults, self.base)
        return tuple(sum((term.value(symbols) for term in level), 0.0) for level in levels)
