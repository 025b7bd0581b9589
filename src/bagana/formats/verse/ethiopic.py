"""The syllables of Amharic and Ge'ez, whose letters are each a consonant and a vowel."""

import re

ETHIOPIC_WORD = re.compile("[\u1200-\u135a\u135d-\u135f]+")
_FIRST_LETTER, _ORDERS, _SIXTH = 0x1200, 8, 5
# These two are a vowel alone, and the marks after them double or lengthen a letter.
_VOWELS, _MARKS = "እዕ", "\u135d\u135e\u135f"
# A word may end in two consonants if the first is one of these, and the second no liquid or nasal.
_SONORANTS = "ልምርንውይስሥ"


def _may_lack_vowel(letter: str) -> bool:
    return (ord(letter) - _FIRST_LETTER) % _ORDERS == _SIXTH and letter not in _VOWELS


def _closes(letters: str, is_open: bool) -> bool:
    """Whether the first of a word's remaining letters ends the syllable before it."""
    is_cluster = letters[0] in _SONORANTS and letters[-1] not in _SONORANTS[:4]
    if len(letters) == 2 and _may_lack_vowel(letters[1]) and not is_cluster:
        return False  # A vowel parts two such consonants, as in "ችን".
    return _may_lack_vowel(letters[0]) and (is_open or not letters[1:])


def ethiopic_syllables(word: str) -> list[str]:
    """A letter of the sixth order closes the syllable before it, if that is open or the last.

    >>> ethiopic_syllables("እግዚአብሔር")
    ['እግ', 'ዚ', 'አብ', 'ሔር']
    """
    syllables, is_open = list[str](), False
    for place, letter in enumerate(word):
        if syllables and letter in _MARKS:
            syllables[-1] += letter
        elif syllables and _closes(word[place:], is_open):
            syllables[-1], is_open = syllables[-1] + letter, False
        else:
            syllables.append(letter)
            is_open = True
    return syllables
