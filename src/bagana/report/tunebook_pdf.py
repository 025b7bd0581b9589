"""Tunes as a PDF to print, set by typst from the engraved lines and any sheet of fingers."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import typst
from attrs import asdict

from bagana.core import limits
from bagana.core.errors import OutputError
from bagana.core.tunes.tune import Tune
from bagana.formats.notation.markings import bylines, footnotes, small_print
from bagana.formats.safe_text import one_line
from bagana.formats.svg.engraving import Engraving, engraving_at, printed_heads
from bagana.formats.svg.flatten import FONTS
from bagana.formats.svg.pages import Press
from bagana.report.finger_sheet import finger_sheet, is_in_fingers, tuning_words

_TEMPLATE = Path(__file__).parent / "templates" / "tunebook.typ"
# Typst's own fonts have Latin, Greek and Cyrillic, with punctuation, accidentals and ties.
_OTHER_SCRIPTS = re.compile("[^\x00-\u052f\u1e00-\u206f\u266d-\u266f]")
_GLYPH = re.compile(r'href="#([^"]+)"')


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts()


def _check_fonts(text: str) -> None:
    """Refuse letters that no font has, which typst would print as empty boxes."""
    if not (lacking := set(_OTHER_SCRIPTS.findall(text))):
        return
    from matplotlib.ft2font import FT2Font

    for path in dict.fromkeys(font.path for font in _fonts().fonts() if font.path):
        font = FT2Font(path)
        if not (lacking := {letter for letter in lacking if not font.get_char_index(ord(letter))}):
            return
    raise OutputError(
        f"No font on this computer has these letters: {' '.join(sorted(lacking)[:10])}. Install "
        "one that does (for Ge'ez, Abyssinica SIL or Noto Serif Ethiopic), or write .html."
    )


def _lines(score: Engraving) -> Iterator[str]:
    """Each line of the score as a picture of its own, so that a page can turn after any."""
    glyphs = {glyph.split('"')[1]: glyph for glyph in score.glyphs}
    for line in score.lines:
        used = "".join(glyphs[name] for name in dict.fromkeys(_GLYPH.findall(line.body)))
        body = line.body.replace(FONTS, FONTS.replace(",serif", ",'Libertinus Serif'"))
        yield (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {score.width} {line.height}" '
            f'color="#000"><defs>{used}</defs>{body}</svg>'
        )


def _plain(lines: Iterable[str]) -> list[str]:
    return list(map(one_line, lines))


def _fingers(tune: Tune) -> dict[str, Any] | None:
    return (
        asdict(finger_sheet(tune)) | {"tuning": tuning_words(tune)} if is_in_fingers(tune) else None
    )


def _entry(tune: Tune, score: Engraving) -> dict[str, Any]:
    return {
        "title": one_line(tune.title),
        **{side: _plain(lines) for side, lines in bylines(tune)._asdict().items()},
        "fingers": _fingers(tune),
        "lines": list(_lines(score)),
        "verses": _plain(tune.further_verses),
        "notes": _plain(filter(None, (small_print(tune), *footnotes(tune)))),
    }


def pdf_bytes(tunes: Sequence[Tune]) -> bytes:
    """A4 pages. The tunes reach typst as data, so that no title or word is read as markup."""
    # The notes alone are counted far sooner than the printed heads.
    limits.BOOK_NOTES.check(sum(len(tune.notes) for tune in tunes))
    limits.BOOK_NOTES.check(sum(map(printed_heads, tunes)))
    with Press() as press:
        ordered = [(tune, engraving_at(press, tune)) for tune in tunes]
        entries = [_entry(tune, collect()) for tune, collect in ordered]
    book = json.dumps(entries, ensure_ascii=False)
    _check_fonts(book)
    pdf = typst.compile(_TEMPLATE.read_bytes(), font_paths=_fonts(), sys_inputs={"book": book})
    assert isinstance(pdf, bytes)
    return pdf
