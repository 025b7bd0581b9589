"""The parser's state for one ABC voice, fed with its notes, bar lines, fields and signs."""

import re
from functools import lru_cache

from attrs import Factory, define

from bagana.core import limits
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.marks import Direction, KeyChange
from bagana.formats.abc import fields as abc_fields
from bagana.formats.abc.bar import count_events, read_bar
from bagana.formats.abc.keys import KeyField, key_field, octave_setting, transposition
from bagana.formats.abc.marks import BarSigns
from bagana.formats.abc.notes import NoteContext, accidentals_in, plain_bars
from bagana.formats.abc.signs import AbcSign, FormSign, definition_field
from bagana.formats.abc.words import Lyrics, VoicePosition
from bagana.formats.staff import Item, Mark, Sign, StaffEvent, ticks
from bagana.formats.staff.parsing import passes_in

_NO_KEY = KeyField()
_NO_SIGNATURE = Key.parse("C major")
_PART_LETTER = re.compile(r"[A-Za-z]?[0-9']*")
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
    """A voice while it is read. `items` has its finished bars and marks.

    The current bar is its unparsed `fragments`, after any `events` and `bar_signs` parsed before an
    inline field. `key` is the one at the first note, and `current_key` the one in force now.
    `declaration` is the longest of its V: fields.
    `repeat_count` is the last that was seen, with the list that it stands in and its place there.
    """

    context: NoteContext
    metre: Metre | None = None
    key: KeyField = _NO_KEY
    items: list[Item] = Factory(lambda voice: [voice.metre] if voice.metre else [], takes_self=True)
    declaration: str = ""
    transposition: int = 0
    current_key: Key | None = Factory(lambda voice: voice.key.key, takes_self=True)
    fragments: list[str] = Factory(list)
    events: list[StaffEvent] = Factory(list)
    accidentals: str = ""
    last: StaffEvent | None = None
    bar_signs: list[tuple[int, AbcSign]] = Factory(list)
    signs: list[BarSigns] = Factory(list)
    repeat_count: tuple[int, list[tuple[int, AbcSign]], tuple[int, AbcSign]] | None = None
    junk: list[str] = Factory(list)
    left_out: list[str] = Factory(list)
    lyrics: list[Lyrics] = Factory(list)
    symbol_lines: list[Lyrics] = Factory(list)
    line_start: VoicePosition = (0, 0)
    _counted: tuple[int, int] = (0, 0)

    def position(self) -> VoicePosition:
        """The position of the next note or rest. Fragments that were counted are not recounted."""
        fragments, events = self._counted
        events += sum(map(count_events, self.fragments[fragments:]))
        self._counted = len(self.fragments), events
        return len(self.items), len(self.events) + events

    def add_line_under(self, name: str, text: str) -> None:
        """Add a w: or s: line. Consecutive ones are separate, unless a backslash joins them."""
        position, lyrics = self.position(), self.lyrics if name == "w" else self.symbol_lines
        if not lyrics or lyrics[-1].stop != position:
            lyrics.append(Lyrics([], self.line_start, position))
        verses = lyrics[-1].verses
        is_continued = verses and verses[-1].endswith("\\")
        verses.append(f"{verses.pop()[:-1]} {text}" if is_continued else text)

    def music(self, text: str) -> None:
        """Add notes, with any plain bar lines between them."""
        first, line, rest = text.partition("|")
        self.fragments.append(first)
        if line:
            self.end_bar()
            middle, _, last = rest.rpartition("|")
            is_tied = self.last and self.last.tied
            if not is_tied and (bars := plain_bars(f"{middle}|", self.context)):
                self.items += bars
                self.last = bars[-1][-1]
            else:
                for bar in middle.split("|"):
                    self.fragments.append(bar)
                    self.end_bar()
            self.fragments.append(last)

    def _bar_ticks(self) -> int:
        return sum(event.ticks for event in self.events)

    def read_notes(self) -> None:
        """Parse the fragments, since the bar ends or their context is about to change."""
        text = "".join(self.fragments)
        self.fragments.clear()
        self._counted = 0, 0
        start = self._bar_ticks() if self.events else 0
        events, notes, signs, junk = read_bar(text, self.context, self.accidentals, start)
        self.bar_signs += signs
        if junk:
            self.junk.append(junk)
        if events:
            if self.last and self.last.tied:
                events = (_tied_over(self.last, events[0], notes), *events[1:])
            self.last = events[-1]
            self.events += events

    def end_bar(self) -> None:
        self.read_notes()
        after = self._place_signs() if self.bar_signs else ()
        if self.events:
            self.items.append(tuple(self.events))
            self.events.clear()
        self.items += after
        self.accidentals = ""

    def _place_signs(self) -> list[Mark]:
        """Move each jump to the bar line that it refers to, and return those after the bar."""
        signs, self.bar_signs = self.bar_signs, []
        after: list[Mark] = []
        for time, sign in signs:
            if not isinstance(sign, FormSign):
                continue
            if sign.times:
                self.repeat_count = sign.times, signs, (time, sign)
            elif sign.jump:
                # A segno is for the bar of its note. A coda sign leads into a bar or out of it.
                is_before = (sign.jump.sign is Sign.SEGNO and time < self._bar_ticks()) or (
                    sign.jump.sign is Sign.CODA and not time
                )
                (self.items if is_before else after).append(sign.jump)
        self.signs.append(BarSigns(len(self.items), signs))
        return after

    def bar_line(self, token: str) -> None:
        self.end_bar()
        for mark in _bar_line(token):
            if mark.sign is Sign.CLOSE and self.repeat_count:
                times, signs, followed = self.repeat_count
                signs.remove(followed)
                self.items.append(Mark(Sign.CLOSE, (times,)))
            else:
                self.items.append(mark)
        self.repeat_count = None

    def worded_ending(self, quoted: str) -> None:
        """Start an ending such as `["last time"`. If it gives no number, it gets one later."""
        self.end_bar()
        words = abc_fields.text_field(quoted[1:-1]).strip()
        self.items.append(Mark(Sign.ENDING, passes_in(words) if words[:1].isdecimal() else ()))
        if any(map(str.isalpha, words)):
            self.signs.append(BarSigns(len(self.items), [(0, Direction(words))]))

    def rest_bars(self, bars: int) -> None:
        limits.REPEATS.check(bars)
        self.end_bar()
        self.items.append((StaffEvent(None, bars * ticks((self.metre or Metre()).bar)),))

    def _set_key(self, key: KeyField) -> None:
        if key.signature is None:
            return
        if self.last is None:
            self.key = key
        elif key.signature != self.context.signature or key.key not in (None, self.current_key):
            self.bar_signs.append((self._bar_ticks(), KeyChange(key.key or _NO_SIGNATURE)))
        self.current_key = key.key
        self.context, self.accidentals = self.context._replace(signature=key.signature), ""

    def _set_clef(self, value: str) -> None:
        if (octave := octave_setting(value)) is not None:
            self.context = self.context._replace(octave=octave)
        if (semitones := transposition(value)) is not None:
            if self.last is None:
                self.transposition = semitones
            elif semitones != self.transposition:
                self.left_out.append("a later change of transposition")
        if other := re.search(r"\b(shift|sound|score|instrument)=\S+", value):
            self.left_out.append(f"the transposition {other[0][:40]}")

    def field(self, name: str, value: str) -> None:
        """Follow a K:, L:, M:, P:, U: or V: field."""
        notes = read_bar("".join(self.fragments), self.context).notes if self.fragments else ""
        accidentals = accidentals_in(self.accidentals + notes)
        if name in "PM":
            self.end_bar()
        else:
            self.read_notes()
        self.accidentals = accidentals
        if name == "K":
            self._set_key(key_field(value))
        elif name == "L":
            self.context = self.context._replace(unit=abc_fields.unit_field(value))
        elif name == "U":
            symbols = dict(self.context.symbols) | definition_field(value)
            self.context = self.context._replace(symbols=tuple(symbols.items()))
        elif name == "P":
            self.items.append(Mark(Sign.PART, name=(label := abc_fields.text_field(value))))
            # A score shows part letters of its own.
            if not _PART_LETTER.fullmatch(label):
                self.signs.append(BarSigns(len(self.items), [(0, Direction(label))]))
        elif name == "M" and (metre := abc_fields.metre_field(value)):
            self.metre = metre
            self.items.append(metre)
            self.context = self.context._replace(is_compound=metre.beats in (6, 9, 12))
        if name in "KV":
            self._set_clef(value)


def _tied_over(held: StaffEvent, first: StaffEvent, text: str) -> StaffEvent:
    """A bar's first note, after a tie: the accidental lasts over the bar line."""
    is_same = held.note and first.note and held.note.step == first.note.step
    is_carried = is_same and not _FIRST_ACCIDENTAL.match(text)
    return first._replace(note=held.note) if is_carried else first
