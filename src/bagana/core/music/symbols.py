"""Symbols (fingers, scale degrees or any other names) and the pitches that they sound at."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

from attrs import frozen

from bagana.core.errors import InputError, unknown
from bagana.core.music.pitch import Degree, Key, Pitch

Symbol: TypeAlias = int | str | Degree
Word: TypeAlias = tuple[Symbol, ...]

_FINGER = re.compile(r"([0-9]{1,9})['′’‘`´ʹʼ]?")
# Latin spellings of Amharic differ in their vowels and doubled consonants.
_SPELLINGS = {
    "tezeta": r"t[eiəä]?zz?[eiəä]?tt?a|s[aeä]ll?amm?[eiə]?ta|ትዝታ|[ሰሠ]ላምታ",
    "anchihoye": r"ant?(ch|c|č)[ie]ho[yi]+[eé]?(l[aeä]n+(e|ie|é|ay))?|[አኣ]ን[ቺች]ሆ[ዬየይ](ለኔ)?",
}


def plain_symbol(text: str) -> int | str:
    """An unpitched symbol as typed: a number is a finger, and `2'` is finger 2."""
    match = _FINGER.fullmatch(text)
    return int(match[1]) if match else text


def split_symbols(text: str) -> list[str]:
    """The tokens of a typed row of notes; commas, semicolons and bar lines only separate."""
    return re.findall(r"[^\s,;|]+", text)


def to_json(symbol: Symbol) -> int | str:
    """A symbol as JSON and TOML hold it."""
    return symbol if isinstance(symbol, int) else str(symbol)


def spelled(word: Sequence[Symbol | Pitch]) -> str:
    """Symbols joined by spaces, as a person would type them."""
    return " ".join(map(str, word))


@frozen
class Tuning:
    """The pitch of each symbol of an alphabet. `cents` has those that sound sharp or flat of it."""

    name: str
    strings: tuple[tuple[Symbol, Pitch], ...]
    cents: tuple[tuple[Symbol, float], ...] = ()

    @classmethod
    def of_key(cls, key: Key, alphabet: Sequence[Symbol]) -> "Tuning":
        """Scale degrees as they sound in a key."""
        return cls(str(key), tuple((s, key.pitch(s)) for s in alphabet if isinstance(s, Degree)))

    @classmethod
    def of_white_keys(cls, alphabet: Sequence[Symbol]) -> "Tuning":
        """A placeholder tuning for symbols of unknown pitch: a rising scale in mid-staff."""
        lowest = max(0, min(35, 41 - len(alphabet) // 2))
        return cls("stand-in", tuple((s, Pitch(lowest + i % 70)) for i, s in enumerate(alphabet)))

    @cached_property
    def pitches(self) -> dict[Symbol, Pitch]:
        return dict(self.strings)

    @property
    def notes(self) -> dict[Symbol, str]:
        """Each symbol's pitch as it is typed: `F2`, or `F2+20c` for one that is 20 cents sharp."""
        cents = {symbol: f"{offset:+g}c" for symbol, offset in self.cents}
        return {symbol: f"{pitch}{cents.get(symbol, '')}" for symbol, pitch in self.strings}

    def __str__(self) -> str:
        return ",".join(f"{symbol}={note}" for symbol, note in self.notes.items())

    def symbol(self, given: Symbol | Pitch) -> Symbol:
        """The symbol meant by a symbol, its typed name or a note name (`A2`, or just `A`)."""
        if isinstance(given, str):
            given = plain_symbol(given.strip())
        if given in self.pitches and not isinstance(given, Pitch):
            return given
        note = Pitch.named(str(given))
        bare = Pitch.named(str(given), octave=4)
        for matches in (
            [s for s, _ in self.strings if str(s).casefold() == str(given).casefold()],
            [s for s, pitch in self.strings if note and pitch.midi == note.midi],
            [s for s, pitch in self.strings if bare and not note and pitch.name == bare.name],
        ):
            if len(matches) == 1:
                return matches[0]
        kind = "finger" if all(isinstance(s, int) for s in self.pitches) else "note"
        raise unknown(kind, given, (f"{s} ({pitch})" for s, pitch in self.strings))


def degree_in(key: Key, given: Symbol | Pitch) -> Degree:
    """The degree meant by a degree, its typed name or a note name with its octave."""
    if isinstance(given, Degree):
        return given
    pitch = given if isinstance(given, Pitch) else Pitch.named(str(given))
    degree = key.degree(pitch) if pitch else Degree.named(str(given))
    if degree is None:
        raise InputError(
            f"Unknown note {str(given)!r}. Give a note name with its octave, such as {key.tonic}, "
            "or a scale degree, such as 1, 4#, 5- or 3+."
        )
    return degree


def shifted(symbol: Symbol, steps: int, alphabet: Sequence[Symbol]) -> Symbol | None:
    """A symbol moved along the scale, or None if that leaves the alphabet.

    A degree keeps its alteration. Other symbols move along the alphabet, which runs low to high.
    """
    if isinstance(symbol, Degree):
        moved = Degree(symbol.step + steps, symbol.alter)
        return moved if moved in alphabet else None
    place = alphabet.index(symbol) + steps
    return alphabet[place] if 0 <= place < len(alphabet) else None


def tuning_named(text: str) -> str | None:
    """The tuning meant by a name such as `Tizita`, `selamta` or `anchi hoye`, if any."""
    plain = re.sub(r"[\W_]|tuning|qenet|qignit|kignit|ቅኝት", "", text.casefold())
    return next((name for name, usual in _SPELLINGS.items() if re.fullmatch(usual, plain)), None)
