"""The page of predictions, in a browser."""

import math
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve
from playwright.sync_api import expect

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
    # Each link leads to a score, and the page says how to get the others.
    page.click(".contents summary")
    assert page.locator(".contents a").all_text_contents() == titles
    links = page.eval_on_selector_all("main a", "links => links.map(link => link.hash)")
    assert all(page.locator(link).count() == 1 for link in set(links))
    page.locator(".contents a", has_text="Odd").click()
    expect(page.locator("article:target h3", has_text="Odd")).to_be_in_viewport()
    assert "Pick a tune" not in page.inner_text("main") and "--tune" in page.inner_text("main")
    assert page.locator("details tbody tr").count() == 1_000


@pytest.fixture(scope="module")
def compared():
    tunes = bagana.read(ROOT / "tests" / "released" / "tunes.abc").tunes
    styles = [bagana.train(tunes[:2], name=HOSTILE), bagana.train(tunes[2:4], name="other")]
    return bagana.predict(tunes[1:5], style=styles)


def html_of(result, folder):
    [path] = bagana.write(result, folder / "notes.html")
    return path.read_text("utf-8")


def shown_score(page):
    return page.locator("article").first.locator(":is(.wide, .narrow):visible")


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def assert_figures_of(note, page, row):
    lines = page.locator("article").first.locator(".said > *").all_text_contents()
    assert lines[0].startswith(f"{row[0].tune.named_notes[note]} in ")
    for line, each in zip(lines[1:], row, strict=True):
        bits, entropy = each.pitch.information[note], each.pitch.entropy[note]
        assert line.endswith(f" {bits:.1f} bits, entropy {entropy:.1f}")
    head = shown_score(page).locator(".heads .picked")
    assert head.get_attribute("data-note") == str(note)
    assert 0 < centre(head)[1] < centre(page.locator(".readout.open"))[1] < 800


@pytest.mark.parametrize("width", [390, 1100])
def test_the_page_opens_with_the_best_fit_and_the_music(open_page, tmp_path, compared, width):
    page = open_page(html_of(compared, tmp_path), width)
    best = [each.style == "other" for each in compared.best.values()]
    assert f"other for {sum(best)} tune" in page.inner_text(".lead")
    assert f"{HOSTILE_SHOWN} for {best.count(False)} tune" in page.text_content(".lead")
    assert "that it learned" in page.inner_text(".lead")
    fits = page.locator("article .key:has(.best)").all_text_contents()
    assert [fit.startswith("other") for fit in fits] == best
    expect(shown_score(page).locator(".heads").first).to_be_in_viewport()
    figures = page.locator("article:last-of-type ~ * :is(table, .plot)")
    assert figures.count() == page.locator("table, .plot").count() >= 4


def test_styles_that_tie_have_no_best_fit(open_page, tmp_path):
    result = bagana.predict(bagana.score("4 2 4"), style=["bagana", "bagana"])
    page = open_page(html_of(result, tmp_path))
    assert page.inner_text(".lead") == "No one style fits it best."
    assert not page.locator(".best").count()


@pytest.mark.parametrize("width", [390, 1100])
def test_each_styles_least_expected_notes_are_ringed(open_page, tmp_path, compared, width):
    score = shown_score(open_page(html_of(compared, tmp_path), width))
    for place, each in enumerate(compared.by_tune[0]):
        bits = each.pitch.information
        peaks = sorted(sorted(range(1, len(bits)), key=lambda note: -bits[note])[:3])
        heads = [centre(score.locator(f'.heads [data-note="{n}"]').first) for n in peaks]
        rings = [centre(ring) for ring in score.locator(f".ring.c{place}").all()]
        assert len(rings) == 3
        assert all(min(math.dist(head, ring) for ring in rings) < 3 for head in heads)


def test_a_tap_near_a_note_gives_its_figures(browser, tmp_path, compared):
    with browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True) as phone:
        page, row = phone.new_page(), compared.by_tune[0]
        page.set_content(html_of(compared, tmp_path))
        x, y = centre(shown_score(page).locator('.heads [data-note="3"]').first)
        page.touchscreen.tap(x + 3, y - 12)
        assert_figures_of(3, page, row)
        page.get_by_label("Next note").first.tap()
        assert_figures_of(4, page, row)
        shown_score(page).locator(".curves rect").nth(1).tap()
        assert_figures_of(1, page, row)
        page.locator(".peaks.c1 button").first.tap()
        assert_figures_of(1 + row[1].pitch.information[1:].argmax(), page, row)
        page.get_by_label("Close the note's figures").first.tap()
        assert not page.locator(".picked, .readout.open").count()


def test_the_keys_walk_through_the_notes(open_page, tmp_path, compared):
    page, row = open_page(html_of(compared, tmp_path), 390), compared.by_tune[0]
    page.locator(".player input").first.press("ArrowRight")
    assert not page.locator(".picked").count()
    page.keyboard.press("Tab")
    last = len(row[0].tune.notes) - 1
    keys = ["ArrowRight", "ArrowRight", "End", "ArrowRight", "ArrowLeft", "Home"]
    for key, note in zip(keys, [0, 1, last, last, last - 1, 0], strict=True):
        page.keyboard.press(key)
        assert_figures_of(note, page, row)
    page.keyboard.press("Escape")
    assert not page.locator(".picked").count()


def test_a_move_that_the_style_rules_out_is_said_in_words(open_page, tmp_path):
    style = evolve(bagana.load_style().chains[0], transitions=np.eye(5)[[1, 2, 3, 4, 0]])
    style = evolve(bagana.load_style(), chains=(style,))
    page = open_page(html_of(bagana.predict(bagana.score("4 4"), style=style), tmp_path))
    page.click(".peaks button")
    assert "never" in page.inner_text(".lead") and "never" in page.inner_text(".said")
