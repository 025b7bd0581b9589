"""Moves music to another key."""

import re
from collections import defaultdict
from itertools import chain, pairwise
from typing import TypeVar, overload

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.form.parted_form import untied
from bagana.core.music.mode_change import chords_in_mode, degrees_in_mode
from bagana.core.music.pitch import Degree, Key, Pitch, mode_named, on_step
from bagana.core.music.symbols import Symbol, Tuning, Word, degree_in
from bagana.core.tunes.chords import ChordChange, changes_by_note, transposed_chords
from bagana.core.tunes.marks import GraceNotes, Marks, transposed_marks
from bagana.core.tunes.template import Template
from bagana.core.tunes.tune import Tune

M = TypeVar("M", Tune, Template)
_KEY = re.compile(r"(?P<tonic>[A-Ga-g][#b♯♭]?)(?P<octave>[0-9]?)[\s-]*(?P<mode>[A-Za-z]*)")


def key_near(old: Key, asked: Key | str) -> Key:
    """The key meant by `A`, `Am` or `A3 dorian`. Mode and register default to the old key's."""
    if isinstance(asked, Key):
        return asked
    tonic, octave, mode = _parse_key(asked)
    if not octave:
        octaves = (old.tonic.midi - tonic.midi + 5) // 12
        tonic = Pitch(tonic.step + 7 * octaves, tonic.alter)
    key = Key(tonic, mode or old.mode)
    if abs(key.fifths) > 7:
        raise InputError(f"{key} would need {abs(key.fifths)} sharps or flats. Respell it.", "key")
    return key


def mode_of(asked: Key | str) -> str | None:
    """The mode that a key names, if it names one."""
    return asked.mode if isinstance(asked, Key) else _parse_key(asked)[2]


def has_octave(asked: Key | str) -> bool:
    """Whether a key says in which octave its tonic is."""
    return isinstance(asked, Key) or _parse_key(asked)[1]


def _parse_key(text: str) -> tuple[Pitch, bool, str | None]:
    match = _KEY.fullmatch(text.strip())
    tonic = match and Pitch.named(match["tonic"] + match["octave"], octave=4)
    if not match or not tonic:
        raise InputError(f"{text!r} is not a key, such as G, Em or 'A dorian'.", "key")
    return tonic, bool(match["octave"]), mode_named(match["mode"]) if match["mode"] else None


def _chords_moved(music: Tune | Template, source: Key, target: Key) -> tuple[ChordChange, ...]:
    if source.mode == target.mode:
        return transposed_chords(music.chords, source, target)
    named = {change: change.chord for change in music.chords if change.chord}
    places, by_note = {change: i for i, change in enumerate(named)}, changes_by_note(named)
    heard = (places[change] for note in music.form.played for change in by_note.get(note, ()))
    chords = chords_in_mode(list(named.values()), dict.fromkeys(pairwise(heard)), source, target)
    return tuple(evolve(c, chord=chords[places[c]]) if c.chord else c for c in music.chords)


def with_harmony_moved(music: M, source: Key, target: Key) -> M:
    """The music with its chords, grace notes and changes of key moved, and its melody as it is."""
    chords = _chords_moved(music, source, target)
    return evolve(music, chords=chords, marks=transposed_marks(music.marks, source, target))


def _line_moved(
    music: Tune | Template, melody: Word, source: Key, target: Key
) -> tuple[Word, Marks]:
    """A melody in another mode, and its marks with the grace notes that stand between its notes."""
    degrees = [degree_in(source, note) for note in melody]
    graces: dict[int, range] = {}
    before: defaultdict[int, list[int]] = defaultdict(list)
    after: defaultdict[int, list[int]] = defaultdict(list)
    for place, mark in enumerate(music.marks):
        if isinstance(mark.sign, GraceNotes):
            graces[place] = range(len(degrees), len(degrees) + len(mark.sign.pitches))
            degrees += map(source.degree, mark.sign.pitches)
            (after if mark.delay > 0 else before)[mark.note] += graces[place]
    played = music.form.played
    ornamented = (each for note in played for each in (*before[note], note, *after[note]))
    neighbours = dict.fromkeys(chain(pairwise(played), pairwise(ornamented)))
    moved = degrees_in_mode(degrees, neighbours, source, target)
    marks = list(transposed_marks(music.marks, source, target))
    for place, notes in graces.items():
        if isinstance(sign := marks[place].sign, GraceNotes):
            pitches = tuple(target.pitch(moved[note]) for note in notes)
            marks[place] = evolve(marks[place], sign=evolve(sign, pitches=pitches))
    return tuple(moved[: len(melody)]), tuple(marks)


def _still_tied(music: Tune | Template, melody: Word) -> Form:
    """The form without the ties of any note that has moved otherwise than its restatements."""
    values: dict[int, object] = {}
    loose = [
        note
        for note, ((free, shift), degree) in enumerate(zip(music.form.sources, melody, strict=True))
        if isinstance(degree, Degree)
        and values.setdefault(free, value := (degree.step - shift, degree.alter)) != value
    ]
    return untied(music.form, music.rhythm, loose)


@overload
def transposed(music: Tune, asked: Key | str) -> Tune: ...
@overload
def transposed(music: Template, asked: Key | str) -> Template: ...
def transposed(music: Tune | Template, asked: Key | str) -> Tune | Template:
    """The same degrees in another key, with the chords and marks moved alike.

    In another mode, neighbouring notes still rise, fall or repeat as they did.
    """
    if music.key is None:
        raise InputError("Fingers have no key. They sound as they are tuned.", "tuning")
    old, key = music.key, key_near(music.key, asked)

    def moved(note: Symbol) -> Symbol:
        return key.degree_from(degree_in(old, note), old)

    given = music.notes if isinstance(music, Tune) else music.melody or ()
    melody, form = tuple(map(moved, given)), music.form
    marks, chords = transposed_marks(music.marks, old, key), _chords_moved(music, old, key)
    if given and old.mode != key.mode:
        melody, marks = _line_moved(music, given, old, key)
        form = _still_tied(music, melody)
    music = evolve(music, key=key, form=form, marks=marks, chords=chords)
    if isinstance(music, Tune):
        return evolve(music, notes=melody, stated=None)
    pins = tuple(
        evolve(
            pin,
            symbol=melody[pin.note]
            if given and given[pin.note] == pin.symbol
            else moved(pin.symbol),
        )
        for pin in music.pins
    )
    return evolve(music, pins=pins, melody=melody or None)


def at_sounding_pitch(tune: Tune) -> Tune:
    """A transposing part as it sounds, respelled if its key would have no signature."""
    if tune.transposition is None:
        return tune
    steps, semitones = tune.transposition

    def moved(pitch: Pitch, respelling: int = 0) -> Pitch:
        return on_step(pitch.step + steps + respelling, pitch.midi + semitones)

    written = tune.key or Key.parse("C")
    keys = [Key(moved(written.tonic, respelling), written.mode) for respelling in (0, 1, -1)]
    key = keys[0] if abs(keys[0].fifths) <= 7 else min(keys, key=lambda key: abs(key.fifths))
    tune = evolve(with_harmony_moved(tune, written, key), transposition=None)
    if tune.key:
        return evolve(tune, key=key)
    strings = dict(zip(tune.notes, map(moved, tune.pitches), strict=True))
    cents = tune.tuning.cents if tune.tuning else ()
    return evolve(tune, tuning=Tuning("as it sounds", tuple(strings.items()), cents))
