"""A chord for each beat of a hymn, chosen together with a bass that can go under the melody."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from attrs import evolve

from bagana.arrange import rules
from bagana.arrange.leading import Links, Texture, lead
from bagana.arrange.lines import hymn_bass_costs, inversion_costs
from bagana.arrange.moments import OFF_BEAT, Moment, Place
from bagana.arrange.voicings import (
    NO_NOTE,
    ROOT,
    SEVENTH,
    THIRD,
    Motion,
    Voicings,
    in_range,
    leading_note,
)
from bagana.core.arrays import Ints
from bagana.core.music.chord import Chord
from bagana.core.music.pitch import Degree, Key, Pitch, in_octave_4, scale_pitches
from bagana.formats.stored.instrument_file import builtin_instruments

# Each chord by its root's degree and its quality: what it costs within a phrase, and at its close.
_MAJOR = {
    "1": (0, 0),
    "4": (1, 7),
    "5": (0, 1),
    "2 m": (3, 10),
    "3 m": (7, 12),
    "6 m": (3, 6),
    "5 7": (2, 20),
    "2 m7": (4, 40),
    "7 dim": (4, 40),
    "7b": (16, 20),
    "4 m": (18, 30),
    "2": (8, 12),
    "3": (10, 8),
    "6": (11, 12),
    "7": (16, 20),
    "2 7": (9, 40),
    "1 7": (11, 40),
}
_MINOR = {
    "1 m": (0, 0),
    "4 m": (1, 8),
    "5": (0, 1),
    "3": (2, 1),
    "6": (3, 7),
    "7": (3, 4),
    "5 m": (6, 8),
    "2 dim": (4, 40),
    "2 m7b5": (3, 40),
    "5 7": (2, 20),
    "7# dim": (4, 40),
    "4": (9, 12),
    "1": (12, 14),
    "2": (13, 20),
    "2 m": (12, 20),
    "2b": (18, 30),
    "7 7": (7, 40),
    "7 m": (16, 20),
}
_OWN_TRIAD = (3, 5)
_CANDIDATES = 6
# What a note of the melody costs if the chord lacks it.
_PASSING, _LEAPT, _ON_THE_BEAT, _ALONE, _CLASHING = 6, 20, 10, 60, 20
# By the semitones that the root rises.
_ROOT_MOVES = np.array([1, 1, 1, 4, 4, 0, 10, 2, 1, 1, 5, 5])
_HELD_OVER_ACCENT, _RETREAT, _UNRESOLVED, _DECEPTIVE, _FALSE_RELATION = 5, 9, 14, 4, 8
_CADENCE, _FINAL_CADENCE, _PLAGAL, _NO_CADENCE = -7, -16, -5, 8
_OFF_THE_TONIC, _OFF_THE_ROOT, _OPENS_OFF_THE_TONIC = 14, 8, 5
_DOUBLED_THIRD = 4
_SUBDOMINANT = 5


@lru_cache(maxsize=64)
def _vocabulary(key: Key) -> dict[Chord, tuple[int, int]]:
    """The chords of the major or the minor on this tonic, and a mode's own triads."""
    scale = scale_pitches(key)
    is_minor = scale[2].midi - scale[0].midi == 3
    parallel, found = Key(key.tonic, "minor" if is_minor else "major"), {}
    for name, costs in (_MINOR if is_minor else _MAJOR).items():
        degree, _, quality = name.partition(" ")
        root = parallel.pitch(Degree.named(degree) or Degree(0))
        found[Chord(in_octave_4(root), quality)] = costs
    if key.mode == parallel.mode:
        return found
    own = {pitch.midi % 12 for pitch in scale}
    foreign = {c: (a + 6, b + 6) for c, (a, b) in found.items() if c.pitch_classes - own}
    for root in scale:
        for quality in ("", "m"):
            chord = Chord(in_octave_4(root), quality)
            if chord.pitch_classes <= own:
                found[chord] = min(found.get(chord, _OWN_TRIAD), _OWN_TRIAD)
    return found | foreign


def _misfit(moment: Moment, chord: Chord) -> int:
    notes, cost = chord.pitch_classes, 0
    letters = {pitch.letter for pitch in chord.pitches.values()}
    outside = [note for note in moment.melody if note.pitch.midi % 12 not in notes]
    for note in outside:
        cost += (_PASSING if note.is_by_step else _LEAPT) * note.twelfths // 6
        cost += _CLASHING * (note.pitch.letter in letters)
        cost += _ON_THE_BEAT * (note is moment.melody[0])
    return cost + _ALONE * (len(outside) == len(moment.melody))


