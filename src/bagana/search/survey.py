"""Lists single changes with what each does to the counts and sums, and forecasts pairs of them.

Near an optimum of DI or DE every single change is too coarse, but two can nearly cancel. A forecast
needs only the list. It is exact unless two changes share a window or meet a long forbidden word.
"""

import math
from typing import Any

import numpy as np

from bagana.search.chance import below, uniform
from bagana.search.compiling import inlined, part
from bagana.search.layout import BASE, COUNTS, TARGET, Layout
from bagana.search.scoring import row_distance, term_value
from bagana.search.state import LANES, Shortlist, Walker

# On a long piece, each survey looks at only this many notes.
_SURVEYED = 128


@inlined
def _scrambled(index: int) -> Any:
    bits = (index * 2654435761) >> 7 & 0xFFFF
    return bits * bits >> 9


@part
def survey(layout: Layout, walker: Walker, short: Shortlist) -> int:
    """List changes that add no plain fault, one of each effect, and count them. 0 is no change."""
    links, windows, states, costs = walker.links, layout.windows, walker.windows, layout.costs
    numbers, effects, added = short.numbers, short.probes[0], short.probes[1]
    for i in range(len(numbers)):
        numbers[i] = 0.0
    for i in range(walker.status[0].filled):
        short.cells[short.filled[i].row, short.filled[i].column, short.filled[i].change] = 0.0
    filled = 0
    count, listed, salt = len(layout.open_notes), 1, uniform(walker.status[0])
    place = below(walker.status[0], count)
    for _ in range(count if count < _SURVEYED else _SURVEYED):
        note, place = layout.open_notes[place], place + 1 if place + 1 < count else 0
        old, values, choices = (
            walker.notes[note].value,
            layout.choices[note],
            layout.choice_counts[note],
        )
        first, last = walker.first_link[note, BASE], walker.first_link[note, -1]
        if listed + choices > len(short.changes):
            break
        for k in range(choices):
            effects[k], added[k] = salt, 0.0
        for i in range(first, last):
            link = links[np.uint32(i)]
            window, state, row = (
                windows[link.window],
                states[link.window],
                layout.slot_symbols[link.slot],
            )
            stride, weight, cost = link.stride, window.weight, state.cost
            rest = state.index - stride * row[old]
            if window.kind == COUNTS:
                cost = _scrambled(state.index)
                for k in range(choices):
                    effects[k] += weight * (_scrambled(rest + stride * row[values[k]]) - cost)
                continue
            is_fault = window.kind != TARGET and window.level > BASE
            weight *= layout.strict_weights[window.level] if is_fault else 4099.0 + window.term
            sums = added if is_fault else effects
            for k in range(choices):
                index = np.uint64(rest + stride * row[values[k]])
                # A long forbidden word is hoped to go, and no new one to come.
                sums[k] += weight * ((costs[index] if window.kind <= TARGET else 0.0) - cost)
        for k in range(choices):
            # Changes that mend faults are few, and each may be the one that works.
            effect = effects[k] + added[k] * (1 + note + values[k] / 128)
            seen = np.int64(effect * 65537) & (len(short.seen) - 1)
            if values[k] == old or added[k] > 0.5 or abs(short.seen[seen] - effect) < 1e-9:
                continue
            if filled + 2 * (walker.first_link[note, BASE + 1] - first) > len(short.filled):
                break
            short.seen[seen], short.faults[listed] = effect, added[k]
            short.changes[listed].note, short.changes[listed].value = note, values[k]
            for i in range(first, last):
                link = links[np.uint32(i)]
                window, state, row = (
                    windows[link.window],
                    states[link.window],
                    layout.slot_symbols[link.slot],
                )
                index = state.index + link.stride * (row[values[k]] - row[old])
                if window.kind == COUNTS:
                    for cell, weight in ((state.index, -window.weight), (index, window.weight)):
                        a, b = (cell >> 8) & 255, cell & 255
                        count_before = walker.counts[a, b] + short.cells[a, b, listed]
                        short.cells[a, b, listed] += weight
                        entry, filled = short.filled[filled], filled + 1
                        entry.row, entry.column, entry.change, entry.weight = a, b, listed, weight
                        short.rows[a, 0, listed] += weight
                        short.rows[a, 1, listed] += weight * (2 * count_before + weight)
                        short.rows[a, 2, listed] += weight * layout.transitions[a, b]
                elif window.kind == TARGET or (window.kind < TARGET and window.level == BASE):
                    change = costs[np.uint64(index)] - state.cost
                    short.sums[window.term, listed] += window.weight * change
            listed += 1
        walker.status[0].work += choices // 2
    walker.status[0].filled = filled
    return listed


@inlined
def forecast(layout: Layout, walker: Walker, short: Shortlist, first: int, listed: int) -> None:
    """Set `added` to what each listed change adds to the cost, together with change `first`."""
    added, faults, squares, size = short.added, short.faults, short.squares, len(walker.rows)
    # Whole vectors leave no slow remainder.
    listed = (listed + LANES - 1) & -LANES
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
    for i in range(listed if size else 0):
        added[i] = math.sqrt(abs(added[i])) * (1 / size)
    now = walker.levels[BASE].now
    for i in range(listed):
        added[i] += faults[i] - now
    for level in range(BASE, BASE + 1 if first else len(walker.levels)):
        for t in range(layout.first_term[level], layout.first_term[level + 1]):
            term, sums, weight = layout.terms[t], short.sums[t], layout.strict_weights[level]
            total, low, high, floor = (
                walker.sums[t].now + sums[first],
                term.low,
                term.high,
                term.floor,
            )
            now = term_value(total, low, high, floor) if level > BASE else 0.0
            weight *= term.weight
            for i in range(listed):
                added[i] += weight * (term_value(total + sums[i], low, high, floor) - now)
    walker.status[0].work += 1 + listed * (size + 1) // 128


@part
def strike(short: Shortlist, made: int, listed: int) -> None:
    """Keep the list good after one of its changes is made, by striking out those beside it."""
    for a in range(len(short.cells)):
        squares, cells = short.rows[a, 1], short.cells[a]
        for b in range(len(cells)):
            twice = 2 * cells[b, made]
            for i in range(listed if twice else 0):
                squares[i] += twice * cells[b, i]
    for i in range(1, listed):
        if -1 <= np.int64(short.changes[i].note) - np.int64(short.changes[made].note) <= 1:
            short.faults[i] = np.inf
