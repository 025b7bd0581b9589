"""TY: how far a piece is from typical, for its style and its template.

Drawn note by note, a melody drifts: it has no register to return to and no one manner. So a piece
is given a few aims, each an interval for a sum over its notes. They follow the template as far as
the style's own tunes go, and with no template melody they follow the style's usual tune. TY is the
weighted sum of the distances outside the intervals, so any piece that meets them all scores 0.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from math import ceil, fsum, sqrt

import numpy as np
from attrs import evolve, frozen

from bagana.core.arrays import Bools, Floats, Ints, bools, floats, ints
from bagana.core.music.form import Form
from bagana.core.music.pitch import Degree
from bagana.core.music.symbols import Symbol, Word
from bagana.core.problem.slots import Slots
from bagana.core.problem.specification import Specification
from bagana.core.problem.terms import Factor, IntervalPenalty, Term
from bagana.core.traits import (
    TRAITS,
    CorpusProfile,
    heard_runs,
    is_altered,
    runs_of,
    steps_of,
    trait_tables,
    traits,
)

RICH_METRICS = ("TY", "bits")

# A mean may miss its aim by this over the root of the number of free notes, which is somewhat
# under its standard error; longer pieces are not held tighter than one of `_LONG` free notes.
_SLACK = {"spread": 0.8, "stride": 0.7, "flow": 0.2, "surprise": 0.8, "accidentals": 0.1}
_LONG = 64
# The register is followed in stretches of about two bars, to within this many steps.
_STRETCH_NOTES, _MOST_STRETCHES, _REGISTER_SLACK = 16, 32, 0.75
_MOST_ALIKE = 1 / 3
# A section's last note but one stays within this many steps of the template's.
_APPROACH, _HALF_OCTAVE = 2.5, 3.5
_STRAYS, _STRAY_BITS = "stray notes", 6
# What a unit of each sum weighs: about the bits that the prior would give for it.
_WEIGHTS = {
    "register": 0.3,
    "spread": 0.5,
    "stride": 0.5,
    "surprise": 0.5,
    "flow": 1.0,
    "accidentals": 2.0,
    "likeness": 1.0,
    _STRAYS: 3.0,
}


@frozen(eq=False)
class _Outline:
    """The value wanted of each trait and the height of each note. `slack` scales the intervals."""

    traits: dict[str, float]
    heights: Floats
    slack: float


def _heard(form: Form) -> Ints:
    return heard_runs(ints(form.played), np.zeros(form.written_count, np.int64))


def _outline(spec: Specification, habits: CorpusProfile) -> _Outline:
    """The template's outline, brought within what the style's tunes do."""
    spans, form = dict(zip(TRAITS, habits.spans, strict=True)), spec.template.form
    count = form.written_count
    if spec.template.melody is None:
        usual = {name: span.usual for name, span in spans.items()}
        arch = np.array(habits.arch)[4 * np.arange(count) // count]
        return _Outline(usual, usual["centre"] + arch, slack=2.0)
    style = spec.style.including(spec.template.melody)
    notes = ints([style.places[note] for note in spec.template.melody])
    found = traits(style.alphabet, style.information, notes, 0 * notes, _heard(form))
    own = {name: float(value[0]) for name, value in found.items()}
    wanted = {name: min(max(own[name], span.low), span.high) for name, span in spans.items()}
    scale = min(wanted["spread"] / own["spread"], 1) if own["spread"] else 1
    heights = wanted["centre"] + scale * (steps_of(style.alphabet)[notes] - own["centre"])
    return _Outline(wanted, heights, slack=1.0)


def _within(outline: _Outline, bottom: int, top: int) -> _Outline:
    """The outline moved, and if need be shrunk, to lie between two heights."""
    wanted = outline.traits
    low, high = wanted["lowest"], wanted["highest"]
    scale = min((top - bottom) / (high - low), 1) if high > low else 1
    base = min(max(low, bottom), top - scale * (high - low))
    moved = {name: base + scale * (wanted[name] - low) for name in ("centre", "lowest", "highest")}
    moved["spread"] = scale * wanted["spread"]
    heights = base + scale * (outline.heights - low)
    return _Outline(wanted | moved, heights, outline.slack)


def _stretches(form: Form) -> list[Ints]:
    """The written notes in runs of about two bars, which break where a section does."""
    cuts = []
    for blocks in form.blocks:
        start, stop = blocks[0].start, blocks[-1].stop
        parts = max(round((stop - start) / _STRETCH_NOTES), 1)
        cuts += [start + (stop - start) * part // parts for part in range(parts)]
    kept = cuts[:: ceil(len(cuts) / _MOST_STRETCHES)]
    return [np.arange(*edges) for edges in pairwise([*kept, form.written_count])]


def _in_any_octave(symbol: Symbol) -> Symbol:
    return Degree(symbol.step % 7, symbol.alter) if isinstance(symbol, Degree) else symbol


def _cadences(
    spec: Specification, habits: CorpusProfile, outline: _Outline, is_open: Bools
) -> Iterator[tuple[int, Bools]]:
    """The last two notes of each section, with the symbols that would not close it as wanted.

    With no template melody only the piece's end is known: the corpus's commonest last note.
    """
    alphabet, form, melody = spec.style.alphabet, spec.template.form, spec.template.melody
    steps, degrees = steps_of(alphabet), list(map(_in_any_octave, alphabet))
    heights, heard = outline.heights, _heard(form)
    if melody is None:
        heights = np.full(form.written_count, steps[habits.final])
        finals = {form.played[-1]: alphabet[habits.final]}
    else:
        finals = {blocks[-1][-1]: melody[blocks[-1][-1]] for blocks in form.blocks}
    for last, final in finals.items():
        closes = bools([degree == _in_any_octave(final) for degree in degrees])
        closes = closes & (abs(steps - heights[last]) <= _HALF_OCTAVE)
        if not closes.any() or not is_open[last]:
            continue
        if (before := int(heard[last, 1])) >= 0:
            approach = steps[closes][0] + heights[before] - heights[last]
            yield before, abs(steps - approach) > _APPROACH
        yield last, ~closes


def _strays(
    spec: Specification, habits: CorpusProfile, outline: _Outline, usable: Bools, is_open: Bools
) -> IntervalPenalty:
    """Counts notes outside the compass or the template's scale, and those that miss a cadence."""
    alphabet, melody = spec.style.alphabet, spec.template.melody
    low, high = outline.traits["lowest"] - outline.slack, outline.traits["highest"] + outline.slack
    stray = (steps_of(alphabet) < low) | (steps_of(alphabet) > high)
    if melody is not None and spec.constraints.allowed is None:
        scale = set(map(_in_any_octave, melody))
        # So a pentatonic template gives a pentatonic piece. Fewer degrees are no scale at all.
        is_scale = len(scale) >= 5 and spec.key is not None
        stray |= [(is_scale or is_altered(s)) and _in_any_octave(s) not in scale for s in alphabet]
    costs, which = [stray], np.zeros(spec.template.form.written_count, np.int64)
    for note, missing in _cadences(spec, habits, outline, is_open):
        if (usable & ~stray & ~missing).any():
            which[note] = len(costs)
            costs.append(stray | missing)
    open_ = np.flatnonzero(is_open)
    table = Factor(_STRAYS, open_[:, None], np.ones(len(open_)), costs, which[open_])
    return IntervalPenalty(_STRAYS, table, -1, 0, _WEIGHTS[_STRAYS])


