"""Draws the pitches of a template from the model of melody, within a problem's terms."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import numpy as np
from attrs import frozen

from bagana.compose import particles as smc
from bagana.compose.checks import Checks, checks_of
from bagana.compose.following import chord_costs, sketch_costs
from bagana.compose.nearest import first_or_nearest
from bagana.compose.parameters import DEFAULT_PARAMETERS, ComposerParameters
from bagana.core.arrays import Bools, Ints, ints
from bagana.core.form.analysis import bar_form_of
from bagana.core.music.symbols import Word, degree_in
from bagana.core.problem.propagation import reachable
from bagana.core.problem.terms import Factor, IntervalPenalty, Problem
from bagana.core.song.singing import phrase_notes
from bagana.core.tunes.chords import chords_at_notes
from bagana.core.tunes.template import Sketch
from bagana.models.melody.choices import FeatureBuffer, encode_melody, listener_gamut
from bagana.models.melody.chord_roles import over_chords
from bagana.models.melody.critic import judged_notes
from bagana.models.melody.features import Priors, prior_tables
from bagana.models.melody.loglinear import weights_of
from bagana.models.melody.model import Critic, MelodyModel, Tables
from bagana.models.melody.plan import (
    Layout,
    moved_into_range,
    sketch_of,
    timeline_and_plan,
    with_outline,
    with_sketch,
)
from bagana.models.melody.plan_features import chord_priors, slur_priors
from bagana.models.song.phrasing import with_phrases, with_slurs
from bagana.models.viewpoints.aims import PitchPlan
from bagana.models.viewpoints.definitions import OUTSIDE, PITCH
from bagana.models.viewpoints.encoded import NO_STEP, EncodedMelody, alphabet_gamut
from bagana.models.viewpoints.timeline import NONE, Records, timeline
from bagana.pieces.specification import Bound, Specification
from bagana.runtime.progress import OnProgress, quiet


@frozen(eq=False)
class Draw:
    """A value for each free note, and what it `misses` in order of priority.

    Those are the hard terms; the bounds on surprise and the last chord; each level of faults;
    and last TY.
    """

    values: Ints
    misses: tuple[float, ...]

    @property
    def has_fault(self) -> bool:
        return any(self.misses[:-1])


@frozen(eq=False)
class Composer:
    """A problem made ready to draw pieces from, on any number of threads."""

    problem: Problem
    parameters: ComposerParameters
    task: smc.NotesToDraw
    checks: Checks
    plan: PitchPlan
    course: smc.Course
    composer: tuple[Tables, EncodedMelody, Records]
    listener: tuple[Tables, EncodedMelody, Records]
    last_played: int

    @classmethod
    def of(
        cls,
        problem: Problem,
        spec: Specification,
        parameters: ComposerParameters = DEFAULT_PARAMETERS,
        bounds: Sequence[Bound] = (),
        layout: Layout | None = None,
    ) -> Self:
        """Each factor of the problem's base becomes a cost in bits.

        `bounds` are those of each written note, with bits as `predict` gives them.
        `layout` is the template's, if that has been worked out already.
        """
        model = spec.style.model
        assert model
        free, is_pinned = problem.slot_notes[problem.written], problem.allowed.sum(axis=1) == 1
        turns = np.where(is_pinned, NONE, np.arange(problem.free_count))
        moments, plan = _planned(spec, model, np.flatnonzero(is_pinned).tolist(), layout)
        blank = _blank(spec, model, moments)
        heard_as, heard = _heard(spec, model) if bounds else (np.arange(len(blank.gamut)), blank)
        uses, allowed = np.argsort(free, kind="stable"), reachable(problem)
        task = smc.NotesToDraw(
            problem.written.copy(),
            _roles(free, is_pinned, parameters.joining_notes),
            np.array([bound[:3] for bound in bounds], float).reshape(-1, 3, 2),
            uses,
            free[uses].searchsorted(np.arange(problem.free_count + 1)),
            allowed if allowed.any(axis=1).all() else problem.allowed.copy(),
            heard_as,
            np.array([spec.notes[symbol].midi for symbol in spec.style.alphabet]),
            float(parameters.sharpness),
            float(parameters.tail),
            float(parameters.tail_below),
            float(parameters.resample_below),
            float(parameters.bound_bits),
        )
        tables = model.pitch.planned + spec.style.rare_figures
        if spec.template.chords:
            is_led = spec.template.melody and not spec.has_new_chords
            tables = _leaning_on_chords(tables, 0.0 if is_led else parameters.chord_lean)
        if spec.template.words and model.pitched:
            tables = _with_any_lacking(tables, slur_priors())
        costs = [
            *_asked_costs(problem, spec, parameters),
            *(
                (cost, parameters.sketch_bits)
                for cost in sketch_costs(problem, spec, plan, blank.gamut)
            ),
            *chord_costs(problem, spec, plan, parameters),
        ]
        checks = checks_of(problem, turns, costs, parameters)
        is_judged = judged_notes(spec.template.form, ~is_pinned)
        course = course_of(spec.style.critic, is_judged, parameters)
        composer = tables, blank, plan.given
        listener = (model.pitch.both, heard, plan.given) if bounds else ((), heard, plan.given[:0])
        last = spec.template.form.played[-1]
        return cls(problem, parameters, task, checks, plan, course, composer, listener, last)

    def filtered(
        self, random: np.random.Generator, counts: Iterable[int], progress: OnProgress = quiet
    ) -> Iterator[smc.Particles]:
        """A run of the filter for each number of particles, as it is asked for."""
        scorers = _scorer(*self.composer), _scorer(*self.listener)
        start = self.task.allowed.argmax(axis=1)
        for count in counts:
            uniforms = random.random((len(self.task.slots), count + 1))
            arguments = (self.task, self.checks, self.plan, *scorers, self.course, start, uniforms)
            smc.run_filter.load(progress, *arguments)
            yield smc.run_filter(*arguments)

    def pick(self, particles: smc.Particles, random: np.random.Generator) -> Draw:
        """One particle, drawn by weight among those that meet every term."""
        unmet = self.parameters.unmet_bits * self._unmet(particles.notes)
        log_weights = (particles.log_weights - unmet) * np.log(2)
        # Adding Gumbel noise and sorting draws the particles in turn by their weights.
        order = np.argsort(-log_weights - random.gumbel(size=len(log_weights)))
        scored = (self._scored(particles, p) for p in order[: self.parameters.scored_particles])
        return first_or_nearest(scored, lambda draw: draw.misses)

    def _scored(self, particles: smc.Particles, p: int) -> Draw:
        problem, symbols = self.problem, self.problem.symbols(particles.values[p])
        traits = [term for term in problem.base if isinstance(term, IntervalPenalty)]
        hard, *others = (
            sum(term.value(symbols) for term in terms)
            for terms in (problem.hard, *problem.open_faults, traits)
        )
        misses = int(particles.misses[p]) + self._ends_off_chord(particles.notes[p])
        return Draw(ints(particles.values[p]), (hard, misses, *others))

    def _ends_off_chord(self, notes: Ints) -> bool:
        last = self.last_played
        chord = self.plan.aims["chord"][last]
        return bool(
            chord >= 0
            and self.plan.chord_roles[chord, notes[last]] >= OUTSIDE
            and self.task.roles[last] == smc.DRAWN
        )

    def _unmet(self, melodies: Ints) -> Ints:
        """For each, the steps by which it misses the plan's compass, and the degrees it lacks."""
        aim, notes = self.plan.aims[0], self.composer[1].gamut[melodies]
        unmet: Ints = np.bitwise_count(
            self.plan.scale & ~np.bitwise_or.reduce(1 << notes["degree"], 1)
        )
        if aim["top"] == NO_STEP:
            return unmet
        steps = notes["step"]
        off: Ints = abs(steps.max(axis=1) - aim["top"]) + abs(steps.min(axis=1) - aim["bottom"])
        return unmet + off


