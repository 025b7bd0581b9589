"""The pitch that each note of a line sounds, after any bends and tuning. Offsets are in cents."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from bagana.core.errors import InputError
from bagana.formats.midi.file import Meta, MidiFile
from bagana.formats.midi.parts import KeyPress, MidiPart
from bagana.formats.midi.tuning import ChannelTuning, tunings_of
from bagana.formats.staff import QUARTER
from bagana.formats.staff.key_spelling import key_of_signature, spell

# A smaller offset is not heard as one. Historical temperaments stay under the second.
_UNHEARD, _BETWEEN = 5, 25
# A note is held at a pitch if it stays this close to it for over half of its time on end.
_STEADY = 12
_tick = attrgetter("tick")


class Intonation(NamedTuple):
    """The MIDI number that each note sounds, and how many notes are `sliding` or have vibrato."""

    midi: list[int]
    sliding: int = 0
    guesses: tuple[str, ...] = ()


class _Bend(NamedTuple):
    """Where a note settles, and the range of offsets at which it may also be meant."""

    settled: float
    low: float
    high: float
    moves: bool


def _curve(
    tunings: Sequence[ChannelTuning], key: int, start: int, stop: int
) -> tuple[list[float], list[int]]:
    """The offsets through which a key goes between two ticks, and the ticks spent on each."""
    first = bisect_right(tunings, start, key=_tick) - 1
    own = tunings[first : max(first + 1, bisect_left(tunings, stop, key=_tick))]
    times = [start, *map(_tick, own[1:]), max(stop, start + 1)]
    steps = [
        (t.offset(key), b - a) for t, (a, b) in zip(own, pairwise(times), strict=True) if b > a
    ]
    return [offset for offset, _ in steps], [ticks for _, ticks in steps]


def _turns(offsets: Sequence[float]) -> list[float]:
    """The peaks and troughs."""
    moving = [offsets[0], *(b for a, b in pairwise(offsets) if a != b)]
    return [
        b for a, b, c in zip(moving, moving[1:], moving[2:], strict=False) if (a < b) == (c < b)
    ]


def _bend(offsets: Sequence[float], ticks: Sequence[int]) -> _Bend:
    """A note is held at one pitch, or swings about one or out from it, or else slides."""
    low, high, whole = min(offsets), max(offsets), sum(ticks)
    ordered = sorted(zip(offsets, ticks, strict=True))
    middle = ordered[bisect_left(list(accumulate(time for _, time in ordered)), whole / 2)][0]
    runs = groupby(zip(offsets, ticks, strict=True), lambda step: abs(step[0] - middle) <= _STEADY)
    steady = max(sum(time for _, time in run) for is_near, run in runs if is_near)
    if 2 * steady > whole:
        return _Bend(middle, middle, middle, moves=steady < 0.95 * whole)
    if len(turns := _turns(offsets)) >= 3:
        centre = median((a + b) / 2 for a, b in pairwise(turns))
        # A guitarist's vibrato starts from the note, and goes only one way.
        is_one_way = min(abs(offsets[0] - min(turns)), abs(offsets[0] - max(turns))) <= _UNHEARD
        ends = sorted((centre, offsets[0] if is_one_way else centre))
        return _Bend(centre, ends[0], ends[1], moves=True)
    return _Bend(offsets[-1], low, high, moves=True)


def _from_semitone(cents: float) -> float:
    return (cents + 50) % 100 - 50


def _reference(bends: Sequence[_Bend]) -> float:
    """The tuning of the whole line: usual if that suits it, or else near most of its notes."""
    if all(bend.low - _UNHEARD <= 0 <= bend.high + _UNHEARD for bend in bends):
        return 0
    held = [bend.settled for bend in bends if bend.low == bend.high]
    counts = Counter(round(cents) for cents in held or (bend.settled for bend in bends))
    within = Counter[int]()
    for cents, count in counts.items():
        within[cents % 100] += count

    def misfit(tuning: int) -> float:
        return sum(count * abs(_from_semitone(cents - tuning)) for cents, count in within.items())

    best = min(within, key=lambda tuning: (misfit(tuning), abs(_from_semitone(tuning))))
    # Between two semitones, the keys that were played say which is meant.
    usual = median(counts.elements())
    return best - 100 if best > 100 - _BETWEEN or (usual < 0 and best >= _BETWEEN) else best


def _offset(bend: _Bend, reference: float) -> float:
    """A note's distance from its key. One that scoops up to its key, or falls from it, has none."""
    reaches_key = bend.moves and bend.low - _STEADY <= reference <= bend.high + _STEADY
    return 0 if reaches_key else bend.settled - reference


def _refusal(line: Sequence[KeyPress], offsets: Sequence[float], between: list[int]) -> InputError:
    note = between[0]
    [tone] = spell([line[note].midi], key_of_signature(0, "major"))
    way = "above" if offsets[note] > 0 else "below"
    return InputError(
        f"Pitch bends or a tuning put {len(between)} of its {len(line)} notes between the "
        f"semitones: note {note + 1} is {abs(offsets[note]):.0f} cents {way} {tone.pitch}. "
        "bagana has only semitones. Export it without them, or type its notes as symbols."
    )


def _messages(file: MidiFile, part: MidiPart) -> list[tuple[int, bytes]]:
    """What reaches the part's instrument, from any track that is sent to the same port."""
    ports = [b"".join(port for _, port in t.meta.get(Meta.PORT, [])[:1]) for t in file.tracks]
    own = (
        t for t, port in zip(file.tracks, ports, strict=True) if port in (b"", ports[part.track])
    )
    timed = ((tick * QUARTER // file.resolution, data) for t in own for tick, data in t.tuning)
    return sorted(timed, key=lambda message: message[0])


def intonation_of(file: MidiFile, part: MidiPart) -> Intonation:
    """The line's sounding pitches. Refuses a line with notes that stay between the semitones."""
    line, messages = part.line, _messages(file, part)
    tunings = tunings_of(messages, {note.channel for note in line}) if messages else {}
    if not any(changes[1:] for changes in tunings.values()):
        return Intonation([note.midi for note in line])
    stops = [
        *(min(note.stop, following.start) for note, following in pairwise(line)),
        line[-1].stop,
    ]
    bends = [
        _bend(*_curve(tunings[note.channel], note.midi, note.start, stop))
        for note, stop in zip(line, stops, strict=True)
    ]
    reference = _reference(bends)
    offsets = [_offset(bend, reference) for bend in bends]
    errors = [abs(_from_semitone(offset)) for offset in offsets]
    if between := [note for note, error in enumerate(errors) if error >= _BETWEEN]:
        raise _refusal(line, offsets, between)
    midi = [note.midi + round(offset / 100) for note, offset in zip(line, offsets, strict=True)]
    if not 0 <= min(midi) <= max(midi) <= 127:
        raise InputError("A note is bent outside C-1 to G9. Correct the range of the pitch bend.")
    guesses = []
    if abs(reference) > _UNHEARD:
        way = "sharp" if reference > 0 else "flat"
        guesses.append(f"The whole melody is tuned {abs(reference):.0f} cents {way}; read in tune.")
    if tempered := [error for error in errors if error > _UNHEARD]:
        guesses.append(
            f"Notes up to {max(tempered):.0f} cents out are read in tune: {len(tempered)}."
        )
    return Intonation(midi, sum(bend.moves for bend in bends), tuple(guesses))
