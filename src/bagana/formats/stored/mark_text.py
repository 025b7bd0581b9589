"""A tune's marks as lines that a person can edit: `5: ornament trill`, `9+1/2: dynamic mf`."""

import re
from fractions import Fraction

from bagana.core.errors import InputError, unknown
from bagana.core.music.chord import Chord
from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.rhythm import ZERO, parse_length
from bagana.core.tunes.marks import (
    TEMPO_ADVICE,
    AlternativeChord,
    Direction,
    Dynamic,
    Extender,
    GraceNotes,
    KeyChange,
    MarkSign,
    NoteMark,
    Ornament,
    Slur,
    TempoChange,
    is_tempo,
)

_LINE = re.compile(r"\s*([0-9]{1,9})(?:([+-])([0-9./]+))?\s*:\s*(\S+)\s*(.*)", re.DOTALL)
_TEMPO = re.compile(r"(?:([0-9]{1,4}(?:\.[0-9]+)?) ?|- ?)?(.*)", re.DOTALL)
_KINDS = (
    "grace",
    "crushed",
    "ornament",
    "slur",
    "dynamic",
    "above",
    "below",
    "key",
    "tempo",
    "extender",
    "or",
)


def _sign_text(sign: MarkSign) -> str:
    match sign:
        case GraceNotes(pitches, lengths, is_slashed):
            notes = (f"{pitch}:{length}" for pitch, length in zip(pitches, lengths, strict=True))
            return " ".join(("crushed" if is_slashed else "grace", *notes))
        case Ornament(name):
            return f"ornament {name}"
        case Slur(last):
            return f"slur {last + 1}"
        case Dynamic(name):
            return f"dynamic {name}"
        case Direction(text, is_below):
            return f"{'below' if is_below else 'above'} {text}"
        case KeyChange(key):
            return f"key {key}"
        case TempoChange(tempo, text):
            return f"tempo {tempo or '-'} {text}".rstrip()
        case Extender(verse):
            return f"extender {verse + 1}"
        case AlternativeChord(chord):
            return f"or {chord}"


def delay_text(delay: Fraction) -> str:
    """`+1/2`, `-1`, or nothing for no delay."""
    return f"+{delay}" if delay > 0 else str(delay or "")


def mark_text(mark: NoteMark) -> str:
    """The note's number from 1, any delay in quarter notes, and the sign."""
    return f"{mark.note + 1}{delay_text(mark.delay)}: {_sign_text(mark.sign)}"


def _index(text: str) -> int:
    if not re.fullmatch("0*[1-9][0-9]{0,8}", text):
        raise InputError(f"{text!r} is not a number from 1 up.")
    return int(text) - 1


def _sign(kind: str, value: str) -> MarkSign:
    match kind:
        case "grace" | "crushed":
            notes = [note.partition(":") for note in value.split()]
            pitches = tuple(Pitch.parse(name) for name, _, _ in notes)
            lengths = tuple(parse_length(length or "1/2") for _, _, length in notes)
            if not all(lengths):
                raise InputError("A grace note has length 0.")
            return GraceNotes(pitches, lengths, kind == "crushed")
        case "ornament":
            return Ornament(value)
        case "slur":
            return Slur(_index(value))
        case "dynamic":
            return Dynamic(value)
        case "above" | "below":
            return Direction(value, kind == "below")
        case "key":
            return KeyChange(Key.parse(value))
        case "tempo":
            [(number, text), *_] = _TEMPO.findall(value)
            if number and not is_tempo(float(number)):
                raise InputError(TEMPO_ADVICE)
            return TempoChange(float(number) if number else None, text)
        case "extender":
            return Extender(_index(value))
        case "or":
            return AlternativeChord(Chord.parse(value))
    raise unknown("kind of mark", kind, _KINDS)


def parse_mark(line: str, notes: int) -> NoteMark:
    """The inverse of `mark_text`, for a tune with this many written notes."""
    try:
        if (match := _LINE.fullmatch(line)) is None or not match[5]:
            raise InputError('Write a mark as "5: ornament trill".')
        delay = parse_length(match[3]) if match[3] else ZERO
        sign = _sign(match[4].lower(), match[5].strip())
        mark = NoteMark(_index(match[1]), sign, -delay if match[2] == "-" else delay)
        if not mark.note <= (sign.last if isinstance(sign, Slur) else mark.note) < notes:
            raise InputError(f"Its notes must run forwards, between 1 and {notes}.")
    except InputError as error:
        raise InputError(f"The mark {line[:60]!r}: {error}") from None
    return mark
