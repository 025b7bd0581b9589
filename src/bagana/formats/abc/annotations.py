"""The text that the ABC writer puts around a note: chords, marks, and the words under it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from bagana.core.music.chord import NO_CHORD, Chord
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.marks import (
    AlternativeChord,
    Direction,
    Dynamic,
    MarkSign,
    Ornament,
    TempoChange,
)
from bagana.formats.abc.chords import chord_text
from bagana.formats.abc.fields import escaped
from bagana.formats.abc.signs import SHORTHANDS
from bagana.formats.notation.markings import Markings, Syllable, tempo_mark
from bagana.formats.notation.measures import Head

# The others are not known to every program.
_SHORT = {SHORTHANDS[letter]: letter for letter in ".~HTuv"}
_PLAIN_NAME = re.compile(r"[A-Za-z0-9()<>+./_-]+")


def _quoted(text: str, placement: str = "^") -> str:
    """An annotation. One in square brackets would be taken for a part letter of ours."""
    return '"' + placement + escaped(text, r'"|^\[(?=.*\]$)') + '"'


def tempo_text(change: TempoChange, metre: Metre) -> str:
    """The value of a Q: field, in the metre's beat unless that would have to be rounded."""
    words = '"' + escaped(change.text, r'["\]]') + '"' if change.text else ""
    if not change.tempo:
        return words
    beat, rate = tempo_mark(change.tempo, metre)
    if beat * rate != change.tempo and float(change.tempo).is_integer():
        return f"{words} 1/4={change.tempo:g}".lstrip()
    return f"{words} {beat / 4}={rate}".lstrip()


def silence_ends(played: Iterable[Head], printed: Iterable[Head], marks: Markings) -> set[Head]:
    """The heads whose chord comes after an N.C., as played or on the page."""
    return {
        head
        for heads in (played, printed)
        for before, head in pairwise(head for head in heads if head[:2] in marks.chords)
        if marks.chords[before[:2]] is None
    }


def _chords(head: Head, marks: Markings, others: Sequence[Chord], ends_silence: bool) -> str:
    """abc2midi rejects the symbol N.C., so that is text, and its chords are switched off."""
    if chord := marks.chords.get(head[:2]):
        symbol = chord_text(chord) + "".join(f"({chord_text(other)})" for other in others)
        return "[I:MIDI=gchordon]" * ends_silence + '"' + escaped(symbol, '"') + '"'
    silence = f"[I:MIDI=gchordoff]{_quoted(NO_CHORD)}" if head[:2] in marks.chords else ""
    # A single letter in brackets would be taken for a part's name.
    names = (name if name[1:] else f"{name}maj" for name in map(chord_text, others))
    return silence + "".join(_quoted(f"({name})") for name in names)


def quoted_text(head: Head, marks: Markings, signs: Sequence[MarkSign], ends_silence: bool) -> str:
    """The label, words and chords at a head. The label is bracketed, not to look like a chord."""
    words = [sign for sign in signs if isinstance(sign, Direction)]
    label = marks.label(head)
    if any(each.text.strip("[]").replace(" ", "_") == label for each in words):
        label = ""
    others = [sign.chord for sign in signs if isinstance(sign, AlternativeChord)]
    return (
        (label and f'"^[{label}]"')
        + "".join(_quoted(each.text, "_" if each.is_below else "^") for each in words)
        + _chords(head, marks, others, ends_silence)
    )


def decorations(signs: Iterable[MarkSign]) -> str:
    """Dynamics, and then ornaments. A name that cannot be a decoration's is written as words."""
    names = [s.name for kind in (Dynamic, Ornament) for s in signs if isinstance(s, kind)]
    return "".join(
        _SHORT.get(name) or (f"!{name}!" if _PLAIN_NAME.fullmatch(name) else _quoted(name))
        for name in sorted(names, key=_SHORT.__contains__)
    )


@lru_cache(maxsize=4096)
def syllable_text(syllable: Syllable) -> str:
    text = escaped(syllable.text, r"[-&_*~|]|[^\S ]").replace(" ", "~")
    text = text.replace("‐", "\\-")
    return f"{text}-" if syllable.joins_on else text or "*"


def lyric_tokens(heads: Iterable[Head], line: Sequence[Syllable]) -> Iterator[str]:
    """A token for each head that is no rest. An extender runs to the next syllable or rest."""
    is_held = False
    for head in heads:
        if head.is_rest:
            is_held = False
        elif head.is_onset and line[head.note].text:
            is_held = line[head.note].extends
            yield syllable_text(line[head.note])
        else:
            yield "_" if is_held else "*"
