"""An exemplar: the plan of one of the corpus's tunes, with none of its notes or rhythms."""

from functools import cached_property
from typing import NamedTuple

from attrs import frozen

from bagana.core import limits
from bagana.core.music.pitch import Key
from bagana.core.tunes.template import Sketch


class PhrasePlan(NamedTuple):
    """A phrase starts at `place` ticks in a bar, and has `bars` downbeats from that of `bar` on.

    Its last note is at the height `final`, and `breath` ticks before the next phrase.
    """

    bar: int
    place: int
    bars: int
    notes: int
    breath: int
    final: int


@frozen(cache_hash=True)
class Exemplar:
    """A tune's key, its sketch, how often it uses each note value, and its last note's length.

    A new tune takes all from one exemplar, so that they go together as they do in the corpus.
    Its `phrases` are as played. `melisma` is the hundredths of its notes that hold a syllable.
    """

    key: Key | None
    sketch: Sketch
    vocabulary: tuple[int, ...]
    last_note: tuple[int, ...]
    phrases: tuple[PhrasePlan, ...] = ()
    melisma: int | None = None

    @cached_property
    def has_plain_form(self) -> bool:
        """Whether a new tune can have its parts: each has bars, and two endings or none."""
        form, parts = self.sketch.bar_form, self.sketch.bar_form.parts
        shortest = min(metre.bar for metre in (form.metre, *dict(form.odd_bars).values()))
        return len(form.links) == form.cell_count <= 2 * limits.DRAWN_BARS.most and all(
            part.bars > 0
            and part.pickup < shortest
            and (not part.endings or (part.times == len(part.endings) == 2 and all(part.endings)))
            and (not part.runs_on or (before is not None and before.times == part.times == 1))
            for before, part in zip((None, *parts), parts, strict=False)
        )
