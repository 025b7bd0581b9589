"""Reads a song's text: its title, its verses and its refrain."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.song.poem import ELISION, STRESS_MARK, Poem, Verse, VerseLine
from bagana.formats.safe_text import one_line
from bagana.formats.verse.dividing import BY_HAND, Divider, TypedWord, typed_words

_Line = list[list[TypedWord]]
_SIGNS = str.maketrans(
    {"ˈ": STRESS_MARK, "‿": ELISION, "‐": "-", "‑": "-", "\u00ad": "-", "\ufeff": "", "\u200b": ""}
)
_REFRAIN = re.compile(r"[\[(]?(?:refrain|chorus|አዝማች|አዝ)(?:[\])]:?|\s*[:፦፡.]|$)\s*", re.IGNORECASE)
_VERSE = re.compile(r"[\[(]?(?:verse\s*)?[0-9፩-፼]{1,3}(?:[\]).:]+|\s|$)\s*", re.IGNORECASE)
_TITLE = re.compile(r"(?:title:|#+)\s*(.*)", re.IGNORECASE)
_GUESSES_NAMED = 12


class _Block(NamedTuple):
    """Lines that stand together, and whether they are headed as the refrain."""

    is_refrain: bool
    lines: list[str]

    @property
    def letters(self) -> str:
        return re.sub(r"\W", "", "".join(self.lines).lower())


def _lines(text: str) -> list[str]:
    text = unicodedata.normalize("NFC", text).translate(_SIGNS)
    # On a command line, slashes stand for line ends.
    text = re.sub(r"\s//(?:\s|$)", "\n\n", text) if "\n" not in text.strip() else text
    lines = re.sub(r" / |\\n", "\n", text).splitlines()
    # Hymnals space their hyphens out. A lone one is a dash.
    spaces = r" *- +" if text.count(" - ") > len(lines) else r"- +"
    return [re.sub(rf"(?<=\w){spaces}(?=[\w*])", "-", one_line(line)).strip() for line in lines]


def _blocks(lines: Sequence[str]) -> Iterator[_Block]:
    block, awaits = _Block(False, []), False
    for line in lines:
        heading = _REFRAIN.match(line) or _VERSE.match(line)
        # A heading alone heads the lines after a blank one too, unless it only calls the refrain.
        if heading or not (line or awaits):
            yield block
            block = _Block(bool(heading and heading.re is _REFRAIN), [])
        text = line[heading.end() :] if heading else line
        if any(map(str.isalnum, text)):
            block.lines.append(text)
        awaits = bool(heading) and not block.lines
    yield block


def _title(blocks: list[_Block]) -> str:
    """Take the title out of the blocks: a line that says so, or stands alone over longer ones."""
    first, *others = blocks
    named = _TITLE.fullmatch(first.lines[0])
    is_alone = not first.lines[1:] and others and all(block.lines[1:] for block in others)
    if not named and (first.is_refrain or not is_alone):
        return ""
    line = first.lines.pop(0)
    blocks[:1] = [first] if first.lines else []
    return named[1] if named else line


def _refrain(blocks: Sequence[_Block]) -> _Block | None:
    """The first block that is headed as the refrain, or else one that comes again."""
    counts = Counter(block.letters for block in blocks)
    recurring = (block for block in blocks if counts[block.letters] > 1)
    found = next((block for block in blocks if block.is_refrain), None) or next(recurring, None)
    return found if len(counts) > 1 else None


def _typed(line: str, where: str) -> _Line:
    if number := re.search(r"\w*[0-9]\w*", line):
        raise InputError(
            f"{where} has the number {number[0]}. Write it out as it is sung.", "words"
        )
    groups = typed_words(line)
    limits.LINE_SYLLABLES.check(len(groups), where)
    return groups


def _agreeing(verses: Sequence[Sequence[dict[int, VerseLine]]]) -> list[Verse]:
    """Each line as it is sung to be as long as that line of the other verses, if it can be."""

    def shared_count(line: int) -> int:
        alike = [verse[line] for verse in verses if len(verse) == len(verses[0])]
        votes = Counter[int]()
        for readings in alike:
            votes.update({count: 3 - bool(place) for place, count in enumerate(readings)})
        # A verse's own other lines tell its metre too.
        votes.update(2 * [*{next(iter(ways)) for i, ways in enumerate(verses[0]) if i != line}])
        return max(alike[0], key=votes.__getitem__)

    counts = dict(enumerate(map(shared_count, range(len(verses[0])))))
    return [
        tuple(
            ways[min(ways, key=lambda count: abs(count - counts.get(line, count)))]
            for line, ways in enumerate(verse)
        )
        for verse in verses
    ]


def _guesses(divider: Divider, words: Sequence[TypedWord]) -> Iterator[str]:
    guessed = {word.whole: word for word in words if divider.is_guessed(word)}.values()
    bare = (word._replace(before="", after="") for word in guessed)
    shown = [str(next(iter(divider.readings([[word]]).values()))) for word in bare]
    if shown:
        named = ", ".join(shown[:_GUESSES_NAMED]) + " and others" * (len(shown) > _GUESSES_NAMED)
        yield f"these words were divided or stressed by a guess: {named}. {BY_HAND}"


def read_poem(text: str) -> Poem:
    """The words of a song. A line is a phrase, and a blank line starts the next verse."""
    limits.SONG_CHARACTERS.check(len(text))
    blocks = [block for block in _blocks(_lines(text)) if block.lines]
    title = _title(blocks) if blocks else ""
    if not blocks:
        raise InputError("There are no words to set. Give at least a line of them.", "words")
    refrain = _refrain(blocks)
    verses = [block for block in blocks if not refrain or block.letters != refrain.letters]
    limits.VERSES.check(len(verses))
    names = [*(f"Verse {number}" for number in range(1, len(verses) + 1)), "The refrain"]
    typed: list[list[_Line]] = []
    for name, block in zip(names, [*verses, refrain or _Block(True, [])], strict=True):
        limits.VERSE_LINES.check(len(block.lines), name)
        typed.append([_typed(line, f"{name}, line {i}") for i, line in enumerate(block.lines, 1)])
    words = [word for lines in typed for line in lines for group in line for word in group]
    if not all(line for lines in typed for line in lines):
        raise InputError("A line has only numbers or signs. Write it out as it is sung.", "words")
    limits.WORD_LETTERS.check(max(len(word.whole) for word in words))
    divider = Divider.of(words)
    for word in words:
        divider.check(word)
    *readings, chorus = ([divider.readings(line) for line in lines] for lines in typed)
    *sung, sung_refrain = (*_agreeing(readings), *_agreeing([chorus]))
    for name, verse in zip(names, (*sung, sung_refrain), strict=True):
        for number, line in enumerate(verse, 1):
            limits.LINE_SYLLABLES.check(len(line), f"{name}, line {number}")
    opens = refrain is not None and blocks[0].letters == refrain.letters
    return Poem(tuple(sung), sung_refrain, opens, title, tuple(_guesses(divider, words)))
