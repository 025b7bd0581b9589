"""Where a tune's sections and bars lie in time. The notes' own lengths come from the file.

No format says on which beat an incomplete bar starts. MIDI has only the numbers of a metre, and
does not say on which side of a repeat sign a rest stands, or that the tune ends with one.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from bagana.core import limits
from bagana.core.form.form import Form
from bagana.core.form.parted_form import block_starts
from bagana.core.music.bars import stretches, with_bar_lines
from bagana.core.music.rhythm import ZERO, BarLine, Metre, Rhythm, Timing
from bagana.formats.staff.memo import shared

# MIDI rounds a tuplet to its finest tick, which leaves a fraction with a huge denominator.
_ROUNDED, _FINEST_TUPLET = 2000, 128


class BarRun(NamedTuple):
    """`length` quarter notes through which a metre counts on unbroken, from `start` in its bar.

    It has its `first` written note if it opens a passage: a section, an ending, or a note with a
    rest of its own before it. If it `is_cut`, a bar line stands before it in the middle of a bar.
    """

    first: int | None
    metre: Metre
    start: Fraction
    length: Fraction
    is_cut: bool


class _TickRun(NamedTuple):
    """A run in ticks, or the part of a note that lies in one bar."""

    metre: Metre
    bar: int
    start: int
    length: int
    is_cut: bool


class _TickNote(NamedTuple):
    """A timing in ticks. Each of its `lines` has a delay, a metre and a position."""

    duration: int
    position: int
    before: int
    after: int
    metre: Metre
    lines: tuple[tuple[int, Metre, int], ...] = ()


def _unrounded(time: Fraction) -> Fraction:
    return time.limit_denominator(_FINEST_TUPLET) if time.denominator > _ROUNDED else time


def _times(timing: Timing) -> tuple[Fraction, ...]:
    return timing.duration, timing.position, timing.rest_before, timing.rest_after


def _divisions(denominators: Iterable[int]) -> int:
    divisions = 1
    for denominator in set(denominators):
        divisions = math.lcm(divisions, denominator)
        limits.DIVISIONS.check(divisions, "The rhythm")
    return divisions


@lru_cache(maxsize=4096)
def _denominator(timing: Timing) -> int:
    times = ((part.metre.bar, part.position, part.length) for part in stretches(timing))
    return math.lcm(*(time.denominator for each in times for time in each))


def _in_ticks(
    metre: Metre, start: Fraction, length: Fraction, is_cut: bool, divisions: int
) -> _TickRun:
    bar, first, ticks = (int(time * divisions) for time in (metre.bar, start, length))
    return _TickRun(shared(metre), bar, first, ticks, is_cut)


@lru_cache(maxsize=4096)
def _parts(timing: Timing, divisions: int) -> tuple[bool, list[_TickRun]]:
    """Whether a note has a rest before it, and its part of each bar."""
    parts = [
        _in_ticks(s.metre, s.position, s.length, s.is_cut, divisions) for s in stretches(timing)
    ]
    return bool(timing.rest_before), parts


@lru_cache(maxsize=4)
def runs_of(form: Form, rhythm: Rhythm) -> tuple[BarRun, ...]:
    """A run starts with each passage, metre and long bar, and after each short bar."""
    distinct, blocks = set(rhythm), block_starts(form)
    divisions = _divisions(map(_denominator, distinct))
    parts = {timing: _parts(timing, divisions) for timing in distinct}
    openings: list[tuple[int | None, _TickRun]] = []
    lengths: list[int] = []
    end, last = 0, rhythm[0].metre
    for note, (has_rest, own) in enumerate(map(parts.__getitem__, rhythm)):
        first = note if has_rest or note in blocks else None
        for part in own:
            metre, bar, start, length, is_cut = part
            is_new = start != end or is_cut or (metre is not last and metre != last)
            if is_new or first is not None or (not start and metre.length):
                openings.append((first, part))
                lengths.append(0)
            lengths[-1] += length
            first, end, last = None, (start + length) % bar, metre
    return tuple(
        BarRun(first, p.metre, Fraction(p.start, divisions), Fraction(length, divisions), p.is_cut)
        for (first, p), length in zip(openings, lengths, strict=True)
    )


def count_alike(runs: Sequence[BarRun], others: Sequence[BarRun]) -> bool:
    """Whether two lists of runs differ at most in how their signatures are printed."""
    return runs == others or [run._replace(metre=run.metre.counted) for run in runs] == [
        run._replace(metre=run.metre.counted) for run in others
    ]


@lru_cache(maxsize=4096)
def _read_denominator(timing: Timing) -> int:
    return math.lcm(*(_unrounded(time).denominator for time in _times(timing)))


@lru_cache(maxsize=4096)
def _read_note(timing: Timing, divisions: int) -> _TickNote:
    duration, position, before, after = (int(_unrounded(t) * divisions) for t in _times(timing))
    return _TickNote(duration, position, before, after, shared(timing.metre))


@lru_cache(maxsize=2**14)
def _timing(note: _TickNote, divisions: int) -> Timing:
    duration, position, before, after = (Fraction(ticks, divisions) for ticks in note[:4])
    lines = [
        BarLine(Fraction(a, divisions), own, Fraction(b, divisions)) for a, own, b in note.lines
    ]
    return shared(with_bar_lines(Timing(duration, position, note.metre, before, after), lines))


def _laid_in(
    runs: Sequence[_TickRun], onsets: Sequence[int], durations: Sequence[int]
) -> Iterator[_TickNote]:
    """The notes of a passage, given their onsets from its start."""
    *starts, end = accumulate((run.length for run in runs), initial=0)
    entry = 0
    for onset, duration, stop in zip(onsets, durations, [*onsets[1:], end], strict=True):
        at = bisect_right(starts, onset) - 1
        within = range(bisect_left(starts, entry), bisect_left(starts, stop))
        lines = tuple(
            [
                (starts[i] - onset, runs[i].metre, runs[i].start)
                for i in within
                if starts[i] != onset or runs[i].is_cut
            ]
        )
        position = (runs[at].start + onset - starts[at]) % runs[at].bar
        yield _TickNote(
            duration, position, onset - entry, stop - onset - duration, runs[at].metre, lines
        )
        entry = stop


def _has_bars(
    read: Sequence[_TickNote],
    laid: Sequence[_TickNote],
    onsets: Sequence[int],
    heard: Sequence[_TickRun],
) -> bool:
    """Whether the file's bar lines are the record's, except within a bar of a run's start."""
    if any(run.metre.length or run.metre.is_free for run in heard):
        return True
    edges = list(accumulate((r.length for r in heard[:-1]), initial=0))
    bar = max(r.bar for r in heard)

    def is_near_edge(onset: int) -> bool:
        nearest = bisect_left(edges, onset - bar)
        return nearest < len(edges) and edges[nearest] <= onset + bar

    metres = {(a.metre, b.metre) for a, b in zip(read, laid, strict=True)}
    same = {(a, b) for a, b in metres if a.counted == b.counted}
    return bool(same) and all(
        (a.position == b.position and (a.metre, b.metre) in same) or is_near_edge(onset)
        for a, b, onset in zip(read, laid, onsets, strict=True)
    )


