"""The descent: tabu search over single changes and pairs, for costs that are no sum of tables."""

from typing import NamedTuple

import numpy as np

from bagana.core.arrays import Floats, Ints
from bagana.jit import inlined, jitable
from bagana.search.kernels.candidate_list import (
    CandidateList,
    estimate,
    list_candidates,
    new_candidate_list,
    update_after,
)
from bagana.search.kernels.moves import Move, make_move, record_best, try_move
from bagana.search.kernels.state import BASE, TIE, SearchState

# A request to stop waits for the descent, so a long one is cut short after this much work.
_MOST_WORK = 300_000
_MOST_PAIRINGS = 6
# The moves that a descent may take uphill, for each pair of candidates; then only down.
_PATIENCE, _GRACE = 0.004, 3
_TABU_SIZE = 2048


class DescentState(NamedTuple):
    """`tabu` is a hash table of the round in which each cost was last left.

    Pieces are tabu by their cost, since many share one set of counts. The `pairings` candidates
    that are lowest in `pair_ranking` are each tried with every other.
    """

    candidates: CandidateList
    pair_ranking: Floats
    tabu: Ints
    pairings: int
    patience: float
    reuses_lists: bool


def new_descent(state: SearchState, climbs: bool = True) -> DescentState:
    """The arrays for the descents of one search. Unless it `climbs`, a descent only goes down."""
    candidates = new_candidate_list(state)
    # On a short piece under DI, more single changes gain more than pairs do in the same time.
    pairings = max(len(state.open_notes) // 10 - 1, 0) if len(state.counts) else _MOST_PAIRINGS
    ranking, tabu = np.zeros(len(candidates.changes)), np.full(_TABU_SIZE, -1)
    # A list that is slow to make serves for two moves.
    is_slow = len(state.counts) > 0 or len(ranking) > 128
    pairings, patience = min(pairings, _MOST_PAIRINGS), _PATIENCE * climbs
    return DescentState(candidates, ranking, tabu, pairings, patience, is_slow)


@inlined
def _tabu_place(cost: float) -> int:
    # An odd factor, so that whole costs get different places.
    return int(cost * 100_000_000_003 + 0.5) & (_TABU_SIZE - 1)


@inlined
def _move_of(candidates: CandidateList, one: int, other: int) -> Move:
    first, second = candidates.changes[one], candidates.changes[other if other else one]
    return Move(first.note, first.value, second.note, second.value)


@inlined
def _next_to_pair(descent: DescentState, count: int) -> int:
    """Take the lowest candidate out of the ranking; 0 if none is left."""
    first, lowest = 0, np.inf
    for c in range(1, count):
        if descent.pair_ranking[c] < lowest:
            first, lowest = c, descent.pair_ranking[c]
    descent.pair_ranking[first] = np.inf
    return first


@inlined
def _best_partner(
    state: SearchState, descent: DescentState, first: int, count: int, least: float
) -> tuple[int, float]:
    """The candidate that adds least together with `first`, if under `least`, and what they add."""
    estimate(state, descent.candidates, first, count)
    partner, cost = 0, state.levels[BASE].cost
    for c in range(1, count):
        guess = descent.candidates.added[c]
        if guess >= least - TIE:
            continue
        move, last_met = _move_of(descent.candidates, c, first), _tabu_place(cost + guess)
        # A move that mends a fault, and so gains at least 1, is never tabu.
        is_tabu = guess > -0.5 and descent.tabu[last_met] == state.status[0].moves
        if is_tabu or (first and move.note == move.other):
            continue
        added = try_move(state, move)
        # A move whose estimate was wrong has not passed the tabu test, so it must gain.
        if added < least - TIE and (added < -TIE or abs(added - guess) < 1e-9):
            partner, least = c, added
    return partner, least


@inlined
def _rank_for_pairing(state: SearchState, descent: DescentState, count: int) -> None:
    """Under DI, pair first the changes that do least harm alone.

    Under an interval, those that lower its sum the most: of two changes that cancel one must lower
    it, and few do.
    """
    term, has_counts = state.levels[BASE].first_term, len(state.counts) > 0
    for c in range(count):
        lowers = descent.candidates.totals[term, c] + descent.candidates.faults[c]
        descent.pair_ranking[c] = descent.candidates.added[c] if has_counts else lowers


@jitable
def descend(state: SearchState, descent: DescentState) -> None:
    """Take the best move again and again, uphill too, until too many in a row gain nothing."""
    status = state.status[0]
    last_work, height, lowest = status.work + _MOST_WORK, 0.0, 0.0
    idle, count, reuses_list = 0, 0, False
    while not status.reached and status.work < last_work:
        count = count if reuses_list else list_candidates(state, descent.candidates)
        patience = descent.patience * count * count
        one = other = first = 0
        added = np.inf if idle < patience else 0.0
        # Single changes come first, paired with candidate 0. Pairs follow if none of them gains.
        for tries in range(1 + descent.pairings):
            if tries == 1:
                _rank_for_pairing(state, descent, count)
            first = _next_to_pair(descent, count) if tries else 0
            partner, added = _best_partner(state, descent, first, count, added)
            one, other = (partner, first) if partner else (one, other)
            if added < -TIE:
                break
        if idle > patience + _GRACE or not (one or reuses_list):
            break
        reuses_list = one > 0 and descent.reuses_lists and not reuses_list
        if one:
            descent.tabu[_tabu_place(state.levels[BASE].cost)] = status.moves
            if not idle and added > -TIE:
                record_best(state)
            make_move(state, _move_of(descent.candidates, one, other))
            for k in range(1 + (other > 0) if reuses_list else 0):
                update_after(descent.candidates, other if k else one, count)
            height += added
            idle, lowest = (0, height) if height < lowest - TIE else (idle + 1, lowest)
