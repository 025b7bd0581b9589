"""What MusicXML marks on a line: grace notes, ornaments, slurs, dynamics, words and tempos."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from xml.etree.ElementTree import Element

from attrs import Factory, define

from bagana.core.tunes.marks import (
    Direction,
    Dynamic,
    GraceNotes,
    MarkSign,
    Ornament,
    TempoChange,
    is_tempo,
)
from bagana.formats.musicxml.notes import TimedEvent, notated_length
from bagana.formats.musicxml.ornaments import dynamic_names, ornament_name
from bagana.formats.musicxml.signs import is_about_form, part_name, words_of
from bagana.formats.staff.left_out import LOWER_NOTES, MARKED_GRACES
from bagana.formats.staff.parsing import number_in
from bagana.formats.staff.slurs import SlurPairs

_GROUPS = ("ornaments", "articulations", "technical")
_READ_ELSEWHERE = ("tied", "tuplet", "slur", "words", "footnote", "level")
# The rest are named after their elements.
_UNHELD = {
    "accidental-mark": "{} accidental{} over an ornament",
    "bracket": "{} bracket{}",
    "dashes": "{} dashed line{}",
    "fingering": "{} fingering{} other than 0 to 5",
    "frame": "{} chord diagram{}",
    "metronome": "{} tempo mark{} without a number",
    "octave-shift": "{} octave sign{}, whose notes are written where they sound",
    "slide": "{} glissando mark{}",
    "tremolo": "{} tremolo{} between two notes",
}


def _rate(sign: Element) -> float | None:
    """The quarter notes a minute that a direction or a sound plays, or else prints."""
    rates = [number_in(sound.get("tempo")) for sound in sign.iter("sound")]
    for mark in sign.iter("metronome"):
        beat = notated_length(mark.findtext("beat-unit"), len(mark.findall("beat-unit-dot")))
        printed = re.findall(r"[0-9]{1,4}(?:\.[0-9]{1,9})?", mark.findtext("per-minute", ""))
        rates += (Fraction(rate) * beat for rate in printed[:1])
    return next((float(rate) for rate in rates if rate and is_tempo(rate)), None)


def tempo_in(sign: Element) -> TempoChange | None:
    """The tempo that a direction or a sound sets, with its words."""
    rate, words = _rate(sign), "" if is_about_form(sign) else words_of(sign)
    return TempoChange(rate, words) if rate or (words and sign.get("directive") == "yes") else None


def nearest(times: Sequence[int], time: int) -> int:
    """The one of these ascending times that is closest, or the earlier of two."""
    after = bisect_left(times, time)
    return min(times[max(after - 1, 0) : after + 1], key=lambda each: abs(each - time))


@define
class MarkReader:
    """Collects a line's marks, as `Staff` holds them, from its notes and directions in order.

    Unless the tune `has_return`, a Fine or a coda sign is no part of its form.
    """

    has_return: bool
    marks: list[tuple[int, MarkSign]] = Factory(list)
    slurs: SlurPairs = Factory(SlurPairs)
    unheld: Counter[str] = Factory(Counter)
    _open_wedges: dict[str, str] = Factory(dict)

    def leave_out(self, element: Element) -> None:
        """Count a sign that no mark can hold. One that has two ends is counted at its start."""
        if element.get("type") not in ("stop", "continue") and element.tag not in _READ_ELSEWHERE:
            name = re.sub(r"[^a-z]+", " ", element.tag[:30])
            self.unheld[_UNHELD.get(element.tag, f"{{}} {name} mark{{}}")] += 1

    def _add_slurs(self, time: int, notes: Iterable[Element]) -> None:
        slurs = (slur for note in notes for slur in note.iterfind("notations/slur"))
        # Each note of a chord may repeat the slur's end.
        ends = dict.fromkeys((slur.get("number", "1"), slur.get("type")) for slur in slurs)
        self.slurs.add(time, ((n, kind == "start") for n, kind in ends if kind != "continue"))

    def _notated(self, notes: Iterable[Element]) -> Iterator[MarkSign]:
        for child in (child for note in notes for child in note.iterfind("notations/*")):
            if child.tag == "dynamics":
                yield from map(Dynamic, dynamic_names(child))
                continue
            group = child.tag if child.tag in _GROUPS else ""
            for element in child if group else [child]:
                if name := ornament_name(group, element):
                    yield Ornament(name)
                else:
                    self.leave_out(element)

    def add_event(self, time: int, event: TimedEvent) -> None:
        if event.graces:
            pitches, lengths, notes = zip(*event.graces, strict=True)
            is_slashed = notes[0].find("grace[@slash='yes']") is not None
            self.marks.append((time, GraceNotes(pitches, lengths, is_slashed)))
            for note in notes:
                self._add_slurs(time, [note])
            self.unheld[MARKED_GRACES] += len(list(self._notated(notes)))
        self.unheld[LOWER_NOTES] += event.bottom is not None
        if marked := [note for note in event.notes if note.find("notations") is not None]:
            self._add_slurs(time, marked)
            self.marks += ((time, sign) for sign in self._notated(marked))

    def _wedge(self, wedge: Element) -> Iterator[Dynamic]:
        kind, number = wedge.get("type", ""), wedge.get("number", "1")
        if kind != "continue" and number in self._open_wedges:
            yield Dynamic(f"{self._open_wedges.pop(number)})")
        if kind in ("crescendo", "diminuendo"):
            self._open_wedges[number] = kind
            yield Dynamic(f"{kind}(")

    def add_direction(self, time: int, direction: Element) -> None:
        """Read all of a direction but what it says about the tempo or the form."""
        tempo = tempo_in(direction)
        if (
            (words := words_of(direction))
            and not tempo
            and not is_about_form(direction, self.has_return)
        ):
            self.marks.append((time, Direction(words, direction.get("placement") == "below")))
        for element in direction.iterfind("direction-type/*"):
            if element.tag == "dynamics":
                self.marks += ((time, Dynamic(name)) for name in dynamic_names(element))
            elif element.tag == "wedge":
                self.marks += ((time, sign) for sign in self._wedge(element))
            elif element.tag in ("segno", "coda"):
                self.unheld["{} segno or coda sign{} with no D.C. or D.S."] += not self.has_return
            elif element.tag == "rehearsal" and part_name(direction):
                continue
            elif element.tag != "metronome" or not tempo:
                self.leave_out(element)
