"""The least that a term can be, from its costs alone: the first bound of every stage."""

from bagana.core.problem import Counts, Table, Target, Term
from bagana.exact.rows import counts_floor
from bagana.exact.stage import extremes


def term_floor(term: Term) -> float:
    """A lower bound that ignores how windows overlap."""
    if isinstance(term, Table):
        return float(extremes(term)[0].sum())
    if isinstance(term, Target):
        least, most = (float(ends.sum()) for ends in extremes(term.table))
        return term.weight * max(term.low - most, least - term.high, 0.0)
    return counts_floor(term) if isinstance(term, Counts) else 0.0
