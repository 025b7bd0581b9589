"""Poses a brief as a problem: each metric and each constraint becomes a term, once."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from attrs import evolve

from bagana.core import limits
from bagana.core.arrays import Floats
from bagana.core.brief import Brief
from bagana.core.custom import notes_taken
from bagana.core.errors import InfeasibleError, InputError
from bagana.core.metrics import SAME_BITS, contour
from bagana.core.prior import rich_prior
from bagana.core.problem import Counts, Forbidden, Problem, Restriction, Table, Target, Term
from bagana.core.slots import Slots
from bagana.core.symbols import spelled
from bagana.core.typical import guides, typical_terms


def pose(brief: Brief) -> Problem:
    """The problem whose optimum is the best piece for the brief."""
    slots = Slots.of(brief.template.form, brief.style.alphabet)
    faults = tuple(_faults(brief, slots))
    return _assemble(brief, slots, tuple(_hard(brief, slots)), faults, _base(brief, slots))


def pose_sampling(brief: Brief) -> Problem:
    """The problem whose prior `sample` draws from. Unwords are hard here, and nothing is costed."""
    slots = Slots.of(brief.template.form, brief.style.alphabet)
    hard = (*_hard(brief, slots), *_impossible(brief, slots), *_unwords(brief, slots))
    return _assemble(brief, slots, hard, (), ())


def _assemble(
    brief: Brief,
    slots: Slots,
    hard: tuple[Term, ...],
    faults: tuple[tuple[Term, ...], ...],
    base: tuple[Term, ...],
) -> Problem:
    return Problem(
        free_count=slots.form.free_count,
        slot_notes=slots.notes,
        slot_symbols=slots.symbols,
        written=slots.written,
        restrictions=tuple(_restrictions(brief, slots)),
        hard=hard,
        faults=tuple(level for level in faults if level),
        base=base,
        prior=(*_prior(brief, slots), *guides(base)),
    )


def _prior(brief: Brief, slots: Slots) -> tuple[Table, ...]:
    """Each distinct pair counts once: twice would square a repeated segment's probability."""
    if brief.style.rich and brief.objective.base == "TY":
        return tuple(rich_prior(brief.style.rich, slots, brief.template.rhythm))
    table = slots.table("the first-order model", _finite_information(brief))
    return (evolve(table, weights=np.ones(len(table.windows))),)


def check_restrictions(brief: Brief, problem: Problem) -> None:
    """Refuse a problem in which some note has no value left, naming the fewest causes."""
    for free in np.flatnonzero(~problem.allowed.any(axis=1))[:1]:
        causes = [
            (restriction.name, restriction.allowed[restriction.notes == free].all(axis=0))
            for restriction in problem.restrictions
            if free in restriction.notes
        ]
        for cause in causes[::-1]:
            others = [other for other in causes if other is not cause]
            if others and not np.all([allowed for _, allowed in others], axis=0).any():
                causes = others
        place = brief.template.form.place(problem.written.tolist().index(free))
        place += " and its shifted repeats" * int((problem.slot_notes == free).sum() > 1)
        names = "; ".join(name for name, _ in causes)
        raise InfeasibleError(f"These cannot all hold at {place}: {names}. Drop or loosen one.")


def _restrictions(brief: Brief, slots: Slots) -> Iterator[Restriction]:
    wanted, alphabet = brief.constraints, brief.style.alphabet

    def everywhere(name: str, allowed: list[bool]) -> Restriction:
        return Restriction(name, slots.notes, np.array([*allowed, True])[slots.symbols])

    if (slots.symbols < 0).any():
        yield Restriction("shifted segments stay in the alphabet", slots.notes, slots.symbols >= 0)
    for pin in brief.template.pins:
        slot = slots.written[pin.note]
        yield Restriction(
            f"{slots.form.place(pin.note)} is pinned to {pin.symbol}",
            [slots.notes[slot]],
            [slots.symbols[slot] == brief.style.places[pin.symbol]],
        )
    midi = [note.midi for note in brief.notes.values()]
    if min(midi) < 0 or max(midi) > 127:
        yield everywhere("notes stay in MIDI's range", [0 <= m <= 127 for m in midi])
    if lowest := wanted.lowest:
        yield everywhere(f"no note below {lowest}", [m >= lowest.midi for m in midi])
    if highest := wanted.highest:
        yield everywhere(f"no note above {highest}", [m <= highest.midi for m in midi])
    if wanted.allowed is not None:
        name = f"only the notes {spelled(wanted.allowed)}"
        yield everywhere(name, [symbol in wanted.allowed for symbol in alphabet])


