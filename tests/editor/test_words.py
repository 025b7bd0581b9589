"""Setting words on the page, in Chromium."""

from bagana.core.song.singing import phrase_notes
from tests.api.test_words import stresses_right, sung
from tests.verses import FIRST, SECOND


def test_a_verse_is_set_four_times_and_one_line_is_corrected_and_redone(start, visit, reel_style):
    tab = visit(start(style=reel_style))
    tab.page.get_by_text("A melody for your words").click()
    tab.page.fill("#new-words", FIRST)
    tab.page.reload()
    tab.click("Hear four settings")
    assert tab.page.input_value("#new-words").startswith("The *morn-ing breaks a-*bove the hill,\n")
    assert sum("breaks" in text for text in tab.texts(".choice .score")) == 4
    tab.click("Take Song 2")
    old = tab.tune
    assert sung(old) == FIRST.split()

    assert tab.page.input_value("#line-2") == "The *riv-er runs be-*low;"
    tab.enter("Line 2", "The ri-*ver flows be-*low;")
    tab.click("Four more", "Take idea 3")
    new = tab.tune
    assert sung(new) == FIRST.replace("runs", "flows").split()
    assert all(stresses_right(new, stressed={"river": 1}))
    assert new.notes[: phrase_notes(old)[0].stop] == old.notes[: phrase_notes(old)[0].stop]
    assert tab.page.input_value("#line-2") == "The ri-*ver flows be-*low;"

    tab.page.get_by_text("Edit the words").click()
    tab.page.fill("#whole-text", SECOND)
    tab.click("Put them under the tune")
    assert sung(tab.tune) == SECOND.split() and tab.tune.notes == new.notes


def test_words_are_text_and_never_a_file_s_name(start, visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hidden").write_text(FIRST)
    tab = visit(start())
    tab.page.get_by_text("A melody for your words").click()
    tab.page.fill("#new-words", "hidden")
    tab.click("Hear four settings")
    assert tab.page.input_value("#new-words") == "*hid-den"
    tab.page.fill("#new-words", "the </textarea><b>bold</b> sea")
    tab.click("Set them again")
    assert tab.count("#song b, .choice b") == 0 and "<b>" in tab.page.input_value("#new-words")
