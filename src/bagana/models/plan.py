"""A plan: all that the composer knows of each note before it draws the first pitch."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from bagana.core.arrays import Ints
from bagana.core.music.bar_form import BarForm, Likeness, cells_per_bar
from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.music.form import Form
from bagana.core.music.rhythm import Rhythm
from bagana.core.music.template import Sketch
from bagana.core.viewpoints import DEGREES, INTERVALS, PITCH
from bagana.jit import jitable
from bagana.models.pitch_viewpoints import NO_STEP, Melody, degree_of, interval, step_of
from bagana.models.sections import closing_notes, in_parts, in_sections
from bagana.models.timeline import NONE, Records, timeline

# `ahead` is the next note that is already fixed when this one is drawn. `join` is another fixed
# note that is heard beside this one or a repeat of it, which is `moved` so many steps. `outline`,
# `top`, `bottom` and `final` are heights taken from the template's melody, or `NO_STEP`.
# With no melody, a sketch may give the whole tune's mean height, its `centre`.
AIM = np.dtype(
    [
        (name, np.int64)
        for name in ("ahead", "join", "moved", "outline", "top", "bottom", "final", "centre")
    ]
)
RESTATING = {Likeness.EXACT: 1, Likeness.VARIED: 1, Likeness.RHYTHM: 2}
_SIGHT = 4
# The outline is the mean height of about so many notes: fewer would spell out the melody.
_STRETCH = 9
_STRIDE_EDGES = (0.9, 1.1, 1.3, 1.5, 1.75, 2.0, 2.4)
_STANDING_EDGES = (0.02, 0.08, 0.16, 0.28)
_SHARE_EDGES = (1e-9, 0.04, 0.1, 0.2)


class Plan(NamedTuple):
    """For each note, its context as far as it is known, and an `AIM`.

    `shares` says of each degree how much the template's melody uses it: 0 if there is none.
    """

    given: Records
    aims: Records
    shares: Ints


def as_heard(form: Form, rhythm: Rhythm) -> Records:
    """The timeline, with the notes before each one as they are played when it is first heard."""
    moments, played = timeline(rhythm), np.array(form.played)
    earlier = np.unique(played, return_index=True)[1][:, None] - (1, 2, 3)
    moments["before"][np.unique(played)] = np.where(earlier < 0, NONE, played[earlier.clip(0)])
    return moments


def blank_plan(form: Form, rhythm: Rhythm) -> Plan:
    """A plan that knows only the sections: no ties, no parts and no melody."""
    given, aims = np.zeros(len(rhythm), PITCH.given.record), np.full(len(rhythm), NO_STEP, AIM)
    aims["ahead"] = aims["join"] = NONE
    for name, values in in_sections(form, rhythm).items():
        given[name] = values
    return Plan(given, aims, np.zeros(DEGREES, np.int64))


def planned(
    form: Form, rhythm: Rhythm, sketch: Sketch, pinned: Collection[int] = ()
) -> tuple[Records, Plan]:
    """The timeline and the plan of a form in which these free notes are pinned."""
    moments, plan = as_heard(form, rhythm), blank_plan(form, rhythm)
    given, (free, shift) = plan.given, np.array(form.sources).T
    for name, values in in_parts(form, moments, free, shift == 0).items():
        given[name] = values
    given["uses"] = np.minimum(np.bincount(free)[free], 3) - 1
    widest = np.zeros(form.free_count, np.int64)
    order = np.argsort(abs(shift), kind="stable")
    widest[free[order]] = shift[order]
    given["moved"] = np.digitize(widest[free], (-4, -1, 0, 1, 2, 5))
    given["restating"] = _find_sources(moments, rhythm, sketch.bar_form)
    if sketch.centre is not None:
        plan.aims["centre"] = round(sketch.centre * 7 / 12)
    # Free notes are drawn in order, and pinned ones are known from the start.
    turn = np.where(np.isin(free, list(pinned)), NONE, free)
    _look_around(plan, turn)
    _find_joins(plan, form, turn.tolist(), shift.tolist())
    return moments, plan


def _find_sources(moments: Records, rhythm: Rhythm, bar_form: BarForm) -> Ints:
    """Fill in the lag `source`, and say for each note how it restates that."""
    size, links = cells_per_bar(bar_form.metre), bar_form.links
    rows = [(link.back, RESTATING[link.likeness]) if link else (0, 0) for link in [*links, None]]
    bar = int(moments["bar"][0])
    times = (np.array(bar_numbers(bars_of(rhythm))) - 1) * bar + moments["place"]
    back, restating = np.array(rows)[(times * size // bar).clip(-1, len(links))].T
    times = np.maximum.accumulate(times)
    then = times - back * bar // size
    source = np.where(back > 0, times.searchsorted(then, "right") - 1, NONE)
    source = np.minimum(source, np.arange(len(source)) - 1)
    moments["back"][:, -1] = source
    moments["lag"][:, -1] = moments["onset"] - moments["onset"][source] - (then - times[source])
    found: Ints = restating * (source >= 0)
    return found


def _look_around(plan: Plan, turn: Ints) -> None:
    """The fixed notes just ahead, and the tied ones just behind."""
    note = np.arange(len(turn))
    plan.given["notes to fixed"] = _SIGHT
    for distance in range(_SIGHT, 0, -1):
        is_near = np.flatnonzero(turn[distance:] < turn[:-distance])
        plan.aims["ahead"][is_near] = is_near + distance
        plan.given["notes to fixed"][is_near] = distance - 1
    is_tied = (turn <= np.maximum.accumulate(np.append(NONE, turn[:-1]))) & (turn >= 0)
    last_tie = np.maximum.accumulate(np.where(is_tied, note, -_SIGHT))
    plan.given["since tie"] = (note - last_tie - 1).clip(0, 3)


def _find_joins(plan: Plan, form: Form, turn: list[int], shift: list[int]) -> None:
    """For each drawn note, one more neighbour: at a repeat of it, or across a repeat sign."""
    firsts = {free: note for note, free in reversed(list(enumerate(turn)))}
    # A join is known by its two free notes and how far one is moved against the other.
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


def guided(plan: Plan, form: Form, model: Records) -> Plan:
    """The plan with the outline of a melody to follow, which is a `CANDIDATE` for each note."""
    given, aims, steps = plan.given.copy(), plan.aims.copy(), model["step"]
    last = closing_notes(form)
    first = np.append(0, np.unique(last) + 1)[np.unique(last).searchsorted(last)]
    count = last + 1 - first
    stretch = first + (np.arange(len(last)) - first) * np.maximum(count // _STRETCH, 1) // count
    means = np.bincount(stretch, steps) / np.maximum(np.bincount(stretch), 1)
    aims["outline"], aims["final"] = np.round(means[stretch]), steps[last]
    aims["top"], aims["bottom"] = steps.max(), steps.min()
    aims["centre"] = NO_STEP
    moves = np.minimum(abs(np.diff(steps)), 7) if len(steps) > 1 else np.ones(1)
    given["guided"], given["stride"] = 1, 1 + np.digitize(moves.mean(), _STRIDE_EDGES)
    given["standing"] = 1 + np.digitize((moves == 0).mean(), _STANDING_EDGES)
    shares = np.bincount(model["degree"], minlength=DEGREES) / len(model)
    return Plan(given, aims, 1 + np.digitize(shares, _SHARE_EDGES))


@jitable
def describe_aims(melody: Melody, plan: Plan, i: int, given: Any, options: Records) -> None:
    """Fill in what lies ahead of note i, for every candidate of the gamut."""
    aim = plan.aims[i]
    ahead, join = step_of(melody, aim["ahead"]), step_of(melody, aim["join"])
    given["fixed degree"] = degree_of(melody, aim["ahead"])
    for k in range(len(options)):
        option, step = options[k], melody.gamut[k]["step"]
        option["to next fixed"] = interval(step, ahead)
        option["join"] = interval(step + aim["moved"], join) if aim["join"] >= 0 else INTERVALS - 1
        option["from outline"] = interval(aim["outline"], step)
        option["from centre"] = interval(aim["centre"], step)
        option["from top"] = interval(aim["top"], step)
        option["from bottom"] = interval(aim["bottom"], step)
        option["from final"] = interval(aim["final"], step)
        option["in template"] = plan.shares[option["degree"]]
