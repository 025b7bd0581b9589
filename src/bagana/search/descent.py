"""Descent for costs that are no plain sum: the best single change, or else the best pair.

Near an optimum of DI or DE every single change is too coarse, but two can nearly cancel. So each
change is listed with what it does to the counts and sums, and pairs are forecast from the list
alone. A forecast is exact unless changes share a window; the scorer has the last word.
"""

import math
from typing import Any

import numpy as np

from bagana.search.chance import below
from bagana.search.compiling import inlined, merged, part
from bagana.search.layout import BASE, COUNTS, PLAIN, TARGET, Layout
from bagana.search.scoring import TIE, keep_move, row_distance, term_value, try_move, undo_move
from bagana.search.state import Shortlist, Walker

# On a long piece, each step looks at only this many notes.
_SURVEYED = 128
_FIRSTS = 60


@inlined
def _recount(
    short: Shortlist, transitions: Any, counts: Any, cell: int, weight: float, i: int
) -> None:
    a, b = (cell >> 8) & 255, cell & 255
    before = short.cells[a, b, i]
    short.cells[a, b, i] = before + weight
    short.rows[a, 0, i] += weight
    short.rows[a, 1, i] += weight * (2 * (counts[a, b] + before) + weight)
    short.rows[a, 2, i] += weight * transitions[a, b]


@inlined
def _scrambled(index: int) -> int:
    return ((index * 2654435761) >> 7 & 0xFFFF) ** 2 >> 9  # type: ignore[no-any-return]


@part
def _survey(layout: Layout, walker: Walker, short: Shortlist) -> int:
    """List single changes that add no plain fault, one of each effect. Column 0 is no change."""
    count, symbols, faults = len(layout.open_notes), layout.slot_symbols, short.scratch[1]
    numbers, links, windows, states = short.numbers, walker.links, layout.windows, walker.windows
    for i in range(len(numbers)):
        numbers[i] = 0.0
    place, listed = below(walker.status[0], count), 1
    for _ in range(min(count, _SURVEYED)):
        note, place = layout.open_notes[place], place + 1 if place + 1 < count else 0
        old, choices = walker.notes[note].value, layout.choice_counts[note]
        if listed + choices > len(short.changes):
            break
        first, last = walker.first_link[note, BASE], walker.first_link[note, len(walker.levels)]
        for k in range(choices):
            new, added, effect = layout.choices[note, k], 0.0, 0.0
            for i in range(first, last):
                link = links[np.uint32(i)]
                window, state = windows[link.window], states[link.window]
                index = state.index + link.stride * (
                    symbols[link.slot, new] - symbols[link.slot, old]
                )
                if window.kind == COUNTS:
                    effect += window.weight * (_scrambled(index) - _scrambled(state.index))
                    continue
                cost = layout.costs[np.uint64(index)] if window.kind <= TARGET else 0.0
                if window.kind == TARGET or window.level == BASE:
                    effect += window.weight * (cost - state.cost) * (4099 + window.term)
                else:
                    added += (
                        window.weight * (cost - state.cost) * layout.strict_weights[window.level]
                    )
            effect += added
            seen = np.int64(effect * 65537) & (len(short.seen) - 1)
            if new == old or added > 0.5 or abs(short.seen[seen] - effect) < 1e-9:
                continue
            short.seen[seen], faults[listed] = effect, added
            short.changes[listed].note, short.changes[listed].value = note, new
            for i in range(first, last):
                link = links[np.uint32(i)]
                window, state = windows[link.window], states[link.window]
                index = state.index + link.stride * (
                    symbols[link.slot, new] - symbols[link.slot, old]
                )
                if window.kind == COUNTS:
                    for cell, weight in ((state.index, -window.weight), (index, window.weight)):
                        _recount(short, layout.transitions, walker.counts, cell, weight, listed)
                elif window.kind == TARGET or window.level == BASE:
                    cost = layout.costs[np.uint64(index)] if window.kind <= TARGET else 0.0
                    short.sums[window.term, listed] += window.weight * (cost - state.cost)
            listed += 1
        walker.status[0].work += choices // 2
    return listed


@part
def _forecast(layout: Layout, walker: Walker, short: Shortlist, first: int, listed: int) -> None:
    """What each listed change adds to the cost together with `first`, in loops that vectorise."""
    added, faults, squares = short.scratch[0], short.scratch[1], short.scratch[2]
    size = len(walker.rows)
    for i in range(listed):
        added[i] = 0.0
    for a in range(size):
        row, changed, cells = walker.rows[a], short.rows[a], short.cells[a]
        total, overlap = row.total + changed[0, first], row.overlap + changed[2, first]
        norm, own = row.norm, row.squares + changed[1, first]
        for i in range(listed):
            squares[i] = own + changed[1, i]
        for b in range(size):
            twice = 2 * cells[b, first]
            for i in range(listed if twice else 0):
                squares[i] += twice * cells[b, i]
        for i in range(listed):
            added[i] += row_distance(
                norm, total + changed[0, i], squares[i], overlap + changed[2, i]
            )
    share, now = 1 / max(size, 1), walker.levels[BASE].now
    for i in range(listed):
        added[i] = math.sqrt(abs(added[i])) * share + faults[i] - now
    for level in range(BASE, len(walker.levels) if first == 0 else BASE + 1):
        for t in range(layout.first_term[level], layout.first_term[level + 1]):
            term, sums = layout.terms[t], short.sums[t]
            total = walker.sums[t].now + sums[first]
            weight, now = layout.strict_weights[level], term_value(term, total) * (level > BASE)
            for i in range(listed):
                added[i] += weight * (term_value(term, total + sums[i]) - now)
    walker.status[0].work += 1 + listed * (size + 1) // 64


@merged
def descend(layout: Layout, walker: Walker, short: Shortlist) -> None:
    """Make improving moves until neither a single change nor a pair of them is one."""
    move, changes, added, singles = walker.move, short.changes, short.scratch[0], short.scratch[3]
    size = 1
    while size and not walker.status[0].reached:
        listed, size, first = _survey(layout, walker, short), 0, np.int64(0)
        for attempt in range(1 + _FIRSTS):
            _forecast(layout, walker, short, first, listed)
            for i in range(listed if attempt == 0 else 0):
                singles[i] = added[i]
            for _ in range(3):
                least, partner = -TIE, 0
                for i in range(1, listed):
                    if added[i] < least and (first == 0 or changes[i].note != changes[first].note):
                        least, partner = added[i], i
                if partner == 0:
                    break
                added[partner], size = 0.0, 2 if first else 1
                move[0].note, move[0].value = changes[partner].note, changes[partner].value
                move[1].note, move[1].value = changes[first].note, changes[first].value
                if try_move(layout, walker, size) < -TIE:
                    keep_move(walker, size)
                    break
                undo_move(layout, walker)
                size = 0
            singles[first], first = np.inf, 0
            for i in range(1, listed):
                if singles[i] < singles[first]:
                    first = i
            if size or first == 0:
                break
