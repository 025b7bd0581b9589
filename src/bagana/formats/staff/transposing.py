"""Pitches, chords and keys moved between a transposing part's written and sounding pitch."""

from attrs import evolve

from bagana.core.music.chord import Chord
from bagana.core.music.pitch import Key, Pitch, in_octave_4, on_step
from bagana.core.tunes.annotations import Transposition
from bagana.core.tunes.marks import GraceNotes, KeyChange, MarkSign
from bagana.formats.staff import Item, Staff, StaffEvent, Tone


def pitch_moved(pitch: Pitch, interval: Transposition) -> Pitch:
    return on_step(pitch.step + interval.steps, pitch.midi + interval.semitones).respelled(2)


def name_moved(pitch: Pitch, interval: Transposition) -> Pitch:
    """For a root or a tonic, which stays in octave 4."""
    return in_octave_4(pitch_moved(pitch, interval))


def chord_moved(chord: Chord, interval: Transposition) -> Chord:
    bass = chord.bass and name_moved(chord.bass, interval)
    return Chord(name_moved(chord.root, interval), chord.quality, bass)


def as_written(staff: Staff) -> Staff:
    """A staff that was read at sounding pitch, as its transposing instrument has it written."""
    if staff.transposition is None:
        return staff
    up = Transposition(-staff.transposition.steps, -staff.transposition.semitones)

    def event(old: StaffEvent) -> StaffEvent:
        return old._replace(
            note=old.note and Tone(old.note.midi + up.semitones, old.note.step + up.steps)
        )

    def item(old: Item) -> Item:
        return tuple(map(event, old)) if isinstance(old, tuple) else old

    def key(old: Key) -> Key:
        return Key(name_moved(old.tonic, up), old.mode)

    def sign(old: MarkSign) -> MarkSign:
        if isinstance(old, GraceNotes):
            return evolve(old, pitches=tuple(pitch_moved(pitch, up) for pitch in old.pitches))
        return KeyChange(key(old.key)) if isinstance(old, KeyChange) else old

    fifths = None if staff.fifths is None else staff.fifths + 7 * up.semitones - 12 * up.steps
    return evolve(
        staff,
        items=list(map(item, staff.items)),
        key=staff.key and key(staff.key),
        fifths=fifths if abs(fifths or 0) <= 7 else None,
        chords=[(time, chord and chord_moved(chord, up)) for time, chord in staff.chords],
        note_marks=[(time, sign(old)) for time, old in staff.note_marks],
    )
