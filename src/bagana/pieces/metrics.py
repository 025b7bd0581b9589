"""The plain scorer: each metric straight from its definition (section 3).

It reads none of the solvers' terms, and every result passes through it before anyone sees it.
`notes` are always a piece's written notes, and every count runs over the form's expansion.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache
from numbers import Real

import numpy as np
from attrs import frozen

from bagana.core.errors import InputError
from bagana.core.form.form import Form, Window
from bagana.core.music.symbols import Word
from bagana.core.problem.custom import AnyMetric, Note, PieceMetric, notes_taken
from bagana.models.style import Style
from bagana.pieces.specification import Specification
from bagana.pieces.typical import typicality

SAME_BITS = 1e-9
METRIC_NAMES = ("XE", "DI", "DE", "unwords", "contour", "antipatterns", "similarity", "cover")


@frozen
class Metrics:
    """Every metric of one piece. None marks one that the piece does not have.

    `xe` and `de` are infinite if `impossible`, the number of transitions of probability zero, is
    not 0. `extra` holds further metrics by name, such as a researcher's own.
    """

    xe: float | None
    di: float
    de: float | None
    unwords: int
    contour: int | None
    antipatterns: int
    impossible: int
    similarity: float | None
    cover: float
    extra: tuple[tuple[str, float], ...] = ()

    def by_name(self) -> dict[str, float | None]:
        """The metrics under the names that the command line and the JSON use.

        >>> bagana.score("4 2 4 2").piece.metrics.by_name()["cover"]
        0.4
        """
        figures = (self.xe, self.di, self.de, self.unwords, self.contour, self.antipatterns)
        named = zip(METRIC_NAMES, (*figures, self.similarity, self.cover), strict=True)
        return dict((*named, *self.extra))


# Cached, since most metrics need it, both for the piece and for its template.
@lru_cache(maxsize=4)
def information(style: Style, form: Form, notes: Word) -> Mapping[Window, float]:
    """Eq. 5: -log2 P(b | a) in bits for each order-1 window; infinite if P is zero."""
    places, chance = [style.places[note] for note in notes], style.transitions.item
    chances = {(a, b): chance(places[a], places[b]) for a, b in form.expansion(1)}
    return {window: 0.0 - math.log2(p) if p else math.inf for window, p in chances.items()}


def cross_entropy(style: Style, form: Form, notes: Word) -> float | None:
    """XE, eq. 6: the mean information of the order-1 windows, in bits; None if there are none."""
    bits = information(style, form, notes).values()
    return math.fsum(bits) / len(bits) if bits else None


def matrix_distance(style: Style, form: Form, notes: Word) -> float:
    """DI, eq. 7: the Euclidean distance between the style's matrix and the piece's, over N.

    The piece's row for a symbol that it never leaves is all zeros.
    """
    pairs = Counter((notes[a], notes[b]) for a, b in form.expansion(1))
    leaving = Counter(notes[a] for a, _ in form.expansion(1))
    difference = style.transitions.copy()
    for (a, b), count in pairs.items():
        difference[style.places[a], style.places[b]] -= count / leaving[a]
    return math.sqrt((difference**2).sum()) / len(style.alphabet)


def occurrences(words: frozenset[Word], form: Form, notes: Word) -> list[Window]:
    """The windows that spell one of the words; a word of n notes is sought at order n - 1."""
    return [
        window
        for length in sorted(set(map(len, words)))
        for window in form.expansion(length - 1)
        if tuple([notes[i] for i in window]) in words
    ]


def contour(style: Style, form: Form, notes: Word) -> list[int]:
    """For each order-2 window, whether information goes up (1), stays (0) or goes down (-1).

    It stays if it moves by at most 1e-9 bits, or if both transitions have probability zero.
    """
    bits = information(style, form, notes)
    steps = ((bits[a, b], bits[b, c]) for a, b, c in form.expansion(2))
    return [(after > before + SAME_BITS) - (before > after + SAME_BITS) for before, after in steps]


def contour_misses(spec: Specification, notes: Word) -> list[Window] | None:
    """Eq. 9: the windows whose contour is not the template's; None if it has no melody."""
    form, melody = spec.template.form, spec.template.melody
    if melody is None:
        return None
    ours, theirs = (contour(spec.contour_style, form, row) for row in (notes, melody))
    return [window for window, a, b in zip(form.expansion(2), ours, theirs, strict=True) if a != b]


def timed_notes(spec: Specification, notes: Word) -> list[Note]:
    """The written notes as a researcher's function is given them."""
    pitches, rhythm = spec.tuning.pitches, spec.template.rhythm
    return [Note(note, pitches[note], timing) for note, timing in zip(notes, rhythm, strict=True)]


def over_windows(spec: Specification, function: Callable[..., float], notes: Word) -> list[float]:
    """A researcher's function, called on each window of its order."""
    timed = timed_notes(spec, notes)
    windows = spec.template.form.expansion(notes_taken(function) - 1)
    return [function(*(timed[i] for i in window)) for window in windows]


def own_metric(spec: Specification, metric: AnyMetric, notes: Word) -> float:
    """A researcher's metric: its value for the whole piece, or its mean over the windows."""
    if isinstance(metric, PieceMetric) and callable(metric.cost):
        timed = timed_notes(spec, notes)
        costs = [metric.cost([timed[note] for note in spec.template.form.played])]
    else:
        costs = over_windows(spec, metric.cost, notes)
    if not all(isinstance(cost, Real | np.bool_) and math.isfinite(cost) for cost in costs):
        raise InputError(f"{metric.name!r} must return a finite number.")
    return math.fsum(costs) / len(costs) if costs else 0.0


def measure(spec: Specification, notes: Word) -> Metrics:
    """Score a piece's written notes, in all but the figures of the learned models."""
    style, form, melody = spec.style, spec.template.form, spec.template.melody
    xe = cross_entropy(style, form, notes)
    misses = contour_misses(spec, notes)
    same = melody and sum(a == b for a, b in zip(notes, melody, strict=True))
    return Metrics(
        xe=xe,
        di=matrix_distance(style, form, notes),
        de=None if xe is None else abs(style.mean_xe - xe),
        unwords=len(occurrences(style.chain.unword_notes, form, notes)),
        contour=None if misses is None else len(misses),
        antipatterns=len(occurrences(style.chain.antipattern_notes, form, notes)),
        impossible=sum(map(math.isinf, information(style, form, notes).values())),
        similarity=same / len(notes) if isinstance(same, int) else None,
        cover=len(set(notes)) / len(style.alphabet),
        extra=(
            *([("TY", typicality(spec, notes))] if style.model else ()),
            *((metric.name, own_metric(spec, metric, notes)) for metric in spec.metrics),
        ),
    )
