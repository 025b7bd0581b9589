"""Fits the first-order chain: its counts, its leave-one-out E and its rare words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from attrs import frozen

from bagana.core import limits
from bagana.core.arrays import Floats, Ints
from bagana.core.errors import InputError
from bagana.core.music.pitch import Degree, Key
from bagana.core.music.symbols import Symbol, Word, spelled
from bagana.core.tunes.tune import Tune
from bagana.models.chain.chain import Chain, smoothed
from bagana.models.chain.rare_words import USUAL_TEST, WordTest, rare_words
from bagana.models.chain.sharing import FEWEST_SHARED, safe_to_share
from bagana.models.corpus.flat import FlatCorpus


@frozen
class LearnedChain:
    """A chain, the version of it that may be shared, and each tune's leave-one-out XE."""

    chain: Chain
    shared: Chain | None
    held_out: Floats


def learn_chain(
    tunes: Sequence[Tune], groups: Ints, alphabet: Word | None = None, test: WordTest = USUAL_TEST
) -> LearnedChain:
    """The paper's model of these tunes. Variants of one tune share a number in `groups`."""
    melodies = FlatCorpus.of(tunes, alphabet_of(tunes, alphabet))
    counts, held_out = count_transitions(melodies)
    unwords, antipatterns = rare_words(melodies, test)
    chain = Chain(
        key=_usual_key(tunes),
        alphabet=melodies.alphabet,
        transitions=smoothed(counts),
        counts=counts,
        mean_xe=float(held_out.mean()),
        unwords=unwords,
        antipatterns=antipatterns,
    )
    is_shared = len(np.unique(groups)) >= FEWEST_SHARED
    shared = safe_to_share(chain, melodies.as_played, groups) if is_shared else None
    return LearnedChain(chain, shared, held_out)


def _usual_key(tunes: Sequence[Tune]) -> Key | None:
    return Counter(tune.key for tune in tunes).most_common(1)[0][0]


def alphabet_of(tunes: Sequence[Tune], stated: Word | None) -> Word:
    """The stated alphabet, which must cover the tunes; or else their symbols from low to high."""
    key = _usual_key(tunes)

    def height(symbol: Symbol) -> tuple[bool, int, int, str]:
        if key and isinstance(symbol, Degree):
            return False, key.pitch(symbol).midi, symbol.step, ""
        return (False, symbol, 0, "") if isinstance(symbol, int) else (True, 0, 0, str(symbol))

    used = sorted(set().union(*(tune.used_notes for tune in tunes)), key=height)
    alphabet = stated or tuple(used)
    limits.ALPHABET.check(len(alphabet), "The tunes together")
    if stray := [symbol for symbol in used if symbol not in alphabet]:
        raise InputError(f"The tunes use {spelled(stray)}, which the alphabet lacks. Add them.")
    return alphabet


def count_transitions(melodies: FlatCorpus) -> tuple[Ints, Floats]:
    """The transition counts, and each tune's XE with its own counts taken out of them.

    A lone tune has no others to be predicted from, so it keeps its counts.
    """
    size = len(melodies.alphabet)
    pairs, tunes = melodies.words(2)
    counts = np.bincount(pairs, minlength=size * size).reshape(size, size)
    cells, own = np.unique(tunes * size**2 + pairs, return_counts=True)
    tune, a, b = np.unravel_index(cells, (melodies.count, size, size))
    rows = np.cumsum(np.diff(cells // size, prepend=cells[0] // size) > 0)
    left_out = own * (melodies.count > 1)
    leaving = counts.sum(axis=1)[a] - np.bincount(rows, left_out)[rows]
    # The formula of `smoothed`, applied only to the cells that each tune uses.
    bits = np.log2(leaving + 1) - np.log2(counts[a, b] - left_out + 1 / size)
    return counts, np.bincount(tune, own * bits) / np.bincount(tune, own)
