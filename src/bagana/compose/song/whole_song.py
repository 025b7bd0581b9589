"""The template of a new melody for some words: its lines in bars, then its rhythm."""

from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np
from attrs import evolve

from bagana.compose.nearest import first_or_nearest
from bagana.compose.parameters import ComposerParameters
from bagana.compose.plan import PlanChooser, TunePlan, in_mode
from bagana.compose.restatements import with_restatements
from bagana.compose.rhythm import timings
from bagana.compose.sketch import sketch_for
from bagana.compose.song.line_plan import LineToSet, draw_spans
from bagana.compose.song.song_form import (
    Answer,
    SongForm,
    asked_answers,
    followed_phrases,
    parts_of_lines,
    source_line,
    suggested_answers,
    unmet_answers,
)
from bagana.compose.song.verses import fitting_verses, misplaced_in, under_lines
from bagana.core import limits
from bagana.core.form.analysis import form_for
from bagana.core.form.bar_form import BarForm, Likeness, cells
from bagana.core.music.rhythm import Metre, with_metre
from bagana.core.song.poem import Poem, VerseLine
from bagana.core.tunes.template import Template
from bagana.core.tunes.to_template import without_cramped_shifts
from bagana.models.form import model as choices
from bagana.models.form.exemplar import Exemplar
from bagana.models.melody.rhythm_grid import Vocabulary, draw_onsets, grid_of, vocabulary_of
from bagana.models.melody.rhythm_sampler import ONSET
from bagana.models.song.melisma import USUAL_MELISMA, Melismas
from bagana.models.song.passages import SungRhythm, on_grid
from bagana.models.style import Style
from bagana.models.viewpoints.rhythm import GAP_TICKS
from bagana.models.viewpoints.timeline import ticks_of

TITLE = "a new song"
_OUR_RHYTHM = "The style has learned no rhythm, so this one is ours, drawn to suit the words."
# How much the later verses count beside the first, in where the stresses fall.
_LATER_VERSES = 0.3
# Of so many exemplars, a song follows one of the share whose phrases are most like its lines.
_WEIGHED, _NEAREST, _FEWEST = 100, 0.2, 4
# The odds of a gap that a restated bar had. Words come first, so no copy is certain.
_ECHO = 300.0


class SongShape(NamedTuple):
    """What the user chose. `form` has a letter for each line, and `bars` is each line's length.

    The number of bars is to be a multiple of `cycle`, if it can be.
    """

    metre: Metre | str | None = None
    mode: str | None = None
    form: str | None = None
    bars: int | None = None
    cycle: int = 1


def _guiding_lines(poem: Poem) -> list[tuple[VerseLine, list[float]]]:
    """For each line of the tune, the longest that is sung to it, and the stresses of them all."""
    columns = [*zip(*fitting_verses(poem), strict=True)]
    columns[poem.refrain_lines.start : poem.refrain_lines.start] = zip(poem.refrain)
    found = []
    for column in columns:
        first, *later = (line for line in column if len(line) == max(map(len, column)))
        others = np.mean([line.contrasts for line in later], axis=0) if later else 0
        found.append((first, [*(np.array(first.contrasts) + _LATER_VERSES * others), 0.0]))
    return found


def _exemplar(
    exemplars: Sequence[Exemplar], metre: Metre, poem: Poem, random: np.random.Generator
) -> Exemplar | None:
    """One in this metre whose phrases are about as many as the lines, and as long."""

    def unlikeness(exemplar: Exemplar) -> float:
        phrases = filter(None, followed_phrases(exemplar, len(poem.lines)))
        sung = 1 - (exemplar.melisma or 0) / 101
        ratios = [p.notes * sung / len(line) for p, line in zip(phrases, poem.lines, strict=True)]
        more = np.log(len(exemplar.phrases) / len(poem.lines))
        return float(abs(more) / 2 + abs(np.log(ratios)).mean())

    alike = [each for each in exemplars if each.sketch.bar_form.metre == metre and each.phrases]
    some = sorted((alike[i] for i in random.permutation(len(alike))[:_WEIGHED]), key=unlikeness)
    nearest = some[: max(round(_NEAREST * len(some)), _FEWEST)]
    return nearest[int(random.integers(len(nearest)))] if nearest else None


