"""Pieces and tunes as JSON or rows, and tunes back from the JSON."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from sys import intern
from typing import Any

from attrs import asdict, evolve

from bagana.core.errors import InputError
from bagana.core.form.form_text import form_lines
from bagana.core.music.chord import NO_CHORD
from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.rhythm import Timing
from bagana.core.music.symbols import Tuning, spelled, to_json
from bagana.core.song.singing import phrases_of
from bagana.core.tunes.annotations import Credit
from bagana.core.tunes.marks import Marks
from bagana.core.tunes.template import Template
from bagana.core.tunes.to_template import as_tune
from bagana.core.tunes.tune import Notice, Tune
from bagana.core.tunes.tune_scale import tune_scale
from bagana.formats.stored.mark_text import mark_text
from bagana.formats.stored.playing_tables import (
    arrangement_from_table,
    arrangement_to_table,
    tuning_from_table,
    tuning_to_table,
)
from bagana.formats.stored.template_file import template_from_table, template_to_table
from bagana.pieces.piece import Piece
from bagana.pieces.specification import Specification


def finite(value: float | None) -> float | None:
    """JSON has no infinity, so an infinite figure is null."""
    return value if value is not None and math.isfinite(value) else None


def json_chunks(document: Mapping[str, Any]) -> Iterator[str]:
    """One JSON object, in ASCII so that any terminal and any reader takes it.

    It may hold pieces. Lists are encoded an item at a time, so that long ones take little memory.
    """
    encode = json.JSONEncoder(allow_nan=False, default=piece_json).encode
    yield "{"
    for place, (name, value) in enumerate(document.items()):
        yield f", {encode(name)}: " if place else f"{encode(name)}: "
        if isinstance(value, list | tuple):
            yield "["
            yield from (", " + encode(item) if i else encode(item) for i, item in enumerate(value))
            yield "]"
        else:
            yield encode(value)
    yield "}\n"


def notices_json(notices: Iterable[Notice]) -> list[dict[str, str]]:
    return [asdict(notice) for notice in notices]


@lru_cache(maxsize=4)
def _empty_table(
    spec: Specification, key: Key | None, marks: Marks, credits: tuple[Credit, ...]
) -> str:
    """The template's table without notes. It is cached as text so that each piece gets a copy."""
    template = evolve(spec.template, key=key, pins=(), melody=None, marks=marks, credits=credits)
    return json.dumps(template_to_table(template))


# A typed form is told without the notes, so the pieces of a large sample share its lines.
_form_lines = lru_cache(maxsize=4)(form_lines)


def piece_json(piece: Piece) -> dict[str, Any]:
    """One piece. Its `tune` is a template table whose melody is the piece."""
    tune, template, pitches = piece.tune, piece.spec.template, piece.pitches
    names = {pitch: intern(str(pitch)) for pitch in set(pitches)}
    melody = spelled([names[pitch] for pitch in pitches] if tune.key else piece.notes)
    return {
        "template": template.title,
        "notes": [to_json(note) for note in piece.notes],
        "pitches": [pitch.midi for pitch in pitches],
        "names": [names[pitch] for pitch in pitches],
        "form": list(
            _form_lines(tune.form, tune.rhythm, tune.notes if tune.form.is_found else None)
        ),
        "metrics": {name: finite(value) for name, value in piece.metrics.by_name().items()},
        "surprises": [finite(bits) for bits in piece.surprises],
        "surprise_model": piece.surprise_model,
        "unwords_at": [list(window) for window in piece.unword_windows],
        "copied": piece.copied and asdict(piece.copied),
        "seconds": piece.seconds,
        "command": piece.command,
        "version": piece.origin.version,
        "style_hash": piece.spec.style.digest,
        "settings": dict(piece.origin.settings),
        "remarks": list(tune.remarks),
        "tune": json.loads(_empty_table(piece.spec, tune.key, tune.marks, tune.credits))
        | {"title": tune.title, "melody": melody},
        **({} if piece.spec.probe is None else {"is_control": piece.is_control}),
        **({"tuning": tuning_to_table(tune.tuning)} if tune.tuning and tune.tuning.cents else {}),
        **({"arrangement": arrangement_to_table(tune.arrangement)} if tune.arrangement else {}),
    }


