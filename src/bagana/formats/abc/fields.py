"""The values of ABC's fields: metre, unit length, tempo, part order and text."""

import html
import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.marks import TempoChange, is_tempo
from bagana.formats.safe_text import one_line
from bagana.formats.staff import QUARTER, ticks
from bagana.formats.staff.parsing import written_metre

_FASTEST_QUARTERS = 160
_ACCENTS = dict(
    zip(
        "`'^~\"cuvH=.",
        "\u0300\u0301\u0302\u0303\u0308\u0327\u0306\u030c\u030b\u0304\u0307",
        strict=True,
    )
)
_LIGATURES = {"ss": "ß", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "aa": "å", "AA": "Å"}
_LIGATURES |= {"/o": "ø", "/O": "Ø"}
_ESCAPE = re.compile(
    rf"\\(?:u([0-9a-fA-F]{{4}})|({'|'.join(_LIGATURES)})|([`'^~\"cuvH=.])([A-Za-z])|([\\%&]))|&#?\w+;"
)


@lru_cache(maxsize=256)
def metre_field(value: str) -> Metre | None:
    """The metre; None if it cannot be read."""
    return written_metre(re.sub(r"(?<=[0-9]) +(?=[0-9(])", "+", value))


def metre_text(metre: Metre) -> str:
    """The value of an M: field. ABC's signs stand only for 4/4 and 2/2."""
    if metre.is_free or metre.text in ("C", "C|"):
        return metre.signature
    terms = metre.terms
    return "+".join(
        f"({beats})/{unit}" if "+" in beats else f"{beats}/{unit}" for beats, unit in terms
    )


@lru_cache(maxsize=256)
def unit_field(value: str) -> int:
    """The unit length in ticks."""
    match = re.fullmatch(r"([1-9][0-9]{0,2})(?:\s*/\s*([1-9][0-9]{0,2}))?", value)
    if match is None:
        raise InputError(f"Cannot read the unit length L:{value[:40]}. Write it as L:1/8.")
    return ticks(Fraction(4 * int(match[1]), int(match[2] or 1)))


def default_unit(metre: Metre | None) -> str:
    return "1/16" if metre and 4 * metre.beats < 3 * metre.unit else "1/8"


def _rate(value: str, unit: int) -> float | None:
    """Quarter notes a minute, from `1/4=120` or `3/8=100`, or in units: `C3=100`, `300`."""
    beats, _, rate = value.rpartition("=")
    if not re.fullmatch(r"[0-9]{1,4}(\.[0-9]{1,9})?", rate.strip()):
        return None
    if lengths := re.findall(r"\b[0-9]{1,3}/[1-9][0-9]{0,2}\b", beats):
        return float(rate) * 4 * float(sum(map(Fraction, lengths)))
    # By the standard `Q:80` counts units, but players count quarter notes, and so do most typists.
    if not beats and unit < QUARTER and float(rate) <= _FASTEST_QUARTERS:
        return float(rate)
    units = re.fullmatch(r"\s*[CL]([1-9])\s*", beats)
    return float(rate) * (int(units[1]) if units else 1) * unit / QUARTER


@lru_cache(maxsize=256)
def tempo_field(value: str, unit: int) -> TempoChange | None:
    """The tempo and the words of a Q: field, such as `"Lively" 3/8=100`, if it has either."""
    pieces = value[:500].split('"')
    unquoted = " ".join(pieces[::2])
    rate = _rate(unquoted, unit)
    tempo = rate if rate and is_tempo(rate) else None
    # Words need no quotes. Any that give no tempo, such as `1/4=80-90`, are kept as they are.
    loose = re.findall(r"[^\W\d_]{3,}\.?", unquoted) if tempo else [unquoted]
    text = text_field(" ".join(filter(None, map(str.strip, [*pieces[1::2], *loose]))))
    return TempoChange(tempo, text) if tempo or text else None


def part_order(value: str) -> list[str] | None:
    """An order such as `A(BC)2.D3`, expanded to single parts; None if the field is no order."""
    plain = re.sub(r"[.\s,-]", "", value)
    if not re.fullmatch(r"[A-Z(][A-Z()0-9]*", plain):
        return None
    groups: list[list[str]] = [[]]
    total = 0
    for token, times in re.findall(r"([A-Z()])([0-9]{0,9})", plain):
        if token == "(":
            groups.append([])
            continue
        if token == ")" and len(groups) == 1:
            return None
        parts = groups.pop() if token == ")" else [token]
        limits.REPEATS.check(int(times or 1))
        total += len(parts) * int(times or 1)
        limits.PLAYED_NOTES.check(total)
        groups[-1] += parts * int(times or 1)
    return groups[0] if len(groups) == 1 else None


def _unescaped(match: re.Match[str]) -> str:
    code, ligature, accent, letter, sign = match.groups()
    if code:
        return chr(int(code, 16)).encode(errors="replace").decode()
    if accent:
        return unicodedata.normalize("NFC", letter + _ACCENTS[accent])
    return _LIGATURES.get(ligature) or sign or html.unescape(match[0])


def text_field(value: str) -> str:
    """Text with ABC's escapes, such as `\\'e` and `&amp;`, decoded."""
    return _ESCAPE.sub(_unescaped, value) if "\\" in value or "&" in value else value


def escaped(text: str, special: str = "") -> str:
    """The inverse of `text_field`, on one line. `special` matches what else must be escaped."""
    pattern = r"[\\%]|&(?=#?\w+;)" + (special and f"|{special}")
    return re.sub(pattern, lambda match: f"\\u{ord(match[0]):04x}", one_line(text))
