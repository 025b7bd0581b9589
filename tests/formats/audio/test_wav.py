import io
import wave

import mido
import numpy as np
import pytest
from attrs import evolve

from bagana.core.errors import InputError, LimitError
from bagana.core.music.instrument import SOUNDS
from bagana.core.tunes.chords import Progression
from bagana.formats.audio.wav import wav_bytes
from bagana.formats.midi.writer import midi_bytes
from tests.random_tunes import typed_tune


def sound(tune):
    with wave.open(io.BytesIO(wav_bytes(tune))) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768, file.getframerate()


def strengths(samples, rate, frequencies):
    turns = np.outer(frequencies, np.arange(len(samples)) / rate)
    return np.abs(np.exp(2j * np.pi * turns) @ (samples * np.hanning(len(samples))))


def test_the_wav_plays_each_note_at_its_time_and_pitch():
    tune = typed_tune("||: A :||", "A=3", "1 1 r2 1", "A4 C5 E4", key="C", tempo=60)
    samples, rate = sound(tune)
    hertz = [440.0, 523.25, 329.63]
    ends = [samples[int((second + 0.65) * rate) : (second + 1) * rate] for second in range(10)]
    loudest = [int(strengths(end, rate, hertz).argmax()) if end.any() else None for end in ends]
    assert loudest == [0, 1, None, None, 2] * 2
    assert 0.3 < np.abs(samples).max() < 0.99


def test_the_buzz_is_harmonic_and_the_low_partials_outdo_the_fundamental():
    samples, rate = sound(typed_tune("A", "A=1", "4", "A2", key="C", tempo=60, sound="lyre"))
    start = samples[rate // 10 : rate // 2]
    partials = strengths(start, rate, 110 * np.arange(1, 31))
    between = strengths(start, rate, 110 * np.arange(1.5, 31))
    assert (partials[1:4] > partials[0]).all()
    assert partials[15:25].mean() > partials.max() / 20 > 10 * between.max()


def power(samples, rate):
    return np.abs(np.fft.rfft(samples)) ** 2, np.fft.rfftfreq(len(samples), 1 / rate)


def test_a_small_speaker_gets_nearly_half_of_each_bagana_string():
    for finger in range(1, 6):
        tune = typed_tune("A", "A=5", "1 1 1 1 1")
        energy, hertz = power(*sound(evolve(tune, notes=(finger,) * 5)))
        assert energy[hertz > 400].sum() > 0.45 * energy.sum()


def test_the_plain_tone_is_a_steady_sine_that_parts_repeated_notes():
    samples, rate = sound(typed_tune("A", "A=2", "1 1", "A4 A4", key="C", tempo=60, sound="tone"))
    energy, hertz = power(samples[rate // 10 : 9 * rate // 10], rate)
    assert rate == 44_100
    assert energy[abs(hertz - 440) < 2].sum() > 0.9999 * energy.sum()
    assert np.abs(samples[rate - 20 : rate + 20]).max() < np.abs(samples).max() / 10


def test_a_long_note_has_no_seam():
    samples, rate = sound(typed_tune("A", "A=1", "20", "A4", key="C", tempo=60, sound="tone"))
    steady = samples[rate : 19 * rate]
    assert np.abs(steady - np.roll(steady, rate)).max() < 0.01 * steady.max()


def test_chords_sound_under_the_tune_and_are_softer():
    tune = typed_tune("A", "A=1", "4", "E5", key="C", tempo=120)
    chords = Progression.parse("Am").laid_over(tune.form, tune.rhythm)
    plain, rate = sound(tune)
    under = sound(evolve(tune, chords=chords))[0] - plain
    a, b_flat, c = strengths(under, rate, [220.0, 233.08, 261.63])
    assert min(a, c) > 50 * b_flat
    assert 0.2 < under.std() / plain.std() < 0.7


def test_each_sound_has_its_own_wave_and_midi_program():
    def program(tune):
        track = mido.MidiFile(file=io.BytesIO(midi_bytes(tune))).tracks[0]
        return next(message.program for message in track if message.type == "program_change")

    fingers, pitched = typed_tune("A", "A=1"), typed_tune("A", "A=1", notes="C4", key="C")
    tunes = {name: evolve(pitched, sound=name) for name in SOUNDS}
    assert len({*map(program, tunes.values())}) == len({*map(wav_bytes, tunes.values())}) == 10
    assert (program(pitched), program(fingers)) == (program(tunes["harp"]), program(tunes["lyre"]))
    with pytest.raises(InputError, match="Unknown sound 'kazoo'"):
        wav_bytes(evolve(pitched, sound="kazoo"))


def test_the_wav_records_title_and_remarks():
    data = wav_bytes(typed_tune("A", "A=1", title="በገና", remarks=("seed 4", "stand-in")))
    assert b"INAM\x0a\0\0\0" + "በገና\0".encode() in data
    assert b"ICMT\x10\0\0\0seed 4\nstand-in\0" in data
    assert int.from_bytes(data[4:8], "little") == len(data) - 8


def test_too_much_music_is_refused():
    with pytest.raises(LimitError, match="instead"):
        wav_bytes(typed_tune("A", "A=30000"))