def _hard(brief: Brief, slots: Slots) -> Iterator[Term]:
    wanted = brief.constraints
    if wanted.max_leap is not None:
        midi = np.array([note.midi for note in brief.notes.values()])
        leaps = np.abs(midi[:, None] - midi) > wanted.max_leap
        yield slots.table(f"no leap over {wanted.max_leap} semitones", leaps)
    if len(wanted.forbidden) > 8:
        yield from slots.avoiding("the forbidden words", wanted.forbidden)
    else:
        for word in wanted.forbidden:
            yield from slots.avoiding(f"the word {spelled(word)} is forbidden", [word])
    for rule in wanted.rules:
        yield slots.table(f"the rule {rule.name!r}", _tabulated(brief, rule.name, rule.holds) == 0)
    if (most := wanted.max_copy) is not None:
        windows, counts, _ = slots.merged(slots.form.expansion(most), most + 1)
        open_ = np.isin(slots.notes[windows], brief.unpinned).any(axis=1)
        for source in brief.sources:
            name = f"no more than {most} notes in a row are copied"
            yield Forbidden(name, windows[open_], counts[open_], source.words(most + 1))


def _impossible(brief: Brief, slots: Slots) -> tuple[Term, ...]:
    """The term that counts transitions of probability zero, if the style has any."""
    zeros = brief.style.transitions == 0
    return (slots.table("no transition of probability zero", zeros),) if zeros.any() else ()


def _unwords(brief: Brief, slots: Slots) -> tuple[Term, ...]:
    return slots.avoiding("no unwords", (word.notes for word in brief.style.unwords))


def _faults(brief: Brief, slots: Slots) -> Iterator[tuple[Term, ...]]:
    style, objective = brief.style, brief.objective
    yield _impossible(brief, slots)
    if objective.unwords:
        yield _unwords(brief, slots)
    if objective.contour:
        yield (_contour(brief, slots),)
    if objective.antipatterns:
        yield slots.avoiding("no antipatterns", (word.notes for word in style.antipatterns))


def _contour(brief: Brief, slots: Slots) -> Table:
    melody = brief.template.melody
    if melody is None:
        raise InputError(
            f"The objective {brief.objective} follows the template's melody, and this template "
            "has none. Give one with --template-melody, or drop the i."
        )
    size = len(slots.alphabet)
    bits = brief.contour_style.information[:size, :size]
    before, after = bits[:, :, None], bits[None, :, :]
    direction = (after > before + SAME_BITS).astype(int) - (before > after + SAME_BITS)
    wanted = [step + 1 for step in contour(brief.contour_style, slots.form, melody)]
    return slots.table("the template's contour", [direction != d for d in (-1, 0, 1)], wanted)


def _finite_information(brief: Brief) -> Floats:
    """Each transition's bits, with 0 for the impossible ones, which a fault counts instead."""
    return np.where(brief.style.transitions > 0, brief.style.information, 0.0)


def _base(brief: Brief, slots: Slots) -> tuple[Term, ...]:
    style, base = brief.style, brief.objective.base
    own = tuple(
        slots.table(m.name, m.weight * _tabulated(brief, m.name, m.cost), mean=True)
        for m in brief.metrics
        if m.weight
    )
    if base == "TY" and style.rich:
        return (*typical_terms(brief, style.rich.habits, slots), *own)
    if base == "DI":
        windows, counts, _ = slots.merged(slots.form.expansion(1), 2)
        return (Counts("DI", windows, counts, style.transitions), *own)
    if not slots.form.expansion(1):
        raise InputError(
            f"A piece of one played note has no transition, so it has no {base}. "
            "Lengthen it, or repeat it."
        )
    xe = slots.table("XE", _finite_information(brief), mean=True)
    return (xe if base == "XE" else Target("DE", xe, style.mean_xe, style.mean_xe), *own)


def _tabulated(brief: Brief, name: str, function: Callable[..., float]) -> Floats:
    length, notes = notes_taken(function), list(brief.notes.values())
    limits.RULE_CELLS.check(len(notes) ** length, name)
    values = np.array([function(*window) for window in product(notes, repeat=length)], np.float64)
    if not np.isfinite(values).all():
        raise InputError(f"{name!r} must return a finite number. To forbid notes, use a Rule.")
    return values.reshape((len(notes),) * length)
