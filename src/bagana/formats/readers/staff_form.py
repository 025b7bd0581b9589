"""From the marks on a staff to a `Form`: repeats, endings, returns and the order of parts.

The marks cut the notes into blocks, which become segments. They count from 0 in written order.
"""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import count, pairwise
from string import ascii_uppercase

from attrs import Factory, define

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.form import Form
from bagana.core.music.pattern import Ending, Pattern, Section, Use, Visit
from bagana.core.music.symbols import Word
from bagana.formats.readers.staff import Mark, Sign, Staff

Placed = Sequence[tuple[int, Mark]]
"""Marks, each with the number of notes (or blocks) before it."""

_plain_form = lru_cache(maxsize=2048)(Form.through_composed)


@define
class _Cycle:
    """A section in the making. Its body and its endings may hold no notes."""

    body: range
    times: int = 1
    endings: list[tuple[tuple[int, ...], range]] = Factory(list)

    def played(self, repeats: bool = True) -> list[int]:
        blocks: list[int] = []
        for number in range(1 if repeats else self.times, self.times + 1):
            blocks += self.body
            blocks += (i for passes, ending in self.endings if number in passes for i in ending)
            limits.PLAYED_NOTES.check(len(blocks))
        return blocks


@define
class _Repeats:
    """Gathers the cycles from the repeat signs, as a player reads them."""

    from_double_bar: bool
    cycles: list[_Cycle] = Factory(list)
    start: int = 0
    is_open: bool = False
    ending: tuple[int, ...] = ()
    awaits_ending: bool = False

    def finish_ending(self, at: int) -> None:
        if self.ending:
            self.cycles[-1].endings.append((self.ending, range(self.start, at)))
            self.start, self.ending = at, ()

    def finish_body(self, at: int, times: int = 1) -> None:
        self.cycles.append(_Cycle(range(self.start, at), times))
        self.start, self.is_open, self.awaits_ending = at, False, False

    def begin_ending(self, at: int, passes: tuple[int, ...]) -> None:
        self.finish_ending(at)
        last = self.cycles[-1] if self.cycles and self.start == at and not self.is_open else None
        taken = {number for numbers, _ in last.endings for number in numbers} if last else set()
        if last is None or last.times == 1 or taken & set(passes):
            self.finish_body(at, 2)
        cycle = self.cycles[-1]
        cycle.times = max(cycle.times, max(passes) + (not cycle.endings and 1 in passes))
        self.ending, self.awaits_ending = passes, True

    def close(self, at: int, stated: tuple[int, ...]) -> None:
        self.finish_ending(at)
        if self.start < at or self.is_open:
            self.finish_body(at, stated[0] if stated else 2)
        elif stated and self.awaits_ending:
            self.cycles[-1].times = max(self.cycles[-1].times, stated[0])

    def take(self, at: int, mark: Mark) -> None:
        limits.REPEATS.check(max(mark.numbers, default=0))
        if mark.sign is Sign.ENDING:
            self.begin_ending(at, mark.numbers)
        elif mark.sign is Sign.CLOSE:
            self.close(at, mark.numbers)
        elif mark.sign is Sign.OPEN:
            self.finish_ending(at)
            self.finish_body(at)
            self.is_open = True
        elif mark.sign in (Sign.ENDING_STOP, Sign.DOUBLE_BAR, Sign.PART):
            is_fresh_start = self.from_double_bar and mark.sign is not Sign.ENDING_STOP
            if is_fresh_start or mark.sign is not Sign.PART:
                self.finish_ending(at)
            if is_fresh_start and self.start < at and not self.is_open:
                self.finish_body(at)


def _cycles(marks: Placed, blocks: int, staff: Staff) -> list[_Cycle]:
    repeats = _Repeats(staff.repeats_from_double_bar)
    for at, mark in marks:
        if mark.sign is Sign.PART and staff.order and not staff.lists_repeats:
            # Parts that are played in a given order each stand alone.
            repeats.finish_ending(at)
            if repeats.start < at:
                repeats.finish_body(at)
        repeats.take(at, mark)
    repeats.finish_ending(blocks)
    if repeats.is_open and repeats.start < blocks:
        staff.guesses.append("A repeat is opened and never closed; it is played once.")
    repeats.finish_body(blocks)
    return repeats.cycles


