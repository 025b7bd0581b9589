"""Rhythm: when each written note sounds. All lengths are in quarter notes."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from operator import methodcaller
from statistics import mode
from typing import NamedTuple, Self, TypeAlias

from attrs import evolve, field, frozen

from bagana.core.errors import InputError

ZERO = Fraction(0)
_LONGEST, LONGEST_BAR = 1024, 100_000
_UNITS = (1, 2, 4, 8, 16, 32, 64)

FREE = "none"
"""The signature of free metre, which is not printed."""

_SIGNS = {"C": "4/4", "C|": "2/2", FREE: "4/4"}
_TERM = r"([0-9]{1,3}(?:\+[0-9]{1,3}){0,20})/([0-9]{1,3})"
_METRE = re.compile(
    rf"(?:(?P<sign>C\|?|{FREE}):?)?(?P<terms>{_TERM}(?:\+{_TERM}){{0,20}})?(?:=(?P<length>.+))?",
    re.IGNORECASE,
)


def _not_a_metre(text: object) -> InputError:
    return InputError(f"{text} is not a metre, such as 4/4 or 6/8.")


@frozen(cache_hash=True)
class Metre:
    """A bar's metre, which is counted as `beats` of a `unit`.

    `signature` is how it is printed, if not as those two numbers: `C`, `C|`, groups such as
    `3+2+2/8` or `2/4+3/8`, or `FREE`. One bar that is longer than its metre has its own `length`.
    """

    beats: int = 4
    unit: int = 4
    signature: str = ""
    length: Fraction | None = None

    def __attrs_post_init__(self) -> None:
        if not 1 <= self.beats <= 255 or self.unit not in _UNITS:
            raise _not_a_metre(self)

    @classmethod
    def parse(cls, text: str) -> "Metre":
        """The metre that `6/8`, `C`, `C|` or `3+2+2/8` counts as."""
        metre = cls.written(text)
        if metre.is_free or metre.length:
            raise _not_a_metre(repr(text))
        return metre.counted

    @classmethod
    def written(cls, text: str) -> Self:
        """The inverse of `text`."""
        match = _METRE.fullmatch(re.sub(r"[()]|\s+(?![0-9])|(?<![0-9])\s+", "", text))
        if match is None or not (match["sign"] or match["terms"]):
            raise _not_a_metre(repr(text))
        sign = {sign.lower(): sign for sign in _SIGNS}.get((match["sign"] or "").lower(), "")
        numbers = match["terms"] or _SIGNS[sign]
        terms = re.findall(_TERM, numbers)
        groups = [(int(n), int(unit)) for beats, unit in terms for n in beats.split("+")]
        if not all(n and unit in _UNITS for n, unit in groups):
            raise _not_a_metre(numbers)
        unit = max(unit for _, unit in groups)
        beats = sum(n * unit // own for n, own in groups)
        metre = cls(beats, unit, sign or (numbers if groups[1:] else ""))
        return (
            metre.holding(parse_length(match["length"], LONGEST_BAR)) if match["length"] else metre
        )

    @property
    def text(self) -> str:
        """All of it: `6/8`, `C|`, `3+2+2/8` or `none`.

        `none:3/4` is free metre that counts as 3/4, and `4/4=5` a bar of five quarter notes in 4/4.
        """
        is_implied = _SIGNS.get(self.signature, str(self)) == str(self)
        text = (self.signature or str(self)) if is_implied else f"{self.signature}:{self}"
        return f"{text}={self.length}" if self.length else text

    @property
    def name(self) -> str:
        """What to call it in a sentence or a list: `4/4` for C too, `3+2+2/8`, or `free metre`."""
        return "free metre" if self.is_free else "+".join(map("/".join, self.terms))

    @property
    def is_free(self) -> bool:
        return self.signature == FREE

    @property
    def terms(self) -> list[tuple[str, str]]:
        """The upper and the lower number of each fraction, such as `3+2+2` and `8`."""
        return re.findall(_TERM, self.signature) or [(str(self.beats), str(self.unit))]

    @property
    def groups(self) -> list[Fraction]:
        """The length of each group that the signature spells out, if it has any."""
        terms = re.findall(_TERM, self.signature)
        return [Fraction(4 * int(n), int(unit)) for beats, unit in terms for n in beats.split("+")]

    @property
    def counted(self) -> "Metre":
        """The two numbers alone, by which styles tell metres apart."""
        return Metre(self.beats, self.unit) if self.signature or self.length else self

    @property
    def regular(self) -> Self:
        """The same metre for a bar of the usual length."""
        return evolve(self, length=None) if self.length else self

    def holding(self, length: Fraction) -> Self:
        """The same metre for a bar with this much in it."""
        return evolve(self, length=length) if length > self.regular.bar else self.regular

    @cached_property
    def bar(self) -> Fraction:
        """The length of a full bar."""
        return self.length or Fraction(4 * self.beats, self.unit)

    @property
    def pulse(self) -> Fraction:
        """The length of a felt beat: three units in 3/8, 6/8 or 6/4, and otherwise one."""
        compound = self.beats % 3 == 0 and (self.beats > 3 or self.unit >= 8)
        return Fraction(12 if compound else 4, self.unit)

    def __str__(self) -> str:
        return f"{self.beats}/{self.unit}"


COMMON_TIME = Metre()


class BarLine(NamedTuple):
    """A bar line, `delay` after a note's onset. What follows is at `position` in a bar of `metre`.

    The position is 0 except before a pickup, or where the line cuts one bar in two.
    """

    delay: Fraction
    metre: Metre
    position: Fraction = ZERO


# Timings are the keys of many caches, and two integers compare and hash faster than a fraction.
_ratio = methodcaller("as_integer_ratio")


@frozen(cache_hash=True)
class Timing:
    """One written note: its length (ties joined), its place in the bar, and the rests beside it.

    `metre` and `position` are those of its onset. A bar line falls wherever the running position
    fills the metre, or a note's `position` says that the bar before it was short. `bar_lines` has
    any others, such as a change of metre at a rest; `bars.stretches` puts all this together.

    A rest belongs to the note before it, except at the start of a section or an ending, where it
    has to be repeated with the note after it.
    """

    duration: Fraction = field(eq=_ratio)
    position: Fraction = field(default=ZERO, eq=_ratio)
    metre: Metre = COMMON_TIME
    rest_before: Fraction = field(default=ZERO, eq=_ratio)
    rest_after: Fraction = field(default=ZERO, eq=_ratio)
    bar_lines: tuple[BarLine, ...] = ()


Rhythm: TypeAlias = tuple[Timing, ...]


def barred(durations: Iterable[Fraction], metre: Metre = COMMON_TIME) -> Rhythm:
    """The rhythm of notes with these durations, played end to end from a bar line."""
    # Equal timings share one object, which makes a long rhythm quick to hash and compare.
    known: dict[tuple[Fraction, Fraction], tuple[Timing, Fraction]] = {}
    position, rhythm = ZERO, []
    for duration in durations:
        if (duration, position) not in known:
            following = (position + duration) % metre.bar
            known[duration, position] = Timing(duration, position, metre), following
        timing, position = known[duration, position]
        rhythm.append(timing)
    return tuple(rhythm)


def with_metre(rhythm: Rhythm, metre: Metre) -> Rhythm:
    """Regular bars under another signature for the same metre, such as C for 4/4."""
    changed = {timing: evolve(timing, metre=metre) for timing in set(rhythm)}
    return tuple(map(changed.__getitem__, rhythm))


def written_onsets(rhythm: Rhythm) -> list[Fraction]:
    """When each note starts, from the tune's first note or rest, with no repeats taken."""
    return list(_onsets(rhythm))


