"""The added voices of an arrangement, cut to fit under the melody's measures."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from attrs import frozen

from bagana.core.music.pitch import Key, Pitch
from bagana.core.tunes.arrangement import AddedVoice
from bagana.core.tunes.marks import FERMATAS
from bagana.core.tunes.transposing import at_sounding_pitch
from bagana.core.tunes.tune import Tune
from bagana.formats.notation.markings import Markings, Syllable
from bagana.formats.notation.measures import Barring, Measure, written_ticks
from bagana.formats.notation.note_values import NoteValue, bar_values
from bagana.formats.notation.printed_pitches import Accidentals, PrintedPitches

_NO_SYLLABLE = Syllable("")


class VoiceHead(NamedTuple):
    """A drawn note, chord or rest. Each of its `pitches` says whether it needs an accidental."""

    value: NoteValue
    pitches: tuple[tuple[Pitch, bool], ...]
    tied_back: bool
    tied_on: bool
    syllables: tuple[Syllable, ...]
    has_fermata: bool


@frozen(eq=False)
class VoiceStaff:
    """One voice in ticks of written time. `sounding` has the key signatures that it goes by.

    `lyrics` has the melody's syllables by their time, one for each verse that this voice sings.
    """

    voice: AddedVoice
    starts: list[int]
    stops: list[int]
    divisions: int
    melody_onsets: list[int]
    sounding: PrintedPitches
    lyrics: dict[int, tuple[Syllable, ...]]
    verses: int
    fermatas: list[int]

    def key_of(self, measure: Measure) -> Key | None:
        return self.sounding.key_at(measure.heads[0])

    def _pieces(self, start: int, stop: int) -> Iterator[tuple[int, int | None]]:
        """The length of each note or rest between two times, with the note's number."""
        for note in range(bisect_right(self.stops, start), bisect_left(self.starts, stop)):
            if self.starts[note] > start:
                yield self.starts[note] - start, None
            end = min(self.stops[note], stop)
            yield end - max(self.starts[note], start), note
            start = end
        if start < stop:
            yield stop - start, None

    def under(self, measure: Measure) -> Iterator[VoiceHead]:
        """The heads that go with one of the melody's measures, or with a line of a long one."""
        time = self.melody_onsets[measure.heads[0].note] + measure.heads[0].delay
        pieces = list(self._pieces(time, time + sum(head.value.ticks for head in measure.heads)))
        lengths = tuple(-ticks if note is None else ticks for ticks, note in pieces)
        accidentals, silent = Accidentals(self.key_of(measure)), (_NO_SYLLABLE,) * self.verses
        for place, value in bar_values(lengths, measure.start, measure.metre, self.divisions):
            stop, note = time + value.ticks, pieces[place][1]
            lingers = bisect_left(self.fermatas, time) < bisect_left(self.fermatas, stop)
            if note is None:
                yield VoiceHead(value, (), False, False, silent, lingers)
            else:
                tied_back, tied_on = self.starts[note] < time, stop < self.stops[note]
                spelled = (pitch.respelled(2) for pitch in self.voice.notes[note].pitches)
                pitches = tuple((p, accidentals.needed(p, not tied_back)) for p in spelled)
                syllables = silent if tied_back else self.lyrics.get(time, silent)
                yield VoiceHead(value, pitches, tied_back, tied_on, syllables, lingers)
            time = stop


def voice_staves(tune: Tune, barring: Barring, marks: Markings) -> list[VoiceStaff]:
    """A staff for each added voice. One in the melody's own sound has its words too."""
    if not tune.arrangement:
        return []
    divisions, onsets = barring.divisions, written_ticks(barring)
    sounding = PrintedPitches.of(at_sounding_pitch(tune)).with_keys_at_bar_lines(barring)
    # An added voice may have one note where the melody has a run, so it draws no extenders.
    verses = ([each._replace(extends=False) for each in verse] for verse in marks.lyrics)
    lyrics = dict(zip(onsets, zip(*verses, strict=True), strict=False))
    lingering = (time for time, signs in marks.signs.items() if any(s in FERMATAS for s in signs))
    fermatas = sorted(onsets[note] + delay for note, delay in lingering)
    return [
        VoiceStaff(
            voice,
            [int(note.start * divisions) for note in voice.notes],
            [int((note.start + note.length) * divisions) for note in voice.notes],
            divisions,
            onsets,
            sounding,
            {} if voice.sound else lyrics,
            0 if voice.sound else len(marks.lyrics),
            fermatas,
        )
        for voice in tune.arrangement.voices
    ]
