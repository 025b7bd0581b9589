"""The least that a term can be, from its costs alone: the first bound of every stage."""

from bagana.core.problem.terms import Factor, IntervalPenalty, MatrixDistance, Term
from bagana.exact.rows import counts_floor
from bagana.exact.stage import extremes


def term_floor(term: Term) -> float:
    """A lower bound that ignores how windows overlap."""
    if isinstance(term, Factor):
        return float(extremes(term)[0].sum())
    if isinstance(term, IntervalPenalty):
        least, most = (float(ends.sum()) for ends in extremes(term.table))
        return term.weight * max(term.low - most, least - term.high, 0.0)
    return counts_floor(term) if isinstance(term, MatrixDistance) else 0.0
