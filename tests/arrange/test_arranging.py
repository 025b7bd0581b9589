"""Added voices, as a checker that shares no code with the arranger hears them."""

from itertools import pairwise

import pytest

import bagana
from bagana.formats.midi.writer import midi_bytes
from tests.playable import HYMN, JIG, MINOR_HYMN, WALTZ, arranged, tune_in
from tests.random_tunes import random_tune
from tests.synthetic import reels
from verification.correctness.part_writing import faults, midi_parts, sonorities
from verification.correctness.voice_leading import both_optima

KINDS = ("satb", "duet", "bass")


def parts(tune):
    return midi_parts(midi_bytes(tune))


def lines(tune):
    return [part for part in parts(tune) if part[0] != "Chords"]


def classes(notes):
    return {note % 12 for note in notes}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("abc", [HYMN, MINOR_HYMN, JIG, WALTZ.replace("K:D", "K:D octave=1")])
def test_the_melody_stays_as_it_is_and_the_voices_keep_the_rules_through_repeats(abc, kind):
    old, new = tune_in(abc), arranged(abc, kind)
    assert (new.pitches, new.rhythm, new.words) == (old.pitches, old.rhythm, old.words)
    assert new.form.played == old.form.played
    assert parts(new)[0][1] == parts(old)[0][1]
    assert not faults(lines(new)).keys() - {"gaps"}


@pytest.mark.parametrize("kind", KINDS)
def test_in_any_form_parallels_are_absent_or_owned_up_to(kind):
    for tune in [*(t for t in map(random_tune, range(14)) if t.key), *reels(2)]:
        new = bagana.score(tune, arrange=kind).piece.tune
        is_said = any("parallel" in breach.rule for breach in new.arrangement.breaches)
        assert is_said or not faults(lines(new))["parallels"]


def test_parallels_are_avoided_where_a_repeat_goes_back():
    tune = arranged('X:1\nM:2/4\nL:1/4\nK:C\n|: "C"c "F"A | "Am"c "Dm"d :|\n', "satb")
    assert not faults(lines(tune)) and not tune.arrangement.breaches


def test_cp_sat_finds_the_same_optimum_under_a_repeat_where_rules_give_way():
    ours, theirs = both_optima(25)
    assert ours == theirs and ours[0]


@pytest.mark.parametrize(("abc", "tonic", "third"), [(HYMN, 7, 4), (MINOR_HYMN, 9, 3)])
def test_a_hymn_has_inversions_and_a_perfect_cadence_whose_leading_note_rises(abc, tonic, third):
    tune = arranged(abc, "satb")
    assert [name for name, _ in parts(tune)[1:]] == ["Alto", "Tenor", "Bass"]
    heard = sonorities([notes for _, notes in parts(tune)])
    dominant, last = ([(note - tonic) % 12 for note in notes] for notes in heard[-2:])
    assert dominant[-1] == 7 and last[-1] == 0 and third in last
    assert last[dominant.index(11)] == 0
    triads = [notes for notes in heard if len(classes(notes)) == 3]
    assert any((notes[-1] + 7) % 12 not in classes(notes) for notes in triads)


def test_a_minor_hymn_under_its_relative_major_s_signature_closes_in_the_minor():
    tune = bagana.score(tune_in(MINOR_HYMN), key="A minor").piece.tune
    as_major = bagana.Key.parse("C")
    notes = tuple(map(as_major.degree, tune.pitches))
    tune = bagana.Tune("Lament", tune.form, notes, tune.rhythm, as_major)
    new = bagana.score(tune, arrange="satb").piece.tune
    assert 8 in classes(sonorities([notes for _, notes in parts(new)])[-2])


def test_given_chords_and_their_bass_notes_are_sung_and_a_seventh_falls():
    tune = arranged("X:1\nM:4/4\nL:1\nK:C\nc | B | c | c |]\n", "satb", chords="C/E G7 Am N.C.")
    first, second, third, alone = sonorities([notes for _, notes in parts(tune)])
    assert first[-1] % 12 == 4 and classes(first) == {0, 4, 7}
    assert {7, 11, 5} <= classes(second) and classes(third) <= {9, 0, 4}
    assert [new - old for old, new in zip(second, third, strict=True) if old % 12 == 5] == [-1]
    assert alone == (72, None, None, None)


