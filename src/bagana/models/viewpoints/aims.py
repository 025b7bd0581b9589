"""The pitch viewpoints that look ahead, and the kernel that computes all those of a note."""

from typing import Any, NamedTuple

import numpy as np

from bagana.core.arrays import Ints
from bagana.models.viewpoints.definitions import INTERVALS, NO_CHORD, OUTSIDE
from bagana.models.viewpoints.encoded import EncodedMelody, degree_of, interval, step_of
from bagana.models.viewpoints.pitch import describe_pitch
from bagana.models.viewpoints.timeline import Records
from bagana.runtime.jit import inlined, jitable, kernel

# What a note aims at. `ahead` is the next note that is already fixed when this one is drawn.
# `join` is another fixed note, played next to this one or to a repeat of it that is transposed by
# `moved` steps. The others are heights from the sketch or the template's melody: `centre` is the
# tune's mean, and `part centre` its part's. An unknown height is `NO_STEP`. `chord` is a row of the
# plan's `chord_roles`.
_HEIGHTS = ("outline", "top", "bottom", "final", "centre", "part centre")
AIM = np.dtype([(name, np.int64) for name in ("ahead", "join", "moved", "chord", *_HEIGHTS)])
# The viewpoint `unmet`: what the plan has and the tune so far lacks.
_UNKNOWN, _OUTSIDE_SCALE, _MET, _NEW_DEGREE, _NEW_TOP, _NEW_BOTTOM = range(6)


class PitchPlan(NamedTuple):
    """For each note, the context viewpoints that are known in advance, and an `AIM`.

    `shares` grades how often each degree is to be used, and `scale` has a bit for each that is.
    Both are 0 if unknown. `chord_roles` has the viewpoint `in chord`, by chord and candidate.
    `widest` is the steps of the widest leap, or -1 if that is unknown.
    """

    given: Records
    aims: Records
    shares: Ints
    scale: int
    chord_roles: Ints
    widest: int = -1


@inlined
def _unmet(plan: PitchPlan, aim: Any, step: int, option: Any) -> int:
    if not plan.scale:
        return _UNKNOWN
    if not plan.scale >> option["degree"] & 1:
        return _OUTSIDE_SCALE
    if not option["heard"] and step in (aim["top"], aim["bottom"]):
        return _NEW_TOP if step == aim["top"] else _NEW_BOTTOM
    return _MET if option["degree heard"] else _NEW_DEGREE


@inlined
def _role(plan: PitchPlan, note: int, candidate: int) -> Any:
    chord = plan.aims[note]["chord"]
    return plan.chord_roles[chord, candidate] if chord >= 0 and note >= 0 else NO_CHORD


@jitable
def describe_aims(
    melody: EncodedMelody, plan: PitchPlan, i: int, given: Any, options: Records
) -> None:
    """Add the look-ahead viewpoints of note i for the whole gamut, after `describe_pitch`."""
    aim, gamut, notes = plan.aims[i], melody.gamut, melody.notes
    ahead, join = step_of(gamut, notes, aim["ahead"]), step_of(gamut, notes, aim["join"])
    given["fixed degree"] = degree_of(gamut, notes, aim["ahead"])
    last = melody.moments[i]["before"][0]
    given["last in chord"], last_step = _role(plan, last, notes[last]), step_of(gamut, notes, last)
    for k in range(len(options)):
        option, step = options[k], gamut[k]["step"]
        option["to next fixed"] = interval(step, ahead)
        option["join"] = interval(step + aim["moved"], join) if aim["join"] >= 0 else INTERVALS - 1
        option["from outline"] = interval(aim["outline"], step)
        option["from centre"] = interval(aim["centre"], step)
        option["from part centre"] = interval(aim["part centre"], step)
        option["from top"] = interval(aim["top"], step)
        option["from bottom"] = interval(aim["bottom"], step)
        option["from final"] = interval(aim["final"], step)
        option["in template"] = plan.shares[option["degree"]]
        option["unmet"] = _unmet(plan, aim, step, option)
        role = option["in chord"] = _role(plan, i, k)
        move = 1 + 4 * (role >= OUTSIDE) + min(abs(step - last_step), 3)
        option["move in chord"] = 0 if role == NO_CHORD else move


@kernel
def describe_notes(
    melody: EncodedMelody, plan: PitchPlan, notes: Ints, firsts: Ints, given: Records, options: Any
) -> None:
    """Fill in a row of viewpoints for each of `notes`. For prediction, the plan is empty."""
    for row, i in enumerate(notes):
        describe_pitch(melody, i, firsts[row], given[row], options[row])
        if len(plan.aims):
            describe_aims(melody, plan, i, given[row], options[row])
