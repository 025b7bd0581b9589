"""The set, a tune or a style as one file to download."""

import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from bagana.api.composing import score
from bagana.api.files import Writable, write
from bagana.core.errors import InputError, unknown
from bagana.core.music.tune import Reading
from bagana.editor.asking import Ask
from bagana.editor.desk import Draft
from bagana.runs.results import Result

FORMATS = {
    ".abc": "ABC",
    ".musicxml": "MusicXML",
    ".mid": "MIDI",
    ".wav": "Sound (WAV)",
    ".svg": "Picture (SVG)",
    ".html": "Web page",
    ".csv": "Figures (CSV)",
    ".json": "Figures (JSON)",
}
_SCORED = (".csv", ".json")
_LONGEST_NAME = 50


def download(ask: Ask) -> tuple[str, bytes]:
    """The name and the bytes of the set, or of the open tune if the set is empty or not wanted."""
    if ask.text("what") == "style":
        return _packed(ask.style, ask.style.name, ".json")
    if (ending := ask.text("format")) not in FORMATS:
        raise unknown("format", ending, FORMATS)
    is_set = ask.text("what") == "set"
    if not (drafts := ask.desk.kept if is_set else (ask.desk.draft,)):
        raise InputError("The set is empty. Add a tune to it first.")
    tunes = Reading(tuple(ask.store.tune(draft.tune) for draft in drafts))
    music = _scored(ask, drafts) if ending in _SCORED else tunes
    return _packed(music, "set" if is_set else drafts[0].tune.name, ending)


def _scored(ask: Ask, drafts: Sequence[Draft]) -> Result:
    """Figures are of a tune under its own style."""
    pairs = ((ask.store.tune(draft.tune), ask.store.style(draft.style)[0]) for draft in drafts)
    pieces = (score(tune, style=style, tuning=tune.tuning).piece for tune, style in pairs)
    return Result(None, tuple(pieces))


def _packed(value: Writable, title: str, ending: str) -> tuple[str, bytes]:
    """What `write` makes; in a zip file, if that is several files."""
    name = "-".join(re.findall(r"\w+", title))[:_LONGEST_NAME] or "tune"
    with TemporaryDirectory(prefix="bagana-") as folder:
        paths = write(value, Path(folder, f"file{ending}"))
        if not paths[1:]:
            return name + ending, paths[0].read_bytes()
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in paths:
                archive.write(path, name + path.name.removeprefix("file"))
    return f"{name}.zip", packed.getvalue()
