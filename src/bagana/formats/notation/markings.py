"""What a score prints beside the notes: tempo, labels, chord symbols, fingers and words."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, Self

from attrs import frozen

from bagana.core.form.analysis import part_labels
from bagana.core.music.chord import Chord
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.annotations import MADE_BY_US
from bagana.core.tunes.marks import Extender, GraceNotes, KeyChange, MarkSign, Slur
from bagana.core.tunes.tune import Tune
from bagana.formats.notation.measures import Barring, Head, Measure
from bagana.formats.safe_text import one_line

# A longer remark, such as a long command, is kept in the file but not printed.
LONGEST_FOOTNOTE = 240
# Widths are in units of the room that a short note takes.
_LETTER_WIDTH, _GRACE_WIDTH, _KEY_WIDTH = 0.5, 0.7, 3.0
_BYLINES = {"lyricist": "Words: ", "arranger": "Arranged: "}


class Syllable(NamedTuple):
    """Text under a note, and whether it has more of its word before it and after it.

    One that `extends` has a line after it, up to the next syllable. One that `is_symbol` names
    its note, as a finger does, and is not sung.
    """

    text: str
    joins_back: bool = False
    joins_on: bool = False
    extends: bool = False
    is_symbol: bool = False


def syllables(verse: Sequence[str]) -> Iterator[Syllable]:
    """The syllables of a verse of `Tune.words`, with trailing hyphens turned into joins."""
    joins_back = False
    for typed in verse:
        text = one_line(typed) if typed else ""
        joins_on = len(text) > 1 and text.endswith("-")
        yield Syllable(text[:-1] if joins_on else text, joins_back, joins_on)
        joins_back = joins_on if text else joins_back


def _extend(line: list[Syllable], note: int) -> None:
    """Give a syllable its extender, if it ends a word and the next note has none of its own."""
    is_held = note + 1 < len(line) and not line[note + 1].text
    if is_held and line[note].text and not line[note].joins_on:
        line[note] = line[note]._replace(extends=True)


class Bylines(NamedTuple):
    """The lines that a score prints under its title, to its left and right, and its rights."""

    subtitles: list[str]
    left: list[str]
    right: list[str]
    rights: list[str]


def bylines(tune: Tune) -> Bylines:
    def lines(*kinds: str) -> list[str]:
        return [_BYLINES.get(kind, "") + text for kind, text in tune.credits if kind in kinds]

    return Bylines(
        lines("title"), lines("lyricist"), lines("composer", "arranger"), lines("rights")
    )


def small_print(tune: Tune) -> str:
    """The credits that are not among the bylines, and how it is played, as one paragraph."""
    others = [
        text if kind == "note" else f"{kind.capitalize()}: {text}"
        for kind, text in tune.credits
        if kind not in ("title", "composer", "rights", *_BYLINES) and text not in tune.remarks
        if len(text) <= LONGEST_FOOTNOTE or not MADE_BY_US.match(text)
    ]
    if shift := tune.transposition and tune.transposition.semitones:
        distance = f"{abs(shift)} semitone{'s' * (abs(shift) > 1)}"
        others.insert(0, f"Sounds {distance} {'higher' if shift > 0 else 'lower'} than written")
    if tune.temperament:
        others.insert(0, f"Tuning: {tune.temperament.name}")
    if tune.instrument:
        others.insert(0, f"For {tune.instrument.name}")
    return " · ".join(others)


def footnotes(tune: Tune) -> list[str]:
    """The remarks that are short enough to print under the score."""
    return [remark for remark in tune.remarks if len(remark) <= LONGEST_FOOTNOTE]


def tempo_mark(tempo: float, metre: Metre) -> tuple[Fraction, int]:
    """The beat to print, in quarter notes, and how many of it there are a minute."""
    beat = metre.pulse if 0.5 <= metre.pulse <= 3 else Fraction(1)
    return beat, max(1, round(tempo / beat))


def chords_by_time(tune: Tune, barring: Barring) -> dict[tuple[int, int], Chord | None]:
    """The chord changes, keyed by the `note` and `delay` of the head that they stand over."""
    return {(c.note, int(c.delay * barring.divisions)): c.chord for c in tune.chords}


def signs_by_time(tune: Tune, barring: Barring) -> dict[tuple[int, int], list[MarkSign]]:
    """The marks' signs, keyed in the same way."""
    signs: dict[tuple[int, int], list[MarkSign]] = {}
    for mark in tune.marks:
        signs.setdefault((mark.note, int(mark.delay * barring.divisions)), []).append(mark.sign)
    return signs


@frozen
class Markings:
    """`lyrics` are the lines under the staff: fingers or other symbols first, then each verse.

    `slur_ends` has the first notes of the slurs that end at each written note.
    """

    labels: dict[int, str]
    chords: dict[tuple[int, int], Chord | None]
    lyrics: tuple[tuple[Syllable, ...], ...]
    signs: dict[tuple[int, int], list[MarkSign]]
    slur_ends: dict[int, list[int]]

    @classmethod
    def of(cls, tune: Tune, barring: Barring) -> Self:
        lyrics = [list(syllables(verse)) for verse in tune.words]
        slur_ends: dict[int, list[int]] = {}
        for mark in tune.marks:
            match mark.sign:
                case Slur(last):
                    slur_ends.setdefault(last, []).append(mark.note)
                case Extender(verse) if verse < len(lyrics):
                    _extend(lyrics[verse], mark.note)
        if tune.key is None:
            shown = {
                symbol: Syllable(one_line(symbol), is_symbol=True) for symbol in set(tune.notes)
            }
            lyrics.insert(0, [shown[symbol] for symbol in tune.notes])
        return cls(
            part_labels(tune.form, tune.rhythm, tune.notes),
            chords_by_time(tune, barring),
            tuple(map(tuple, lyrics)),
            signs_by_time(tune, barring),
            slur_ends,
        )

    def label(self, head: Head) -> str:
        return self.labels.get(head.note, "") if head.is_onset else ""

    def may_open_page(self, measure: Measure) -> bool:
        """Whether no hyphen or extender runs into it, and it has no label, which would shift."""
        if self.label(measure.heads[0]):
            return False
        first = next((head for head in measure.heads if head.is_onset), None)
        sung = (line[first.note] if first else Syllable("") for line in self.lyrics)
        return all(syllable.text and not syllable.joins_back for syllable in sung)

    def width(self, head: Head) -> float:
        """The room that a head needs for its length, lyrics, grace notes and any new key."""
        plain = head.value.plain
        width: float = max(1.0, 1.4 * (plain.numerator / plain.denominator) ** 0.5)
        for line in self.lyrics if head.is_onset else ():
            width = max(width, _LETTER_WIDTH * (len(line[head.note].text) + 1))
        for sign in self.signs.get(head[:2], ()):
            if isinstance(sign, GraceNotes):
                width += _GRACE_WIDTH * len(sign.pitches)
            elif isinstance(sign, KeyChange):
                width += _KEY_WIDTH
        return width
