"""Small tunes, written for these tests, that have what an editor might lose."""

SONG = """X:1
T:The Ferry
C:Trad.
M:6/8
L:1/8
K:G
|: "D7"D | "G"GAB d2B | "C"cBA "G"B2G | "G"G^FG "Em"B2d | "D"A3 z2 D |
w: The fer-ry is late a-gain, o-ver the grey of the wa-ter, oh. We
"G"GAB d2B | "C"c^cd "Am"e2c | "G"BAG "D7"A2F | "G"G3- G2 :|
w: stand on the quay and we whis-tle a tune for the boat-man to come home.
|: "D7"d | "G"g2e d2B | "C"ced "G"B2G | "Em"Bcd e2g | "D"f3 d2 d |
"G"g2e d2B | "C"c2e "G"d2B | "Am"cBA "D7"F2A | "G"G3- G2 :|
W:A second verse stands here.
"""
BOOK = "\n".join(
    SONG.replace("X:1", f"X:{n}").replace("The Ferry", f"Crossing {n}").replace("ced", notes)
    for n, notes in enumerate(["cde", "edc", "cec", "gec", "ceg", "egc"], 1)
)
