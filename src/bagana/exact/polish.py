"""Better values for a stage, by enumerating one stretch of notes at a time."""

import numpy as np
from attrs import evolve

from bagana.core.problem import Restriction
from bagana.exact.enumeration import dive
from bagana.exact.stage import ROUNDING, Ledger

# A stretch has about 2 to this power pieces: enough for one to come within rounding of a target.
_STRETCH_BITS = 22
_MOST_SWEEPS = 3


def polish(ledger: Ledger) -> None:
    """Sweep the piece while that helps, in at most half of the time that is left."""
    stage, problem = ledger.stage, ledger.stage.problem
    bits = np.cumsum(np.log2([len(domain) for domain in stage.domains]))
    time_to_keep = ledger.seconds_left / 2
    for sweep in range(_MOST_SWEEPS):
        before = ledger.value
        stretches = (bits / _STRETCH_BITS + sweep / _MOST_SWEEPS).astype(int)
        for stretch in np.unique(stretches):
            if ledger.is_settled or ledger.seconds_left < time_to_keep:
                return
            assert ledger.values is not None
            held = np.flatnonzero(stretches != stretch)
            only = np.eye(problem.symbol_count, dtype=np.bool_)[ledger.values[held]]
            restrictions = (*problem.restrictions, Restriction("held", held, only))
            part = evolve(stage, problem=evolve(problem, restrictions=restrictions))
            trial = Ledger(part, ledger.deadline, lambda _: ledger.tick())
            trial.offer(ledger.values)
            dive(trial)
            ledger.offer(trial.values)
        if ledger.value > before - ROUNDING:
            return
