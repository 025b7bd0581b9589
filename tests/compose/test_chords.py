"""Found chords, by theory and as learned."""

import random
from itertools import product

import numpy as np
import pytest
from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.music.pitch import MODES, Key
from bagana.core.tunes.chords import Progression, chords_at_notes, transposed_chords
from bagana.core.tunes.marks import KeyChange, NoteMark
from bagana.formats.stored.harmony_migration import harmony_from_version_2
from bagana.models.harmony.crf import chord_chances, learn_harmony
from bagana.models.harmony.finding import find_chords
from bagana.models.harmony.half_bars import half_bars
from bagana.models.harmony.model import HarmonyModel
from bagana.models.harmony.theory import key_of, theory, triads
from tests.random_tunes import random_tune, typed_tune


def tune_of(notes, key, length="1", metre="4/4", pickup=""):
    count = len(notes.split())
    rhythm = pickup + f"{length} " * (count - bool(pickup))
    return typed_tune("A", f"A={count}", rhythm, notes, key, metre)


def found(tune, model=None):
    return [(change.note, str(change.chord)) for change in find_chords(tune, model)]


def test_broken_chords_get_their_names_and_a_pickup_gets_none():
    notes = "D4  G4 B4 D5 B4  C5 E5 G5 E5  D5 A4 F#4 C5  B4 G4 D4 G4"
    assert found(tune_of(notes, "G", pickup="1 | ")) == [(1, "G"), (5, "C"), (9, "D7"), (13, "G")]


def test_a_dorian_jig_rocks_between_its_two_chords():
    notes = "1 3 5 5 3 1  7- 2 4 4 2 7-  1 3 5 5 3 1  4 2 7- 1 1 1"
    tune = tune_of(notes, "E dorian", "1/2", "6/8")
    assert found(tune) == [(0, "Em"), (6, "D"), (12, "Em"), (18, "D"), (21, "Em")]


def test_a_minor_waltz_takes_the_major_dominant_for_its_leading_note():
    tune = tune_of("A4 C5 E5  D5 F5 A5  G#5 E5 B4  A4 C5 A4", "A minor", metre="3/4")
    assert found(tune) == [(0, "Am"), (3, "Dm"), (6, "E"), (9, "Am")]


def test_a_reel_in_the_natural_minor_gets_no_leading_note_but_a_hymn_closes_with_one():
    notes = "1 3 5 3  7- 2 4 2  1 3 5 3  5 2 1 1"
    reel, hymn = tune_of(notes, "A minor", "1/2", "2/4"), tune_of(notes, "A minor")
    assert not any(8 in change.chord.pitch_classes for change in find_chords(reel))
    assert found(hymn)[-2:] == [(12, "E"), (14, "Am")]


def test_a_waltz_s_chords_do_not_chase_its_passing_notes():
    notes = "1 3 4  5 5 6  5 3 2  3 3 4  2 7- 1  2 2 3  4 2 7-  1 1 1"
    assert all(note % 3 == 0 for note, _ in found(tune_of(notes, "D", metre="3/4")))


def test_chords_follow_a_change_of_key():
    tune = tune_of("C4 E4 G4 E4  C4 E4 G4 C4  Ab4 C5 Eb5 C5  Ab4 Eb4 C4 Ab4", "C")
    assert found(evolve(tune, marks=(NoteMark(8, KeyChange(Key.parse("Ab"))),))) == [
        (0, "C"),
        (8, "Ab"),
    ]


def test_the_chord_weights_of_a_version_2_style_mean_what_they_did():
    tables = dict(harmony_from_version_2(HarmonyModel((("steps", (0.5,) * 24),))).tables)
    # Release 0.2.0's own weights for a root that stays, rises a third or falls a fifth; plus 0.5.
    assert tables["steps"][:6] == (0.8, 0.5, 0.5, -0.3, -0.3, 1.4) and tables["steps"][12] == 2.5


@pytest.mark.parametrize("mode", MODES)
def test_every_mode_closes_on_its_own_tonic_chord(mode):
    tune = tune_of("1 3 5 3  2 4 6 4  5 4 3 2  1 3 1 1", f"D {mode}")
    scale = [tune.pitches[note].midi % 12 for note in range(3)]
    assert find_chords(tune)[-1].chord.pitch_classes == set(scale)


