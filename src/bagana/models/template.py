"""A template from any tune: its rhythm, its repeat signs, and the repeats found in its melody."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, pairwise
from string import ascii_uppercase

from attrs import evolve

from bagana.core.music.form import Form
from bagana.core.music.pattern import Use
from bagana.core.music.pitch import Degree
from bagana.core.music.symbols import Symbol
from bagana.core.music.template import Template
from bagana.core.music.tune import Tune
from bagana.models.repeats import Repeat, find_repeats

# A repeat of this many notes and two downbeats is a phrase.
_PHRASE_NOTES = 8
# The fewest degrees that a shifted segment must be left to choose from.
_ROOM = 5


def template_of(tune: Tune) -> Template:
    """The tune's form, rhythm, key, tempo and melody, with its repeated passages tied together.

    A tune that comes with its own segments keeps them: someone has analysed it already.
    """
    form = tune.form if _is_analysed(tune.form) else _form_found(tune)
    template = Template(tune.title, form, tune.rhythm, key=tune.key, melody=tune.notes)
    return evolve(template, tempo=tune.tempo) if tune.tempo else template


def with_room(form: Form, usable: Iterable[Symbol]) -> Form:
    """A found form, less the shifts that would leave a segment too few of the usable notes.

    Such a segment's shifted uses become segments of their own.
    """
    steps = {note.step for note in usable if isinstance(note, Degree) and not note.alter}
    shifts: dict[str, set[int]] = {}
    for use in form.pattern.uses:
        shifts.setdefault(use.name, set()).add(use.shift)
    cramped = {
        name
        for name, moves in shifts.items()
        if len(moves) > 1 and sum(steps >= {step + m for m in moves} for step in steps) < _ROOM
    }

    def freed(use: Use) -> Use:
        if not use.shift or use.name not in cramped:
            return use
        return Use(f"_{use.name.lstrip('_')}{'up' if use.shift > 0 else 'down'}{abs(use.shift)}")

    return _refilled(form, {notes.start: freed(use) for use, notes in form.spans})


def _is_analysed(form: Form) -> bool:
    return len(form.lengths) < len(form.spans) or len(form.spans) > sum(map(len, form.blocks))


def _form_found(tune: Tune) -> Form:
    form, repeats = tune.form, find_repeats(tune.notes, tune.rhythm)
    sources = _sources(len(tune.notes), repeats)
    phrases = {sources[note][0] for note in _phrase_starts(tune, repeats, sources)}
    cuts = phrases | _cuts(sources, {block.start for blocks in form.blocks for block in blocks})
    starts = [note for note, (first, _) in enumerate(sources) if first in cuts]
    names = _names(sorted(cuts), phrases)
    return _refilled(
        form, {note: Use(names[sources[note][0]], sources[note][1]) for note in starts}
    )


def _refilled(form: Form, uses: Mapping[int, Use]) -> Form:
    """The form's sections and route with other uses, each given at its first written note."""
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


def _sources(notes: int, repeats: Sequence[Repeat]) -> list[tuple[int, int]]:
    """For each written note, the earliest note that it restates, and how far it is moved."""
    sources = [(note, 0) for note in range(notes)]
    for repeat in repeats:
        for offset in range(repeat.length):
            first, shift = sources[repeat.source + offset]
            sources[repeat.start + offset] = first, shift + repeat.shift
    return sources


def _phrase_starts(
    tune: Tune, repeats: Sequence[Repeat], sources: Sequence[tuple[int, int]]
) -> Iterator[int]:
    """The first downbeat of each section, and of each long repeat that is always barred alike."""
    on_bar = [not timing.position for timing in tune.rhythm]
    off_bar = {first for (first, _), on in zip(sources, on_bar, strict=True) if not on}
    for body, *_ in tune.form.blocks:
        yield next((note for note in body if on_bar[note]), body.start)
    for repeat in repeats:
        bars = [note for note in range(repeat.start, repeat.start + repeat.length) if on_bar[note]]
        if repeat.length >= _PHRASE_NOTES and bars[1:] and sources[bars[0]][0] not in off_bar:
            yield bars[0]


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
