"""Dynamic programming over the plain tables, for both the search and the sampler.

It is bucket elimination. Each note of a region is summed or minimised out in turn, leaving a
message over the later notes that it met: its scope. A note that does not fit in a scope is *held*
at its value instead. Walking back through the buckets then draws the region's notes: exactly,
given the held notes and those outside the region.
"""

import math
from typing import Any

import numpy as np

from bagana.search.chance import uniform
from bagana.search.compiling import inlined, part
from bagana.search.layout import PLAIN, Layout
from bagana.search.state import Tables, Walker

# A value this many bits dearer than the best has no chance that a double could hold beside it.
_HOPELESS = 54.0
_HELD = -1


@inlined
def _place(bucket: Any, notes: Any, note: int, width: int) -> int:
    """A note's digit in a bucket, added to the scope if new; -1 for a note with a fixed value."""
    if notes[note].rank < 0:
        return -1
    if note == bucket.note:
        return 0
    for place in range(bucket.width):
        if bucket.scope[place] == note:
            return place + 1
    if bucket.width == width:
        notes[note].rank = -1
        return -1
    bucket.scope[bucket.width] = note
    bucket.width += 1
    return bucket.width  # type: ignore[no-any-return]


@inlined
def _add_member(tables: Tables, factor: int, place: int, stride: int, row: Any, value: int) -> None:
    if place < 0:
        tables.factors[factor].at += stride * row[value]
    else:
        for v in range(len(row)):
            tables.steps[factor, place, v] += stride * row[v]


@inlined
def _add_factor(tables: Tables, factor: int, at: int, weight: float, width: int) -> None:
    tables.factors[factor].at, tables.factors[factor].weight = at, weight
    for place in range(width + 1):
        for v in range(tables.steps.shape[2]):
            tables.steps[factor, place, v] = 0


@part
def _gather(layout: Layout, walker: Walker, tables: Tables, b: int) -> int:
    """Set out the bucket's factors: its unused windows and its waiting messages. Count them."""
    bucket, notes, size = tables.buckets[b], walker.notes, layout.choices.shape[1]
    bucket.width = count = 0
    width = walker.plan[0].width
    for level in range(len(walker.levels)):
        weight = walker.levels[level].weight
        first, last = (
            walker.first_link[bucket.note, level],
            walker.first_link[bucket.note, level + 1],
        )
        for i in range(first, last if weight else 0):
            w = walker.links[i].window
            window = layout.windows[w]
            if window.kind != PLAIN or tables.used[w]:
                continue
            tables.used[w] = True
            _add_factor(tables, count, window.start, window.weight * weight, width)
            for m in range(window.first_member, window.first_member + window.members):
                member = layout.members[m]
                place, value = _place(bucket, notes, member.note, width), notes[member.note].value
                row = layout.slot_symbols[member.slot]
                _add_member(tables, count, place, member.stride, row, value)
            count += 1
    waiting = bucket.first_waiting
    while waiting >= 0:
        sender, stride = tables.buckets[waiting], 1
        _add_factor(tables, count, sender.message, 1.0, width)
        for k in range(sender.width):
            note = sender.scope[k]
            place, row = _place(bucket, notes, note, width), layout.slot_symbols[note]
            _add_member(tables, count, place, stride, row, notes[note].value)
            stride *= size
        count, waiting = count + 1, sender.next_waiting
    return count


