"""What composing says is in a musician's words, since the editor shows it word for word."""

import re
from pathlib import Path

import pytest
from attrs import evolve

import bagana

TUNES = Path(__file__).parents[1] / "released" / "tunes.abc"
JARGON = re.compile(
    r"\b(TY|XE|template|start|keep_from|(un)?pin(s|ned)?|seed|unwords?|alphabet|objective|corpus"
    r"|constraints?|train|matrix)\b"
)


@pytest.fixture(scope="module")
def learned():
    return bagana.train(TUNES).style


def refusal(**options):
    with pytest.raises(bagana.InputError) as caught:
        bagana.generate(seed=1, **options)
    assert not JARGON.search(str(caught.value))
    return caught.value


def remarks(**options):
    said = " ".join(notice.why for notice in bagana.generate(seed=1, **options).notices)
    assert not JARGON.search(said)
    return said


@pytest.mark.parametrize(
    ("options", "words", "option"),
    [
        ({"template": "yibelahala", "start": "4 2"}, "song's form or your own opening", "template"),
        ({"template": "yibelahala", "bars": 4}, "song's form or a number of bars", "template"),
        ({"form": "AABB"}, "no choice of metre, mode, form or bars", "style"),
        ({"chords": "G | C"}, "learned from tunes", "style"),
    ],
)
def test_a_refusal_says_what_to_change_and_names_its_option(options, words, option):
    error = refusal(**options)
    assert words in str(error) and error.option == option


def test_a_style_with_no_form_says_so():
    assert "no form" in str(refusal(style=evolve(bagana.load_style(), template=None)))


def test_a_locked_note_in_a_conflict_stays_as_it_is():
    tune = bagana.score("4 2 4 5 | 2 4 2 3 | 1 3 2 2").piece.tune
    error = refusal(keep_from=tune, redo=2, pins={6: 4}, highest="G2")
    assert "stays as it is" in str(error)


def test_notes_that_the_style_avoids_are_named():
    assert "the style avoids (4 2 1" in remarks(start="4 2 1 3")


@pytest.mark.parametrize(
    ("opening", "words"), [("C4 C6 " * 8, "leaps more"), ("C5 C#5 D#5 F#5 G#5 A#5 " * 3, "accid")]
)
def test_an_unusual_tune_is_told_how_it_differs(learned, opening, words):
    assert words in remarks(style=learned, start=opening, key="C major", form="A", bars=8)


def test_a_song_of_other_notes_lends_its_form(learned):
    assert "only its form and rhythm" in remarks(style=learned, template="yibelahala")
