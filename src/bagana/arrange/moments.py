"""A tune cut where the added voices may move, and all that voice leading knows of each stretch."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from attrs import frozen

from bagana.core import limits
from bagana.core.music.bars import bar_spans
from bagana.core.music.chord import Chord
from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.rhythm import Metre, onsets_and_end
from bagana.core.song.singing import phrases_of
from bagana.core.tunes.arrangement import VoiceNote
from bagana.core.tunes.chords import chords_at_notes
from bagana.core.tunes.marks import keys_at_notes
from bagana.core.tunes.tune import Tune
from bagana.formats.notation.measures import barring_of

OFF_BEAT, BEAT, STRONG_BEAT, DOWNBEAT = range(4)


class Place(Enum):
    """Where a moment stands in its phrase."""

    OPENING = "the tune's first"
    WITHIN = "any other"
    BEFORE_CLOSE = "the last but one of a phrase"
    CLOSE = "the last of a phrase"
    BEFORE_END = "the last but one of the tune"
    END = "the last of the tune"


class HeardNote(NamedTuple):
    """A note of the melody, with the twelfths of a moment that it fills."""

    pitch: Pitch
    twelfths: int = 0
    is_by_step: bool = False


@frozen(cache_hash=True)
class Moment:
    """What sounds while the added voices stand still. Equal moments are voiced by one table.

    `chord` is the tune's own, and `is_new_chord` if it starts here. `bass` is a line that has
    been set already, under the voices that are being set.
    """

    melody: tuple[HeardNote, ...]
    key: Key
    chord: Chord | None
    is_new_chord: bool
    accent: int
    place: Place
    bass: Pitch | None = None

    @property
    def closes(self) -> bool:
        return self.place in (Place.CLOSE, Place.END)


class TimeSpan(NamedTuple):
    """When a moment is, in ticks of written time; and its block of the form, and its bar."""

    start: int
    stop: int
    block: int
    bar: int


def beat_starts(metre: Metre, beat: Fraction) -> list[Fraction]:
    """Where a bar's beats start: as its signature groups them, or else every `beat`."""
    if metre.groups and not metre.length:
        return [sum(metre.groups[:n], Fraction(0)) for n in range(len(metre.groups))]
    if beat < 1 and metre.beats % 3:  # In 5/8 or 7/8, the last beat takes the odd eighth.
        return [2 * beat * n for n in range(max(1, metre.bar // (2 * beat)))]
    return [beat * n for n in range(-(-metre.bar // beat))]


@lru_cache(maxsize=256)
def _beats(metre: Metre) -> list[Fraction]:
    """Its pulses; but its quarter notes where those are halves."""
    return beat_starts(metre, Fraction(1) if metre.pulse in (2, 4) else metre.pulse)


class Timeline:
    """A tune at the pitch that sounds, in written time. There are `quarter` ticks to that note."""

    def __init__(self, tune: Tune, key: Key) -> None:
        self.tune, rhythm = tune, tune.rhythm
        limits.ARRANGED_BEATS.check(float(onsets_and_end(rhythm)[-1]), tune.title)
        # A bass may divide the metre's unit in two.
        self.quarter, ticks = 2 * barring_of(tune).divisions, self.ticks
        *self.onsets, self.end = map(ticks, onsets_and_end(rhythm))
        self.stops = [at + ticks(t.duration) for at, t in zip(self.onsets, rhythm, strict=True)]
        self.bars = [(bar, ticks(start), ticks(stop)) for bar, start, stop in bar_spans(rhythm)]
        firsts = [block.start for block in chain.from_iterable(tune.form.blocks)]
        self.block_starts = [self.onsets[note] - ticks(rhythm[note].rest_before) for note in firsts]
        sounding = chords_at_notes(tune.chords, tune.form)
        chords = {self.onsets[note]: sounding[note] for note in firsts if sounding[note]}
        chords |= {self.onsets[c.note] + ticks(c.delay): c.chord for c in tune.chords}
        self.chords = dict(sorted(chords.items()))
        self.keys = keys_at_notes(tune.marks, key, len(rhythm))
        self.last_note = tune.form.played[-1]
        self.closes = {first - 1 for first in phrases_of(tune)[1:]} | {len(rhythm) - 1}
        self.closes.add(self.last_note)
        self.accents = dict(self._accents())

    def ticks(self, time: Fraction) -> int:
        return time.numerator * self.quarter // time.denominator

    def note(self, start: int, stop: int, pitches: tuple[Pitch, ...]) -> VoiceNote:
        return VoiceNote(
            Fraction(start, self.quarter), Fraction(stop - start, self.quarter), pitches
        )

    def _accents(self) -> Iterable[tuple[int, int]]:
        for bar, start, stop in self.bars:
            beats = _beats(bar.metre)
            for number, offset in enumerate(map(self.ticks, beats)):
                is_strong = not len(beats) % 2 and not number % (2 if len(beats) % 3 else 3)
                if 0 <= start + offset < stop:
                    yield (
                        start + offset,
                        (STRONG_BEAT if is_strong else BEAT) if number else DOWNBEAT,
                    )

    def is_sounding(self, time: int) -> bool:
        """Whether the melody has a note at this time."""
        note = bisect_right(self.onsets, time) - 1
        return note >= 0 and time < self.stops[note]

    def is_sung(self, note: int) -> bool:
        """Whether some verse starts a syllable on this note."""
        return any(verse[note] for verse in self.tune.words)

    def is_closing(self, time: int) -> bool:
        """Whether the last note of a phrase has begun, and no other since."""
        return bisect_right(self.onsets, time) - 1 in self.closes

    def spans(self, cuts: Iterable[int]) -> list[TimeSpan]:
        """The time between each cut and the next. Every block and every chord starts with one."""
        times = sorted({*cuts, *self.block_starts, *self.chords, self.end})
        bar_starts = [start for _, start, _ in self.bars]
        return [
            TimeSpan(
                start,
                stop,
                bisect_right(self.block_starts, start) - 1,
                self.bars[bisect_right(bar_starts, start) - 1][0].number,
            )
            for start, stop in pairwise(time for time in times if 0 <= time <= self.end)
        ]

    def notes_in(self, span: TimeSpan) -> range:
        """The written notes that sound in a span."""
        return range(bisect_right(self.stops, span.start), bisect_left(self.onsets, span.stop))

    def _heard(self, note: int, span: TimeSpan) -> HeardNote:
        pitches = self.tune.pitches
        held = min(self.stops[note], span.stop) - max(self.onsets[note], span.start)
        around = pitches[max(note - 1, 0) : note + 2]
        is_by_step = all(abs(other.step - pitches[note].step) <= 1 for other in around)
        return HeardNote(pitches[note], round(12 * held / (span.stop - span.start)), is_by_step)

    def chorded(self, spans: Iterable[TimeSpan]) -> list[TimeSpan]:
        """The spans that are not marked as having no chord."""
        times = list(self.chords)
        chords = [True, *self.chords.values()]
        return [span for span in spans if chords[bisect_right(times, span.start)]]

    def moments(self, spans: Sequence[TimeSpan]) -> list[Moment]:
        times, chords = list(self.chords), [None, *self.chords.values()]
        heard = [chords[bisect_right(times, span.start)] for span in spans]
        notes = list(map(self.notes_in, spans))
        # A close is the last span in which a phrase's last note sounds.
        closing = {own[-1]: i for i, own in enumerate(notes) if own and own[-1] in self.closes}
        places = {0: Place.OPENING} | {i - 1: Place.BEFORE_CLOSE for i in closing.values()}
        places |= dict.fromkeys(closing.values(), Place.CLOSE)
        if (end := closing.get(self.last_note)) is not None:
            places |= {end - 1: Place.BEFORE_END, end: Place.END}
        return [
            Moment(
                tuple(self._heard(note, span) for note in notes[i]),
                self.keys[min(notes[i].start, len(self.keys) - 1)],
                heard[i],
                not i or heard[i] != heard[i - 1] or span.block != spans[i - 1].block,
                self.accents.get(span.start, OFF_BEAT),
                places.get(i, Place.WITHIN),
            )
            for i, span in enumerate(spans)
        ]

    def links(self, spans: Sequence[TimeSpan]) -> list[tuple[int, int]]:
        """Each pair of spans that are played one after the other, across repeats too."""
        form, members = self.tune.form, [list[int]() for _ in self.block_starts]
        for place, span in enumerate(spans):
            members[span.block].append(place)
        numbers = {block: n for n, block in enumerate(chain.from_iterable(form.blocks))}
        played = (members[numbers[form.blocks[s][b]]] for s, b in form.pattern.played_blocks())
        joins = ((one[-1], other[0]) for one, other in pairwise(filter(None, played)))
        within = chain.from_iterable(map(pairwise, members))
        return [(one, other) for one, other in dict.fromkeys([*within, *joins]) if one != other]
