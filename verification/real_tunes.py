"""Real collections, read where music21 installs them, and split for training and judging.

Set BAGANA_TUNE_CACHE to a folder to keep the tunes there once read. Empty it when a reader changes.
BAGANA_HYMNS and BAGANA_NOTTINGHAM name the folders of two collections that music21 lacks.
"""

import os
import pickle
import random
import re
from importlib.util import find_spec
from pathlib import Path

import bagana
from bagana.core.tunes.tune import Tune

# Each collection's files, and the kind that their R: field must name.
COLLECTIONS = {
    "reels": ("ryansMammoth/*.abc", "reel"),
    "jigs": ("ryansMammoth/*.abc", "jig"),
    "hornpipes": ("ryansMammoth/*.abc", "hornpipe"),
    "oneills": ("oneills1850/*.abc", ""),
    "songs": ("essenFolksong/[be][ar][lk]*.abc", ""),  # ballad and erk
    "children": ("essenFolksong/kinder0.abc", ""),
    "chinese": ("essenFolksong/han[12].abc", ""),
    "chorales": ("bach/bwv*.mxl", ""),
    "hymns": ("*.abc", ""),
    "airds": ("airdsAirs/*.abc", ""),
    "nottingham": ("*.abc", ""),
    "altdeutsch": ("essenFolksong/altdeu*.abc", ""),
    "luxembourg": ("essenFolksong/lux.abc", ""),
}
# Nothing may be tuned on these: they show whether what was tuned on the others holds elsewhere.
UNSEEN = ("airds", "nottingham", "altdeutsch", "luxembourg")
_FOLDER_VARIABLES = {"hymns": "BAGANA_HYMNS", "nottingham": "BAGANA_NOTTINGHAM"}
_MOST_JUDGED = 300
_FEWEST_NOTES = 16
_OPENING = 16


def _folder(name: str) -> Path:
    if not (variable := _FOLDER_VARIABLES.get(name)):
        return Path(find_spec("music21").origin).parent / "corpus"
    if not (folder := os.environ.get(variable)) or not Path(folder).is_dir():
        raise SystemExit(f"To measure {name}, set {variable} to the folder of its ABC files.")
    return Path(folder)


def _read(name: str) -> list[Tune]:
    pattern, kind = COLLECTIONS[name]
    files = sorted(_folder(name).glob(pattern))
    if kind:
        named = re.compile(rf"^R: *{kind}".encode(), re.IGNORECASE | re.MULTILINE)
        files = [file for file in files if named.search(file.read_bytes())]
    # Settings of one tune would be in both the training and the held-out tunes.
    by_opening: dict[object, Tune] = {}
    for tune in bagana.read(*files).tunes:
        if tune.key and len(tune.notes) >= _FEWEST_NOTES:
            by_opening.setdefault(tuple(note.step % 7 for note in tune.notes[:_OPENING]), tune)
    return list(by_opening.values())


def collection(name: str) -> list[Tune]:
    """The tunes of one collection, in every mode. No two start with the same 16 notes."""
    if not (folder := os.environ.get("BAGANA_TUNE_CACHE")):
        return _read(name)
    file = Path(folder) / f"{name}.pickle"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(_read(name)))
    return pickle.loads(file.read_bytes())


def split(tunes: list[Tune], seed: int) -> tuple[list[Tune], list[Tune]]:
    """60% for training, and up to 300 of the rest to be templates."""
    shuffled = random.Random(seed).sample(tunes, len(tunes))
    training = len(tunes) * 6 // 10
    return shuffled[:training], shuffled[training : training + _MOST_JUDGED]
