"""Tests a style that is about to be shared: which of its own tunes would it give away?

A tune's *cost* is how much someone must still guess to draw half of it from the style, in bits a
note. It is worked out from the style's own chances, so no seed is luckier than the test. Any style
expects its own tunes, but it offers unasked only what several of them repeat. So the cost is
discounted by the tune's *support*: how much of it the second most similar tune has.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import inf

import numpy as np
from attrs import frozen

from bagana.core.arrays import Bools, Floats
from bagana.core.music.symbols import Word
from bagana.models.corpus.corpus import Corpus
from bagana.models.corpus.likeness import Likenesses
from bagana.models.form.fit import form_bits
from bagana.models.form.sample import AnalysedTune
from bagana.models.harmony.crf import chord_bits
from bagana.models.melody.expectation import chances_and_bits
from bagana.models.melody.model import Critic, MelodyModel
from bagana.models.melody.planned import Knows, PlannedTune
from bagana.models.melody.rhythm_grid import rhythm_choices
from bagana.models.style import Style
from bagana.models.viewpoints.definitions import PITCH, RHYTHM

# A tune is given away if its discounted cost is under this. Both numbers were set on children's
# songs, jigs and finger songs, and `style_variants` tries them on other tunes.
_SAFE_BITS, _SAFE_BITS_OF_SYMBOLS = 0.16, 0.33
# With no ceiling, three takes of one tune would count as a leak in the largest of styles.
_MOST_SUPPORT = 0.75
# Someone who is after a tune takes the likeliest notes: their chances are raised to this power.
_SHARPNESS = 3
# A tune with this much support comes out in forms near its own too, so its own costs little.
_SUPPORT_FOR_FORM, _MOST_FORM_BITS = 0.55, 8.0
# Only the tunes with the most support are costed, so a large corpus takes no longer.
_MOST_COSTED = 40
# A look-alike of a tune has this much of it at least, and this share of its support.
_LEAST_ALIKE, _OF_SUPPORT = 0.35, 0.75
# A large family has this much support, and is this share of the tunes.
_FAMILY_SUPPORT, _FAMILY_SHARE = 0.6, 1 / 15


@frozen
class Leak:
    """A tune that a style gives away, and the learned tunes that are like it, by their numbers."""

    tune: int
    lookalikes: tuple[int, ...]


def leaks_of(
    shared: Style,
    corpus: Corpus,
    is_learned: Bools,
    tested: Sequence[int],
    settings: Callable[[int], Iterable[AnalysedTune]],
) -> list[Leak]:
    """The `tested` melodies of the corpus that a style gives away, the cheapest first.

    `settings` gives a melody with its form and rhythm, or with each that it might have.
    """
    among, in_sample = Likenesses.of(corpus, tested), is_learned[list(tested)]
    support = {number: _support(among.to(i) * in_sample) for i, number in enumerate(tested)}
    safe = _SAFE_BITS if corpus.is_pitched else _SAFE_BITS_OF_SYMBOLS
    found = {}
    for number in sorted(support, key=lambda n: -support[n])[:_MOST_COSTED]:
        costs = [_cost(shared, each, corpus.alphabet, support[number]) for each in settings(number)]
        cost = min([*costs, _chain_cost(shared, corpus, number)])
        if cost * (1 - min(support[number], _MOST_SUPPORT)) < safe:
            found[number] = cost
    return list(_with_lookalikes(found, support, corpus, is_learned)) if found else []


def has_large_family(corpus: Corpus, tested: Sequence[int]) -> bool:
    """Whether so many melodies are so much alike that a style is likely to know them by heart."""
    for shares in map(Likenesses.of(corpus, tested).to, range(len(tested))):
        if (support := _support(shares)) >= _FAMILY_SUPPORT:
            members = 1 + np.count_nonzero(shares >= _least_alike(support))
            if members >= _FAMILY_SHARE * len(tested):
                return True
    return False


def _support(shares: Floats) -> float:
    return float(np.sort(shares)[-2:][0])


def _least_alike(support: float) -> float:
    return max(_LEAST_ALIKE, _OF_SUPPORT * support)


def _with_lookalikes(
    costs: Mapping[int, float], support: Mapping[int, float], corpus: Corpus, is_learned: Bools
) -> Iterator[Leak]:
    every = Likenesses.of(corpus, range(len(corpus.melodies)))
    for number in sorted(costs, key=costs.__getitem__):
        others = np.flatnonzero(every.to(number) * is_learned >= _least_alike(support[number]))
        # A tune that was not learned, and is like none that was, is merely a likely one.
        if is_learned[number] or len(others):
            yield Leak(number, tuple(others.tolist()))


def _chain_cost(style: Style, corpus: Corpus, number: int) -> float:
    """The mean bits of a melody's transitions, under the chain that expects them most."""
    notes = [corpus.alphabet[i] for i in corpus.melodies[number] if i < len(corpus.alphabet)]
    pairs = list(pairwise(notes))
    costs = (
        sum(chain.information[chain.places[a], chain.places[b]] for a, b in pairs) / len(pairs)
        for chain in style.chains
        if pairs and chain.places.keys() >= set(notes)
    )
    return float(min(costs, default=inf))


def _cost(style: Style, each: AnalysedTune, alphabet: Word, support: float) -> float:
    """The bits a note of a tune's form, rhythm and pitches; or of its chords alone, if fewer."""
    tune = each.tune
    chords = chord_bits(tune, tune.key, style.harmony) if style.harmony and tune.key else inf
    if not style.model:
        return chords
    form = form_bits(style.forms, each.bar_form, len(tune.notes)) if style.forms else inf
    if support >= _SUPPORT_FOR_FORM:
        form = min(form, _MOST_FORM_BITS)
    pitches = _pitch_bits(style.model, style.critic, each, alphabet)
    frame = form + _rhythm_bits(style.model, each)
    half = (len(pitches) + 1) // 2
    cheapest_half = np.convolve(pitches, np.ones(half), "valid").min()
    return min(float(frame / len(pitches) + cheapest_half / half), chords)


def _rhythm_bits(model: MelodyModel, each: AnalysedTune) -> float:
    gaps = rhythm_choices(each.bar_form, each.tune.rhythm).only(slice(0, None, 2))
    return float(chances_and_bits(RHYTHM, model.rhythm.planned, gaps)[1][gaps.chosen >= 0].sum())


def _pitch_bits(
    model: MelodyModel, critic: Critic | None, each: AnalysedTune, alphabet: Word
) -> Floats:
    """The bits of each free note, given the tune's rough sketch and the critic's help."""
    choices = PlannedTune(each, alphabet, model.symbols).choices(Knows.ROUGH_SKETCH)
    tables = model.pitch.planned + (critic.tables if critic else ())
    odds = chances_and_bits(PITCH, tables, choices)[0] ** _SHARPNESS
    bits: Floats = np.log2(odds.sum(axis=1) / odds[np.arange(len(odds)), choices.chosen])
    return bits
