"""The names by which players call the bagana's tunings."""

import re

# Latin spellings of Amharic differ in their vowels and doubled consonants.
_SPELLINGS = {
    "tezeta": r"t[eiəä]?zz?[eiəä]?tt?a|s[aeä]ll?amm?[eiə]?ta|ትዝታ|[ሰሠ]ላምታ",
    "anchihoye": r"ant?(ch|c|č)[ie]ho[yi]+[eé]?(l[aeä]n+(e|ie|é|ay))?|[አኣ]ን[ቺች]ሆ[ዬየይ](ለኔ)?",
}


def tuning_named(text: str) -> str | None:
    """The tuning meant by a name such as `Tizita`, `selamta` or `anchi hoye`, if any."""
    plain = re.sub(r"[\W_]|tuning|qenet|qignit|kignit|ቅኝት", "", text.casefold())
    return next((name for name, usual in _SPELLINGS.items() if re.fullmatch(usual, plain)), None)
