"""The options that several commands share, for Python and the command line alike."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Protocol, TypeAlias, TypedDict, runtime_checkable

from bagana.core.music.instrument import SOUNDS, Instrument
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre
from bagana.core.music.symbols import Symbol, Tuning
from bagana.core.problem.custom import AnyMetric, Rule
from bagana.core.song.poem import Poem
from bagana.core.tunes.template import Template
from bagana.core.tunes.tune import Reading, Tune
from bagana.formats.music_data import Music21Stream, MusicData, OpenFile
from bagana.models.style import Style
from bagana.pieces.piece import Piece
from bagana.pieces.spelling import NoteLike, NotesLike
from bagana.requests.keywords import Option


@runtime_checkable
class Learned(Protocol):
    """What `train` returns."""

    @property
    def style(self) -> Style: ...

    @property
    def guessed(self) -> object: ...


@runtime_checkable
class Composed(Protocol):
    """What `generate`, `sample`, `solve` and `score` return."""

    @property
    def pieces(self) -> tuple[Piece, ...]: ...


PathLike: TypeAlias = str | os.PathLike[str]
StyleLike: TypeAlias = Style | Learned | PathLike
InMemory: TypeAlias = MusicData | bytes | OpenFile | Music21Stream | Sequence[int]
TuneLike: TypeAlias = Tune | Piece | Reading | Composed | PathLike | InMemory
TunesLike: TypeAlias = TuneLike | Iterable[TuneLike]
TemplateLike: TypeAlias = Template | TuneLike
Pins: TypeAlias = Mapping[str | int, NoteLike] | Sequence[tuple[str | int, NoteLike] | str] | str

FORM, NOTES, READING = "Style and form", "Hard constraints", "Reading tunes"
WHOLE, STEERING, SOUND = "A whole new tune", "Steering", "Key, sound and harmony"

Seed: TypeAlias = Annotated[
    int | None, Option("Repeats a run. Without it a fresh seed is drawn, and shown.")
]
Count: TypeAlias = Annotated[int, Option("How many pieces, for each template.")]
OnlyPiece: TypeAlias = Annotated[int | None, Option("Give only this piece of those counted.")]
OnlyTune: TypeAlias = Annotated[
    str | int | None,
    Option(
        "Pick a tune of a tunebook: its number, or words of its title.", "NUMBER|TITLE", READING
    ),
]
Alphabet: TypeAlias = Annotated[
    str | Sequence[Symbol] | None,
    Option("Typed symbols from low to high, if not fingers 1 to 5 or note names.", None, READING),
]


class ReadOptions(TypedDict, total=False):
    """For whatever reads tunes, where a guess is wrong."""

    part: Annotated[
        str | int | None, Option("The part that has the melody.", "NAME|NUMBER", READING)
    ]
    read_key: Annotated[
        str | Key | None,
        Option("The key that the tunes are in, such as 'E minor'.", "KEY", READING),
    ]


class SelectOptions(ReadOptions, total=False):
    """For the commands that take many tunes, and may use only some."""

    mode: Annotated[str | None, Option("Only tunes in this mode, such as dorian.", None, READING)]
    metre: Annotated[
        str | Metre | None, Option("Only tunes in this metre, such as 6/8.", None, READING)
    ]
    tune: OnlyTune
    alphabet: Alphabet


class BriefOptions(ReadOptions, total=False):
    """What to compose. Each key is the command-line option of that name; None is its default."""

    style: Annotated[
        StyleLike | None, Option("bagana (the default), or a trained style.", "NAME|FILE", FORM)
    ]
    template: Annotated[
        TemplateLike | Iterable[TemplateLike] | None,
        Option("tew-semagn-hagere, yibelahala, a template file or any tune.", "NAME|FILE", FORM),
    ]
    tune: OnlyTune
    pattern: Annotated[str | None, Option("A form, such as '||: A B :|| C'.", "TEXT", FORM)]
    lengths: Annotated[
        str | Mapping[str, int] | None, Option("Its segments' lengths: A=6,B=6,C=4.", "TEXT", FORM)
    ]
    template_melody: Annotated[
        NotesLike | None,
        Option("The template's written notes, for contour and similarity.", "NOTES", FORM),
    ]
    objective: Annotated[
        str | None,
        Option(
            "XE, DI, DE or TY, then u (no unwords), i (contour) or a (no antipatterns). "
            "Default: the style's.",
            "NAME",
            FORM,
        ),
    ]
    first: Annotated[NoteLike | None, Option("The first note; 'any' unpins it.", "NOTE", NOTES)]
    last: Annotated[NoteLike | None, Option("The last note; 'any' unpins it.", "NOTE", NOTES)]
    pins: Annotated[
        Pins | None, Option("Pin a note: 9=4 or B.3=4.", "PLACE=NOTE", NOTES, "pin", True)
    ]
    keep: Annotated[
        str | int | Sequence[str | int] | None,
        Option("Keep these segments or parts, or sections by number.", "A,B", NOTES),
    ]
    keep_from: Annotated[
        TunesLike | NotesLike | None,
        Option("The tune to keep notes from, to redo or to vary.", "NOTES|FILE", NOTES, "from"),
    ]
    lowest: Annotated[NoteLike | None, Option("The lowest note.", "NOTE", NOTES)]
    highest: Annotated[NoteLike | None, Option("The highest note.", "NOTE", NOTES)]
    max_leap: Annotated[int | None, Option("The largest leap.", "SEMITONES", NOTES)]
    allow: Annotated[NotesLike | None, Option("Use only these notes.", "NOTES", NOTES)]
    forbid: Annotated[
        str | Sequence[NotesLike] | None,
        Option("Never these notes in a row.", "NOTES", NOTES, repeatable=True),
    ]
    max_copy: Annotated[
        int | str | None,
        Option("The longest passage to share with the corpus or template.", "N|off", NOTES),
    ]
    key: Annotated[
        str | Key | None, Option("Such as 'A dorian'; a bare A keeps the mode.", "KEY", SOUND)
    ]
    tempo: Annotated[
        str | float | None, Option("Such as 3/8=116, or quarter notes a minute.", "TEMPO", SOUND)
    ]
    title: Annotated[str | None, Option("The title to print.", "TEXT", SOUND)]
    sound: Annotated[str | None, Option(f"One of {', '.join(SOUNDS)}.", "NAME", SOUND)]
    instrument: Annotated[
        Instrument | PathLike | None,
        Option(
            "whistle, flute, fiddle, melodeon, pipes, recorder, voice, soprano, alto, tenor, bass, "
            "or a file that describes another.",
            "NAME|FILE",
            SOUND,
        ),
    ]
    tuning: Annotated[
        Tuning | PathLike | None,
        Option("tezeta, anchihoye, note names, cents, hertz, or a Scala file.", "TUNING", SOUND),
    ]
    arrange: Annotated[str | None, Option("Add voices: bass, duet or satb.", "KIND", SOUND)]
    chords: Annotated[
        str | None,
        Option("Such as 'G | C D', repeated as needed; auto to find them; or none.", "TEXT", SOUND),
    ]
    metrics: AnyMetric | Sequence[AnyMetric | Callable[..., float]] | None
    rules: Rule | Sequence[Rule | Callable[..., bool]] | None


class GenerateOptions(BriefOptions, total=False):
    """What only `generate` can do: draw a whole tune, or rework one."""

    words: Annotated[
        Poem | PathLike | None,
        Option("Words to set: a line is a phrase, and / ends one.", "FILE|TEXT", WHOLE),
    ]
    metre: Annotated[str | Metre | None, Option("Such as 6/8.", "METRE", WHOLE)]
    mode: Annotated[str | None, Option("Such as dorian.", "MODE", WHOLE)]
    form: Annotated[str | None, Option("Its parts, such as AABB.", "LETTERS", WHOLE)]
    bars: Annotated[int | None, Option("The length of each part.", "N", WHOLE)]
    start: Annotated[
        TunesLike | NotesLike | None, Option("An opening to continue.", "NOTES|FILE", STEERING)
    ]
    redo: Annotated[
        str | int | Sequence[int] | None,
        Option(
            "Compose these bars again: 5-8,13 (a pickup is bar 0), or 'line 2'.", "BARS", STEERING
        ),
    ]
    restate: Annotated[bool | None, Option("Redo the bars that restate them too.", None, STEERING)]
    vary: Annotated[
        float | None, Option("Change about this share of the notes.", "SHARE", STEERING)
    ]
    surprise: Annotated[
        str | None,
        Option("Bounds, such as '9>=8,rest<=4', 'entropy:9>=2.5' or '9=step'.", "BOUNDS", STEERING),
    ]
    pairs: Annotated[
        bool | None, Option("Give each a control that lacks its surprising note.", None, STEERING)
    ]
