"""Phrase boundaries against those of the Essen collection, whose files have a phrase to a line.

python -m verification.quality.phrases [--fit]
"""

import argparse
import random
import re
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
from attrs import evolve

import bagana
from bagana.core.music.rhythm import Timing
from bagana.core.song.phrase_cues import MOST_NOTES, span_cues, start_cues
from bagana.core.song.singing import melody_of, phrases_of
from bagana.core.tunes.tune import Tune

FITTED = ("erk10", "erk30", "ballad10", "ballad30", "ballad50", "boehme10", "altdeu10", "han1")
# The cues were chosen by their results on these.
TUNED = ("erk20", "ballad20", "boehme20")
UNTOUCHED = (
    *("ballad40", "ballad60", "ballad70", "ballad80", "altdeu20", "dva0", "fink0", "han2"),
    *("irl", "kinder0", "lot", "lux", "zuccal0"),
)
_TARGET = 0.76
_Song = tuple[Tune, tuple[int, ...]]


def _barred_evenly(tune: Tune) -> Tune:
    """The files have no bar line at the end of a line, so a long bar would give that away."""
    metre, rhythm = tune.rhythm[0].metre.regular, []
    time = tune.rhythm[0].position - tune.rhythm[0].rest_before
    for old in tune.rhythm:
        time += old.rest_before
        rhythm.append(
            Timing(old.duration, time % metre.bar, metre, old.rest_before, old.rest_after)
        )
        time += old.duration + old.rest_after
    return evolve(tune, rhythm=tuple(rhythm))


def songs(name: str) -> Iterator[_Song]:
    """Each song of a file, read from one long line, with the first note of each of its lines."""
    file = Path(find_spec("music21").origin).parent / "corpus" / "essenFolksong" / f"{name}.abc"
    joined, counts = [], {}
    for number, text in enumerate(re.split(r"(?m)^X:.*\n", file.read_text("latin-1"))[1:], 1):
        if found := re.match(r"(?s)(.*?^K:[^\n]*\n)(.*)", text, re.MULTILINE):
            lines = [line for line in found[2].splitlines() if re.search("[A-Ga-g]", line)]
            counts[number] = [len(re.findall("[A-Ga-g]", line)) - line.count("-") for line in lines]
            joined.append(f"X:{number}\n{found[1]}{' '.join(found[2].split())}\n")
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "joined.abc").write_text("\n".join(joined), "utf-8")
        tunes = bagana.read(path).tunes
    for tune in tunes:
        *starts, total = accumulate(counts[tune.number], initial=0)
        if total == len(tune.notes) and starts[1:] and min(counts[tune.number]) > 0:
            yield _barred_evenly(tune), tuple(starts)


def _counts(song: _Song) -> tuple[int, int, int]:
    """The boundaries that are right, found and true. A song's first note and its end are none."""
    found, true = {*phrases_of(song[0])[1:]}, {*song[1][1:]}
    return len(found & true), len(found), len(true)


def _chances(scores: np.ndarray) -> np.ndarray:
    """The chance of each phrase, by first note and count."""
    size = len(scores)
    before, after = np.full((2, size + MOST_NOTES + 1), -np.inf)
    before[0] = after[size] = 0
    for note in range(size):
        ends = before[note + 1 : note + 1 + MOST_NOTES]
        np.logaddexp(ends, before[note] + scores[note], out=ends)
    for note in reversed(range(size)):
        after[note] = np.logaddexp.reduce(scores[note] + after[note + 1 : note + 1 + MOST_NOTES])
    ends = np.arange(size)[:, None] + 1 + np.arange(MOST_NOTES)
    return np.exp(before[:size, None] + scores + after[ends] - after[0])


def fitted(given: Sequence[_Song], passes: int = 6) -> tuple[dict[str, float], dict[str, float]]:
    """The weights of starts and of spans, by AdaGrad on the likelihood."""
    rows = []
    for tune, starts in given:
        edges = [*pairwise((*starts, len(tune.notes)))]
        if all(stop - start <= MOST_NOTES for start, stop in edges):
            cues = start_cues(melody_of(tune)), span_cues(melody_of(tune))
            arrays = (np.stack([*each.values()], axis=-1, dtype=np.float32) for each in cues)
            rows.append((*arrays, tuple(zip(*((a, b - a - 1) for a, b in edges), strict=True))))
    count = len(cues[0])
    weights = np.zeros(count + len(cues[1]))
    squares, shuffler = np.ones(len(weights)), random.Random(0)
    for _ in range(passes):
        total = np.zeros(len(weights))
        for starts, spans, true in shuffler.sample(rows, len(rows)):
            errors = -_chances((starts @ weights[:count])[:, None] + spans @ weights[count:])
            errors[true] += 1
            slope = np.append(errors.sum(axis=1) @ starts, np.tensordot(errors, spans))
            squares += slope**2
            weights += 0.3 * slope / np.sqrt(squares)
            total += weights
    values = iter((total / len(rows)).round(2).tolist())
    return {name: next(values) for name in cues[0]}, {name: next(values) for name in cues[1]}


def _report(name: str, counts: Sequence[tuple[int, int, int]]) -> float:
    right, found, true = np.sum(counts, axis=0)
    by_song = mean(2 * a / (b + c) for a, b, c in counts)
    pooled = 2 * right / (found + true)
    print(
        f"{name:10}{len(counts):6} songs  precision {right / found:.3f}  recall {right / true:.3f}"
        f"  F1 {pooled:.3f}  mean F1 of a song {by_song:.3f}"
    )
    return min(pooled, by_song)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true", help="print the weights, fitted anew")
    parser.add_argument("--tuned", action="store_true", help="measure where the cues were chosen")
    options = parser.parse_args()
    if options.fit:
        starts, spans = fitted([song for name in FITTED for song in songs(name)])
        print(f"START_WEIGHTS = {starts}\nSPAN_WEIGHTS = {spans}")
        return 0
    counts = {
        name: [*map(_counts, songs(name))] for name in (TUNED if options.tuned else UNTOUCHED)
    }
    for name, own in counts.items():
        _report(name, own)
    return int(_report("All", [row for own in counts.values() for row in own]) < _TARGET)


if __name__ == "__main__":
    sys.exit(main())
