"""What is done to finished pieces: their chords are found, and controls and voices added."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import TypeVar

from attrs import evolve

from bagana.core.tunes.arrangement import SATB
from bagana.core.tunes.chords import chords_from
from bagana.core.tunes.marks import KeyChange, without
from bagana.core.tunes.playability import unplayable
from bagana.core.tunes.tune import Notice, Tune
from bagana.formats.stored.instrument_file import builtin_instruments
from bagana.pieces.control import control_of
from bagana.pieces.piece import Piece
from bagana.runs.results import Result, Solution

R = TypeVar("R", Result, Solution)


def finished(result: R) -> R:
    """The result with the chords, controls and voices that its pieces ask for, and remarks."""
    specs = (piece.spec for piece in result.pieces)
    if not any(
        spec.finds_chords or spec.arrange or spec.template.instrument or spec.probe is not None
        for spec in specs
    ):
        return result
    paired = (each for piece in result.pieces for each in _with_control(_with_chords(piece)))
    pieces: tuple[Piece, ...] = tuple(map(_with_voices, paired))
    return evolve(result, pieces=pieces, notices=(*result.notices, *_notices(pieces)))


def _notices(pieces: Iterable[Piece]) -> Iterator[Notice]:
    return (Notice(piece.title, why) for piece in pieces for why in playing_remarks(piece.tune))


def _with_chords(piece: Piece) -> Piece:
    if not (spec := piece.spec).finds_chords:
        return piece
    from bagana.models.harmony.finding import find_chords

    # What follows an opening is composed in its first key.
    marks = without(piece.tune.marks, KeyChange) if spec.opening_chords else piece.tune.marks
    chords = find_chords(evolve(piece.tune, marks=marks), spec.style.harmony)
    if spec.opening_chords:
        later = chords_from(max(spec.constraints.kept) + 1, chords, spec.template.form)
        chords = (*spec.opening_chords, *later)
    return evolve(piece, spec=evolve(spec, template=evolve(spec.template, chords=chords)))


def _with_control(piece: Piece) -> tuple[Piece, ...]:
    control = piece.spec.probe is not None and piece.is_generated and control_of(piece)
    return (piece, control) if control else (piece,)


def _with_voices(piece: Piece) -> Piece:
    if piece.arrangement or not (kind := piece.spec.arrange):
        return piece
    from bagana.arrange.arranging import arrangement_for

    return evolve(piece, arrangement=arrangement_for(piece.tune, kind, piece.spec.style.harmony))


def has_same_music(one: Tune, other: Tune) -> bool:
    """Whether the voices that were added to one tune would do for the other."""
    music = attrgetter("key", "notes", "rhythm", "form.played", "chords", "words", "instrument")
    return bool(music(one) == music(other))


def playing_remarks(tune: Tune) -> Iterator[str]:
    """The notes that a tune's instrument lacks, and the rules that gave way in its voices."""
    if tune.instrument and (lacking := unplayable(tune, tune.instrument)):
        yield f"these notes are not on the {tune.instrument.name}: {lacking}."
    if not tune.arrangement:
        return
    is_sung = tune.arrangement.kind == SATB and not tune.instrument
    if is_sung and (lacking := unplayable(tune, builtin_instruments()["soprano"])):
        yield (
            f"the melody leaves a soprano's range: {lacking}. "
            "Choose soprano as its instrument, to have it in a key that fits."
        )
    yield from tune.arrangement.remarks
