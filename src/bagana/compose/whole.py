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
from bagana.core.arrays import Ints
from bagana.core.errors import InputError
from bagana.core.form.analysis import form_for
from bagana.core.form.form import Form
from bagana.core.form.parted_form import untied
from bagana.core.music.pitch import MODES
from bagana.core.music.rhythm import Metre, Rhythm, with_metre
from bagana.core.tunes.character import MODE_COUNT, Character, Characters
from bagana.core.tunes.template import Sketch, Template
from bagana.core.tunes.to_template import without_cramped_shifts
from bagana.core.tunes.tune import Tune
from bagana.models.form.model import NO_MODE, final_contexts, pace_of, scale_contexts
from bagana.models.melody.model import MelodyModel
from bagana.models.melody.rhythm_grid import draw_onsets, grid_of, off_vocabulary, with_last_note
from bagana.models.style import Style
from bagana.models.viewpoints.encoded import mode_number
from bagana.models.viewpoints.sections import closing_notes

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
    exemplars = style.exemplars if parameters.uses_exemplars else ()
    planner = partial(draw_plan, style.forms, random, parameters, form=form, exemplars=exemplars)
    if opening:
        start = Opening.of(opening)
        known = opening.key and opening.key.mode in style.forms.modes
        mode = opening.key.mode if opening.key and known else None
        planner = partial(planner, metre=start.metre, mode=mode, given=start.parts)
        plan = _plan_for(start, planner, bars, parameters.plans_for_opening)
        grid = start.laid_on(with_last_note(grid_of(plan.bar_form)))
        rhythm = start.leading(timings(grid, draw_onsets(grid, style.model, random), plan.bar_form))
    else:
        plan = planner(metre=metre, mode=mode, bars=bars)
        rhythm = _rhythm_for(plan, style.model, random, parameters.rhythm_draws)
        if isinstance(metre, str):
            rhythm = with_metre(rhythm, Metre.written(metre))
    alphabet = (style.in_mode(plan.key.mode) if plan.key else style).alphabet
    tied = without_cramped_shifts(form_for(plan.bar_form, rhythm), alphabet)
    sketch = _sketch(plan, style, random)
    if not sketch.finals[1:]:
        tied = untied(tied, rhythm, _moved_cadences(tied, parameters.cadence_notes))
    template = Template(
        TITLE,
        tied,
        rhythm,
        plan.tempo,
        plan.key,
        sketch=sketch,
    )
    return start.pinned_in(template, alphabet) if opening else template


def _rhythm_for(
    plan: TunePlan, model: MelodyModel, random: np.random.Generator, draws: int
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

    drawn = (draw_onsets(grid, model, random, vocabulary) for _ in range(draws))
    return timings(grid, first_or_nearest(drawn, misses), form)


def _sketch(plan: TunePlan, style: Style, random: np.random.Generator) -> Sketch:
    """The exemplar's, as far as it fits the form; or else one that is drawn trait by trait."""
    assert style.model and style.forms
    if plan.exemplar:
        own = plan.exemplar.sketch
        if own.bar_form is plan.bar_form:
            return own
        return evolve(own, bar_form=plan.bar_form, finals=own.finals[-1:], centres=(), extremes=())
    character = _draw_character(style.model.characters, mode_number(plan.key), random)
    key, chooser = plan.key, Chooser(style.forms, random, DEFAULT_PARAMETERS)
    centre = round((plan.register - key.tonic.midi) * 7 / 12) if key and plan.register else None
    mode = list(MODES).index(key.mode) if key else NO_MODE
    finals = chooser.draw("final", final_contexts(mode, centre or 0), ())
    if not finals:
        return Sketch(plan.bar_form, centre, character)
    degree = 1 << finals[0] % 7
    (scale,) = chooser.draw("scale", scale_contexts(mode, finals[0]), (0,), lambda s: s[0] & degree)
    if character and centre is not None:
        above, below = (
            max(character.above, finals[0] - centre),
            max(character.below, centre - finals[0]),
        )
        character = character._replace(above=above, below=below)
    if character and scale:
        # Degrees from the eighth on are accidentals.
        character = character._replace(chromatic=max(character.chromatic, 1) if scale >> 7 else 0)
    return Sketch(plan.bar_form, centre, character, scale, finals)


def _draw_character(counts: Characters, mode: int, random: np.random.Generator) -> Character | None:
    """Each trait as the corpus has it; None if some trait has no counts."""
    if not counts or not all(map(any, counts[:-1])):
        return None
    chromatic = np.reshape(counts[-1], (MODE_COUNT, -1))[mode] + (1e-9, 0, 0)
    rows = (np.array(row) for row in (*counts[:-1], chromatic))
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
        plan = planner(bars=bars or length)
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
