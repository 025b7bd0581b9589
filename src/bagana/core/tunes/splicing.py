"""Replaces the rhythm of some notes of a template, and keeps everything else in place."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.form.parted_form import as_parted_form, block_starts, parted_form_of, with_uses
from bagana.core.form.pattern import Use
from bagana.core.music.bars import in_bars_of
from bagana.core.music.rhythm import Rhythm, Timing, written_onsets
from bagana.core.tunes.chords import chords_in_time, chords_on_notes
from bagana.core.tunes.marks import retimed_marks
from bagana.core.tunes.template import Template


def _resized(form: Form, starts: Mapping[int, int], notes: int) -> Form:
    """The form's sections and route, with each block moved to start at another note."""
    edges = [*starts.values(), notes]
    if any(a >= b for a, b in pairwise(edges)):
        raise InputError("The new rhythm leaves a section or an ending with no note.")
    plain = with_uses(form, {old: Use(f"n{old}") for old in starts})
    return Form(
        plain.pattern, {f"n{n}": b - a for n, (a, b) in zip(starts, pairwise(edges), strict=True)}
    )


def _syllable_places(notes: range, old: Rhythm, new: Rhythm) -> list[int | None]:
    """For each new note, the old one whose syllable it takes: by time, or else in order."""
    starting, onsets = dict(zip(written_onsets(old), notes, strict=True)), written_onsets(new)
    if starting.keys() <= set(onsets):
        return list(map(starting.get, onsets))
    return [notes[i] if i < len(notes) else None for i in range(len(new))]


def with_timings(template: Template, runs: Mapping[range, Sequence[Timing]]) -> Template:
    """The template with new timings for some runs of written notes.

    A run's new notes must last as long in total as its old ones. They are untied and unpinned. Each
    takes the melody note that sounded at its time, and they share out the run's syllables.
    """
    form = as_parted_form(template.form, template.rhythm)
    rows: list[Timing] = []
    kept: dict[int, int] = {}
    places: list[int | None] = []
    done, end = 0, len(template.rhythm)
    for notes in [*sorted(runs, key=lambda run: run.start), range(end, end)]:
        kept |= enumerate(range(done, notes.start), len(rows))
        places += range(done, notes.start)
        rows += template.rhythm[done : notes.start]
        if notes:
            own = template.rhythm[notes.start : notes.stop]
            rows += (timings := in_bars_of(own, runs[notes]))
            places += _syllable_places(notes, own, timings)
        done = notes.stop
    rhythm: Rhythm = tuple(rows)
    old, new = written_onsets(template.rhythm), written_onsets(rhythm)

    def moved(note: int) -> int:
        return bisect_left(new, old[note] - template.rhythm[note].rest_before)

    starts = {note: moved(note) for note in sorted(block_starts(form))}
    letters = {min(moved(part.notes.start), len(rhythm) - 1): part.letter for part in form.parts}
    ties = [form.sources[kept[i]] if i in kept else (-1 - i, 0) for i in range(len(rhythm))]
    now = {note: i for i, note in kept.items()}
    sounding = (
        kept[i] if i in kept else max(bisect_right(old, time) - 1, 0) for i, time in enumerate(new)
    )
    melody = template.melody
    return evolve(
        template,
        form=parted_form_of(_resized(form, starts, len(rhythm)), rhythm, letters, ties),
        rhythm=rhythm,
        pins=tuple(evolve(pin, note=now[pin.note]) for pin in template.pins if pin.note in now),
        melody=melody and tuple(melody[note] for note in sounding),
        chords=chords_on_notes(chords_in_time(template.chords, template.rhythm), rhythm),
        marks=retimed_marks(template.marks, template.rhythm, rhythm),
        words=tuple(_verse_on(verse, places) for verse in template.words),
    )


def _verse_on(verse: Sequence[str], places: Sequence[int | None]) -> tuple[str, ...]:
    """A verse for new notes, where `places` has the old note behind each, or None.

    A syllable whose note is gone joins the syllable before it.
    """
    sung = [(i, place) for i, place in enumerate(places) if place is not None]
    syllables = [""] * len(places)
    for (i, start), (_, stop) in pairwise([*sung, (0, len(verse))]):
        *others, last = [text for text in verse[start:stop] if text] or [""]
        syllables[i] = "".join(t[:-1] if t.endswith("-") else f"{t} " for t in others) + last
    return tuple(syllables)