def test_a_rule_that_cannot_hold_is_named_with_its_bar():
    tune = tune_in("X:1\nM:4/4\nL:1\nK:C\nc | e | f | E, |]\n")
    result = bagana.score(tune, arrange="satb", chords="C C/E F/F C")
    said = " ".join(notice.why for notice in result.notices)
    assert "in bar 3 this rule had to give way: no parallel fifths or octaves" in said
    assert "in bar 4 this rule had to give way: no voice above the melody" in said
    assert "leaves a soprano's range: E3 in bar 4" in said


@pytest.mark.parametrize(
    ("abc", "bar", "bass", "chords"),
    [
        (JIG, 3, [0, 1.5], [1, 2.5]),
        (WALTZ, 3, [0], [1, 2]),
        (MINOR_HYMN, 4, [0, 2], [1, 3]),
        (MINOR_HYMN.replace("4/4\nL:1/4", "2/4\nL:1/8"), 2, [0, 1], [0.5, 1.5]),
        (
            "X:1\nM:7/8\nL:1/8\nK:G\nGABc dBG | dBGB AFD | GABc dBG | G7 |]\n",
            3.5,
            [0, 1, 2],
            [0.5, 1.5, 3],
        ),
    ],
)
def test_a_bass_has_the_dance_s_own_rhythm(abc, bar, bass, chords):
    named = dict(parts(arranged(abc, "bass")))
    for name, expected in (("Bass", bass), ("Chords", chords)):
        starts = {start - bar for start, _, _ in named[name] if bar <= start < 2 * bar}
        assert sorted(starts) == expected


def test_a_bass_plays_the_tune_s_own_chords_and_ends_on_the_root():
    named = dict(parts(arranged(JIG, "bass")))
    for time, chord in ((3, {5, 9, 0}), (6, {10, 2, 5}), (10.5, {2, 5, 9})):
        struck = [
            midi
            for name in ("Bass", "Chords")
            for on, _, midi in named[name]
            if time <= on < time + 1.5
        ]
        assert classes(struck) == chord
    assert named["Bass"][-1][2] % 12 == 5


def test_a_second_part_is_a_line_of_its_own_that_the_same_instrument_can_play():
    tune = arranged(JIG, "duet", instrument="whistle")
    melody, second = (notes for _, notes in parts(tune))
    pitches = [midi for _, _, midi in second]
    assert classes(pitches) <= {2, 4, 6, 7, 9, 11, 0, 1} and min(pitches) >= 62
    moves = [abs(a - b) for a, b in pairwise(pitches)]
    assert sum(1 <= move <= 4 for move in moves) > 0.6 * len(moves) and len(set(pitches)) >= 5
    assert len(melody) / 3 < len(second) < len(melody)
    together = sonorities([melody, second], [start for start, _, _ in second])
    assert sum((a - b) % 12 in (3, 4, 8, 9) for a, b in together) > 0.6 * len(together)


def test_voices_follow_a_change_of_key_and_sound_with_a_transposing_part():
    abc = "X:1\nM:4/4\nL:1/4\nK:D transpose=-2\nD F A F | E C D2 |\nK:F\nF A c A | G E F2 |]\n"
    heard = sonorities([notes for _, notes in parts(arranged(abc, "satb"))])
    assert classes(heard[0]) <= {0, 4, 7} and classes(heard[-1]) <= {3, 7, 10}


def test_generate_composes_the_same_melody_with_voices_as_without():
    style = bagana.train(reels(3)).style
    plain, duet = (bagana.generate(style=style, seed=2, arrange=a).piece for a in (None, "duet"))
    assert duet.pitches == plain.pitches and "--arrange duet" in duet.command
    assert (
        bagana.generate(style=style, keep_from=duet, redo=2, seed=1).piece.arrangement.kind
        == "duet"
    )


def test_an_arranged_tune_keeps_its_voices_until_it_changes_or_they_are_taken_away():
    tune = arranged(HYMN, "satb")
    assert bagana.score(tune, title="New").piece.arrangement == tune.arrangement
    assert bagana.score(tune, key="A").piece.arrangement.voices[-1].notes[-1].pitches[0].name == "A"
    alone = bagana.score(tune, arrange="none").piece.tune
    assert alone.arrangement is None and "added by" in tune.remarks[-1]
    assert "added by" not in str((alone.remarks, alone.credits))


def test_fingers_and_unknown_kinds_are_refused():
    with pytest.raises(bagana.InputError, match="only to tunes in a key"):
        bagana.generate(arrange="duet")
    with pytest.raises(bagana.InputError, match="bass, duet, satb"):
        arranged(HYMN, "trio")
