"""The model's tables of weights, and their initial values before training.

Each line is a table: the viewpoint that it predicts, then those that it is conditioned on.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bagana.core.arrays import Floats
from bagana.models.melody.model import Memory, Names, Tables, table_of
from bagana.models.viewpoints.definitions import (
    GAPS,
    LAGS,
    NOTES,
    WIDEST_SEMITONES,
    WIDEST_STEPS,
    Attribute,
)

Priors = Mapping[Names, Floats | None]
STEPS = np.arange(-WIDEST_STEPS, WIDEST_STEPS + 1)


def tables(text: str) -> Priors:
    """Parse lines such as `interval | last interval, beat`. A `*` repeats a line for each lag."""
    lines = [
        line.replace("*", f": {lag}")
        for line in text.strip().splitlines()
        for lag in (LAGS[:-1] if "*" in line else LAGS[:1])
    ]
    names = (line.replace("|", ",").split(",") for line in lines)
    return dict.fromkeys(tuple(name.strip() for name in row) for row in names)


def prior_tables(attribute: Attribute, priors: Priors) -> Tables:
    """The weights before any training."""
    return tuple(
        table_of(names, np.broadcast_to(prior, attribute.shape(names)))
        for names, prior in priors.items()
        if prior is not None
    )


_PITCH_LONG = tables("""
    degree
    degree | mode
    degree | mode, last degree, degree before last
    degree | last degree, degree before last, third degree back
    degree | beat, bar of tune
    degree | mode, duration, beat
    degree | this half bar
    degree | last half bar, beat
    note | opening
    note | last note
    note | last note, place in bar, bar of tune
    semitones
    semitones | last interval
    semitones | mode, last degree
    interval | last interval, interval before last
    interval | last interval, interval before last, third direction back
    interval | last interval, last degree, beat
    interval | last interval, duration, gap before
    interval | last interval, duration, gap before, beat
    interval | last interval, interval before last, beat
    interval | beat, duration, gap before
    interval | metre, place in bar, gap before
    interval | place in bar, bar of tune
    interval | last degree, duration, gap before
    from strong beat | beat, duration
    from strong beat | strong degree, beat
    half bar chord | last interval
    bar chord | beat
    from strong beat | last interval, beat
    from strong beat | strong interval, beat
    degree | held, last degree
    interval | beats since long note, last direction
    semitones | last direction, beat
    semitones | last direction, direction before, gap before
    semitones | since long note
""")
_PITCH_SHORT = tables("""
    degree heard | notes heard
    follower
    match: beat | last interval, beat
    from lowest | notes heard
    from mean
    from highest
    from lowest
    from first
    from recent top
    interval | stride so far
    degree | recent accidental
    best vote | bar count
    moved passage | gap before
    passage in place | since long note
    vote | notes heard
    passage in place | longest passage
    vote
    vote | votes
    moved vote
    moved vote | moved votes
    match: half bar | echo: half bar, rhythm: half bar
    match: bar | echo: bar, rhythm: bar
    match: 2 bars | echo: 2 bars, rhythm: 2 bars
    match: 4 bars | echo: 4 bars, rhythm: 4 bars
    match: 8 bars | echo: 8 bars, rhythm: 8 bars
""")
_PITCH_BOTH = tables("""
    vote | bar of tune, beat
    recency | beat, duration
    match: 2 bars | bar of tune, echo: 2 bars
    match: 4 bars | bar of tune, echo: 4 bars
""")
# A listener has to guess where phrases end. The composer knows, and has tables of its own.
_PHRASES_LONG = tables("""
    degree | place in line
    interval | place in line, last direction
    from first | place in line
    from mean | place in line
    semitones | place in line, held
    degree | notes of phrase, beat
    interval | notes of phrase, last degree, beat
""")
_PHRASES_BOTH = tables("""
    match: 2 bars | place in line
    match: 4 bars | place in line
    vote | place in line
""")

# Multipliers of the learning rate, for tables that need large weights or get few examples.
RATE_FACTORS = {
    ("note", "mode", "last note"): 14,
    ("unmet", "peak"): 3,
    ("unmet", "trough"): 3,
    ("reach", "beats to end", "beat"): 4,
    ("degree", "cadence", "notes to cadence"): 2,
    ("interval", "cadence", "notes to cadence", "last degree"): 2,
}
# Fingers and other symbols have no scale and no harmony, and their corpora are small.
_SYMBOLS_LONG = tables("""
    note | opening
    note | mode, last note
    note | last note, note before last
    note | last note, beat
    interval | last interval
""")
_SYMBOLS_SHORT = tables("""
    vote | notes heard
    vote | votes
    best vote
    best vote | votes
    moved vote | moved votes
    passage | votes
    passage in place | longest passage
