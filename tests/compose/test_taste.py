"""Endings, scales, bars and answers come from the corpus. Its tunes here are synthetic."""

import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from statistics import fmean

import pytest
from attrs import evolve

import bagana
from bagana import Degree, Form, Key, Tune
from bagana.core.music.bars import bars_of
from bagana.core.music.rhythm import Metre, barred
from bagana.core.tunes.chords import chords_at_notes
from tests.synthetic import reels

PENTATONIC = [-3, -2, 0, 1, 2, 4, 5, 7, 8]
BARS = [[1, 1], [Fraction(1, 2)] * 4, [1, Fraction(1, 2), Fraction(1, 2)]]


def song(seed, final):
    """Eight bars that wander on five notes, and end on the step `final`."""
    draw = random.Random(seed)
    lengths = [Fraction(length) for _ in range(7) for length in draw.choice(BARS)] + [Fraction(2)]
    places = [PENTATONIC.index(final)]
    for _ in lengths[1:]:
        moves = (places[-1] + move for move in (-2, -1, -1, 1, 1, 2))
        places.append(draw.choice([place for place in moves if 0 <= place < len(PENTATONIC)]))
    notes = tuple(Degree(PENTATONIC[place]) for place in reversed(places))
    rhythm = barred(lengths, Metre(2, 4))
    return Tune(f"Song {seed}", Form.through_composed(len(notes)), notes, rhythm, Key.parse("G"))


def composed(style, count=60, **options):
    return [p.tune for p in bagana.generate(style=style, count=count, seed=1, **options).pieces]


def in_bars(tune):
    return [tune.notes[bar.notes.start : bar.notes.stop] for bar in bars_of(tune.rhythm)]


@pytest.fixture(scope="module")
def songs():
    """Three in five end on the fifth below and the rest on the second, but two on the sixth."""
    finals = [-3] * 24 + [1] * 14 + [5] * 2
    return bagana.train([song(seed, final) for seed, final in enumerate(finals)]).style


@pytest.mark.parametrize("is_shared", [False, True])
def test_tunes_end_where_the_corpus_does_and_keep_to_its_five_notes(songs, is_shared):
    tunes = composed(songs.shareable() if is_shared else songs)
    finals = Counter(tune.notes[-1].step % 7 for tune in tunes)
    assert finals[0] <= 2 and 25 < finals[4] < 48 and 10 < finals[1] < 35
    assert {note.step % 7 for tune in tunes for note in tune.notes} == {0, 1, 2, 4, 5}


def test_a_rare_ending_is_kept_by_the_companion_alone(songs):
    def on_the_sixth(style):
        return sum(tune.notes[-1].step % 7 == 5 for tune in composed(style, 200))

    assert 3 <= on_the_sixth(songs) <= 22
    assert on_the_sixth(songs.shareable()) == 0


def test_a_few_tunes_with_a_fourth_and_a_seventh_do_not_spread_them_to_the_rest():
    others = [evolve(tune, key=Key.parse("G")) for tune in reels(8)]
    style = bagana.train([*(song(seed, -3) for seed in range(32)), *others]).style
    scales = [{note.step % 7 for note in tune.notes} for tune in composed(style, 100)]
    assert 0.68 < fmean(scale <= {0, 1, 2, 4, 5} for scale in scales) < 0.92


@pytest.mark.parametrize("shares_its_close", [False, True])
def test_parts_share_their_close_if_the_corpus_s_do(shares_its_close):
    def closed_alike(tune):
        bars = in_bars(tune)
        last = len(tune.notes) - len(bars[-1])
        return evolve(tune, notes=tune.notes[:last] + bars[7])

    corpus = [closed_alike(tune) if shares_its_close else tune for tune in reels(40)]
    real, ours = (
        fmean(bars[7] == bars[15] for bars in map(in_bars, tunes))
        for tunes in (corpus, composed(bagana.train(corpus).style))
    )
    assert (real == 1) == shares_its_close and ours == pytest.approx(real, abs=0.25)


def test_a_bar_in_another_metre_comes_where_the_corpus_has_it_unless_a_metre_is_asked():
    def with_long_bar(tune):
        bars = bars_of(tune.rhythm)
        rhythm, long = list(tune.rhythm), bars[3].notes
        for note in long:
            rhythm[note] = evolve(rhythm[note], metre=Metre(3, 4))
        rhythm[long[-1]] = evolve(rhythm[long[-1]], duration=rhythm[long[-1]].duration + 1)
        return evolve(tune, rhythm=tuple(rhythm))

    def metres(tunes):
        return {tuple(str(t.rhythm[b.notes[0]].metre) for b in bars_of(t.rhythm)) for t in tunes}

    corpus = [with_long_bar(song(seed, -3)) for seed in range(15)]
    style = bagana.train(corpus).style
    assert metres(composed(style, 10)) == {("2/4",) * 3 + ("3/4",) + ("2/4",) * 4}
    assert {metre for row in metres(composed(style, 10, metre="2/4")) for metre in row} == {"2/4"}


@pytest.mark.parametrize("last", ["G", "D7", "Am", "C"])
def test_the_last_note_is_in_the_last_chord(songs, last):
    for tune in composed(songs, 10, chords=f"G | C | Em | {last}", key="G"):
        chord = chords_at_notes(tune.chords, tune.form)[-1]
        assert str(chord) == last and tune.pitches[-1].midi % 12 in chord.pitch_classes


def test_a_melody_over_its_own_chords_moves_by_step_as_often_as_the_corpus():
    def steps(tunes):
        return fmean(abs(a.step - b.step) == 1 for t in tunes for a, b in pairwise(t.notes))

    corpus = [bagana.score(song(seed, 0), chords="auto").piece.tune for seed in range(90)]
    style, unseen = bagana.train(corpus[:60]).style, corpus[60:]
    assert steps(composed(style, 2, template=unseen)) == pytest.approx(steps(unseen), abs=0.09)
