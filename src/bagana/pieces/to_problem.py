"""States a specification as a problem: each metric and each constraint becomes a term, once."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product

import numpy as np
from attrs import evolve

from bagana.core import limits
from bagana.core.arrays import Bools, Floats
from bagana.core.errors import InfeasibleError, InputError
from bagana.core.form.form import Window
from bagana.core.music.rhythm import Timing
from bagana.core.music.symbols import spelled
from bagana.core.problem.custom import Metric, Rule, UntimedError, notes_taken
from bagana.core.problem.propagation import plain_conflict
from bagana.core.problem.slots import Slots
from bagana.core.problem.terms import (
    Factor,
    Forbidden,
    IntervalPenalty,
    MatrixDistance,
    Problem,
    Restriction,
    Term,
)
from bagana.pieces.checks import conflict_text
from bagana.pieces.metrics import SAME_BITS, contour
from bagana.pieces.specification import Specification
from bagana.pieces.typical import typical_terms

_Terms = tuple[Term, ...]
# Some transposition of most passages fits this few pins. Such windows share one list of them all.
_FEW_PINS = 2


def build_problem(spec: Specification) -> Problem:
    """The problem whose optimum is the best piece for the specification."""
    slots = Slots.of(spec.template.form, spec.style.alphabet)
    faults = tuple(level for level in _faults(spec, slots) if level)
    return _assemble(spec, slots, tuple(_hard(spec, slots)), faults, _base(spec, slots))


def build_sampling_problem(spec: Specification) -> Problem:
    """The problem whose prior `sample` draws from. Unwords are hard here, and nothing is costed."""
    slots = Slots.of(spec.template.form, spec.style.alphabet)
    hard = (*_hard(spec, slots), *_impossible(spec, slots), *_unwords(spec, slots))
    return _assemble(spec, slots, hard, (), ())


def _assemble(
    spec: Specification, slots: Slots, hard: _Terms, faults: tuple[_Terms, ...], base: _Terms
) -> Problem:
    # Each distinct pair counts once: twice would square a repeated segment's probability.
    prior = slots.table("the first-order model", spec.finite_information)
    return Problem(
        free_count=slots.form.free_count,
        slot_notes=slots.notes,
        slot_symbols=slots.symbols,
        written=slots.written,
        restrictions=tuple(_restrictions(spec, slots)),
        hard=hard,
        faults=faults,
        base=base,
        prior=(evolve(prior, weights=np.ones(len(prior.windows))),),
    )


def check_restrictions(spec: Specification, problem: Problem) -> None:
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
        place = spec.template.form.place(problem.written.tolist().index(free))
        if (problem.slot_notes == free).sum() > 1:
            place += " and its repeats at another pitch"
        raise InfeasibleError(conflict_text((name for name, _ in causes), f" at {place}"))
    # Among many kept notes the exact solver would take seconds to say the same.
    if spec.kept and (conflict := plain_conflict(problem)):
        raise InfeasibleError(conflict_text(conflict))


def _is_new(spec: Specification, slots: Slots) -> Bools:
    """Which slots are not the user's own notes."""
    is_new = np.ones(slots.form.free_count, np.bool_)
    is_new[list(spec.kept)] = False
    return is_new[slots.notes]


