"""Real collections, read where music21 installs them, and split for training and judging."""

import random
import re
from importlib.util import find_spec
from pathlib import Path

from bagana.core.music.tune import Tune
from bagana.formats.readers.reading import read_tunes
from bagana.models.choosing import choose

# Each collection's files, the kind that their R: field must name, and the mode.
COLLECTIONS = {
    "reels": ("ryansMammoth/*.abc", "reel", "major"),
    "jigs": ("ryansMammoth/*.abc", "jig", "major"),
    "hornpipes": ("ryansMammoth/*.abc", "hornpipe", "major"),
    "essen": ("essenFolksong/[abe]*.abc", "", "major"),
    "oneills": ("oneills1850/*.abc", "", "major"),
    "bach": ("bach/bwv*.mxl", "", "major"),
}
_MOST_JUDGED = 300


def collection(name: str) -> list[Tune]:
    """The distinct tunes of one collection."""
    pattern, kind, mode = COLLECTIONS[name]
    files = sorted((Path(find_spec("music21").origin).parent / "corpus").glob(pattern))
    if kind:
        named = re.compile(rf"^R: *{kind}".encode(), re.IGNORECASE | re.MULTILINE)
        files = [file for file in files if named.search(file.read_bytes())]
    tunes = read_tunes(files).tunes
    return list(choose([t for t in tunes if t.key.mode == mode and len(t.notes) >= 16]).tunes)


def split(tunes: list[Tune], seed: int) -> tuple[list[Tune], list[Tune]]:
    """60% for training, and up to 300 of the rest to be templates."""
    shuffled = random.Random(seed).sample(tunes, len(tunes))
    training = len(tunes) * 6 // 10
    return shuffled[:training], shuffled[training : training + _MOST_JUDGED]
