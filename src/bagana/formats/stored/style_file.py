"""The style file: versioned JSON that can be shared, since it gives no tune away."""

from collections.abc import Iterator
from pathlib import Path

from attrs import evolve

from bagana.core.errors import InputError
from bagana.formats.decoding import decode, read_bytes
from bagana.formats.stored import style_migration
from bagana.formats.stored.companion_file import (
    check_style_name,
    companion_path,
    companion_text,
    is_held_whole,
    with_companion,
)
from bagana.formats.stored.harmony_migration import harmony_from_version_2
from bagana.formats.stored.json_document import Entry, document_text, read_document, within
from bagana.formats.stored.style_table import OPTIONAL, REQUIRED, style_from_fields, style_to_table
from bagana.models.chain.sharing import FEWEST_SHARED
from bagana.models.style import LeakTest, Style

FORMAT, VERSION = "bagana style", 3
_IN_COMPANION = "in_companion"


def style_text(style: Style) -> str:
    """A style's file. `style_from_text` gives back what `Style.shareable` does."""
    if is_held_whole(style) and not style.substitute:
        why = (
            "Everything that was learned is in the companion file, since it could give tunes away."
        )
        return document_text(FORMAT, VERSION, {"name": style.name, _IN_COMPANION: why})
    return document_text(FORMAT, VERSION, style_to_table(style.shareable()))


def style_files(style: Style, path: Path) -> Iterator[tuple[Path, bytes]]:
    """The style's file, and its companion if it has anything that the file must not hold."""
    check_style_name(path)
    yield path, style_text(style).encode()
    if is_held_whole(style) or style != style.shareable():
        yield companion_path(path), companion_text(style).encode()


def style_from_text(text: str) -> Style:
    return _opened(*read_document(text, FORMAT, VERSION), None)


def load_style(path: Path) -> Style:
    """A style file, with its companion file if that lies beside it."""
    data, companion = read_bytes(path), companion_path(path)
    with within(path):
        version, document = read_document(decode(data), FORMAT, VERSION)
        style = _opened(version, document, companion if companion.exists() else None)
    return evolve(style, file=path)


def _opened(version: int, document: Entry, companion: Path | None) -> Style:
    """Versions 1 and 2 were called shareable without a test."""
    style = _as_saved(version, document, companion)
    if version == 2 and style.harmony:
        style = evolve(style, harmony=harmony_from_version_2(style.harmony))
    is_due = version < 3 and not style.is_private and (style.corpus or style.model)
    return evolve(style, leak_test=LeakTest.DUE) if is_due else style


def _as_saved(version: int, document: Entry, companion: Path | None) -> Style:
    if version == 1:
        return style_migration.from_version_1(document, companion)
    if _IN_COMPANION not in document.entries():
        style = style_from_fields(document.fields(REQUIRED, OPTIONAL))
        if companion and style.lacks_companion:
            return with_companion(style, companion, version)
        return style
    name = document.fields(("name", _IN_COMPANION))["name"].text()
    if companion is None:
        raise InputError(
            "This style cannot be used without its companion file, whose name ends in "
            ".melodies.json. All that it learned is there, since it could give its tunes away. "
            f"Keep the two files together. To share a style, train it on {FEWEST_SHARED} or more "
            "tunes that are not versions of each other."
        )
    return evolve(with_companion(None, companion, version), name=name)
