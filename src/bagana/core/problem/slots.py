"""Builds a problem's terms from windows of written notes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Self

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from bagana.core import limits
from bagana.core.arrays import Floats, Ints, floats, ints
from bagana.core.form.form import Form, Window
from bagana.core.music.symbols import Word, shifted
from bagana.core.problem.terms import Factor, Forbidden

# Forbidden words go into a dense table of up to this size, and beyond it into a sorted list.
_DENSE_CELLS = 2**17


@frozen(eq=False)
class Slots:
    """A form's slots, in the sense of `Problem`, for one alphabet."""

    form: Form
    alphabet: Word
    notes: Ints
    symbols: Ints
    written: tuple[int, ...]

    @classmethod
    def of(cls, form: Form, alphabet: Word) -> Self:
        limits.FREE_NOTES.check(form.free_count)
        slots = {(free, 0): free for free in range(form.free_count)}
        written = tuple([slots.setdefault(source, len(slots)) for source in form.sources])
        notes, shifts = np.array(list(slots)).T
        symbols = np.empty((len(slots), len(alphabet)), np.int64)
        for shift in {shift for _, shift in slots}:
            symbols[shifts == shift] = _shifted_places(alphabet, shift)
        return cls(form, alphabet, notes, symbols, written)

    def merged(
        self, windows: Sequence[Window], length: int, which: Iterable[int] | None = None
    ) -> tuple[Ints, Ints, Ints]:
        """Map windows of written notes to slots, merging equal ones: (windows, counts, tables)."""
        columns = [map(self.written.__getitem__, notes) for notes in zip(*windows, strict=True)]
        keys = Counter(zip(which or [0] * len(windows), *columns, strict=True))
        rows = np.fromiter(chain.from_iterable(keys), np.int64).reshape(len(keys), length + 1)
        return ints(rows[:, 1:]), ints(list(keys.values())), ints(rows[:, 0])

    @cached_property
    def _expansions(self) -> dict[int, tuple[Ints, Ints, Ints]]:
        return {}

    def expansion(self, order: int) -> tuple[Ints, Ints, Ints]:
        """The form's expansion, `merged`. Most terms share one of two or three."""
        if order not in self._expansions:
            self._expansions[order] = self.merged(self.form.expansion(order), order + 1)
        return self._expansions[order]

    def table(
        self, name: str, costs: ArrayLike, which: Sequence[int] | None = None, *, mean: bool = False
    ) -> Factor:
        """The sum, or the mean, of one table of costs over the expansion of its order.

        With `which`, `costs` is a stack of tables, and window w of the expansion uses `which[w]`.
        """
        stack = np.asarray(costs)[None] if which is None else np.asarray(costs)
        order = stack.ndim - 2
        expansion = self.form.expansion(order)
        windows, counts, tables = (
            self.expansion(order) if which is None else self.merged(expansion, order + 1, which)
        )
        return Factor(name, windows, counts / len(expansion) if mean else counts, stack, tables)

    def avoiding(self, name: str, words: Iterable[Word]) -> tuple[Factor | Forbidden, ...]:
        """Terms that count the words' occurrences: one for each length of word."""
        terms: list[Factor | Forbidden] = []
        for rows, costs in _by_length(frozenset(words), self.alphabet):
            if costs is None:
                windows, counts, _ = self.expansion(rows.shape[1] - 1)
                terms.append(Forbidden(name, windows, counts, rows))
            else:
                terms.append(self.table(name, costs))
        return tuple(terms)


@lru_cache(maxsize=128)
def _shifted_places(alphabet: Word, shift: int) -> Ints:
    """Each symbol's place in the alphabet after a shift, or -1 if it leaves it."""
    places = {symbol: i for i, symbol in enumerate((None, *alphabet), -1)}
    return ints([places[shifted(symbol, shift, alphabet)] for symbol in alphabet])


# Every piece of a batch avoids the same words.
@lru_cache(maxsize=16)
def _by_length(words: frozenset[Word], alphabet: Word) -> tuple[tuple[Ints, Floats | None], ...]:
    """The words of each length as rows of places in the alphabet, and as a table if it is small."""
    places = {symbol: i for i, symbol in enumerate(alphabet)}
    by_length: dict[int, list[list[int]]] = {}
    for word in words:
        if places.keys() >= set(word):
            by_length.setdefault(len(word), []).append([places[note] for note in word])

    def table(rows: list[list[int]], length: int) -> Floats | None:
        if len(places) ** length > _DENSE_CELLS or length >= 8:
            return None
        costs = np.zeros((len(places),) * length)
        costs[tuple(zip(*rows, strict=True))] = 1
        return floats(costs)

    return tuple((ints(sorted(rows)), table(rows, n)) for n, rows in sorted(by_length.items()))
