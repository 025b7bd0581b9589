"""Builds the `PitchPlan`: what the composer knows about each note before it draws any pitch."""

from collections.abc import Collection
from typing import TypeAlias

import numpy as np
from attrs import evolve

from bagana.core.arrays import Ints
from bagana.core.form.bar_form import BarForm, Likeness, cells_per_bar
from bagana.core.form.form import Form
from bagana.core.form.parted_form import PartedForm
from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.music.rhythm import Rhythm
from bagana.core.tunes.character import Character
from bagana.core.tunes.template import Sketch
from bagana.models.viewpoints.aims import AIM, PitchPlan
from bagana.models.viewpoints.definitions import DEGREES, PITCH
from bagana.models.viewpoints.encoded import NO_STEP
from bagana.models.viewpoints.pitch import TRIAD_FITS
from bagana.models.viewpoints.sections import (
    closing_notes,
    closing_uses,
    part_viewpoints,
    section_viewpoints,
)
from bagana.models.viewpoints.timeline import NONE, Records, timeline

# The timeline of a form and a rhythm, and a plan that knows nothing more.
Layout: TypeAlias = tuple[Records, PitchPlan]
RESTATING = {Likeness.EXACT: 1, Likeness.VARIED: 1, Likeness.RHYTHM: 2}
_LOOK_AHEAD = 4
# The outline averages the heights of about this many notes. Fewer would give the melody away.
_OUTLINE_NOTES = 9
_SHARE_EDGES = (1e-9, 0.04, 0.1, 0.2)
_TRIADIC_EDGES = (0.07, 0.15, 0.25, 0.35, 0.45, 0.6, 0.75)
_LEAPING_EDGES = (0.04, 0.08, 0.12, 0.17, 0.23, 0.32)
_DRAWN_EDGES = (0.2, 0.4, 0.6, 0.75, 0.9)


def timeline_as_played(form: Form, rhythm: Rhythm) -> Records:
    """The timeline, with `before` in playing order: a second ending follows the body."""
    moments, played = timeline(rhythm), np.array(form.played)
    earlier = np.unique(played, return_index=True)[1][:, None] - (1, 2, 3)
    moments["before"][np.unique(played)] = np.where(earlier < 0, NONE, played[earlier.clip(0)])
    return moments


def blank_plan(form: Form, rhythm: Rhythm) -> PitchPlan:
    """A plan with only the viewpoints of sections: no repeated notes, parts or melody."""
    given, aims = np.zeros(len(rhythm), PITCH.given.record), np.full(len(rhythm), NO_STEP, AIM)
    aims["ahead"] = aims["join"] = aims["chord"] = NONE
    given["final degree"] = DEGREES - 1
    for name, values in section_viewpoints(form, rhythm).items():
        given[name] = values
    return PitchPlan(given, aims, np.zeros(DEGREES, np.int64), 0, np.zeros((0, 0), np.int64))


def form_plan(form: Form, rhythm: Rhythm) -> Layout:
    """The timeline, and a plan with the viewpoints of sections and parts."""
    moments, plan = timeline_as_played(form, rhythm), blank_plan(form, rhythm)
    for name, values in part_viewpoints(form, moments).items():
        plan.given[name] = values
    free = np.array([free for free, _ in form.sources])
    is_repeat = free <= np.maximum.accumulate(np.append(NONE, free[:-1]))
    plan.given["repeating"] = 2 * is_repeat + np.append(False, is_repeat[:-1])
    return moments, plan


def timeline_and_plan(
    form: Form, rhythm: Rhythm, bar_form: BarForm, pinned: Collection[int] = ()
) -> Layout:
    """The timeline and the plan for a form. `pinned` are the free notes that are given."""
    moments, plan = form_plan(form, rhythm)
    given, (free, shift) = plan.given, np.array(form.sources).T
    given["uses"] = np.minimum(np.bincount(free)[free], 3) - 1
    given["drawn share"] = np.digitize((free + 1) / form.free_count, _DRAWN_EDGES)
    widest = np.zeros(form.free_count, np.int64)
    order = np.argsort(abs(shift), kind="stable")
    widest[free[order]] = shift[order]
    given["moved"] = np.digitize(widest[free], (-4, -1, 0, 1, 2, 5))
    given["restating"] = _find_sources(moments, rhythm, bar_form)
    # Free notes are drawn in order, and pinned ones are known from the start.
    turn = np.where(np.isin(free, list(pinned)), NONE, free)
    _find_fixed_notes(plan, turn)
    _find_joins(plan, form, turn.tolist(), shift.tolist())
    return moments, plan


