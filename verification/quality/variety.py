"""How much a batch of tunes repeats itself, and how much it copies from a corpus."""

from collections.abc import Sequence
from statistics import mean

from bagana.core.tunes.tune import Tune
from verification.quality.heard import distinct_share, heard, runs

_OPENING = 6
_FIGURE = 4


def _rhythm(tune: Tune) -> tuple[object, ...]:
    notes = heard(tune)
    return tuple(zip(notes.place.tolist(), notes.length.tolist(), strict=True))


def _degrees(tune: Tune) -> str:
    return "".join(chr(ord("a") + degree) for degree in heard(tune).degree)


def _longest_run(notes: str, text: str) -> int:
    length = 0
    for start in range(len(notes)):
        while start + length < len(notes) and notes[start : start + length + 1] in text:
            length += 1
    return length


def copied_run(tunes: Sequence[Tune], corpus: Sequence[Tune]) -> float:
    """The mean length of each tune's longest run of played degrees that a corpus tune has."""
    text = " ".join(map(_degrees, corpus))
    return mean(_longest_run(_degrees(tune), text) for tune in tunes)


def _likeness(tunes: Sequence[Tune]) -> float:
    """The mean Jaccard index of each tune's four-note figures and its likest neighbour's."""
    figures = [set(runs(_degrees(tune), _FIGURE)) for tune in tunes]
    return mean(
        max(len(own & other) / len(own | other) for other in figures if other is not own)
        for own in figures
    )


def sameness(tunes: Sequence[Tune], corpus: Sequence[Tune]) -> dict[str, float]:
    """Each figure is higher for a batch that is less varied, or that copies more."""
    known, rhythms = set(map(_rhythm, corpus)), list(map(_rhythm, tunes))
    return {
        "repeated rhythms": 1 - distinct_share(rhythms),
        "a corpus tune's rhythm": mean(rhythm in known for rhythm in rhythms),
        "repeated openings": 1 - distinct_share([_degrees(tune)[:_OPENING] for tune in tunes]),
        "likeness within a batch": _likeness(tunes),
        "copied run": copied_run(tunes, corpus),
    }
