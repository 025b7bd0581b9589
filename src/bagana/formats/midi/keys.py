"""The keys of a MIDI file's melody, and its notes spelled in them. Times are in staff ticks."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from bagana.core.music.pitch import MODES, Key
from bagana.core.tunes.tune import Stated
from bagana.formats.midi.changes import between, placed
from bagana.formats.midi.credits import KEY_LABEL
from bagana.formats.midi.file import Meta, MidiFile
from bagana.formats.midi.grid import tick_converter
from bagana.formats.midi.parts import MidiPart
from bagana.formats.staff import Tone
from bagana.formats.staff.key_finding import find_key
from bagana.formats.staff.key_spelling import key_of_signature, signature_of, spell
from bagana.formats.staff.staff_key import FIRST_PART_BARS, LONG_TUNE_BARS, closed

_OUR_KEY = re.compile(rf"{KEY_LABEL}([A-G][#b]{{0,2}} (?:{'|'.join(MODES)}))".encode())


def _stated_keys(file: MidiFile) -> dict[int, Key]:
    """The keys that our own files name in words, by their times."""
    time = tick_converter(file.resolution)
    found = ((tick, _OUR_KEY.fullmatch(text)) for tick, text in file.events(Meta.TEXT))
    return {time(tick): Key.parse(ours[1].decode()) for tick, ours in found if ours}


def _signatures(file: MidiFile, track: int, start: int, stop: int) -> list[tuple[int, Key]]:
    """The key signatures from `start` to `stop`: the track's own, or else the first track's."""
    time, named = tick_converter(file.resolution), _stated_keys(file)
    own = (each.meta.get(Meta.KEY) for each in (file.tracks[track], *file.tracks))
    keys = []
    for tick, data in next(filter(None, own), []):
        fifths = int.from_bytes(data[:1], signed=True)
        if abs(fifths) <= 7 and data[1:] in (b"\0", b"\1"):
            key = named.get(time(tick))
            if key is None or key.fifths != fifths:
                key = key_of_signature(fifths, "minor" if data[1] else "major")
            keys.append((time(tick), key))
    return between(keys, start, stop)


def _opening_key(
    signature: Key | None, midi: Sequence[int], lengths: Sequence[int], bars: Sequence[int]
) -> tuple[Key, str]:
    """The key, and any doubt. MIDI has only major and minor, and C major is often a default.

    `bars` has each note's bar number, which is 0 in a pickup.
    """
    tones = [Tone(number, 0) for number in midi]
    if signature is None:
        return find_key(tones, lengths, None, None, False)
    last_bar, stop = (bisect_left(bars, bar) for bar in (FIRST_PART_BARS, FIRST_PART_BARS + 1))
    first = (
        [closed(tones[:stop], lengths[:stop], last_bar)]
        if last_bar < stop and bars[-1] >= LONG_TUNE_BARS
        else []
    )
    return find_key(
        tones, lengths, signature, signature_of(signature), signature.mode != "major", first
    )


def keys_of(
    file: MidiFile,
    part: MidiPart,
    midi: Sequence[int],
    starts: Sequence[int],
    lengths: Sequence[int],
    given: Key | None,
    bar: int,
) -> tuple[dict[int, Key], str, Stated]:
    """The key from the first of the written `starts`, and each later one.

    With them come any doubt, and what the file itself states.
    """
    line = part.line
    # A signature says nothing of a line that a tuning has moved to another key.
    is_moved = all(note.midi != number for note, number in zip(line, midi, strict=True))
    signatures = [] if is_moved else _signatures(file, part.track, line[0].start, line[-1].stop)
    keys = placed(signatures, line, starts)
    signature = keys.pop(starts[0], None)
    stated = [key for time, key in _stated_keys(file).items() if time <= line[0].start]
    key, doubt = given or (stated[-1] if stated else None), ""
    own = Stated(key or signature, mode=bool(key or (signature and signature.mode != "major")))
    if key is None:
        opening = bisect_left(starts, min(keys, default=starts[-1] + 1))
        downbeat = starts[0] + -starts[0] % bar
        bars = [(start - downbeat) // bar + 1 for start in starts[:opening]]
        key, doubt = _opening_key(signature, midi[:opening], lengths[:opening], bars)
    if keys and str(keys[min(keys)]) == str(key):
        del keys[min(keys)]
    return {starts[0]: key} | keys, doubt, own


def spelled_in(keys: dict[int, Key], midi: Sequence[int], starts: Sequence[int]) -> list[Tone]:
    """Each note in the key that is then in force."""
    firsts = [*(bisect_left(starts, time) for time in keys), len(midi)]
    stretches = zip(keys.values(), pairwise(firsts), strict=True)
    return [tone for key, (a, b) in stretches if a < b for tone in spell(midi[a:b], key)]
