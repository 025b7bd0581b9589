"""Another rhythm for some bars or lines of a song, under which its words still lie well."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from math import gcd
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from bagana.compose.rhythm import Run, draw_runs, runs_in
from bagana.compose.song.verses import run_marks
from bagana.core.errors import InputError
from bagana.core.music.bars import NumberedBar
from bagana.core.music.rhythm import Rhythm, onsets_and_end
from bagana.core.song.poem import VerseLine
from bagana.core.song.singing import phrases_of
from bagana.core.tunes.marks import PHRASE_ENDS, Extender, NoteMark, Slur, in_order
from bagana.core.tunes.template import Template
from bagana.models.melody.rhythm_grid import gap_and_rest, vocabulary_of
from bagana.models.song.beats import note_levels
from bagana.models.song.melisma import Melismas, melisma_of
from bagana.models.song.passages import SungRhythm, SungSpan, on_grid, opening_odds
from bagana.models.song.underlay import NotesToSing, as_sung, underlay
from bagana.models.style import Style
from bagana.models.viewpoints.timeline import ticks_of, timeline


class _Words(NamedTuple):
    """The syllables of some rows of words in one run, as one `line`. `texts` are by row."""

    line: VerseLine
    texts: dict[int, list[str]]


@frozen
class Resetting:
    """A song that is to be redone: by whole lines or not, and with new words for some of them."""

    style: Style
    song: Template
    is_by_lines: bool
    new_lines: Mapping[int, VerseLine]

    @cached_property
    def _starts(self) -> set[int]:
        return {*phrases_of(self.song), len(self.song.rhythm)}

    @property
    def edges(self) -> set[int]:
        """The notes that stay where they are: each phrase's first and, in bars, its last."""
        return {*self._starts, *(() if self.is_by_lines else (start - 1 for start in self._starts))}

    @cached_property
    def _melismas(self) -> Melismas:
        return Melismas.of(self.style.forms, melisma_of(self.song) or 0)

    @cached_property
    def _levels(self) -> list[int]:
        return list(note_levels(timeline(self.song.rhythm)).tolist())

    def _words(self, run: Run) -> list[_Words]:
        """The run's words, the longest first. Old ones keep their order of strong and weak."""
        new, words = self.new_lines.get(run.number), self.song.words
        rows, found = range(bool(new), len(words)), []
        if new:
            found.append(_Words(new, {0: [syllable.text for syllable in new.syllables]}))
        notes = [n for n in run.notes if n == run.notes.start or any(words[row][n] for row in rows)]
        if rows:
            line = as_sung(["-"] * len(notes), [self._levels[note] for note in notes])
            found.append(_Words(line, {row: [words[row][note] for note in notes] for row in rows}))
        return sorted(found, key=lambda each: -len(each.line))

    def _passage(self, run: Run, ends_line: bool) -> SungSpan:
        song, line = self.song, self._words(run)[0].line
        first, last = song.rhythm[run.notes.start], song.rhythm[run.notes[-1]]
        sung = [
            n
            for n in (*run.notes, run.notes.stop)
            if n < len(song.rhythm) and any(v[n] for v in song.words)
        ]
        onward = 0.0
        if not ends_line and sung[1:] and sung[-1] == run.notes.stop:
            [onward] = as_sung("--", [self._levels[note] for note in sung[-2:]]).contrasts
        breath = gap_and_rest(last)[0] * ends_line
        place = ticks_of(first.position)
        return SungSpan(line, [*line.contrasts, onward], first.metre, place, len(run.ticks), breath)

    def drawn(self, bars: Sequence[NumberedBar], seed: Sequence[int]) -> dict[int, Rhythm]:
        """A rhythm for each of these bars or lines, by its number."""
        song, starts = self.song, self._starts
        grid, runs = runs_in(song, bars, self.edges)
        for number in self.new_lines:
            if sum(run.number == number for run in runs) != 1:
                why = f"Line {number} has a locked note, a repeat sign or a change of metre in it,"
                raise InputError(
                    f"{why} so its rhythm cannot be drawn again for new words.", "words"
                )
        free = [run for run in runs if self.is_by_lines or run.notes.stop not in starts]
        passages = [self._passage(run, run.notes.stop in starts) for run in free]
        if not passages:
            return draw_runs(None, song, grid, runs, [], seed)
        grain = gcd(12, *(n for p in passages for n in (p.place, p.span, ticks_of(p.metre.bar))))
        rhythm = SungRhythm(vocabulary_of(song.rhythm), self._melismas, song.tempo, grain)
        guide, firsts = rhythm.guide(passages)
        can = np.flatnonzero(opening_odds(guide, firsts))
        if cramped := self.new_lines.keys() - {free[i].number for i in can}:
            raise InputError(f"Line {min(cramped)} has no time for so many syllables.", "words")
        guide = on_grid(guide, firsts[can], [free[i].ticks for i in can], len(grid.states))
        return draw_runs(self.style.model, song, grid, runs, [free[i] for i in can], seed, guide)

    def with_words(self, new: Template, bars: Sequence[NumberedBar]) -> Template:
        """Set the words again in these bars of the song, which have a `new` rhythm."""
        song, melismas = self.song, self._melismas
        before, after = onsets_and_end(song.rhythm), onsets_and_end(new.rhythm)
        notes, rows = NotesToSing.of(new.rhythm, melismas), list(map(list, new.words))
        marks, is_slurred = list(new.marks), any(isinstance(m.sign, Slur) for m in song.marks)
        for run in runs_in(song, bars, self.edges)[1]:
            span = range(
                *(bisect_left(after, before[n]) for n in (run.notes.start, run.notes.stop))
            )
            marks = list(_cleared(marks, span))
            for line, texts in self._words(run):
                places = [span[i] for i in underlay([line], notes.only(span))]
                for row, own in texts.items():
                    sung = dict(zip(places, own, strict=True))
                    rows[row][span.start : span.stop] = [sung.get(note, "") for note in span]
                    runs = [range(*e) for e in pairwise([*filter(sung.get, places), span.stop])]
                    marks += run_marks(row, rows[row], runs)
                    slurs = (NoteMark(each.start, Slur(each[-1])) for each in runs if each[1:])
                    marks += slurs if is_slurred and not row else ()
        return evolve(new, words=tuple(map(tuple, rows)), marks=in_order(marks))


def _cleared(marks: Sequence[NoteMark], notes: range) -> Iterator[NoteMark]:
    """Without the slurs and extenders of these notes, and with any breath after their last."""
    for mark in marks:
        if mark.note in notes and mark.sign in PHRASE_ENDS:
            yield NoteMark(notes[-1], mark.sign)
        elif mark.note not in notes or not isinstance(mark.sign, Slur | Extender):
            yield mark
