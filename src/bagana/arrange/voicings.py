"""The ways to voice one moment, as arrays with a row for each way and a column for each voice."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, product
from operator import ge
from typing import Self

import numpy as np
from attrs import evolve, frozen

from bagana.arrange.moments import Moment
from bagana.core.arrays import Bools, Ints
from bagana.core.music.chord import Chord
from bagana.core.music.pitch import Key, Pitch, on_step, scale_pitches

ROOT, THIRD, FIFTH, SEVENTH, OUTSIDE = 1, 3, 5, 7, 0
NO_NOTE = -100
_DEGREES = np.arange(SEVENTH + 1)[:, None, None]


def in_range(pitches: Iterable[Pitch], playable: frozenset[int]) -> tuple[Pitch, ...]:
    """These notes in every octave, as far as they can be played, from the bottom up."""
    every = (Pitch(p.step % 7 + 7 * octave, p.alter) for p in pitches for octave in range(11))
    return tuple(sorted({pitch for pitch in every if pitch.midi in playable}, key=lambda p: p.midi))


@lru_cache(maxsize=1024)
def members(chord: Chord) -> Ints:
    """For each pitch class, its degree in the chord. A suspended note stands for the third."""
    degrees = np.full(12, OUTSIDE)
    for number, pitch in reversed(chord.pitches.items()):
        is_suspended = number in (2, 4) and THIRD not in chord.pitches
        degrees[pitch.midi % 12] = THIRD if is_suspended else number
    return degrees


@lru_cache(maxsize=1024)
def leading_note(chord: Chord, key: Key) -> int:
    """The pitch class that leads upward: a diminished chord's root, or a dominant's third."""
    root, above = chord.root.midi % 12, chord.intervals
    if above[:3] == (0, 3, 6):
        is_second_of_minor = (root - key.tonic.midi) % 12 == 2
        return NO_NOTE if is_second_of_minor else root
    third = (root + 4) % 12
    is_raised = third not in [pitch.midi % 12 for pitch in scale_pitches(key)]
    is_dominant = (root - key.tonic.midi) % 12 == 7 or 10 in above or is_raised
    return third if 4 in above and is_dominant else NO_NOTE


@lru_cache(maxsize=1024)
def _ways(chord: int, *voices: tuple[Pitch, ...]) -> Ints:
    """Rows of the chord's number, and then each voice's MIDI number and step."""
    ways = product(*([(pitch.midi, pitch.step) for pitch in notes] for notes in voices))
    return np.array([(chord, *chain(*way)) for way in ways if all(map(ge, way, way[1:]))])


@frozen(eq=False)
class Voicings:
    """Voices run from the top down. Each way voices the one of `chords` that `chord` says."""

    moment: Moment
    chords: tuple[Chord, ...]
    chord: Ints
    midi: Ints
    steps: Ints

    @classmethod
    def of(cls, moment: Moment, ways: dict[Chord, Sequence[tuple[Pitch, ...]]]) -> Self:
        """Every way to give each voice one of its notes, with none above the voice before it."""
        table = np.concatenate([_ways(place, *own) for place, own in enumerate(ways.values())])
        return cls(moment, tuple(ways), table[:, 0], table[:, 1::2], table[:, 2::2])

    def __len__(self) -> int:
        return len(self.chord)

    def only(self, ways: Bools | list[int]) -> Self:
        return evolve(self, chord=self.chord[ways], midi=self.midi[ways], steps=self.steps[ways])

    def pitches(self, way: int) -> tuple[Pitch, ...]:
        notes = zip(self.steps[way].tolist(), self.midi[way].tolist(), strict=True)
        return tuple(on_step(step, midi) for step, midi in notes)

    @cached_property
    def by_class(self) -> Ints:
        """For each way, the `members` of its chord."""
        return np.array(list(map(members, self.chords)))[self.chord]

    @cached_property
    def member(self) -> Ints:
        """The degree of the chord that each voice has."""
        return np.asarray(self.by_class[np.arange(len(self))[:, None], self.midi % 12])

    @cached_property
    def melody_member(self) -> Ints:
        """The degree of the chord that the melody first has."""
        found = np.full(len(self), OUTSIDE)
        for note in reversed(self.moment.melody):
            own = self.by_class[:, note.pitch.midi % 12]
            found = np.where(own == OUTSIDE, found, own)
        return found

    @cached_property
    def _counts(self) -> Ints:
        sounding = np.column_stack([self.member, self.melody_member])
        return np.asarray((sounding == _DEGREES).sum(2))

    def count(self, degree: int) -> Ints:
        """How many voices have this degree of the chord, with the melody."""
        return np.asarray(self._counts[degree])

    def has(self, degree: int) -> Bools:
        """Whether each way's chord has this degree."""
        return np.array([degree in members(chord).tolist() for chord in self.chords])[self.chord]

    @cached_property
    def root(self) -> Ints:
        """Each way's root, in semitones above the tonic."""
        tonic = self.moment.key.tonic.midi
        return np.array([(chord.root.midi - tonic) % 12 for chord in self.chords])[self.chord]

    @cached_property
    def leading(self) -> Ints:
        return np.array([leading_note(c, self.moment.key) for c in self.chords])[self.chord]

    @cached_property
    def melody(self) -> list[int]:
        return [note.pitch.midi for note in self.moment.melody]

    def with_melody(self, note: int) -> Ints:
        """All that sounds with one of the melody's notes, from the top down."""
        above = [np.full(len(self), self.melody[note] if self.melody else NO_NOTE)]
        under = [np.full(len(self), self.moment.bass.midi)] if self.moment.bass else []
        return np.column_stack([*above, self.midi, *under])

    @cached_property
    def first(self) -> Ints:
        return self.with_melody(0)

    @cached_property
    def last(self) -> Ints:
        return self.with_melody(-1)


def moves(before: Ints, after: Ints) -> Ints:
    """How far each voice rises, from each way to each way."""
    return np.ascontiguousarray(after.T)[:, None] - np.ascontiguousarray(before.T)[:, :, None]


@frozen(eq=False)
class Motion:
    """From each way of one moment to each way of the next. Its arrays have those two axes last."""

    before: Voicings
    after: Voicings

    @cached_property
    def semitones(self) -> Ints:
        return moves(self.before.midi, self.after.midi)

    @cached_property
    def distance(self) -> Ints:
        return np.abs(self.semitones)

    @cached_property
    def steps(self) -> Ints:
        return np.abs(moves(self.before.steps, self.after.steps))

    @property
    def melody(self) -> int:
        """The melody's move, in semitones."""
        before, after = self.before.melody, self.after.melody
        return after[0] - before[-1] if before and after else 0

    @cached_property
    def root(self) -> Ints:
        """The semitones by which the root rises."""
        return (self.after.root[None] - self.before.root[:, None]) % 12

    def next_has(self, pitch_classes: Ints) -> Bools:
        """Whether the next chord has a pitch class, which is given for each way before."""
        return np.asarray((self.after.by_class[:, pitch_classes % 12] != OUTSIDE).T)
