"""Fits the composer's tables, which see each tune's own form and plan.

A request may come with a whole sketch, a rough one or none, with a melody to follow, with chords
and with words. The tunes take turns to be learned in each of these ways.
"""

from collections.abc import Sequence
from enum import Flag
from functools import cached_property
from itertools import chain, cycle
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from bagana.core.music.symbols import Tuning, Word
from bagana.core.song.singing import phrase_notes
from bagana.core.tunes.chords import chords_at_notes
from bagana.core.tunes.template import Sketch
from bagana.models.form.exemplar import Exemplar
from bagana.models.form.sample import AnalysedTune
from bagana.models.harmony.finding import find_chords
from bagana.models.melody.adagrad import RATE, Learner, TrainingSet
from bagana.models.melody.choices import FeatureBuffer, encode_melody, planned_choices
from bagana.models.melody.chord_roles import over_chords
from bagana.models.melody.features import Priors
from bagana.models.melody.loglinear import Choices
from bagana.models.melody.model import MelodyModel, Tables
from bagana.models.melody.plan import (
    Layout,
    sketch_of,
    timeline_and_plan,
    with_outline,
    with_sketch,
)
from bagana.models.melody.plan_features import (
    REST_FEATURES,
    planned_pitch_features,
    planned_rhythm_features,
)
from bagana.models.melody.ranges import ranges_of
from bagana.models.melody.rhythm_grid import gap_and_rest, rhythm_choices, vocabulary_of
from bagana.models.song.melisma import melisma_of
from bagana.models.song.phrasing import phrase_plans, with_phrases, with_slurs
from bagana.models.viewpoints.definitions import PITCH, RHYTHM, Attribute
from bagana.models.viewpoints.encoded import EncodedMelody, alphabet_gamut
from bagana.models.viewpoints.rhythm import OTHER_GAP
from bagana.models.viewpoints.timeline import NONE

_STEPS = 25_000
_PITCH_RATE, _GAP_RATE, _REST_RATE = RATE, 5 * RATE, 4.5 * RATE
# One pass over many tunes has more noise to average out.
_SLOWER = 0.6
# Finding chords is slow, and how a melody sits on them is soon learned.
_MOST_HARMONISED = 80


class Knows(Flag):
    """What the composer is told of a tune, besides its form and rhythm."""

    SKETCH, ROUGH_SKETCH, MELODY, CHORDS, WORDS = 1, 2, 4, 8, 16


_TURNS = (
    (Knows.SKETCH, Knows.MELODY),
    (Knows.WORDS, Knows.MELODY | Knows.WORDS),
    (Knows.SKETCH, Knows.MELODY | Knows.CHORDS),
    (Knows.ROUGH_SKETCH | Knows.WORDS, Knows.MELODY),
    (Knows.SKETCH, Knows.WORDS),
    (Knows.SKETCH, Knows.CHORDS),
)


@frozen(eq=False)
class PlannedTune:
    """A tune as the composer would have drawn it, from an `alphabet` that has its notes.

    `symbols` are the model's.
    """

    analysed: AnalysedTune
    alphabet: Word
    symbols: Word

    @cached_property
    def layout(self) -> Layout:
        each = self.analysed
        moments, plan = timeline_and_plan(each.form, each.tune.rhythm, each.bar_form)
        return moments, with_phrases(plan, self._phrases)

    @cached_property
    def _phrases(self) -> list[range]:
        return phrase_notes(self.analysed.tune)

    @cached_property
    def _melody(self) -> EncodedMelody:
        tune, places = self.analysed.tune, {s: place for place, s in enumerate(self.alphabet)}
        notes = np.array([places[note] for note in tune.notes])
        gamut = alphabet_gamut(self.alphabet, tune.key, self.symbols)
        return encode_melody(gamut, self.layout[0], notes, tune.key, False)

    @cached_property
    def sketch(self) -> Sketch:
        melody = self._melody.gamut[self._melody.notes]
        return sketch_of(self.analysed.form, self.analysed.bar_form, melody, self.layout[0])

    @cached_property
    def exemplar(self) -> Exemplar:
        """Its last final is the one that is heard last, as after a D.C."""
        tune, melody = self.analysed.tune, self._melody
        steps = melody.gamut["step"][melody.notes]
        last = int(steps[tune.form.played[-1]])
        sketch = evolve(self.sketch, finals=(*self.sketch.finals[:-1], last))
        phrases = () if sketch.bar_form.odd_bars else phrase_plans(tune, self._phrases, steps)
        last_note, vocabulary = gap_and_rest(tune.rhythm[-1]), vocabulary_of(tune.rhythm)
        return Exemplar(tune.key, sketch, vocabulary, last_note, phrases, melisma_of(tune))

    def choices(self, knows: Knows) -> Choices:
        """Its free notes, for a composer who knows so much of it."""
        tune, form = self.analysed.tune, self.analysed.form
        melody, plan = self._melody, self.layout[1]
        if Knows.MELODY in knows:
            plan = with_outline(plan, form, self.sketch, melody.gamut[melody.notes])
        if Knows.SKETCH in knows:
            plan = with_sketch(plan, form, self.sketch)
        if Knows.ROUGH_SKETCH in knows:
            plan = with_sketch(plan, form, self.sketch.roughly)
        if Knows.WORDS in knows:
            plan = with_slurs(plan, tune, form)
        if Knows.CHORDS in knows and tune.key:
            chords = chords_at_notes(tune.chords or find_chords(tune), form)
            pitches = tuple(Tuning.of_key(tune.key, self.alphabet).pitches.values())
            plan = over_chords(plan, chords, self.alphabet, pitches)
        firsts = np.unique([free for free, _ in form.sources], return_index=True)[1]
        return planned_choices(melody, plan, firsts)


