"""Draws the plan of a whole tune: metre, key, tempo, parts, and which bars restate which."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate, groupby

import numpy as np
from attrs import evolve, frozen

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.form_model import (
    END,
    FRESH,
    LIKENESSES,
    MOST_PARTS,
    NEW,
    NO_MODE,
    ONWARD,
    PICKUP_TICKS,
    Choice,
    FormModel,
    Numbers,
    cell_places,
    in_metre,
    part_contexts,
    restatement_contexts,
    return_contexts,
)
from bagana.core.music.bar_form import BarForm, Cell, Likeness, Link, Part, cells, cells_per_bar
from bagana.core.music.parts import letters
from bagana.core.music.pitch import MODES, Key, Pitch, mode_named
from bagana.core.music.rhythm import Metre
from bagana.core.music.template import USUAL_TEMPO

_WIDEST_SHIFT = 7
_VARIED_BARS = 2
# The cell at each place of each part so far, and how far it is moved from its first statement.
_Known = dict[tuple[int, int], tuple[Cell, int]]


@frozen
class Plan:
    """All that is settled before the rhythm. `tempo` is in quarter notes a minute.

    `register` is the mean pitch to aim at, as a MIDI number. Fingers have neither it nor a key.
    """

    bar_form: BarForm
    tempo: float
    key: Key | None = None
    register: int | None = None


def _fits(known: _Known, part: int, place: int, before: Numbers, outcome: Numbers) -> bool:
    """Whether a cell can restate so: its source is written already, and it is not moved too far."""
    likeness, parts, back, shift = before if outcome == ONWARD else outcome
    source = known.get((part - parts, place - back)) if likeness >= 0 else None
    return outcome == FRESH or bool(source and abs(source[1] + shift) <= _WIDEST_SHIFT)


@frozen
class _Drawing:
    model: FormModel
    rng: np.random.Generator

    def draw(
        self,
        choice: Choice,
        contexts: Sequence[Numbers],
        default: Numbers,
        allows: Callable[[Numbers], object] = bool,
    ) -> Numbers:
        """From the fullest context; or, as often as its outcome was rare, another from a barer."""
        drawn, passed = default, set[Numbers]()
        for tally in self.model.found(choice, contexts):
            allowed = {o: count for o, count in tally.counts if o not in passed and allows(o)}
            if allowed:
                edges = list(accumulate(allowed.values()))
                drawn = list(allowed)[bisect_right(edges, self.rng.random() * edges[-1])]
                if self.rng.random() * (edges[-1] + tally.others) < edges[-1]:
                    break
                passed.update(allowed)
        return drawn

    def metre(self, asked: Metre | str | None) -> Metre:
        if asked is None:
            return Metre(*self.draw("metre", [()], (4, 4)))
        metre, known = Metre.parse(str(asked)), self.model.metres
        if metre not in known:
            raise InputError(
                f"The style has no tune in {metre}. Its metres are {', '.join(map(str, known))}.",
                option="metre",
            )
        return metre

    def mode(self, metre: Metre, asked: str | None) -> int:
        if asked is None:
            return self.draw("mode", in_metre(metre), (NO_MODE,))[0]
        mode, known = mode_named(asked), self.model.modes
        if mode not in known:
            has = f"Its modes are {', '.join(known)}" if known else "It is not of pitched notes"
            raise InputError(f"The style has no tune in {mode}. {has}.", option="mode")
        return list(MODES).index(mode)

    def key(self, metre: Metre, mode: int) -> tuple[Key, int]:
        name = list(MODES)[mode]

        def key_on(tonic: Numbers) -> Key:
            return Key(Pitch(35 + tonic[0], tonic[1]), name)

        # A tonic from another mode must not bring a remote signature with it.
        plain = (MODES[name], 0)
        tonic = self.draw(
            "tonic", in_metre(metre, mode), plain, lambda t: abs(key_on(t).fifths) < 6
        )
        (register,) = self.draw("register", in_metre(metre, *tonic), (71,))
        return key_on(tonic).in_register_of([register]), register

    def part(self, metre: Metre, before: Sequence[Part], part: Part, bars: int | None) -> Part:
        """The part, with a length and perhaps endings."""
        earlier = next((other for other in before if other.letter == part.letter), None)
        usual = (before[-1].length if before else 8,)
        contexts = part_contexts("length", metre, before, part.times)
        length = bars or (earlier.length if earlier else self.draw("length", contexts, usual)[0])
        ending = 0
        if part.times == 2:
            contexts = part_contexts("endings", metre, before)
            (ending,) = self.draw("endings", contexts, (0,), lambda bars: 2 * bars[0] <= length)
        return evolve(part, bars=length - ending, endings=(ending, ending) if ending else ())

    def parts(self, metre: Metre, bars: int | None) -> list[Part]:
        parts, unused = list[Part](), letters()
        while len(parts) < MOST_PARTS:
            contexts, default = (
                part_contexts("part", metre, parts),
                (NEW if len(parts) < 2 else END,),
            )
            (first,) = self.draw("part", contexts, default, lambda o: o[0] < len(parts))
            if first == END and parts:
                break
            times, runs_on = self.draw("times", part_contexts("times", metre, parts), (1, 0))
            letter = parts[first].letter if first >= 0 and times == 1 else next(unused)
            is_joined = bool(runs_on and parts) and times == parts[-1].times == 1
            parts.append(self.part(metre, parts, Part(letter, 0, times, runs_on=is_joined), bars))
        return parts

    def links(self, form: BarForm, primes: Sequence[bool] | None) -> Iterator[tuple[Cell, Link]]:
        """What cells restate. `primes` says which parts vary an earlier one, if a user chose."""
        spans, size = cells(form), cells_per_bar(form.metre)
        places, names = cell_places(form, spans), [part.letter for part in form.parts]
        (repetition,) = self.draw("repetition", in_metre(form.metre), (1,))
        known: _Known = {}
        before = FRESH
        for cell, (part, place) in zip(spans, places, strict=True):
            if place < 0:
                continue
            before, first = before if place else FRESH, names.index(names[part])

            fits = partial(_fits, known, part, place, before)
            if first == part:
                contexts = restatement_contexts(form, repetition, cell, place, before)
                outcome = self.draw("restatement", contexts, FRESH, fits)
                before = before if outcome == ONWARD else outcome
            else:
                is_exact = self._returns_exactly(form.parts[part], cell, before, primes)
                likeness = LIKENESSES.index(Likeness.EXACT if is_exact else Likeness.VARIED)
                before = (likeness, part - first, 0, 0)
            moved = 0
            if before != FRESH and fits(before):
                source, moved = known[part - before[1], place - before[2]]
                back = size * (cell.bar - source.bar) + bool(cell.start) - bool(source.start)
                link = Link(back, LIKENESSES[before[0]], before[3])
                if cell.stop - cell.start == source.stop - source.start:
                    yield cell, link
                elif link.likeness is not Likeness.RHYTHM:
                    yield cell, Link(back, Likeness.VARIED)
            known.setdefault((part, place), (cell, moved + before[3]))

    def _returns_exactly(
        self, part: Part, cell: Cell, before: Numbers, primes: Sequence[bool] | None
    ) -> bool:
        if primes is not None:
            return not primes[cell.part] or cell.bar_in_part < part.length - _VARIED_BARS
        was_exact = before == FRESH or LIKENESSES[before[0]] is Likeness.EXACT
        return bool(self.draw("return", return_contexts(part, cell, was_exact), (1,))[0])


def _asked_parts(form: str) -> list[tuple[str, int, bool]]:
    """`AABA'` as each written part's letter, its number of times, and whether it has a prime."""
    text = re.sub(r"[\s,\-]", "", form.upper()).translate(str.maketrans("′’", "''"))
    if not re.fullmatch(r"([A-Z]'?)+", text):
        raise InputError(
            f"Cannot read the form {form!r}. Write a letter for each part, as in AABB or ABA'.",
            option="form",
        )
    runs = groupby(re.findall(r"[A-Z]'?", text))
    return [(name[0], len(list(run)), len(name) > 1) for name, run in runs]