def _restrictions(spec: Specification, slots: Slots) -> Iterator[Restriction]:
    wanted, alphabet = spec.constraints, spec.style.alphabet

    is_new = _is_new(spec, slots)

    def everywhere(name: str, allowed: list[bool]) -> Restriction:
        return Restriction(
            name, slots.notes[is_new], np.array([*allowed, True])[slots.symbols[is_new]]
        )

    if (slots.symbols < 0).any():
        name = "shifted repeats stay within the style's notes"
        yield Restriction(name, slots.notes, slots.symbols >= 0)
    reworked = spec.template.melody if wanted.kept or wanted.changed else None
    for pin in spec.template.pins:
        slot = slots.written[pin.note]
        stays = pin.note in wanted.kept or (reworked and reworked[pin.note] == pin.symbol)
        fixed = "stays as it is" if stays else f"is pinned to {pin.symbol}"
        yield Restriction(
            f"{slots.form.place(pin.note)} {fixed}",
            [slots.notes[slot]],
            [slots.symbols[slot] == spec.style.places[pin.symbol]],
        )
    if wanted.changed and (melody := spec.template.melody):
        changed = [slots.written[note] for note in wanted.changed]
        old = np.array([[spec.style.places[melody[note]]] for note in wanted.changed])
        yield Restriction(
            "the new notes differ from the old", slots.notes[changed], slots.symbols[changed] != old
        )
    midi = [note.midi for note in spec.notes.values()]
    if min(midi) < 0 or max(midi) > 127:
        yield everywhere("notes stay in MIDI's range", [0 <= m <= 127 for m in midi])
    if lowest := wanted.lowest:
        yield everywhere(f"no note below {lowest}", [m >= lowest.midi for m in midi])
    if highest := wanted.highest:
        yield everywhere(f"no note above {highest}", [m <= highest.midi for m in midi])
    if wanted.allowed is not None:
        name = f"only the notes {spelled(wanted.allowed)}"
        yield everywhere(name, [symbol in wanted.allowed for symbol in alphabet])


def _hard(spec: Specification, slots: Slots) -> Iterator[Term]:
    """The user's constraints bind new notes, and their joins with kept ones."""
    is_new = _is_new(spec, slots)
    for term in _asked(spec, slots):
        bound = is_new[term.windows].any(axis=1)
        if isinstance(term, Factor):
            yield evolve(
                term,
                windows=term.windows[bound],
                weights=term.weights[bound],
                which=term.which[bound],
            )
        else:
            yield evolve(term, windows=term.windows[bound], weights=term.weights[bound])
    if spec.constraints.max_copy is not None:
        yield from _copying(spec, slots, spec.constraints.max_copy)


def _asked(spec: Specification, slots: Slots) -> Iterator[Factor | Forbidden]:
    wanted = spec.constraints
    if wanted.max_leap is not None:
        midi = np.array([note.midi for note in spec.notes.values()])
        leaps = np.abs(midi[:, None] - midi) > wanted.max_leap
        yield slots.table(f"no leap over {wanted.max_leap} semitones", leaps)
    if len(wanted.forbidden) > 8:
        yield from slots.avoiding("the forbidden words", wanted.forbidden)
    else:
        for word in wanted.forbidden:
            yield from slots.avoiding(f"the word {spelled(word)} is forbidden", [word])
    for rule in wanted.rules:
        yield _own_factor(spec, slots, rule)


def _copying(spec: Specification, slots: Slots, most: int) -> Iterator[Forbidden]:
    """Forbid long copies. A window with pins forbids only passages that match those pins."""
    name = f"no more than {most} notes in a row are copied"
    values = np.full(slots.form.free_count, -1)
    for free, pin in spec.pinned.items():
        symbols = slots.symbols[slots.written[pin.note]]
        values[free] = (symbols == spec.style.places[pin.symbol]).argmax()
    values = values[slots.notes]
    fixed = np.where(values < 0, -1, slots.symbols[np.arange(len(values)), values].clip(0))
    longest_whole = most + 1 + (_FEW_PINS if spec.key else 0)
    whole: dict[int, list[Window]] = {most + 1: []}
    around_pins: dict[Window, None] = {}
    for window in spec.too_long_to_copy:
        if len(window) <= longest_whole:
            whole.setdefault(len(window), []).append(window)
        else:
            around_pins[tuple(map(slots.written.__getitem__, window))] = None
    if around_pins:
        # These terms assume that the pins hold, so a message about a conflict must say so.
        name += ", given the notes that are fixed"
    merged = {length: slots.merged(own, length) for length, own in whole.items()}
    passages = list(map(np.array, around_pins))
    for source in spec.sources:
        codes = source.codes(spec.style.alphabet, spec.key)
        for length, (windows, counts, _) in merged.items():
            yield Forbidden(name, windows, counts, source.words(length), codes, source.is_pitched)
        known = np.array([*codes, -1])[fixed]
        for pinned in passages:
            if len(words := source.fillings(known[pinned])):
                yield Forbidden(name, [pinned[known[pinned] < 0]], [1], words, codes)


