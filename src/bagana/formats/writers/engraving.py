"""Engraving by verovio, flattened to a few plain SVG elements.

Verovio's own SVG needs a style sheet, nested viewports and a music font, which simple viewers
lack, and it takes ten times the bytes.
"""

import re
from collections import defaultdict
from html import escape
from importlib.resources import files
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import verovio
from attrs import Factory, define, frozen

from bagana.core import limits
from bagana.core.errors import ConsistencyError
from bagana.core.music.tune import Tune
from bagana.formats.writers.bars import lay_out
from bagana.formats.writers.musicxml_writer import musicxml_text
from bagana.formats.writers.sheet import FULL_LINE, sheet_of

FONTS = "'Times New Roman','Liberation Serif',Times,serif"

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
_NUMBER = re.compile(r"-?[0-9.]+")
_LINE = re.compile(r"M(-?\d+) (-?\d+) L(-?\d+) (-?\d+)")
_LOOKS = {
    "dir": ' font-style="italic"',
    "mNum": ' font-style="italic" opacity=".7"',
    "ending": ' font-weight="bold"',
}
_QUARTER_NOTE = {0xECA5: "♩"}


@frozen
class Engraving:
    """A score in `currentColor`. `body` refers by id to `glyphs`, which any scores can share.

    Its group of class `heads` has the head of each drawn note, in order.
    """

    width: int
    height: int
    body: str
    glyphs: tuple[str, ...]


@define
class _Flat:
    """What one page draws, sorted by kind."""

    outlines: dict[str, str]
    glyphs: dict[str, str]
    heads: list[str] = Factory(list)
    shapes: list[str] = Factory(list)
    filled: list[str] = Factory(list)
    strokes: defaultdict[str, list[str]] = Factory(lambda: defaultdict(list))

    def use(self, element: Element) -> str:
        source = element.attrib["href"][1:]
        x, y, across, up = _NUMBER.findall(element.attrib["transform"])
        name = f"{source[:4]}{round(100 * float(across))}"
        if name not in self.glyphs:
            scale = f"scale({across},-{up})"
            self.glyphs[name] = (
                f'<path id="{name}" transform="{scale}" d="{self.outlines[source]}"/>'
            )
        return f'<use href="#{name}" x="{x}" y="{y}"/>'

    def path(self, element: Element) -> None:
        outline = element.attrib["d"]
        if line := _LINE.fullmatch(outline):
            x, y, to_x, to_y = map(int, line.groups())
            move = f"v{to_y - y}" if x == to_x else f"l{to_x - x} {to_y - y}"
            outline = f"M{x} {y}{move}"
        else:
            self.filled.append(outline)
        self.strokes[element.get("stroke-width", "9")].append(outline)

    def text(self, element: Element, kind: str) -> None:
        spans = [span for span in element.iter() if span.text]
        if not spans:
            return
        words = "".join(span.text or "" for span in spans).translate(_QUARTER_NOTE)
        size = spans[-1].attrib["font-size"].removesuffix("px")
        look = _LOOKS.get(kind, "")
        if any(span.get("font-weight") for span in element.iter()):
            look = _LOOKS["ending"]
        if anchor := element.get("text-anchor"):
            look += f' text-anchor="{anchor}"'
        place = f'x="{element.get("x", 0)}" y="{element.get("y", 0)}"'
        self.shapes.append(f'<text {place} font-size="{size}"{look}>{escape(words)}</text>')

    def add(self, group: Element) -> None:
        kind = group.get("class", "").partition(" ")[0]
        for element in group:
            match element.tag:
                case "g":
                    self.add(element)
                case "use":
                    (self.heads if kind == "notehead" else self.shapes).append(self.use(element))
                case "path":
                    self.path(element)
                case "polygon":
                    self.filled.append(f"M{element.attrib['points']}z")
                case "polyline":
                    line = f"M{element.attrib['points']}"
                    self.strokes[element.attrib["stroke-width"]].append(line)
                case "ellipse" if kind == "dots":
                    x, y, radius = (element.attrib[name] for name in ("cx", "cy", "rx"))
                    self.shapes.append(f'<circle cx="{x}" cy="{y}" r="{radius}"/>')
                case "text":
                    self.text(element, "ending" if kind == "voltaBracket" else kind)

    def svg(self, top: int) -> str:
        lines = (f'<path stroke-width="{w}" d="{"".join(d)}"/>' for w, d in self.strokes.items())
        return (
            f'<g transform="translate({10 * _MARGIN},{top + 10 * _MARGIN})" fill="currentColor" '
            f'font-family="{FONTS}"><g fill="none" stroke="currentColor">{"".join(lines)}</g>'
            f'<path d="{"".join(self.filled)}"/>{"".join(self.shapes)}'
            f'<g class="heads">{"".join(self.heads)}</g></g>'
        )


def _pages(musicxml: str, width: int) -> list[str]:
    verovio.enableLog(verovio.LOG_OFF)
    # Verovio remembers where its fonts are only in the thread that imported it.
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(files("verovio") / "data"))
    toolkit.setOptions({**_OPTIONS, "pageWidth": width})
    if not toolkit.loadData(musicxml):
        raise ConsistencyError("Verovio could not read the score. Write .musicxml or .abc instead.")
    return [toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())]


def printed_heads(tune: Tune) -> int:
    """The number of notes and rests in the score, which is what engraving takes time over."""
    sheet = sheet_of(tune.form, lay_out(tune.form, tune.rhythm))
    return sum(len(bar.heads) for passage in sheet.passages for bar in passage.bars)


def engrave(tune: Tune, room: float = FULL_LINE) -> Engraving:
    """The score without its title, with about `room` short notes to a line."""
    limits.ENGRAVED_NOTES.check(printed_heads(tune))
    # Verovio moves a rehearsal mark to the start of its bar, but leaves words where they are.
    musicxml = musicxml_text(tune, room).replace("<rehearsal>", '<words font-weight="bold">')
    width = round(200 + 43 * room)
    glyphs: dict[str, str] = {}
    parts, height = [], 0
    for page in _pages(musicxml.replace("</rehearsal>", "</words>"), width):
        root = ElementTree.fromstring(_NEEDLESS.sub("", page))
        outlines = {
            glyph.attrib["id"]: "".join(path.attrib["d"] for path in glyph)
            for glyph in root.iterfind("defs/g")
        }
        flat = _Flat(outlines, glyphs)
        flat.add(root[-1])
        parts.append(flat.svg(height))
        height += int(root[-1].attrib["viewBox"].split()[3])
    return Engraving(10 * width, height, "".join(parts), tuple(glyphs.values()))
