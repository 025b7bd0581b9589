"""From notes as played to one line of notes as written. Times are in staff ticks."""

import io
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from mido import Message, MetaMessage, MidiFile, MidiTrack

from bagana.core.music.rhythm import Metre
from bagana.formats.readers import lytk_adapter
from bagana.formats.readers.staff import QUARTER, quarters

_TOGETHER = QUARTER // 20
_RESOLUTION = 960


class Played(NamedTuple):
    start: int
    stop: int
    midi: int


def _is_under(note: Played, held: Played) -> bool:
    """Whether a note is accompaniment to a higher one, rather than overlapped by its legato."""
    overlap = held.stop - note.start
    is_tail = 4 * overlap <= held.stop - held.start and held.midi - note.midi < 10
    return note.midi < held.midi and 2 * overlap > note.stop - note.start and not is_tail


def skyline(notes: Sequence[Played]) -> list[Played]:
    """The highest note at each onset, unless it lies mostly under a higher one that is held."""
    line: list[Played] = []
    for note in sorted(notes):
        last = line[-1] if line else None
        if last and note.start - last.start < _TOGETHER and note.start < last.stop:
            line[-1] = max(last, note, key=lambda note: note.midi)
        elif not last or not _is_under(note, last):
            line.append(note)
    if len(line) < 0.75 * len(notes):
        # With an accompaniment, what shows far below the melody in its rests is not part of it.
        floor = median(note.midi for note in line) - 12
        line = [note for note in line if note.midi >= floor]
    return line


def _is_plain(ticks: int) -> bool:
    """Whether a length is one that a score would have."""
    parts = quarters(ticks).denominator
    return parts <= 9 or parts in (10, 12, 14, 16, 24, 32)


def _quantised(line: Sequence[Played], metre: Metre) -> list[Played]:
    """The line with its onsets on lytk's grid. Notes that fall together there become one."""
    track = MidiTrack(
        [MetaMessage("time_signature", numerator=metre.beats, denominator=metre.unit)]
    )
    times = [t * _RESOLUTION // QUARTER for t in (*(note.start for note in line), line[-1].stop)]
    for i, (note, (start, stop)) in enumerate(zip(line, pairwise(times), strict=True)):
        track.append(Message("note_on", note=note.midi, time=0 if i else start))
        track.append(Message("note_off", note=note.midi, time=stop - start))
    file = io.BytesIO()
    MidiFile(type=0, ticks_per_beat=_RESOLUTION, tracks=[track]).save(file=file)
    placed: dict[int, Played] = {}
    at = 0
    for start, midi in lytk_adapter.midi_onsets(file.getvalue()):
        near = (i for i in range(at, min(at + 8, len(line))) if line[i].midi == midi)
        if (found := next(near, None)) is not None:
            note, at = line[found], found + 1
            placed[start] = Played(start, start + note.stop - note.start, midi)
    return sorted(placed.values()) or list(line)


def _rounded(length: float) -> int:
    """The simplest written length near a played one."""
    for unit in (QUARTER, QUARTER // 2, QUARTER // 4, QUARTER // 3):
        if abs(round(length / unit) * unit - length) < min(0.2 * length, 0.3 * unit):
            return round(length / unit) * unit
    return max(1, round(4 * length / QUARTER)) * QUARTER // 4


def as_written(line: Sequence[Played], metre: Metre) -> list[Played]:
    """The notes on a grid, without overlaps, and with gaps only where there are rests."""
    is_exact = _is_plain(line[0].start) and all(
        _is_plain(b.start - a.start)
        or (_is_plain(a.stop - a.start) and _is_plain(b.start - a.stop))
        for a, b in pairwise(line)
    )
    line = line if is_exact else _quantised(line, metre)
    # The share of its time for which a note is usually held; under about half, the gaps are rests.
    held = median([(a.stop - a.start) / (b.start - a.start) for a, b in pairwise(line)] or [1])
    is_literal = is_exact and (held == 1 or held <= 0.55)
    written = []
    for note, following in zip(line, [*line[1:], None], strict=True):
        length = note.stop - note.start
        room = following.start - note.start if following else None
        if not (is_literal and _is_plain(length)):
            meant = length / min(held, 1)
            length = (
                room if room and meant > (0.8 if is_exact else 0.62) * room else _rounded(meant)
            )
        written.append(note._replace(stop=note.start + min(length, room or length)))
    return written
