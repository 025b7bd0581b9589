"""From the marks on a staff, and the order in which it is played, to a `Form`.

The marks cut the notes into blocks, which become segments. They count from 0 in written order.
"""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import count, pairwise

from bagana.core.form.form import Form
from bagana.core.form.pattern import Ending, Pattern, Section, Use, Visit
from bagana.core.music.symbols import Word
from bagana.formats.staff import Sign, Staff
from bagana.formats.staff.closing import Cadences
from bagana.formats.staff.order import Cycle, PlacedMarks, played_order


@lru_cache(maxsize=2048)
def _plain_form(notes: int) -> Form:
    use = Use.unnamed(1)
    return Form(Pattern((Section((use,)),)), {use.name: notes})


def _uses(labels: Sequence[str], segments: Sequence[Word]) -> list[Use]:
    """A name for each segment. Two share a name only if they share the label and the notes."""
    plain = [re.sub(r"[^\w']+", "_", label).strip("_")[:40] for label in labels]
    plain = [re.sub(r"(?i)^(?=[\d']|(fine|segno|tocoda)$)", "P", name) for name in plain]
    reserved = set(plain)
    notes: dict[str, Word] = {}
    suffixes: dict[str, Iterator[int]] = {}
    uses = []
    for number, (name, segment) in enumerate(zip(plain, segments, strict=True), 1):
        if name and notes.setdefault(name, segment) != segment:
            numbered = (f"{name}_{n}" for n in suffixes.setdefault(name, count(2)))
            name = next(n for n in numbered if n not in reserved)
        uses.append(Use(name) if name else Use.unnamed(number))
    return uses


def _cut(blocks: range, places: Container[int]) -> Iterator[tuple[int, int]]:
    return pairwise([blocks.start, *(at for at in blocks[1:] if at in places), blocks.stop])


def _sections(cycles: Sequence[Cycle], cuts: set[int]) -> Iterator[Cycle]:
    """Repeated cycles without their empty endings, and unrepeated music split at the `cuts`."""
    for cycle in cycles:
        if cycle.body and cycle.times > 1:
            yield Cycle(cycle.body, cycle.times, [end for end in cycle.endings if end[1]])
            continue
        for blocks in filter(None, (cycle.body, *(ending for _, ending in cycle.endings))):
            yield from (Cycle(range(*edge)) for edge in _cut(blocks, cuts))


def _fold(sections: Sequence[Cycle], order: list[int]) -> None:
    """Make a cycle of each plain section that is first played several times in a row."""
    firsts = {block: at for at, block in reversed(list(enumerate(order)))}
    for section in (section for section in sections if section.times == 1):
        body, at = list(section.body), firsts[section.body[0]]
        while order[(at := at + len(body)) : at + len(body)] == body:
            section.times += 1


def _route(sections: Sequence[Cycle], order: list[int]) -> tuple[Visit, ...] | None:
    """The played order of blocks as visits to whole sections; None if it cannot be put so."""
    ways = {
        section.body[0]: [(Visit(i, r), section.played(r)) for r in (True, False)]
        for i, section in enumerate(sections)
    }
    route, at = [], 0
    while at < len(order):
        for visit, blocks in ways.get(order[at], ()):
            if order[at : at + len(blocks)] == blocks:
                route.append(visit)
                at += len(blocks)
                break
        else:
            return None
    return tuple(route)


def _segments(sections: Sequence[Cycle], labels: dict[int, str]) -> list[range]:
    """The blocks of each segment: a section's body or an ending, cut at any labels."""
    wholes = (part for s in sections for part in (s.body, *(end for _, end in s.endings)))
    return [range(*edge) for whole in wholes for edge in _cut(whole, labels)]


def _names(sections: Sequence[Cycle], marks: PlacedMarks, staff: Staff) -> dict[int, str]:
    """The names that the file gives, by block."""
    names = {at: mark.name for at, mark in marks if mark.sign is Sign.PART and mark.name}
    # An expansion list must name an ending to put it in order, but that makes it no part.
    for section in sections if staff.lists_repeats else ():
        for _, ending in section.endings:
            names.pop(ending.start, None)
    return names | {at: mark.name for at, mark in marks if mark.sign is Sign.LABEL}


def _form(
    sections: Sequence[Cycle],
    route: tuple[Visit, ...],
    names: dict[int, str],
    notes: Word,
    edges: Sequence[int],
) -> Form:
    segments = _segments(sections, names)
    words = [notes[edges[blocks.start] : edges[blocks.stop]] for blocks in segments]
    uses = _uses([names.get(blocks.start, "") for blocks in segments], words)
    use_at = {blocks.start: use for blocks, use in zip(segments, uses, strict=True)}

    def named(blocks: range) -> tuple[Use, ...]:
        return tuple(use_at[block] for block in blocks if block in use_at)

    written = (
        Section(named(s.body), s.times, tuple(Ending(p, named(end)) for p, end in s.endings))
        for s in sections
    )
    lengths = {use.name: len(word) for use, word in zip(uses, words, strict=True)}
    return Form(Pattern(tuple(written), route), lengths)


def form_of(staff: Staff, placed: PlacedMarks, cadences: Cadences) -> Form:
    """The form of a staff's notes. Any guesses are added to `staff.guesses`."""
    notes = cadences.notes
    if not staff.order and all(at == len(notes) and m.sign is Sign.DOUBLE_BAR for at, m in placed):
        return _plain_form(len(notes))
    edges = sorted({0, len(notes), *(at for at, _ in placed)})
    block_at = {edge: block for block, edge in enumerate(edges)}
    marks = [(block_at[at], mark) for at, mark in placed]
    blocks = len(edges) - 1

    def close(start: int, ends: Sequence[int]) -> int:
        return block_at[cadences.close(edges[start], [edges[end] for end in ends])]

    cycles, order = played_order(marks, blocks, staff, close)
    sections = list(_sections(cycles, {at for at, mark in marks if mark.sign is not Sign.LABEL}))
    if staff.order:
        _fold(sections, order)
    route = _route(sections, order)
    if route is None:
        # A jump into or out of the middle of a cycle: spell the order out block by block.
        sections, route = [Cycle(range(i, i + 1)) for i in range(blocks)], tuple(map(Visit, order))
    return _form(sections, route, _names(sections, marks, staff), notes, edges)
