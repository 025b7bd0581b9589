import random
from fractions import Fraction
from itertools import accumulate

from attrs import evolve

from bagana import Degree, Form, Key, Tune
from bagana.core.music.rhythm import barred
from verification.quality.close_judge import close_auc, note_features


def walks(seed, moves):
    """Synthetic tunes: random walks by these moves, in even eighths."""
    draw, rhythm = random.Random(seed), barred([Fraction(1, 2)] * 24)
    rows = (accumulate(draw.choices(moves, k=24)) for _ in range(40))
    form, key = Form.through_composed(24), Key.parse("G4")
    return [Tune("Walk", form, tuple(map(Degree, row)), rhythm, key) for row in rows]


def test_the_judge_tells_other_moves_but_not_the_same_source():
    steps = [-1, -1, 1, 1, 0]
    assert close_auc(walks(0, steps), walks(1, [*steps, -2, 2])) > 0.9
    assert 0.3 < close_auc(walks(0, steps), walks(1, steps)) < 0.7


def test_the_judge_sees_neither_the_form_nor_the_octave_of_the_tonic():
    tune = walks(0, [-1, 1])[0]
    notes = tuple(Degree(note.step + 7) for note in tune.notes)
    same = evolve(tune, form=Form.parse("A B", "A=4,B=20"), key=Key.parse("G3"), notes=notes)
    assert note_features(same).tobytes() == note_features(tune).tobytes()
