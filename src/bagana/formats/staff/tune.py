"""From a staff to a `Tune`: its rhythm, key, degrees, form, chords and words."""

from collections.abc import Callable
from functools import lru_cache, partial
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.bars import with_bar_lines
from bagana.core.music.pitch import Degree, Key
from bagana.core.music.rhythm import LONGEST_BAR, BarLine, Metre, Timing, plain_rhythm
from bagana.core.music.symbols import Word
from bagana.core.tunes.marks import is_tempo
from bagana.core.tunes.tune import Stated, Tune
from bagana.formats.record.line import apply_record
from bagana.formats.staff import (
    QUARTER,
    ReaderOptions,
    Staff,
    TickMetre,
    TickTiming,
    Tone,
    quarters,
)
from bagana.formats.staff.closing import Cadences
from bagana.formats.staff.form import form_of
from bagana.formats.staff.layout import lay_out
from bagana.formats.staff.memo import memo, shared
from bagana.formats.staff.parts import only_part
from bagana.formats.staff.staff_key import key_of
from bagana.formats.staff.words import chord_changes, note_marks, syllables

_first = itemgetter(0)


class Provenance(NamedTuple):
    """Where a tune came from. The fields are those of `Tune`."""

    origin: str = ""
    file: Path | None = None
    number: int | None = None


_AS_STATED, _NOWHERE = ReaderOptions(), Provenance()


@memo
def _metre(metre: TickMetre) -> Metre:
    beats, unit, signature, full = metre
    if full > LONGEST_BAR * QUARTER:
        raise InputError("A bar is far too long to be meant. Add bar lines.")
    return Metre(beats, unit, signature).holding(quarters(full))


@memo
def _timing(timing: TickTiming) -> Timing:
    duration, position, metre, lines, before, after = timing
    if duration > 1024 * QUARTER or max(before, after) > 10_000 * QUARTER or not quarters(duration):
        raise InputError("A note or a rest is far too long or short to be meant. Correct it.")
    rests = quarters(before), quarters(after)
    plain = Timing(quarters(duration), quarters(position), _metre(metre), *rests)
    placed = [BarLine(quarters(delay), _metre(own), quarters(at)) for delay, own, at in lines]
    return shared(with_bar_lines(plain, placed) if placed else plain)


def _degree(key: Key, tone: Tone) -> Degree:
    if not 0 <= tone.midi <= 127:
        raise InputError("A note lies outside C-1 to G9. Correct its octave.")
    return shared(key.degree(tone.pitch))


@lru_cache(maxsize=1024)
def _degrees_in(key: Key) -> Callable[[Tone], Degree]:
    return memo(partial(_degree, key))


@lru_cache(maxsize=4096)
def _register(key: Key, mean: int) -> tuple[Key, Callable[[Tone], Degree]]:
    """The key with its tonic in the octave of this mean pitch, and a cached tone-to-degree map."""
    key = key.in_register_of([mean])
    return key, _degrees_in(key)


def _stated(staff: Staff, options: ReaderOptions) -> Stated:
    stated = staff.stated or Stated(staff.key, staff.fifths, staff.is_mode_stated)
    return evolve(stated, key=options.key, mode=True) if options.key else stated


def tune_of(
    staff: Staff, untitled: str, options: ReaderOptions = _AS_STATED, source: Provenance = _NOWHERE
) -> Tune:
    """The tune on a staff. Any guesses are added to `staff.guesses`."""
    metre = next((item for item in staff.items if isinstance(item, Metre)), None)
    written, timings, marks = lay_out(staff)
    if not written:
        raise InputError("There are no notes.")
    limits.WRITTEN_NOTES.check(len(written))
    parts = staff.parts or only_part(staff.name, len(written), options.part)
    key, doubt = None, ""
    if isinstance(written[0], Tone):
        key, doubt = (options.key, "") if options.key else key_of(staff, written, timings, marks)
        key, degree = _register(key, sum(map(_first, written)) // len(written))
        notes: Word = tuple(map(degree, written))
    else:
        notes = tuple(written)
    on_notes = note_marks(staff, timings) if staff.note_marks or staff.slurs else ()
    form = form_of(staff, marks, Cadences(notes, timings, on_notes))
    if staff.is_typed:
        lengths = (len(span) for _, span in form.spans)
        rhythm = staff.rhythm or plain_rhythm(lengths, metre or Metre())
    else:
        rhythm = tuple(map(_timing, timings))
        if metre is None:
            staff.guesses.append(
                f"No metre is given; read in {rhythm[0].metre}, with no signature."
            )
    tune = Tune(
        staff.title.replace("\xa0", " ") or untitled,
        form,
        notes,
        rhythm,
        key,
        tuning=staff.tuning,
        tempo=staff.tempo if staff.tempo and is_tempo(staff.tempo) else None,
        chords=chord_changes(staff.chords, timings) if staff.chords else (),
        words=syllables(staff.verses, timings) if staff.verses else staff.words,
        further_verses=tuple(staff.further_verses),
        marks=on_notes,
        credits=tuple(staff.credits),
        transposition=staff.transposition,
        left_out=tuple(staff.left_out),
        origin=source.origin,
        file=source.file,
        number=source.number,
        parts=parts,
        stated=_stated(staff, options) if key and not staff.record else None,
        rhythm_is_ours=staff.is_typed and not staff.rhythm,
    )
    if staff.record:
        tune = apply_record(tune, staff.record, options.key is not None, staff.accompaniment)
    # If the record replaced the guessed key, the doubt about that key no longer applies.
    if doubt and str(tune.key) == str(key):
        staff.guesses.append(doubt)
    return tune
