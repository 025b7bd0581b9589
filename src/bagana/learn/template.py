"""A template from any tune: its rhythm, its repeat signs, and the repeats found in its melody."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from string import ascii_uppercase

from attrs import evolve

from bagana.core.form import Form
from bagana.core.pattern import Use
from bagana.core.pitch import Degree
from bagana.core.symbols import Word
from bagana.core.template import Template
from bagana.core.tune import Tune
from bagana.learn.repeats import Repeat, find_repeats

# A repeat this long opens a phrase, as a section does.
_PHRASE_NOTES = 12
# The fewest degrees that a shifted segment must be left to choose from.
_ROOM = 5


def template_of(tune: Tune, alphabet: Word | None = None) -> Template:
    """The tune's form, rhythm, key, tempo and melody, with its repeated passages tied together.

    A tune that comes with its own segments keeps them: someone has analysed it already. Given
    the `alphabet` of the style that will fill it, repeats are moved only if that has room for them.
    """
    form = tune.form
    if not _is_analysed(form):
        form = _form_found(tune, find_repeats(tune.notes, tune.rhythm, moving=True))
        if alphabet and not _has_room(form, alphabet):
            form = _form_found(tune, find_repeats(tune.notes, tune.rhythm, moving=False))
    template = Template(tune.title, form, tune.rhythm, key=tune.key, melody=tune.notes)
    return evolve(template, tempo=tune.tempo) if tune.tempo else template


def _is_analysed(form: Form) -> bool:
    return len(form.lengths) < len(form.spans) or len(form.spans) > sum(map(len, form.blocks))


def _has_room(form: Form, alphabet: Word) -> bool:
    """Whether every segment has a few notes that stay in the alphabet at each of its shifts."""
    steps = {note.step for note in alphabet if isinstance(note, Degree) and not note.alter}
    shifts: dict[str, set[int]] = {}
    for use in form.pattern.uses:
        shifts.setdefault(use.name, set()).add(use.shift)
    return all(
        sum(all(step + shift in steps for shift in moves) for step in steps) >= _ROOM
        for moves in {frozenset(moves) for moves in shifts.values() if len(moves) > 1}
    )


def _form_found(tune: Tune, repeats: Sequence[Repeat]) -> Form:
    form = tune.form
    sources = _sources(len(tune.notes), repeats)
    cuts = _cuts(sources, {block.start for blocks in form.blocks for block in blocks})
    starts = [note for note, (first, _) in enumerate(sources) if first in cuts]
    phrases = {blocks[0].start for blocks in form.blocks}
    phrases |= {repeat.start for repeat in repeats if repeat.length >= _PHRASE_NOTES}
    names = _names(sorted(cuts), {sources[note][0] for note in phrases})
    uses = {note: Use(names[sources[note][0]], sources[note][1]) for note in starts}
    lengths = {uses[start].name: stop - start for start, stop in pairwise([*starts, len(sources)])}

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


def _sources(notes: int, repeats: Sequence[Repeat]) -> list[tuple[int, int]]:
    """For each written note, the earliest note that it restates, and how far it is moved."""
    sources = [(note, 0) for note in range(notes)]
    for repeat in repeats:
        for offset in range(repeat.length):
            first, shift = sources[repeat.source + offset]
            sources[repeat.start + offset] = first, shift + repeat.shift
    return sources


def _cuts(sources: Sequence[tuple[int, int]], block_starts: set[int]) -> set[int]:
    """The earliest notes at which a segment has to start, so that every use of it is whole."""
    cuts, ends = {0}, {sources[-1][0]}
    for note, ((before, shift), after) in enumerate(pairwise(sources), 1):
        if note in block_starts or after != (before + 1, shift):
            cuts.add(after[0])
            ends.add(before)
    return cuts | {end + 1 for end in ends if sources[end + 1 : end + 2] == [(end + 1, 0)]}


def _letters() -> Iterator[str]:
    for lap in count(1):
        yield from (f"{letter}{lap}" if lap > 1 else letter for letter in ascii_uppercase)


def _names(segments: Sequence[int], phrases: set[int]) -> dict[int, str]:
    """A letter for each segment that opens a phrase; the others take names that scores hide."""
    letters, motifs = _letters(), count(1)
    return {first: next(letters) if first in phrases else f"_{next(motifs)}" for first in segments}
