"""The melodies behind a style, kept apart from it, and what a piece copies from them."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from attrs import field, frozen
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bagana.core.arrays import small_ints
from bagana.core.symbols import Symbol, Word

_BETWEEN, _FOREIGN = 255, 254


@frozen
class Copied:
    """A piece's longest run of played notes that a tune also has. Places count from 0."""

    length: int
    start: int
    source: str
    source_start: int


@frozen(cache_hash=True)
class Corpus:
    """Played melodies, each as one byte per note: its place in `alphabet`."""

    alphabet: Word
    titles: tuple[str, ...] = field(repr=False)
    melodies: tuple[bytes, ...] = field(repr=False)

    @classmethod
    def of(cls, alphabet: Word, tunes: Sequence[tuple[str, Sequence[Symbol]]]) -> "Corpus":
        """From titles and played notes. A note outside the alphabet matches nothing."""
        empty = cls(alphabet, (), ())
        titles = tuple(title for title, _ in tunes)
        return cls(alphabet, titles, tuple(empty.encode(notes, _BETWEEN) for _, notes in tunes))

    @cached_property
    def _places(self) -> dict[Symbol, int]:
        return {symbol: i for i, symbol in enumerate(self.alphabet)}

    def encode(self, notes: Sequence[Symbol], foreign: int = _FOREIGN) -> bytes:
        """Notes as this corpus stores them."""
        return bytes([self._places.get(note, foreign) for note in notes])

    @cached_property
    def _text(self) -> bytes:
        return bytes([_BETWEEN]).join(self.melodies)

    @cached_property
    def _words(self) -> dict[int, NDArray[np.uint8]]:
        return {}

    def words(self, length: int) -> NDArray[np.uint8]:
        """Every passage of this length, one a row."""
        if length not in self._words:
            notes = np.frombuffer(self._text + bytes([_BETWEEN] * length), np.uint8)
            breaks = np.concatenate(([0], np.cumsum(notes == _BETWEEN)))
            whole = breaks[length:] == breaks[:-length]
            self._words[length] = small_ints(sliding_window_view(notes, length)[whole])
        return self._words[length]

    def has(self, passage: Sequence[Symbol]) -> bool:
        """Whether some melody has these notes in a row."""
        return self.encode(passage) in self._text

    def longest_copy(self, played: Sequence[Symbol]) -> Copied | None:
        """The longest run shared with any one melody; None if not even a note is."""
        notes = self.encode(played)
        length = start = found = 0
        for at in range(len(notes)):
            while at + length < len(notes):
                offset = self._text.find(notes[at : at + length + 1])
                if offset < 0:
                    break
                length, start, found = length + 1, at, offset
        if not length:
            return None
        starts = list(accumulate((len(melody) + 1 for melody in self.melodies), initial=0))
        tune = bisect_right(starts, found) - 1
        return Copied(length, start, self.titles[tune], found - starts[tune])
