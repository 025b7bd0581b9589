"""What a corpus's tunes are like, in a musician's terms: scales, range, moves, rhythms, forms."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, pairwise
from statistics import median_low
from typing import Generic, TypeVar

from attrs import frozen

from bagana.core.form.analysis import bar_form_of
from bagana.core.music.bars import bars_of
from bagana.core.music.pitch import Degree
from bagana.core.music.rhythm import Metre, Rhythm, with_metre
from bagana.core.music.scale import Scale
from bagana.core.music.symbols import Symbol, Word
from bagana.core.tunes.tune import Tune
from bagana.core.tunes.tune_scale import tune_scale
from bagana.models.melody.ranges import steps_of
from bagana.models.style import Style

T = TypeVar("T", bound=Hashable)

# Samples of this size give stable shares. Finding forms is slow, so that sample is smaller.
_MOST_SCALES, _MOST_TUNES, _MOST_FORMS = 1000, 500, 100
_SHOWN, _METRES, _RARE_METRE = 4, 2, 0.15
_FIGURE_NOTES, _CADENCE_NOTES = 4, 3


@frozen
class Common(Generic[T]):
    """A value, such as a cadence, and its relative frequency."""

    what: T
    share: float


@frozen
class Outline:
    """A form as played, such as AABB, and the lengths in bars that its parts have."""

    letters: str
    bars: tuple[int, ...]


@frozen
class ShareBasis:
    """How many tunes some shares were `counted` in, `among` all those that they speak for."""

    counted: int
    among: int

    @property
    def is_sample(self) -> bool:
        return self.counted < self.among


@frozen
class UsedScale:
    """A scale, how many tunes use it, and how many of them end on each degree, commonest first."""

    name: str
    degrees: tuple[str, ...]
    tunes: int
    finals: tuple[tuple[str, int], ...]


@frozen
class ScaleCounts:
    """The scales of some tunes, commonest first. Fingers and symbols have none.

    `pentatonic` counts the tunes in any pentatonic scale, and `of_key` those that the name of their
    key describes.
    """

    used: tuple[UsedScale, ...]
    pentatonic: int
    of_key: int
    basis: ShareBasis

    @property
    def follow_signatures(self) -> bool:
        """Whether the key signatures' modes describe the tunes, all but a few."""
        return 4 * self.of_key >= 3 * self.basis.counted


@frozen
class Portrait:
    """A corpus's habits, each list commonest first. Notes come from the commonest mode's tunes.

    `lowest` and `highest` are the median tune's. `scale` has the usual notes between them, and
    `moves` the share of each size of move, in steps. `rhythms` are whole bars, for each metre.
    Rhythms, pickups and forms come from the tunes that have a rhythm of their own, and `scales`
    from the tunes of every mode.
    """

    scales: ScaleCounts
    lowest: Symbol
    highest: Symbol
    scale: Word
    moves: tuple[Common[int], ...]
    figures: tuple[Common[Word], ...]
    finals: tuple[Common[Symbol], ...]
    cadences: tuple[Common[Word], ...]
    rhythms: tuple[tuple[Metre, tuple[Common[Rhythm], ...]], ...]
    forms: tuple[Common[Outline], ...]
    pickups: float | None
    of_notes: ShareBasis
    of_rhythms: ShareBasis
    of_forms: ShareBasis


def portrait_of(style: Style, tunes: Sequence[Tune]) -> Portrait:
    """The portrait of the tunes that a style learned, or of an even sample if they are many."""
    in_mode = [tune for tune in tunes if (tune.key and tune.key.mode) == style.chain.mode]
    with_rhythm = [tune for tune in tunes if not tune.rhythm_is_ours]
    own, timed = _sample(in_mode), _sample(with_rhythm)
    outlined = _sample(timed, _MOST_FORMS)
    rows = [[style.places[note] for note in tune.notes] for tune in own]
    low, high = median_low(map(min, rows)), median_low(map(max, rows))
    steps = steps_of(style.alphabet).tolist()
    moves = (abs(steps[b] - steps[a]) for row in rows for a, b in pairwise(row))
    endings = [tune.played[-_CADENCE_NOTES:] for tune in own]
    figures = chain.from_iterable(_figures(tune.notes) for tune in own)
    starts = [tune.rhythm[0].position > 0 for tune in timed]
    return Portrait(
        scales=scales_of(tunes),
        lowest=style.alphabet[low],
        highest=style.alphabet[high],
        scale=_scale(style.alphabet[low : high + 1], own),
        moves=_commonest(moves, None),
        figures=_commonest(figures, among=len(own)),
        finals=_commonest(_in_any_octave(ending[-1]) for ending in endings),
        cadences=_commonest(endings),
        rhythms=tuple(_rhythms(timed)),
        forms=_commonest(map(_outline, outlined)),
        pickups=sum(starts) / len(starts) if starts else None,
        of_notes=ShareBasis(len(own), len(in_mode)),
        of_rhythms=ShareBasis(len(timed), len(with_rhythm)),
        of_forms=ShareBasis(len(outlined), len(with_rhythm)),
    )


