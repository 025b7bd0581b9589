"""A second part: a line of its own, in thirds and sixths or against the melody."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
from attrs import evolve

from bagana.arrange import rules
from bagana.arrange.leading import Texture, breaches, lead
from bagana.arrange.lines import move_costs, move_table, outer_costs
from bagana.arrange.moments import BEAT, OFF_BEAT, Moment, Place, Timeline
from bagana.arrange.voicings import FIFTH, OUTSIDE, ROOT, Motion, Voicings, in_range
from bagana.core.arrays import Ints
from bagana.core.music.chord import Chord
from bagana.core.music.instrument import Instrument
from bagana.core.music.pitch import Pitch, scale_pitches
from bagana.core.tunes.arrangement import DUET, AddedVoice, Arrangement, Breach
from bagana.formats.stored.instrument_file import builtin_instruments

# By the semitones from the melody, less whole octaves.
_INTERVALS = np.array([5, 30, 20, 0, 0, 8, 12, 4, 0, 0, 18, 30])
_MOVES = move_table([0, 0, 0, 2, 2, 4, 14, 5, 8, 8, 25, 30, 10, 40])
_OUTSIDE_BY_ACCENT = (0, 4, 12, 16)
_UNISON, _WIDE, _LEAPT_OUTSIDE = 4, 2, 9
# For the last note.
_OFF_THE_ROOT, _ON_THE_FIFTH = 4, 20
_REPEATED, _HELD, _SHADOW, _CONTRARY = 7, 2, 1, -1
# With no instrument, the part stays within a fifth of the melody's lowest note.
_BELOW = 7
_FIDDLE_G, _TREBLE_MELODY = 55, 59


def _ways(playable: frozenset[int], moment: Moment) -> Voicings:
    """The key's notes, as the chord and the melody alter them."""
    chord = moment.chord or Chord(moment.key.tonic, "5")
    heard = [note.pitch for note in moment.melody]
    by_letter = {p.letter: p for p in (*scale_pitches(moment.key), *chord.pitches.values(), *heard)}
    notes = in_range(by_letter.values(), playable) or in_range(
        (Pitch(step, alter) for step in range(7) for alter in (0, 1)), playable
    )
    return Voicings.of(moment, {chord: [notes]})


