"""The record as a line: `bagana-record`, a version, and JSON, compressed and in base 64."""

import base64
import json
import zlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from bagana.core.music.chord import Chord
from bagana.core.music.instrument import sound_named
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.annotations import Transposition
from bagana.core.tunes.marks import NoteMark
from bagana.core.tunes.tune import Tune
from bagana.formats.record import version_1
from bagana.formats.record.barring import BarRun
from bagana.formats.record.claims import Record, outline_of
from bagana.formats.record.pitches import Register, Respelling
from bagana.formats.record.restoring import restored
from bagana.formats.record.unplayed import Accompaniment, Unplayed
from bagana.formats.stored.instrument_file import instrument_from_table, instrument_to_table
from bagana.formats.stored.mark_text import mark_text, parse_mark
from bagana.formats.stored.playing_tables import (
    temperament_from_table,
    temperament_to_table,
    tuning_from_table,
    tuning_to_table,
)

PREFIX = "bagana-record "
VERSION = 2

_MOST_BYTES = 5_000_000
_WRONG_SHAPE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


def _fields(record: Record) -> dict[str, Any]:
    tuning, unplayed = record.tuning, record.unplayed
    fields = {
        "is_score": record.is_score,
        "form": record.form,
        "restatements": record.restatements,
        "is_loose": record.is_loose,
        "bars": [
            [r.first, r.metre.text, str(r.start), str(r.length), r.is_cut] for r in record.bars
        ],
        "opening_rest": record.opening_rest and str(record.opening_rest),
        "rhythm_is_ours": record.rhythm_is_ours,
        "key": record.key and record.key.with_octave,
        "register": record.register,
        "respelling": record.respelling,
        "tuning": tuning and tuning_to_table(tuning),
        "tempo": record.tempo,
        "sound": record.sound,
        "instrument": record.instrument and instrument_to_table(record.instrument),
        "temperament": record.temperament and temperament_to_table(record.temperament),
        "has_voices": record.has_voices,
        "credit_kinds": record.credit_kinds,
        "chords": [[str(time), str(chord or "")] for time, chord in unplayed.chords],
        "marks": list(map(mark_text, unplayed.marks)),
        "timed_marks": [[str(t), mark_text(NoteMark(0, sign))] for t, sign in unplayed.timed_marks],
        "transposition": unplayed.transposition,
    }
    # A found form may have no restatements, and a typed one has None.
    return {n: f for n, f in fields.items() if f or (n == "restatements" and f is not None)}


@lru_cache(maxsize=4096)
def _run(first: int | None, metre: str, start: str, length: str, is_cut: bool) -> BarRun:
    times = version_1.fraction(start), version_1.fraction(length)
    if min(times) < 0:
        raise ValueError("A time in the record is negative.")
    return BarRun(first, Metre.written(metre), *times, bool(is_cut))


def _within(most: int, numbers: Iterable[Any]) -> list[int]:
    whole = list(map(int, numbers))
    if max(map(abs, whole)) > most:
        raise ValueError("A number in the record is too large.")
    return whole


def _unplayed(fields: dict[str, Any]) -> Unplayed:
    notes, time = outline_of(fields["form"]).written_count, version_1.fraction
    moved = fields.get("transposition")
    return Unplayed(
        tuple((time(at), Chord.named(name)) for at, name in fields.get("chords", ())),
        tuple(parse_mark(line, notes) for line in fields.get("marks", ())),
        tuple((time(at), parse_mark(line, 1).sign) for at, line in fields.get("timed_marks", ())),
        Transposition(*_within(48, moved)) if moved else None,
    )


_key = lru_cache(maxsize=256)(Key.parse)


def _record(fields: dict[str, Any]) -> Record:
    """The inverse of `_fields`."""
    is_score, key, tuning, respelling = "is_score" in fields, None, None, None
    if "key" in fields:
        key = _key(fields["key"])
    else:
        tuning = tuning_from_table(fields["tuning"])
    if "respelling" in fields:
        outside, moves = fields["respelling"]
        respelling = Respelling(outside, tuple((int(place), int(move)) for place, move in moves))
    restatements = fields.get("restatements")
    if restatements is not None:
        restatements = tuple(map(tuple, restatements))
    return Record(
        is_score=is_score,
        form=fields["form"],
        restatements=restatements,
        is_loose="is_loose" in fields,
        bars=tuple(_run(*run) for run in fields["bars"]),
        opening_rest=None if is_score else version_1.fraction(fields.get("opening_rest", "0")),
        rhythm_is_ours="rhythm_is_ours" in fields,
        key=key,
        register=Register(*_within(127, fields["register"])) if key else None,
        respelling=respelling,
        tuning=tuning,
        tempo=fields.get("tempo"),
        sound=sound_named(fields["sound"]) if "sound" in fields else None,
        instrument=instrument_from_table(table) if (table := fields.get("instrument")) else None,
        temperament=temperament_from_table(table) if (table := fields.get("temperament")) else None,
        has_voices="has_voices" in fields,
        credit_kinds=tuple(fields.get("credit_kinds", ())),
        unplayed=Unplayed() if is_score else _unplayed(fields),
    )


def record_line(tune: Tune, *, is_score: bool = True) -> str:
    """A tune's record. Unless the file `is_score`, it has the chords and marks too."""
    text = json.dumps(_fields(Record.of(tune, is_score)), separators=(",", ":"))
    return f"{PREFIX}{VERSION} {base64.b64encode(zlib.compress(text.encode())).decode()}"


def unpacked(line: str) -> tuple[str, dict[str, Any]]:
    """A line's version and its JSON."""
    _, version, packed = line.split(maxsplit=2)
    unpacker = zlib.decompressobj()
    fields = json.loads(unpacker.decompress(base64.b64decode(packed), _MOST_BYTES))
    if not unpacker.eof:
        raise ValueError("The record is cut short.")
    return version, fields


def recorded_playing(line: str) -> tuple[bool, bool]:
    """Whether a line says that its tune has added voices, and a tuning finer than semitones."""
    try:
        version, fields = unpacked(line)
        if version == "1":
            return False, False
        record = _record(fields)
    except (zlib.error, *_WRONG_SHAPE):
        return False, False
    return record.has_voices, bool(record.temperament or (record.tuning and record.tuning.cents))


def apply_record(tune: Tune, line: str, key_is_given: bool, struck: Accompaniment) -> Tune:
    """A tune as read, completed with whatever in its record agrees with its notes.

    A line that is damaged, or from a later version, changes nothing. If `key_is_given`, the tune
    keeps its tonic and mode. `struck` has the chords of a MIDI file's chord track.
    """
    if tune.key is None:
        return tune
    try:
        version, fields = unpacked(line)
        if version == "1":
            return version_1.restored(tune, fields, key_is_given)
        return restored(tune, _record(fields), key_is_given, struck) if version == "2" else tune
    except (zlib.error, *_WRONG_SHAPE):
        return tune
