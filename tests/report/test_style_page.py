"""The style report, in a browser."""

import random
from itertools import islice, permutations

import pytest

import bagana
from bagana.core.music.rhythm import plain_rhythm

HOSTILE = '<script>alert("ግዕዝ")</script> & $x$'


@pytest.mark.parametrize("size", [5, 60])
def test_the_report_fits_a_phone_and_keeps_names_as_text(open_page, tmp_path, size):
    rng, alphabet = random.Random(0), ["<b>", *(f"s{n}" for n in range(1, size))]
    form, rhythm = bagana.Form.through_composed(200), plain_rhythm([200])
    rows = (sorted(rng.choices(alphabet, k=200)) for _ in range(12))
    training = bagana.train(
        [bagana.Tune(HOSTILE, form, tuple(r), rhythm) for r in rows], name=HOSTILE
    )
    [path] = bagana.write(training, tmp_path / "style.html")
    page = open_page(path.read_text("utf-8"), width=360)
    assert page.inner_text("h1") == HOSTILE
    assert page.locator("main script:not([type]), main b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    histogram = page.locator("svg.plot")
    assert page.locator(".heat tbody th").all_inner_texts() == sorted(alphabet, reverse=True)
    assert f"E = {training.style.mean_xe:.2f}" in histogram.text_content()
    assert page.locator("table.matrix tbody tr").count() == size
    assert page.locator("th.word").count() == len(
        training.style.unwords + training.style.antipatterns
    )


def test_the_report_tells_what_made_up_tunes_are_like(open_page, tmp_path):
    bars = ["CDEF GFED", "CDEF GABc", "EFGA GFED", "GFED CDEF"]
    book = "".join(
        f"X:{n}\nT:Tune {n}\nM:4/4\nL:1/8\nK:C\n|: {first} | {second} | cBAG FEDC | E2D2 C4 :|\n\n"
        for n, (first, second) in enumerate(permutations(bars, 2), 1)
    )
    (tmp_path / "book.abc").write_text(book)
    [path] = bagana.write(bagana.train(tmp_path / "book.abc"), tmp_path / "style.html")
    page = open_page(path.read_text("utf-8"))
    text = " ".join(page.inner_text("main").split())
    for words in (
        "Every tune that was read was learned.",
        "from C4 to C5: an octave",
        "100% of tunes end on the tonic",
        "E4 D4 C4 100% of tunes",
        "8 even notes in a bar, and fills 75% of bars",
        "AA, in parts of 4 bars",
    ):
        assert words in text
    assert page.locator(".topics .score").count() >= 4
    degrees = [
        label.split()[0] for label in page.locator(".heat tfoot th[scope]").all_inner_texts()
    ]
    assert degrees == ["1", "2", "3", "4", "5", "6", "7", "1+"]
    assert page.get_attribute('.heat td[style="--shade:1.0"]', "title").startswith("3 to 2:")


def test_the_counts_agree_and_samples_are_stated(open_page, tmp_path):
    kinds = [("6/8", "C")] * 100 + [("6/8", "Am")] * 4 + [("3/4", "C")] * 7
    rows = ["".join(row) for row in islice(permutations("CDEFGA"), len(kinds))]
    book = "".join(
        f"X:{n}\nT:Tune {n}\nM:{metre}\nL:1/8\nK:{key}\n{row} | {row[::-1]} |\n\n"
        for n, ((metre, key), row) in enumerate([*zip(kinds, rows, strict=True)] * 2, 1)
        if n <= len(kinds) + 1
    )
    (tmp_path / "book.abc").write_text(book)
    training = bagana.train(tmp_path / "book.abc", metre="6/8")
    [path] = bagana.write(training, tmp_path / "style.html")
    page = open_page(path.read_text("utf-8"))
    assert page.inner_text(".lead") == (
        "Learned 104 of 112 tunes and left out 8: 7 in another metre and 1 duplicate."
    )
    page.get_by_text("Left out: 8").click()
    reasons = page.locator("details[open] li").all_inner_texts()
    assert len(reasons) == 8
    assert sum("It is in 3/4, and you asked for 6/8." in why for why in reasons) == 7
    text = page.inner_text(".topics")
    assert "In an even sample of 52 of the 104 tunes, the commonest form" in text
    assert f"those of the {training.style.modes[0][1]} tunes in major" in text
