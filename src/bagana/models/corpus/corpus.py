"""The melodies that a style learned from, indexed to find what a piece copies from them.

Pitched passages are the same if their intervals in semitones are, whatever their keys and modes.
Passages of fingers or other symbols are the same if their symbols are.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise, starmap, takewhile
from operator import eq

import numpy as np
from attrs import field, frozen
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bagana.core.arrays import Ints, small_ints
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.core.music.symbols import Symbol, Word

# The bytes that separate melodies, and that stand for a note outside the alphabet.
_SEPARATOR, _FOREIGN = 255, 254
_TONIC_CODE = 128
# The index packs this many bytes of the text into each 64-bit key.
_KEY = 8
_FEW_STARTS = 16
_KNOWN_RUN = re.compile(rb"[^\xff]{1,8}")
_BYTE_VALUES = np.uint64(256) ** np.arange(_KEY, dtype=np.uint64)


@frozen
class Copied:
    """A piece's longest run of played notes that a tune also has. Places count from 0.

    `kept` of its notes were pinned or kept, and do not count toward the limit on copying.
    """

    length: int
    start: int
    source: str
    source_start: int
    kept: int = 0


@frozen(cache_hash=True)
class Corpus:
    """Played melodies, each as one byte per note: its index in `alphabet`.

    If they are pitched, `modes` has each one's mode. An old file did not record that, so a melody
    may have several modes, and then counts in each.
    """

    alphabet: Word
    titles: tuple[str, ...] = field(repr=False)
    melodies: tuple[bytes, ...] = field(repr=False)
    modes: tuple[tuple[str, ...], ...] = field(default=(), repr=False)

    @classmethod
    def of(
        cls, alphabet: Word, tunes: Sequence[tuple[str, Sequence[Symbol]]], key: Key | None = None
    ) -> "Corpus":
        """From titles and played notes. A note outside the alphabet matches nothing."""
        places = {symbol: i for i, symbol in enumerate(alphabet)}
        melodies = (bytes([places.get(note, _SEPARATOR) for note in notes]) for _, notes in tunes)
        modes = ((key.mode,),) * len(tunes) if key else ()
        return cls(alphabet, tuple(title for title, _ in tunes), tuple(melodies), modes)

    @property
    def is_pitched(self) -> bool:
        return bool(self.modes)

    def codes(self, notes: Sequence[Symbol], key: Key | None = None) -> bytes:
        """A byte for each note: its height in semitones, or else its index in the alphabet."""
        if not self.is_pitched:
            places = {symbol: i for i, symbol in enumerate(self.alphabet)}
            return bytes([places.get(note, _FOREIGN) for note in notes])
        assert key, "Degrees have pitches only in a key."
        heights = {note: _height(note, key.mode) for note in set(notes)}
        return bytes(map(heights.__getitem__, notes))

    @cached_property
    def coded(self) -> list[tuple[int, bytes]]:
        """Each melody's number and its `codes`, once for each of its modes."""
        if not self.is_pitched:
            return list(enumerate(self.melodies))
        tables = {
            mode: self.codes(self.alphabet, Key(Pitch(0), mode)).ljust(256, bytes([_SEPARATOR]))
            for mode in set().union(*self.modes)
        }
        return [
            (number, melody.translate(tables[mode]))
            for number, (melody, modes) in enumerate(zip(self.melodies, self.modes, strict=True))
            for mode in modes
        ]

    @cached_property
    def _notes(self) -> NDArray[np.uint8]:
        return np.frombuffer(b"".join(m + bytes([_SEPARATOR]) for _, m in self.coded), np.uint8)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(melody) + 1 for _, melody in self.coded), initial=0))

    @cached_property
    def _text(self) -> bytes:
        return self._as_text(self._notes.tobytes())

    def _as_text(self, codes: bytes) -> bytes:
        """What is compared: the interval from each pitch to the next, or the symbols themselves."""
        if not self.is_pitched:
            return codes
        notes = np.frombuffer(codes, np.uint8).astype(np.int16)
        higher = np.maximum(notes[:-1], notes[1:])
        text = np.where(higher < _FOREIGN, (notes[1:] - notes[:-1]) % _FOREIGN, higher)
        return text.astype(np.uint8).tobytes()

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
        """The key of the eight bytes from each position in the text, sorted, and the positions."""
        keys = _keys(self._text, _SEPARATOR)
        places = np.argsort(keys)
        return keys[places], places

    @cached_property
    def _words(self) -> dict[int, NDArray[np.uint8]]:
        return {}

    def words(self, length: int) -> NDArray[np.uint8]:
        """Every passage of this length, as a row of `codes`."""
        if length not in self._words:
            notes = np.append(self._notes, np.full(length, _SEPARATOR, np.uint8))
            breaks = np.concatenate(([0], np.cumsum(notes == _SEPARATOR)))
            whole = breaks[length:] == breaks[:-length]
            self._words[length] = small_ints(sliding_window_view(notes, length)[whole])
        return self._words[length]

    def fillings(self, known: Ints) -> NDArray[np.uint8]:
        """Each way that the melodies fill a passage's gaps. `known` has `codes`, or -1 for gaps."""
        notes, given, gaps = self._notes, np.flatnonzero(known >= 0), np.flatnonzero(known < 0)
        starts = self._likely_starts(np.where(known < 0, _SEPARATOR, known).astype(np.uint8))
        starts = starts[(starts >= 0) & (starts + len(known) <= len(notes))]
        shifts = (known[given[0]] - notes[starts + given[0]]) * self.is_pitched
        # The starts are thinned out one given note at a time, and the last few are checked whole.
        for place in given:
            if len(starts) <= _FEW_STARTS:
                break
            fits = notes[starts + place] + shifts == known[place]
            starts, shifts = starts[fits], shifts[fits]
        if not len(starts):
            return small_ints(np.empty((0, len(gaps))))
        found = notes[starts[:, None] + np.arange(len(known))]
        moved = found + shifts[:, None]
        rows, fits = moved[:, gaps], (moved[:, given] == known[given]).all(axis=1)
        is_whole = (found != _SEPARATOR).all(axis=1) & ((rows >= 0) & (rows < _FOREIGN)).all(axis=1)
        return small_ints(rows[fits & is_whole])

    def _likely_starts(self, pattern: NDArray[np.uint8]) -> Ints:
        """Where a passage with gaps could start, going by its longest run without one."""
        runs = _KNOWN_RUN.finditer(self._as_text(pattern.tobytes()))
        if not (run := max(runs, key=lambda match: len(match[0]), default=None)):
            return np.arange(len(self._notes))
        keys, places = self._index
        first, last = (_keys(run[0], padding)[0] for padding in (0, 255))
        return places[keys.searchsorted(first) : keys.searchsorted(last, "right")] - run.start()

    def _find(self, passage: bytes) -> int | None:
        """Where a passage first occurs. It is looked up by its rarest run of eight bytes."""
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

    def copies(
        self, notes: Sequence[Symbol], passages: Sequence[Sequence[int]], key: Key | None = None
    ) -> list[int]:
        """Which passages of two notes or more occur in a melody. Each is positions in `notes`."""
        codes = self.codes(notes, key)
        text = self._as_text(bytes(map(codes.__getitem__, chain.from_iterable(passages))))
        # Most passages have a run of eight bytes that no melody has. One look-up finds all those.
        keys, own = self._index[0], _keys(text, _FOREIGN)
        is_known = (keys.searchsorted(own) < keys.searchsorted(own, "right")).tolist()
        edges = pairwise(accumulate(map(len, passages), initial=0))
        spans = ((start, stop - self.is_pitched) for start, stop in edges)
        return [
            i
            for i, (start, stop) in enumerate(spans)
            if all(is_known[start : max(stop - _KEY + 1, 0)])
            and self._find(text[start:stop]) is not None
        ]

    def longest_copy(self, played: Sequence[Symbol], key: Key | None = None) -> Copied | None:
        """The longest run shared with any one melody; None if not even a note is."""
        length, start, found = self._longest_match(self._as_text(self.codes(played, key)))
        if not (length := length + self.is_pitched):
            return None
        row = bisect_right(self._starts, found) - 1
        return Copied(length, start, self.titles[self.coded[row][0]], found - self._starts[row])

    def _longest_match(self, piece: bytes) -> tuple[int, int, int]:
        """The longest run that the text also has: its length, and its start here and there."""
        text, keys = self._text, self._index[0]
        if not piece or not text:
            return 0, 0, 0
        # The longest match at each position, up to eight bytes. It is with one of the key's two
        # neighbours in the sorted index.
        own = _keys(piece, _FOREIGN)
        near = keys.take(np.add.outer((-1, 0), keys.searchsorted(own)), mode="clip")
        shared = _KEY - _BYTE_VALUES.searchsorted((near ^ own).min(axis=0), "right")
        length, start, found = max(int(shared.max()) - 1, 0), 0, 0
        # A match shorter than eight bytes also ends every run that passes through its start.
        ends = np.where(shared < _KEY, np.arange(len(piece)) + shared, len(piece))
        reach = np.minimum.accumulate(ends[::-1])[::-1].tolist()
        # A piece with many repeats asks for the same passages again and again.
        missing: set[int] = set()
        for at in range(len(piece)):
            while at + length < reach[at]:
                passage = piece[at : at + length + 1]
                place = None if hash(passage) in missing else self._find(passage)
                if place is None:
                    missing.add(hash(passage))
                    break
                start, found = at, place
                pairs = zip(piece[at:], text[place : place + len(piece) - at], strict=False)
                length = sum(takewhile(bool, starmap(eq, pairs)))
        return length, start, found


@lru_cache(maxsize=1024)
def _height(note: Symbol, mode: str) -> int:
    if not isinstance(note, Degree):
        return _FOREIGN
    return (_TONIC_CODE + Key(Pitch(0), mode).pitch(note).midi) % _FOREIGN


def _keys(notes: bytes, padding: int) -> NDArray[np.uint64]:
    padded = notes + bytes([padding] * _KEY)
    return np.ndarray(len(notes), ">u8", padded, strides=(1,)).astype(np.uint64)