def course_of(critic: Critic | None, judged: Bools, parameters: ComposerParameters) -> smc.Course:
    """The critic's odds on each judged note, and a pull toward the corpus's typical score."""
    if critic is None:
        critic, judged = Critic((), 0.0, 1.0), np.zeros_like(judged)
    done = np.append(0, np.cumsum(judged))
    bits = parameters.critic_pull / (2 * max(done[-1], 1) * critic.spread**2 * np.log(2))
    weights, lean = weights_of(PITCH, critic.tables), float(parameters.critic_lean)
    return smc.Course(weights, judged, lean, done * critic.typical, float(bits))


def _asked_costs(
    problem: Problem, spec: Specification, parameters: ComposerParameters
) -> Iterator[tuple[Factor, float]]:
    """Each soft cost of the problem, with the bits that one unit of it is worth."""
    metrics = {metric.name for metric in spec.metrics}
    for term in problem.base:
        if isinstance(term, Factor):
            # A user's metric is a mean over its windows.
            yield term, parameters.metric_bits * len(term.windows) if term.name in metrics else 1.0


def _leaning_on_chords(tables: Tables, lean: float) -> Tables:
    """A real tune's chords agree with all else about it. Chords that stand alone need more say."""
    [(names, prior)] = chord_priors().items()
    assert prior is not None
    on_beats = prior_tables(PITCH, {names: lean * (np.arange(len(prior)) <= 1)[:, None] * prior})
    return _with_any_lacking(tables, chord_priors()) + on_beats


