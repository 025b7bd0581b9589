"""The synthesised sounds. A note is a few layers of harmonics, each swelling and dying away.

A browser plays a layer with one oscillator, so the page and the WAV file sound the same.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from bagana.core.arrays import Floats

RATE = 44_100
# The melody's amplitude, which leaves headroom for chords and for a note to ring under the next.
LEVEL = 0.45

_HIGHEST_HERTZ = 8_000
# Small loudspeakers play little below this.
_SMALL_SPEAKER_HERTZ = 400
_PERIOD = 4096


@frozen(eq=False)
class Layer:
    """Harmonics that swell evenly for `rise` seconds, and then fall by 1/e every `decay` seconds.

    Harmonic k, from 1, is the real part of `harmonics[k - 1] * exp(2πi k f t)`.
    """

    harmonics: NDArray[np.complex128]
    rise: float
    decay: float = math.inf


@frozen
class Timbre:
    """`program` is the nearest in General MIDI, from 0. `peak` evens out the sounds' loudness.

    After it ends, a note fades for `ring` seconds, or for its own length if that is less. If
    `is_detached` it fades before it ends, so that repeated notes are heard apart.
    """

    program: int
    peak: float
    ring: float
    is_detached: bool
    layers: Callable[[float, Floats], list[Layer]]

    def fade(self, seconds: float) -> tuple[float, float]:
        """When a note of this length starts to fade, and when it is silent."""
        if self.is_detached:
            return seconds - min(seconds / 2, self.ring), seconds
        return seconds, seconds + min(seconds, self.ring)


def _layer(strengths: Floats, rise: float, decay: float = math.inf) -> Layer:
    # Phases that spread each period's energy in time keep the peaks low.
    phases = np.exp(0.04j * np.arange(1, len(strengths) + 1) ** 2)
    return Layer(np.asarray(strengths * phases, np.complex128), rise, decay)


def _band(hertz: Floats, centre: float, octaves: float) -> Floats:
    return np.asarray(np.exp(-((np.log2(hertz / centre) / octaves) ** 2)), np.float64)


def _lyre(hertz: float, k: Floats) -> list[Layer]:
    """Gut strings that buzz against leather on the bridge.

    Harmonics 2 to 4 are louder than the first. The buzz swells after the pluck, and falls in pitch
    as it fades.
    """
    decay = float(np.clip(1.3 * (65 / hertz) ** 0.35, 0.35, 1.3))
    string = 2.2 / k**1.1
    string[:4] = (0.55, 1.0, 0.9, 0.7)[: len(k)]
    lasting = np.exp(-k * hertz / 1500)
    buzz = 0.35 * min(1.0, hertz / 130) ** 0.5 * (k > 4)
    return [
        _layer(string * lasting, 0.004, decay),
        _layer(string * (1 - lasting), 0.004, decay / 3),
        _layer(buzz * _band(k * hertz, 2400, 0.6), 0.05, decay / 3),
        _layer(buzz * _band(k * hertz, 1000, 0.9), 0.08, decay),
    ]


def _harp(hertz: float, k: Floats) -> list[Layer]:
    """A mellow pluck whose high harmonics fade quickly. Low strings have more of them."""
    decay = float(np.clip(0.9 * (440 / hertz) ** 0.5, 0.3, 1.8))
    string = 1 / np.maximum(1, k * min(1.0, hertz / _SMALL_SPEAKER_HERTZ)) ** 1.7 / k**0.3
    lasting = np.exp(-(k - 1) * hertz / 1200)
    return [
        _layer(string * lasting, 0.005, decay),
        _layer(string * (1 - lasting), 0.003, decay / 5),
    ]


def _flute(hertz: float, k: Floats) -> list[Layer]:
    """A steady, soft tone with a brighter start."""
    pipe = np.exp(-(k - 1) * min(1.2, hertz / _SMALL_SPEAKER_HERTZ)) * np.where(k % 2, 1, 0.7)
    return [_layer(pipe, 0.035), _layer(0.25 * np.sqrt(pipe) * (k > 1), 0.015, 0.04)]


def _whistle(hertz: float, k: Floats) -> list[Layer]:
    """Purer than a flute, with a chiff."""
    pipe = np.exp(-(k - 1) * min(1.7, hertz / 250))
    return [_layer(pipe, 0.015), _layer(0.4 * np.sqrt(pipe) * (k > 1), 0.006, 0.025)]


def _recorder(hertz: float, k: Floats) -> list[Layer]:
    """Hollow, with its even harmonics weak."""
    pipe = np.exp(-(k - 1) * min(0.8, hertz / _SMALL_SPEAKER_HERTZ)) * np.where(k % 2, 1, 0.3)
    return [_layer(pipe, 0.02), _layer(0.2 * np.sqrt(pipe) * (k > 1), 0.008, 0.03)]


def _fiddle(hertz: float, k: Floats) -> list[Layer]:
    """A bowed string's sawtooth, through the resonances of the body and the bridge."""
    body = 0.4 + _band(k * hertz, 470, 0.5) + 0.9 * _band(k * hertz, 2500, 0.5)
    return [_layer(body / k * np.exp(-k * hertz / 5000), 0.05)]


