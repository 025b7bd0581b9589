"""The model of melody: it never looks ahead, its chances sum to 1, and it learns and remembers."""

import json
import pickle
import random
from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest
from attrs import evolve

import bagana
from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.formats.stored.json_document import Entry
from bagana.formats.stored.model_table import model_from_table, model_to_table
from bagana.models.melody.expectation import predict
from bagana.models.melody.fit import fit, fit_folds
from bagana.models.viewpoints.definitions import PITCH
from tests.random_tunes import random_tune, typed_tune
from tests.strategies import ROOT

TUNES = [random_tune(seed) for seed in range(90)]
PITCHED = [tune for tune in TUNES if tune.key]
FINGERS = [tune for tune in TUNES if not tune.key]
MEMORIES = ("long", "short", "both")


@pytest.fixture(scope="module")
def models():
    return {True: fit(PITCHED[:30]), False: fit(FINGERS[:10])}


def in_notes(notes, key="C major", rhythm=None):
    return typed_tune("A", {"A": len(notes.split())}, rhythm, notes, key)


def with_another_end(tune, kept, other):
    """The first notes, then others, in the register that a reader would give the new whole."""
    last = evolve(tune.rhythm[kept - 1], rest_after=Fraction(3, 4))
    rhythm = (*tune.rhythm[: kept - 1], last, *other.rhythm)
    whole = evolve(
        tune,
        form=Form.through_composed(len(rhythm)),
        notes=tune.notes[:kept] + other.notes,
        rhythm=rhythm,
    )
    if not tune.key:
        return whole
    key = evolve(tune.key, tonic=Pitch(tune.key.tonic.step - 7, tune.key.tonic.alter))
    return evolve(whole, key=key, notes=tuple(map(key.degree, whole.pitches)))


@pytest.mark.parametrize("memory", MEMORIES)
def test_no_later_note_changes_an_earlier_value(models, memory):
    draw = random.Random(0)
    for tune in TUNES[40:]:
        kept = draw.randint(1, len(tune.notes))
        changed = with_another_end(tune, kept, draw.choice(PITCHED if tune.key else FINGERS))
        one, other = (predict(models[bool(tune.key)], t, memory) for t in (tune, changed))
        assert np.array_equal(one.pitch.chances[:kept], other.pitch.chances[:kept])
        assert np.array_equal(one.pitch.information[:kept], other.pitch.information[:kept])
        # Even the chances of the gap after the last kept note: its rest is not yet known.
        rows = min(kept, len(tune.notes) - 1)
        assert np.array_equal(one.rhythm.chances[:rows], other.rhythm.chances[:rows])


def test_a_note_does_not_change_its_own_chances(models):
    one, other = (predict(models[True], in_notes(f"C4 E4 G4 {end}")) for end in ("C5", "F#2"))
    assert np.array_equal(one.pitch.chances, other.pitch.chances)


@pytest.mark.parametrize("memory", MEMORIES)
def test_every_outcome_has_a_chance_and_they_sum_to_one(models, memory):
    for tune in TUNES[60:]:
        found = predict(models[bool(tune.key)], tune, memory)
        for part in (found.pitch, found.rhythm):
            assert (part.chances > 0).all() and np.isfinite(part.information).all()
            assert np.allclose(part.chances.sum(axis=1), 1)
        heard = [pitch.midi for pitch in tune.pitches] if tune.key else tune.notes
        places = [found.pitch.outcomes.index(note) for note in heard]
        assert np.allclose(found.pitch.probability, found.pitch.chances[range(len(heard)), places])


def test_an_odd_gap_gets_only_a_part_of_the_chance_of_any_other(models):
    found = predict(models[True], in_notes("C4 D4", rhythm="2/7 1")).rhythm
    assert found.outcomes[-1] is None
    assert found.probability[0] == pytest.approx(found.chances[0, -1] / (2 * 3 * 7 * 8))


