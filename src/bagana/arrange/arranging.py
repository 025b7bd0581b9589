"""Adds voices to a tune."""

from fractions import Fraction

from attrs import evolve

from bagana.arrange.dance_bass import dance_bass
from bagana.arrange.duet import duet
from bagana.arrange.moments import Timeline
from bagana.arrange.satb import four_parts, hymn_moments
from bagana.core.errors import InputError
from bagana.core.tunes.arrangement import BASS, DUET, NEEDS_KEY, SATB, Arrangement
from bagana.core.tunes.chords import ChordChange, changes_at
from bagana.core.tunes.transposing import at_sounding_pitch
from bagana.core.tunes.tune import Tune
from bagana.models.harmony.finding import find_chords, home_key, is_hymn
from bagana.models.harmony.model import HarmonyModel

_ARRANGERS = {BASS: dance_bass, DUET: duet, SATB: four_parts}


def arrangement_for(tune: Tune, kind: str, harmony: HarmonyModel | None = None) -> Arrangement:
    """Voices over the tune's chords. With none, chords are found; four parts find their own."""
    tune = at_sounding_pitch(tune)
    if not tune.key:
        raise InputError(NEEDS_KEY, "arrange")
    if not any(change.chord for change in tune.chords):
        bare = evolve(tune, chords=())
        tune = bare if kind == SATB else evolve(tune, chords=_chords(bare, kind, harmony))
    return _ARRANGERS[kind](Timeline(tune, home_key(tune)))


def _chords(tune: Tune, kind: str, harmony: HarmonyModel | None) -> tuple[ChordChange, ...]:
    """A hymn's second part goes by a chord on each beat, as its four parts would."""
    if kind != DUET or not is_hymn(tune):
        return find_chords(tune, harmony)
    spans, moments, _ = hymn_moments(line := Timeline(tune, home_key(tune)))
    timed = (
        (Fraction(s.start, line.quarter), m.chord) for s, m in zip(spans, moments, strict=True)
    )
    return changes_at(timed, tune.form, tune.rhythm)
