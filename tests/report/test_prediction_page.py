"""The page of predictions, in a browser."""

from pathlib import Path

import pytest
from attrs import evolve

import bagana
from tests.random_tunes import HOSTILE, HOSTILE_SHOWN

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("width", [390, 1100])
def test_each_note_has_its_point_beneath_it(open_page, tmp_path, width):
    tunes = bagana.read(ROOT / "tests" / "released" / "tunes.abc").tunes
    styles = [bagana.train(tunes[:2], name=HOSTILE), bagana.train(tunes[2:4])]
    result = bagana.predict(evolve(tunes[4], title=HOSTILE), tunes[5:7], style=styles)
    [path] = bagana.write(result, tmp_path / "notes.html")
    page = open_page(path.read_text("utf-8"), width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.text_content("article h3") == HOSTILE_SHOWN
    score = page.locator("article").first.locator(":is(.wide, .narrow):visible")
    assert score.locator(".curve.c0").count() == score.locator(".curve.c1").count() > 1
    points = score.locator(".curves rect")
    assert points.count() == len(tunes[4].notes)
    for note in (0, 9, len(tunes[4].notes) - 1):
        head = score.locator(f'.heads [data-note="{note}"]').first.bounding_box()
        point = points.nth(note).bounding_box()
        assert abs(head["x"] - point["x"]) < 5 and 0 < point["y"] - head["y"] < 90
        assert (
            f"{result.tunes[1].pitch.information[note]:.1f} bits" in points.nth(note).text_content()
        )


def test_a_large_collection_draws_only_its_extremes(open_page, tmp_path):
    form = bagana.Form.through_composed(3)
    rhythm = bagana.Template("", form).rhythm
    usual = [bagana.Tune(f"Usual {n}", form, (4, 2, 2), rhythm) for n in range(1_200)]
    odd = bagana.Tune("Odd", form, (4, 1, 4), rhythm)
    [path] = bagana.write(bagana.predict(usual[:600], odd, usual[600:]), tmp_path / "notes.html")
    page = open_page(path.read_text("utf-8"))
    titles = page.locator("article h3").all_text_contents()
    assert len(titles) == 40 and "Odd" in titles
    assert path.stat().st_size < 1e6
