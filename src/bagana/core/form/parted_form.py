"""A form divided into lettered parts and numbered bars, as analysed or composed tunes have."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from string import ascii_uppercase
from typing import ClassVar

from attrs import evolve, field, frozen

from bagana.core.errors import InputError
from bagana.core.form.form import Form, PartNotes
from bagana.core.form.pattern import Use
from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.music.rhythm import Rhythm

Ties = Sequence[tuple[Hashable, int]]
"""A group and a shift for each written note. Notes of one group share a free note."""

# In an outline, B_2 is the second part that is called B, and B_2_ending1 is its first ending.
_OUTLINE_NAME = re.compile(r"((.+?)(?:_([0-9]+))?)(_(?:pickup|ending|more)[0-9]*)?")


@frozen(cache_hash=True)
class PartedForm(Form):
    """A form that users see as parts and bars. Its segments only tie notes, and are never shown.

    `bars` has the bar number of each written note.
    """

    parts: tuple[PartNotes, ...] = field()
    bars: tuple[int, ...] = field(repr=False)
    is_found: ClassVar[bool] = True

    @property
    def labels(self) -> dict[int, str]:
        return {part.downbeat: part.letter for part in self.parts if part.is_printed}

    @cached_property
    def outline(self) -> Form:
        endings = {end.start: i for _, *ends in self.blocks for i, end in enumerate(ends, 1)}
        starts = sorted({*block_starts(self), *(part.notes.start for part in self.parts)})
        uses, letters = {}, Counter[str]()
        for part in self.parts:
            letters[part.letter] += 1
            nth = letters[part.letter]
            name = f"{part.letter}_{nth}" if nth > 1 else part.letter
            first, stop = (bisect_left(starts, at) for at in (part.notes.start, part.notes.stop))
            own = starts[first:stop]
            main, taken = own[bisect_right(own, part.downbeat) - 1], Counter[str]()
            for start in own:
                role = "_pickup" if start < main else "_ending" if start in endings else "_more"
                taken[role] += start != main
                number = str(taken[role]) if taken[role] > 1 or role == "_ending" else ""
                uses[start] = Use(name if start == main else name + role + number)
        return with_uses(self, uses)

    @property
    def sections(self) -> tuple[range, ...]:
        starts = {blocks[0].start for blocks in self.blocks}
        edges = [part.notes.start for part in self.parts if part.notes.start in starts]
        return tuple(range(*edge) for edge in pairwise([*edges, self.written_count]))

    def bar(self, number: int) -> range:
        """The written notes that start in a bar."""
        return range(bisect_left(self.bars, number), bisect_right(self.bars, number))

    def place(self, note: int) -> str:
        return f"note {note + 1} (bar {self.bars[note]})"

    def _spans_named(self, name: str) -> list[range]:
        found = [part.notes for part in self.parts if part.letter.lower() == name.lower()]
        if not found:
            letters = ", ".join(dict.fromkeys(part.letter for part in self.parts))
            raise InputError(f"There is no part {name!r}. The tune has {letters}.")
        return found

    def __str__(self) -> str:
        return str(self.outline)


def block_starts(form: Form) -> set[int]:
    """The first written note of each section and each ending."""
    return {block.start for blocks in form.blocks for block in blocks}


def with_uses(form: Form, uses: Mapping[int, Use]) -> Form:
    """The same sections and route with other segments. `uses` is keyed by first written note."""
    lengths = {uses[a].name: b - a for a, b in pairwise([*uses, form.written_count])}

    def within(block: range) -> tuple[Use, ...]:
        return tuple(uses[note] for note in block if note in uses)

    sections = tuple(
        evolve(
            section,
            uses=within(body),
            endings=tuple(
                evolve(ending, uses=within(block))
                for ending, block in zip(section.endings, endings, strict=True)
            ),
        )
        for section, (body, *endings) in zip(form.pattern.sections, form.blocks, strict=True)
    )
    return Form(evolve(form.pattern, sections=sections), lengths)


def _earliest(ties: Ties) -> list[tuple[int, int]]:
    """For each written note, the earliest one that is tied to it, and its shift from that."""
    firsts: dict[Hashable, int] = {}
    earliest = [firsts.setdefault(group, note) for note, (group, _) in enumerate(ties)]
    return [(first, tie[1] - ties[first][1]) for first, tie in zip(earliest, ties, strict=True)]


def _segment_starts(sources: Sequence[tuple[int, int]], starts: set[int]) -> set[int]:
    """The source notes at which segments must start, so that each use repeats a whole segment."""
    cuts, ends = {0}, {sources[-1][0]}
    for note, ((before, shift), after) in enumerate(pairwise(sources), 1):
        if note in starts or after != (before + 1, shift):
            cuts.add(after[0])
            ends.add(before)
    return cuts | {end + 1 for end in ends if sources[end + 1 : end + 2] == [(end + 1, 0)]}


def _with_ties(
    form: Form, ties: Ties, parts: tuple[PartNotes, ...], bars: tuple[int, ...]
) -> PartedForm:
    sources = _earliest(ties)
    cuts = _segment_starts(sources, block_starts(form))
    uses = {i: Use(f"n{first}", shift) for i, (first, shift) in enumerate(sources) if first in cuts}
    tied = with_uses(form, uses)
    return PartedForm(tied.pattern, tied.lengths, parts, bars)


def downbeat(notes: range, rhythm: Rhythm, bars: Sequence[int]) -> int:
    """The first of these notes that is not part of a pickup."""
    first, bar = rhythm[notes.start], bars[notes.start]
    opens_bar = bar and (not notes.start or bars[notes.start - 1] < bar)
    if opens_bar and 2 * first.position < first.metre.bar:
        return notes.start
    return next((note for note in notes if bars[note] > bar), notes.start)


def _is_pickup(notes: range, rhythm: Rhythm, bars: Sequence[int]) -> bool:
    """Whether these notes lie in one bar, whose start they miss, and lead into the next."""
    with_next = range(notes.start, notes.stop + 1)
    return downbeat(with_next, rhythm, bars) == notes.stop


def named_parts(form: Form, rhythm: Rhythm, bars: Sequence[int]) -> dict[int, str]:
    """The first written note of each part that a form names, and its name.

    A name holds until the next, and takes in an unnamed pickup before it. Unnamed music at the
    start gets a letter that is not in use.
    """
    names = form.labels
    endings = {block.start for _, *blocks in form.blocks for block in blocks}
    for (use, notes), (following, _) in pairwise(form.spans):
        leads_in = not use.is_printed and following.is_printed and notes.start not in endings
        if leads_in and _is_pickup(notes, rhythm, bars):
            names[notes.start] = names.pop(notes.stop)
    if 0 not in names:
        first, spare = form.spans[0][0], sorted(set(ascii_uppercase).difference(names.values()))
        names[0] = spare[0] if spare and first.is_unnamed else first.name
    return names


def parts_at(
    letters: Mapping[int, str], rhythm: Rhythm, bars: Sequence[int]
) -> tuple[PartNotes, ...]:
    """A part from each note in `letters` to the next."""
    spans = (range(*edge) for edge in pairwise([*sorted(letters), len(rhythm)]))
    return tuple(PartNotes(letters[s.start], s, downbeat(s, rhythm, bars)) for s in spans)


def parted_form_of(
    form: Form, rhythm: Rhythm, letters: Mapping[int, str], ties: Ties
) -> PartedForm:
    """Keep a form's sections and route, with these ties and a part at each note in `letters`."""
    bars = bar_numbers(bars_of(rhythm))
    return _with_ties(form, ties, parts_at(letters, rhythm, bars), bars)