def _impossible(spec: Specification, slots: Slots) -> _Terms:
    """The term that counts transitions of probability zero, if the style has any."""
    zeros = spec.style.transitions == 0
    return (slots.table("no transition of probability zero", zeros),) if zeros.any() else ()


def _unwords(spec: Specification, slots: Slots) -> _Terms:
    return slots.avoiding("no unwords", spec.style.chain.unword_notes)


def _faults(spec: Specification, slots: Slots) -> Iterator[_Terms]:
    style, objective = spec.style, spec.objective
    yield _impossible(spec, slots)
    if objective.unwords:
        yield _unwords(spec, slots)
    if objective.contour:
        yield (_contour(spec, slots),)
    if objective.antipatterns:
        yield slots.avoiding("no antipatterns", style.chain.antipattern_notes)


def _contour(spec: Specification, slots: Slots) -> Factor:
    melody = spec.template.melody
    if melody is None:
        raise InputError(
            f"The objective {spec.objective} follows the template's melody, and this template "
            "has none. Give one, or drop the i.",
            "template_melody",
        )
    size = len(slots.alphabet)
    bits = spec.contour_style.information[:size, :size]
    before, after = bits[:, :, None], bits[None, :, :]
    direction = (after > before + SAME_BITS).astype(int) - (before > after + SAME_BITS)
    wanted = [step + 1 for step in contour(spec.contour_style, slots.form, melody)]
    return slots.table("the template's contour", [direction != d for d in (-1, 0, 1)], wanted)


def _base(spec: Specification, slots: Slots) -> _Terms:
    style, base = spec.style, spec.objective.base
    own = tuple(
        _own_factor(spec, slots, m) for m in spec.metrics if m.weight and isinstance(m, Metric)
    )
    if base == "TY":
        return (*typical_terms(spec, slots), *own)
    if base == "DI":
        windows, counts, _ = slots.expansion(1)
        return (MatrixDistance("DI", windows, counts, style.transitions), *own)
    if not slots.form.expansion(1):
        raise InputError(
            "One note is too few: the style judges the moves from note to note. "
            "Lengthen the piece, or repeat it."
        )
    xe = slots.table("XE", spec.finite_information, mean=True)
    return (xe if base == "XE" else IntervalPenalty("DE", xe, style.mean_xe, style.mean_xe), *own)


def _own_factor(spec: Specification, slots: Slots, own: Metric | Rule) -> Factor:
    """A user's function as one table, or as one for each rhythm if it reads the notes' timing."""
    function: Callable[..., float] = own.cost if isinstance(own, Metric) else own.holds
    length, notes = notes_taken(function), list(spec.notes.values())

    def tabulated(rhythms: Collection[Sequence[Timing | None]]) -> Floats:
        limits.RULE_CELLS.check(len(rhythms) * len(notes) ** length, own.name)
        rows = ([[evolve(note, timing=t) for note in notes] for t in row] for row in rhythms)
        values = np.array([function(*window) for row in rows for window in product(*row)])
        if values.dtype.kind not in "biuf" or values.ndim > 1 or not np.isfinite(values).all():
            why = f"{own.name!r} must return a finite number. To forbid notes, use a Rule."
            raise InputError(why)
        return values.astype(np.float64).reshape((len(rhythms), *[len(notes)] * length))

    windows = slots.form.expansion(length - 1)
    try:
        tables, which = tabulated([[None] * length]), [0] * len(windows)
    except UntimedError:
        kinds: dict[tuple[Timing, ...], int] = {}
        rhythms = (tuple(spec.template.rhythm[note] for note in window) for window in windows)
        which = [kinds.setdefault(rhythm, len(kinds)) for rhythm in rhythms]
        tables = tabulated(kinds)
    if isinstance(own, Rule):
        return slots.table(f"the rule {own.name!r}", tables == 0, which)
    return slots.table(own.name, own.weight * tables, which, mean=True)
