"""Puts on a staff what a MusicXML score says beside the notes of its line."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element

from bagana.core.music.chord import Chord
from bagana.core.music.pitch import MODES
from bagana.core.tunes.annotations import Transposition
from bagana.core.tunes.marks import AlternativeChord, Direction, KeyChange, TempoChange
from bagana.formats.musicxml.harmony import chord_of, chord_text
from bagana.formats.musicxml.lyrics import verses_of
from bagana.formats.musicxml.mark_reader import MarkReader, nearest, tempo_in
from bagana.formats.musicxml.notes import ScorePart, TimedEvent, transposition_of
from bagana.formats.staff import Mark, Sign, Staff
from bagana.formats.staff.key_spelling import key_of_signature
from bagana.formats.staff.left_out import LAST_GRACES, LOOSE_SLURS, counted, unread_chords
from bagana.formats.staff.parsing import number_in
from bagana.formats.staff.transposing import chord_moved

_MODES = (*MODES, "ionian", "aeolian")
_ODD_KEYS = "{} unusual key signature{}, whose accidentals are written on the notes"


def _signs(part: ScorePart, starts: Sequence[int], *tags: str) -> Iterator[tuple[int, Element]]:
    """A part's elements of these kinds, each with its time in the tune."""
    for start, measure in zip(starts, part.measures, strict=False):
        for time, sign in measure.signs:
            if sign.tag in tags:
                yield start + max(0, time + part.length(sign.findtext("offset"))), sign


def _signature(key: Element) -> tuple[int, str] | None:
    """The sharps or flats and the mode, if it is one of the usual signatures."""
    fifths, mode = number_in(key.findtext("fifths")), key.findtext("mode", "").strip().lower()
    return None if fifths is None or abs(fifths) > 7 else (int(fifths), mode)


def _add_keys(staff: Staff, reader: MarkReader, part: ScorePart, starts: Sequence[int]) -> None:
    """Programs write the mode `major` for any signature, so only another mode is really stated."""
    opening = None if part.key is None else _signature(part.key)
    reader.unheld[_ODD_KEYS] += part.key is not None and opening is None
    fifths, mode = opening or (0, "none")
    if fifths or mode != "none":
        staff.fifths, staff.is_mode_stated = fifths, mode != "major"
        staff.key = key_of_signature(fifths, mode) if mode in _MODES else None
    key = staff.key or key_of_signature(fifths, "major")
    for measure, time, setting in part.changes:
        if setting.tag == "transpose":
            is_other = transposition_of(setting) != part.transposition
            reader.unheld["{} change{} to an instrument in another key"] += is_other
        elif (signature := _signature(setting)) is None:
            reader.unheld[_ODD_KEYS] += 1
        else:
            fifths, mode = signature
            new = key_of_signature(fifths, mode if mode in _MODES else "major")
            if new.fifths != key.fifths or (mode in _MODES and new != key):
                reader.marks.append((starts[measure] + time, KeyChange(key := new)))


def _add_chords(
    staff: Staff, reader: MarkReader, parts: Sequence[ScorePart], starts: Sequence[int]
) -> None:
    """The chords of the first part that has some, at the written pitch of the first of all."""
    chorded = next((part for part in parts if any(_signs(part, starts, "harmony"))), parts[0])
    own, other = parts[0].transposition, chorded.transposition
    interval = Transposition(other.steps - own.steps, other.semitones - own.semitones)
    chords: dict[int, Chord | None] = {}
    unread = []
    for time, sign in _signs(chorded, starts, "harmony"):
        for frame in sign.iter("frame"):
            reader.leave_out(frame)
        is_silence = sign.findtext("kind", "").strip() == "none" and sign.find("function") is None
        chord = None if is_silence else chord_of(sign)
        chord = chord and chord_moved(chord, interval)
        if not chord and not is_silence:
            unread.append(chord_text(sign))
            reader.marks.append((time, Direction(unread[-1])))
        elif chord and (sign.get("type") == "alternate" or chords.get(time, chord) != chord):
            reader.marks.append((time, AlternativeChord(chord)))
        else:
            chords.setdefault(time, chord)
    staff.chords = list(chords.items())
    staff.left_out += unread_chords(unread)


def _tempos(
    parts: Sequence[ScorePart], starts: Sequence[int], heads: Sequence[int]
) -> dict[int, TempoChange]:
    """The tempos of the whole score in order of time, whichever part they stand in."""
    tempos: dict[int, TempoChange] = {}
    for part in parts:
        for time, sign in _signs(part, starts, "direction", "sound"):
            if new := tempo_in(sign):
                old = tempos.get(at := nearest(heads, time), TempoChange(None))
                has_words = not new.text or new.text in old.text
                text = old.text if has_words else f"{old.text} {new.text}".strip()
                tempos[at] = TempoChange(old.tempo or new.tempo, text)
    return dict(sorted(tempos.items()))


def annotate(
    staff: Staff,
    events: Sequence[tuple[int, TimedEvent]],
    starts: Sequence[int],
    parts: Sequence[ScorePart],
    staff_number: str,
) -> None:
    """Add the words, chords, keys, tempos and marks of a line in the first of these parts.

    `starts` are the times of its measures and of its end. A direction goes to the nearest note or
    rest, since one inside a note would cut that in two.
    """
    form = {item.sign for item in staff.items if isinstance(item, Mark)}
    part, reader = parts[0], MarkReader(has_return=bool(form & {Sign.DA_CAPO, Sign.DAL_SEGNO}))
    heads = sorted({*starts, *(t for time, e in events for t in (time, time + e.ticks))})
    sung = ((time, lyrics) for time, event in events if event.tone and (lyrics := event.lyrics))
    staff.verses, reader.marks = verses_of(sung)
    staff.transposition = part.transposition if any(part.transposition) else None
    _add_keys(staff, reader, part, starts)
    _add_chords(staff, reader, parts, starts)
    tempos = _tempos(parts, starts, heads)
    # A tempo over the first full bar holds for a pickup too.
    full_bar = max(stop - start for start, stop in pairwise(starts[:3]))
    opening_ends = next(time for time, event in events if event.tone) + full_bar
    for time, tempo in tempos.items():
        if tempo.tempo and not staff.tempo and time < opening_ends:
            staff.tempo, tempo = tempo.tempo, TempoChange(None, tempo.text)
        reader.marks += [(time, tempo)] if tempo.tempo or tempo.text else []
    for time, event in events:
        reader.add_event(time, event)
    for time, sign in _signs(part, starts, "direction", "figured-bass"):
        if sign.tag == "figured-bass":
            reader.leave_out(sign)
        elif sign.findtext("staff", staff_number).strip() == staff_number:
            reader.add_direction(nearest(heads, time), sign)
    reader.unheld[LOOSE_SLURS] = reader.slurs.loose
    voices = {event.notes[0].findtext("voice", "1") for _, event in events[-1:]}
    reader.unheld[LAST_GRACES] += sum(len(part.graces.get(v, ())) for v in voices)
    staff.note_marks, staff.slurs = reader.marks, reader.slurs.pairs
    staff.left_out += counted(reader.unheld)
