"""The broad character of a melody, and the range of it that a corpus's tunes cover."""

import numpy as np
from attrs import frozen

from bagana.core.arrays import Floats, Ints, floats, ints
from bagana.core.music.pitch import Degree
from bagana.core.music.symbols import Symbol, Word

# Each is a mean over a tune's notes, but for the lowest and the highest. Heights are in steps.
TRAITS = ("centre", "spread", "lowest", "highest", "stride", "flow", "surprise", "accidentals")
_LONGEST_STRIDE = 7


@frozen
class Span:
    """How a trait varies among tunes: all but the odd ones lie from `low` to `high`."""

    low: float
    usual: float
    high: float


@frozen
class CorpusProfile:
    """What a corpus's whole tunes are like.

    `spans` go with `TRAITS`. `arch` is the usual height of each quarter of a tune above its
    centre, and `final` the commonest last note's place in the alphabet.
    """

    spans: tuple[Span, ...]
    arch: tuple[float, ...]
    final: int


def steps_of(alphabet: Word) -> Ints:
    """Each symbol's height in scale steps. Symbols with no degree count along the alphabet."""
    return ints([s.step if isinstance(s, Degree) else i for i, s in enumerate(alphabet)])


def is_altered(symbol: Symbol) -> bool:
    """Whether a symbol is a degree outside its key's own scale."""
    return isinstance(symbol, Degree) and symbol.alter != 0


def trait_tables(alphabet: Word, information: Floats) -> dict[str, Floats]:
    """The traits that are means over runs of one, two or three notes, as a value for each run."""
    steps = steps_of(alphabet)
    moves = steps - steps[:, None]
    heading = np.sign(moves).astype(np.int8)
    return {
        "stride": floats(np.minimum(abs(moves), _LONGEST_STRIDE)),
        "flow": floats(heading[:, :, None] * heading > 0),
        "surprise": floats(np.where(np.isfinite(information), information, 0)),
        "accidentals": floats(list(map(is_altered, alphabet))),
    }


def runs_of(heard: Ints, length: int) -> Ints:
    """The last `length` notes of each row of `heard_runs` that has so many."""
    runs: Ints = heard[heard[:, -length] >= 0, -length:]
    return runs


def heard_runs(played: Ints, tune: Ints) -> Ints:
    """A row for each written note: the two notes before its first hearing, or -1, then itself."""
    first = np.empty(len(tune), np.int64)
    first[played[::-1]] = np.arange(len(played))[::-1]
    earlier = first[:, None] - [2, 1, 0]
    runs = played[np.maximum(earlier, 0)]
    return np.where((earlier >= 0) & (tune[runs] == tune[:, None]), runs, -1)


def traits(
    alphabet: Word, information: Floats, notes: Ints, tune: Ints, heard: Ints
) -> dict[str, Floats]:
    """Each trait of each tune. `notes` are places in the alphabet, the tunes end to end."""
    starts = np.flatnonzero(np.diff(tune, prepend=-1))

    def means(of: Ints, values: Floats | Ints) -> Floats:
        counts = np.bincount(of, minlength=len(starts))
        return floats(np.bincount(of, values, len(starts)) / np.maximum(counts, 1))

    heights = steps_of(alphabet)[notes]
    centres = means(tune, heights)
    found = {
        "centre": centres,
        "spread": means(tune, abs(heights - centres[tune])),
        "lowest": floats(np.minimum.reduceat(heights, starts)),
        "highest": floats(np.maximum.reduceat(heights, starts)),
    }
    for name, table in trait_tables(alphabet, information).items():
        runs = runs_of(heard, table.ndim)
        found[name] = means(tune[runs[:, -1]], table[tuple(notes[runs].T)])
    return found