def _sounded(ways: Voicings) -> Ints:
    """What it costs to strike each note with the melody."""
    moment, gap = ways.moment, abs(ways.melody[0] - ways.midi[:, 0])
    is_outside = (ways.member[:, 0] == OUTSIDE) & bool(moment.chord)
    # If the melody leans on the chord, a note of the chord may well clash with it.
    leans = ways.by_class[0, ways.melody[0] % 12] == OUTSIDE and bool(moment.chord)
    costs = _INTERVALS[gap % 12] // np.where(leans & ~is_outside, 2, 1)
    accent = len(_OUTSIDE_BY_ACCENT) - 1 if moment.closes else moment.accent
    costs += is_outside * (_OUTSIDE_BY_ACCENT[accent] // (1 + leans))
    return np.asarray(costs + _UNISON * (gap == 0) + _WIDE * ((gap > 9) * 1 + (gap - 14).clip(0)))


def _may_hold(moment: Moment) -> bool:
    """Whether the same note again is tied over, and not struck."""
    return moment.accent == OFF_BEAT and not (moment.is_new_chord or moment.closes)


def _way_costs(ways: Voicings) -> Ints:
    if _may_hold(ways.moment):
        return np.zeros(len(ways), np.int64)
    is_last = ways.moment.place is Place.END
    is_open = (ways.count(ROOT) == 0) * _OFF_THE_ROOT + (ways.member[:, 0] == FIFTH) * _ON_THE_FIFTH
    return np.asarray(_sounded(ways) + is_last * is_open)


def _motion_costs(motion: Motion) -> Ints:
    before, after, distance = motion.before, motion.after, motion.distance[0]
    costs = move_costs(motion, 0, _MOVES) + outer_costs(motion) // 2
    if before.moment.chord and after.moment.chord:
        is_outside = (before.member == OUTSIDE) | (after.member == OUTSIDE).T
        costs += _LEAPT_OUTSIDE * (is_outside & (distance > 2))
    direction = motion.semitones[0] * motion.melody
    costs += _SHADOW * (direction > 0) + _CONTRARY * (direction < 0)
    if not _may_hold(after.moment):
        is_fresh = before.moment.closes or before.melody[-1] == after.melody[0]
        return np.asarray(costs + _REPEATED // (1 + 4 * is_fresh) * (distance == 0))
    struck = _sounded(after)
    held = _HELD + struck // (6 if after.moment.melody[0].is_by_step else 3)
    return np.asarray(costs + np.where(distance == 0, held, struck))


def _cuts(line: Timeline) -> Iterator[int]:
    """Each beat, and each eighth on which the melody moves. It answers a long note, too."""
    yield from (t for t in line.accents if line.is_sounding(t) and not line.is_closing(t))
    for note, (onset, stop) in enumerate(zip(line.onsets, line.stops, strict=True)):
        timing = line.tune.rhythm[note]
        is_dotted = timing.metre.pulse.numerator == 3
        in_beat = timing.position % timing.metre.pulse
        is_upbeat = 3 * in_beat == 2 * timing.metre.pulse if is_dotted else not in_beat % 0.5
        is_first = not note or line.stops[note - 1] < onset
        if is_upbeat or is_first or line.is_sung(note) or note in line.closes:
            yield onset
        if not line.is_sounding(stop):
            yield stop


def _partner(line: Timeline) -> Instrument | None:
    own = line.tune.instrument
    return builtin_instruments()[own.partner] if own and own.partner else own


def second_texture(line: Timeline) -> Texture:
    """The second part keeps to the melody's instrument or its partner, or else near the melody."""
    heard = [pitch.midi for pitch in set(line.tune.pitches)]
    lowest = max(min(heard) - _BELOW, _FIDDLE_G if min(heard) >= _TREBLE_MELODY else 0)
    partner = _partner(line)
    playable = partner.playable if partner else frozenset(range(lowest, max(heard) + 1))
    return Texture(
        partial(_ways, playable), (rules.CROSSING,), (rules.PARALLELS,), _way_costs, _motion_costs
    )


def duet(line: Timeline) -> Arrangement:
    """The second part rests where the melody does."""
    spans = [span for span in line.spans(_cuts(line)) if line.notes_in(span)]
    moments, links, texture = line.moments(spans), line.links(spans), second_texture(line)
    # After a rest or for a new syllable, a note has to be struck.
    struck = {onset for note, onset in enumerate(line.onsets) if line.is_sung(note)}
    struck |= {b.start for a, b in pairwise(spans) if a.stop < b.start}
    moments = [
        evolve(moment, accent=max(moment.accent, BEAT)) if span.start in struck else moment
        for span, moment in zip(spans, moments, strict=True)
    ]
    found, onsets = lead(texture, moments, links), set(line.onsets)
    held: list[tuple[int, int, tuple[Pitch, ...]]] = []
    for span, moment, way in zip(spans, moments, found.ways, strict=True):
        is_tied = _may_hold(moment) or (span.start not in onsets and not moment.is_new_chord)
        start = (
            held.pop()[0]
            if is_tied and held[-1][1:] == (span.start, way.pitches(0))
            else span.start
        )
        held.append((start, span.stop, way.pitches(0)))
    notes = [line.note(*note) for note in held]
    partner, middle = _partner(line), np.median([note.pitches[0].midi for note in notes])
    clef = partner.clef if partner else "treble" if middle >= _TREBLE_MELODY else "bass"
    broken = (Breach(spans[i].bar, rule) for i, rule in breaches(texture, found, links))
    return Arrangement(
        DUET, (AddedVoice("Second", clef, tuple(notes)),), tuple(sorted(set(broken)))
    )