def _unrolled(cycles: Sequence[_Cycle], repeats: bool) -> list[int]:
    blocks: list[int] = []
    for cycle in (cycle for cycle in cycles if cycle.body or cycle.endings):
        blocks += cycle.played(repeats)
        limits.PLAYED_NOTES.check(len(blocks))
    return blocks


def _in_part_order(marks: Placed, played: Sequence[int], blocks: int, staff: Staff) -> list[int]:
    starts = [(at, mark.name) for at, mark in marks if mark.sign is Sign.PART]
    through = range(blocks) if staff.lists_repeats else played
    owner = [-1] * blocks
    for part, ((start, _), (stop, _)) in enumerate(pairwise([*starts, (blocks, "")])):
        owner[start:stop] = [part] * (stop - start)
    parts: list[list[int]] = [[] for _ in range(len(starts) + 1)]
    for block in through:
        parts[owner[block]].append(block)
    named = {name: parts[part] for part, (_, name) in reversed(list(enumerate(starts)))}
    order = parts[-1]
    for name in staff.order:
        if name not in named:
            raise InputError(f"The order of parts names {name!r}, but no part has that label.")
        order += named[name]
        limits.PLAYED_NOTES.check(len(order))
    return order


def _with_returns(
    marks: Placed, cycles: Sequence[_Cycle], played: Sequence[int], staff: Staff
) -> list[int]:
    """Each D.C. or D.S. goes back, plays without repeats to a Fine or coda sign, and goes on."""
    last_heard = {block + 1: i + 1 for i, block in enumerate(played)}
    again = _unrolled(cycles, repeats=False)
    returns = {at: m.sign for at, m in marks if m.sign in (Sign.DA_CAPO, Sign.DAL_SEGNO)}
    limits.REPEATS.check(len(returns))
    order: list[int] = []
    done = 0
    for turn, sign in returns.items():
        segnos = [at for at, mark in marks if mark.sign is Sign.SEGNO and at < turn]
        if sign is Sign.DAL_SEGNO and not segnos:
            staff.guesses.append("A D.S. has no segno before it, and is not followed.")
        elif last_heard.get(turn, 0) > done:
            start = segnos[-1] if sign is Sign.DAL_SEGNO else 0
            stops = (at for at, m in marks if m.sign in (Sign.FINE, Sign.CODA) and at > start)
            stop = min(next(stops, turn), turn)
            back = [block for block in again if start <= block < stop]
            # A Fine in a first ending makes that ending the last.
            back += range(back[-1] + 1, stop) if back else ()
            order += [*played[done : last_heard[turn]], *back]
            done = last_heard[turn]
            limits.PLAYED_NOTES.check(len(order))
    return [*order, *played[done:]]


def _letters() -> Iterator[str]:
    for round_ in count():
        yield from (letter + (str(round_ + 1) if round_ else "") for letter in ascii_uppercase)


def _uses(labels: Sequence[str], segments: Sequence[Word]) -> list[Use]:
    """A name for each segment. Two share a name only if they share the label and the notes."""
    plain = [re.sub(r"[^\w']+", "_", label).strip("_")[:40] for label in labels]
    plain = [re.sub(r"(?i)^(?=[\d']|(fine|segno|tocoda)$)", "P", name) for name in plain]
    reserved = set(plain)
    letters = _letters()
    notes: dict[str, Word] = {}
    suffixes: dict[str, Iterator[int]] = {}
    uses, part = [], ""
    for name, segment in zip(plain, segments, strict=True):
        part = name or part
        if not name or notes.get(name, segment) != segment:
            numbered = (f"{part}_{n}" for n in suffixes.setdefault(part, count(2)))
            name = next(n for n in (numbered if part else letters) if n not in reserved)
        notes[name] = segment
        uses.append(Use(name))
    return uses


def _cut(blocks: range, places: Container[int]) -> Iterator[tuple[int, int]]:
    return pairwise([blocks.start, *(at for at in blocks[1:] if at in places), blocks.stop])


