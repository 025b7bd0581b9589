"""Composing on the page, in Chromium."""

import io
import zipfile
from fractions import Fraction

import pytest

import bagana
from tests.editor.browsing import by_bar, changed_bars, midi_of
from tests.synthetic import reels


def test_new_tunes_follow_the_wishes_and_a_typed_opening(start, visit, reel_style):
    tab = visit(start(style=reel_style))
    assert tab.count(".choice .score") == 4
    first = tab.texts(".choice script")
    tab.click("Four more")
    assert tab.texts(".choice script") != first

    tab.page.click("summary")
    tab.page.select_option("#new-tonic", "G")
    tab.page.fill("#new-bars", "4")
    tab.enter("Form", "AABBCC")
    tab.click("Add to the set: Reel 10")
    tab.page.fill("#new-bars", "")
    tab.page.fill("#new-form", "")
    tab.enter("Opening", "G4:1/2 A4:1/2 B4:1 D5:2")
    tab.click("Take Reel 13")
    [kept], continued = tab.tunes(), tab.tune
    assert (str(kept.key), len(by_bar(kept))) == ("G major", 12)
    half = Fraction(1, 2)
    assert by_bar(continued)[1] == [("G4", half), ("A4", half), ("B4", 1), ("D5", 2)]
    assert len(by_bar(continued)) == 16


def test_a_style_that_has_learned_no_forms_is_not_asked_for_one(start, visit):
    tab = visit(start())
    assert tab.count("#opening, #new-template") == 2
    assert tab.count("#new-form, #new-bars") == 0


def test_an_idea_is_heard_in_its_place_and_changes_only_its_bars(tab):
    tab.enter("Tempo", "400")
    old = tab.tune
    tab.select(5, 6)
    tab.click("Suggest other ideas")
    assert tab.count(".idea .score") == 4
    tab.click("Play idea 3")
    tab.until("!document.querySelector('.player [aria-pressed=true]')")
    heard = tuple(midi for midi, _ in tab.page.evaluate("struck"))
    assert tab.tune == old
    tab.click("Take idea 3")
    new = tab.tune
    assert changed_bars(old, new) == {5, 6}
    assert heard == midi_of(new, 4, 7)

    tab.click("Undo")
    assert (tab.tune, tab.count(".idea .score")) == (old, 4)
    tab.click("Redo")
    assert tab.tune == new


def test_repeats_follow_only_if_asked(tab):
    old = tab.tune
    tab.select(1, 1)
    tab.page.check("#restate")
    tab.click("Suggest other ideas", "Take idea 1")
    new = tab.tune
    assert changed_bars(old, new) == {1, 3, 5}
    assert by_bar(new)[1] == by_bar(new)[5]


def test_locks_hold_through_new_rhythms_and_variations(tab):
    old = tab.tune
    tab.select(7, 7)
    tab.click("Lock bar")
    tab.click("Suggest other ideas")
    assert tab.message == "Every note in bar 7 is locked. Unlock some."
    tab.click(
        "Select part A, bars 1–8", "Suggest other ideas", "Take idea 1", "Clear the selection"
    )
    redone = tab.tune
    tab.page.select_option("#share", "60")
    tab.click("Vary the tune")
    coloured = tab.page.evaluate("document.querySelector('.choice').dataset.changed.split(' ')")
    assert tab.count(".choice .changed") > 4 * len(old.notes) / 3
    tab.click("Take Variation 1")
    varied = tab.tune
    pairs = enumerate(zip(redone.notes, varied.notes, strict=True))
    assert [str(note) for note, (a, b) in pairs if a != b] == coloured
    assert varied.title == old.title
    assert by_bar(old)[7] == by_bar(redone)[7] == by_bar(varied)[7]
    assert tab.count(".mark.lock") == len(by_bar(old)[7])


