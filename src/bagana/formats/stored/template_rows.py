"""What a template file holds for each written note: its rhythm, melody, chords and words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.music.bars import bar_numbers, bars_of, stretches
from bagana.core.music.chord import NO_CHORD, Chord
from bagana.core.music.rhythm import ZERO, Metre, Rhythm, parse_length
from bagana.core.music.rhythm_text import parse_rhythm, rhythm_text
from bagana.core.tunes.chords import ChordChange
from bagana.formats.stored.mark_text import delay_text

_BARS_TO_A_LINE = 4
_NO_SYLLABLE = "*"
_CHANGE = re.compile(r"(?:([0-9]{1,9})(?:([+-])([0-9./]+))?:)?(.+)")


def row(value: object) -> str:
    """A row that was given as text or as a list."""
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def rows_in_order(kind: str, given: Mapping[str, object], form: Form) -> list[str]:
    """From a table by segment, the row for each use of a segment in the pattern."""
    for name in given:
        form.segment(name)
    for name, _ in form.lengths:
        if name not in given:
            raise InputError(f"Segment {name} has no {kind}. Give one for each segment.")
    return [row(given[use.name]) for use, _ in form.spans]


def note_counts(given: Mapping[str, object], metre: Metre) -> dict[str, int]:
    """The number of notes in each segment's rhythm."""
    return {name: len(parse_rhythm(row(value), metre)) for name, value in given.items()}


def _in_lines(text: str) -> str:
    """Four bars to a line. A pickup joins the first."""
    first, *bars = text.split("| ")
    bars = [f"| {bar}" for bar in bars]
    lines = ["".join(bars[i : i + _BARS_TO_A_LINE]) for i in range(0, len(bars), _BARS_TO_A_LINE)]
    return first + "\n".join(line.rstrip() for line in lines)


def rhythm_by_segment(outline: Form, rhythm: Rhythm) -> dict[str, str]:
    """Each segment's rhythm, with its bar lines."""
    table, metre = {}, rhythm[0].metre.regular
    for use, notes in outline.spans:
        own = rhythm[notes.start : notes.stop]
        text = rhythm_text(own, metre)
        text = text if own[0].rest_before else re.sub(r"^@0 ", "| ", text)
        metre = stretches(own[-1])[-1].metre.regular
        table[use.name] = text if "||" in text else _in_lines(text)
    return table


def melody_by_segment(outline: Form, rhythm: Rhythm, names: Sequence[object]) -> dict[str, str]:
    """Each segment's notes, with their bar lines."""
    bars = bar_numbers(bars_of(rhythm))

    def words(notes: range) -> Iterator[str]:
        for note in notes:
            opens_bar = bars[note] > (bars[note - 1] if note else 0)
            yield f"| {names[note]}" if opens_bar else str(names[note])

    return {use.name: _in_lines(" ".join(words(notes))) for use, notes in outline.spans}


def chords_to_table(changes: Sequence[ChordChange], rhythm: Rhythm) -> dict[str, str]:
    """By bar: `G 5:D7` is G from the bar's first note, and D7 from its fifth.

    `5+1:D7` starts a quarter note after that note does.
    """
    bars = bars_of(rhythm)
    numbers, table = bar_numbers(bars), dict[str, str]()
    for number, own in groupby(changes, lambda change: numbers[change.note]):
        words = table.get(str(number), "").split()
        for change in own:
            note = change.note - bars[number - bars[0].number].notes.start + 1
            delay = delay_text(change.delay)
            place = f"{note}{delay}:" if note > 1 or delay else ""
            words.append(place + str(change.chord or NO_CHORD).replace(" ", ""))
        table[str(number)] = " ".join(words)
    return table


def chords_from_table(
    table: Mapping[str, object], rhythm: Rhythm, version: int
) -> Iterator[ChordChange]:
    """The inverse of `chords_to_table`."""
    names = [_CHANGE.findall(word)[0][3] for text in table.values() for word in row(text).split()]
    # Before version 3, all names were English, and `Do` was written for D diminished.
    chords = {name: Chord.named(name) for name in names if version < 3}
    chords |= Chord.parse_all(n for n in names if n.upper() != NO_CHORD and not chords.get(n))
    bars = {str(bar.number): bar.notes for bar in bars_of(rhythm)} if table else {}
    for bar, text in table.items():
        taken = set()
        for note, sign, delay, name in (_CHANGE.findall(word)[0] for word in row(text).split()):
            notes, place = bars.get(bar, range(0)), int(note or 1)
            if not 1 <= place <= len(notes):
                raise InputError(
                    f"The chord {name} needs note {place} of bar {bar}. There is none."
                )
            if not note and (1, "") in taken:
                raise InputError(f"Say on which note of bar {bar} {name} starts, as in 3:{name}.")
            taken.add((place, delay))
            length = parse_length(delay) if delay else ZERO
            yield ChordChange(
                notes[place - 1], chords.get(name), -length if sign == "-" else length
            )


def verse_to_row(verse: Sequence[str]) -> str | list[str]:
    """A verse as a line, with `*` for no syllable; as a list if the line would be unclear."""
    line = " ".join(syllable or _NO_SYLLABLE for syllable in verse)
    return line if verse_from_row(line) == tuple(verse) else list(verse)


def verse_from_row(given: object) -> tuple[str, ...]:
    """The inverse of `verse_to_row`."""
    if isinstance(given, list):
        return tuple(map(str, given))
    return tuple("" if word == _NO_SYLLABLE else word for word in str(given).split())
