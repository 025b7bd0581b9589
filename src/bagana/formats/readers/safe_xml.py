"""XML and zipped XML from anyone: bounded in size and depth, with no entities or outside files."""

import io
import re
import zipfile
import zlib
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers import expat

from bagana.core import limits
from bagana.core.errors import InputError


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    info = archive.getinfo(name)
    limits.UNPACKED_BYTES.check(info.file_size)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(info) as file:
        return file.read(limits.UNPACKED_BYTES.most)


def unpacked(data: bytes) -> bytes:
    """The score inside an .mxl file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
            scores = [n for n in names if re.fullmatch(r"(?i)(?!META-INF|__MAC).*\.(music)?xml", n)]
            if "META-INF/container.xml" in names:
                index = _member(archive, "META-INF/container.xml").decode(errors="replace")
                listed = re.findall(r"""full-path\s*=\s*["']([^"']{1,500})""", index)[:1]
                scores = [name for name in listed if name in names] or scores
            if not scores:
                raise InputError("This zip file holds no MusicXML score. Unpack it first.")
            return _member(archive, scores[0])
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
        raise InputError("This .mxl file is damaged or cut short. Export it again.") from None


def root_text(text: str) -> str:
    """The root element's text, once the whole document is found well-formed and within limits."""
    limits.XML_ELEMENTS.check(text.count("=") // 2)
    parser = expat.ParserCreate("utf-8")
    depth = root = elements = 0

    def enter(name: str, attributes: object) -> None:
        nonlocal depth, root, elements
        root = root if depth else parser.CurrentByteIndex
        depth, elements = depth + 1, elements + 1
        if depth > limits.XML_DEPTH.most or elements > limits.XML_ELEMENTS.most:
            limits.XML_DEPTH.check(depth)
            limits.XML_ELEMENTS.check(elements)

    def leave(name: str) -> None:
        nonlocal depth
        depth -= 1

    def refuse(*declaration: object) -> None:
        raise InputError("This XML declares entities, which are not read. Export the score again.")

    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.EntityDeclHandler = refuse
    data = text.lstrip().encode()
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise InputError(f"This XML is damaged or cut short ({error}). Export it again.") from None
    return data[root:].decode()


def tree_of(root: str) -> Element:
    """The elements of a text from `root_text`."""
    try:
        return fromstring(root)
    except ParseError as error:
        raise InputError(f"This XML is damaged ({error}). Export it again.") from None
