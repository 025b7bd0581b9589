"""A tune: what is read from a music file, and what is written to one."""

from functools import cached_property
from pathlib import Path

from attrs import evolve, field, frozen

from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.rhythm import Rhythm
from bagana.core.music.symbols import Tuning, Word
from bagana.core.tunes.annotations import MADE_BY_US, Annotations
from bagana.core.tunes.arrangement import Arrangement

TYPED_TITLE = "Typed notes"
_OUR_VOICES = "Any voices under the melody were added by bagana."


@frozen
class FilePart:
    """One of the parts, staves, voices or tracks of a tune's file. They count from 1."""

    number: int
    name: str
    notes: int
    is_melody: bool


@frozen
class Stated:
    """What a tune's file says of its key and its first bar line, before any note is looked at.

    With no `key` it may still give a `signature`, in sharps. A bare tonic, such as ABC's `K:G`, is
    taken for major but has no `mode`. A file whose first note is at the very start, as many
    programs write MIDI, does not say what `upbeat` it has.
    """

    key: Key | None
    signature: int | None = None
    mode: bool = True
    upbeat: bool = True


@frozen
class Tune(Annotations):
    """A melody with its form and rhythm, one entry per written note.

    With a `key` the notes are degrees of it. Without one they are fingers or other symbols, and
    sound as `tuning` says. `tempo` is in quarter notes a minute. `remarks` are lines to print with
    it, such as how it was generated. If `rhythm_is_ours`, the notes were typed without lengths,
    and the rhythm is a plain stand-in. Its chords, words, marks and credits are `Annotations`.
    An `arrangement` has further voices, which only the writers and the player know of.

    A tune that was read has its `file`, its `number` if the file gives one (ABC's X:), the
    `parts` that it was chosen from, and an `origin` that locates it for messages. Its key and
    its upbeat may be guesses from all its notes, where a listener goes by what was `stated`.
    """

    title: str
    form: Form
    notes: Word
    rhythm: Rhythm = field(repr=False)
    key: Key | None = None
    tuning: Tuning | None = field(default=None, repr=False)
    tempo: float | None = None
    origin: str = field(default="", eq=False)
    remarks: tuple[str, ...] = ()
    file: Path | None = field(default=None, eq=False, repr=False)
    number: int | None = field(default=None, eq=False, repr=False)
    parts: tuple[FilePart, ...] = field(default=(), eq=False, repr=False)
    rhythm_is_ours: bool = field(default=False, eq=False, repr=False)
    arrangement: Arrangement | None = field(default=None, repr=False)
    stated: Stated | None = field(default=None, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        if not len(self.notes) == len(self.rhythm) == self.form.written_count:
            raise InputError(
                f"{self.title!r} has {len(self.notes)} notes and {len(self.rhythm)} lengths, "
                f"but its pattern has {self.form.written_count} written notes."
            )

    def with_arrangement(self, arrangement: Arrangement | None) -> "Tune":
        """With these voices or none, and a remark so that its credits' authors are not blamed."""
        remarks = [text for text in self.remarks if text != _OUR_VOICES]
        return evolve(
            self,
            arrangement=arrangement,
            remarks=(*remarks, _OUR_VOICES) if arrangement else tuple(remarks),
            credits=tuple(credit for credit in self.credits if credit.text != _OUR_VOICES),
        )

    @cached_property
    def used_notes(self) -> Word:
        """Each note that it has, once, in order of appearance."""
        return tuple(dict.fromkeys(self.notes))

    @cached_property
    def pitches(self) -> tuple[Pitch, ...]:
        """The pitch of each written note."""
        alphabet = sorted(self.used_notes, key=str)
        if self.key:
            tuning = Tuning.of_key(self.key, alphabet)
        else:
            tuning = self.tuning or Tuning.of_white_keys(alphabet)
        return tuple(map(tuning.pitches.__getitem__, self.notes))

    @property
    def named_notes(self) -> Word | tuple[Pitch, ...]:
        """The written notes as a person names them: pitches, or else fingers or other symbols."""
        return self.pitches if self.key else self.notes

    @property
    def is_generated(self) -> bool:
        """Whether it says that bagana composed or reworked it."""
        return any(map(MADE_BY_US.match, (*self.remarks, *(text for _, text in self.credits))))

    @property
    def played(self) -> Word:
        """The notes with every repeat unrolled."""
        return tuple(map(self.notes.__getitem__, self.form.played))


@frozen
class Notice:
    """Something that was skipped or guessed: in which file and tune, and why."""

    where: str
    why: str

    def __str__(self) -> str:
        return f"{self.where}: {self.why}"


@frozen
class Reading:
    """The tunes in some files, with everything that was left out or guessed on the way."""

    tunes: tuple[Tune, ...] = ()
    skipped: tuple[Notice, ...] = ()
    guessed: tuple[Notice, ...] = ()
