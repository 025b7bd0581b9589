import math
from itertools import product
from threading import Event

import numpy as np
import pytest
from attrs import evolve

import bagana
from bagana.core.problem.terms import (
    Factor,
    Forbidden,
    IntervalPenalty,
    MatrixDistance,
    Problem,
    Restriction,
)
from bagana.exact import elimination, enumeration
from bagana.exact.conflict import diagnose
from bagana.exact.floors import row_floors
from bagana.exact.model import StageModel
from bagana.exact.solver import Methods, prove
from bagana.exact.stage import ROUNDING
from bagana.pieces.to_problem import build_problem
from verification.correctness.brute_force import random_case
from verification.correctness.cross_check import WAYS, disagreements, exact_fault, specification_of

NOTES, SYMBOLS = 5, 3


def any_problem(seed):
    """Every kind of term in every place, on slots that are shifted or twice in a window."""
    rng = np.random.default_rng(seed)

    def table(costs):
        width = rng.integers(1, 4)
        windows = rng.integers(NOTES + 1, size=(4, width))
        stack = costs((2, *[SYMBOLS] * width))
        return Factor("table", windows, rng.integers(1, 3, 4), stack, rng.integers(2, size=4))

    def words():
        windows, spelled = rng.integers(NOTES + 1, size=(3, 3)), rng.integers(SYMBOLS, size=(6, 3))
        return Forbidden("words", windows, rng.integers(1, 3, 3), spelled)

    def fault(share):
        counted = table(lambda shape: rng.random(shape) < share)
        return [counted, words(), IntervalPenalty("target", counted, 1, 2, weight=2)][
            rng.integers(3)
        ]

    def base():
        costed, low = table(lambda shape: rng.normal(size=shape)), np.float64(rng.normal() * 3)
        target = IntervalPenalty(
            "target", costed, low, low + rng.choice([0, 1, math.inf]), rng.random()
        )
        chances = rng.dirichlet(np.ones(SYMBOLS), SYMBOLS)
        counts = MatrixDistance(
            "DI", rng.integers(NOTES + 1, size=(6, 2)), rng.integers(1, 4, 6), chances
        )
        return [costed, target, target, counts, words()][rng.integers(5)]

    return Problem(
        free_count=NOTES,
        slot_notes=[*range(NOTES), 0],
        slot_symbols=[range(SYMBOLS)] * NOTES + [[1, 2, -1]],
        written=range(NOTES + 1),
        restrictions=(Restriction("shift", [0], [[True, True, False]]),),
        hard=(fault(0.2),),
        faults=((fault(0.7), fault(0.5)), (fault(0.6),)),
        base=(base(), base(), base()),
    )


def least_cost(problem):
    choices = [np.flatnonzero(allowed) for allowed in problem.allowed]
    return min(problem.cost(np.array(values)) for values in product(*choices))


def assert_proved(problem, methods):
    least, proof = least_cost(problem), prove(problem, 60, methods=methods)
    if least[0]:
        assert (proof.status, proof.values, proof.bound) == ("infeasible", None, None)
        return
    assert proof.status == "optimal"
    assert problem.cost(proof.values) == pytest.approx(least, abs=ROUNDING)
    assert least[-1] - ROUNDING <= proof.bound <= least[-1] + 1e-12


@pytest.mark.parametrize("way", WAYS)
def test_every_kind_of_term_in_every_place(way):
    for seed in range(15):
        assert_proved(any_problem(seed), WAYS[way])


def test_bounds_hold_when_buckets_and_batches_must_be_split(monkeypatch):
    monkeypatch.setattr(elimination, "_MOST_BUCKET_CELLS", 3)
    monkeypatch.setattr(enumeration, "_DIVE_NUMBERS", 1)
    monkeypatch.setattr(enumeration, "_PROOF_NUMBERS", 300)
    for seed in range(25, 50):
        assert_proved(any_problem(seed), Methods(eliminate_above=0))


