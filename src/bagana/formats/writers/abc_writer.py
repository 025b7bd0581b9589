"""Tunes as ABC 2.1.

Players of ABC follow neither D.C. nor repeat counts, but they all follow the order of parts, so a
`P:` field gives whatever plain repeat signs cannot.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, groupby, pairwise
from string import ascii_uppercase

from attrs import frozen

from bagana.core.music.form import Form
from bagana.core.music.pitch import Pitch
from bagana.core.music.tune import Tune
from bagana.formats.safe_text import one_line
from bagana.formats.writers.bars import Bar, Layout, lay_out, played_bars
from bagana.formats.writers.note_values import Value
from bagana.formats.writers.printed_pitches import PrintedPitches
from bagana.formats.writers.sheet import Passage, has_usual_signs, labels, line_starts, signed

_ACCIDENTALS = {-2: "__", -1: "_", 0: "=", 1: "^", 2: "^^"}
_MODES = {"major": "", "minor": "m"}


@frozen
class _Setting:
    """What all of a tune's bars share. `unit` is 8 or 16, as in `L:1/8`."""

    staff: PrintedPitches
    labels: dict[int, str]
    metre_changes: set[Bar]
    unit: int


def _escaped(text: str, special: str = r"[\\%]|&(?=#?\w+;)") -> str:
    return re.sub(special, lambda match: f"\\u{ord(match[0]):04x}", one_line(text))


def _syllable(symbol: str) -> str:
    return _escaped(symbol, r"[-\\%&_*~|\s]") or "*"


def _parts(form: Form, layout: Layout) -> tuple[list[list[Passage]], list[int]]:
    """The music in as few parts as give the played order, and that order."""
    pattern = form.pattern
    cut_short = {visit.section for visit in pattern.route if not visit.repeats}
    units: list[list[Passage]] = []
    firsts, whole = [], []
    for i, (section, blocks) in enumerate(zip(pattern.sections, layout.sections, strict=True)):
        has_signs = section.times <= 2 or bool(section.endings)
        whole.append(has_usual_signs(section) and has_signs and i not in cut_short)
        firsts.append(len(units))
        units += [signed(section, blocks)] if whole[i] else [[Passage(bars)] for bars in blocks]
    order = [
        firsts[i] + block
        for visit in pattern.route
        for i in [visit.section]
        for block in ([0] if whole[i] else pattern.sections[i].played_blocks(visit.repeats))
    ]
    jumps = [(a, b) for a, b in pairwise([-1, *order, len(units)]) if b != a + 1]
    starts = sorted({0, *(start for a, b in jumps for start in (a + 1, b))} - {len(units)})
    if len(starts) > len(ascii_uppercase):
        return [[passage for unit in order for passage in units[unit]]], [0]
    spans = pairwise([*starts, len(units)])
    parts = [[passage for unit in units[a:b] for passage in unit] for a, b in spans]
    return parts, [starts.index(unit) for unit in order if unit in starts]


def _order_text(order: Sequence[int]) -> str:
    runs = ((ascii_uppercase[part], len(list(run))) for part, run in groupby(order))
    return "".join(name * count if count < 3 else f"{name}{count}" for name, count in runs)


def _ratio(ratio: tuple[int, int]) -> tuple[int, int]:
    """The tuplet that leaves only halvings to a note's own length, as ABC wants."""
    odd = ratio[0] // (ratio[0] & -ratio[0])
    return odd, 1 << (odd.bit_length() - 1)


@lru_cache(maxsize=4096)
def _note(pitch: Pitch | None, accidental: bool, value: Value, unit: int) -> str:
    name = "z"
    if pitch:
        name = pitch.letter.lower() if pitch.octave > 4 else pitch.letter
        name += "'" * (pitch.octave - 5) + "," * (4 - pitch.octave)
        name = _ACCIDENTALS[pitch.alter] * accidental + name
    length = value.written
    if value.ratio:
        length *= Fraction(*_ratio(value.ratio)) / Fraction(*value.ratio)
    over, under = (length * unit / 4).as_integer_ratio()
    return name + (str(over) if over > 1 else "") + {1: "", 2: "/"}.get(under, f"/{under}")