def planned_sample(sample: Sequence[AnalysedTune], symbols: Word) -> list[PlannedTune]:
    alphabet = tuple(dict.fromkeys(chain(symbols, *(each.tune.notes for each in sample))))
    return [PlannedTune(each, alphabet, symbols) for each in sample]


def distinct(sample: Sequence[PlannedTune]) -> list[PlannedTune]:
    """The first tune of each group of variants."""
    return list({each.analysed.group: each for each in reversed(sample)}.values())


class _Rows:
    """Gathers choices in one array, which takes no memory beyond the rows that are filled."""

    def __init__(self, attribute: Attribute, most: int, candidates: int) -> None:
        self._data = FeatureBuffer.blank(attribute, most, candidates).choices(np.full(most, NONE))
        self._groups, self._count = np.zeros(most, np.int64), 0

    def add(self, choices: Choices, group: int) -> None:
        rows = slice(self._count, self._count + len(choices.chosen))
        given, predicted, chosen = self._data
        given[rows], predicted[rows], chosen[rows] = choices
        self._groups[rows], self._count = group, rows.stop

    @property
    def training_set(self) -> TrainingSet:
        return TrainingSet.of(self._data, self._groups)


class PlannedExamples(NamedTuple):
    pitches: TrainingSet
    gaps: TrainingSet
    rests: TrainingSet


def planned_examples(sample: Sequence[PlannedTune]) -> PlannedExamples:
    # Twice the notes, since a rhythm gains an onset wherever a section opens with a rest.
    most, harmonised = 2 * sum(len(each.analysed.tune.notes) for each in sample), 0
    pitches = _Rows(PITCH, most, len(sample[0].alphabet))
    gaps, rests = (_Rows(RHYTHM, most, OTHER_GAP + 1) for _ in range(2))
    for each, ways in zip(sample, cycle(_TURNS)):
        tune, group = each.analysed.tune, each.analysed.group
        for knows in ways:
            harmonised += Knows.CHORDS in knows and not tune.chords
            is_too_slow = harmonised > _MOST_HARMONISED and not tune.chords
            pitches.add(each.choices(knows & ~Knows.CHORDS if is_too_slow else knows), group)
        vocabulary = each.exemplar.vocabulary if Knows.SKETCH in ways else ()
        rhythm = rhythm_choices(each.analysed.bar_form, tune.rhythm, vocabulary)
        rhythm = rhythm.only(slice(4 * len(tune.notes)))
        gaps.add(rhythm.only(slice(0, None, 2)), group)
        rests.add(rhythm.only(slice(1, None, 2)), group)
    return PlannedExamples(pitches.training_set, gaps.training_set, rests.training_set)


def with_planned_tables(
    model: MelodyModel,
    sample: Sequence[PlannedTune],
    examples: PlannedExamples,
    shared_by: int,
    base: MelodyModel | None,
) -> MelodyModel:
    """Add the composer's tables, and the ranges of the tunes' traits."""

    def learn(
        attribute: Attribute, priors: Priors, data: TrainingSet, rate: float, start: Tables
    ) -> Tables:
        is_large = len(data.rows) > 2 * _STEPS
        learner = Learner(attribute, priors, data, shared_by, 0, rate * _SLOWER**is_large, start)
        learner.train(data, 1 if is_large else data.passes_for(_STEPS))
        return learner.tables

    priors, start = planned_pitch_features(model.pitched), base or model
    pitch = learn(PITCH, priors, examples.pitches, _PITCH_RATE, start.pitch.planned)
    gap = learn(RHYTHM, planned_rhythm_features(), examples.gaps, _GAP_RATE, start.rhythm.planned)
    return evolve(
        model,
        pitch=evolve(model.pitch, planned=pitch),
        rhythm=evolve(model.rhythm, planned=gap),
        ranges=ranges_of([each.analysed.tune for each in sample], model.symbols),
        rests=learn(RHYTHM, REST_FEATURES, examples.rests, _REST_RATE, start.rests),
    )
