"""Patterns: sections of named segments, with cycles, endings and returns (section 2.1)."""

from collections.abc import Iterator

from attrs import Factory, field, frozen

from bagana.core import limits
from bagana.core.errors import InputError


@frozen
class Use:
    """One written use of a segment, moved `shift` steps up the scale."""

    name: str
    shift: int = 0

    @classmethod
    def unnamed(cls, number: int) -> "Use":
        """The segment for a stretch between two signs to which a file gives no name."""
        return cls(f"_{number}")

    @property
    def is_unnamed(self) -> bool:
        return self.name[0] == "_" and self.name[1:].isdigit()

    @property
    def is_printed(self) -> bool:
        """Whether a score shows the name. A leading underscore hides it."""
        return not self.name.startswith("_")

    def __str__(self) -> str:
        return f"{self.name}{self.shift:+d}" if self.shift else self.name


@frozen
class Ending:
    """Segments played only on some passes through a cycle, which count from 1."""

    passes: tuple[int, ...]
    uses: tuple[Use, ...]


@frozen
class Section:
    """Segments played `times` times, each pass followed by its ending, if it has one."""

    uses: tuple[Use, ...]
    times: int = 1
    endings: tuple[Ending, ...] = ()

    def __attrs_post_init__(self) -> None:
        limits.REPEATS.check(self.times)
        passes = [number for ending in self.endings for number in ending.passes]
        if self.times < 1:
            raise InputError("A cycle is played at least once.")
        if not self.uses or not all(ending.uses and ending.passes for ending in self.endings):
            raise InputError("Each section and each ending needs at least one segment.")
        if len(set(passes)) < len(passes) or not all(1 <= n <= self.times for n in passes):
            raise InputError(f"Each ending needs its own passes, from 1 to {self.times}.")

    @property
    def blocks(self) -> tuple[tuple[Use, ...], ...]:
        """The body, then each ending, as written."""
        return (self.uses, *(ending.uses for ending in self.endings))

    def played_blocks(self, repeats: bool = True) -> Iterator[int]:
        """Indices into `blocks` in played order. Without `repeats`, only the last pass."""
        for number in range(1 if repeats else self.times, self.times + 1):
            yield 0
            yield from (i for i, ending in enumerate(self.endings, 1) if number in ending.passes)


@frozen
class Visit:
    """One playing of a section (counted from 0), with or without its repeats."""

    section: int
    repeats: bool = True


@frozen
class Return:
    """A D.C. or D.S.: after section `after`, play `start` to `until` again without repeats.

    Any sections written after `after` follow, as a coda.
    """

    after: int
    start: int
    until: int

    def route(self, sections: tuple[Section, ...]) -> tuple[Visit, ...]:
        """The played order of the sections."""
        again = range(self.start, self.until + 1)
        return (
            *map(Visit, range(self.after + 1)),
            *(Visit(i, repeats=sections[i].times == 1) for i in again),
            *map(Visit, range(self.after + 1, len(sections))),
        )


@frozen
class Pattern:
    """Sections as written, and the route through them: by default, once each in order."""

    sections: tuple[Section, ...]
    route: tuple[Visit, ...] = field(
        default=Factory(lambda self: tuple(map(Visit, range(len(self.sections)))), takes_self=True)
    )

    def __attrs_post_init__(self) -> None:
        if not self.sections:
            raise InputError("A pattern needs at least one segment, such as '||: A B :|| C'.")
        if {visit.section for visit in self.route} != set(range(len(self.sections))):
            raise InputError(
                f"The played order must name each section from 1 to {len(self.sections)}, "
                "and no other."
            )

    @property
    def uses(self) -> tuple[Use, ...]:
        """Every use of a segment, in written order."""
        return tuple(use for section in self.sections for block in section.blocks for use in block)

    def played_blocks(self) -> Iterator[tuple[int, int]]:
        """The index of the section and of its block, for each block in played order."""
        for visit in self.route:
            for block in self.sections[visit.section].played_blocks(visit.repeats):
                yield visit.section, block

    @property
    def is_straight(self) -> bool:
        """Whether the sections are played once each, in written order."""
        return self.route == tuple(map(Visit, range(len(self.sections))))

    @property
    def jump(self) -> Return | None:
        """The single D.C. or D.S. that gives this route, if there is one."""
        order = [visit.section for visit in self.route]
        turn = next((i for i, section in enumerate(order) if section != i), None)
        extra = len(order) - len(self.sections)
        if not turn or not extra or order[turn] + extra > turn:
            return None
        jump = Return(after=turn - 1, start=order[turn], until=order[turn] + extra - 1)
        return jump if jump.route(self.sections) == self.route else None
