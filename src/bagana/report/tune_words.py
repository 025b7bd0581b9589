"""A tune's key, metre and form, as a musician would say them."""

from collections.abc import Iterator
from typing import NamedTuple

from bagana.core.form.analysis import part_labels, parts_of
from bagana.core.form.form_text import form_lines
from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.music.pitch import Pitch
from bagana.core.tunes.marks import KeyChange
from bagana.core.tunes.tune import Tune
from bagana.core.tunes.tune_scale import tune_scale
from bagana.core.wording import count_text
from bagana.formats.notation.measures import barring_of

SIGNS = str.maketrans("#b", "♯♭")
_MOST_LETTERS, _MOST_METRES = 12, 3
# Fewer notes than this may leave gaps in a scale by chance.
_FEWEST_FOR_A_SCALE = 16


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


def key_words(tune: Tune, signs: bool = True) -> str:
    """The key, or what is truer: `D major`, or `pentatonic (D E F♯ A B), ending on A`.

    It is empty for fingers and symbols. Without `signs`, notes are named with `#` and `b`.
    """

    def named(pitch: Pitch) -> str:
        return pitch.name.translate(SIGNS) if signs else pitch.name

    if not (scale := tune_scale(tune)):
        return ""
    words, final = f"{named(scale.key.tonic)} {scale.key.mode}", named(scale.pitch(scale.final))
    changes_key = any(isinstance(mark.sign, KeyChange) for mark in tune.marks)
    if changes_key or len(tune.notes) < _FEWEST_FOR_A_SCALE:
        return words
    if scale.name_on_final:
        return f"{final} {scale.name_on_final}"
    if scale.is_named and not scale.is_of_key:
        words = f"{named(scale.pitch(0))} {scale.name}"
    elif not scale.is_of_key:
        kind = "pentatonic" if scale.is_pentatonic else "scale"
        return f"{kind} ({' '.join(map(named, scale.pitches))}), ending on {final}"
    return words if scale.ending in ("1", "3", "♭3") else f"{words}, ending on {final}"


def facts(tune: Tune) -> Iterator[str]:
    """Such as `D major`, `6/8`, `16 bars` and `played AABB`."""
    if tune.key:
        yield key_words(tune)
    if tune.rhythm_is_ours:
        yield count_text(len(tune.notes), "note")
    else:
        metres = list(dict.fromkeys(bar.metre.name for bar in bars_of(tune.rhythm)))
        yield "changing metre" if metres[_MOST_METRES:] else " and ".join(metres)
        yield count_text(max(barring_of(tune).sections[-1][-1][-1].number, 1), "bar")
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
