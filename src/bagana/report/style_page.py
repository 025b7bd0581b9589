"""The style report: what was learned, in a musician's words and then in the paper's figures."""

import numpy as np
from attrs import frozen

from bagana.core.music.pitch import Degree
from bagana.models.chain.chain import Chain
from bagana.models.portrait import portrait_of
from bagana.models.training import Training
from bagana.report.page import render
from bagana.report.plots import histogram
from bagana.report.style_words import account, note_name, topics

# A note rarer than this gets no row, unless it is a degree of the scale between commoner ones.
_RARE = 0.003


def training_page(training: Training) -> str:
    """A page that needs no other file."""
    style = training.style
    tunes = zip(training.tunes, training.held_out, strict=True)
    ranked = sorted(
        (xe, title)
        for tune, (title, xe) in tunes
        if (tune.key and tune.key.mode) == style.chain.mode
    )
    return render(
        "style.html",
        training=training,
        style=style,
        account=account(training.tally),
        topics=list(topics(style, portrait_of(style, training.tunes))),
        heat_map=_heat_map,
        histogram=histogram(
            [xe for xe, _ in ranked], style.mean_xe, "E", "surprise (XE, in bits a note)"
        ),
        ranked=ranked,
    )


@frozen
class MovesFrom:
    """The moves from one note, to each note from low to high: count, chance and shade."""

    symbol: str
    name: str
    cells: list[tuple[int, float, float]]


def _heat_map(chain: Chain) -> list[MovesFrom]:
    """A chain's transitions as a grid, from low to high, in which the commonest are darkest."""
    counts = np.zeros_like(chain.transitions, int) if chain.counts is None else chain.counts
    uses = counts.sum(axis=0) + counts.sum(axis=1)
    common = np.flatnonzero(uses >= _RARE * uses.sum()).tolist()
    notes = chain.alphabet
    shown = [
        i
        for i, note in enumerate(notes)
        if i in common or (common[0] < i < common[-1] and not _is_altered(note))
    ]
    # The square root keeps rare transitions visible.
    shades = np.sqrt(counts / max(counts.max(), 1)).round(2)
    rows = []
    for a in shown:
        cells = [(int(counts[a, b]), chain.transitions[a, b], shades[a, b]) for b in shown]
        rows.append(MovesFrom(str(notes[a]), note_name(chain, notes[a]), cells))
    return rows


def _is_altered(note: object) -> bool:
    return isinstance(note, Degree) and note.alter != 0