def _with_any_lacking(tables: Tables, priors: Priors) -> Tables:
    """A style of an earlier release has learned nothing of chords or of words."""
    known = {table.names for table in tables}
    return tables + prior_tables(PITCH, {n: p for n, p in priors.items() if n not in known})


def _planned(
    spec: Specification, model: MelodyModel, pinned: list[int], layout: Layout | None
) -> Layout:
    template, form = spec.template, spec.template.form
    sketch = template.sketch or Sketch(bar_form_of(form, template.rhythm, template.melody))
    moments, plan = layout or timeline_and_plan(form, template.rhythm, sketch.bar_form, pinned)
    plan = with_slurs(
        plan if layout else with_phrases(plan, phrase_notes(template)), template, form
    )
    style = spec.style.including(template.melody or ())
    gamut = _gamut(spec, model, style.alphabet)
    if template.melody:
        melody = gamut[[style.places[note] for note in template.melody]]
        plan = with_outline(plan, form, sketch_of(form, sketch.bar_form, melody, moments), melody)
    else:
        # Chords have their own notes and cadences.
        heights = Sketch(sketch.bar_form, sketch.centre, sketch.character, centres=sketch.centres)
        plan = with_sketch(plan, form, heights if template.chords else sketch)
    if template.chords:
        pitches = tuple(note.pitch for note in spec.notes.values())
        alphabet = _in_own_mode(spec, spec.style.alphabet)
        plan = over_chords(plan, chords_at_notes(template.chords, form), alphabet, pitches)
    usable = [spec.constraints.admits(symbol, note.pitch) for symbol, note in spec.notes.items()]
    steps = gamut["step"][np.flatnonzero(usable)]
    return moments, moved_into_range(plan, steps.min(), steps.max()) if len(steps) else plan


def _in_own_mode(spec: Specification, alphabet: Word) -> Word:
    """The style's degrees as the piece's own mode spells them."""
    if not spec.key or not (key := spec.own_key) or key == spec.key:
        return alphabet
    return tuple(key.degree(spec.key.pitch(degree_in(spec.key, note))) for note in alphabet)


def _gamut(spec: Specification, model: MelodyModel, alphabet: Word) -> Records:
    return alphabet_gamut(_in_own_mode(spec, alphabet), spec.own_key, model.symbols)


def _blank(spec: Specification, model: MelodyModel, moments: Records) -> EncodedMelody:
    gamut = _gamut(spec, model, spec.style.alphabet)
    return encode_melody(gamut, moments, np.zeros(len(moments), np.int64), spec.own_key, False)


def _scorer(tables: Tables, melody: EncodedMelody, given: Records) -> smc.Scorer:
    buffer = FeatureBuffer(given.copy(), FeatureBuffer.blank(PITCH, 1, len(melody.gamut)).options)
    data = buffer.choices(melody.notes)
    return smc.Scorer(weights_of(PITCH, tables), melody, buffer.given, buffer.options, *data[:2])


def _heard(spec: Specification, model: MelodyModel) -> tuple[Ints, EncodedMelody]:
    """Each symbol as `predict` hears it, and a blank melody of that kind."""
    key = spec.own_key
    gamut, places = listener_gamut(_in_own_mode(spec, spec.style.alphabet), key, model.symbols)
    moments = timeline(spec.template.rhythm)
    return places, encode_melody(gamut, moments, np.zeros(len(moments), np.int64), key, bool(key))


def _roles(free: Ints, is_pinned: Bools, joining: int) -> Ints:
    """A free note is drawn where it is first written. Pinned ones just after it are weighed."""
    note = np.arange(len(free))
    is_first = np.isin(note, np.unique(free, return_index=True)[1])
    is_drawn = is_first & ~is_pinned[free]
    since = note - np.maximum.accumulate(np.where(is_drawn, note, -joining - 1))
    return np.select([is_drawn, is_first & (since <= joining)], [smc.DRAWN, smc.WEIGHED], smc.KNOWN)
