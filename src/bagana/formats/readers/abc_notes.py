"""The notes of one ABC bar: cleared of what is not melody, checked, and handed to lytk."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.formats.readers import lytk_adapter
from bagana.formats.readers.memo import memo
from bagana.formats.readers.staff import Bar, Sound

_LENGTH = r"[0-9]*+/*+[0-9]*+"
_NOTE = rf"(?:(?:\^\^?|__?|=)?[A-Ga-g][,']*|[zx]){_LENGTH}-?"
_NOTES = re.compile(_NOTE)
_TUPLET = r"\((?!1(?![0-9]))[1-9][0-9]*(?::(?:[1-9][0-9]*)?){0,2}"
_MUSIC = re.compile(rf"{_NOTE}|\[(?:{_NOTE})+\]{_LENGTH}-?|{_TUPLET}|[<>]+|[&-]")
# Slurs, spacers, line breaks, and the letters and signs that stand for ornaments.
_NOT_MELODY = re.compile(r"\{[^{}]*\}|\((?![0-9])|[\s)\\`$!*.~H-Wuv]|y[0-9]*")
# Any of these letters may be defined as an ornament, but words are full of them too.
_OWN_ORNAMENT = re.compile(r"(?<![h-tw])[h-tw](?=[\^_=(\[A-Ga-g])")
_PITCH = re.compile(r"(\^\^?|__?|=|)([A-Ga-g])([,']*)")
_QUARTER_TONE = re.compile(r"[\^_][0-9/]+[A-Ga-g]")
_PLAIN_BARS = re.compile(rf"(?:{_NOTE}|\|)*+")
_CARRIED = re.compile(r"(?i)[\^_=]([a-g])(?:.{0,99}?(?<![\^_=])\1|.{99})").search


class Setting(NamedTuple):
    """All that a bar's notes depend on. `carry` is how far an accidental reaches in its bar."""

    unit: str = "1/8"
    signature: str = ""
    octave: int = 0
    is_compound: bool = False
    carry: str = "pitch"


def _with_accidentals(music: str, carry: str) -> str:
    """Every carried accidental written out, so that no note depends on another."""
    carried: dict[object, str] = {}

    def explicit(match: re.Match[str]) -> str:
        sign, letter, octaves = match.groups()
        octave = letter.islower() + octaves.count("'") - octaves.count(",")
        place = letter.lower(), octave if carry == "octave" else 0
        if sign and carry != "not":
            carried[place] = sign
        return (sign or carried.get(place, "")) + letter + octaves

    return _PITCH.sub(explicit, music)


def accidentals_in(music: str) -> str:
    """The last altered note at each pitch: all that the rest of the bar needs to know."""
    notes = _PITCH.findall(_NOT_MELODY.sub("", music))
    last = {letter + octave[:9]: sign for sign, letter, octave in notes if sign}
    return "".join(sign + note for note, sign in last.items())


def _by_lytk(setting: Setting, music: str) -> Bar:
    if re.search(r"[0-9]{5}|/{9}|[<>]{4}|[,']{9}|(?<![0-9])0", music):
        raise InputError(f"Cannot read the length or octave in {music[:40]!r}. Correct it.")
    if setting.is_compound:
        music = re.sub(r"\(([579])(?::(?![0-9])|(?![0-9:]))", r"(\1:3", music)
    key = f"C exp {setting.signature}" if setting.signature else "C"
    return lytk_adapter.abc_bar(music, setting.unit, f"{key} octave={setting.octave}")


_alone = lru_cache(maxsize=4096)(_by_lytk)


def _note(setting: Setting, token: str) -> Sound:
    pitch = token.rstrip("0123456789/-")
    length = token[len(pitch) :].rstrip("-")
    keyed, timed = (
        Setting(signature=setting.signature, octave=setting.octave),
        Setting(setting.unit),
    )
    return Sound(
        _alone(keyed, pitch)[0].note, _alone(timed, f"z{length}")[0].ticks, token[-1] == "-"
    )


@lru_cache(maxsize=256)
def _note_reader(setting: Setting) -> Callable[[str], Sound]:
    return memo(partial(_note, setting))


def plain_bars(music: str, setting: Setting) -> list[tuple[Sound, ...]] | None:
    """Whole bars of nothing but notes and rests, quickly; None for any other text.

    Such a bar is the sum of its notes, so lytk need read each pitch and each length only once.
    """
    plain = music.replace(" ", "").replace("\n", "")
    if not _PLAIN_BARS.fullmatch(plain):
        return None
    bars = plain.split("|")
    if "^" in plain or "_" in plain or "=" in plain:
        if "-|" in plain:
            return None
        bars = [_with_accidentals(bar, setting.carry) if _CARRIED(bar) else bar for bar in bars]
    read, notes = _note_reader(setting), _NOTES.findall
    return [tuple(map(read, notes(bar))) for bar in bars if bar]


def _cleared(music: str) -> tuple[str, str]:
    """The notes with their rhythm marks, and whatever is not ABC."""
    if _QUARTER_TONE.search(music):
        raise InputError(f"{music.strip()[:40]!r} has a quarter tone, which bagana cannot hold.")
    plain = _NOT_MELODY.sub("", music.replace("’", "'"))
    plain = _OWN_ORNAMENT.sub("", plain)
    junk = _MUSIC.sub("", plain)
    if sum(map(str.isalpha, junk)) > 1:
        raise InputError(
            f"{music.strip()[:40]!r} is not ABC music. Start a line of words with % or W:."
        )
    return "".join(_MUSIC.findall(plain)), junk


@lru_cache(maxsize=2**14)
def read_bar(music: str, setting: Setting, earlier: str = "") -> tuple[Bar, str]:
    """The sounds of a bar, and the characters in it that mean nothing.

    `earlier` holds the accidentals of the same bar before a field.
    """
    if not earlier and (bars := plain_bars(music, setting)):
        return bars[0], ""
    plain, junk = _cleared(music)
    plain = _with_accidentals(f"{earlier}|{plain}", setting.carry).partition("|")[2]
    limits.WRITTEN_NOTES.check(len(plain) / 8)
    bars = plain_bars(plain, setting)
    return (_by_lytk(setting, plain) if bars is None else next(iter(bars), ())), junk
