"""Phrases, against the lines of Essen songs that nothing was fitted to, and against brute force."""

import json
from itertools import combinations, islice, pairwise

import numpy as np
import pytest
from attrs import evolve

import bagana
from bagana.core.song.phrase_cues import MOST_NOTES
from bagana.core.song.phrases import likeliest_starts
from bagana.core.song.singing import BREATH, phrases_of
from bagana.core.tunes.marks import NoteMark
from tests.verses import song
from verification.quality.phrases import songs


def test_most_lines_of_real_songs_are_found():
    pairs = [({*phrases_of(tune)[1:]}, {*true[1:]}) for tune, true in islice(songs("kinder0"), 100)]
    right = sum(len(found & true) for found, true in pairs)
    assert 2 * right / sum(len(found) + len(true) for found, true in pairs) > 0.76


@pytest.mark.parametrize("seed", range(5))
def test_the_division_is_the_best_of_all(seed):
    scores = np.random.default_rng(seed).normal(size=(9, MOST_NOTES))
    every = [(0, *cuts) for count in range(9) for cuts in combinations(range(1, 9), count)]
    best = max(every, key=lambda s: sum(scores[a, b - a - 1] for a, b in pairwise((*s, 9))))
    assert likeliest_starts(scores) == best


def test_a_breath_mark_ends_a_phrase_and_no_phrase_starts_within_a_word():
    tune = song(1)
    second = phrases_of(tune)[1]
    assert 3 in phrases_of(evolve(tune, marks=(NoteMark(2, BREATH),)))
    verse = tuple("la-" if note == second - 1 else "la" for note in range(len(tune.notes)))
    assert second not in phrases_of(evolve(tune, words=(verse,)))


def test_inspect_gives_them(run):
    tune = song(2)
    bagana.write(tune, "song.abc")
    after_long = [0, *(i for i, timing in enumerate(tune.rhythm[:-1], 1) if timing.duration == 2)]
    assert json.loads(run("inspect", "song.abc", "--json")[1])["tunes"][0]["phrases"] == after_long
    assert f"note {after_long[1] + 1} (bar 3)" in run("inspect", "song.abc")[1]


@pytest.mark.parametrize("notes", ["4", "4 2", "4 2 3 1 5 " * 30])
def test_any_tune_has_a_first_phrase(notes):
    assert phrases_of(bagana.score(notes).piece.tune)[0] == 0
