"""Predicts the pitch and onset of each note of a tune from the notes before it."""

from collections.abc import Mapping
from fractions import Fraction
from math import log2

import numpy as np
from attrs import field, frozen

from bagana.core.arrays import Floats, Ints, content, floats
from bagana.core.errors import InputError
from bagana.core.music.symbols import Symbol
from bagana.core.tunes.tune import Stated, Tune
from bagana.models.melody.beliefs import (
    BarBelief,
    KeyBelief,
    by_rough_key,
    gaps_and_upbeats,
    key_prior,
    pitches_and_keys,
)
from bagana.models.melody.choices import encode_tune, gap_choices, onsets_of, pitch_choices
from bagana.models.melody.loglinear import Choices, chances, weights_of
from bagana.models.melody.model import MelodyModel, Memory, Tables
from bagana.models.viewpoints.definitions import GAPS, PITCH, RHYTHM, TICKS, Attribute
from bagana.models.viewpoints.encoded import MIDI_PITCHES
from bagana.models.viewpoints.rhythm import OTHER_GAP

_GAPS = (*(Fraction(gap, TICKS) for gap in GAPS), None)
_MIDI = tuple(range(MIDI_PITCHES))
_NO_MODES: Mapping[str, float] = {}


@frozen
class Expectation:
    """For each event, the probability of every outcome, and the bits of the actual one.

    The outcome None stands for all those that are not listed.
    """

    outcomes: tuple[Symbol | Fraction | None, ...]
    chances: Floats = field(converter=floats, eq=content, repr=False)
    information: Floats = field(converter=floats, eq=content, repr=False)

    @property
    def probability(self) -> Floats:
        return floats(np.exp2(-self.information))

    @property
    def entropy(self) -> Floats:
        """The uncertainty before each event, in bits."""
        return floats(-(self.chances * np.log2(self.chances + (self.chances == 0))).sum(axis=1))


@frozen
class Prediction:
    """A row for each written note's pitch, and for the gap before each note but the first.

    Pitches are MIDI numbers or the model's symbols, and gaps are in quarter notes.
    """

    pitch: Expectation
    rhythm: Expectation | None
    keys: KeyBelief | None = None


def chances_and_bits(attribute: Attribute, tables: Tables, data: Choices) -> tuple[Floats, Floats]:
    """The probability of every candidate, and the information of each choice in bits."""
    found = chances(weights_of(attribute, tables), data.given, data.predicted)
    return found, _bits(found, data.chosen)


def _unlisted_gap_bits(gap: Fraction) -> float:
    """The extra bits for an unlisted gap p/q, where p and q each have probability 1/n(n+1)."""
    return sum(log2(n * (n + 1)) for n in (max(gap.numerator, 1), gap.denominator))


def _check_kind(model: MelodyModel, tune: Tune) -> None:
    if model.pitched != bool(tune.key):
        kinds = ("pitches", "fingers or other symbols")
        ours, its = kinds if model.pitched else kinds[::-1]
        raise InputError(f"{tune.title!r} has {its}, and the style is of {ours}.")


def predict_pitch(model: MelodyModel, tune: Tune, memory: Memory = "both") -> Expectation:
    """Predict each pitch from the tune's key, the earlier notes, and its own place and length."""
    _check_kind(model, tune)
    outcomes = _MIDI if model.pitched else (*model.symbols, None)
    choices = pitch_choices([encode_tune(tune, model.symbols)])
    return Expectation(outcomes, *chances_and_bits(PITCH, model.pitch.of(memory), choices))


def _bits(found: Floats, chosen: Ints) -> Floats:
    return np.asarray(0.0 - np.log2(found[np.arange(len(found)), chosen]))


def predict(
    model: MelodyModel, tune: Tune, memory: Memory = "both", modes: Mapping[str, float] = _NO_MODES
) -> Prediction:
    """Predict each pitch and each onset from the earlier notes, and from what the file states.

    Where it leaves the key open, the listener expects the modes as often as `modes` has them.
    """
    _check_kind(model, tune)
    melody, stated = encode_tune(tune, model.symbols), tune.stated or Stated(tune.key)
    tables, notes, keys = model.rhythm.of(memory), melody.notes, None
    prior = key_prior(stated, modes)
    if tune.key:
        melody = by_rough_key(prior, notes, melody.moments)
    onsets = onsets_of(melody)
    if stated.upbeat:
        data, bars = gap_choices([melody]), BarBelief([melody.moments], np.ones((len(notes), 1)))
        gaps = chances_and_bits(RHYTHM, tables, data)[0]
    else:
        gaps, bars = gaps_and_upbeats(tables, melody)
    if tune.key:
        found, keys = pitches_and_keys(model.pitch.of(memory), prior, notes, bars)
        pitch = Expectation(_MIDI, found, _bits(found, notes))
    else:
        pitch = predict_pitch(model, tune, memory)
    bits = _bits(gaps, onsets.gaps[1:])
    for i in np.flatnonzero(onsets.gaps[1:] == OTHER_GAP):
        last, note = tune.rhythm[i : i + 2]
        bits[i] += _unlisted_gap_bits(last.duration + last.rest_after + note.rest_before)
    return Prediction(pitch, Expectation(_GAPS, gaps, bits), keys)
