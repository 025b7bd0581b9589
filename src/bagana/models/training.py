"""Tunes to a style: the first-order chain, its leave-one-out E, and what goes with them."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from statistics import median_low

import numpy as np
from attrs import evolve, frozen
from threadpoolctl import threadpool_limits

from bagana.core import limits
from bagana.core.arrays import Floats, Ints
from bagana.core.corpus import Corpus
from bagana.core.errors import InputError
from bagana.core.music.pitch import Degree, Key
from bagana.core.music.symbols import Symbol, Word, spelled
from bagana.core.music.template import Template
from bagana.core.music.tune import Tune
from bagana.core.style import Style, fingerprint, smoothed
from bagana.models.melodies import Melodies
from bagana.models.originality import copy_limit
from bagana.models.rare_words import USUAL_TEST, WordTest, rare_words
from bagana.models.rich_training import Trials, learn_rich
from bagana.models.template import template_of


@frozen
class Learned:
    """A style, and each tune's XE under the model of all the other tunes."""

    style: Style
    held_out: tuple[float, ...]
    trials: Trials


def learn_style(
    tunes: Sequence[Tune], alphabet: Word | None = None, test: WordTest = USUAL_TEST
) -> Learned:
    """The style of distinct tunes of one kind, such as `learn.choosing.choose` gives.

    `alphabet` runs low to high. By default it is the symbols that the tunes use.
    """
    keys = Counter(tune.key for tune in tunes)
    key = keys.most_common(1)[0][0]
    melodies = Melodies.of(tunes, _alphabet(tunes, key, alphabet))
    counts, held_out = _counted(melodies)
    transitions = smoothed(counts)
    # The matrices are small, and on a busy machine threads only wait for each other.
    with threadpool_limits(1, "blas"):
        rich, trials = learn_rich(tunes, melodies, -np.log2(transitions))
    unwords, antipatterns = rare_words(melodies, test)
    names = [str(symbol) for symbol in melodies.alphabet]
    written = melodies.by_tune(np.arange(len(melodies.notes)))
    titles = tuple(tune.title for tune in tunes)
    modes = sorted({key.mode for key in keys if key})
    within = f" in {modes[0] if len(modes) == 1 else f'{len(modes)} modes'}" if modes else ""
    style = Style(
        name=f"learned from {len(tunes)} tune{'s' * (len(tunes) > 1)}{within}",
        alphabet=melodies.alphabet,
        transitions=transitions,
        mean_xe=float(held_out.mean()),
        unwords=unwords,
        antipatterns=antipatterns,
        key=key,
        objective="TYu",
        template=_typical_form(tunes),
        counts=counts,
        fingerprints=frozenset(fingerprint(tuple(map(names.__getitem__, w))) for w in written),
        max_copy=copy_limit(melodies, transitions),
        corpus=Corpus(melodies.alphabet, titles, tuple(melodies.by_tune(melodies.played))),
        rich=rich,
    )
    return Learned(style, tuple(held_out.tolist()), trials)


def _alphabet(tunes: Sequence[Tune], key: Key | None, stated: Word | None) -> Word:
    def height(symbol: Symbol) -> tuple[bool, int, int, str]:
        if key and isinstance(symbol, Degree):
            return False, key.pitch(symbol).midi, symbol.step, ""
        return (False, symbol, 0, "") if isinstance(symbol, int) else (True, 0, 0, str(symbol))

    used = sorted(set(chain.from_iterable(tune.notes for tune in tunes)), key=height)
    alphabet = stated or tuple(used)
    limits.ALPHABET.check(len(alphabet), "The tunes together")
    if stray := [symbol for symbol in used if symbol not in alphabet]:
        raise InputError(f"The tunes use {spelled(stray)}, which the alphabet lacks. Add them.")
    return alphabet


def _counted(melodies: Melodies) -> tuple[Ints, Floats]:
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
    # `smoothed`, for just the cells that each tune uses.
    bits = np.log2(leaving + 1) - np.log2(counts[a, b] - left_out + 1 / size)
    return counts, np.bincount(tune, own * bits) / np.bincount(tune, own)


def _typical_form(tunes: Sequence[Tune]) -> Template:
    """The form and rhythm of a tune with the commonest metre and repeats, of middling length."""
    kinds: dict[object, list[Tune]] = {}
    for tune in tunes:
        repeats = tuple(section.times for section in tune.form.pattern.sections)
        kinds.setdefault((tune.rhythm[0].metre, repeats), []).append(tune)
    commonest = max(kinds.values(), key=len)
    length = median_low(len(tune.notes) for tune in commonest)
    typical = next(tune for tune in commonest if len(tune.notes) == length)
    return evolve(template_of(typical), title="a typical tune", key=None, melody=None, pins=())
