"""The CPU time to read ABC, MusicXML and kern, against music21 and another installed release.

python -m verification.speed.reading [OTHER/bin/python]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import bagana
from verification.correctness.music21_parts import CORPUS

PEER_TARGET = 2
ROUNDS = 3
PEER_FILES = 12
# The first file only loads the reader.
_TIMED = """
import sys, time
{}
read(sys.argv[1])
start = time.process_time()
read(*sys.argv[2:])
print(time.process_time() - start)
"""
_OURS = _TIMED.format("from bagana import read")
_PEER = _TIMED.format(
    "from music21 import converter\n"
    "def read(*paths):\n"
    "    for path in paths: converter.parseFile(path, forceSource=True, storePickle=False)"
)


def seconds(python: str, script: str, paths: list[Path]) -> float:
    command = [python, "-I", "-W", "ignore", "-c", script, *map(str, paths)]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


def kern_text(tune: bagana.Tune) -> str:
    """A stand-in for a folk song in kern: the notes and bar lines, without any rests."""
    key = tune.key.tonic.name.replace("b", "-")
    lines = [f"!!!OTL: {tune.title}", "**kern", f"*M{tune.rhythm[0].metre}", f"*{key}:"]
    for pitch, timing in zip(tune.pitches, tune.rhythm, strict=True):
        letters = pitch.letter.lower() * (pitch.octave - 3) or pitch.letter * (4 - pitch.octave)
        length = str(4 / timing.duration).replace("/", "%")
        lines += ["="] * (not timing.position)
        lines.append(length + letters + "#" * pitch.alter + "-" * -pitch.alter)
    return "\n".join([*lines, "==", "*-", ""])


def write_songs(folder: Path) -> None:
    """Essen's songs, one to a file; as scores, both with our record and as any program's."""
    for number, tune in enumerate(bagana.read(CORPUS / "essenFolksong").tunes[::30]):
        Path(folder, f"{number}.krn").write_text(kern_text(tune), encoding="utf-8")
        bagana.write(tune, Path(folder, f"{number}.abc"))
        bagana.write(tune, score := Path(folder, f"{number}.musicxml"))
        score.with_suffix(".xml").write_bytes(score.read_bytes().replace(b"bagana-record", b"x"))


def main(other: str = "") -> int:
    is_missed = False
    with tempfile.TemporaryDirectory() as folder:
        write_songs(Path(folder))
        # Each with its target against the other release.
        samples = {
            "ABC, Essen": (sorted(CORPUS.glob("essenFolksong/*.abc")), 1),
            "ABC, O'Neill": (sorted(CORPUS.glob("oneills1850/*.abc")), 1),
            "ABC, Ryan": (sorted(CORPUS.glob("ryansMammoth/*.abc")), 1),
            "ABC, our own": (sorted(Path(folder).glob("*.abc")), 1),
            "MusicXML, Bach": (sorted(CORPUS.glob("bach/*.mxl"))[::4], 2),
            "MusicXML, songs": (sorted(Path(folder).glob("*.xml")), 2),
            "MusicXML, our own": (sorted(Path(folder).glob("*.musicxml")), 2),
            "kern, Palestrina": (sorted(CORPUS.glob("palestrina/*.krn"))[::5], 2),
            "kern, songs": (sorted(Path(folder).glob("*.krn")), 2),
        }
        for name, (paths, target) in samples.items():
            pythons = [sys.executable, *filter(None, [other])]
            rounds = [[seconds(python, _OURS, paths) for python in pythons] for _ in range(ROUNDS)]
            ours, *others = map(min, zip(*rounds, strict=True))
            line = f"{name}: {1000 * ours / len(bagana.read(*paths[1:]).tunes):.2f} ms a tune"
            for theirs in others:
                line += f", {theirs / ours:.2f}x the other release (target {target}x)"
                is_missed |= theirs / ours < target
            # music21 needs minutes for a tunebook.
            if len(paths) >= 100:
                few = paths[:PEER_FILES]
                ratio = seconds(sys.executable, _PEER, few) / seconds(sys.executable, _OURS, few)
                line += f", {ratio:.0f}x music21 (target {PEER_TARGET}x)"
                is_missed |= ratio < PEER_TARGET
            print(line, flush=True)
    return is_missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
