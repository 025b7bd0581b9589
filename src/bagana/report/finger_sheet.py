"""A tune in numbered notation, fingers over words, for players who do not read the staff.

As in jianpu, a plain number is a quarter note, a dash adds one, and each line under it halves it.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate

from attrs import frozen

from bagana.core.form.form_text import passes_text, times_text
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.marks import FERMATAS, Direction, MarkSign, TempoChange
from bagana.core.tunes.tempo import tempo_of
from bagana.core.tunes.tune import Tune
from bagana.formats.notation.markings import Markings, tempo_mark
from bagana.formats.notation.measures import Measure, barring_of
from bagana.formats.notation.sheet import Passage, sheet_of
from bagana.formats.text.alphabet import FINGERS

REST, HELD = "0", "–"
_BEATS = {0.5: "eighth", 1: "quarter", 2: "half"}
_RETURNS = {
    "D.C.": "go back to the start",
    "D.C. al Fine": "go back to the start, and end at Fine",
    "D.C. al Coda": "go back to the start, and play up to To Coda",
    "D.S.": "go back to Segno",
    "D.S. al Fine": "go back to Segno, and end at Fine",
    "D.S. al Coda": "go back to Segno, and play up to To Coda",
    "Fine": "the last time, end after this line",
    "To Coda": "the last time, jump from the end of this line to Coda",
}


@frozen
class FingerCell:
    """One head of the score, as `signs`: a finger, dash or rest, and one for each added quarter.

    In a tuplet, `bracket` says which part of the bracket is over it, and the middle cell has the
    `tuplet`'s number.
    """

    signs: tuple[str, ...]
    lines: int = 0
    dots: int = 0
    words: tuple[str, ...] = ()
    above: str = ""
    bracket: str = ""
    tuplet: int = 0

    @property
    def is_rest(self) -> bool:
        return self.signs[0] == REST


@frozen
class FingerBar:
    """A measure, or as much of it as one phrase has. The cells of a group share their lines."""

    groups: list[list[FingerCell]]
    new_metre: str
    has_bar_line: bool


@frozen
class Phrase:
    """One line of the sheet, under the name of its segment or part, if it has one."""

    label: str
    bars: list[FingerBar]

    @property
    def cells(self) -> list[FingerCell]:
        return [cell for bar in self.bars for group in bar.groups for cell in group]


@frozen
class Stanza:
    """The phrases between two double bars, with what to do before them and after them."""

    before: str
    phrases: list[Phrase]
    after: str
    opens_repeat: bool
    closes_repeat: bool
    is_ending: bool


@frozen
class FingerSheet:
    """`heading` has the metre and the tempo, and `key` explains each sign that the sheet uses."""

    heading: str
    stanzas: list[Stanza]
    key: list[tuple[FingerCell, str]]


def is_in_fingers(tune: Tune) -> bool:
    """Whether its notes are the bagana's fingers, and not pitches or other symbols."""
    symbols = tune.tuning.pitches if tune.tuning else tune.notes
    return tune.key is None and set(symbols) <= set(FINGERS)


def tuning_words(tune: Tune) -> str:
    """A sentence on how the strings are tuned."""
    if not (tuning := tune.tuning) or tuning.name == "stand-in":
        return "No tuning was given, so the pitches are a stand-in."
    strings = (f"{finger}\xa0=\xa0{note}" for finger, note in sorted(tuning.notes.items()))
    return f"Tuning{f' ({tuning.name})' if tuning.name.isalpha() else ''}: {', '.join(strings)}."


def _speed(tempo: float, metre: Metre) -> str:
    beat, count = tempo_mark(tempo, metre)
    name = _BEATS.get(float(beat)) or f"dotted {_BEATS[float(beat * 2 / 3)]}"
    return f"{count} {'beats' if metre.pulse == 1 else f'{name} notes'} a minute"


def _directions(signs: Sequence[MarkSign], metre: Metre) -> Iterator[str]:
    for sign in signs:
        if isinstance(sign, Direction | TempoChange) and sign.text:
            yield sign.text
        if isinstance(sign, TempoChange) and sign.tempo:
            yield _speed(sign.tempo, metre)
        if sign in FERMATAS:
            yield "linger"


def _cells(measure: Measure, marks: Markings) -> Iterator[FingerCell]:
    middle = -1
    for place, head in enumerate(measure.heads):
        value = head.value
        finger, *syllables = (line[head.note] for line in marks.lyrics)
        first = REST if head.is_rest else HELD if head.tied_back else finger.text
        more = int(value.written) - 1 if value.plain > 1 else 0
        words = (f"{each.text}-" if each.joins_on else each.text for each in syllables)
        bracket = ["bracket", *["opens"] * bool(value.opens), *["closes"] * value.closes]
        middle = place + (value.opens - 1) // 2 if value.opens else middle
        yield FingerCell(
            signs=(first, *[REST if head.is_rest else HELD] * more),
            lines=value.plain.denominator.bit_length() - 1,
            dots=0 if more else value.dots,
            words=tuple(words) if head.is_onset else (),
            above=", ".join(_directions(marks.signs.get(head[:2], ()), measure.metre)),
            bracket=" ".join(bracket) if value.ratio else "",
            tuplet=value.ratio[0] if value.ratio and place == middle else 0,
        )


