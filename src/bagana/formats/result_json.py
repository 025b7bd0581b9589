"""Pieces as JSON, and tunes back from it."""

import json
import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from sys import intern
from typing import Any

from attrs import asdict, evolve

from bagana.core.errors import InputError
from bagana.core.music.pitch import Pitch
from bagana.core.music.symbols import Tuning, spelled, to_json
from bagana.core.music.tune import Notice, Tune
from bagana.core.problem.piece import Piece
from bagana.core.problem.specification import Specification
from bagana.formats.template_file import template_from_table, template_to_table


def finite(value: float | None) -> float | None:
    """JSON has no infinity, so an infinite figure is null."""
    return value if value is not None and math.isfinite(value) else None


def json_text(document: Mapping[str, Any]) -> str:
    """One JSON object, in ASCII so that any terminal and any reader takes it."""
    return json.dumps(document, allow_nan=False) + "\n"


def notices_json(notices: Iterable[Notice]) -> list[dict[str, str]]:
    """What was skipped or guessed."""
    return [asdict(notice) for notice in notices]


@lru_cache(maxsize=4)
def _empty_table(spec: Specification) -> dict[str, Any]:
    template = evolve(spec.template, key=spec.key, pins=(), melody=None, stand_in="")
    return template_to_table(template)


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
        "metrics": {name: finite(value) for name, value in piece.metrics.by_name().items()},
        "surprises": [finite(bits) for bits in piece.surprises],
        "unwords_at": [list(window) for window in piece.unword_windows],
        "copied": piece.copied and asdict(piece.copied),
        "seconds": piece.seconds,
        "settings": dict(piece.origin.settings),
        "remarks": list(tune.remarks),
        "tune": _empty_table(piece.spec) | {"title": tune.title, "melody": melody},
    }


def _tune(entry: Mapping[str, Any]) -> Tune:
    template = template_from_table(entry["tune"])
    notes = template.melody or ()
    strings = dict(zip(notes, map(Pitch.parse, entry["names"]), strict=True))
    return Tune(
        title=template.title,
        form=template.form,
        notes=notes,
        rhythm=template.rhythm,
        key=template.key,
        tuning=None if template.key else Tuning("as saved", tuple(strings.items())),
        tempo=template.tempo,
        remarks=tuple(map(str, entry["remarks"])),
    )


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
