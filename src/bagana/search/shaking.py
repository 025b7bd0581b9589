"""The default walk: shake a region of the piece, solve it again, descend, and keep or go back."""

import math
from typing import Any

from bagana.search.chance import below, uniform
from bagana.search.compiling import kernel, part
from bagana.search.descent import descend
from bagana.search.elimination import draw, eliminate
from bagana.search.layout import BASE, PRIOR, WORDS, Layout
from bagana.search.reference import by_reference
from bagana.search.scoring import TIE, begin, note_best, rescore
from bagana.search.state import Shortlist, Tables, Walker


@part
def _root(layout: Layout, walker: Walker) -> Any:
    """Where to shake: half the time at a fault, if any; else rather where segments join."""
    status, count, faults = walker.status[0], len(layout.windows), 0.0
    for level in range(BASE + 1, len(walker.levels)):
        faults += walker.levels[level].now
    start = below(status, count)
    for step in range(count if faults > 0.5 and below(status, 2) else 0):
        w = (start + step) % count
        if layout.windows[w].level > BASE and walker.windows[w].cost > 0:
            member = layout.windows[w].first_member + below(status, layout.windows[w].members)
            if layout.choice_counts[layout.members[member].note] > 1:
                return layout.members[member].note
    root, most = layout.open_notes[0], walker.first_link[0, 0]
    for _ in range(1 + below(status, walker.plan[0].rivals)):
        note = layout.open_notes[below(status, len(layout.open_notes))]
        links = walker.first_link[note, -1] - walker.first_link[note, 0]
        if links >= most:
            root, most = note, links
    return root


@part
def _region(layout: Layout, walker: Walker, buckets: Any, root: int, count: int) -> None:
    """Give the first buckets the open notes nearest the root: the farthest first, the root last."""
    notes, head, tail, spare = walker.notes, count - 1, count - 1, root
    while tail >= 0:
        if head == tail:
            while notes[spare].rank >= 0 or layout.choice_counts[spare] < 2:
                spare = (spare + 1) % len(notes)
            buckets[tail].note, notes[spare].rank, tail = spare, 0, tail - 1
        centre, head = buckets[head].note, head - 1
        for i in range(walker.first_link[centre, 0], walker.first_link[centre, -1]):
            window = layout.windows[walker.links[i].window]
            for m in range(window.members if window.kind != WORDS else 0):
                note = layout.members[window.first_member + m].note
                if tail >= 0 and notes[note].rank < 0 and layout.choice_counts[note] > 1:
                    buckets[tail].note, notes[note].rank, tail = note, 0, tail - 1
    notes[root].rank = -1


@part
def _go_back(walker: Walker, plan: Any) -> bool:
    """If the round ends worse than it began, perhaps restore its first piece, and say so."""
    levels, worse = walker.levels, 0
    for level in range(BASE, len(levels)):
        if abs(levels[level].now - levels[level].kept) > TIE:
            worse = level if levels[level].now > levels[level].kept else 0
    if not worse or uniform(walker.status[0]) < (plan.drift if worse == BASE else plan.stray):
        return False
    for note in range(len(walker.notes)):
        walker.notes[note].value = walker.notes[note].kept
    return True


@kernel
def walk(layout: Layout, walker: Walker, tables: Tables, short: Shortlist, until: int) -> None:
    """Make one round as the walker's plan says, and more until `until` work is done."""
    if until < 0:
        return
    layout, walker = by_reference(layout), by_reference(walker)
    tables, short = by_reference(tables), by_reference(short)
    status, plan, notes, levels = walker.status[0], walker.plan[0], walker.notes, walker.levels
    if not status.work:
        begin(layout, walker)
    rescore(layout, walker)
    if status.rounds >= plan.sweeps:
        note_best(walker)
    while True:
        for note in range(len(notes)):
            notes[note].kept = notes[note].value
        for level in range(len(levels)):
            levels[level].kept = levels[level].now
            is_ignored = plan.blind and level > BASE
            levels[level].weight = 0.0 if is_ignored else layout.strict_weights[level]
        count, is_sweep = len(layout.open_notes), status.rounds < plan.sweeps
        if count and not plan.ordered:
            root = _root(layout, walker)
            if not is_sweep:
                size = plan.smallest * (plan.largest / plan.smallest) ** uniform(status)
                count = math.floor(size) if size < count else count
            _region(layout, walker, tables.buckets, root, count)
            if not is_sweep and uniform(status) < plan.kicks:
                # The root leaves the region, held at another value.
                values, last = layout.choices[root], layout.choice_counts[root] - 1
                other, count = values[below(status, last)], count - 1
                notes[root].value = values[last] if other == notes[root].value else other
        levels[PRIOR].weight = 0.0 if plan.noise else 1 - plan.doubt * uniform(status)
        eliminate(layout, walker, tables, count)
        draw(layout, walker, tables, count, plan.noise)
        rescore(layout, walker)
        status.rounds += 1
        status.work += len(layout.windows) // 8
        if status.rounds < plan.sweeps:
            status.reached = improved = False
        else:
            if plan.descends:
                descend(layout, walker, short)
            improved = note_best(walker)
            if not is_sweep and _go_back(walker, plan):
                rescore(layout, walker)
        if status.reached or status.work >= until or (improved and status.tracing):
            break
