"""Computes the viewpoints of pitch for one note, from the notes before it and its own timing."""

from typing import Any, NamedTuple

import numpy as np

from bagana.core.arrays import Ints
from bagana.core.viewpoints import (
    DEGREES,
    INTERVALS,
    LAGS,
    NOTES,
    WIDEST_SEMITONES,
    WIDEST_STEPS,
)
from bagana.jit import inlined, jitable
from bagana.models.gamut import BY_HEIGHT
from bagana.models.recall import (
    SPAN,
    bar_of,
    beat_of,
    common_run,
    doublings,
    metrical_likeness,
    place_of,
    share_level,
    strength_level,
)
from bagana.models.timeline import NONE, Records

LAG_COUNT = len(LAGS)
# No note has this step.
NO_STEP = 10_000
_RECENT = 8
# How much more an earlier moment counts for each length of passage that led up to both.
_BY_NOTES = np.array([0.15, 1.0, 3.0, 7.0, 13.0, 20.0, 28.0, 45.0])
_BY_MOVES = np.array([0.15, 0.8, 2.5, 6.0, 11.0, 17.0, 24.0, 36.0])
_BY_RHYTHM = np.array([0.4, 0.7, 0.9, 1.1, 1.3, 1.5, 1.7, 2.0])


class Melody(NamedTuple):
    """A melody in the making: each note's place in the gamut, and its steps from the one before.

    If `floating`, the tonic's octave is not known, and follows the mean of the notes so far.
    """

    gamut: Records
    moments: Records
    durations: Ints
    notes: Ints
    moves: Ints
    mode: int
    floating: bool


@inlined
def step_of(gamut: Records, notes: Ints, i: int) -> Any:
    return NO_STEP if i < 0 else gamut[notes[i]]["step"]


@inlined
def degree_of(gamut: Records, notes: Ints, i: int) -> Any:
    return DEGREES - 1 if i < 0 else gamut[notes[i]]["degree"]


@inlined
def _note(candidate: Any, tonic: int) -> Any:
    by_height = min(max(candidate["step"] - tonic + 10, 0), 31)
    return by_height if candidate["note"] == BY_HEIGHT else candidate["note"]


@inlined
def interval(start: int, end: int) -> int:
    """The steps from one height to another, as a viewpoint's value."""
    if start == NO_STEP or end == NO_STEP:
        return INTERVALS - 1
    return min(max(end - start, -WIDEST_STEPS), WIDEST_STEPS) + WIDEST_STEPS


@inlined
def _length(ticks: int, pulse: int) -> int:
    level = 0
    for sixteenths_of_beat in (3, 5, 7, 11, 15, 23, 40):
        level += 16 * ticks > sixteenths_of_beat * pulse
    return level


