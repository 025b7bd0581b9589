"""Composing in a style learned from Ryan's reels, in multiples of `python -c "import numba"`.

python -m verification.speed.composing
"""

import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import bagana
from verification.real_tunes import collection, split
from verification.speed.processes import BAGANA, IMPORT_NUMBA, median_seconds, succeed


def four_alternatives(style, tune, seed):
    started = perf_counter()
    bagana.generate(style=style, keep_from=tune, redo="5-8", count=4, seed=seed)
    return perf_counter() - started


def main():
    training, held_out = split(collection("reels"), seed=0)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "style.json")
        bagana.write(bagana.train(training), file)
        command = [BAGANA, "generate", "--style", file, "--count", "100"]
        succeed(command)
        unit, hundred = median_seconds(IMPORT_NUMBA, command, runs=5)
        style = bagana.load_style(file)
    redoing = median(four_alternatives(style, tune, i) for i, tune in enumerate(held_out[:21]))
    rows = [
        ("four alternatives for four bars, once loaded", redoing, 0.5),
        ("a whole `bagana generate --count 100`", hundred, 15),
    ]
    print(f"import numba: {unit:.3f} s")
    for what, seconds, most in rows:
        print(f"{what}: {seconds:.3f} s, {seconds / unit:.2f}x (target: at most {most}x)")
    return any(seconds > most * unit for _, seconds, most in rows)


if __name__ == "__main__":
    sys.exit(main())
