"""A piece: written notes, with the specification that they were made for."""

from functools import cached_property
from statistics import fmean
from typing import Any

from attrs import asdict, evolve, field, frozen

from bagana.core.form.form import Window
from bagana.core.music.pitch import Pitch
from bagana.core.music.symbols import Word
from bagana.core.tunes.annotations import MADE_BY_US
from bagana.core.tunes.arrangement import Arrangement
from bagana.core.tunes.template import OUR_RHYTHM
from bagana.core.tunes.tune import Tune
from bagana.core.version import VERSION
from bagana.models.corpus.corpus import Copied
from bagana.pieces.metrics import Metrics, measure, occurrences
from bagana.pieces.specification import Specification
from bagana.pieces.verdict import critic_metric, verdict


@frozen
class Origin:
    """How a piece came about: by which function, with what seed, and its settings by name.

    `arguments` are those of the command that makes the piece again, quoted for a shell.
    """

    function: str
    seed: int | None = None
    settings: tuple[tuple[str, str], ...] = ()
    arguments: str = field(default="", eq=False)
    version: str = VERSION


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
    `arrangement` has any added voices. A control is the piece before it, less its surprising note.
    """

    spec: Specification = field(repr=False)
    notes: Word
    origin: Origin = Origin("score")
    number: int | None = None
    seconds: float = field(default=0.0, eq=False)
    trace: tuple[Milestone, ...] = field(default=(), repr=False)
    name: str | None = None
    arrangement: Arrangement | None = field(default=None, repr=False)
    is_control: bool = False

    @property
    def is_generated(self) -> bool:
        return self.origin.function != "score" and self.name is None

    @property
    def title(self) -> str:
        """A generated piece's title says so, so that it is not mistaken for its template."""
        template = self.spec.template
        if not self.is_generated:
            return self.spec.title or self.name or template.title
        name = (self.spec.title or "Generated piece") + (f" {self.number}" if self.number else "")
        name += " (control)" * self.is_control
        is_plain = self.spec.key or self.spec.title or template.form.is_found
        return name if is_plain else f"{name} in the form of {template.title}"

    @property
    def command(self) -> str:
        """One shell line that makes this very piece again."""
        spec = self.spec
        from_python = {"rules": spec.constraints.rules, "metrics": spec.metrics}
        own = " and ".join(name for name, given in from_python.items() if given)
        words = ("bagana", self.origin.function, spec.arguments, self.origin.arguments)
        return " ".join(filter(None, (*words, own and f"# with {own} from Python")))

    @property
    def record(self) -> dict[str, str]:
        """What made the piece: the release, the style's hash, the seed and the settings."""
        seed = {} if self.origin.seed is None else {"seed": str(self.origin.seed)}
        made = {"version": self.origin.version, "style-hash": self.spec.style.digest, **seed}
        return made | dict(self.origin.settings)

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle omits the corpus and learned model, and keeps the figures that need them."""
        is_trained = self.spec.style.counts is not None
        names = (
            ("metrics", "plain_metrics", "copied", "surprises", "surprise_model")
            if is_trained
            else ()
        )
        fields = asdict(self, recurse=False) | {"spec": self.spec.shareable}
        return _unpickled, (type(self), fields, {name: getattr(self, name) for name in names})

    @cached_property
    def metrics(self) -> Metrics:
        learned = [("bits", fmean(self._bits))] if self.spec.learned else []
        if (critic := critic_metric(self.spec.style, self.tune)) is not None:
            learned.append(("critic", critic))
        plain = self.plain_metrics.extra
        return evolve(self.plain_metrics, extra=(*plain[:1], *learned, *plain[1:]))

    @cached_property
    def plain_metrics(self) -> Metrics:
        """The metrics less `bits` and `critic`, which take far longer."""
        return measure(self.spec, self.notes)

    @property
    def critic_words(self) -> str:
        """The metric `critic` as a sentence, if the style has one."""
        return verdict(self.metrics.by_name().get("critic"))

    @cached_property
    def _bits(self) -> list[float]:
        return list(self.spec.listener.information(self.tune).tolist())

    @cached_property
    def surprise_model(self) -> str:
        """The model that gave `surprises`."""
        return self.spec.listener.name

    @property
    def value(self) -> float:
        """The objective's base metric, plus any weighted metrics of the user's."""
        values = self.plain_metrics.by_name()
        own = sum(metric.weight * (values[metric.name] or 0.0) for metric in self.spec.metrics)
        return (values[self.spec.objective.base] or 0.0) + own

    @property
    def faults(self) -> tuple[int, ...]:
        """What is minimised before `value`, in order. A fault that the objective allows is 0."""
        objective, metrics = self.spec.objective, self.plain_metrics
        return (
            metrics.impossible,
            metrics.unwords if objective.unwords else 0,
            (metrics.contour or 0) if objective.contour else 0,
            metrics.antipatterns if objective.antipatterns else 0,
        )

    @property
    def pitches(self) -> tuple[Pitch, ...]:
        """The pitch of each written note."""
        return tuple(map(self.spec.tuning.pitches.__getitem__, self.notes))

    @cached_property
    def surprises(self) -> tuple[float | None, ...]:
        """Each written note's information in bits when first heard; None for the opening note."""
        first = self.spec.template.form.played[0]
        return tuple(None if note == first else bits for note, bits in enumerate(self._bits))

    @property
    def unword_windows(self) -> list[Window]:
        """The written notes of each unword."""
        return occurrences(self.spec.style.chain.unword_notes, self.spec.template.form, self.notes)

    @cached_property
    def copied(self) -> Copied | None:
        """The longest passage shared with the template or the corpus, if either is at hand."""
        form = self.spec.template.form
        played = [self.notes[note] for note in form.played]
        runs = filter(None, (s.longest_copy(played, self.spec.key) for s in self.spec.sources))
        if (run := max(runs, key=lambda run: run.length, default=None)) is None:
            return None
        notes = form.played[run.start : run.start + run.length]
        return evolve(run, kept=sum(form.sources[note][0] in self.spec.pinned for note in notes))

    @cached_property
    def tune(self) -> Tune:
        """The piece as the writers of music files take it."""
        spec, template = self.spec, self.spec.template
        key = spec.own_key
        made = (
            f"Generated by bagana {self.origin.version}, in the style {spec.style.name} "
            f"({spec.style.digest}).",
            self.command,
        )
        remarks = tuple(
            filter(None, (*made, template.stand_in) if self.is_generated else (template.stand_in,))
        )
        notes = tuple(map(key.degree, self.pitches)) if key and key != spec.key else self.notes
        return Tune(
            self.title,
            template.form,
            notes,
            template.rhythm,
            key,
            tuning=None if key else spec.tuning,
            tempo=template.tempo,
            rhythm_is_ours=template.stand_in == OUR_RHYTHM,
            remarks=remarks,
            **self._annotations(remarks),
        ).with_arrangement(self.arrangement)

    def _annotations(self, remarks: tuple[str, ...]) -> dict[str, Any]:
        """The template's, less the ornaments of notes that were replaced, and outdated remarks."""
        template, is_new = self.spec.template, self.is_generated
        old = template.melody if is_new and template.melody else self.notes
        marks = (
            m for m in template.marks if not m.embellishes or old[m.note] == self.notes[m.note]
        )
        credits = (
            credit
            for credit in template.credits
            if credit.text not in remarks and not (is_new and MADE_BY_US.match(credit.text))
        )
        return template.annotations | {"marks": tuple(marks), "credits": tuple(credits)}


def _unpickled(kind: type[Piece], fields: dict[str, Any], figures: dict[str, object]) -> Piece:
    piece = kind(**fields)
    for name, value in figures.items():
        object.__setattr__(piece, name, value)
    return piece
