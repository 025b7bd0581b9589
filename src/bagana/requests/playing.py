"""The instrument and the tuning that a request names, and what they make of its template."""

import math
import os
import re
from collections import Counter
from operator import attrgetter
from pathlib import Path

from attrs import evolve

from bagana.core.errors import InputError, unknown
from bagana.core.music.instrument import Instrument
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.core.music.symbols import Tuning
from bagana.core.music.tunings import ScalaScale, has_numbers, is_equal
from bagana.core.tunes.playability import keys_like, semitones_used, share_played
from bagana.core.tunes.template import Template
from bagana.formats.decoding import read_bytes
from bagana.formats.stored.instrument_file import builtin_instruments, instrument_from_bytes
from bagana.formats.stored.json_document import within
from bagana.formats.text.scala import scala_scale
from bagana.models.style import Style
from bagana.requests.options import PathLike
from bagana.requests.sources import paths_among

NONE = "none"
_OTHER_NAMES = {"violin": "fiddle", "tinwhistle": "whistle", "pennywhistle": "whistle"}
_OTHER_NAMES |= {"bagpipes": "pipes", "bagpipe": "pipes"}
# A tune's notes lie about its centre with this standard deviation, in steps.
_SPREAD = 2.7
# The note on which a tune is to end counts for this share of all its notes.
_FINAL = 0.5
# A key is as good as the best if it loses this much more of the notes.
_NEARLY = 0.08


def instrument_of(given: Instrument | PathLike | None) -> Instrument | None:
    """A built-in instrument, or the one that a file describes. None for `none`."""
    if given is None or isinstance(given, Instrument):
        return given
    name = re.sub(r"[\s_-]", "", given.lower()) if isinstance(given, str) else ""
    if name == NONE or _OTHER_NAMES.get(name, name) in builtin_instruments():
        return builtin_instruments().get(_OTHER_NAMES.get(name, name))
    for path in paths_among(given):
        data = read_bytes(path)
        with within(path):
            return instrument_from_bytes(data, path.stem)
    error = unknown("instrument", os.fspath(given), builtin_instruments())
    raise InputError(f"{error} Or name a file that describes one.", "instrument")


def names_scala_file(given: object) -> bool:
    return isinstance(given, os.PathLike) or str(given).strip().lower().endswith(".scl")


def tuning_given(given: Tuning | PathLike | None) -> Tuning | ScalaScale | str | None:
    """The tuning as it was given, or the scale in the Scala file that it names."""
    if given is None or isinstance(given, Tuning):
        return given
    if isinstance(given, str) and not names_scala_file(given):
        return given
    data = read_bytes(path := Path(given))
    with within(path):
        return scala_scale(data, path.name)


def is_for_any_tune(tuning: object) -> bool:
    """Whether a tuning can be meant for a tune in a key, and not only for strings."""
    is_typed = isinstance(tuning, str) and (has_numbers(tuning) or is_equal(tuning))
    return is_typed or names_scala_file(tuning)


def _likely_notes(template: Template, key: Key, style: Style) -> dict[int, float]:
    """How much new notes will use each semitone above the tonic."""
    if template.melody and template.key:
        return dict(semitones_used(key, template.melody))
    style, centre = style.in_mode(key.mode), template.sketch.centre if template.sketch else None
    counts = [1] * len(style.alphabet) if style.counts is None else style.counts.sum(axis=0)
    uses = {
        s: float(n) for s, n in zip(style.alphabet, counts, strict=True) if isinstance(s, Degree)
    }
    if centre is not None:
        by_class = Counter[tuple[int, int]]()
        for note, count in uses.items():
            by_class[note.step % 7, note.alter] += round(count)
        uses = {
            note: by_class[note.step % 7, note.alter]
            / math.exp(((note.step - centre) / _SPREAD) ** 2 / 2)
            for note in uses
        }
    for final in template.sketch.finals[-1:] if template.sketch else ():
        uses[Degree(final)] = uses.get(Degree(final), 0) + _FINAL * sum(uses.values())
    likely: dict[int, float] = {}
    for note, count in uses.items():
        above = key.pitch(note).midi - key.tonic.midi
        likely[above] = likely.get(above, 0) + count
    return likely


def key_to_compose_in(
    instrument: Instrument, template: Template, key: Key, style: Style, keeps_tonic: bool
) -> Key:
    """Of the keys that suit it and leave it nearly the most room, the one nearest to `key`."""
    uses, classes = _likely_notes(template, key, style), {n % 12 for n in instrument.playable}
    keys = [other for other in keys_like(key, keeps_tonic) if other.tonic.midi % 12 in classes]
    if not keys:
        raise InputError(
            f"The {instrument.name} has no {key.tonic.name}. Choose another key.", "key"
        )
    keys = [other for other in keys if instrument.suits(other)] or keys
    shares = {other: share_played(instrument, other, uses) for other in keys}
    roomy = (other for other in keys if shares[other] >= max(shares.values()) - _NEARLY)
    return min(roomy, key=lambda other: (abs(other.fifths - key.fifths), -shares[other]))


def narrowed(instrument: Instrument, lowest: object, highest: object) -> Instrument:
    """The instrument within any bounds that are given as note names."""
    low, high = (Pitch.named(str(bound)) for bound in (lowest, highest))
    lows, highs = filter(None, (instrument.lowest, low)), filter(None, (instrument.highest, high))
    midi = attrgetter("midi")
    return evolve(instrument, lowest=max(lows, key=midi), highest=min(highs, key=midi))
