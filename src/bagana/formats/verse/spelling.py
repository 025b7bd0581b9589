"""Where the syllables of a word in Latin letters begin, going by its spelling."""

import re
import unicodedata
from collections.abc import Collection
from itertools import pairwise

_Span = tuple[int, int]

# The u of "queen" and the y of "yes" are consonants. The w of "power" belongs to its vowel.
_VOWELS = re.compile(
    r"""(?!(?<=q)u|(?<=g)u[aeiy])[aeiou]+(?:'[aeiou]+)?
        (?:(?<!^be)y|w(?![aeiouhr])|w(?=e[dlrst]\w?$|ing)|(?<=o)w(?=e))?
      | (?<=[^aeiou'])y""",
    re.VERBOSE,
)
_SUFFIX = "(?:ly|ful|less|ment|ness)"
# Each pattern starts at an e that is not sounded: first those that are all but sure.
_SILENT = (
    r"(?<![^aeiouylrw]l)(?<![bcdgt]r)e(?:'s|'d)?$|(?<=[gq])ues?$",
    r"(?<![cgsxz])(?<![cs]h)(?<![^aeiouylrw]l)es$",
    r"(?<![dt])(?<![^aeiouylrw]l)(?<![bcdgt]r)ed$",
    rf"(?<=[aeiou][^aeiou])e{_SUFFIX}|(?:(?<=^[wt]her)|(?<=^her))e(?=[bfw]|in|o[fn]|up)",
)
_MAY_BE_SILENT = (r"e[ds]?$", r"(?<=[aeiou][^aeiou])e[^aeiour]", r"e[nr]", ".")
# Each matches between two vowels that are sounded apart.
_APART = (r"(?<=[^cgst]i)(?=[aou])|(?<=u)(?=[ao])|(?<=e)(?=o[^pu])|(?<=[aeiou])(?=ing)",)
_MAY_BE_APART = (r"(?<=[^cst]i)(?=[aeou])", r"(?<=[aeou])(?=[ae])", "(?<=i)", "")
_FOREIGN_APART = (r"(?<=[eiu])(?=[ao])|(?<=i)(?=u)|(?<=[ao])(?=o|a)(?<!a(?=a))(?<!o(?=o))",)
_ONSET = re.compile(r"(?:s[cpt]r|thr|[bcfgp]l|[bcdfgpt]r|[cpstw]h|[gq]u|s[pt]|[^x'h]|(?<!g)h)$")
_ENDING = re.compile(r"(?:ings?|ed|est|eth)$")
_NO_STEM = re.compile(r"([^lsf])\1$|[^l][lr]$|rv$")
_LAST_SYLLABLE = re.compile(r"[bcdfgptz]le[ds]?$|[ct]i[ao][lnu]\w?$")


def _plain(word: str) -> str:
    """In lower case, without accents, and letter for letter as long."""
    letters = (unicodedata.normalize("NFD", letter.lower())[0] for letter in word)
    return "".join(letters).translate(str.maketrans("’ʼøæœı", "''oeei"))


def _without(spans: list[_Span], word: str, patterns: tuple[str, ...], fewest: int) -> list[_Span]:
    spans = spans.copy()
    for pattern in map(re.compile, patterns):
        for span in spans[:0:-1]:
            if len(spans) > fewest and pattern.match(word, span[0]):
                spans.remove(span)
    return spans


def _parted(spans: list[_Span], word: str, patterns: tuple[str, ...], most: int) -> list[_Span]:
    spans = spans.copy()
    for pattern in map(re.compile, patterns):
        for start, stop in spans.copy():
            cuts = [at for at in range(start + 1, stop) if pattern.match(word, at)]
            if cuts and len(spans) < most and word[cuts[0]] in "aeiou":
                spans.remove((start, stop))
                spans += [(start, cuts[0]), (cuts[0], stop)]
    return sorted(spans)


def _nuclei(word: str, count: int | None, is_english: bool) -> list[_Span]:
    """The vowels that are sounded: as near to `count` as may be, or else as the spelling says."""
    plain = _plain(word)
    spans, any_number = [match.span() for match in _VOWELS.finditer(plain)], len(word)
    if not is_english:
        return _parted(spans, plain, _FOREIGN_APART, any_number)
    # An accent says that an e is sounded, as in "blessèd".
    sounded = "".join(
        p if p == w.lower() or p != "e" else "E" for p, w in zip(plain, word, strict=True)
    )
    if count is None:
        return _parted(_without(spans, sounded, _SILENT, 1), plain, _APART, any_number)
    usual = _without(spans, sounded, _SILENT, 1)
    parted = _parted(usual, plain, _APART + _MAY_BE_APART[:2], count)
    if len(parted) < count:
        parted = _parted(_without(spans, sounded, _SILENT, count), plain, _MAY_BE_APART, count)
    return _without(parted, plain, _MAY_BE_SILENT, count)


def spelled_count(word: str) -> int:
    """How many syllables an English word seems to have."""
    return max(len(_nuclei(word, None, is_english=True)), 1)


def _cut(word: str, start: int, stop: int, is_closed: bool) -> int:
    """Where a syllable begins, among the letters from one sounded vowel to the next."""
    between = word[start:stop]
    if "e" in between:  # As in "love-ly" and "ev-ery".
        return start + between.index("e") + (not between.endswith("er"))
    if (_ENDING.match(word, stop) and not _NO_STEM.search(between)) or between in ("ck", "gh"):
        return stop
    if (last := _LAST_SYLLABLE.search(word, start)) and last.start() < stop:
        return last.start()
    onset = _ONSET.search(between)
    cut = start + onset.start() if onset else stop
    if cut == start and is_closed and between:
        return start + (2 if between[1:2] == "h" else 1)
    return cut


def divided(
    word: str, count: int | None = None, closed: Collection[int] = (), is_english: bool = True
) -> list[str]:
    """A word's syllables. Those in `closed` have a short vowel, and so end in a consonant.

    >>> divided("heavenly", 3, closed=[0]), divided("gloria", is_english=False)
    (['heav', 'en', 'ly'], ['glo', 'ri', 'a'])
    """
    plain, pairs = _plain(word), enumerate(pairwise(_nuclei(word, count, is_english)))
    cuts = [_cut(plain, one[1], other[0], i in closed) for i, (one, other) in pairs]
    return [word[start:stop] for start, stop in pairwise([0, *cuts, len(word)])]
