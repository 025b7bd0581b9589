"""Divides a line's words into syllables: as the user marked them, or as their language has it."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import accumulate, chain
from typing import NamedTuple, Self

from attrs import evolve, frozen

from bagana.core.errors import InputError
from bagana.core.song.poem import ELISION, STRESS_MARK, Stress, SungSyllable, VerseLine
from bagana.formats.verse import english
from bagana.formats.verse.dictionary import INSTALL, has_dictionary, pronunciations
from bagana.formats.verse.ethiopic import ETHIOPIC_WORD, ethiopic_syllables
from bagana.formats.verse.spelling import divided, spelled_count

BY_HAND = f"Put a hyphen between syllables and {STRESS_MARK} before a stressed one, as in a-*bove."
_Syllables = tuple[SungSyllable, ...]
_ACCENTED = re.compile("[áéíóúàèìòù]", re.IGNORECASE)
_TO_VOWEL = re.compile("[b-df-hj-np-tv-xz]*(?=.)")


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


def _is_latin(word: str) -> bool:
    return all("LATIN" in unicodedata.name(each, "") for each in word if each.isalpha())


class TypedWord(NamedTuple):
    """A word's `parts` between hyphens, its letters that are `marked`, and the signs round it."""

    before: str
    parts: tuple[str, ...]
    marked: tuple[int, ...]
    after: str

    @classmethod
    def of(cls, typed: str) -> Self:
        letters = [i for i, character in enumerate(typed) if _is_letter(character)]
        start, stop = letters[0], letters[-1] + 1
        parts = [part for part in typed[start:stop].split("-") if part.strip(STRESS_MARK)]
        parts[0] = STRESS_MARK * (STRESS_MARK in typed[:start]) + parts[0]
        *pieces, _ = "".join(parts).split(STRESS_MARK)
        marked = tuple(accumulate(map(len, pieces)))
        before, *parts, after = (
            text.replace(STRESS_MARK, "") for text in (typed[:start], *parts, typed[stop:])
        )
        # A hyphen at the edge of a word is a dash, and would be taken for a join.
        return cls(before.replace("-", "–"), tuple(parts), marked, after.replace("-", "–"))

    @property
    def whole(self) -> str:
        """As a dictionary has it."""
        return "".join(self.parts).lower().replace("’", "'")


def typed_words(line: str) -> list[list[TypedWord]]:
    """A line's words, in groups that are run together. A sign alone goes with a word beside it."""
    tokens: list[str] = []
    for token in re.sub(r"([–—፡]|--)(?=\w)", r"\1 ", line).split():
        if tokens and not all(any(map(_is_letter, each)) for each in (token, tokens[-1])):
            tokens[-1] += token
        else:
            tokens.append(token)
    groups = ([w for w in token.split(ELISION) if any(map(_is_letter, w))] for token in tokens)
    return [list(map(TypedWord.of, group)) for group in groups if group]


class _Division(NamedTuple):
    """One way to sing a word."""

    texts: Sequence[str]
    stresses: Sequence[Stress]
    rhyme: str = ""


def _spelled(part: str, said: english.Pronunciation) -> _Division:
    texts = divided(part, len(said.stresses), said.closed)
    return _Division(texts, english.resized(said, len(texts)).stresses, said.rhyme)


def _english_ways(word: TypedWord) -> Iterator[_Division]:
    known, count = english.ways_to_sing(word.whole), len(word.parts)
    if count == 1:
        for said in known or [english.guessed(word.whole, spelled_count(word.whole))]:
            yield _spelled(word.parts[0], said)
        return
    parts = [next(_english_ways(TypedWord("", (part,), (), ""))) for part in word.parts]
    fits = [said for said in known if len(said.stresses) == count]
    is_compound = any(p.texts[1:] and pronunciations("".join(p.texts).lower()) for p in parts)
    if is_compound and not fits and not word.marked and not known:  # As in "ever-living".
        texts, stresses, rhymes = zip(*parts, strict=True)
        yield _Division([*chain(*texts)], [*chain(*stresses)], rhymes[-1])
    else:
        said = next(iter(fits or known), None) or english.guessed(word.whole, count)
        yield _Division(word.parts, english.resized(said, count).stresses, said.rhyme)


def _stressed_on(texts: Sequence[str], main: int) -> _Division:
    stresses = [Stress.STRONG if i == main else Stress.WEAK for i in range(len(texts))]
    return _Division(texts, stresses if texts[1:] else [Stress.OPEN])


