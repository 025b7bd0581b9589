from fractions import Fraction

import pytest

from bagana import Form, InputError
from bagana.core.form.parted_form import untied
from bagana.core.music.rhythm_text import parse_rhythm
from bagana.core.tunes.splicing import with_timings
from bagana.formats.stored.template_file import template_from_text

SONG = template_from_text("""
key = "C4 major"
pattern = "||: A :|| B"
repeats = ["3 repeats 1", "4 repeats 1, a step up"]
words = ["one two three four five six sev- en nine ten"]
rhythm = { A = "1 1 2 | 4", B = "1 1 2 | 1 1 2" }
melody = "C4 E4 G4 C5 C4 E4 G4 D4 F4 A4"
chords = { 1 = "C", 3 = "F 3:G7", 4 = "Dm" }
pins = { 5 = "C4", last = "A4" }
""")


def test_a_bar_takes_another_rhythm_and_all_else_stays():
    new = with_timings(SONG, {range(4, 7): parse_rhythm("3/2 5/2")})
    assert new.form.played == (0, 1, 2, 3, 0, 1, 2, 3, 4, 5, 6, 7, 8)
    assert new.form.labels == {0: "A", 4: "B"}
    assert new.form.sources[4:] == ((4, 0), (5, 0), (0, 1), (1, 1), (2, 1))
    assert [pin.note for pin in new.pins] == [8]
    assert [(c.note, str(c.chord), c.delay) for c in new.chords] == [
        (0, "C", 0),
        (4, "F", 0),
        (5, "G7", Fraction(1, 2)),
        (6, "Dm", 0),
    ]
    assert new.words[0][4:7] == ("five", "six sev-", "en")
    assert new.melody[6:] == SONG.melody[7:]


def test_a_section_cannot_lose_all_its_notes():
    with pytest.raises(InputError, match="no note"):
        with_timings(SONG, {range(4, 10): ()})


def test_untying_a_first_statement_leaves_its_restatements_tied_to_each_other():
    form = untied(SONG.form, SONG.rhythm, [0])
    assert form.free_count == SONG.form.free_count + 1
    assert form.sources[7] == (form.sources[4][0], 1) != (form.sources[0][0], 1)
    assert form.sources[5] == form.sources[1]


def test_untying_a_first_statement_keeps_the_interval_between_its_transpositions():
    form = untied(Form.parse("A A+1 A+3", "A=2"), parse_rhythm("2 2 | 2 2 | 2 2"), [0, 1])
    assert form.sources == ((0, 0), (1, 0), (2, 0), (3, 0), (2, 2), (3, 2))
    assert [use.shift for use in form.pattern.uses] == [0, 0, 2]
