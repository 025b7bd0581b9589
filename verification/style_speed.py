"""Composing in a learned style, against the time of `python -c "import numba"`.

python -m verification.style_speed
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bagana
from verification.real_tunes import collection, split

RUNS, TEMPLATES = 5, 7


def timed(*command: object) -> tuple[float, str]:
    start = time.perf_counter()
    run = subprocess.run(list(map(str, command)), capture_output=True, check=True, text=True)
    return time.perf_counter() - start, run.stdout


def main() -> int:
    training, held_out = split(collection("reels"), 0)
    nearest = sorted(held_out, key=lambda tune: abs(len(tune.notes) - 128))[:TEMPLATES]
    unit = statistics.median(timed(sys.executable, "-c", "import numba")[0] for _ in range(RUNS))
    searches, batches = [], []
    with tempfile.TemporaryDirectory() as folder:
        style = Path(folder, "style.json")
        bagana.write(bagana.train(training), style)
        generate = Path(sys.executable).with_name("bagana"), "generate", "--json", "--style", style
        for number, tune in enumerate(nearest):
            bagana.write(tune, path := Path(folder, f"{number}.abc"))
            command = *generate, "--template", path, "--seed", number
            searches.append(json.loads(timed(*command)[1])["pieces"][0]["seconds"])
            seconds, printed = timed(*command, "--count", 100)
            assert len(json.loads(printed)["pieces"]) == 100
            batches.append(seconds)
    one, hundred = statistics.median(searches), statistics.median(batches)
    print(f"import numba: {unit:.3f} s; medians over {TEMPLATES} reels of about 128 notes")
    print(f"one tune's search: {one:.3f} s, {one / unit:.2f}x (target: under 1x)")
    print(f"100 tunes, whole command: {hundred:.2f} s, {hundred / unit:.1f}x (target: under 30x)")
    return int(one >= unit or hundred >= 30 * unit)


if __name__ == "__main__":
    sys.exit(main())
