"""Melodies that are typed or listed in place, rather than named as a file."""

import re
from typing import TypeGuard

from bagana.briefing.collections import is_collection
from bagana.briefing.options import BriefOptions
from bagana.briefing.sources import paths_among, read_key
from bagana.core.music.form import Form
from bagana.core.music.pitch import Degree, Pitch
from bagana.core.music.symbols import spelled
from bagana.core.music.template import Template
from bagana.core.music.tune import Reading
from bagana.core.problem.spelling import NoteLike, NotesLike, Spelling
from bagana.core.style import Style

_FILE_NAME = re.compile(r"[^|]*\.[A-Za-z]{2,8}")
# Several notes in one text: apart, or fingers run together.
_SEVERAL = re.compile(r"\S[\s,;|]+\S|^[0-9]{3}")


def is_typed(given: object) -> TypeGuard[NotesLike]:
    """Whether this is one melody's notes: a text that names no file, or a list of single notes."""
    if isinstance(given, str):
        return not (paths_among(given) or _FILE_NAME.fullmatch(given) or is_collection(given))
    return isinstance(given, tuple) and all(map(_is_one_note, given))


def _is_one_note(given: object) -> bool:
    if isinstance(given, str):
        return not _SEVERAL.search(given) and is_typed(given)
    return isinstance(given, int | Degree | Pitch)


def read_notes(
    notes: NotesLike, style: Style, template: Template | None, options: BriefOptions
) -> Reading:
    """Typed notes as a tune, in a template's key. Without one it is estimated, and is stated."""
    from bagana.formats.readers.typed_notes import read_typed

    blank = Template("", Form.through_composed(1))
    spelling = Spelling.of(style, template or blank, options.get("tuning"))

    def note_of(token: str) -> NoteLike:
        return (spelling.key and Pitch.named(token)) or spelling.symbol(token)

    text = notes if isinstance(notes, str) else spelled(notes)
    key = (template.key or spelling.key) if template else read_key(options)
    return read_typed(text, note_of, spelling.key and key, spelling.key)
