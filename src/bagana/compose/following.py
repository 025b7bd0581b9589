"""Costs that hold a draw to its sketch and its chords where the model cannot.

The model sees a note only where it is first written, and takes no heed of its moved repeats.
"""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from bagana.compose.parameters import ComposerParameters
from bagana.core.form.parted_form import PartedForm, retied
from bagana.core.problem.terms import Factor, Problem
from bagana.core.tunes.chords import chords_at_notes
from bagana.core.tunes.template import Template
from bagana.models.melody.plan_features import chord_priors
from bagana.models.viewpoints.aims import PitchPlan
from bagana.models.viewpoints.definitions import OUTSIDE
from bagana.models.viewpoints.encoded import NO_STEP
from bagana.models.viewpoints.recall import beat_of
from bagana.models.viewpoints.sections import closing_notes
from bagana.models.viewpoints.timeline import Records, timeline
from bagana.pieces.specification import Specification

# A wider leap than the sketch's is only discouraged, or few tunes would have one as wide.
_WIDER_LEAP = 0.2
# A line may end on another note than its exemplar's phrase, if that one is hard to reach.
_OTHER_CADENCE = 0.7


def sketch_costs(
    problem: Problem, spec: Specification, plan: PitchPlan, gamut: Records
) -> Iterator[Factor]:
    """1 for a note outside the plan's compass or scale, or for closing on another note."""
    steps, aim = gamut["step"], plan.aims[0]
    if aim["top"] != NO_STEP:
        outside = (steps > aim["top"]) | (steps < aim["bottom"])
        if plan.scale and not spec.template.chords:
            outside |= plan.scale >> gamut["degree"] & 1 == 0
        slots = np.unique(problem.written)
        yield Factor("the sketch", slots[:, None], np.ones(len(slots)), outside[None], 0 * slots)
    if plan.widest >= 0:
        yield evolve(
            problem.prior[0], costs=[_WIDER_LEAP * (abs(steps[:, None] - steps) > plan.widest)]
        )
    if (sketch := spec.template.sketch) and sketch.cadences and not spec.template.chords:
        ends, heights = np.array(sketch.cadences).T
        others, which = (heights[:, None] - steps) % 7 > 0, np.arange(len(ends))
        weights = np.full(len(ends), _OTHER_CADENCE)
        yield Factor("cadences", problem.written[ends, None], weights, others, which)
    lasts = np.unique(closing_notes(spec.template.form))
    if len(lasts := lasts[plan.aims["final"][lasts] != NO_STEP]):
        others = plan.aims["final"][lasts, None] != steps
        which = np.arange(len(lasts))
        yield Factor("finals", problem.written[lasts, None], np.ones(len(lasts)), others, which)


def chord_costs(
    problem: Problem, spec: Specification, plan: PitchPlan, parameters: ComposerParameters
) -> Iterator[tuple[Factor, float]]:
    """The tune's last note is in its chord. A typed repeat also suits the chords that it meets."""
    chords, last = plan.aims["chord"], spec.template.form.played[-1]
    if chords[last] >= 0:
        outside = plan.chord_roles[chords[last]] >= OUTSIDE
        cost = Factor("the last chord", [[problem.written[last]]], [1], [outside], [0])
        yield cost, parameters.fault_bits
    if len(plan.chord_roles) and not spec.template.has_found_repeats:
        _, firsts, free = np.unique(problem.slot_notes[problem.written], True, True)
        later = np.flatnonzero((chords != chords[firsts][free]) & (chords >= 0))
        [weights] = chord_priors().values()
        assert weights is not None
        at = timeline(spec.template.rhythm)[later]
        beats = np.array(list(map(beat_of, at["place"], at["pulse"])), np.int64)[:, None]
        bits = -weights[beats, plan.chord_roles[chords[later]]] / np.log(2)
        which = np.arange(len(later))
        yield Factor("chords", problem.written[later, None], np.ones(len(later)), bits, which), 1.0


def untied_by_chords(template: Template) -> Template:
    """Frees each found repeat whose chord is not its source's, transposed as the notes are."""
    form = template.form
    if not isinstance(form, PartedForm) or not template.chords:
        return template
    ties = [
        ((free, chord and (chord.root.step - shift) % 7), shift)
        for (free, shift), chord in zip(
            form.sources, chords_at_notes(template.chords, form), strict=True
        )
    ]
    return evolve(template, form=retied(form, ties))