@frozen
class Divider:
    """How one text's words are divided, which depends on all of them.

    If it `has_marks` and is not English, no stress is guessed. If it also `has_hyphens`, a word
    without one is one syllable.
    """

    is_english: bool
    has_hyphens: bool
    has_marks: bool

    @classmethod
    def of(cls, words: Sequence[TypedWord]) -> Self:
        latin = [word.whole for word in words if _is_latin(word.whole)]
        common = sum(map(english.is_common, latin)) / max(len(latin), 1)
        if has_dictionary():
            known = sum(bool(english.ways_to_sing(word)) for word in latin) / max(len(latin), 1)
            is_english = known >= 0.9 or (known >= 0.5 and common >= 0.1)
        else:
            is_english = common >= 0.1 or all(word.isascii() for word in latin)
        has_hyphens = any(word.parts[1:] for word in words)
        return cls(is_english, has_hyphens, any(word.marked for word in words))

    def check(self, word: TypedWord) -> None:
        """Refuse a word that cannot be divided."""
        whole, typed = word.whole, "".join(word.parts)
        if word.parts[1:] or ETHIOPIC_WORD.fullmatch(whole):
            return
        if not _is_latin(whole) and not self.has_hyphens:
            why = f"{typed!r} is in a script that bagana cannot divide into syllables. {BY_HAND}"
            raise InputError(why, "words")
        if self.is_english and not has_dictionary() and spelled_count(whole) > 1:
            raise InputError(
                f"No dictionary is installed to divide {typed!r} into syllables. For English, run "
                f"{INSTALL}. Or divide the words yourself. {BY_HAND}",
                "words",
            )

    def is_guessed(self, word: TypedWord) -> bool:
        """Whether its syllables or its stress come from nothing but its spelling."""
        is_known = self.is_english and english.ways_to_sing(word.whole)
        if is_known or not _is_latin(word.whole) or (word.marked and word.parts[1:]):
            return False
        return len({*next(self._ways(word)).stresses}) > 1

    def _ways(self, word: TypedWord) -> Iterator[_Division]:
        texts = list(word.parts)
        if self.is_english and _is_latin(word.whole):
            yield from _english_ways(word)
        elif not _is_latin(word.whole):
            is_ethiopic = not texts[1:] and ETHIOPIC_WORD.fullmatch(word.whole)
            texts = ethiopic_syllables(texts[0]) if is_ethiopic else texts
            yield _Division(texts, [Stress.OPEN] * len(texts))
        else:
            is_one = self.has_marks or spelled_count(word.whole) == 1
            is_whole = texts[1:] or (self.has_hyphens and is_one and not any(word.marked))
            texts = texts if is_whole else divided(texts[0], is_english=False)
            accented = [i for i, text in enumerate(texts) if _ACCENTED.search(text)]
            way = _stressed_on(texts, accented[-1] if accented else len(texts) - 2)
            yield _Division(texts, [Stress.OPEN] * len(texts)) if self.has_marks else way

    def _sung(self, word: TypedWord) -> Iterator[tuple[_Syllables, str]]:
        for texts, stresses, rhyme in self._ways(word):
            starts = list(accumulate(map(len, texts[:-1])))
            # A mark may stand before a syllable or before its vowel.
            vowels = (_TO_VOWEL.match(word.whole, at) for at in word.marked)
            letters = word.marked if word.parts[1:] else [vowel.end() for vowel in vowels if vowel]
            marked = [bisect_right(starts, letter) for letter in letters]
            if any(stresses[i] is not Stress.STRONG for i in marked):
                stresses = [
                    Stress.STRONG if i in marked else Stress.WEAK for i in range(len(texts))
                ]
            shown = [f"{text}-" for text in texts[:-1]] + [texts[-1] + word.after]
            shown[0], is_marked = word.before + shown[0], bool(marked) and not texts[1:]
            pairs = zip(shown, stresses, strict=True)
            yield tuple(SungSyllable(*pair, is_marked) for pair in pairs), rhyme or word.whole[-2:]

    def _run_together(self, group: Sequence[TypedWord]) -> list[tuple[_Syllables, str]]:
        def elided(one: _Syllables, other: _Syllables) -> _Syllables:
            stronger = max(one[-1], other[0], key=lambda syllable: syllable.stress)
            return (*one[:-1], evolve(stronger, text=f"{one[-1].text} {other[0].text}"), *other[1:])

        if not group[1:]:
            return list(self._sung(group[0]))
        syllables, rhymes = zip(*(next(self._sung(word)) for word in group), strict=True)
        return [(reduce(elided, syllables), rhymes[-1])]

    def readings(self, groups: Sequence[Sequence[TypedWord]]) -> dict[int, VerseLine]:
        """A line with each number of syllables that it can have, the most usual first."""
        found: dict[int, tuple[int, VerseLine]] = {0: (0, VerseLine(()))}
        for ways in map(self._run_together, groups):
            longer = [
                (unusual + bool(place), VerseLine(line.syllables + syllables, rhyme))
                for unusual, line in found.values()
                for place, (syllables, rhyme) in enumerate(ways)
            ]
            found = {}
            for unusual, line in sorted(longer, key=lambda each: each[0]):
                found.setdefault(len(line), (unusual, line))
        return {count: line for count, (_, line) in found.items()}
