"""Finds the words that a text, a file's name or a poem stands for."""

import os
import re
from pathlib import Path

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.song.poem import Poem
from bagana.formats.decoding import decode, read_bytes
from bagana.requests.options import PathLike
from bagana.requests.sources import paths_among

_FILE_NAME = re.compile(r"[^\n]*\.(?i:txt|text|md|docx?|odt|rtf|pdf)|\S*\w[/\\]\w\S*")
_NOT_PLAIN = (".abc", ".xml", ".musicxml", ".krn", ".json", ".toml", ".rtf", ".html")


def poem_of(given: Poem | PathLike) -> Poem:
    """The words themselves, or those in a text file."""
    from bagana.formats.verse.reader import read_poem

    if isinstance(given, Poem):
        return given
    if isinstance(given, str):
        limits.SONG_CHARACTERS.check(len(given))
        is_file = any(path.is_file() for path in paths_among(given))
        if not is_file and not _FILE_NAME.fullmatch(given):
            return read_poem(given)
    if (path := Path(given)).suffix.lower() in _NOT_PLAIN:
        raise InputError(
            f"{path} is not plain words. Save the verses alone as a .txt file.", "words"
        )
    data = read_bytes(path)
    try:
        return read_poem(decode(data))
    except InputError as error:
        raise type(error)(f"{os.fspath(given)}: {error}", error.option) from None


def on_one_line(text: str) -> str:
    """The same words as a command line takes them, with slashes for line ends."""
    verses = re.split(r"\n\s*\n", text.strip())
    return " // ".join(" / ".join(map(str.strip, verse.splitlines())) for verse in verses)