def _aims(spec: Specification, habits: CorpusProfile) -> Iterator[IntervalPenalty]:
    """The terms of TY, over written notes rather than slots."""
    style, form, melody = spec.style, spec.template.form, spec.template.melody
    usable = bools([spec.constraints.admits(s, note.pitch) for s, note in spec.notes.items()])
    steps, outline = steps_of(style.alphabet), _outline(spec, habits)
    if usable.any():
        outline = _within(outline, int(steps[usable].min()), int(steps[usable].max()))
    pinned = [form.sources[pin.note][0] for pin in spec.template.pins]
    is_open = ~np.isin([free for free, _ in form.sources], pinned)

    def near(
        name: str, runs: Ints, costs: Floats | Ints, mean: float, slack: float
    ) -> IntervalPenalty:
        table = Factor(name, runs, np.ones(len(runs)), costs[None], np.zeros(len(runs)))
        low, high = ((mean + side * slack * outline.slack) * len(runs) for side in (-1, 1))
        return IntervalPenalty(name, table, low, high, _WEIGHTS[name])

    for notes in _stretches(form):
        slack = _REGISTER_SLACK * sqrt(max(_STRETCH_NOTES / len(notes), 1))
        yield near("register", notes[:, None], steps, outline.heights[notes].mean(), slack)
    tables = trait_tables(style.alphabet, style.information)
    tables["spread"] = floats(abs(steps - outline.traits["centre"]))
    if spec.constraints.max_leap is not None:
        # The style's tunes leap freely; matching them would crowd the notes against the limit.
        del tables["stride"], tables["surprise"]
    heard, free = _heard(form), max(min(form.free_count - len(set(pinned)), _LONG), 1)
    for name, costs in tables.items():
        slack = _SLACK[name] / sqrt(free)
        yield near(name, runs_of(heard, costs.ndim), costs, outline.traits[name], slack)
    yield _strays(spec, habits, outline, usable, is_open)
    if melody is not None:
        known = ints([note for note in np.flatnonzero(is_open) if melody[note] in style.places])
        theirs = [style.places[melody[note]] for note in known]
        alike = Factor("likeness", known[:, None], np.ones(len(known)), np.eye(len(steps)), theirs)
        most = max(_MOST_ALIKE, 1.5 / max(int(usable.sum()), 1)) * is_open.sum()
        yield IntervalPenalty("likeness", alike, 0, most, _WEIGHTS["likeness"])


@lru_cache(maxsize=4)
def _kept_aims(spec: Specification, habits: CorpusProfile) -> tuple[IntervalPenalty, ...]:
    """The many pieces of one specification are all scored against the same aims."""
    return tuple(_aims(spec, habits))


def typical_terms(
    spec: Specification, habits: CorpusProfile, slots: Slots
) -> Iterator[IntervalPenalty]:
    """The terms of TY for a problem."""
    written = ints(slots.written)
    for aim in _kept_aims(spec, habits):
        if len(aim.table.windows):
            yield evolve(aim, table=evolve(aim.table, windows=written[aim.table.windows]))


def guides(base: Iterable[Term]) -> Iterator[Factor]:
    """What TY adds to the search's prior: a draw has to see a cadence coming to lead up to it."""
    for term in base:
        if isinstance(term, IntervalPenalty) and term.name == _STRAYS:
            yield evolve(term.table, weights=_STRAY_BITS * term.table.weights)


def rich_metrics(spec: Specification, notes: Word) -> tuple[tuple[str, float], ...]:
    """TY, and the mean bits per written note under the rich model, if the style has one."""
    style, template = spec.style, spec.template
    if style.rich is None:
        return ()
    places = ints([style.places[note] for note in notes])
    bits = style.rich.bits(style.alphabet, template.form, template.rhythm, notes)
    distance = fsum(aim.value(places) for aim in _kept_aims(spec, style.rich.habits))
    return tuple(zip(RICH_METRICS, (distance, float(bits.mean())), strict=True))