def test_notes_change_by_hand_and_every_step_can_be_undone(tab):
    old = tab.tune
    tab.select_note(1)
    tab.click("Higher")
    assert tab.heard(1)[0] == (tab.tune.pitches[1].midi,)
    tab.click("Sharper")
    raised = tab.tune
    assert changed_bars(old, raised) == {1}
    assert raised.notes[1] == bagana.Degree(old.notes[1].step + 1, 1)
    tab.click("Split")
    assert by_bar(tab.tune)[1][1:3] == [(str(raised.pitches[1]), old.rhythm[1].duration / 2)] * 2
    tab.click("Join")
    assert by_bar(tab.tune) == by_bar(raised)

    tab.choose("#tonic", "G")
    tab.choose("#mode", "dorian")
    tab.click("An octave lower")
    tab.choose("#sound", "flute")
    tab.enter("Tempo", "132")
    tab.enter("Title", "The Last Bus")
    tab.enter("Chords", "Gm | F C")
    new = tab.tune
    assert (str(new.key), str(new.key.tonic), new.notes) == ("G dorian", "G3", raised.notes)
    assert (new.sound, new.tempo, new.title) == ("flute", 132, "The Last Bus")
    assert [str(change.chord) for change in new.chords[:4]] == ["Gm", "F", "C", "Gm"]
    assert tab.page.input_value("#chords").startswith("Gm | F C | Gm | F C")
    tab.click("Find chords")
    assert () != tab.tune.chords != new.chords

    tab.click("Undo")
    tab.press(*["Control+z"] * 11)
    assert tab.tune == old
    assert (tab.page.input_value("#tonic"), tab.page.input_value("#chords")) == ("D", "")
    tab.press(*["Control+y"] * 11)
    assert tab.tune == new
    tab.click("Back to the original")
    assert tab.tune == old


def test_surprises_are_those_of_predict(tab, reel_style):
    tab.click("Surprise")
    bits = bagana.predict(tab.tune, style=reel_style).tunes[0].pitch.information
    shown = [float(text.split()[1]) for text in tab.texts(".curves title")]
    assert shown == pytest.approx(list(bits), abs=0.051)
    tab.click("Surprise")
    assert not tab.count(".curves")


def test_a_selection_loops_and_slows_down(tab):
    tab.enter("Tempo", "400")
    tab.select(4, 4)
    tab.click("Loop")
    tab.page.select_option("#speed", "0.5")
    tab.page.click("#score .player button")
    midi, times = tab.heard(7)
    assert midi == (midi_of(tab.tune, 4, 4) * 3)[:7]
    assert times[3] - times[0] == pytest.approx(2 * 4 * 60 / 400, abs=0.01)
    tab.click("Lock bar")
    tab.enter("Tempo", "300")
    assert tab.count("#score .player [aria-pressed=true]") == 1


def test_what_cannot_be_done_is_explained_and_changes_nothing(tab):
    old = tab.tune
    tab.enter("Chords", "G | X7")
    assert "Unknown chord 'X7'" in tab.message
    assert tab.page.input_value("#chords") == "G | X7"
    tab.enter("Tempo", "5")
    assert "20 to 400" in tab.message
    tab.upload("Open…", **{"scan.pdf": b"%PDF-1.4"})
    assert tab.message.startswith("scan.pdf: The format .pdf is not supported")
    assert tab.tune == old


def test_a_set_is_ordered_downloaded_and_printed(start, visit, reel_style, tmp_path):
    [book] = bagana.write(reels(6, seed=50), tmp_path / "book.abc")
    tab = visit(start(book, style=reel_style))
    tab.click("Add to the set: Synthetic reel 051", "Later tunes", "Take Synthetic reel 056")
    tab.click("Add to the set", "Move up: Synthetic reel 056", "Make a copy")
    titles = ["Synthetic reel 056", "Synthetic reel 051"]
    assert [tune.title for tune in tab.tunes()] == titles
    for ending, start_of_file in ((".mid", b"MThd"), (".musicxml", b"<?xml"), (".svg", b"<")):
        name, data = tab.download("set", ending)
        with zipfile.ZipFile(io.BytesIO(data)) as files:
            names = [f"1-Synthetic-reel-056{ending}", f"2-Synthetic-reel-051{ending}"]
            assert (name, files.namelist()) == ("Synthetic-reel-056-and-1-more.zip", names)
            assert files.read(names[1]).startswith(start_of_file)
    assert tab.download("set")[1].count(b"\nK:") == 2
    for ending in (".html", ".csv", ".json"):
        assert all(title.encode() in tab.download("set", ending)[1] for title in titles)
    with tab.page.context.expect_page() as opened:
        tab.page.context.add_init_script("window.print = () => { window.isPrinted = true; }")
        tab.click("Print")
    opened.value.wait_for_selector(".score")
    assert opened.value.locator(".score").count() == 2
    assert opened.value.evaluate(
        "new Promise(r => setInterval(() => window.isPrinted && r(1), 20))"
    )
    opened.value.close()

    name, sound = tab.download("tune", ".wav")
    assert (name, sound[:4]) == ("Synthetic-reel-056-copy.wav", b"RIFF")
    tab.click("Take out of the set: Synthetic reel 056", "Delete Synthetic reel 056")
    assert tab.texts("#shelf [data-do=show]") == ["Synthetic reel 051", "Synthetic reel 056 (copy)"]


