"""Tunes as ABC 2.1.

Players of ABC follow neither D.C. nor repeat counts, but they all follow the order of parts, so a
`P:` field gives whatever plain repeat signs cannot.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby, islice, pairwise
from string import ascii_uppercase

from attrs import evolve, frozen

from bagana.core.form.analysis import parts_of
from bagana.core.form.form import Form
from bagana.core.music.pitch import Key
from bagana.core.tunes.annotations import Transposition
from bagana.core.tunes.arrangement import AddedVoice
from bagana.core.tunes.marks import MarkSign, Slur, TempoChange
from bagana.core.tunes.tune import Tune
from bagana.formats.abc import annotations as abc_annotations
from bagana.formats.abc.chords import chord_definitions
from bagana.formats.abc.credits import credit_lines, remark_line
from bagana.formats.abc.fields import escaped, metre_text
from bagana.formats.abc.keys import key_text
from bagana.formats.abc.note_text import gap_after, graces_text, note_text, tuplet_text
from bagana.formats.audio.performance import sound_of
from bagana.formats.audio.timbres import TIMBRES
from bagana.formats.notation.markings import Markings
from bagana.formats.notation.measures import Barring, Head, Measure, barring_of, played_measures
from bagana.formats.notation.printed_pitches import PrintedPitches
from bagana.formats.notation.sheet import Passage, has_usual_signs, line_starts, with_repeat_signs
from bagana.formats.notation.voice_staves import VoiceStaff, voice_staves
from bagana.formats.record.line import record_line


@frozen
class _Context:
    """What all of a tune's measures share. `unit` is 8 or 16, as in `L:1/8`.

    `new_keys` has the heads where another signature starts, and `silence_ends` those where the
    chords start again. `voice_keys` has the measures where the added voices change key.
    """

    staff: PrintedPitches
    marks: Markings
    metre_changes: set[Measure]
    new_keys: dict[Head, Key]
    silence_ends: set[Head]
    voices: list[VoiceStaff]
    voice_keys: dict[Measure, Key]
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


def _fields(measure: Measure, head: Head, signs: Sequence[MarkSign], context: _Context) -> str:
    """The inline fields before a head. A key that starts a measure has a line of its own."""
    key = context.new_keys.get(head) if context.new_keys and head is not measure.heads[0] else None
    tempos = (sign for sign in signs if isinstance(sign, TempoChange))
    return (f"[K:{key_text(key)}]" if key else "") + "".join(
        f"[Q:{abc_annotations.tempo_text(tempo, measure.metre)}]" for tempo in tempos
    )


def _new_metre(measure: Measure, context: _Context) -> str:
    return f"[M:{metre_text(measure.metre)}] " if measure in context.metre_changes else ""


def _voice_measure(staff: VoiceStaff, context: _Context, measure: Measure) -> str:
    words = [_new_metre(measure, context)]
    for head in staff.under(measure):
        note = note_text(head.pitches, head.value, context.unit, staff.voice.clef)
        words += [tuplet_text(head.value), "H" * head.has_fermata, note, "-" * head.tied_on]
        words.append(gap_after(head.value))
    return "".join(words) + "|"


def _measure_text(context: _Context, measure: Measure) -> str:
    words, marks = [_new_metre(measure, context)], context.marks
    for head, pitch, accidental, graces in context.staff.spell_with_graces(measure):
        value, signs = head.value, marks.signs.get(head[:2], ())
        before = tuplet_text(value)
        if signs or context.new_keys:
            before = _fields(measure, head, signs, context) + before
        if signs or head[:2] in marks.chords or marks.label(head):
            ends_silence = head in context.silence_ends
            before += abc_annotations.quoted_text(head, marks, signs, ends_silence)
        if signs:
            before += "(" * sum(isinstance(sign, Slur) for sign in signs)
            before += (
                graces_text(graces, context.staff.clef) if graces else ""
            ) + abc_annotations.decorations(signs)
        slurs = marks.slur_ends.get(head.note, ()) if pitch else ()
        after = "-" if head.tied_on else ")" * len(slurs)
        note = note_text(
            ((pitch, accidental),) if pitch else (), value, context.unit, context.staff.clef
        )
        words += [before, note, after, gap_after(value)]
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


def _barred(
    passages: Sequence[Passage], text_of: Callable[[Measure], str], last: bool
) -> list[str]:
    """Each measure's text, with its repeat signs."""
    texts: list[str] = []
    for passage, following in zip(passages, [*passages[1:], None], strict=True):
        first = len(texts)
        texts += map(text_of, passage.measures)
        ending = f"[{','.join(map(str, passage.passes))} " if passage.passes else ""
        texts[first] = ("|: " if passage.opens else "") + ending + texts[first]
        texts[-1] = texts[-1][:-1] + _closing(passage, following, last)
    return texts


