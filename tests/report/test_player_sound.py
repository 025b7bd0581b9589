"""The page's player makes the sound that the WAV file has."""

import io
import wave

import numpy as np
import pytest
from attrs import evolve

from bagana.core.music.instrument import SOUNDS
from bagana.core.tunes.chords import Progression
from bagana.formats.audio.wav import wav_bytes
from bagana.report.piece_page import tunebook_page
from tests.random_tunes import typed_tune

# Plays into a buffer instead of the loudspeakers. The player starts a tenth of a second in.
RECORD = """async () => {
  const offline = new OfflineAudioContext(1, 44100, 44100);
  offline.resume = () => {};
  window.AudioContext = function () { return offline; };
  document.querySelector(".player button").click();
  return (await offline.startRendering()).getChannelData(0).slice(4410).join();
}"""


@pytest.mark.parametrize("sound", SOUNDS)
def test_the_page_and_the_wav_file_sound_alike(sound, open_page):
    tune = typed_tune("A", "A=3", "1/2 1/2 3", "A2 E4 C5", key="C", tempo=120, sound=sound)
    tune = evolve(tune, chords=Progression.parse("Am").laid_over(tune.form, tune.rhythm))
    page = open_page(tunebook_page([tune]))
    played = np.array(page.evaluate(RECORD).split(","), float)
    with wave.open(io.BytesIO(wav_bytes(tune))) as file:
        written = np.frombuffer(file.readframes(len(played)), "<i2") / 32768
    assert np.std(played - written) < 0.03 * np.std(written)