@inlined
def describe_pitch(melody: Melody, i: int, first: int, given: Any, options: Records) -> None:
    """Fill in the context of note i, and `options` for the gamut's candidates from `first` on."""
    now = melody.moments[i]
    given["mode"], given["metre"] = melody.mode, now["metre"]
    given["beat"] = beat_of(now["place"], now["pulse"])
    given["place in bar"] = place_of(now["place"], now["bar"])
    given["bar of tune"] = bar_of(now["number"])
    given["duration"] = _length(now["duration"], now["pulse"])
    given["gap before"] = _length(now["gap"], now["pulse"]) if i else 8
    given["opening"], given["notes heard"] = now["before"][0] < 0, doublings(i // 2, 6)
    _last_notes(melody, i, first, given, options)
    _harmony(melody, i, first, given, options)
    _passages(melody, i, first, given, options)
    for lag in range(LAG_COUNT):
        _lagged(melody, i, lag, first, given, options)


@jitable
def _last_notes(melody: Melody, i: int, first: int, given: Any, options: Records) -> None:
    """The last few notes, and the register."""
    gamut, notes, count = melody.gamut, melody.notes, min(i, SPAN)
    low, high, total, recent = NO_STEP, -NO_STEP, 0, 0
    for j in range(i - count, i):
        step = step_of(gamut, notes, j)
        low, high, total = min(low, step), max(high, step), total + step
        recent += step * (j >= i - _RECENT)
    tonic = 7 * ((2 * total + count) // (14 * count)) if melody.floating and i else 0
    mean = (2 * recent + min(i, _RECENT)) // (2 * min(i, _RECENT)) if i else NO_STEP
    high = high if i else NO_STEP
    given["compass"] = min(high - low, 11)
    before = melody.moments[i]["before"]
    a, b, c = before[0], before[1], before[2]
    last = step_of(gamut, notes, a)
    given["last note"] = NOTES - 1 if a < 0 else _note(gamut[notes[a]], tonic)
    given["note before last"] = NOTES - 1 if b < 0 else _note(gamut[notes[b]], tonic)
    given["last degree"], given["degree before last"] = (
        degree_of(gamut, notes, a),
        degree_of(gamut, notes, b),
    )
    given["third degree back"] = degree_of(gamut, notes, c)
    given["last interval"] = interval(step_of(gamut, notes, b), last)
    given["interval before last"] = interval(step_of(gamut, notes, c), step_of(gamut, notes, b))
    given["third direction back"] = (
        5 if c < 0 or melody.moves[c] == NO_STEP else min(max(melody.moves[c], -2), 2) + 2
    )
    semitone = 0 if a < 0 else gamut[notes[a]]["semitone"]
    for k in range(len(options)):
        option, candidate = options[k], gamut[first + k]
        step = candidate["step"]
        option["note"], option["degree"] = _note(candidate, tonic), candidate["degree"]
        leap = min(max(candidate["semitone"] - semitone, -WIDEST_SEMITONES), WIDEST_SEMITONES)
        option["semitones"] = WIDEST_SEMITONES + (WIDEST_SEMITONES + 1 if a < 0 else leap)
        option["interval"], option["from mean"] = interval(last, step), interval(mean, step)
        option["from highest"], option["from lowest"] = interval(high, step), interval(low, step)


@inlined
def _above(degrees: int, step: int) -> int:
    """A set of degrees, one bit each, counted up from a step instead of the tonic."""
    return (degrees | degrees << 7) >> step % 7 & 127


@jitable
def _harmony(melody: Melody, i: int, first: int, given: Any, options: Records) -> None:
    """The degrees of this bar, this half bar and the last; and the last note on a beat."""
    gamut, notes, now = melody.gamut, melody.notes, melody.moments[i]
    # A bar of three beats is not halved.
    half = now["bar"] if now["bar"] // now["pulse"] % 2 else now["bar"] // 2
    start = now["onset"] - now["place"] % half
    bar, this, last, strong = 0, 0, 0, NONE
    for j in range(i - 1, max(i - 1 - SPAN, -1), -1):
        then, degree = melody.moments[j], 1 << step_of(gamut, notes, j) % 7
        if then["onset"] < start - half:
            break
        if strong < 0 and then["place"] % then["pulse"] == 0:
            strong = j
        bar |= degree * (then["onset"] >= now["onset"] - now["place"])
        this |= degree * (then["onset"] >= start)
        last |= degree * (then["onset"] < start)
    given["this bar"], given["this half bar"], given["last half bar"] = bar, this, last
    given["strong degree"], height = degree_of(gamut, notes, strong), step_of(gamut, notes, strong)
    long = now["long"]
    given["since long note"], given["long degree"] = (
        min(i - 1 - long, 12),
        degree_of(gamut, notes, long),
    )
    opening = step_of(gamut, notes, long + 1) if long + 1 < i else NO_STEP
    for k in range(len(options)):
        option, step = options[k], gamut[first + k]["step"]
        option["from strong beat"] = interval(height, step)
        option["from phrase start"] = interval(opening, step)
        option["half bar chord"], option["bar chord"] = _above(this, step), _above(bar, step)


@jitable
def _passages(melody: Melody, i: int, first: int, given: Any, options: Records) -> None:
    """What followed the earlier moments that resemble this one, as they were or moved."""
    gamut, moments, durations, notes, moves = melody[:5]
    now = moments[i]
    # By candidate: times heard, notes since, the longest passage, the longest in place, and times
    # heard after the last note.
    found, votes = np.zeros((5, len(gamut)), np.int64), np.zeros(len(gamut))
    moved, moved_votes = np.zeros(INTERVALS, np.int64), np.zeros(INTERVALS)
    degrees, total, moved_total, followers, longest = np.zeros(DEGREES, np.int64), 0.0, 0.0, 1.0, 0
    for j in range(max(i - SPAN, 0), i):
        note, then = notes[j], moments[j]
        run = common_run(notes, j, i)
        weight = metrical_likeness(now["onset"] - then["onset"], now["bar"], now["pulse"])
        weight *= _BY_RHYTHM[common_run(durations, j + 1, i + 1)]
        degrees[gamut[note]["degree"]] += 1
        found[0, note], found[1, note] = found[0, note] + 1, i - j
        found[2, note], longest = max(found[2, note], run + 1), max(longest, run + 1)
        if then["place"] == now["place"]:
            found[3, note] = max(found[3, note], run + 1)
        found[4, note], followers = found[4, note] + (run > 0), followers + (run > 0)
        votes[note], total = votes[note] + weight * _BY_NOTES[run], total + weight * _BY_NOTES[run]
        if j:
            move, run = interval(0, moves[j]), common_run(moves, j, i)
            moved[move] = max(moved[move], run + 1)
            moved_votes[move] += weight * _BY_MOVES[run]
            moved_total += weight * _BY_MOVES[run]
    given["longest passage"] = longest
    given["votes"], given["moved votes"] = strength_level(total), strength_level(moved_total)
    for k in range(len(options)):
        option, note = options[k], first + k
        option["heard"] = doublings(found[0, note], 7)
        option["recency"] = doublings(found[1, note], 7)
        option["degree heard"] = doublings(degrees[option["degree"]], 7)
        option["passage"], option["passage in place"] = found[2, note], found[3, note]
        option["vote"] = share_level(votes[note], total)
        option["follower"] = share_level(1.0 * found[4, note], followers)
        option["moved passage"] = moved[option["interval"]]
        option["moved vote"] = share_level(moved_votes[option["interval"]], moved_total)


@jitable
def _lagged(melody: Melody, i: int, lag: int, first: int, given: Any, options: Records) -> None:
    """The note so far back, and how well the last notes have followed theirs."""
    gamut, moments, _, notes, moves = melody[:5]
    j = moments[i]["back"][lag]
    if j < 0:
        given["echo"][lag] = given["likeness"][lag] = given["rhythm"][lag] = 0
        for k in range(len(options)):
            options[k]["match"][lag] = 14
        return
    same = parallel = alike = 0
    for count in range(min(i, _RECENT)):
        later = i - 1 - count
        earlier = moments[later]["back"][lag]
        if earlier < 0:
            break
        alike += notes[earlier] == notes[later]
        same += same == count and notes[earlier] == notes[later]
        parallel += parallel == count and moves[earlier] == moves[later]
    given["echo"][lag] = 2 + doublings(same, 3) if same else doublings(parallel, 2)
    given["likeness"][lag] = (alike + 1) // 3
    together = moments[j]["onset"] + moments[i]["lag"][lag] == moments[i]["onset"]
    given["rhythm"][lag] = together * (1 + (moments[j]["duration"] == moments[i]["duration"]))
    height, in_parallel = step_of(gamut, notes, j), step_of(gamut, notes, i - 1) + moves[j]
    for k in range(len(options)):
        step = gamut[first + k]["step"]
        # An altered form of the same step is as little the same note as a distant one.
        apart = 3 if step == height and first + k != notes[j] else min(max(step - height, -3), 3)
        options[k]["match"][lag] = 2 * (apart + 3) + (step == in_parallel)
