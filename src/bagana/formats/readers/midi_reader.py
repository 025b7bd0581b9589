"""MIDI files: the melody's track, its key and its bars."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from attrs import Factory, define
from mido import MetaMessage, MidiFile, MidiTrack

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.pitch import MODES, Key
from bagana.core.music.rhythm import Metre
from bagana.formats.readers.key_finding import estimate_key
from bagana.formats.readers.key_spelling import spell
from bagana.formats.readers.midi_notes import Played, as_written, skyline
from bagana.formats.readers.staff import (
    QUARTER,
    Bar,
    Entry,
    Item,
    ReadOptions,
    Sound,
    Staff,
    Tone,
    metre_of,
    ticks,
    top_line,
)

_DRUMS = 9
_GRID = QUARTER // 24
# mido refuses a whole file for one of these, so each becomes an event that nobody reads.
_BAD_KEY = re.compile(rb"\xff\x59\x02(?![\x00-\x07\xf9-\xff][\x00\x01])")
# mido takes quadratic time over a number that never ends.
_ENDLESS_NUMBER = re.compile(rb"[\x00-\x7f][\x80-\xff]{5000}")
_OUR_KEY = re.compile(rf"Key: ([A-G][#b]? (?:{'|'.join(MODES)}))")


@define
class _Performance:
    """Notes by track and channel, and the first event of each other kind."""

    resolution: int
    notes: dict[tuple[int, int], list[Played]] = Factory(lambda: defaultdict(list))
    metres: dict[int, Metre] = Factory(dict)
    firsts: dict[str, MetaMessage] = Factory(dict)
    names: dict[int, str] = Factory(dict)
    key: Key | None = None

    def time(self, tick: int) -> int:
        """Some programs set every event one tick off the beat."""
        exact = tick * QUARTER // self.resolution
        near = (exact + _GRID // 2) // _GRID * _GRID
        is_off = self.resolution >= 192 and abs(near - exact) * self.resolution < 1.5 * QUARTER
        return near if is_off else exact

    def add(self, number: int, track: MidiTrack) -> None:
        sounding: dict[tuple[int, int], list[int]] = defaultdict(list)
        tick = 0
        for event in track:
            tick += event.time
            if event.type == "note_on" and event.velocity:
                sounding[event.channel, event.note].append(tick)
            elif event.type in ("note_on", "note_off"):
                if starts := sounding[event.channel, event.note]:
                    self.add_note((number, event.channel), starts.pop(0), tick, event.note)
            elif event.is_meta:
                self.add_meta(number, tick, event)
        for (channel, midi), starts in sounding.items():
            for start in starts:
                self.add_note((number, channel), start, min(tick, start + self.resolution), midi)

    def add_note(self, line: tuple[int, int], start: int, stop: int, midi: int) -> None:
        note = Played(self.time(start), self.time(stop), midi)
        if line[1] != _DRUMS and note.start < note.stop:
            self.notes[line].append(note)

    def add_meta(self, number: int, tick: int, event: MetaMessage) -> None:
        self.firsts.setdefault(event.type, event)
        if event.type == "time_signature" and event.denominator <= 64:
            if metre := metre_of(str(event.numerator), event.denominator):
                self.metres[self.time(tick)] = metre
        elif event.type == "track_name":
            self.names.setdefault(number, _text(event.name))
        elif event.type == "text" and (key := _OUR_KEY.fullmatch(event.text)):
            self.key = Key.parse(key[1])


def _text(latin: str) -> str:
    try:
        return latin.encode("latin-1").decode().strip(" \0")
    except UnicodeDecodeError:
        return latin.strip(" \0")


def _performance(data: bytes) -> _Performance:
    limits.MIDI_BYTES.check(len(data))
    if not data.startswith(b"MThd"):
        raise InputError("This is not a MIDI file: it does not start with MThd.")
    try:
        if _ENDLESS_NUMBER.search(data):
            raise EOFError
        file = MidiFile(file=io.BytesIO(_BAD_KEY.sub(b"\xff\x7f\x02", data)), clip=True)
    except Exception:  # mido raises half a dozen kinds, and Exception itself.
        raise InputError("This MIDI file is damaged or cut short. Export it again.") from None
    if file.ticks_per_beat <= 0:
        raise InputError("This MIDI file is timed in seconds. Export it with bars and beats.")
    performance = _Performance(file.ticks_per_beat)
    for number, track in enumerate(file.tracks):
        performance.add(number, track)
    return performance


def _key(performance: _Performance, line: Sequence[Played]) -> tuple[Key, str]:
    """The key, and what to say if it is not the file's own.

    MIDI has no modes, and many programs write C major unasked; so a major key must suit the notes.
    """
    tones, lengths = [Tone(note.midi, 0) for note in line], [n.stop - n.start for n in line]
    signature = performance.firsts.get("key_signature")
    if performance.key:
        return performance.key, ""
    if signature is None:
        key = estimate_key(tones, lengths)
        return key, f"No valid key is given; estimated {key}."
    stated = Key.parse(signature.key.replace("m", " minor"))
    fifths = stated.fifths
    outside = [sum((7 * t.midi - n + 1) % 12 > 6 for t in tones) for n in range(12)]
    if stated.mode == "minor":
        key = stated
    elif outside[fifths] <= min(outside) + len(tones) / (10 if fifths else 20):
        key = estimate_key(tones, lengths, fifths)
    else:
        key = estimate_key(tones, lengths)
    return key, "" if key == stated else f"The signature says {stated}; estimated {key}."


def _bar_lines(metres: dict[int, Metre]) -> Iterator[tuple[int, int, Metre | None]]:
    """The start, the stop and any new metre of each bar, without end."""
    changes = sorted(metres.items(), reverse=True)
    if len(changes) > 1:
        (turn, second), (start, first) = changes[-2:]
        if start == 0 and turn == ticks(first.bar) < ticks(second.bar):
            # A pickup, written as one short bar with a time signature of its own.
            changes[-1] = 0, second
    now, full = 0, 4 * QUARTER
    for count in range(limits.PLAYED_BARS.most + 2):
        limits.PLAYED_BARS.check(count)
        metre = changes.pop()[1] if changes and changes[-1][0] == now else None
        full = ticks(metre.bar) if metre else full
        start, now = now, min([now + full, *(time for time, _ in changes[-1:])])
        yield start, now, metre


def _items(line: Sequence[Played], key: Key, metres: dict[int, Metre]) -> Iterator[Item]:
    """The line in bars, cut and tied at the bar lines, from its first note to its last."""
    tones = spell([note.midi for note in line], key)
    at, now = 0, line[0].start
    for _, stop, metre in _bar_lines(metres):
        bar = []
        while at < len(line) and now < stop:
            is_rest = now < line[at].start
            end = line[at].start if is_rest else line[at].stop
            bar.append(Sound(None if is_rest else tones[at], min(end, stop) - now, end > stop))
            now = min(end, stop)
            at += now == line[at].stop
        yield from filter(None, [metre, tuple(bar)])
        if at == len(line):
            return


def _roughly_barred(line: Sequence[Played]) -> list[Bar]:
    spans = groupby(line, key=lambda note: note.start // (4 * QUARTER))
    return [tuple(Sound(Tone(n.midi, 0), n.stop - n.start) for n in notes) for _, notes in spans]


def _staff(data: bytes) -> Staff:
    performance = _performance(data)
    if not performance.notes:
        raise InputError("There are no notes, apart from any drums.")
    lines = {name: skyline(notes) for name, notes in performance.notes.items()}
    rough = {name: _roughly_barred(line) for name, line in lines.items()}
    top = top_line(rough, lambda name: performance.names.get(name[0], ""))
    limits.WRITTEN_NOTES.check(len(lines[top]))
    limits.PLAYED_BARS.check(lines[top][-1].stop / (4 * QUARTER))
    line = as_written(lines[top], next(iter(performance.metres.values()), Metre()))
    key, doubt = _key(performance, line)
    staff = Staff(list(_items(line, key, performance.metres)), performance.names.get(0, ""), key)
    if (tempo := performance.firsts.get("set_tempo")) and tempo.tempo:
        staff.tempo = round(60e6 / tempo.tempo, 2)
    staff.guesses += filter(None, [doubt])
    if len(lines) > 1:
        place = f"track {top[0] + 1}, channel {top[1] + 1}"
        staff.guesses.append(f"Of {len(lines)} parts, the melody is taken from {place}.")
    if hidden := len(performance.notes[top]) - len(line):
        staff.guesses.append(f"Notes under the top line, or too short, are left out: {hidden}.")
    return staff


def entries(data: bytes, options: ReadOptions) -> Iterator[Entry]:
    """The one tune of a file."""
    yield Entry("", partial(_staff, data))
