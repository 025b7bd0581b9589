"""A style: a corpus's first-order Markov chain and unwords in each mode, and its other models."""

import hashlib
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from attrs import evolve, field, frozen

from bagana.core.arrays import Floats, Ints
from bagana.core.digest import digest
from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.music.pitch import Degree, Key
from bagana.core.music.rhythm import Metre, plain_rhythm
from bagana.core.music.symbols import Symbol, Tuning, Word, spelled
from bagana.core.tunes.template import Template
from bagana.models.chain.chain import Chain, RareWord, smoothed
from bagana.models.corpus.corpus import Corpus
from bagana.models.form.exemplar import Exemplar
from bagana.models.form.model import FormModel
from bagana.models.harmony.model import HarmonyModel
from bagana.models.melody.model import Critic, MelodyModel, Tables

_T = TypeVar("_T")


def fingerprint(notes: Word, key: Key | None) -> str:
    """A hash of a melody's written notes that is the same in every key of its mode."""
    notes_hash = hashlib.blake2s(spelled(notes).encode(), digest_size=8).hexdigest()
    return f"{key.mode}:{notes_hash}" if key else notes_hash


def commonest_first(counts: Mapping[_T, int]) -> tuple[tuple[_T, int], ...]:
    """Counts, largest first. Ties go by name, so the order of the tunes does not matter."""
    return tuple(sorted(counts.items(), key=lambda item: (-item[1], str(item[0]))))


class LeakTest(Enum):
    """Whether a style was found to give none of its tunes away. Old files' styles are `DUE`."""

    PASSED = "passed"
    FAILED = "failed"
    DUE = "due"


