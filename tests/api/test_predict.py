"""`bagana.predict` and `bagana predict`."""

import csv
import json
import math
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve
from typer.testing import CliRunner

import bagana
from bagana.cli.main import app

ROOT = Path(__file__).parents[2]
SONGS, BOOK = ROOT / "corpus" / "songs", ROOT / "tests" / "released" / "tunes.abc"
PICKUP = "X:1\nT:=Pickup\nM:3/4\nL:1/4\nK:G\nD | G z B | ^c2- c/d/ | G3 |]\n"


@pytest.fixture(scope="module")
def tunes():
    return bagana.read(BOOK).tunes[:16]


@pytest.fixture(scope="module")
def style(tunes):
    return bagana.train(tunes[:12]).style


def opening(tune, notes):
    form = bagana.Form.through_composed(notes)
    return evolve(tune, form=form, notes=tune.notes[:notes], rhythm=tune.rhythm[:notes])


@pytest.mark.parametrize("memory", ["long", "short", "both"])
def test_no_later_note_changes_an_earlier_figure(style, tunes, memory):
    draw = random.Random(0)
    for tune in tunes[12:]:
        cut = draw.randrange(2, len(tune.notes) - 1)
        later = tuple(bagana.Degree(draw.randrange(-9, 16)) for _ in tune.notes[cut:])
        changed = evolve(tune, notes=tune.notes[:cut] + later)
        whole, *others = bagana.predict(
            tune, changed, opening(tune, cut), style=style, memory=memory
        ).tunes
        for other in others:
            for kind in ("pitch", "rhythm"):
                ours, theirs = getattr(whole, kind), getattr(other, kind)
                np.testing.assert_array_equal(ours.information[:cut], theirs.information[:cut])
                np.testing.assert_array_equal(ours.entropy[:cut], theirs.entropy[:cut])
        # The first changed pitch has the same distribution, whatever comes of it.
        assert whole.pitch.entropy[cut] == others[0].pitch.entropy[cut]
        assert (whole.pitch.information[cut:] != others[0].pitch.information[cut:]).any()


def test_the_figures_are_those_of_the_whole_distributions(style, tunes):
    result = bagana.predict(tunes[14], style=style)
    [found] = pickle.loads(pickle.dumps(result)).tunes
    pitch, rhythm = found.pitch_distribution(), found.rhythm_distribution()
    assert pitch.chances.sum(axis=1) == pytest.approx(1) and (pitch.chances > 0).all()
    assert rhythm.chances.sum(axis=1) == pytest.approx(1)
    heard = [
        row[pitch.outcomes.index(p.midi)]
        for row, p in zip(pitch.chances, tunes[14].pitches, strict=True)
    ]
    table = result.table()
    assert table["probability"] == pytest.approx(heard)
    assert table["entropy"] == pytest.approx(-(pitch.chances * np.log2(pitch.chances)).sum(axis=1))
    assert found.bits == pytest.approx(-np.log2(heard[1:]).mean())


def test_only_the_short_memory_gains_from_a_repeat(style, tunes):
    tune = opening(tunes[12], len(tunes[12].form.blocks[0][0]))
    size = len(tune.notes)
    form = bagana.Form.through_composed(2 * size)
    twice = evolve(tune, form=form, notes=tune.notes * 2, rhythm=tune.rhythm * 2)
    gains = {}
    for memory in ("long", "short"):
        bits = bagana.predict(twice, style=style, memory=memory).tunes[0].pitch.information
        gains[memory] = bits[4:size].mean() - bits[size + 4 :].mean()
    assert gains["short"] > 0.5 > abs(gains["long"])


def test_the_built_in_style_gives_the_paper_s_own_chances(tmp_path):
    (tmp_path / "song.txt").write_text("4 2 3 1\n")
    result = bagana.predict(tmp_path / "song.txt")
    table = result.table()
    assert table["probability"][1:] == pytest.approx([0.502, 0.263, 0.694], abs=1e-3)
    assert (table["pitch"], table["name"]) == ([45, 36, 38, 41], ["4", "2", "3", "1"])
    assert table["rhythm_information"] == [None] * 4
    assert "which note tends to follow which" in result.notices[0].why


def test_learned_tunes_and_their_variants_are_marked(style, tunes):
    moved = evolve(tunes[0], key=bagana.Key.parse("Eb3"))
    variant = evolve(tunes[1], notes=(bagana.Degree(9), *tunes[1].notes[1:]))
    found = bagana.predict(moved, variant, tunes[12], style=style).tunes
    assert [(each.in_training, each.variant_of) for each in found] == [
        (True, None),
        (False, "Synthetic tune 2"),
        (False, None),
    ]
    alone = bagana.predict(moved, style=style.shareable())
    assert alone.tunes[0].in_training is None and "cannot be marked" in alone.notices[0].why
    assert alone.tunes[0].pitch == found[0].pitch


