"""ABC's chord symbols: read from quoted text, and spelled so that abc2midi plays them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from bagana.core.music.chord import SILENCES, Chord
from bagana.core.music.pitch import Pitch
from bagana.core.tunes.marks import AlternativeChord, Direction, MarkSign

_ROOT = r"(?:[A-H]|R[eé]|Mi|Sol|La|Si|RE|MI|SOL|LA|SI)"
# Where an alternative starts, as in "G(Em)" or "G;Em".
_ALTERNATIVE = re.compile(rf"\s*(?:;|\\n|(?=\({_ROOT}))\s*")
# Roman numerals too, but not a word such as "Chorus".
_LIKE_A_CHORD = re.compile(
    rf"\(?(?![A-Za-z]{{5,}}\.?$)(?:{_ROOT}\S*|[a-h]\S{{0,3}}|[b#]?[IViv]{{1,3}}[^A-Za-z]*)"
)

# The qualities that abc2midi knows. Of two with the same notes, the first is preferred.
_KNOWN = (
    *("", "m", "7", "m7", "maj7", "M7", "6", "m6", "aug", "+", "aug7", "dim", "dim7", "m7b5", "5"),
    *("9", "m9", "maj9", "M9", "11", "dim9", "sus4", "sus", "sus2", "7sus4", "7sus2"),
)
# Version 4.84 plays the first as a major chord, and the second with a flat ninth.
_MISPLAYED = ("sus4", "dim9")
_FURTHER = ("mM7", "mM9", "m11", "M11", "13", "m13", "M13", "9sus4", "13sus", "maj")
_LONGEST_NAME = 7


class Harmony(NamedTuple):
    """The chords that are played, the rest of the text as marks, and what was meant for a chord."""

    chords: list[tuple[int, Chord | None]]
    marks: list[tuple[int, MarkSign]]
    unread: list[str]


@lru_cache(maxsize=1024)
def _symbols(text: str) -> list[str]:
    return [symbol for symbol in _ALTERNATIVE.split(text) if symbol]


_chords_named = lru_cache(maxsize=256)(Chord.all_named)


def harmony_of(texts: Sequence[tuple[int, str]]) -> Harmony:
    """Of several chords at one time, the first that is not in brackets is played."""
    named = _chords_named(frozenset(symbol for _, text in texts for symbol in _symbols(text)))
    harmony = Harmony([], [], [])
    for time, together in groupby(sorted(texts, key=itemgetter(0)), itemgetter(0)):
        symbols = []
        for _, text in together:
            has_chord = any(symbol in named for symbol in _symbols(text))
            symbols += _symbols(text) if has_chord else [text]
        is_played = is_unread = False
        for symbol in sorted(symbols, key=lambda symbol: symbol[0] == "("):
            chord = named.get(symbol)
            is_second = is_played or (is_unread and symbol[0] == "(")
            if not is_second and (chord or symbol.upper() in SILENCES):
                harmony.chords.append((time, chord))
                is_played = True
            elif chord:
                harmony.marks.append((time, AlternativeChord(chord)))
            else:
                harmony.marks.append((time, Direction(symbol.replace("\\n", " "))))
                if named or all(map(_LIKE_A_CHORD.fullmatch, symbol.split())):
                    harmony.unread.append(symbol)
                    is_unread = True
    return harmony


def _degrees(quality: str) -> dict[int, int]:
    return dict(Chord(Pitch(35), quality).degrees)


def _changes(base: str, wanted: dict[int, int]) -> str:
    """What to write after a quality, for a chord of the wanted notes."""
    own = _degrees(base)
    added = (f"{('add', '#', 'b')[a]}{n}" for n, a in wanted.items() if own.get(n) != a and a > -2)
    return "".join([*added, *(f"no{number}" for number in own if number not in wanted)])


@lru_cache(maxsize=256)
def _spelling(quality: str) -> str:
    """A known quality with the same notes; or else a name that abc2midi can be taught.

    If there is none short enough, some changes go in brackets, where abc2midi passes over them.
    """
    wanted = _degrees(quality)
    as_typed = re.sub("[(), /]", "", quality)
    known = (quality,) if quality in _KNOWN else _KNOWN
    built = [(base, _changes(base, wanted)) for base in (*_KNOWN, *_FURTHER)]
    built.sort(key=lambda parts: len("".join(parts)))
    names = [*known, as_typed, *(base + changes for base, changes in built)]
    # A name that starts with a sharp or a flat would change the root.
    usable = rf"(?![#b])[A-Za-z0-9#+]{{0,{_LONGEST_NAME}}}"
    names = [name for name in names if re.fullmatch(usable, name)]
    names += (f"{base}({changes})" for base, changes in built)
    return next((name for name in names if _degrees(name) == wanted), quality)


def chord_text(chord: Chord) -> str:
    """The symbol to write."""
    return str(Chord(chord.root, _spelling(chord.quality), chord.bass))


def chord_definitions(chords: Iterable[Chord]) -> Iterator[str]:
    """Lines that teach abc2midi the notes of each quality that it lacks, or gets wrong."""
    for name in dict.fromkeys(_spelling(chord.quality).partition("(")[0] for chord in chords):
        if name not in _KNOWN or name in _MISPLAYED:
            steps: list[int] = []
            for interval in Chord(Pitch(35), name).intervals:
                steps.append(interval + 12 if steps and interval < steps[-1] else interval)
            yield f"%%MIDI chordname {name} {' '.join(map(str, steps))}"
