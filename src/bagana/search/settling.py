"""The walk for a base made of intervals: draw from the prior, and let the intervals close in.

Each note in turn is drawn again from the prior, given all the others. A draw that adds to the cost
is kept with a chance that falls as the sweeps go on (Metropolis). So every note is one that the
prior chose, and the piece ends as a draw from the prior among those that meet the intervals.
"""

import math
from typing import Any

import numpy as np

from bagana.search.chance import uniform
from bagana.search.compiling import kernel, part
from bagana.search.layout import BASE, PRIOR, Layout
from bagana.search.reference import by_reference
from bagana.search.scoring import begin, keep_move, note_best, rescore, try_move, undo_move
from bagana.search.state import Walker

# The prior comes in over the first sweeps, so that a random start does not freeze. No piece
# counts until it has mixed, and the last sweep ends the walk.
_WARMING, _MIXING, SWEEPS = 60, 100, 400
# Bits that a unit of the base costs at first, and the sweeps in which that doubles.
_FIRST_PRICE, _DOUBLING = 0.6, 45
# A fault costs as much as this many units of the base.
_FAULT = 6.0
_HOPELESS = 24.0


@part
def _redrawn(layout: Layout, walker: Walker, bits: Any, note: int, strength: float) -> Any:
    """A value for one note, drawn from the prior given every other note."""
    symbols, count, last = layout.slot_symbols, layout.choice_counts[note], -1
    for k in range(count):
        bits[k] = 0.0
    for i in range(walker.first_link[note, PRIOR], walker.first_link[note, PRIOR + 1]):
        # A note that a window holds twice has its links to it side by side.
        if walker.links[i].window == last:
            continue
        last = walker.links[i].window
        window = layout.windows[last]
        at, own, slot, stride = window.start, 0, 0, 0
        members = range(window.first_member, window.first_member + window.members)
        for m in members:
            member = layout.members[m]
            if member.note == note:
                own, slot, stride = own + 1, member.slot, member.stride
            else:
                at += member.stride * symbols[member.slot, walker.notes[member.note].value]
        for k in range(count):
            value = layout.choices[note, k]
            cell = at + stride * symbols[slot, value]
            if own > 1:
                cell = at
                for m in members:
                    member = layout.members[m]
                    cell += (member.note == note) * member.stride * symbols[member.slot, value]
            bits[k] += window.weight * layout.costs[np.uint64(cell)]
    least, mass = np.inf, 0.0
    for k in range(count):
        least = bits[k] if bits[k] < least else least
    for k in range(count):
        excess = strength * (bits[k] - least)
        mass += math.exp(-excess * math.log(2)) if excess < _HOPELESS else 0.0
        bits[k] = mass
    mass *= uniform(walker.status[0])
    choice = 0
    for k in range(count - 1):
        choice += bits[k] <= mass
    return layout.choices[note, choice]


@part
def _sweep(layout: Layout, walker: Walker, bits: Any) -> None:
    """One sweep. `bits` is room for a number for each symbol."""
    status, move, levels = walker.status[0], walker.move[0], walker.levels
    strength = min(0.25 + 0.75 * status.rounds / _WARMING, 1.0)
    price = _FIRST_PRICE * math.exp(status.rounds / _DOUBLING * math.log(2))
    for note in layout.open_notes:
        move.note, move.value = note, _redrawn(layout, walker, bits, note, strength)
        if move.value == walker.notes[note].value:
            continue
        try_move(layout, walker, 1)
        added = 0.0
        for level in range(BASE, len(levels)):
            added += (levels[level].trial - levels[level].now) * (_FAULT if level > BASE else 1.0)
        if uniform(status) < math.exp(-price * added * math.log(2)):
            keep_move(walker, 1)
        else:
            undo_move(layout, walker)
    status.rounds += 1
    status.work += 1 + 8 * len(layout.open_notes)
    status.reached = False
    if status.rounds >= _MIXING:
        rescore(layout, walker)
        note_best(walker)


@kernel
def settles(layout: Layout, walker: Walker, bits: Any, until: int) -> None:
    """Make one sweep, and more until `until` work is done, the last is over or the aims are met."""
    layout, walker = by_reference(layout), by_reference(walker)
    status = walker.status[0]
    if until < 0:
        return
    if not status.work:
        begin(layout, walker)
        rescore(layout, walker)
    while True:
        _sweep(layout, walker, bits)
        improved = status.tracing and status.best_work == status.work
        if status.reached or status.work >= until or status.rounds >= SWEEPS or improved:
            break
