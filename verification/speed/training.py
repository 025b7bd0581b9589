"""`bagana train` on the Essen collection: against music21, in memory, and at ten times the tunes.

python -m verification.speed.training
"""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from music21 import common, converter

from verification.speed.processes import BAGANA, IMPORT_NUMBA, median_seconds

ESSEN = Path(common.getCorpusFilePath()) / "essenFolksong"
SAMPLE, RUNS, FEW = 200, 3, 500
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
        # In turns, since a machine's speed drifts.
        turns = [(trained(ESSEN, output, 1), music21_seconds()) for _ in range(RUNS)]
        tunes, seconds, peak = sorted(ours for ours, _ in turns)[RUNS // 2]
        peer = statistics.median(theirs for _, theirs in turns)
        size, loading = output.stat().st_size, _seconds(LOADING, str(output))
        more, longer, higher = trained(tenfold, output, 1)
        few = Path(scratch, "few")
        few.mkdir()
        for file in sorted((ESSEN.parent / "ryansMammoth").glob("*.abc"))[:FEW]:
            shutil.copy(file, few)
        command = [BAGANA, "train", few, "-o", output, "--force"]
        unit, small = median_seconds(IMPORT_NUMBA, command, runs=5)
        ratio = small / unit
    print(f"{FEW} dance tunes: {ratio:.0f}x a whole `import numba` (target: at most 40x)")
    print(f"bagana train: {tunes:,} tunes in {seconds:.2f} s; {more:,} in {longer:.1f} s")
    print(f"music21 parsing, from {SAMPLE} tunes: {peer:.0f} s")
    print(f"speed-up {peer / seconds:.1f}x (target: at least 12x)")
    print(f"peak memory {peak / 1e6:.0f} MB (target: under 1,000); {higher / 1e6:.0f} MB tenfold")
    print(f"ten times the tunes: {longer / seconds:.1f}x the time (target: at most 12x)")
    numba = _seconds("import numba")
    print(f"style file {size / 1e6:.1f} MB (target: under 10)")
    print(f"loading it with its companion: {loading / numba:.2f}x import numba (target: under 1)")
    if size >= 1e7 or loading >= numba:
        return 1
    return not (peer / seconds >= 12 and ratio <= 40 and peak < 1e9 and longer / seconds <= 12)


if __name__ == "__main__":
    sys.exit(main())
