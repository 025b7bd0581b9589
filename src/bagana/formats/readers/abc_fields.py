"""The values of ABC's fields: key, metre, unit length, tempo, part order and text."""

import html
import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.core.music.rhythm import Metre
from bagana.formats.readers.staff import metre_of

_ACCIDENTALS = {-2: "__", -1: "_", 0: "=", 1: "^", 2: "^^"}
_SETTING = re.compile(
    r"""(?ix) \b[a-z]{2,}=(?:"[^"]*"|\S+)(?<![\^_=][a-g])
      | \b(?:treble|bass|alto|tenor|baritone|perc)[1-5]?(?:[+-]8)?(?!\S)"""
)
_KEY = re.compile(
    r"""(?ix) (?:(?P<tonic>[a-g][\#b♯♭]?) \s*
                 (?P<mode>(?:maj|min|ion|aeo|dor|phr|lyd|mix|loc)[a-z]*|m)? | none)?
        \s* (?P<explicit>exp)? (?P<signs>(?:\s*(?:\^\^?|__?|=)[a-g])*)"""
)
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
def key_field(value: str) -> tuple[Key | None, str | None]:
    """The key, if the field names one, and every accidental of its signature, if it sets one."""
    plain = _SETTING.sub("", value).strip()
    match = _KEY.fullmatch("Amix" if plain in ("HP", "Hp") else plain)
    if match is None:
        if re.search(r"[\^_][0-9/]", plain):
            raise InputError(f"K:{value[:40]} has quarter tones, which bagana cannot hold.")
        raise InputError(f"Cannot read the key K:{value[:40]}. Write it as K:G, K:Bbm or K:Edor.")
    key, signs = None, {}
    if match["tonic"]:
        mode = match["mode"] or "major"
        tonic = match["tonic"][0] + match["tonic"][1:].lower()
        key = Key.parse(f"{tonic} {mode}")
        scale: list[Pitch] = [] if match["explicit"] else [key.pitch(Degree(i)) for i in range(7)]
        signs = {pitch.letter.lower(): _ACCIDENTALS[pitch.alter] for pitch in scale}
    signs |= {letter: sign for sign, letter in re.findall(r"([\^_=]+)(.)", match["signs"].lower())}
    signature = " ".join(sign + letter for letter, sign in signs.items() if sign != "=")
    return key, signature if plain else None


def octave_setting(value: str) -> int | None:
    """The octaves by which a K: or V: field moves the notes, if it says."""
    stated = re.search(r"\boctave=([+-]?[0-9])\b", value)
    clef = re.search(r"\b(?:treble|bass|alto|tenor)[1-5]?([+-]8)?(?!\S)", value)
    if stated:
        return int(stated[1])
    return int(clef[1] or 0) // 8 if clef else None


@lru_cache(maxsize=256)
def metre_field(value: str) -> Metre | None:
    """The metre; None if it is free or cannot be read."""
    plain = {"C": "4/4", "C|": "2/2"}.get(value.upper(), re.sub(r"[()\s]", "", value))
    beats, _, unit = plain.partition("/")
    return metre_of(beats, unit)


@lru_cache(maxsize=256)
def unit_field(value: str) -> str:
    """The unit length, checked."""
    match = re.fullmatch(r"([1-9][0-9]{0,2})(?:\s*/\s*([1-9][0-9]{0,2}))?", value)
    if match is None:
        raise InputError(f"Cannot read the unit length L:{value[:40]}. Write it as L:1/8.")
    return f"{match[1]}/{match[2] or 1}"


def default_unit(metre: Metre | None) -> str:
    return "1/16" if metre and 4 * metre.beats < 3 * metre.unit else "1/8"


def tempo_field(value: str, unit: str) -> float | None:
    """Quarter notes a minute, from `1/4=120`, `"Lively" 3/8=100` or a bare count of units."""
    beats, _, rate = re.sub(r'"[^"]*"', "", value).rpartition("=")
    if not re.fullmatch(r"[0-9]{1,4}(\.[0-9]{1,9})?", rate.strip()):
        return None
    lengths = re.findall(r"\b[0-9]{1,3}/[1-9][0-9]{0,2}\b", beats) or [unit]
    return float(rate) * 4 * float(sum(map(Fraction, lengths)))


def part_order(value: str) -> list[str] | None:
    """The parts of `A(BC)2.D3` one by one; None if the field is only words."""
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
    """Text with ABC's escapes, such as `\\'e` and `&amp;`, read."""
    return _ESCAPE.sub(_unescaped, value)
