"""Turns tunes into choices for the log-linear model: each pitch, and each gap between onsets."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from attrs import frozen

from bagana.core.arrays import Ints
from bagana.core.music.pitch import Key
from bagana.core.music.symbols import Word, degree_in
from bagana.core.tunes.tune import Tune
from bagana.models.melody.loglinear import Bytes, Choices
from bagana.models.viewpoints.aims import AIM, PitchPlan, describe_notes
from bagana.models.viewpoints.definitions import INTERVALS, PITCH, RHYTHM, WIDEST_STEPS, Attribute
from bagana.models.viewpoints.encoded import (
    MIDI_PITCHES,
    NO_STEP,
    EncodedMelody,
    alphabet_gamut,
    midi_gamut,
    mode_number,
)
from bagana.models.viewpoints.rhythm import GAP_TICKS, NO_GAP, OTHER_GAP, Onsets, describe_gaps
from bagana.models.viewpoints.timeline import Records, timeline

# Training considers only this many pitches around the last note. The rest are very unlikely.
NEARBY = 33
_OPENING_PITCH = 67
_NO_PLAN = PitchPlan(
    np.zeros(0, PITCH.given.record), np.zeros(0, AIM), np.zeros(0, int), 0, np.zeros((0, 0), int)
)
# Stands for any symbol that the model was not trained on. No real symbol is empty.
_ANY_OTHER = ""


def encode_melody(
    gamut: Records, moments: Records, notes: Ints, key: Key | None, floating: bool
) -> EncodedMelody:
    steps = gamut["step"][notes]
    last = moments["before"][:, 0]
    moves = np.where(last < 0, NO_STEP, steps - steps[last])
    durations = moments["duration"].copy()
    return EncodedMelody(gamut, moments, durations, notes, moves, mode_number(key), floating)


def onsets_of(melody: EncodedMelody) -> Onsets:
    gaps = GAP_TICKS.searchsorted(melody.moments["gap"]) % OTHER_GAP
    gaps[GAP_TICKS[gaps] != melody.moments["gap"]] = OTHER_GAP
    intervals = melody.moves.clip(-WIDEST_STEPS, WIDEST_STEPS) + WIDEST_STEPS
    gaps[0], intervals[0] = NO_GAP, INTERVALS - 1
    return Onsets(melody.moments, gaps, melody.gamut["degree"][melody.notes], intervals)


def listener_gamut(notes: Word, key: Key | None, symbols: Word) -> tuple[Records, Ints]:
    """The candidates for prediction (MIDI pitches, or `symbols`), and each note's index in them."""
    if key:
        gamut = midi_gamut(key.tonic.midi % 12, key.mode)
        places = {note: key.pitch(degree_in(key, note)).midi for note in set(notes)}
    else:
        gamut = alphabet_gamut((*symbols, _ANY_OTHER), None, symbols)
        places = dict.fromkeys(notes, len(symbols)) | {s: i for i, s in enumerate(symbols)}
    return gamut, np.array(list(map(places.__getitem__, notes))).clip(0, MIDI_PITCHES - 1)


def encode_tune(tune: Tune, symbols: Word) -> EncodedMelody:
    """Encode a tune for prediction, with no knowledge of its form or its spelling."""
    gamut, notes = listener_gamut(tune.notes, tune.key, symbols)
    return encode_melody(gamut, timeline(tune.rhythm), notes, tune.key, floating=bool(tune.key))


@frozen(eq=False)
class FeatureBuffer:
    """Record arrays in which kernels write the viewpoints of each context and each candidate."""

    given: Records
    options: Records

    @classmethod
    def blank(cls, attribute: Attribute, choices: int, candidates: int) -> Self:
        given, predicted = attribute.given.record, attribute.predicted.record
        return cls(np.zeros(choices, given), np.zeros((choices, candidates), predicted))

    def choices(self, chosen: Ints) -> Choices:
        return Choices(_as_bytes(self.given), _as_bytes(self.options), chosen)


def _as_bytes(records: Records) -> Bytes:
    return records.view(np.uint8).reshape(*records.shape, records.itemsize)


def planned_choices(melody: EncodedMelody, plan: PitchPlan, notes: Ints) -> Choices:
    """The given notes of a melody, each as a choice from the whole gamut under a plan."""
    buffer = FeatureBuffer.blank(PITCH, len(notes), len(melody.gamut))
    buffer.given[:] = plan.given[notes]
    describe_notes(melody, plan, notes, np.zeros_like(notes), buffer.given, buffer.options)
    return buffer.choices(melody.notes[notes])


def described_notes(melody: EncodedMelody, given: Records, notes: Ints) -> Choices:
    """Some notes of a melody, each as its own only candidate, in contexts that start as `given`."""
    buffer = FeatureBuffer(given[notes], FeatureBuffer.blank(PITCH, len(notes), 1).options)
    describe_notes(melody, _NO_PLAN, notes, melody.notes[notes], buffer.given, buffer.options)
    return buffer.choices(0 * notes)


def pitch_choices(melodies: Sequence[EncodedMelody], most: int = MIDI_PITCHES) -> Choices:
    """Each note as a choice among at most `most` candidates; -1 if it is not among them."""
    size = len(melodies[0].gamut)
    width = min(most, size) if melodies[0].floating else size
    buffer = FeatureBuffer.blank(PITCH, sum(len(m.notes) for m in melodies), width)
    chosen, start = [], 0
    for melody in melodies:
        firsts = (np.append(_OPENING_PITCH, melody.notes[:-1]) - width // 2).clip(0, size - width)
        rows = np.arange(len(firsts))
        describe_notes(melody, _NO_PLAN, rows, firsts, buffer.given[start:], buffer.options[start:])
        chosen.append(melody.notes - firsts)
        start += len(firsts)
    places = np.concatenate(chosen)
    return buffer.choices(np.where((places >= 0) & (places < width), places, -1))


def pitch_choices_at(asked: Sequence[tuple[EncodedMelody, Ints]]) -> Choices:
    """Some notes of each melody, as choices from the whole gamut."""
    count, start = sum(len(rows) for _, rows in asked), 0
    buffer = FeatureBuffer.blank(PITCH, count, len(asked[0][0].gamut))
    for melody, rows in asked:
        describe_notes(
            melody, _NO_PLAN, rows, 0 * rows, buffer.given[start:], buffer.options[start:]
        )
        start += len(rows)
    return buffer.choices(np.concatenate([melody.notes[rows] for melody, rows in asked]))


def gap_choices(melodies: Sequence[EncodedMelody]) -> Choices:
    """The gap before each note but a tune's first, as a choice among `GAPS`."""
    buffer = FeatureBuffer.blank(RHYTHM, sum(len(m.notes) - 1 for m in melodies), OTHER_GAP + 1)
    chosen, start = [], 0
    for onsets in map(onsets_of, melodies):
        describe_gaps(onsets, buffer.given[start:], buffer.options[start:])
        chosen.append(onsets.gaps[1:])
        start += len(chosen[-1])
    return buffer.choices(np.concatenate(chosen))
