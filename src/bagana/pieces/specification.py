"""A specification: everything that a piece is asked to be, before any solver sees it."""

import math
from enum import Enum
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from attrs import Factory, evolve, field, frozen

from bagana.core import limits
from bagana.core.arrays import Floats, floats
from bagana.core.errors import InputError
from bagana.core.form.form import Window
from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.symbols import Symbol, Tuning, Word
from bagana.core.problem.custom import AnyMetric, Note, Rule
from bagana.core.problem.objective import Objective
from bagana.core.song.poem import Poem
from bagana.core.tunes.chords import ChordChange
from bagana.core.tunes.template import Pin, Template
from bagana.models.corpus.corpus import Corpus
from bagana.models.listener import FirstOrder, Listener
from bagana.models.style import Style


class Drawing(Enum):
    """Which of a style's models a piece's notes come from."""

    CHAIN = "the first-order chain, by search"
    SAMPLED = "the first-order chain, by chance"
    LEARNED = "the learned model, note by note"


class Span(NamedTuple):
    """From the least to the most, both included."""

    least: float = 0.0
    most: float = math.inf

    def within(self, other: "Span") -> "Span":
        return Span(max(self.least, other.least), min(self.most, other.most))


MOVES = {"step": Span(1, 2), "leap": Span(3)}


class Bound(NamedTuple):
    """A note's information and the entropy before it, in bits, and the `move` to it, in semitones.

    `is_named` says that the user gave its place, and not only `all` or `rest`.
    """

    information: Span = Span()
    entropy: Span = Span()
    move: Span = Span()
    is_named: bool = False


UNBOUNDED = Bound()


@frozen
class Constraints:
    """Hard constraints, beside the template's pins.

    `max_leap` is in semitones. `max_copy` is the longest passage that a piece may share with the
    corpus or the template, in any key; pinned notes do not count toward it. The written notes
    in `changed` must differ from the template's melody. `bounds` has one for each written note.
    The written notes in `kept` are the user's own, and are bound only where they meet new ones.
    """

    lowest: Pitch | None = None
    highest: Pitch | None = None
    max_leap: int | None = None
    allowed: Word | None = None
    forbidden: tuple[Word, ...] = ()
    max_copy: int | None = None
    rules: tuple[Rule, ...] = ()
    changed: tuple[int, ...] = ()
    kept: frozenset[int] = field(default=frozenset(), repr=False)
    bounds: tuple[Bound, ...] = field(default=(), repr=False)

    def __attrs_post_init__(self) -> None:
        if self.max_leap is not None and self.max_leap < 0:
            raise InputError(f"The largest leap is {self.max_leap}. Give 0 or more semitones.")
        if self.max_copy is not None and self.max_copy < 1:
            raise InputError(f"The longest copied passage is {self.max_copy}. Give 1 or more.")
        if not all(self.forbidden):
            raise InputError("A forbidden word needs at least one note.")
        limits.WORD_NOTES.check(max([self.max_copy or 0, *map(len, self.forbidden)]))

    def admits(self, symbol: Symbol, pitch: Pitch) -> bool:
        """Whether a note is within the range and among the allowed ones."""
        return (
            (self.lowest is None or self.lowest.midi <= pitch.midi)
            and (self.highest is None or pitch.midi <= self.highest.midi)
            and (self.allowed is None or symbol in self.allowed)
        )


def key_of(style: Style, template: Template | None) -> Key | None:
    """The key that a pitched style's symbols are degrees of; None for any other style."""
    return style.key and Key(((template and template.key) or style.key).tonic, style.key.mode)


_in_key = lru_cache(maxsize=64)(Tuning.of_key)


def default_tuning(style: Style, template: Template | None) -> Tuning:
    """How the style's symbols sound in a template, unless the user says otherwise."""
    if key := key_of(style, template):
        return _in_key(key, style.alphabet)
    return style.tunings[0] if style.tunings else Tuning.of_white_keys(style.alphabet)


def _identity(style: Style) -> tuple[str, Key | None]:
    return style.digest, style.key


