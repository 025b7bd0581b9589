"""Form in plain words: `A: 8 bars, twice; 5–6 repeat 1–2`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from bagana.core.form.analysis import as_shown, bar_form_of
from bagana.core.form.bar_form import Likeness, Link, Part, cells_per_bar
from bagana.core.form.form import Form, PartNotes
from bagana.core.form.parted_form import PartedForm, downbeat
from bagana.core.music.bars import bars_of
from bagana.core.music.rhythm import Rhythm
from bagana.core.music.symbols import Word
from bagana.core.wording import list_text


class _Verb(NamedTuple):
    singular: str
    plural: str


_STARTS, _ENDS = _Verb("starts like", "start like"), _Verb("ends like", "end like")
_VERBS = {
    Likeness.EXACT: _Verb("repeats", "repeat"),
    Likeness.VARIED: _Verb("varies", "vary"),
    Likeness.RHYTHM: _Verb("has the rhythm of", "have the rhythm of"),
}
_MOST_NAMES = 8


def times_text(times: int) -> str:
    return {1: "once", 2: "twice"}.get(times, f"{times} times")


def passes_text(passes: Sequence[int]) -> str:
    """`1st time`, or `1st and 2nd times`."""
    endings = {1: "st", 2: "nd", 3: "rd"}
    names = (f"{n}{'th' if 10 < n % 100 < 14 else endings.get(n % 10, 'th')}" for n in passes)
    return f"{list_text(names)} {'times' if passes[1:] else 'time'}"


def shift_text(shift: int) -> str:
    """`, a step up`, `, 2 steps down`, or nothing."""
    size = "a step" if abs(shift) == 1 else f"{abs(shift)} steps"
    return f", {size} {'up' if shift > 0 else 'down'}" if shift else ""


def _relation(links: Sequence[Link | None]) -> tuple[_Verb, int, int] | None:
    """The verb for how a bar restates an earlier one, the bars between them, and the shift."""
    size, first, last = len(links), links[0], links[-1]
    if first and last and first.back == last.back and not first.back % size:
        likenesses = {first.likeness, last.likeness}
        if first == last:
            return _VERBS[first.likeness], first.back // size, first.shift
        if likenesses == {Likeness.EXACT, Likeness.VARIED}:
            return _VERBS[Likeness.VARIED], first.back // size, 0
    for verb, link in ((_STARTS, first), (_ENDS, last)):
        if link and link.likeness is Likeness.EXACT and not link.shift and not link.back % size:
            return verb, link.back // size, 0
    return None


def _restatements(
    links: Sequence[Link | None], size: int, bars: range, with_rhythms: bool
) -> Iterator[str]:
    for relation, run in groupby(bars, lambda bar: _relation(links[(bar - 1) * size : bar * size])):
        first, *others = run
        if relation is None:
            continue
        verb, back, shift = relation
        if verb == _VERBS[Likeness.RHYTHM] and not (others and with_rhythms):
            continue
        if others:
            last = others[-1]
            yield f"{first}–{last} {verb.plural} {first - back}–{last - back}{shift_text(shift)}"
        else:
            yield f"{first} {verb.singular} {first - back}{shift_text(shift)}"


def _stray_bars(form: PartedForm, part: PartNotes) -> int:
    """The bars of a part that stand after its closing repeat sign, and are played once."""
    for section, (body, *endings) in zip(form.pattern.sections, form.blocks, strict=True):
        if part.downbeat in body and section.times > 1 and not endings:
            return max(0, form.bars[part.notes[-1]] - form.bars[body[-1]])
    return 0


def _heading(part: Part, first: int, stray: int) -> str:
    bars = "1 bar" if part.length - stray == 1 else f"{part.length - stray} bars"
    start = f" from bar {first}" if first > 1 else ""
    times = "" if part.times == 1 else f", {times_text(part.times)}"
    count = len(part.endings)
    endings = {0: "", 1: ", with a first ending"}.get(count, f", with {count} endings")
    return f"{part.letter}: {bars}{start}{times}{endings}" + f", then {stray} more" * bool(stray)


def _has_plain_parts(form: PartedForm) -> bool:
    """Whether each part has a name and a bar, and the repeated sections are a part each."""
    firsts = [form.bars[part.downbeat] for part in form.parts]
    if len(set(firsts)) < len(firsts) or not all(part.is_printed for part in form.parts):
        return False
    downbeats = [part.downbeat for part in form.parts]
    return all(
        [note in blocks[0] for note in downbeats if blocks[0].start <= note < blocks[-1].stop]
        == [True]
        for section, blocks in zip(form.pattern.sections, form.blocks, strict=True)
        if section.times > 1
    )


def _section_lines(form: PartedForm, rhythm: Rhythm) -> Iterator[str]:
    """`A1 A2 in bars 1–4, twice`, for each section but a pickup."""
    bars, labels = form.bars, form.labels
    pickups = {note for part in form.parts for note in range(part.notes.start, part.downbeat)}

    def where(notes: range) -> str:
        first, last = bars[downbeat(notes, rhythm, bars)], bars[notes[-1]]
        names = [labels[note] for note in notes if note in labels]
        named = " ".join(names[:_MOST_NAMES]) + (" …" if names[_MOST_NAMES:] else "")
        span = f"bars {first}–{last}" if last > first else f"bar {first}"
        return f"{named} in {span}" if names else span

    for section, (body, *blocks) in zip(form.pattern.sections, form.blocks, strict=True):
        endings = (
            f"; {passes_text(ending.passes)}: {where(notes)}"
            for ending, notes in zip(section.endings, blocks, strict=True)
        )
        if section.times > 1 or not pickups.issuperset(body):
            yield f"{where(body)}, {times_text(section.times)}{''.join(endings)}"


def _part_lines(form: PartedForm, rhythm: Rhythm, notes: Word | None) -> Iterator[str]:
    found = bar_form_of(form, rhythm, notes)
    links, size = found.links, cells_per_bar(found.metre)
    # Shared rhythms are not worth mentioning if most bars have the same one.
    rhythms = Counter(rhythm[bar.notes.start : bar.notes.stop] for bar in bars_of(rhythm))
    with_rhythms = 2 * max(rhythms.values()) < rhythms.total()
    for part, first, own in zip(found.parts, found.first_bars, form.parts, strict=False):
        phrases = _restatements(links, size, range(first, first + part.written_bars), with_rhythms)
        yield "; ".join([_heading(part, first, _stray_bars(form, own)), *phrases])


def form_lines(form: Form, rhythm: Rhythm, notes: Word | None = None) -> list[str]:
    """A line for each part, and one for the played order if that is not the written one.

    If the parts do not go with the repeat signs, as when a cycle has two, a line is a section.
    """
    form = as_shown(form, rhythm, notes)
    is_plain = _has_plain_parts(form)
    lines = list(_part_lines(form, rhythm, notes) if is_plain else _section_lines(form, rhythm))
    if not form.pattern.is_straight:
        letters = form.labels
        lines.append("Played: " + " ".join(letters[n] for n in form.played if n in letters))
    return lines


def describe_form(form: Form, rhythm: Rhythm, notes: Word | None = None) -> list[str]:
    """Lines for the user: a typed form as its pattern, and a found one in parts and bars."""
    return form_lines(form, rhythm, notes) if form.is_found or form.has_unnamed else [str(form)]
