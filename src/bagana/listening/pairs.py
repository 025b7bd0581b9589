"""A listening test: its pairs of tunes, and the side on which each real one stands."""

import secrets
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from attrs import field, frozen

from bagana.core.tunes.tune import Notice, Tune
from bagana.formats.safe_text import one_line
from bagana.formats.stored.result_json import notices_json
from bagana.listening.plain import plain_pair
from bagana.models.style import Style
from bagana.pieces.piece import Piece

Side: TypeAlias = Literal["a", "b"]
SIDES: tuple[Side, Side] = ("a", "b")


def secret_id() -> str:
    """An id that no seed leads to."""
    return secrets.token_hex(8)


@frozen
class TunePair:
    """Two tunes as a listener meets them, with the real one's title and the new one's command."""

    id: str
    real: Tune = field(repr=False)
    new: Tune = field(repr=False)
    real_side: Side = field(repr=False)
    title: str
    command: str = field(repr=False)

    @classmethod
    def of(cls, real: Tune, new: Piece, style: Style) -> Self:
        """Both tunes made plain, on sides that no seed decides."""
        tunes = plain_pair(real, new.tune, style)
        names = one_line(real.title), one_line(new.command)
        return cls(secret_id(), *tunes, secrets.choice(SIDES), *names)

    @property
    def sides(self) -> dict[Side, Tune]:
        """All that a page may know of the tunes."""
        return {side: self.real if side == self.real_side else self.new for side in SIDES}


@frozen
class ListeningTest:
    """A blind test. `write` saves it as a page, with its secret key beside it."""

    id: str
    seed: int
    pairs: tuple[TunePair, ...]
    notices: tuple[Notice, ...] = ()
    skipped: tuple[Notice, ...] = ()
    guessed: tuple[Notice, ...] = ()
    inputs: tuple[Path, ...] = field(default=(), repr=False)

    def to_json(self) -> dict[str, Any]:
        """What the command prints as JSON, which does not say which tunes are real.

        >>> list(bagana.ListeningTest("an id", seed=1, pairs=()).to_json())
        ['test', 'seed', 'pairs', 'notices', 'skipped', 'guessed']
        """
        told = {
            name: notices_json(getattr(self, name)) for name in ("notices", "skipped", "guessed")
        }
        return {"test": self.id, "seed": self.seed, "pairs": len(self.pairs), **told}
