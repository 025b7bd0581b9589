"""Places onsets on a grid of ticks, either drawn from the model or replayed from a real tune."""

from typing import Any, NamedTuple

import numpy as np

from bagana.core.arrays import Floats, Ints
from bagana.models.melody.loglinear import Bytes, Weights, draw_index, fill_chances
from bagana.models.song.guide import WordGuide, guided_gap
from bagana.models.viewpoints.rhythm import GAP_TICKS, NO_GAP, OTHER_GAP, Onsets, describe_gap
from bagana.models.viewpoints.timeline import NONE, Records
from bagana.runtime.jit import inlined, jitable, kernel

# Never draw a gap or rest whose probability is under this share of the likeliest one's. A rarer
# gap is safe to draw if a vocabulary says which are wanted.
_TAIL, _TAIL_IN_VOCABULARY = 0.01, 0.002
# The viewpoint `reach`: a gap ends on an open tick, on the next fixed onset, or on a barred tick.
_OPEN_TICK, _FIXED_ONSET, _BARRED = range(3)

# The states of a tick. A value of 0 or more is an onset with a rest of that many ticks after it.
OPEN, NO_ONSET, ONSET = -3, -2, -1


class RhythmGrid(NamedTuple):
    """The time to fill: its stretches, and the stretch and state of each tick up to the end."""

    stretches: Records
    stretch_at: Ints
    states: Ints


class RhythmBuffer(NamedTuple):
    """Buffers for two choices at each onset: the gap to the next, then the rest that ends it."""

    onsets: Onsets
    given: Records
    options: Any
    given_bytes: Bytes
    option_bytes: Bytes
    chosen: Ints


@inlined
def _state(grid: RhythmGrid, tick: int, now: int) -> Any:
    """The state of a later tick once all up to `now` are decided. Copies follow their source."""
    stretch = grid.stretches[grid.stretch_at[tick]]
    while grid.states[tick] == OPEN and stretch["copies"] and tick > now:
        tick -= stretch["source"]
        stretch = grid.stretches[grid.stretch_at[tick]]
    return NO_ONSET if tick <= now and grid.states[tick] == OPEN else grid.states[tick]


@jitable
def _reach(grid: RhythmGrid, tick: int, most: int) -> int:
    """The distance in ticks to the next fixed onset, at most `most`."""
    reach = 1
    while reach < most and _state(grid, tick + reach, tick) < ONSET:
        reach += 1
    return reach


@inlined
def is_writable(place: int, gap: int, pulse: int) -> bool:
    """Whether a gap keeps triplets in whole groups."""
    if gap % 3 == 0:
        return place % 3 == 0
    return place % min(gap & -gap, 32) == 0 and place % pulse + gap <= 2 * pulse