def retied(form: PartedForm, ties: Ties) -> PartedForm:
    """The same parts with other ties."""
    return _with_ties(form, ties, form.parts, form.bars)


def _opening_letters(outline: Form) -> Iterator[tuple[int, str]]:
    """The first note and the letter of each part, going by the names of the segments."""
    last, awaits_body, counts = "", False, Counter[str]()
    for use, notes in outline.spans:
        match = _OUTLINE_NAME.fullmatch(use.name)
        if not match or (notes.start and not use.is_printed):
            continue
        name, letter, nth, role = match.groups()
        if name != last or not (role or awaits_body):
            # Part_2 is a name of its own, unless it follows one part called Part.
            letter = letter if counts[letter] and nth == str(counts[letter] + 1) else name
            counts[letter] += 1
            yield notes.start, letter
        last, awaits_body = name, bool(role) and role.startswith("_pickup")


def as_parted_form(form: Form, rhythm: Rhythm) -> PartedForm:
    """The same ties, in the bars of this rhythm. A typed form's segment names give its parts."""
    if not isinstance(form, PartedForm):
        bars = bar_numbers(bars_of(rhythm))
        names = named_parts(form, rhythm, bars) if form.has_unnamed else _opening_letters(form)
        return parted_form_of(form, rhythm, dict(names), form.sources)
    if form.bars == bar_numbers(bars_of(rhythm)):
        return form
    letters = {part.notes.start: part.letter for part in form.parts}
    return parted_form_of(form, rhythm, letters, form.sources)


def untied(form: Form, rhythm: Rhythm, notes: Collection[int]) -> Form:
    """The form with these written notes tied to no others. All other ties stay."""
    sizes, loose = Counter(free for free, _ in form.sources), set(notes)
    if all(sizes[form.sources[note][0]] == 1 for note in loose):
        return form
    ties = [(-1 - note, 0) if note in loose else tie for note, tie in enumerate(form.sources)]
    return retied(as_parted_form(form, rhythm), ties)
