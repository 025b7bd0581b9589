"""Form analysis is slow, so training analyses a sample of the corpus, and each tune only once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import ceil

from attrs import frozen

from bagana.core.form.analysis import bar_form_of
from bagana.core.form.bar_form import BarForm
from bagana.core.form.form import Form
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.to_template import form_of
from bagana.core.tunes.tune import Tune

_MOST_TUNES, _MOST_NOTES, _FEWEST_IN_METRE = 800, 100_000, 12
# Reading and fitting a huge corpus take so long that less time is left for the sample.
_HUGE, _MOST_OF_HUGE = 5_000, 500


@frozen(eq=False)
class AnalysedTune:
    """A tune with its form, found on demand. Variants of one tune have the same `group`."""

    tune: Tune
    group: int

    @cached_property
    def form(self) -> Form:
        return form_of(self.tune)

    @cached_property
    def bar_form(self) -> BarForm:
        return bar_form_of(self.form, self.tune.rhythm, self.tune.notes)


def analysed_sample(
    tunes: Sequence[Tune], groups: Iterable[int] | None = None
) -> list[AnalysedTune]:
    """All of a small corpus, or an even sample that keeps some tunes of every metre."""
    by_metre = defaultdict[Metre, list[AnalysedTune]](list)
    for tune, group in zip(tunes, range(len(tunes)) if groups is None else groups, strict=True):
        by_metre[tune.rhythm[0].metre.counted].append(AnalysedTune(tune, int(group)))
    most = _MOST_TUNES if len(tunes) < _HUGE else _MOST_OF_HUGE
    share = min(most / len(tunes), _MOST_NOTES / sum(len(tune.notes) for tune in tunes))
    sample: list[AnalysedTune] = []
    for own in by_metre.values():
        count = min(max(ceil(share * len(own)), _FEWEST_IN_METRE), len(own))
        sample += (own[i * len(own) // count] for i in range(count))
    return sample
