"""The style report, in a browser."""

import random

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
    assert page.locator("main script, main b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    heat_map, histogram = page.locator("svg.plot").all()
    assert heat_map.bounding_box()["width"] > 300
    assert f"E = {training.style.mean_xe:.2f}" in histogram.text_content()
    assert page.locator("table.matrix tbody tr").count() == size
    assert page.locator("td.word").count() == len(
        training.style.unwords + training.style.antipatterns
    )
