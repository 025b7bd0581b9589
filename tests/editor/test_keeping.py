"""No work is lost: to a reload, another tab, a restart, or a job that is cancelled."""

import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import pytest
from attrs import evolve

import bagana
from bagana.core import limits
from bagana.editor import downloads
from bagana.editor.actions import compose as composing
from bagana.editor.state import EditorState
from bagana.editor.store import StaleError, Store
from bagana.runtime.progress import Progress
from tests.synthetic import reels


def test_work_outlasts_a_reload_and_a_killed_server(start, visit, reel_file, reel_style, tmp_path):
    before, [style, _] = reel_file.read_bytes(), bagana.write(reel_style, tmp_path / "reels.json")
    command = [Path(sys.executable).with_name("bagana"), "edit", reel_file, "--no-browser"]
    with subprocess.Popen(
        [*command, "--style", style], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().rstrip("\n")
            assert address.startswith("http://127.0.0.1:")
            tab = visit(SimpleNamespace(address=address))
            old = tab.tune
            tab.select_note(2)
            tab.click("Lower", "Lock note", "Add to the set")
            tab.page.fill("#title", "Half typed")
            tab.page.reload()
            tab.until("document.title.startsWith('Half typed')")
            edited = tab.tune
            assert (tab.selected, tab.count(".mark.lock")) == ([1], 1)
        finally:
            server.kill()
    tab.page.wait_for_selector("#message.problem")
    assert "Run bagana edit again" in tab.message
    assert all("net::ERR_" in tab.faults.pop() for _ in tab.faults[:])

    style.unlink()
    for given in ((), (reel_file,)):
        again = tab.open(start(*given).address)
        assert again.tunes() == (edited,)
        assert (again.tune, again.texts("#style-name")) == (edited, ["Synthetic reels"])
    again.click(*["Undo"] * 4)
    assert again.tune == old
    assert reel_file.read_bytes() == before


def test_a_tab_that_is_behind_overwrites_nothing(start, visit, reel_file):
    first, second = visit(start(reel_file)), visit(start())
    second.page.route("**/status*", lambda route: route.fulfill(json={"problem": "held"}))
    first.enter("Title", "From the first")
    second.enter("Tempo", "150")
    assert "another tab" in second.message
    assert second.page.input_value("#title") == "From the first"
    second.enter("Tempo", "151")
    first.until("document.getElementById('tempo').value === '151'")
    assert (first.tune.title, first.tune.tempo) == ("From the first", 151)


def test_long_work_shows_progress_and_can_be_cancelled(tab, monkeypatch):
    has_ended = Event()

    def slow(*, progress, cancel, **options):
        progress(Progress("Searching", 0.25))
        cancel.wait()
        has_ended.set()
        return bagana.generate(**options)

    tab.page.wait_for_selector("#work", state="hidden")
    monkeypatch.setattr(composing, "generate", slow)
    old = tab.tune
    tab.button("Vary the tune").click()
    tab.page.get_by_role("progressbar", name="Searching").wait_for()
    assert tab.page.get_attribute("progress", "value") == "0.25"
    tab.click("Cancel")
    assert has_ended.wait(60)
    tab.until("document.getElementById('message-text').textContent === 'Cancelled.'")
    tab.enter("Tempo", "90")
    assert (tab.count(".choice"), tab.tune) == (0, evolve(old, tempo=90))


def test_a_download_shows_its_progress_and_stops_when_cancelled(tab, monkeypatch):
    may_go_on, has_ended, made = Event(), Event(), []

    def slow(music, path):
        try:
            for number in range(3):
                made.append(number)
                yield path.with_stem(str(number)), b""
                may_go_on.wait()
        finally:
            has_ended.set()

    tab.click("Add to the set", "Make a copy", "Add to the set", "Make a copy", "Add to the set")
    monkeypatch.setattr(downloads, "contents", slow)
    tab.page.select_option("#what", "set")
    tab.page.select_option("#format", ".svg")
    tab.button("Download").click()
    tab.until("Math.abs(document.querySelector('progress').value - 1 / 3) < 0.01")
    tab.click("Cancel")
    tab.until("document.getElementById('message-text').textContent === 'Cancelled.'")
    may_go_on.set()
    assert has_ended.wait(60)
    assert made == [0, 1]


def test_the_store_gives_back_every_part_of_a_tune(data_folder):
    inputs = bagana.read(Path(__file__).parents[1] / "inputs").tunes
    tunes = (*inputs, bagana.score("4 2 4 5", tuning="anchihoye").piece.tune)
    saved = Store(data_folder).put_tunes(*tunes)
    assert len(tunes) > 30
    assert tuple(map(Store(data_folder).tune, saved)) == tunes


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has other permissions")
def test_the_store_is_private(data_folder):
    store = Store(data_folder)
    assert [stat.S_IMODE(p.stat().st_mode) for p in (data_folder, store.path)] == [0o700, 0o600]


def test_old_steps_go_and_take_only_their_own_tunes(data_folder, monkeypatch):
    monkeypatch.setattr(limits, "EDITOR_STEPS", evolve(limits.EDITOR_STEPS, most=2))
    store, tunes = Store(data_folder), reels(4)
    for revision, tune in enumerate(store.put_tunes(*tunes)):
        store.save(EditorState().adding(tune), "Open", revision)
    with pytest.raises(StaleError):
        store.save(EditorState(), "Late", 3)
    with sqlite3.connect(store.path) as database:
        database.execute("UPDATE things SET saved = '2000-01-01'")
    store = Store(data_folder)
    assert database.execute("SELECT count(*) FROM things").fetchone() == (3,)
    store.move_by(-2, store.revision)
    assert (store.tune(store.snapshot().state.drafts[0].tune), store.snapshot().undo) == (
        tunes[1],
        "",
    )


def test_the_work_that_a_release_saved_opens_whole(data_folder):
    released = Path(__file__).parents[1] / "released"
    data_folder.mkdir()
    with closing(sqlite3.connect(data_folder / "editor.sqlite3")) as database:
        database.executescript((released / "editor-1.sql").read_text())
    store, book = Store(data_folder), bagana.read(released / "tunes.abc").tunes[:2]
    state = store.snapshot().state
    [kept], opened = (store.tune(draft.tune) for draft in state.kept), store.tune(state.draft.tune)
    assert [(t.notes, t.rhythm) for t in (opened, kept)] == [(t.notes, t.rhythm) for t in book]
    assert (opened.title, state.draft.locks, store.snapshot().undo) == ("Renamed", (2,), "Lock")
    assert store.style(state.style)[0].digest == bagana.load_style(released / "lone-1.json").digest
    store.move_by(-3, store.revision)
    assert [tune.name for tune in store.snapshot().state.offer.tunes] == [
        tune.title for tune in book
    ]


def test_one_damaged_tune_of_a_release_does_not_hide_the_others(data_folder):
    data_folder.mkdir()
    with closing(sqlite3.connect(data_folder / "editor.sqlite3")) as database:
        database.executescript((Path(__file__).parents[1] / "released/editor-1.sql").read_text())
        database.executescript("INSERT INTO things (id, content) VALUES ('cut', '[\"cut sho')")
    store = Store(data_folder)
    assert store.tune(store.snapshot().state.draft.tune).title == "Renamed"


def test_a_later_or_damaged_store_is_refused_and_left_alone(start, data_folder):
    path = Store(data_folder).path
    with sqlite3.connect(path) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(bagana.InputError, match="later bagana"):
        start()
    path.write_bytes(b"Not a database, but perhaps something of the user's.")
    with pytest.raises(bagana.OutputError, match="set BAGANA_DATA"):
        start()
    assert path.read_bytes().startswith(b"Not a database")
