"""The sound of a buzzing lyre: long-ringing gut strings that slap against leather on the bridge.

The buzz is harmonic: a band of high partials that swells after the pluck and sinks as the string
dies away. Partials 2 to 4 are stronger than the fundamental.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

RATE = 22_050
# A note rings on for its own length again, fading, but for no more seconds than this.
RING = 0.6

_LOWEST_PARTIALS = (0.55, 1.0, 0.9, 0.7)
_HIGHEST_HERTZ = 6_000
_FRAMES, _PERIOD = 64, 4096


def _spectra(hertz: float, seconds: float) -> NDArray[np.float64]:
    """The strength of each partial (columns) at evenly spaced moments (rows)."""
    count = int(np.clip(_HIGHEST_HERTZ // hertz, 1, 256))
    partials = np.arange(1, count + 1)
    age = np.linspace(0, 1, _FRAMES + 1)[:, None]
    string = 2.2 / partials**1.1
    string[:4] = _LOWEST_PARTIALS[:count]
    string = string * np.exp(-age * (2.6 + partials * hertz / 700))
    band = np.log(partials * hertz / (900 + 1900 * np.exp(-3 * age)))
    swell = 1 - 0.6 * np.exp(-age * seconds / 0.06)
    buzz = 0.2 * swell * np.exp(-3.2 * age - (band / 0.45) ** 2) * (partials > 4)
    spectra: NDArray[np.float64] = string + buzz
    return spectra


@lru_cache(maxsize=128)
def pluck(midi: int) -> NDArray[np.float32]:
    """One string, plucked and left to die away: read-only samples from -1 to 1."""
    hertz = 440 * 2 ** ((midi - 69) / 12)
    seconds = float(np.clip(4 * (65 / hertz) ** 0.35, 1, 4))
    spectra = _spectra(hertz, seconds) * (hertz < RATE / 2)
    # Phases that spread each period's energy in time keep the peaks low.
    phases = np.exp(0.04j * np.arange(1, spectra.shape[1] + 1) ** 2)
    periods = np.fft.irfft(np.pad(spectra * phases, ((0, 0), (1, 0))), _PERIOD)
    time = np.arange(int(seconds * RATE)) / RATE
    place = np.rint(time * hertz * _PERIOD).astype(np.intp) % _PERIOD
    blend, frame = np.modf(time / seconds * _FRAMES)
    row = frame.astype(np.intp)
    wave = periods[row, place] * (1 - blend) + periods[row + 1, place] * blend
    wave *= np.minimum(1, np.minimum(time / 0.004, (seconds - time) / 0.4))
    samples: NDArray[np.float32] = (wave / (np.abs(wave).max() or 1)).astype(np.float32)
    samples.flags.writeable = False
    return samples