def _tuplet(value: Value) -> str:
    notes, time = _ratio(value.ratio) if value.ratio and value.opens else (1, 1)
    if notes == 1:
        return ""
    return "(3" if notes == value.opens == 3 else f"({notes}:{time}:{value.opens}"


def _bar_text(bar: Bar, setting: _Setting) -> str:
    words = [f"[M:{bar.metre}] "] if bar in setting.metre_changes else []
    for (note, value, tied_back, tied_on), pitch, accidental in setting.staff.spell(bar):
        label = f'"^{setting.labels[note]}"' if note in setting.labels and not tied_back else ""
        name = _note(pitch, accidental, value, setting.unit)
        space = "" if value.beams and value.beams[0] != "end" else " "
        words += [_tuplet(value), label, name, "-" * tied_on, space]
    return "".join(words) + "|"


def _syllables(bars: Iterable[Bar], staff: PrintedPitches) -> Iterator[str]:
    for bar in bars:
        for head in bar.heads:
            if head.note is not None:
                yield "*" if head.tied_back else _syllable(staff.symbols[head.note])


def _closing(passage: Passage, following: Passage | None, is_last: bool) -> str:
    if passage.times:
        return ":|"
    if following and following.passes:
        return "|"
    return "|]" if is_last and following is None else "||"


def _metre_changes(form: Form, layout: Layout, printed: Sequence[Bar]) -> set[Bar]:
    """The bars that are reached from another metre, on the page or by a repeat or a jump."""
    played = [printed[0], *played_bars(form, layout)]
    steps = chain(pairwise(printed), pairwise(played))
    return {bar for before, bar in steps if before.metre != bar.metre}


def _music(passages: Sequence[Passage], setting: _Setting, last: bool) -> Iterator[str]:
    """Lines of music, each with its symbols."""
    bars = [bar for passage in passages for bar in passage.bars]
    texts: list[str] = []
    for passage, following in zip(passages, [*passages[1:], None], strict=True):
        first = len(texts)
        texts += (_bar_text(bar, setting) for bar in passage.bars)
        ending = passage.passes and f"[{','.join(map(str, passage.passes))} "
        texts[first] = "|: " * passage.opens + (ending or "") + texts[first]
        texts[-1] = texts[-1][:-1] + _closing(passage, following, last)
    for start, stop in pairwise([0, *sorted(line_starts(passages)), len(bars)]):
        yield " ".join(texts[start:stop]).replace(":| |:", "::").replace("|| |:", "|:")
        if syllables := setting.staff.symbols and " ".join(
            _syllables(bars[start:stop], setting.staff)
        ):
            yield f"w:{syllables}"


def _key_text(staff: PrintedPitches) -> str:
    key = staff.key
    name = key.tonic.name + _MODES.get(key.mode, key.mode[:3]) if key else "C"
    return name + " clef=bass" * staff.is_bass


def _tune_lines(tune: Tune, number: int) -> Iterator[str]:
    staff = PrintedPitches.of(tune)
    layout = lay_out(tune.form, tune.rhythm)
    parts, order = _parts(tune.form, layout)
    bars = [bar for part in parts for passage in part for bar in passage.bars]
    unit = 16 if bars[0].metre.bar < 3 else 8
    setting = _Setting(staff, labels(tune.form), _metre_changes(tune.form, layout, bars), unit)
    yield from (f"X:{number}", f"T:{_escaped(tune.title)}")
    yield from (f"N:{_escaped(remark)}" for remark in tune.remarks)
    yield from (f"M:{bars[0].metre}", f"L:1/{unit}")
    if tune.tempo:
        yield f"Q:1/4={round(tune.tempo)}"
    if order != [0]:
        yield f"P:{_order_text(order)}"
    yield f"K:{_key_text(staff)}"
    for name, part in zip(ascii_uppercase, parts, strict=False):
        if order != [0]:
            yield f"P:{name}"
        yield from _music(part, setting, last=part is parts[-1])


def abc_text(tunes: Iterable[Tune]) -> str:
    """A tunebook. Each tune's remarks are its `N:` fields."""
    texts = ("\n".join(_tune_lines(tune, number)) for number, tune in enumerate(tunes, 1))
    return "%abc-2.1\n%%abc-charset utf-8\n\n" + "\n\n".join(texts) + "\n"
