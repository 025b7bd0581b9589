"""The composer's tables: those used for prediction, plus ones that see the form and the plan."""

import numpy as np

from bagana.models.melody.features import (
    STEPS,
    Priors,
    by_steps,
    pitch_features,
    rhythm_features,
    tables,
)
from bagana.models.viewpoints.definitions import CLASH, DEGREES, FOREIGN_TONE, GAPS, OUTSIDE

_PITCH = tables("""
    degree | cadence, notes to cadence
    degree | cadence, beats to cadence, beat
    degree | mode, cadence, notes to cadence, length
    degree | bar of part, place in bar
    degree | bar of phrase, length, length after
    degree | fixed degree, notes to fixed, last degree
    degree | this bar, beat
    note | part, bar of part
    note | part, cadence, notes to cadence
    note | moved, guided
    note | guided, notes from start, part
    interval | cadence, notes to cadence, last degree
    interval | length, length before, length after, beat
    interval | bar of part, place in bar, last degree
    interval | uses, last interval
    interval | stride
    interval | stride, last interval
    interval | standing
    half bar chord | stride
    half bar chord | beat
    from strong beat | strong interval, strong degree, beat
    match* | likeness*, beat
    moved passage
    recency
    from highest | guided, part, quarter of tune
    from lowest | guided, part, quarter of tune
    from highest | guided, compass
    from lowest | guided, compass
    from mean | guided, part, notes from start
    heard | guided, quarter of tune
    degree heard | guided, quarter of tune
    vote | uses, since tie
    vote | restating, notes to fixed
    moved vote | uses, since tie
    passage in place | restating, since tie
    match: source | restating, echo: source, rhythm: source
    match: source | restating, likeness: source, beat
    match: source | restating, notes to fixed, since tie
    match: 4 bars | since tie, notes to fixed
    match: 2 bars | since tie, notes to fixed
    to next fixed | notes to fixed
    to next fixed | notes to fixed, length, beat
    to next fixed | notes to fixed, fixed degree
    to next fixed | notes to fixed, last interval
    join | join side
    join | join side, length, beat
    from outline
    from outline | stride
    from centre
    from centre | part, bar of part
    from centre | cadence, notes to cadence
    from top
    from top | quarter of tune
    from bottom
    from final | notes to cadence
    in template
    degree | chromatic
    degree | chromatic, mode, last degree
    from top | width
    from bottom | width
    from highest | width, compass
    from lowest | width, compass
    semitones | uses
    semitones | since tie
    semitones | notes to fixed
    from part centre
    from part centre | bar of part
    unmet | drawn share
    unmet | beat
    unmet | peak
    unmet | trough
    from top | peak
    from bottom | trough
    degree | last degree, degree before last, place in bar
    degree | last degree, degree before last, third degree back, beat
    degree | last degree, degree before last, longest passage
    degree | strong degree, last degree, beat
    degree | strong degree, strong interval, beat
    interval | last interval, interval before last, duration, gap before
    interval | last interval, interval before last, last degree
    interval | last interval, interval before last, votes
    interval | last interval, interval before last, third interval back
    interval | last interval, interval before last, third interval back, beat
    in template | beat
    in template | last degree
    from final | notes to cadence, final degree
    from final | beats to cadence, beat
    degree | mode, final degree, notes to cadence
    half bar chord | closes
    bar chord | closes
    on triad | triadic
    on triad | triadic, closes
    on triad | closes, duration
    interval | leaping
    interval | leaping, gap before
    interval | widest
    degree | in phrase, mode
    degree | in phrase, phrase, mode
    note | in phrase, phrase
    interval | in phrase, length
    interval | in phrase, last degree
    interval | slurred, last direction
    in chord | beat, length
    in chord | cadence, notes to cadence
    in chord | last interval, beat
    move in chord | beat
    move in chord | last in chord, beat
    move in chord | last in chord, length, closes
""")
_FOR_SYMBOLS = ("note", "to next fixed", "join", "from outline", "from final", "match: source")
_RHYTHM = tables("""
    reach
    reach | beats to end, beat
    gap | beat
    gap | copied, metre, beat
    landing beat | copied, beat
    ratio | copied
    gap | metre, place in bar, bars to end
    gap | beats to end, beat, part
    landing beat | beats to end, beat, last gap
    match: source | restating, echo: source
    match: source | restating, beat, bars to end
    vocabulary heard
    vocabulary heard | quarter of tune
    in vocabulary | beat
    in vocabulary | copied
    in vocabulary | last gap
""")
REST_FEATURES: Priors = {
    **tables("""
        rest | next gap
        rest | next gap, rested
        rest | next gap, metre, place in bar
        rest | next gap, bar of tune
        rest | next gap, beats to end
        rest | next gap, rests planned
        rest | rests planned
    """),
    # No rest is the usual thing, and none is as long as its gap.
    ("rest",): np.array([*[-4.0] * len(GAPS), 1, -20]),
}


