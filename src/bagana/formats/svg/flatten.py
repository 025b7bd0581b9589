"""One line of verovio's SVG, flattened to a few plain elements.

Verovio's own SVG needs a style sheet, nested viewports and a music font, which simple viewers
lack, and it takes ten times the bytes.
"""

import re
from collections import defaultdict
from html import escape
from xml.etree.ElementTree import Element

from attrs import Factory, define, frozen

FONTS = "'Times New Roman','Liberation Serif',Times,serif"

_NUMBER = re.compile(r"-?[0-9.]+")
_LINE = re.compile(r"M(-?\d+) (-?\d+) L(-?\d+) (-?\d+)")
_BOLD = ' font-weight="bold"'
_TEXT_STYLES = {
    "dir": ' font-style="italic"',
    "dynam": ' font-style="italic"',
    "mNum": ' opacity=".65"',
    "voltaBracket": _BOLD,
    "reh": _BOLD,
}
_BAR_NUMBER_SIZE = 250
# Grace notes are known by their smaller heads, since verovio is slow to label them.
_FULL_SIZE = "scale(0.72,"
# Verovio sets these signs in its music font.
_DYNAMICS = (
    "p m f r s z n pppppp ppppp pppp ppp pp mp mf pf ff fff ffff fffff ffffff fp fz sf sfp sfpp "
    "sfz sfzp sffz rf rfz"
)
_SIGNS = {0xE551: "_", 0xEA64: "♭", 0xEA66: "♯", 0xED60: "♭", 0xED62: "♯"}
_SIGNS |= enumerate(_DYNAMICS.split(), 0xE520)
# These signs stand on their baselines, and may be the highest thing on a line.
_ORNAMENTS, _ORNAMENT_HEIGHT = ("artic", "breath", "fermata", "mordent", "trill", "turn"), 200
# The notes of a tempo mark, which few text fonts have. Each is drawn from its baseline.
_STEM = "m150-95v-330h-18v330z"
_HEAD = "a85 55-25 1 0 148-74a85 55-25 1 0-148 74z"
_BEATS = {
    "\ueca3": f"{_HEAD}m14-7a68 24-25 1 1 120-60a68 24-25 1 1-120 60zm-14 7{_STEM}",
    "\ueca5": _HEAD + _STEM,
    "\ueca7": f"{_HEAD}{_STEM}m0-330c20 90 150 110 70 260c40-120-30-140-70-170z",
}
_DOT, _BEAT_WIDTH, _LETTER_EMS = "\uecb7", 290, 0.5
_TEMPO = re.compile(rf"(.*)([{''.join(_BEATS)}][\s{_DOT}]*)(=[^=]*)")
# How far a bar's outline reaches above and below its staff.
_BAR_OVERHANG = 360
# The space left above and below everything that a line draws.
_PADDING = 200


@frozen
class FlatMeasure:
    """A measure's outline, and each of the melody's heads with its x, all as SVG attributes."""

    outline: str
    heads: list[tuple[str, int]] = Factory(list)


@frozen
class FlatLine:
    """A line whose bars and notes have no numbers yet. It is drawn from `top` to `bottom`."""

    shapes: str
    measures: tuple[FlatMeasure, ...]
    top: int
    bottom: int
    left: int
    right: int


