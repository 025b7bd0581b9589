"""Every kind of request against every field of a tune."""

from fractions import Fraction
from itertools import pairwise

import pytest
from attrs import evolve, fields_dict

import bagana
from bagana import Degree, Form, Key, Pitch, Tune
from bagana.core.music.bars import bars_of
from bagana.core.music.chord import Chord
from bagana.core.music.instrument import Instrument
from bagana.core.music.rhythm import Metre, written_onsets
from bagana.core.music.rhythm_text import parse_rhythm
from bagana.core.music.tunings import temperament_of
from bagana.core.tunes import editing
from bagana.core.tunes.annotations import Annotations, Credit, Transposition
from bagana.core.tunes.chords import ChordChange
from bagana.core.tunes.marks import (
    AlternativeChord,
    Direction,
    Dynamic,
    Extender,
    GraceNotes,
    KeyChange,
    NoteMark,
    Ornament,
    Slur,
    TempoChange,
)
from bagana.formats.stored.tune_table import tune_from_table, tune_to_table
from tests.synthetic import reels

D = Key.parse("D")
GRACE = GraceNotes((Pitch.parse("G4"),), (Fraction(1, 2),))
EMBELLISHMENTS = (NoteMark(1, GRACE), NoteMark(2, Ornament("trill")))
KEY_CHANGE = NoteMark(16, KeyChange(Key.parse("A")))
SONG = Tune(
    "A song",
    Form.parse("||: A :|| B", "A=16,B=9"),
    tuple(map(Degree, [0, 1, 2, 3, 4, 3, 2, 1, 2, 3, 4, 5, 4, 2, 1, 0, 4, 5, 6, 7, 4, 3, 2, 1, 0])),
    parse_rhythm("1 " * 24 + "4"),
    D,
    tempo=90,
    chords=tuple(
        ChordChange(n, Chord.parse(c)) for n, c in ((0, "D"), (4, "A"), (16, "A"), (24, "D"))
    ),
    words=(("la",) * 2 + ("",) + ("lo",) * 22,),
    further_verses=("A second verse,", "", "and a third."),
    marks=(
        NoteMark(0, Slur(1)),
        NoteMark(0, Dynamic("mf")),
        NoteMark(0, AlternativeChord(Chord.parse("Bm"))),
        NoteMark(1, GRACE),
        NoteMark(1, Extender(0)),
        NoteMark(2, Ornament("trill")),
        NoteMark(9, Direction("sweetly"), Fraction(1, 2)),
        KEY_CHANGE,
        NoteMark(16, TempoChange(60, "Slower")),
        NoteMark(24, Ornament("fermata")),
    ),
    credits=(Credit("composer", "A. Composer"), Credit("rights", "CC BY"), Credit("type", "air")),
    transposition=Transposition(-1, -2),
    sound="flute",
    instrument=Instrument("clarinet", Pitch.parse("E3"), Pitch.parse("C6")),
    temperament=temperament_of("3=386c", D),
    left_out=("a second voice",),
)


@pytest.fixture(scope="module")
def style():
    return bagana.train(reels(30)).style


def timed(tune):
    """The annotations with times in place of notes' numbers, and the words as one text."""
    onsets = written_onsets(tune.rhythm)
    return tune.annotations | {
        "chords": [(onsets[c.note] + c.delay, c.chord) for c in tune.chords],
        "marks": [(onsets[m.note] + m.delay, m.sign) for m in tune.marks],
        "words": [" ".join(verse).split() for verse in tune.words],
    }


def test_the_song_has_every_annotation_and_a_tune_nothing_else_to_lose():
    assert all(SONG.annotations.values())
    music = {"title", "form", "notes", "rhythm", "key", "tuning", "tempo", "rhythm_is_ours"}
    provenance = {"origin", "remarks", "file", "number", "parts", "stated"}
    added = {"arrangement"}
    assert fields_dict(Tune).keys() - fields_dict(Annotations).keys() == music | provenance | added


