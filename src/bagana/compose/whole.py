"""The template of a whole new tune, from the large to the small: a plan in bars, then a rhythm."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from attrs import evolve

from bagana.compose.nearest import first_or_nearest
from bagana.compose.opening import Opening
from bagana.compose.parameters import DEFAULT_PARAMETERS, ComposerParameters
from bagana.compose.plan import TunePlan, draw_plan
from bagana.compose.rhythm import timings
from bagana.core.arrays import Ints
from bagana.core.errors import InputError
from bagana.core.form.analysis import form_for
from bagana.core.form.bar_form import Likeness, Link, cells_per_bar
from bagana.core.form.form import Form
from bagana.core.form.parted_form import untied
from bagana.core.music.rhythm import Metre, Rhythm, with_metre
from bagana.core.tunes.character import MODE_COUNT, Character, Characters
from bagana.core.tunes.template import Sketch, Template
from bagana.core.tunes.to_template import without_cramped_shifts
from bagana.core.tunes.tune import Tune
from bagana.models.form.model import pace_of
from bagana.models.melody.model import MelodyModel
from bagana.models.melody.rhythm_grid import draw_onsets, grid_of, with_last_note
from bagana.models.style import Style
from bagana.models.viewpoints.encoded import mode_number
from bagana.models.viewpoints.sections import closing_notes

TITLE = "a new tune"


def draw_template(
    style: Style,
    seed: Sequence[int],
    parameters: ComposerParameters = DEFAULT_PARAMETERS,
    *,
    metre: Metre | str | None = None,
    mode: str | None = None,
    form: str | None = None,
    bars: int | None = None,
    opening: Tune | None = None,
) -> Template:
    """A metre, a key, a tempo, a form and a rhythm, as the style's tunes have them.

    An `opening` gives the metre, the key and the first notes, which are pinned.
    """
    if not style.model or not style.forms:
        raise InputError(
            "This style has not learned whole tunes, so it has no choice of metre, mode, form or "
            "bars. Leave those open, or learn a style from tunes.",
            "style",
        )
    random = np.random.default_rng(seed)
    planner = partial(draw_plan, style.forms, random, parameters, form=form)
    if opening:
        start = Opening.of(opening)
        known = opening.key and opening.key.mode in style.forms.modes
        mode = opening.key.mode if opening.key and known else None
        planner = partial(planner, metre=start.metre, mode=mode, given=start.parts)
        plan = _plan_for(start, planner, bars, parameters.plans_for_opening)
        grid = start.laid_on(with_last_note(grid_of(plan.bar_form)))
        rhythm = start.leading(timings(grid, draw_onsets(grid, style.model, random), start.metre))
    else:
        plan = _closing(planner(metre=metre, mode=mode, bars=bars))
        rhythm = _rhythm_for(plan, style.model, random, parameters.rhythm_draws)
        if isinstance(metre, str):
            rhythm = with_metre(rhythm, Metre.written(metre))
    alphabet = (style.in_mode(plan.key.mode) if plan.key else style).alphabet
    tied = without_cramped_shifts(form_for(plan.bar_form, rhythm), alphabet)
    template = Template(
        TITLE,
        untied(tied, rhythm, _moved_cadences(tied, parameters.cadence_notes)),
        rhythm,
        plan.tempo,
        plan.key,
        sketch=_sketch(plan, style.model, random, parameters),
    )
    return start.pinned_in(template, alphabet) if opening else template


def _rhythm_for(
    plan: TunePlan, model: MelodyModel, random: np.random.Generator, draws: int
) -> Rhythm:
    """The first of a few draws that keeps the plan's pace. One that starts slowly stays slow."""
    grid = with_last_note(grid_of(plan.bar_form))

    def off_pace(states: Ints) -> tuple[float]:
        pace = pace_of(int(np.count_nonzero(states >= 0)), plan.bar_form)
        return (0 if plan.pace is None else max(abs(pace - plan.pace) - 0.5, 0),)

    drawn = (draw_onsets(grid, model, random) for _ in range(draws))
    return timings(grid, first_or_nearest(drawn, off_pace), plan.bar_form.metre)


def _closing(plan: TunePlan) -> TunePlan:
    """Lets each part close: its last cell may copy a part's last cell, but only vary another."""
    form, links = plan.bar_form, list(plan.bar_form.links)
    lasts = {(first - 1) * cells_per_bar(form.metre) - 1 for first in form.first_bars[1:]}
    for last in lasts:
        if (link := links[last]) and (link.shift or last - link.back not in lasts):
            links[last] = Link(link.back, Likeness.VARIED)
    return evolve(plan, bar_form=evolve(form, links=tuple(links)))


def _sketch(
    plan: TunePlan, model: MelodyModel, random: np.random.Generator, parameters: ComposerParameters
) -> Sketch:
    character = _draw_character(model.characters, mode_number(plan.key), random, parameters)
    if not plan.key or plan.register is None:
        return Sketch(plan.bar_form, None, character)
    steps = (plan.register - plan.key.tonic.midi) * 7 / 12
    return Sketch(
        plan.bar_form, round(steps + random.normal(0, parameters.register_spread)), character
    )


def _draw_character(
    counts: Characters, mode: int, random: np.random.Generator, parameters: ComposerParameters
) -> Character | None:
    """Each trait as the corpus has it; None if some trait has no counts."""
    if not counts or not all(map(any, counts[:-1])):
        return None
    in_mode = np.reshape(counts[-1], (MODE_COUNT, -1))[mode]
    chromatic = in_mode * parameters.accidental_odds + (1e-9, 0, 0)
    compass = (np.convolve(row, parameters.compass_blur, "same") for row in counts[:2])
    rows = (np.array(row) for row in (*compass, *counts[2:-1], chromatic))
    return Character(*(int(random.choice(len(row), p=row / row.sum())) for row in rows))


def _moved_cadences(form: Form, length: int) -> list[int]:
    """The last notes of parts that are transposed repeats, which would keep them from closing."""
    near = closing_notes(form) - np.arange(form.written_count) < length
    return [note for note in np.flatnonzero(near).tolist() if form.sources[note][1]]


def _plan_for(
    opening: Opening, planner: Callable[..., TunePlan], bars: int | None, draws: int
) -> TunePlan:
    """A plan with room for more than the opening, and if possible one that comes back to it."""

    def fitted(length: int | None) -> TunePlan:
        plan = _closing(planner(bars=bars or length))
        return evolve(plan, bar_form=opening.fitted(plan.bar_form))

    # The style's own parts may all be too short, so the later plans have longer ones.
    lengths = [None] * draws + [4 * (opening.bars // 4 + 1)] * draws
    plan = first_or_nearest(map(fitted, lengths), lambda plan: opening.misfits(plan.bar_form))
    if opening.misfits(plan.bar_form).lacks_room:
        why = (
            f"The opening fills {opening.bars} bar{'s' * (opening.bars != 1)}, which leaves none "
            "to compose. Shorten it, or ask for more bars in a part."
        )
        raise InputError(why, option="bars")
    return plan
