"""A song's form in bars: its parts, and which of its lines answer which."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from attrs import evolve

from bagana.compose.plan import closing, form_letters
from bagana.compose.song.line_plan import LineSpan, LineToSet
from bagana.core.errors import InputError
from bagana.core.form.bar_form import BarForm, Likeness, Link, Part, cells_per_bar
from bagana.core.form.parts import letters
from bagana.core.music.rhythm import Metre, Rhythm
from bagana.core.song.poem import Poem, VerseLine
from bagana.core.tunes.template import Sketch
from bagana.models.form.exemplar import Exemplar, PhrasePlan
from bagana.models.viewpoints.definitions import TICKS
from bagana.models.viewpoints.timeline import ticks_of


class Answer(NamedTuple):
    """Says that a line restates an earlier one, in all its bars.

    It `is_meant` if the user asked for that, or repeated the words.
    """

    line: int
    likeness: Likeness
    is_meant: bool = False


def followed_phrases(exemplar: Exemplar | None, count: int) -> list[PhrasePlan | None]:
    """A phrase of the exemplar for each line, from its first to its last."""
    if not exemplar or not (phrases := exemplar.phrases):
        return [None] * count
    if count > len(phrases):  # Go round again, and close as it does.
        return [*(phrases[i % len(phrases)] for i in range(count - 1)), phrases[-1]]
    last = len(phrases) - 1
    return [phrases[round(i * last / (count - 1)) if count > 1 else last] for i in range(count)]


def asked_answers(form: str, lines: Sequence[VerseLine]) -> list[Answer | None]:
    """The answers that a letter for each line asks for, as in AABA'."""
    names = form_letters(form)
    if len(names) != len(lines):
        why = f"The form has {len(names)} letters, and the words have {len(lines)} lines to set."
        raise InputError(f"{why} Give a letter for each line.", "form")
    firsts = [[name[0] for name in names].index(name[0]) for name in names]
    return [
        Answer(first, Likeness.VARIED if name[1:] else Likeness.EXACT, True) if first < i else None
        for i, (name, first) in enumerate(zip(names, firsts, strict=True))
    ]


def suggested_answers(
    poem: Poem, phrases: Sequence[PhrasePlan | None], has_forms: bool
) -> Iterator[Answer | None]:
    """A line answers one with its words, or with its phrase, or else in rhythm one with its rhyme.

    A style that has learned no forms also starts its second couplet as its first.
    """
    lines, refrain = poem.lines, poem.refrain_lines
    for i, line in enumerate(lines):
        alike = [
            j for j in range(i) if len(lines[j]) == len(line) and (j in refrain) == (i in refrain)
        ]
        repeated = [j for j in alike if _letters(lines[j]) == _letters(line)]
        same = [j for j in alike if phrases[i] and phrases[j] == phrases[i]]
        same += (j for j in alike if not has_forms and i % 4 == 2 == i - j)
        rhymes = [j for j in alike if line.rhyme and lines[j].rhyme == line.rhyme]
        if repeated or same:
            yield Answer((repeated or same)[0], Likeness.EXACT, bool(repeated))
        else:
            yield Answer(rhymes[-1], Likeness.RHYTHM) if rhymes else None


def unmet_answers(answers: Sequence[Answer | None], rhythm: Rhythm, starts: Sequence[int]) -> int:
    """How many lines that are meant to restate another have a rhythm of their own."""
    lines = [rhythm[start : stop - 1] for start, stop in pairwise([*starts, len(rhythm)])]
    pairs = zip(lines, answers, strict=True)
    return sum(line != lines[answer.line] for line, answer in pairs if answer and answer.is_meant)


def _letters(line: VerseLine) -> str:
    return "".join(filter(str.isalpha, line.plain.lower()))


def _exemplar_part(exemplar: Exemplar, phrase: PhrasePlan) -> int:
    form = exemplar.sketch.bar_form
    return min(max(bisect_right(form.first_bars, phrase.bar) - 1, 0), len(form.parts) - 1)


def parts_of_lines(
    exemplar: Exemplar | None, phrases: Sequence[PhrasePlan | None], refrain: range
) -> list[int]:
    """The verse and the refrain are a part each. Without one, the parts are the exemplar's."""
    return [
        _exemplar_part(exemplar, phrase) if exemplar and phrase and not refrain else i in refrain
        for i, phrase in enumerate(phrases)
    ]


def source_line(exemplar: Exemplar | None, phrases: Sequence[PhrasePlan | None]) -> int | None:
    """The earlier line whose phrase the last of these restates in its first bar, if one does."""
    *earlier, phrase = phrases
    if not exemplar or not phrase:
        return None
    form = exemplar.sketch.bar_form
    size = cells_per_bar(form.metre)
    for link in filter(None, form.links[size * (phrase.bar - 1) :][:1]):
        for i, other in enumerate(earlier):
            if other and size * (phrase.bar - other.bar) == link.back:
                return i
    return None


