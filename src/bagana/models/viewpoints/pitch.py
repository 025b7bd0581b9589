"""Computes the viewpoints of pitch for one note, from the notes before it and its own timing."""

from typing import Any

import numpy as np

from bagana.core.arrays import Ints
from bagana.models.viewpoints import recall
from bagana.models.viewpoints.definitions import DEGREES, INTERVALS, LAGS, NOTES, WIDEST_SEMITONES
from bagana.models.viewpoints.encoded import (
    BY_HEIGHT,
    NO_STEP,
    EncodedMelody,
    degree_of,
    interval,
    step_of,
)
from bagana.models.viewpoints.timeline import NONE, Records
from bagana.runtime.jit import inlined, jitable

_LAG_COUNT = len(LAGS)
_ACCIDENTAL_MEMORY = 10
# The number of notes that count as recent.
_RECENT = 8
# An earlier note's vote is multiplied by these. They are indexed by how far its context matches the
# present one: in notes, in further notes before the first mismatch, in intervals and in durations.
_BY_NOTES = np.array([0.15, 1.0, 3.0, 7.0, 13.0, 20.0, 28.0, 45.0])
_BY_NEAR_NOTES = np.array([0.8, 0.9, 1.1, 1.6, 2.6, 4.5, 8.0, 14.0])
_BY_MOVES = np.array([0.15, 0.8, 2.5, 6.0, 11.0, 17.0, 24.0, 36.0])
_BY_RHYTHM = np.array([0.4, 0.7, 0.9, 1.1, 1.3, 1.5, 1.7, 2.0])


@inlined
def _note(candidate: Any, tonic: int) -> Any:
    by_height = min(max(candidate["step"] - tonic + 10, 0), 31)
    return by_height if candidate["note"] == BY_HEIGHT else candidate["note"]


@inlined
def _length_level(ticks: int, pulse: int) -> int:
    level = 0
    for sixteenths_of_beat in (3, 5, 7, 11, 15, 23, 40):
        level += 16 * ticks > sixteenths_of_beat * pulse
    return level


@inlined
def _mean(total: int, count: int) -> int:
    return (2 * total + count) // (2 * count) if count else NO_STEP


@inlined
def _direction(melody: EncodedMelody, i: int) -> int:
    """The move into note i, from 0 (leap down) to 4 (leap up), or 5 if there is none."""
    move: int = NO_STEP if i < 0 else melody.moves[i]
    return 5 if move == NO_STEP else min(max(move, -2), 2) + 2


