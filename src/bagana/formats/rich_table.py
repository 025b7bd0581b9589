"""The rich model's part of a style file. Counts are sparse: only the cells that are not zero."""

import math

import numpy as np

from bagana.core.arrays import Ints
from bagana.core.errors import InputError
from bagana.core.rich import FIRST_ORDER, LEVELS, Level, Names, RichModel, shape_of
from bagana.core.traits import TRAITS, CorpusProfile, Span
from bagana.formats.json_document import Entry

_NAMED = {" | ".join(names): names for names in LEVELS}
_LARGEST = 1_000
_MOST_COUNTED = 2**40


def rich_to_table(model: RichModel) -> dict[str, object]:
    """The model as JSON holds it. `gaps` lead from each counted cell to the next."""

    def table(level: Level) -> dict[str, object]:
        cells = np.flatnonzero(level.counts)
        return {
            "weight": level.weight,
            "gaps": " ".join(map(str, np.diff(cells, prepend=-1).tolist())),
            "counts": " ".join(map(str, level.counts.ravel()[cells].tolist())),
        }

    habits = model.habits
    spans = zip(TRAITS, habits.spans, strict=True)
    return {
        "symbols": model.symbols,
        "traits": {name: [span.low, span.usual, span.high] for name, span in spans},
        "arch": list(habits.arch),
        "final": habits.final,
        "levels": {" | ".join(level.names): table(level) for level in model.levels},
    }


def rich_from_table(entry: Entry, alphabet_size: int) -> RichModel:
    """The model in a style file, whose alphabet has so many symbols."""
    fields = entry.fields(("symbols", "traits", "arch", "final", "levels"))
    symbols, final = fields["symbols"].whole(1), fields["final"].whole()
    if not final < symbols <= alphabet_size:
        raise InputError(f"{entry.place} does not fit the alphabet. Train again.")
    traits = fields["traits"].fields(TRAITS)
    spans = tuple(Span(*sorted(_numbers(traits[name], 3))) for name in TRAITS)
    given = fields["levels"].fields((), tuple(_NAMED))
    levels = {n: _level(n, given[text], symbols) for text, n in _NAMED.items() if text in given}
    if not levels.keys() >= {*FIRST_ORDER, *(names[:-1] or names for names in levels)}:
        raise InputError(f"{fields['levels'].place} lacks a level that it needs. Train again.")
    habits = CorpusProfile(spans, _numbers(fields["arch"], 4), final)
    return RichModel(symbols, tuple(levels.values()), habits)


def _signed(entry: Entry) -> float:
    if type(entry.value) not in (int, float) or not abs(entry.value) <= _LARGEST:
        entry.refuse(f"a number from {-_LARGEST} to {_LARGEST}")
    return float(entry.value)


def _numbers(entry: Entry, count: int) -> tuple[float, ...]:
    if len(entry.items()) != count:
        entry.refuse(f"{count} numbers")
    return tuple(map(_signed, entry.items()))


def _wholes(entry: Entry, most: int) -> Ints:
    words = entry.text().split()
    if not all(word.isascii() and word.isdigit() and len(word) < 16 for word in words):
        entry.refuse("whole numbers between spaces")
    numbers = np.array(words, np.int64)
    if not ((numbers > 0) & (numbers <= most)).all():
        entry.refuse(f"numbers from 1 to {most}")
    return numbers


def _level(names: Names, entry: Entry, symbols: int) -> Level:
    fields, shape = entry.fields(("weight", "gaps", "counts")), shape_of(names, symbols)
    counts = np.zeros(math.prod(shape), np.int64)
    gaps, values = _wholes(fields["gaps"], len(counts)), _wholes(fields["counts"], _MOST_COUNTED)
    if len(gaps) != len(values) or gaps.sum() > len(counts):
        raise InputError(f"{entry.place}: the gaps do not fit the counts. Train again.")
    counts[np.cumsum(gaps) - 1] = values
    return Level(names, _signed(fields["weight"]), counts.reshape(shape))
