"""MusicXML and .mxl: the melody's part as a staff."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from xml.etree.ElementTree import Element

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.formats.musicxml.annotating import annotate
from bagana.formats.musicxml.credits import PLACEHOLDERS, credits_of, record_in, title_of
from bagana.formats.musicxml.notes import ROUNDING, ScorePart, TimedEvent
from bagana.formats.musicxml.safe_xml import tree_of, unpacked
from bagana.formats.musicxml.signs import END, marks_of
from bagana.formats.musicxml.voices import StaffLine, staff_lines
from bagana.formats.staff import (
    QUARTER,
    Item,
    Mark,
    ReaderOptions,
    Staff,
    StaffEvent,
    UnreadTune,
    ticks,
)
from bagana.formats.staff.left_out import OTHER_VOICES, counted, other_parts
from bagana.formats.staff.parts import choose_part

_UNPLAYED = "{} cue, slash, hidden or unpitched note{}"


def _name(listed: Element) -> str:
    names = (listed.findtext(tag, "") for tag in ("part-name", ".//instrument-name"))
    return next((" ".join(n.split()) for n in names if n.strip().lower() not in PLACEHOLDERS), "")


def _parts(score: Element) -> list[ScorePart]:
    if score.tag == "score-partwise":
        every = enumerate(score.findall("part"))
        measures = [(p.get("id", ""), i, m) for i, p in every for m in p.findall("measure")]
    elif score.tag == "score-timewise":
        measures = [(part.get("id", ""), 0, part) for part in score.findall("measure/part")]
    else:
        raise InputError(f"This XML is not a MusicXML score: it holds <{score.tag[:40]}>.")
    names = {listed.get("id"): _name(listed) for listed in score.findall("part-list/score-part")}
    parts: dict[tuple[str, int], ScorePart] = {}
    for label, place, measure in measures:
        if (label, place) not in parts:
            limits.VOICES.check(len(parts) + 1)
            parts[label, place] = ScorePart(names.get(label, ""))
        parts[label, place].add(measure)
    return list(parts.values())


def _with_rests(events: Sequence[TimedEvent], length: int) -> tuple[list[StaffEvent], list[int]]:
    """A measure with its gaps filled by rests up to `length`, and when each given event starts."""
    filled, starts, now = [], [], 0
    for start, duration, tone, tied, *_ in events:
        if start > now + ROUNDING:
            filled.append(StaffEvent(None, start - now))
            now = start
        filled.append(StaffEvent(tone, duration, tied))
        starts.append(now)
        now += duration
    if length > now + ROUNDING:
        filled.append(StaffEvent(None, length - now))
    return filled, starts


def _with_marks(filled: list[StaffEvent], marks: Sequence[tuple[int, Mark]]) -> Iterator[Item]:
    """A measure as bars and marks. A note that a mark cuts is tied across it."""
    waiting, now = filled[::-1], 0
    for time, mark in (*marks, (END, None)):
        bar = []
        while waiting and now + ROUNDING < time:
            event = waiting.pop()
            if (over := now + event.ticks - time) > ROUNDING:
                waiting.append(event._replace(ticks=over))
                event = StaffEvent(event.note, time - now, event.note is not None)
            bar.append(event)
            now += event.ticks
        yield from filter(None, (tuple(bar), mark))


def _music(line: StaffLine, part: ScorePart, parts: Sequence[ScorePart], record: str) -> Staff:
    """The bars of one line, and all that is written on them."""
    staff = Staff([], record=record)
    parts = [part, *(other for other in parts if other is not part)]
    # The rehearsal marks in our own files are the parts of the form, which the record has.
    marks = marks_of([each.measures for each in parts], with_names=not record)
    timed: list[tuple[int, TimedEvent]] = []
    starts, metre, full = [0], None, 0
    for measure, events, signs in zip(part.measures, line.measures, marks, strict=True):
        if measure.metre and measure.metre is not metre:
            metre, full = measure.metre, 0 if measure.metre.is_free else ticks(measure.metre.bar)
            staff.items.append(metre)
        # An empty measure is a bar's rest, and a voice that runs over does not lengthen the tune.
        length = min(measure.ticks, full or END) or full or 4 * QUARTER
        filled, times = _with_rests(events, full if abs(length - full) <= ROUNDING else length)
        if signs:
            staff.items += _with_marks(filled, signs)
        elif filled:
            staff.items.append(tuple(filled))
        timed += [(starts[-1] + time, event) for time, event in zip(times, events, strict=True)]
        starts.append(starts[-1] + sum([event.ticks for event in filled]))
    annotate(staff, timed, starts, parts, line.staff)
    return staff


def _staff(data: bytes, options: ReaderOptions) -> Staff:
    score = tree_of(unpacked(data) if data.startswith(b"PK") else data)
    parts = _parts(score)
    if not parts:
        raise InputError("There are no notes.")
    # Lower staves come last, so that each part keeps the number that it has in the score.
    staves = [
        (i, part, line) for part in parts for i, line in enumerate(staff_lines(part.measures))
    ]
    staves.sort(key=lambda staff: staff[0] > 0)
    candidates = [
        line.candidate(
            f"{part.name} staff {i + 1}".strip() if i else part.name, part.transposition.semitones
        )
        for i, part, line in staves
    ]
    choice = choose_part(candidates, options.part)
    _, part, line = staves[choice.place]
    if not candidates[choice.place].bars:
        raise InputError("There are no pitched notes, apart from any cues, slashes or hidden ones.")
    if part.quarter_tone is not None:
        raise InputError(
            f"Measure {part.quarter_tone} has a quarter tone, which bagana cannot hold."
        )
    staff = _music(line, part, parts, record_in(score))
    staff.title, staff.parts = title_of(score), choice.parts
    staff.credits, staff.further_verses = credits_of(score)
    if staff.key and len(staves) > 1:
        # An upper line may end on any note, but a bass that ends on the tonic confirms the key.
        sounding = (i for i, candidate in enumerate(candidates) if candidate.bars)
        _, lowest, bass = staves[min(sounding, key=lambda i: candidates[i].mean_pitch)]
        staff.is_mode_stated |= bass.ends_on(
            staff.key.tonic.midi + part.transposition.semitones - lowest.transposition.semitones
        )
    staff.guesses += choice.guesses
    if part.passed_over:
        kinds = "Cues, slashes, and hidden or unpitched notes"
        staff.guesses.append(f"{kinds} are left out: {part.passed_over}.")
    dropped = Counter({OTHER_VOICES: line.left_out, _UNPLAYED: part.passed_over})
    staff.left_out = [*other_parts(choice.parts), *counted(dropped), *staff.left_out]
    return staff


def entries(data: bytes, options: ReaderOptions) -> Iterator[UnreadTune]:
    """The one tune of a score."""
    yield UnreadTune("", partial(_staff, data, options))