@frozen(cache_hash=True)
class Style:
    """What was learned from a corpus.

    Each mode has its own chain, since a degree is a different note in another mode. The first
    chain is the active one: `alphabet`, `transitions` and the like are its own. After training it
    is the commonest mode's, and `in_mode` activates another. `modes` and `metres` count the tunes.

    A pitched style has a `key`, used when a template has none; any other has `tunings`, the
    default first. `max_copy` is the longest passage that a new piece may share with a tune of the
    corpus. `model` predicts and composes notes, `forms` whole tunes' forms, and `harmony` chords.
    The `critic` tells the corpus's tunes from the composer's, and `rare_figures` add to the
    composer's weights what only one or two tunes have.

    Whatever could give a tune away is saved in the companion file: the `corpus` of melodies, their
    `fingerprints`, `exemplars` and `rare_figures`, a trained style's `template`, and any chain that
    is not among `shared_chains`.
    If that is None every chain is shared, and if it is empty nothing that was learned is.
    If the `leak_test` failed, the whole style is in the companion, and the style file holds a
    `substitute` that was learned from fewer of the tunes, or nothing.
    """

    name: str
    chains: tuple[Chain, ...]
    tunings: tuple[Tuning, ...] = field(default=(), repr=False)
    objective: str = "DIu"
    template: str | Template | None = field(default=None, repr=False)
    fingerprints: frozenset[str] = field(default=frozenset(), repr=False)
    max_copy: int | None = None
    corpus: Corpus | None = field(default=None, repr=False)
    credit: str = field(default="", repr=False)
    model: MelodyModel | None = field(default=None, repr=False)
    forms: FormModel | None = field(default=None, repr=False)
    harmony: HarmonyModel | None = field(default=None, repr=False)
    critic: Critic | None = field(default=None, repr=False, kw_only=True)
    rare_figures: Tables = field(default=(), repr=False, kw_only=True)
    exemplars: tuple[Exemplar, ...] = field(default=(), repr=False, kw_only=True)
    modes: tuple[tuple[str, int], ...] = field(default=(), repr=False)
    metres: tuple[tuple[Metre, int], ...] = field(default=(), repr=False)
    shared_chains: tuple[Chain, ...] | None = field(default=None, repr=False)
    leak_test: LeakTest = field(default=LeakTest.PASSED, eq=False, repr=False)
    substitute: "Style | None" = field(default=None, eq=False, repr=False)
    file: Path | None = field(default=None, eq=False, repr=False)
    _digest: str = field(default="", eq=False, repr=False, alias="inherited_digest")

    def __attrs_post_init__(self) -> None:
        modes = {chain.mode for chain in self.chains if chain.key}
        if len(self.chains) > 1 and len(modes) < len(self.chains):
            raise InputError("Each of a style's chains needs a key, in a mode of its own.")

    @property
    def chain(self) -> Chain:
        """The active chain."""
        return self.chains[0]

    @property
    def key(self) -> Key | None:
        return self.chains[0].key

    @property
    def alphabet(self) -> Word:
        return self.chains[0].alphabet

    @cached_property
    def places(self) -> dict[Symbol, int]:
        return self.chains[0].places

    @property
    def transitions(self) -> Floats:
        return self.chains[0].transitions

    @property
    def information(self) -> Floats:
        return self.chains[0].information

    @property
    def counts(self) -> Ints | None:
        return self.chains[0].counts

    @property
    def mean_xe(self) -> float:
        return self.chains[0].mean_xe

    @property
    def unwords(self) -> tuple[RareWord, ...]:
        return self.chains[0].unwords

    @property
    def antipatterns(self) -> tuple[RareWord, ...]:
        return self.chains[0].antipatterns

    @cached_property
    def digest(self) -> str:
        """A short hash of what was learned, the same with or without the companion file.

        A `substitute` has its own. A style derived by one of the methods below keeps its parent's.
        """
        if self._digest:
            return self._digest
        chains, models = self.shared_chains or self.chains, (self.model, self.forms, self.harmony)
        settings = self.tunings, self.objective, self.max_copy
        return digest(*chains, *models, *settings, *filter(None, [self.critic]))

    @property
    def lacks_companion(self) -> bool:
        """Whether the style was trained, and its melodies are not at hand."""
        return self.counts is not None and self.corpus is None

    @property
    def is_private(self) -> bool:
        """Whether all of this style belongs in the companion file."""
        return self.shared_chains == () or self.leak_test is LeakTest.FAILED

    @property
    def is_shareable(self) -> bool:
        """Whether its style file can be used without the companion."""
        return bool(self.substitute) or not self.is_private

    @property
    def plain_template(self) -> Template:
        """Two repeated sections in even beats, for a trained style that has no template."""
        metre = self.metres[0][0] if self.metres else Metre()
        notes = metre.beats * (3 if metre.beats <= 6 else 1) + 1
        form = Form.parse("||: A B :|| ||: C B :||", dict.fromkeys("ABC", notes))
        stand_in = "The form and the rhythm are plain stand-ins, and not the style's own."
        return Template("a plain form", form, plain_rhythm([notes] * 4, metre), stand_in=stand_in)

    @cached_property
    def _in_modes(self) -> dict[str, "Style"]:
        return {}

    def in_mode(self, mode: str) -> "Style":
        r"""This style with one mode's chain active, or the nearest mode's that it has.

        >>> _ = Path("two.abc").write_text("X:1\nK:D\nDEFG AFED|\n\nX:2\nK:Edor\nEGBc dBGE|")
        >>> bagana.train("two.abc").style.in_mode("dorian").key.mode
        'dorian'
        """
        if mode not in self._in_modes:
            nearest = min(self.chains, key=lambda chain: _modes_apart(chain.key, mode))
            if nearest is self.chain:
                return self
            others = (chain for chain in self.chains if chain is not nearest)
            self._in_modes[mode] = self._derived(chains=(nearest, *others))
        return self._in_modes[mode]

    def shareable(self, models: bool = True) -> "Style":
        """This style as its file alone holds it: with nothing that could give a tune away.

        Without `models` only the active chain is kept, which is small. If that is not shared, a
        uniform chain on the same alphabet and key stands in for it.

        >>> style = bagana.train(bagana.sample(count=3, seed=1)).style
        >>> style.corpus is None, style.shareable().corpus is None
        (False, True)
        """
        if self.counts is None:
            return evolve(self, file=None)
        if models and self.substitute:
            return self.substitute.with_settings_of(self)
        chains = self.chains if self.shared_chains is None else self.shared_chains
        if self.is_private:
            chains = self.substitute.chains if self.substitute else ()
        template = self.template if isinstance(self.template, str) else self.plain_template
        style = self._derived(
            corpus=None,
            fingerprints=frozenset(),
            exemplars=(),
            rare_figures=(),
            template=template,
            shared_chains=None,
            file=None,
        )
        if self.is_private:
            style = evolve(style, leak_test=LeakTest.PASSED, substitute=None)
        if models and chains:
            return evolve(style, chains=chains)
        zeros = np.zeros_like(self.counts)
        uniform = Chain(
            key=self.key,
            alphabet=self.alphabet,
            transitions=smoothed(zeros),
            counts=zeros,
            mean_xe=0.0,
        )
        active = next((chain for chain in chains if chain.mode == self.chain.mode), uniform)
        chains = (active.including(self.alphabet),)
        return evolve(style, chains=chains, model=None, forms=None, harmony=None, critic=None)

    def with_settings_of(self, other: "Style") -> "Style":
        """This style with another's name and defaults, which a user may edit in its file."""
        names = ("name", "credit", "tunings", "objective", "max_copy")
        return evolve(self, **{name: getattr(other, name) for name in names})

    def including(self, notes: Iterable[Symbol]) -> "Style":
        """This style with the active chain widened to symbols that training never saw."""
        return self._with_active(self.chain.including(notes))

    def without(self, melody: Word, form: Form) -> "Style":
        """This style with a melody of its corpus left out of the active chain (section 3.4)."""
        if not self.fingerprints or fingerprint(melody, self.key) not in self.fingerprints:
            return self
        return self._with_active(self.chain.without(melody, form))

    def _with_active(self, chain: Chain) -> "Style":
        return self if chain is self.chain else self._derived(chains=(chain, *self.chains[1:]))

    def _derived(self, **changes: Any) -> "Style":
        return evolve(self, inherited_digest=self.digest, **changes)


def _modes_apart(key: Key | None, mode: str) -> tuple[bool, int]:
    """A sort key: first whether the modes' thirds differ, then how many of their degrees do."""
    if key is None:
        return False, 0
    other = Key(key.tonic, mode)
    return key.pitch(Degree(2)) != other.pitch(Degree(2)), abs(key.fifths - other.fifths)
