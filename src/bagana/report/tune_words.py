"""A tune's key, metre and form, as a musician would say them."""

from collections.abc import Iterator
from typing import NamedTuple

from bagana.core.form.analysis import part_labels, parts_of
from bagana.core.form.form_text import form_lines
from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.tunes.tune import Tune
from bagana.formats.notation.measures import barring_of

SIGNS = str.maketrans("#b", "♯♭")
_MOST_LETTERS, _MOST_METRES = 12, 3


class PartSpan(NamedTuple):
    """A part's name, and its first and last bar."""

    name: str
    first: int
    last: int


def note_names(tune: Tune) -> list[str]:
    """What to call each written note."""
    if tune.key:
        return [str(pitch).translate(SIGNS) for pitch in tune.pitches]
    return list(map(str, tune.notes))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}s" if count > 1 else f"{count} {noun}"


def facts(tune: Tune) -> Iterator[str]:
    """Such as `D major`, `6/8`, `16 bars` and `played AABB`."""
    if tune.key:
        yield f"{tune.key.tonic.name.translate(SIGNS)} {tune.key.mode}"
    if tune.rhythm_is_ours:
        yield counted(len(tune.notes), "note")
    else:
        metres = list(dict.fromkeys(bar.metre.name for bar in bars_of(tune.rhythm)))
        yield "changing metre" if metres[_MOST_METRES:] else " and ".join(metres)
        yield counted(max(barring_of(tune).sections[-1][-1][-1].number, 1), "bar")
    labels = part_labels(tune.form, tune.rhythm, tune.notes)
    letters = [labels[note] for note in tune.form.played if note in labels]
    if 1 < len(letters) <= _MOST_LETTERS:
        yield "played " + (" " if max(map(len, letters)) > 1 else "").join(letters)


def form_words(tune: Tune) -> list[str]:
    """The form in a few lines, with the names that the score prints."""
    return form_lines(tune.form, tune.rhythm, tune.notes)


def part_spans(tune: Tune) -> list[PartSpan]:
    """The parts that the score names. The first starts at bar 0 if the tune has a pickup."""
    bars = bar_numbers(bars_of(tune.rhythm))
    return [
        PartSpan(part.letter, bars[part.downbeat if part.notes.start else 0], bars[part.notes[-1]])
        for part in parts_of(tune.form, tune.rhythm, tune.notes)
        if part.is_printed
    ]
