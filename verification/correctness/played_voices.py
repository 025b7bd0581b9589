"""Whether MuseScore and abc2midi play an arrangement's written voices as our own MIDI file does.

    python -m verification.correctness.played_voices [TUNES FROM EACH COLLECTION]

Both programs play ornaments, and abc2midi swings hornpipes, so the tunes are written without
their marks and credits.
"""

import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import evolve

import bagana
from bagana.core.tunes.marks import KeyChange
from verification.correctness.part_writing import midi_parts
from verification.real_tunes import collection

MUSESCORE = next(filter(None, map(shutil.which, ("mscore3", "musescore3", "mscore"))), None)


def by_abc2midi(folder):
    command = ["abc2midi", folder / "tune.abc", "-o", folder / "theirs.mid", "-silent"]
    subprocess.run(command, check=True, capture_output=True)
    return (folder / "theirs.mid").read_bytes()


def by_musescore(folder):
    command = [MUSESCORE, "-o", folder / "theirs.mid", folder / "tune.musicxml"]
    offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(command, check=True, capture_output=True, env=offscreen)
    return (folder / "theirs.mid").read_bytes()


def are_alike(ours, theirs):
    """Each voice has the same notes at the same times. abc2midi spreads a chord a little."""
    one, other = midi_parts(ours), midi_parts(theirs)
    if [len(notes) for _, notes in one] != [len(notes) for _, notes in other]:
        return False
    delay = other[0][1][0][0] - one[0][1][0][0]
    return all(
        a[2] == b[2] and abs(b[0] - a[0] - delay) < 0.06
        for (_, mine), (_, its) in zip(one, other, strict=True)
        for a, b in zip(mine, its, strict=True)
    )


def is_played_alike(tune, player):
    with TemporaryDirectory() as name:
        folder = Path(name)
        bagana.write(tune, *(folder / f"tune.{end}" for end in ("mid", "abc", "musicxml")))
        return are_alike((folder / "tune.mid").read_bytes(), player(folder))


def main(count):
    alike, tried = Counter(), Counter()
    for name in ("hymns", "chorales", "songs", "jigs", "nottingham", "oneills"):
        for tune in random.Random(0).sample(collection(name), count):
            keys = tuple(mark for mark in tune.marks if isinstance(mark.sign, KeyChange))
            for kind in ("satb", "duet", "bass"):
                arranged = bagana.score(evolve(tune, marks=keys, credits=()), arrange=kind).piece
                for player in (by_abc2midi, by_musescore):
                    tried[player.__name__] += 1
                    alike[player.__name__] += (same := is_played_alike(arranged.tune, player))
                    if not same:
                        print(f"{player.__name__}, {kind}: {tune.origin}", flush=True)
    print(*(f"{name}: {alike[name]} of {tried[name]}" for name in tried), sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
