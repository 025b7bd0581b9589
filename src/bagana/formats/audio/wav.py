"""A tune as a WAV file."""

import io
import struct
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from bagana.core import limits
from bagana.core.tunes.tune import Tune
from bagana.formats.audio import performance
from bagana.formats.audio.timbres import LEVEL, RATE, TIMBRES, samples
from bagana.formats.safe_text import one_line

_LOUDEST = 32767
# A longer note is synthesised this many samples at a time.
_STRETCH = 2**18


def _chunk(name: bytes, data: bytes) -> bytes:
    return name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)


def _info(tune: Tune) -> bytes:
    def credited(kind: str) -> str:
        return "; ".join(one_line(credit.text) for credit in tune.credits if credit.kind == kind)

    credits = (f"{kind.title()}: {text}" for kind, text in tune.credits)
    texts = {
        b"INAM": one_line(tune.title),
        b"IART": credited("composer"),
        b"ICOP": credited("rights"),
        b"ICMT": "\n".join(map(one_line, (*tune.remarks, *credits))),
        b"ISFT": "bagana",
    }
    fields = (_chunk(name, text.encode() + b"\0") for name, text in texts.items() if text)
    return _chunk(b"LIST", b"INFO" + b"".join(fields))


def _note_waves(
    part: performance.PlayedPart, played: performance.Performance
) -> Iterator[tuple[int, NDArray[np.int32]]]:
    """Each note's start, in samples, and its wave. Equal notes are synthesised once."""
    sound, level = part.sound, LEVEL * part.level
    starts: dict[float, defaultdict[float, list[int]]] = defaultdict(lambda: defaultdict(list))
    for note in part.notes:
        start = round(played.seconds(note.start) * RATE)
        starts[note.midi + note.cents / 100][played.held(note)].append(start)
    for midi, by_length in starts.items():
        fades = {length: TIMBRES[sound].fade(length) for length in by_length}
        whole = range(int(RATE * fades[max(fades)][1]))
        for first in whole[::_STRETCH]:
            held = samples(sound, midi, whole[first : first + _STRETCH]) * (level * _LOUDEST)
            for length, (fading, silent) in fades.items():
                wave = held[: max(0, int(RATE * silent) - first)]
                left = RATE * silent - first - np.arange(len(wave), dtype=np.float32)
                faded = (wave * np.minimum(1, left / (RATE * (silent - fading)))).astype(np.int32)
                yield from ((start + first, faded) for start in by_length[length] if len(wave))


def _mix(played: performance.Performance, mix: NDArray[np.int16]) -> None:
    for part in played.parts:
        for start, wave in _note_waves(part, played):
            under = mix[start : start + len(wave)]
            total = wave + under
            under[:] = np.maximum(np.minimum(total, _LOUDEST, out=total), -_LOUDEST, out=total)


def wav_bytes(tune: Tune) -> bytes:
    """16-bit mono sound, with the title, remarks and credits in its INFO chunk."""
    played = performance.performance_of(tune)
    seconds = played.seconds(played.length)
    limits.WAV_SECONDS.check(seconds)
    ring = max(
        TIMBRES[sound].ring for sound in (performance.CHORD_SOUND, *(p.sound for p in played.parts))
    )
    size = 2 * round((seconds + ring) * RATE + 2)
    encoding = _chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, RATE, 2 * RATE, 2, 16))
    header = b"WAVE" + encoding + _info(tune) + b"data" + struct.pack("<I", size)
    # The sound is mixed in the file's own memory, since an hour of it takes 300 MB.
    file = io.BytesIO(b"RIFF" + struct.pack("<I", len(header) + size) + header)
    first = file.seek(0, io.SEEK_END)
    file.seek(first + size - 1)
    file.write(b"\0")
    with file.getbuffer() as memory:
        _mix(played, np.frombuffer(memory[first:], "<i2"))
    return file.getvalue()
