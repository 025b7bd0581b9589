"""The companion file: a style's melodies, kept beside it so that the style can be shared alone."""

import hashlib
from pathlib import Path

from bagana.core.corpus import Corpus
from bagana.core.errors import InputError
from bagana.core.music.symbols import spelled
from bagana.core.style import Style
from bagana.formats.json_document import Entry, document_text, read_document

FORMAT, VERSION = "bagana melodies", 1
_ENDING = ".melodies.json"


def companion_path(style_path: Path) -> Path:
    """`reels.melodies.json` for `reels.json`."""
    return style_path.with_name(style_path.stem + _ENDING)


def check_style_name(path: Path) -> None:
    """Refuse to save a style where another style's companion would be."""
    if path.name.lower().endswith(_ENDING):
        raise InputError(f"{path}: names that end in {_ENDING} are for companion files. Rename it.")


def _seal(style: Style, melodies: tuple[bytes, ...]) -> str:
    """Ties melodies to the tunes that a style learned, whatever else is edited in either file."""
    learned = f"{spelled(style.alphabet)}\n{' '.join(sorted(style.fingerprints))}"
    return hashlib.blake2s(b"\xff".join([learned.encode(), *melodies]), digest_size=16).hexdigest()


def companion_text(style: Style, corpus: Corpus) -> str:
    """Each tune's title and played notes: a note is its place in the alphabet, in hexadecimal."""
    titles = [title.encode(errors="replace").decode() for title in corpus.titles]
    melodies = {"titles": titles, "notes": [melody.hex() for melody in corpus.melodies]}
    return document_text(FORMAT, VERSION, {"seal": _seal(style, corpus.melodies), **melodies})


def _melody(entry: Entry) -> bytes:
    try:
        return bytes.fromhex(entry.value)
    except (TypeError, ValueError):
        entry.refuse("two hexadecimal digits a note")


def corpus_from_text(text: str, style: Style) -> Corpus:
    """The melodies in a companion file, which must be this style's own."""
    fields = read_document(text, FORMAT, VERSION).fields(("seal", "titles", "notes"))
    titles = tuple(entry.text() for entry in fields["titles"].items())
    melodies = tuple(map(_melody, fields["notes"].items()))
    if fields["seal"].text() != _seal(style, melodies) or len(titles) != len(melodies):
        raise InputError(
            "These are not the melodies that the style beside them learned: they come from "
            "another training, or have been changed. Train again, or remove this file."
        )
    return Corpus(style.alphabet, titles, melodies)
