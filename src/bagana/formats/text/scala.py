"""Scala's `.scl` files: a description, a count, and then each note above the first."""

import math
import re

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.tunings import OCTAVE, ScalaScale
from bagana.formats.decoding import decode

_NOTE = re.compile(
    r"(?:(?P<cents>[+-]?(?:[0-9]{1,6}[.,][0-9]*|\.[0-9]+))"
    r"|(?P<over>[0-9]{1,30})(?:\s*/\s*(?P<under>[0-9]{1,30}))?)(?![0-9.,/]|\s*/)"
)


def _cents(line: str) -> float:
    """A number with a point is cents, and any other a ratio. What follows it is a comment."""
    match = _NOTE.match(line)
    if match and match["cents"]:
        return float(match["cents"].replace(",", "."))
    if not match or not int(match["over"]) or not int(match["under"] or 1):
        raise InputError(f"{line[:40]!r} is not cents such as 350.0, nor a ratio such as 3/2.")
    if not match["under"] and int(match["over"]) > 16:
        raise InputError(f"Scala takes {match['over']} for a ratio. For cents, write {match[0]}.0.")
    return OCTAVE * math.log2(int(match["over"]) / int(match["under"] or 1))


def scala_scale(data: bytes, name: str) -> ScalaScale:
    """The scale in a file. Its last note is where it starts again."""
    limits.SETTING_BYTES.check(len(data))
    lines = [line.strip() for line in decode(data).splitlines()]
    lines = [line for line in lines if line and not line.startswith("!")]
    # The description may be empty, and then the count comes first.
    for first, line in enumerate(lines[:2]):
        count = re.match(r"[0-9]{1,5}(?!\S)", line)
        if count and int(count[0]) == len(lines) - first - 1 > 0:
            *cents, period = map(_cents, lines[first + 1 :])
            if period <= max([0.0, *cents]):
                raise InputError("The scale's last note must be its highest, such as 2/1.")
            return ScalaScale(name, (0.0, *sorted(note % period for note in cents)), period)
    raise InputError(
        "This is not a whole Scala file. It needs a description, the number of notes, and then "
        "just so many notes, each on a line."
    )
