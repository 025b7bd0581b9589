"""The scale of a whole tune."""

from bagana.core.music.pitch import Degree
from bagana.core.music.scale import Scale, scale_of
from bagana.core.tunes.marks import KeyChange
from bagana.core.tunes.tune import Tune


def tune_scale(tune: Tune) -> Scale | None:
    """None for fingers and symbols. A tune that changes key has the scale of its first key."""
    final = tune.notes[tune.form.played[-1]]
    if not (tune.key and isinstance(final, Degree)):
        return None
    changes = (mark.note for mark in tune.marks if isinstance(mark.sign, KeyChange) and mark.note)
    return scale_of(tune.key, tune.notes[: next(changes, None)], final)
