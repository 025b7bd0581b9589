"""Changes that a person makes to a tune by hand, one note at a time."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.form.parted_form import block_starts, untied
from bagana.core.music.bars import bars_of, room_after, stretches
from bagana.core.music.pitch import Degree, Pitch
from bagana.core.music.rhythm import ZERO, Timing, written_onsets
from bagana.core.music.symbols import Symbol, Tuning, degree_in
from bagana.core.tunes.marks import KeyChange, NoteMark, TempoChange, in_order, renumbered, without
from bagana.core.tunes.splicing import with_timings
from bagana.core.tunes.to_template import template_of
from bagana.core.tunes.tune import Tune

_MOST_ALTERED = 2
# No part of a split note is shorter than a 32nd.
_SHORTEST_SPLIT = 0.25


def strings_of(tune: Tune) -> Tuning:
    """The symbols that a tune with no key may use, from low to high."""
    tuning = tune.tuning or Tuning("", tuple(zip(tune.notes, tune.pitches, strict=True)))
    return evolve(tuning, strings=tuple(sorted(tuning.pitches.items(), key=lambda s: s[1].midi)))


def stepped(tune: Tune, note: int, steps: int) -> Symbol:
    """A written note moved along the key's scale, or across the strings.

    An octave keeps its sharp or flat.
    """
    symbol = tune.notes[note]
    if isinstance(symbol, Degree):
        return Degree(symbol.step + steps, 0 if steps % 7 else symbol.alter)
    symbols = list(strings_of(tune).pitches)
    if not 0 <= (place := symbols.index(symbol) + steps) < len(symbols):
        raise InputError(f"No string is {'higher' if steps > 0 else 'lower'} than {symbol}.")
    return symbols[place]


def altered(tune: Tune, note: int, semitones: int) -> Symbol:
    """A written note made sharper or flatter."""
    if tune.key is None:
        raise InputError("Fingers have no sharps or flats.")
    pitch = tune.pitches[note]
    if abs(pitch.alter + semitones) > _MOST_ALTERED:
        raise InputError(f"{pitch} can be altered no further. Move it by a step instead.")
    return tune.key.degree(evolve(pitch, alter=pitch.alter + semitones))


def symbol_named(tune: Tune, note: int, name: str) -> Symbol:
    """What a typed name means at a written note. A bare letter is the key's nearest such note."""
    if tune.key is None:
        return strings_of(tune).symbol(name)
    if Pitch.named(name) or not (bare := Pitch.named(name, octave=4)):
        return degree_in(tune.key, name)
    old = tune.pitches[note]
    degree = tune.key.degree(Pitch(old.step + (bare.step - old.step + 3) % 7 - 3, bare.alter))
    return degree if name[1:] else Degree(degree.step)


def with_note(tune: Tune, note: int, symbol: Symbol) -> Tune:
    """The tune with one written note changed. The notes that restated it stay as they are."""
    if symbol == tune.notes[note]:
        return tune
    notes = (*tune.notes[:note], symbol, *tune.notes[note + 1 :])
    return evolve(tune, notes=notes, form=untied(tune.form, tune.rhythm, [note]))


def split_note(tune: Tune, note: int) -> Tune:
    """Split a note in two of the same pitch: into halves or, if dotted, the note and its dot."""
    old = tune.rhythm[note]
    if old.duration < _SHORTEST_SPLIT:
        raise InputError("That note is too short to split.")
    first = old.duration * 2 / 3 if old.duration.numerator % 3 == 0 else old.duration / 2
    if first >= room_after(old):
        raise InputError("That note is held over the bar line, so it cannot be split.")
    parts = (
        Timing(first, rest_before=old.rest_before),
        Timing(old.duration - first, rest_after=old.rest_after),
    )
    return _retimed(tune, range(note, note + 1), parts)


def _first_rest(timing: Timing) -> Fraction:
    """The length of the rest after a note, up to the next bar line."""
    return next((s.length for s in stretches(timing) if s.delay == timing.duration), ZERO)


