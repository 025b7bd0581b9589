"""Engraving by verovio."""

import re
import threading
from collections.abc import Iterator
from importlib.resources import files
from xml.etree import ElementTree

import verovio
from attrs import frozen

from bagana.core import limits
from bagana.core.errors import ConsistencyError
from bagana.core.music.tune import Tune
from bagana.formats.writers.flat_svg import FlatPage
from bagana.formats.writers.measures import Measure, barring_of
from bagana.formats.writers.musicxml_writer import musicxml_text
from bagana.formats.writers.sheet import FULL_LINE, sheet_of

_MARGIN = 20
_OPTIONS = {
    "adjustPageHeight": True,
    "breaks": "line",
    "expandNever": True,
    "footer": "none",
    "header": "none",
    "inputFrom": "musicxml",
    "lyricTopMinMargin": 5,
    "minLastJustification": 0.5,
    "mnumInterval": 1,
    "pageHeight": 20_000,
    "smuflTextFont": "none",
    "spacingSystem": 5,
    "spacingStaff": 6,
    "staffLineWidth": 0.19,
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
    **{f"pageMargin{side}": _MARGIN for side in ("Top", "Bottom", "Left", "Right")},
}
_NEEDLESS = re.compile(r' xmlns="[^"]*"|<g [^>]*/>')
# Verovio would print a chord's added notes a second time.
_DEGREES = re.compile(r"<degree .*?</degree>")
# Each thread has its own toolkit, since making one takes a tenth of a tune's time.
_THREAD = threading.local()


@frozen
class Engraving:
    """A score in `currentColor`. `body` refers by id to `glyphs`, which any scores can share.

    Its groups of class `heads` have the head of each drawn note, in order, with the written note
    (from 0) as `data-note`. Those of class `bars` have an unseen rectangle round each measure,
    with the bar's number as `data-bar`.
    """

    width: int
    height: int
    body: str
    glyphs: tuple[str, ...]


def _pages(musicxml: str, width: int) -> Iterator[str]:
    if not hasattr(_THREAD, "toolkit"):
        verovio.enableLog(verovio.LOG_OFF)
        # Verovio remembers where its fonts are only in the thread that imported it.
        _THREAD.toolkit = verovio.toolkit(False)
        _THREAD.toolkit.setResourcePath(str(files("verovio") / "data"))
    toolkit = _THREAD.toolkit
    toolkit.setOptions({**_OPTIONS, "pageWidth": width})
    if not toolkit.loadData(musicxml):
        raise ConsistencyError("Verovio could not read the score. Write .musicxml or .abc instead.")
    return (toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount()))


def _printed_measures(tune: Tune) -> list[Measure]:
    passages = sheet_of(tune.form, barring_of(tune)).passages
    return [measure for passage in passages for measure in passage.measures]


def printed_heads(tune: Tune) -> int:
    """The number of notes and rests in the score, which is what engraving takes time over."""
    return sum(len(measure.heads) for measure in _printed_measures(tune))


def engrave(tune: Tune, room: float = FULL_LINE) -> Engraving:
    """The score without its title, with about `room` short notes to a line."""
    limits.ENGRAVED_NOTES.check(printed_heads(tune))
    musicxml = _DEGREES.sub("", musicxml_text(tune, room, has_heading=False))
    # Verovio moves a rehearsal mark to the start of its bar, but leaves words where they are.
    musicxml = musicxml.replace("<rehearsal>", '<words font-weight="bold" enclosure="rectangle">')
    width = round(200 + 43 * room)
    measures = iter(_printed_measures(tune))
    glyphs: dict[str, str] = {}
    parts, height = [], 0
    for page in _pages(musicxml.replace("</rehearsal>", "</words>"), width):
        root = ElementTree.fromstring(_NEEDLESS.sub("", page))
        outlines = {
            glyph.attrib["id"]: "".join(path.attrib["d"] for path in glyph)
            for glyph in root.iterfind("defs/g")
        }
        flat = FlatPage(outlines, glyphs, measures)
        flat.add(root[-1])
        parts.append(flat.svg(10 * _MARGIN, height + 10 * _MARGIN))
        height += int(root[-1].attrib["viewBox"].split()[3])
    return Engraving(10 * width, height, "".join(parts), tuple(glyphs.values()))
