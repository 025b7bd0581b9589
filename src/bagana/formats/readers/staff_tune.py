"""From a staff to a `Tune`: ties joined, notes placed in their bars, pitches made degrees."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import accumulate
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.core.music.rhythm import Metre, Timing, plain_rhythm
from bagana.core.music.symbols import Word
from bagana.core.music.tune import Tune
from bagana.formats.readers.key_finding import heard_key
from bagana.formats.readers.memo import memo
from bagana.formats.readers.parts import only_part
from bagana.formats.readers.staff import (
    QUARTER,
    Item,
    Mark,
    ReadOptions,
    Sign,
    Staff,
    TickTiming,
    Tone,
    bars_of,
    quarters,
)
from bagana.formats.readers.staff_form import form_of
from bagana.formats.readers.staff_order import Placed
from bagana.formats.readers.staff_words import chord_changes, syllables
from bagana.formats.record import restored

_first, _second = itemgetter(0), itemgetter(1)
_MARKS_TOGETHER = 8
_SOFT = (Sign.DOUBLE_BAR, Sign.PART, Sign.LABEL, Sign.ENDING_STOP)


class Source(NamedTuple):
    """Where a tune stands, as in `Tune`."""

    origin: str = ""
    file: Path | None = None
    number: int | None = None


_AS_STATED, _NOWHERE = ReadOptions(), Source()


@memo
def _timing(timing: TickTiming) -> Timing:
    duration, position, beats, unit, before, after = timing
    if duration > 1024 * QUARTER or max(before, after) > 10_000 * QUARTER or not quarters(duration):
        raise InputError("A note or a rest is far too long or short to be meant. Correct it.")
    metre = Metre(beats, unit)
    return Timing(quarters(duration), quarters(position), metre, quarters(before), quarters(after))


@memo
def _even_timings(bar: tuple[tuple[int, ...], int, int]) -> tuple[TickTiming, ...]:
    """The timings of a bar of these lengths, in these beats and unit; none if it is not full."""
    lengths, beats, unit = bar
    starts = list(accumulate(lengths, initial=0))
    if starts[-1] != 4 * QUARTER * beats // unit:
        return ()
    return tuple((n, start, beats, unit, 0, 0) for n, start in zip(lengths, starts, strict=False))


def _metre_of_bars(staff: Staff) -> Metre:
    """The metre that most bars fill, or else 4/4."""
    lengths = Counter(sum(map(_second, bar)) for bar in bars_of(staff.items))
    length, bars = lengths.most_common(1)[0] if lengths else (0, 0)
    eighths, rest = divmod(length, QUARTER // 2)
    if rest or not 2 <= eighths <= 24 or bars < max(2, lengths.total() / 2):
        return Metre()
    return Metre(eighths, 8) if eighths % 2 else Metre(eighths // 2, 4)


def _is_whole_block(items: list[Item], index: int) -> bool:
    """Whether the bars from here to the next mark hold only one note, however it is tied."""
    tied = True
    for at in range(index, len(items)):
        if isinstance(item := items[at], Mark):
            break
        for sound in () if isinstance(item, Metre) else item:
            if sound.note is not None and not tied:
                return False
            tied = sound.tied
    return True


def _longer(timing: TickTiming, ticks: int, is_rest: bool) -> TickTiming:
    duration, position, beats, unit, before, after = timing
    if is_rest:
        return duration, position, beats, unit, before, after + ticks
    return duration + ticks, position, beats, unit, before, after


def _lay_out(items: list[Item], metre: Metre) -> tuple[list[Any], list[TickTiming], Placed]:
    """The written notes, their timings, and the marks with the number of notes before each."""
    notes: list[Any] = []
    timings: list[TickTiming] = []
    marks: list[tuple[int, Mark]] = []
    beats, unit = metre.beats, metre.unit
    full = 4 * QUARTER * beats // unit
    position = body_end = waiting = 0
    leading = upbeat = True
    held = None
    last_bar = len(items) - 1
    while last_bar > 0 and not isinstance(items[last_bar], tuple):
        last_bar -= 1
    for index, item in enumerate(items):
        if not isinstance(item, tuple):
            if isinstance(item, Metre):
                beats, unit = item.beats, item.unit
                full = 4 * QUARTER * beats // unit
                position %= full
                continue
            marks.append((len(notes), item))
            limits.MARKS.check(len(marks))
            if item.sign is Sign.LABEL:
                continue
            if waiting and timings and item.sign is not Sign.OPEN:
                timings[-1] = _longer(timings[-1], waiting, is_rest=True)
                waiting = 0
            leading, upbeat = True, item.sign is not Sign.ENDING
            if not upbeat:
                # Every ending takes up the bar where the body left it.
                position = body_end = position if 1 in item.numbers else body_end
            if held is not None and item.sign not in _SOFT and _is_whole_block(items, index + 1):
                held = None
            continue
        heads, lengths, ties = zip(*item)  # noqa: B905 - the keyword costs a tenth of the time.
        is_plain = not (waiting or held is not None or None in heads or True in ties)
        if is_plain and (even := _even_timings((lengths, beats, unit))):
            notes += heads
            timings += even
            position, leading, upbeat = 0, False, False
            continue
        length = sum(lengths)
        if length >= full:
            position = 0
        elif position + length != full:
            if upbeat and index < last_bar:
                position = full - length
            elif not (leading and position + length < full):
                position = 0
        upbeat = False
        for note, ticks, tied in item:
            if note is None or note == held:
                if not leading:
                    timings[-1] = _longer(timings[-1], ticks, is_rest=note is None)
                elif note is not None and _is_joined(marks, len(notes), timings, ticks):
                    leading = False
                else:
                    waiting += ticks
            else:
                notes.append(note)
                timings.append((ticks, position, beats, unit, waiting, 0))
                waiting, leading = 0, False
            held = note if tied else None
            position = (position + ticks) % full
    if waiting and timings:
        timings[-1] = _longer(timings[-1], waiting, is_rest=True)
    return notes, timings, marks


def _is_joined(marks: Placed, at: int, timings: list[TickTiming], ticks: int) -> bool:
    """Lengthen a note tied over a mark, unless the music after the mark has two ways in.

    There the tied-over part becomes a rest, which keeps every pass in time.
    """
    if any(place == at and mark.sign not in _SOFT for place, mark in marks[-_MARKS_TOGETHER:]):
        return False
    timings[-1] = _longer(timings[-1], ticks, is_rest=False)
    return True


def _degree(key: Key, tone: Tone) -> Degree:
    if not 0 <= tone.midi <= 127:
        raise InputError("A note lies outside C-1 to G9. Correct its octave.")
    return _shared(key.degree(Pitch(tone.step, tone.midi - Pitch(tone.step).midi)))


@lru_cache(maxsize=4096)
def _shared(degree: Degree) -> Degree:
    """One object for equal degrees, so that look-ups end at the test of identity."""
    return degree


@lru_cache(maxsize=1024)
def _degrees_in(key: Key) -> Callable[[Tone], Degree]:
    return memo(partial(_degree, key))


@lru_cache(maxsize=4096)
def _register(key: Key, mean: int) -> tuple[Key, Callable[[Tone], Degree]]:
    """The key of notes with this mean (rounded down, which changes nothing), and their degrees."""
    key = key.in_register_of([mean])
    return key, _degrees_in(key)


def _key(staff: Staff, tones: list[Tone], lengths: list[int]) -> Key:
    if staff.key and staff.record:
        return staff.key
    key, doubt = heard_key(tones, lengths, staff.key, staff.fifths, staff.is_mode_stated)
    if doubt:
        staff.guesses.append(doubt)
    return key


def tune_of(
    staff: Staff,
    untitled: str,
    options: ReadOptions = _AS_STATED,
    source: Source = _NOWHERE,
) -> Tune:
    """The tune on a staff. What is guessed on the way joins the staff's guesses."""
    metre = next((item for item in staff.items if isinstance(item, Metre)), None)
    written, timings, marks = _lay_out(staff.items, metre or _metre_of_bars(staff))
    if not written:
        raise InputError("There are no notes.")
    limits.WRITTEN_NOTES.check(len(written))
    parts = staff.parts or only_part(staff.name, len(written), options.part)
    key = None
    if isinstance(written[0], Tone):
        key = options.key or _key(staff, written, list(map(_first, timings)))
        key, degree = _register(key, sum(map(_first, written)) // len(written))
        notes: Word = tuple(map(degree, written))
    else:
        notes = tuple(written)
    form = form_of(staff, marks, notes)
    if not staff.is_typed:
        rhythm = tuple(map(_timing, timings))
        if metre is None:
            staff.guesses.append(f"No metre is given; read in {rhythm[0].metre}.")
    else:
        lengths = (len(span) for _, span in form.spans)
        rhythm = staff.rhythm or plain_rhythm(lengths, metre or Metre())
    tune = Tune(
        staff.title or untitled,
        form,
        notes,
        rhythm,
        key,
        tuning=staff.tuning,
        tempo=staff.tempo if staff.tempo and 4 <= staff.tempo <= 2000 else None,
        chords=chord_changes(staff.chords, timings) if staff.chords else (),
        words=syllables(staff.verses, timings) if staff.verses else staff.words,
        origin=source.origin,
        file=source.file,
        number=source.number,
        parts=parts,
        rhythm_is_ours=staff.is_typed and not staff.rhythm,
    )
    return restored(tune, staff.record, options.key is not None) if staff.record else tune
