"""Tunings as people give them: note names, cents, hertz, or the notes of a Scala file."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from attrs import frozen

from bagana.core.errors import InputError
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.core.music.symbols import Symbol, Tuning, plain_symbol, spelled

OCTAVE = 1200.0
_NUMBER = r"[0-9]{1,6}(?:\.[0-9]*)?"
_VALUE = re.compile(
    rf"(?P<note>[A-Ga-g][#b♯♭]{{0,3}}(?:-1|[0-9]))(?:(?P<off>[+-]{_NUMBER})c?)?"
    rf"|(?P<number>[+-]?{_NUMBER})(?P<unit>c|hz|)"
)
_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
# A note that is further than this from its written pitch is another note.
_FURTHEST = 150.0


@frozen
class Temperament:
    """How many cents each semitone above a tune's tonic sounds from equal temperament."""

    name: str
    offsets: tuple[float, ...]

    def __attrs_post_init__(self) -> None:
        if len(self.offsets) != 12:
            raise InputError("A tuning needs a number of cents for each of the twelve semitones.")
        if far := [offset for offset in self.offsets if not abs(offset) <= _FURTHEST]:
            raise InputError(
                f"The tuning puts a note {abs(far[0]):.0f} cents from its written pitch, which "
                f"would be another note; the most is {_FURTHEST:.0f}. Choose a mode that is nearer "
                "to the tuning, or type the tune as symbols.",
                "tuning",
            )


@frozen
class ScalaScale:
    """Cents above the first note, which is 0. The scale starts again after each `period`."""

    name: str
    cents: tuple[float, ...]
    period: float

    def note(self, place: int) -> float:
        turns, step = divmod(place, len(self.cents))
        return turns * self.period + self.cents[step]


class _Given(NamedTuple):
    """A typed pitch, in cents above MIDI note 0; or, if `is_interval`, above the first note."""

    name: str
    cents: float
    is_interval: bool = False
    written: Pitch | None = None


def _tokens(text: str) -> list[tuple[str, re.Match[str] | None, str]]:
    """Each value with its name, if it has one, and as it was typed."""
    text = re.sub(r"\s*=\s*", "=", text.replace("−", "-"))
    text = re.sub(r"(?i)(?<=[0-9.])\s*(?:hz|hertz)\b", "hz", text)
    text = re.sub(r"(?i)(?<=[0-9.])(?:\s*(?:cents?\b|¢|ct\b)|\s+c(?=\s*(?:[,;]|$)))", "c", text)
    # Where spaces or semicolons part the values, a comma inside a number is a decimal comma.
    if re.search(r"[0-9a-z][\s;]+[^\s;]", text.strip()):
        text = re.sub(r"(?<![^\s;=+-])([0-9]+),([0-9]+)(?=c|hz|[\s;]|$)", r"\1.\2", text)
    parts = (token.rpartition("=") for token in re.findall(r"[^\s,;|]+", text))
    return [(name, _VALUE.fullmatch(value), value) for name, _, value in parts]


def has_numbers(text: str) -> bool:
    """Whether a typed tuning is in cents or hertz."""
    return any(match and match["number"] for _, match, _ in _tokens(text))


def is_equal(text: str) -> bool:
    """Whether it names equal temperament."""
    return text.strip().lower() in ("equal", "none")


def _values(text: str) -> list[_Given]:
    tokens = _tokens(text)
    numbers = [match for _, match, _ in tokens if match and match["number"]]
    units = {match["unit"] for match in numbers} - {""}
    if not units and any(not float(match["number"]) for match in numbers):
        units = {"c"}
    if numbers and len(units) != 1:
        why = "Say whether the tuning is in cents or in hertz, as in '0 204 386c' or '65 73 87Hz'."
        raise InputError(why, "tuning")
    values = []
    for name, match, typed in tokens:
        if not match or match["note"]:
            pitch = Pitch.parse(match["note"] if match else typed)
            off = float(match["off"] or 0) if match else 0
            values.append(_Given(name, 100 * pitch.midi + off, written=pitch))
        elif units == {"c"}:
            values.append(_Given(name, float(match["number"]), is_interval=True))
        elif (hertz := float(match["number"])) > 0:
            values.append(_Given(name, 6900 + OCTAVE * math.log2(hertz / 440)))
        else:
            raise InputError(f"{typed} is no pitch. Give more than 0 hertz.", "tuning")
    return values


def _semitone(cents: float) -> int:
    """The nearest. A quarter tone is written as the note above it, half flat."""
    return math.floor(cents / 100 + 0.5)


def _strings(name: str, values: dict[Symbol, _Given]) -> Tuning:
    strings, cents = [], []
    for symbol, value in values.items():
        if not 0 <= (midi := _semitone(value.cents)) <= 127:
            raise InputError(f"The tuning puts {symbol} outside C-1 to G9.", "tuning")
        nearest = Pitch.parse(f"{_NAMES[midi % 12]}{midi // 12 - 1}")
        is_as_written = value.written and abs(value.cents - 100 * value.written.midi) <= 50
        pitch = (is_as_written and value.written) or nearest
        strings.append((symbol, pitch))
        if offset := round(value.cents - 100 * pitch.midi, 2):
            cents.append((symbol, offset))
    return Tuning(name, tuple(strings), tuple(cents))


