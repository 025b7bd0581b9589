"""A sketch as a run of single choices, which a style can share where it cannot share exemplars."""

from collections.abc import Iterator, Mapping

from bagana.core.music.pitch import MODES, Key
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.template import Sketch
from bagana.models.form.model import NO_MODE, Choice, Numbers

# The traits in the order of drawing, each with its contexts, the most specific first.
TRAITS: dict[Choice, tuple[str, ...]] = {
    "centre": ("mode",),
    "final": ("mode centre", "mode"),
    "above": ("mode centre final", "mode centre", "centre", ""),
    "below": ("mode centre above", "mode centre", "centre", ""),
    "scale": ("mode final below", "mode final", "mode"),
    "chromatic": ("scale", "mode", ""),
    "stride": ("beats unit above below", "beats unit", ""),
    "standing": ("beats unit stride", "stride", ""),
    "leaping": ("stride standing", "stride", ""),
    "triadic": ("beats unit stride leaping", "stride leaping", "leaping", ""),
    "widest": ("leaping above below", "leaping", ""),
}
# How much a tune uses each degree of its scale.
SHARE = ("degree mode centre final", "degree mode centre", "degree mode", "degree")
# No context has this value.
_UNKNOWN = -1000


def setting(key: Key | None, metre: Metre) -> dict[str, int]:
    """What is known before any trait."""
    mode = list(MODES).index(key.mode) if key else NO_MODE
    return {"mode": mode, "beats": metre.beats, "unit": metre.unit}


def contexts_of(names: tuple[str, ...], known: Mapping[str, int]) -> list[Numbers]:
    return [tuple(known.get(name, _UNKNOWN) for name in context.split()) for context in names]


def trait_choices(
    sketch: Sketch, key: Key | None
) -> Iterator[tuple[Choice, list[Numbers], Numbers]]:
    """The choices that would give a whole sketch's traits, with their contexts and outcomes."""
    assert sketch.character
    known = setting(key, sketch.bar_form.metre) | sketch.character._asdict()
    known["final"] = sketch.finals[-1]
    known |= {name: getattr(sketch, name) for name in TRAITS if name not in known}
    for trait, contexts in TRAITS.items():
        yield trait, contexts_of(contexts, known), (known[trait],)
    for degree, share in enumerate(sketch.shares):
        if sketch.scale >> degree & 1:
            yield "share", contexts_of(SHARE, known | {"degree": degree}), (share,)
