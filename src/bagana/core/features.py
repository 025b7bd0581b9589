"""Which tables of weights the model has, and where they start before any tune is seen.

Each line is a table: the viewpoint that it predicts, then those that it is given.
"""

from collections.abc import Mapping

import numpy as np

from bagana.core.arrays import Floats
from bagana.core.model import Memory, Names
from bagana.core.viewpoints import GAPS, LAGS, NOTES, WIDEST_SEMITONES

Priors = Mapping[Names, Floats | None]


def tables(text: str) -> Priors:
    """Read lines such as `interval | last interval, beat`. One with a `*` comes for each lag."""
    lines = [
        line.replace("*", f": {lag}")
        for line in text.strip().splitlines()
        for lag in (LAGS[:-1] if "*" in line else LAGS[:1])
    ]
    names = (line.replace("|", ",").split(",") for line in lines)
    return dict.fromkeys(tuple(name.strip() for name in row) for row in names)


_PITCH_LONG = tables("""
    degree
    degree | mode
    degree | mode, last degree
    degree | mode, last degree, degree before last
    degree | last degree, degree before last, third degree back
    degree | beat, bar of tune
    degree | mode, duration, beat
    degree | this half bar
    degree | last half bar, beat
    note | opening
    note | last note
    note | last note, note before last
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
    half bar chord | beat
    half bar chord | last interval
    bar chord | beat
    from strong beat | last interval, beat
    from strong beat | strong interval, beat
    from strong beat | strong interval, strong degree, beat
    interval | since long note, duration
""")
_PITCH_SHORT = tables("""
    from highest | notes heard
    heard | notes heard
    degree heard | notes heard
    follower
    best vote
    best vote | votes
    match: beat | last interval, beat
    from lowest | notes heard
    from mean
    vote | notes heard
    passage | votes
    match: 4 bars | likeness: 4 bars
    match: 8 bars | likeness: 8 bars
    passage in place | longest passage
    vote
    vote | votes
    moved vote
    moved vote | moved votes
    match* | echo*, rhythm*
""")
_PITCH_BOTH = tables("""
    vote | bar of tune, beat
    recency | beat, duration
    match: 2 bars | bar of tune, echo: 2 bars
    match: 4 bars | bar of tune, echo: 4 bars
""")

# Tables that learn so many times as fast: they hold a lot, or a tune has few notes to teach them.
QUICKENED = {
    ("note", "mode", "last note"): 8,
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


def _pitch_priors() -> dict[Names, Floats]:
    """What holds of nearly any melody: small intervals, notes of the scale, a middle register."""
    leaps = abs(np.arange(-WIDEST_SEMITONES, WIDEST_SEMITONES + 1))
    by_leap = np.append(-0.3 * np.maximum(leaps - 2, 0) - 3.0 * (leaps == WIDEST_SEMITONES), 0)
    opening = np.zeros((2, NOTES))
    opening[1, :32] = -0.3 * abs(np.arange(32) - 14)
    return {
        ("semitones",): by_leap,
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
_MOVED: Priors = {("moved vote",): np.array([0, 0, 0, 0.1, 0.2, 0.35, 0.5, 0.7, 1])}


def pitch_features(memory: Memory, pitched: bool) -> Priors:
    short = {**_PITCH_SHORT, **_RECALL, **_MOVED}
    if pitched:
        long, both = {**_PITCH_LONG, **_pitch_priors()}, _PITCH_BOTH
        short |= _pitch_priors()
    else:
        long, both = dict(_SYMBOLS_LONG), {}
        short = {n: prior for n, prior in short.items() if "vote" in n[0] or "passage" in n[0]}
    return {"long": long, "short": short, "both": {**long, **short, **both}}[memory]


def rhythm_features(memory: Memory) -> Priors:
    long, short = {**_RHYTHM_LONG, **_rhythm_priors()}, {**_RHYTHM_SHORT, **_RECALL}
    if memory == "short":
        return {**short, **_rhythm_priors()}
    return long if memory == "long" else {**long, **short, **_RHYTHM_BOTH}