@jitable
def _start_note(grid: RhythmGrid, onsets: Onsets, i: int, tick: int, given: Any) -> None:
    """Record that note i starts at this tick, and fill in its viewpoints of the form."""
    stretch, now = grid.stretches[grid.stretch_at[tick]], onsets.moments[i]
    time = stretch["place"] + tick - stretch["start"]
    bars, place = time // stretch["bar"], time % stretch["bar"]
    now["onset"], now["place"], now["number"] = tick, place, stretch["number"] + bars
    now["bar"], now["pulse"], now["metre"] = stretch["bar"], stretch["pulse"], stretch["metre"]
    now["gap"] = tick - onsets.moments[i - 1]["onset"] if i else 0
    for lag, distance in enumerate(stretch["lag"]):
        back = i if 0 < distance <= tick else NONE
        while back >= 0 and onsets.moments[back]["onset"] > tick - distance:
            back -= 1
        now["lag"][lag], now["back"][lag] = distance, back
    left = max(stretch["end"] - tick - 1, 0)
    given["part"], given["restating"] = stretch["part"], stretch["restating"]
    given["copied"] = stretch["copied"]
    given["bars to end"] = min(left // stretch["bar"], 4)
    given["beats to end"] = min(left // stretch["pulse"], 8)


@jitable
def _choose_gap(
    grid: RhythmGrid,
    real: Ints,
    weights: Weights,
    uniform: float,
    buffer: RhythmBuffer,
    i: int,
    guide: WordGuide,
    sung: Ints,
) -> int:
    """Draw or replay the gap from note i to the next, in ticks. `sung` is the guide's state."""
    now, options = buffer.onsets.moments[i], buffer.options[2 * i]
    # The next fixed onset may be a whole part away, so look no further than the longest gap.
    tick, is_choice = now["onset"], False
    reach = _reach(grid, tick, GAP_TICKS[-1] + 1)
    for k, each in enumerate(GAP_TICKS):
        is_open = each < reach and _state(grid, tick + each, tick) == OPEN
        options[k]["reach"] = _OPEN_TICK if is_open else _FIXED_ONSET if each == reach else _BARRED
        is_choice |= is_open
    options[OTHER_GAP]["reach"], gap = _BARRED, len(grid.states)
    if len(real):
        gap = 1
        while tick + gap < len(real) and real[tick + gap] < ONSET:
            gap += 1
    elif len(guide.row_at) and guide.row_at[tick] >= 0:
        odds = _odds(weights, buffer, 2 * i)
        gap = guided_gap(guide, guide.row_at[tick], sung, odds, options, uniform) or gap
    elif is_choice:
        odds = _odds(weights, buffer, 2 * i)
        for k, each in enumerate(GAP_TICKS):
            is_open = options[k]["reach"] == _OPEN_TICK
            odds[k] *= each == reach or (is_open and is_writable(now["place"], each, now["pulse"]))
        # If no listed gap will do, the note lasts until the fixed onset.
        odds[OTHER_GAP] = 1e-300
        k = draw_index(odds, uniform, _TAIL_IN_VOCABULARY if options[0]["in vocabulary"] else _TAIL)
        gap = gap if k == OTHER_GAP else GAP_TICKS[k]
    gap = _reach(grid, tick, gap)
    buffer.chosen[2 * i] = _gap_index(gap) if is_choice and _gap_index(gap) < OTHER_GAP else NONE
    return gap


@jitable
def _choose_rest(
    real: Ints, weights: Weights, uniform: float, buffer: RhythmBuffer, i: int, gap: int
) -> int:
    """Draw or replay the rest that ends the gap after note i, in ticks."""
    options = buffer.options[2 * i + 1]
    for k, each in enumerate(GAP_TICKS):
        options[k]["rest"] = k if each < gap else NO_GAP
    options[OTHER_GAP]["rest"] = OTHER_GAP
    if len(real):
        rest: int = max(real[buffer.onsets.moments[i]["onset"]], 0)
        buffer.chosen[2 * i + 1] = _gap_index(rest) if rest < gap else NONE
        return rest
    odds = _odds(weights, buffer, 2 * i + 1)
    for k, each in enumerate(GAP_TICKS):
        odds[k] *= each < gap and (gap - each) % 6 == 0 and gap % 3 == 0
    k = draw_index(odds, uniform, _TAIL)
    return 0 if k == OTHER_GAP else int(GAP_TICKS[k])


@jitable
def _odds(weights: Weights, buffer: RhythmBuffer, choice: int) -> Floats:
    odds, options = np.zeros(OTHER_GAP + 1), buffer.option_bytes[choice]
    fill_chances(weights, buffer.given_bytes[choice], options, odds)
    return odds


@kernel
def place_onsets(
    grid: RhythmGrid,
    real: Ints,
    gaps: Weights,
    rests: Weights,
    noise: Floats,
    buffer: RhythmBuffer,
    guide: WordGuide,
) -> int:
    """Replay the `real` states, or draw a rhythm if that is empty. Returns the number of notes."""
    onsets, states, sung = buffer.onsets, grid.states, np.full(2, NONE)
    # `rested` has, for each gap: 0 if not yet used, 2 if its last use had a rest, otherwise 1.
    i, tick, rested = 0, 0, np.zeros(NO_GAP, np.int64)
    while tick < len(states) - 1 and 2 * i < len(noise):
        given = buffer.given[2 * i]
        _start_note(grid, onsets, i, tick, given)
        describe_gap(onsets, i, given, buffer.options[2 * i])
        given["quarter of tune"] = 4 * tick // len(states)
        for option in buffer.options[2 * i]:
            option["vocabulary heard"] = 3 * option["in vocabulary"] + min(option["heard"], 2)
        gap = _choose_gap(grid, real, gaps, noise[2 * i], buffer, i, guide, sung)
        index = onsets.gaps[i + 1] = _gap_index(gap)
        given["next gap"], given["rested"] = index, rested[index]
        buffer.given[2 * i + 1] = given
        rest, source = states[tick], onsets.moments[i]["back"][-1]
        is_copy = grid.stretches[grid.stretch_at[tick]]["copies"] and source >= 0
        if rest < 0 and is_copy and onsets.gaps[source + 1] == index:
            rest = states[onsets.moments[source]["onset"]]
        # A singer rests only where a passage of words ends.
        if rest < 0 and sung[0] < 0:
            rest = _choose_rest(real, rests, noise[2 * i + 1], buffer, i, gap)
        states[tick], rested[index] = rest if 0 < rest < gap else 0, 1 + (rest > 0)
        i, tick = i + 1, tick + gap
    return i


@jitable
def _gap_index(ticks: int) -> int:
    for k, gap in enumerate(GAP_TICKS):
        if gap == ticks:
            return k
    return OTHER_GAP
