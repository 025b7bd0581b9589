"""The template of a new melody for some words: its lines in bars, then its rhythm."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from attrs import evolve

from bagana.compose.nearest import first_or_nearest
from bagana.compose.parameters import ComposerParameters
from bagana.compose.plan import PlanChooser, TunePlan
from bagana.compose.restatements import with_restatements
from bagana.compose.rhythm import timings
from bagana.compose.sketch import sketch_for
from bagana.compose.song.line_plan import LineToSet, draw_spans
from bagana.compose.song.song_form import (
    SongForm,
    asked_answers,
    followed_phrases,
    parts_of_lines,
    source_line,
    suggested_answers,
)
from bagana.compose.song.verses import fitting_verses, misplaced_in, under_lines
from bagana.core import limits
from bagana.core.form.analysis import form_for
from bagana.core.form.bar_form import BarForm, Likeness, cells
from bagana.core.music.pitch import MODES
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
# A song follows one of this share of the exemplars: those whose phrases are most like its lines.
_NEAREST, _FEWEST = 0.2, 4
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


def _exemplar(pool: Sequence[Exemplar], poem: Poem, random: np.random.Generator) -> Exemplar:
    def unlikeness(exemplar: Exemplar) -> float:
        phrases = followed_phrases(exemplar, len(poem.lines))
        sung = 1 - (exemplar.melisma or 0) / 100
        ratios = [
            p.notes * sung / len(line) for p, line in zip(phrases, poem.lines, strict=True) if p
        ]
        more = np.log(len(exemplar.phrases) / len(poem.lines)) if ratios else 9
        return float(abs(more) / 2 + np.mean(np.abs(np.log(ratios or [1]))))

    if len(pool) > _FEWEST:
        some = [pool[i] for i in random.permutation(len(pool))[:100]]
        pool = sorted(some, key=unlikeness)[: max(round(_NEAREST * len(some)), _FEWEST)]
    return pool[int(random.integers(len(pool)))]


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
    if exemplar and exemplar.phrases:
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


def _drawn_states(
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


def _one_song(
    style: Style, plain: Template, poem: Poem, shape: SongShape, chooser: PlanChooser
) -> tuple[Template, tuple[float, ...]]:
    """A template, and how many stresses it misplaces and by how many bars it misses the cycle."""
    random = chooser.rng
    metre = (
        chooser.metre(shape.metre)
        if style.forms
        else Metre.parse(str(shape.metre or plain.rhythm[0].metre))
    )
    mode = chooser.mode(metre, shape.mode)
    name = None if mode == choices.NO_MODE else list(MODES)[mode]
    in_mode = [each for each in style.exemplars if (each.key and each.key.mode) == name]
    alike = [each for each in in_mode if each.sketch.bar_form.metre == metre and each.phrases]
    # One in another metre still gives its key and its sketch.
    pool = alike or [evolve(each, phrases=()) for each in in_mode[:50]]
    exemplar = _exemplar(pool, poem, random) if pool else None
    followed = exemplar if alike else None
    phrases = followed_phrases(followed, len(poem.lines))
    if shape.form:
        answers = asked_answers(shape.form, poem.lines)
    else:
        answers = list(suggested_answers(poem, phrases, style.forms is not None))
    sources = (
        a.line if a else source_line(followed, phrases[:n]) for n, a in enumerate(answers, 1)
    )
    parts = parts_of_lines(followed, phrases, poem.refrain_lines)
    lines = list(map(LineToSet, *zip(*_guiding_lines(poem), strict=True), phrases, sources, parts))
    lines[-1] = lines[-1]._replace(is_last=True)
    rhythm = _sung_rhythm(chooser, metre, exemplar, plain)
    usual = [
        n for t in chooser.model.found("phrase", choices.in_metre(metre)[:1]) for n in t.counts
    ]
    spans = draw_spans(lines, metre, rhythm, usual, shape.bars, random)
    if not shape.bars and sum(span.bars for span in spans) < shape.cycle:
        spans = draw_spans(lines, metre, rhythm, usual, ceil(shape.cycle / len(lines)), random)
    song = SongForm(metre, lines, spans)
    form = song.plain
    if followed and not shape.form:
        form = evolve(form, links=song.exemplar_links(followed))
    elif style.forms and not shape.form:
        form = with_restatements(chooser, form)
    form = song.answering(form, answers)
    template, starts = _drawn_states(song, form, rhythm, style, random)
    plan = TunePlan(form, rhythm.tempo, exemplar.key if exemplar else None, exemplar=exemplar)
    if name and not exemplar:
        plan = TunePlan(form, rhythm.tempo, *chooser.key(metre, mode))
    sketch = sketch_for(plan, chooser, style.model.characters if style.model else ())
    template = evolve(
        under_lines(template, poem, starts, rhythm.melismas),
        key=plan.key,
        sketch=song.with_heights(sketch, followed, starts) if followed else sketch,
        stand_in="" if style.forms else _OUR_RHYTHM,
    )
    return template, (
        (song.first_bars[-1] - 1) % shape.cycle > 0,
        misplaced_in(template, poem, rhythm.melismas),
    )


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
