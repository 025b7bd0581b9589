"""A piece: written notes, with the specification that they answer."""

from functools import cached_property

from attrs import evolve, field, frozen

from bagana.core.corpus import Copied
from bagana.core.music.form import Window
from bagana.core.music.pitch import Pitch
from bagana.core.music.symbols import Word
from bagana.core.music.tune import Tune
from bagana.core.problem.metrics import (
    Metrics,
    base_value,
    fault_counts,
    information,
    measure,
    occurrences,
)
from bagana.core.problem.specification import Specification


@frozen
class Origin:
    """How a piece came about: the command, its seed, and its settings by name."""

    command: str
    seed: int | None = None
    settings: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        seed = [] if self.seed is None else [f"seed {self.seed}"]
        settings = [f"{name} {value}" for name, value in self.settings]
        return "; ".join([f"bagana {self.command}", *seed, *settings])


@frozen
class Milestone:
    """The best written notes that a search had after this many evaluations and moves."""

    evaluations: int
    moves: int
    notes: Word


@frozen
class Piece:
    """Written notes in a specification's form. Metrics come from the plain scorer, on demand.

    `number` counts the pieces of one run from 1, and is None for a lone piece. `seconds` is the
    solver's time, without start-up. `name` is the title of a piece that was scored, not generated.
    """

    spec: Specification = field(repr=False)
    notes: Word
    origin: Origin = Origin("score")
    number: int | None = None
    seconds: float = field(default=0.0, eq=False)
    trace: tuple[Milestone, ...] = field(default=(), repr=False)
    name: str | None = None

    @property
    def is_generated(self) -> bool:
        return self.origin.command != "score"

    @property
    def title(self) -> str:
        """A generated piece says so, and never passes for its template."""
        template = self.spec.template
        if not self.is_generated:
            return self.name or template.title
        name = "Generated piece" + (f" {self.number}" if self.number else "")
        return name if self.spec.key else f"{name} in the form of {template.title}"

    @cached_property
    def metrics(self) -> Metrics:
        return measure(self.spec, self.notes)

    @property
    def value(self) -> float:
        """The objective's base metric, plus any weighted metrics of the user's."""
        return base_value(self.spec, self.metrics)

    @property
    def faults(self) -> tuple[int, ...]:
        """The counts that the objective minimises before `value`, in order of priority."""
        return fault_counts(self.spec, self.metrics)

    @property
    def pitches(self) -> tuple[Pitch, ...]:
        """The pitch of each written note."""
        return tuple(map(self.spec.tuning.pitches.__getitem__, self.notes))

    @cached_property
    def surprises(self) -> tuple[float | None, ...]:
        """Each written note's information in bits when first heard; None for the opening note."""
        form = self.spec.template.form
        bits = information(self.spec.style, form, self.notes)
        first_heard = {b: value for (_, b), value in reversed([*bits.items()])}
        first_heard.pop(form.played[0], None)
        return tuple(map(first_heard.get, range(len(self.notes))))

    @property
    def unword_windows(self) -> list[Window]:
        """The written notes of each unword."""
        return occurrences(self.spec.style.unword_notes, self.spec.template.form, self.notes)

    @cached_property
    def copied(self) -> Copied | None:
        """The longest passage shared with the template or the corpus, if either is at hand."""
        form = self.spec.template.form
        played = [self.notes[note] for note in form.played]
        runs = filter(None, (source.longest_copy(played) for source in self.spec.sources))
        if (run := max(runs, key=lambda run: run.length, default=None)) is None:
            return None
        notes = form.played[run.start : run.start + run.length]
        return evolve(run, kept=sum(form.sources[note][0] in self.spec.pinned for note in notes))

    @cached_property
    def tune(self) -> Tune:
        """The piece as the writers of music files take it."""
        spec, template = self.spec, self.spec.template
        remarks = (str(self.origin) if self.is_generated else "", template.stand_in)
        return Tune(
            title=self.title,
            form=template.form,
            notes=self.notes,
            rhythm=template.rhythm,
            key=spec.key,
            tuning=None if spec.key else spec.tuning,
            tempo=template.tempo,
            remarks=tuple(filter(None, remarks)),
        )
