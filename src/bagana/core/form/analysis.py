"""Converts between a `Form`, which counts notes, and a `BarForm`, which counts bars."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

from bagana.core.form.bar_form import BarForm, Likeness, Link, Part, cells
from bagana.core.form.form import Form, PartNotes
from bagana.core.form.parted_form import (
    PartedForm,
    Ties,
    as_parted_form,
    block_starts,
    downbeat,
    named_parts,
    parted_form_of,
    parts_at,
)
from bagana.core.form.parts import find_parts
from bagana.core.form.pattern import Ending, Pattern, Section, Use
from bagana.core.form.restatements import Grid, GridNotes
from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.music.rhythm import ZERO, Metre, Rhythm, written_onsets
from bagana.core.music.symbols import Word

_MOST_BEATS = 24


def _ties(grid: Grid, links: Sequence[Link | None]) -> Ties:
    """Tie the notes of each exactly restated cell to those of its source."""
    ties = [(note, 0) for note in range(len(grid.onsets))]
    for cell, link in enumerate(links):
        is_exact = link and link.likeness is Likeness.EXACT
        if link and is_exact and grid.rhythms[cell] == grid.rhythms[cell - link.back]:
            for note, source in zip(grid.cells[cell], grid.cells[cell - link.back], strict=True):
                ties[note] = ties[source][0], ties[source][1] + link.shift
    return ties


# A tune's ties, its parts and its restatements are asked for in turn, and all need its repeats.
@lru_cache(maxsize=2)
def _on_grid(starts: frozenset[int], rhythm: Rhythm, notes: Word) -> GridNotes:
    return GridNotes.of(Grid.of(starts, rhythm, rhythm[0].metre), notes)


def _melody(form: Form, rhythm: Rhythm, notes: Word | None) -> tuple[GridNotes, tuple[int, ...]]:
    starts, bars = frozenset(block_starts(form)), bar_numbers(bars_of(rhythm))
    if notes:
        return _on_grid(starts, rhythm, notes), bars
    return GridNotes.implied(Grid.of(starts, rhythm, rhythm[0].metre), form), bars


def found_form(form: Form, rhythm: Rhythm, notes: Word) -> PartedForm:
    """Analyse a melody: keep the form's repeat signs, and find its parts and restatements."""
    melody, bars = _melody(form, rhythm, notes)
    letters = find_parts(form, rhythm, bars, melody)
    return parted_form_of(form, rhythm, letters, _ties(melody.grid, melody.repeats))


def with_parts(form: Form, rhythm: Rhythm, notes: Word | None = None) -> PartedForm:
    """Divide a typed form into the parts that are found in it, whatever it names. Its ties stay."""
    if form.is_found:
        return as_parted_form(form, rhythm)
    melody, bars = _melody(form, rhythm, notes)
    return parted_form_of(form, rhythm, find_parts(form, rhythm, bars, melody), form.sources)


@lru_cache(maxsize=16)
def parts_of(form: Form, rhythm: Rhythm, notes: Word | None = None) -> tuple[PartNotes, ...]:
    """The parts that every score, page and file shows: the form's own, or else those found."""
    if form.is_found:
        return as_parted_form(form, rhythm).parts
    if form.labels or not form.has_unnamed:
        bars = bar_numbers(bars_of(rhythm))
        return parts_at(named_parts(form, rhythm, bars), rhythm, bars)
    melody, bars = _melody(form, rhythm, notes)
    return parts_at(find_parts(form, rhythm, bars, melody), rhythm, bars)


def part_labels(form: Form, rhythm: Rhythm, notes: Word | None = None) -> dict[int, str]:
    """The parts' names, by the written note that a score prints each over."""
    labels = form.labels
    for part in parts_of(form, rhythm, notes) if form.has_unnamed else ():
        if part.is_printed and labels.keys().isdisjoint(part.notes):
            labels[part.downbeat] = part.letter
    return dict(sorted(labels.items()))


def as_shown(
    form: Form, rhythm: Rhythm, notes: Word | None = None, ties: Ties | None = None
) -> PartedForm:
    """The form divided into its `parts_of`, with these ties or else its own."""
    if form.is_found and ties is None:
        return as_parted_form(form, rhythm)
    letters = {part.notes.start: part.letter for part in parts_of(form, rhythm, notes)}
    return parted_form_of(form, rhythm, letters, ties or form.sources)


