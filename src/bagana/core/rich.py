"""The rich model: the chance of a note, given up to two notes before it and the rhythm.

It multiplies several views of a melody, each of which predicts the note, its degree in any octave,
or the interval to it. A view is a chain of levels, each given one thing more than its parent and
backing off to it (Witten-Bell). A level's evidence is log2 of its probability over its parent's.
A note's chance is 2 to the weighted sum of all evidence, rescaled to sum to 1 over the alphabet.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from attrs import field, frozen

from bagana.core.arrays import Floats, Ints, content, floats, ints
from bagana.core.context import CONTEXT, contexts
from bagana.core.music.form import Form
from bagana.core.music.pitch import Degree
from bagana.core.music.rhythm import Rhythm
from bagana.core.music.symbols import Word
from bagana.core.traits import CorpusProfile, heard_runs, steps_of

# What a level predicts, then what it is given. Its parent is the same less the last name.
Names: TypeAlias = tuple[str, ...]
Columns: TypeAlias = Mapping[str, Ints]

_VIEWS: tuple[Names, ...] = (
    ("note", "last note", "note before last"),
    ("note", "last note", "place in bar", "bar of phrase"),
    ("note", "quarter of tune", "notes from start"),
    ("degree", "beat", "bar of phrase", "place in bar"),
    ("degree", "notes to end", "quarter of tune"),
    ("interval", "last interval", "last degree", "beat"),
    ("interval", "last interval", "beat", "length"),
    ("interval", "beat", "last degree", "bars to end"),
    ("interval", "length", "length before", "length after", "beat"),
    ("interval", "place in bar", "bar of phrase", "last degree"),
    ("interval", "notes to end", "last degree"),
)
LEVELS = tuple(dict.fromkeys(view[:end] for view in _VIEWS for end in range(1, len(view) + 1)))
# These two are a first-order chain. Every model starts with them.
FIRST_ORDER = LEVELS[:2]
TWO_BACK = ("note before last", "last interval")
NO_NOTE = -1
_DEGREES = 21  # Seven steps, each flat, plain or sharp.
_WIDEST = 9
# A parent counts as this many notes for each outcome that its child has seen.
_CAUTION = 3
# Far past what training gives; it keeps the odds finite whatever weights a file holds.
_MOST_EVIDENCE = 80


def shape_of(names: Names, symbols: int) -> tuple[int, ...]:
    """The shape of a level's counts: an axis for each thing given, then one for the prediction.

    A pitch's axis ends with a place for no note, and a note's has one for symbols never seen.
    """
    sizes = {"note": symbols + 2, "degree": _DEGREES + 1, "interval": 2 * _WIDEST + 2}
    sizes |= {f"last {name}": size for name, size in sizes.items()}
    sizes |= {"note before last": sizes["note"], **CONTEXT}
    return tuple(sizes[name] for name in (*names[1:], names[0]))


@frozen(eq=False)
class Codes:
    """Turns places in an alphabet, or `NO_NOTE`, into what the levels predict and are given."""

    notes: Ints
    degrees: Ints
    intervals: Ints

    @classmethod
    def of(cls, alphabet: Word, trained: int) -> Self:
        """For an alphabet of which training saw the first `trained` symbols."""
        steps = steps_of(alphabet)
        degrees = [
            s.step % 7 + 7 * (np.sign(s.alter) % 3) if isinstance(s, Degree) else i % _DEGREES
            for i, s in enumerate(alphabet)
        ]
        intervals = np.clip(steps - steps[:, None], -_WIDEST, _WIDEST) + _WIDEST
        return cls(
            np.append(np.minimum(np.arange(len(alphabet)), trained), trained + 1),
            np.append(degrees, _DEGREES),
            np.pad(intervals, (0, 1), constant_values=2 * _WIDEST + 1),
        )

    def given(self, before_last: Ints, last: Ints) -> dict[str, Ints]:
        return {
            "last note": self.notes[last],
            "last degree": self.degrees[last],
            "note before last": self.notes[before_last],
            "last interval": self.intervals[before_last, last],
        }

    def predicted(self, last: Ints, note: Ints) -> dict[str, Ints]:
        return {
            "note": self.notes[note],
            "degree": self.degrees[note],
            "interval": self.intervals[last, note],
        }


def backed_off(counts: Ints, parent: Floats) -> Floats:
    """Each row's probabilities; a row with no counts has its parent's."""
    imagined = _CAUTION * np.maximum(np.count_nonzero(counts, axis=-1, keepdims=True), 1)
    chances: Floats = (counts + imagined * parent) / (counts.sum(axis=-1, keepdims=True) + imagined)
    return chances


@frozen
class Level:
    """One table of counts, and how much its evidence weighs."""

    names: Names
    weight: float
    counts: Ints = field(converter=ints, eq=content, repr=False)


@frozen(cache_hash=True)
class RichModel:
    """Levels, parents first, over the first `symbols` symbols of a style's alphabet."""

    symbols: int
    levels: tuple[Level, ...] = field(repr=False)
    habits: CorpusProfile = field(repr=False)

    @cached_property
    def views(self) -> dict[Names, Floats]:
        """All the weighted evidence, summed into one table for each level that has no child."""
        chances: dict[Names, Floats] = {}
        views: dict[Names, Floats] = {}
        for level in self.levels:
            parent, outcomes = level.names[:-1], level.counts.shape[-1]
            before = chances[parent][..., None, :] if parent else np.full(outcomes, 1 / outcomes)
            chances[level.names] = backed_off(level.counts, before)
            evidence = level.weight * np.log2(chances[level.names] / before)
            if parent in views:
                evidence += views.pop(parent)[..., None, :]
            views[level.names] = floats(evidence.clip(-_MOST_EVIDENCE, _MOST_EVIDENCE))
        return views

    def opening(self, codes: Codes) -> Floats:
        """Each symbol's bits as a tune's first note: the weights are for notes that follow one."""
        alone, after = (level.counts for level in self.levels[:2])
        chances = backed_off(after[NO_NOTE], backed_off(alone, floats(1 / len(alone))))
        found = chances[codes.notes[:NO_NOTE]]
        return floats(np.log2(found.sum() / found))

    def evidence(self, names: Names, columns: Columns) -> Floats:
        """One view's evidence, for columns that broadcast together."""
        found: Floats = self.views[names][tuple(columns[n] for n in (*names[1:], names[0]))]
        return found

    def bits(self, alphabet: Word, form: Form, rhythm: Rhythm, notes: Word) -> Floats:
        """Each written note's information when first heard, given the rhythm and the past."""
        codes, known = Codes.of(alphabet, self.symbols), {s: i for i, s in enumerate(alphabet)}
        heard = heard_runs(ints(form.played), np.zeros(len(notes), np.int64))
        before_last, last, note = ints([*map(known.__getitem__, notes), NO_NOTE])[heard].T
        given = contexts([(form, rhythm)]) | codes.given(before_last, last)
        columns = {name: column[:, None] for name, column in given.items()}
        columns |= codes.predicted(last[:, None], np.arange(len(alphabet)))
        total = np.zeros((len(notes), len(alphabet)))
        for names in self.views:
            total += self.evidence(names, columns)
        total[form.played[0]] = -self.opening(codes)
        return floats(np.log2(np.exp2(total).sum(axis=1)) - total[np.arange(len(notes)), note])