@lru_cache(maxsize=4096)
def _chord_costs(moment: Moment) -> dict[Chord, int]:
    """The few chords that suit a moment best by themselves."""
    if moment.chord:
        return {moment.chord: 0}
    costs, tonic = {}, moment.key.tonic.name
    for chord, usual in _vocabulary(moment.key).items():
        costs[chord] = usual[moment.closes] + _misfit(moment, chord)
        if moment.place in (Place.OPENING, Place.END) and chord.root.name != tonic:
            costs[chord] += _OFF_THE_TONIC if moment.closes else _OPENS_OFF_THE_TONIC
        if moment.place is Place.END and chord.root.name != moment.melody[-1].pitch.name:
            costs[chord] += _OFF_THE_ROOT
    best = sorted(costs, key=costs.__getitem__)[:_CANDIDATES]
    return {chord: costs[chord] for chord in best if costs[chord] < costs[best[0]] + _ALONE // 2}


@lru_cache(maxsize=1024)
def bass_notes(chord: Chord) -> tuple[Pitch, ...]:
    notes = [chord.bass] if chord.bass else chord.pitches.values()
    return in_range(notes, builtin_instruments()["bass"].playable)


def _ways(moment: Moment) -> Voicings:
    return Voicings.of(moment, {chord: [bass_notes(chord)] for chord in _chord_costs(moment)})


def _way_costs(ways: Voicings) -> Ints:
    own = np.array(list(_chord_costs(ways.moment).values()))[ways.chord]
    doubled = _DOUBLED_THIRD * (ways.count(THIRD) > 1) + _UNRESOLVED * (ways.count(SEVENTH) > 1)
    # Two more voices have to fit under the melody, within an octave of each other.
    gap = min(ways.melody) - ways.midi[:, 0]
    cramped = np.maximum(10 - gap, 0) + np.maximum(gap - 29, 0)
    return np.asarray(own + inversion_costs(ways) + doubled + cramped)


@lru_cache(maxsize=8192)
def _progression(before: Chord, after: Chord, key: Key) -> int:
    """One chord after another. A dominant or a seventh chord is bound to go on as such."""
    rise, leading = (after.root.midi - before.root.midi) % 12, leading_note(before, key)
    degree, old = (before.root.midi - key.tonic.midi) % 12, before.pitches
    if not rise:
        return 1 if before.pitch_classes <= after.pitch_classes else _UNRESOLVED
    cost = int(_ROOT_MOVES[rise])
    spelled = {pitch.letter: pitch.alter for pitch in old.values()}
    altered = (spelled.get(p.letter, p.alter) != p.alter for p in after.pitches.values())
    cost += _FALSE_RELATION * any(altered)
    if leading != NO_NOTE and (after.root.midi - leading) % 12 != 1:
        is_deceptive = rise in (1, 2) and 4 in before.intervals
        is_free = degree == 7 and SEVENTH not in old
        cost += (
            _DECEPTIVE // (1 + is_free) if is_deceptive else _RETREAT if is_free else _UNRESOLVED
        )
    elif degree == 2 and leading == NO_NOTE and rise not in (5, 9):
        cost += _UNRESOLVED if SEVENTH in old and rise != 10 else _DECEPTIVE
    return cost


def _motion_costs(motion: Motion) -> Ints:
    before, after, place = motion.before, motion.after, motion.after.moment.place
    costs = hymn_bass_costs(motion)
    if before.moment.closes:
        return costs
    key = after.moment.key
    table = np.array([[_progression(a, b, key) for b in after.chords] for a in before.chords])
    costs += table[before.chord][:, after.chord]
    if after.moment.accent > before.moment.accent and before.moment.place is not Place.OPENING:
        costs += _HELD_OVER_ACCENT * (motion.root == 0)
    elif after.moment.accent == OFF_BEAT:
        costs += _DECEPTIVE * (motion.root != 0)
    if after.moment.closes:
        is_major = np.array([4 in chord.intervals for chord in before.chords])[before.chord]
        is_perfect = (is_major & (before.member[:, -1] == ROOT))[:, None] & (motion.root == 5)
        is_perfect &= after.root != _SUBDOMINANT
        costs += is_perfect * (_FINAL_CADENCE if place is Place.END else _CADENCE)
        # The melody may have arrived early, and only repeat its note.
        costs += _NO_CADENCE // (1 if motion.melody else 4) * (motion.root == 0)
        # A mode with no leading note closes from the chord a step away.
        is_by_step = np.isin(motion.root, (2, 11)) & (key.mode not in ("major", "minor"))
        costs += (
            _PLAGAL * ((motion.root == 7) | is_by_step) * (after.root == 0) * (place is Place.END)
        )
    # A seventh in the melody has to fall too.
    return np.asarray(
        costs + _UNRESOLVED * (motion.melody > 0) * (before.melody_member == SEVENTH)[:, None]
    )


OUTER_VOICES = Texture(
    _ways,
    (rules.ONE_LEADING_NOTE,),
    (rules.PARALLELS, rules.LEADING_NOTE_RISES, rules.SEVENTH_FALLS),
    _way_costs,
    _motion_costs,
)


def with_hymn_chords(moments: Sequence[Moment], links: Links) -> Sequence[Moment]:
    """The moments, with a chord for each that has none."""
    if all(moment.chord for moment in moments):
        return moments
    chosen = (way.chords[way.chord[0]] for way in lead(OUTER_VOICES, moments, links).ways)
    return [evolve(moment, chord=chord) for moment, chord in zip(moments, chosen, strict=True)]
