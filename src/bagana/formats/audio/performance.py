"""A tune as it is heard: the one performance behind MIDI, WAV and the page's player."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter
from statistics import median_low
from typing import NamedTuple

from attrs import frozen

from bagana.core.errors import InputError
from bagana.core.music.chord import Chord
from bagana.core.music.instrument import sound_named
from bagana.core.tunes.arrangement import SATB, AddedVoice
from bagana.core.tunes.transposing import at_sounding_pitch
from bagana.core.tunes.tune import Tune
from bagana.formats.audio.changes import played_tempos
from bagana.formats.notation.markings import chords_by_time
from bagana.formats.notation.measures import Barring, Measure, barring_of, written_ticks
from bagana.formats.notation.sheet import Passage, Sheet, sheet_of

CHORD_PART, CHORD_SOUND = "Chords", "harp"
# The amplitude of each note of a chord, relative to the melody's.
CHORD_LEVEL = 0.2
# That of an added voice; and the most for all the voices together, with the melody.
_VOICE_LEVEL, _ALL_VOICES = 0.7, 2.1

_LOWEST_CHORD_NOTE, _HIGHEST_CHORD_NOTE = 40, 67


class MelodyNote(NamedTuple):
    """A played note. `heads` are its indices among the note heads that the score prints.

    It sounds so many `cents` above its MIDI number.
    """

    start: int
    length: int
    midi: int
    note: int
    heads: range
    cents: float


class BackingNote(NamedTuple):
    """A note of a chord or of an added voice."""

    start: int
    length: int
    midi: int
    cents: float


class PlayedPart(NamedTuple):
    """The melody, the chords or an added voice. A `level` of 1 is a lone melody's amplitude."""

    name: str
    notes: Sequence[MelodyNote | BackingNote]
    sound: str
    level: float


@frozen
class Performance:
    """Every repeat played out. Times are ticks from the tune's start, `divisions` to a quarter.

    `bars` has the number and the start of each bar, as played, and `tempos` the start of each
    tempo, in quarter notes a minute. Pitches are those that sound. `cut_bars` are the short
    measures beside double bar lines, each with its start. `parts` starts with the melody.
    """

    melody: tuple[MelodyNote, ...]
    parts: tuple[PlayedPart, ...]
    bars: tuple[tuple[int, int], ...]
    cut_bars: tuple[tuple[int, Measure], ...]
    length: int
    divisions: int
    tempos: tuple[tuple[int, float], ...]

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

    def held(self, note: MelodyNote | BackingNote) -> float:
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


def sound_of(tune: Tune) -> str:
    """The melody's sound."""
    is_choral = tune.arrangement and tune.arrangement.kind == SATB
    return sound_named(tune.sound or ("voice" if is_choral else "harp" if tune.key else "lyre"))


def _cents(tune: Tune) -> tuple[list[float], list[float]]:
    """How far each written note sounds from its MIDI number; and any other note, by pitch class."""
    if tune.key and tune.temperament:
        offsets, tonic = tune.temperament.offsets, tune.key.tonic.midi
        by_class = [offsets[(number - tonic) % 12] for number in range(12)]
        return [by_class[pitch.midi % 12] for pitch in tune.pitches], by_class
    if not (tune.tuning and (strings := dict(tune.tuning.cents))):
        return [0.0] * len(tune.notes), [0.0] * 12
    classes = {tune.tuning.pitches[s].midi % 12: c for s, c in strings.items() if s in tune.notes}
    return [strings.get(note, 0) for note in tune.notes], [classes.get(n, 0) for n in range(12)]


def _voicing(chord: Chord, top: int) -> list[int]:
    """The chord within the octave up to `top`, over its bass in the octave below that."""
    close = sorted(top - (top - chord.root.midi - step) % 12 for step in chord.intervals)
    return [top - 12 - (top - (chord.bass or chord.root).midi) % 12, *close]


def _accompaniment(
    strokes: Sequence[tuple[int, Chord | None]], end: int, numbers: Sequence[int]
) -> Iterator[tuple[int, int, int]]:
    """The notes of each struck chord, held until the next and voiced below most of the melody."""
    top = min(_HIGHEST_CHORD_NOTE, max(_LOWEST_CHORD_NOTE + 11, median_low(numbers) - 5))
    voicings = {chord: _voicing(chord, top) for chord in {c for _, c in strokes} if chord}
    for (start, chord), (stop, _) in pairwise([*strokes, (end, None)]):
        if chord:
            yield from ((start, stop - start, midi) for midi in voicings[chord])


def _voice_notes(
    voice: AddedVoice, sheet: Sheet, barring: Barring
) -> Iterator[tuple[int, int, int]]:
    """The start, length and MIDI number of each note as it is played."""
    onsets, divisions, now = written_ticks(barring), barring.divisions, 0
    starts = [int(note.start * divisions) for note in voice.notes]
    for passage in sheet.played:
        measures = sheet.passages[passage].measures
        first = onsets[measures[0].heads[0].note] + measures[0].heads[0].delay
        length = sum(measure.stop - measure.start for measure in measures)
        for place in range(bisect_left(starts, first), bisect_left(starts, first + length)):
            _, held, pitches = voice.notes[place]
            yield from (
                (now + starts[place] - first, int(held * divisions), p.midi) for p in pitches
            )
        now += length


def _cut_bars(passage: Passage, time: int) -> Iterator[tuple[int, Measure]]:
    """The short measures at either end of a passage that is played from `time`, each timed."""
    measures = passage.measures
    for place, each in enumerate(measures):
        is_first, is_last = place == 0, place == len(measures) - 1
        if (is_first and each.start) or (is_last and each.stop < each.full):
            yield time, each
        time += each.stop - each.start


def performance_of(tune: Tune) -> Performance:
    """The melody, with its added voices; or else its chords, struck at each change and bar line."""
    tune = at_sounding_pitch(tune)
    barring, numbers = barring_of(tune), midi_numbers(tune)
    sheet, chords = sheet_of(tune.form, barring), chords_by_time(tune, barring)
    counts = (sum(not h.is_rest for m in p.measures for h in m.heads) for p in sheet.passages)
    first_heads = list(accumulate(counts, initial=0))
    cents, cents_by_class = _cents(tune)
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
                    start, midi = now - delay, numbers[note]
                    melody.append(MelodyNote(start, length, midi, note, heads, cents[note]))
                now += value.ticks

    def tuned(notes: Iterable[tuple[int, int, int]]) -> list[BackingNote]:
        return [BackingNote(*note, cents_by_class[note[2] % 12]) for note in notes]

    sound, arrangement = sound_of(tune), tune.arrangement
    if arrangement:
        level = min(1, _ALL_VOICES / (1 + _VOICE_LEVEL * len(arrangement.voices)))
        parts = [PlayedPart(arrangement.melody_name, melody, sound, level)]
        for voice in arrangement.voices:
            notes = tuned(_voice_notes(voice, sheet, barring))
            share = _VOICE_LEVEL / max((len(note.pitches) for note in voice.notes), default=1)
            parts.append(PlayedPart(voice.name, notes, voice.sound or sound, level * share))
    else:
        parts = [PlayedPart("Melody", melody, sound, 1)]
        if notes := tuned(_accompaniment(strokes, now, numbers)):
            parts.append(PlayedPart(CHORD_PART, notes, CHORD_SOUND, CHORD_LEVEL))
    return Performance(
        melody=tuple(melody),
        parts=tuple(parts),
        bars=tuple(bars),
        cut_bars=tuple(cut_bars),
        length=now,
        divisions=barring.divisions,
        tempos=played_tempos(tune, barring),
    )