def test_a_slice_of_the_cross_check():
    for seed in range(25):
        case = random_case(seed)
        assert disagreements(case, case.optimum(), seed) == []


@pytest.mark.parametrize("broken", ["too tight", "too loose"])
def test_the_cross_check_catches_a_broken_constraint(broken, monkeypatch):
    never = StageModel._forbid_costly_cells

    def off_by_one(model, table):
        never(model, evolve(table, costs=np.roll(table.costs, 1, axis=-1)))

    if broken == "too tight":
        monkeypatch.setattr(StageModel, "_forbid_costly_cells", off_by_one)

    def is_caught(case):
        problem = build_problem(specification_of(case))
        problem = evolve(problem, hard=()) if broken == "too loose" else problem
        try:
            return exact_fault(case, problem, case.optimum(), Methods())
        except bagana.ConsistencyError:
            return True

    assert any(is_caught(random_case(seed)) for seed in range(40))


def test_row_floors_are_just_below_the_least_of_all_rows():
    chances, counts = np.array([0.6, 0.3, 0.1]), np.array([0, 3, 0])
    floors = row_floors(chances[None], counts[None], 5)[0]
    for added, floor in enumerate(floors):
        rows = [counts + more for more in product(range(6), repeat=3) if sum(more) == added]
        least = min(((row / row.sum() - chances) ** 2).sum() for row in rows)
        assert 0.98 * least <= floor <= least + 1e-12


def test_a_million_words_are_added_as_cuts():
    size, words = 40, np.random.default_rng(0).integers(2, 40, size=(10**6, 4))
    words[0] = 0
    windows = np.arange(3)[:, None] + np.arange(4)
    height = Factor("height", np.arange(6)[:, None], [1] * 6, [np.arange(size)], [0] * 6)
    copied = Forbidden("copied", windows, [1] * 3, words)
    problem = Problem(6, range(6), [range(size)] * 6, range(6), (), (copied,), (), (height,))
    proof = prove(problem, 60)
    # Six zeros spell the first word; one note of height 1 in the middle breaks every run of four.
    assert (proof.status, problem.cost(proof.values)) == ("optimal", (0, 1))


def test_a_conflict_names_only_what_it_needs():
    pins = dict.fromkeys(range(1, 30), 4) | {30: 2}
    briefing = bagana.briefs(pattern="A", lengths="A=30", pins=pins, max_leap=5, forbid=["1 1"])
    assert diagnose(build_problem(briefing.specs[0])).conflict == (
        "note 29 (A.29) is pinned to 4",
        "note 30 (A.30) is pinned to 2",
        "no leap over 5 semitones",
    )


def test_a_conflict_with_a_shift_says_so():
    briefing = bagana.briefs(pattern="A A+1", lengths="A=2", first=4)
    assert diagnose(build_problem(briefing.specs[0])).conflict == (
        "shifted repeats stay within the style's notes",
        "note 1 (A.1) is pinned to 4",
    )


def test_no_time_gives_no_piece_and_no_bound():
    proof = prove(build_problem(bagana.briefs(max_leap=5).specs[0]), 1e-9)
    assert (proof.status, proof.values, proof.bound) == ("unknown", None, None)


def test_a_cancelled_proof_keeps_its_piece_and_a_valid_bound():
    problem, cancel = build_problem(bagana.briefs(objective="DI").specs[0]), Event()
    start = diagnose(problem).values
    cancel.set()
    proof = prove(problem, 60, start, cancel=cancel)
    assert (proof.status, proof.interrupted) == ("feasible", True)
    assert proof.values.tolist() == start.tolist()
    assert 0 < proof.bound < 0.039458692688


def test_a_conflict_on_copying_says_that_it_takes_the_pins_as_given():
    case = random_case(1421)
    assert disagreements(case, case.optimum(), 1421) == []
    with pytest.raises(bagana.InputError, match="copied, given the notes that are fixed"):
        bagana.generate(specification_of(case), seed=0)