def test_any_tune_gets_chords_on_beats_and_the_same_ones_in_any_key():
    for tune in map(random_tune, range(40)):
        changes = find_chords(tune)
        for change in changes:
            timing = tune.rhythm[change.note]
            assert -timing.rest_before <= change.delay < timing.duration + timing.rest_after
        assert changes or sum(timing.duration for timing in tune.rhythm) < 1
        if tune.key:
            other = Key.parse(f"A {tune.key.mode}")
            moved = transposed_chords(find_chords(evolve(tune, key=other)), other, tune.key)
            assert [c.chord.pitch_classes for c in moved] == [
                c.chord.pitch_classes for c in changes
            ]


def test_the_chances_are_those_of_summing_over_every_run_of_chords():
    tune = tune_of("1 2 4 6 5 7-", "C")
    halves, chords, weights = half_bars(tune, tune.key), triads("major"), theory("major")
    totals = np.zeros((3, len(chords)))
    for run in product(range(len(chords)), repeat=3):
        score = 0.0
        for half, place in enumerate(run):
            _, root, is_minor, _ = chords[place]
            heard = np.roll(halves.heard[half], -root, axis=1)
            score += (heard * weights["tones"][:, int(is_minor)]).sum()
            score += halves.places[half] @ weights["major places"][:, place]
            if half:
                score += weights["steps"][half % 2, (root - chords[run[half - 1]].root) % 12]
                score += weights["major moves"][run[half - 1], place]
        totals[range(3), run] += np.exp(score)
    expected = totals / totals.sum(1, keepdims=True)
    assert chord_chances(halves, "major", HarmonyModel()) == pytest.approx(expected)


def in_a_habit(seed):
    """Its editor always sets the sixth and the tonic over vi, where theory has IV or I."""
    draw = random.Random(seed)
    bars = draw.choices([("1 3 5 3", "C"), ("6 1+ 6 1+", "Am"), ("5 7 2+ 7", "G")], k=8)
    tune = tune_of(" ".join(notes for notes, _ in bars), "C")
    chords = Progression.parse(" ".join(chord for _, chord in bars))
    return evolve(tune, chords=chords.laid_over(tune.form, tune.rhythm))


def test_a_corpus_teaches_its_habits():
    model = learn_harmony(map(in_a_habit, range(12)))
    tunes = [in_a_habit(seed) for seed in range(20, 25)]
    theirs = [chords_at_notes(tune.chords, tune.form) for tune in tunes]
    assert [chords_at_notes(find_chords(tune, model), tune.form) for tune in tunes] == theirs
    assert [chords_at_notes(find_chords(tune), tune.form) for tune in tunes] != theirs


def test_a_mode_with_few_tunes_gets_no_weights_of_its_own():
    odd = in_a_habit(12)
    odd = evolve(odd, key=evolve(odd.key, mode="lydian"))
    model = learn_harmony([*map(in_a_habit, range(12)), odd])
    assert not [name for name, _ in model.tables if "lydian" in name]


def test_too_few_tunes_with_chords_teach_nothing():
    bare = [evolve(in_a_habit(seed), chords=()) for seed in range(20)]
    assert learn_harmony([*bare, *map(in_a_habit, range(9))]) is None


@pytest.mark.parametrize("weights", [(1.0,), (float("nan"),) * 24, (1e9,) * 24])
def test_damaged_weights_are_refused(weights):
    with pytest.raises(InputError, match="damaged"):
        find_chords(in_a_habit(0), HarmonyModel((("steps", weights),)))


@pytest.mark.parametrize(
    ("chords", "key"),
    [
        ("G | C D | Em7 | %", "G major"),
        ("Am Dm E7 Am", "A minor"),
        ("Dm7 G7 C C", "C major"),
        ("Em D Em A", "E dorian"),
        ("A G A G", "A mixolydian"),
        ("C G Am F", "C major"),
        ("Bb Eb F7 Bb", "Bb major"),
        ("Am F C G", "A minor"),
        ("D", "D major"),
    ],
)
def test_chords_suggest_a_key(chords, key):
    assert str(key_of(Progression.parse(chords))) == key
