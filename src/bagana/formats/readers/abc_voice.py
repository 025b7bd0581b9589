"""One ABC voice, as its bar lines, fields and signs arrive."""

import re
from functools import lru_cache

from attrs import Factory, define

from bagana.core import limits
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre
from bagana.formats.readers import abc_fields
from bagana.formats.readers.abc_notes import Setting, accidentals_in, plain_bars, read_bar
from bagana.formats.readers.staff import (
    Item,
    Mark,
    Sign,
    Sound,
    direction,
    passes_in,
    repeat_count,
    ticks,
)

_LABEL = re.compile(r'"\^[A-Z][0-9]?"')
_IS_NOTE = re.compile("[A-Ga-gzx]")
_FIRST_ACCIDENTAL = re.compile(r"[^A-Ga-g]*[\^_=]")


@lru_cache(maxsize=256)
def _bar_line(token: str) -> tuple[Mark, ...]:
    line = token.rstrip("0123456789,-")
    passes = passes_in(token[len(line) :])
    line = line.removesuffix("[").replace("[|]", "|")
    marks = []
    if line.startswith(":"):
        colons = len(line) - len(line.lstrip(":"))
        marks.append(Mark(Sign.CLOSE, (colons + 1,) if colons > 1 and "|" in line else ()))
    if line.endswith(":"):
        marks.append(Mark(Sign.OPEN))
    if len(line) > 1 and not marks and not passes:
        marks.append(Mark(Sign.DOUBLE_BAR))
    return (*marks, Mark(Sign.ENDING, passes)) if passes else tuple(marks)


@define
class Voice:
    """`pieces` are the bar's text so far, and `sounds` any of the bar before a field."""

    setting: Setting
    metre: Metre | None = None
    key: Key | None = None
    items: list[Item] = Factory(list)
    name: str = ""
    pieces: list[str] = Factory(list)
    sounds: list[Sound] = Factory(list)
    earlier: str = ""
    last: Sound | None = None
    signs: list[tuple[Mark, int]] = Factory(list)
    count: int | None = None
    junk: list[str] = Factory(list)

    def music(self, text: str) -> None:
        """Notes, with any plain bar lines between them."""
        first, line, rest = text.partition("|")
        self.pieces.append(first)
        if line:
            self.end_bar()
            middle, _, last = rest.rpartition("|")
            is_tied = self.last and self.last.tied
            if not is_tied and (bars := plain_bars(f"{middle}|", self.setting)):
                self.items += bars
                self.last = bars[-1][-1]
            else:
                for bar in middle.split("|"):
                    self.pieces.append(bar)
                    self.end_bar()
            self.pieces.append(last)

    def read_notes(self) -> tuple[Sound, ...]:
        text = "".join(self.pieces)
        self.pieces.clear()
        sounds, junk = read_bar(text, self.setting, self.earlier)
        if junk:
            self.junk.append(junk)
        if sounds:
            if self.last and self.last.tied:
                sounds = (_tied_over(self.last, sounds[0], text), *sounds[1:])
            self.last = sounds[-1]
        return sounds

    def end_bar(self) -> None:
        after = self.place_signs() if self.signs else ()
        sounds = self.read_notes()
        if self.sounds:
            sounds, self.sounds = (*self.sounds, *sounds), []
        if sounds:
            self.items.append(sounds)
        self.items += after
        self.earlier = ""

    def place_signs(self) -> list[Mark]:
        """Move each sign to the bar line that it refers to, and return those after the bar."""
        notes = [i for i, piece in enumerate(self.pieces) if _IS_NOTE.search(piece)] or [-1]
        after: list[Mark] = []
        for mark, at in self.signs:
            is_first = not self.sounds and at <= notes[0]
            if (mark.sign is Sign.SEGNO and at <= notes[-1]) or (
                mark.sign in (Sign.CODA, Sign.LABEL) and is_first
            ):
                self.items.append(mark)
            elif mark.sign is not Sign.LABEL:
                after.append(mark)
        self.signs = []
        return after

    def bar_line(self, token: str) -> None:
        self.end_bar()
        for mark in _bar_line(token):
            is_counted = mark.sign is Sign.CLOSE
            self.items.append(Mark(mark.sign, (self.count,)) if is_counted and self.count else mark)
        self.count = None

    def words(self, token: str) -> None:
        mark, count = _meaning(token)
        if mark:
            self.signs.append((mark, len(self.pieces)))
        self.count = count or self.count

    def rest_bars(self, bars: int) -> None:
        limits.REPEATS.check(bars)
        self.end_bar()
        self.items.append((Sound(None, bars * ticks((self.metre or Metre()).bar)),))

    def field(self, name: str, value: str) -> None:
        earlier = accidentals_in(self.earlier + "".join(self.pieces))
        if name in "PM":
            self.end_bar()
        else:
            self.sounds += self.read_notes()
        self.earlier = earlier
        if name == "K":
            key, signature = abc_fields.key_field(value)
            if signature is not None:
                self.setting, self.earlier = self.setting._replace(signature=signature), ""
                if self.last is None:
                    self.key = key
        elif name == "L":
            self.setting = self.setting._replace(unit=abc_fields.unit_field(value))
        elif name == "P":
            self.items.append(Mark(Sign.PART, name=abc_fields.text_field(value)))
        elif name == "M" and (metre := abc_fields.metre_field(value)):
            self.metre = metre
            self.items.append(metre)
            self.setting = self.setting._replace(is_compound=metre.beats in (6, 9, 12))
        if name in "KV" and (octave := abc_fields.octave_setting(value)) is not None:
            self.setting = self.setting._replace(octave=octave)


@lru_cache(maxsize=1024)
def _meaning(token: str) -> tuple[Mark | None, int | None]:
    """The mark, or the count of a repeat, that an annotation or a decoration stands for."""
    if _LABEL.fullmatch(token):
        return Mark(Sign.LABEL, name=token[2:-1]), None
    sign = direction(token[1:-1])
    return sign and Mark(sign, name=token), repeat_count(token[1:-1])


def _tied_over(held: Sound, first: Sound, text: str) -> Sound:
    """A bar's first note, after a tie: the accidental lasts over the bar line."""
    is_same = held.note and first.note and held.note.step == first.note.step
    return (
        first._replace(note=held.note) if is_same and not _FIRST_ACCIDENTAL.match(text) else first
    )
