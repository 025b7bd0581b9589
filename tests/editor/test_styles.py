"""Styles in the editor: their names, where they come from, and what happens if one is damaged."""

import io
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest
from attrs import evolve

import bagana
from bagana.core import limits
from bagana.editor import collections
from bagana.editor.store import Store
from tests.synthetic import reels


def listed(tab):
    return [" ".join(text.split()) for text in tab.texts(".style-list li")]


def choose_folder(tab, folder):
    with tab.page.expect_file_chooser() as chooser:
        tab.button("Choose a folder…").click()
    chooser.value.set_files(folder)
    tab.settle()


def test_a_style_is_named_after_its_folder_or_files(start, visit, reel_file, tmp_path):
    (folder := tmp_path / "Sligo").mkdir()
    for number, tune in enumerate(reels(3)):
        bagana.write(tune, folder / f"{number}.abc")
    [file, companion] = bagana.write(bagana.train(folder).style, tmp_path / "jigs.json")
    tab = visit(start(reel_file, style=file))
    tab.page.click("#style-button")
    choose_folder(tab, folder)
    files = {"airs.melodies.json": companion.read_bytes(), "airs.json": file.read_bytes()}
    tab.upload("open a style file", **files)
    tab.upload("Choose files…", **{"jigs.abc": reel_file.read_bytes()})
    assert listed(tab) == ["bagana", "jigs 4/4", "Sligo 4/4", "airs 4/4", "jigs 2 4/4"]


def test_a_style_is_named_after_the_open_tunebook(start, visit, tmp_path):
    tab = visit(start(*bagana.write(reels(3), tmp_path / "Kerry.abc")))
    tab.click("Learn from these tunes")
    assert tab.texts("#style-name") == ["Kerry"]


def test_a_renamed_style_keeps_its_drafts(tab, data_folder):
    tab.page.click("#style-button")
    tab.enter("Name of this style", "bagana")
    assert ("already" in tab.message, tab.page.input_value("#style-rename")) == (
        True,
        "Synthetic reels",
    )
    tab.enter("Name of this style", "<b>Mine")
    assert (listed(tab), tab.downloaded("Download it")[0]) == (
        ["bagana", "<b>Mine 4/4"],
        "b-Mine.json",
    )
    state = Store(data_folder).snapshot().state
    assert state.draft.style == state.style == state.styles[1].id
    tab.click("Done", "Undo")
    assert tab.texts("#style-name") == ["Synthetic reels"]


def test_the_page_opens_its_own_downloads(tab):
    tab.page.click("#style-button")
    shared, private = map(tab.downloaded, ("Download it", "Private copy, with my tunes"))
    for (name, data), button in (
        (private, "open a style file"),
        (shared, "Choose files…"),
        (private, "Open…"),
    ):
        tab.click("Remove it", *["Done"] * (button == "Open…"))
        tab.upload(button, **{name: data})
        assert tab.texts("#style-name") == ["Synthetic reels"]
        assert ("came without the tunes" in tab.message) == name.endswith(".json")


def test_a_zip_file_is_checked_before_it_is_unpacked(tab, monkeypatch):
    def packed(names, size=0, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
            for name in names:
                archive.writestr(name, b" " * size)
        return data.getvalue()

    monkeypatch.setattr(limits, "UPLOAD_BYTES", evolve(limits.UPLOAD_BYTES, most=100_000))
    pair = ("a.json", "a.melodies.json")
    for data, said in (
        (packed(pair, 50_001), "a.zip, unpacked: Too many bytes"),
        (packed(pair, 10, zipfile.ZIP_BZIP2), "a.zip cannot be opened"),
        (packed(pair)[:-30], "a.zip cannot be opened"),
        (packed((*pair, "b.json")), "Choose one style"),
    ):
        tab.upload("Open…", **{"a.zip": data})
        assert tab.message.startswith(said)


def test_an_empty_folder_is_answered_but_not_a_dismissed_chooser(start, visit, reel_file, tmp_path):
    tab = visit(start(reel_file), has_touch=False)
    tab.page.click("#style-button")
    tab.page.evaluate("addEventListener('cancel', () => window.isDismissed = true, true)")
    devtools = tab.page.context.new_cdp_session(tab.page)
    devtools.send("Page.enable")
    devtools.send("Page.setInterceptFileChooserDialog", {"enabled": True, "cancel": True})
    tab.click("Choose a folder…")
    tab.until("window.isDismissed")
    assert tab.message == ""
    devtools.send("Page.setInterceptFileChooserDialog", {"enabled": True})
    (tmp_path / "empty").mkdir()
    tab.click("Choose a folder…")
    field = devtools.send("Runtime.evaluate", {"expression": "document.all['learn-folder']"})
    chosen = {"files": [str(tmp_path / "empty")], "objectId": field["result"]["objectId"]}
    devtools.send("DOM.setFileInputFiles", chosen)
    tab.page.get_by_text("That folder is empty").wait_for()


@pytest.mark.parametrize("content", [b'{"cut sho\xff', '{"files": {}, "metres": []}', None])
def test_damaged_things_are_named_and_can_be_removed(
    start, visit, reel_file, reel_style, data_folder, content
):
    tab = visit(start(reel_file, style=reel_style))
    with closing(sqlite3.connect(data_folder / "editor.sqlite3")) as database, database:
        database.execute("UPDATE things SET content = ?", [content])
        database.execute("DELETE FROM things WHERE content IS NULL")
    tab.own += (address := start().address,)
    tab.page.goto(address)
    tab.page.wait_for_selector("#message.problem")
    assert "The style “Synthetic reels” is damaged" in tab.message
    assert "The tune “Synthetic reel 101” is damaged" in tab.message
    tab.click("Close the message", "Synthetic reel 101")
    assert "The tune “Synthetic reel 101” is damaged" in tab.message
    tab.click("Delete Synthetic reel 101")
    tab.page.click("#style-button")
    tab.click("Remove Synthetic reels", "Done")
    assert (listed(tab), tab.count("#shelf .name")) == (["bagana"], 0)
    tab.upload("Open…", **{"reel.abc": reel_file.read_bytes()})
    assert tab.tune.title == "Synthetic reel 101"


def test_a_collection_is_learned_in_one_metre(tab):
    pytest.importorskip("music21")
    tab.page.click("#style-button")
    tab.page.select_option("#collection", "Ryan’s jigs")
    tab.page.select_option("#collection-metre", "9/8")
    tab.click("Learn it")
    assert listed(tab)[-1] == "Ryan’s jigs in 9/8 9/8"


def test_no_collection_is_offered_without_music21(start, visit, reel_file, monkeypatch, request):
    monkeypatch.setattr(collections, "find_spec", lambda name: None)
    collections.installed_collections.cache_clear()
    request.addfinalizer(collections.installed_collections.cache_clear)
    assert "collection" not in visit(start(reel_file)).page.inner_html("#style-dialog").lower()


def test_offering_collections_does_not_import_music21():
    code = (
        "import sys; from bagana.editor import session, styles_view;"
        "styles_view.installed_collections(); sys.exit('music21' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
