"""Instruments, voices and tunings on the page, in Chromium."""

import pytest

from bagana.formats.midi.writer import midi_bytes
from tests.api.test_instruments import DULCIMER, WHISTLE
from tests.api.test_tunings import JUST_FILE
from tests.playable import JIG
from verification.correctness.part_writing import faults, midi_parts


@pytest.fixture
def jig(start, visit, reel_style, tmp_path):
    (path := tmp_path / "jig.abc").write_text(JIG)
    return visit(start(path, style=reel_style))


def test_a_duet_for_whistles_follows_each_edit_and_a_muted_part_stays_muted(jig):
    jig.choose("#instrument", "whistle")
    assert "Moved from F major to G major" in jig.message
    jig.choose("#arrange", "duet")
    jig.page.get_by_label("Second", exact=True).uncheck()
    jig.select_note(1)
    jig.click("Join")
    jig.select(2, 3)
    jig.click("Suggest other ideas", "Take idea 1")
    parts = midi_parts(jig.download(ending=".mid")[1])
    assert parts[0][1] == midi_parts(midi_bytes(jig.tune))[0][1] and parts[1][0] == "Second"
    assert {midi for _, notes in parts for _, _, midi in notes} <= WHISTLE
    assert not faults(parts)["parallels"]
    assert not jig.page.get_by_label("Second", exact=True).is_checked()
    assert jig.download(ending=".pdf")[1].startswith(b"%PDF")
    jig.choose("#tonic", "F")
    assert "not on the whistle: " in jig.message
    jig.choose("#arrange", "none")
    assert not jig.count(".parts")


def test_a_tuning_and_an_instrument_come_from_the_user_s_files(jig):
    jig.page.get_by_text("Your own tuning or instrument").click()
    jig.enter("Tuning, in cents or hertz", "3=350c")
    assert jig.tune.temperament.offsets[4] == -50
    jig.upload("Tuning from a Scala file…", **{"just.scl": JUST_FILE.encode()})
    assert jig.tune.temperament.offsets[4] == pytest.approx(-13.7, abs=0.1)
    jig.upload("Instrument from a file…", **{"mine.toml": DULCIMER.encode()})
    jig.page.reload()
    jig.settle()
    assert jig.page.input_value("#instrument") == "dulcimer" and str(jig.tune.key) == "D major"


def test_new_tunes_are_composed_for_an_instrument(start, visit, reel_style):
    tab = visit(start(style=reel_style))
    tab.page.get_by_text("Your own opening").click()
    tab.choose("#new-instrument", "bass")
    tab.click("Compose")
    tab.page.locator(".choice [data-do=take]").first.click()
    tab.settle()
    assert max(pitch.midi for pitch in tab.tune.pitches) <= 60
