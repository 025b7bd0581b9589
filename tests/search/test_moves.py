"""Each move's delta against the plain scorer, which shares nothing with the kernels."""

import numba
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bagana.core.music.template import Template
from bagana.core.problem.building import build_problem
from bagana.core.problem.metrics import occurrences
from bagana.core.problem.objective import Objective
from bagana.core.problem.piece import Piece
from bagana.core.problem.specification import Constraints, Specification
from bagana.runs.running import written_notes
from bagana.search import scoring
from bagana.search.layout import BASE, lay_out
from bagana.search.reference import by_reference
from bagana.search.state import new_walker
from tests.strategies import forms, random_style, seeded

LONG_WORDS = ((2,) * 8, (2, 3) * 5)


@numba.njit(_nrt=False)
def step(layout, walker, size, keep):
    layout, walker = by_reference(layout), by_reference(walker)
    if not walker.status[0].work:
        scoring.begin(layout, walker)
        scoring.rescore(layout, walker)
    added = scoring.try_move(layout, walker, size)
    if keep:
        scoring.keep_move(walker, size)
    else:
        scoring.undo_move(layout, walker)
    return added


@seeded
@given(forms(), st.sampled_from(["XEui", "DIui", "DEui"]), st.integers(0, 999))
def test_every_move_changes_the_cost_as_the_plain_scorer_says(form, objective, seed):
    assume(len(form.played) > 1)
    rng, style = np.random.default_rng(seed), random_style(seed, zeros=0.2 * (objective[1] == "I"))
    template = Template("t", form, melody=tuple(rng.integers(1, 5, form.written_count).tolist()))
    spec = Specification(
        style, template, Objective.parse(objective), Constraints(forbidden=LONG_WORDS)
    )
    problem = build_problem(spec)
    layout = lay_out(problem)
    walker = new_walker(layout, seed)
    step(layout, walker, 0, True)

    def plain(values):
        piece = Piece(spec, written_notes(spec, problem, values))
        faults = piece.faults[0 if (style.transitions == 0).any() else 1 : 3]
        return np.array(
            [piece.value, *faults[::-1], len(occurrences(frozenset(LONG_WORDS), form, piece.notes))]
        )

    for _ in range(12):
        before = walker.notes["value"].astype(np.int64)
        after, size = before.copy(), min(rng.integers(1, 4), len(before))
        for i, note in enumerate(rng.choice(len(before), size, replace=False)):
            allowed = np.flatnonzero(problem.allowed[note])
            after[note] = rng.choice(allowed[:2] if seed % 2 else allowed)
            walker.move[i] = note, after[note]
        keep = bool(rng.integers(2))
        expected = layout.strict_weights[BASE:] @ (plain(after) - plain(before))
        assert step(layout, walker, size, keep) == pytest.approx(expected, rel=1e-12, abs=1e-7)
        now = plain(after if keep else before)
        assert walker.levels["now"][BASE:] == pytest.approx(now, abs=1e-7)
