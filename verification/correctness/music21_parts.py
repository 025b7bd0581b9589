"""Each staff of a score as music21 reads it. Its parsing is slow, so the answers are kept."""

import pickle
import warnings
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import music21

CORPUS = Path(music21.__file__).parent / "corpus"
ENDINGS = (".mxl", ".xml", ".musicxml", ".krn")


class Note(NamedTuple):
    """`pitches` are a chord's MIDI numbers. Slashes, cues and hidden notes are not shown."""

    start: Fraction
    length: Fraction
    pitches: tuple[int, ...]
    tie: str
    is_shown: bool
    bar: int


def _note(note: music21.note.NotRest) -> Note:
    is_hidden = note.hasStyleInformation and (
        note.style.hideObjectOnPrint or getattr(note.style, "noteSize", None) == "cue"
    )
    return Note(
        Fraction(note.offset),
        Fraction(note.quarterLength),
        tuple(pitch.midi for pitch in note.pitches),
        note.tie.type if note.tie else "",
        not is_hidden and note.notehead != "slash",
        note.measureNumber or 0,
    )


def _parsed(path: Path) -> list[list[Note]]:
    with warnings.catch_warnings(action="ignore"):
        score = music21.converter.parseFile(path, forceSource=True, storePickle=False)
    flat = (part.flatten().notes for part in score.recurse().getElementsByClass("Part"))
    return [[_note(note) for note in notes if note.quarterLength] for notes in flat]


def staves(path: Path, cache: Path) -> list[list[Note]]:
    """The notes of each staff, from the top of the score down, without grace notes."""
    kept = cache / music21.__version__ / f"{path.relative_to(CORPUS)}.pickle"
    if not kept.exists():
        found = [list(map(tuple, notes)) for notes in _parsed(path)]
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(found))
    return [[Note(*note) for note in notes] for notes in pickle.loads(kept.read_bytes())]
