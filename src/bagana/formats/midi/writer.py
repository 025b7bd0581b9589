"""A tune as a Standard MIDI File, with its repeats played out."""

import io
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain, groupby
from operator import itemgetter

from mido import Message, MetaMessage, MidiFile, MidiTrack, UnknownMetaMessage, bpm2tempo

from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.transposing import at_sounding_pitch
from bagana.core.tunes.tune import Tune
from bagana.formats.audio import performance
from bagana.formats.audio.changes import played_keys
from bagana.formats.audio.timbres import TIMBRES
from bagana.formats.midi.credits import KEY_LABEL, credit_events
from bagana.formats.midi.file import Meta
from bagana.formats.midi.singing import singing_of
from bagana.formats.notation.markings import Syllable
from bagana.formats.notation.measures import Measure, barring_of, played_measures
from bagana.formats.record.line import record_line
from bagana.formats.safe_text import one_line

_USUAL_RESOLUTION, _FINEST_RESOLUTION = 480, 32767
_MELODY_VELOCITY = 90
_CHANNELS = [channel for channel in range(16) if channel != 9]  # That one is for drums.
# Registered parameter 0, the range of a bend, is set to two semitones.
_BEND_RANGE, _BEND_TO_A_CENT = ((101, 0), (100, 0), (6, 2), (38, 0)), 8192 / 200
_LONGEST_BEAT = 0xFFFFFF

# A signature, a tempo, a text of some kind, or a message's type, channel, value and velocity.
_MidiEvent = Metre | Key | float | tuple[Meta, str] | tuple[str, int, int, int]


def _resolution(divisions: int) -> int:
    """Ticks to a quarter note: exact wherever the format allows."""
    exact = (math.lcm(divisions, _USUAL_RESOLUTION), divisions)
    return next((ticks for ticks in exact if ticks <= _FINEST_RESOLUTION), _FINEST_RESOLUTION)


