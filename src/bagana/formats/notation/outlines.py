"""The bar that each measure counts as when bars are selected on a score."""

from bagana.core.form.analysis import later_pickups
from bagana.core.tunes.tune import Tune
from bagana.formats.notation.measures import Barring, Measure, barring_of


def outline_numbers(tune: Tune, barring: Barring) -> dict[Measure, int]:
    """Each measure's bar number. One that is a later part's pickup has that of the next bar."""
    pickups = later_pickups(tune.form, tune.rhythm, tune.notes)

    def number(measure: Measure) -> int:
        first = measure.heads[0]
        leads_in = first.delay <= 0 and first.note in pickups.get(measure.number + 1, ())
        return measure.number + 1 if measure.start and leads_in else measure.number

    return {m: number(m) for blocks in barring.sections for block in blocks for m in block}


def outline_bars(tune: Tune) -> tuple[int, ...]:
    """For each written note, the `data-bar` of the outline that its first head is in."""
    numbers = outline_numbers(tune, barring_of(tune))
    return tuple(bar for measure, bar in numbers.items() for head in measure.heads if head.is_onset)
