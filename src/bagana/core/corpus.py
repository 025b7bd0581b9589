"""The melodies behind a style, kept apart from it, and what a piece copies from them."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, starmap, takewhile
from operator import eq

import numpy as np
from attrs import field, frozen
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bagana.core.arrays import small_ints
from bagana.core.music.symbols import Symbol, Word

_BETWEEN, _FOREIGN = 255, 254
_KEY = 8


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

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
        """The eight notes from each place as one number, sorted, with those places."""
        keys = _keys(self._text, _BETWEEN)
        places = np.argsort(keys)
        return keys[places], places

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(melody) + 1 for melody in self.melodies), initial=0))

    def has(self, passage: Sequence[Symbol]) -> bool:
        """Whether some melody has these notes in a row."""
        return self._find(self.encode(passage)) is not None

    def _find(self, passage: bytes) -> int | None:
        """Where a passage first occurs. Only the places of its rarest eight notes are tried."""
        keys, places = self._index
        count = max(len(passage) - _KEY + 1, 1)
        first = keys.searchsorted(_keys(passage, 0)[:count], "left")
        last = keys.searchsorted(_keys(passage, 255)[:count], "right")
        rarest = int((last - first).argmin())
        tried = places[first[rarest] : last[rarest]] - rarest
        if count == 1:
            return int(tried.min()) if len(tried) else None
        tried.sort()
        return next(
            (int(at) for at in tried if at >= 0 and self._text.startswith(passage, at)), None
        )

    def longest_copy(self, played: Sequence[Symbol]) -> Copied | None:
        """The longest run shared with any one melody; None if not even a note is."""
        notes, text, keys = self.encode(played), self._text, self._index[0]
        own = _keys(notes, _FOREIGN)
        # No run of eight or more goes through a place whose next eight notes occur nowhere.
        gaps = np.flatnonzero(keys.searchsorted(own, "left") == keys.searchsorted(own, "right"))
        reach = (gaps[gaps.searchsorted(np.arange(len(notes)))] + _KEY - 1).tolist()
        length = start = found = 0
        # A piece with many repeats asks for the same passages again and again.
        missing: set[int] = set()
        for at in range(len(notes)):
            while at + length < min(reach[at], len(notes)):
                passage = notes[at : at + length + 1]
                place = None if hash(passage) in missing else self._find(passage)
                if place is None:
                    missing.add(hash(passage))
                    break
                start, found = at, place
                pairs = zip(notes[at:], text[place : place + len(notes) - at], strict=False)
                length = sum(takewhile(bool, starmap(eq, pairs)))
        if not length:
            return None
        tune = bisect_right(self._starts, found) - 1
        return Copied(length, start, self.titles[tune], found - self._starts[tune])


def _keys(notes: bytes, padding: int) -> NDArray[np.uint64]:
    padded = notes + bytes([padding] * _KEY)
    return np.ndarray(len(notes), ">u8", padded, strides=(1,)).astype(np.uint64)
