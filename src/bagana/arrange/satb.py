"""A hymn in four parts."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np
from attrs import evolve

from bagana.arrange import rules
from bagana.arrange.hymn_chords import bass_notes, with_hymn_chords
from bagana.arrange.leading import Links, Texture, breaches, lead
from bagana.arrange.lines import INNER_MOVES, hymn_bass_costs, inversion_costs, move_costs
from bagana.arrange.moments import HeardNote, Moment, Timeline, TimeSpan
from bagana.arrange.voicings import FIFTH, OUTSIDE, SEVENTH, THIRD, Motion, Voicings, in_range
from bagana.core.arrays import Ints
from bagana.core.music.chord import Chord
from bagana.core.music.pitch import Pitch
from bagana.core.tunes.arrangement import SATB, AddedVoice, Arrangement, Breach, VoiceNote
from bagana.formats.stored.instrument_file import builtin_instruments

VOICES = ("alto", "tenor", "bass")
# Each semitone outside these costs 1.
_EASY = np.array([[59, 53, 43], [70, 64, 57]])
_DOUBLED_MAJOR_THIRD, _DOUBLED_OTHER, _DOUBLED_SEVENTH = 4, 1, 25
_NO_FIFTH, _NO_SEVENTH, _UNISON, _GAP, _MUDDY, _CLASH = 6, 14, 2, 4, 4, 4
_OVERLAP, _ALL_ONE_WAY = 3, 2


@lru_cache(maxsize=1024)
def _voices(chord: Chord) -> list[tuple[Pitch, ...]]:
    ranges = (builtin_instruments()[name].playable for name in VOICES[:-1])
    return [*(in_range(chord.pitches.values(), own) for own in ranges), bass_notes(chord)]


def _ways(moment: Moment) -> Voicings:
    assert moment.chord
    return Voicings.of(moment, {moment.chord: _voices(moment.chord)})


def _way_costs(ways: Voicings) -> Ints:
    midi, gaps = ways.midi, -np.diff(ways.first)
    costs = inversion_costs(ways) + np.maximum(_EASY[0] - midi, midi - _EASY[1]).clip(0).sum(1)
    third = _DOUBLED_MAJOR_THIRD if ways.chords[0].intervals[1:2] == (4,) else _DOUBLED_OTHER
    costs += third * (ways.count(THIRD) - 1).clip(0) + _DOUBLED_SEVENTH * (ways.count(SEVENTH) > 1)
    is_six_four, fifths = ways.member[:, -1] == FIFTH, ways.count(FIFTH)
    costs += _DOUBLED_OTHER * ((fifths > 1) != is_six_four)
    costs += _NO_FIFTH // (1 + 2 * ways.has(SEVENTH)) * (fifths == 0)
    costs += _NO_SEVENTH * (ways.has(SEVENTH) & (ways.count(SEVENTH) == 0))
    costs += _UNISON * (gaps == 0).sum(1) + _GAP * (gaps[:, -1] > 19) + (gaps[:, :2] > 9).sum(1)
    costs += _MUDDY * ((gaps[:, -1] < 5) & (gaps[:, -1] > 0) & (midi[:, -1] < 48))
    if ways.by_class[0, ways.melody[0] % 12] == OUTSIDE:
        costs += _CLASH * np.isin((ways.melody[0] - midi[:, :-1]) % 12, (1, 2, 11)).sum(1)
    return np.asarray(costs)


def _motion_costs(motion: Motion) -> Ints:
    before, after = motion.before.last.T[:, :, None], motion.after.first.T[:, None]
    overlaps = (after[1:] > before[:-1]) | (after[:-1] < before[1:])
    costs = move_costs(motion, 0, INNER_MOVES) + move_costs(motion, 1, INNER_MOVES)
    costs += _ALL_ONE_WAY * (motion.semitones * motion.melody > 0).all(0)
    return np.asarray(costs + hymn_bass_costs(motion) + _OVERLAP * overlaps.sum(0))


FOUR_PARTS = Texture(
    _ways,
    (rules.CROSSING, rules.COMPLETE, rules.ONE_LEADING_NOTE, rules.SPACING),
    (rules.PARALLELS, rules.SEVENTH_FALLS, rules.LEADING_NOTE_RISES),
    _way_costs,
    _motion_costs,
)


def _cuts(line: Timeline) -> Iterator[int]:
    """The notes that get a chord: those on beats, long ones, and those beside a breath or rest."""
    for note, (onset, stop) in enumerate(zip(line.onsets, line.stops, strict=True)):
        is_first = not note or line.stops[note - 1] < onset or note - 1 in line.closes
        if onset in line.accents or stop - onset >= line.quarter or is_first or note in line.closes:
            yield onset
        if not line.is_sounding(stop):
            yield stop


def _essence(moment: Moment) -> Moment:
    """Less what matters only to the choice of its chord, so that more moments share a table."""
    melody = tuple(HeardNote(pitch) for pitch, _ in groupby(note.pitch for note in moment.melody))
    return evolve(moment, melody=melody, is_new_chord=False)


def hymn_moments(line: Timeline) -> tuple[list[TimeSpan], Sequence[Moment], Links]:
    """When the lower voices sing, with a chord for each such moment; and which follows which."""
    spans = [span for span in line.chorded(line.spans(_cuts(line))) if line.notes_in(span)]
    links = line.links(spans)
    return spans, list(map(_essence, with_hymn_chords(line.moments(spans), links))), links


def four_parts(line: Timeline) -> Arrangement:
    """Alto, tenor and bass. They strike a note again for each syllable."""
    spans, moments, links = hymn_moments(line)
    found = lead(FOUR_PARTS, moments, links)
    notes: list[list[VoiceNote]] = [[] for _ in VOICES]
    for span, way in zip(spans, found.ways, strict=True):
        sung = filter(line.is_sung, line.notes_in(span)[1:])
        pitches = way.pitches(0)
        starts = [span.start, *(line.onsets[note] for note in sung)]
        for start, stop in zip(starts, [*starts[1:], span.stop], strict=True):
            for own, pitch in zip(notes, pitches, strict=True):
                own.append(line.note(start, stop, (pitch,)))
    voices = (
        AddedVoice(name.title(), builtin_instruments()[name].clef, tuple(own))
        for name, own in zip(VOICES, notes, strict=True)
    )
    broken = (Breach(spans[i].bar, rule) for i, rule in breaches(FOUR_PARTS, found, links))
    return Arrangement(SATB, tuple(voices), tuple(sorted(set(broken))))