@inlined
def describe_pitch(melody: EncodedMelody, i: int, first: int, given: Any, options: Records) -> None:
    """Fill in the context of note i, and `options` for the gamut's candidates from `first` on."""
    now = melody.moments[i]
    given["mode"], given["metre"] = melody.mode, now["metre"]
    given["beat"] = recall.beat_of(now["place"], now["pulse"])
    given["place in bar"] = recall.place_of(now["place"], now["bar"])
    given["bar of tune"] = recall.bar_of(now["number"])
    given["bar count"] = min(max(now["number"], 0), 19)
    given["held"] = (now["duration"] > now["pulse"]) + (now["duration"] >= now["pulse"]) * 1
    given["duration"] = _length_level(now["duration"], now["pulse"])
    given["gap before"] = _length_level(now["gap"], now["pulse"]) if i else 8
    given["opening"], given["notes heard"] = now["before"][0] < 0, recall.log2_level(i // 2, 6)
    given["notes of phrase"], given["close is due"] = min(i - now["phrase"], 12), now["due"]
    # Quarters of a bar in a line of four bars, which starts with any upbeat.
    given["place in line"] = 4 * (now["onset"] - melody.moments[0]["onset"]) // now["bar"] % 16
    _last_notes(melody, i, first, given, options)
    _stride_and_accidentals(melody, i, first, given, options)
    _harmony(melody, i, first, given, options)
    _passages(melody, i, first, given, options)
    for lag in range(_LAG_COUNT):
        _lagged(melody, i, lag, first, given, options)


@jitable
def _last_notes(melody: EncodedMelody, i: int, first: int, given: Any, options: Records) -> None:
    """The viewpoints of the last three notes, and of the register so far."""
    gamut, notes, count = melody.gamut, melody.notes, min(i, recall.SPAN)
    low, high, top, total, recent = NO_STEP, -NO_STEP, -NO_STEP, 0, 0
    for j in range(i - count, i):
        step = step_of(gamut, notes, j)
        low, high, total = min(low, step), max(high, step), total + step
        if j >= i - _RECENT:
            top, recent = max(top, step), recent + step
    tonic = 7 * ((2 * total + count) // (14 * count)) if melody.floating and i else 0
    mean, whole_mean = _mean(recent, min(i, _RECENT)), _mean(total, count)
    high, top = (high, top) if i else (NO_STEP, NO_STEP)
    opening = step_of(gamut, notes, 0 if i else NONE)
    given["compass"] = min(high - low, 11)
    before = melody.moments[i]["before"]
    a, b, c = before[0], before[1], before[2]
    last = step_of(gamut, notes, a)
    given["last note"] = NOTES - 1 if a < 0 else _note(gamut[notes[a]], tonic)
    given["note before last"] = NOTES - 1 if b < 0 else _note(gamut[notes[b]], tonic)
    given["last degree"] = degree_of(gamut, notes, a)
    given["degree before last"] = degree_of(gamut, notes, b)
    given["third degree back"] = degree_of(gamut, notes, c)
    given["last interval"] = interval(step_of(gamut, notes, b), last)
    given["interval before last"] = interval(step_of(gamut, notes, c), step_of(gamut, notes, b))
    given["third interval back"] = interval(0, NO_STEP if c < 0 else melody.moves[c])
    given["last direction"] = _direction(melody, a)
    given["direction before"] = _direction(melody, b)
    given["third direction back"] = _direction(melody, c)
    semitone = 0 if a < 0 else gamut[notes[a]]["semitone"]
    for k in range(len(options)):
        option, candidate = options[k], gamut[first + k]
        step = candidate["step"]
        option["note"], option["degree"] = _note(candidate, tonic), candidate["degree"]
        leap = min(max(candidate["semitone"] - semitone, -WIDEST_SEMITONES), WIDEST_SEMITONES)
        option["semitones"] = WIDEST_SEMITONES + (WIDEST_SEMITONES + 1 if a < 0 else leap)
        option["interval"], option["from mean"] = interval(last, step), interval(mean, step)
        option["from highest"], option["from lowest"] = interval(high, step), interval(low, step)
        option["from whole mean"] = interval(whole_mean, step)
        option["from recent top"] = interval(top, step)
        option["from first"] = interval(opening, step)


@jitable
def _stride_and_accidentals(
    melody: EncodedMelody, i: int, first: int, given: Any, options: Records
) -> None:
    """The viewpoints of the mean interval so far, and of the last accidental on each step."""
    gamut, notes, latest = melody.gamut, melody.notes, np.full(7, NONE)
    steps = moves = accidental = 0
    for j in range(max(i - recall.SPAN, 0), i):
        note = gamut[notes[j]]
        latest[note["step"] % 7] = j
        if melody.moves[j] != NO_STEP:
            steps, moves = steps + min(abs(melody.moves[j]), 4), moves + 1
        if note["degree"] >= 7 and i - j <= _ACCIDENTAL_MEMORY:
            accidental = note["degree"]
    level = 0
    for tenths in (10, 13, 16, 20):
        level += 10 * steps >= tenths * moves
    given["stride so far"], given["recent accidental"] = level if moves > 3 else 5, accidental
    for k in range(len(options)):
        candidate = gamut[first + k]
        j = latest[candidate["step"] % 7]
        differs = degree_of(gamut, notes, j) != candidate["degree"]
        heard = 0 if j < 0 else 1 + differs + 2 * (i - j > _RECENT)
        options[k]["inflection"] = heard + 5 * (candidate["degree"] >= 7)


def _triad_fit(degrees: int) -> int:
    """0 for one degree, 1 for two of a triad, 2 for a triad, and 1 more for each one besides."""
    triads = (0b10101 << root | 0b10101 << root >> 7 for root in range(7))
    outside = min((degrees & ~triad).bit_count() for triad in triads)
    return min(2 + outside, 4) if outside else max(degrees.bit_count() - 1, 0)


TRIAD_FITS = np.array(list(map(_triad_fit, range(128))))


@inlined
def _rotated(degrees: int, step: int) -> int:
    """Rotate a bit set of degrees, so that it counts up from `step` instead of the tonic."""
    return (degrees | degrees << 7) >> step % 7 & 127


@jitable
def _harmony(melody: EncodedMelody, i: int, first: int, given: Any, options: Records) -> None:
    """The viewpoints of the degrees in this bar and half bar, and of the last notes on a beat."""
    gamut, notes, now = melody.gamut, melody.notes, melody.moments[i]
    # A bar of three beats is not halved.
    half = now["bar"] if now["bar"] // now["pulse"] % 2 else now["bar"] // 2
    start = now["onset"] - now["place"] % half
    bar, this, last, strong, earlier = 0, 0, 0, NONE, NONE
    for j in range(i - 1, max(i - 1 - recall.SPAN, -1), -1):
        then, degree = melody.moments[j], 1 << step_of(gamut, notes, j) % 7
        if then["onset"] < start - 2 * half:
            break
        if earlier < 0 and then["place"] % then["pulse"] == 0:
            strong, earlier = (j, NONE) if strong < 0 else (strong, j)
        bar |= degree * (then["onset"] >= now["onset"] - now["place"])
        this |= degree * (then["onset"] >= start)
        last |= degree * (start - half <= then["onset"] < start)
    given["this bar"], given["this half bar"], given["last half bar"] = bar, this, last
    given["strong degree"], height = degree_of(gamut, notes, strong), step_of(gamut, notes, strong)
    given["strong interval"] = interval(step_of(gamut, notes, earlier), height)
    given["since long note"] = min(i - 1 - now["long"], 12)
    waited = now["onset"] - melody.moments[now["long"] + 1]["onset"]
    given["beats since long note"] = min(waited // now["pulse"], 12)
    for k in range(len(options)):
        option, step = options[k], gamut[first + k]["step"]
        option["from strong beat"] = interval(height, step)
        option["half bar chord"], option["bar chord"] = _rotated(this, step), _rotated(bar, step)
        own = 1 << step % 7
        option["on triad"] = 5 * TRIAD_FITS[bar | own] + TRIAD_FITS[this | own]


@inlined
def _further_matches(notes: Ints, earlier: int, now: int, run: int) -> int:
    """Count the recent notes that match further back than the mismatch that ends `run`."""
    count = 0
    for back in range(run + 2, min(earlier, _RECENT) + 1):
        count += notes[earlier - back] == notes[now - back]
    return count


@jitable
def _passages(melody: EncodedMelody, i: int, first: int, given: Any, options: Records) -> None:
    """The viewpoints of what followed similar passages earlier, at pitch or transposed."""
    gamut, moments, durations, notes, moves = melody[:5]
    now = moments[i]
    # The rows of `found`, for each candidate: times heard, notes since then, the longest matching
    # context, the longest at this place in the bar, and times heard after the previous pitch.
    found, votes = np.zeros((5, len(gamut)), np.int64), np.zeros(len(gamut))
    # Cubed, the votes of the few closest moments outweigh those of many distant ones.
    cubes, cubed = np.zeros(len(gamut)), 0.0
    moved, moved_votes = np.zeros(INTERVALS, np.int64), np.zeros(INTERVALS)
    degrees, total, moved_total, followers, longest = np.zeros(DEGREES, np.int64), 0.0, 0.0, 1.0, 0
    for j in range(max(i - recall.SPAN, 0), i):
        note, then = notes[j], moments[j]
        run = recall.common_run(notes, j, i)
        weight = recall.metrical_likeness(now["onset"] - then["onset"], now["bar"], now["pulse"])
        weight *= _BY_RHYTHM[recall.common_run(durations, j + 1, i + 1)]
        degrees[gamut[note]["degree"]] += 1
        found[0, note], found[1, note] = found[0, note] + 1, i - j
        found[2, note], longest = max(found[2, note], run + 1), max(longest, run + 1)
        if then["place"] == now["place"]:
            found[3, note] = max(found[3, note], run + 1)
        found[4, note], followers = found[4, note] + (run > 0), followers + (run > 0)
        vote = weight * _BY_NOTES[run] * _BY_NEAR_NOTES[_further_matches(notes, j, i, run)]
        votes[note], total = votes[note] + vote, total + vote
        cubes[note], cubed = cubes[note] + vote**3, cubed + vote**3
        if j:
            move, run = interval(0, moves[j]), recall.common_run(moves, j, i)
            moved[move] = max(moved[move], run + 1)
            moved_votes[move] += weight * _BY_MOVES[run]
            moved_total += weight * _BY_MOVES[run]
    given["longest passage"] = longest
    given["votes"] = recall.strength_level(total)
    given["moved votes"] = recall.strength_level(moved_total)
    for k in range(len(options)):
        option, note = options[k], first + k
        option["heard"] = recall.log2_level(found[0, note], 7)
        option["recency"] = recall.log2_level(found[1, note], 7)
        option["degree heard"] = recall.log2_level(degrees[option["degree"]], 7)
        option["passage"], option["passage in place"] = found[2, note], found[3, note]
        option["vote"] = recall.share_level(votes[note], total)
        option["best vote"] = recall.share_level(cubes[note], cubed)
        option["follower"] = recall.share_level(1.0 * found[4, note], followers)
        option["moved passage"] = moved[option["interval"]]
        option["moved vote"] = recall.share_level(moved_votes[option["interval"]], moved_total)


@jitable
def _lagged(
    melody: EncodedMelody, i: int, lag: int, first: int, given: Any, options: Records
) -> None:
    """The viewpoints of the note one lag back, and of how well recent notes match at that lag."""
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
    given["echo"][lag] = 2 + recall.log2_level(same, 3) if same else recall.log2_level(parallel, 2)
    given["likeness"][lag] = (alike + 1) // 3
    together = moments[j]["onset"] + moments[i]["lag"][lag] == moments[i]["onset"]
    given["rhythm"][lag] = together * (1 + (moments[j]["duration"] == moments[i]["duration"]))
    height, in_parallel = step_of(gamut, notes, j), step_of(gamut, notes, i - 1) + moves[j]
    for k in range(len(options)):
        step = gamut[first + k]["step"]
        # The same step with another accidental counts as a distant note.
        apart = 3 if step == height and first + k != notes[j] else min(max(step - height, -3), 3)
        options[k]["match"][lag] = 2 * (apart + 3) + (step == in_parallel)
