"""Scores a move from only the windows that it changes, then makes it or takes it back."""

import math
from typing import Any

import numpy as np

from bagana.search.chance import below
from bagana.search.compiling import inlined, part
from bagana.search.layout import BASE, COUNTS, WORDS, Layout
from bagana.search.state import Walker

TIE = 1e-12


@inlined
def _cost_at(costs: Any, hashes: Any, kind: int, index: int) -> Any:
    if kind != WORDS:
        return costs[np.uint64(index)]
    low, high = 0, len(hashes)
    while low < high:
        middle = (low + high) >> 1
        if hashes[middle] < index:
            low = middle + 1
        else:
            high = middle
    return 1.0 if low < len(hashes) and hashes[low] == index else 0.0


@inlined
def _count(transitions: Any, counts: Any, rows: Any, cell: int, weight: float) -> None:
    a, b = (cell >> 8) & 255, cell & 255
    row = rows[a]
    row.total += weight
    row.squares += weight * (2 * counts[a, b] + weight)
    row.overlap += weight * transitions[a, b]
    counts[a, b] += weight


@inlined
def row_distance(norm: float, total: float, squares: float, overlap: float) -> float:
    """The squared distance between the style's row and a row of counts divided by its total."""
    share = 1 / (total if total > 1 else 1.0)
    return norm + share * (share * squares - 2 * overlap)


@inlined
def term_value(total: float, low: float, high: float, floor: float) -> float:
    """A term's value before its weight, given the sum over its windows."""
    outside = low - total if low - total > total - high else total - high
    return outside if outside > floor else floor


@inlined
def _level_value(first_term: Any, terms: Any, sums: Any, rows: Any, level: int) -> float:
    value = 0.0
    for t in range(first_term[level], first_term[level + 1]):
        value += terms[t].weight * term_value(
            sums[t].trial, terms[t].low, terms[t].high, terms[t].floor
        )
    if level == BASE and len(rows):
        distance = 0.0
        for a in range(len(rows)):
            distance += row_distance(rows[a].norm, rows[a].total, rows[a].squares, rows[a].overlap)
        value += math.sqrt(abs(distance)) / len(rows)
    return value


@part
def try_move(layout: Layout, walker: Walker, size: int) -> float:
    """What the move on trial adds to the cost, at the strict weights."""
    notes, windows, rows, symbols = walker.notes, walker.windows, walker.rows, layout.slot_symbols
    added, touched = 0.0, 0
    for level in range(len(walker.levels) - 1, BASE - 1, -1):
        first = touched
        for change in range(size):
            note, new = walker.move[change].note, walker.move[change].value
            old = notes[note].value
            for i in range(walker.first_link[note, level], walker.first_link[note, level + 1]):
                link = walker.links[np.uint32(i)]
                state = windows[link.window]
                # NaN marks a window that is already listed.
                walker.touched[np.uint32(touched)] = link.window
                touched += state.trial_cost == state.trial_cost
                state.trial_cost = np.nan
                state.trial += link.stride * (symbols[link.slot, new] - symbols[link.slot, old])
        for i in range(first, touched):
            w = walker.touched[np.uint32(i)]
            window, state = layout.windows[w], windows[w]
            if window.kind == COUNTS:
                state.trial_cost = 0.0
                _count(layout.transitions, walker.counts, rows, state.index, -window.weight)
                _count(layout.transitions, walker.counts, rows, state.trial, window.weight)
            else:
                state.trial_cost = _cost_at(layout.costs, layout.hashes, window.kind, state.trial)
                walker.sums[window.term].trial += window.weight * (state.trial_cost - state.cost)
        values = walker.levels[np.uint32(level)]
        values.trial = _level_value(layout.first_term, layout.terms, walker.sums, rows, level)
        added += layout.strict_weights[np.uint32(level)] * (values.trial - values.now)
    walker.status[0].touched = touched
    walker.status[0].work += 1
    return added


