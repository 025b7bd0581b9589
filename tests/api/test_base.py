"""`base`: a few tunes start from a larger style. All tunes here are synthetic."""

import json
from statistics import fmean

import pytest
from attrs import evolve

import bagana
from bagana.models.style import LeakTest
from tests.strategies import ROOT
from tests.synthetic import reels

SONGS = ROOT / "corpus" / "songs"


@pytest.fixture(scope="module")
def base():
    return bagana.train(reels(80), name="Many").style


def bits(result):
    return fmean(bits for tune in result.tunes for bits in tune.pitch.information[1:])


def test_a_few_tunes_predict_their_kind_better_from_a_base(base):
    few, unseen = reels(3, seed=200), reels(20, seed=300)
    alone, started = (bagana.train(few, base=start) for start in (None, base))
    assert (alone.base, started.base) == (None, "Many")
    assert bits(bagana.predict(unseen, style=started.style)) + 0.05 < bits(
        bagana.predict(unseen, style=alone.style)
    )
    assert started.style.counts.tolist() == alone.style.counts.tolist()
    assert "critic" in bagana.generate(style=started.style, seed=1).piece.metrics.by_name()


def test_folds_start_from_it_and_tell_of_tunes_that_it_learned(base):
    few = reels(4, seed=200)
    started = bagana.predict(few, folds=2, base=base)
    assert bits(started) + 0.05 < bits(bagana.predict(few, folds=2))
    assert started.base == "Many" and not started.notices
    mixed = bagana.predict([*few, reels(1)[0]], folds=2, base=base)
    assert [tune.in_training for tune in mixed.tunes] == [False] * 4 + [True]
    assert "another base" in str(mixed.notices[0])


def test_nothing_of_the_base_s_companion_reaches_the_new_style(base):
    tunes = reels(12, seed=200)
    whole, shared = (bagana.train(tunes, base=start).style for start in (base, base.shareable()))
    assert whole == shared and whole.is_shareable


def test_a_base_that_failed_its_test_for_leaks_lends_only_its_substitute(base):
    tunes, substitute = reels(12, seed=200), bagana.train(reels(20)).style.shareable()
    failed = evolve(base, leak_test=LeakTest.FAILED, substitute=substitute)
    started, wanted = (bagana.train(tunes, base=start).style for start in (failed, substitute))
    assert started.model == wanted.model


def test_a_base_makes_no_few_tunes_shareable(base):
    assert not bagana.train(reels(5, seed=200), base=base).style.is_shareable


def test_a_base_that_does_not_suit_is_refused_with_the_cause(base):
    few, fingers = reels(3, seed=200), bagana.train(SONGS).style
    for tunes, start, cause in (
        (few, "bagana", "knows only which note follows which"),
        (few, fingers, "is of fingers or other symbols, and these tunes are of pitches"),
        (SONGS, base, "is of pitches, and these tunes are of fingers"),
        (few, bagana.train(reels(4)).style, "could give its tunes away"),
    ):
        with pytest.raises(bagana.InputError, match=cause):
            bagana.train(tunes, base=start)
    with pytest.raises(bagana.InputError, match="Give folds too"):
        bagana.predict(few, base=base)


def test_the_command_names_its_base_keeps_its_credit_and_never_replaces_it(base, run, tmp_path):
    bagana.write(evolve(base, credit="From the club's book"), tmp_path / "base.json")
    bagana.write(bagana.score(reels(12, seed=200), style=base), tmp_path / "few.abc")
    status, out, _ = run("train", "few.abc", "--base", "base.json", "-o", "mine.json")
    assert not status and "Many" in out
    assert json.loads((tmp_path / "mine.json").read_text())["credit"] == "From the club's book"
    saved = (tmp_path / "base.json").read_bytes()
    assert run("train", "few.abc", "--base", "base.json", "-o", "base.json", "--force")[0]
    assert (tmp_path / "base.json").read_bytes() == saved