def _starts_beat(position: Fraction, metre: Metre) -> bool:
    if metre.groups:
        return position in accumulate(metre.groups)
    return not position % (metre.pulse if metre.pulse in (0.75, 1.5) else 1)


def _phrases(
    passage: Passage, marks: Markings, divisions: int, metre: Metre | None
) -> list[Phrase]:
    """`metre` is the one in force before the passage, or None to show no bars at all."""
    heads = (head for measure in passage.measures for head in measure.heads)
    labels = {head.note: marks.label(head) for head in heads if head.is_onset}
    first, *others = passage.measures
    # A name stands over a downbeat, and its line starts with the pickup.
    if first.start and others and not any(labels.get(head.note) for head in first.heads):
        labels[first.heads[0].note] = labels.pop(others[0].heads[0].note, "")
    phrases: list[Phrase] = []
    for measure in passage.measures:
        new_metre = measure.metre.name if metre and measure.metre != metre else ""
        metre, ticks = metre and measure.metre, measure.start
        groups: list[list[FingerCell]] = []
        for head, cell in zip(measure.heads, _cells(measure, marks), strict=True):
            # A phrase starts with any rests that lead up to its first note.
            if (label := labels.pop(head.note, "")) or not phrases:
                if any(not each.is_rest for group in groups for each in group):
                    phrases[-1].bars.append(FingerBar(groups, new_metre, has_bar_line=False))
                    groups, new_metre = [], ""
                phrases.append(Phrase(label, []))
            last = groups[-1][-1] if groups else None
            is_beamed = last and last.lines and cell.lines
            if not is_beamed or _starts_beat(Fraction(ticks, divisions), measure.metre):
                groups.append([])
            groups[-1].append(cell)
            ticks += head.value.ticks
        phrases[-1].bars.append(FingerBar(groups, new_metre, has_bar_line=bool(metre)))
    return phrases


def _stanza(passage: Passage, phrases: list[Phrase]) -> Stanza:
    if passage.passes:
        before, repeat = passes_text(passage.passes), "Go back and repeat"
    else:
        before, repeat = "", f"Play {times_text(passage.times)}"
    jump = passage.instruction and f"{passage.instruction}: {_RETURNS[passage.instruction]}"
    return Stanza(
        before=". ".join(filter(None, (passage.sign, before))),
        phrases=phrases,
        after=". ".join(filter(None, (repeat if passage.times else "", jump))),
        opens_repeat=passage.opens,
        closes_repeat=bool(passage.times),
        is_ending=bool(passage.passes),
    )


def _key(
    stanzas: Sequence[Stanza], measures: Sequence[Measure]
) -> Iterator[tuple[FingerCell, str]]:
    """The signs that are used, shown on the tune's first finger."""
    cells = [cell for stanza in stanzas for phrase in stanza.phrases for cell in phrase.cells]
    signs = dict.fromkeys(sign for cell in cells for sign in cell.signs)
    finger = (next(sign for sign in signs if sign not in (REST, HELD)),)
    beat = "beat" if all(measure.metre.pulse == 1 for measure in measures) else "quarter note"
    yield FingerCell(finger), f"one {beat}"
    if HELD in signs:
        yield FingerCell((HELD,)), f"hold a {beat} more"
    if REST in signs:
        yield FingerCell((REST,)), "rest"
    for lines in sorted({cell.lines for cell in cells} - {0}):
        share = {1: "half", 2: "a quarter"}.get(lines, f"1/{2**lines}")
        yield FingerCell(finger, lines), f"{share} as long"
    for dots in sorted({cell.dots for cell in cells} - {0}):
        yield FingerCell(finger, dots=dots), f"longer by {'half' if dots == 1 else '¾'}"
    ratios = {head.value.ratio for measure in measures for head in measure.heads}
    for actual, normal in sorted(filter(None, ratios)):
        cell = FingerCell(finger, bracket="bracket opens closes", tuplet=actual)
        yield cell, f"play {actual} in the time of {normal}"


def finger_sheet(tune: Tune) -> FingerSheet:
    """The tune in the order of its score. A stand-in rhythm gets no metre and no bar lines."""
    barring = barring_of(tune)
    marks, passages = Markings.of(tune, barring), sheet_of(tune.form, barring).passages
    measures = [measure for passage in passages for measure in passage.measures]
    first = measures[0].metre
    metre = None if tune.rhythm_is_ours else first
    heading = [*([first.name.capitalize()] if metre else []), _speed(tempo_of(tune), first)]
    stanzas = []
    for passage in passages:
        stanzas.append(_stanza(passage, _phrases(passage, marks, barring.divisions, metre)))
        metre = metre and passage.measures[-1].metre
    return FingerSheet(" · ".join(heading), stanzas, list(_key(stanzas, measures)))
