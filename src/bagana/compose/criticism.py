"""Learns a style's critic: the composer writes a tune beside each of some of the corpus's."""

from collections.abc import Sequence
from itertools import chain, groupby

import numpy as np
from attrs import evolve

from bagana.compose.notes import Composer, course_of
from bagana.compose.parameters import DEFAULT_PARAMETERS
from bagana.core.problem.objective import Objective
from bagana.core.tunes.template import Template
from bagana.models.melody.critic import Criticism, Frame, fit_critic
from bagana.models.melody.loglinear import Choices
from bagana.models.melody.model import Critic, Tables
from bagana.models.melody.planned import PlannedTune
from bagana.models.style import Style
from bagana.models.viewpoints.encoded import alphabet_gamut
from bagana.pieces.specification import Constraints, Specification
from bagana.pieces.to_problem import build_problem
from bagana.runtime.threads import map_or_interrupt

# A turn composes beside one tune. A small corpus is gone through several times, to come near this
# many turns. Setting a turn up takes longer than a draw does, so each has two draws.
_TURNS, _MOST_LAPS, _DRAWS, _PARTICLES = 500, 3, 2, 2
_LONGEST_TUNE = 2_000
# The typical score is not known until the end.
_UNPULLED = evolve(DEFAULT_PARAMETERS, critic_pull=0.0)


class _Exercise:
    """A real tune, and the task of composing another with its form, its rhythm and its sketch.

    So only the composer's own work gives the new tune away.
    """

    def __init__(self, style: Style, planned: PlannedTune) -> None:
        tune, key, form = planned.analysed.tune, planned.analysed.tune.key, planned.analysed.form
        style = style.in_mode(key.mode) if key else style
        gamut = alphabet_gamut(style.alphabet, key, planned.symbols)
        melody = np.array([style.places[note] for note in tune.notes])
        template = Template("", form, tune.rhythm, key=key, sketch=planned.sketch)
        objective, limit = Objective.parse(style.objective), Constraints(max_copy=style.max_copy)
        self._spec = Specification(style, template, objective, limit)
        self._frame = Frame.of(form, planned.layout, gamut, key)
        self._layout = planned.layout
        self.real = self._frame.filled(melody)

    def composed(
        self, critic: Critic, rare: Tables, draws: int, random: np.random.Generator
    ) -> list[Choices]:
        composer = Composer.of(build_problem(self._spec), self._spec, layout=self._layout)
        judged = np.isin(np.arange(len(self._frame.given)), self._frame.judged)
        tables, blank, given = composer.composer
        course = course_of(critic, judged, _UNPULLED)
        composer = evolve(composer, course=course, composer=(tables + rare, blank, given))
        found = []
        for particles in composer.filtered(random, [_PARTICLES] * draws):
            weights = particles.log_weights * np.log(2) + random.gumbel(size=_PARTICLES)
            found.append(self._frame.filled(particles.notes[weights.argmax()]))
        return found


def learn_critic(style: Style, sample: Sequence[PlannedTune]) -> Criticism:
    """The critic of a style that has none yet, from the sample of tunes that it learned."""
    random = np.random.default_rng(0)
    shuffled = (sample[i] for i in random.permutation(len(sample)))
    chosen = [each for each in shuffled if len(each.analysed.tune.notes) <= _LONGEST_TUNE]
    exercises = [_Exercise(style, each) for each in chosen]

    def compose(tables: Tables, rare: Tables, numbers: Sequence[int]) -> list[Choices]:
        critic = Critic(tables, 0.0, 1.0)
        runs = [(exercises[number], len(list(run))) for number, run in groupby(numbers)]
        jobs = [(*run, own) for run, own in zip(runs, random.spawn(len(runs)), strict=True)]
        return [
            *chain(*map_or_interrupt(lambda job: job[0].composed(critic, rare, *job[1:]), jobs))
        ]

    laps = min(max(_TURNS // max(len(chosen), 1), 1), _MOST_LAPS)
    turns = np.tile(np.arange(len(chosen)), laps).repeat(_DRAWS)
    real, groups = [each.real for each in exercises], [each.analysed.group for each in chosen]
    return fit_critic(real, groups, turns, compose)