def plan_priors(pitched: bool) -> Priors:
    """How a plan is followed before any tune has shown how. With a blank plan each is 0."""
    leap = -np.maximum(abs(STEPS) - 1, 0)
    varied = np.zeros((3, 6, 3, 15))
    varied[1, :, 1:, 6:8] = 1.0
    plain = np.zeros((4, DEGREES))
    plain[1, 7:-1] = -5.0  # A plain tune has no accidentals.
    in_key: Priors = {("degree", "chromatic"): plain}
    return {
        **(in_key if pitched else {}),
        ("to next fixed", "notes to fixed"): by_steps(np.outer((0.45, 0.2, 0.1, 0.05, 0), leap)),
        ("join", "join side"): by_steps(np.outer((0, 0.3, 0.3), leap)),
        ("from outline",): by_steps(0.25 * leap),
        ("from centre",): by_steps(-0.02 * STEPS**2),
        ("from top",): by_steps(-4.0 * (STEPS > 0)),
        ("from bottom",): by_steps(-4.0 * (STEPS < 0)),
        ("from final", "notes to cadence"): by_steps(np.outer((5, 0, 0, 0, 0, 0), STEPS == 0)),
        ("in template",): np.array([0, -4.0, 0, 0, 0, 0]),
        ("match: source", "restating", "echo: source", "rhythm: source"): varied,
    }


def chord_priors() -> Priors:
    """How chords are followed before any tune has shown how: most closely on the beats."""
    weights = np.zeros((5, CLASH + 1))
    weights[:, OUTSIDE] = weights[:, CLASH] = -3, -2, -0.7, -0.5, -0.5
    weights[:, CLASH] -= 5
    weights[:, FOREIGN_TONE] = 2
    return {("in chord", "beat"): weights}


def slur_priors() -> Priors:
    """A syllable is held on to another note, and most easily to the next one."""
    moves = -0.3 * np.maximum(abs(STEPS) - 1, 0) - 8 * (STEPS == 0)
    return {("interval", "slurred"): by_steps(np.outer((0, 0, 1), moves))}


def planned_pitch_features(pitched: bool) -> Priors:
    own = {names: None for names in _PITCH if pitched or names[0] in _FOR_SYMBOLS}
    unmet: Priors = {("unmet",): np.array([0, -4.0, 0, 0, 0, 0])}
    return {
        **pitch_features("both", pitched),
        **own,
        **plan_priors(pitched),
        **chord_priors(),
        **(slur_priors() if pitched else {}),
        **unmet,
    }


def rhythm_priors() -> Priors:
    """The rhythm's tables that need no pitches, and a weight for filling a part exactly."""
    known = {
        names: prior
        for names, prior in rhythm_features("both").items()
        if not {"last degree", "last interval"} & set(names)
    }
    return {**known, **_RHYTHM, ("reach",): np.array([0, 0.5, -10, 0])}


def planned_rhythm_features() -> Priors:
    return {**rhythm_priors(), ("in vocabulary",): np.array([0, -4.0, *[0] * 7])}
