"""Chords and words as a person retypes them."""

from attrs import evolve

from bagana.core.tunes import retyping
from tests.formats.read_helpers import abc, chords, tune_in


def test_a_chord_that_was_held_over_a_retyped_bar_is_named_again():
    tune = tune_in("t.abc", abc('"G7"G | "C"CD | EF | "C"G3/2"F"A/2 |]'))
    assert retyping.chords_text(tune) == "C | C | C C C F"
    new = retyping.with_chords_typed(tune, "Am | C | C C C F")
    assert [(note, name) for note, name, _ in chords(new)] == [
        *((0, "G7"), (1, "Am"), (3, "C"), (5, "C"), (6, "F"))
    ]


def test_signs_inside_a_syllable_outlast_retyping():
    verse = ("a_b", "c|d-", "", "e~f g", "-", "\\*")
    tune = evolve(tune_in("t.abc", abc("CD | EF | GA |]")), words=(verse,))
    assert retyping.with_verse_typed(tune, 0, retyping.verse_text(tune, 0)) == tune
