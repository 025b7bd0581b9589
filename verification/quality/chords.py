"""How often found chords have the root that a collection's editors gave.

    python -m verification.quality.chords FOLDER

Each ABC file of the folder is held out in turn. The model learns from each other file alone, and
from all the others together. Every written half bar that has an editor's chord counts once.
"""

import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from statistics import mean

import bagana
from bagana.core.music.chord import Chord
from bagana.core.tunes.chords import ChordChange
from bagana.core.tunes.tune import Tune
from bagana.models.harmony.crf import learn_harmony
from bagana.models.harmony.finding import find_chords
from bagana.models.harmony.model import HarmonyModel

Finder = Callable[[Tune], Sequence[ChordChange]]


def roots(tune: Tune, changes: Sequence[ChordChange]) -> list[int | None]:
    """The root in force at the start and the middle of each bar."""
    found: list[int | None] = []
    waiting, chord = sorted(changes, key=lambda c: (c.note, c.delay), reverse=True), None
    for note, timing in enumerate(tune.rhythm):
        half, end = timing.metre.bar / 2, timing.duration + timing.rest_after
        delay: Fraction = (timing.rest_before - timing.position) % half - timing.rest_before
        while delay < end:
            while waiting and (waiting[-1].note, waiting[-1].delay) <= (note, delay):
                chord = waiting.pop().chord
            found.append(chord and chord.root.midi % 12)
            delay += half
    return found


def agreement(tunes: Sequence[Tune], find: Finder) -> float:
    return mean(
        ours == theirs
        for tune in tunes
        for ours, theirs in zip(roots(tune, find(tune)), roots(tune, tune.chords), strict=True)
        if theirs is not None
    )


def by(model: HarmonyModel | None) -> Finder:
    return lambda tune: find_chords(tune, model)


def tonic_only(tune: Tune) -> list[ChordChange]:
    return [ChordChange(0, Chord(tune.key.tonic), -tune.rhythm[0].rest_before)] if tune.key else []


def main(folder: Path) -> None:
    books = {path.stem: bagana.read(path).tunes for path in sorted(folder.glob("*.abc"))}
    models = {name: learn_harmony(tunes) for name, tunes in books.items()}
    print("| Held out | Tunes | Tonic alone | Theory | From one other file | From all others |")
    for name, tunes in books.items():
        others = [other for other in books if other != name]
        singly = [agreement(tunes, by(models[other])) for other in others]
        together = learn_harmony(tune for other in others for tune in books[other])
        print(
            f"| {name} | {len(tunes)} | {agreement(tunes, tonic_only):.1%} "
            f"| {agreement(tunes, by(None)):.1%} | {min(singly):.1%} to {max(singly):.1%} "
            f"| {agreement(tunes, by(together)):.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