def draw_plan(
    model: FormModel,
    rng: np.random.Generator,
    *,
    metre: Metre | str | None = None,
    mode: str | None = None,
    form: str | None = None,
    bars: int | None = None,
) -> Plan:
    """A plan as the corpus has them. `form` is such as `AABB`, and `bars` is each part's length."""
    if bars is not None and bars < 1:
        raise InputError(f"A part cannot have {bars} bars. Give 1 or more.", option="bars")
    drawing = _Drawing(model, rng)
    metre = drawing.metre(metre)
    mode_number = drawing.mode(metre, mode)
    asked = None if form is None else _asked_parts(form)
    limits.DRAWN_BARS.check(len(asked or ()))
    parts = [] if asked else drawing.parts(metre, bars)
    for letter, times, _ in asked or ():
        parts.append(drawing.part(metre, parts, Part(letter, 0, times), bars))
    limits.DRAWN_BARS.check(sum(part.written_bars for part in parts))
    own = in_metre(metre)[:1]
    (ticks,) = drawing.draw("pickup", own, (0,), lambda o: o[0] < metre.bar * PICKUP_TICKS)
    plain = BarForm(metre, tuple(evolve(p, pickup=Fraction(ticks, PICKUP_TICKS)) for p in parts))
    links, size = plain.links, cells_per_bar(metre)
    for cell, link in drawing.links(plain, [prime for *_, prime in asked] if asked else None):
        links[size * (cell.bar - 1) + bool(cell.start)] = link
    (tempo,) = drawing.draw("tempo", own, (USUAL_TEMPO,))
    if mode_number == NO_MODE:
        return Plan(plain.with_links(links), tempo)
    return Plan(plain.with_links(links), tempo, *drawing.key(metre, mode_number))
