"""Reads uploaded files. They are saved under generated names, and messages show their own."""

import re
import secrets
import zipfile
import zlib
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from attrs import evolve, frozen

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.tunes.tune import Notice, Reading
from bagana.formats.safe_text import one_line
from bagana.formats.stored.companion_file import companion_path
from bagana.formats.stored.style_file import load_style
from bagana.models.style import Style
from bagana.requests.sources import tunes_of
from bagana.runtime.progress import OnProgress, Progress

_ENDING = re.compile(r"\.[A-Za-z0-9]{1,8}\Z")
_STYLE = re.compile(rb'"format"\s*:\s*"bagana style"')
_COMPANION = re.compile(rb'"format"\s*:\s*"bagana melodies"')
# What `train` calls a style that is given no name.
_UNNAMED = re.compile(r"learned from [0-9]+ tunes?( in .+)?")
_WHICH_FILES = "Choose one style: its .zip, or its .json with any .melodies.json that goes with it."


@frozen
class Upload:
    """A file's name, which is only ever shown, and its bytes."""

    name: str
    data: bytes

    @property
    def stem(self) -> str:
        return one_line(PurePosixPath(self.name).stem)


def uploaded_tunes(
    uploads: Sequence[Upload], progress: OnProgress, alphabet: Sequence[int | str] | None = None
) -> Reading:
    """The tunes in the files, with what was skipped or guessed."""
    if not uploads:
        raise InputError("Choose some files first.")
    mark = secrets.token_hex(8)
    with TemporaryDirectory(prefix="bagana-") as folder:
        paths = []
        for number, upload in enumerate(uploads):
            paths.append(Path(folder, f"{mark}{number}_{''.join(_ENDING.findall(upload.name))}"))
            paths[-1].write_bytes(upload.data)
        generated = re.compile(rf"({re.escape(folder)}.)?{mark}([0-9]+)_(\.[A-Za-z0-9]+)?")

        def renamed(text: str) -> str:
            def own(match: re.Match[str]) -> str:
                upload = uploads[int(match[2])]
                return one_line(upload.name) if match[3] else upload.stem

            return generated.sub(own, text)

        def report(step: Progress) -> None:
            progress(evolve(step, detail=renamed(step.detail)))

        reading = tunes_of(paths, {}, alphabet, report, limits.EDITOR_BOOK)
    return Reading(
        tuple(
            evolve(tune, title=renamed(tune.title), origin=renamed(tune.origin), file=None)
            for tune in reading.tunes
        ),
        *(
            tuple(Notice(renamed(notice.where), renamed(notice.why)) for notice in notices)
            for notices in (reading.skipped, reading.guessed)
        ),
    )


def named_after(style: Style, stem: str) -> Style:
    """The style under its file's name, unless it was given a name of its own."""
    return evolve(style, name=stem) if stem and _UNNAMED.fullmatch(style.name) else style


def are_of_a_style(uploads: Sequence[Upload]) -> bool:
    """Whether these are a style's files, or its private copy, and not tunes."""

    def is_of_a_style(upload: Upload) -> bool:
        if _is_zip(upload):  # A zip file holds its members' names as they are.
            return b".melodies.json" in upload.data
        is_json = upload.name.lower().endswith(".json")
        return is_json and bool(_STYLE.search(upload.data) or _COMPANION.search(upload.data))

    return bool(uploads) and all(map(is_of_a_style, uploads))


def _is_zip(upload: Upload) -> bool:
    return upload.name.lower().endswith(".zip")


def _unpacked(upload: Upload) -> list[Upload]:
    """The JSON files in a zip file. Unpacked, they must keep to the limit of an upload."""
    try:
        with zipfile.ZipFile(BytesIO(upload.data)) as archive:
            named = ((PurePosixPath(info.filename).name, info) for info in archive.infolist())
            members = [(n, i) for n, i in named if n.endswith(".json") and not n.startswith(".")]
            if len(members) > 2:
                raise InputError(_WHICH_FILES)
            size = sum(info.file_size for _, info in members)
            limits.UPLOAD_BYTES.check(size, f"{one_line(upload.name)}, unpacked")
            files = []
            for name, info in members:
                # Only these methods stop at the stated size, whatever the data would unpack to.
                if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise zipfile.BadZipFile
                with archive.open(info) as file:
                    files.append(Upload(name, file.read(info.file_size)))
            return files
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
        why = "It is damaged, or packed in an unusual way. Unpack it, and choose the files in it."
        raise InputError(f"{one_line(upload.name)} cannot be opened. {why}") from None


def uploaded_style(uploads: Sequence[Upload]) -> Style:
    """The style in a style file, with its companion file if that came too, or in a zip of both."""
    if len(uploads) == 1 and _is_zip(uploads[0]):
        uploads = _unpacked(uploads[0])
    uploads = sorted(uploads, key=lambda each: (bool(_COMPANION.search(each.data)), len(each.name)))
    if len(uploads) not in (1, 2) or _COMPANION.search(uploads[0].data):
        raise InputError(_WHICH_FILES)
    with TemporaryDirectory(prefix="bagana-") as folder:
        path = Path(folder, "style.json")
        places = list(zip((path, companion_path(path)), uploads, strict=False))
        for place, upload in places:
            place.write_bytes(upload.data)
        try:
            return named_after(load_style(path), uploads[0].stem)
        except InputError as error:
            why = str(error)
            for place, upload in places:
                for known in (str(place), f"its companion {place.name}"):
                    why = why.replace(known, one_line(upload.name))
            raise InputError(why) from None
