"""A tune as MusicXML 4.0."""

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache

from attrs import evolve

from bagana.core.music.pitch import Key, Pitch
from bagana.core.tunes.annotations import Transposition
from bagana.core.tunes.tune import Tune
from bagana.formats.musicxml.credits import heading
from bagana.formats.musicxml.elements import (
    accidental,
    direction,
    note_type,
    pitch_element,
    text_element,
)
from bagana.formats.musicxml.harmony import harmony
from bagana.formats.musicxml.lyrics import lyric
from bagana.formats.musicxml.mark_writer import MarkWriter
from bagana.formats.musicxml.parts import part_list
from bagana.formats.musicxml.time import time_element
from bagana.formats.notation.markings import Markings
from bagana.formats.notation.measures import Head, Measure, barring_of
from bagana.formats.notation.note_values import NoteValue
from bagana.formats.notation.printed_pitches import PrintedPitches
from bagana.formats.notation.sheet import FULL_LINE, Passage, line_starts, over_lines, sheet_of
from bagana.formats.notation.voice_staves import VoiceStaff, voice_staves

# A line can break only between measures.
_UNSEEN_BAR_LINE = (
    '<barline location="right"><bar-style>none</bar-style></barline></measure>'
    '<measure number="" implicit="yes"><print new-system="yes"/>'
)
# With more verses than this, each two voices of an engraved score share the words between them.
_VERSES_UNDER_EACH = 1
_CLEFS = {
    "treble": "<sign>G</sign><line>2</line>",
    "treble-8": "<sign>G</sign><line>2</line><clef-octave-change>-1</clef-octave-change>",
    "alto": "<sign>C</sign><line>3</line>",
    "bass": "<sign>F</sign><line>4</line>",
}
_JUMPS = {
    "Segno": 'segno="segno"',
    "Coda": 'coda="coda"',
    "Fine": 'fine="yes"',
    "To": 'tocoda="coda"',
    "D.C.": 'dacapo="yes"',
    "D.S.": 'dalsegno="segno"',
}


@lru_cache(maxsize=4096)
def _note(
    pitch: Pitch | None,
    has_accidental: bool,
    value: NoteValue,
    tied_back: bool,
    tied_on: bool,
    marks: str,
) -> str:
    """What stands inside a `<note>`, up to its lyric. `marks` go in its notations."""
    ties = [tie for tie, is_tied in (("stop", tied_back), ("start", tied_on)) if is_tied]
    parts = [pitch_element(pitch) if pitch else "<rest/>", f"<duration>{value.ticks}</duration>"]
    parts += [*(f'<tie type="{tie}"/>' for tie in ties), note_type(value.plain, value.dots)]
    if pitch and has_accidental and not tied_back:
        parts.append(accidental(pitch))
    if value.ratio:
        parts.append(
            f"<time-modification><actual-notes>{value.ratio[0]}</actual-notes>"
            f"<normal-notes>{value.ratio[1]}</normal-notes></time-modification>"
        )
    parts += [f'<beam number="{n}">{word}</beam>' for n, word in enumerate(value.beams, 1)]
    notations = [f'<tied type="{tie}"/>' for tie in ties]
    notations += ['<tuplet type="start"/>'] if value.opens else []
    notations += ['<tuplet type="stop"/>'] if value.closes else []
    if notations or marks:
        parts += ["<notations>", *notations, marks, "</notations>"]
    return "".join(parts)


def _notes(
    measure: Measure, staff: PrintedPitches, writer: MarkWriter, breaks: Container[Head]
) -> Iterator[str]:
    marks, key = writer.marks, staff.key_at(measure.heads[0])
    for head, pitch, has_accidental, graces in staff.spell_with_graces(measure):
        if breaks and head in breaks:
            yield _UNSEEN_BAR_LINE
        if staff.later_keys and staff.key_at(head) != key:
            yield f"<attributes>{_key(key := staff.key_at(head))}</attributes>"
        if label := marks.label(head):
            yield direction(text_element("rehearsal", label))
        if head[:2] in marks.chords:
            yield harmony(marks.chords[head[:2]])
        before, notations, after = writer.around(head, graces, measure.metre)
        inside = _note(pitch, has_accidental, head.value, head.tied_back, head.tied_on, notations)
        for verse, line in enumerate(marks.lyrics if head.is_onset else (), 1):
            inside += lyric(line[head.note], verse)
        yield from (*before, f"<note>{inside}</note>", *after)