def later_pickups(form: Form, rhythm: Rhythm, notes: Word | None = None) -> dict[int, range]:
    """The pickup of each part after the first, by the number of the bar that it leads into.

    Its notes stand in the bar before, and belong with this one.
    """
    bars = bar_numbers(bars_of(rhythm))
    return {
        bars[part.downbeat]: range(part.notes.start, part.downbeat)
        for part in parts_of(form, rhythm, notes)[1:]
        if part.notes.start < part.downbeat
    }


def _parts(form: PartedForm, rhythm: Rhythm, total: int) -> Iterator[Part]:
    starts = [blocks[0].start for blocks in form.blocks]
    firsts = [1, *(max(form.bars[part.downbeat], 1) for part in form.parts[1:]), total + 1]
    for part, (first, following) in zip(form.parts, pairwise(firsts), strict=True):
        place = bisect_left(starts, part.downbeat + 1) - 1
        endings = (form.bars[downbeat(end, rhythm, form.bars)] for end in form.blocks[place][1:])
        edges = [first, *(min(max(bar, first), following) for bar in endings), following]
        body, *lengths = (b - a for a, b in pairwise(edges))
        opening = rhythm[part.notes.start]
        pickup = opening.metre.bar - opening.position if part.downbeat > part.notes.start else ZERO
        runs_on = starts[place] < part.notes.start
        times = form.pattern.sections[place].times
        yield Part(part.letter, body, times, tuple(lengths), pickup, runs_on)


def bar_form_of(form: Form, rhythm: Rhythm, notes: Word | None = None) -> BarForm:
    """Describe a form in bars. Restatements come from the notes, or without them from the ties."""
    melody, _ = _melody(form, rhythm, notes)
    links = melody.restatements()
    parts = _parts(with_parts(form, rhythm, notes), rhythm, len(links) // melody.grid.size)
    metre = rhythm[0].metre.counted
    return BarForm(metre, tuple(parts), tuple(links), tuple(_odd_bars(rhythm, metre)))


def _odd_bars(rhythm: Rhythm, usual: Metre) -> Iterator[tuple[int, Metre]]:
    """A bar that is too long by whole beats is a change of metre. By less, it is a slip."""
    for bar in bars_of(rhythm):
        metre = bar.metre.counted
        if bar.metre.length and not bar.metre.length % metre.pulse:
            beats = int(bar.metre.length * metre.unit / 4)
            metre = Metre(beats, metre.unit) if beats <= _MOST_BEATS else metre
        if bar.number and metre != usual:
            yield bar.number, metre


def form_for(bar_form: BarForm, rhythm: Rhythm) -> PartedForm:
    """The note-level form of a rhythm that was drawn for a bar form.

    An exact restatement is tied to its source only if the two have the same onsets.
    """
    spans = cells(bar_form)
    times = list(accumulate((cell.stop - cell.start for cell in spans), initial=ZERO))
    onsets = written_onsets(rhythm)
    letters: dict[int, str] = {}
    starts: list[int] = []
    for i, cell in enumerate(spans):
        part = bar_form.parts[cell.part]
        if not i or spans[i - 1].part != cell.part:
            start = times[i] - part.pickup if part.runs_on else times[i]
            letters[bisect_left(onsets, start)] = part.letter
        if cell.opens_block:
            starts.append(bisect_left(onsets, times[i]))
    lengths = {f"n{a}": b - a for a, b in pairwise([*starts, len(rhythm)])}
    uses = iter([(Use(name),) for name in lengths])
    sections = tuple(
        Section(
            next(uses),
            part.times,
            tuple(Ending((i,), next(uses)) for i in range(1, len(part.endings) + 1)),
        )
        for part in bar_form.parts
        if not part.runs_on
    )
    form = Form(Pattern(sections), lengths)
    letters.pop(len(rhythm), None)
    grid = Grid.of(block_starts(form), rhythm, bar_form.metre)
    return parted_form_of(form, rhythm, letters, _ties(grid, bar_form.links))
