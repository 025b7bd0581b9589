"""A researcher's own metrics and rules: functions of a few neighbouring notes."""

import inspect
import math
from collections.abc import Callable
from numbers import Real
from typing import TypeAlias, TypeVar

from attrs import field, frozen

from bagana.core.errors import InputError
from bagana.core.music.pitch import Pitch
from bagana.core.music.symbols import Symbol


@frozen
class Note:
    """What a metric or a rule is told about each note."""

    symbol: Symbol
    pitch: Pitch

    @property
    def midi(self) -> int:
        return self.pitch.midi


T = TypeVar("T")
OfNotes: TypeAlias = (
    Callable[[Note], T]
    | Callable[[Note, Note], T]
    | Callable[[Note, Note, Note], T]
    | Callable[[Note, Note, Note, Note], T]
    | Callable[[Note, Note, Note, Note, Note], T]
)


def notes_taken(function: Callable[..., object]) -> int:
    """How many neighbouring notes a function asks for."""
    if not callable(function):
        raise InputError(f"A metric or a rule needs a function, not {function!r:.60}.")
    count = sum(
        p.default is p.empty and p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
        for p in inspect.signature(function).parameters.values()
    )
    if not count:
        raise InputError("A metric or a rule needs one parameter for each neighbouring note.")
    return count


@frozen
class Metric:
    """The mean of `cost` over the expansion, shown under `name`.

    `weight` times that mean is added to the objective's base; with a weight of 0 it is only shown.
    """

    name: str
    cost: OfNotes[float] = field(hash=False)
    weight: float = field(default=1.0)

    @weight.validator
    def _is_finite(self, _: object, weight: float) -> None:
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise InputError(f"The weight of {self.name!r} is {weight}. Give a finite number.")


@frozen
class Rule:
    """A hard constraint: `holds` must be true of every window of the expansion."""

    name: str
    holds: OfNotes[bool] = field(hash=False)