def _line(texts: Sequence[str]) -> str:
    return " ".join(texts).replace(":| |:", "::").replace("|| |:", "|:")


def _music(passages: Sequence[Passage], context: _Context, last: bool) -> Iterator[str]:
    """Lines of music, each with its fingers and words, and then with those of each added voice.

    A new key starts a new line.
    """
    measures = [measure for passage in passages for measure in passage.measures]
    texts = _barred(passages, partial(_measure_text, context), last)
    others = [_barred(passages, partial(_voice_measure, v, context), last) for v in context.voices]
    keys = {i: context.new_keys.get(m.heads[0]) for i, m in enumerate(measures) if context.new_keys}
    starts = {0, *line_starts(passages, context.marks), *(i for i in keys if keys[i])}
    starts |= {i for i, measure in enumerate(measures) if measure in context.voice_keys}
    verses = [abc_annotations.lyric_tokens(_heads(measures), v) for v in context.marks.lyrics]
    for start, stop in pairwise([*sorted(starts), len(measures)]):
        yield from ["V:1"] if context.voices else ()
        if key := keys.get(start):
            yield f"K:{key_text(key)}"
        yield _line(texts[start:stop])
        if verses and (notes := sum(not head.is_rest for head in _heads(measures[start:stop]))):
            yield from ("w:" + " ".join(islice(verse, notes)) for verse in verses)
        for number, (staff, own) in enumerate(zip(context.voices, others, strict=True), 2):
            yield f"V:{number}"
            if key := context.voice_keys.get(measures[start]):
                yield f"K:{key_text(key)}"
            yield _line(own[start:stop])
            heads = (
                (h for m in measures[start:stop] for h in staff.under(m)) if staff.verses else ()
            )
            for verse in zip(*(head.syllables for head in heads if head.pitches), strict=True):
                yield "w:" + " ".join(map(abc_annotations.syllable_text, verse))


def _clef(clef: str, moved: Transposition | None = None) -> str:
    text = "" if clef == "treble" else f" clef={clef}"
    return f"{text} transpose={moved.semitones}" if moved else text


def _program(sound: str) -> str:
    return f"%%MIDI program {TIMBRES[sound].program}"


def _key_and_voices(tune: Tune, staff: PrintedPitches) -> Iterator[str]:
    """The header's last line, with what declares the staves and their sounds."""
    key, sound = f"K:{key_text(staff.key) if staff.key else 'C'}", sound_of(tune)
    if not (arrangement := tune.arrangement):
        yield key + _clef(staff.clef, tune.transposition)
        yield from [_program(sound)] if tune.instrument else ()
        return
    melody = AddedVoice(arrangement.melody_name, staff.clef, ())
    voices = dict(enumerate((melody, *arrangement.voices), 1))
    # Every fermata then adds the same time, so the voices stay together.
    yield from (f"%%score [{' '.join(map(str, voices))}]", "%%MIDI fermatafixed", key)
    for number, voice in voices.items():
        name, moved = escaped(voice.name, '"'), tune.transposition if voice is melody else None
        yield f'V:{number} name="{name}"{_clef(voice.clef, moved) or " clef=treble"}'
        yield _program(voice.sound or sound)
        yield from ["%%MIDI chordattack 0"] if any(n.pitches[1:] for n in voice.notes) else ()
        yield from ["%%MIDI gchordoff"] if voice is melody and tune.chords else ()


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
    if None in marks.chords.values() and not tune.arrangement:
        played = _heads(played_measures(tune.form, barring))
        silence_ends = abc_annotations.silence_ends(played, _heads(measures), marks)
    voices = voice_staves(tune, barring, marks)
    keys = [staff.key, *(voice.key_of(measure) for voice in voices[:1] for measure in measures)]
    changes = zip(measures, pairwise(keys), strict=False)
    return _Context(
        staff,
        marks,
        _metre_changes(tune.form, barring, measures),
        _new_keys(staff, _heads(measures)) if staff.later_keys else {},
        silence_ends,
        voices,
        {measure: key for measure, (before, key) in changes if key and str(key) != str(before)},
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
    yield from _key_and_voices(tune, context.staff)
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
