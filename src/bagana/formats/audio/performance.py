"""A tune as it is heard: the one performance behind MIDI, WAV and the page's player."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter
from statistics import median_low
from typing import NamedTuple

from attrs import frozen

from bagana.core.errors import InputError
from bagana.core.music.chord import Chord
from bagana.core.tunes.transposing import at_sounding_pitch
from bagana.core.tunes.tune import Tune, sound_named
from bagana.formats.audio.changes import played_tempos
from bagana.formats.notation.markings import chords_by_time
from bagana.formats.notation.measures import Measure, barring_of
from bagana.formats.notation.sheet import Passage, sheet_of

CHORD_SOUND = "harp"
# The amplitude of each note of a chord, relative to the melody's.
CHORD_LEVEL = 0.2

_LOWEST_CHORD_NOTE, _HIGHEST_CHORD_NOTE = 40, 67


class MelodyNote(NamedTuple):
    """A played note. `heads` are its indices among the note heads that the score prints."""

    start: int
    length: int
    midi: int
    note: int
    heads: range


class ChordNote(NamedTuple):
    start: int
    length: int
    midi: int


@frozen
class Performance:
    """Every repeat played out. Times are ticks from the tune's start, `divisions` to a quarter.

    `bars` has the number and the start of each bar, as played, and `tempos` the start of each
    tempo, in quarter notes a minute. Pitches are those that sound. `cut_bars` are the short
    measures beside double bar lines, each with its start.
    """

    melody: tuple[MelodyNote, ...]
    accompaniment: tuple[ChordNote, ...]
    bars: tuple[tuple[int, int], ...]
    cut_bars: tuple[tuple[int, Measure], ...]
    length: int
    divisions: int
    tempos: tuple[tuple[int, float], ...]
    sound: str

    @cached_property
    def _clock(self) -> list[tuple[int, float, float]]:
        """For each tempo, its start in ticks and in seconds, and the seconds in one tick."""
        clock, since, seconds, tick = [], 0, 0.0, 0.0
        for start, tempo in self.tempos:
            seconds += (start - since) * tick
            since, tick = start, 60 / tempo / self.divisions
            clock.append((since, seconds, tick))
        return clock

    def seconds(self, time: int) -> float:
        """The seconds from the start to a tick."""
        since, seconds, tick = self._clock[bisect_right(self._clock, time, key=itemgetter(0)) - 1]
        return seconds + (time - since) * tick

    def held(self, note: MelodyNote | ChordNote) -> float:
        """A note's length in seconds, rounded so that equal notes have equal lengths."""
        return round(self.seconds(note.start + note.length) - self.seconds(note.start), 7)


def midi_numbers(tune: Tune) -> list[int]:
    """The MIDI number of each written note."""
    known = {pitch: pitch.midi for pitch in set(tune.pitches)}
    numbers = [known[pitch] for pitch in tune.pitches]
    for number in (min(numbers), max(numbers)):
        if not 0 <= number <= 127:
            note = numbers.index(number)
            raise InputError(
                f"{tune.title!r}: {tune.form.place(note)} is {tune.pitches[note]}, outside the "
                "range C-1 to G9 that can be written. Move the tune by an octave or more."
            )
    return numbers


def _voicing(chord: Chord, top: int) -> list[int]:
    """The chord within the octave up to `top`, over its bass in the octave below that."""
    close = sorted(top - (top - chord.root.midi - step) % 12 for step in chord.intervals)
    return [top - 12 - (top - (chord.bass or chord.root).midi) % 12, *close]


def _accompaniment(
    strokes: Sequence[tuple[int, Chord | None]], end: int, numbers: Sequence[int]
) -> Iterator[ChordNote]:
    """The notes of each struck chord, held until the next and voiced below most of the melody."""
    top = min(_HIGHEST_CHORD_NOTE, max(_LOWEST_CHORD_NOTE + 11, median_low(numbers) - 5))
    voicings = {chord: _voicing(chord, top) for chord in {c for _, c in strokes} if chord}
    for (start, chord), (stop, _) in pairwise([*strokes, (end, None)]):
        if chord:
            yield from (ChordNote(start, stop - start, midi) for midi in voicings[chord])


def _cut_bars(passage: Passage, time: int) -> Iterator[tuple[int, Measure]]:
    """The short measures at either end of a passage that is played from `time`, each timed."""
    measures = passage.measures
    for place, each in enumerate(measures):
        is_first, is_last = place == 0, place == len(measures) - 1
        if (is_first and each.start) or (is_last and each.stop < each.full):
            yield time, each
        time += each.stop - each.start


def performance_of(tune: Tune) -> Performance:
    """The melody, and its chords struck at each change and each bar line."""
    tune = at_sounding_pitch(tune)
    barring, numbers = barring_of(tune), midi_numbers(tune)
    sheet, chords = sheet_of(tune.form, barring), chords_by_time(tune, barring)
    counts = (sum(not h.is_rest for m in p.measures for h in m.heads) for p in sheet.passages)
    first_heads = list(accumulate(counts, initial=0))
    melody: list[MelodyNote] = []
    strokes: list[tuple[int, Chord | None]] = []
    bars: list[tuple[int, int]] = []
    cut_bars: list[tuple[int, Measure]] = []
    now = first = 0
    chord = None
    for passage in sheet.played:
        place = first_heads[passage]
        cut_bars += _cut_bars(sheet.passages[passage], now)
        for measure in sheet.passages[passage].measures:
            bar_line = now - measure.start
            if not (measure.start and bars and bars[-1][0] == measure.number):
                bars.append((measure.number, now))
            for note, delay, is_rest, tied_on, value in measure.heads:
                if chords and ((note, delay) in chords or now == bar_line):
                    chord = chords.get((note, delay), chord)
                    strokes.append((now, chord))
                if not delay:
                    first = place
                place += not is_rest
                if not (is_rest or tied_on):
                    length, heads = delay + value.ticks, range(first, place)
                    melody.append(MelodyNote(now - delay, length, numbers[note], note, heads))
                now += value.ticks
    return Performance(
        melody=tuple(melody),
        accompaniment=tuple(_accompaniment(strokes, now, numbers)),
        bars=tuple(bars),
        cut_bars=tuple(cut_bars),
        length=now,
        divisions=barring.divisions,
        tempos=played_tempos(tune, barring),
        sound=sound_named(tune.sound or ("harp" if tune.key else "lyre")),
    )
