"""Short tunes that were made up for the tests of arranging."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import bagana

HYMN = """X:1
T:Evening
M:4/4
L:1/4
K:G
|: D | G G A B | c B HA d | B G A F | [1 G3 :| [2 G3 ||
w: The light is fad-ing from the hill, and all the fields are still. still.
B | d d e d | c B HA A | B A/G/ A F | G3 |]
w: The riv-er runs a-long the vale, and tells its * an-cient tale.
"""
MINOR_HYMN = "X:1\nT:Lament\nM:4/4\nL:1/4\nK:Am\nA B c d | e d c B | A G F E | A c B B | A4 |]\n"
JIG = """X:1
T:The Gate
M:6/8
L:1/8
K:F
|: C | "F"FAc fcA | "Bb"Bdf "F"cAF | "F"FAc "Dm"dcA | "Gm"GAB "C7"G2 C |
"F"FAc fcA | "Bb"Bdf "F"cAF | "Gm"GAB "C7"cGE | "F"F3 F2 :|
"""
WALTZ = """X:1
T:Turning
M:3/4
L:1/4
K:D
D F G | A2 B | A F E | D2 C | B, D E | A,2 D | E2 F | D3 |]
"""


@cache
def tune_in(abc):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "tune.abc")).write_text(abc, encoding="utf-8")
        return bagana.read(path).tunes[0]


def arranged(abc, kind, **options):
    return bagana.score(tune_in(abc), arrange=kind, **options).piece.tune