@part
def _fill(layout: Layout, tables: Tables, status: Any, b: int, factors: int, noise: float) -> None:
    """For each assignment of the scope, work out the message and how to choose the bucket's note.

    With `noise` the note takes its cheapest value, each value's cost shifted by up to that much.
    With none it is drawn, from the running sums of the values' probabilities.
    """
    bucket, pool, steps, totals = tables.buckets[b], tables.pool, tables.steps, tables.totals
    size, choices, digits = layout.choices.shape[1], layout.choices, tables.digits
    count = layout.choice_counts[bucket.note]
    for k in range(count):
        totals[1, k] = noise * uniform(status)
        for f in range(factors):
            steps[f, 0, k] = steps[f, 0, choices[bucket.note, k]]
    cell, stride = 0, 1
    for place in range(bucket.width):
        digits[place], value = 0, choices[bucket.scope[place], 0]
        cell, stride = cell + stride * value, stride * size
        for f in range(factors):
            tables.factors[f].at += steps[f, place + 1, value]
    cells, place = 0, -1
    while place < bucket.width:
        least, best = np.inf, 0
        for k in range(count):
            total = totals[1, k]
            for f in range(factors):
                factor = tables.factors[f]
                total += factor.weight * pool[np.uint64(factor.at + steps[f, 0, k])]
            totals[0, k] = total
            if total < least:
                least, best = total, k
        if noise:
            pool[np.uint64(bucket.choices + cell)] = best
        else:
            mass = 0.0
            for k in range(count):
                if totals[0, k] - least < _HOPELESS:
                    mass += math.exp((least - totals[0, k]) * math.log(2))
                pool[np.uint64(bucket.choices + cell * size + k)] = mass
            least -= math.log2(mass)
        pool[np.uint64(bucket.message + cell)] = least
        cells, place, stride = cells + 1, 0, 1
        while place < bucket.width:
            note = bucket.scope[place]
            digit = digits[place] + 1 if digits[place] + 1 < layout.choice_counts[note] else 0
            old, new = choices[note, np.uint32(digits[place])], choices[note, np.uint32(digit)]
            digits[place], cell = digit, cell + stride * new - stride * old
            for f in range(factors):
                tables.factors[f].at += steps[f, place + 1, new] - steps[f, place + 1, old]
            if digit:
                break
            place, stride = place + 1, stride * size
    status.work += 4 + cells * count * (factors + 2) // 64


@inlined
def _send(buckets: Any, notes: Any, b: int) -> None:
    """Leave a message with the first note of its scope that is still to come."""
    first = len(notes)
    for place in range(buckets[b].width):
        if 0 <= notes[buckets[b].scope[place]].rank < first:
            first = notes[buckets[b].scope[place]].rank
    if first < len(notes):
        buckets[b].next_waiting, buckets[first].first_waiting = buckets[first].first_waiting, b


@part
def eliminate(layout: Layout, walker: Walker, tables: Tables, count: int) -> None:
    """Fill the first `count` buckets, whose notes are set."""
    buckets, notes, size = tables.buckets, walker.notes, layout.choices.shape[1]
    for b in range(count):
        notes[buckets[b].note].rank, buckets[b].first_waiting = b, -1
    free, noise, most = len(layout.costs), walker.plan[0].noise, 1
    for _ in range(walker.plan[0].width):
        most *= size
    each = 2 if noise else size + 1
    for b in range(count):
        bucket = buckets[b]
        if notes[bucket.note].rank >= 0 and free + most * each <= len(tables.pool):
            factors = _gather(layout, walker, tables, b)
            notes[bucket.note].rank, cells = -1, 1
            for _ in range(bucket.width):
                cells *= size
            bucket.message, bucket.choices, free = free, free + cells, free + cells * each
            _fill(layout, tables, walker.status[0], b, factors, noise)
            _send(buckets, notes, b)
            continue
        bucket.choices, notes[bucket.note].rank = _HELD, -1
        while bucket.first_waiting >= 0:
            waiting = bucket.first_waiting
            bucket.first_waiting = buckets[waiting].next_waiting
            _send(buckets, notes, waiting)
    for b in range(count):
        for i in range(
            walker.first_link[buckets[b].note, 0], walker.first_link[buckets[b].note, -1]
        ):
            tables.used[walker.links[i].window] = False


@part
def draw(layout: Layout, walker: Walker, tables: Tables, count: int, noise: float) -> None:
    """Walk back through filled buckets, and give the region's notes their new values."""
    notes, pool, size = walker.notes, tables.pool, layout.choices.shape[1]
    for b in range(count - 1, -1, -1):
        bucket = tables.buckets[b]
        if bucket.choices == _HELD:
            continue
        cell, choice = 0, 0
        for place in range(bucket.width - 1, -1, -1):
            cell = cell * size + notes[bucket.scope[place]].value
        if noise:
            choice = math.floor(pool[bucket.choices + cell])
        else:
            at, last = bucket.choices + cell * size, layout.choice_counts[bucket.note] - 1
            mass = uniform(walker.status[0]) * pool[at + last]
            for k in range(last):
                choice += pool[at + k] <= mass
        notes[bucket.note].value = layout.choices[bucket.note, choice]
