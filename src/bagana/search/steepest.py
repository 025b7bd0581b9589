"""The paper's walk (section 4): steepest descent, a tabu list, and a random perturbation."""

from typing import Any

from bagana.search.chance import below
from bagana.search.compiling import inlined, kernel, part
from bagana.search.layout import Layout
from bagana.search.reference import by_reference
from bagana.search.scoring import TIE, begin, keep_move, note_best, rescore, try_move, undo_move
from bagana.search.state import Walker

CHANGE1, CHANGE2, SWAP, NEIGHBOURHOODS = range(4)


@inlined
def _set(move: Any, first: int, first_value: int, second: int, second_value: int) -> int:
    move[0].note, move[0].value = first, first_value
    move[1].note, move[1].value = second, second_value
    return 1 if first == second else 2


@part
def _scan(layout: Layout, walker: Walker, i: int) -> None:
    """Try each move of the current neighbourhood that starts at note i, and remember the best."""
    status, notes, size = walker.status[0], walker.notes, layout.choices.shape[1]
    kind = status.neighbourhood
    for k in range(
        len(notes) - i - 1 if kind == SWAP else size * size if kind == CHANGE2 else size
    ):
        if kind == SWAP:
            j = i + 1 + k
            a, b = int(notes[j].value), int(notes[i].value)
        else:
            j = i + kind
            a, b = k % size, k // size if kind == CHANGE2 else k
        if j == len(notes) or a == notes[i].value or b == notes[j].value:
            continue
        if not (layout.allowed[i, a] and layout.allowed[j, b]):
            continue
        if notes[i].tabu > status.rounds or notes[j].tabu > status.rounds:
            continue
        gain = -try_move(layout, walker, _set(walker.move, i, a, j, b))
        undo_move(layout, walker)
        if gain > status.gain + TIE:
            status.gain, status.first, status.first_value = gain, i, a
            status.second, status.second_value = j, b


@part
def _step(layout: Layout, walker: Walker) -> bool:
    """Scan one more note; after the last, move or perturb. Says whether that gave a new best."""
    status, notes = walker.status[0], walker.notes
    if status.rounds and status.neighbourhood < status.neighbourhoods:
        _scan(layout, walker, status.cursor)
        status.cursor = (status.cursor + 1) % len(notes)
        if status.cursor:
            return False
        if not status.gain:
            status.neighbourhood += 1
            return False
        size = _set(
            walker.move, status.first, status.first_value, status.second, status.second_value
        )
        try_move(layout, walker, size)
        keep_move(walker, size)
    else:
        everything = status.perturbed >= len(notes)
        for k in range(status.perturbed if status.rounds else 0):
            note = k if everything else below(status, len(notes))
            notes[note].value = layout.choices[note, below(status, layout.choice_counts[note])]
            notes[note].tabu = status.rounds + 1 + below(status, status.tenure)
        rescore(layout, walker)
    status.rounds += 1
    status.neighbourhood, status.gain = CHANGE1, 0.0
    improved = note_best(walker)
    if improved:
        status.last_round = min(status.max_rounds, status.rounds + status.patience)
    return improved


@kernel
def steepest(layout: Layout, walker: Walker, until: int) -> None:
    """Step until `until` work is done, the last round is over or the target is met."""
    layout, walker = by_reference(layout), by_reference(walker)
    status = walker.status[0]
    if until < 0:
        return
    if not status.work:
        begin(layout, walker)
    while status.work < until and status.rounds < status.last_round and not status.reached:
        if _step(layout, walker) and status.tracing:
            break
