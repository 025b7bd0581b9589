"""The sketch of a whole new tune: an exemplar's, or else one that is drawn trait by trait."""

from functools import partial

import numpy as np
from attrs import evolve

from bagana.compose.plan import TunePlan
from bagana.compose.restatements import Chooser
from bagana.core.tunes.character import MODE_COUNT, Character, Characters
from bagana.core.tunes.template import Sketch
from bagana.models.form.traits import SHARE, TRAITS, contexts_of, setting
from bagana.models.viewpoints.definitions import DEGREES
from bagana.models.viewpoints.encoded import mode_number

# The grades of a degree's share.
_UNKNOWN, _UNUSED = 0, 1


def sketch_for(plan: TunePlan, chooser: Chooser, characters: Characters) -> Sketch:
    """The exemplar's, as far as it fits the form. `characters` are a version 2 style's counts."""
    if plan.exemplar:
        own = plan.exemplar.sketch
        fits = own.bar_form is plan.bar_form
        return own if fits else evolve(own.roughly, bar_form=plan.bar_form)
    known = _traits(plan, chooser)
    character = _counted_character(characters, mode_number(plan.key), chooser.rng)
    if known.keys() >= set(Character._fields):
        character = Character(*(known[name] for name in Character._fields))
    return Sketch(
        plan.bar_form,
        known.get("centre"),
        character,
        known.get("scale", 0),
        (known["final"],) if "final" in known else (),
        shares=_shares(known, chooser) if "scale" in known else (),
        widest=known.get("widest"),
        triadic=known.get("triadic"),
        leaping=known.get("leaping"),
    )


def _traits(plan: TunePlan, chooser: Chooser) -> dict[str, int]:
    """Each trait of which the style names a value that agrees with those before it."""
    known = setting(plan.key, plan.bar_form.metre)
    if plan.key and plan.register:
        known["centre"] = round((plan.register - plan.key.tonic.midi) * 7 / 12)

    def agrees(trait: str, outcome: tuple[int, ...]) -> bool:
        (value,) = outcome
        if trait == "chromatic" and "scale" in known:
            # Degrees from the eighth on are accidentals.
            return bool(value) == bool(known["scale"] >> 7)
        if "final" not in known:
            return True
        if trait == "scale":
            return bool(value >> known["final"] % 7 & 1)
        height = known["final"] - known.get("centre", known["final"])
        return value >= {"above": height, "below": -height}.get(trait, value)

    for trait, contexts in TRAITS.items():
        if trait not in known:
            found = chooser.draw(trait, contexts_of(contexts, known), (), partial(agrees, trait))
            known.update(zip((trait,), found, strict=False))
    return known


def _shares(known: dict[str, int], chooser: Chooser) -> tuple[int, ...]:
    return tuple(
        chooser.draw("share", contexts_of(SHARE, known | {"degree": degree}), (_UNKNOWN,))[0]
        if known["scale"] >> degree & 1
        else _UNUSED
        for degree in range(DEGREES)
    )


def _counted_character(
    counts: Characters, mode: int, random: np.random.Generator
) -> Character | None:
    """Each trait as the corpus has it; None if some trait has no counts."""
    if not counts or not all(map(any, counts[:-1])):
        return None
    chromatic = np.reshape(counts[-1], (MODE_COUNT, -1))[mode] + (1e-9, 0, 0)
    rows = (np.array(row) for row in (*counts[:-1], chromatic))
    return Character(*(int(random.choice(len(row), p=row / row.sum())) for row in rows))