def _voice_cells(piece: Piece) -> dict[str, str]:
    """The notes of each added voice, with a plus between those of a chord."""
    return {
        voice.name.lower(): " ".join("+".join(map(str, note.pitches)) for note in voice.notes)
        for voice in (piece.arrangement.voices if piece.arrangement else ())
    }


def piece_rows(pieces: Sequence[Piece]) -> Iterator[list[object]]:
    """One row for each piece, under a header."""
    names = pieces[0].metrics.by_name()
    voices = list(dict.fromkeys(name for piece in pieces for name in _voice_cells(piece)))
    yield ["title", "notes", *names, "longest copy", "copied from", "settings", "command", *voices]
    for piece in pieces:
        figures = map(finite, piece.metrics.by_name().values())
        copied = [piece.copied.length, piece.copied.source] if piece.copied else [None, None]
        notes = spelled(piece.pitches if piece.spec.key else piece.notes)
        settings = "; ".join(map(" ".join, piece.record.items()))
        cells = _voice_cells(piece)
        yield [
            piece.title,
            notes,
            *figures,
            *copied,
            settings,
            piece.command,
            *map(cells.get, voices),
        ]


@lru_cache(maxsize=4096)
def _timing_json(timing: Timing) -> tuple[str, str]:
    return str(timing.duration), str(timing.position / timing.metre.bar)


def _scale_json(tune: Tune) -> dict[str, Any] | None:
    if not (scale := tune_scale(tune)):
        return None
    return {
        "name": scale.name,
        "tonic": scale.pitch(0).name,
        "degrees": list(scale.degrees),
        "final": scale.ending,
    }


def tune_json(tune: Tune, template: Template) -> dict[str, Any]:
    """A tune as read, with the form found in it. `written` and `played` are MIDI numbers."""
    written = [pitch.midi for pitch in tune.pitches]
    lengths, places = zip(*map(_timing_json, tune.rhythm), strict=True)
    return {
        "title": tune.title,
        "where": tune.origin,
        "key": tune.key and str(tune.key),
        "scale": _scale_json(tune),
        "metre": str(tune.rhythm[0].metre),
        "signature": tune.rhythm[0].metre.regular.text,
        "tempo": tune.tempo,
        "pattern": str(template.form),
        "lengths": dict(template.form.outline.lengths),
        "form": form_lines(template.form, tune.rhythm, tune.notes),
        "notes": list(map(to_json, tune.notes)),
        "names": list(map(str, tune.pitches)),
        "written": written,
        "played": [written[note] for note in tune.form.played],
        "durations": list(lengths),
        "bar_positions": list(places),
        "phrases": list(phrases_of(tune)),
        "rhythm_is_ours": tune.rhythm_is_ours,
        "parts": list(map(asdict, tune.parts)),
        "chords": [
            {
                "note": change.note,
                "delay": str(change.delay),
                "chord": str(change.chord or NO_CHORD),
            }
            for change in tune.chords
        ],
        "words": list(map(list, tune.words)),
        "further_verses": list(tune.further_verses),
        "marks": list(map(mark_text, tune.marks)),
        "credits": [credit._asdict() for credit in tune.credits],
        "transposition": tune.transposition and tune.transposition._asdict(),
        "left_out": list(tune.left_out),
    }


def _tune(entry: Mapping[str, Any]) -> Tune:
    tune = as_tune(template_from_table(entry["tune"]))
    strings = dict(zip(tune.notes, map(Pitch.parse, entry["names"]), strict=True))
    tuning = None if tune.key else Tuning("as saved", tuple(strings.items()))
    if "tuning" in entry and tuning:
        own = tuning_from_table(entry["tuning"])
        tuning = own if tuning.pitches.items() <= own.pitches.items() else tuning
    if "arrangement" in entry and tune.key:
        tune = evolve(tune, arrangement=arrangement_from_table(entry["arrangement"], tune.rhythm))
    return evolve(tune, tuning=tuning, remarks=tuple(map(str, entry["remarks"])))


def tunes_from_json(text: str) -> tuple[Tune, ...]:
    """The pieces in a file that `generate`, `sample`, `solve` or `score` wrote."""
    try:
        return tuple(map(_tune, json.loads(text)["pieces"]))
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"This is not valid JSON: {error}.") from None
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
        raise InputError(
            "This JSON file holds no pieces written by generate, sample, solve or score."
        ) from None
