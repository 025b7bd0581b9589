"""All that the core knows of a learned model of melody, whose code needs more than numpy."""

from typing import Protocol

from bagana.core.arrays import Floats
from bagana.core.music.tune import Tune


class MelodyModel(Protocol):
    """Says how surprising each note is."""

    @property
    def name(self) -> str:
        """A few words to show beside the surprises."""

    def information(self, tune: Tune) -> Floats:
        """The bits of each written note."""
