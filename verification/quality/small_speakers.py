"""How much of each sound is left on the bagana's five strings, if nothing under 400 Hz is played.

    python -m verification.quality.small_speakers

The figures are for the first 0.6 s of a note: the share of its energy above 400 Hz.
"""

import numpy as np

from bagana.core.music.instrument import SOUNDS
from bagana.formats.audio.timbres import RATE, samples
from bagana.formats.stored.builtin import builtin_style


def share_above(hertz: float, sound: str, midi: int) -> float:
    wave = samples(sound, midi, range(int(0.6 * RATE)))
    energy = np.abs(np.fft.rfft(wave)) ** 2
    return float(energy[np.fft.rfftfreq(len(wave), 1 / RATE) > hertz].sum() / energy.sum())


if __name__ == "__main__":
    strings = [pitch for _, pitch in builtin_style("bagana").tunings[0].strings]
    for sound in SOUNDS:
        print(f"{sound:6}", *(f"{p} {share_above(400, sound, p.midi):.0%} " for p in strings))