def test_fingers_work_as_pitches_do(start, visit):
    tab = visit(start())
    tab.page.click("summary")
    tab.enter("Opening", "4 2 4 5 1 3")
    tab.click("Take Bagana song 5")
    assert tab.tune.notes[:6] == (4, 2, 4, 5, 1, 3)
    tab.choose("#tuning", "anchihoye")
    tab.select_note(1)
    tab.click("Finger 3", "Higher", "Lock note", "Surprise")
    old = tab.tune
    assert old.notes[:3] == (4, 1, 4)
    assert tab.count(".curves title") == len(old.notes)
    tab.select(1, 2)
    tab.click("Suggest other ideas", "Take idea 1")
    new = tab.tune
    assert changed_bars(old, new) in ({1}, {2}, {1, 2})
    assert (new.notes[1], new.tuning.name) == (1, "anchihoye")


def test_a_style_is_learned_from_uploads_with_an_account(start, visit, reel_file, tmp_path):
    tab = visit(start(reel_file))
    assert "has no ideas for this tune" in tab.page.inner_text("#settings")
    [book] = bagana.write(reels(12), tmp_path / "book.abc")
    tab.click("Learn from files…")
    tab.page.fill("#style-title", "Mine")
    tab.upload("Choose files…", **{"book.abc": book.read_bytes(), "empty.mid": b""})
    assert tab.texts("#styles summary") == ["Left out: 1", "Learned: 12"]
    assert tab.texts("#styles .account")[0] == "empty.mid: The file is empty."
    assert "100% of tunes end on the tonic." in tab.texts(".topics dd")

    name, shared = tab.downloaded("Download it")
    assert name == "Mine.json" and b"Synthetic" not in shared and b'"melodies"' not in shared
    assert "every melody and title" in tab.page.inner_text("#styles")
    name, private = tab.downloaded("Private copy, with my tunes")
    with zipfile.ZipFile(io.BytesIO(private)) as packed:
        files = {name: packed.read(name) for name in packed.namelist()}
    assert (name, files["Mine.json"]) == ("Mine-private.zip", shared)
    tab.click("Remove it")
    assert tab.texts("#style-name") == ["bagana"]
    tab.upload("open a style file", **files)
    tab.click("Done", "Synthetic reel 101")
    assert tab.texts("#style-name") == ["Mine"]
    tab.select(3, 4)
    tab.click("Suggest other ideas")
    assert tab.count(".idea .score") == 4


def test_a_dropped_tunebook_can_be_kept_whole_and_learned_from(start, visit, reel_file, tmp_path):
    [book] = bagana.write(reels(5), tmp_path / "book.abc")
    tab = visit(start(reel_file))
    drop = """text => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "book.abc"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    tab.page.evaluate(drop, book.read_text())
    tab.click("Add all to the set", "Learn from these tunes")
    assert tab.page.get_by_text("Learned: 5").is_visible()
    tab.click("bagana")
    assert tab.texts("#style-name") == ["bagana"]
    tab.click("Done", "Back to your tune")
    assert [tune.title for tune in tab.tunes()] == [tune.title for tune in reels(5)]


def test_a_style_that_could_give_its_tunes_away_is_downloaded_only_privately(
    start, visit, reel_file, tmp_path
):
    tab = visit(start(reel_file))
    [book] = bagana.write(reels(3), tmp_path / "book.abc")
    tab.click("Learn from files…")
    tab.upload("Choose files…", **{"book.abc": book.read_bytes()})
    tab.click("Download it")
    assert "not safe to pass on" in tab.message
    assert tab.downloaded("Private copy, with my tunes")[0] == "book-private.zip"
