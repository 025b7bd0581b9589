"""When a search stops. Each rule gives the share of its allowance that is spent: 1 means stop."""

import math
from typing import TypeAlias

from attrs import frozen

from bagana.search.kernels.state import Status


@frozen
class TimeLimit:
    """The one rule that depends on the clock."""

    seconds: float

    def spent(self, status: Status, seconds: float) -> float:
        return seconds / self.seconds


@frozen
class MoveLimit:
    """The paper's rule: at most `most` moves, and `patience` in a row without a new best."""

    most: int
    patience: int

    def last_move(self, status: Status) -> int:
        return int(min(self.most, status.best_move + self.patience))

    def spent(self, status: Status, seconds: float) -> float:
        allowed = self.last_move(status) - status.best_move
        return (status.moves - status.best_move) / allowed if allowed else 1.0


@frozen
class Stagnation:
    """The default rule: the best cost was found again `revisits` times, or `patience` is used up.

    Patience is work without a new best. A best piece that came late shows a hard problem, so the
    search waits at least three times the work that it took, but stops at five times the patience.
    """

    patience: int
    revisits: float

    @classmethod
    def of(cls, open_notes: int, tries_afresh: bool) -> "Stagnation":
        """Revisits are evidence only if rounds draw much of the piece afresh."""
        patience = min(max(36_000 * open_notes, 200_000), 4_000_000)
        return cls(patience, 30 if tries_afresh else math.inf)

    def spent(self, status: Status, seconds: float) -> float:
        waited = (status.work - status.best_work) / max(self.patience, 3 * status.best_work)
        return max(status.revisits / self.revisits, waited, status.work / (5 * self.patience))


StopRule: TypeAlias = TimeLimit | MoveLimit | Stagnation
