"""A pattern with segment lengths, and the maps between its played, written and free notes.

Written notes are those on the page. Played notes have the repeats unrolled. Written notes that come
from the same place in a segment are *tied*: they share one free note, which a search chooses.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import ClassVar, Self

from attrs import field, frozen

from bagana.core import limits
from bagana.core.errors import InputError, unknown
from bagana.core.form.pattern import Pattern, Section, Use
from bagana.core.form.pattern_text import parse_pattern, pattern_text

Window = tuple[int, ...]


def _pairs(lengths: Mapping[str, int] | Iterable[tuple[str, int]]) -> tuple[tuple[str, int], ...]:
    return tuple(sorted(dict(lengths).items()))


def parse_lengths(text: str) -> dict[str, int]:
    """Read `A=6,B=4`."""
    lengths: dict[str, int] = {}
    for item in re.findall(r"[^\s,;]+", re.sub(r"\s*[=:]\s*", "=", text)):
        match = re.fullmatch(r"(.+)=(-?[0-9]{1,18})", item)
        if match is None:
            raise InputError(f"Cannot read the length {item!r}. Write lengths as A=6,B=4.")
        if lengths.setdefault(match[1], int(match[2])) != int(match[2]):
            raise InputError(f"Segment {match[1]} is given two lengths. Keep one.")
    return lengths


@frozen
class PartNotes:
    """A part's letter, its written notes with any pickup, and the first note after the pickup."""

    letter: str
    notes: range
    downbeat: int

    @property
    def is_printed(self) -> bool:
        return Use(self.letter).is_printed


