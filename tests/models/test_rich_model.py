"""The rich model and the objective TY, on synthetic tunes whose rules are known."""

import json
import math
import random
from fractions import Fraction
from itertools import pairwise, product
from statistics import mean

import numpy as np
import pytest
from attrs import evolve

import bagana
from bagana.core.context import contexts
from bagana.core.music.form import Form
from bagana.core.music.pitch import Degree, Key
from bagana.core.music.rhythm import Metre, barred, parse_rhythm
from bagana.core.music.template import Template
from bagana.core.music.tune import Tune
from bagana.core.problem.building import build_problem, build_sampling_problem
from bagana.formats.style_file import style_from_text, style_text
from tests.random_tunes import random_tune

KEY = Key.parse("G")


def tune_of(steps, pattern="A", lengths=None, metre="4/4"):
    form = Form.parse(pattern, lengths or {"A": len(steps)})
    rhythm = barred([Fraction(1, 2)] * len(steps), Metre.parse(metre))
    return Tune("Synthetic", form, tuple(map(Degree, steps)), rhythm, KEY)


def rule_tune(seed, notes=64):
    """Every bar starts on a chord tone. Other notes go on by step, and mostly the same way."""
    draw, steps, heading = random.Random(seed), [], 1
    for note in range(notes - 1):
        if note % 8 == 0:
            steps.append(draw.choice([0, 2, 4, 7]))
            continue
        if draw.random() < 0.2 or not -2 <= steps[-1] + heading <= 9:
            heading = -heading if -2 <= steps[-1] - heading <= 9 else heading
        steps.append(steps[-1] + heading)
    return tune_of([*steps, 0])


def free_tune(seed):
    """A walk, mostly by step, whose taste for going on the same way differs from tune to tune."""
    draw, steps, heading = random.Random(seed), [3], 1
    turning = draw.uniform(0.2, 0.5)
    for _ in range(47):
        heading = -heading if draw.random() < turning else heading
        steps.append(min(max(steps[-1] + heading * draw.choice([1, 1, 1, 1, 2]), -3), 10))
    return tune_of(steps)


def bits(style, tune):
    return style.rich.bits(style.alphabet, tune.form, tune.rhythm, tune.notes)


@pytest.fixture(scope="module")
def training():
    return bagana.train([rule_tune(seed) for seed in range(80)])


@pytest.fixture(scope="module")
def style(training):
    return training.style


def test_a_note_knows_its_place_in_the_bar_and_the_section():
    form = Form.parse("||: A [1 B :|| [2 C", "A=5,B=2,C=2")
    rhythm = parse_rhythm("1/2 | 1/2 1/2 1/2 3/2 | 1/2 2 | 1/2 5/2", Metre(6, 8))
    found = {name: column.tolist() for name, column in contexts([(form, rhythm)]).items()}
    assert found["beat"] == [4, 0, 3, 4, 1, 0, 3, 0, 3]
    assert found["bar of phrase"] == [3, 0, 0, 0, 0, 1, 1, 1, 1]
    assert found["notes to end"] == [4, 4, 4, 3, 2, 1, 0, 1, 0]
    assert found["length"] == [1, 1, 1, 1, 3, 1, 3, 1, 3]


def test_training_finds_the_order_and_the_beat_and_reports_honest_bits(training):
    chosen = training.trials.chosen
    assert (chosen.order, chosen.rhythm) == (2, True)
    fresh = mean(bits(training.style, rule_tune(seed))[1:].mean() for seed in range(100, 180))
    # The rule costs 2 bits at a bar's start, and about 0.72 for each other note.
    assert 0.7 < fresh < 1.1
    assert chosen.bits == pytest.approx(fresh, abs=0.06)
    assert chosen.bits < 0.7 * training.trials.first_order_bits
    assert training.to_json()["rich_model"]["chosen"]["bits"] == chosen.bits


def test_noise_is_not_mistaken_for_style():
    tunes = [tune_of(random.Random(seed).choices(range(8), k=40)) for seed in range(30)]
    assert all(trial.bits > 2.97 for trial in bagana.train(tunes).trials.candidates)


def test_a_note_is_predicted_from_the_past_alone_and_its_chances_sum_to_one(style):
    tune = rule_tune(200)
    wide = style.including([Degree(3, 1), Degree(20)])
    for note in (0, 1, 17, 63):
        rows = [(*tune.notes[:note], symbol, *tune.notes[note + 1 :]) for symbol in wide.alphabet]
        found = np.array([bits(wide, evolve(tune, notes=row)) for row in rows])
        assert np.exp2(-found[:, note]).sum() == pytest.approx(1)
        assert np.allclose(found[:, :note], found[0, :note])


@pytest.mark.parametrize("notes", [1, 2, 3, 30])
def test_the_prior_is_the_model_whose_bits_are_reported(style, notes):
    tune = evolve(rule_tune(0, notes), rhythm=random_tune(3).rhythm[:1] * notes)
    tune = tune if notes < 30 else rule_tune(0, notes)
    spec = bagana.briefs(style=style, template=Template("T", tune.form, tune.rhythm)).briefs[0]
    problem, draw = build_sampling_problem(spec), np.random.default_rng(0)
    for values in draw.integers(len(style.alphabet), size=(5, notes)):
        piece = evolve(tune, notes=tuple(style.alphabet[value] for value in values))
        posed = sum(table.value(problem.symbols(values)) for table in problem.prior)
        assert posed == pytest.approx(bits(style, piece).sum())