@define
class LineFlattener:
    """Collects one line's shapes by kind.

    `staves` counts those of the current measure. Only the first, the melody's, has heads to light.
    """

    outlines: dict[str, str]
    glyphs: dict[str, str]
    measures: list[FlatMeasure] = Factory(list)
    staves: int = 0
    edges: list[int] = Factory(list)
    ys: list[int] = Factory(list)
    shapes: list[str] = Factory(list)
    filled: list[str] = Factory(list)
    strokes: defaultdict[str, list[str]] = Factory(lambda: defaultdict(list))

    def placed(self, element: Element) -> tuple[str, int]:
        """The attributes of a glyph's `<use>`, and its x."""
        source = element.attrib["href"]
        x, y, across, up = _NUMBER.findall(element.attrib["transform"])
        name = f"{source[1:5]}{round(100 * float(across))}"
        if name not in self.glyphs:
            scale = f"scale({across},-{up})"
            self.glyphs[name] = (
                f'<path id="{name}" transform="{scale}" d="{self.outlines[source]}"/>'
            )
        self.ys.append(int(y))
        return f'href="#{name}" x="{x}" y="{y}"', int(x)

    def sign(self, element: Element, kind: str) -> None:
        if kind == "notehead" and self.staves == 1 and _FULL_SIZE in element.attrib["transform"]:
            self.measures[-1].heads.append(self.placed(element))
            return
        self.shapes.append(f"<use {self.placed(element)[0]}/>")
        if kind in _ORNAMENTS:
            self.ys += self.ys[-1] - _ORNAMENT_HEIGHT, self.ys[-1] + _ORNAMENT_HEIGHT // 2

    def reach(self, points: str) -> None:
        """Make room for a shape that is given as pairs of numbers."""
        self.ys += (round(float(y)) for y in _NUMBER.findall(points)[1::2])

    def path(self, element: Element, kind: str) -> None:
        outline = element.attrib["d"]
        if kind == "slur":
            self.reach(outline)
        if line := _LINE.fullmatch(outline):
            x, y, to_x, to_y = map(int, line.groups())
            move = f"v{to_y - y}" if x == to_x else f"l{to_x - x} {to_y - y}"
            outline = f"M{x} {y}{move}"
            self.ys += y, to_y
        else:
            self.filled.append(outline)
        self.strokes[element.get("stroke-width", "9")].append(outline)

    def rectangle(self, element: Element) -> None:
        """The box round a label, or the hyphen between two syllables."""
        x, y, width, height = (element.attrib[name] for name in ("x", "y", "width", "height"))
        paths = self.strokes["18"] if "stroke-width" in element.attrib else self.filled
        paths.append(f"M{x} {y}h{width}v{height}h-{width}z")

    def beat(self, words: str, x: int, y: int) -> int:
        """Draw a tempo mark's note, and give its width."""
        self.shapes.append(f'<path d="M{x} {y - 10}{_BEATS[words[0]]}"/>')
        if _DOT in words:
            self.shapes.append(f'<circle cx="{x + 225}" cy="{y - 50}" r="28"/>')
        return _BEAT_WIDTH + 60 if _DOT in words else _BEAT_WIDTH

    def text(self, element: Element, kind: str) -> None:
        spans = [span for span in element.iter() if span.text]
        if not spans:
            return
        words = "".join(span.text or "" for span in spans).translate(_SIGNS)
        x, y = int(element.get("x", 0)), int(element.get("y", 0))
        size = min(int(span.attrib["font-size"].removesuffix("px")) for span in spans)
        if kind == "tempo" and (mark := _TEMPO.fullmatch(words)):
            if said := mark[1].strip():
                # The viewer's font decides their width, so they are set from their end.
                x += round(_LETTER_EMS * size * len(said))
                self.write(said, x, y, size, f'{_BOLD} text-anchor="end"')
                x += size // 2
            self.write(mark[3], x + self.beat(mark[2], x, y), y, size, "")
            return
        if kind == "mNum":
            size = _BAR_NUMBER_SIZE
        is_bold = any(span.get("font-weight") for span in element.iter())
        style = _BOLD if is_bold else _TEXT_STYLES.get(kind, "")
        if anchor := element.get("text-anchor"):
            style += f' text-anchor="{anchor}"'
        self.write(words, x, y, size, style)

    def write(self, words: str, x: int, y: int, size: int, style: str) -> None:
        self.ys += y - size, y
        self.shapes.append(
            f'<text x="{x}" y="{y}" font-size="{size}"{style}>{escape(words)}</text>'
        )

    def measure(self, group: Element) -> None:
        """Begin a measure. The first five elements of each of its staves are the staff lines."""
        staves, self.staves = group.findall("g[@class='staff']"), 0
        left, top, right, _ = map(int, _NUMBER.findall(staves[0][0].attrib["d"]))
        bottom = int(_NUMBER.findall(staves[-1][4].attrib["d"])[1])
        self.edges += left, right
        self.ys += top - _BAR_OVERHANG, bottom + _BAR_OVERHANG
        size = f'width="{right - left}" height="{bottom - top + 2 * _BAR_OVERHANG}"'
        self.measures.append(FlatMeasure(f'x="{left}" y="{top - _BAR_OVERHANG}" {size}'))

    def add(self, group: Element) -> None:
        kind = group.get("class", "").partition(" ")[0]
        self.staves += kind == "staff"
        if kind == "measure":
            self.measure(group)
        for element in group:
            match element.tag:
                case "g":
                    self.add(element)
                case "use":
                    self.sign(element, kind)
                case "path":
                    self.path(element, kind)
                case "polygon":
                    self.filled.append(f"M{element.attrib['points']}z")
                case "polyline":
                    if kind == "hairpin":
                        self.reach(element.attrib["points"])
                    line = f"M{element.attrib['points']}"
                    self.strokes[element.attrib["stroke-width"]].append(line)
                case "ellipse" if kind == "dots":
                    x, y, radius = (element.attrib[name] for name in ("cx", "cy", "rx"))
                    self.shapes.append(f'<circle cx="{x}" cy="{y}" r="{radius}"/>')
                case "rect":
                    self.rectangle(element)
                case "text":
                    self.text(element, kind)

    def line(self) -> FlatLine:
        top, bottom = min(self.ys) - _PADDING, max(self.ys) + _PADDING
        lines = (f'<path stroke-width="{w}" d="{"".join(d)}"/>' for w, d in self.strokes.items())
        shapes = (
            f'<g fill="none" stroke="currentColor">{"".join(lines)}</g>'
            f'<path d="{"".join(self.filled)}"/>{"".join(self.shapes)}'
        )
        return FlatLine(shapes, tuple(self.measures), top, bottom, self.edges[0], self.edges[-1])
