"""A tune as a Standard MIDI File, with its repeats played out."""

import io
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache

from mido import Message, MetaMessage, MidiFile, MidiTrack, bpm2tempo

from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.rhythm import Metre
from bagana.core.music.tune import Tune
from bagana.formats.safe_text import one_line
from bagana.formats.writers.bars import Bar, lay_out, played_bars
from bagana.formats.writers.printed_pitches import signature_key
from bagana.formats.writers.sounding import midi_numbers, tempo_of

_USUAL_RESOLUTION, _FINEST_RESOLUTION = 480, 32767
_HARP, _VELOCITY = 46, 90
_LONGEST_BEAT = 0xFFFFFF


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
    """The time signature of a short bar, if there is one."""
    whole_notes = length / 4
    unit = max(usual.unit, whole_notes.denominator)
    if 64 % whole_notes.denominator or whole_notes * unit > 255:
        return usual
    return Metre(int(whole_notes * unit), unit)


def _metres(bars: Iterable[Bar], divisions: int) -> Iterator[tuple[int, Metre]]:
    """When each time signature begins. A short bar gets its own, so later bars still line up."""
    heard: list[tuple[Bar, int]] = []
    previous = None
    for bar in bars:
        if previous and (previous.stop, previous.metre) == (bar.start, bar.metre):
            heard[-1] = bar, heard[-1][1] + bar.stop - bar.start
        else:
            heard.append((bar, bar.stop - bar.start if previous else bar.stop))
        previous = bar
    now, current = 0, None
    for i, (bar, ticks) in enumerate(heard):
        is_short = ticks < bar.full and i < len(heard) - 1
        metre = _metre_of(Fraction(ticks, divisions), bar.metre) if is_short else bar.metre
        if metre != current:
            yield now, metre
        now, current = now + ticks, None if is_short else metre


def _header(tune: Tune) -> Iterator[MetaMessage]:
    yield MetaMessage("track_name", name=one_line(tune.title))
    yield from (MetaMessage("text", text=one_line(remark)) for remark in tune.remarks)
    yield MetaMessage("set_tempo", tempo=min(_LONGEST_BEAT, bpm2tempo(tempo_of(tune))))
    if key := signature_key(tune):
        yield MetaMessage("key_signature", key=_key_name(key))
        yield MetaMessage("text", text=f"Key: {key}")


def midi_bytes(tune: Tune) -> bytes:
    """One track. Silence before a pickup puts the first full bar on a bar line."""
    layout, numbers = lay_out(tune.form, tune.rhythm), midi_numbers(tune)
    bars = list(played_bars(tune.form, layout))
    resolution = _resolution(layout.divisions)

    @cache
    def message(event: Metre | tuple[str, int], wait: int) -> Message | MetaMessage:
        if isinstance(event, Metre):
            signature = {"numerator": event.beats, "denominator": event.unit}
            return MetaMessage("time_signature", **signature, time=wait)
        return Message(event[0], note=event[1], velocity=_VELOCITY, time=wait)

    events: list[tuple[int, Metre | tuple[str, int]]] = [*_metres(bars, layout.divisions)]
    now = bars[0].start
    for bar in bars:
        for note, value, tied_back, tied_on in bar.heads:
            if note is not None and not tied_back:
                events.append((now, ("note_on", numbers[note])))
            now += value.ticks
            if note is not None and not tied_on:
                events.append((now, ("note_off", numbers[note])))
    track = MidiTrack([*_header(tune), Message("program_change", program=_HARP)])
    written = 0
    for time, event in sorted(events, key=lambda timed: timed[0]):
        tick = time * resolution // layout.divisions
        track.append(message(event, tick - written))
        written = tick
    track.append(MetaMessage("end_of_track", time=now * resolution // layout.divisions - written))
    file = io.BytesIO()
    MidiFile(type=0, ticks_per_beat=resolution, charset="utf-8", tracks=[track]).save(file=file)
    return file.getvalue()
