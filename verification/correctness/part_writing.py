"""A plain checker of part writing. It reads a MIDI file, and shares no code with the arranger."""

import io
from bisect import bisect_right
from collections import Counter
from itertools import combinations, pairwise

import mido

RANGES = {"Alto": (55, 74), "Tenor": (48, 67), "Bass": (40, 60)}


def midi_parts(data):
    """Each track's name, and its notes as start, stop and MIDI number. Times are in quarters."""
    file, parts = mido.MidiFile(file=io.BytesIO(data)), []
    for track in file.tracks:
        now, pressed, notes = 0, {}, []
        for message in track:
            now += message.time
            if message.type == "note_on" and message.velocity:
                pressed[message.channel, message.note] = now
            elif message.type in ("note_on", "note_off"):
                start = pressed.pop((message.channel, message.note), None)
                if start is not None:
                    beats = start / file.ticks_per_beat, now / file.ticks_per_beat
                    notes.append((*beats, message.note))
        if notes:
            parts.append((track.name, sorted(notes)))
    return parts


def sonorities(lines, times=None):
    """What each line sounds at some times, or else at every onset. None is a rest."""
    times = times or sorted({start for line in lines for start, _, _ in line})
    columns = []
    for line in lines:
        starts = [start for start, _, _ in line]
        notes = (line[max(bisect_right(starts, time) - 1, 0)] for time in times)
        columns.append(
            [n[2] if n[0] <= t < n[1] else None for t, n in zip(times, notes, strict=True)]
        )
    return list(zip(*columns, strict=True))


def parallels(before, after):
    """How many pairs of voices both move from a fifth to a fifth, or an octave to an octave."""
    moving = [(a, b) for a, b in zip(before, after, strict=True) if a and b and a != b]
    return sum(
        abs(a - c) % 12 == abs(b - d) % 12 and abs(a - c) % 12 in (0, 7)
        for (a, b), (c, d) in combinations(moving, 2)
    )


def faults(parts):
    """Counts of what is wrong in some single lines, which run from the top down."""
    heard = sonorities([notes for _, notes in parts])
    found = Counter(parallels=sum(parallels(*pair) for pair in pairwise(heard)))
    for notes in heard:
        gaps = [upper - lower for upper, lower in pairwise(notes) if upper and lower]
        found["crossings"] += any(gap < 0 for gap in gaps)
        found["gaps"] += any(gap > 12 for gap in gaps[:-1])
    for name, notes in parts[1:] if len(parts) == 4 else ():
        low, high = RANGES[name]
        found["out of range"] += sum(not low <= midi <= high for _, _, midi in notes)
    return +found
