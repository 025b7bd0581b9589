"""Changing a tune by hand."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from attrs import evolve

from bagana import Form, InputError, Key, Pitch, Tune
from bagana.core.music.bars import bar_spans
from bagana.core.music.rhythm_text import parse_rhythm
from bagana.core.tunes import editing
from bagana.core.tunes.chords import Progression, chords_in_time
from tests.random_tunes import random_tune

KEY = Key.parse("D major")
TUNE = Tune(
    "Twice",
    Form.parse("A A", "A=3"),
    tuple(KEY.degree(Pitch.parse(name)) for name in ["B4", "G#4", "D4"] * 2),
    parse_rhythm("3/2 1/2 r1 1 | 3/2 1/2 r1 1"),
    KEY,
)


@pytest.mark.parametrize(
    ("name", "pitch"), [("c", "C#5"), ("F", "F#4"), ("E", "E5"), ("Bb", "Bb4"), ("C3", "C3")]
)
def test_a_letter_is_the_keys_nearest_note(name, pitch):
    assert str(KEY.pitch(editing.symbol_named(TUNE, 0, name))) == pitch


def test_a_step_returns_to_the_scale():
    assert str(KEY.pitch(editing.stepped(TUNE, 1, 1))) == "A4"


def test_a_changed_note_no_longer_ties_its_restatement():
    changed = editing.with_note(TUNE, 0, editing.stepped(TUNE, 0, 1))
    assert changed.notes[1:] == TUNE.notes[1:]
    assert (TUNE.form.free_count, changed.form.free_count) == (3, 4)


def test_splitting_and_joining_keep_the_bar_its_words_and_its_chords():
    chords = Progression.parse("D | G").laid_over(TUNE.form, TUNE.rhythm)
    sung = evolve(TUNE, words=(tuple("abcdef"),), chords=chords)
    split = editing.split_note(sung, 0)
    assert [t.duration for t in split.rhythm[:3]] == [1, Fraction(1, 2), Fraction(1, 2)]
    assert [change.note for change in split.chords] == [0, 4]
    assert split.words == (("a", "", *"bcdef"),)
    assert editing.same_notes(sung, [0, 1, 5], split) == (0, 2, 6)
    joined = editing.join_with_next(split, 0)
    assert (joined.notes, joined.rhythm, joined.words) == (sung.notes, sung.rhythm, sung.words)
    through_rest = editing.join_with_next(sung, 1)
    assert (through_rest.notes, through_rest.rhythm[1].duration) == (sung.notes, Fraction(3, 2))
    assert editing.join_with_next(through_rest, 1).rhythm[1].duration == Fraction(5, 2)
    with pytest.raises(InputError, match="No note follows"):
        editing.join_with_next(sung, 2)


@pytest.mark.parametrize("text", ["D | G A7", "D D A | N.C.", "Bm | Bm Em F#7"])
def test_a_tunes_chords_are_told_as_they_were_typed(text):
    chords = Progression.parse(text).laid_over(TUNE.form, TUNE.rhythm)
    assert str(Progression.of(chords, TUNE.rhythm)) == text


@pytest.mark.parametrize("seed", range(20))
def test_no_change_of_rhythm_moves_a_bar_line_or_a_chord(seed):
    def frame(tune):
        bars = [(bar.number, bar.metre, *times) for bar, *times in bar_spans(tune.rhythm)]
        return bars, chords_in_time(tune.chords, tune.rhythm)

    old = tune = random_tune(seed)
    draw = random.Random(seed)
    edits = editing.silenced, editing.with_rest_filled, editing.join_with_next, editing.split_note
    for _ in range(20):
        with suppress(InputError):
            tune = draw.choice(edits)(tune, draw.randrange(len(tune.notes)))
    assert tune != old
    assert frame(tune) == frame(old)
