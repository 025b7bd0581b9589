"""The voices that are added to a tune."""

import math
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from attrs import frozen

from bagana.core.errors import unknown
from bagana.core.music.pitch import Pitch
from bagana.core.wording import list_text

BASS, DUET, SATB = ARRANGEMENTS = ("bass", "duet", "satb")
NEEDS_KEY = "Voices can be added only to tunes in a key, and not to fingers or other symbols."
_BARS_NAMED = 8


def arrangement_named(text: str) -> str | None:
    """The kind of arrangement, given in any letter case. None for `none`."""
    name = text.strip().lower()
    if name not in (*ARRANGEMENTS, "none"):
        raise unknown("arrangement", text, (*ARRANGEMENTS, "none"))
    return name if name in ARRANGEMENTS else None


class VoiceNote(NamedTuple):
    """A note, or a chord from the bottom up, as it sounds.

    Times are in quarter notes from the tune's first note or rest, with no repeats taken.
    """

    start: Fraction
    length: Fraction
    pitches: tuple[Pitch, ...]


@frozen(cache_hash=True)
class AddedVoice:
    """One staff under the melody. With no `sound` it has the melody's, and shares its words."""

    name: str
    clef: str
    notes: tuple[VoiceNote, ...]
    sound: str | None = None


class Breach(NamedTuple):
    """A rule of voice leading that gave way, and the bar in which it did."""

    bar: int
    rule: str


@frozen(cache_hash=True)
class Arrangement:
    """The voices under a melody, from the top down, and the rules that could not all hold."""

    kind: str
    voices: tuple[AddedVoice, ...]
    breaches: tuple[Breach, ...] = ()

    @property
    def melody_name(self) -> str:
        return "Soprano" if self.kind == SATB else "Melody"

    @cached_property
    def divisions(self) -> int:
        """Into how many equal parts its notes divide a quarter note."""
        times = (time for voice in self.voices for note in voice.notes for time in note[:2])
        return math.lcm(*{time.denominator for time in times})

    @property
    def remarks(self) -> list[str]:
        """A sentence for each rule that gave way."""
        bars: dict[str, list[int]] = {}
        for bar, rule in self.breaches:
            bars.setdefault(rule, []).append(bar)
        return [f"in {bars_named(bars[rule])} this rule had to give way: {rule}." for rule in bars]


def bars_named(numbers: list[int]) -> str:
    """Such as `bar 3` or `bars 0, 4 and 7`. Of many, the first few."""
    names = list(map(str, sorted(set(numbers))))
    if len(names) > _BARS_NAMED + 1:
        names[_BARS_NAMED:] = [f"{len(names) - _BARS_NAMED} more"]
    return f"{'bars' if names[1:] else 'bar'} {list_text(names)}"
