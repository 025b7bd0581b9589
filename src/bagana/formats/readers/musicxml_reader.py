"""MusicXML and .mxl: the notes through lytk, and the marks from the measures themselves."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from html import escape
from xml.etree.ElementTree import Element, SubElement, tostring

from bagana.core.errors import InputError
from bagana.formats.decoding import decode
from bagana.formats.readers import lytk_adapter
from bagana.formats.readers.key_spelling import key_of_signature
from bagana.formats.readers.safe_xml import root_text, tree_of, unpacked
from bagana.formats.readers.staff import (
    Bar,
    Entry,
    Item,
    Mark,
    ReadOptions,
    Sign,
    Sound,
    Staff,
    direction,
    is_melody_name,
    metre_of,
    number_in,
    passes_in,
    repeat_count,
    ticks,
    top_line,
)

_JUMPS = {
    "segno": Sign.SEGNO,
    "coda": Sign.CODA,
    "tocoda": Sign.CODA,
    "fine": Sign.FINE,
    "dacapo": Sign.DA_CAPO,
    "dalsegno": Sign.DAL_SEGNO,
}
_MODES = (
    "major",
    "minor",
    "ionian",
    "dorian",
    "phrygian",
    "lydian",
    "mixolydian",
    "aeolian",
    "locrian",
)
# lytk drops the bar at a tuplet of over 255 notes, but without these it goes by the duration.
_HUGE_TUPLET = re.compile(
    r"<type>\w+</type><time-modification>"
    r"<actual-notes>[0-9]{3,}</actual-notes><normal-notes>[0-9]+</normal-notes></time-modification>"
)
_ENGRAVING = re.compile(
    r"<(?:(lyric|stem|beam|accidental|notehead|notations|direction|harmony|print|barline)"
    r"(?=[\s/>])[^>]*+(?:(?<=/)>|.*?</\1\s*>)|!--.*?-->|!\[CDATA\[.*?\]\]>|\?.*?\?>)",
    re.DOTALL,
)
_PART = re.compile(r"<part[\s>]|</score-partwise")
_UNNUMBERED = re.compile(r"<measure(?=\s*/?>)")
_SHOWN_TIE = '<notations><tied type="start"/></notations>'
_TIED = re.compile(r"""<tied\s[^>]*type=["'](start|continue)""")
_TIE = re.compile(
    r"""<tie\s+type=["']start["'](?:(?!<tie\s+type=.start).){0,2000}?</note>""", re.DOTALL
)
# A cue shows another player's notes, and lytk would take them for this part's.
_CUE = re.compile(r"<cue\s*/>(\s*<chord\s*/>)?\s*<pitch>.{0,300}?</pitch>", re.DOTALL)


def _with_shown_ties(note: re.Match[str]) -> str:
    """lytk reads only the tie that is drawn, and not the one that is heard."""
    text = note[0]
    return text if "<tied" in text else text.replace("</note>", f"{_SHOWN_TIE}</note>")


def _bare_notes(text: str, part_ids: Iterable[str]) -> str:
    """The score as lytk can be trusted with it: it drops a bar for any oddity in the engraving."""

    def tie(engraving: re.Match[str]) -> str:
        return _SHOWN_TIE if engraving[1] == "notations" and _TIED.search(engraving[0]) else ""

    text = _HUGE_TUPLET.sub("", _CUE.sub(r"\1<rest/>", _ENGRAVING.sub(tie, text)))
    # Files made by hand or by small scripts often leave out names and numbers that lytk insists on.
    listed = "".join(f"<score-part id='{escape(i)}'><part-name/></score-part>" for i in part_ids)
    first = _PART.search(text)
    music = _UNNUMBERED.sub('<measure number="1"', text[first.start() :] if first else "")
    return _TIE.sub(_with_shown_ties, f"<score-partwise><part-list>{listed}</part-list>{music}")


def _partwise(timewise: Element) -> str:
    score = Element("score-partwise")
    score.extend(child for child in timewise if child.tag != "measure")
    parts: dict[str, Element] = {}
    for measure in timewise.findall("measure"):
        for part in measure.findall("part"):
            name = part.get("id", "")
            if name not in parts:
                parts[name] = SubElement(score, "part", id=name)
            SubElement(parts[name], "measure", measure.attrib).extend(part)
    return tostring(score, encoding="unicode")


def _jumps(measure: Element) -> Iterator[tuple[Sign, bool]]:
    """Each sign of a return, and whether it stands before the bar rather than after it."""
    is_first = True
    for child in measure:
        is_first = is_first and child.tag != "note" and child.get("location") != "right"
        if child.tag not in ("direction", "sound", "barline"):
            continue
        stated = {k for s in child.iter("sound") for k, v in s.items() if k in _JUMPS and v != "no"}
        words = "".join(words.text or "" for words in child.iter("words"))
        if not stated and (sign := direction(words)):
            yield sign, sign is Sign.SEGNO or (is_first and words.strip().lower() == "coda")
        elif not stated:
            stated = {shown.tag for shown in child.iter() if shown.tag in ("segno", "coda")}
        for name in sorted(stated):
            opens = name == "segno" and (is_first or child.tag != "barline")
            yield _JUMPS[name], opens or (name == "coda" and is_first)


