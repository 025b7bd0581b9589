"""The one place that knows lytk, which reads the notes of ABC, MusicXML and kern, and times MIDI.

lytk loses much of the form, so each reader takes the marks from the file itself.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache

import lytk

from bagana.core.errors import InputError
from bagana.core.music.pitch import LETTERS
from bagana.formats.readers.staff import Bar, Sound, Tone, height, ticks, top_line

_MOST_STAVES = 8


@contextmanager
def _blaming(kind: str) -> Iterator[None]:
    try:
        yield
    except (lytk.LytkError, ValueError, ArithmeticError) as error:
        raise InputError(f"This is not readable {kind}: {str(error)[:200]}.") from None


@lru_cache(maxsize=1024)
def _ticks(wholes: tuple[int, int]) -> int:
    return max(0, ticks(4 * Fraction(*wholes)))


def _notes(element: lytk.Note | lytk.Rest | lytk.Chord) -> list[lytk.Note]:
    if isinstance(element, lytk.Note):
        return [element]
    return element.notes if isinstance(element, lytk.Chord) else []


def _is_tied(note: lytk.Note) -> bool:
    ties = note.ties
    return "start" in ties or "continue" in ties


@lru_cache(maxsize=1024)
def _tone(midi: int, letter: str, octave: int) -> Tone:
    return Tone(midi, 7 * (octave + 1) + LETTERS.index(letter))


def _sound(element: lytk.Note | lytk.Rest | lytk.Chord) -> Sound | None:
    """A rest, a note or the top of a chord. None for a grace note."""
    length, notes = _ticks(element.duration_fraction), _notes(element)
    if not notes:
        return Sound(None, length) if length else None
    top = max(notes, key=lambda note: note.midi) if notes[1:] else notes[0]
    if top.is_grace or not length:
        return None
    pitch = top.pitch
    return Sound(_tone(pitch.midi, pitch.step, pitch.octave), length, _is_tied(top))


def _bar(voice: lytk.Voice) -> Bar:
    return tuple(filter(None, map(_sound, voice.elements)))


def _top_voice(measures: list[dict[int, Bar]]) -> list[Bar]:
    """The highest of a staff's voices; in a bar where it is absent, the highest there."""
    voices: dict[int, list[Bar]] = defaultdict(list)
    for measure in measures:
        for number, bar in measure.items():
            voices[number].append(bar)
    top = top_line(voices) if voices else 0
    return [
        measure.get(top) or max(measure.values(), key=lambda bar: height([bar]), default=())
        for measure in measures
    ]


def _sounds(score: lytk.Score) -> Bar:
    measures = (measure for part in score.iter_parts() for measure in part.measures)
    bars = _top_voice([{voice.number: _bar(voice) for voice in m.voices} for m in measures])
    return tuple(sound for bar in bars for sound in bar)


def abc_bar(music: str, unit: str, key: str) -> Bar:
    """One bar of ABC. It is given no metre, or lytk would bar it anew."""
    with _blaming("ABC"):
        return _sounds(lytk.from_abc_string(f"X:1\nL:{unit}\nK:{key}\n {music}\n"))


def kern_note(token: str) -> Sound:
    """One kern note or rest. lytk refuses whole files whose spines split."""
    with _blaming("kern"):
        first, *tied = _sounds(lytk.from_humdrum_string(f"**kern\n{token}\n*-\n"))
    return Sound(first.note, first.ticks + sum(sound.ticks for sound in tied))


def musicxml_lines(text: str) -> dict[tuple[str, int], list[Bar]]:
    """The top voice of each staff, measure by measure, under its part's id and its number."""
    lines: dict[tuple[str, int], list[Bar]] = {}
    with _blaming("MusicXML"):
        for part in lytk.from_musicxml_string(text).iter_parts():
            measures = part.measures
            staves: dict[int, list[dict[int, Bar]]] = {}
            for i, measure in enumerate(measures):
                for voice in measure.voices:
                    if elements := voice.elements:
                        staff = min(max(1, elements[0].staff), _MOST_STAVES)
                        if staff not in staves:
                            staves[staff] = [{} for _ in measures]
                        staves[staff][i][voice.number] = _bar(voice)
            lines |= {(part.part_id, n): _top_voice(staves[n]) for n in sorted(staves)}
    return lines
