"""Draws each note's bits under the note itself, in a gap below every line of a score."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from attrs import frozen
from markupsafe import escape

from bagana.formats.writers.engraving import Engraving

# In the engraving's units, in which a staff is 720 high.
GAP = 2400
_DROP, _HEIGHT, _HEAD_MIDDLE, _INDENT = 1700, 1400, 110, 300
_WORDS = 450
_TALLEST_BITS, _RULED_BITS = 10, (0, 5, 10)


@frozen(eq=False)
class SurpriseCurve:
    """One or more rows of bits for a tune's written notes. `labels` say each note's figures.

    Each row's line has the class `curve` and its own, `c0`, `c1` and so on. NaN has no point.
    If the score `has_words` or fingers under its notes, the curve goes below them.
    """

    rows: Sequence[Sequence[float]]
    labels: Sequence[str]
    has_words: bool = False

    def __call__(self, score: Engraving) -> str:
        """SVG to lay over a score that was engraved with `GAP`."""
        pages = ElementTree.fromstring(f"<g>{score.body}</g>")
        return "".join(
            f'<g class="curves" transform="{page.get("transform")}">'
            f"{''.join(self._under(*line) for line in _lines(page))}</g>"
            for page in pages
        )

    def _under(self, bars: Sequence[Element], heads: Sequence[Element]) -> str:
        left, right = _at(bars[0], "x") + _INDENT, _at(bars[-1], "x") + _at(bars[-1], "width")
        floor = _at(bars[0], "y") + _at(bars[0], "height") + _DROP + _WORDS * self.has_words

        def y(bits: float) -> int:
            return round(floor - _HEIGHT * min(bits / _TALLEST_BITS, 1.05))

        places = {_at(h, "data-note"): _at(h, "x") + _HEAD_MIDDLE for h in heads}
        notes = [note for note, _ in sorted(places.items(), key=lambda place: place[1])]
        parts = [
            f'<path class="rules" d="{"".join(f"M{left} {y(b)}H{right}" for b in _RULED_BITS)}"/>'
        ]
        parts += [f'<text x="{left - 50}" y="{y(b) + 70}">{b}</text>' for b in _RULED_BITS]
        for number, row in reversed(list(enumerate(self.rows))):
            points = [f"{places[n]} {y(row[n])}" for n in notes if not math.isnan(row[n])]
            line, dots = "M" + " ".join(points), "".join(f"M{point}h0" for point in points)
            if points:
                parts.append(f'<g class="curve c{number}"><path d="{line}"/><path d="{dots}"/></g>')
        parts += [
            f'<rect x="{places[n] - 150}" y="{floor - _HEIGHT}" width="300" height="{_HEIGHT}">'
            f"<title>{escape(self.labels[n])}</title></rect>"
            for n in notes
        ]
        return "".join(parts)


def _at(element: Element, name: str) -> int:
    return int(element.attrib[name])


def _lines(page: Element) -> Iterator[tuple[list[Element], list[Element]]]:
    """The measures and the note heads of each line. A head is on the line nearest to it."""
    lines: dict[int, tuple[list[Element], list[Element]]] = {}
    for bar in page.iterfind("g[@class='bars']/rect"):
        lines.setdefault(_at(bar, "y") + _at(bar, "height") // 2, ([], []))[0].append(bar)
    # A tied note has several heads, and is heard at the first.
    heads = page.iterfind("g[@class='heads']/use")
    for _, (head, *_) in groupby(heads, lambda head: head.get("data-note")):
        lines[min(lines, key=lambda middle: abs(middle - _at(head, "y")))][1].append(head)
    yield from lines.values()
