"""Tunings and arrangements as plain data, for every file that keeps them."""

from collections.abc import Mapping
from typing import Any

from bagana.core.errors import InputError
from bagana.core.music.instrument import CLEFS, sound_named
from bagana.core.music.pitch import Pitch
from bagana.core.music.rhythm import LONGEST_BAR, ZERO, Rhythm, onsets_and_end, parse_length
from bagana.core.music.symbols import Tuning, spelled, to_json
from bagana.core.music.tunings import Temperament
from bagana.core.tunes.arrangement import ARRANGEMENTS, AddedVoice, Arrangement, Breach, VoiceNote

_MOST_VOICES, _MOST_TOGETHER = 3, 3


def tuning_to_table(tuning: Tuning) -> list[Any]:
    """Its name, and each string's symbol and pitch, with its cents if it has any."""
    cents = {symbol: [offset] for symbol, offset in tuning.cents}
    return [tuning.name, [[to_json(s), str(p), *cents.get(s, ())] for s, p in tuning.strings]]


def tuning_from_table(table: list[Any]) -> Tuning:
    name, rows = table
    strings = tuple((symbol, Pitch.parse(pitch)) for symbol, pitch, *_ in rows)
    cents = tuple((row[0], float(row[2])) for row in rows if row[2:])
    if len(dict(strings)) < len(strings) or not all(abs(offset) <= 50 for _, offset in cents):
        raise InputError("The tuning names a string twice, or puts one over 50 cents out.")
    return Tuning(str(name), strings, cents)


def temperament_to_table(temperament: Temperament) -> dict[str, Any]:
    return {"name": temperament.name, "cents": list(temperament.offsets)}


def temperament_from_table(table: Mapping[str, Any]) -> Temperament:
    cents = table.get("cents")
    if not isinstance(cents, list) or not all(type(each) in (int, float) for each in cents):
        raise InputError("A temperament needs cents: a list of twelve numbers.")
    return Temperament(str(table.get("name", "")), tuple(map(float, cents)))


def arrangement_to_table(arrangement: Arrangement) -> dict[str, Any]:
    """A note is its start and its length in quarter notes, and its pitches."""
    voices = [
        {
            "name": voice.name,
            "clef": voice.clef,
            "sound": voice.sound,
            "notes": [[str(n.start), str(n.length), spelled(n.pitches)] for n in voice.notes],
        }
        for voice in arrangement.voices
    ]
    breaches = [breach._asdict() for breach in arrangement.breaches]
    return {"kind": arrangement.kind, "voices": voices, "gave_way": breaches}


def _voice(table: Mapping[str, Any], rhythm: Rhythm) -> AddedVoice:
    notes, time, end = [], ZERO, onsets_and_end(rhythm)[-1]
    for start, length, names in table["notes"]:
        times = parse_length(start, LONGEST_BAR), parse_length(length, LONGEST_BAR)
        note = VoiceNote(*times, tuple(map(Pitch.parse, names.split())))
        is_in_turn = time <= note.start < (time := note.start + note.length) <= end
        if not is_in_turn or not 1 <= len(note.pitches) <= _MOST_TOGETHER:
            raise InputError(f"The voice {str(table['name'])[:40]!r} does not fit its tune.")
        notes.append(note)
    if table["clef"] not in CLEFS:
        raise InputError(f"The voice {str(table['name'])[:40]!r} has no clef that bagana knows.")
    sound = table["sound"] and sound_named(table["sound"])
    return AddedVoice(str(table["name"]), table["clef"], tuple(notes), sound)


def arrangement_from_table(table: Mapping[str, Any], rhythm: Rhythm) -> Arrangement:
    """The arrangement of a tune in this rhythm."""
    if table["kind"] not in ARRANGEMENTS or not 1 <= len(table["voices"]) <= _MOST_VOICES:
        raise InputError("This is not an arrangement that bagana makes.")
    voices = tuple(_voice(voice, rhythm) for voice in table["voices"])
    breaches = (Breach(int(each["bar"]), str(each["rule"])) for each in table["gave_way"])
    return Arrangement(table["kind"], voices, tuple(breaches))
