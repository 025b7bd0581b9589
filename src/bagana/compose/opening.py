"""A given opening, and how a drawn plan or a plain form makes room for it."""

from bisect import bisect_left
from fractions import Fraction
from itertools import accumulate, pairwise
from math import ceil
from typing import NamedTuple, Self

from attrs import evolve, frozen

from bagana.core.errors import InputError
from bagana.core.form.analysis import bar_form_of
from bagana.core.form.bar_form import BarForm, Likeness, Part, cells_per_bar
from bagana.core.form.form import Form
from bagana.core.form.parted_form import untied
from bagana.core.form.parts import letters
from bagana.core.music.bars import position_after
from bagana.core.music.rhythm import ZERO, Metre, Rhythm, onsets_and_end, written_onsets
from bagana.core.music.symbols import Word, shifted
from bagana.core.tunes.grafting import closed_sections, grafted
from bagana.core.tunes.template import Sketch, Template
from bagana.core.tunes.tempo import tempo_of
from bagana.core.tunes.tune import Tune
from bagana.models.melody.rhythm_sampler import NO_ONSET, ONSET, RhythmGrid
from bagana.models.viewpoints.definitions import TICKS

# A shorter opening's rhythm is repeated, to make a phrase.
_FEWEST_NOTES = 8
_STAND_IN = "This style has no forms of its own, so every phrase has the opening's rhythm."


class Misfits(NamedTuple):
    """The ways in which a form may not suit an opening, the worst first."""

    lacks_room: bool
    splits_opening: bool
    never_returns: bool


