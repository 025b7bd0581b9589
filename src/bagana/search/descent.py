"""Tabu search over single changes and pairs of them, for costs that are no plain sum."""

from typing import Any

import numpy as np

from bagana.search.compiling import inlined, part
from bagana.search.layout import BASE, Layout
from bagana.search.promise import promise
from bagana.search.scoring import TIE, keep_move, note_best, try_move, undo_move
from bagana.search.state import Shortlist, Walker
from bagana.search.survey import forecast, strike, survey

# Ctrl-C and the clock wait for a descent, so a long one is cut into several.
_MOST_WORK = 300_000
_PAIRED = 6
_STEPS_A_SURVEY = 2


@inlined
def _mark(visited: Any, cost: float) -> Any:
    """Pieces are tabu by their cost, since many share one set of counts."""
    return np.int64(cost * 1e11 + 0.5) & (len(visited) - 1)


@inlined
def _put(move: Any, changes: Any, one: int, other: int) -> int:
    move[0].note, move[0].value = changes[one].note, changes[one].value
    move[1].note, move[1].value = changes[other].note, changes[other].value
    return 2 if other else 1


@part
def _choose(
    layout: Layout, walker: Walker, short: Shortlist, listed: int, least: float
) -> tuple[int, int]:
    """The listed changes of the best move that adds less than `least` and is not tabu; 0 for none.

    Pairs are tried if no single change gains: a few changes, each with every other. For the counts
    those are the most promising. For a target they lower its sum the most, since one of two changes
    that cancel must lower it, and few do.
    """
    added, ranks, changes, visited = short.added, short.ranks, short.changes, short.visited
    now, this_round = walker.levels[BASE].now, walker.status[0].rounds
    sums, first, one, other = short.sums[layout.first_term[BASE]], 0, 0, 0
    for _ in range(1 + _PAIRED):
        forecast(layout, walker, short, first, listed)
        for i in range(0 if first else listed):
            ranks[i] = added[i] if len(walker.rows) else sums[i] + short.faults[i]
        for i in range(1, listed):
            if added[i] >= least - TIE or (first and changes[i].note == changes[first].note):
                continue
            if added[i] > -0.5 and visited[_mark(visited, now + added[i])] == this_round:
                continue
            true = try_move(layout, walker, _put(walker.move, changes, i, first))
            undo_move(layout, walker)
            if true < least - TIE and (true < -TIE or abs(true - added[i]) < 1e-9):
                least, one, other = true, i, first
        if least < -TIE:
            break
        if not first and short.duals.size:
            promise(layout.transitions, walker, short, listed)
        ranks[first], first, mildest = np.inf, 0, np.inf
        for i in range(1, listed):
            if ranks[i] < mildest:
                first, mildest = i, ranks[i]
        if not first:
            break
    return one, other


@part
def descend(layout: Layout, walker: Walker, short: Shortlist) -> None:
    """Take the best move again and again, uphill too, until too many bring nothing new."""
    status, visited = walker.status[0], short.visited
    last_work, gained, most = status.work + _MOST_WORK, 0.0, 0.0
    idle = age = listed = 0
    while not status.reached and status.work < last_work:
        listed = listed if age else survey(layout, walker, short)
        patience = walker.plan[0].patience * listed * listed
        one, other = _choose(layout, walker, short, listed, np.inf if idle + 1 <= patience else 0.0)
        if idle > patience + 3 or not (one or age):
            break
        age = (age + 1) % _STEPS_A_SURVEY if one else 0
        if one:
            visited[_mark(visited, walker.levels[BASE].now)] = status.rounds
            size = _put(walker.move, short.changes, one, other)
            gain = -try_move(layout, walker, size)
            if gain < 0:
                note_best(walker)
            keep_move(walker, size)
            for k in range(size):
                strike(short, other if k else one, listed)
            gained += gain
            idle, most = (0, gained) if gained > most + TIE else (idle + 1, most)