def _melodeon(hertz: float, k: Floats) -> list[Layer]:
    """A free reed."""
    return [_layer(np.exp(-k * hertz / 2500) / k**0.7 * np.where(k % 2, 1, 0.65), 0.025)]


def _pipes(hertz: float, k: Floats) -> list[Layer]:
    """A nasal chanter, which speaks at once."""
    return [_layer((0.4 + _band(k * hertz, 2200, 0.8)) / k**0.8, 0.008)]


def _voice(hertz: float, k: Floats) -> list[Layer]:
    """The formants of a sung "ah"."""
    formants = ((650, 0.4, 2.0), (1080, 0.25, 1.0), (2800, 0.2, 0.5))
    vowel = 0.35 + sum(peak * _band(k * hertz, centre, width) for centre, width, peak in formants)
    return [_layer(vowel / k**1.3 * np.exp(-k * hertz / 4000), 0.06)]


def _tone(_: float, k: Floats) -> list[Layer]:
    """A sine wave."""
    return [_layer(np.ones_like(k[:1]), 0.01)]


TIMBRES = {
    "harp": Timbre(46, 1.0, 0.25, False, _harp),
    # The sitar, whose bridge also buzzes.
    "lyre": Timbre(104, 1.0, 0.6, False, _lyre),
    "flute": Timbre(73, 0.65, 0.03, True, _flute),
    "whistle": Timbre(78, 0.55, 0.02, True, _whistle),
    "recorder": Timbre(74, 0.55, 0.025, True, _recorder),
    "fiddle": Timbre(40, 0.7, 0.04, True, _fiddle),
    "melodeon": Timbre(21, 0.7, 0.03, True, _melodeon),
    "pipes": Timbre(109, 0.65, 0.015, True, _pipes),
    "voice": Timbre(52, 0.7, 0.06, True, _voice),
    # The ocarina, which is nearly a sine wave.
    "tone": Timbre(79, 0.45, 0.01, True, _tone),
}


def frequency(midi: float) -> float:
    return float(440 * 2 ** ((midi - 69) / 12))


def _period(harmonics: NDArray[np.complex128]) -> Floats:
    return np.asarray(np.fft.irfft(np.pad(harmonics, (1, 0)), _PERIOD) * _PERIOD / 2, np.float64)


@lru_cache(maxsize=512)
def layers(sound: str, midi: float) -> tuple[Layer, ...]:
    """A note's layers, scaled so that together they stay between -1 and 1."""
    hertz, timbre = frequency(midi), TIMBRES[sound]
    count = int(np.clip(_HIGHEST_HERTZ // hertz, 1, 256))
    found = timbre.layers(hertz, np.arange(1.0, count + 1))
    peak = np.abs(_period(np.sum([layer.harmonics for layer in found], axis=0))).max()
    scale = timbre.peak / peak
    return tuple(evolve(layer, harmonics=layer.harmonics * scale) for layer in found)


def samples(sound: str, midi: float, span: range) -> NDArray[np.float32]:
    """The samples in `span` of a note that is never released."""
    time = np.arange(span.start, span.stop) / RATE
    phase = np.rint(time * frequency(midi) * _PERIOD).astype(np.intp) % _PERIOD
    wave, seconds = np.zeros(len(span), np.float32), time.astype(np.float32)
    for layer in layers(sound, midi):
        dying = np.exp(np.minimum(0, layer.rise - seconds) / layer.decay)
        level = np.minimum(seconds / layer.rise, dying)
        wave += level * _period(layer.harmonics).astype(np.float32)[phase]
    return wave