@frozen(cache_hash=True)
class Specification:
    """A style, a template, an objective and constraints. All symbols are the style's own.

    `mode` is the piece's, which may be one that the style lacks: a minor third is then the degree
    3b of a major style. `learned` is the style's learned model, if it has one. With `finds_chords`
    the finished piece is given chords, after any `opening_chords`; and then the voices that
    `arrange` names. With `has_new_chords` the template's chords are not its melody's own.
    With a `probe`, it is given a control that differs in that written note.
    `arguments` ask for all this on the command line.
    """

    style: Style = field(eq=_identity)
    template: Template
    objective: Objective = field(
        default=Factory(lambda self: Objective.parse(self.style.objective), takes_self=True)
    )
    constraints: Constraints = Constraints()
    metrics: tuple[AnyMetric, ...] = ()
    tuning: Tuning = field(
        default=Factory(lambda self: default_tuning(self.style, self.template), takes_self=True),
        repr=False,
    )
    mode: str | None = None
    title: str | None = None
    finds_chords: bool = False
    arrange: str | None = None
    probe: int | None = None
    has_new_chords: bool = False
    opening_chords: tuple[ChordChange, ...] = field(default=(), repr=False)
    poem: Poem | None = field(default=None, repr=False)
    drawing: Drawing = Drawing.CHAIN
    learned: Listener | None = field(default=None, eq=False, repr=False)
    arguments: str = field(default="", eq=False, repr=False)

    @cached_property
    def shareable(self) -> "Specification":
        """An equal specification, less what could give the corpus's tunes away."""
        return evolve(self, style=self.style.shareable(models=False), learned=None)

    @property
    def key(self) -> Key | None:
        return key_of(self.style, self.template)

    @property
    def own_key(self) -> Key | None:
        """The piece's key, whose mode the style may lack."""
        return self.key and Key(self.key.tonic, self.mode or self.key.mode)

    @property
    def listener(self) -> Listener | FirstOrder:
        """The model whose surprises are shown: the learned one, or else the chain."""
        return self.learned or FirstOrder(self.style, self.key)

    @cached_property
    def pinned(self) -> dict[int, Pin]:
        """The free notes that are fixed, each with a pin that fixes it."""
        return {self.template.form.sources[pin.note][0]: pin for pin in self.template.pins}

    @cached_property
    def kept(self) -> frozenset[int]:
        """The free notes that are the user's own, which the constraints do not bind."""
        return frozenset(self.template.form.sources[note][0] for note in self.constraints.kept)

    @cached_property
    def bounds(self) -> tuple[Bound, ...]:
        """The bounds on surprise, less those on a kept note that was not named."""
        pairs = zip(self.constraints.bounds, self.template.form.sources, strict=False)
        return tuple(
            b if b.is_named or free not in self.kept else UNBOUNDED for b, (free, _) in pairs
        )

    @cached_property
    def unpinned(self) -> tuple[int, ...]:
        """The free notes that no pin fixes."""
        return tuple(sorted(set(range(self.template.form.free_count)) - self.pinned.keys()))

    @cached_property
    def too_long_to_copy(self) -> tuple[Window, ...]:
        """The shortest passages of played notes with more unpinned notes than may be copied."""
        form, most = self.template.form, self.constraints.max_copy
        if most is None:
            return ()
        open_ = [
            i for i, note in enumerate(form.played) if form.sources[note][0] not in self.pinned
        ]
        ends = zip(open_, open_[most:], strict=False)
        return tuple(dict.fromkeys(form.played[first : last + 1] for first, last in ends))

    @cached_property
    def notes(self) -> dict[Symbol, Note]:
        """Each symbol of the alphabet with its pitch."""
        return {s: Note(s, self.tuning.pitches[s]) for s in self.style.alphabet}

    @cached_property
    def finite_information(self) -> Floats:
        """Each transition's bits, with 0 for the impossible ones, which a fault counts instead."""
        return floats(np.where(self.style.transitions > 0, self.style.information, 0.0))

    @cached_property
    def contour_style(self) -> Style:
        """The style that scores both the template's contour and a piece's, so that they compare."""
        melody = self.template.melody or ()
        return self.style.without(melody, self.template.form).including(melody)

    @cached_property
    def sources(self) -> tuple[Corpus, ...]:
        """The melodies that a piece could be said to copy: the template's, then the corpus."""
        corpus, melody = self.style.corpus, self.template.melody
        if not melody:
            return (corpus,) if corpus else ()
        played = [melody[note] for note in self.template.form.played]
        own = Corpus.of(tuple(dict.fromkeys(melody)), [(self.template.title, played)], self.key)
        return (own, corpus) if corpus else (own,)
