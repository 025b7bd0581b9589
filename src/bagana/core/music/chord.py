"""Chord symbols, and where they stand in a tune."""

import re
from fractions import Fraction
from typing import Self

from attrs import frozen

from bagana.core.music.pitch import Pitch

_SYMBOL = re.compile(
    r"(?P<root>[A-G][#b♯♭]?)"
    r"(?P<quality>(?:maj|min|dim|aug|sus|add|alt|no|[mM0-9#b♯♭+\-°øoΔ(),]|/(?=[0-9]))*)"
    r"(?:/(?P<bass>[A-Ga-g][#b♯♭]?))?"
)


@frozen(cache_hash=True)
class Chord:
    """A chord symbol such as `F#m7/A`. `quality` is as written. Root and bass are in octave 4."""

    root: Pitch
    quality: str = ""
    bass: Pitch | None = None

    @classmethod
    def named(cls, text: str) -> Self | None:
        """Read a chord symbol. None for any other text."""
        match = _SYMBOL.fullmatch(text.strip())
        root = match and Pitch.named(match["root"], octave=4)
        if not match or not root:
            return None
        return cls(root, match["quality"], Pitch.named(match["bass"] or "", octave=4))

    def __str__(self) -> str:
        return self.root.name + self.quality + (f"/{self.bass.name}" if self.bass else "")


@frozen
class ChordChange:
    """A chord that starts `delay` quarter notes after a written note (counted from 0) does.

    The delay is negative in a rest that opens a section. No `chord` means silence: N.C.
    """

    note: int
    chord: Chord | None
    delay: Fraction = Fraction(0)
