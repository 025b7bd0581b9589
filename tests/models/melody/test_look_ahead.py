"""The composer's viewpoints that look ahead, against plain definitions on lists."""

import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from math import ceil
from statistics import mean

import numpy as np
import pytest
from attrs import evolve

from bagana.core.form.bar_form import BarForm, Likeness, Link, Part
from bagana.core.form.form import Form
from bagana.core.music.pitch import Degree, Key
from bagana.core.music.rhythm import Metre
from bagana.core.music.rhythm_text import parse_rhythm
from bagana.models.melody.choices import encode_melody, planned_choices
from bagana.models.melody.plan import (
    moved_into_range,
    sketch_of,
    timeline_and_plan,
    with_outline,
    with_sketch,
)
from bagana.models.viewpoints.definitions import PITCH
from bagana.models.viewpoints.encoded import alphabet_gamut
from tests.models.melody.plain_viewpoints import interval

KEY, METRE = Key.parse("C major"), Metre.parse("4/4")
STEPS = range(-9, 18)
GAMUT = alphabet_gamut(tuple(map(Degree, STEPS)), KEY, ())
PATTERNS = [
    "||: A :|| B C",
    "A B C A C B",
    "A B C B+2 A-1",
    "||: A B :|| ||: C A+5 :||",
    "A B A-7 A A C",
    "||: A [1 B :|| [2 C A",
]


class Case:
    """Random notes in a form, one to a beat."""

    def __init__(self, pattern, lengths=None, pinned=(), links=None):
        draw = random.Random(pattern)
        lengths = lengths or {name: draw.randint(3, 7) for name in "ABC"}
        self.form = Form.parse(pattern, lengths)
        self.free, self.shift = zip(*self.form.sources, strict=True)
        values = [draw.randrange(9) for _ in range(self.form.free_count)]
        self.steps = [values[free] + shift for free, shift in self.form.sources]
        self.notes = np.array([STEPS.index(step) for step in self.steps])
        self.drawn = [self.free.index(f) for f in range(len(values)) if f not in pinned]
        rhythm = parse_rhythm("1 " * len(self.steps), METRE)
        parts = (Part("A", ceil(len(self.steps) / 4)),)
        bars = BarForm(METRE, parts, links) if links else BarForm(METRE, parts)
        self.moments, self.plan = timeline_and_plan(self.form, rhythm, bars, pinned)
        self.sketch = sketch_of(self.form, bars, GAMUT[self.notes], self.moments)

    def viewpoints(self, note, plan=None):
        """A note's given viewpoints, and each predicted one for every step of `STEPS`."""
        melody = encode_melody(GAMUT, self.moments, self.notes, KEY, False)
        data = planned_choices(melody, plan or self.plan, np.array([note]))
        given = dict(zip(PITCH.given.sizes, data.given[0].tolist(), strict=True))
        return given, dict(zip(PITCH.predicted.sizes, data.predicted[0].T.tolist(), strict=True))


def to(height, moved=0):
    return [interval(step + moved, height) for step in STEPS]


def away_from(height):
    return [interval(height, step) for step in STEPS]


def joins(case, note):
    """(side, height, shift) for each earlier-drawn neighbour that a note meets only at a repeat."""
    free, shift = case.free, case.shift
    for pair in dict.fromkeys(pairwise(case.form.played)):
        for side, offset, (own, other) in ((1, -1, pair[::-1]), (2, 1, pair)):
            beside = note + offset
            is_usual = 0 <= beside < len(free) and (free[beside], shift[beside]) == (
                free[other],
                shift[other] - shift[own],
            )
            if free[own] == free[note] and free[other] < free[own] and not is_usual:
                yield side, case.steps[other], shift[own]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_join_is_the_interval_to_the_neighbour_at_a_repeat(pattern):
    case = Case(pattern)
    assert any(any(joins(case, note)) for note in case.drawn)
    for note in case.drawn:
        given, predicted = case.viewpoints(note)
        side, height, shift = [(0, None, 0), *joins(case, note)][-1]
        assert (given["join side"], predicted["join"]) == (side, to(height, shift))


