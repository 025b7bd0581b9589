"""One frozen value for each kind of request. Past `from_options`, nothing reads a dictionary."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, TypeAlias

from attrs import field, fields_dict, frozen

from bagana.core.errors import InputError
from bagana.core.music.instrument import Instrument
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre
from bagana.core.music.symbols import Tuning
from bagana.core.music.tunings import ScalaScale
from bagana.core.problem.custom import AnyMetric, Rule
from bagana.core.song.poem import Poem
from bagana.core.tunes.chords import Progression
from bagana.core.tunes.tune import Tune
from bagana.models.style import Style
from bagana.pieces.spelling import NoteLike, NotesLike
from bagana.requests.options import Pins
from bagana.requests.playing import NONE, instrument_of, tuning_given
from bagana.requests.sources import Source

AUTO = "auto"


@frozen
class Requirements:
    """What any kind of request may ask of its pieces, named as in `options`.

    `kept` is the tune or the typed notes that `keep` takes from, if not the template's melody.
    With `names_instrument` and no `instrument`, a tune's own is taken away.
    """

    template_melody: NotesLike | None = None
    objective: str | None = None
    tuning: Tuning | ScalaScale | str | None = None
    first: NoteLike | None = None
    last: NoteLike | None = None
    pins: Pins | None = None
    keep: str | int | Sequence[str | int] | None = None
    kept: Tune | NotesLike | None = None
    lowest: NoteLike | None = None
    highest: NoteLike | None = None
    max_leap: int | None = None
    allow: NotesLike | None = None
    forbid: str | Sequence[NotesLike] | None = None
    max_copy: int | str | None = None
    key: str | Key | None = None
    tempo: str | float | None = None
    title: str | None = None
    sound: str | None = None
    instrument: Instrument | None = None
    names_instrument: bool = False
    arrange: str | None = None
    chords: str | None = None
    metrics: AnyMetric | Sequence[AnyMetric | Callable[..., float]] | None = None
    rules: Rule | Sequence[Rule | Callable[..., bool]] | None = None
    surprise: str | None = None
    pairs: bool | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any], kept: Tune | NotesLike | None) -> Self:
        """It reads any files that describe the instrument and the tuning."""
        given = {name: value for name, value in options.items() if name in fields_dict(cls)}
        given["names_instrument"] = given.get("instrument") is not None
        given["instrument"] = instrument_of(given.get("instrument"))
        given["tuning"] = tuning_given(given.get("tuning"))
        return cls(**given, kept=kept)

    @property
    def finds_chords(self) -> bool:
        return (self.chords or "").strip().lower() == AUTO

    @cached_property
    def progression(self) -> Progression | None:
        """The chords that are given, if any are."""
        if self.chords is None or self.chords.strip().lower() in (AUTO, NONE):
            return None
        return Progression.parse(self.chords)


@frozen
class Shape:
    """What the user chose of a whole tune. The rest is drawn as the corpus has it."""

    metre: str | Metre | None = None
    mode: str | None = None
    form: str | None = None
    bars: int | None = None


@frozen
class _Request:
    """`poem` has any words to set. `arguments` ask for the same thing on the command line."""

    style: Style = field(repr=False)
    source: Source
    wanted: Requirements
    poem: Poem | None = field(default=None, kw_only=True)
    arguments: str = field(default="", kw_only=True)

    @property
    def is_steered(self) -> bool:
        """Whether each piece gets a template of its own."""
        is_fixed = isinstance(self, Continue) and self.shape is None
        return not (is_fixed or isinstance(self, OnTemplate))


@frozen
class OnTemplate(_Request):
    """New notes in the source's form and rhythm."""


@frozen
class Score(OnTemplate):
    """The figures of notes that exist already, in the source's form."""


@frozen
class NewWords(Score):
    """The source's tune as it is, with the poem under it."""


@frozen
class WholeTune(_Request):
    """A new form and rhythm for each piece.

    The source is the style's own template, which serves the commands that need a fixed one.
    """

    shape: Shape


@frozen
class Continue(_Request):
    """A tune that goes on from an opening. With no `shape` it is in the source's fixed form."""

    opening: Tune
    shape: Shape | None


@frozen
class Redo(_Request):
    """Some bars or lines of the source's tune again; with `restate`, their restatements too.

    With lines, the poem has the words of those alone.
    """

    bars: str
    restate: bool

    @property
    def is_by_lines(self) -> bool:
        return self.bars.strip().lower().startswith(("line", "phrase"))


@frozen
class Vary(_Request):
    """The source's tune, with about this share of its notes changed."""

    share: float

    def __attrs_post_init__(self) -> None:
        if not 0 < self.share <= 1:
            why = f"The share to vary is {self.share}. Give one above 0 and up to 1, such as 0.3."
            raise InputError(why, "vary")


Request: TypeAlias = OnTemplate | WholeTune | Continue | Redo | Vary
