"""What a tune has and a format has no place for, in a musician's words."""

from collections.abc import Iterable, Iterator

from bagana.core.tunes import marks
from bagana.core.tunes.tune import Tune
from bagana.formats.midi.singing import singing_of

_PRINTED_ONLY = {
    marks.GraceNotes: "grace notes",
    marks.Ornament: "ornaments and articulations",
    marks.Slur: "slurs",
    marks.Dynamic: "dynamics",
    marks.Direction: "written directions",
    marks.Extender: "the lines that hold syllables",
    marks.AlternativeChord: "alternative chords",
}


def _not_performed(tune: Tune) -> Iterator[str]:
    for mark in tune.marks:
        if isinstance(mark.sign, marks.TempoChange) and mark.sign.text:
            yield "words for the tempo"
        elif type(mark.sign) in _PRINTED_ONLY:
            yield _PRINTED_ONLY[type(mark.sign)]
    if tune.transposition:
        yield "the part's written pitch (it has the pitch that sounds)"


def _not_in_midi(tune: Tune) -> Iterator[str]:
    yield from _not_performed(tune)
    if singing_of(tune).unsung:
        yield "the notes of verses beyond the repeats (it has their words as text)"


def _not_in_wav(tune: Tune) -> Iterator[str]:
    yield from _not_performed(tune)
    if tune.words or tune.further_verses:
        yield "the words"


def _not_in_score(tune: Tune) -> Iterator[str]:
    if tune.temperament or (tune.tuning and tune.tuning.cents):
        yield "the tuning (bagana reads it back, but other programs play the written notes)"


_BY_ENDING = {".mid": _not_in_midi, ".midi": _not_in_midi, ".wav": _not_in_wav}
_BY_ENDING |= dict.fromkeys((".abc", ".musicxml", ".xml"), _not_in_score)


def unwritten(tunes: Iterable[Tune], ending: str) -> list[str]:
    """Each kind of thing that a file with this ending lacks, named once for all its tunes."""
    lacking = _BY_ENDING.get(ending.lower())
    return list(dict.fromkeys(name for tune in tunes for name in lacking(tune))) if lacking else []
