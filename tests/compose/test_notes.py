"""The composer: what it learns, the terms that it keeps, and its rhythms."""

import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from math import sqrt
from statistics import fmean, median

import numpy as np
import pytest
from attrs import evolve

import bagana
from bagana.compose.notes import Composer
from bagana.compose.parameters import DEFAULT_PARAMETERS, UNBIASED
from bagana.compose.rhythm import draw_bars
from bagana.compose.whole import draw_template
from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.music.bars import bars_of
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.core.music.rhythm import Metre, barred
from bagana.core.problem.objective import Objective
from bagana.core.problem.propagation import reachable
from bagana.core.problem.terms import Factor
from bagana.core.tunes.splicing import with_timings
from bagana.core.tunes.template import Pin, Template
from bagana.core.tunes.to_template import template_of
from bagana.core.tunes.tune import Tune
from bagana.formats.stored.style_file import style_from_text, style_text
from bagana.pieces.specification import Constraints, Specification
from bagana.pieces.to_problem import build_problem
from bagana.runs.retry import RETRIES
from tests.random_tunes import random_tune, typed_tune
from tests.strategies import ROOT

JIG, KEY = Metre(6, 8), Key.parse("G")
FIGURES = [[Fraction(1, 2)] * 3] * 3 + [[Fraction(1), Fraction(1, 2)]]


def rule_tune(seed):
    """Each bar starts on a note of the tonic chord and goes on by step. Bars 5-6 repeat 1-2."""
    draw = random.Random(seed)

    def bar():
        lengths = draw.choice(FIGURES) + draw.choice(FIGURES)
        steps = [draw.choice([0, 2, 4, 7])]
        for _ in lengths[1:]:
            steps.append(steps[-1] + draw.choice([s for s in (-1, 1) if -1 <= steps[-1] + s <= 8]))
        return list(zip(steps, lengths, strict=True))

    call = bar() + bar()
    steps, lengths = zip(*call, *bar(), *bar(), *call, *bar(), (0, JIG.bar), strict=True)
    form = Form.parse("||: A :||", {"A": len(steps)})
    return Tune("Synthetic", form, tuple(map(Degree, steps)), barred(lengths, JIG), KEY)


@pytest.fixture(scope="module")
def style():
    """As it is shared: with no companion."""
    return style_from_text(style_text(bagana.train([rule_tune(s) for s in range(60)]).style))


def draws(style, template, count, bias=(), plain=False, **constraints):
    spec = Specification(style, template, Objective.parse("TY"), Constraints(**constraints))
    problem = build_problem(spec)
    composer = Composer.of(
        evolve(problem, base=(*problem.base, *bias)),
        spec,
        UNBIASED if plain else DEFAULT_PARAMETERS,
    )
    values = (RETRIES.notes(composer, [(seed,)]) for seed in range(count))
    rows = [problem.symbols(row)[problem.written] for row in values]
    return [[style.alphabet[place] for place in row] for row in rows]


def test_whole_tunes_follow_the_corpus_and_close_on_the_tonic(style):
    tunes = [piece.tune for piece in bagana.generate(style=style, count=12, seed=1).pieces]
    pairs = [pair for t in tunes for pair in zip(t.rhythm[1:], pairwise(t.notes), strict=True)]
    assert fmean(b.step % 7 in (0, 2, 4) for at, (_, b) in pairs if not at.position) > 0.9
    assert fmean(abs(a.step - b.step) == 1 for at, (a, b) in pairs if at.position) > 0.9
    assert all(tune.notes[-1].step % 7 == 0 and tune.rhythm[-1].duration >= 1 for tune in tunes)
    assert median(tune.rhythm[-1].duration for tune in tunes) == JIG.bar
    lengths = Counter(timing.duration for tune in tunes for timing in tune.rhythm[:-1])
    assert lengths.keys() == {Fraction(1, 2), 1} and len({tune.rhythm for tune in tunes}) > 9
    barred_tunes = [
        [t.notes[b.notes.start : b.notes.stop] for b in bars_of(t.rhythm)] for t in tunes
    ]
    assert {len(bars) for bars in barred_tunes} == {8}
    assert fmean(bars[4:6] == bars[:2] for bars in barred_tunes) > 0.6


def test_a_piece_follows_its_templates_outline_but_not_its_notes(style):
    steps = [0, 1, 0, -1, 0, 1, 2, 1, 0, 1, 0, 1, 7, 8, 7, 6, 7, 6, 7, 6, 5, 6, 7, 7]
    rhythm = barred([Fraction(1, 2)] * 24, JIG)
    template = Template("T", Form.through_composed(24), rhythm, melody=tuple(map(Degree, steps)))
    found = np.array([[note.step for note in notes] for notes in draws(style, template, 20)])
    assert found[:, 12:].mean() > found[:, :12].mean() + 2
    assert (found[:, -1] == 7).mean() > 0.7
    other = evolve(template, melody=tuple(map(Degree, [*steps[10::-1], *steps[11:]])))
    assert draws(style, other, 5) == draws(style, template, 5) and other != template


def test_a_rhythm_is_drawn_at_its_plans_pace(style):
    def counts(pace):
        tallies = (
            tally._replace(counts=(((pace,), 60),)) if tally.choice == "pace" else tally
            for tally in style.forms.tables
        )
        paced = evolve(style, forms=evolve(style.forms, tables=tuple(tallies)))
        return [len(draw_template(paced, (seed,)).rhythm) for seed in range(20)]

    assert fmean(counts(8)) + 3 < fmean(counts(10))  # 4 and 5.7 notes a bar.


