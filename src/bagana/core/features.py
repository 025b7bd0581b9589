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
    degree | duration, bar of tune
    degree | mode, duration, beat
    degree | strong degree, beat
    degree | this half bar
    degree | last half bar, beat
    note | opening
    note | last note
    note | last note, note before last
    note | notes heard, mode
    note | last note, place in bar, bar of tune
    semitones
    semitones | last interval
    semitones | mode, last degree
    interval | last interval, interval before last
    interval | last interval, interval before last, third direction back
    interval | last interval, last degree, beat
    interval | last interval, duration, gap before
    interval | last interval, interval before last, beat
    interval | beat, duration, gap before
    interval | metre, place in bar, gap before
    interval | place in bar, bar of tune
    interval | last degree, duration, gap before
    interval | last degree, bar of tune, duration
    from strong beat | beat, duration
    from strong beat | strong degree, beat
    half bar chord | beat
    bar chord | beat
    interval | since long note, duration
    degree | long degree, duration
    from phrase start | duration
""")
_PITCH_SHORT = tables("""
    from highest | compass
    from lowest | compass
    from highest | notes heard
    from mean | gap before
    heard | notes heard
    degree heard | notes heard
    recency
    follower
    passage | longest passage
    passage in place | longest passage
    moved passage
    vote
    vote | votes
    moved vote
    moved vote | moved votes
    match* | echo*, rhythm*
    match* | likeness*, beat
""")
_PITCH_BOTH = tables("""
    vote | bar of tune, beat
    recency | beat, duration
    match: 2 bars | bar of tune, echo: 2 bars
    match: 4 bars | bar of tune, echo: 4 bars
    match: bar | bar of tune, echo: bar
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


def pitch_priors(pitched: bool) -> dict[Names, Floats]:
    """What holds of nearly any melody: small intervals, notes of the scale, a middle register."""
    leaps = abs(np.arange(-WIDEST_SEMITONES, WIDEST_SEMITONES + 1))
    by_leap = np.append(-0.3 * np.maximum(leaps - 2, 0) - 3.0 * (leaps == WIDEST_SEMITONES), 0)
    opening = np.zeros((2, NOTES))
    opening[1, :32] = -0.3 * abs(np.arange(32) - 14)
    priors = {
        ("semitones",): by_leap,
        ("degree",): np.repeat([0, -2.5, 0], [7, 14, 1]),
        ("note", "opening"): opening,
    }
    return priors if pitched else {}


def rhythm_priors() -> dict[Names, Floats]:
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
    long, short = {**_PITCH_LONG, **pitch_priors(pitched)}, {**_PITCH_SHORT, **_RECALL, **_MOVED}
    if memory == "short":
        return {**short, **pitch_priors(pitched)}
    return long if memory == "long" else {**long, **short, **_PITCH_BOTH}


def rhythm_features(memory: Memory) -> Priors:
    long, short = {**_RHYTHM_LONG, **rhythm_priors()}, {**_RHYTHM_SHORT, **_RECALL}
    if memory == "short":
        return {**short, **rhythm_priors()}
    return long if memory == "long" else {**long, **short, **_RHYTHM_BOTH}