@pytest.mark.parametrize("objective", [None, "XEu"])
@pytest.mark.parametrize(
    "asked",
    [
        {"redo": "3"},
        {"redo": "6", "restate": True},
        {"keep": "1"},
        {"vary": 0.2, "pins": {2: "E4", 3: "F#4"}},
    ],
    ids=str,
)
def test_a_reworked_tune_keeps_everything(style, asked, objective):
    result = bagana.generate(style=style, keep_from=SONG, objective=objective, seed=1, **asked)
    tune, wanted = result.piece.tune, timed(SONG)
    if "keep" in asked:  # The notes after the change of key are new ones, in the first key.
        wanted["marks"].remove((16, KEY_CHANGE.sign))
    assert timed(tune) == wanted
    assert tune.title.startswith("Generated" if "keep" in asked else "A song") and tune.is_generated
    assert (tune.key, tune.tempo, tune.form.pattern.sections[0].times) == (D, 90, 2)
    assert any("a second voice" in notice.why for notice in result.notices)


def test_a_replaced_note_loses_its_ornaments_and_no_other_note_does(style):
    trilled = evolve(SONG, marks=tuple(NoteMark(n, Ornament("trill")) for n in range(25)))
    tune = bagana.generate(style=style, keep_from=trilled, vary=0.4, seed=1).piece.tune
    same = [note for note in range(25) if tune.notes[note] == SONG.notes[note]]
    assert [mark.note for mark in tune.marks] == same and len(same) < 20


def test_a_new_tune_takes_a_templates_words_and_expression_but_not_its_author(style):
    tune = bagana.generate(style=style, template=SONG, seed=1).piece.tune
    marks = tuple(mark for mark in SONG.marks if mark not in (*EMBELLISHMENTS, KEY_CHANGE))
    assert tune.annotations == SONG.annotations | {"marks": marks, "credits": (("type", "air"),)}


def test_a_scored_tune_moves_whole_to_another_key_and_tempo():
    tune = bagana.score(SONG, key="E", tempo=120).piece.tune
    moved = {
        GRACE: evolve(GRACE, pitches=(Pitch.parse("A4"),)),
        AlternativeChord(Chord.parse("Bm")): AlternativeChord(Chord.parse("C#m")),
        KEY_CHANGE.sign: KeyChange(Key.parse("B")),
        TempoChange(60, "Slower"): TempoChange(80, "Slower"),
    }
    assert [mark.sign for mark in tune.marks] == [moved.get(m.sign, m.sign) for m in SONG.marks]
    assert [str(change.chord) for change in tune.chords] == ["E", "B", "B", "E"]
    assert evolve(tune, marks=SONG.marks, chords=SONG.chords).annotations == SONG.annotations


@pytest.mark.parametrize("seed", range(4))
def test_an_opening_keeps_everything_and_its_chords_go_on(style, seed):
    tune = bagana.generate(style=style, start=SONG, seed=seed).piece.tune
    assert tune.form.played[:41] == SONG.form.played and len(tune.notes) > 25
    assert (tune.notes[:25], tune.rhythm[:25]) == (SONG.notes, SONG.rhythm)
    assert tune.chords[:4] == SONG.chords and tune.chords[4].note == 25 and tune.chords[5:]
    words = tuple(verse[:25] for verse in tune.words)
    assert tune.annotations | {"chords": SONG.chords, "words": words} == SONG.annotations


@pytest.mark.parametrize("is_learned", [True, False])
@pytest.mark.parametrize(
    "music",
    [
        "|: A | d2 fd e2 ge | f2 af e2 c2 |1 d2 f2 d3 :|2 d2 A2 d3 |]",
        "A |: d2 fd e2 ge | f2 af e2 d2 :|",
        "|: d2 fd e2 ge | d2 f2 d4 :: a2 fa g2 eg | f2 e2 d4 :| B2 dB",
        "|: d2 fd e2 :|",
        "d2 fd e2 ge | f2 a2 | e2 c2 d4 | d2 fd",
    ],
)
def test_an_openings_repeat_signs_stay_and_the_rest_is_in_whole_bars(
    style, tmp_path, music, is_learned
):
    (path := tmp_path / "opening.abc").write_text(f"X:1\nM:4/4\nL:1/8\nK:D\n{music}\n")
    [opening] = bagana.read(path).tunes
    chosen = style if is_learned else evolve(style, forms=None)
    for piece in bagana.generate(style=chosen, start=path, seed=1, count=2).pieces:
        tune, count = piece.tune, len(opening.notes)
        assert tune.form.played[: len(opening.form.played)] == opening.form.played
        assert tune.pitches[:count] == opening.pitches and len(tune.notes) > count
        assert tune.rhythm[: count - 1] == opening.rhythm[:-1]
        for step in (step for step in pairwise(tune.form.played) if step[1] >= count):
            one, other = (tune.rhythm[note] for note in step)
            end = one.position + one.duration + one.rest_after + other.rest_before
            assert end % 4 == other.position


