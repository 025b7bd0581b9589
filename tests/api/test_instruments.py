"""Composing for an instrument, and finding a key for one."""

import io

import mido
import pytest
from music21 import converter

import bagana
from tests.playable import HYMN, JIG, tune_in
from tests.synthetic import reels

# From fingering charts: the whistle's two octaves with C natural, and the Highland chanter.
WHISTLE = {62, 64, 66, 67, 69, 71, 72, 73, 74, 76, 78, 79, 81, 83}
CHANTER = {67, 69, 71, 73, 74, 76, 78, 79, 81}
DULCIMER = """name = "dulcimer"
lowest = "D3"
highest = "D5"
notes = "D E F# G A B C#"
keys = "D"
clef = "alto"
"""


@pytest.fixture(scope="module")
def style():
    return bagana.train(reels(12, key=bagana.Key.parse("Bb"))).style


def heard(pieces):
    return {pitch.midi for piece in pieces for pitch in piece.pitches}


def said(result):
    return " ".join(notice.why for notice in result.notices)


@pytest.mark.parametrize(
    ("name", "notes"), [("whistle", WHISTLE), ("pipes", CHANTER), ("Bass", range(40, 61))]
)
def test_new_tunes_have_only_the_instrument_s_notes(style, name, notes):
    for template in (None, tune_in(JIG)):
        result = bagana.generate(style=style, instrument=name, template=template, count=3, seed=1)
        assert heard(result.pieces) <= set(notes) and len(heard(result.pieces)) >= 7


def test_a_whistle_gets_its_own_keys_and_keeps_to_one_that_is_given(style):
    pieces = bagana.generate(style=style, instrument="whistle", count=12, seed=1).pieces
    assert {str(piece.tune.key) for piece in pieces} == {"D major", "G major"}
    piece = bagana.generate(style=style, instrument="whistle", key="A", highest="E5", seed=1).piece
    assert str(piece.tune.key) == "A major" and heard([piece]) <= WHISTLE & set(range(77))
    with pytest.raises(bagana.InputError, match="whistle has no F"):
        bagana.generate(style=style, instrument="whistle", key="F")


def test_a_tune_that_is_reworked_stays_on_its_instrument(style):
    old = bagana.generate(style=style, instrument="pipes", seed=1).piece
    new = bagana.generate(style=style, keep_from=old.tune, vary=0.5, count=3, seed=1)
    assert heard(new.pieces) <= CHANTER


def test_a_tune_is_moved_with_its_chords_to_a_key_that_fits_and_otherwise_stays():
    result = bagana.score(tune_in(JIG), instrument="whistle")
    assert "moved from F major to G major, to fit the whistle" in said(result)
    assert heard(result.pieces) <= WHISTLE and str(result.piece.tune.chords[0].chord) == "G"
    assert bagana.score(tune_in(JIG), instrument="fiddle").piece.pitches == tune_in(JIG).pitches
    assert "moved down an octave" in said(bagana.score(tune_in(HYMN), instrument="tenor"))


def test_the_notes_that_fit_in_no_key_are_named_with_their_bars():
    tune = tune_in("X:1\nM:2/4\nL:1/4\nK:D\nA d | f a | b g | A G | d2 |]\n")
    assert "not on the pipes: B5 in bar 3." in said(bagana.score(tune, instrument="pipes"))
    assert "F4 in bars 1" in said(bagana.score(tune_in(JIG), instrument="whistle", key="F4"))


def test_fingers_are_retuned_to_fit():
    piece = bagana.generate(instrument="flute", seed=1).piece
    usual = bagana.generate(seed=1).piece
    assert piece.notes == usual.notes and min(heard([piece])) >= 62
    assert len({a.midi - b.midi for a, b in zip(piece.pitches, usual.pitches, strict=True)}) == 1


@pytest.mark.parametrize(
    ("name", "clef", "program"),
    [("fiddle", "TrebleClef", 40), ("tenor", "Treble8vbClef", 52), ("bass", "BassClef", 52)],
)
def test_the_clef_and_the_sound_are_the_instrument_s(name, clef, program, tmp_path):
    piece = bagana.score(tune_in(HYMN), instrument=name).piece
    xml, midi, abc = bagana.write(piece, *(tmp_path / f"t.{e}" for e in ("xml", "mid", "abc")))
    score = converter.parse(xml).flatten()
    assert type(score.getElementsByClass("Clef")[0]).__name__ == clef
    assert score.notes[0].pitch.midi == piece.pitches[0].midi
    messages = mido.MidiFile(file=io.BytesIO(midi.read_bytes())).tracks[0]
    assert [m.program for m in messages if m.type == "program_change"] == [program]
    assert bagana.read(abc).tunes[0].pitches == piece.pitches


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_user_describes_another_instrument_in_a_file(encoding, run, tmp_path):
    (tmp_path / "mine.toml").write_text(
        DULCIMER.replace("lowest", "Lowest"), encoding, newline="\r\n"
    )
    (tmp_path / "jig.abc").write_text(JIG)
    assert not run("score", "jig.abc", "--instrument", "mine.toml", "-o", "out.abc")[0]
    assert "K:D clef=alto" in (tmp_path / "out.abc").read_text()
    assert bagana.read(tmp_path / "out.abc").tunes[0].instrument.name == "dulcimer"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('lowest = "D3"', "", "needs its range"),
        ('"D5"', '"D2"', "under two notes"),
        ("clef", "cleff", "Did you mean clef"),
        ("F# G", "F# H", "'H' is not a note name"),
        ('"alto"', "alto", "not valid TOML"),
    ],
)
def test_a_faulty_description_is_refused_with_its_cause(old, new, message, tmp_path):
    (path := tmp_path / "mine.toml").write_text(DULCIMER.replace(old, new))
    with pytest.raises(bagana.InputError, match=f"mine.toml.*{message}"):
        bagana.score(tune_in(JIG), instrument=path)


def test_an_unknown_instrument_is_refused():
    with pytest.raises(bagana.InputError, match="Did you mean whistle"):
        bagana.generate(instrument="wistle")