def test_a_drawn_note_joins_the_pinned_notes_on_both_sides(style):
    rhythm, pins = barred([Fraction(1, 2)] * 12, JIG), (Pin(2, Degree(2)), Pin(4, Degree(4)))
    template = Template("T", Form.through_composed(12), rhythm, pins=pins)
    assert Counter(notes[3] for notes in draws(style, template, 30))[Degree(3)] > 25


def test_a_limit_on_leaps_sets_out_in_time_for_a_distant_pin(style):
    pins = (Pin(0, Degree(-1)), Pin(9, Degree(8)))
    template = Template("T", Form.through_composed(10), key=KEY, pins=pins)
    spec = Specification(style, template, Objective.parse("TY"), Constraints(max_leap=2))
    assert (reachable(build_problem(spec)).sum(axis=1) == 1).all()
    for notes in draws(style, template, 3, max_leap=2):
        assert [note.step for note in notes] == list(range(-1, 9))


def test_draws_keep_forbidden_words_and_the_range_without_the_search(style):
    template = evolve(template_of(rule_tune(99)), melody=None)
    words = ((Degree(2), Degree(3)), tuple(map(Degree, (4, 5, 4, 5, 4, 5, 4))))
    for notes in draws(style, template, 10, forbidden=words, highest=Pitch.parse("E5")):
        text = " ".join(map(str, notes))
        assert "3 4" not in text and "5 6 5 6 5 6 5" not in text
        assert max(note.step for note in notes) <= 5


def test_a_bias_of_one_bit_halves_a_notes_odds(style):
    template, tonic = Template("T", Form.through_composed(1)), style.places[Degree(0)]
    bias = Factor("bias", [[0]], [1], [np.arange(len(style.alphabet)) == tonic], [0])
    shares = [
        fmean(notes == [Degree(0)] for notes in draws(style, template, 500, terms, plain=True))
        for terms in ((), (bias,))
    ]
    free, biased = (share / (1 - share) for share in shares)
    assert 0.35 < biased / free < 0.7


@pytest.mark.parametrize("seed", range(12))
def test_ty_is_its_plain_definition_in_the_scorer_and_in_the_problem(style, seed):
    draw, form = random.Random(seed), random_tune(seed).form
    wide = style.including([Degree(3, 1)])
    notes = draw.choices(wide.alphabet[:: draw.choice([1, 2])], k=form.written_count)
    spec = Specification(wide, Template("T", form), Objective.parse("TY"))

    def mean(order, trait):
        values = [trait(*(notes[i] for i in window)) for window in form.expansion(order)]
        return fmean(values) if values else None

    means = (
        mean(1, lambda a, b: min(abs(a.step - b.step), 7)),
        mean(2, lambda a, b, c: (b.step - a.step) * (c.step - b.step) > 0),
        mean(0, lambda a: a.alter != 0),
        mean(1, lambda a, b: -np.log2(wide.transitions[wide.places[a], wide.places[b]])),
    )
    ranges = (*style.model.ranges, (0.7 * style.mean_xe, 1.3 * style.mean_xe))
    wanted = sum(
        max(max(low - value, value - high) / spread - 1.5 / sqrt(form.free_count), 0)
        for value, (low, high), spread in zip(means, ranges, (1, 0.5, 0.2, 1.5), strict=True)
        if value is not None
    )
    assert bagana.Piece(spec, tuple(notes)).metrics.by_name()["TY"] == pytest.approx(wanted)
    values = np.array([wide.places[note] for note in notes])
    assert build_problem(spec).cost(values)[-1] == pytest.approx(wanted)


@pytest.mark.parametrize("seed", range(25))
def test_redrawn_bars_take_as_long_as_before_in_any_tune(style, seed):
    tune, draw = random_tune(seed), random.Random(seed)
    template, bars = template_of(tune), [bar for bar in bars_of(tune.rhythm) if bar.notes]
    chosen = draw.sample(bars, min(3, len(bars)))
    drawn = draw_bars(style.model, template, chosen, (seed,))
    for bar in chosen:
        new, old = drawn[bar.number], tune.rhythm[bar.notes.start : bar.notes.stop]
        spans = [sum(t.rest_before + t.duration + t.rest_after for t in row) for row in (new, old)]
        assert spans[0] == spans[1] and all(timing.duration > 0 for timing in new)
    runs = {bar.notes: drawn[bar.number] for bar in chosen}
    assert with_timings(template, runs).form.pattern.route == tune.form.pattern.route


@pytest.mark.parametrize(
    "rhythm", ["1/2 | 1 1/2 3/2", "r1/2 1 1/2 r1 | 3 | 2", "1/5 2/5 1/7 1", "3 | 9 9 r3 12"]
)
def test_any_opening_leads_a_rhythm_that_fills_its_bars(style, rhythm):
    opening = typed_tune("A", {"A": 4}, rhythm, "D5 C5 B4 G4", "G", "6/8")
    for seed in range(4):
        template = draw_template(style, (seed,), opening=opening)
        assert template.rhythm[:4] == opening.rhythm and len(template.rhythm) > 4
        assert tuple(pin.symbol for pin in template.pins) == opening.notes
        for one, other in pairwise(template.rhythm):
            assert (one.position + one.duration + one.rest_after) % JIG.bar == other.position


def test_an_opening_that_leaves_nothing_to_compose_is_refused(style):
    with pytest.raises(InputError, match="leaves none"):
        draw_template(style, (0,), form="A", bars=4, opening=rule_tune(0))


@pytest.mark.parametrize("count", [1, 5])
def test_a_few_finger_songs_give_whole_tunes(count):
    style = bagana.train(bagana.read(ROOT / "corpus" / "songs").tunes[:count]).style
    pieces = bagana.generate(style=style, count=3, seed=0).pieces
    assert len({piece.notes for piece in pieces}) == 3
    assert all(len(set(piece.notes)) > 2 and piece.metrics.unwords == 0 for piece in pieces)
