"""Words to be sung: verses of lines of syllables, each with its stress."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise

from attrs import field, frozen

STRESS_MARK, ELISION = "*", "~"
REFRAIN = "Refrain"
# What it costs, in nats, to put the more stressed of two neighbours on the weaker beat.
FIRM, _SECONDARY, LOOSE, _SLIGHT = 10.0, 3.0, 3.5, 1.0


class Stress(IntEnum):
    """`OPEN` may go either way: a secondary stress, a pronoun, or a language without stress."""

    WEAK = 0
    OPEN = 1
    STRONG = 2


@frozen
class SungSyllable:
    """`text` has a hyphen at its end if the word goes on. `is_marked` if a user stressed it."""

    text: str
    stress: Stress = Stress.OPEN
    is_marked: bool = False

    @property
    def joins_on(self) -> bool:
        return self.text.endswith("-")


def _contrast(one: SungSyllable, other: SungSyllable) -> float:
    if one.is_marked != other.is_marked:
        return FIRM if one.is_marked else -FIRM
    difference = one.stress - other.stress
    if one.joins_on:
        weight = FIRM if Stress.STRONG in (one.stress, other.stress) else _SECONDARY
    else:
        weight = LOOSE if abs(difference) > 1 else _SLIGHT
    return weight * ((difference > 0) - (difference < 0))


@frozen
class VerseLine:
    """Lines with the same `rhyme`, if it is known, end in the same sound."""

    syllables: tuple[SungSyllable, ...]
    rhyme: str = ""

    def __len__(self) -> int:
        return len(self.syllables)

    @property
    def contrasts(self) -> list[float]:
        """How much each syllable wants a stronger beat than the next; negative for a weaker."""
        return [_contrast(*pair) for pair in pairwise(self.syllables)]

    @property
    def plain(self) -> str:
        """Such as `Amazing grace`."""
        return "".join(s.text[:-1] if s.joins_on else f"{s.text} " for s in self.syllables).strip()

    def __str__(self) -> str:
        """Such as `A-*maz-ing grace`, which reads back the same."""
        typed, joins_back = "", False
        for each in self.syllables:
            is_shown = each.stress is Stress.STRONG and (joins_back or each.joins_on)
            typed += STRESS_MARK * (is_shown or each.is_marked) + each.text.replace(" ", ELISION)
            typed, joins_back = typed + " " * (not each.joins_on), each.joins_on
        return typed.strip()


Verse = tuple[VerseLine, ...]


@frozen
class Poem:
    """Verses, and any refrain that is sung with each. `guessed` says what was guessed of them.

    `str` gives the words as they were divided, to be corrected and given again.
    """

    verses: tuple[Verse, ...]
    refrain: Verse = ()
    opens_with_refrain: bool = False
    title: str = ""
    guessed: tuple[str, ...] = field(default=(), eq=False)

    @property
    def refrain_lines(self) -> range:
        """The refrain's places among the tune's lines."""
        first = 0 if self.opens_with_refrain else len(self.verses[0])
        return range(first, first + len(self.refrain))

    @property
    def lines(self) -> Verse:
        """The first verse and the refrain, as they are sung."""
        first = self.verses[0]
        return self.refrain + first if self.opens_with_refrain else first + self.refrain

    def _stanzas(self) -> Iterator[list[str]]:
        verses = [list(map(str, verse)) for verse in self.verses]
        if self.title:
            yield [f"Title: {self.title}"]
        if self.refrain:
            verses.insert(not self.opens_with_refrain, [f"{REFRAIN}:", *map(str, self.refrain)])
        yield from verses

    def __str__(self) -> str:
        return "\n\n".join(map("\n".join, self._stanzas()))
