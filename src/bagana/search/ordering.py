"""An order of elimination that takes in the whole piece, if the form is narrow enough."""

import heapq

from attrs import frozen

from bagana.core.problem.terms import Factor
from bagana.search.layout import Layout
from bagana.search.plans import MAX_WIDTH


@frozen
class Ordering:
    """Every open note in order, the widest scope, and the cells of all the messages."""

    notes: tuple[int, ...]
    width: int
    cells: int


def whole_ordering(
    layout: Layout, slot_notes: list[int], tables: list[Factor], most_cells: int
) -> Ordering | None:
    """Always the note with the fewest neighbours next; None if that needs too many cells."""
    size = layout.choices.shape[1]
    neighbours: dict[int, set[int]] = {note: set() for note in layout.open_notes.tolist()}
    for table in tables:
        for window in table.windows.tolist():
            notes = [slot_notes[slot] for slot in window if slot_notes[slot] in neighbours]
            for note in notes:
                neighbours[note].update(notes)
    # Among equals the note touched last goes first, so that a chain is eaten from one place.
    queue = [(len(met), 0, note) for note, met in neighbours.items()]
    heapq.heapify(queue)
    order: list[int] = []
    width = cells = 0
    while queue:
        degree, _, note = heapq.heappop(queue)
        if note not in neighbours or degree != len(neighbours[note]):
            continue
        scope = neighbours.pop(note) - {note}
        order.append(note)
        width, cells = max(width, len(scope)), cells + size ** len(scope)
        if cells > most_cells or width > MAX_WIDTH:
            return None
        for other in scope:
            met = neighbours[other]
            met |= scope
            met.discard(note)
            heapq.heappush(queue, (len(met), -len(order), other))
    return Ordering(tuple(order), width, cells)