def scales_of(tunes: Sequence[Tune]) -> ScaleCounts:
    """The scales of the tunes, or of an even sample if they are many."""
    scales = list(filter(None, map(tune_scale, _sample(tunes, _MOST_SCALES))))
    by_name: dict[str, list[Scale]] = {}
    for scale in scales:
        by_name.setdefault(scale.name, []).append(scale)
    used = (
        UsedScale(
            name,
            Counter(scale.degrees for scale in own).most_common(1)[0][0],
            len(own),
            tuple(Counter(scale.ending for scale in own).most_common()),
        )
        for name, own in by_name.items()
    )
    return ScaleCounts(
        tuple(sorted(used, key=lambda scale: -scale.tunes)),
        pentatonic=sum(scale.is_pentatonic for scale in scales),
        of_key=sum(scale.is_of_key for scale in scales),
        basis=ShareBasis(len(scales), len(tunes) if scales else 0),
    )


def default_name(tunes: Sequence[Tune]) -> str:
    """Such as `learned from 9 tunes in major`, or `learned from 9 tunes, mostly pentatonic`."""
    name = "learned from 1 tune" if len(tunes) == 1 else f"learned from {len(tunes)} tunes"
    scales, modes = scales_of(tunes), {tune.key.mode for tune in tunes if tune.key}
    if not modes:
        return name
    if scales.follow_signatures:
        return f"{name} in {modes.pop()}" if len(modes) == 1 else f"{name} in {len(modes)} modes"
    usual = scales.used[0]
    for count, words in ((scales.pentatonic, "pentatonic"), (usual.tunes, f"in {usual.name}")):
        if 2 * count > scales.basis.counted:
            return f"{name}, {'' if count == len(tunes) else 'mostly '}{words}"
    return f"{name} in several scales"


def _sample(tunes: Sequence[Tune], most: int = _MOST_TUNES) -> Sequence[Tune]:
    return tunes[:: len(tunes) // (most + 1) + 1]


def _commonest(
    cases: Iterable[T], most: int | None = _SHOWN, among: int = 0
) -> tuple[Common[T], ...]:
    counts = Counter(cases)
    total = among or counts.total()
    return tuple(Common(what, n / total) for what, n in counts.most_common(most))


def _figures(notes: Word) -> Iterable[Word]:
    return dict.fromkeys(zip(*(notes[i:] for i in range(_FIGURE_NOTES)), strict=False))


def _in_any_octave(note: Symbol) -> Symbol:
    return Degree(note.step % 7, note.alter) if isinstance(note, Degree) else note


def _scale(notes: Word, tunes: Sequence[Tune]) -> Word:
    """The notes that at least one tune in five uses, and always the lowest and the highest."""
    users = Counter(chain.from_iterable(set(tune.notes) for tune in tunes))
    return tuple(n for n in notes if 5 * users[n] >= len(tunes) or n in (notes[0], notes[-1]))


def _full_bars(tune: Tune) -> Iterator[Rhythm]:
    """The complete bars that start with a note and hold nothing over the bar line."""
    for bar in bars_of(tune.rhythm):
        timings = tune.rhythm[bar.notes.start : bar.notes.stop]
        if timings and not timings[0].position:
            last = timings[-1]
            end: Fraction = last.position + last.duration + last.rest_after
            metre = bar.metre.counted
            if end == metre.bar and not any(t.rest_before or t.bar_lines for t in timings):
                yield timings if metre is bar.metre else with_metre(timings, metre)


def _rhythms(tunes: Sequence[Tune]) -> Iterator[tuple[Metre, tuple[Common[Rhythm], ...]]]:
    bars = list(chain.from_iterable(map(_full_bars, tunes)))
    for place, metre in enumerate(
        _commonest((tune.rhythm[0].metre.counted for tune in tunes), _METRES)
    ):
        found = _commonest(bar for bar in bars if bar[0].metre == metre.what)
        if found and (not place or metre.share > _RARE_METRE):
            yield metre.what, found


def _outline(tune: Tune) -> Outline:
    parts = bar_form_of(tune.form, tune.rhythm, tune.notes).parts
    letters = "".join(part.letter * min(part.times, 4) for part in parts)
    return Outline(letters, tuple(sorted({part.length for part in parts})))