@part
def undo_move(layout: Layout, walker: Walker) -> None:
    """Take the move on trial back."""
    for i in range(walker.status[0].touched):
        window, state = layout.windows[walker.touched[i]], walker.windows[walker.touched[i]]
        if window.kind == COUNTS:
            _count(layout.transitions, walker.counts, walker.rows, state.trial, -window.weight)
            _count(layout.transitions, walker.counts, walker.rows, state.index, window.weight)
        state.trial = state.index
        walker.sums[window.term].trial = walker.sums[window.term].now


@part
def keep_move(walker: Walker, size: int) -> None:
    """Make the move on trial."""
    for change in range(size):
        walker.notes[walker.move[change].note].value = walker.move[change].value
    for i in range(walker.status[0].touched):
        state = walker.windows[walker.touched[i]]
        state.index, state.cost = state.trial, state.trial_cost
    for t in range(len(walker.sums)):
        walker.sums[t].now = walker.sums[t].trial
    reached = walker.levels[BASE].trial <= walker.status[0].target
    for level in range(BASE, len(walker.levels)):
        walker.levels[level].now = walker.levels[level].trial
        reached &= level == BASE or walker.levels[level].now < 0.5
    walker.status[0].reached = reached


@part
def note_best(walker: Walker) -> bool:
    """Remember the current piece if it is the best yet, and say whether it is."""
    status, gain = walker.status[0], 0.0
    for level in range(BASE, len(walker.levels)):
        values = walker.levels[level]
        if abs(values.best - values.now) > TIE:
            gain = values.best - values.now
    if gain > 0:
        status.best_work, status.best_round = status.work, status.rounds
        for note in range(len(walker.notes)):
            walker.notes[note].best = walker.notes[note].value
        for level in range(BASE, len(walker.levels)):
            walker.levels[level].best = walker.levels[level].now
    return gain > 0


@part
def begin(layout: Layout, walker: Walker) -> None:
    """Start at a random piece, with the windows' members sorted by level and note."""
    first_link, end = walker.first_link, 0
    for m in range(len(layout.members)):
        first_link[layout.members[m].note, layout.windows[layout.members[m].window].level] += 1
    for note in range(len(walker.notes)):
        for level in range(first_link.shape[1]):
            end += first_link[note, level]
            first_link[note, level] = end
    for m in range(len(layout.members)):
        member = layout.members[m]
        level = layout.windows[member.window].level
        first_link[member.note, level] -= 1
        link = walker.links[first_link[member.note, level]]
        link.stride, link.window, link.slot = member.stride, member.window, member.slot
    for note in range(len(walker.notes)):
        choice = below(walker.status[0], layout.choice_counts[note])
        walker.notes[note].value, walker.notes[note].rank = layout.choices[note, choice], -1
    for level in range(len(walker.levels)):
        walker.levels[level].best = np.inf
        walker.levels[level].weight = layout.strict_weights[level]


@part
def rescore(layout: Layout, walker: Walker) -> None:
    """Score the current piece in full."""
    rows = walker.rows
    for a in range(len(rows)):
        rows[a].total = rows[a].squares = rows[a].overlap = rows[a].norm = 0.0
        for b in range(len(rows)):
            walker.counts[a, b] = 0.0
            rows[a].norm += layout.transitions[a, b] * layout.transitions[a, b]
    for t in range(len(walker.sums)):
        walker.sums[t].trial = 0.0
    for w in range(len(walker.windows)):
        window, state = layout.windows[w], walker.windows[w]
        index = window.start
        for m in range(window.first_member, window.first_member + window.members):
            member = layout.members[m]
            index += (
                member.stride * layout.slot_symbols[member.slot, walker.notes[member.note].value]
            )
        state.index = state.trial = index
        if window.kind == COUNTS:
            _count(layout.transitions, walker.counts, rows, index, window.weight)
        else:
            state.cost = _cost_at(layout.costs, layout.hashes, window.kind, index)
            walker.sums[window.term].trial += window.weight * state.cost
    for level in range(BASE, len(walker.levels)):
        value = _level_value(layout.first_term, layout.terms, walker.sums, rows, level)
        walker.levels[level].trial = value
    walker.status[0].touched = 0
    walker.status[0].work += 1
    keep_move(walker, 0)
