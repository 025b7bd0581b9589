"""What a piece's page draws beside the score: its form, and the surprise of each note."""

import math
from collections import Counter
from collections.abc import Iterator

from attrs import frozen

from bagana.core.music.form import Form
from bagana.core.music.pattern import Section
from bagana.core.problem.metrics import contour_misses
from bagana.core.problem.piece import Piece

_SIGNS = str.maketrans("#b", "♯♭")
_FIRST_HUE, _GOLDEN_ANGLE = 35, 137.5


@frozen
class Box:
    """One use of a segment. `hue` is None for an unnamed one that is never restated."""

    label: str
    notes: int
    hue: int | None
    ending: str


@frozen
class Row:
    """One section as written."""

    boxes: tuple[Box, ...]
    times: int

    @property
    def notes(self) -> int:
        return sum(box.notes for box in self.boxes)


@frozen
class Column:
    """One written note in the surprise chart. `height` runs from 0 to 1."""

    name: str
    bits: float | None
    height: float
    segment: str
    in_unword: bool
    misses_contour: bool


def form_rows(form: Form) -> list[Row]:
    """The sections, with one colour for each segment."""
    form = form.outline
    lengths, counts = dict(form.lengths), Counter(form.pattern.uses)
    coloured = dict.fromkeys(use.name for use, n in counts.items() if n > 1 or use.is_printed)
    hues = {name: round(_FIRST_HUE + _GOLDEN_ANGLE * i) % 360 for i, name in enumerate(coloured)}

    def boxes(section: Section) -> Iterator[Box]:
        endings = ["", *(", ".join(map(str, ending.passes)) for ending in section.endings)]
        for ending, block in zip(endings, section.blocks, strict=True):
            for use in block:
                label = str(use) if use.is_printed else ""
                yield Box(label, lengths[use.name], hues.get(use.name), ending)

    return [Row(tuple(boxes(section)), section.times) for section in form.pattern.sections]


def surprise_columns(piece: Piece) -> list[Column]:
    """Each note's information. A contour miss is marked on the last note of its window."""
    in_unwords = {note for window in piece.unword_windows for note in window}
    misses = {window[-1] for window in contour_misses(piece.spec, piece.notes) or ()}
    finite = (bits for bits in piece.surprises if bits and math.isfinite(bits))
    tallest = max(4.0, max(finite, default=0.0))
    segments = piece.spec.template.form.labels
    names = (
        [str(pitch).translate(_SIGNS) for pitch in piece.pitches] if piece.spec.key else piece.notes
    )
    return [
        Column(
            name=str(name),
            bits=bits,
            height=round(min(1.0, (bits or 0.0) / tallest), 2),
            segment=segments.get(note, ""),
            in_unword=note in in_unwords,
            misses_contour=note in misses,
        )
        for note, (name, bits) in enumerate(zip(names, piece.surprises, strict=True))
    ]
