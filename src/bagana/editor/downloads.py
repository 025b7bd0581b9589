"""The set, a tune or a style as one file to download."""

import zipfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO
from unicodedata import category

from bagana.api.compose import score
from bagana.api.files import contents
from bagana.core import limits
from bagana.core.errors import InputError, unknown
from bagana.core.tunes.tune import Reading
from bagana.editor.action import ActionCall
from bagana.editor.state import Draft
from bagana.formats.audio.performance import performance_of
from bagana.formats.writing import file_names
from bagana.models.chain.sharing import FEWEST_SHARED
from bagana.runs.results import Result
from bagana.runtime.progress import OnProgress, Progress

FORMATS = {
    ".abc": "ABC",
    ".musicxml": "MusicXML",
    ".mid": "MIDI",
    ".wav": "Sound (WAV)",
    ".svg": "Picture (SVG)",
    ".pdf": "To print (PDF)",
    ".html": "Web page",
    ".csv": "Figures (CSV)",
    ".json": "Figures (JSON)",
}
_SCORED = (".csv", ".json")
_LONGEST_NAME = 50


def download(call: ActionCall) -> tuple[str, BinaryIO]:
    """The name and the content of the set, the open tune or the style: `what` says which."""
    if call.text("what") in ("style", "private style"):
        return _style(call, is_private=call.text("what") != "style")
    if (ending := call.text("format")) not in FORMATS:
        raise unknown("format", ending, FORMATS)
    is_set = call.text("what") == "set"
    if not (drafts := call.state.kept if is_set else (call.state.draft,)):
        raise InputError("The set is empty. Add a tune to it first.")
    tunes = tuple(call.store.tune(draft.tune) for draft in drafts)
    if ending == ".wav":
        limits.EDITOR_SOUND.check(sum(p.seconds(p.length) for p in map(performance_of, tunes)))
    music = _scored(call, drafts) if ending in _SCORED else Reading(tunes)
    titles = [tune.title for tune in tunes]
    path = _path(titles[0], ending, f"and {len(titles) - 1} more" if titles[1:] else "")
    files, count = contents(music, path), len(file_names(path, len(tunes)))
    if count > 1:
        names = (_path(f"{n:0{len(str(count))}} {t}", ending) for n, t in enumerate(titles, 1))
        files = ((name, data) for name, (_, data) in zip(names, files, strict=True))
    return _packed(path, files, count, call.progress)


def _style(call: ActionCall, is_private: bool) -> tuple[str, BinaryIO]:
    """The style file alone, which is safe to pass on; or privately, with its companion."""
    from bagana.compose.old_styles import leak_tested  # Imported late, as that is slow.

    style, path = leak_tested(call.style), _path(call.style.name, ".json")
    files = list(contents(style, path))
    if is_private:
        return _packed(path.with_stem(f"{path.stem}-private"), files, len(files), call.progress)
    if not style.is_shareable:
        raise InputError(
            "This style is not safe to pass on: it could give its tunes away. Learn one from "
            f"{FEWEST_SHARED} or more tunes that are not versions of each other, or download a "
            "private copy for yourself."
        )
    return _packed(path, files[:1], 1, call.progress)


def _scored(call: ActionCall, drafts: Sequence[Draft]) -> Result:
    """Score each tune under the style that it was edited in."""
    pieces = []
    for done, draft in enumerate(drafts):
        call.progress(Progress("Scoring", done / len(drafts)))
        tune = call.store.tune(draft.tune)
        style = call.store.style(call.style_for(tune, draft.style))[0]
        pieces.append(score(tune, style=style, tuning=tune.tuning).piece)
    return Result(None, tuple(pieces))


def _path(title: str, ending: str, more: str = "") -> Path:
    """A file name of the title's letters and digits, in any script."""
    letters = (c if category(c)[0] in "LMN" else " " for c in title if c not in "'’")
    name = "-".join("".join(letters).split())[:_LONGEST_NAME].rstrip("-") or "tune"
    return Path("-".join([name, *more.split()]) + ending)


def _packed(
    path: Path, files: Iterable[tuple[Path, bytes]], count: int, progress: OnProgress
) -> tuple[str, BinaryIO]:
    """One file as it is, or several as a zip file. That goes on disk: WAVs may take a gigabyte."""
    if count == 1:
        [(_, data)] = files
        return path.name, BytesIO(data)
    # WAV barely shrinks, and compressing it takes longer than rendering it.
    method = zipfile.ZIP_STORED if path.suffix == ".wav" else zipfile.ZIP_DEFLATED
    with ExitStack() as on_failure:
        packed = on_failure.enter_context(TemporaryFile())
        with zipfile.ZipFile(packed, "w", method) as archive:
            for done, (name, data) in enumerate(files, 1):
                archive.writestr(name.name, data)
                progress(Progress("Writing", done / count))
        on_failure.pop_all()
    packed.seek(0)
    return f"{path.stem}.zip", packed
