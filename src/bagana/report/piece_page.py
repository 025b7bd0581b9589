"""The page of one or many pieces or tunes, as a file or inside a notebook."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby

from attrs import frozen
from markupsafe import Markup

from bagana.core import limits
from bagana.core.form.form import Form
from bagana.core.form.parted_form import PartedForm
from bagana.core.form.pattern import Section, Use
from bagana.core.tunes.template import OUR_RHYTHM
from bagana.core.tunes.tune import Tune
from bagana.formats.notation.markings import footnotes
from bagana.formats.safe_text import one_line
from bagana.formats.svg.engraving import printed_heads
from bagana.pieces.metrics import contour_misses
from bagana.pieces.piece import Piece
from bagana.report.finger_sheet import finger_sheet, is_in_fingers, tuning_words
from bagana.report.page import render
from bagana.report.surprise_curve import SurpriseCurve
from bagana.report.tune_words import facts, form_words, note_names

_IN_A_NOTEBOOK = 10
_LOW_SCALE, _HIGH_SCALE = 6, 10
_FIRST_HUE, _GOLDEN_ANGLE = 35, 137.5


def _curve(piece: Piece) -> SurpriseCurve:
    """A piece's surprise curve. A contour miss is marked on the last note of its window."""
    bits = [math.nan if each is None else each for each in piece.surprises]
    names = note_names(piece.tune)
    return SurpriseCurve(
        rows=[bits],
        labels=[
            f"{name}: " + ("the first note" if math.isnan(each) else f"{each:.1f} bits")
            for name, each in zip(names, bits, strict=True)
        ],
        tallest=_HIGH_SCALE if any(each > _LOW_SCALE for each in bits) else _LOW_SCALE,
        unwords={note for window in piece.unword_windows for note in window},
        misses={window[-1] for window in contour_misses(piece.spec, piece.notes) or ()},
    )


def _footnotes(tune: Tune) -> list[str]:
    notes = [*footnotes(tune), OUR_RHYTHM] if tune.rhythm_is_ours else footnotes(tune)
    return list(dict.fromkeys(notes))


def _page(
    tunes: Sequence[Tune], pieces: Sequence[Piece], verdict: str = "", in_notebook: bool = False
) -> str:
    # Ties, rests and written-out repeats make the printed heads more than the notes.
    limits.PAGE_NOTES.check(sum(map(printed_heads, tunes)))
    limits.PAGE_PLAYED.check(sum(len(tune.form.played) for tune in tunes))
    return render(
        "pieces.html",
        tunes=tunes,
        pieces=pieces,
        verdict=verdict,
        in_notebook=in_notebook,
        footnotes=_footnotes,
        curve_of=_curve,
        facts=facts,
        finger_sheet=finger_sheet,
        tuning_words=tuning_words,
        form_rows=_form_rows,
        form_words=form_words,
        in_fingers=list(map(is_in_fingers, tunes)),
    )


def tunebook_page(tunes: Sequence[Tune]) -> str:
    """A page that needs no other file: each tune's score and player, and no statistics."""
    limits.PAGE_NOTES.check(sum(len(tune.notes) for tune in tunes))
    return _page(tunes, ())


def pieces_page(pieces: Sequence[Piece], verdict: str = "") -> str:
    """The tunebook, with each piece's form, surprises, metrics and command."""
    limits.PAGE_NOTES.check(sum(len(piece.notes) for piece in pieces))
    return _page([piece.tune for piece in pieces], pieces, verdict)


def piece_fragment(piece: Piece) -> str:
    """The page in a frame, which keeps its styles and ids apart from a notebook's."""
    frame = Markup(
        '<iframe title="{}" style="width:100%;height:32rem;border:0" srcdoc="{}"></iframe>'
    )
    return str(frame.format(one_line(piece.title), _page([piece.tune], [piece], in_notebook=True)))


def pieces_fragment(pieces: Sequence[Piece], verdict: str) -> str:
    """The first few pieces, for a notebook."""
    more = len(pieces) - _IN_A_NOTEBOOK
    remarks = [verdict, f"And {more} more in .pieces." if more > 0 else ""]
    frames = "".join(map(piece_fragment, pieces[:_IN_A_NOTEBOOK]))
    return frames + "".join(str(Markup("<p>{}</p>").format(text)) for text in remarks if text)


@frozen
class Box:
    """A use of a segment, or a bar. `hue` is None if it has no name and is never restated."""

    label: str
    notes: int
    hue: int | None
    ending: str


@frozen
class BoxRow:
    """One section or part as written."""

    boxes: tuple[Box, ...]
    times: int

    @property
    def notes(self) -> int:
        return sum(box.notes for box in self.boxes)


def _hues(kinds: Iterable[Hashable]) -> dict[Hashable, int]:
    return {kind: round(_FIRST_HUE + _GOLDEN_ANGLE * i) % 360 for i, kind in enumerate(kinds)}


def _part_rows(form: PartedForm) -> Iterator[BoxRow]:
    """A row of bars for each part. Bars that repeat each other have one colour."""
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
        yield BoxRow(tuple(boxes), times.get(part.downbeat, 1))


def _form_rows(form: Form) -> list[BoxRow]:
    """The diagram of a typed form's sections, a colour to a segment; or of a found form's parts."""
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

    return [BoxRow(tuple(boxes(section)), section.times) for section in form.pattern.sections]
