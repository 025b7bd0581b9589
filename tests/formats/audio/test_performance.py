import io
import json
import wave
from fractions import Fraction

import numpy as np
from attrs import evolve

from bagana.core.tunes.annotations import Transposition
from bagana.core.tunes.chords import Progression
from bagana.core.tunes.marks import NoteMark, TempoChange
from bagana.formats.audio.performance import performance_of
from bagana.formats.audio.wav import wav_bytes
from bagana.report.scores import Scores
from tests.random_tunes import typed_tune


def test_a_chord_is_struck_at_each_change_and_again_at_each_bar_line():
    tune = typed_tune("A", "A=3", "4 | 4 | 4", "E5 G5 D5", key="C")
    chords = Progression.parse("C | C | C G").laid_over(tune.form, tune.rhythm)
    played = performance_of(evolve(tune, chords=chords))
    struck = {}
    for note in played.parts[1].notes:
        struck.setdefault(note.start / played.divisions, set()).add(note.midi % 12)
    assert struck == {0: {0, 4, 7}, 4: {0, 4, 7}, 8: {0, 4, 7}, 10: {7, 11, 2}}


SLOWING = typed_tune(
    "||: A :||",
    "A=2",
    "2 2",
    "B4 E5",
    key="E",
    tempo=120,
    sound="tone",
    marks=(NoteMark(1, TempoChange(60), Fraction(1)),),
    transposition=Transposition(-1, -2),
)


def test_the_player_follows_the_tempo_through_a_repeat():
    scores = Scores()
    music, strokes = json.loads(scores.music(SLOWING)), json.loads(scores.sounds())["strokes"]
    heard = [(at, strokes[i]["held"], strokes[i]["voice"]) for at, i, *_ in music["melody"]]
    assert heard == [(0, 1, "tone69"), (1, 1.5, "tone74"), (2.5, 1, "tone69"), (3.5, 1.5, "tone74")]
    assert (music["length"], music["bars"]) == (5, [[1, 0], [1, 2.5]])


def test_a_wav_file_follows_the_tempo_at_sounding_pitch():
    with wave.open(io.BytesIO(wav_bytes(SLOWING))) as file:
        rate, sound = file.getframerate(), np.frombuffer(file.readframes(10**6), "<i2")
    tenths = (sound[int(rate * at) :][: rate // 10] for at in (0.85, 2.35, 3.35, 4.85))
    assert [10 * abs(np.fft.rfft(tenth)).argmax() for tenth in tenths] == [440, 590, 440, 590]
