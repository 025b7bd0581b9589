"""The template of a whole new tune, from the large to the small: a plan in bars, then a rhythm."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from attrs import evolve

from bagana.compose.nearest import first_or_nearest
from bagana.compose.opening import Opening
from bagana.compose.parameters import DEFAULT_PARAMETERS, ComposerParameters
from bagana.compose.plan import TunePlan, draw_plan
from bagana.compose.restatements import Chooser
from bagana.compose.rhythm import timings
from bagana.compose.sketch import sketch_for
from bagana.core.arrays import Ints
from bagana.core.errors import InputError
from bagana.core.form.analysis import form_for
from bagana.core.music.rhythm import Metre, Rhythm, with_metre
from bagana.core.tunes.template import Template
from bagana.core.tunes.to_template import without_cramped_shifts
from bagana.core.tunes.tune import Tune
from bagana.core.wording import count_text
from bagana.models.form.model import pace_of
from bagana.models.melody.model import MelodyModel
from bagana.models.melody.rhythm_grid import draw_onsets, grid_of, off_vocabulary, with_last_note
from bagana.models.style import Style

TITLE = "a new tune"
_NEAR_VOCABULARY = 0.01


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
    planner = partial(
        draw_plan, style.forms, random, parameters, form=form, exemplars=style.exemplars
    )
    if opening:
        start = Opening.of(opening)
        known = opening.key and opening.key.mode in style.forms.modes
        mode = opening.key.mode if opening.key and known else None
        planner = partial(planner, metre=start.metre, mode=mode, given=start.parts)
        plan = _plan_for(start, planner, bars, parameters.plans_for_opening)
        grid = start.laid_on(with_last_note(grid_of(plan.bar_form)))
        states = draw_onsets(grid, style.model, random)
        rhythm = start.leading(timings(grid, states, plan.bar_form))
    else:
        plan = planner(metre=metre, mode=mode, bars=bars)
        rhythm = _rhythm_for(plan, style.model, random, parameters)
        if isinstance(metre, str):
            rhythm = with_metre(rhythm, Metre.written(metre))
    alphabet = (style.in_mode(plan.key.mode) if plan.key else style).alphabet
    tied = without_cramped_shifts(form_for(plan.bar_form, rhythm), alphabet)
    sketch = sketch_for(plan, Chooser(style.forms, random, parameters), style.model.characters)
    template = Template(TITLE, tied, rhythm, plan.tempo, plan.key, sketch=sketch)
    return start.pinned_in(template, alphabet) if opening else template


def _rhythm_for(
    plan: TunePlan, model: MelodyModel, random: np.random.Generator, parameters: ComposerParameters
) -> Rhythm:
    """The nearest of a few draws to the exemplar's note values, or else to the plan's pace."""
    exemplar, form = plan.exemplar, plan.bar_form
    if exemplar and exemplar.sketch.bar_form.metre == form.metre:
        # A last bar is short by the pickup, so the last note's length goes with that.
        is_alike = exemplar.sketch.bar_form.parts[-1].pickup == form.parts[-1].pickup
        grid = with_last_note(grid_of(form), *(exemplar.last_note if is_alike else ()))
        vocabulary = exemplar.vocabulary
    else:
        grid, vocabulary = with_last_note(grid_of(form)), ()

    def misses(states: Ints) -> tuple[float]:
        if vocabulary:
            return (max(off_vocabulary(states, vocabulary) - _NEAR_VOCABULARY, 0),)
        pace = pace_of(int(np.count_nonzero(states >= 0)), form)
        return (0 if plan.pace is None else max(abs(pace - plan.pace) - 0.5, 0),)

    drawn = (draw_onsets(grid, model, random, vocabulary) for _ in range(parameters.rhythm_draws))
    return timings(grid, first_or_nearest(drawn, misses), form)


def _plan_for(
    opening: Opening, planner: Callable[..., TunePlan], bars: int | None, draws: int
) -> TunePlan:
    """A plan with room for more than the opening, and if possible one that comes back to it."""

    def fitted(length: int | None) -> TunePlan:
        plan = planner(bars=bars or length)
        return evolve(plan, bar_form=opening.fitted(plan.bar_form))

    # The style's own parts may all be too short, so the later plans have longer ones.
    lengths = [None] * draws + [4 * (opening.bars // 4 + 1)] * draws
    plan = first_or_nearest(map(fitted, lengths), lambda plan: opening.misfits(plan.bar_form))
    if opening.misfits(plan.bar_form).lacks_room:
        why = (
            f"The opening fills {count_text(opening.bars, 'bar')}, which leaves none "
            "to compose. Shorten it, or ask for more bars in a part."
        )
        raise InputError(why, option="bars")
    return plan
