"""The order in which a staff is played: repeats, endings, returns and the order of parts.

The marks cut the notes into blocks, which count from 0 in written order.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

from attrs import Factory, define

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.form.pattern import Ending, Section, Use
from bagana.formats.staff import Mark, Sign, Staff

PlacedMarks = Sequence[tuple[int, Mark]]
"""Marks, each with the number of notes (or blocks) before it."""
Close = Callable[[int, Sequence[int]], int]
"""Given the block where a return starts, picks the end of a part at which the tune closes."""

RETURNS = (Sign.DA_CAPO, Sign.DAL_SEGNO)


@lru_cache(maxsize=256)
def _played_blocks(times: int, passes: tuple[tuple[int, ...], ...], repeats: bool) -> list[int]:
    stand_in = (Use("A"),)
    section = Section(stand_in, times, tuple(Ending(numbers, stand_in) for numbers in passes))
    return list(section.played_blocks(repeats))


@define
class Cycle:
    """A section while it is being built, as ranges of blocks. Its body or endings may be empty."""

    body: range
    times: int = 1
    endings: list[tuple[tuple[int, ...], range]] = Factory(list)
    repeats_on_return: bool = False

    def played(self, repeats: bool = True) -> list[int]:
        """Its blocks as played, in the order that a `Section` gives."""
        if self.times == 1 and not self.endings:
            return list(self.body)
        written = [self.body, *(blocks for _, blocks in self.endings)]
        order = _played_blocks(self.times, tuple(passes for passes, _ in self.endings), repeats)
        limits.PLAYED_NOTES.check(sum(len(written[i]) for i in order))
        return [block for i in order for block in written[i]]


@define
class _RepeatParser:
    """Gathers the cycles from the repeat signs, as a player reads them."""

    from_double_bar: bool
    cycles: list[Cycle] = Factory(list)
    start: int = 0
    is_open: bool = False
    ending: tuple[int, ...] = ()
    awaits_ending: bool = False

    def finish_ending(self, at: int) -> None:
        if self.ending:
            self.cycles[-1].endings.append((self.ending, range(self.start, at)))
            self.start, self.ending = at, ()

    def finish_body(self, at: int, times: int = 1) -> None:
        self.cycles.append(Cycle(range(self.start, at), times))
        self.start, self.is_open, self.awaits_ending = at, False, False

    def begin_ending(self, at: int, passes: tuple[int, ...]) -> None:
        self.finish_ending(at)
        last = self.cycles[-1] if self.cycles and self.start == at and not self.is_open else None
        taken = {number for numbers, _ in last.endings for number in numbers} if last else set()
        if last is None or last.times == 1 or taken & set(passes):
            self.finish_body(at, 2)
        cycle = self.cycles[-1]
        # A first ending is always followed by one more pass.
        is_first = not cycle.endings and 1 in passes
        cycle.times = max(cycle.times, max(passes) + 1 if is_first else max(passes))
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
            if mark.repeats_on_return and self.cycles:
                self.cycles[-1].repeats_on_return = True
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


def _cycles(marks: PlacedMarks, blocks: int, staff: Staff) -> list[Cycle]:
    repeats = _RepeatParser(staff.repeats_from_double_bar)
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


def _unrolled(cycles: Sequence[Cycle], repeats: bool) -> list[int]:
    blocks: list[int] = []
    for cycle in (cycle for cycle in cycles if cycle.body or cycle.endings):
        blocks += cycle.played(repeats or cycle.repeats_on_return)
        limits.PLAYED_NOTES.check(len(blocks))
    return blocks


def _part_order(marks: PlacedMarks, played: Sequence[int], blocks: int, staff: Staff) -> list[int]:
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


def _segno(marks: PlacedMarks, jump_at: int, name: str) -> int | None:
    """The segno with this name, or else the last one before the D.S."""
    segnos = [(m.name == name, at) for at, m in marks if m.sign is Sign.SEGNO and at < jump_at]
    return max(segnos)[1] if segnos else None


def _stop(marks: PlacedMarks, start: int, jump_at: int, until: Sign | None, used: set[int]) -> int:
    """Where a return ends: at the Fine or coda sign that it names, or at the first unused one."""
    codas = {m.name for at, m in marks if m.sign is Sign.CODA and at == jump_at}
    wanted = until or (Sign.CODA if codas else Sign.FINE)
    jumps = {at for at, mark in marks if mark.sign in RETURNS}
    stops = [
        (mark.sign is not wanted, not mark.name or mark.name not in codas, at in used, at)
        for at, mark in marks
        if start < at < jump_at
        and (mark.sign is Sign.FINE or (mark.sign is Sign.CODA and at not in jumps))
    ]
    return min(stops)[-1] if stops else jump_at


def _part_ends(marks: PlacedMarks, cycles: Sequence[Cycle], start: int, stop: int) -> list[int]:
    """Where a section ends, or a double bar stands outside a repeat, from `start` to `stop`."""
    ends = {max([c.body.stop, *(blocks.stop for _, blocks in c.endings)]) for c in cycles}
    unrepeated = {block for cycle in cycles if cycle.times == 1 for block in cycle.body}
    ends |= {at for at, mark in marks if mark.sign is Sign.DOUBLE_BAR and at in unrepeated}
    return sorted(at for at in {*ends, stop} if start < at <= stop)


def _with_returns(
    marks: PlacedMarks, cycles: Sequence[Cycle], played: list[int], staff: Staff, close: Close
) -> list[int]:
    """Each D.C. or D.S. goes back, plays to a Fine or a coda sign, and goes on.

    One that ends the tune and has neither stops where the tune closes. In a score of ours, it
    plays to the end, since we write a Fine anywhere else.
    """
    returns = {at: mark for at, mark in marks if mark.sign in RETURNS}
    if not returns:
        return played
    limits.RETURNS.check(len(returns))
    last_heard = {block + 1: i + 1 for i, block in enumerate(played)}
    once = _unrolled(cycles, repeats=False)
    order: list[int] = []
    used: set[int] = set()
    done = 0
    for jump_at, mark in returns.items():
        start = _segno(marks, jump_at, mark.name) if mark.sign is Sign.DAL_SEGNO else 0
        if start is None:
            staff.guesses.append("A D.S. has no segno before it, and is not followed.")
        elif last_heard.get(jump_at, 0) > done:
            stop = _stop(marks, start, jump_at, mark.until, used)
            has_fine = any(m.sign is Sign.FINE and at == jump_at for at, m in marks)
            if stop == jump_at == max(last_heard) and not has_fine and not staff.record:
                stop = close(start, _part_ends(marks, cycles, start, jump_at))
                staff.guesses.append(
                    "The closing D.C. or D.S. has no Fine; it is followed until the tune closes."
                )
            used.add(stop)
            again = played if mark.repeats_on_return else once
            inside = [i for i, block in enumerate(again) if start <= block < stop]
            back = again[inside[0] : inside[-1] + 1] if inside else []
            # A Fine in a first ending makes that ending the last.
            back += range(back[-1] + 1, stop) if back else ()
            order += [*played[done : last_heard[jump_at]], *back]
            done = last_heard[jump_at]
            limits.PLAYED_NOTES.check(len(order))
    return [*order, *played[done:]]


def played_order(
    marks: PlacedMarks, blocks: int, staff: Staff, close: Close
) -> tuple[list[Cycle], list[int]]:
    """The cycles, and the blocks as played. Any guesses are added to `staff.guesses`."""
    if staff.order and set(staff.order).isdisjoint(m.name for _, m in marks if m.sign is Sign.PART):
        staff.guesses.append("The order of parts is not followed, since no part has its label.")
        staff.order = ()
    cycles = _cycles(marks, blocks, staff)
    played = _unrolled(cycles, repeats=True)
    if staff.order:
        order = _part_order(marks, played, blocks, staff)
    else:
        order = _with_returns(marks, cycles, played, staff, close)
    if unplayed := set(range(blocks)) - set(order):
        staff.guesses.append("The played order leaves some music out; it is put at the end.")
        order += sorted(unplayed)
    return cycles, order