def _voice_notes(staff: VoiceStaff, lines: Sequence[Measure]) -> Iterator[str]:
    """An added voice's measure, given the lines of the melody's."""
    for number, line in enumerate(lines):
        yield from [_UNSEEN_BAR_LINE] if number else ()
        for head in staff.under(line):
            first, *others = head.pitches or [(None, False)]
            ties, fermata = (head.tied_back, head.tied_on), "<fermata/>" * head.has_fermata
            words = "".join(lyric(each, verse) for verse, each in enumerate(head.syllables, 1))
            yield f"<note>{_note(*first, head.value, *ties, fermata)}{words}</note>"
            plain = evolve(head.value, beams=(), opens=0, closes=False) if others else head.value
            yield from (f"<note><chord/>{_note(*each, plain, *ties, '')}</note>" for each in others)


def _key(key: Key | None) -> str:
    fifths, mode = (key.fifths, key.mode) if key else (0, "none")
    return f"<key><fifths>{fifths}</fifths><mode>{mode}</mode></key>"


def _transpose(interval: Transposition) -> str:
    octaves = int(interval.semitones / 12)
    change = f"<octave-change>{octaves}</octave-change>" if octaves else ""
    return (
        f"<transpose><diatonic>{interval.steps - 7 * octaves}</diatonic>"
        f"<chromatic>{interval.semitones - 12 * octaves}</chromatic>{change}</transpose>"
    )


def _attributes(clef: str, moved: Transposition | None, divisions: int, signatures: str) -> str:
    return (
        f"<attributes><divisions>{divisions}</divisions>{signatures}"
        f"<clef>{_CLEFS[clef]}</clef>{_transpose(moved) if moved else ''}</attributes>"
    )


def _ending(passage: Passage, kind: str) -> str:
    numbers = ", ".join(map(str, passage.passes))
    shown = f"{numbers}." if kind == "start" else ""
    return numbers and f'<ending number="{numbers}" type="{kind}">{shown}</ending>'


def _opening(passage: Passage, is_top: bool) -> Iterator[str]:
    if passage.opens:
        repeat = '<bar-style>heavy-light</bar-style><repeat direction="forward"/>'
        yield f'<barline location="left">{repeat}</barline>'
    if passage.passes:
        yield f'<barline location="left">{_ending(passage, "start")}</barline>'
    if passage.sign and is_top:
        yield direction(f"<{passage.sign.lower()}/>", sound=_JUMPS[passage.sign])


def _closing(passage: Passage, following: Passage | None, is_top: bool) -> Iterator[str]:
    if passage.times > 2 and not passage.passes and is_top:
        yield direction(f'<words halign="right">×{passage.times}</words>')
    if passage.instruction and is_top:
        words = f'<words halign="right">{passage.instruction}</words>'
        yield direction(words, sound=_JUMPS[passage.instruction.split()[0]])
    if passage.times:
        times = f' times="{passage.times}"' if passage.times > 2 else ""
        signs = f'{_ending(passage, "stop")}<repeat direction="backward"{times}/>'
    elif following and following.passes:
        return
    else:
        signs = _ending(passage, "discontinue")
    style = "light-light" if following and not passage.times else "light-heavy"
    yield f'<barline location="right"><bar-style>{style}</bar-style>{signs}</barline>'


def _measure_tag(measure: Measure, count: int) -> str:
    if measure.start:
        return f'<measure number="{f"X{count}" if count else 0}" implicit="yes">'
    return f'<measure number="{measure.number}">'


