"""Arranging hymns, beside `import numba` and music21's figured-bass realiser.

    python -m verification.speed.arranging

Each hymn is Open Hymnal melodies in 4/4 and in one key, end to end. Every run has melodies of its
own, and times the whole of `bagana.score`. The realiser is given the bass and the
chords that we chose, and no melody to keep; we are then given the same chords.
"""

import gc
import random
import subprocess
import sys
import time
import tracemalloc
from fractions import Fraction
from statistics import median

from attrs import evolve
from music21 import key, meter, note
from music21.figuredBass import realizer

import bagana
from bagana.arrange.moments import Timeline
from bagana.arrange.satb import hymn_moments
from bagana.core.form.form import Form
from bagana.core.music.rhythm import barred
from bagana.core.tunes.chords import changes_at
from verification.real_tunes import collection

KEY = bagana.Key.parse("F4 major")
RUNS = 5


def hymn(bars, seed):
    tunes = [t for t in collection("hymns") if t.key.mode == "major"]
    tunes = [t for t in tunes if all(n.duration in (0.5, 1, 2) for n in t.rhythm)]
    tunes = [t for t in tunes if all(-3 <= note.step <= 7 and not note.alter for note in t.notes)]
    draw, notes, lengths = random.Random(seed), [], []
    while (left := 4 * bars - sum(lengths)) > 0:
        tune = draw.choice(tunes)
        for degree, timing in zip(tune.notes, tune.rhythm, strict=True):
            if left > 0:
                notes.append(degree)
                lengths.append(min(timing.duration, left))
                left -= lengths[-1]
    return bagana.Tune(
        "Hymn", Form.through_composed(len(notes)), tuple(notes), barred(lengths), KEY
    )


def seconds(work, *arguments, **options):
    gc.collect()
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def realise(figures):
    line = realizer.FiguredBassLine(key.Key("F"), meter.TimeSignature("4/4"))
    for bass, figure in figures:
        line.addElement(note.Note(bass.replace("b", "-")), figure)
    return line.realize()


def with_figures(tune):
    """The tune with the chords that we choose for it, and those chords as a figured bass."""
    spans, moments, _ = hymn_moments(line := Timeline(tune, KEY))
    basses = bagana.score(tune, arrange="satb").piece.arrangement.voices[-1].notes
    figures = []
    for moment, sung in zip(moments, basses, strict=True):
        bass = sung.pitches[0]
        above = {
            (p.step - bass.step) % 7 + 1: KEY.degree(p).alter for p in moment.chord.pitches.values()
        }
        signs = {number: ("", "#", "-")[alter] for number, alter in above.items() if number > 1}
        figures.append((str(bass), ",".join(f"{signs[n]}{n}" for n in sorted(signs, reverse=True))))
    timed = (
        (Fraction(s.start, line.quarter), m.chord) for s, m in zip(spans, moments, strict=True)
    )
    return evolve(tune, chords=changes_at(timed, tune.form, tune.rhythm)), figures


def main():
    importing = [sys.executable, "-c", "import numba"]
    unit = median(seconds(subprocess.run, importing, check=True) for _ in range(RUNS))
    print(f"import numba: {unit:.2f} s\n| Kind | Bars | Seconds | Times `import numba` | Peak MB |")
    for kind in ("satb", "duet", "bass"):
        bagana.score(hymn(8, -1), arrange=kind)
        for bars in (32, 320, 2000):
            tunes = [hymn(bars, seed) for seed in range(RUNS if bars == 32 else 1)]
            taken = median(seconds(bagana.score, tune, arrange=kind) for tune in tunes)
            tracemalloc.start()
            bagana.score(tunes[0], arrange=kind)
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(
                f"| {kind} | {bars} | {taken:.3f} | {taken / unit:.2f} | {peak:.0f} |", flush=True
            )
    ratios = []
    for seed in range(RUNS):
        tune, figures = with_figures(hymn(32, 100 + seed))
        ours, theirs = seconds(bagana.score, tune, arrange="satb"), seconds(realise, figures)
        ratios.append(theirs / ours)
        print(f"The same chords: {ours:.3f} s against music21's {theirs:.2f} s", flush=True)
    print(f"We are {min(ratios):.0f} to {max(ratios):.0f} times as fast.")


if __name__ == "__main__":
    main()
