"""Finds each real tune a new one in its metre and mode, and of about its length."""

from collections.abc import Callable
from contextlib import suppress
from itertools import cycle
from math import log
from string import ascii_uppercase

from attrs import Factory, define

from bagana.core.errors import InputError
from bagana.core.form.analysis import bar_form_of
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.to_template import form_of
from bagana.core.tunes.tune import Tune
from bagana.listening.plain import played_bars
from bagana.pieces.piece import Piece

# Takes a metre and a mode, and perhaps a form with the bars of each part.
Composing = Callable[[Metre, str | None, str | None, int | None], Piece]

_FREE_DRAWS, _DRAWS_IN_FORM = 6, 2
# Lengths differ by at most this share of the real tune's: if a free draw does, and else at all.
_CLOSE, _NEAR = 0.125, 0.25
_SHORTEST_PART = 4


@define
class Partners:
    """Composes on demand, and keeps what did not suit one real tune for the next."""

    compose: Composing
    _spare: dict[tuple[Metre, str | None], list[tuple[float, Piece]]] = Factory(dict)

    def take(self, real: Tune) -> Piece | None:
        """A new tune in a form of the composer's choice, or failing that in the real one's."""
        metre, mode = real.rhythm[0].metre.counted, real.key.mode if real.key else None
        spare, bars = self._spare.setdefault((metre, mode), []), played_bars(real)

        def misfit(place: int) -> float:
            return abs(spare[place][0] - bars) / bars

        for draw in range(_FREE_DRAWS + _DRAWS_IN_FORM):
            if any(misfit(place) <= _CLOSE for place in range(len(spare))):
                break
            shape = (None, None) if draw < _FREE_DRAWS else _shape_of(real, bars)
            with suppress(InputError):
                piece = self.compose(metre, mode, *shape)
                spare.append((played_bars(piece.tune), piece))
        best = min(range(len(spare)), key=misfit, default=None)
        return spare.pop(best)[1] if best is not None and misfit(best) <= _NEAR else None


def _shape_of(real: Tune, bars: float) -> tuple[str, int]:
    """The real tune's order of parts, cut or continued so that equal parts make up its bars."""
    parts, total = bar_form_of(form_of(real), real.rhythm, real.notes).parts, round(bars)
    letters = dict.fromkeys(part.letter for part in parts)
    names = dict(zip(letters, cycle(ascii_uppercase)))
    form = "".join(names[part.letter] * part.times for part in parts)
    counts = (count for count in range(1, total // _SHORTEST_PART + 1) if not total % count)
    count = min(counts, key=lambda count: abs(log(count / len(form))), default=1)
    return (form * count)[:count], total // count
