"""The settings of the one search."""

from attrs import frozen

from bagana.core.errors import InputError, unknown


@frozen
class Settings:
    """Which walk to take, and for the paper's walk its parameters.

    With `steepest` it is the paper's: the best move of change1, else of change2, else of swap
    (unless `descends` is off); at a local optimum a share `perturbed` of the notes is drawn again,
    and each is tabu for fewer than `tenure` moves. It stops after `max_moves` moves, or `patience`
    without a new best. The paper gives those two; the share and the tenure are our choices.
    """

    name: str
    steepest: bool = True
    descends: bool = True
    perturbed: float = 0.125
    tenure: int = 4
    max_moves: int = 100_000
    patience: int = 1_000

    def __attrs_post_init__(self) -> None:
        counts = (self.tenure, self.max_moves, self.patience)
        if not 0 < self.perturbed <= 1 or not all(1 <= count < 2**31 for count in counts):
            raise InputError("The perturbed share runs up to 1, and each count from 1 to 2**31.")


DEFAULT = Settings("default", steepest=False)
PAPER = Settings("paper")
RANDOM = Settings("random", descends=False, perturbed=1.0, max_moves=10**6, patience=10**6)
NAMED = (DEFAULT, PAPER, RANDOM)


def settings_named(given: Settings | str) -> Settings:
    """`default`, `paper`, or `random` for the paper's baseline of a million random pieces."""
    known = {settings.name: settings for settings in NAMED}
    if isinstance(given, str) and given.lower() not in known:
        raise unknown("search", given, known)
    return known[given.lower()] if isinstance(given, str) else given
