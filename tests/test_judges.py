from fractions import Fraction

import pytest
from attrs import evolve

from bagana import Degree, Form, Key, Tune
from bagana.core.music.rhythm import barred
from tests.test_close_judge import walks
from verification.quality.calibration import by_chain
from verification.quality.figures import figures_auc, figures_of
from verification.quality.shapes import shapes_auc
from verification.quality.traits import trait_gaps, traits_of
from verification.quality.trials import held_out, in_folds, small_styles
from verification.quality.variety import sameness

STEPS = [-1, -1, 1, 1, 0]


def in_quarters(steps, form=None):
    """A tune in 4/4, with a digit for each note's scale step."""
    notes = tuple(Degree(int(step)) for step in steps.replace(" ", ""))
    rhythm = barred([Fraction(1)] * len(notes))
    return Tune("Tune", form or Form.through_composed(len(notes)), notes, rhythm, Key.parse("G4"))


def test_figures_tell_other_moves_but_not_the_same_source():
    assert figures_auc(walks(0, STEPS), walks(1, [*STEPS, -2, 2])) > 0.9
    assert 0.3 < figures_auc(walks(0, STEPS), walks(1, STEPS)) < 0.7


def test_figures_do_not_learn_a_groups_accidents():
    groups = [i // 4 for i in range(160)]
    real, made = ([walks(seed, STEPS)[group] for group in groups] for seed in (0, 1))
    assert figures_auc(real, made) > 0.9
    assert figures_auc(real, made, groups) < 0.7


def test_a_repeat_sign_is_heard_as_the_notes_written_out():
    signed = in_quarters("0123 4321", Form.parse("||: A :||", "A=8"))
    written_out = in_quarters("0123 4321 0123 4321")
    assert figures_of(signed) == figures_of(written_out)
    assert traits_of(signed) == traits_of(written_out)


def test_traits_of_a_tune_that_sticks():
    expected = {
        "last degree": 7,
        "last note's height": 0.5,
        "pitch classes": 7,
        "widest leap": 14,
        "bars on one triad": 4 / 8,
        "distinct bars": 4 / 8,
        "a bar twice running": 2 / 8,
        "longest run of one bar": 3,
        "halves open alike": 1,
        "halves close alike": 4 / 8,
    }
    found = traits_of(in_quarters("0123 0242 0242 0242 0123 0242 0842 0654"))
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_traits_gap_is_the_share_of_tunes_that_differ():
    real = [in_quarters("0123 4320")] * 4
    made = [*real[:3], evolve(real[0], notes=(*real[0].notes[:-1], Degree(1)))]
    gaps = trait_gaps(real, made)
    assert (gaps["last degree"], gaps["first degree"]) == (0.25, 0)


def test_shapes_tell_a_chain_from_tunes_that_return_but_not_these_from_each_other():
    def returning(seed):
        return [evolve(tune, notes=tune.notes[:8] * 3) for tune in walks(seed, STEPS)]

    real, others = returning(0), returning(1)
    assert shapes_auc(real, by_chain(others, real)) > 0.9
    assert 0.3 < shapes_auc(real, others) < 0.7


def test_sameness_finds_repeats_and_copies():
    copy, other = in_quarters("0123 4321"), in_quarters("6543 2166 6")
    assert sameness([copy, copy, other], [copy]) == pytest.approx(
        {
            "repeated rhythms": 1 / 3,
            "a corpus tune's rhythm": 2 / 3,
            "repeated openings": 1 / 3,
            "likeness within a batch": (1 + 1 + 1 / 10) / 3,
            "copied run": (8 + 8 + 4) / 3,
        }
    )


@pytest.mark.parametrize(("size", "judged"), [(229, 229), (402, 350), (1210, 350)])
def test_no_style_learns_from_its_held_out_tunes(size, judged):
    trials = held_out(range(size), 0, 350)
    assert len({tune for trial in trials for tune in trial.real}) == judged
    assert not any({*trial.corpus} & {*trial.real} for trial in trials)


@pytest.mark.parametrize(("size", "styles", "judged"), [(249, 6, 200), (1210, 12, 350)])
def test_each_small_style_has_its_own_tunes_and_one_fold(size, styles, judged):
    trials = small_styles(range(size), 0, 350)
    style_of = {tune: i for i, trial in enumerate(trials) for tune in trial.corpus}
    real = in_folds([trial.real for trial in trials])
    assert (len(style_of), len(set(real))) == (40 * styles, judged)
    assert len({(style_of[tune], i % 5) for i, tune in enumerate(real)}) == styles