def _key_name(key: Key) -> str:
    """MIDI knows only major and minor; another mode goes by the major key of its signature."""
    if key.mode == "minor":
        return f"{key.tonic.name}m"
    return Pitch(4 * key.fifths, (key.fifths + 1) // 7).name


def _metre_of(length: Fraction, usual: Metre) -> Metre:
    """The time signature of a short or a long bar, if there is one."""
    whole_notes = length / 4
    unit = max(usual.unit, whole_notes.denominator)
    if 64 % whole_notes.denominator or whole_notes * unit > 255:
        return usual
    return Metre(int(whole_notes * unit), unit)


def _metres(bars: Iterable[Measure], divisions: int) -> Iterator[tuple[int, Metre]]:
    """When each time signature begins. A short or long bar gets its own, to keep the bar lines."""
    heard: list[tuple[Measure, int]] = []
    previous = None
    for bar in bars:
        if previous and (previous.stop, previous.metre) == (bar.start, bar.metre):
            heard[-1] = bar, heard[-1][1] + bar.stop - bar.start
        else:
            heard.append((bar, bar.stop - bar.start if previous else bar.stop))
        previous = bar
    now, current = 0, None
    for i, (bar, ticks) in enumerate(heard):
        usual, length = bar.metre.counted, Fraction(ticks, divisions)
        is_odd = length > usual.bar or (length < usual.bar and i < len(heard) - 1)
        metre = _metre_of(length, usual) if is_odd else usual
        if metre != current:
            yield now, metre
        now, current = now + ticks, None if is_odd else metre


def _header(tune: Tune, unsung: Sequence[str]) -> list[tuple[Meta, str]]:
    """The texts at the start. The standard puts a copyright notice first."""
    verses = [*(line for verse in unsung for line in (verse, "")), *tune.further_verses]
    texts = [
        (Meta.TRACK_NAME, tune.title),
        *((Meta.TEXT, remark) for remark in tune.remarks),
        *credit_events(tune.credits, verses if tune.further_verses else verses[:-1]),
        (Meta.TEXT, record_line(tune, is_score=False)),
    ]
    texts.sort(key=lambda event: event[0] is not Meta.COPYRIGHT)
    return [(kind, one_line(text)) for kind, text in texts]


def _keys(keys: Iterable[tuple[int, Key | None]]) -> Iterator[tuple[int, _MidiEvent]]:
    """Each signature, with a text that gives its mode."""
    for time, key in keys:
        if key and abs(key.fifths) <= 7:
            yield from ((time, key), (time, (Meta.TEXT, f"{KEY_LABEL}{key}")))


def _lyrics(
    notes: Sequence[performance.MelodyNote], sung: Sequence[Syllable]
) -> Iterator[tuple[int, _MidiEvent]]:
    for note, syllable in zip(notes, sung, strict=True):
        if syllable.text:
            yield note.start, (Meta.LYRIC, syllable.text + ("-" if syllable.joins_on else " "))


def _notes(
    part: performance.PlayedPart, free: Iterator[int]
) -> tuple[list[int], list[tuple[int, _MidiEvent]]]:
    """The channels that a part takes, and its events.

    A bend moves a whole channel, so the notes of a tuned chord each have their own. Note-offs come
    first, so that a note stops before it is struck again.
    """
    # General MIDI's loudness goes with the square of the velocity.
    velocity, is_tuned = round(_MELODY_VELOCITY * part.level**0.5), any(n.cents for n in part.notes)
    channels: defaultdict[int, int] = defaultdict(free.__next__)
    offs: list[tuple[int, _MidiEvent]] = []
    ons: list[tuple[int, _MidiEvent]] = []
    for start, together in groupby(part.notes, itemgetter(0)):
        for place, note in enumerate(together):
            channel = channels[place if is_tuned else 0]
            if is_tuned:
                ons.append((start, ("pitchwheel", channel, round(note.cents * _BEND_TO_A_CENT), 0)))
            ons.append((start, ("note_on", channel, note.midi, velocity)))
            offs.append((start + note.length, ("note_off", channel, note.midi, velocity)))
    return list(channels.values()), offs + ons


def _message(event: _MidiEvent, delta: int) -> Message | MetaMessage:
    if isinstance(event, int | float):
        return MetaMessage("set_tempo", tempo=min(_LONGEST_BEAT, bpm2tempo(event)), time=delta)
    if isinstance(event, Key):
        return MetaMessage("key_signature", key=_key_name(event), time=delta)
    if isinstance(event, Metre):
        signature = {"numerator": event.beats, "denominator": event.unit}
        return MetaMessage("time_signature", **signature, time=delta)
    if len(event) == 2:
        # As bytes, since mido encodes text by a global setting that another thread may change.
        return UnknownMetaMessage(event[0], event[1].encode(), time=delta)
    kind, channel, value, velocity = event
    if kind == "pitchwheel":
        return Message(kind, channel=channel, pitch=value, time=delta)
    return Message(kind, channel=channel, note=value, velocity=velocity, time=delta)


def _set_up(part: performance.PlayedPart, channels: Iterable[int]) -> Iterator[Message]:
    controls = _BEND_RANGE if any(note.cents for note in part.notes) else ()
    for channel in channels:
        yield Message("program_change", channel=channel, program=TIMBRES[part.sound].program)
        for control, value in controls:
            yield Message("control_change", channel=channel, control=control, value=value)


def midi_bytes(tune: Tune) -> bytes:
    """The melody's track, and one for any chords or for each added voice.

    Silence before a pickup puts the first full bar on a bar line.
    """
    as_written, tune = tune, at_sounding_pitch(tune)
    played, barring, singing = performance.performance_of(tune), barring_of(tune), singing_of(tune)
    measures = list(played_measures(tune.form, barring))
    silence, resolution = measures[0].start, _resolution(played.divisions)
    # Making a mido message is slow, and most of them recur.
    message = cache(_message)

    def timed(events: Iterable[tuple[int, _MidiEvent]]) -> Iterator[Message | MetaMessage]:
        written = 0
        for time, event in sorted(events, key=itemgetter(0)):
            tick = (time + silence) * resolution // played.divisions
            yield message(event, tick - written)
            written = tick
        end = (played.length + silence) * resolution // played.divisions
        yield MetaMessage("end_of_track", time=end - written)

    metres = [(time - silence, metre) for time, metre in _metres(measures, played.divisions)]
    changes = chain(played.tempos, _keys(played_keys(tune, barring)))
    settings = [(time or -silence, change) for time, change in changes]
    lyrics = _lyrics(played.melody, singing.sung)
    tracks, free = [], iter(_CHANNELS)
    for number, part in enumerate(played.parts):
        texts = [(Meta.TRACK_NAME, part.name)] if number else _header(as_written, singing.unsung)
        channels, notes = _notes(part, free)
        events = timed(notes if number else [*settings, *metres, *lyrics, *notes])
        header = (_message(text, 0) for text in texts)
        tracks.append(MidiTrack([*header, *_set_up(part, channels), *events]))
    file = io.BytesIO()
    MidiFile(type=min(len(tracks) - 1, 1), ticks_per_beat=resolution, tracks=tracks).save(file=file)
    return file.getvalue()
