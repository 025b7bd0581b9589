"""The critic: what it learns, how it steers, and where its verdict shows. Tunes are synthetic."""

import json
import random
from statistics import fmean, pstdev

import numpy as np
import pytest
from attrs import evolve

import bagana
from bagana.compose.parameters import DEFAULT_PARAMETERS
from bagana.models.melody.model import Critic, Table
from bagana.models.viewpoints.definitions import PITCH
from tests.strategies import ROOT
from tests.synthetic import reels

IGNORED = evolve(DEFAULT_PARAMETERS, critic_pull=0.0, critic_lean=0.0)


@pytest.fixture(scope="module")
def style():
    return bagana.train(reels(60)).style


def deviations(result):
    return [piece.metrics.by_name()["critic"] for piece in result.pieces]


def fifths(result):
    return fmean(note.step % 7 == 4 for piece in result.pieces for note in piece.notes)


def fond_of_fifths(style, typical, spread=0.3):
    """The style with a critic whose score is a tune's share of fifths."""
    return evolve(
        style, critic=Critic((Table(("degree",), np.array([4]), np.ones(1)),), typical, spread)
    )


def test_the_figure_is_the_mean_score_in_standard_errors(style):
    tune = reels(1, seed=500)[0]
    steps = random.Random(0).choices(range(-2, 9), k=len(tune.notes))
    tune = evolve(tune, notes=tuple(map(bagana.Degree, steps)))
    share = fmean(step % 7 == 4 for step in steps)
    [found] = deviations(bagana.score(tune, style=fond_of_fifths(style, 0.4)))
    assert found == pytest.approx((share - 0.4) * len(steps) ** 0.5 / 0.3)


@pytest.mark.parametrize("seed", [0, 500], ids=["learned", "unseen"])
def test_real_tunes_of_the_style_are_typical(style, seed):
    found = deviations(bagana.score(reels(60, seed), style=style))
    assert abs(fmean(found)) < 1 and 0.3 < pstdev(found) < 1.3


def test_it_learns_what_the_composer_gets_wrong(style):
    with_it, without = (
        fmean(deviations(bagana.generate(style=each, count=40, seed=1, composer=composer)))
        for each, composer in (
            (style, DEFAULT_PARAMETERS),
            (evolve(style, rare_figures=()), IGNORED),
        )
    )
    assert without + 1 < fmean(deviations(bagana.score(reels(60), style=style)))
    assert without + 1 < with_it < 1.6


@pytest.mark.parametrize(
    "request_",
    [
        {},
        {"template": reels(1, seed=500)[0]},
        {"keep_from": reels(1, seed=500)[0], "redo": "1-16"},
        {"keep_from": reels(1, seed=500)[0], "vary": 0.5},
        {"start": "D4:1/2 E4:1/2 F#4:1 E4:2"},
    ],
    ids=["whole", "template", "redo", "vary", "opening"],
)
def test_every_request_is_pulled_to_the_typical_score_and_not_to_the_highest(style, request_):
    low, high = (
        fifths(bagana.generate(style=fond_of_fifths(style, at, 0.05), count=12, seed=1, **request_))
        for at in (0.08, 0.22)
    )
    assert low + 0.03 < high < 0.26


def test_fingers_have_a_critic_too():
    style = bagana.train(ROOT / "corpus" / "songs").style
    assert abs(fmean(deviations(bagana.generate(style=style, count=20, seed=1)))) < 1.5


def test_the_verdict_is_in_plain_words_in_the_terminal_and_on_the_page(style, run, tmp_path):
    bagana.write(fond_of_fifths(style, 0.9), tmp_path / "far.json")
    bagana.write(style, tmp_path / "style.json")
    bagana.write(bagana.score(reels(1, seed=501), style=style), tmp_path / "tune.abc")
    for name, words in (("far", "many"), ("style", "few")):
        _, out, _ = run("score", "tune.abc", "--style", f"{name}.json", "-o", f"{name}.html")
        for text in (out, (tmp_path / f"{name}.html").read_text(encoding="utf-8")):
            assert f"critic finds {words} of the signs" in " ".join(text.split())


def test_a_shared_critic_has_no_figure_that_only_one_tune_has(tmp_path):
    """Only the odd tune has a sharp fourth."""
    tunes, sharp = reels(14), bagana.Degree(3, 1)
    notes = tuple(sharp if note.step == 3 else note for note in tunes[0].notes)
    style = bagana.train([evolve(tunes[0], notes=notes), *tunes[1:]]).style

    def has_accidental(tables):
        return any(
            (np.unravel_index(table.cells, PITCH.shape(table.names))[-1] >= 7).any()
            for table in tables
            if table.names[0] == "degree"
        )

    path, companion = bagana.write(style, tmp_path / "style.json")
    assert bagana.load_style(path) == style and has_accidental(style.rare_figures)
    assert "rare figures" in json.loads(companion.read_text())
    companion.unlink()
    alone = bagana.load_style(path)
    assert alone.critic == style.critic and not has_accidental(alone.critic.tables)
    assert not alone.rare_figures and not alone.exemplars