""")

_RHYTHM_LONG = tables("""
    gap
    gap | metre
    gap | metre, place in bar
    gap | metre, place in bar, last gap
    gap | beat, last gap, gap before last
    gap | last gap, gap before last, third gap back
    gap | metre, place in bar, bar of tune
    gap | last degree, beat
    landing
    landing | place in bar, upbeat, bar of tune
    landing beat | beat
    landing beat | beat, bar of tune
    landing beat | beat, since long note
    landing beat | beat, bars since long note
    landing beat | beat, last interval
    landing beat | last degree, bar of tune
    ratio | beat
    ratio | last interval, last degree
""")
_RHYTHM_SHORT = tables("""
    heard | notes heard
    heard here | notes heard
    passage
    passage in place | longest passage
    vote
    vote | votes
    match* | echo*, same note*
""")
_RHYTHM_BOTH = tables("""
    match: bar | bar of tune, beat
    match: 2 bars | bar of tune, beat
    match: 4 bars | bar of tune, beat
""")


def by_steps(weights: NDArray[Any]) -> Floats:
    """Append a weight of 0, for "no interval", to weights that are indexed like `STEPS`."""
    return np.concatenate((weights, np.zeros((*weights.shape[:-1], 1))), axis=-1)


def _pitch_priors() -> dict[Names, Floats]:
    """What holds of nearly any melody: small intervals, notes of the scale, a middle register."""
    leaps = abs(np.arange(-WIDEST_SEMITONES, WIDEST_SEMITONES + 1))
    by_leap = np.append(-0.3 * np.maximum(leaps - 2, 0) - 3.0 * (leaps == WIDEST_SEMITONES), 0)
    opening = np.zeros((2, NOTES))
    opening[1, :32] = -0.3 * abs(np.arange(32) - 14)
    # A step tends to go on the same way, and a leap to turn back.
    onward = np.zeros((6, len(STEPS)))
    onward[4] = 0.4 * ((STEPS == -1) | (STEPS == -2)) - 0.5 * (STEPS > 2)
    onward[3] = 0.5 * (STEPS == 1)
    onward[0], onward[1] = onward[4, ::-1], onward[3, ::-1]
    return {
        ("semitones",): by_leap,
        ("interval", "last direction"): by_steps(onward),
        ("degree",): np.repeat([0, -2.5, 0], [7, 14, 1]),
        ("note", "opening"): opening,
    }


def _rhythm_priors() -> dict[Names, Floats]:
    """Gaps near an eighth note are likelier, and so are simple places in the bar."""
    by_gap = -0.7 * abs(np.log2(np.array(GAPS) / 24)) - 1.5 * (np.array(GAPS) % 6 > 0)
    # By the beats that a gap passes over, and where in the beat it ends.
    landing = np.array([[0, 0, 0, 0, 0, 0], [0, 0, -1, -2, -1, 0], [0, 0, -1.5, -3, -1.5, 0]])
    return {
        ("gap",): np.append(by_gap, (-8, 0)),
        ("landing",): np.repeat([0, -1.5], [24, 2]),
        ("landing beat",): landing.ravel(),
    }


# What followed before is likely to follow again.
_RECALL: Priors = {("vote",): np.array([0, 0, 0, 0.2, 0.4, 0.7, 1, 1.4, 1.9])}
_MOVED: Priors = {("moved vote",): np.array([0, -0.3, -0.1, 0.1, 0.3, 0.55, 0.8, 1.1, 1.3])}
# A tune keeps to its register, and to the sharps and flats that it has used.
_KEEPING: Priors = {
    ("from whole mean",): by_steps(-0.015 * STEPS**2),
    ("inflection",): np.array([0, 0, -1, 0, -0.5, -0.5, 1, -1, 0.5, -0.5]),
    ("passage in place",): np.array([0, 0, 0.15, 0.3, 0.45, 0.55, 0.6, 0.7, 0.8]),
}


def pitch_features(memory: Memory, pitched: bool) -> Priors:
    if pitched:
        long, both = {**_PITCH_LONG, **_pitch_priors()}, _PITCH_BOTH
        short = {**_PITCH_SHORT, **_RECALL, **_MOVED, **_KEEPING, **_pitch_priors()}
    else:
        long, both = dict(_SYMBOLS_LONG), {}
        short = {**_SYMBOLS_SHORT, **_RECALL, **_MOVED}
    return {"long": long, "short": short, "both": {**long, **short, **both}}[memory]


def listener_pitch_features(memory: Memory, pitched: bool) -> Priors:
    phrases = {"long": _PHRASES_LONG, "short": {}, "both": {**_PHRASES_LONG, **_PHRASES_BOTH}}
    return {**pitch_features(memory, pitched), **(phrases[memory] if pitched else {})}


def rhythm_features(memory: Memory) -> Priors:
    long, short = {**_RHYTHM_LONG, **_rhythm_priors()}, {**_RHYTHM_SHORT, **_RECALL}
    if memory == "short":
        return {**short, **_rhythm_priors()}
    return long if memory == "long" else {**long, **short, **_RHYTHM_BOTH}