def _signatures(metres: Iterable[Metre]) -> set[Metre | None]:
    """What a score prints: nothing for free metre, however that is counted."""
    return {None if metre.is_free else metre.regular for metre in metres}


def _has_signatures(read: Sequence[_TickNote], laid: Sequence[_TickNote]) -> bool:
    """Whether a score has the record's metres and last rest, and its bar lines in free metre."""

    def agree(a: _TickNote, b: _TickNote) -> bool:
        if a.metre.is_free and b.metre.is_free:
            return bool(a.position) == bool(b.position)
        return a.metre.regular == b.metre.regular

    return read[-1].after == laid[-1].after and all(map(agree, read, laid))


def _passages(runs: Sequence[BarRun], divisions: int) -> dict[int, list[_TickRun]]:
    """The runs of each passage, by its first note."""
    passages: dict[int, list[_TickRun]] = {}
    own: list[_TickRun] = []
    for first, metre, start, length, is_cut in runs:
        if first is not None:
            own = passages.setdefault(first, [])
        own.append(_in_ticks(metre, start, length, is_cut, divisions))
    return passages


def rhythm_in(
    runs: Sequence[BarRun], form: Form, played: Rhythm, opening_rest: Fraction | None
) -> Rhythm | None:
    """The written rhythm of these played notes, or None if they do not fit the runs.

    A score shows its metres and its first and last rests. For MIDI, give the `opening_rest`.
    """
    distinct = set(played)
    times = [opening_rest or ZERO, *(t for r in runs for t in (r.start, r.length, r.metre.bar))]
    divisions = _divisions([*map(_read_denominator, distinct), *(t.denominator for t in times)])
    read = list(map({t: _read_note(t, divisions) for t in distinct}.__getitem__, played))
    lead = read[0].before if opening_rest is None else int(opening_rest * divisions)
    gaps = (a.duration + a.after + b.before for a, b in pairwise(read))
    onsets, passages = list(accumulate(gaps, initial=lead)), _passages(runs, divisions)
    counts = {a: b - a for a, b in pairwise([*passages, form.written_count])}
    written: dict[int, tuple[list[int], list[int], list[_TickNote]]] = {}
    laid: list[_TickNote] = []
    heard: list[_TickRun] = []
    now = 0
    while len(laid) < len(read):
        first = form.played[len(laid)]
        notes = slice(len(laid), len(laid) + counts[first])
        length = sum(r.length for r in passages[first])
        own, durations = [onset - now for onset in onsets[notes]], [n.duration for n in read[notes]]
        if not own or own[0] < 0 or own[-1] + durations[-1] > length:
            return None
        if first not in written:
            written[first] = own, durations, list(_laid_in(passages[first], own, durations))
        elif written[first][:2] != (own, durations):
            return None
        laid += written[first][2]
        heard += passages[first]
        now += length
    if opening_rest is None:
        shown = _signatures(part.metre for timing in distinct for part in stretches(timing))
        if shown != _signatures(run.metre for run in runs) or not _has_signatures(read, laid):
            return None
    if not _has_bars(read, laid, onsets, heard):
        return None
    return tuple([_timing(n, divisions) for first in sorted(written) for n in written[first][2]])
