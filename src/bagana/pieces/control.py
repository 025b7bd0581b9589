"""The control of a stimulus: the same piece, with an expected note for its surprising one."""

from attrs import evolve

from bagana.core.music.pitch import Degree
from bagana.pieces.checks import bound_breaks, constraint_breaks
from bagana.pieces.piece import Piece
from bagana.pieces.specification import Span


def control_of(piece: Piece) -> Piece | None:
    """Its note is the likeliest, of at most half the bits, that keeps all else that was asked."""
    spec, probe = piece.spec, piece.spec.probe
    assert spec.learned
    assert probe is not None
    bounds, expected = list(spec.constraints.bounds), spec.learned.expectation(piece.tune)
    most = bounds[probe].information.least / 2
    bounds[probe] = bounds[probe]._replace(information=Span(most=most))
    spec = evolve(spec, constraints=evolve(spec.constraints, bounds=tuple(bounds)))
    chances = dict(zip(expected.outcomes, expected.chances[probe].tolist(), strict=True))
    heard = {s: chances.get(note.midi if spec.key else s, 0.0) for s, note in spec.notes.items()}
    # Of two spellings of one pitch, the one that the scale has comes first.
    for symbol in sorted(heard, key=lambda s: (-heard[s], isinstance(s, Degree) and abs(s.alter))):
        if heard[symbol] < 2**-most:
            break
        notes = (*piece.notes[:probe], symbol, *piece.notes[probe + 1 :])
        control = evolve(piece, spec=spec, notes=notes, is_control=True, trace=())
        if not any(constraint_breaks(spec, notes)) and not any(bound_breaks(spec, control.tune)):
            return control
    return None