def test_the_editors_changes_keep_everything():
    for tune in (
        editing.split_note(SONG, 8),
        editing.join_with_next(SONG, 12),
        editing.with_note(SONG, 2, Degree(4)),
    ):
        assert timed(tune) == timed(SONG)


def test_a_tune_comes_back_whole_from_each_stored_form(tmp_path):
    assert tune_from_table(tune_to_table(SONG)) == SONG
    bagana.write(bagana.inspect(SONG), tmp_path / "song.toml")
    bagana.write(bagana.score(SONG, key="D"), tmp_path / "song.json")
    for tune in bagana.read(tmp_path).tunes:
        assert tune.annotations | {"left_out": SONG.left_out} == SONG.annotations


@pytest.mark.parametrize(
    "line", ["26: ornament trill", "3: slur 2", "1: wiggle x", "1: tempo 0", "trill"]
)
def test_a_mark_that_cannot_be_read_is_refused(tmp_path, line):
    (path := tmp_path / "t.toml").write_text(f'pattern = "A"\nlengths = "A=25"\nmarks = ["{line}"]')
    with pytest.raises(bagana.InputError, match="The mark"):
        bagana.generate(template=path)


def test_typed_repeats_hold_under_other_chords(style, tmp_path):
    (path := tmp_path / "t.toml").write_text(
        'key = "D4 major"\npattern = "A"\nrhythm = { A = "1 1 1 1 | 1 1 1 1 | 4" }\n'
        'repeats = ["2 repeats 1"]\nchords = { 1 = "D", 2 = "G", 3 = "D" }'
    )
    for piece in bagana.generate(style=style, template=path, count=3, seed=1).pieces:
        assert piece.notes[:4] == piece.notes[4:8] and len(piece.tune.chords) == 3


def test_the_built_in_style_keeps_a_tunes_chords():
    song = bagana.score("4:1 2 4 5 | 1 3 2 4 | 2:4", chords="auto").piece.tune
    for asked in ({"redo": 2}, {"vary": 0.3}):
        assert (
            bagana.generate(keep_from=song, seed=1, **asked).piece.tune.chords == song.chords != ()
        )


def test_a_typed_opening_keeps_its_pickup_and_its_bars(style):
    rhythm = bagana.generate(style=style, start="A4:1/2 | D5:1 F#5:1", seed=1).piece.tune.rhythm
    assert [timing.position for timing in rhythm[:3]] == [3.5, 0, 1]
    waltz = "D4:1 E4 F#4 | G4 F#4 E4 | D4:3 |"
    with pytest.raises(bagana.InputError, match="no tune in 3/4"):
        bagana.generate(style=style, start=waltz)
    with pytest.raises(bagana.InputError, match="in 3/4, not in 4/4"):
        bagana.generate(style=style, start=waltz, metre="4/4")
    assert bagana.generate(start="4:1 2 5 | 1 3 2 | 4", seed=1).piece.tune.rhythm[0].metre == Metre(
        3, 4
    )