@pytest.mark.parametrize("pinned", [(), (2, 8)])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_note_sees_the_next_fixed_note_within_four(pattern, pinned):
    case = Case(pattern, pinned=pinned)
    for note in case.drawn:
        given, predicted = case.viewpoints(note)
        window = list(enumerate(case.free))[note + 1 : note + 5]
        fixed = [i for i, free in window if free in pinned or free < case.free[note]]
        height = case.steps[fixed[0]] if fixed else None
        assert given["notes to fixed"] == (fixed[0] - note - 1 if fixed else 4)
        assert given["fixed degree"] == (height % 7 if fixed else 21)
        assert predicted["to next fixed"] == to(height)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_note_knows_how_it_is_repeated_and_when_the_last_repeat_was(pattern):
    case = Case(pattern)
    for note in case.drawn:
        given, _ = case.viewpoints(note)
        shifts = [shift for free, shift in case.form.sources if free == case.free[note]]
        repeats = [i for i in range(note) if case.free[i] in case.free[:i]]
        assert given["uses"] == min(len(shifts), 3) - 1
        assert given["moved"] == {-7: 0, -1: 2, 0: 3, 2: 5, 5: 6}[max(shifts, key=abs)]
        assert given["since tie"] == (min(note - repeats[-1] - 1, 3) if repeats else 3)


def test_a_note_is_compared_with_the_bar_that_its_own_restates():
    bars = None, None, Link(4, Likeness.VARIED), None, Link(6, Likeness.RHYTHM)
    case = Case("A", {"A": 20}, links=tuple(link for link in bars for _half in range(2)))
    for note in case.drawn:
        given, predicted = case.viewpoints(note)
        restating, back = {3: (1, 8), 5: (2, 12)}.get(note // 4 + 1, (0, None))
        assert given["restating"] == restating
        if back:
            # The value is twice (3 + the steps from the source's note), and 1 more if in parallel.
            apart = [max(-3, min(step - case.steps[note - back], 3)) for step in STEPS]
            assert [value // 2 - 3 for value in predicted["match: source"]] == apart
        else:
            assert set(predicted["match: source"]) == {14}


def test_a_templates_melody_gives_an_outline_a_compass_cadences_and_a_scale():
    case = Case("||: A :|| ||: B :||", {"A": 20, "B": 12})
    plan, steps = with_outline(case.plan, case.form, case.sketch, GAMUT[case.notes]), case.steps
    counts = Counter(step % 7 for step in steps)
    shares = [Fraction(100 * counts[step % 7], len(steps)) for step in STEPS]
    for note in case.drawn:
        given, predicted = case.viewpoints(note, plan)
        # A part is cut into equal stretches of at least nine notes.
        stretch = steps[:10] if note < 10 else steps[10:20] if note < 20 else steps[20:]
        assert given["guided"] == 1
        assert predicted["from outline"] == away_from(round(mean(stretch)))
        assert predicted["from top"] == away_from(max(steps))
        assert predicted["from bottom"] == away_from(min(steps))
        assert predicted["from final"] == away_from(steps[19 if note < 20 else 31])
        assert predicted["from centre"] == away_from(None)
        levels = [1 + (s > 0) + (s >= 4) + (s >= 10) + (s >= 20) for s in shares]
        assert predicted["in template"] == levels


def test_a_character_gives_a_centre_and_a_compass_that_move_into_a_range():
    case = Case("A", {"A": 12})
    character, low, high = case.sketch.character, min(case.steps), max(case.steps)
    plan = with_sketch(case.plan, case.form, evolve(case.sketch.roughly, finals=()))
    for moved, each in (
        (0, plan),
        (0, moved_into_range(plan, -9, 17)),
        (3, moved_into_range(plan, low + 3, 17)),
    ):
        given, predicted = case.viewpoints(5, each)
        assert predicted["from centre"] == away_from(round(mean(case.steps)) + moved)
        assert predicted["from top"] == away_from(high + moved)
        assert predicted["from bottom"] == away_from(low + moved)
        assert predicted["from outline"] == predicted["from final"] == away_from(None)
        assert (given["stride"], given["standing"]) == (
            character.stride + 1,
            character.standing + 1,
        )
        assert (given["chromatic"], given["width"]) == (1, max(high - low - 4, 1))
