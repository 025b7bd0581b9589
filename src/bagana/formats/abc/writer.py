"""Tunes as ABC 2.1.

Players of ABC follow neither D.C. nor repeat counts, but they all follow the order of parts, so a
`P:` field gives whatever plain repeat signs cannot.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, groupby, islice, pairwise
from string import ascii_uppercase

from attrs import evolve, frozen

from bagana.core.form.analysis import parts_of
from bagana.core.form.form import Form
from bagana.core.music.pitch import Key, Pitch
from bagana.core.tunes.marks import MarkSign, Slur, TempoChange
from bagana.core.tunes.tune import Tune
from bagana.formats.abc import annotations as abc_annotations
from bagana.formats.abc.chords import chord_definitions
from bagana.formats.abc.credits import credit_lines, remark_line
from bagana.formats.abc.fields import escaped, metre_text
from bagana.formats.abc.keys import key_text
from bagana.formats.abc.notes import grace_unit
from bagana.formats.notation.markings import Markings
from bagana.formats.notation.measures import Barring, Head, Measure, barring_of, played_measures
from bagana.formats.notation.note_values import NoteValue
from bagana.formats.notation.printed_pitches import PrintedGrace, PrintedPitches
from bagana.formats.notation.sheet import Passage, has_usual_signs, line_starts, with_repeat_signs
from bagana.formats.record.line import record_line

_ACCIDENTALS = {-2: "__", -1: "_", 0: "=", 1: "^", 2: "^^"}


@frozen
class _Context:
    """What all of a tune's measures share. `unit` is 8 or 16, as in `L:1/8`.

    `new_keys` has the heads where another signature starts, and `silence_ends` those where the
    chords start again.
    """

    staff: PrintedPitches
    marks: Markings
    metre_changes: set[Measure]
    new_keys: dict[Head, Key]
    silence_ends: set[Head]
    unit: int


def _lettered(units: Sequence[Sequence[Passage]], tune: Tune) -> dict[int, str]:
    """The units that begin a part of the tune, where its name will do for a `P:` field."""
    firsts = {unit[0].measures[0].heads[0].note: i for i, unit in enumerate(units)}
    letters: dict[int, str] = {}
    for part in parts_of(tune.form, tune.rhythm, tune.notes):
        is_free = part.letter in set(ascii_uppercase).difference(letters.values())
        if is_free and part.notes.start in firsts:
            letters[firsts[part.notes.start]] = part.letter
    return letters


def _parts(tune: Tune, barring: Barring) -> tuple[dict[str, list[Passage]], str]:
    """The music by `P:` letter, and the played order, if plain repeat signs do not give that.

    The letters are the tune's own. A jump into the middle of a part needs another, from Z back.
    """
    pattern = tune.form.pattern
    cut_short = {visit.section for visit in pattern.route if not visit.repeats}
    units: list[list[Passage]] = []
    firsts, whole = [], []
    for i, (section, blocks) in enumerate(zip(pattern.sections, barring.sections, strict=True)):
        has_signs = section.times <= 2 or bool(section.endings)
        whole.append(has_usual_signs(section) and has_signs and i not in cut_short)
        firsts.append(len(units))
        units += (
            [with_repeat_signs(section, blocks)]
            if whole[i]
            else [[Passage(measures)] for measures in blocks]
        )
    order = [
        firsts[i] + block
        for visit in pattern.route
        for i in [visit.section]
        for block in ([0] if whole[i] else pattern.sections[i].played_blocks(visit.repeats))
    ]
    jumps = [(a, b) for a, b in pairwise([-1, *order, len(units)]) if b != a + 1]
    letters = _lettered(units, tune) if jumps else {}
    starts = sorted(
        {0, *letters, *(start for a, b in jumps for start in (a + 1, b))} - {len(units)}
    )
    if not jumps or len(starts) > len(ascii_uppercase):
        return {"": [passage for unit in order for passage in units[unit]]}, ""
    spare = (letter for letter in reversed(ascii_uppercase) if letter not in letters.values())
    names = {start: letters.get(start) or next(spare) for start in starts}
    parts = {
        names[a]: [passage for unit in units[a:b] for passage in unit]
        for a, b in pairwise([*starts, len(units)])
    }
    return parts, _order_text(names[unit] for unit in order if unit in names)


def _order_text(order: Iterable[str]) -> str:
    runs = ((name, len(list(run))) for name, run in groupby(order))
    return "".join(name * count if count < 3 else f"{name}{count}" for name, count in runs)


def _odd_ratio(ratio: tuple[int, int]) -> tuple[int, int]:
    """A tuplet's ratio without its factors of two, which ABC puts in the note's own length."""
    odd = ratio[0] // (ratio[0] & -ratio[0])
    return odd, 1 << (odd.bit_length() - 1)


def _name(pitch: Pitch, accidental: bool) -> str:
    name = pitch.letter.lower() if pitch.octave > 4 else pitch.letter
    name += "'" * (pitch.octave - 5) + "," * (4 - pitch.octave)
    return _ACCIDENTALS[pitch.alter] + name if accidental else name


def _length(units: Fraction) -> str:
    over, under = units.as_integer_ratio()
    return (str(over) if over > 1 else "") + {1: "", 2: "/"}.get(under, f"/{under}")


@lru_cache(maxsize=4096)
def _note(pitch: Pitch | None, accidental: bool, value: NoteValue, unit: int) -> str:
    length = value.written
    if value.ratio:
        length *= Fraction(*_odd_ratio(value.ratio)) / Fraction(*value.ratio)
    return (_name(pitch, accidental) if pitch else "z") + _length(length * unit / 4)


def _tuplet(value: NoteValue) -> str:
    notes, time = _odd_ratio(value.ratio) if value.ratio and value.opens else (1, 1)
    if notes == 1:
        return ""
    return "(3" if notes == value.opens == 3 else f"({notes}:{time}:{value.opens}"


def _graces(graces: Sequence[PrintedGrace]) -> str:
    unit = grace_unit(len(graces))
    notes = (_name(g.pitch, g.has_accidental) + _length(g.length / unit) for g in graces)
    return "{" + "/" * graces[0].is_slashed + "".join(notes) + "}"


def _fields(measure: Measure, head: Head, signs: Sequence[MarkSign], context: _Context) -> str:
    """The inline fields before a head. A key that starts a measure has a line of its own."""
    key = context.new_keys.get(head) if context.new_keys and head is not measure.heads[0] else None
    tempos = (sign for sign in signs if isinstance(sign, TempoChange))
    return (f"[K:{key_text(key)}]" if key else "") + "".join(
        f"[Q:{abc_annotations.tempo_text(tempo, measure.metre)}]" for tempo in tempos
    )


def _measure_text(measure: Measure, context: _Context) -> str:
    words = [f"[M:{metre_text(measure.metre)}] "] if measure in context.metre_changes else []
    marks = context.marks
    for head, pitch, accidental, graces in context.staff.spell_with_graces(measure):
        value, signs = head.value, marks.signs.get(head[:2], ())
        before = _tuplet(value)
        if signs or context.new_keys:
            before = _fields(measure, head, signs, context) + before
        if signs or head[:2] in marks.chords or marks.label(head):
            ends_silence = head in context.silence_ends
            before += abc_annotations.quoted_text(head, marks, signs, ends_silence)
        if signs:
            before += "(" * sum(isinstance(sign, Slur) for sign in signs)
            before += (_graces(graces) if graces else "") + abc_annotations.decorations(signs)
        slurs = marks.slur_ends.get(head.note, ()) if pitch else ()
        after = "-" if head.tied_on else ")" * len(slurs)
        space = "" if value.beams and value.beams[0] != "end" else " "
        words += [before, _note(pitch, accidental, value, context.unit), after, space]
    return "".join(words) + "|"


def _closing(passage: Passage, following: Passage | None, is_last: bool) -> str:
    if passage.times:
        return ":|"
    if following and following.passes:
        return "|"
    return "|]" if is_last and following is None else "||"


def _metre_changes(form: Form, barring: Barring, printed: Sequence[Measure]) -> set[Measure]:
    """The measures that are reached from another metre, on the page or by a repeat or a jump."""
    played = [printed[0], *played_measures(form, barring)]
    steps = chain(pairwise(printed), pairwise(played))
    return {measure for before, measure in steps if before.metre != measure.metre}


def _new_keys(staff: PrintedPitches, heads: Sequence[Head]) -> dict[Head, Key]:
    keys = pairwise([staff.key, *map(staff.key_at, heads)])
    changes = zip(heads, keys, strict=True)
    return {head: key for head, (before, key) in changes if key and str(key) != str(before)}


def _heads(measures: Iterable[Measure]) -> list[Head]:
    return [head for measure in measures for head in measure.heads]


def _music(passages: Sequence[Passage], context: _Context, last: bool) -> Iterator[str]:
    """Lines of music, each with its fingers and words. A new key starts a new line."""
    measures = [measure for passage in passages for measure in passage.measures]
    texts: list[str] = []
    for passage, following in zip(passages, [*passages[1:], None], strict=True):
        first = len(texts)
        texts += (_measure_text(measure, context) for measure in passage.measures)
        ending = f"[{','.join(map(str, passage.passes))} " if passage.passes else ""
        texts[first] = ("|: " if passage.opens else "") + ending + texts[first]
        texts[-1] = texts[-1][:-1] + _closing(passage, following, last)
    keys = {i: context.new_keys.get(m.heads[0]) for i, m in enumerate(measures) if context.new_keys}
    starts = {0, *line_starts(passages, context.marks), *(i for i in keys if keys[i])}
    verses = [abc_annotations.lyric_tokens(_heads(measures), v) for v in context.marks.lyrics]
    for start, stop in pairwise([*sorted(starts), len(measures)]):
        if key := keys.get(start):
            yield f"K:{key_text(key)}"
        yield " ".join(texts[start:stop]).replace(":| |:", "::").replace("|| |:", "|:")
        if verses and (notes := sum(not head.is_rest for head in _heads(measures[start:stop]))):
            yield from ("w:" + " ".join(islice(verse, notes)) for verse in verses)


def _opening_key(tune: Tune, staff: PrintedPitches) -> str:
    text = (key_text(staff.key) if staff.key else "C") + " clef=bass" * staff.is_bass
    return f"{text} transpose={tune.transposition.semitones}" if tune.transposition else text


def _tempo_words(tune: Tune) -> tuple[str, Tune]:
    """The words for the opening tempo, which go in the header, and the tune without them."""
    start = 0, -tune.rhythm[0].rest_before
    for mark in tune.marks:
        if (
            isinstance(mark.sign, TempoChange)
            and not mark.sign.tempo
            and (mark.note, mark.delay) == start
        ):
            return mark.sign.text, evolve(tune, marks=tuple(m for m in tune.marks if m is not mark))
    return "", tune


def _context(tune: Tune, barring: Barring, measures: Sequence[Measure]) -> _Context:
    staff, marks = PrintedPitches.of(tune), Markings.of(tune, barring)
    silence_ends: set[Head] = set()
    if None in marks.chords.values():
        played = _heads(played_measures(tune.form, barring))
        silence_ends = abc_annotations.silence_ends(played, _heads(measures), marks)
    return _Context(
        staff,
        marks,
        _metre_changes(tune.form, barring, measures),
        _new_keys(staff, _heads(measures)) if staff.later_keys else {},
        silence_ends,
        unit=16 if measures[0].metre.bar < 3 else 8,
    )


def _tune_lines(tune: Tune, number: int) -> Iterator[str]:
    words, tune = _tempo_words(tune)
    barring = barring_of(tune)
    parts, order = _parts(tune, barring)
    measures = [
        measure for part in parts.values() for passage in part for measure in passage.measures
    ]
    context, metre = _context(tune, barring, measures), measures[0].metre
    yield from (f"X:{number}", f"T:{escaped(tune.title)}", *credit_lines(tune.credits))
    yield from map(remark_line, tune.remarks)
    yield from (f"%{record_line(tune)}", f"M:{metre_text(metre)}", f"L:1/{context.unit}")
    if tempo := abc_annotations.tempo_text(TempoChange(tune.tempo, words), metre):
        yield f"Q:{tempo}"
    if order:
        yield f"P:{order}"
    yield f"K:{_opening_key(tune, context.staff)}"
    yield from chord_definitions(change.chord for change in tune.chords if change.chord)
    for place, (name, part) in enumerate(parts.items(), 1):
        if order:
            yield f"P:{name}"
        yield from _music(part, context, last=place == len(parts))
    yield from (f"W:{escaped(line)}" for line in tune.further_verses)


def abc_text(tunes: Iterable[Tune]) -> str:
    """A tunebook. It asks for measure numbers at the start of each line."""
    texts = ("\n".join(_tune_lines(tune, number)) for number, tune in enumerate(tunes, 1))
    return "%abc-2.1\n%%abc-charset utf-8\n%%measurenb 0\n\n" + "\n\n".join(texts) + "\n"