@frozen(cache_hash=True)
class Form:
    """A pattern and the number of notes in each of its segments. Notes count from 0."""

    pattern: Pattern
    lengths: tuple[tuple[str, int], ...] = field(converter=_pairs)
    # Whether the form was analysed from a tune or composed, rather than typed by a user.
    is_found: ClassVar[bool] = False

    def __attrs_post_init__(self) -> None:
        lengths = dict(self.lengths)
        uses = self.pattern.uses
        names = dict.fromkeys(use.name for use in uses)
        for name in names:
            if name not in lengths:
                raise InputError(f"Segment {name} has no length. Give one, such as {name}=6.")
            if lengths[name] < 1:
                raise InputError(f"Segment {name} has length {lengths[name]}. Give 1 or more.")
        for name in lengths.keys() - names.keys():
            raise unknown("segment among the lengths:", name, names)
        limits.WRITTEN_NOTES.check(sum(lengths[use.name] for use in uses))
        played = 0
        for visit, count in Counter(self.pattern.route).items():
            blocks = self.blocks[visit.section]
            order = self.pattern.sections[visit.section].played_blocks(visit.repeats)
            played += count * sum(len(blocks[i]) for i in order)
            limits.PLAYED_NOTES.check(played)

    @classmethod
    def parse(cls, pattern: str, lengths: str | Mapping[str, int]) -> Self:
        """Read a typed pattern, such as `||: A B :|| C`, with lengths, such as `A=6,B=6,C=4`.

        >>> bagana.Form.parse("||: A :|| B", "A=2,B=1").played
        (0, 1, 0, 1, 2)
        """
        parsed = parse_pattern(pattern)
        return cls(parsed, parse_lengths(lengths) if isinstance(lengths, str) else lengths)

    @classmethod
    def through_composed(cls, notes: int) -> Self:
        """One segment with no repeats."""
        return cls(Pattern((Section((Use("A"),)),)), {"A": notes})

    @cached_property
    def spans(self) -> tuple[tuple[Use, range], ...]:
        """Each use of a segment, with its written notes."""
        lengths = dict(self.lengths)
        uses = self.pattern.uses
        edges = accumulate((lengths[use.name] for use in uses), initial=0)
        return tuple((use, range(*edge)) for use, edge in zip(uses, pairwise(edges), strict=True))

    @cached_property
    def blocks(self) -> tuple[tuple[range, ...], ...]:
        """For each section, the written notes of its body and then of each ending."""
        spans = iter(self.spans)

        def notes_of(block: tuple[Use, ...]) -> range:
            notes = [next(spans)[1] for _ in block]
            return range(notes[0].start, notes[-1].stop)

        return tuple(tuple(map(notes_of, section.blocks)) for section in self.pattern.sections)

    @cached_property
    def played(self) -> tuple[int, ...]:
        """The index of the written note for each played note."""
        blocks = (self.blocks[section][i] for section, i in self.pattern.played_blocks())
        return tuple(chain.from_iterable(blocks))

    @cached_property
    def sources(self) -> tuple[tuple[int, int], ...]:
        """For each written note, its free note and its shift from that note's first use."""
        firsts: dict[str, tuple[int, int]] = {}
        sources: list[tuple[int, int]] = []
        free = 0
        for use, notes in self.spans:
            if use.name not in firsts:
                firsts[use.name] = free, use.shift
                free += len(notes)
            start, shift = firsts[use.name]
            sources += [(start + i, use.shift - shift) for i in range(len(notes))]
        return tuple(sources)

    @property
    def written_count(self) -> int:
        return self.spans[-1][1].stop

    @property
    def free_count(self) -> int:
        return sum(length for _, length in self.lengths)

    @property
    def sections(self) -> tuple[range, ...]:
        """The written notes of each section, endings included."""
        return tuple(range(blocks[0].start, blocks[-1].stop) for blocks in self.blocks)

    @property
    def parts(self) -> tuple[PartNotes, ...]:
        """The parts. In a typed form each section is one, named after its first segment."""
        names = (section.uses[0].name for section in self.pattern.sections)
        return tuple(PartNotes(n, s, s.start) for n, s in zip(names, self.sections, strict=True))

    @property
    def labels(self) -> dict[int, str]:
        """The names that the form itself has, by written note. A score prints `part_labels`."""
        return {notes.start: use.name for use, notes in self.spans if use.is_printed}

    @property
    def has_unnamed(self) -> bool:
        """Whether it has stretches that a file did not name, so that its parts must be sought."""
        return any(use.is_unnamed for use in self.pattern.uses)

    @property
    def outline(self) -> "Form":
        """The form as it is shown to users. A found form shows only parts, pickups and endings."""
        return self

    @cached_property
    def _expansions(self) -> dict[int, tuple[Window, ...]]:
        return {}

    def expansion(self, order: int) -> tuple[Window, ...]:
        """The distinct runs of `order + 1` consecutively played notes, as written indices.

        They come in the order first heard. For the paper's forms these are the windows of eqs. 2
        and 3 (order 1) and eq. 4 (order 2).

        >>> bagana.Form.parse("||: A :|| B", "A=2,B=1").expansion(1)
        ((0, 1), (1, 0), (1, 2))
        """
        if order not in self._expansions:
            heard = zip(*(self.played[i:] for i in range(order + 1)), strict=False)
            self._expansions[order] = tuple(dict.fromkeys(heard))
        return self._expansions[order]

    def place(self, note: int) -> str:
        """Name a written note for a message: `note 9 (B.3)`."""
        use, notes = next(span for span in self.spans if note in span[1])
        return f"note {note + 1} ({use}.{note - notes.start + 1})"

    def _spans_named(self, name: str) -> list[range]:
        for use, notes in self.spans:
            if use.name == name:
                return [notes]
        raise unknown("segment", name, dict(self.lengths))

    def segment(self, name: str) -> range:
        """The written notes of a segment's first use, or of the first part with this letter."""
        return self._spans_named(name)[0]

    def kept(self, name: str) -> Iterable[int]:
        """The written notes of a named segment or part, or of a section numbered from 1."""
        if not re.fullmatch("[0-9]{1,9}", name):
            return chain.from_iterable(self._spans_named(name))
        if not 1 <= int(name) <= len(self.sections):
            raise InputError(f"There is no section {name}. Count from 1 to {len(self.sections)}.")
        return self.sections[int(name) - 1]

    def locate(self, place: str | int) -> int:
        """The written note meant by `9` (counted from 1), `B.3`, `first` or `last`."""
        text = str(place).strip()
        if text.lower() in ("first", "last"):
            return 0 if text.lower() == "first" else self.written_count - 1
        name, _, number = text.rpartition(".")
        notes = self.segment(name) if name else range(self.written_count)
        if not re.fullmatch("[0-9]{1,9}", number) or not 1 <= int(number) <= len(notes):
            example = f"{name or self.parts[0].letter}.1"
            raise InputError(
                f"There is no note {text!r}. Count from 1 to {len(notes)}, "
                f"or name a note of a segment, such as {example}."
            )
        return notes[int(number) - 1]

    def __str__(self) -> str:
        return pattern_text(self.pattern)
