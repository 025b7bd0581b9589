"""The one place that knows lytk, which reads the notes of ABC, MusicXML, kern and MIDI.

lytk loses much of the form, so each reader takes the marks from the file itself.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

import lytk

from bagana.core.errors import InputError
from bagana.core.pitch import LETTERS
from bagana.formats.staff import Bar, Sound, Tone, height, ticks, top_line


@contextmanager
def _blaming(kind: str) -> Iterator[None]:
    try:
        yield
    except (lytk.LytkError, ValueError, OverflowError) as error:
        raise InputError(f"This is not readable {kind}: {str(error)[:200]}.") from None


def _sound(element: lytk.Note | lytk.Rest | lytk.Chord) -> Sound | None:
    """A rest, a note or the top of a chord. None for a grace note."""
    length = ticks(4 * Fraction(*element.duration_fraction))
    if isinstance(element, lytk.Rest):
        return Sound(None, length) if length > 0 else None
    notes = element.notes if isinstance(element, lytk.Chord) else [element]
    top = max(notes, key=lambda note: note.midi, default=None)
    if top is None or top.is_grace or length <= 0:
        return None
    pitch = top.pitch
    tone = Tone(pitch.midi, 7 * (pitch.octave + 1) + LETTERS.index(pitch.step))
    return Sound(tone, length, not {"start", "continue"}.isdisjoint(top.ties))


def _bar(voice: lytk.Voice) -> Bar:
    return tuple(filter(None, map(_sound, voice.elements)))


def _melody(score: lytk.Score) -> list[Bar]:
    """The top voice of a score with one staff; where that voice is absent, the next."""
    parts = score.iter_parts()
    measures = [{v.number: _bar(v) for v in m.voices} for m in parts[0].measures] if parts else []
    voices: dict[int, list[Bar]] = defaultdict(list)
    for measure in measures:
        for number, bar in measure.items():
            voices[number].append(bar)
    top = top_line(voices) if len(voices) > 1 else next(iter(voices), 0)
    return [
        measure.get(top) or max(measure.values(), key=lambda bar: height([bar]), default=())
        for measure in measures
    ]


def abc_bar(music: str, unit: str, key: str) -> Bar:
    """One bar of ABC. It is given no metre, or lytk would bar it anew."""
    with _blaming("ABC"):
        bars = _melody(lytk.from_abc_string(f"X:1\nL:{unit}\nK:{key}\n {music}\n"))
    return tuple(sound for bar in bars for sound in bar)
