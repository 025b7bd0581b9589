"""Start-up, compiling and learned styles, each as a multiple of `python -c "import numba"`.

python -m verification.speed.startup
"""

import os
import sys
import tempfile
from itertools import cycle, islice
from math import inf
from pathlib import Path
from statistics import median
from time import perf_counter

import bagana
from verification.real_tunes import collection, split
from verification.speed.processes import BAGANA, IMPORT_NUMBA, median_seconds, succeed

VERSE = (
    "A candle in the window glows",
    "To guide the traveller home;",
    "And every hill and hollow knows",
    "The way that he will come.",
)


def alternatives(style, tune):
    started = perf_counter()
    bagana.generate(style=style, keep_from=tune, redo="5-8", count=4, seed=1)
    return perf_counter() - started


def four_settings(style, lines):
    started = perf_counter()
    bagana.generate(style=style, words="\n".join(islice(cycle(VERSE), lines)), count=4)
    return perf_counter() - started


def main():
    succeed([BAGANA, "generate"])
    unit, help_, whole = median_seconds(IMPORT_NUMBA, [BAGANA, "--help"], [BAGANA, "generate"])
    training, templates = split(collection("reels"), seed=0)
    reels = [tune for tune in templates if 120 <= len(tune.notes) <= 136]
    with tempfile.TemporaryDirectory() as folder:
        style, book = Path(folder, "style.json"), Path(folder, "book.abc")
        bagana.write(bagana.train(training), style)
        bagana.write(templates[:100], book)
        learned, command = bagana.load_style(style), [BAGANA, "generate", "--style", style]
        fresh = {**os.environ, "NUMBA_CACHE_DIR": folder}
        first = succeed([BAGANA, "generate"], env=fresh)
        first_learned = succeed(command, env=fresh)
        redone = median(alternatives(learned, reel) for reel in reels[:1] + reels)
        fingers = bagana.generate(seed=1).piece
        refingered = median(alternatives(None, fingers) for _ in range(9))
        songs = bagana.train(collection("songs")[::5]).style
        settings = {n: median(four_settings(songs, n) for _ in range(15)) for n in (4, 16, 64)}
        one, hundred, on_templates = median_seconds(
            command, [*command, "--count", "100"], [*command, "--template", book], runs=3
        )
    print(f"import numba: {unit:.3f} s; bagana --help: {help_:.3f} s")
    rows = [
        ("a whole `bagana generate`", whole, 4),
        ("the first, which compiles", first.seconds, 60),
        ("the first in a learned style, which compiles", first_learned.seconds, inf),
        ("a whole `bagana generate` of a reel", one, inf),
        ("the same with `--count 100`", hundred, 12),
        ("the same on a tunebook of 100 templates", on_templates, inf),
        (f"four alternatives for four bars, median of {len(reels)} reels", redone, 0.5),
        ("the same in the built-in style", refingered, inf),
        *((f"four settings of {n} lines", seconds, n / 4) for n, seconds in settings.items()),
    ]
    for what, seconds, most in rows:
        print(f"{what}: {seconds:.3f} s, {seconds / unit:.2f}x (target: at most {most}x)")
    return any(seconds > most * unit for _, seconds, most in rows)


if __name__ == "__main__":
    sys.exit(main())
