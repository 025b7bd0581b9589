"""A style: the first-order Markov model of a corpus, with its unwords."""

import hashlib
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from attrs import converters, evolve, field, frozen

from bagana.core import limits
from bagana.core.arrays import Floats, Ints, content, floats, ints
from bagana.core.corpus import Corpus
from bagana.core.errors import InputError
from bagana.core.music.form import Form
from bagana.core.music.pitch import Key
from bagana.core.music.symbols import Symbol, Tuning, Word, spelled
from bagana.core.music.template import Template
from bagana.core.rich import RichModel


@frozen
class RareWord:
    """An unword or an antipattern. `p_value` is the chance of so few occurrences, if known."""

    notes: Word
    observed: int = 0
    expected: float | None = None
    p_value: float | None = None


def smoothed(counts: Ints) -> Floats:
    """Transition probabilities with one imagined transition a row, spread evenly (Perks)."""
    return floats((counts + 1 / counts.shape[-1]) / (counts.sum(axis=-1, keepdims=True) + 1))


def fingerprint(notes: Word) -> str:
    """Recognises a written melody without holding it."""
    return hashlib.blake2s(spelled(notes).encode(), digest_size=8).hexdigest()


def _optional_content(array: Ints | None) -> object:
    return None if array is None else content(array)


@frozen(cache_hash=True)
class Style:
    """What was learned from a corpus, without its melodies.

    `alphabet` runs low to high and orders the rows and columns of `transitions`. `mean_xe` is the
    paper's E. A pitched style has a `key`, used when a template has none; any other has `tunings`,
    the default first. A trained style keeps its raw `counts` and its tunes' `fingerprints`, to
    leave a template out. `corpus` is the companion file's melodies, if at hand, and `max_copy` the
    longest passage that a new piece may share with one of them. `rich` is the model that the
    objective TY composes from.
    """

    name: str
    alphabet: Word
    transitions: Floats = field(converter=floats, eq=content, repr=False)
    mean_xe: float
    unwords: tuple[RareWord, ...] = field(default=(), repr=False)
    antipatterns: tuple[RareWord, ...] = field(default=(), repr=False)
    key: Key | None = None
    tunings: tuple[Tuning, ...] = field(default=(), repr=False)
    objective: str = "DIu"
    template: str | Template | None = field(default=None, repr=False)
    counts: Ints | None = field(
        default=None, converter=converters.optional(ints), eq=_optional_content, repr=False
    )
    fingerprints: frozenset[str] = field(default=frozenset(), repr=False)
    max_copy: int | None = None
    corpus: Corpus | None = field(default=None, repr=False)
    credit: str = field(default="", repr=False)
    rich: RichModel | None = field(default=None, repr=False)

    def __attrs_post_init__(self) -> None:
        size = len(self.alphabet)
        limits.ALPHABET.check(size)
        if not size or len(self.places) < size:
            raise InputError("A style's alphabet needs at least one symbol, and each only once.")
        for matrix in (self.transitions, self.counts):
            if matrix is not None and (matrix.shape != (size, size) or not (matrix >= 0).all()):
                raise InputError(f"The transitions must be {size} rows of {size}, none negative.")
        if not (self.transitions <= 1).all() or not 0 <= self.mean_xe < np.inf:
            raise InputError("Probabilities must be at most 1, and E finite and not negative.")
        for word in (*self.unwords, *self.antipatterns):
            limits.WORD_NOTES.check(len(word.notes))
            if not word.notes or not self.places.keys() >= set(word.notes):
                raise InputError(f"The word {spelled(word.notes)!r} is not in the alphabet.")

    @cached_property
    def places(self) -> dict[Symbol, int]:
        """Each symbol's place in the alphabet."""
        return {symbol: i for i, symbol in enumerate(self.alphabet)}

    @cached_property
    def unword_notes(self) -> frozenset[Word]:
        return frozenset(word.notes for word in self.unwords)

    @cached_property
    def antipattern_notes(self) -> frozenset[Word]:
        return frozenset(word.notes for word in self.antipatterns)

    @cached_property
    def information(self) -> Floats:
        """Eq. 5 for every transition, in bits: infinite where the probability is zero."""
        with np.errstate(divide="ignore"):
            return floats(0.0 - np.log2(self.transitions))

    def including(self, notes: Iterable[Symbol]) -> "Style":
        """This style, widened to symbols that training never saw.

        They go at the alphabet's end, with the probability of any transition never counted.
        Every other probability stays as it is.
        """
        new = tuple(note for note in dict.fromkeys(notes) if note not in self.places)
        if not new:
            return self
        size = len(self.alphabet)
        transitions = np.pad(self.transitions, (0, len(new)))
        counts = None if self.counts is None else np.pad(self.counts, (0, len(new)))
        if counts is not None:
            unseen = np.broadcast_to(1 / size / (counts.sum(axis=1) + 1)[:, None], counts.shape)
            transitions[size:], transitions[:, size:] = unseen[size:], unseen[:, size:]
        return evolve(self, alphabet=self.alphabet + new, transitions=transitions, counts=counts)

    def without(self, melody: Word, form: Form) -> "Style":
        """The model trained without this melody, if it was in the corpus (section 3.4)."""
        if self.counts is None or fingerprint(melody) not in self.fingerprints:
            return self
        counts = self.counts.copy()
        for a, b in form.expansion(1):
            counts[self.places[melody[a]], self.places[melody[b]]] -= 1
        counts = np.maximum(counts, 0)
        return evolve(self, counts=counts, transitions=smoothed(counts))
