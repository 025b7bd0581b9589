"""`bagana train` on the Essen collection: against music21, in memory, and at ten times the tunes.

python -m verification.speed.training
"""

import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from music21 import common, converter

ESSEN = Path(common.getCorpusFilePath()) / "essenFolksong"
SAMPLE, RUNS = 200, 3
LOADING = "import sys, bagana\nbagana.load_style(sys.argv[1])"
LETTERS = "CDEFGAB"
# The peak is taken in a small parent: a child forked from this process would inherit its own.
MEASURED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak * (1 if sys.platform == "darwin" else 1024))
"""


def books() -> dict[str, str]:
    return {path.name: path.read_text("latin-1") for path in sorted(ESSEN.glob("*.abc"))}


def music21_seconds() -> float:
    """The time to parse every tune, from a random sample of them."""
    tunes = [t for book in books().values() for t in re.split(r"(?m)^(?=X:)", book)[1:]]
    converter.parseData(tunes[0], format="abc")
    start = time.perf_counter()
    for tune in random.Random(0).sample(tunes, SAMPLE):
        converter.parseData(tune, format="abc")
    return (time.perf_counter() - start) / SAMPLE * len(tunes)


def write_tenfold(folder: Path) -> None:
    """Ten copies with their letters shuffled, since plain copies would be counted once."""
    for copy in range(10):
        letters = "".join(random.Random(copy).sample(LETTERS, 7))
        table = str.maketrans(LETTERS + LETTERS.lower(), letters + letters.lower())
        for name, book in books().items():
            lines = [n if n[1:2] == ":" else n.translate(table) for n in book.split("\n")]
            (folder / f"{copy}-{name}").write_text("\n".join(lines), "latin-1")


def trained(folder: Path, output: Path, runs: int) -> tuple[int, float, float]:
    """Tunes learned, median seconds and peak bytes of the whole command."""
    bagana = Path(sys.executable).with_name("bagana")
    command = [bagana, "train", folder, "-o", output, "--force", "--json"]
    times = []
    for _ in range(runs):
        run = subprocess.run(
            [sys.executable, "-c", MEASURED, *map(os.fspath, command)],
            capture_output=True,
            check=True,
        )
        result, figures = run.stdout.splitlines()
        seconds, peak = map(float, figures.split())
        times.append(seconds)
    return json.loads(result)["tunes"], statistics.median(times), peak


def _seconds(code: str, *arguments: str) -> float:
    """The median time of a fresh process's last line."""
    *setup, timed = code.splitlines()
    lines = [
        "import time",
        *setup,
        "t = time.perf_counter()",
        timed,
        "print(time.perf_counter() - t)",
    ]
    command = [sys.executable, "-c", "\n".join(lines), *arguments]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(RUNS))


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        output, tenfold = Path(scratch, "style.json"), Path(scratch, "tenfold")
        tenfold.mkdir()
        write_tenfold(tenfold)
        tunes, seconds, peak = trained(ESSEN, output, RUNS)
        size, loading = output.stat().st_size, _seconds(LOADING, str(output))
        more, longer, higher = trained(tenfold, output, 1)
    peer = music21_seconds()
    print(f"bagana train: {tunes:,} tunes in {seconds:.2f} s; {more:,} in {longer:.1f} s")
    print(f"music21 parsing, from {SAMPLE} tunes: {peer:.0f} s")
    print(f"speed-up {peer / seconds:.0f}x (target: at least 20x)")
    print(f"peak memory {peak / 1e6:.0f} MB (target: under 1,000); {higher / 1e6:.0f} MB tenfold")
    print(f"ten times the tunes: {longer / seconds:.1f}x the time (target: at most 12x)")
    numba = _seconds("import numba")
    print(f"style file {size / 1e6:.1f} MB (target: under 10)")
    print(f"loading it with its companion: {loading / numba:.2f}x import numba (target: under 1)")
    if size >= 1e7 or loading >= numba:
        return 1
    return not (peer / seconds >= 20 and peak < 1e9 and longer / seconds <= 12)


if __name__ == "__main__":
    sys.exit(main())
