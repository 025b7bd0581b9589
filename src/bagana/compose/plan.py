"""Draws the plan of a whole tune: metre, key, tempo, parts, and which bars restate which."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby, islice

import numpy as np
from attrs import evolve, frozen

from bagana.compose.parameters import DEFAULT_PARAMETERS, ComposerParameters
from bagana.compose.restatements import Chooser, with_restatements
from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.form.bar_form import BarForm, Likeness, Link, Part, cells_per_bar
from bagana.core.form.parts import letters
from bagana.core.music.pitch import MODES, Key, Pitch, mode_named
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.template import USUAL_TEMPO
from bagana.models.form import model as choices
from bagana.models.form.exemplar import Exemplar


@frozen
class TunePlan:
    """All that is settled before the rhythm. `tempo` is in quarter notes a minute.

    `register` is the mean pitch to aim at, as a MIDI number. Fingers have neither it nor a key.
    `pace` is the `pace_of` to aim at, if the corpus has a usual one in this metre. An `exemplar`
    gives the key and the sketch, and perhaps the form.
    """

    bar_form: BarForm
    tempo: float
    key: Key | None = None
    register: int | None = None
    pace: int | None = None
    exemplar: Exemplar | None = None


@frozen
class PlanChooser(Chooser):
    """Draws the choices about a whole tune, and checks those that were asked for."""

    def metre(self, asked: Metre | str | None) -> Metre:
        if asked is None:
            beats, unit = self.draw("metre", [()], (4, 4))
            return Metre(beats, unit)
        metre, known = Metre.parse(str(asked)), self.model.metres
        if metre not in known:
            raise InputError(
                f"The style has no tune in {metre}. Its metres are {', '.join(map(str, known))}.",
                option="metre",
            )
        return metre

    def mode(self, metre: Metre, asked: str | None) -> int:
        if asked is None:
            return self.draw("mode", choices.in_metre(metre), (choices.NO_MODE,))[0]
        mode, known = mode_named(asked), self.model.modes
        if mode not in known:
            has = f"Its modes are {', '.join(known)}" if known else "It is not of pitched notes"
            raise InputError(f"The style has no tune in {mode}. {has}.", option="mode")
        return list(MODES).index(mode)

    def key(self, metre: Metre, mode: int) -> tuple[Key, int]:
        name = list(MODES)[mode]

        def key_on(tonic: choices.Numbers) -> Key:
            return Key(Pitch(35 + tonic[0], tonic[1]), name)

        # A tonic from another mode must not bring a remote signature with it.
        plain = (MODES[name], 0)
        tonic = self.draw(
            "tonic", choices.in_metre(metre, mode), plain, lambda t: abs(key_on(t).fifths) < 6
        )
        (register,) = self.draw("register", choices.in_metre(metre, *tonic), (71,))
        return key_on(tonic).in_register_of([register]), register

    def part(self, metre: Metre, before: Sequence[Part], part: Part, bars: int | None) -> Part:
        """The part, with a length and perhaps endings."""
        earlier = next((other for other in before if other.letter == part.letter), None)
        usual = (before[-1].length if before else 8,)
        contexts = choices.part_contexts("length", metre, before, part.times)
        length = bars or (earlier.length if earlier else self.draw("length", contexts, usual)[0])
        ending = 0
        if part.times == 2:
            contexts = choices.part_contexts("endings", metre, before)
            (ending,) = self.draw("endings", contexts, (0,), lambda bars: 2 * bars[0] <= length)
        return evolve(part, bars=length - ending, endings=(ending, ending) if ending else ())

    def parts(self, metre: Metre, bars: int | None, given: Sequence[Part]) -> list[Part]:
        parts, unused = list(given), islice(letters(), len(given), None)
        while len(parts) < choices.MOST_PARTS:
            contexts = choices.part_contexts("part", metre, parts)
            default = (choices.NEW if len(parts) < 2 else choices.END,)
            (first,) = self.draw("part", contexts, default, lambda o: o[0] < len(parts))
            if first == choices.END and len(parts) > len(given):
                break
            times, runs_on = self.draw(
                "times", choices.part_contexts("times", metre, parts), (1, 0)
            )
            letter = parts[first].letter if first >= 0 and times == 1 else next(unused)
            is_joined = bool(runs_on and parts) and times == parts[-1].times == 1
            parts.append(self.part(metre, parts, Part(letter, 0, times, runs_on=is_joined), bars))
        return parts


def form_letters(form: str) -> list[str]:
    """The letters of a form such as `AABA'`, each with any prime."""
    text = re.sub(r"[\s,\-]", "", form.upper()).translate(str.maketrans("′’", "''"))
    if not re.fullmatch(r"([A-Z]'?)+", text):
        raise InputError(
            f"Cannot read the form {form!r}. Write a letter for each part, as in AABB or ABA'.",
            option="form",
        )
    return re.findall(r"[A-Z]'?", text)


def _asked_parts(form: str) -> list[tuple[str, int, bool]]:
    """Each written part's letter, its number of times, and whether it has a prime."""
    runs = groupby(form_letters(form))
    return [(name[0], len(list(run)), len(name) > 1) for name, run in runs]


