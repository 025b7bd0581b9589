"""Parses the text that several formats share: metres, numbers, endings and directions."""

import re
from fractions import Fraction
from functools import lru_cache

from attrs import evolve

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.rhythm import Metre
from bagana.formats.staff import Mark, Sign

GERMAN_MODES = {"dur": "major", "moll": "minor"}


@lru_cache(maxsize=256)
def written_metre(text: str) -> Metre | None:
    """The metre of text such as `6/8`, `C|`, `2+3/8`, `2/4+3/8` or `none`; None for any other."""
    try:
        return Metre.written(text).regular
    except InputError:
        return None


def with_sign(metre: Metre, sign: str) -> Metre:
    """A metre printed as `C` or `C|`, which some formats say apart from its numbers."""
    return evolve(metre, signature=sign) if not metre.signature else metre


def number_in(text: str | None) -> Fraction | None:
    """A plain decimal number, if the text is one."""
    match = re.fullmatch(r"\s*([+-]?([0-9]{1,9}(\.[0-9]{0,20})?|\.[0-9]{1,20}))\s*", text or "")
    return Fraction(match[1]) if match else None


def passes_in(text: str) -> tuple[int, ...]:
    """The passes of an ending marked `1`, `1, 2.` or `1-3`."""
    passes: set[int] = set()
    for first, last in re.findall(r"([0-9]{1,9})\.?(?:\s*[-–]\s*([0-9]{1,9}))?", text):
        limits.REPEATS.check(max(int(first), int(last or first)))
        passes.update(range(int(first), int(last or first) + 1))
    return tuple(sorted(passes - {0}))


_DIRECTIONS = (
    (Sign.DA_CAPO, r"(d\.? ?c|da ?capo)\b.*"),
    (Sign.DAL_SEGNO, r"(d\.? ?ss?|dal ?segno)\b.*"),
    (Sign.FINE, r"fine?|end"),
    (Sign.SEGNO, r"segno|sign|𝄋"),
    (Sign.CODA, r"(to|al|da)? ?(coda|𝄌)( 𝄌)?"),
)


@lru_cache(maxsize=1024)
def direction(words: str) -> Sign | None:
    """The sign meant by words such as `D.C. al Fine`, if any."""
    plain = words.strip(" \n.()<>^_@").lower()
    return next((sign for sign, text in _DIRECTIONS if re.fullmatch(text, plain)), None)


def jump_mark(words: str) -> Mark | None:
    """The mark meant by words such as `D.S. al Coda con rep.`, if any."""
    sign, plain = direction(words), words.lower()
    if sign not in (Sign.DA_CAPO, Sign.DAL_SEGNO):
        return sign and Mark(sign)
    until = Sign.CODA if "coda" in plain else Sign.FINE if "fine" in plain else None
    repeats = bool(re.search(r"\b(con|with|mit|avec) (r[eé]p|wied)", plain))
    return Mark(sign, until=until, repeats_on_return=repeats)


@lru_cache(maxsize=1024)
def repeat_count(words: str) -> int | None:
    """The count meant by words such as `x3` or `play 4 times`, if any."""
    count = r"([1-9][0-9]{0,8})"
    plain = words.strip(" \n.()<>^_@").lower()
    match = re.fullmatch(rf"(?:play )?(?:[x×] ?{count}|{count} ?(?:[x×]|times))", plain)
    return int(match[1] or match[2]) if match else None
