"""Exemplars as a companion file holds them.

A part is its letter, bars, times, endings, pickup and whether it runs on. `links` has a word for
each cell: `-` if it is new, or how many cells back its source is, `e`xact, `v`aried or in
`r`hythm, and the steps by which it is moved. `phrases` has the six numbers of each `PhrasePlan`.
"""

import re
from fractions import Fraction
from functools import lru_cache
from typing import Any

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.form.bar_form import BarForm, Likeness, Link, Part
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.character import CHROMATIC_LEVELS, SIZES, Character
from bagana.core.tunes.template import Sketch
from bagana.models.form.exemplar import Exemplar, PhrasePlan
from bagana.models.viewpoints.definitions import DEGREES, GAPS, PITCH

_LIKENESSES = {likeness.value[0]: likeness for likeness in Likeness}
_LINK = re.compile(r"([1-9][0-9]{0,6})([evr])(-?[0-7])")
_HEIGHTS, _COUNTS = range(-200, 200), range(10**7)
_key, _metre = lru_cache(Key.parse), lru_cache(Metre.parse)


def exemplar_to_table(exemplar: Exemplar) -> dict[str, object]:
    sketch, form = exemplar.sketch, exemplar.sketch.bar_form
    links = (f"{k.back}{k.likeness.value[0]}{k.shift}" if k else "-" for k in form.links)
    return {
        "key": exemplar.key and exemplar.key.with_octave,
        "metre": str(form.metre),
        "parts": [
            [p.letter, p.bars, p.times, list(p.endings), str(p.pickup), p.runs_on]
            for p in form.parts
        ],
        "links": " ".join(links),
        "odd bars": [[number, str(metre)] for number, metre in form.odd_bars],
        "centre": sketch.centre,
        "character": sketch.character,
        "scale": sketch.scale,
        "finals": sketch.finals,
        "centres": sketch.centres,
        "extremes": sketch.extremes,
        "widest": sketch.widest,
        "triadic": sketch.triadic,
        "leaping": sketch.leaping,
        "shares": "".join(map(str, sketch.shares)),
        "vocabulary": " ".join(map(str, exemplar.vocabulary)),
        "last note": exemplar.last_note,
        "phrases": " ".join(str(number) for phrase in exemplar.phrases for number in phrase),
        "melisma": exemplar.melisma,
    }


@lru_cache(maxsize=1024)
def _link(word: str) -> Link | None:
    if word == "-":
        return None
    [(back, likeness, shift)] = _LINK.findall(word)
    return Link(int(back), _LIKENESSES[likeness], int(shift))


def _within(allowed: range, values: Any, count: int | None = None) -> tuple[int, ...]:
    numbers = tuple(map(int, values))
    if count not in (None, len(numbers)) or not all(map(allowed.__contains__, numbers)):
        raise ValueError("A number is out of range.")
    return numbers


def _part(letter: str, bars: int, times: int, endings: Any, pickup: str, runs_on: bool) -> Part:
    bars, times, *ends = _within(_COUNTS, (bars, times, *endings))
    quarters = Fraction(*_within(_COUNTS, pickup.split("/")))
    return Part(str(letter), bars, times, tuple(ends), quarters, bool(runs_on))


def _phrases(text: str) -> tuple[PhrasePlan, ...]:
    numbers = [*map(int, text.split())]
    phrases = tuple(PhrasePlan(*numbers[i : i + 6]) for i in range(0, len(numbers), 6))
    if (
        any(min(p.bars, p.notes, p.breath) < 1 for p in phrases)
        or max([0, *map(abs, numbers)]) not in _COUNTS
    ):
        raise ValueError("A phrase is out of range.")
    return phrases


def _exemplar(table: dict[str, Any]) -> Exemplar:
    parts = tuple(_part(*part) for part in table["parts"])
    limits.PLAYED_BARS.check(sum(part.written_bars for part in parts))
    odd_bars = tuple((int(number), _metre(metre)) for number, metre in table["odd bars"])
    links = tuple(map(_link, table["links"].split()))
    form = BarForm(_metre(table["metre"]), parts, links, odd_bars)
    sizes = zip((*SIZES[:-1], CHROMATIC_LEVELS), table["character"], strict=True)
    widest, triadic, leaping = _within(_COUNTS, map(table.get, ("widest", "triadic", "leaping")))
    sketch = Sketch(
        form,
        _within(_HEIGHTS, [table["centre"]])[0],
        Character(*(_within(range(size), [level])[0] for size, level in sizes)),
        _within(range(2**DEGREES), [table["scale"]])[0],
        _within(_HEIGHTS, table["finals"]),
        _within(_HEIGHTS, table["centres"]),
        _within(range(PITCH.predicted.sizes["in template"]), table["shares"], DEGREES),
        _within(_COUNTS, table["extremes"]),
        widest,
        triadic,
        leaping,
    )
    vocabulary = _within(_COUNTS, table["vocabulary"].split(), len(GAPS) + 2)
    if not parts or not any(vocabulary[:-1]):
        raise ValueError("It is empty.")
    key = table["key"] and _key(table["key"])
    melisma = table["melisma"] and _within(range(101), [table["melisma"]])[0]
    last_note = _within(_COUNTS, table["last note"], 2)
    return Exemplar(key, sketch, vocabulary, last_note, _phrases(table["phrases"]), melisma)


def exemplars_from_list(tables: Any) -> tuple[Exemplar, ...]:
    try:
        return tuple(map(_exemplar, tables))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        raise InputError("Its exemplars are damaged. Train again.") from None
