"""Fits the composer's weights: each tune's rhythm and notes as choices made within its own form."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from bagana.core.arrays import Ints
from bagana.core.model import Tables
from bagana.core.music.analysis import bar_form_of
from bagana.core.music.bar_form import BarForm
from bagana.core.music.form import Form
from bagana.core.music.symbols import Word
from bagana.core.music.template import Sketch
from bagana.core.music.tune import Tune
from bagana.core.plan_features import REST_FEATURES, planned_pitch_features, planned_rhythm_features
from bagana.core.viewpoints import PITCH, RHYTHM
from bagana.jit import kernel
from bagana.models.canvas import canvas_of, traced
from bagana.models.describing import Sheet, melody_of
from bagana.models.gamut import alphabet_gamut
from bagana.models.learning import Learner, Lesson
from bagana.models.loglinear import Choices
from bagana.models.pitch_viewpoints import Melody, describe_pitch
from bagana.models.plan import Plan, describe_aims, guided, planned
from bagana.models.rhythm_plan import followed
from bagana.models.template import form_of
from bagana.models.timeline import Records


@kernel
def _describe(melody: Melody, plan: Plan, notes: Ints, given: Records, options: Any) -> None:
    for row, i in enumerate(notes):
        describe_pitch(melody, i, 0, given[row], options[row])
        describe_aims(melody, plan, i, given[row], options[row])


def planned_choices(melody: Melody, plan: Plan, notes: Ints) -> Choices:
    """Some of a melody's notes, each as chosen from the whole gamut under a plan."""
    sheet = Sheet.blank(PITCH, len(notes), len(melody.gamut))
    sheet.given[:] = plan.given[notes]
    _describe(melody, plan, notes, sheet.given, sheet.options)
    return sheet.choices(melody.notes[notes])


def _pitches(tune: Tune, form: Form, bars: BarForm, alphabet: Word, symbols: Word) -> list[Choices]:
    """The notes that are no repeats: once with the tune's own outline to follow, once without."""
    gamut, places = (
        alphabet_gamut(alphabet, tune.key, symbols),
        {s: i for i, s in enumerate(alphabet)},
    )
    notes = np.array([places[note] for note in tune.notes])
    # A template that is only a form gives no centre, so some tunes are learned without.
    has_centre = tune.key and notes.sum() % 4
    centre = round(gamut["semitone"][notes].mean()) if has_centre else None
    moments, plan = planned(form, tune.rhythm, Sketch(bars, centre))
    melody = melody_of(gamut, moments, notes, tune.key, False)
    firsts = np.unique([free for free, _ in form.sources], return_index=True)[1]
    plans = (plan, guided(plan, form, gamut[melody.notes]))
    return [planned_choices(melody, each, firsts) for each in plans]


def _lesson(parts: Sequence[Choices], groups: Ints) -> Lesson:
    data = Choices(*map(np.concatenate, zip(*parts, strict=True)))
    return Lesson.of(data, np.repeat(groups, [len(part.chosen) for part in parts]))


def fit_planned(
    tunes: Sequence[Tune], groups: Ints, symbols: Word, shared_by: int, seed: int
) -> list[Tables]:
    """The composer's weights for pitches, for gaps and for rests."""
    alphabet = tuple(dict.fromkeys(chain(symbols, *(tune.notes for tune in tunes))))
    pitches, gaps, rests = [], [], []
    for tune in tunes:
        form = form_of(tune)
        bars = bar_form_of(form, tune.rhythm, tune.notes)
        pitches += _pitches(tune, form, bars, alphabet, symbols)
        laid = followed(canvas_of(bars), traced(bars, tune.rhythm))
        gaps.append(laid.only(slice(0, None, 2)))
        rests.append(laid.only(slice(1, None, 2)))
    return [
        Learner(attribute, priors, lesson, shared_by, seed).study(lesson, passes).tables
        for attribute, priors, lesson, passes in (
            (PITCH, planned_pitch_features(not symbols), _lesson(pitches, groups.repeat(2)), 2),
            (RHYTHM, planned_rhythm_features(), _lesson(gaps, groups), 4),
            (RHYTHM, REST_FEATURES, _lesson(rests, groups), 4),
        )
    ]
