"""TY: how far a piece lies outside the range of its style's tunes, in a few broad traits.

Each trait is a mean over the form's expansion. TY is the sum of their distances outside their
intervals, each in units of the trait's spread from note to note. A typical piece scores 0.
"""

from collections.abc import Iterator
from itertools import chain
from math import fsum, sqrt

import numpy as np

from bagana.core.arrays import Floats
from bagana.core.music.symbols import Word
from bagana.core.problem.slots import Slots
from bagana.core.problem.terms import IntervalPenalty
from bagana.models.melody.ranges import TRAITS, trait_tables
from bagana.pieces.specification import Specification

LEARNED_METRICS = ("TY", "bits")
# About how much each trait varies from note to note.
_SPREADS = {"stride": 1.0, "flow": 0.5, "accidentals": 0.2, "surprise": 1.5}
# The interval of the first-order surprise, as shares of the style's E.
_SURPRISE = (0.7, 1.3)
# A mean over few notes varies more, so each interval is widened by this many standard errors.
_SLACK = 1.5
_NEGLIGIBLE = 1e-6
# Too little of each trait, and too much.
_ODDITIES = {
    "stride": ("moves in smaller steps", "leaps more"),
    "flow": ("changes direction more often", "runs on longer in one direction"),
    "accidentals": ("has fewer accidentals", "has more accidentals"),
    "surprise": ("is more predictable", "takes more unexpected turns"),
}


def _trait_ranges(spec: Specification) -> Iterator[tuple[str, Floats, float, float]]:
    """Each trait's name, its table, and the ends of its interval."""
    style, form = spec.style, spec.template.form
    assert style.model
    tables = (*trait_tables(style.alphabet), spec.finite_information)
    ranges = (*style.model.ranges, tuple(share * style.mean_xe for share in _SURPRISE))
    for name, table, (low, high) in zip((*TRAITS, "surprise"), tables, ranges, strict=True):
        if form.expansion(table.ndim - 1):
            slack = _SLACK * _SPREADS[name] / sqrt(form.free_count)
            yield name, table, low - slack, high + slack


def typical_terms(spec: Specification, slots: Slots) -> Iterator[IntervalPenalty]:
    """The terms whose sum is TY."""
    for name, table, low, high in _trait_ranges(spec):
        mean = slots.table(name, table, mean=True)
        yield IntervalPenalty(name, mean, low, high, 1 / _SPREADS[name])


def _excesses(spec: Specification, notes: Word) -> Iterator[tuple[str, float]]:
    """How far each trait lies above its interval, or below it if negative."""
    places = np.array([spec.style.places[note] for note in notes])
    for name, table, low, high in _trait_ranges(spec):
        expansion = spec.template.form.expansion(table.ndim - 1)
        windows = np.fromiter(chain.from_iterable(expansion), np.int64).reshape(-1, table.ndim)
        mean = table[tuple(places[windows].T)].mean()
        yield name, (mean - min(max(mean, low), high)) / _SPREADS[name]


def typicality(spec: Specification, notes: Word) -> float:
    """TY of a piece's written notes."""
    return fsum(abs(excess) for _, excess in _excesses(spec, notes))


def oddity(spec: Specification, notes: Word) -> str | None:
    """What adds to TY, in a musician's words. None for a typical piece."""
    excesses = _excesses(spec, notes)
    odd = (_ODDITIES[name][int(by > 0)] for name, by in excesses if abs(by) > _NEGLIGIBLE)
    return " and ".join(odd) or None
