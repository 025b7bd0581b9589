"""Checks brute force = exact solver = VNS on seeded random small problems.

    python -m verification.correctness.cross_check [PROBLEMS [FIRST_SEED]]

The exact solver is given no hint, and runs four ways, so that each of its methods is checked on
problems that it would not get by default.
"""

import math
import sys
from collections import Counter

from bagana import generate
from bagana.core.form.form import Form
from bagana.core.music.symbols import Tuning
from bagana.core.music.tunings import tuning_of
from bagana.core.problem.custom import Metric
from bagana.core.problem.objective import Objective
from bagana.core.tunes.template import Pin, Template
from bagana.exact.solver import Methods, prove
from bagana.exact.stage import ROUNDING
from bagana.models.chain.chain import Chain, RareWord
from bagana.models.style import Style
from bagana.pieces.specification import Constraints, Specification
from bagana.pieces.to_problem import build_problem
from verification.correctness.brute_force import random_case

WAYS = {
    "default": Methods(),
    "CP-SAT with every table written out": Methods(math.inf, enumerate_targets=False),
    "CP-SAT with cuts only": Methods(math.inf, most_cells=0, enumerate_targets=False),
    "elimination first": Methods(eliminate_above=0),
}
# The search for DE stops once it is this close.
CLOSE_ENOUGH = {"XE": 1e-9, "DI": 1e-9, "DE": 1e-4}


def specification_of(case):
    alphabet = tuple(case.symbols)
    tuning = tuning_of(
        " ".join(["C4", "D4", "E4", "G4", "A4"][: len(alphabet)]), Tuning.of_white_keys(alphabet)
    )
    unwords = tuple(map(RareWord, case.unwords))
    chain = Chain(alphabet=alphabet, transitions=case.matrix, mean_xe=case.mean, unwords=unwords)
    own = Metric("own", lambda a, b: case.own_costs[a.symbol, b.symbol])
    return Specification(
        Style("random", (chain,), tunings=(tuning,)),
        Template(
            "random",
            Form.parse(case.pattern, case.lengths),
            pins=tuple(Pin(*pin) for pin in case.pins.items()),
            melody=tuple(case.melody),
        ),
        Objective.parse(case.objective),
        Constraints(
            max_leap=case.max_leap,
            allowed=case.allowed and tuple(case.allowed),
            forbidden=tuple(case.forbidden),
            max_copy=case.max_copy,
        ),
        (own,) if case.own_costs else (),
    )


def piece_fault(case, notes, optimum, tolerance):
    """Why a solver's notes are not an optimal piece, judged by the brute force's own scorer."""
    if notes not in case.pieces() or case.broken(notes):
        return f"{notes} breaks the form or a hard constraint"
    cost = case.cost(notes)
    if cost[:-1] != optimum[:-1] or abs(cost[-1] - optimum[-1]) > tolerance:
        return f"{notes} costs {cost}, but the optimum is {optimum}"
    return None


def conflict_fault(case, conflict):
    """Why the names are not a minimal set of constraints that cannot all hold."""

    def is_named(constraint, name):
        match constraint:
            case ("pin", place):
                return name.startswith(f"note {place + 1} (")
            case ("word", word):
                return name == f"the word {' '.join(map(str, word))} is forbidden"
        return {"leap": "leap", "allowed": "only the notes", "copy": "copied"}[
            constraint[0]
        ] in name

    def broken(notes):
        """The limit on copying says that it takes the pinned notes as given."""
        copies = case.max_copy is not None and case.copies(case.with_pins(notes))
        return case.broken(notes) - {("copy",)} | ({("copy",)} if copies else set())

    names = [name for name in conflict if "shifted" not in name]
    escapes = [
        {name for name in names if any(is_named(c, name) for c in broken(notes))}
        for notes in case.pieces()
    ]
    if set() in escapes:
        return f"{conflict} can all hold"
    needless = [name for name in names if escapes and {name} not in escapes]
    return f"{needless} need not be named in {conflict}" if needless else None


def exact_fault(case, problem, optimum, methods):
    proof = prove(problem, 60, methods=methods)
    if proof.status != ("optimal" if optimum else "infeasible"):
        return f"the status is {proof.status}, and the optimum is {optimum}"
    if optimum is None:
        return conflict_fault(case, proof.conflict)
    if not optimum[-1] - ROUNDING <= proof.bound <= optimum[-1] + 1e-12:
        return f"the bound is {proof.bound}, but the optimum is {optimum}"
    notes = (problem.symbols(proof.values)[problem.written] + 1).tolist()
    return piece_fault(case, notes, optimum, ROUNDING)


def disagreements(case, optimum, seed):
    """Each way in which a solver differs from brute force."""
    problem = build_problem(specification_of(case))
    faults = {way: exact_fault(case, problem, optimum, methods) for way, methods in WAYS.items()}
    if optimum:
        notes = list(generate(specification_of(case), seed=seed).piece.notes)
        faults["VNS"] = piece_fault(case, notes, optimum, CLOSE_ENOUGH[case.objective[:2]])
    return [f"seed {seed}, {case.objective}, {way}: {why}" for way, why in faults.items() if why]


def main(problems=2000, first_seed=0):
    seen, failed = Counter(), 0
    for seed in range(first_seed, first_seed + problems):
        case = random_case(seed)
        optimum = case.optimum()
        feasible_kind = "with faults left" if optimum and any(optimum[:-1]) else "clean"
        seen[feasible_kind if optimum else "infeasible"] += 1
        for line in disagreements(case, optimum, seed):
            failed += 1
            print(line, flush=True)
    kinds = ", ".join(f"{count} {kind}" for kind, count in seen.most_common())
    print(f"{problems} problems ({kinds}): {failed} disagreements (target: 0 in 2,000)")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
