"""A lean toward notes that close a part, where no melody or chord says how it closes."""

from collections.abc import Iterator

import numpy as np

from bagana.core.music.pitch import Degree
from bagana.core.problem.specification import Specification
from bagana.core.problem.terms import Factor, Problem

# The bits that each degree costs as the last note of a part, and of the tune.
_PART_ENDS_ON = (0, 1, 1, 3, 0.5, 2, 2.5)
_TUNE_ENDS_ON = (0, 7, 5, 7, 5, 7, 7)


def cadence_bias(problem: Problem, spec: Specification) -> Iterator[Factor]:
    """Particles that lead up to a good last note gain weight, so the approach is chosen too."""
    template, form = spec.template, spec.template.form
    if spec.key and not template.melody and not template.chords:
        degrees = [note.step % 7 for note in spec.style.alphabet if isinstance(note, Degree)]
        lasts = sorted({form.played[-1], *(part.notes[-1] for part in form.parts)})
        costs = np.array([_PART_ENDS_ON, _TUNE_ENDS_ON])[:, degrees]
        which = np.equal(lasts, form.played[-1])
        yield Factor("cadences", problem.written[lasts, None], np.ones(len(lasts)), costs, which)