def test_folds_keep_variants_together_and_follow_the_seed(tunes):
    variant = evolve(tunes[0], notes=(bagana.Degree(9), *tunes[0].notes[1:]))
    results = [bagana.predict(tunes, tunes[0], variant, folds=3, seed=s) for s in (0, 0, 1)]
    folds = [[each.fold for each in result.tunes] for result in results]
    assert results[0].to_json() == results[1].to_json() and folds[0] != folds[2]
    [picked] = bagana.predict(tunes, tunes[0], variant, folds=3, tune="tune 5").tunes
    assert picked == results[0].tunes[4]
    for dealt in folds:
        assert dealt[0] == dealt[-2] == dealt[-1]
        assert np.bincount(dealt).tolist() == [0, 6, 6, 6]


def test_a_fold_s_model_knows_nothing_of_its_own_tunes():
    def cycle(order, count):
        notes = tuple(random.Random(count).choices("xyz", k=40)) + tuple(order) * 8
        return bagana.Tune("", bagana.Form.through_composed(64), notes, rhythm)

    rhythm = bagana.Template("", bagana.Form.through_composed(64)).rhythm
    takes = [cycle("abc", 0)] * 3
    others = [cycle("cba", n) for n in range(1, 5)]
    held_out = bagana.predict(takes, others, folds=2, memory="long").tunes[0]
    learned = bagana.predict(takes[0], style=bagana.train(takes), memory="long").tunes[0]
    assert held_out.pitch.information[-12:].mean() > 1 + learned.pitch.information[-12:].mean()


def test_several_styles_tell_whose_tune_it_is(style, tunes):
    def leaping(tune):
        return evolve(tune, notes=tuple(bagana.Degree(2 * note.step) for note in tune.notes))

    styles = [evolve(style, name="steps"), bagana.train(map(leaping, tunes[:12]), name="leaps")]
    found = bagana.predict(tunes[12], leaping(tunes[12]), style=styles).to_json()["tunes"]
    assert [(each["style"], each["best_style"]) for each in found] == [
        ("steps", "steps"),
        ("leaps", "steps"),
        ("steps", "leaps"),
        ("leaps", "leaps"),
    ]


def test_the_command_writes_a_row_for_each_note(style, tmp_path):
    (tmp_path / "tune.abc").write_text(PICKUP)
    bagana.write(style, tmp_path / "walks.json")
    options = ["--style", tmp_path / "walks.json", "-o", tmp_path / "notes.csv", "--json"]
    run = CliRunner().invoke(app, ["predict", *map(str, (tmp_path / "tune.abc", *options))])
    [tune] = json.loads(run.stdout)["tunes"]
    rows = list(csv.DictReader((tmp_path / "notes.csv").read_text().splitlines()))
    assert (tune["style"], tune["pitches"]) == ("walks", [62, 67, 71, 73, 74, 67])
    assert [(r["bar"], r["onset"], r["length"], r["name"]) for r in rows] == [
        ("0", "2.0", "1.0", "D4"),
        ("1", "3.0", "1.0", "G4"),
        ("1", "5.0", "1.0", "B4"),
        ("2", "6.0", "2.5", "C#5"),
        ("2", "8.5", "0.5", "D5"),
        ("3", "9.0", "3.0", "G4"),
    ]
    assert [float(r["information"]) for r in rows] == tune["information"]
    assert tune["rhythm_information"][0] is None and rows[0]["rhythm_information"] == ""
    assert all(map(math.isfinite, tune["rhythm_information"][1:]))
    assert rows[0]["title"] == "'=Pickup"


def test_a_guessed_key_is_reported_unless_it_is_given(style, tmp_path):
    (tmp_path / "tune.txt").write_text("A4:1 C5:1 E5:1 D5:1 B4:1 G#4:1 A4:2\n")
    assert "A minor" in bagana.predict(tmp_path, style=style).guessed[0].why
    given = bagana.predict(tmp_path, style=style, read_key="C major")
    assert (given.guessed, given.to_json()["tunes"][0]["key"]) == ((), "C major")


def test_tunes_of_another_kind_are_left_out_with_the_reason(style, tunes):
    result = bagana.predict(tunes[0], SONGS, style=style)
    assert (len(result.tunes), len(result.skipped)) == (1, 37)
    assert "which has pitches" in result.skipped[0].why


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (BOOK, {}, "built-in style is of bagana fingers"),
        (SONGS, {"memory": "short"}, "no short-term memory"),
        (SONGS, {"memory": "medium"}, "long, short, both"),
        (SONGS, {"folds": 1}, "2 folds or more"),
        (SONGS, {"folds": 38}, "there are 37"),
        (SONGS, {"folds": 2, "seed": -1}, "0 or more"),
        (SONGS, {"folds": 2, "style": "bagana"}, "not both"),
        ([], {"folds": 2}, "no tunes"),
    ],
)
def test_bad_input_gets_a_message(source, options, message):
    with pytest.raises(bagana.InputError, match=message):
        bagana.predict(source, **options)
