"""What to do when the search cannot meet the hard constraints: ask CP-SAT."""

from bagana.core.arrays import Ints
from bagana.core.errors import InfeasibleError
from bagana.core.problem.terms import Problem
from bagana.core.progress import OnProgress, Progress


def feasible_values(problem: Problem, progress: OnProgress) -> Ints:
    """Values that meet the hard constraints, or an error that names those in conflict."""
    from bagana.exact.conflict import diagnose

    diagnosis = diagnose(problem, on_tick=lambda _: progress(Progress("Checking the constraints")))
    if diagnosis.values is not None:
        return diagnosis.values
    if diagnosis.conflict:
        names = "; ".join(diagnosis.conflict)
        raise InfeasibleError(f"These cannot all hold in this form: {names}. Drop or loosen one.")
    names = "; ".join(dict.fromkeys(term.name for term in problem.hard))
    raise InfeasibleError(
        f"No piece was found that keeps all of these, though none is ruled out: {names}. "
        "Loosen one."
    )