@pytest.mark.parametrize(
    ("asked", "key"),
    [
        ({"mode": "minor"}, "E minor"),
        ({"key": "E"}, "E minor"),
        ({"read_key": "E"}, "E minor"),
        ({"key": "E dorian"}, "E dorian"),
    ],
)
def test_a_typed_opening_is_in_the_mode_or_on_the_tonic_asked_for(asked, key):
    style = bagana.train(reels(20), reels(12, 20, Key.parse("E minor"))).style
    names = ["E4", "G4", "B4", "A4", "G4", "F#4", "E4"]
    tune = bagana.generate(style=style, start=" ".join(names), seed=1, **asked).piece.tune
    assert (str(tune.key), list(map(str, tune.pitches[:7]))) == (key, names)


@pytest.mark.parametrize("bounds", ["all<=20", "all<=9", "10>=4"])
def test_bounds_on_surprise_follow_a_redone_bars_new_rhythm(style, bounds):
    odd = editing.with_note(evolve(SONG, words=()), 18, Degree(-6, 1))
    pieces = bagana.generate(
        style=style, keep_from=odd, redo="3-4", surprise=bounds, count=4, seed=1
    ).pieces
    assert any(len(piece.notes) != 25 for piece in pieces) or bounds == "10>=4"
    for piece in pieces:
        new = [n for bar in bars_of(piece.tune.rhythm)[2:4] for n in bar.notes]
        assert max(piece.surprises[1:]) > 9
        if bounds == "10>=4":
            assert piece.surprises[9] >= 4
        else:
            assert max(piece.surprises[note] for note in new) <= int(bounds[5:])


def test_constraints_bind_only_the_new_notes_and_their_joins(style):
    leaping = editing.with_note(SONG, 21, Degree(-5))
    asked = {"max_leap": 4, "lowest": "D4", "highest": "B4", "forbid": "D4 E4"}
    for piece in bagana.generate(
        style=style, keep_from=leaping, redo="3", count=3, seed=1, **asked
    ).pieces:
        new, midi = bars_of(piece.tune.rhythm)[2].notes, [pitch.midi for pitch in piece.pitches]
        assert all(abs(a - b) <= 4 for a, b in pairwise(midi[new.start - 1 : new.stop + 1]))
        assert all(62 <= midi[note] <= 71 for note in new) and piece.notes[-4] == Degree(-5)


def test_a_variation_changes_only_notes_that_the_limit_on_leaps_leaves_room_for(style):
    zigzag = evolve(SONG, notes=tuple(Degree(n % 4 if n < 12 else 5 * (n % 3)) for n in range(25)))
    for piece in bagana.generate(
        style=style, keep_from=zigzag, vary=0.2, max_leap=4, count=3, seed=1
    ).pieces:
        assert piece.notes[:12] != zigzag.notes[:12] and piece.notes[13:] == zigzag.notes[13:]


def test_kept_notes_that_cannot_be_joined_are_named_without_the_exact_solver(style, monkeypatch):
    monkeypatch.delattr("bagana.exact.conflict.diagnose")
    with pytest.raises(bagana.InfeasibleError, match=r"stays as it is;.* no leap over 0"):
        bagana.generate(style=style, keep_from=SONG, redo=2, max_leap=0, seed=1)


def test_nothing_is_tried_again_after_the_time_limit(style, monkeypatch):
    from bagana.compose.notes import Composer

    tries, filtered = [], Composer.filtered
    monkeypatch.setattr(Composer, "filtered", lambda *given: tries.append(1) or filtered(*given))
    with pytest.raises(bagana.InputError, match="within the bounds"):
        bagana.generate(style=style, surprise="all<=0.01", time_limit=1e-9, max_copy="off", seed=1)
    assert len(tries) == 1


@pytest.mark.parametrize(
    ("music", "first", "told"),
    [("C2|]", "D4", "no XE"), ("|:CD-|1 DE:|2 DF|]", "D4", "ties into a repeat or an ending")],
)
def test_a_lone_note_is_transposed_and_a_tie_that_cannot_be_kept_is_named(
    tmp_path, music, first, told
):
    (path := tmp_path / "t.abc").write_text(f"X:1\nM:2/4\nL:1/4\nK:C\n{music}\n")
    result = bagana.score(path, key="D", read_key="C")
    assert str(result.piece.pitches[0]) == first
    assert any(told in notice.why for notice in result.notices)
