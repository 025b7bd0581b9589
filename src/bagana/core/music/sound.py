"""The sounds that a tune can be played with."""

from bagana.core.errors import unknown

SOUNDS = ("harp", "lyre", "flute", "tone")


def sound_named(text: str) -> str:
    """The name of a sound, given in any letter case."""
    name = text.strip().lower()
    if name not in SOUNDS:
        raise unknown("sound", text, SOUNDS)
    return name