def test_a_repeated_motif_counts_once_in_the_prior(style):
    def windows(pattern):
        spec = bagana.briefs(style=style, pattern=pattern, lengths="A=8").briefs[0]
        return build_sampling_problem(spec).prior[0].weights.sum()

    assert windows("A A A A") == windows("A A") == windows("A") + 2


@pytest.mark.parametrize("seed", range(12))
def test_the_problem_and_the_plain_scorer_agree_on_any_template(style, seed):
    spec = bagana.briefs(style=style, template=random_tune(seed)).briefs[0]
    problem, draw = build_problem(spec), random.Random(seed)
    values = np.array([draw.choice(np.flatnonzero(row)) for row in problem.allowed])
    notes = tuple(spec.style.alphabet[s] for s in problem.symbols(values)[problem.written])
    assert bagana.Piece(spec, notes).value == pytest.approx(problem.cost(values)[-1])


def test_pieces_keep_the_style_and_the_outline_but_not_the_notes():
    steps = [0, 1, 0, -1, -2, -1, 0, 1, 2, 1, 0, 1, 2, 3, 2, 1]
    steps += [7, 8, 9, 8, 7, 6, 5, 6, 7, 6, 5, 4, 5, 6, 5, 4]
    tune = tune_of(steps, "A || B", "A=16,B=16")
    template = Template("Rising", tune.form, tune.rhythm, key=KEY, melody=tune.notes)
    style = bagana.train([free_tune(seed) for seed in range(80)]).style
    for piece in bagana.generate(style=style, template=template, seed=1, count=5).pieces:
        heights = [note.step for note in piece.notes]
        assert piece.value == 0
        assert piece.metrics.similarity <= 1 / 3
        assert mean(heights[16:]) - mean(heights[:16]) > 3
        assert (heights[15], heights[31]) == (1, 4)
        assert mean(abs(a - b) == 1 for a, b in pairwise(heights)) > 0.6


def test_the_style_overrules_a_template_that_is_nothing_like_it(style):
    leaping = tune_of(random.Random(0).choices(range(-14, 21), k=48), metre="3/4")
    piece = bagana.generate(style=style, template=leaping, seed=1).pieces[0]
    assert np.abs(np.diff([note.step for note in piece.notes])).mean() < 2


def test_with_no_melody_a_piece_ends_as_the_corpus_does_and_keeps_its_limits(style):
    pieces = bagana.generate(style=style, seed=1, count=4, highest="D5", max_leap=7).pieces
    assert {piece.notes[-1] for piece in pieces} == {Degree(0)}
    assert max(pitch.midi for piece in pieces for pitch in piece.pitches) <= 74


@pytest.mark.parametrize(("tunes", "notes"), list(product([1, 2, 12], [4, 25])))
def test_a_few_finger_songs_give_a_style_that_composes(tmp_path, tunes, notes):
    draw, path = random.Random(tunes), tmp_path / "songs.txt"
    path.write_text("\n".join(" ".join(draw.choices("12345", k=notes)) for _ in range(tunes)))
    style = bagana.train(path).style
    piece = bagana.generate(style=style, template="tew-semagn-hagere", seed=1).pieces[0]
    assert math.isfinite(piece.metrics.by_name()["bits"])
    assert len(set(piece.notes)) > 1


def test_no_context_of_only_one_or_two_tunes_is_stored():
    rare = [tune_of([20, 22, 25, 21, 24, 23, seed]) for seed in range(2)]
    style = bagana.train([*map(rule_tune, range(20)), *rare]).style
    high = [i for i, note in enumerate(style.alphabet) if note.step >= 20]
    deeper = [level for level in style.rich.levels[2:] if level.names[:2] == ("note", "last note")]
    assert deeper
    assert not any(level.counts[high].any() for level in deeper)


def test_the_style_file_gives_the_model_back(style):
    assert style_from_text(style_text(style)).rich == style.rich


@pytest.mark.parametrize(
    "damage",
    [
        lambda rich: rich.update(symbols=1000),
        lambda rich: rich.update(arch=[1, 2]),
        lambda rich: rich["traits"].pop("centre"),
        lambda rich: rich["levels"].pop("note"),
        lambda rich: rich["levels"].pop("interval"),
        lambda rich: rich["levels"]["note"].update(weight="heavy"),
        lambda rich: rich["levels"]["note"].update(counts="1 -2"),
        lambda rich: rich["levels"]["note"].update(gaps="9 9", counts="1 1"),
    ],
)
def test_a_damaged_model_is_refused_with_its_place(style, damage):
    content = json.loads(style_text(style))
    damage(content["rich"])
    with pytest.raises(bagana.InputError, match="rich"):
        style_from_text(json.dumps(content))


def test_ty_is_refused_for_a_style_with_no_rich_model():
    with pytest.raises(bagana.InputError, match="bagana train"):
        bagana.generate(objective="TY")


def test_samples_are_about_as_surprising_as_the_corpus():
    style = bagana.train([free_tune(seed) for seed in range(80)]).style
    real = mean(bits(style, free_tune(seed)).mean() for seed in range(80))
    form = {"pattern": "A B A C B D", "lengths": "A=8,B=8,C=8,D=8", "max_copy": "off"}
    pieces = bagana.sample(style=style, seed=1, count=20, **form).pieces
    assert mean(piece.metrics.by_name()["bits"] for piece in pieces) == pytest.approx(real, abs=0.3)