@frozen
class Opening:
    """A tune's notes once through, end to end. `heard` has their places among its written notes.

    `bars` counts those after the pickup. `parts` stand for its sections that end in a repeat sign.
    """

    tune: Tune
    heard: tuple[int, ...]
    rhythm: Rhythm
    bars: int
    parts: tuple[Part, ...]

    @classmethod
    def of(cls, tune: Tune) -> Self:
        sections = [[*body, *(ends[-1] if ends else ())] for body, *ends in tune.form.blocks]
        heard = [note for section in sections for note in section]
        rhythm = [tune.rhythm[note] for note in heard]
        closed = sections[: closed_sections(tune.form)]
        metre = rhythm[0].metre.counted
        if any(timing.metre.counted != metre for timing in rhythm):
            raise InputError("The opening changes its metre. Give one that keeps to one metre.")
        bar = metre.bar
        # It is counted back from its end, so that what follows is in step even after a short bar.
        start = position_after(rhythm[-1]) - onsets_and_end(tuple(rhythm))[-1]
        lengths = [onsets_and_end(tuple(tune.rhythm[n] for n in notes))[-1] for notes in closed]
        if closed:
            # What follows must start where they end in the bar, so they are made whole bars long:
            # without an extra pickup, or else with a rest before them.
            last, extra = tune.rhythm[closed[-1][-1]], sum(lengths) % bar
            start = position_after(last)
            onsets = written_onsets(tuple(rhythm))
            if extra in onsets and extra < sum(lengths):
                heard, rhythm = heard[onsets.index(extra) :], rhythm[onsets.index(extra) :]
                rhythm[0], lengths[0] = evolve(rhythm[0], rest_before=ZERO), lengths[0] - extra
            elif extra:
                rhythm[0] = evolve(rhythm[0], rest_before=rhythm[0].rest_before + bar - extra)
                lengths[0] += bar - extra
        *times, end = (start % bar + time for time in onsets_and_end(tuple(rhythm)))
        barred = (
            evolve(t, position=time % bar, metre=metre, bar_lines=())
            for t, time in zip(rhythm, times, strict=True)
        )
        edges = dict.fromkeys(round(time / bar) for time in accumulate(lengths, initial=ZERO))
        parts = (
            Part(letter, b - a, 2)
            for letter, (a, b) in zip(letters(), pairwise(edges), strict=False)
        )
        bars = ceil(end / bar) - bool(start % bar)
        return cls(tune, tuple(heard), tuple(barred), bars, tuple(parts))

    @property
    def metre(self) -> Metre:
        return self.rhythm[0].metre

    def fitted(self, form: BarForm) -> BarForm:
        """The form with the opening's pickup, and with no restatement within the opening."""
        pickup = (self.rhythm[0].rest_before - self.rhythm[0].position) % self.metre.bar
        parts = tuple(evolve(part, pickup=pickup) for part in form.parts)
        cells = self.bars * cells_per_bar(self.metre)
        links = [link if cell >= cells else None for cell, link in enumerate(form.links)]
        return BarForm(form.metre, parts, tuple(links))

    def misfits(self, form: BarForm) -> Misfits:
        firsts, cells = form.first_bars, self.bars * cells_per_bar(self.metre)
        ends_early = any(
            part.endings and first + part.bars <= self.bars
            for first, part in zip(firsts, form.parts, strict=False)
        )
        returns = any(
            link and link.likeness is not Likeness.RHYTHM and cell - link.back < max(cells, 1)
            for cell, link in enumerate(form.links)
        )
        return Misfits(
            lacks_room=self.bars >= firsts[-1] - 1 or ends_early,
            splits_opening=self.bars >= firsts[min(len(self.parts) + 1, len(form.parts))],
            never_returns=not returns,
        )

    def laid_on(self, grid: RhythmGrid) -> RhythmGrid:
        """The grid with the opening's onsets, and one where it ends."""
        times = [time * TICKS for time in onsets_and_end(self.rhythm)]
        ticks = [round(time) for time in times]
        states, stretches = grid.states.copy(), grid.stretches.copy()
        states[: ticks[-1]], states[0] = NO_ONSET, 0
        states[ticks] = [*(round(timing.rest_after * TICKS) for timing in self.rhythm), ONSET]
        # Onsets between ticks cannot be copied.
        stretches["copies"] *= ticks == times
        return grid._replace(states=states, stretches=stretches)

    def leading(self, drawn: Rhythm) -> Rhythm:
        """A rhythm that was drawn on such a grid, with the opening's own timings at its start."""
        end = onsets_and_end(self.rhythm)[-1]
        following = bisect_left(written_onsets(drawn), Fraction(round(end * TICKS), TICKS))
        first, *others = drawn[following:]
        late = written_onsets(drawn)[following] - end
        position = (first.position - late) % self.metre.bar
        return (
            *self.rhythm,
            evolve(first, position=position, duration=first.duration + late),
            *others,
        )

    def pinned_in(self, template: Template, alphabet: Word) -> Template:
        """The template with the opening at its head.

        A transposed repeat of its notes that would leave the alphabet is freed.
        """
        form, tune = template.form, self.tune
        pins = {
            form.sources[note][0]: symbol
            for note, symbol in enumerate(tune.notes[n] for n in self.heard)
        }
        strays = [
            note
            for note, (free, shift) in enumerate(form.sources)
            if free in pins and shift and shifted(pins[free], shift, alphabet) is None
        ]
        assert template.sketch
        whole = grafted(
            tune, self.heard, evolve(template, form=untied(form, template.rhythm, strays))
        )
        # A first ending that is put back moves the bars that the plan counts.
        is_as_planned = len(whole.rhythm) == len(template.rhythm)
        plan = template.sketch.bar_form if is_as_planned else bar_form_of(whole.form, whole.rhythm)
        return evolve(whole, sketch=Sketch(plan))


def plain_continuation(tune: Tune) -> Template:
    """For a style that has learned no forms: the opening, an answer, a new phrase, that answer."""
    opening = Opening.of(tune)
    first, last = opening.rhythm[0], opening.rhythm[-1]
    end = last.position + last.duration + last.rest_after
    rest = (first.position - first.rest_before - end) % opening.metre.bar
    phrase = (*opening.rhythm[:-1], evolve(last, rest_after=last.rest_after + rest))
    phrase *= ceil(_FEWEST_NOTES / len(phrase))
    form = Form.parse("||: A B :|| ||: C B :||", dict.fromkeys("ABC", len(phrase)))
    template = Template(
        "an opening and its answers", form, phrase * 4, tempo_of(tune), stand_in=_STAND_IN
    )
    return grafted(tune, opening.heard, template)
