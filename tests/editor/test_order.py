"""Tunebooks, titles and the set, in Chromium."""

import io
import zipfile

import pytest

import bagana
from tests.editor.tunes import BOOK
from tests.synthetic import reels


@pytest.fixture
def book(start, visit, tmp_path):
    """A tunebook of pitched tunes, open in the built-in style, which has only fingers."""
    (path := tmp_path / "crossings.abc").write_text(BOOK)
    return visit(start(path))


def titles(tab):
    return tab.texts("#shelf ol .name")


def test_a_tunebook_reopens_and_gives_the_set_the_edited_tune(book):
    book.click("Later tunes", "Take Crossing 6")
    book.enter("Tempo", "77")
    edited = book.tune
    book.page.reload()
    book.click("Open the tunebook crossings")
    assert book.count(".choice") == 2
    book.page.click("#keep-5")
    book.settle()
    assert book.tunes() == (edited,)
    assert book.page.inner_text("#keep-5") == "✓ In the set"
    book.click("Add all to the set", "Close the tunebook crossings")
    assert (len(book.tunes()), book.tunes()[0], book.count(".books")) == (6, edited, 0)


def test_a_tune_opens_in_the_style_that_was_learned_from_it(book):
    book.click("Add all to the set", "Learn from these tunes", "Done", "Crossing 2")
    assert book.texts("#style-name") == ["crossings"]
    book.select(1, 2)
    book.click("Suggest other ideas")
    assert book.count(".idea") == 4


def test_a_long_set_is_reordered_and_emptied_with_download_in_reach(start, visit, tmp_path):
    [path] = bagana.write(reels(60), tmp_path / "reels.abc")
    tab = visit(start(path), viewport={"width": 1280, "height": 700})
    tab.click("Add all to the set")
    old = titles(tab)
    assert tab.button("Download").bounding_box()["y"] < 300
    tab.enter("Place in the set: Synthetic reel 058", "2")
    assert titles(tab) == [old[0], old[57], *old[1:57], *old[58:]]
    assert [tune.title for tune in tab.tunes()] == titles(tab)
    assert tab.page.locator(".place").evaluate_all("all => all.map(f => +f.value)") == [
        *range(1, 61)
    ]
    tab.click("Empty the set")
    assert (titles(tab), tab.count("#shelf [data-do=remove]")) == ([], 60)
    tab.click("Delete all drafts")
    assert not tab.count("#shelf [data-do=show]")
    tab.click("Undo", "Undo")
    assert titles(tab)[:3] == [old[0], old[57], old[1]]


def test_titles_tell_tunes_apart_and_name_their_files(start, visit, reel_style):
    tab = visit(start(style=reel_style))
    tab.click("Add to the set: Reel 2", "Take Reel 1", "New tunes")
    assert tab.texts(".choice .key") == list("1234")
    assert [title.split(" D ")[0] for title in tab.texts(".choice h2")] == [
        f"Reel {n}" for n in (5, 6, 7, 8)
    ]
    tab.click("Back to your tune", "Vary the tune")
    tab.click("Add to the set: Variation 1", "Add to the set: Variation 3", "Back to your tune")
    tab.enter("Title", "ትዝታ / O'Neill's")
    tab.click("Add to the set")
    assert titles(tab)[:3] == ["Reel 2", "Reel 1 (variation 1)", "Reel 1 (variation 3)"]
    name, data = tab.download("set", ".mid")
    assert name == "Reel-2-and-3-more.zip"
    assert zipfile.ZipFile(io.BytesIO(data)).namelist() == [
        "1-Reel-2.mid",
        "2-Reel-1-variation-1.mid",
        "3-Reel-1-variation-3.mid",
        "4-ትዝታ-ONeills.mid",
    ]


def test_fingers_are_printed_alone(start, visit):
    tab = visit(start())
    tab.click("Take Bagana song 1")
    tab.page.context.add_init_script("window.print = () => {}")
    with tab.page.context.expect_page() as opened:
        tab.click("Print fingers")
    opened.value.wait_for_selector(".fingers")
    assert not opened.value.locator(".wide:visible, .narrow:visible").count()
    opened.value.close()
