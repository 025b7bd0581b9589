"""Music that is already in memory: text, bytes, an open file, a music21 stream or MIDI numbers."""

import re
import sys
from pathlib import PurePath
from typing import Any, Protocol, runtime_checkable

from attrs import field, frozen

from bagana.core import limits
from bagana.core.errors import InputError

_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_MIDI_NUMBERS = range(12, 128)


@frozen
class MusicData:
    r"""What a music file would hold. `format` is its ending, such as "abc", "musicxml" or "mid".

    With no format, the content decides. `name` stands for the file's in messages and titles.

    >>> [tune] = bagana.read(bagana.MusicData("X:1\nM:2/4\nL:1/4\nK:D\nFE|D2|", "abc")).tunes
    >>> [pitch.midi for pitch in tune.pitches]
    [66, 64, 62]
    """

    content: str | bytes = field(repr=False)
    format: str = ""
    name: str = ""

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.content, str | bytes) or not isinstance(self.format, str):
            raise InputError(
                "Give the music as text or bytes, and its format's name, such as 'abc'."
            )
        limits.FILE_BYTES.check(len(self.content), self.name)

    @property
    def ending(self) -> str:
        name = self.format.strip(". ").lower()
        return "" if name in ("", "text") else f".{name}"

    @property
    def data(self) -> bytes:
        if isinstance(self.content, bytes):
            return self.content
        # Text has been decoded already, so the encoding that it declares no longer holds.
        return _XML_DECLARATION.sub("", self.content).encode(errors="replace")


@runtime_checkable
class OpenFile(Protocol):
    """A file that is open for reading, as text or as bytes."""

    def read(self, size: int, /) -> str | bytes: ...


@runtime_checkable
class Music21Stream(Protocol):
    """A score, a part, an opus or any other stream of music21, which need not be installed."""

    @property
    def isStream(self) -> bool: ...  # noqa: N802


def of_open_file(file: OpenFile) -> MusicData:
    """The rest of an open file, which stays open."""
    name = getattr(file, "name", "")
    path = PurePath(name if isinstance(name, str | PurePath) else "")
    try:
        return MusicData(file.read(limits.FILE_BYTES.most + 1), path.suffix, path.name)
    except InputError:
        raise
    except UnicodeError:
        raise InputError("This file is not in the encoding it was opened with. Use 'rb'.") from None
    except (OSError, ValueError):
        raise InputError("This file is not open for reading. Give the file's path.") from None


def of_stream(stream: Music21Stream) -> tuple[MusicData, ...]:
    """Each score of a stream as MusicXML, less the title and composer that music21 makes up."""
    music21, found = sys.modules["music21"], []
    made_up = f">{music21.defaults.title}<", f">{music21.defaults.author}<"
    scores: Any = stream.scores if isinstance(stream, music21.stream.Opus) else [stream]
    for score in scores:
        limits.STREAM_SIZE.check(max(len(score.recurse().notes), float(score.highestTime)))
    for score in scores:
        try:
            text = music21.musicxml.m21ToXml.GeneralObjectExporter(score).parse().decode()
        except music21.exceptions21.Music21Exception as error:
            raise InputError(f"music21 cannot write this stream as notation: {error}") from None
        found.append(
            MusicData(text.replace(made_up[0], "><").replace(made_up[1], "><"), "musicxml")
        )
    return tuple(found)


def is_midi_numbers(given: object) -> bool:
    """Whether these are numbers too high to be fingers or degrees."""
    numbers = given if isinstance(given, tuple) else ()
    return bool(numbers) and all(isinstance(n, int) and n in _MIDI_NUMBERS for n in numbers)


def of_numbers(numbers: tuple[int, ...], are_symbols: bool) -> MusicData:
    """One tune with no rhythm of its own: of a stated alphabet, of fingers, or of MIDI numbers."""
    limits.WRITTEN_NOTES.check(len(numbers))
    if are_symbols or max(numbers) < _MIDI_NUMBERS.start:
        return MusicData(" ".join(map(str, numbers)), "text")
    if stray := [number for number in numbers if number not in _MIDI_NUMBERS]:
        raise InputError(f"{stray[0]} is no pitch. Give MIDI numbers from 12 to 127.")
    return MusicData("\n".join(("pitch", *map(str, numbers))), "csv")
