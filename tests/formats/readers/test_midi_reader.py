import random
from fractions import Fraction
from itertools import accumulate

import pytest
from mido import MetaMessage

from tests.formats.readers.read_helpers import (
    lengths,
    midi,
    names,
    positions,
    reading,
    refusal,
    tune_in,
)

RHYTHM = "1 1/2 1/2 1/3 1/3 1/3 1 3/4 1/4 1/4 1/4 1/4 1/4 2 3/2 1/2 2"
PITCHES = [60, 62, 64, 65, 67, 69, 67, 72, 71, 69, 67, 67, 65, 64, 62, 59, 60]


def line(pitches, length=1, start=0, *channel):
    return [
        (start + i * length, start + (i + 1) * length, p, *channel) for i, p in enumerate(pitches)
    ]


def read(*tracks, **options):
    return tune_in("tune.mid", midi(*tracks, **options))


@pytest.mark.parametrize("resolution", [96, 480])
@pytest.mark.parametrize(
    ("jitter", "held", "overlap"),
    [
        (0, 1, 0),
        (0, 0.8, 0),
        (0, 0.95, 0),
        (0.02, 1, 0.1),
        (0.03, 0.85, 0),
        (0.02, 0.5, 0),
        (0, 1, 0.1),
    ],
)
def test_played_timing(jitter, held, overlap, resolution):
    draw, durations = random.Random(1), list(map(Fraction, RHYTHM.split()))
    starts = [float(t) + draw.uniform(-jitter, jitter) for t in accumulate(durations, initial=0)]
    notes = [
        (start, start + duration * held + overlap, pitch)
        for start, duration, pitch in zip(starts, durations, PITCHES, strict=False)
    ]
    tune = read(notes, resolution=resolution)
    assert [pitch.midi for pitch in tune.pitches] == PITCHES
    assert lengths(tune) == RHYTHM


def test_rests_ties_over_the_bar_and_a_pickup():
    waltz = [MetaMessage("time_signature", numerator=3, denominator=4)]
    tune = read([(5, 6, 67), (6, 7, 72), (8, 11, 74), (11, 12, 72)], meta=waltz)
    assert (lengths(tune), positions(tune)) == ("1 1 3 1", "2 0 2 2")
    assert tune.rhythm[1].rest_after == 1


def test_a_pickup_with_its_own_time_signature():
    meta = [
        MetaMessage("time_signature", numerator=1, denominator=4),
        MetaMessage("time_signature", numerator=3, denominator=4, time=480),
    ]
    tune = read(line([67, 72, 74, 76, 72]), meta=meta)
    assert (positions(tune), str(tune.rhythm[0].metre)) == ("2 0 1 2 0", "3/4")


def test_drums_chords_and_accompaniment_are_not_melody():
    melody, drums = line([72, 74, 76, 72], 2), line([81] * 8, 1, 0, 9)
    chords, bass = line([64, 65, 67, 64], 2, 0.01), line([48, 55] * 8, 0.5)
    for tracks in ([bass, drums, melody + chords], [melody + chords + bass + drums]):
        assert names(read(*tracks)) == "C5 D5 E5 C5"
    assert "drums" in refusal("a.mid", midi(drums))


@pytest.mark.parametrize(
    ("signature", "pitches", "key", "spelled"),
    [
        (None, [65, 69, 72, 70, 69, 67, 64, 65], "F major", "F4 A4 C5 Bb4 A4 G4 E4 F4"),
        (None, [62, 65, 69, 70, 69, 61, 64, 62], "D minor", "D4 F4 A4 Bb4 A4 C#4 E4 D4"),
        ("C", [64, 68, 71, 69, 66, 63, 64], "E major", "E4 G#4 B4 A4 F#4 D#4 E4"),
        ("Gb", [66, 71, 70, 66], "Gb major", "Gb4 Cb5 Bb4 Gb4"),
        ("F#m", [66, 65, 66], "F# minor", "F#4 E#4 F#4"),
        ("D", [62, 66, 69, 64], "D major", "D4 F#4 A4 E4"),
    ],
)
def test_keys_and_spelling(signature, pitches, key, spelled):
    meta = [MetaMessage("key_signature", key=signature)] if signature else []
    found = reading("a.mid", midi(line(pitches), meta=meta))
    assert (str(found.tunes[0].key), names(found.tunes[0])) == (key, spelled)
    is_reported = any(f"estimated {key}" in notice.why for notice in found.guessed)
    assert is_reported == (signature in (None, "C"))