def _find_sources(moments: Records, rhythm: Rhythm, bar_form: BarForm) -> Ints:
    """Set the lag `source` in `moments`, and return the viewpoint `restating` of each note."""
    size, links = cells_per_bar(bar_form.metre), bar_form.links
    rows = [(link.back, RESTATING[link.likeness]) if link else (0, 0) for link in [*links, None]]
    bar = int(moments["bar"][0])
    places = moments["place"] * bar // moments["bar"]
    times = (np.array(bar_numbers(bars_of(rhythm))) - 1) * bar + places
    back, restating = np.array(rows)[(times * size // bar).clip(-1, len(links))].T
    times = np.maximum.accumulate(times)
    then = times - back * bar // size
    source = np.where(back > 0, times.searchsorted(then, "right") - 1, NONE)
    source = np.minimum(source, np.arange(len(source)) - 1)
    moments["back"][:, -1] = source
    moments["lag"][:, -1] = moments["onset"] - moments["onset"][source] - (then - times[source])
    found: Ints = restating * (source >= 0)
    return found


def _find_fixed_notes(plan: PitchPlan, turn: Ints) -> None:
    """Find each note's next fixed note, and count the notes since the last repeated one.

    `turn` is the order of drawing, so a later note with an earlier turn is already fixed.
    """
    note = np.arange(len(turn))
    plan.given["notes to fixed"] = _LOOK_AHEAD
    for distance in range(_LOOK_AHEAD, 0, -1):
        is_near = np.flatnonzero(turn[distance:] < turn[:-distance])
        plan.aims["ahead"][is_near] = is_near + distance
        plan.given["notes to fixed"][is_near] = distance - 1
    is_tied = (turn <= np.maximum.accumulate(np.append(NONE, turn[:-1]))) & (turn >= 0)
    last_tie = np.maximum.accumulate(np.where(is_tied, note, -_LOOK_AHEAD))
    plan.given["since tie"] = (note - last_tie - 1).clip(0, 3)


def _find_joins(plan: PitchPlan, form: Form, turn: list[int], shift: list[int]) -> None:
    """Find notes that get an extra neighbour, at a repeat of them or across a repeat sign."""
    firsts = {free: note for note, free in reversed(list(enumerate(turn)))}
    # Skip the pairs that also meet at a note's first use: (free note, free note, relative shift).
    known = {(turn[i - 1], turn[i], shift[i - 1]) for i in firsts.values() if i}
    known |= {(turn[i], turn[i + 1], -shift[i + 1]) for i in firsts.values() if i + 1 < len(turn)}
    for one, other in form.expansion(1):
        if (
            turn[one] != turn[other]
            and (turn[one], turn[other], shift[one] - shift[other]) not in known
        ):
            own, fixed = (one, other) if turn[one] > turn[other] else (other, one)
            aim = plan.aims[firsts[turn[own]]]
            aim["join"], aim["moved"] = fixed, shift[own]
            plan.given["join side"][firsts[turn[own]]] = 1 + (own == one)


def _triadic(moments: Records, steps: Ints) -> int:
    """Grades the share of half bars that keep to one triad, among those with several notes."""
    bar, place = moments["bar"], moments["place"]
    starts = moments["onset"] - place % np.where(bar // moments["pulse"] % 2, bar, bar // 2)
    firsts = np.flatnonzero(np.diff(starts, prepend=starts[0] - 1))
    fits = TRIAD_FITS[np.bitwise_or.reduceat(1 << steps % 7, firsts)]
    fits = fits[np.diff(firsts, append=len(steps)) > 1]
    return int(np.digitize((fits <= 2).sum() / max(len(fits), 1), _TRIADIC_EDGES))


def sketch_of(form: Form, bar_form: BarForm, melody: Records, moments: Records) -> Sketch:
    """The sketch of a melody, given as a `CANDIDATE` for each note."""
    steps, counts = melody["step"], np.bincount(melody["degree"], minlength=DEGREES)
    bars = form.bars if isinstance(form, PartedForm) else ()
    moves = abs(np.diff(steps[list(form.played)]))
    return Sketch(
        bar_form,
        round(steps.mean()),
        Character.of(steps, melody["degree"] >= 7),
        scale=sum(1 << degree for degree in np.flatnonzero(counts).tolist()),
        finals=tuple(steps[np.unique(closing_notes(form))].tolist()),
        centres=tuple(round(steps[part.notes].mean()) for part in form.parts),
        shares=tuple((1 + np.digitize(counts / len(steps), _SHARE_EDGES)).tolist()),
        extremes=tuple(bars[at] for at in (steps.argmax(), steps.argmin()) if bars),
        widest=int(moves.max(initial=0)),
        triadic=_triadic(moments, steps),
        leaping=int(np.digitize((moves > 2).sum() / max(len(moves), 1), _LEAPING_EDGES)),
    )


def with_sketch(plan: PitchPlan, form: Form, sketch: Sketch) -> PitchPlan:
    """Add as much of a sketch as is known, and as fits the form."""
    given, aims, centre = plan.given.copy(), plan.aims.copy(), sketch.centre
    if character := sketch.character:
        given["stride"], given["standing"] = 1 + character.stride, 1 + character.standing
        given["chromatic"] = 1 + character.chromatic
        given["width"] = min(max(character.above + character.below - 4, 1), 9)
    for name in ("triadic", "leaping", "widest"):
        if (level := getattr(sketch, name)) is not None:
            given[name] = min(1 + level, PITCH.given.sizes[name] - 1)
    if centre is not None:
        aims["centre"] = centre
    if centre is not None and character:
        aims["top"], aims["bottom"] = centre + character.above, centre - character.below
    if len(sketch.centres) == len(form.parts):
        aims["part centre"] = np.repeat(sketch.centres, [len(part.notes) for part in form.parts])
    if sketch.finals:
        last, finals = closing_notes(form), np.full(len(aims), NO_STEP)
        if len(closes := np.unique(last)) == len(sketch.finals):
            finals[closes] = sketch.finals
        else:
            finals[form.played[-1]] = sketch.finals[-1]
        aims["final"] = finals[last[closing_uses(form)]]
        given["final degree"] = np.where(aims["final"] == NO_STEP, DEGREES - 1, aims["final"] % 7)
    if isinstance(form, PartedForm):
        bars, note = np.array(form.bars), np.arange(len(aims))
        left = bars.searchsorted(bars, "right") - 1 - note
        for name, bar in zip(("peak", "trough"), sketch.extremes, strict=False):
            given[name] = np.select([bars < bar, bars > bar], [1, 5], 4 - left.clip(0, 2))
    shares = np.array(sketch.shares) if sketch.shares else plan.shares
    return plan._replace(
        given=given,
        aims=aims,
        shares=shares,
        scale=sketch.scale,
        widest=NONE if sketch.widest is None else sketch.widest,
    )


def with_outline(plan: PitchPlan, form: Form, sketch: Sketch, melody: Records) -> PitchPlan:
    """Add a melody's sketch, with its outline in place of its mean heights."""
    plan, last = with_sketch(plan, form, evolve(sketch, extremes=())), closing_notes(form)
    first = last.searchsorted(last)
    count = last + 1 - first
    stretch = (
        first + (np.arange(len(last)) - first) * np.maximum(count // _OUTLINE_NOTES, 1) // count
    )
    means = np.bincount(stretch, melody["step"]) / np.maximum(np.bincount(stretch), 1)
    plan.aims["outline"], plan.given["guided"] = np.round(means[stretch]), 1
    plan.aims["centre"] = plan.aims["part centre"] = NO_STEP
    return plan


def moved_into_range(plan: PitchPlan, lowest: int, highest: int) -> PitchPlan:
    """Shift and clip the plan's heights so that they lie between two steps where possible."""
    aims = plan.aims.copy()
    top, bottom = aims["top"][0], aims["bottom"][0]
    if top == NO_STEP:
        return plan
    move = int(np.clip(0, *sorted((lowest - bottom, highest - top))))
    for name in ("outline", "centre", "part centre", "top", "bottom"):
        if aims[name][0] != NO_STEP:
            aims[name] = (aims[name] + move).clip(lowest, highest)
    # A cadence note moves by an octave, so that it keeps its degree.
    final = aims["final"]
    final += (final != NO_STEP) * 7 * ((final < lowest) * 1 - (final > highest))
    return plan._replace(aims=aims)
