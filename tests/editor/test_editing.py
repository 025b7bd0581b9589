"""Changing a tune by hand, in Chromium: only what was asked for changes."""

import re
from fractions import Fraction

import pytest
from attrs import evolve

from tests.editor.browsing import by_bar, changed_bars


def chords(tune):
    return [(change.note, str(change.chord)) for change in tune.chords]


def test_keys_that_are_tried_in_turn_stay_in_the_tunes_register(song):
    old = song.tune
    for tonic in "DAEBG":
        song.choose("#tonic", tonic)
        assert abs(song.tune.pitches[0].midi - old.pitches[0].midi) <= 6
    assert song.tune == old
    song.click("An octave higher")
    for tonic in "DG":
        song.choose("#tonic", tonic)
    assert [p.midi - 12 for p in song.tune.pitches] == [p.midi for p in old.pitches]


def test_an_octave_keeps_the_accidental(song):
    note = list(map(str, song.tune.pitches)).index("C#5")
    song.select_note(note)
    song.press("Shift+ArrowDown")
    assert str(song.tune.pitches[note]) == "C#4"


@pytest.mark.parametrize(("note", "button"), [(1, "Join"), (2, "Rest")])
def test_a_locked_note_is_not_taken_out(song, note, button):
    old = song.tune
    song.select_note(2)
    song.click("Lock note")
    song.select_note(note)
    song.click(button)
    assert "Unlock it first" in song.message
    assert (song.tune, song.count(".mark.lock")) == (old, 1)


def test_one_chord_is_retyped_and_the_others_stay(song):
    old = chords(song.tune)
    song.enter("Chords", song.page.input_value("#chords").replace("G | C G", "G | Am G", 1))
    assert chords(song.tune) == [(6, "Am") if note == 6 else (note, name) for note, name in old]
    assert song.page.input_value("#pickup-chord") == "D7"
    song.enter("Pickup’s chord", "D")
    assert chords(song.tune)[:2] == [(0, "D"), (1, "G")]


def test_ideas_leave_the_next_parts_pickup_alone(song):
    old = song.tune
    pickup = [str(pitch) for pitch in old.pitches].index("G5") - 1
    for idea in "1234":
        song.select(5, 8)
        song.click("Suggest other ideas", f"Take idea {idea}")
        new = song.tune
        after = len(old.notes) - pickup
        assert (new.notes[-after:], new.rhythm[-after:]) == (
            old.notes[pickup:],
            old.rhythm[pickup:],
        )
        assert changed_bars(old, new) <= {5, 6, 7, 8}


def test_a_parts_pickup_is_selected_and_locked_with_it(song):
    song.click("Select part A, the pickup to bar 8", "Lock bars")
    in_a = [str(pitch) for pitch in song.tune.pitches].index("G5") - 1
    locked = song.count(".mark.lock")
    song.click("Select part B, bars 9–16", "Lock bars")
    # The last note of each part is tied, so it has two heads.
    assert (locked, song.count(".mark.lock")) == (in_a + 1, len(song.tune.notes) + 2)


def test_a_tunes_parts_have_the_same_letters_everywhere_also_after_a_split(song):
    for _ in range(2):
        assert song.texts("#form [data-select]") == ["A", "B"]
        assert [text for text in song.texts("#score text[font-weight]") if text] == ["A", "B"]
        assert [line[0] for line in song.texts("#form .lines li")] == ["A", "B"]
        assert re.findall(rb'"\^\[(\w+)\]"', song.download()[1]) == [b"A", b"B"]
        song.select_note(4)
        song.click("Split")


def test_looking_at_ideas_is_no_step_to_undo(song):
    old = song.tune
    song.enter("Tempo", "150")
    song.enter("Title", "Renamed")
    song.click("Undo")
    song.select(1, 2)
    song.click("Suggest other ideas")
    assert song.texts(".idea .key") == list("1234")
    first = song.texts(".idea script")
    song.click("Four more")
    assert song.texts(".idea script") != first
    song.click("Earlier tunes")
    assert song.texts(".idea script") == first
    song.click("Keep the bars as they are", "New tunes", "Back to your tune", "Redo")
    assert song.tune.title == "Renamed"
    song.click("Undo", "Undo")
    assert song.tune == old


def test_a_note_becomes_a_rest_and_a_rest_a_note(song):
    old = song.tune
    song.select_note(3)
    song.click("Rest")
    rested = song.tune
    assert (rested.notes, rested.rhythm[2].rest_after) == (old.notes[:3] + old.notes[4:], 0.5)
    assert rested.words[0][1:4] == ("fer-", "ry is", "late")
    song.select_note(2)
    song.click("Fill rest")
    song.select_note(3)
    song.press("b")
    assert (by_bar(song.tune), chords(song.tune)) == (by_bar(old), chords(old))
    song.select_note(0)
    song.click("Rest")
    assert song.tune.rhythm[0].rest_before == Fraction(1, 2)
    assert song.tune.chords[0].delay == -Fraction(1, 2)
    song.select_note(0)
    song.click("Fill rest")
    assert (song.tune.rhythm, chords(song.tune)) == (old.rhythm, chords(old))


def test_words_and_the_composer_are_edited(song):
    old = song.tune
    song.enter("Composer", "M. <b>Byrne</b>")
    song.page.click("#words summary")
    shown = song.page.input_value("#verse-1")
    assert shown.startswith("The | fer-ry is late a- | gain, o-ver the grey |")
    song.enter("Verse 1", shown.replace("late", "here"))
    song.enter("Verse 2", "A | second _ verse | in~the next bar")
    song.page.fill("#further-verses", "One line\n\nAnd </textarea> another")
    song.page.focus("#score")
    song.settle()
    new = song.tune
    assert new.credits == (("composer", "M. <b>Byrne</b>"),)
    assert new.words[0] == tuple("here" if s == "late" else s for s in old.words[0])
    assert new.words[1][:10] == ("A", "second", "", "verse", "", "", "in the", "next", "bar", "")
    assert new.further_verses == ("One line", "", "And </textarea> another")
    song.page.reload()
    song.page.click("#words summary")
    assert song.page.input_value("#further-verses") == "One line\n\nAnd </textarea> another"
    song.enter("Verse 2", "Far too | many")
    assert "The pickup has more syllables (2) than notes (1)" in song.message
    song.enter("Verse 1", "")
    assert song.tune == evolve(new, words=new.words[1:])


def test_an_opening_may_be_abc(start, visit, reel_style):
    tab = visit(start(style=reel_style))
    tab.page.click("summary")
    tab.page.select_option("#new-tonic", "D")
    tab.enter("Opening", "A | DEF>G A2 d2 |")
    tab.page.click("#take-4")
    tab.settle()
    eighth, bars = Fraction(1, 2), by_bar(tab.tune)
    assert bars[0] == [("A4", eighth)]
    assert bars[1][2:] == [("F#4", 0.75), ("G4", 0.25), ("A4", 1), ("D5", 1)]
