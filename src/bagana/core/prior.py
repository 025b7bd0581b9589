"""The rich model as tables: the prior from which pieces in a learned style are drawn.

A note's bits are exactly the sum of three tables: minus the evidence that needs two notes before
it, minus the evidence that needs at most one, and the log of the sum that rescales its chances.
Only the first is large, and it depends on so little of the rhythm that many notes share it.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from bagana.core import limits
from bagana.core.arrays import Floats, Ints, floats, ints
from bagana.core.context import CONTEXT, contexts
from bagana.core.music.rhythm import Rhythm
from bagana.core.music.symbols import Word
from bagana.core.problem.slots import Slots
from bagana.core.problem.terms import Factor
from bagana.core.rich import NO_NOTE, TWO_BACK, Codes, Columns, Names, RichModel


def _distinct(context: Columns, views: list[Names]) -> tuple[list[dict[str, int]], Ints]:
    """The distinct contexts as these views see them, and which one each window has."""
    names = [name for name in CONTEXT if any(name in view for view in views)]
    columns = np.array([0 * context["beat"], *(context[name] for name in names)])
    rows, which = np.unique(columns.T, axis=0, return_inverse=True)
    return [dict(zip(names, row[1:], strict=True)) for row in rows.tolist()], which


def _views(model: RichModel, two_back: bool) -> list[Names]:
    return [names for names in model.views if two_back == any(n in TWO_BACK for n in names)]


@lru_cache(maxsize=24)
def _triples(model: RichModel, alphabet: Word, context: tuple[tuple[str, int], ...]) -> Floats:
    """Evidence by the note before last, the last and the next. The first two end with no note."""
    codes, notes = Codes.of(alphabet, model.symbols), np.arange(len(alphabet))
    last = np.append(notes, NO_NOTE)[:, None]
    columns = {name: ints(value) for name, value in context}
    columns |= codes.given(last[:, None], last) | codes.predicted(last, notes)
    total = np.zeros((len(last), len(last), len(notes)))
    for names in _views(model, two_back=True):
        total += model.evidence(names, columns)
    return floats(total)


def _pairs(model: RichModel, alphabet: Word, distinct: list[dict[str, int]]) -> Floats:
    """Evidence by the context, the last note and the next."""
    codes, notes = Codes.of(alphabet, model.symbols), np.arange(len(alphabet))
    last = np.append(notes, NO_NOTE)[:, None]
    columns = {name: ints([row[name] for row in distinct])[:, None, None] for name in distinct[0]}
    columns |= codes.given(last, last) | codes.predicted(last, notes)
    total = np.zeros((len(distinct), len(last), len(notes)))
    for names in _views(model, two_back=False):
        total += model.evidence(names, columns)
    return total


def _windows(slots: Slots, notes_to_end: Ints) -> tuple[Ints, Ints, Floats]:
    """Each distinct three slots heard in a row, the written note that ends them, and a weight.

    A motif counts once however often it comes back, or it would be duller than the rest: in its
    place nearest a section's end, where most is asked of it. Its shifted copies share that weight.
    """
    form = slots.form
    opening = (NO_NOTE, NO_NOTE, *form.played[:2])
    heard = np.array([*zip(opening, opening[1:], opening[2:], strict=False), *form.expansion(2)])
    heard = heard[np.argsort(notes_to_end[heard[:, 2]], kind="stable")]
    in_slots = np.append(slots.written, NO_NOTE)[heard]
    windows, firsts = np.unique(in_slots, axis=0, return_index=True)
    free = np.append(slots.notes, NO_NOTE)[windows]
    _, motif, copies = np.unique(free, axis=0, return_inverse=True, return_counts=True)
    return windows, heard[firsts, 2], 1 / copies[motif]


def rich_prior(model: RichModel, slots: Slots, rhythm: Rhythm) -> Iterator[Factor]:
    """Tables whose sum is the model's bits for a piece, each distinct window counted once."""
    alphabet, size = slots.alphabet, len(slots.alphabet)
    context = contexts([(slots.form, rhythm)])
    windows, notes, weights = _windows(slots, context["notes to end"])
    context = {name: column[notes] for name, column in context.items()}
    coarse, triple_of = _distinct(context, _views(model, two_back=True))
    fine, pair_of = _distinct(context, list(model.views))
    limits.TABLE_CELLS.check(len(coarse) * size**3 + 2 * len(fine) * size**2)
    triples = [_triples(model, alphabet, tuple(row.items())) for row in coarse]
    pairs = _pairs(model, alphabet, fine)
    sums = np.empty((len(fine), size + 1, size + 1))
    for number, triple in enumerate(triples):
        own = np.unique(pair_of[triple_of == number])
        by_last = np.exp2(pairs[own]).transpose(1, 0, 2) @ np.exp2(triple).transpose(1, 2, 0)
        sums[own] = np.log2(by_last).transpose(1, 2, 0)
    whole = windows[:, 0] != NO_NOTE
    for name, part, costs, which in (
        ("three notes", slice(3), [-triple[:size, :size] for triple in triples], triple_of),
        ("two notes", slice(1, 3), -pairs[:, :size], pair_of),
        ("rescaling", slice(2), sums[:, :size, :size], pair_of),
    ):
        yield Factor(name, windows[whole, part], weights[whole], costs, which[whole])
    first = slots.written[slots.form.played[0]]
    yield Factor(
        "first note", [[first]], [1], [model.opening(Codes.of(alphabet, model.symbols))], [0]
    )
    for w in np.flatnonzero((windows[:, 1] != NO_NOTE) & ~whole):
        bits = sums[pair_of[w], -1, :, None] - triples[triple_of[w]][-1] - pairs[pair_of[w]]
        yield Factor("second note", [windows[w, 1:]], [1], [bits[:size]], [0])
