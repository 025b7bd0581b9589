"""Write real tunes in every format, read them back, and count the tunes that changed.

    python -m verification.correctness.round_trip [TUNES_PER_COLLECTION]

The tunes are music21's `ryansMammoth` and `essenFolksong`. Each is engraved too.
"""

import importlib.util
import random
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path

from bagana.core.music.tune import Tune
from bagana.formats.readers.reading import read_tunes
from bagana.formats.writers.abc_writer import abc_text
from bagana.formats.writers.midi_writer import midi_bytes
from bagana.formats.writers.musicxml_writer import musicxml_text
from bagana.formats.writers.svg_writer import svg_text

WRITERS = {
    ".abc": lambda tune: abc_text([tune]).encode(),
    ".musicxml": lambda tune: musicxml_text(tune).encode(),
    ".mid": midi_bytes,
}


def heard(tune: Tune) -> list[tuple[int, Fraction]]:
    return [(tune.pitches[note].midi, tune.rhythm[note].duration) for note in tune.form.played]


def aspects(tune: Tune) -> dict[str, object]:
    return {
        "played notes": heard(tune),
        "written notes": tune.pitches,
        "places in the bar": [tune.rhythm[note].position for note in tune.form.played],
        "key": str(tune.key),
        "title": tune.title,
    }


def main(size: int) -> bool:
    spec = importlib.util.find_spec("music21")
    assert spec and spec.origin, "music21 is not installed"
    all_heard = True
    for name in ("ryansMammoth", "essenFolksong"):
        tunes = read_tunes([Path(spec.origin).parent / "corpus" / name]).tunes
        sample = random.Random(1).sample(tunes, min(size, len(tunes)))
        for tune in sample:
            svg_text(tune)
        print(f"{name}: {len(sample)} tunes engraved. Read back the same:")
        for ending, write in WRITERS.items():
            same: Counter[str] = Counter()
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"tune{ending}")
                for tune in sample:
                    path.write_bytes(write(tune))
                    for again in read_tunes([path]).tunes:
                        before, after = aspects(tune), aspects(again)
                        same.update({key: before[key] == after[key] for key in before})
            print(f"  {ending:10}", ", ".join(f"{key} {int(count)}" for key, count in same.items()))
            all_heard &= same["played notes"] == len(sample)
    return all_heard


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 300))