def join_with_next(tune: Tune, note: int) -> Tune:
    """Hold a note through the rest after it, or else through the next note in its bar."""
    old = tune.rhythm[note]
    if rest := _first_rest(old):
        held = evolve(old, duration=old.duration + rest, rest_after=old.rest_after - rest)
        return _retimed(tune, range(note, note + 1), [held])
    bar = next(bar for bar in bars_of(tune.rhythm) if note in bar.notes)
    if note + 1 not in bar.notes or note + 1 in block_starts(tune.form):
        raise InputError("No note follows that one in its bar.")
    following = tune.rhythm[note + 1]
    length = old.duration + following.rest_before + following.duration
    held = evolve(old, duration=length, rest_after=following.rest_after)
    return _retimed(tune, range(note, note + 2), [held])


def silenced(tune: Tune, note: int) -> Tune:
    """The tune with a rest in place of a note."""
    rhythm, starts = tune.rhythm, {*block_starts(tune.form), len(tune.notes)}
    rest = rhythm[note].rest_before + rhythm[note].duration + rhythm[note].rest_after
    if note not in starts:
        before = evolve(rhythm[note - 1], rest_after=rhythm[note - 1].rest_after + rest)
        return _retimed(tune, range(note - 1, note + 1), [before])
    if note + 1 in starts:
        raise InputError("That is the only note between its double bars, so it has to stay.")
    after = evolve(rhythm[note + 1], rest_before=rest + rhythm[note + 1].rest_before)
    return _retimed(tune, range(note, note + 2), [after])


def with_rest_filled(tune: Tune, note: int) -> Tune:
    """The tune with a note in place of the rest beside this one, as far as the bar line."""
    old = tune.rhythm[note]
    if old.rest_before:
        length = [stretch for stretch in stretches(old) if stretch.delay < 0][-1].length
        timings = (
            Timing(length, rest_before=old.rest_before - length),
            evolve(old, rest_before=ZERO),
        )
    elif length := _first_rest(old):
        timings = evolve(old, rest_after=ZERO), Timing(length, rest_after=old.rest_after - length)
    else:
        raise InputError("There is no rest beside that note. Select the note before a rest.")
    return _retimed(tune, range(note, note + 1), timings)


def _retimed(tune: Tune, notes: range, timings: Sequence[Timing]) -> Tune:
    """Give a run of notes these timings. Words, chords and marks stay put."""
    new = with_timings(template_of(tune), {notes: timings})
    assert new.melody
    changes = {"form": new.form, "notes": new.melody, "rhythm": new.rhythm, **new.annotations}
    return evolve(tune, rhythm_is_ours=False, **changes)


def excerpt(tune: Tune, notes: range) -> Tune:
    """Some written notes as a tune of their own, with no repeats, labels or tempo."""
    part = slice(notes.start, notes.stop)
    own = renumbered(
        without(tune.marks, TempoChange), lambda note: note - notes.start if note in notes else None
    )
    keys = [m.sign for m in tune.marks if isinstance(m.sign, KeyChange) and m.note < notes.start]
    in_force = [NoteMark(0, sign, -tune.rhythm[notes.start].rest_before) for sign in keys[-1:]]
    return evolve(
        tune,
        form=Form.parse("_", {"_": len(notes)}),
        notes=tune.notes[part],
        rhythm=tune.rhythm[part],
        tuning=None if tune.key else strings_of(tune),
        tempo=None,
        chords=tuple(evolve(c, note=c.note - notes.start) for c in tune.chords if c.note in notes),
        words=tuple(verse[part] for verse in tune.words[:1]),
        marks=in_order((*in_force, *own)),
        credits=(),
        further_verses=(),
        arrangement=None,
    )


def same_notes(old: Tune, notes: Iterable[int], new: Tune) -> tuple[int, ...]:
    """The notes of `new` that start at the same times as these notes of `old`."""
    onsets = written_onsets(old.rhythm)
    places = {onset: note for note, onset in enumerate(written_onsets(new.rhythm))}
    return tuple(places[onsets[note]] for note in notes if onsets[note] in places)
