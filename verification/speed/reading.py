"""Reading alone, against music21, in each music format.

python -m verification.speed.reading
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from music21 import common, converter

import bagana

CORPUS = Path(common.getCorpusFilePath())
TARGET = 2


def seconds(read: Callable[[Path], object], paths: list[Path]) -> float:
    """The first file only loads the reader."""
    read(paths[0])
    start = time.perf_counter()
    for path in paths[1:]:
        read(path)
    return time.perf_counter() - start


def main() -> int:
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        reels = sorted(CORPUS.glob("ryansMammoth/*.abc"))[::20]
        for number, tune in enumerate(bagana.read(*sorted(CORPUS.glob("ryansMammoth/B*"))).tunes):
            bagana.write(tune, Path(folder, f"{number}.mid"))
        samples = {
            "ABC": reels,
            "MusicXML": sorted(CORPUS.glob("bach/*.mxl"))[::10],
            "kern": sorted(CORPUS.glob("palestrina/*.krn"))[::50],
            "MIDI": sorted(Path(folder).iterdir())[:40],
        }
        for name, paths in samples.items():
            ours = seconds(bagana.read, paths)
            peer = seconds(lambda path: converter.parse(path, forceSource=True), paths)
            ratios.append(peer / ours)
            print(
                f"{name}: {1000 * ours / len(paths[1:]):.1f} ms a file, "
                f"{ratios[-1]:.0f}x music21's speed (target: at least {TARGET}x)"
            )
    return min(ratios) < TARGET


if __name__ == "__main__":
    sys.exit(main())