def _sections(cycles: Sequence[_Cycle], cuts: set[int]) -> Iterator[_Cycle]:
    """The cycles as a pattern can hold them, and the music between cut at the given places."""
    for cycle in cycles:
        if cycle.body and cycle.times > 1:
            yield _Cycle(cycle.body, cycle.times, [end for end in cycle.endings if end[1]])
            continue
        for blocks in filter(None, (cycle.body, *(ending for _, ending in cycle.endings))):
            yield from (_Cycle(range(*edge)) for edge in _cut(blocks, cuts))


def _fold(sections: Sequence[_Cycle], order: list[int]) -> None:
    """Make a cycle of each plain section that is first played several times in a row."""
    firsts = {block: at for at, block in reversed(list(enumerate(order)))}
    for section in (section for section in sections if section.times == 1):
        body, at = list(section.body), firsts[section.body[0]]
        while order[(at := at + len(body)) : at + len(body)] == body:
            section.times += 1


def _route(sections: Sequence[_Cycle], order: list[int]) -> tuple[Visit, ...] | None:
    """The played order of blocks as visits to whole sections, if it is that."""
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


def _segments(sections: Sequence[_Cycle], labels: dict[int, str]) -> list[range]:
    """The blocks of each segment: a section's body or an ending, cut at any labels."""
    wholes = (part for s in sections for part in (s.body, *(end for _, end in s.endings)))
    return [range(*edge) for whole in wholes for edge in _cut(whole, labels)]


def _is_analysis(labels: dict[int, str], notes: Word, edges: Sequence[int]) -> bool:
    """Whether labels mark out segments: some come again, and always over the same notes."""
    starts = sorted(at for at in labels if at < len(edges) - 1)
    stops = [edges[at] for at in (*starts[1:], -1)]
    found = {(labels[at], notes[edges[at] : stop]) for at, stop in zip(starts, stops, strict=False)}
    return len(found) == len({label for label, _ in found}) < len(starts)


def _form(
    sections: Sequence[_Cycle],
    route: tuple[Visit, ...],
    marks: Placed,
    notes: Word,
    edges: Sequence[int],
    is_typed: bool,
) -> Form:
    labels = {at: mark.name for at, mark in marks if mark.sign is Sign.LABEL}
    if not is_typed and not _is_analysis(labels, notes, edges):
        labels = {}
    segments = _segments(sections, labels)
    names = {at: mark.name for at, mark in marks if mark.sign is Sign.PART} | labels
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


def form_of(staff: Staff, placed: Placed, notes: Word) -> Form:
    """The form of a staff's notes. What is guessed on the way joins the staff's guesses."""
    if not placed and not staff.order:
        return _plain_form(len(notes))
    edges = sorted({0, len(notes), *(at for at, _ in placed)})
    block_at = {edge: block for block, edge in enumerate(edges)}
    marks = [(block_at[at], mark) for at, mark in placed]
    blocks = len(edges) - 1
    if staff.order and set(staff.order).isdisjoint(m.name for _, m in marks if m.sign is Sign.PART):
        staff.guesses.append("The order of parts is not followed, since no part has its label.")
        staff.order = ()

    cycles = _cycles(marks, blocks, staff)
    played = _unrolled(cycles, repeats=True)
    if staff.order:
        order = _in_part_order(marks, played, blocks, staff)
    else:
        order = _with_returns(marks, cycles, played, staff)
    if unplayed := set(range(blocks)) - set(order):
        staff.guesses.append("The played order leaves some music out; it is put at the end.")
        order += sorted(unplayed)

    sections = list(_sections(cycles, {at for at, mark in marks if mark.sign is not Sign.LABEL}))
    if staff.order:
        _fold(sections, order)
    route = _route(sections, order)
    if route is None:
        # A jump into or out of the middle of a cycle: spell the order out block by block.
        sections, route = [_Cycle(range(i, i + 1)) for i in range(blocks)], tuple(map(Visit, order))
    return _form(sections, route, marks, notes, edges, staff.is_typed)
