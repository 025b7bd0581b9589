"""How much of one melody each other has: a matter of degree, where `variants` says yes or no."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from attrs import frozen

from bagana.core.arrays import Floats, Ints, floats
from bagana.models.corpus.corpus import Corpus
from bagana.models.melody.ranges import steps_of

# Melodies are compared by this many played notes from their start.
_MOST_NOTES = 128
_RUN_INTERVALS = 5
_TRAIT_BITS = 20


@frozen(eq=False)
class _Traits:
    """Each melody's distinct traits, as numbers, sorted by the melody that has them."""

    traits: Ints
    owners: Ints
    kinds: int

    @classmethod
    def of(cls, traits: Ints, owners: Ints) -> Self:
        keys = np.sort(owners << _TRAIT_BITS | traits)
        keys = keys[np.diff(keys, prepend=-1) > 0]
        # Numbered from 0 with no gaps, so that `shares` needs only a small table.
        kinds, numbers = np.unique(keys % 2**_TRAIT_BITS, return_inverse=True)
        return cls(numbers, keys >> _TRAIT_BITS, len(kinds))

    def shares(self, melody: int, count: int) -> Floats:
        own = self.traits[slice(*self.owners.searchsorted([melody, melody + 1]))]
        is_own = np.zeros(self.kinds, bool)
        is_own[own] = True
        shared = np.bincount(self.owners[is_own[self.traits]], minlength=count)
        return floats(shared / max(len(own), 1))


@frozen(eq=False)
class Likenesses:
    """Compares some melodies of a corpus by their notes in place, and by runs of six anywhere."""

    count: int
    in_place: _Traits
    runs: _Traits

    @classmethod
    def of(cls, corpus: Corpus, numbers: Sequence[int]) -> Self:
        melodies = [corpus.melodies[number][:_MOST_NOTES] for number in numbers]
        owners = np.repeat(np.arange(len(melodies)), list(map(len, melodies)))
        steps = steps_of(corpus.alphabet).take(np.frombuffer(b"".join(melodies), "u1"), mode="clip")
        places = np.arange(len(steps)) - owners.searchsorted(owners)
        starts = np.flatnonzero(places >= _RUN_INTERVALS) - _RUN_INTERVALS
        intervals, runs = np.diff(steps) % 16, np.zeros(len(starts), np.int64)
        for offset in range(_RUN_INTERVALS):
            runs = runs * 16 + intervals[starts + offset]
        in_place = places * 256 + (steps % 7 if corpus.is_pitched else steps)
        return cls(len(melodies), _Traits.of(in_place, owners), _Traits.of(runs, owners[starts]))

    def to(self, melody: int) -> Floats:
        """The share of this melody that each one has, from 0 to 1. Its own is given as 0."""
        shares = np.maximum(*(t.shares(melody, self.count) for t in (self.in_place, self.runs)))
        shares[melody] = 0
        return floats(shares)
