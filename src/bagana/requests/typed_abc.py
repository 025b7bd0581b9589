"""A few bars that are typed as ABC, with no header: `GAB d2B`."""

import re
from collections.abc import Sequence
from fractions import Fraction

from bagana.core.errors import InputError
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.tune import TYPED_TITLE, Tune
from bagana.formats.abc.keys import key_text
from bagana.formats.abc.reader import entries
from bagana.formats.staff import ReaderOptions, Staff, bars_of, quarters
from bagana.formats.staff.tune import tune_of

_CLOSED = re.compile(r"\|[]:\s]*$")


def _staff(music: str, metre: str, key: str) -> Staff:
    text = f"X:1\nM:{metre}\nL:1/8\nK:{key}\n{music}\n"
    staff = next(entries(text.encode(), ReaderOptions())).read()
    if staff.guesses:
        raise InputError(staff.guesses[0])
    return staff


def metre_of_abc(music: str, metres: Sequence[Metre]) -> Metre:
    """The first of these metres that its bar lines allow, or else the one that they give."""
    bars = bars_of(_staff(music, "none", "C").items)
    closed = bars if _CLOSED.search(music) else bars[:-1]
    longest = max((quarters(sum(event.ticks for event in bar)) for bar in closed), default=0)
    for metre in metres:
        if metre.bar == longest:
            return metre
    # A lone short bar is a pickup.
    usual = next(iter(metres), Metre())
    if (len(closed) < 2 and longest < usual.bar) or longest % Fraction(1, 2):
        return usual
    eighths = int(2 * longest)
    return Metre(eighths, 8) if eighths % 2 or not eighths % 3 else Metre(eighths // 2, 4)


def abc_in_key(music: str, metre: Metre, key: Key) -> Tune:
    """The notes under this key's signature, unless they start with a key of their own."""
    staff = _staff(music, metre.text, key_text(key))
    return tune_of(staff, TYPED_TITLE, ReaderOptions(key=staff.key))
