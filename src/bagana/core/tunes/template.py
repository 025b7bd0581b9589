"""A template: the form, rhythm and pinned notes that a new piece is composed into."""

from attrs import Factory, evolve, field, frozen

from bagana.core.errors import InputError
from bagana.core.form.bar_form import BarForm
from bagana.core.form.form import Form
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Rhythm, plain_rhythm
from bagana.core.music.symbols import Symbol, Word
from bagana.core.tunes.annotations import Annotations
from bagana.core.tunes.character import Character
from bagana.core.tunes.marks import TEMPO_ADVICE, is_tempo

USUAL_TEMPO = 100
OUR_RHYTHM = "No rhythm was given, so the even beats are a stand-in of ours."


@frozen
class Pin:
    """A written note (counted from 0) that must have a given symbol."""

    note: int
    symbol: Symbol


@frozen
class Sketch:
    """The plan of a whole tune, with none of its notes. Only the `bar_form` need be known.

    Heights are in steps above the tonic, or along the alphabet: `centre` is the tune's mean,
    `centres` each part's, and `finals` those on which each part and ending closes. A lone final
    is the tune's. `scale` has a bit for each degree that is used, and `shares` grades how much.
    `extremes` are the bars in which the highest note and the lowest first come, and `widest`
    is the steps of the widest leap. `leaping` grades how many moves are leaps, and `triadic` how
    many half bars keep to one triad. `cadences` has notes that end a song's lines, with heights.
    """

    bar_form: BarForm
    centre: int | None = None
    character: Character | None = None
    scale: int = 0
    finals: tuple[int, ...] = ()
    centres: tuple[int, ...] = ()
    shares: tuple[int, ...] = ()
    extremes: tuple[int, ...] = ()
    widest: int | None = None
    triadic: int | None = None
    leaping: int | None = None
    cadences: tuple[tuple[int, int], ...] = ()

    @property
    def roughly(self) -> "Sketch":
        """What holds in any form, which is as much as a style without its companion draws."""
        return evolve(self, finals=self.finals[-1:], centres=(), extremes=())


def _even_beats(template: "Template") -> Rhythm:
    return plain_rhythm(len(notes) for _, notes in template.form.spans)


@frozen
class Template(Annotations):
    """A form with one timing per written note.

    `melody` is the template's own written notes, if known; it gives the contour, the similarity
    and the register. With a `key`, the melody and pins are degrees of it. `tempo` is in quarter
    notes a minute. `stand_in` is a sentence on what we made up for it, if anything. If a person
    typed its repeats, they hold whatever else is asked; found ones may give way.
    """

    title: str
    form: Form
    rhythm: Rhythm = field(default=Factory(_even_beats, takes_self=True), repr=False)
    tempo: float = USUAL_TEMPO
    key: Key | None = None
    pins: tuple[Pin, ...] = ()
    melody: Word | None = None
    stand_in: str = ""
    sketch: Sketch | None = field(default=None, repr=False)
    repeats_are_typed: bool = field(default=False, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        written = self.form.written_count
        verses = (("verse", verse) for verse in self.words)
        for name, row in (("rhythm", self.rhythm), ("melody", self.melody), *verses):
            if row is not None and len(row) != written:
                raise InputError(
                    f"The {name} has {len(row)} notes, but the pattern {self.form} has {written} "
                    "written notes (each section once through). Give one for each."
                )
        if not is_tempo(self.tempo):
            raise InputError(f"The tempo is {self.tempo}. {TEMPO_ADVICE}")
        for pin in self.pins:
            self.form.locate(pin.note + 1)

    @property
    def has_found_repeats(self) -> bool:
        return self.form.is_found and not self.repeats_are_typed
