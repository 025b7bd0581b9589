"""A bound and a candidate piece by mini-bucket elimination, for stages too large for CP-SAT."""

import math
from collections.abc import Iterable

import numpy as np
from attrs import evolve

from bagana.core.problem.terms import Factor, IntervalPenalty
from bagana.exact.buckets import Potential, minimise
from bagana.exact.floors import term_floor
from bagana.exact.stage import FLOAT_SLACK, Incumbent, extremes

METHOD = "elimination"
_MOST_TABLE_CELLS = 30_000_000
_MOST_BUCKET_CELLS = 2**22
_MOST_WORK = 200_000_000


def run_elimination(incumbent: Incumbent) -> None:
    """Try first without caps whose windows are wider than the goal's: they are often met anyway."""
    stage = incumbent.stage
    capped = [term for cap in stage.caps for term in cap.terms if isinstance(term, Factor)]
    for tables, constant in _linear_floors(incumbent):
        narrow = max(table.windows.shape[1] for table in tables)
        for width in sorted({narrow, max([narrow, *(t.windows.shape[1] for t in capped)])}):
            if not incumbent.is_settled:
                _eliminate(incumbent, tables, constant, width)


def _linear_floors(incumbent: Incumbent) -> Iterable[tuple[list[Factor], float]]:
    """Linear lower bounds on the goal, each as tables and a constant.

    An interval penalty is at least 0, and at least the signed distance of its sum past either end.
    Only the end that the best piece so far misses is tried.
    """
    stage = incumbent.stage
    tables: list[Factor] = []
    missed: list[Factor] = []
    constant = ends = 0.0
    for term in stage.goal:
        if isinstance(term, Factor) and stage.cell_count(term) <= _MOST_TABLE_CELLS:
            tables.append(term)
            continue
        floor = term_floor(term)
        constant += floor
        if isinstance(term, IntervalPenalty) and incumbent.values is not None:
            total = term.table.value(stage.problem.symbols(incumbent.values))
            slope = term.weight * (int(total > term.high) - int(total < term.low))
            if slope and stage.cell_count(term.table) <= _MOST_TABLE_CELLS:
                missed.append(evolve(term.table, weights=slope * term.table.weights))
                ends -= slope * (term.high if slope > 0 else term.low) + floor
    if tables:
        yield tables, constant
    if missed:
        yield tables + missed, constant + ends


def _eliminate(incumbent: Incumbent, tables: list[Factor], constant: float, width: int) -> None:
    stage = incumbent.stage
    factors = [factor for table in tables for factor in stage.factors(table, incumbent.tick)]
    # A cap above zero becomes a Lagrangian penalty, priced to outweigh all the later levels.
    price = 1 + sum(float(np.ptp(extremes(table), axis=0).sum()) for table in tables)
    rebate = 0.0
    for cap in reversed(stage.caps):
        spread = 0.0
        for term in cap.terms:
            if not isinstance(term, Factor) or term.windows.shape[1] > width:
                continue
            least, most = extremes(term)
            if (least < 0).any() or stage.cell_count(term) > _MOST_TABLE_CELLS:
                continue
            spread += float(most.sum())
            for factor in stage.factors(term, incumbent.tick):
                costs = price * factor.costs if cap.most else np.where(factor.costs, np.inf, 0.0)
                factors.append(Potential(factor.notes, costs))
        if cap.most:
            rebate += price * cap.most
            price *= 1 + spread
    least_sum, places = minimise(
        list(map(len, stage.domains)), factors, _MOST_BUCKET_CELLS, _MOST_WORK, incumbent.tick
    )
    slack = FLOAT_SLACK + rebate * len(factors) * math.ulp(1.0)
    incumbent.offer(np.array([domain[i] for domain, i in zip(stage.domains, places, strict=True)]))
    incumbent.raise_bound(least_sum + constant - rebate - slack, METHOD)
