"""A tune as a WAV file, played on the synthesised lyre."""

import struct
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from bagana.core import limits
from bagana.core.music.tune import Tune
from bagana.formats.safe_text import one_line
from bagana.formats.writers.lyre import RATE, RING, pluck
from bagana.formats.writers.sounding import midi_numbers, tempo_of

_LOUDEST = 32767
# Leaves room for a note to ring under the next one.
_LEVEL = 0.5 * _LOUDEST


def _chunk(name: bytes, data: bytes) -> bytes:
    return name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)


def _info(tune: Tune) -> bytes:
    texts = {b"INAM": tune.title, b"ICMT": " | ".join(tune.remarks), b"ISFT": "bagana"}
    fields = (_chunk(name, one_line(text).encode() + b"\0") for name, text in texts.items() if text)
    return _chunk(b"LIST", b"INFO" + b"".join(fields))


@lru_cache(maxsize=256)
def _note(midi: int, held: int) -> NDArray[np.int32]:
    ring = max(1, min(held, int(RING * RATE)))
    wave = pluck(midi)[: held + ring]
    fade = np.minimum(1, (held + ring - np.arange(len(wave))) / ring)
    return np.asarray(_LEVEL * wave * fade, np.int32)


def _samples(tune: Tune) -> NDArray[np.int16]:
    numbers, played = midi_numbers(tune), tune.form.played
    quarter = 60 / tempo_of(tune) * RATE
    lengths = [
        [float(length) * quarter for length in (t.rest_before, t.duration, t.rest_after)]
        for t in tune.rhythm
    ]
    starts = list(accumulate((sum(lengths[note]) for note in played), initial=0.0))
    limits.WAV_SECONDS.check(starts[-1] / RATE)
    samples = np.zeros(round(starts[-1] + RING * RATE) + 2, "<i2")
    for note, start in zip(played, starts, strict=False):
        before, held, _ = lengths[note]
        wave = _note(numbers[note], int(held))
        under = samples[round(start + before) :][: len(wave)]
        under[:] = np.minimum(np.maximum(under + wave, -_LOUDEST), _LOUDEST)
    return samples


def wav_bytes(tune: Tune) -> bytes:
    """16-bit mono sound, with the title and the remarks in its INFO chunk."""
    samples = _samples(tune)
    layout = _chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, RATE, 2 * RATE, 2, 16))
    header = b"WAVE" + layout + _info(tune) + b"data" + struct.pack("<I", samples.nbytes)
    return b"".join(
        [b"RIFF", struct.pack("<I", len(header) + samples.nbytes), header, samples.data]
    )
