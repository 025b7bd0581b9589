"""A tune as MusicXML 4.0."""

from collections.abc import Iterator
from functools import lru_cache
from html import escape

from bagana.core.music.pitch import Pitch
from bagana.core.music.tune import Tune
from bagana.formats.safe_text import one_line
from bagana.formats.writers.bars import Bar, Head, lay_out
from bagana.formats.writers.note_values import PLAIN, Value
from bagana.formats.writers.printed_pitches import PrintedPitches
from bagana.formats.writers.sheet import FULL_LINE, Passage, labels, line_starts, sheet_of

_TYPE_NAMES = ("128th", "64th", "32nd", "16th", "eighth", "quarter", "half", "whole", "breve")
_TYPES = dict(zip(PLAIN, _TYPE_NAMES, strict=True))
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_JUMPS = {
    "Segno": 'segno="segno"',
    "Coda": 'coda="coda"',
    "Fine": 'fine="yes"',
    "To": 'tocoda="coda"',
    "D.C.": 'dacapo="yes"',
    "D.S.": 'dalsegno="segno"',
}


def _text(tag: str, text: str) -> str:
    return f"<{tag}>{escape(one_line(text), quote=False)}</{tag}>"


def _direction(shown: str, sound: str = "") -> str:
    sound = sound and f"<sound {sound}/>"
    return (
        f'<direction placement="above"><direction-type>{shown}</direction-type>{sound}</direction>'
    )


@lru_cache(maxsize=4096)
def _note(pitch: Pitch | None, accidental: bool, value: Value, back: bool, on: bool) -> str:
    """What stands inside a `<note>`, up to its lyric."""
    ties = ["stop"] * back + ["start"] * on
    parts = ["<rest/>"]
    if pitch:
        alter = f"<alter>{pitch.alter}</alter>" if pitch.alter else ""
        parts = [
            f"<pitch><step>{pitch.letter}</step>{alter}<octave>{pitch.octave}</octave></pitch>"
        ]
    parts += [f"<duration>{value.ticks}</duration>", *(f'<tie type="{tie}"/>' for tie in ties)]
    parts += [f"<voice>1</voice><type>{_TYPES[value.plain]}</type>", "<dot/>" * value.dots]
    if pitch and accidental and not back:
        parts.append(f"<accidental>{_ACCIDENTALS[pitch.alter]}</accidental>")
    if value.ratio:
        parts.append(
            f"<time-modification><actual-notes>{value.ratio[0]}</actual-notes>"
            f"<normal-notes>{value.ratio[1]}</normal-notes></time-modification>"
        )
    parts += [f'<beam number="{n}">{word}</beam>' for n, word in enumerate(value.beams, 1)]
    notations = [f'<tied type="{tie}"/>' for tie in ties]
    notations += ['<tuplet type="start"/>'] * bool(value.opens)
    notations += ['<tuplet type="stop"/>'] * value.closes
    if notations:
        parts += ["<notations>", *notations, "</notations>"]
    return "".join(parts)


def _onset(head: Head) -> int | None:
    return None if head.tied_back else head.note


def _notes(bar: Bar, staff: PrintedPitches, names: dict[int, str]) -> Iterator[str]:
    for head, pitch, accidental in staff.spell(bar):
        note, lyric = _onset(head), ""
        if note in names:
            yield _direction(_text("rehearsal", names[note]))
        if note is not None and staff.symbols:
            lyric = f"<lyric>{_text('text', staff.symbols[note])}</lyric>"
        inside = _note(pitch, accidental, head.value, head.tied_back, head.tied_on)
        yield f"<note>{inside}{lyric}</note>"


def _time(bar: Bar) -> str:
    return f"<time><beats>{bar.metre.beats}</beats><beat-type>{bar.metre.unit}</beat-type></time>"


