"""Puts a poem's verses under a template's notes, and names those that do not fit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, count, pairwise
from math import log

import numpy as np
from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.song.poem import Poem, Verse, VerseLine
from bagana.core.song.singing import BREATH, LONGEST_RUN, held_notes, phrases_of
from bagana.core.tunes.marks import PHRASE_ENDS, Extender, NoteMark, Slur, in_order, without
from bagana.core.tunes.template import Template
from bagana.core.wording import count_text
from bagana.models.form.model import FormModel
from bagana.models.song.beats import note_levels
from bagana.models.song.melisma import USUAL_MELISMA, Melismas
from bagana.models.song.underlay import NotesToSing, misplaced_stresses, underlay
from bagana.models.viewpoints.timeline import timeline

# A verse's line may have this many syllables more or fewer than the first verse's.
_SLACK = 2
# In nats: for holding a syllable where other words do; for a line that starts with a phrase of the
# tune; and for one that starts elsewhere, after a long note or not.
_AS_OTHER_WORDS, _AT_PHRASE, _AFTER_LONG, _ELSEWHERE = 1.5, 5.0, -1.5, -4.0
_USUAL_NOTES_A_SYLLABLE = 1.15


def _misfit(verse: Verse, first: Verse, room: Sequence[int] | None) -> str | None:
    """Why a verse does not go to the first one's tune, whose lines have `room` notes if known."""
    for number, (line, own) in enumerate(zip(verse, first, strict=False), 1):
        has = f'its line {number}, "{line.plain}", has {count_text(len(line), "syllable")}'
        if room and len(line) > room[number - 1]:
            return f"{has}, and the tune has {count_text(room[number - 1], 'note')} for it"
        is_long = not room and len(line) > len(own) + _SLACK
        is_short = len(line) < len(own) - max(_SLACK, len(own) // 4)
        if is_long or is_short or (room and LONGEST_RUN * len(line) < room[number - 1]):
            return f"{has}, where the first verse's has {len(own)}"
    if len(verse) != len(first):
        lines = count_text(len(verse), "line")
        return f'it has {lines}, from "{verse[0].plain}", where the first verse has {len(first)}'
    return None


def fitting_verses(poem: Poem) -> list[Verse]:
    """Those that one new tune is made to hold."""
    return [verse for verse in poem.verses if not _misfit(verse, poem.verses[0], None)]


def misfit_remarks(poem: Poem, room: Sequence[int] | None = None, joined: int = 1) -> list[str]:
    """A sentence for each verse that does not fit. Each may be so many `joined` into one."""
    whys = (_misfit(verse, poem.verses[0], room) for verse in poem.verses)
    return [
        f"verse {joined * i + 1} does not fit the tune: {why}. It is printed after the music."
        for i, why in enumerate(whys)
        if why
    ]


def run_marks(row: int, verse: Sequence[str], runs: Iterable[range]) -> Iterator[NoteMark]:
    """An extender for each of these runs of notes that holds a word's last syllable."""
    held = (run for run in runs if len(run) > 1 and verse[run.start][-1:] not in ("", "-"))
    return (NoteMark(run.start, Extender(row)) for run in held)


def _preferring(notes: NotesToSing, is_held: Sequence[bool]) -> NotesToSing:
    return notes._replace(holding=notes.holding + _AS_OTHER_WORDS * (1 - 2 * np.array(is_held)))


def _placed(
    lines: Iterable[VerseLine], spans: Iterable[range], notes: NotesToSing
) -> Iterator[tuple[str, range]]:
    """Each syllable with its run of notes, where each line fills its span."""
    for line, span in zip(lines, spans, strict=True):
        edges = pairwise([*(span[i] for i in underlay([line], notes.only(span))), span.stop])
        yield from ((s.text, range(*edge)) for s, edge in zip(line.syllables, edges, strict=True))


def _printed_after(verses: Iterable[tuple[int, Verse]]) -> tuple[str, ...]:
    texts = (f"{number}. " + "\n".join(line.plain for line in verse) for number, verse in verses)
    return tuple("\n\n".join(texts).splitlines())


def _with_verses(
    template: Template,
    poem: Poem,
    order: Sequence[int],
    notes: NotesToSing,
    starts: Sequence[int],
    is_new: bool,
) -> Template:
    """`order` has the written notes as they are sung, and `starts` each line's place in it.

    A note that is sung again has its next syllable in the next row.
    """
    spans = [range(*edge) for edge in pairwise([*starts, len(order)])]
    times = defaultdict[int, Iterator[int]](count)
    passes = [next(times[note]) for note in order]
    own = [span for i, span in enumerate(spans) if i not in poem.refrain_lines]
    room, depth = None if is_new else list(map(len, own)), max(passes) + 1
    misfits = {n: v for n, v in enumerate(poem.verses, 1) if _misfit(v, poem.verses[0], room)}
    first = list(_placed(poem.lines, spans, notes))
    notes = _preferring(notes, [note > run.start for _, run in first for note in run])
    later = [v for n, v in enumerate(poem.verses[1:], 2) if n not in misfits]
    rows = [[""] * len(template.rhythm) for _ in range(depth * (1 + len(later)))]
    marks = list(without(template.marks, Extender))
    for number, placed in enumerate([first, *(_placed(verse, own, notes) for verse in later)]):
        for text, run in placed:
            row, note = number * depth + passes[run.start], order[run.start]
            rows[row][note] = text
            marks += run_marks(row, rows[row], [range(note, note + len(run))])
    if is_new:
        marks += (NoteMark(run.start, Slur(run[-1])) for _, run in first if run[1:])
    words, after = tuple(map(tuple, rows)), _printed_after(misfits.items())
    sung = evolve(template, words=words, further_verses=after, marks=in_order(marks))
    is_plain = not is_new and set(phrases_of(sung)) == {order[start] for start in starts}
    return sung if is_plain else _with_breaths(sung, {order[start - 1] for start in starts[1:]})


def _with_breaths(template: Template, notes: set[int]) -> Template:
    lacking = notes - {mark.note for mark in template.marks if mark.sign in PHRASE_ENDS}
    breaths = (NoteMark(note, BREATH) for note in lacking)
    return evolve(template, marks=in_order((*template.marks, *breaths)))


def under_lines(
    template: Template, poem: Poem, starts: Sequence[int], melismas: Melismas
) -> Template:
    """The words under a rhythm that was drawn for them, whose lines start at these notes."""
    order, notes = range(len(template.rhythm)), NotesToSing.of(template.rhythm, melismas)
    return _with_verses(template, poem, order, notes, starts, is_new=True)


def misplaced_in(template: Template, poem: Poem) -> int:
    """How many stresses of the first verse such a rhythm misplaces."""
    levels = note_levels(timeline(template.rhythm))[np.array(template.words[0]) != ""]
    own = np.split(levels, np.cumsum(list(map(len, poem.lines)))[:-1])
    return sum(map(misplaced_stresses, poem.lines, own))


def _syllables(lines: Iterable[VerseLine]) -> int:
    return sum(map(len, lines))


def _arrangement(template: Template, poem: Poem) -> tuple[Sequence[int], int]:
    """The notes as they are sung, with or without repeats, and how many verses they take."""
    form, orders = template.form, list[Sequence[int]]([template.form.played])
    if not any(blocks[1:] for blocks in form.blocks):
        orders.append(range(form.written_count))
    counts = [_syllables(poem.lines)] if poem.refrain else accumulate(map(_syllables, poem.verses))
    ways = [
        (abs(log(len(order) / total / _USUAL_NOTES_A_SYLLABLE)), order, verses)
        for verses, total in enumerate(counts, 1)
        for order in orders
        if total <= len(order) <= LONGEST_RUN * total
    ]
    if ways:
        return min(ways, key=lambda way: way[0])[1:]
    notes, totals = len(form.played), list(accumulate(map(len, poem.lines)))
    sizes = f"{template.title!r} has {notes} notes, and the first verse has {totals[-1]} syllables"
    if over := [i for i, total in enumerate(totals) if total > notes]:
        line = f'line {over[0] + 1}, "{poem.lines[over[0]].plain}"'
        raise InputError(f"{sizes}: the notes run out in {line}. Choose a longer tune.", "words")
    raise InputError(f"{sizes}. Give more words, or choose a shorter tune.", "words")


def under_tune(
    template: Template, poem: Poem, forms: FormModel | None
) -> tuple[Template, list[str]]:
    """A tune or a template with these words in place of its own, and what does not fit."""
    order, joined = _arrangement(template, poem)
    groups = (poem.verses[i : i + joined] for i in range(0, len(poem.verses), joined))
    poem = evolve(poem, verses=tuple(tuple(chain(*group)) for group in groups))
    notes = NotesToSing.of(template.rhythm, Melismas.of(forms, USUAL_MELISMA))
    breathing = np.where(np.roll(notes.is_long, 1), _AFTER_LONG, _ELSEWHERE)
    breathing[list(phrases_of(template))] = _AT_PHRASE
    notes = _preferring(notes, held_notes(template.words[0])) if template.words else notes
    notes = notes._replace(breathing=breathing).only(order)
    places = underlay(poem.lines, notes)
    starts = [places[first] for first in accumulate(map(len, poem.lines[:-1]), initial=0)]
    sizes = np.diff([*starts, len(order)]).tolist()
    room = [size for i, size in enumerate(sizes) if i not in poem.refrain_lines]
    credits = tuple(credit for credit in template.credits if credit.kind != "lyricist")
    sung = _with_verses(evolve(template, credits=credits), poem, order, notes, starts, False)
    return sung, misfit_remarks(poem, room, joined)
