"""Calls verovio, with its fonts, on MusicXML that is adapted to what it can draw."""

import locale
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import verovio

from bagana.core.errors import ConsistencyError, OutputError

MARGIN = 20
_OPTIONS = {
    "adjustPageHeight": True,
    "breaks": "encoded",
    "expandNever": True,
    "footer": "none",
    "header": "none",
    "inputFrom": "musicxml",
    "lyricTopMinMargin": 5,
    "mnumInterval": 1,
    "pageHeight": 20_000,
    "smuflTextFont": "none",
    "spacingSystem": 6,
    "staffLineWidth": 0.19,
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
    **{f"pageMargin{side}": MARGIN for side in ("Top", "Bottom", "Left", "Right")},
}
_NEEDLESS = re.compile(r' xmlns="[^"]*"|<g [^>]*/>')
# Verovio would print a chord's added notes a second time.
_DEGREES = re.compile(r"<degree .*?</degree>")
# It moves a rehearsal mark to the start of its bar, but leaves words where they are.
_LABEL_IN_A_BAR = re.compile(
    r"(</note>\n(?:<attributes>.*\n)?<direction [^>]*><direction-type>)<rehearsal>(.*?)</rehearsal>"
)
_BOXED_WORDS = r'\1<words font-weight="bold" enclosure="rectangle">\2</words>'
# It ties every elision, in its music font, so we give it one syllable with our own tie or space.
_ELISION = re.compile(
    r"<syllabic>(\w+)</syllabic><text>([^<]*)</text><elision>(.)</elision>"
    r"<syllabic>(\w+)</syllabic><text>"
)
_GOING_ON = {"single": "begin", "end": "middle"}
# Each thread has its own toolkit, since making one takes a tenth of a tune's time.
_THREAD = threading.local()
_LOCALE = threading.Lock()


def _one_syllable(elision: re.Match[str]) -> str:
    first, text, joint, second = elision.groups()
    syllabic = _GOING_ON[first] if second == "begin" else first
    return f"<syllabic>{syllabic}</syllabic><text>{text}{joint}"


def _adapted(musicxml: str) -> str:
    musicxml = _LABEL_IN_A_BAR.sub(_BOXED_WORDS, _DEGREES.sub("", musicxml))
    while _ELISION.search(musicxml):
        musicxml = _ELISION.sub(_one_syllable, musicxml)
    # Given no line break at all, verovio would make its own, and may leave one bar alone.
    return musicxml.replace("<attributes>", '<print new-system="yes"/><attributes>', 1)


@contextmanager
def _reachable(folder: str) -> Iterator[None]:
    """Let verovio open the files in this folder, which it does whenever it draws a sign.

    It hands its paths to the C library in UTF-8, and Windows reads them so only in a UTF-8 locale.
    """
    if sys.platform != "win32" or folder.isascii():
        yield
        return
    with _LOCALE:
        before = locale.setlocale(locale.LC_CTYPE)
        try:
            # A Windows from before 2018 has none, and the fonts are then reported as missing.
            with suppress(locale.Error):
                locale.setlocale(locale.LC_CTYPE, ".UTF-8")
            yield
        finally:
            locale.setlocale(locale.LC_CTYPE, before)


def _no_fonts(folder: str) -> OutputError:
    return OutputError(
        f"The music fonts in {folder} cannot be opened. Install bagana again, in a folder whose "
        "path has only English letters, or write .musicxml or .abc instead."
    )


def _toolkit(fonts: str) -> Any:
    if not hasattr(_THREAD, "toolkit"):
        verovio.enableLog(verovio.LOG_OFF)
        # Verovio remembers where its fonts are only in the thread that imported it.
        toolkit: Any = verovio.toolkit(False)
        if not toolkit.setResourcePath(fonts):
            raise _no_fonts(fonts)
        _THREAD.toolkit = toolkit
    return _THREAD.toolkit


def rendered(musicxml: str, options: dict[str, float]) -> tuple[Element, dict[str, str]]:
    """One page as verovio's SVG, and the outline of each glyph that it uses, by id."""
    fonts = str(files("verovio") / "data")
    with _reachable(fonts):
        toolkit = _toolkit(fonts)
        toolkit.setOptions(_OPTIONS | options)
        if not toolkit.loadData(_adapted(musicxml)) or toolkit.getPageCount() != 1:
            raise ConsistencyError(
                "Verovio could not set the score. Write .musicxml or .abc instead."
            )
        root = ElementTree.fromstring(_NEEDLESS.sub("", toolkit.renderToSVG(1)))
    outlines = {
        f"#{glyph.attrib['id']}": "".join(path.attrib["d"] for path in glyph)
        for glyph in root.iterfind("defs/g")
    }
    # Verovio says nothing about a glyph that it cannot open, and every page has a clef.
    if not outlines or any(use.get("href") not in outlines for use in root.iter("use")):
        raise _no_fonts(fonts)
    return root, outlines
