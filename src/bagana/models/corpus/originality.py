"""How long a passage a new piece may copy, judged by how much the corpus's own tunes share."""

from bisect import bisect_left
from typing import Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from bagana.core import limits
from bagana.core.arrays import Floats, Ints
from bagana.models.chain.chain import smoothed
from bagana.models.corpus.corpus import Corpus
from bagana.models.corpus.flat import FlatCorpus

# The limit is the median of what tunes share. A search may copy right up to it, and must still
# copy no more than a typical real tune. A median also ignores variants' long matches.
_SHARING = 0.5
# A limit is too tight if it forbids more than this share of the passages that the style draws.
_FORBIDDEN = 0.1
_SHORTEST = 4
_CODES = 256
# The chance of drawing a forbidden passage is summed over a sample of about this many.
_MOST_SUMMED = 400_000
_BASE = 0x9E3779B97F4A7C15

Hashes = NDArray[np.uint64]


@frozen(eq=False)
class _Passages:
    """Rolling hashes of the played notes, which give all passages of a length in linear time.

    If `transposes`, a passage's hash is the same at every height.
    """

    notes: Ints
    tune: Ints
    sums: Hashes
    unshift: Hashes
    transposes: bool

    @classmethod
    def of(cls, notes: Ints, tune: Ints, transposes: bool) -> Self:
        def powers(base: int) -> Hashes:
            return np.cumprod(np.full(len(notes), base, np.uint64), dtype=np.uint64)

        sums = np.zeros(len(notes) + 1, np.uint64)
        hashed = np.diff(notes, append=0) if transposes else notes
        np.cumsum(hashed.astype(np.uint64) * powers(_BASE), out=sums[1:])
        return cls(notes, tune, sums, powers(pow(_BASE, -1, 2**64)) * np.uint64(_BASE), transposes)

    def of_length(self, length: int) -> tuple[Ints, Hashes]:
        """Where each passage starts, and its hash."""
        count = max(len(self.tune) - length + 1, 0)
        starts = np.flatnonzero(self.tune[:count] == self.tune[length - 1 :])
        ends = self.sums[length - self.transposes :][:count]
        return starts, ((ends - self.sums[:count]) * self.unshift[:count])[starts]

    def sharing(self, length: int) -> float:
        """The share of tunes that have a passage of this length in common with another."""
        starts, keys = self.of_length(length)
        tunes = int(self.tune[-1]) + 1
        # Put the tune's number in the hash's low bits, so that one sort groups by passage and tune.
        low = np.uint64(2 ** tunes.bit_length() - 1)
        keys &= ~low
        keys |= self.tune[starts].view(np.uint64)
        keys.sort()
        changes = keys[1:] ^ keys[:-1]
        meets = np.flatnonzero((changes <= low) & (changes > 0))
        shares = np.zeros(tunes, bool)
        shares[keys[meets] & low] = shares[keys[meets + 1] & low] = True
        return float(shares.mean())

    def chance(self, length: int, letters: Floats, transitions: Floats) -> float:
        """The chance that a chain draws one of the passages of this length."""
        starts, hashes = self.of_length(length)
        firsts = starts[np.unique(hashes, return_index=True)[1]]
        openings = np.flatnonzero(letters)
        stride = len(firsts) * (len(openings) if self.transposes else 1) // _MOST_SUMMED + 1
        firsts = firsts[::stride, None]
        shifts = openings - self.notes[firsts] if self.transposes else 0
        note = self.notes[firsts] + shifts
        chances = letters[note]
        for place in range(1, length):
            last, note = note, (self.notes[firsts + place] + shifts) % len(letters)
            chances *= transitions[last, note]
        return stride * float(chances.sum())


def copy_limit(corpus: Corpus, flat: FlatCorpus) -> int:
    """The longest run of played notes that half of the tunes share with some other tune.

    In a small corpus that run is very short, and such a limit would forbid most of the style.
    So it is raised until nine in ten of the passages that the chain draws are allowed.
    `flat` has the same tunes.
    """
    numbers, melodies = zip(*corpus.coded, strict=True)
    notes = np.frombuffer(b"".join(melodies), np.uint8).astype(np.int64)
    passages = _Passages.of(notes, np.repeat(numbers, list(map(len, melodies))), corpus.is_pitched)
    lengths = range(_SHORTEST, limits.WORD_NOTES.most)
    shared = bisect_left(lengths, True, key=lambda most: passages.sharing(most + 1) < _SHARING)
    letters = np.bincount(notes, minlength=_CODES) / len(notes)
    transitions = _chain_of_codes(corpus, flat, notes)
    for most in lengths[shared:]:
        if passages.chance(most + 1, letters, transitions) <= _FORBIDDEN:
            return most
    return limits.WORD_NOTES.most


def _chain_of_codes(corpus: Corpus, flat: FlatCorpus, played: Ints) -> Floats:
    """The chance of each code after each other, in all the modes together."""
    every = np.arange(len(corpus.alphabet))
    used = np.flatnonzero(np.bincount(played)) if corpus.is_pitched else every
    written = np.zeros(len(flat.notes), np.int64)
    written[flat.played] = used.searchsorted(played)
    pairs, _ = FlatCorpus(tuple(used.tolist()), written, flat.tune, flat.played).words(2)
    counts = np.bincount(pairs, minlength=len(used) ** 2).reshape(len(used), -1)
    transitions = np.zeros((_CODES, _CODES))
    transitions[np.ix_(used, used)] = smoothed(counts)
    return transitions
