"""Whether tunes made with the default settings pass for real ones. It fails if a target is missed.

python -m verification.quality.whole_tunes [COLLECTION ...] [--only whole,variety] [--unseen]
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import mean

from attrs import frozen

import bagana
from bagana.core.tunes.chords import chords_at_notes
from bagana.core.tunes.tune import Tune
from verification.quality.close_judge import close_auc
from verification.quality.figures import figures_auc
from verification.quality.heard import on_strong_beat
from verification.quality.shapes import shapes_auc
from verification.quality.traits import trait_gaps
from verification.quality.trials import MOST_JUDGED, Trial, held_out, in_folds, small_styles
from verification.quality.variety import copied_run, sameness
from verification.real_tunes import COLLECTIONS, UNSEEN, collection

PARTS = ("whole", "variety", "templates", "chords", "forty")
_WORST_TRAIT = 0.15
# Two batches of real tunes differ too, so ours may be this much over theirs.
_ALLOWANCE = 0.05
_PROGRESSIONS = (
    "G | C | D7 | G",
    "D Bm | G A | F#m Em | A7 D",
    "C | E7 | Am | D7 | G | F | G7 | C",
)


@frozen
class Measure:
    """A figure, and the most that it may be."""

    name: str
    value: float
    most: float | None = None
    remark: str = ""

    @property
    def is_missed(self) -> bool:
        return self.most is not None and self.value > self.most

    def __str__(self) -> str:
        target = "" if self.most is None else f"at most {self.most:.2f}"
        words = (f"{self.name:32}{self.value:7.3f}", target, "MISSED" * self.is_missed, self.remark)
        return "  ".join(filter(None, words))


def trait_measures(real: Sequence[Tune], made: Sequence[Tune]) -> Iterator[Measure]:
    """The mean and the worst gap, naming the worst trait and every other that misses."""
    gaps = trait_gaps(real, made)
    worst, *others = sorted(gaps, key=gaps.get, reverse=True)
    missed = (f"{name} {gaps[name]:.2f}" for name in others if gaps[name] > _WORST_TRAIT)
    yield Measure("mean gap in traits", mean(gaps.values()))
    yield Measure("worst trait", gaps[worst], _WORST_TRAIT, "; ".join([worst, *missed]))


def _outside_chords(tunes: Sequence[Tune]) -> float:
    """The share of notes on strong beats that are not in the chord over them."""
    return mean(
        pitch.midi % 12 not in chord.pitch_classes
        for tune in tunes
        for pitch, chord, is_strong in zip(
            tune.pitches, chords_at_notes(tune.chords, tune.form), on_strong_beat(tune), strict=True
        )
        if chord and is_strong
    )


@frozen(slots=False)
class Entry:
    """What one style composes for its trial. Nothing is trained or composed until it is needed."""

    trial: Trial
    seed: int

    @cached_property
    def style(self) -> bagana.Style:
        return bagana.train(self.trial.corpus).style

    def _tunes(self, offset: int = 0, **options: object) -> list[Tune]:
        result = bagana.generate(style=self.style, seed=self.seed + offset, **options)
        return [piece.tune for piece in result.pieces]

    @cached_property
    def whole(self) -> list[Tune]:
        return self._tunes(count=len(self.trial.real))

    @cached_property
    def on_templates(self) -> list[Tune]:
        return [self._tunes(i, template=tune)[0] for i, tune in enumerate(self.trial.real)]

    @cached_property
    def over_chords(self) -> list[Tune]:
        return [tune for chords in _PROGRESSIONS for tune in self._tunes(chords=chords, count=10)]


@frozen(slots=False)
class Hearing:
    """The measures of one collection, with a method for each of `PARTS`."""

    tunes: Sequence[Tune]
    seed: int = 0
    count: int = MOST_JUDGED
    with_shapes: bool = False

    def _entered(self, trials: Sequence[Trial]) -> list[Entry]:
        # Styles that shared a seed would draw alike.
        first = self.seed * len(trials)
        return [Entry(trial, (first + i) * self.count) for i, trial in enumerate(trials)]

    @cached_property
    def _entries(self) -> list[Entry]:
        return self._entered(held_out(self.tunes, self.seed, self.count))

    @cached_property
    def _real(self) -> list[Tune]:
        return [tune for entry in self._entries for tune in entry.trial.real]

    def whole(self) -> Iterator[Measure]:
        real, made = self._real, [tune for entry in self._entries for tune in entry.whole]
        yield Measure("trees", close_auc(real, made), 0.62, f"{len(real)} tunes a side")
        # Not pooled: one third's real tunes taught the others' styles their figures.
        apart = (figures_auc(entry.trial.real, entry.whole) for entry in self._entries)
        yield Measure("figures", mean(apart), 0.72)
        yield from trait_measures(real, made)
        if self.with_shapes:
            yield Measure("shapes", shapes_auc(real, made))

    def variety(self) -> Iterator[Measure]:
        ours = [sameness(entry.whole, entry.trial.corpus) for entry in self._entries]
        theirs = [sameness(entry.trial.real, entry.trial.corpus) for entry in self._entries]
        for name in ours[0]:
            made, real = (mean(row[name] for row in rows) for rows in (ours, theirs))
            yield Measure(name, made, real + _ALLOWANCE, f"real {real:.3f}")

    def templates(self) -> Iterator[Measure]:
        entries = self._entries
        real, made = self._real, [tune for entry in entries for tune in entry.on_templates]
        yield Measure("trees", close_auc(real, made), 0.65)
        if self.with_shapes:
            yield Measure("shapes", shapes_auc(real, made))
        equal = (
            mean(a == b for a, b in zip(template.pitches, piece.pitches, strict=True))
            for template, piece in zip(real, made, strict=True)
        )
        yield Measure("notes of the template", mean(equal), 0.35)
        ours = mean(copied_run(entry.on_templates, entry.trial.corpus) for entry in entries)
        theirs = mean(copied_run(entry.trial.real, entry.trial.corpus) for entry in entries)
        yield Measure("copied run", ours, theirs + _ALLOWANCE, f"real {theirs:.3f}")

    def chords(self) -> Iterator[Measure]:
        share = _outside_chords(self._entries[0].over_chords)
        yield Measure("strong beats outside the chord", share, 0.25)

    def forty(self) -> Iterator[Measure]:
        if not (entries := self._entered(small_styles(self.tunes, self.seed, self.count))):
            yield Measure("styles", 0, remark="too few tunes to measure")
            return
        real = in_folds([entry.trial.real for entry in entries])
        made = in_folds([entry.whole for entry in entries])
        sizes = f"{len(entries)} styles, {len(real)} tunes a side"
        yield Measure("trees", close_auc(real, made), 0.68, sizes)
        yield Measure("figures", figures_auc(real, made), 0.76)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="*", default=["reels"], help=", ".join(COLLECTIONS))
    parser.add_argument("--only", default=",".join(PARTS), help="some of %(default)s")
    parser.add_argument("--judged", type=int, default=MOST_JUDGED, help="the most tunes a side")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--unseen", action="store_true", help=f"add the judge of shapes; allow {', '.join(UNSEEN)}"
    )
    options = parser.parse_args()
    parts = options.only.split(",")
    if unknown := {*parts} - {*PARTS} | {*options.collections} - {*COLLECTIONS}:
        parser.error(f"no such part or collection: {', '.join(sorted(unknown))}")
    if not options.unseen and {*options.collections} & {*UNSEEN}:
        parser.error(f"nothing may be tuned on {', '.join(UNSEEN)}: they need --unseen")
    missed = False
    for name in options.collections:
        hearing = Hearing(collection(name), options.seed, options.judged, options.unseen)
        print(f"{name}: {len(hearing.tunes)} tunes", flush=True)
        for part in parts:
            for measure in getattr(hearing, part)():
                missed |= measure.is_missed
                print(f"  {part:10}{measure}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
