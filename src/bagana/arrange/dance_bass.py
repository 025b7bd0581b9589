"""A bass line, and chords between its notes, in the rhythm of the dance."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby

import numpy as np
from attrs import evolve

from bagana.arrange import rules
from bagana.arrange.leading import Texture, breaches, lead
from bagana.arrange.lines import BASS_MOVES, move_costs
from bagana.arrange.moments import DOWNBEAT, Moment, Place, Timeline, TimeSpan, beat_starts
from bagana.arrange.voicings import FIFTH, ROOT, SEVENTH, THIRD, Motion, Voicings, in_range
from bagana.core.arrays import Ints
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.arrangement import BASS, AddedVoice, Arrangement, Breach

SOUND = "harp"
BASS_RANGE, CHORD_RANGE = frozenset(range(40, 53)), frozenset(range(48, 68))
# What each note of the chord costs in the bass: as the chord arrives, and as it goes on.
_ARRIVING, _GOING_ON = {ROOT: 0, THIRD: 7, FIFTH: 11}, {ROOT: 1, THIRD: 3, FIFTH: 0}
_OTHER_NOTE, _OFF_THE_ROOT, _REPEATED, _DOUBLED_THIRD = 20, 30, 3, 3
_MIDDLE_OF_CHORDS, _THIN = 58, 20


@cache
def _pattern(metre: Metre) -> list[tuple[Fraction, list[Fraction]]]:
    """Where a bar has each bass note, with the chords that follow it.

    In twos it is bass, chord. In threes it is bass, chord, chord; or, if they are as quick as a
    jig's, a long bass and a short chord.
    """
    unit = Fraction(4, metre.unit)
    if metre.beats == 2 or metre.unit < 4:
        unit /= 2
    beat = 3 * unit if metre.beats % 3 == 0 and metre.unit >= 4 else 2 * unit
    is_uneven = unit < 1 and metre.beats % 2 and metre.beats % 3
    starts = beat_starts(metre, unit if is_uneven else beat)
    pattern = []
    for start, stop in zip(starts, [*starts[1:], metre.bar], strict=True):
        chords = [start + unit * n for n in range(1, -(-(stop - start) // unit))]
        pattern.append((start, chords[-1:] if unit < 1 and metre.beats > 3 else chords))
    return pattern


def _bass_ways(moment: Moment) -> Voicings:
    chord = moment.chord
    assert chord
    notes = [chord.bass] if chord.bass and moment.is_new_chord else [*chord.pitches.values()]
    return Voicings.of(
        moment, {chord: [in_range([*notes, *filter(None, [chord.bass])], BASS_RANGE)]}
    )


def _bass_costs(ways: Voicings) -> Ints:
    moment, member = ways.moment, ways.member[:, 0]
    own = _ARRIVING if moment.is_new_chord else _GOING_ON
    costs = np.array([own.get(degree, _OTHER_NOTE) for degree in member.tolist()])
    # In a bar of two bass notes, the root comes first.
    costs += (moment.accent == DOWNBEAT) * (member != ROOT)
    costs += _OFF_THE_ROOT * (moment.place is Place.END) * (member != ROOT)
    return np.asarray(costs + _DOUBLED_THIRD * (ways.count(THIRD) > 1))


def _bass_moves(motion: Motion) -> Ints:
    repeats = _REPEATED * (motion.distance[0] % 12 == 0)
    return np.asarray(move_costs(motion, 0, BASS_MOVES) // 2 + repeats)


def _chord_ways(moment: Moment) -> Voicings:
    """Three notes, or two, within an octave above the bass. A seventh replaces the fifth."""
    chord = moment.chord
    assert chord and moment.bass
    ranked = sorted(chord.pitches, key=lambda degree: (degree == FIFTH, degree > SEVENTH))
    room = frozenset(midi for midi in CHORD_RANGE if midi > moment.bass.midi)
    notes = in_range([chord.pitches[degree] for degree in ranked[:3]], room)
    ways = Voicings.of(moment, {chord: [notes] * 3})
    is_named = (ways.member == THIRD).any(1) | ~ways.has(THIRD)
    return ways.only(is_named & (_sizes(ways) > 1) & (np.ptp(ways.midi, axis=1) < 12))


def _sizes(ways: Voicings) -> Ints:
    """How many different notes each way has."""
    return np.asarray(1 + np.count_nonzero(np.diff(ways.midi), axis=1))


def _chord_costs(ways: Voicings) -> Ints:
    return np.asarray(abs(ways.midi[:, 1] - _MIDDLE_OF_CHORDS) // 2 + _THIN * (_sizes(ways) < 3))


def _parallels_at_end(motion: Motion) -> Ints:
    """Other chords have a rest before them, and so make no line."""
    return rules.parallels(motion) * (motion.after.moment.place is Place.END)


BASS_LINE = Texture(_bass_ways, (rules.CROSSING,), (rules.PARALLELS,), _bass_costs, _bass_moves)
CHORDS = Texture(
    _chord_ways,
    (rules.CROSSING,),
    (evolve(rules.PARALLELS, breaches=_parallels_at_end),),
    _chord_costs,
    lambda motion: motion.distance.sum(0),
)


def _strokes(line: Timeline) -> Iterator[tuple[int, bool]]:
    """When the bass or a chord is struck, and whether it is the bass."""
    for bar, start, stop in line.bars:
        for bass, chords in _pattern(bar.metre):
            times = ((start + line.ticks(offset), offset == bass) for offset in (bass, *chords))
            yield from ((time, is_bass) for time, is_bass in times if time < stop)


def _with_chords(line: Timeline, spans: Sequence[TimeSpan]) -> list[TimeSpan]:
    return [s for s, moment in zip(spans, line.moments(spans), strict=True) if moment.chord]


def dance_bass(line: Timeline) -> Arrangement:
    """Both rest until the first chord, and end together on the tune's last note."""
    last, strokes = line.onsets[line.last_note], dict(_strokes(line))
    ending = next((start for start in line.block_starts if start > last), line.end)
    final = max((t for t, is_bass in strokes.items() if is_bass and 0 <= t <= last), default=last)
    final = max([final, *(t for t in (*line.chords, *line.block_starts) if t <= last)])
    if line.stops[line.last_note] - last >= line.quarter and strokes.get(last) is not None:
        final = last
    strokes = {t: is_bass for t, is_bass in strokes.items() if not final < t < ending}
    changes = {next(times) for _, times in groupby(line.chords, line.chords.__getitem__)}
    struck = {final, *changes, *(time for time, is_bass in strokes.items() if is_bass)}
    low = [span for span in _with_chords(line, line.spans(struck)) if span.start in struck]
    links = line.links(low)
    bass = lead(BASS_LINE, line.moments(low), links)
    broken = [Breach(low[i].bar, rule) for i, rule in breaches(BASS_LINE, bass, links)]

    starts = [span.start for span in low]
    high = [
        span
        for span in _with_chords(line, line.spans([final, *strokes]))
        if (strokes.get(span.start) is False or span.start == final)
        and span.start >= min(starts[:1], default=line.end)
    ]
    links, under = line.links(high), (bass.ways[bisect_right(starts, s.start) - 1] for s in high)
    moments = [
        evolve(moment, bass=way.pitches(0)[0])
        for moment, way in zip(line.moments(high), under, strict=True)
    ]
    chords = lead(CHORDS, moments, links)
    broken += (Breach(high[i].bar, rule) for i, rule in breaches(CHORDS, chords, links))

    def voice(name: str, spans: Sequence[TimeSpan], ways: Sequence[Voicings]) -> AddedVoice:
        notes = (
            line.note(span.start, span.stop, tuple(dict.fromkeys(way.pitches(0)[::-1])))
            for span, way in zip(spans, ways, strict=True)
        )
        return AddedVoice(name, "bass", tuple(notes), SOUND)

    voices = voice("Chords", high, chords.ways), voice("Bass", low, bass.ways)
    return Arrangement(BASS, voices, tuple(sorted(set(broken))))
