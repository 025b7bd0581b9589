"""What `generate`, `sample`, `score` and `solve` return."""

import math
from pathlib import Path
from typing import Any

from attrs import field, frozen

from bagana.core.errors import InputError
from bagana.core.tunes.tune import Notice
from bagana.exact.stage import ROUNDING, Status
from bagana.formats.stored.result_json import finite, notices_json, piece_json
from bagana.pieces.checks import conflict_text
from bagana.pieces.piece import Piece


class ShownPiece(Piece):
    """A piece that shows itself in a notebook, which the core cannot do for it."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        from bagana.report.piece_page import piece_fragment

        return piece_fragment(self)


@frozen
class Result:
    """The pieces of one run.

    `notices` are what the user should know, such as unwords that remain or a guessed key.
    `skipped` are the tunes that gave no piece. `interrupted` means that the run was cut short.
    """

    seed: int | None
    pieces: tuple[Piece, ...]
    notices: tuple[Notice, ...] = ()
    skipped: tuple[Notice, ...] = ()
    interrupted: bool = False
    inputs: tuple[Path, ...] = field(default=(), repr=False)

    @property
    def verdict(self) -> str:
        """What is proved about the pieces, in words, if anything is."""
        return ""

    @property
    def piece(self) -> Piece:
        """The first piece."""
        if not self.pieces:
            raise InputError(f"This result has no piece. {self.verdict}".strip())
        return self.pieces[0]

    def to_json(self) -> dict[str, Any]:
        """The result as plain data: what the command prints as JSON.

        >>> bagana.sample(seed=7).to_json()["seed"]
        7
        """
        return self.document() | {"pieces": [piece_json(piece) for piece in self.pieces]}

    def document(self) -> dict[str, Any]:
        """The same, with the pieces left as values, so that a writer can take one at a time."""
        return {
            "seed": self.seed,
            "pieces": self.pieces,
            "notices": notices_json(self.notices),
            "skipped": notices_json(self.skipped),
            "interrupted": self.interrupted,
        }

    def _repr_html_(self) -> str:
        from bagana.report.piece_page import pieces_fragment

        return pieces_fragment(self.pieces, self.verdict)


@frozen(kw_only=True)
class Solution(Result):
    """At most one piece, and what is proved about it.

    No piece with as few faults has a base metric below `bound`, which `method` proved. "optimal"
    means that no piece has fewer faults, and that the base is within `ROUNDING` of the bound.
    "infeasible" means that the hard constraints in `conflict` cannot all hold, and "unknown" that
    time ran out before any piece was found.
    """

    status: Status
    bound: float | None
    method: str
    conflict: tuple[str, ...]
    seconds: float = field(eq=False)

    @property
    def gap(self) -> float | None:
        """The most by which another piece's base metric could be lower."""
        return None if self.bound is None else max(self.piece.value - self.bound, 0.0)

    @property
    def verdict(self) -> str:
        """What is proved, in words."""
        stopped = "Stopped" if self.interrupted else "Time ran out"
        if self.status == "infeasible":
            return conflict_text(self.conflict)
        if self.status == "unknown":
            return f"{stopped} before any piece met the hard constraints. Allow more time."
        if self.bound is None or self.gap is None:
            return f"{stopped} before any bound was proved."
        base = self.piece.spec.objective.base
        if math.isinf(self.gap):
            proved = "Optimal" if self.status == "optimal" else "Not proved optimal"
            return f"{proved}, but {base} is infinite: a transition of probability zero remains."
        if self.status == "optimal":
            return f"Optimal to within {ROUNDING:f}: {base} cannot go below {_down(self.bound)}."
        return (
            f"Not proved optimal. With as few faults, {base} cannot go below {_down(self.bound)}, "
            f"which leaves a gap of {self.gap:.3g}."
        )

    def document(self) -> dict[str, Any]:
        """A result's entries, and what is proved."""
        return {
            **super().document(),
            "status": self.status,
            "bound": self.bound,
            "gap": finite(self.gap),
            "rounding": ROUNDING,
            "method": self.method or None,
            "conflict": list(self.conflict),
            "seconds": self.seconds,
        }


def _down(bound: float) -> str:
    """Rounding to the nearest could overstate a bound."""
    return f"{math.floor(bound * 1e7) / 1e7:.7f}"