class SongForm(NamedTuple):
    """The lines of a song in a metre, each with its span."""

    metre: Metre
    lines: Sequence[LineToSet]
    spans: Sequence[LineSpan]

    @property
    def first_bars(self) -> list[int]:
        """The bar of each line's first downbeat, and then the number after the last bar."""
        return list(accumulate((span.bars for span in self.spans), initial=1))

    @property
    def ticks(self) -> list[range]:
        """Each line's ticks on the grid, which starts at the first note."""
        bar = ticks_of(self.metre.bar)
        pickups = [-span.place % bar for span in (*self.spans, self.spans[0])]
        pairs = zip(self.first_bars, pickups, strict=True)
        edges = ((first - 1) * bar - pickup + pickups[0] for first, pickup in pairs)
        return [range(*edge) for edge in pairwise(edges)]

    @property
    def plain(self) -> BarForm:
        """Its parts, with no restatements."""
        names = [each.part for each in self.lines]
        known = dict(zip(dict.fromkeys(names), letters(), strict=False))
        parts: list[Part] = []
        for name, run in groupby(zip(names, self.spans, strict=True), lambda pair: pair[0]):
            spans = [span for _, span in run]
            pickup = Fraction(-spans[0].place % ticks_of(self.metre.bar), TICKS)
            bars = sum(span.bars for span in spans)
            parts.append(Part(known[name], bars, pickup=pickup, runs_on=bool(parts)))
        return BarForm(self.metre, tuple(parts))

    def exemplar_links(self, exemplar: Exemplar) -> tuple[Link | None, ...]:
        """Each cell restates as the one does that is as far into the exemplar's phrase."""
        size, own = cells_per_bar(self.metre), exemplar.sketch.bar_form.links
        links: list[Link | None] = []
        cells: dict[int, int] = {}
        for each, span in zip(self.lines, self.spans, strict=True):
            assert each.phrase
            first, length = size * (each.phrase.bar - 1), size * each.phrase.bars
            for cell in range(first, first + size * span.bars):
                link = own[cell] if 0 <= cell < min(first + length, len(own)) else None
                source = cells.get(cell - link.back) if link else None
                if cell < first + length:
                    cells[cell] = len(links)
                links.append(
                    None
                    if link is None or source is None
                    else link._replace(back=len(links) - source)
                )
        return tuple(links)

    def answering(self, form: BarForm, answers: Sequence[Answer | None]) -> BarForm:
        """The form with these answers too. A rhyme gives way to a restatement that is there."""
        size, links, firsts = cells_per_bar(self.metre), list(form.links), self.first_bars
        for i, answer in enumerate(answers):
            if answer:
                back = size * (firsts[i] - firsts[answer.line])
                bars = min(self.spans[i].bars, self.spans[answer.line].bars)
                for cell in range(size * (firsts[i] - 1), size * (firsts[i] - 1 + bars)):
                    if answer.likeness is not Likeness.RHYTHM or not links[cell]:
                        links[cell] = Link(back, answer.likeness)
        return closing(evolve(form, links=tuple(links)))

    def with_heights(self, sketch: Sketch, exemplar: Exemplar, starts: Sequence[int]) -> Sketch:
        """Add the exemplar's cadences, heights and peak, each at the line that has its phrase."""
        own, firsts = exemplar.sketch, self.first_bars
        phrases = [each.phrase for each in self.lines if each.phrase]
        lasts = [phrases[firsts.index(stop) - 1] for stop in sketch.bar_form.first_bars[1:]]
        parts = [_exemplar_part(exemplar, phrase) for phrase in lasts]
        if len(own.centres) == len(own.bar_form.parts):
            sketch = evolve(sketch, centres=tuple(own.centres[part] for part in parts))
        if len(own.finals) == len(own.bar_form.parts):
            finals = (*(own.finals[part] for part in parts[:-1]), own.finals[-1])
            sketch = evolve(sketch, finals=finals)

        def bar_like(bar: int) -> int:
            line = min(
                range(len(phrases)),
                key=lambda i: abs(phrases[i].bar + phrases[i].bars / 2 - bar - 0.5),
            )
            return min(
                max(firsts[line] + bar - phrases[line].bar, firsts[line] - 1), firsts[line + 1] - 1
            )

        cadences = tuple(
            (start - 1, p.final) for start, p in zip(starts[1:], phrases, strict=False)
        )
        return evolve(sketch, extremes=tuple(map(bar_like, own.extremes)), cadences=cadences)
