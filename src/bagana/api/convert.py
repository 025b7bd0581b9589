"""Tunes and pieces as text, bytes, timed notes or a music21 stream, with no file in between."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple, cast

from bagana.core.errors import InputError, OutputError
from bagana.core.tunes.tune import Tune
from bagana.requests.keywords import checked
from bagana.requests.options import TunesLike
from bagana.requests.sources import tunes_of

if TYPE_CHECKING:
    from music21.stream.base import Score


class TimedNote(NamedTuple):
    """A note as it is played: in seconds, and so many `cents` above its MIDI number."""

    start: float
    length: float
    midi: int
    cents: float
    part: str


def _tunes(music: TunesLike) -> tuple[Tune, ...]:
    reading = tunes_of(music, {})
    if reading.skipped or not reading.tunes:
        raise InputError(str(reading.skipped[0]) if reading.skipped else "There is no tune here.")
    return reading.tunes


def _one_tune(music: TunesLike) -> Tune:
    tune, *others = _tunes(music)
    if others:
        raise InputError(f"That is {len(others) + 1} tunes. Give one piece or one tune.")
    return tune


@checked
def to_abc(music: TunesLike) -> str:
    """One tune or several, as `write` would put them in an ABC file.

    >>> bagana.to_abc([67, 69, 71, 67]).count("X:")
    1
    """
    from bagana.formats.abc.writer import abc_text

    return abc_text(_tunes(music))


@checked
def to_musicxml(music: TunesLike) -> str:
    """One tune as MusicXML.

    >>> bagana.to_musicxml([67, 69, 71, 67]).count("<pitch>")
    4
    """
    from bagana.formats.musicxml.writer import musicxml_text

    return musicxml_text(_one_tune(music))


@checked
def to_midi(music: TunesLike) -> bytes:
    """One tune as the bytes of a MIDI file.

    >>> bagana.to_midi([67, 69, 71, 67])[:4]
    b'MThd'
    """
    from bagana.formats.midi.writer import midi_bytes

    return midi_bytes(_one_tune(music))


@checked
def timed_notes(music: TunesLike) -> list[TimedNote]:
    """Every note of one tune in order of time, with its repeats played out, and its other parts.

    >>> [note.midi for note in bagana.timed_notes([67, 69, 71, 67])]
    [67, 69, 71, 67]
    """
    from bagana.formats.audio.performance import performance_of

    played = performance_of(_one_tune(music))
    notes = (
        TimedNote(played.seconds(note.start), played.held(note), note.midi, note.cents, part.name)
        for part in played.parts
        for note in part.notes
    )
    return sorted(notes, key=lambda note: note.start)


def to_music21(music: TunesLike) -> "Score":
    """One tune as a score of music21, which must be installed.

    >>> [pitch.midi for pitch in bagana.to_music21([67, 69, 71, 67]).pitches]
    [67, 69, 71, 67]
    """
    if not find_spec("music21"):
        raise OutputError("For a stream, install the extra: pip install 'bagana[music21]'.")
    from music21.converter import parseData

    return cast("Score", parseData(to_musicxml(music), format="musicxml"))
