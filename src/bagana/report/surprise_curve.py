"""Draws each note's bits under the note itself, in a strip below every line of a score."""

import math
from collections.abc import Collection, Sequence

from attrs import frozen
from markupsafe import escape

from bagana.formats.svg.engraving import EngravedLine

# In the engraving's units, in which a staff is 720 high.
_FLOOR, _HEIGHT, _HEAD_MIDDLE, _INDENT = 1300, 1150, 110, 300
_MARKS, _BELOW = 330, 250


@frozen(eq=False)
class SurpriseCurve:
    """One or more rows of bits for a tune's written notes. `labels` say each note's figures.

    Each row's line has the class `curve` and its own, `c0`, `c1` and so on. NaN has no point.
    The scale ends at `tallest` bits. Notes in `unwords` or in contour `misses` are marked.
    """

    rows: Sequence[Sequence[float]]
    labels: Sequence[str]
    tallest: int = 10
    unwords: Collection[int] = ()
    misses: Collection[int] = ()

    @property
    def height(self) -> int:
        return _FLOOR + _BELOW + (_MARKS if self.unwords or self.misses else 0)

    def _y(self, bits: float) -> int:
        return round(_FLOOR - _HEIGHT * min(bits / self.tallest, 1.05))

    def under(self, line: EngravedLine) -> str:
        """The strip below one line of the score, as SVG: as wide as the line, and `height` high."""
        left, ruled = line.left + _INDENT, (0, self.tallest // 2, self.tallest)
        rules = "".join(f"M{left} {self._y(bits)}H{line.right}" for bits in ruled)
        parts = [f'<path class="rules" d="{rules}"/>']
        parts += [f'<text x="{left - 50}" y="{self._y(b) + 70}">{b}</text>' for b in ruled]
        for number, row in reversed(list(enumerate(self.rows))):
            known = ((x + _HEAD_MIDDLE, row[n]) for n, x in line.onsets if not math.isnan(row[n]))
            points = [f"{x} {self._y(bits)}" for x, bits in known]
            path, dots = "M" + " ".join(points), "".join(f"M{point}h0" for point in points)
            if points:
                parts.append(f'<g class="curve c{number}"><path d="{path}"/><path d="{dots}"/></g>')
        for note, head in line.onsets:
            parts += self._marks(note, head + _HEAD_MIDDLE)
        return f'<g class="curves">{"".join(parts)}</g>'

    def _marks(self, note: int, x: int) -> list[str]:
        signs = '<tspan class="unword">×</tspan>' if note in self.unwords else ""
        signs += '<tspan class="miss">◆</tspan>' if note in self.misses else ""
        return [
            f'<text class="marks" x="{x}" y="{_FLOOR + _MARKS}">{signs}</text>' if signs else "",
            f'<rect x="{x - 150}" width="300" height="{_FLOOR}">'
            f"<title>{escape(self.labels[note])}</title></rect>",
        ]
