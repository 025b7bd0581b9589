"""A tune's chords: as changes attached to its notes, and as the progressions that people type."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Self, TypeAlias

from attrs import evolve, frozen

from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.form.parted_form import block_starts
from bagana.core.music.bars import NumberedBar, bar_spans
from bagana.core.music.chord import NO_CHORD, SILENCES, Chord
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import ZERO, Metre, Rhythm, note_finder, written_onsets

_HOLDS = ("/", ".", "-", "–", "%")
# A comma inside brackets is part of a chord, as in C7(b9,#11).
_WORD = re.compile(r'(?:\([^()]*\)|[^\s,;"])+')

TimedChords: TypeAlias = dict[Fraction, Chord | None]


@frozen
class ChordChange:
    """A chord that starts `delay` quarter notes after a written note (counted from 0) does.

    The delay is negative in a rest that opens a section. No `chord` means silence: N.C.
    """

    note: int
    chord: Chord | None
    delay: Fraction = ZERO


def transposed_chords(
    changes: Iterable[ChordChange], source: Key, target: Key
) -> tuple[ChordChange, ...]:
    """A tune's chords in another key."""
    return tuple(evolve(c, chord=c.chord and c.chord.transposed(source, target)) for c in changes)


def changes_by_note(changes: Iterable[ChordChange]) -> dict[int, list[ChordChange]]:
    """The changes of each written note that has some, in order of time."""
    found: dict[int, list[ChordChange]] = {}
    for change in sorted(changes, key=lambda change: change.delay):
        found.setdefault(change.note, []).append(change)
    return found


def chords_at_notes(changes: Iterable[ChordChange], form: Form) -> tuple[Chord | None, ...]:
    """The chord that sounds as each written note starts, when that note is first played."""
    by_note = changes_by_note(changes)
    heard: dict[int, Chord | None] = {}
    chord = None
    for note in form.played:
        own = by_note.get(note, ())
        heard.setdefault(note, next((c.chord for c in reversed(own) if c.delay <= 0), chord))
        chord = own[-1].chord if own else chord
    return tuple(map(heard.get, range(form.written_count)))


def chords_from(note: int, changes: Sequence[ChordChange], form: Form) -> list[ChordChange]:
    """The changes from a written note on, starting with the chord that sounds there."""
    later = [change for change in changes if change.note >= note]
    if later and later[0].note == note and later[0].delay <= 0:
        return later
    return [ChordChange(note, chords_at_notes(changes, form)[note]), *later]


def chords_in_time(changes: Iterable[ChordChange], rhythm: Rhythm) -> TimedChords:
    """Each change by its time, as measured by `written_onsets`."""
    onsets = written_onsets(rhythm)
    return {onsets[change.note] + change.delay: change.chord for change in changes}


def chords_on_notes(timed: TimedChords, rhythm: Rhythm) -> tuple[ChordChange, ...]:
    """The inverse of `chords_in_time`."""
    times = sorted(timed)
    places = zip(times, map(note_finder(rhythm), times), strict=True)
    return tuple(ChordChange(note, timed[time], delay) for time, (note, delay) in places)


def changes_at(
    timed: Iterable[tuple[Fraction, Chord | None]], form: Form, rhythm: Rhythm
) -> tuple[ChordChange, ...]:
    """Attach chords to notes, given their times as measured by `written_onsets`.

    A chord that continues is named again only at a new section or ending.
    """
    find, blocks = note_finder(rhythm), sorted(block_starts(form))
    changes, last = [], None
    for time, chord in timed:
        note, delay = find(max(time, ZERO))
        if last != (now := (chord, bisect_right(blocks, note))):
            changes.append(ChordChange(note, chord, delay))
        last = now
    return tuple(changes)


