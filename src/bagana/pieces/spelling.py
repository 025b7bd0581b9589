"""Fits a template, and notes as a user gives them, to a style's alphabet."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from attrs import evolve, frozen

from bagana.core.errors import InputError, unknown
from bagana.core.form.form import Form
from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.symbols import (
    Symbol,
    Tuning,
    Word,
    degree_in,
    plain_symbol,
    split_symbols,
    tuning_named,
)
from bagana.core.music.tunings import ScalaScale, tuning_of
from bagana.core.tunes.template import Pin, Template
from bagana.models.style import Style
from bagana.pieces.checks import form_breaks
from bagana.pieces.specification import default_tuning, key_of

NoteLike: TypeAlias = Symbol | Pitch
NotesLike: TypeAlias = str | Sequence[NoteLike]


@frozen
class Spelling:
    """Reads notes as one style's symbols, in one template's key or tuning."""

    style: Style
    key: Key | None
    tuning: Tuning

    @classmethod
    def of(
        cls, style: Style, template: Template | None, tuning: Tuning | ScalaScale | str | None
    ) -> "Spelling":
        """A pitched style has no strings to tune."""
        key = key_of(style, template)
        if key or tuning is None:
            return cls(style, key, default_tuning(style, template))
        return cls(style, None, _tuning(style, tuning))

    def symbol(self, note: NoteLike) -> Symbol:
        """A symbol or a note name. A learned style also takes notes that it never saw."""
        if self.key:
            return degree_in(self.key, note)
        try:
            return self.tuning.symbol(note)
        except InputError:
            finger = plain_symbol(str(note))
            if self.style.counts is not None and finger in range(1, 6) and self.has_fingers:
                return finger
            raise

    @property
    def has_fingers(self) -> bool:
        return all(isinstance(symbol, int) for symbol in self.style.alphabet)

    def word(self, notes: NotesLike) -> Word:
        """Several notes, as a sequence or typed in a row. Fingers may run together, as in `421`."""
        if isinstance(notes, str) and set(self.style.alphabet) <= set(range(10)):
            notes = re.sub(r"(?<=[0-9'′’])(?=[0-9])", " ", notes)
        return tuple(map(self.symbol, split_symbols(notes) if isinstance(notes, str) else notes))

    def pitch(self, note: NoteLike) -> Pitch:
        """The pitch of a symbol; or any pitch, by name."""
        if isinstance(note, Pitch):
            return note
        if note not in self.style.places and (named := Pitch.named(str(note))):
            return named
        if self.key:
            return self.key.pitch(degree_in(self.key, note))
        return self.tuning.pitches[self.tuning.symbol(note)]

    def among(self, notes: NotesLike) -> Word:
        """A set of notes, in which a name with no octave stands for every octave."""
        symbols: list[Symbol] = []
        for note in split_symbols(notes) if isinstance(notes, str) else notes:
            bare = None if Pitch.named(str(note)) else Pitch.named(str(note), octave=4)
            if self.key and bare:
                symbols += [s for s, pitch in self.tuning.strings if pitch.name == bare.name]
            else:
                symbols.append(self.symbol(note))
        return tuple(symbols)

    def translated(self, notes: Word, key: Key | None) -> Word | None:
        """A tune's notes as this style's symbols, or None if they are from another alphabet."""
        if key and self.key:
            return _in_key(notes, key, self.key)
        if key:
            midi = [key.pitch(degree_in(key, note)).midi for note in notes]
            for tuning in (self.tuning, *self.style.tunings):
                symbols = {pitch.midi: symbol for symbol, pitch in tuning.strings}
                if len(symbols) == len(tuning.strings) and symbols.keys() >= set(midi):
                    return tuple(symbols[pitch] for pitch in midi)
            return None
        if self.key:
            return None if any(isinstance(note, int) for note in notes) else self._if_known(notes)
        if self.has_fingers and all(isinstance(note, int) for note in notes):
            return self.word(notes)
        return self._if_known(notes)

    def _if_known(self, notes: Word) -> Word | None:
        """None if no note is known, as in another alphabet. A few unknown notes may be typos."""
        unknown_notes = []
        for note in set(notes):
            try:
                self.symbol(note)
            except InputError:
                unknown_notes.append(note)
        if unknown_notes and len(unknown_notes) == len(set(notes)):
            return None
        if self.style.counts is None or self.key:
            return self.word(notes)
        return tuple(note if note in unknown_notes else self.symbol(note) for note in notes)

    def widened(self, notes: Iterable[Symbol]) -> "Spelling":
        """This spelling, with its style and tuning widened to these notes."""
        style = self.style.including(notes)
        if style is self.style:
            return self
        if self.key:
            return Spelling(style, self.key, Tuning.of_key(self.key, style.alphabet))
        known = (*style.tunings[:1], self.tuning, Tuning.of_white_keys(style.alphabet))
        pitches = known[-1].pitches | known[0].pitches | self.tuning.pitches
        strings = tuple((symbol, pitches[symbol]) for symbol in style.alphabet)
        return Spelling(style, None, evolve(self.tuning, strings=strings))


def _in_key(notes: Word, key: Key, target: Key) -> Word:
    """Keep the pitches if the keys share a tonic or a signature. Otherwise transpose."""
    stays = key.tonic.name == target.tonic.name or key.fifths == target.fifths
    source = key if stays else Key(target.tonic, key.mode)
    degrees = {note: target.degree(source.pitch(degree_in(source, note))) for note in set(notes)}
    return tuple(map(degrees.__getitem__, notes))


def _tuning(style: Style, given: Tuning | ScalaScale | str) -> Tuning:
    if isinstance(given, Tuning):
        if not given.pitches.keys() >= set(style.alphabet):
            raise InputError(f"The tuning {given.name} lacks a pitch for some symbol of the style.")
        return given
    if isinstance(given, str):
        for tuning in style.tunings:
            if tuning.name in (given.strip().lower(), tuning_named(given)):
                return tuning
        if given.strip().isalpha():
            error = unknown("tuning", given, (tuning.name for tuning in style.tunings))
            raise InputError(
                f"{error} Or list pitches, such as F2,C2,D2,A2,G2 for fingers 1 to 5; "
                "or cents, or hertz; or name a Scala file."
            )
    usual = default_tuning(style, None)
    strings = tuple((symbol, usual.pitches[symbol]) for symbol in style.alphabet)
    return tuning_of(given, evolve(usual, strings=strings))


def fitted(template: Template, spelling: Spelling) -> Template | None:
    """The template with its melody and pins in the style's symbols; None if they cannot be."""
    melody = template.melody or ()
    notes = spelling.translated((*melody, *(pin.symbol for pin in template.pins)), template.key)
    if notes is None:
        return None
    pins = zip(template.pins, notes[len(melody) :], strict=True)
    return evolve(
        template,
        key=template.key and spelling.key,
        melody=notes[: len(melody)] or None,
        pins=tuple(Pin(pin.note, symbol) for pin, symbol in pins),
    )


def as_written_in(form: Form, notes: Word) -> Word:
    """Notes with every repeat played out, as in a MIDI file, folded back into the form."""
    if len(notes) == len(form.played):
        written = dict(zip(form.played, notes, strict=True))
        if tuple(map(written.__getitem__, form.played)) == notes:
            return tuple(written[note] for note in range(form.written_count))
    return notes


def check_length(what: str, notes: Word, form: Form) -> None:
    """Refuse notes that are not one for each written note."""
    if len(notes) != form.written_count:
        raise InputError(
            f"{what} has {len(notes)} notes, but the form has {form.written_count} "
            "written notes (each section once through). Give one for each."
        )


def check_fit(what: str, notes: Word, form: Form, style: Style) -> None:
    """Refuse notes that are not a realisation of the form."""
    check_length(what, notes, form)
    for _, _, why in form_breaks(form, notes, style.including(notes).alphabet):
        raise InputError(f"{what} does not fit the form: {why}.")
