"""Notes as ABC spells them."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from bagana.core.music.pitch import Pitch
from bagana.formats.abc.notes import grace_unit
from bagana.formats.notation.note_values import NoteValue
from bagana.formats.notation.printed_pitches import PrintedGrace

_ACCIDENTALS = {-2: "__", -1: "_", 0: "=", 1: "^", 2: "^^"}


def _odd_ratio(ratio: tuple[int, int]) -> tuple[int, int]:
    """A tuplet's ratio without its factors of two, which ABC puts in the note's own length."""
    odd = ratio[0] // (ratio[0] & -ratio[0])
    return odd, 1 << (odd.bit_length() - 1)


def _name(pitch: Pitch, accidental: bool, clef: str) -> str:
    """Under a tenor's clef, notes are typed as they are printed: an octave above their sound."""
    pitch = Pitch(pitch.step + 7, pitch.alter) if clef == "treble-8" else pitch
    name = pitch.letter.lower() if pitch.octave > 4 else pitch.letter
    name += "'" * (pitch.octave - 5) + "," * (4 - pitch.octave)
    return _ACCIDENTALS[pitch.alter] + name if accidental else name


def _length(units: Fraction) -> str:
    over, under = units.as_integer_ratio()
    return (str(over) if over > 1 else "") + {1: "", 2: "/"}.get(under, f"/{under}")


@lru_cache(maxsize=4096)
def note_text(
    pitches: tuple[tuple[Pitch, bool], ...], value: NoteValue, unit: int, clef: str
) -> str:
    """A note, a chord or a rest. Each pitch says whether it has an accidental."""
    length = value.written
    if value.ratio:
        length *= Fraction(*_odd_ratio(value.ratio)) / Fraction(*value.ratio)
    names = "".join(_name(*each, clef) for each in pitches) or "z"
    return (f"[{names}]" if pitches[1:] else names) + _length(length * unit / 4)


def tuplet_text(value: NoteValue) -> str:
    notes, time = _odd_ratio(value.ratio) if value.ratio and value.opens else (1, 1)
    if notes == 1:
        return ""
    return "(3" if notes == value.opens == 3 else f"({notes}:{time}:{value.opens}"


def graces_text(graces: Sequence[PrintedGrace], clef: str) -> str:
    unit = grace_unit(len(graces))
    notes = (_name(g.pitch, g.has_accidental, clef) + _length(g.length / unit) for g in graces)
    return "{" + "/" * graces[0].is_slashed + "".join(notes) + "}"


def gap_after(value: NoteValue) -> str:
    """Notes with no space between them are beamed."""
    return "" if value.beams and value.beams[0] != "end" else " "
