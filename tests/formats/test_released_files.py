"""Files that a release saved from the synthetic songs. Every later one must open them whole."""

import json
from pathlib import Path

import bagana

RELEASED = Path(__file__).parent.parent / "released"


def test_a_version_1_style_opens_whole_and_composes(tmp_path):
    saved = json.loads((RELEASED / "style-1.json").read_text())
    style = bagana.load_style(RELEASED / "style-1.json")
    assert (style.mean_xe, style.max_copy) == (saved["E"], saved["max_copy"])
    assert style.counts.tolist() == list(saved["counts"].values())
    assert [list(word.notes) for word in style.unwords] == [w["notes"] for w in saved["unwords"]]
    assert len(style.corpus.melodies) == len(style.fingerprints) == 37
    assert style.rich is not None
    assert bagana.generate(style=style, seed=1).piece.metrics.unwords == 0
    bagana.write(style, tmp_path / "again.json")
    assert bagana.load_style(tmp_path / "again.json") == style
