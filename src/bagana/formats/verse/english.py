"""The ways in which an English word is sung, from the dictionary or else by a guess."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from bagana.core.song.poem import Stress
from bagana.formats.verse.dictionary import Phones, pronunciations
from bagana.formats.verse.spelling import spelled_count

_WEAK_WORDS = frozenset([
    "a", "an", "and", "as", "at", "but", "by", "for", "from", "in", "nor", "of", "or", "than",
    "the", "to", "with",
])  # fmt: skip
_OPEN_WORDS = frozenset([
    "am", "are", "art", "be", "been", "can", "could", "did", "do", "does", "doth", "dost", "had",
    "has", "hast", "hath", "have", "he", "her", "him", "his", "how", "i", "if", "is", "it", "its",
    "let", "may", "me", "mine", "must", "my", "no", "not", "o", "oh", "on", "our", "she", "shall",
    "shalt", "should", "so", "that", "thee", "their", "them", "then", "there", "these", "they",
    "thine", "this", "those", "thou", "though", "through", "thus", "thy", "till", "tis", "twas",
    "up", "us", "was", "wast", "we", "were", "what", "when", "where", "which", "while", "who",
    "whom", "whose", "will", "wilt", "would", "ye", "yet", "you", "your",
])  # fmt: skip
# Singers stress these either way, as the line needs.
_LEVEL_WORDS = frozenset(("into", "unto", "amen"))
_STRESSES = {"0": Stress.WEAK, "1": Stress.STRONG, "2": Stress.OPEN}
_SHORT = re.compile("(AE|EH|IH|AH|UH|AA|ER)[12]")
# Old and British spellings, and letters left out, with what the dictionary has for them.
_RESPELLINGS = (
    *(("'", letter) for letter in "eiov"),
    ("our", "or"),
    (r"re(?=s?$)", "er"),
    (r"is(?=e|ing)", "iz"),
    ("in'?$", "ing"),
)
_ENDINGS = re.compile(r"(?:eth|e?st|'st|[eèé']d|'s|e?s|ing|ly|ness|less|ful|er)$")
_PREFIX = re.compile(r"un|o'er|th'|re|be|de|en|a(?=[^aeiou][aeiou])")
_PENULTIMATE = re.compile(r"(?:ah|a|ic|[cst]ion|[cst]ious|o|i)s?$")


class Pronunciation(NamedTuple):
    """The stress of each syllable, and those that have a short vowel."""

    stresses: tuple[Stress, ...]
    closed: tuple[int, ...] = ()
    rhyme: str = ""


def is_common(word: str) -> bool:
    """Whether it is one of the small words that every English text has, and few others."""
    return (len(word) > 2 and (word in _WEAK_WORDS or word in _OPEN_WORDS)) or word in ("of", "my")


def _of_phones(phones: Phones) -> Pronunciation:
    vowels = [(i, phone) for i, phone in enumerate(phones) if phone[-1].isdigit()]
    last = max((i for i, vowel in vowels if vowel[-1] != "0"), default=0)
    return Pronunciation(
        tuple(_STRESSES[vowel[-1]] for _, vowel in vowels) or (Stress.OPEN,),
        tuple(i for i, (_, vowel) in enumerate(vowels) if _SHORT.match(vowel)),
        " ".join(phone.rstrip("012") for phone in phones[last:]),
    )


def resized(said: Pronunciation, count: int) -> Pronunciation:
    """The same word with weak syllables added at its end, or dropped after its main stress."""
    stresses = [*said.stresses, *[Stress.WEAK] * (count - len(said.stresses))]
    while len(stresses) > count:
        main = stresses.index(max(stresses))
        del stresses[main + 1 if stresses[main + 1 :] else main - 1]
    return said._replace(stresses=tuple(stresses))


def _may_shorten(phones: Phones) -> bool:
    """As in glorious, power, wandering and heaven."""
    sounds = " ".join(phones)
    return bool(re.search(r"(IY0|UW0|ER0) \w+0|A[WY]\d ER0|V (AH|IH)0 N|[AI]H0 R \w+0", sounds))


def _stems(word: str) -> Iterator[str]:
    for old, new in _RESPELLINGS:
        yield re.sub(old, new, word)
    if (ending := _ENDINGS.search(word)) and len(stem := word[: ending.start()]) > 1:
        yield from (stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem), re.sub("i$", "y", stem))


def _related(word: str) -> Pronunciation | None:
    """That of a word with the same stem."""
    count = spelled_count(word)
    for stem in (further for each in (word, *_stems(word)) for further in (each, *_stems(each))):
        if found := pronunciations(stem):
            return resized(_of_phones(found[0])._replace(rhyme=""), count)
    if (prefix := _PREFIX.match(word)) and (found := pronunciations(word[prefix.end() :])):
        stresses = _of_phones(found[0]).stresses
        return Pronunciation((Stress.WEAK,) * (count - len(stresses)) + stresses)
    return None


def guessed(word: str, count: int) -> Pronunciation:
    """The stress that most English words of this shape have."""
    main = max(count - (2 if _PENULTIMATE.search(word) else 3), 0)
    main += count == 2 and bool(_PREFIX.match(word))
    stresses = [Stress.OPEN if (main - i) % 2 == 0 else Stress.WEAK for i in range(count)]
    stresses[main] = Stress.STRONG
    return Pronunciation(tuple(stresses))


def _as_sung(word: str, said: Pronunciation) -> Pronunciation:
    if word in _LEVEL_WORDS:
        return said._replace(stresses=(Stress.OPEN,) * len(said.stresses))
    if said.stresses[1:]:
        return said
    is_open = word.strip("'").partition("'")[0] in _OPEN_WORDS
    stress = Stress.WEAK if word in _WEAK_WORDS else Stress.OPEN if is_open else Stress.STRONG
    return said._replace(stresses=(stress,))


@lru_cache(maxsize=8192)
def ways_to_sing(word: str) -> tuple[Pronunciation, ...]:
    """A word in lower case with each number of syllables, the usual first. Empty if unknown."""
    listed = pronunciations(word)
    ways = sorted(map(_of_phones, listed), key=lambda said: len(said.stresses))
    if not ways and (related := _related(word)):
        ways = [related]
    if ways and any(map(_may_shorten, listed)):
        shorter = resized(ways[-1], len(ways[-1].stresses) - 1)
        ways.insert(0 if len(shorter.stresses) == spelled_count(word) else len(ways), shorter)
    if ways and re.search(r"[^aeiotd]ed$", word) and len(ways[0].stresses) == spelled_count(word):
        ways.append(resized(ways[0], len(ways[0].stresses) + 1))  # As in "bless-ed".
    if re.search(r"(?:our|ire)[sd]?$", word):  # "Our" and "fire" cannot be printed in two parts.
        ways = [said for said in ways if len(said.stresses) <= spelled_count(word)] or ways
    by_count = {len(said.stresses): said for said in reversed(ways)}
    counts = dict.fromkeys(len(said.stresses) for said in ways if said.stresses)
    return tuple(_as_sung(word, by_count[count]) for count in counts)