# An edit asks many times for the onsets of the old rhythm and the new, and fractions add slowly.
@lru_cache(maxsize=8)
def _onsets(rhythm: Rhythm) -> tuple[Fraction, ...]:
    onsets, time = [], ZERO
    for timing in rhythm:
        onsets.append(time + timing.rest_before if timing.rest_before else time)
        time = onsets[-1] + timing.duration
        if timing.rest_after:
            time += timing.rest_after
    return tuple(onsets)


def onsets_and_end(rhythm: Rhythm) -> list[Fraction]:
    """The written onsets, and then when the tune ends."""
    onsets = written_onsets(rhythm)
    return [*onsets, onsets[-1] + rhythm[-1].duration + rhythm[-1].rest_after]


def note_finder(rhythm: Rhythm) -> Callable[[Fraction], tuple[int, Fraction]]:
    """For a written time: the note that it falls in, rests included, and the delay since then."""
    onsets = written_onsets(rhythm)
    entries = [
        onset - timing.rest_before if timing.rest_before else onset
        for onset, timing in zip(onsets, rhythm, strict=True)
    ]

    def find(time: Fraction) -> tuple[int, Fraction]:
        note = max(0, bisect_right(entries, time) - 1)
        return note, time - onsets[note]

    return find


def plain_rhythm(segments: Iterable[int], metre: Metre = COMMON_TIME) -> Rhythm:
    """Even beats for segments of these lengths, with each one's last note held to the bar line."""
    beat = Fraction(4, metre.unit)
    bar = barred([beat] * metre.beats, metre)
    rhythm: list[Timing] = []
    for length in segments:
        bars, beats = divmod(length - 1, metre.beats)
        last = evolve(bar[beats], duration=beat * (metre.beats - beats))
        rhythm += [*bar * bars, *bar[:beats], last]
    return tuple(rhythm)


def parse_length(text: str, longest: int = _LONGEST) -> Fraction:
    """Read a length in quarter notes: `1`, `3/2` or `0.5`. A rounded 0.333 is a third."""
    match = re.fullmatch(r"[0-9]{1,6}(/0*[1-9][0-9]{0,5})?|[0-9]{0,4}\.[0-9]{1,6}", text)
    if match is None or Fraction(text) > longest:
        raise InputError(
            f"{text!r} is not a length in quarter notes, such as 1, 3/2 or 0.5 (at most {longest})."
        )
    length = Fraction(text)
    simple = length.limit_denominator(12)
    is_rounded = re.search(r"\.[0-9]{2}", text) and length * 64 % 1 and abs(simple - length) < 0.005
    return simple if is_rounded and simple else length


def metre_shown(bars: Sequence[Fraction], usual: Sequence[Metre]) -> Metre:
    """The metre of bars of these lengths: the first usual one that they allow, or else their own.

    The first and the last bar may be short, so they tell only if they are too long or alike.
    """
    usual = usual or [Metre()]
    if bars[2:]:
        length = mode(bars[1:-1])
    elif bars and (max(bars) > usual[0].bar or (bars[1:] and bars[0] == bars[1] >= 2)):
        length = max(bars)
    else:
        return usual[0]
    for metre in usual:
        if metre.bar == length:
            return metre
    is_metre = length.denominator <= 4 and length.numerator <= 24
    return Metre(length.numerator, 4 * length.denominator) if is_metre else usual[0]
