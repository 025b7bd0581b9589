"""Each move's delta against the plain scorer, which shares nothing with the kernels."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bagana.core.problem.objective import Objective
from bagana.core.tunes.template import Template
from bagana.pieces.metrics import occurrences
from bagana.pieces.piece import Piece
from bagana.pieces.specification import Constraints, Specification
from bagana.pieces.to_problem import build_problem
from bagana.runs.batch import written_notes
from bagana.search.kernels.flattening import new_state
from bagana.search.kernels.moves import Move, make_move, rescore, try_move
from bagana.search.kernels.state import BASE
from tests.strategies import forms, random_style, seeded

LONG_WORDS = ((2,) * 8, (2, 3) * 5)


@pytest.mark.filterwarnings("ignore:overflow")  # Hashes wrap round.
@settings(seeded, max_examples=50)
@given(forms(), st.sampled_from(["XEui", "DIui", "DEui"]), st.integers(0, 999))
def test_every_move_changes_the_cost_as_the_plain_scorer_says(form, objective, seed):
    assume(len(form.played) > 1)
    rng, style = np.random.default_rng(seed), random_style(seed, zeros=0.2 * (objective[1] == "I"))
    template = Template("t", form, melody=tuple(rng.integers(1, 5, form.written_count).tolist()))
    spec = Specification(
        style, template, Objective.parse(objective), Constraints(forbidden=LONG_WORDS)
    )
    problem = build_problem(spec)
    state = new_state(problem, seed)
    rescore(state)

    def plain(values):
        piece = Piece(spec, written_notes(spec, problem, values))
        faults = piece.faults[0 if (style.transitions == 0).any() else 1 : 3]
        return np.array(
            [piece.value, *faults[::-1], len(occurrences(frozenset(LONG_WORDS), form, piece.notes))]
        )

    for _ in range(6):
        before = state.notes["value"].copy()
        after, (one, other) = before.copy(), rng.integers(len(before), size=2)
        for note in (one, other):
            allowed = np.flatnonzero(problem.allowed[note])
            after[note] = rng.choice(allowed[:2] if seed % 2 else allowed)
        move = Move(one, after[one], other, after[other])
        expected = state.levels["weight"][BASE:] @ (plain(after) - plain(before))
        assert try_move(state, move) == pytest.approx(expected, rel=1e-12, abs=1e-7)
        if is_made := rng.integers(2):
            make_move(state, move)
        now = plain(after if is_made else before)
        assert state.levels["cost"][BASE:] == pytest.approx(now, abs=1e-7)
