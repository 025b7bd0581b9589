"""A tune as collected from a text file or a table, and its conversion to a staff."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple
from unicodedata import normalize

from attrs import Factory, define, evolve

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre
from bagana.core.music.symbols import Tuning, tuning_named
from bagana.core.music.tunings import has_numbers, tuning_of
from bagana.core.tunes.annotations import Credit
from bagana.core.tunes.tempo import tempo_named
from bagana.formats.staff import Staff
from bagana.formats.staff.parsing import GERMAN_MODES
from bagana.formats.text.alphabet import FINGERS, Alphabet
from bagana.formats.text.notes import NoteRow, typed_staff
from bagana.formats.text.roles import Role
from bagana.formats.text.tokens import plain_number

_MOST_NAMED = 8


class Remark(NamedTuple):
    """Something in a file that was passed over, or read in one of two possible ways."""

    line: int
    why: str


@define
class TypedTune:
    """A tune's unparsed rows and settings. `fault` is raised only when this tune is read.

    `unused` names the lines, cells and columns of its own that were passed over.
    """

    line: int
    title: str = ""
    settings: dict[Role, str] = Factory(dict)
    rows: list[NoteRow] = Factory(list)
    fault: str = ""
    credits: list[Credit] = Factory(list)
    unused: list[str] = Factory(list)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:39]}…")


def passed_over(line: int, text: str, why: str) -> Remark:
    return Remark(line, f"Passed over {quoted(text)}: {why}.")


def is_same_title(one: str, other: str) -> bool:
    """Whether titles match. Those over two characters may differ in case or a final stop."""

    def plain(title: str) -> str:
        return normalize("NFKC", title).casefold().rstrip(". ")

    return one == other or (min(len(one), len(other)) > 2 and plain(one) == plain(other))


def segment_name(label: str) -> str:
    """A label as a pattern can hold it: `Verse 1` is `Verse_1`, and `2` is `P2`."""
    return re.sub(r"^(?=[\d'])", "P", re.sub(r"[^\w']+", "_", re.sub("[′’]", "'", label)))[:40]


_AMERICAN = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "sixteenth": 0.25}
_BRITISH = {"semibreve": 4, "minim": 2, "crotchet": 1, "quaver": 0.5, "semiquaver": 0.25}
_VALUES = _AMERICAN | _BRITISH


def _one_length(text: str) -> str:
    """Rewrite `1 1/2`, `1½`, `1,5` or `dotted quarter` as a length that `parse_length` reads."""
    text = normalize("NFKC", re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", text)).replace("⁄", "/")
    if mixed := re.fullmatch(r"([0-9]{1,4}) ([0-9]{1,4}/[1-9][0-9]{0,3})", text):
        return str(int(mixed[1]) + Fraction(mixed[2]))
    named = re.fullmatch(r"(dotted )?([a-z]+)( note)?", text.lower())
    if named and named[2] in _VALUES:
        return str(_VALUES[named[2]] * (1.5 if named[1] else 1))
    return re.sub(r"(?i) ?beats?$", "", text).replace(",", ".").replace(" ", "_")


def with_lengths(notes: str, lengths: str) -> str:
    """Notes with the lengths that another cell or line lists for them."""
    tokens = re.findall(r"[^\s,;|]+", notes)
    if len(tokens) == 1 and not re.fullmatch(r"[0-9. ]+ [0-9.]+", lengths):
        return f"{tokens[0]}:{_one_length(lengths)}"
    # Commas stand between the lengths only if nothing else does.
    listed = re.findall(r"[^\s;|]+", lengths.replace(", ", " "))
    listed = listed if len(listed) == len(tokens) else re.findall(r"[^\s,;|]+", lengths)
    if len(tokens) != len(listed):
        raise InputError(f"There are {len(tokens)} notes but {len(listed)} lengths.")
    return " ".join(map("{}:{}".format, tokens, map(_one_length, listed)))


def _key(text: str) -> tuple[Key, bool]:
    """`Am`, `F sharp minor` or `G`, and whether it names a mode."""
    plain = re.sub(r"(?i)[ -]?sharp|♯", "#", re.sub(r"(?i)[ -]?flat|♭", "b", text))
    found = re.fullmatch(r"([A-Ga-g][#b]?[0-9]?)[ -]?([A-Za-z]*)\.?", plain)
    if not found:
        raise InputError(f"{text[:40]!r} is not a key, such as Am or E dorian.")
    mode = {"M": "major", "": "major"}.get(found[2]) or GERMAN_MODES.get(found[2].lower(), found[2])
    return Key.parse(f"{found[1]} {mode}"), bool(found[2])


def _tuning(text: str, alphabet: Alphabet) -> Tuning | None:
    from bagana.formats.stored.builtin import builtin_style

    known = builtin_style().tunings if set(alphabet.symbols) == set(FINGERS) else ()
    if alphabet.symbols and (re.search(r"[A-G][#b]?[0-9]", text) or has_numbers(text)):
        usual = known[0] if known else Tuning.of_white_keys(alphabet.symbols)
        usual = evolve(usual, strings=tuple((s, usual.pitches[s]) for s in alphabet.symbols))
        return tuning_of(text, usual)
    return next((tuning for tuning in known if tuning.name == tuning_named(text)), None)


def staff_of(tune: TypedTune, alphabet: Alphabet, guesses: Sequence[str] = ()) -> Staff:
    """Parse the tune's notes and apply its settings. An unusable setting is listed as a guess."""
    if tune.fault:
        raise InputError(tune.fault)
    limits.PLAYED_NOTES.check(len(tune.rows))
    metre = Metre.written(tune.settings[Role.METRE]) if Role.METRE in tune.settings else None
    staff = typed_staff(tune.rows, alphabet, metre)
    staff.title, staff.credits = tune.title, list(dict.fromkeys(tune.credits))
    lost = list(dict.fromkeys(tune.unused))
    staff.guesses += guesses
    for role, text in tune.settings.items():
        unused = ""
        if role is Role.TEMPO:
            staff.tempo = tempo_named(plain_number(normalize("NFKC", text)))
            unused = "" if staff.tempo else "it is not a tempo, such as 90 or 1/4=90"
        elif role is Role.KEY and not alphabet.symbols:
            staff.key, staff.is_mode_stated = _key(text)
        elif role is not Role.METRE:
            tuning = _tuning(text, alphabet)
            staff.tuning = tuning or staff.tuning
            unused = "" if tuning else "it is not a tuning of these notes, such as tezeta"
        if unused:
            staff.guesses.append(passed_over(tune.line, text, unused).why)
            lost.append(f"the setting {quoted(text)}")
    more = [f"{len(lost) - _MOST_NAMED} more like these"] if lost[_MOST_NAMED:] else []
    staff.left_out += [*lost[:_MOST_NAMED], *more]
    return staff
