"""Tunes and styles are described by the scales that they use, not by their key signatures."""

import subprocess
import sys
from pathlib import Path

import pytest

import bagana
from bagana.models import portrait

FIVE = "DEFA BAFE|DFAB dBAF|EFAB AFED|FABd BAFE|"
REEL = "DEFG ABcd|dcBA GFED|FAdA GBdB|AFDF GECE|"
BHAIRAV = "C_DEF G_ABc|cB_AG FE_DC|EFG_A GFE_D|C8|"
MINOR = "ABcd ef^ga|a^gfe dcBA|ceae dcB^G|A8|"
DORIAN = "EFGA BcdB|EGBE GBAF|EGBe dcBG|E8|"
SIX = "DEFG ABAG|FDFA BAGF|EFGA FDEF|D8|"
PENTATONIC = "five notes, 1 2 3 5 6"


def book(folder: Path, *tunes: tuple[str, str]) -> Path:
    path = folder / "book.abc"
    texts = (f"X:{i}\nT:T{i}\nM:4/4\nL:1/8\nK:{k}\n{n}\n" for i, (k, n) in enumerate(tunes, 1))
    path.write_text("\n".join(texts))
    return path


def printed(*words: object) -> str:
    command = [sys.executable, "-m", "bagana", *map(str, words)]
    output = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    return " ".join(output.split())


@pytest.mark.parametrize(
    ("key", "notes", "name", "final", "heading"),
    [
        ("D", FIVE + "D8|", PENTATONIC, "1", "D major pentatonic"),
        ("D", FIVE + "B8|", PENTATONIC, "6", "B minor pentatonic"),
        ("D", FIVE + "A8|", PENTATONIC, "5", "pentatonic (D E F♯ A B), ending on A"),
        ("A", FIVE + "E8|", PENTATONIC, "2", "pentatonic (D E F♯ A B), ending on E"),
        ("D", FIVE + "G4D4|", PENTATONIC, "1", "D major pentatonic"),
        ("D", FIVE + "G8|", "six notes, 1 2 3 4 5 6", "4", "D major, ending on G"),
        ("C", BHAIRAV, "1 ♭2 3 4 5 ♭6 7", "1", "scale (C D♭ E F G A♭ B), ending on C"),
        ("Am", MINOR, "harmonic minor", "1", "A minor"),
        ("D", REEL + "=c2B=c A=cBA|D8|", "1 2 3 4 5 6 ♭7 7", "1", "D major"),
        ("G", REEL.replace("c", "^c").replace("C", "^C") + "GGBB D4|", "major", "1", "D major"),
        ("Am", MINOR.replace("f", "^f"), "melodic minor", "1", "A minor"),
        ("D", DORIAN, "dorian", "1", "E dorian"),
        ("D", REEL + "D8|", "major", "1", "D major"),
        ("D", REEL + "A2^G2F4|", "major", "3", "D major"),
        ("D", REEL, "major", "2", "D major, ending on E"),
        ("D", SIX, "six notes, 1 2 3 4 5 6", "1", "D major"),
        ("D", REEL + "[K:Bb]" + REEL * 3 + "D8|", "major", "1", "D major"),
        ("D", "DEFA BAFD|", PENTATONIC, "1", "D major"),
    ],
)
def test_a_tune_is_called_by_its_scale(
    tmp_path: Path, key: str, notes: str, name: str, final: str, heading: str
) -> None:
    path = book(tmp_path, (key, notes))
    scale = bagana.inspect(path).to_json()["tunes"][0]["scale"]
    assert (scale["name"], scale["final"]) == (name, final)
    bagana.write(bagana.read(path), tmp_path / "tune.html")
    assert f'"facts">{heading} · ' in (tmp_path / "tune.html").read_text(encoding="utf-8")


def test_a_style_counts_the_scales_of_every_signature(tmp_path: Path) -> None:
    tunes = ("D", FIVE + "A8|"), ("A", FIVE + "A8|"), ("Bm", FIVE + "B8|"), ("C", BHAIRAV)
    path = book(tmp_path, *tunes)
    training = bagana.train(path)
    assert [(each["name"], each["finals"]) for each in training.to_json()["scales"]] == [
        (PENTATONIC, {"5": 2, "6": 1}),
        ("1 ♭2 3 4 5 ♭6 7", {"1": 1}),
    ]
    assert portrait.default_name(training.tunes) == "learned from 4 tunes, mostly pentatonic"
    summary = printed("train", path)
    assert f"75% of tunes use {PENTATONIC}, ending on 5 (67%) or 6 (33%)." in summary
    assert "Key signatures' modes: major 3, minor 1" in summary
    assert "Music pentatonic (D E F# A B), ending on A, 4/4" in printed("inspect", path)


def test_ordinary_tunes_are_still_in_major(tmp_path: Path) -> None:
    tunes = bagana.read(book(tmp_path, ("D", REEL), ("D", SIX))).tunes
    assert portrait.default_name(tunes) == "learned from 2 tunes in major"


def test_fingers_have_no_scale() -> None:
    training = bagana.train(bagana.sample(count=3, seed=1))
    assert training.to_json()["scales"] == []
    assert bagana.inspect(training.tunes).to_json()["tunes"][0]["scale"] is None
