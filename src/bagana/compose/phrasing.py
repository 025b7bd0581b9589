"""Leans of the draw that serve the form: parts that close, and repeats that join.

Particles that lead up to a good note gain weight, so the approach is chosen as well.
"""

from collections.abc import Iterator

import numpy as np

from bagana.core.problem.specification import Specification
from bagana.core.problem.terms import Factor, Problem
from bagana.core.ranges import steps_of

# The bits that each degree costs as the last note of a part, of a repeated part, and of the tune.
_ENDS_ON = np.array([(0, 1, 1, 3, 0.5, 2, 2.5), (0, 2.5, 2, 4, 2, 3.5, 4), (0, 7, 5, 7, 5, 7, 7)])
# What it costs to end a part on another degree than the template's melody does.
_OTHER_ENDING = 5.0
# A join costs its first-order surprise beyond the first of these, up to the second.
_SMOOTH, _ROUGHEST = 4.5, 7.0


def phrasing(problem: Problem, spec: Specification) -> Iterator[Factor]:
    """Biases in bits."""
    if spec.key and (spec.template.melody or not spec.template.chords):
        yield _cadences(problem, spec)
    yield _joins(problem, spec)


def _cadences(problem: Problem, spec: Specification) -> Factor:
    form, melody = spec.template.form, spec.template.melody
    degrees = steps_of(spec.style.alphabet) % 7
    lasts = sorted({form.played[-1], *(part.notes[-1] for part in form.parts)})
    windows, ones = problem.written[lasts, None], np.ones(len(lasts))
    if melody:
        costs = _OTHER_ENDING * (np.arange(7)[:, None] != degrees)
        return Factor("cadences", windows, ones, costs, steps_of(melody)[lasts] % 7)
    is_repeated = np.bincount(form.played)[[note - 1 for note in lasts]] > 1
    which = np.where(np.equal(lasts, form.played[-1]), 2, is_repeated)
    return Factor("cadences", windows, ones, _ENDS_ON[:, degrees], which)


def _joins(problem: Problem, spec: Specification) -> Factor:
    """Notes that meet only at a repeat. The model sees at most two such neighbours of a note."""
    pairs = problem.written[np.array(spec.template.form.expansion(1), np.int64).reshape(-1, 2)]
    before, after = problem.slot_notes[pairs].T
    is_moved = pairs >= problem.free_count
    joins = np.unique(pairs[(after != before + 1) | (is_moved[:, 0] != is_moved[:, 1])], axis=0)
    costs = (spec.style.information - _SMOOTH).clip(0, _ROUGHEST)
    return Factor("joins", joins, np.ones(len(joins)), costs[None], np.zeros(len(joins)))