def chord_offsets(count: int, metre: Metre) -> list[Fraction]:
    """Where `count` chords start in a bar: on beats if possible, with the longer ones first."""
    beats = next((n for n in (metre.bar // metre.pulse, metre.beats) if n >= count), count)
    return [metre.bar * -(-i * beats // count) / beats for i in range(count)]


def bar_places(bars: Sequence[NumberedBar], form: Form) -> Iterator[int]:
    """Each bar's index in a progression. Later endings restart at the first ending's index."""
    endings = sorted((b.start, n) for blocks in form.blocks for n, b in enumerate(blocks) if n)
    place = first_ending = met = 0
    for bar in bars:
        while met < len(endings) and endings[met][0] <= bar.notes.start:
            place = first_ending = place if endings[met][1] == 1 else first_ending
            met += 1
        yield place
        place += 1


@frozen
class Progression:
    """The chords of each bar, which share it evenly. None is no chord."""

    bars: tuple[tuple[Chord | None, ...], ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `G | C D | Em7 | %`, or `G C D G` for one chord a bar.

        `%` is the bar before again, `/` holds a chord for one more share of its bar, and `N.C.` is
        no chord.
        """
        if re.search(r"\|:|:\|", text):
            raise InputError("Leave repeat signs out of the chords; they are repeated as needed.")
        cells = re.split(r"[|‖\n]+", text.strip(" \t\r\n|‖[]"))
        rows = [words for cell in cells if (words := _WORD.findall(cell))]
        if len(rows) == 1 and "|" not in text:
            rows = [[word] for word in rows[0]]
        if not rows or rows[0][0] in _HOLDS:
            raise InputError(f"The chords {text!r} must start with a chord, as in 'G | C D | %'.")
        named = Chord.parse_all(
            word for words in rows for word in words if word.upper() not in (*_HOLDS, *SILENCES)
        )
        bars: list[tuple[Chord | None, ...]] = []
        for words in rows:
            chords = [bars[-1][-1] if bars else None]
            for word in words:
                chords.append(chords[-1] if word in _HOLDS else named.get(word))
            bars.append(bars[-1] if words == ["%"] else tuple(chords[1:]))
        return cls(tuple(bars))

    @classmethod
    def of(cls, changes: Iterable[ChordChange], rhythm: Rhythm) -> Self:
        """A tune's chords from bar 1 on. Each bar is divided as coarsely as its changes allow."""
        timed = chords_in_time(changes, rhythm)
        times = sorted(timed)
        chords = [None, *map(timed.__getitem__, times)]
        bars = []
        for bar, start, stop in bar_spans(rhythm):
            inside = times[bisect_right(times, start) : bisect_left(times, stop)]
            ways = [chord_offsets(n, bar.metre) for n in range(1, 2 * bar.metre.beats + 1)]
            offsets = next((w for w in ways if {t - start for t in inside} <= set(w)), ways[-1])
            if bar.number:
                bars.append(tuple(chords[bisect_right(times, start + at)] for at in offsets))
        return cls(tuple(bars))

    def laid_over(self, form: Form, rhythm: Rhythm) -> tuple[ChordChange, ...]:
        """The chords from bar 1 on, repeated as needed. A pickup takes none.

        Unless there are chords for every numbered bar, a second ending shares the first one's, so
        that the next section starts in step with the progression.
        """
        spans = [span for span in bar_spans(rhythm) if span[0].number]
        if len(self.bars) > len(spans):
            raise InputError(
                f"The chords fill {len(self.bars)} bars, but the tune has only {len(spans)} "
                "as written, with each repeated section counted once."
            )
        is_whole = len(self.bars) == len(spans)
        places = range(len(spans)) if is_whole else bar_places([span[0] for span in spans], form)
        timed = [
            (start + offset, chord)
            for (bar, start, stop), place in zip(spans, places, strict=True)
            for chords in [self.bars[place % len(self.bars)]]
            for offset, chord in zip(chord_offsets(len(chords), bar.metre), chords, strict=True)
            if start + offset < stop
        ]
        return changes_at(timed, form, rhythm)

    def __str__(self) -> str:
        text = " | ".join(" ".join(str(chord or NO_CHORD) for chord in bar) for bar in self.bars)
        return text if self.bars[1:] else f"{text} |"
