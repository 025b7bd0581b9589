"""Computes the viewpoints of pitch for one note, from the notes before it and its own timing."""

from typing import Any

from bagana.core.viewpoints import (
    LAGS,
    NOTES,
    WIDEST_SEMITONES,
)
from bagana.jit import inlined, jitable
from bagana.models.gamut import BY_HEIGHT
from bagana.models.melody import NO_STEP, Melody, degree_of, interval, step_of
from bagana.models.pitch_recall import RECENT, recall_lag, recall_passages
from bagana.models.recall import (
    SPAN,
    bar_of,
    beat_of,
    doublings,
    place_of,
)
from bagana.models.timeline import NONE, Records

_LAG_COUNT = len(LAGS)


@inlined
def _note(candidate: Any, tonic: int) -> Any:
    by_height = min(max(candidate["step"] - tonic + 10, 0), 31)
    return by_height if candidate["note"] == BY_HEIGHT else candidate["note"]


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
    recall_passages(melody, i, first, given, options)
    for lag in range(_LAG_COUNT):
        recall_lag(melody, i, lag, first, given, options)


@jitable
def _last_notes(melody: Melody, i: int, first: int, given: Any, options: Records) -> None:
    """The last few notes, and the register."""
    gamut, notes, count = melody.gamut, melody.notes, min(i, SPAN)
    low, high, total, recent = NO_STEP, -NO_STEP, 0, 0
    for j in range(i - count, i):
        step = step_of(gamut, notes, j)
        low, high, total = min(low, step), max(high, step), total + step
        recent += step * (j >= i - RECENT)
    tonic = 7 * ((2 * total + count) // (14 * count)) if melody.floating and i else 0
    mean = (2 * recent + min(i, RECENT)) // (2 * min(i, RECENT)) if i else NO_STEP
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
    """The degrees of this bar, this half bar and the last; and the last two notes on a beat."""
    gamut, notes, now = melody.gamut, melody.notes, melody.moments[i]
    # A bar of three beats is not halved.
    half = now["bar"] if now["bar"] // now["pulse"] % 2 else now["bar"] // 2
    start = now["onset"] - now["place"] % half
    bar, this, last, strong, earlier = 0, 0, 0, NONE, NONE
    for j in range(i - 1, max(i - 1 - SPAN, -1), -1):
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
    for k in range(len(options)):
        option, step = options[k], gamut[first + k]["step"]
        option["from strong beat"] = interval(height, step)
        option["half bar chord"], option["bar chord"] = _above(this, step), _above(bar, step)