def _setting(tune: Tune, staff: PrintedPitches, bar: Bar, divisions: int) -> Iterator[str]:
    fifths, mode = (staff.key.fifths, staff.key.mode) if staff.key else (0, "none")
    sign, line = ("F", 4) if staff.is_bass else ("G", 2)
    yield (
        f"<attributes><divisions>{divisions}</divisions>"
        f"<key><fifths>{fifths}</fifths><mode>{mode}</mode></key>{_time(bar)}"
        f"<clef><sign>{sign}</sign><line>{line}</line></clef></attributes>"
    )
    if tune.tempo:
        mark = f"<beat-unit>quarter</beat-unit><per-minute>{tune.tempo:g}</per-minute>"
        yield _direction(f"<metronome>{mark}</metronome>", f'tempo="{tune.tempo:g}"')


def _ending(passage: Passage, kind: str) -> str:
    numbers = ", ".join(map(str, passage.passes))
    shown = f"{numbers}." if kind == "start" else ""
    return numbers and f'<ending number="{numbers}" type="{kind}">{shown}</ending>'


def _opening(passage: Passage) -> Iterator[str]:
    if passage.opens:
        repeat = '<bar-style>heavy-light</bar-style><repeat direction="forward"/>'
        yield f'<barline location="left">{repeat}</barline>'
    if passage.passes:
        yield f'<barline location="left">{_ending(passage, "start")}</barline>'
    if passage.sign:
        yield _direction(f"<{passage.sign.lower()}/>", _JUMPS[passage.sign])


def _closing(passage: Passage, following: Passage | None) -> Iterator[str]:
    if passage.times > 2 and not passage.passes:
        yield _direction(f'<words halign="right">×{passage.times}</words>')
    if passage.instruction:
        words = f'<words halign="right">{passage.instruction}</words>'
        yield _direction(words, _JUMPS[passage.instruction.split()[0]])
    if passage.times:
        times = f' times="{passage.times}"' if passage.times > 2 else ""
        signs = f'{_ending(passage, "stop")}<repeat direction="backward"{times}/>'
    elif following and following.passes:
        return
    else:
        signs = _ending(passage, "discontinue")
    style = "light-light" if following and not passage.times else "light-heavy"
    yield f'<barline location="right"><bar-style>{style}</bar-style>{signs}</barline>'


def _measures(tune: Tune, room: float) -> Iterator[str]:
    layout, staff, names = (
        lay_out(tune.form, tune.rhythm),
        PrintedPitches.of(tune),
        labels(tune.form),
    )
    passages = sheet_of(tune.form, layout).passages
    new_lines = line_starts(passages, room)
    previous: Bar | None = None
    count = number = 0
    for passage, following in zip(passages, [*passages[1:], None], strict=True):
        for i, bar in enumerate(passage.bars):
            if bar.start:
                yield f'<measure number="{f"X{count}" if count else 0}" implicit="yes">'
            else:
                number += 1
                yield f'<measure number="{number}">'
            if count in new_lines:
                yield '<print new-system="yes"/>'
            if previous is None:
                yield from _setting(tune, staff, bar, layout.divisions)
            elif bar.metre != previous.metre:
                yield f"<attributes>{_time(bar)}</attributes>"
            if i == 0:
                yield from _opening(passage)
            yield from _notes(bar, staff, names)
            if i == len(passage.bars) - 1:
                yield from _closing(passage, following)
            yield "</measure>"
            previous, count = bar, count + 1


def musicxml_text(tune: Tune, room: float = FULL_LINE) -> str:
    """The score, with about `room` short notes to a line. Remarks go in its identification."""
    remarks = (_text("encoding-description", remark) for remark in tune.remarks)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<score-partwise version="4.0">',
        f"<work>{_text('work-title', tune.title)}</work>",
        "<identification><encoding><software>bagana</software>",
        *remarks,
        "</encoding></identification>",
        '<part-list><score-part id="P1"><part-name print-object="no"/></score-part></part-list>',
        '<part id="P1">',
        *_measures(tune, room),
        "</part>",
        "</score-partwise>",
    ]
    return "\n".join(lines) + "\n"
