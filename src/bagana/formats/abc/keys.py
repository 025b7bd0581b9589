"""ABC's K: and V: fields: the key, its signature, and the clef's settings."""

import re
from functools import lru_cache
from typing import NamedTuple

from bagana.core.errors import InputError
from bagana.core.music.pitch import LETTERS, Key, scale_pitches
from bagana.formats.staff.parsing import GERMAN_MODES

ALTERS = {"__": -2, "_": -1, "=": 0, "^": 1, "^^": 2}

_MODE = r"(?:maj|min|ion|aeo|dor|phr|lyd|mix|loc|dur|moll)[a-z]*"
_CLEF = r"\b(?:treble|bass|alto|tenor|baritone|mezzo|soprano|perc)[1-5]?(?P<octave>[+-]8)?8?(?!\S)"
# `m=B` places the middle line, but `Gm=B` and `G mix=B` have a natural sign.
_NOT_THE_KEY = re.compile(
    rf"""(?ix) (?<!\S) (?!(?:{_MODE}|exp|[a-h][\#b]?(?:m|{_MODE})?)=) [a-z]+ =(?:"[^"]*"|\S+)
      | {_CLEF} | (?<!\S)[+-]8(?:v[ab])?(?!\S) | \([^()]*\)"""
)
_KEY = re.compile(
    rf"""(?ix) (?: (?P<pipes>hp) | none
                 | (?P<tonic>[a-h](?:[\#b♯♭n]|is|es|(?<=[ae])s)?) [\s-]* (?P<mode>{_MODE}|m)? )?
        \s* (?P<explicit>exp)? (?P<signs>(?:\s*(?:\^\^?|__?|=)[a-g])*) (?:\s+none)?"""
)


class KeyField(NamedTuple):
    """`signature` has the alteration of each letter from C, or is None if only a clef is set."""

    key: Key | None = None
    signature: tuple[int, ...] | None = None
    is_mode_stated: bool = True


def _tonic(name: str) -> str:
    """The English name of a tonic that may be German, as H, Es and Fis are."""
    sign = {"is": "#", "es": "b", "s": "b", "n": ""}.get(name[1:].lower(), name[1:].lower())
    return name[0].upper().replace("H", "B") + sign


@lru_cache(maxsize=256)
def key_field(value: str) -> KeyField:
    """What a K: field says. Highland pipe music is in A mixolydian."""
    plain = " ".join(_NOT_THE_KEY.sub("", value[:500]).split())
    match = _KEY.fullmatch(plain)
    if match is None:
        if re.search(r"[\^_][0-9/]", plain):
            raise InputError(f"K:{value[:40]} has quarter tones, which bagana cannot hold.")
        raise InputError(f"Cannot read the key K:{value[:40]}. Write it as K:G, K:Bbm or K:Edor.")
    key, mode = None, (match["mode"] or "major").lower()
    if match["pipes"]:
        key = Key.parse("A mixolydian")
    elif match["tonic"]:
        key = Key.parse(f"{_tonic(match['tonic'])} {GERMAN_MODES.get(mode, mode)}")
    scale = scale_pitches(key) if key and not match["explicit"] else []
    alters = {pitch.letter: pitch.alter for pitch in scale}
    alters |= {
        x: ALTERS[sign] for sign, x in re.findall(r"([\^_]{1,2}|=)(.)", match["signs"].upper())
    }
    signature = tuple(alters.get(letter, 0) for letter in LETTERS)
    return KeyField(key, signature if plain else None, bool(match["mode"] or match["pipes"]))


@lru_cache(maxsize=256)
def octave_setting(value: str) -> int | None:
    """The octave shift that a K: or V: field sets; None if it sets none."""
    if stated := re.search(r"\b(?:octave|o)=([+-]?[0-9])\b", value):
        return int(stated[1])
    clef = re.search(_CLEF, re.sub(r'"[^"]*"', "", value))
    return int(clef["octave"] or 0) // 8 if clef else None


def transposition(value: str) -> int | None:
    """The semitones from written to sounding pitch, if a K: or V: field sets them."""
    stated = re.search(r"\b(?:transpose|t)=([+-]?[0-9]{1,2})\b", value) if "=" in value else None
    return int(stated[1]) if stated else None


def clef_shift(value: str) -> int:
    """Semitones from typed to meant pitch. `bass middle=d` is typed two octaves too high."""
    is_high = transposition(value) is None and re.search(r"bass.{0,60}\b(middle|m)=d\b", value)
    return -24 if is_high else 0


def key_text(key: Key) -> str:
    """The value of a K: field."""
    return key.tonic.name + {"major": "", "minor": "m"}.get(key.mode, key.mode[:3])


def voice_name(value: str) -> str:
    """The name of a V: field's voice, with its label."""
    label = "".join(value.split()[:1])
    named = re.search(r'\b(?:name|nm)=(?:"([^"]*)"|(\S+))', value)
    name = " ".join((named[1] or named[2] or "").replace("\\n", " ").split()) if named else ""
    if label.isdecimal():
        return name or f"V:{label}"
    return f"{name} ({label})" if name and name != label else label
