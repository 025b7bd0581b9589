"""Openings that are typed as ABC."""

import pytest

import bagana
from tests.synthetic import reels


@pytest.fixture(scope="module")
def style():
    return bagana.train(reels(12)).style


@pytest.mark.parametrize(
    ("typed", "key", "notes"),
    [
        ("DEF d2", "D", "D4:1/2 E4:1/2 F#4:1/2 D5:1"),
        ("DEF d2", "F", "D4:1/2 E4:1/2 F4:1/2 D5:1"),
        ("[K:A]c=cB", None, "C#5:1/2 C5:1/2 B4:1/2"),
        ("G2 B2 d2", "G", "G4:1 B4:1 D5:1"),
        ("G4:2 B4:2", "G", "G4:2 B4:2"),
    ],
)
def test_the_tune_starts_as_typed(style, typed, key, notes):
    tune = bagana.generate(style=style, start=typed, key=key, seed=0).piece.tune
    heard = (f"{p}:{t.duration}" for p, t in zip(tune.pitches, tune.rhythm, strict=True))
    assert " ".join(heard).startswith(f"{notes} ")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("G4 H4 A4", "Unknown note 'H4'"), ("a fine day", "as ABC"), ("GAB d2B|GAB d2B|", "6/8")],
)
def test_what_is_neither_or_does_not_fit_is_refused(style, typed, cause):
    with pytest.raises(bagana.InputError, match=cause):
        bagana.generate(style=style, start=typed, metre="4/4")
