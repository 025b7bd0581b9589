"""What a piece's page draws beside the score: its form, and the surprise of each note."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby

from attrs import frozen

from bagana.core.music.form import Form
from bagana.core.music.parted_form import PartedForm
from bagana.core.music.pattern import Section, Use
from bagana.core.problem.metrics import contour_misses
from bagana.core.problem.piece import Piece

_SIGNS = str.maketrans("#b", "♯♭")
_FIRST_HUE, _GOLDEN_ANGLE = 35, 137.5


@frozen
class Box:
    """A use of a segment, or a bar. `hue` is None if it has no name and is never restated."""

    label: str
    notes: int
    hue: int | None
    ending: str


@frozen
class Row:
    """One section or part as written."""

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


def _hues(kinds: Iterable[Hashable]) -> dict[Hashable, int]:
    return {kind: round(_FIRST_HUE + _GOLDEN_ANGLE * i) % 360 for i, kind in enumerate(kinds)}


def _part_rows(form: PartedForm) -> Iterator[Row]:
    """Bars that are tied together have one colour."""
    times, endings = dict[int, int](), dict[int, str]()
    for section, (body, *blocks) in zip(form.pattern.sections, form.blocks, strict=True):
        times |= dict.fromkeys(body, section.times)
        for ending, block in zip(section.endings, blocks, strict=True):
            endings |= dict.fromkeys(block, ", ".join(map(str, ending.passes)))
    bars = [[tuple(bar) for _, bar in groupby(p.notes, form.bars.__getitem__)] for p in form.parts]
    kinds = {bar: tuple(form.sources[note][0] for note in bar) for row in bars for bar in row}
    hues = _hues(kind for kind, count in Counter(kinds.values()).items() if count > 1)
    for part, row in zip(form.parts, bars, strict=True):
        boxes = []
        for bar in row:
            number = str(form.bars[bar[0]]) if bar[-1] >= part.downbeat else ""
            label = f"{part.letter}: {number}" if part.downbeat in bar else number
            boxes.append(Box(label, len(bar), hues.get(kinds[bar]), endings.get(bar[0], "")))
        yield Row(tuple(boxes), times.get(part.downbeat, 1))


def form_rows(form: Form) -> list[Row]:
    """A typed form's sections, with one colour for each segment; or a found form's parts."""
    if isinstance(form, PartedForm):
        return list(_part_rows(form))
    lengths, counts = dict(form.lengths), Counter(use.name for use in form.pattern.uses)
    hues = _hues(name for name, count in counts.items() if count > 1 or Use(name).is_printed)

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
