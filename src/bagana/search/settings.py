"""Which search to run, and the parameters of the paper's."""

from typing import Literal

from attrs import frozen

from bagana.core.errors import InputError, unknown


@frozen
class Settings:
    """A search by name: the paper's, the paper's baseline of random pieces, or the default one.

    The paper's search takes the best move of change1, else of change2, else of swap. At a local
    optimum it draws a share `perturbed` of the notes again, and each is tabu for fewer than
    `tenure` moves. It stops after `max_moves` moves, or `patience` without a new best. The paper
    gives those two; the share and the tenure are our choices.
    """

    name: str
    algorithm: Literal["paper", "random", "default"] = "paper"
    perturbed: float = 0.125
    tenure: int = 4
    max_moves: int = 100_000
    patience: int = 1_000

    def __attrs_post_init__(self) -> None:
        if self.algorithm not in (algorithms := ("paper", "random", "default")):
            raise unknown("algorithm", self.algorithm, algorithms)
        counts = (self.tenure, self.max_moves, self.patience)
        if not 0 < self.perturbed <= 1 or not all(1 <= count < 2**31 for count in counts):
            raise InputError("The perturbed share runs up to 1, and each count from 1 to 2**31.")


DEFAULT = Settings("default", "default")
PAPER = Settings("paper")
RANDOM = Settings("random", "random", max_moves=10**6, patience=10**6)
NAMED = (DEFAULT, PAPER, RANDOM)


def settings_named(given: Settings | str) -> Settings:
    """`default`, `paper`, or `random` for the paper's baseline of a million random pieces."""
    known = {settings.name: settings for settings in NAMED}
    if isinstance(given, str) and given.lower() not in known:
        raise unknown("search", given, known)
    return known[given.lower()] if isinstance(given, str) else given