def _from_scale(scale: ScalaScale, usual: Tuning) -> Tuning:
    """The strings take its notes in turn, from the lowest; or the nearest, if it has more."""
    rising = sorted(usual.pitches, key=lambda symbol: usual.pitches[symbol].midi)
    lowest, count = 100 * usual.pitches[rising[0]].midi, len(scale.cents)
    cents = [lowest + scale.note(place) for place in range(len(rising))]
    if count > len(rising) and usual.name != "stand-in":
        notes = [lowest + scale.note(place) for place in range(count * 11)]
        cents = [min(notes, key=lambda n: abs(n - 100 * usual.pitches[s].midi)) for s in rising]
    elif count > max(len(rising), 11):
        raise InputError(
            f"{scale.name} has {count} notes, and does not say which of them these are: "
            f"{spelled(rising)}. Give each its cents, as in {rising[0]}=0c.",
            "tuning",
        )
    heard = dict(zip(rising, cents, strict=True))
    return _strings(scale.name, {symbol: _Given("", heard[symbol]) for symbol in usual.pitches})


def tuning_of(given: str | ScalaScale, usual: Tuning) -> Tuning:
    """Another tuning of the `usual` one's symbols. Cents count from its lowest string.

    Values are named, as in `1=F2,2=C2`, or come in order of finger, or else of the alphabet.
    """
    if isinstance(given, ScalaScale):
        return _from_scale(given, usual)
    alphabet, values = list(usual.pitches), _values(given)
    fingers = sorted(symbol for symbol in alphabet if isinstance(symbol, int))
    order: Sequence[Symbol] = fingers if len(fingers) == len(alphabet) else alphabet
    lowest = 100 * min(pitch.midi for pitch in usual.pitches.values())
    if values and values[-1][:3] == ("", OCTAVE, True) and len(values) == len(order) + 1:
        values.pop()
    heard = {
        plain_symbol(value.name) if value.name else symbol: value._replace(
            cents=value.cents + (lowest if value.is_interval else 0)
        )
        for symbol, value in zip(order, values, strict=False)
    }
    if len(values) != len(alphabet) or set(heard) != set(alphabet):
        raise InputError(f"The tuning {given!r} needs one pitch for each of: {spelled(order)}.")
    name = ",".join(f"{name}={value}" if name else value for name, _, value in _tokens(given))
    return _strings(name, {symbol: heard[symbol] for symbol in alphabet})


def _above_tonic(name: str, key: Key) -> int:
    degree = Degree.named(name)
    if not (pitch := key.pitch(degree) if degree else Pitch.named(name, octave=4)):
        raise InputError(f"{name[:40]!r} is no degree or note, such as 3, 7b or F#.", "tuning")
    return (pitch.midi - key.tonic.midi) % 12


def _in_order(cents: Sequence[float], key: Key) -> list[tuple[int, float]]:
    """Each semitone above the tonic that a scale's notes tune, with the note that tunes it."""
    if len(cents) == 7:
        return [(_above_tonic(str(step), key), note) for step, note in enumerate(cents, 1)]
    if len(cents) == 12:
        return list(enumerate(cents))
    if len(cents) > 12:
        return [(n, min(cents, key=lambda note: abs(note - 100 * n))) for n in range(12)]
    own = [_above_tonic(str(step), key) for step in range(1, 8)]
    # Between two semitones, it is the one that the mode has.
    return [(min(range(12), key=lambda n: abs(c - 100 * n) - 25 * (n in own)), c) for c in cents]


def temperament_of(given: str | ScalaScale, key: Key) -> Temperament | None:
    """A tuning of a key's degrees, in every octave. Cents count from the tonic.

    Values are named, as in `3=350c` or `A=432Hz`, or rise from the tonic. Notes that are not given
    stay equally tempered, at the pitch of the first that is given in hertz. None for `equal`.
    """
    if isinstance(given, ScalaScale):
        if abs(given.period - OCTAVE) > 1:
            why = (
                f"{given.name} does not repeat at the octave, so it tunes only fingers or symbols."
            )
            raise InputError(why, "tuning")
        values = [_Given("", cents, is_interval=True) for cents in given.cents]
    elif is_equal(given):
        return None
    elif not re.search("[0-9]", given):
        raise InputError(
            "This is a tune in a key. Tune its degrees in cents or hertz, as in '3=350c' or "
            "'A=432Hz', or with a Scala file.",
            "tuning",
        )
    else:
        values = _values(given)
    if len({bool(value.name) for value in values}) != 1 or not (
        values[0].name or values[1:] or isinstance(given, ScalaScale)
    ):
        why = "Name each note of the tuning, as in '3=350c' or 'A=432Hz', or list the whole scale."
        raise InputError(why, "tuning")
    cents = [v.cents - (0 if v.is_interval else 100 * key.tonic.midi) for v in values]
    if values[0].name:
        tuned = [(_above_tonic(v.name, key), c) for v, c in zip(values, cents, strict=True)]
    else:
        cents = [note - OCTAVE * round(cents[0] / OCTAVE) for note in cents]
        cents = cents if abs(cents[0]) <= 50 or not values[0].is_interval else [0.0, *cents]
        tuned = _in_order(cents[:-1] if abs(cents[-1] - cents[0] - OCTAVE) < 1 else cents, key)
    offsets = {n: round((note - 100 * n + 600) % OCTAVE - 600, 2) for n, note in tuned}
    if len(offsets) < len(tuned):
        raise InputError("Two notes of the tuning fall on one written note. Keep one.", "tuning")
    rest = 0.0 if values[0].is_interval or values[0].written else offsets[tuned[0][0]]
    name = given.name if isinstance(given, ScalaScale) else " ".join(given.split())
    return Temperament(name, tuple(offsets.get(n, rest) for n in range(12)))
