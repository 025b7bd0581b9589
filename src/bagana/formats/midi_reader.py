"""MIDI files: lytk puts the notes on a grid, and the top line of them is the melody."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from statistics import median

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.pitch import Key
from bagana.formats import lytk_adapter
from bagana.formats.key_finding import estimate_key, key_of_signature, spell
from bagana.formats.lytk_adapter import Played, Track
from bagana.formats.staff import QUARTER, Bar, Entry, Item, Sound, Staff, Tone, top_line

_TEMPO = re.compile(rb"\xff\x51\x03(...)", re.DOTALL)
_KEY_SIGNATURE = re.compile(rb"\xff\x59\x02(.)([\x00\x01])", re.DOTALL)
_TRACK_NAME = re.compile(rb"\xff\x03([\x01-\x7f]|[\x81-\xff][\x00-\x7f])")


def _tracks(data: bytes) -> list[bytes]:
    """The track chunks, all of which must be there."""
    if not data.startswith(b"MThd") or len(data) < 14:
        raise InputError("This is not a MIDI file: it does not start with a whole MThd header.")
    tracks: list[bytes] = []
    at = 8 + int.from_bytes(data[4:8])
    while len(tracks) < int.from_bytes(data[10:12]):
        end = at + 8 + int.from_bytes(data[at + 4 : at + 8])
        if end > len(data):
            raise InputError(f"This MIDI file is cut short in track {len(tracks) + 1}.")
        tracks += [data[at + 8 : end]] * data.startswith(b"MTrk", at)
        at = end
    return tracks


def _title(first_track: bytes) -> str:
    """The first track's name, which by the standard names the piece."""
    found = _TRACK_NAME.search(first_track)
    if found is None:
        return ""
    length = found[1][-1] + 128 * (found[1][0] - 128) * (len(found[1]) - 1)
    name = first_track[found.end() :][:length]
    try:
        return name.decode().strip(" \0")
    except UnicodeDecodeError:
        return name.decode("cp1252", "replace").strip(" \0")


def _skyline(notes: Sequence[Played]) -> list[Played]:
    """The highest note at each onset, unless it lies mostly under a higher one that is held."""
    line: list[Played] = []
    for _, together in groupby(sorted(notes), key=lambda note: note.start):
        note = max(together, key=lambda note: note.midi)
        if not line or line[-1].midi <= note.midi or 2 * line[-1].stop <= note.start + note.stop:
            line.append(note)
    if len(line) < 0.75 * len(notes):
        # With an accompaniment, what shows far below the melody in its rests is not part of it.
        floor = median(note.midi for note in line) - 12
        line = [note for note in line if note.midi >= floor]
    return line


def _lengths(line: Sequence[Played], end: int) -> list[int]:
    """Each note lasts until the next at most. A small gap off the grid is only articulation."""
    lengths = []
    for note, following in zip(line, [*(note.start for note in line[1:]), end], strict=True):
        stop = min(note.stop, following)
        if stop % (QUARTER // 48):
            beat = -(-stop // (QUARTER // 2)) * (QUARTER // 2)
            rounded = min(following, beat)
            stop = rounded if 4 * (rounded - stop) <= rounded - note.start else stop
        lengths.append(stop - note.start)
    return lengths


def _key(data: bytes, line: Sequence[Played], lengths: Sequence[int]) -> tuple[Key, str]:
    """The key, and what to say if it is not the file's own.

    Many programs write C major, or any signature, without asking; so it has to fit the notes.
    """
    tones = [Tone(note.midi, 0) for note in line]
    found = _KEY_SIGNATURE.search(data)
    fifths = int.from_bytes(found[1], signed=True) if found else 0

    def outside(signature: int) -> int:
        return sum((7 * tone.midi - signature + 1) % 12 > 6 for tone in tones)

    if found is None or abs(fifths) > 7:
        key = estimate_key(tones, lengths)
        return key, f"No {'valid ' * bool(found)}key is given; estimated {key}."
    stated = key_of_signature(fifths, "minor" if found[2][0] else "major")
    if stated.mode == "minor":
        return stated, ""
    fits = outside(fifths) <= min(map(outside, range(12))) + (len(tones) / 10 if fifths else 0)
    key = estimate_key(tones, lengths, fifths if fits else None)
    return key, "" if key == stated else f"The signature says {stated}; estimated {key}."


def _items(track: Track, line: Sequence[Played], sounds: Sequence[Sound]) -> Iterator[Item]:
    """The line in bars, cut and tied at the bar lines. The bars of silence around it are left out."""
    at = 0
    for start, stop, metre in track.bars:
        if at == len(line):
            break
        yield from filter(None, [metre])
        bar, now = [], start
        while at < len(line) and line[at].start < stop:
            if line[at].start > now and (at or now > start):
                bar.append(Sound(None, line[at].start - now))
            end = line[at].start + sounds[at].ticks
            now = max(now, line[at].start)
            bar.append(Sound(sounds[at].note, min(end, stop) - now, end > stop))
            now = min(end, stop)
            if end > stop:
                break
            at += 1
        if now < stop and (bar or at) and at < len(line):
            bar.append(Sound(None, stop - now))
        yield from filter(None, [tuple(bar)])


def _in_bars(track: Track, line: Sequence[Played]) -> list[Bar]:
    """Enough of a line for `top_line` to weigh it."""
    spans = groupby(line, key=lambda note: note.start // (4 * QUARTER))
    return [[Sound(Tone(n.midi, 0), n.stop - n.start) for n in notes] for _, notes in spans]


def _staff(data: bytes) -> Staff:
    limits.MIDI_BYTES.check(len(data))
    chunks = _tracks(data)
    tracks = [track for track in lytk_adapter.midi_tracks(data) if track.notes]
    if not tracks:
        raise InputError("There are no notes, apart from any drums.")
    lines = [_skyline(track.notes) for track in tracks]
    top = top_line(
        {i: _in_bars(tracks[i], x) for i, x in enumerate(lines)}, lambda i: tracks[i].name
    )
    track, line = tracks[top], lines[top]
    limits.WRITTEN_NOTES.check(len(line))
    lengths = _lengths(line, track.bars[-1][1])
    key, doubt = _key(data, line, lengths)
    sounds = list(map(Sound, spell([note.midi for note in line], key), lengths))
    tempo = _TEMPO.search(data)
    beat = int.from_bytes(tempo[1]) if tempo else 0
    staff = Staff(list(_items(track, line, sounds)), _title(chunks[0]), key)
    staff.tempo = round(60e6 / beat, 2) if beat else None
    staff.guesses += filter(None, [doubt])
    if len(tracks) > 1:
        staff.guesses.append(f"Of {len(tracks)} tracks, {track.name[:40]!r} is the melody.")
    if len(line) < len(track.notes):
        staff.guesses.append(f"Left out {len(track.notes) - len(line)} notes under the top line.")
    return staff


def midi_entries(data: bytes) -> Iterator[Entry]:
    """The one tune of a file."""
    yield Entry("", partial(_staff, data))