def closing(form: BarForm) -> BarForm:
    """Lets each part close: its last cell may copy a part's last cell, but only vary another."""
    links = list(form.links)
    lasts = {(first - 1) * cells_per_bar(form.metre) - 1 for first in form.first_bars[1:]}
    for last in lasts:
        if (link := links[last]) and (link.shift or last - link.back not in lasts):
            links[last] = Link(link.back, Likeness.VARIED)
    return evolve(form, links=tuple(links))


def _has_form(
    exemplar: Exemplar, asked: Sequence[tuple[str, int, bool]] | None, bars: int | None
) -> bool:
    parts = exemplar.sketch.bar_form.parts
    has_parts = not asked or asked == [(part.letter, part.times, False) for part in parts]
    return has_parts and all(bars in (None, p.length) for p in parts) and exemplar.has_plain_form


def in_mode(exemplars: Sequence[Exemplar], mode: int) -> list[Exemplar]:
    name = None if mode == choices.NO_MODE else list(MODES)[mode]
    return [each for each in exemplars if (each.key and each.key.mode) == name]


def draw_plan(
    model: choices.FormModel,
    rng: np.random.Generator,
    parameters: ComposerParameters = DEFAULT_PARAMETERS,
    *,
    metre: Metre | str | None = None,
    mode: str | None = None,
    form: str | None = None,
    bars: int | None = None,
    given: Sequence[Part] = (),
    exemplars: Sequence[Exemplar] = (),
) -> TunePlan:
    """A plan as the corpus has them. `form` is such as `AABB`, and `bars` is each part's length.

    The `given` parts come first, in place of as many that the form has.
    """
    if bars is not None and bars < 1:
        raise InputError(f"A part cannot have {bars} bars. Give 1 or more.", option="bars")
    chooser = PlanChooser(model, rng, parameters)
    is_metre_open, metre = metre is None, chooser.metre(metre)
    mode_number = chooser.mode(metre, mode)
    asked = None if form is None else _asked_parts(form)
    limits.DRAWN_BARS.check(len(asked or ()))
    own = choices.in_metre(metre)[:1]
    (tempo,) = chooser.draw("tempo", own, (USUAL_TEMPO,))
    same_mode = in_mode(exemplars, mode_number)
    alike = [each for each in same_mode if each.sketch.bar_form.metre == metre]
    formed = [] if given else [each for each in alike if _has_form(each, asked, bars)]
    formed = [each for each in formed if is_metre_open or not each.sketch.bar_form.odd_bars]
    exemplar = pool[rng.integers(len(pool))] if (pool := formed or alike or same_mode) else None
    if exemplar and formed:
        return TunePlan(exemplar.sketch.bar_form, tempo, exemplar.key, exemplar=exemplar)
    parts = [] if asked else chooser.parts(metre, bars, given)
    for place, (letter, times, _) in enumerate(asked or ()):
        is_given = place < len(given)
        parts.append(
            evolve(given[place], letter=letter)
            if is_given
            else chooser.part(metre, parts, Part(letter, 0, times), bars)
        )
    limits.DRAWN_BARS.check(sum(part.written_bars for part in parts))
    (ticks,) = chooser.draw("pickup", own, (0,), lambda o: o[0] < metre.bar * choices.PICKUP_TICKS)
    plain = BarForm(
        metre, tuple(evolve(p, pickup=Fraction(ticks, choices.PICKUP_TICKS)) for p in parts)
    )
    whole = with_restatements(chooser, plain, [prime for *_, prime in asked or ()])
    whole = closing(whole)
    if exemplar:
        return TunePlan(whole, tempo, exemplar.key, exemplar=exemplar)
    pace = next(iter(chooser.draw("pace", own, ())), None)
    if mode_number == choices.NO_MODE:
        return TunePlan(whole, tempo, pace=pace)
    return TunePlan(whole, tempo, *chooser.key(metre, mode_number), pace)
