"""Engraving by verovio."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial

from attrs import evolve, frozen

from bagana.core import limits
from bagana.core.tunes.marks import AlternativeChord, Direction, NoteMark, Ornament
from bagana.core.tunes.tune import Tune
from bagana.formats.musicxml.ornaments import has_element
from bagana.formats.musicxml.writer import musicxml_pages
from bagana.formats.notation.markings import Markings
from bagana.formats.notation.measures import Measure, barring_of
from bagana.formats.notation.outlines import outline_numbers
from bagana.formats.notation.sheet import FULL_LINE, ends_short, over_lines, sheet_of
from bagana.formats.svg.flatten import FONTS, FlatLine
from bagana.formats.svg.pages import DrawnPage, MusicPage, Press, drawn
from bagana.formats.svg.toolkit import MARGIN

# Verovio's time is worse than linear in a score's length, so it is given a page at a time.
_HEADS_TO_A_PAGE = 400
# The room that the parts' names take; and verovio's spacing for one staff, and for several.
_PART_NAMES, _STAFF_SPACING = 3, (6, 9)
# Verovio has no sign for these, so they are printed as text, like any name that MusicXML lacks.
_AS_TEXT = (
    *("arpeggio", "doit", "double-tongue", "falloff", "half-muted", "heel", "plop", "shake"),
    *("slide", "stress", "thumb", "toe", "triple-tongue", "unstress"),
)
_TEXT_SIGNS = {"roll": "~"}
_CHORD_SIGNS = str.maketrans("#b", "♯♭")
# Enough for the longest tune that can be engraved, in short lines.
_KEPT_PAGES = 2048


@frozen
class EngravedLine:
    """A line of music, drawn from 0 down to `height`. Its staff runs from `left` to `right`.

    `onsets` has each written note that starts on the line, with the x of its head.
    """

    body: str
    height: int
    left: int
    right: int
    onsets: tuple[tuple[int, int], ...]


@frozen
class Engraving:
    """A score drawn in `currentColor`. Its `lines` refer by id to `glyphs`, which scores can share.

    Groups of class `heads` hold the note heads in order, less any grace notes, with the written
    note's index as `data-note`. Groups of class `bars` hold an invisible rectangle round each
    measure, with the bar number as `data-bar`. A later part's pickup has that of the next bar.
    """

    width: int
    lines: tuple[EngravedLine, ...]
    glyphs: tuple[str, ...]


def stacked(rows: Iterable[tuple[int, str]]) -> tuple[int, str]:
    """Pieces of SVG, each given with its height, as one piece from the top down."""
    parts, top = [], 0
    for height, body in rows:
        parts.append(f'<g transform="translate(0,{top})">{body}</g>')
        top += height
    return top, "".join(parts)


def _drawable(mark: NoteMark) -> Iterator[NoteMark]:
    """The mark, or what shows it in a way that verovio can draw."""
    signs = [mark.sign]
    match mark.sign:
        case AlternativeChord(chord):
            signs = [Direction(f"({str(chord).translate(_CHORD_SIGNS)})")]
        case Ornament("trill("):
            signs.insert(0, Ornament("trill"))
        case Ornament(name) if name in _AS_TEXT or not has_element(name):
            signs = [Direction(_TEXT_SIGNS.get(name, name))]
    return (evolve(mark, sign=sign) for sign in signs)


def _printed_measures(tune: Tune) -> list[Measure]:
    passages = sheet_of(tune.form, barring_of(tune)).passages
    return [measure for passage in passages for measure in passage.measures]


def printed_heads(tune: Tune) -> int:
    """The number of notes and rests in the score, which decides how long engraving takes."""
    added = sum(len(voice.notes) for voice in tune.arrangement.voices) if tune.arrangement else 0
    return added + sum(len(measure.heads) for measure in _printed_measures(tune))


def _numbered(line: FlatLine, measures: Iterator[Measure]) -> EngravedLine:
    """The line with the numbers of its bars and notes, moved up to y = 0 and inside the margin."""
    bars, heads, onsets, margin = [], [], [], 10 * MARGIN
    for flat, measure in zip(line.measures, measures, strict=False):
        bars.append(f'<rect data-bar="{measure.number}" {flat.outline}/>')
        notes = (head for head in measure.heads if not head.is_rest)
        for (place, x), head in zip(flat.heads, notes, strict=False):
            heads.append(f'<use {place} data-note="{head.note}"/>')
            if head.is_onset:
                onsets.append((head.note, x + margin))
    body = (
        f'<g transform="translate({margin},{-line.top})" fill="currentColor" font-family="{FONTS}">'
        f'<g class="bars" fill="none" pointer-events="all">{"".join(bars)}</g>'
        f'{line.shapes}<g class="heads">{"".join(heads)}</g></g>'
    )
    height = line.bottom - line.top
    return EngravedLine(body, height, line.left + margin, line.right + margin, tuple(onsets))


def _ordered(
    tune: Tune,
    room: float,
    order: Callable[[MusicPage], Callable[[], DrawnPage]],
    by_lines: bool = False,
) -> Callable[[], Engraving]:
    """Order each page of a score. The result collects them."""
    limits.ENGRAVED_NOTES.check(printed_heads(tune))
    width, spacing = round(200 + 43 * room), _STAFF_SPACING[bool(tune.arrangement)]
    room -= _PART_NAMES if tune.arrangement else 0
    marks = dict.fromkeys(each for mark in tune.marks for each in _drawable(mark))
    tune = evolve(tune, marks=tuple(marks))
    pages = musicxml_pages(tune, room, _HEADS_TO_A_PAGE, by_lines)
    barring = barring_of(tune)
    markings, numbers = Markings.of(tune, barring), outline_numbers(tune, barring)
    measures = [
        line if line.number == numbers[each] else evolve(line, number=numbers[each])
        for each in _printed_measures(tune)
        for line in over_lines(each, markings, room)
    ]
    # Only the score's last line may stop short of the margin. Verovio would judge that by its
    # tightest spacing, in which a full line can take half the width.
    is_short = ends_short(sheet_of(tune.form, barring).passages, markings, room)
    orders = [
        order(MusicPage(page, width, spacing, 0.5 if is_short and number == len(pages) else 0.0))
        for number, page in enumerate(pages, 1)
    ]

    def collected() -> Engraving:
        done, to_come = [collect() for collect in orders], iter(measures)
        lines = tuple(_numbered(line, to_come) for page in done for line in page.lines)
        glyphs = dict.fromkeys(glyph for page in done for glyph in page.glyphs)
        return Engraving(10 * width, lines, tuple(glyphs))

    return collected


def engraving_at(press: Press, tune: Tune, room: float = FULL_LINE) -> Callable[[], Engraving]:
    """Begin what `engrave` does, and give a function that waits for the score."""
    return _ordered(tune, room, press.order)


def engrave(tune: Tune, room: float = FULL_LINE) -> Engraving:
    """The score without its title, with about `room` short notes to a line."""
    with Press() as press:
        return engraving_at(press, tune, room)()


_drawn_once = lru_cache(_KEPT_PAGES)(drawn)


def engrave_changes(tune: Tune, room: float = FULL_LINE) -> Engraving:
    """Like `engrave`, but lines that were drawn lately, for any tune, are not drawn again."""
    # A trill's wavy line may run on into the next line.
    by_lines = all(mark.sign != Ornament("trill(") for mark in tune.marks)
    return _ordered(tune, room, lambda page: partial(_drawn_once, page), by_lines)()