def test_spelling_and_transposition_change_nothing_after_the_first_note(models):
    ways = [("C4 E4 F#4 G4 E4", "C major"), ("C4 E4 Gb4 G4 E4", "C major")]
    ways += [("E5 G#5 A#5 B5 G#5", "E major")]
    first, *others = (predict(models[True], in_notes(*way)).pitch.information[1:] for way in ways)
    assert all(np.allclose(first, other, atol=1e-3) for other in others)


def test_only_the_short_term_memory_notices_a_repeat(models):
    tune = in_notes("C4 G4 E4 A4 D4 B4 F4 G4 " * 3, rhythm="1 " * 24)
    bits = {m: predict(models[True], tune, m).pitch.information[16:].mean() for m in MEMORIES}
    assert max(bits["short"], bits["both"]) < bits["long"] - 1


def test_one_tune_is_enough_to_learn_from():
    tune, other = in_notes("C4 G4 E4 A4 D4 B4 F4 G4"), in_notes("G4 F4 E4 D4 E4 F4 G4 A4")
    own, others = (predict(fit([t], shared_by=1), tune).pitch.information for t in (tune, other))
    assert own.mean() < others.mean() - 1


def test_a_feature_that_few_groups_have_gets_no_weight():
    odd = in_notes("C4 F#4 Bb4 C#4 G4")
    names = ("degree", "last degree", "degree before last", "third degree back")
    cell = np.ravel_multi_index((6 + 14, 3 + 7, 0, 0 + 7), PITCH.shape(names))

    def is_kept(groups):
        tables = fit([odd] * 3, groups).pitch.long
        return cell in next(table.cells for table in tables if table.names == names)

    assert is_kept([0, 1, 2]) and not is_kept([0, 1, 1])


def test_a_fold_is_predicted_without_its_own_tunes():
    songs = list(bagana.read(ROOT / "corpus" / "songs").tunes)[:12]
    folds = [number % 3 for number in range(12)]
    changed = [songs[0], *songs[1:3], evolve(songs[3], notes=songs[3].notes[::-1]), *songs[4:]]
    one, other = (fit_folds(tunes, folds) for tunes in (songs, changed))
    assert one[0] == other[0] and one[1] != other[1]


def test_a_model_is_the_same_when_fitted_again_pickled_or_stored(models):
    assert fit(PITCHED[:30]) == models[True]
    for tunes in (PITCHED[:30], FINGERS[:10]):
        model = bagana.train(tunes).style.model
        assert pickle.loads(pickle.dumps(model)) == model
        assert model_from_table(Entry(json.loads(json.dumps(model_to_table(model))))) == model


@pytest.mark.parametrize("damage", [lambda t: t[:-8], lambda t: "AAAA" + t, lambda t: "é"])
def test_a_damaged_table_is_refused(damage):
    table = model_to_table(bagana.train(PITCHED[:10]).style.model)
    table["pitch"]["both"]["degree"] = damage(table["pitch"]["both"]["degree"])
    with pytest.raises(InputError, match="degree is damaged"):
        model_from_table(Entry(table))


def test_an_unmet_symbol_has_a_chance_and_the_wrong_kind_is_refused(models):
    tune = typed_tune("A", {"A": 3}, notes=(1, "thumb", 2))
    found = predict(models[False], tune).pitch
    assert found.probability[1] == pytest.approx(found.chances[1, -1])
    with pytest.raises(InputError, match="style is of pitches"):
        predict(models[True], tune)
    with pytest.raises(InputError, match="style is of fingers"):
        predict(models[False], evolve(tune, key=Key.parse("C"), notes=(Degree(0),) * 3))


def test_a_large_corpus_is_fitted_on_a_sample_and_training_says_so(monkeypatch):
    monkeypatch.setattr("bagana.models.melody.fit._BATCH_NOTES", 100)
    for module in ("models.melody.fit", "api.train"):
        monkeypatch.setattr(import_module(f"bagana.{module}"), "FITTED_NOTES", 300)
    sampled = bagana.train(PITCHED[:30])
    assert any("a random 300 of" in str(notice) for notice in sampled.notices)
    monkeypatch.setattr("bagana.models.melody.fit.FITTED_NOTES", 30_000)
    assert bagana.train(PITCHED[:30]).style.model.pitch.both != sampled.style.model.pitch.both