def _bar_line(line: Element, count: int | None) -> Iterator[Mark]:
    repeat, ending = line.find("repeat"), line.find("ending")
    if repeat is not None and repeat.get("direction") == "forward":
        yield Mark(Sign.OPEN)
    if ending is not None and ending.get("type") != "start":
        yield Mark(Sign.ENDING_STOP)
    elif ending is not None:
        passes = passes_in(ending.get("number", "")) or passes_in(ending.text or "")
        if not passes:
            raise InputError("An ending has no number. Number it, as 1 or 2.")
        yield Mark(Sign.ENDING, passes)
    if repeat is not None and repeat.get("direction") == "backward":
        times = int(number_in(repeat.get("times")) or count or 0)
        yield Mark(Sign.CLOSE, (times,) if times > 0 else ())
    elif repeat is None and line.findtext("bar-style") in ("light-light", "light-heavy"):
        yield Mark(Sign.DOUBLE_BAR)


def _around(measure: Element, top: Element) -> tuple[list[Item], list[Item]]:
    """What stands before a bar and after it. Directions may be in the score's top part alone."""
    before: list[Item] = []
    after: list[Item] = []
    for sign, opens in dict.fromkeys([*_jumps(measure), *_jumps(top)]):
        (before if opens else after).append(Mark(sign))
    counts = (repeat_count(words.text or "") for words in top.iter("words"))
    count = next(filter(None, counts), None)
    for line in measure.findall("barline"):
        for mark in _bar_line(line, count):
            opens = line.get("location") == "left" or mark.sign is Sign.ENDING
            (before if opens else after).append(mark)
    for child in top:
        if child.tag == "note":
            break
        before += (Mark(Sign.LABEL, name=label.text or "") for label in child.iter("rehearsal"))
    for time in measure.findall("attributes/time")[:1]:
        beats, unit = (time.findtext(tag, "").strip() for tag in ("beats", "beat-type"))
        before += filter(None, [metre_of(beats, unit)])
    return before, after


def _checked(bar: Bar, measure: Element, staff: int, divisions: Fraction) -> Bar:
    """A bar from lytk, which drops one that it cannot read and takes any bar's rest for a whole."""
    place = f"Measure {measure.get('number', '')[:20]}"
    if any((number_in(alter.text) or 0) % 1 for alter in measure.iter("alter")):
        raise InputError(f"{place} has a quarter tone, which bagana cannot hold.")
    notes = [note for note in measure.findall("note") if note.find("grace") is None]
    # A voice that crosses the staves belongs to the one that it starts on.
    starts = {note.findtext("voice"): note.findtext("staff", "1") for note in reversed(notes)}
    if not bar and str(staff) in starts.values():
        raise InputError(f"{place} has a note that cannot be read. Export the score again.")
    if len(bar) == 1 and bar[0].note is None:
        rests = (note.findtext("duration") for note in notes if note.find("rest") is not None)
        length = number_in(next(rests, None))
        return (Sound(None, ticks(length / divisions)),) if length and length > 0 else bar
    return bar


def _items(part: Element, top: Element, staff: int, bars: list[Bar]) -> Iterator[Item]:
    measures, tops = part.findall("measure"), top.findall("measure")
    if len(measures) != len(bars):
        raise InputError("Some measures cannot be read. Export the score again.")
    divisions = Fraction(1)
    for i, (measure, bar) in enumerate(zip(measures, bars, strict=True)):
        divisions = abs(number_in(measure.findtext("attributes/divisions")) or divisions)
        before, after = _around(measure, tops[i] if i < len(tops) else measure)
        yield from (*before, *filter(None, [_checked(bar, measure, staff, divisions)]), *after)


def _staff(data: bytes) -> Staff:
    text = root_text(decode(unpacked(data) if data.startswith(b"PK") else data))
    score = tree_of(text)
    if score.tag == "score-timewise":
        score = tree_of(text := _partwise(score))
    if score.tag != "score-partwise":
        raise InputError(f"This XML is not a MusicXML score: it holds <{score.tag[:40]}>.")
    parts = {part.get("id", ""): part for part in score.findall("part")}
    names = {p.get("id"): p.findtext("part-name") or "" for p in score.iter("score-part")}
    lines = {
        (name, staff): bars
        for (name, staff), bars in lytk_adapter.musicxml_lines(_bare_notes(text, parts)).items()
        if name in parts and parts[name].find("measure/note/unpitched") is None
    }
    if not lines:
        raise InputError("There are no pitched notes.")
    line = top_line(lines, lambda line: names.get(line[0], ""))
    part = parts[line[0]]
    staff = Staff(list(_items(part, next(iter(parts.values())), line[1], lines[line])))
    titles = ("work/work-title", "movement-title", "credit[credit-type='title']/credit-words")
    staff.title = next(filter(None, (score.findtext(t, "").strip() for t in titles)), "")
    tempo = score.find(".//sound[@tempo]")
    staff.tempo = None if tempo is None else float(number_in(tempo.get("tempo")) or 0)
    fifths = number_in(part.findtext("measure/attributes/key/fifths"))
    mode = part.findtext("measure/attributes/key/mode", "").strip().lower()
    first_key = part.find("measure/attributes/key")
    if first_key is not None and first_key.find("mode") is None:
        mode = ""
    if fifths is not None and abs(fifths) <= 7 and mode != "none":
        staff.fifths = int(fifths)
        staff.key = key_of_signature(staff.fifths, mode) if mode in _MODES else None
    name = names.get(line[0]) or line[0]
    if len(lines) > 1 and not is_melody_name(name):
        staff.guesses.append(f"Of {len(lines)} staves, the melody is taken from {name[:40]!r}.")
    return staff


def entries(data: bytes, options: ReadOptions) -> Iterator[Entry]:
    """The one tune of a score."""
    yield Entry("", partial(_staff, data))
