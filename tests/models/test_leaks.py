"""A style is tested against its own tunes before it is shared. The attack only composes."""

import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve

import bagana
from bagana.models.leaks import leaks_of
from tests.synthetic import reels
from verification.correctness.style_variants import composed, share_composed, untested, varied

RELEASED = Path(__file__).parents[1] / "released"
SECRET, *OTHERS = reels(13)


def recovered(style):
    return share_composed(SECRET, composed(style, SECRET, {4.0: 40}))


@pytest.fixture(scope="module")
def variants():
    return varied(10, 0.3, SECRET, bagana.train(OTHERS).style)


@pytest.fixture(scope="module")
def thinned(variants):
    return bagana.train(variants, SECRET, OTHERS)


def saved(style, folder):
    """The style as it opens with its companion, and its file once that is gone."""
    path, companion = bagana.write(style, folder / "style.json", force=True)
    whole = bagana.load_style(path)
    companion.unlink()
    return whole, path


def as_version_2(style, folder):
    """The files as 0.2.0 saved them: untested, and without the melodies' modes."""
    passed = evolve(style, leak_test=untested(style).leak_test, substitute=None)
    for path in bagana.write(passed, folder / "old.json"):
        document = json.loads(path.read_text()) | {"version": 2}
        document.get("melodies", {}).pop("modes", None)
        document.get("template", {}).update(version=2)
        path.write_text(json.dumps(document))
    return folder / "old.json"


def test_a_tune_among_variants_and_eight_others_is_not_shared(variants, tmp_path):
    training = bagana.train(variants, SECRET, OTHERS[:8])
    assert training.distinct >= 10 and recovered(untested(training.style)) >= 0.4
    assert SECRET.title in training.given_away and not training.to_json()["shareable"]
    assert "cannot be shared" in training.notices[-1].why
    whole, path = saved(training.style, tmp_path)
    assert (whole, whole.digest) == (training.style, training.style.digest)
    assert json.loads(path.read_text()).keys() == {"format", "version", "name", "in_companion"}
    assert not training.style.shareable().model and not whole.shareable().counts.any()


def test_with_enough_other_tunes_the_file_holds_a_style_of_those(thinned, variants, tmp_path):
    style = thinned.style
    assert set(thinned.withheld) == {tune.title for tune in variants}
    assert variants[0].title in thinned.notices[-1].why and thinned.to_json()["shareable"]
    whole, path = saved(style, tmp_path)
    alone = bagana.load_style(path)
    assert (alone, alone.digest) == (style.shareable(), style.shareable().digest)
    assert alone.model == bagana.train(SECRET, OTHERS).style.model
    assert recovered(alone) < 0.3 < recovered(untested(style))
    assert (whole, whole.digest, whole.shareable()) == (style, style.digest, alone)
    assert whole.model == untested(style).model and whole.digest != alone.digest


def test_a_pickled_piece_has_only_the_counts_that_are_shared(thinned):
    piece = bagana.generate(style=thinned.style, seed=1).piece
    again = pickle.loads(pickle.dumps(piece))
    assert again == piece
    assert again.spec.style.counts.sum() == thinned.style.shareable().counts.sum()


def test_the_file_s_settings_and_the_seal_hold_with_a_substitute(thinned, tmp_path):
    path, _ = bagana.write(thinned, tmp_path / "style.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"name": "Mine", "max_copy": 20}))
    style = bagana.load_style(path)
    assert (style.name, style.max_copy, style.model) == ("Mine", 20, thinned.style.model)
    bagana.write(bagana.train(OTHERS).style.shareable(), path, force=True)
    with pytest.raises(bagana.InputError, match="another training"):
        bagana.load_style(path)


def test_unrelated_tunes_are_shared_whole():
    training = bagana.train(SECRET, OTHERS)
    assert not training.given_away and not training.notices
    assert training.style.shareable().model == training.style.model


def test_a_chain_that_spells_out_a_tune_is_not_shared():
    """Each variant has most of the tune's transitions, which are those of no other tune."""
    draw, letters = random.Random(0), list("abcdefghijklmnopqrstuvwx")

    def tune(notes):
        return evolve(bagana.score("2 " * len(notes)).piece.tune, notes=tuple(notes), tuning=None)

    versions = [letters[i:] + letters[:i] for i in (0, 8, 16, 12)]
    others = [draw.choices("ABCDE", k=30) for _ in range(12)]
    style = bagana.train(list(map(tune, versions + others))).style
    step = style.places["a"], style.places["b"]
    assert untested(style).counts[step] == 4 and style.shareable().counts[step] == 0
    # With no rhythm to set a melody to, only the chain is tested.
    leaks = leaks_of(untested(style), style.corpus, np.ones(16, bool), range(16), lambda _: ())
    assert {leak.tune for leak in leaks} == {0, 1, 2, 3}


def test_a_version_2_style_is_tested_when_it_is_saved_again(thinned, tmp_path):
    old = bagana.load_style(as_version_2(thinned.style, tmp_path))
    assert old == thinned.style
    for style in (old, old.shareable()):
        whole, path = saved(style, tmp_path)
        assert (whole, whole.digest) == (style, style.digest)
        assert "model" not in json.loads(path.read_text())


def test_a_version_2_style_is_tried_in_the_rhythms_that_it_draws(thinned, tmp_path, monkeypatch):
    monkeypatch.setattr("bagana.compose.old_styles.has_large_family", lambda *_: False)
    style = evolve(thinned.style, template=thinned.style.plain_template)
    _, path = saved(bagana.load_style(as_version_2(style, tmp_path)), tmp_path)
    assert "model" not in json.loads(path.read_text())


def test_a_version_2_style_that_passes_stays_shareable(tmp_path):
    old = bagana.load_style(RELEASED / "style-2.json")
    whole, path = saved(old, tmp_path)
    assert whole == old and bagana.load_style(path).model == old.model


def test_train_says_which_tunes_are_our_own(tmp_path):
    pieces = bagana.generate(style=bagana.train(OTHERS).style, count=2, seed=1).pieces
    for given in (pieces, [piece.tune for piece in pieces]):
        training = bagana.train(OTHERS, given)
        assert training.to_json()["generated"] == 2
        assert "itself composed or reworked 2: “Generated piece 1” and" in training.notices[0].why
