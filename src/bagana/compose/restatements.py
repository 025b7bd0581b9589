"""Draws the choices of a form as often as the corpus made them, and which cells restate which."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
from attrs import Factory, define, evolve, frozen

from bagana.compose.nearest import first_or_nearest
from bagana.compose.parameters import ComposerParameters
from bagana.core.form.bar_form import (
    WIDEST_SHIFT,
    BarForm,
    Cell,
    Likeness,
    Link,
    cells,
    cells_per_bar,
)
from bagana.models.form import model as choices
from bagana.models.form.model import Choice, Derivation, FormModel, Numbers, Way


@frozen
class Chooser:
    """A model of form, and the random numbers that one tune is drawn with."""

    model: FormModel
    rng: np.random.Generator
    parameters: ComposerParameters

    def draw(
        self,
        choice: Choice,
        contexts: Sequence[Numbers],
        default: Numbers,
        allows: Callable[[Numbers], object] = bool,
    ) -> Numbers:
        """An allowed outcome, from the most specific context that has one.

        The model leaves rare outcomes out. As often as the corpus had one of those, the draw backs
        off to a less specific context, for an outcome that this one lacks.
        """
        drawn, passed = default, set[Numbers]()
        for counted in self.model.found(choice, contexts):
            allowed = {o: count for o, count in counted.counts if o not in passed and allows(o)}
            if allowed:
                edges = list(accumulate(allowed.values()))
                drawn = list(allowed)[bisect_right(edges, self.rng.random() * edges[-1])]
                if self.rng.random() * (edges[-1] + counted.others) < edges[-1]:
                    break
                passed.update(allowed)
        return drawn


@define
class _LinkChooser:
    """Draws one cell at a time. `known` has each earlier cell and its shift, by part and place."""

    chooser: Chooser
    form: BarForm
    repetition: int
    known: dict[tuple[int, int], tuple[Cell, int]] = Factory(dict)

    def source(self, cell: Cell, place: int, origin: Derivation) -> tuple[Cell, int] | None:
        """What a cell would restate, if that is written already and not moved too far."""
        found = self.known.get((cell.part - origin.parts, place - origin.cells))
        is_near = found and abs(found[1] + origin.shift) <= WIDEST_SHIFT
        return found if is_near and origin.way is not Way.FRESH else None

    def in_new_part(self, cell: Cell, place: int, before: Derivation) -> Derivation:
        contexts = choices.restatement_contexts(self.form, self.repetition, cell, place, before)
        goes_on = self.source(cell, place, before)
        (number,) = self.chooser.draw(
            "restatement", contexts, (Way.FRESH,), lambda o: goes_on or o[0] != Way.ONWARD
        )
        if (way := Way(number)) not in choices.LIKENESSES:
            return before if way is Way.ONWARD else Derivation()
        contexts = choices.source_contexts(way, contexts, cells_per_bar(self.form.metre))
        source = self.chooser.draw(
            "source", contexts, (), lambda o: self.source(cell, place, Derivation(way, *o))
        )
        return Derivation(way, *source) if source else Derivation()

    def returns_exactly(self, cell: Cell, before: Derivation, has_prime: bool | None) -> bool:
        part = self.form.parts[cell.part]
        if has_prime is not None:
            return (
                not has_prime
                or cell.bar_in_part < part.length - self.chooser.parameters.varied_bars
            )
        contexts = choices.return_contexts(part, cell, before.way is not Way.VARIED)
        return bool(self.chooser.draw("return", contexts, (1,))[0])


def _link(cell: Cell, source: Cell, origin: Derivation, size: int) -> Link | None:
    """The last cell of a section may be short, and then can only vary a full one."""
    back = size * (cell.bar - source.bar) + bool(cell.start) - bool(source.start)
    if cell.stop - cell.start == source.stop - source.start:
        return Link(back, choices.LIKENESSES[origin.way], origin.shift)
    return None if origin.way is Way.RHYTHM else Link(back, Likeness.VARIED)


def with_restatements(chooser: Chooser, form: BarForm, primes: Sequence[bool] = ()) -> BarForm:
    """The parts with restatements. If a user chose the parts, `primes` says which have a prime."""

    def drafts() -> Iterator[tuple[tuple[bool, int], list[Link | None]]]:
        # A small corpus has few sources to draw from, so many drafts repeat less than was meant.
        is_tedious = True
        for _ in range(chooser.parameters.restatement_draws):
            if is_tedious:
                (repetition,) = chooser.draw("repetition", choices.in_metre(form.metre), (1,))
            links = _links(_LinkChooser(chooser, form, repetition), primes)
            is_tedious = _is_tedious(form, links)
            # The user's own parts may rule out the amount of repetition that was drawn.
            off = 0 if primes and not is_tedious else choices.repetition_of(links) - repetition
            yield (is_tedious, abs(off)), links

    return evolve(form, links=tuple(first_or_nearest(drafts(), lambda draft: draft[0])[1]))


def _is_tedious(form: BarForm, links: Sequence[Link | None]) -> bool:
    """Whether a part with a new letter has next to nothing new."""
    roots: list[int] = []
    for cell, link in enumerate(links):
        roots.append(roots[cell - link.back] if link and link.likeness is Likeness.EXACT else cell)
    size, seen = cells_per_bar(form.metre), set[str]()
    for part, (first, following) in zip(form.parts, pairwise(form.first_bars), strict=True):
        start, stop = size * (first - 1), size * (following - 1)
        own = sum(root >= start for root in roots[start:stop])
        if part.letter not in seen and own < (stop - start) / 4:
            return True
        seen.add(part.letter)
    return False


def _links(draft: _LinkChooser, primes: Sequence[bool]) -> list[Link | None]:
    form, origin = draft.form, Derivation()
    spans, size, links = cells(form), cells_per_bar(form.metre), list(form.links)
    letters = [part.letter for part in form.parts]
    for cell, (part, place) in zip(spans, choices.cell_places(form, spans), strict=True):
        if place < 0:
            continue
        before, first = origin if place else Derivation(), letters.index(letters[part])
        if first == part:
            origin = draft.in_new_part(cell, place, before)
        else:
            is_exact = draft.returns_exactly(cell, before, primes[part] if primes else None)
            origin = Derivation(Way.EXACT if is_exact else Way.VARIED, part - first)
        moved = origin.shift
        if found := draft.source(cell, place, origin):
            links[size * (cell.bar - 1) + bool(cell.start)] = _link(cell, found[0], origin, size)
            moved += found[1]
        draft.known.setdefault((part, place), (cell, moved))
    return links
