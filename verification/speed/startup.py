"""Start-up, compiling and learned styles, each as a multiple of `python -c "import numba"`.

python -m verification.speed.startup
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

import bagana
from verification.real_tunes import collection, split
from verification.speed.processes import BAGANA, IMPORT_NUMBA, median_seconds, succeed


def main():
    succeed([BAGANA, "generate"])
    unit, help_, whole = median_seconds(IMPORT_NUMBA, [BAGANA, "--help"], [BAGANA, "generate"])
    training, templates = split(collection("reels"), seed=0)
    reels = [tune for tune in templates if 120 <= len(tune.notes) <= 136]
    with tempfile.TemporaryDirectory() as folder:
        first = succeed([BAGANA, "generate"], env={**os.environ, "NUMBA_CACHE_DIR": folder})
        style, reel = Path(folder, "style.json"), Path(folder, "reel.abc")
        bagana.write(bagana.train(training), style)
        bagana.write(reels[0], reel)
        learned = bagana.load_style(style)
        one = median(
            bagana.generate(style=learned, template=t, seed=1).piece.seconds for t in reels
        )
        command = [BAGANA, "generate", "--style", style, "--template", reel, "--count", "100"]
        (hundred,) = median_seconds(command, runs=3)
    print(f"import numba: {unit:.3f} s; bagana --help: {help_:.3f} s")
    rows = [
        ("a whole `bagana generate`", whole, 4),
        ("the first, which compiles", first.seconds, 60),
        (f"search for a 128-note reel, median of {len(reels)}", one, 1),
        ("a whole `bagana generate --count 100` of one", hundred, 30),
    ]
    for what, seconds, most in rows:
        print(f"{what}: {seconds:.3f} s, {seconds / unit:.2f}x (target: at most {most}x)")
    return any(seconds > most * unit for _, seconds, most in rows)


if __name__ == "__main__":
    sys.exit(main())