def _pages(
    tune: Tune, staff: PrintedPitches, room: float, heads_to_a_page: float, by_lines: bool = False
) -> Iterator[list[list[str]]]:
    """The XML of each page's measures, for the melody and for each added voice.

    Pages break at a new line outside any tie or ending, and if possible any slur or hairpin.
    `by_lines`, they also break at each new line that would look the same on a page of its own.
    """
    barring = barring_of(tune)
    passages, marks = sheet_of(tune.form, barring).passages, Markings.of(tune, barring)
    new_lines, voices = line_starts(passages, marks, room), voice_staves(tune, barring, marks)
    if heads_to_a_page < math.inf and len(marks.lyrics) > _VERSES_UNDER_EACH:
        voices = [v if n % 2 else evolve(v, lyrics={}, verses=0) for n, v in enumerate(voices)]
    clefs = [staff.clef, *(each.voice.clef for each in voices)]
    page: list[list[str]] = [[] for _ in clefs]
    writer, keys = MarkWriter(marks, tune.tempo), list[Key | None]()
    metre, count, heads = None, 0, 0
    for passage, following in zip(passages, [*passages[1:], None], strict=True):
        for i, measure in enumerate(passage.measures):
            may_break = not (passage.passes or measure.heads[0].tied_back)
            is_full = heads >= heads_to_a_page * (2 if writer.is_within_span else 1)
            if by_lines and count in new_lines and not (voices or writer.is_within_span):
                is_steady = (measure.metre, [staff.key_at(measure.heads[0])]) == (metre, keys)
                is_full |= is_steady and marks.may_open_page(measure)
            if is_full and count in new_lines and may_break:
                yield page
                page, heads = [[] for _ in clefs], 0
            # A file has each bar whole, and leaves it to its reader to break a very long one.
            lines = [measure] if heads_to_a_page == math.inf else over_lines(measure, marks, room)
            breaks = {line.heads[0] for line in lines[1:]}
            notes = [
                _notes(measure, staff, writer, breaks),
                *(_voice_notes(v, lines) for v in voices),
            ]
            new_keys = [staff.key_at(measure.heads[0]), *(each.key_of(measure) for each in voices)]
            for n, part in enumerate(page):
                part.append(_measure_tag(measure, count))
                if not heads:
                    time = time_element(measure.metre, is_shown=measure.metre != metre)
                    moved, signatures = None if n else tune.transposition, _key(new_keys[n]) + time
                    part.append(_attributes(clefs[n], moved, barring.divisions, signatures))
                else:
                    part += ['<print new-system="yes"/>'] if count in new_lines else []
                    changes = _key(new_keys[n]) if new_keys[n] != keys[n] else ""
                    changes += time_element(measure.metre) if measure.metre != metre else ""
                    part += [f"<attributes>{changes}</attributes>"] if changes else []
                part += _opening(passage, is_top=not n) if i == 0 else ()
                part += notes[n]
                part += (
                    _closing(passage, following, not n) if i == len(passage.measures) - 1 else ()
                )
                part.append("</measure>")
            metre, count = measure.metre, count + 1
            heads += len(measure.heads) * len(page)
            keys = [staff.key_at(measure.heads[-1]), *new_keys[1:]]
    yield page


def _document(tune: Tune, head: Iterable[str], parts: Iterable[Iterable[str]]) -> str:
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<score-partwise version="4.0">', *head]
    lines.append(part_list(tune))
    for number, measures in enumerate(parts, 1):
        lines += [f'<part id="P{number}">', *measures, "</part>"]
    return "\n".join([*lines, "</score-partwise>"]) + "\n"


def musicxml_text(tune: Tune) -> str:
    """The score. Its remarks and its record go in its identification."""
    parts = next(_pages(tune, PrintedPitches.of(tune), FULL_LINE, math.inf))
    return _document(tune, heading(tune), parts)


def musicxml_pages(
    tune: Tune, room: float, heads_to_a_page: int, by_lines: bool = False
) -> list[str]:
    """The music to engrave, a document for each page, with about `room` short notes to a line."""
    # Verovio draws a change of key at the start of its bar, so the accidentals must follow that.
    staff = PrintedPitches.of(tune).with_keys_at_bar_lines(barring_of(tune))
    pages = _pages(tune, staff, room, heads_to_a_page, by_lines)
    return [_document(tune, (), page) for page in pages]