def _paced_vocabulary(metre: Metre, pace: int) -> Vocabulary:
    """Note values round the one of which a bar has as many as the pace says."""
    unit = ticks_of(metre.bar) // metre.beats
    plain = GAP_TICKS[np.isin(GAP_TICKS / unit, (0.25, 0.5, 1, 2))]
    usual = plain[abs(np.log2(ticks_of(metre.bar) / plain) - pace / 4).argmin()]
    counts = {usual: 12, usual // 2: 2, 2 * usual: 3, 3 * usual // 2: 1}
    return (*(counts.get(gap, 0) for gap in GAP_TICKS), 0, 0)


def _sung_rhythm(
    chooser: PlanChooser, metre: Metre, exemplar: Exemplar | None, plain: Template
) -> SungRhythm:
    own = choices.in_metre(metre)[:1]
    (tempo,) = chooser.draw("tempo", own, (round(plain.tempo),))
    (melisma,) = chooser.draw("melisma", [()], (USUAL_MELISMA,))
    if exemplar:
        vocabulary = exemplar.vocabulary
        melisma = melisma if exemplar.melisma is None else exemplar.melisma
    elif pace := chooser.draw("pace", own, ()):
        vocabulary = _paced_vocabulary(metre, *pace)
    elif metre == plain.rhythm[0].metre.counted:
        vocabulary = vocabulary_of(plain.rhythm)
    else:
        vocabulary = _paced_vocabulary(metre, round(4 * np.log2(metre.beats)))
    grain = np.gcd(12, ticks_of(metre.bar))
    return SungRhythm(vocabulary, Melismas.of(chooser.model, melisma), tempo, int(grain))


def _with_rhythm(
    song: SongForm, form: BarForm, rhythm: SungRhythm, style: Style, random: np.random.Generator
) -> tuple[Template, list[int]]:
    """A template with a rhythm and no words yet, and the first note of each line."""
    grid, ticks = grid_of(form), song.ticks
    grid.stretches["copies"], grid.states[[span.start for span in ticks]] = 0, ONSET
    guide, firsts = rhythm.guide(
        [
            each.passage(song.metre, span.place, len(own), rhythm)
            for each, span, own in zip(song.lines, song.spans, ticks, strict=True)
        ]
    )
    guide = on_grid(guide, firsts, ticks, len(grid.states))
    copies = np.array([cell.likeness in (Likeness.EXACT, Likeness.RHYTHM) for cell in cells(form)])
    guide.rows["echo"][guide.row_at[copies[grid.stretch_at] & (guide.row_at >= 0)]] = _ECHO
    states = draw_onsets(grid, style.model, random, rhythm.vocabulary, guide)
    notes = timings(grid, states, form)
    starts = np.flatnonzero(states >= 0).searchsorted([span.start for span in ticks])
    return Template(TITLE, form_for(form, notes), notes, rhythm.tempo), starts.tolist()


def _lines_to_set(
    poem: Poem, exemplar: Exemplar | None, form: str | None, has_forms: bool
) -> tuple[list[LineToSet], list[Answer | None]]:
    """The lines, each with a phrase of the exemplar, and those that they answer."""
    phrases, lines = followed_phrases(exemplar, len(poem.lines)), []
    answers = (
        asked_answers(form, poem.lines) if form else [*suggested_answers(poem, phrases, has_forms)]
    )
    parts = parts_of_lines(exemplar, phrases, poem.refrain_lines)
    for i, ((line, contrasts), answer) in enumerate(
        zip(_guiding_lines(poem), answers, strict=True)
    ):
        source = answer.line if answer else source_line(exemplar, phrases[: i + 1])
        lines.append(
            LineToSet(line, contrasts, phrases[i], source, parts[i], i == len(phrases) - 1)
        )
    return lines, answers


def _in_bars(
    lines: Sequence[LineToSet],
    metre: Metre,
    rhythm: SungRhythm,
    shape: SongShape,
    chooser: PlanChooser,
) -> SongForm:
    tables = chooser.model.found("phrase", choices.in_metre(metre)[:1])
    draw = partial(draw_spans, lines, metre, rhythm, [n for table in tables for n in table.counts])
    spans = draw(shape.bars, chooser.rng)
    if not shape.bars and sum(span.bars for span in spans) < shape.cycle:
        spans = draw(ceil(shape.cycle / len(lines)), chooser.rng)
    return SongForm(metre, lines, spans)


def _plan(
    style: Style,
    form: BarForm,
    mode: int,
    tempo: float,
    followed: Exemplar | None,
    chooser: PlanChooser,
) -> TunePlan:
    """With no exemplar to follow, one in another metre still gives its key and its sketch."""
    if pool := [followed] if followed else in_mode(style.exemplars, mode):
        exemplar = pool[int(chooser.rng.integers(len(pool)))]
        return TunePlan(form, tempo, exemplar.key, exemplar=exemplar)
    if mode == choices.NO_MODE:
        return TunePlan(form, tempo)
    return TunePlan(form, tempo, *chooser.key(form.metre, mode))


def _one_song(
    style: Style, plain: Template, poem: Poem, shape: SongShape, chooser: PlanChooser
) -> tuple[Template, tuple[float, ...]]:
    """A template, and what it misses: the cycle of bars, stresses, and answers."""
    if style.forms:
        metre = chooser.metre(shape.metre)
    else:
        metre = Metre.parse(str(shape.metre or plain.rhythm[0].metre))
    mode = chooser.mode(metre, shape.mode)
    followed = _exemplar(in_mode(style.exemplars, mode), metre, poem, chooser.rng)
    lines, answers = _lines_to_set(poem, followed, shape.form, style.forms is not None)
    rhythm = _sung_rhythm(chooser, metre, followed, plain)
    song = _in_bars(lines, metre, rhythm, shape, chooser)
    form = song.plain
    if followed and not shape.form:
        form = evolve(form, links=song.exemplar_links(followed))
    elif style.forms and not shape.form:
        form = with_restatements(chooser, form)
    form = song.answering(form, answers)
    template, starts = _with_rhythm(song, form, rhythm, style, chooser.rng)
    plan = _plan(style, form, mode, rhythm.tempo, followed, chooser)
    sketch = sketch_for(plan, chooser, style.model.characters if style.model else ())
    template = evolve(
        under_lines(template, poem, starts, rhythm.melismas),
        key=plan.key,
        sketch=song.with_heights(sketch, followed, starts) if followed else sketch,
        stand_in="" if style.forms else _OUR_RHYTHM,
    )
    misses_cycle = (song.first_bars[-1] - 1) % shape.cycle > 0
    misplaced = misplaced_in(template, poem)
    return template, (misses_cycle, misplaced, unmet_answers(answers, template.rhythm, starts))


def draw_song(
    style: Style,
    plain: Template,
    poem: Poem,
    shape: SongShape,
    seed: Sequence[int],
    parameters: ComposerParameters,
) -> Template:
    """A form and a rhythm for the words, as the style's tunes have them, with the words under it.

    A style that has learned no forms takes its metre, tempo and note values from `plain`.
    """
    limits.DRAWN_BARS.check((shape.bars or 0) * len(poem.lines))
    forms = style.forms or choices.FormModel(())
    chooser = PlanChooser(forms, np.random.default_rng(seed), parameters)
    drawn = (_one_song(style, plain, poem, shape, chooser) for _ in range(parameters.rhythm_draws))
    template = first_or_nearest(drawn, lambda each: each[1])[0]
    alphabet = (style.in_mode(template.key.mode) if template.key else style).alphabet
    if isinstance(shape.metre, str):
        template = evolve(template, rhythm=with_metre(template.rhythm, Metre.written(shape.metre)))
    return evolve(template, form=without_cramped_shifts(template.form, alphabet))
