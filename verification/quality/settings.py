"""Our four parts beside Bach's and the hymnal's, and the faults of all three arrangements.

    python -m verification.quality.settings [--tuning-set]

The costs were chosen on every third melody of the chorales, the hymns and the German songs. The
100 that are measured come from the others, and from Luxembourg's songs.
"""

import random
import sys
from collections import Counter
from itertools import pairwise
from statistics import mean

import bagana
from bagana.formats.midi.writer import midi_bytes
from verification.correctness.part_writing import faults, midi_parts, parallels, sonorities
from verification.real_tunes import collection

COUNTS = {"chorales": 34, "hymns": 33, "songs": 17, "luxembourg": 16}
_SHAPES = ((0, 4, 7), (0, 3, 7), (0, 3, 6), (0, 4, 7, 10), (0, 3, 7, 10), (0, 3, 6, 10))


def own_setting(tune):
    """The four lines of the tune's own file, if it has just four that keep time together."""
    if len(tune.parts) != 4 or not tune.parts[0].is_melody:
        return None
    voices = [bagana.read(tune.file, part=part.number).tunes for part in tune.parts]
    if not all(voices):
        return None
    lines = [midi_parts(midi_bytes(read[0]))[0][1] for read in voices]
    return lines if len({line[-1][1] for line in lines}) == 1 else None


def melodies(name, is_tuning_set):
    tunes = [t for place, t in enumerate(collection(name)) if (place % 3 == 0) == is_tuning_set]
    random.Random(0).shuffle(tunes)
    settings = ((tune, own_setting(tune)) for tune in tunes)
    usable = (pair for pair in settings if pair[1] or name not in ("chorales", "hymns"))
    return [pair for pair, _ in zip(usable, range(COUNTS[name]), strict=False)]


def root_of(notes):
    """That of the triad or seventh chord that fits best, with the bass as the root if in doubt."""
    classes = {note % 12 for note in notes}

    def misfit(root, shape):
        chord = {(root + step) % 12 for step in shape}
        return 3 * len(classes - chord) + len(chord - classes), root != notes[-1] % 12

    return min((misfit(root, shape), root) for root in classes for shape in _SHAPES)[1]


def on_beats(lines):
    """The four notes on each quarter on which the melody moves."""
    times = [start for start, _, _ in lines[0] if start % 1 == 0]
    return sonorities(lines, times)


def traits(lines):
    chords = [notes for notes in on_beats(lines) if all(notes)]
    moves = [mean(abs(a[v] - b[v]) for a, b in pairwise(chords)) for v in (1, 2, 3)]
    return {
        "inner moves": mean(moves[:2]),
        "bass moves": moves[2],
        "inverted": mean(root_of(notes) != notes[-1] % 12 for notes in chords),
        "chord changes": mean(root_of(a) != root_of(b) for a, b in pairwise(chords)),
        "parallels": sum(parallels(*pair) for pair in pairwise(sonorities(lines))),
    }


def compared(ours, theirs):
    pairs = [(a, b) for a, b in zip(on_beats(ours), on_beats(theirs), strict=True) if all(a + b)]
    return {
        "same root": mean(root_of(a) == root_of(b) for a, b in pairs),
        "same bass": mean((a[-1] - b[-1]) % 12 == 0 for a, b in pairs),
        **{f"our {name}": value for name, value in traits(ours).items()},
        **{f"their {name}": value for name, value in traits(theirs).items()},
    }


def main(is_tuning_set):
    for name in [*COUNTS][: 3 if is_tuning_set else None]:
        chosen, rows = melodies(name, is_tuning_set), []
        for kind in ("satb", "duet", "bass"):
            found, gave_way, owned_up = Counter(), Counter(), 0
            for tune, theirs in chosen:
                piece = bagana.score(tune, arrange=kind).piece
                parts = [part for part in midi_parts(midi_bytes(piece.tune)) if part[0] != "Chords"]
                found += faults(parts)
                gave_way.update({breach.rule for breach in piece.arrangement.breaches})
                owned_up += bool(piece.arrangement.breaches)
                if theirs and kind == "satb":
                    rows.append(compared([notes for _, notes in parts], theirs))
            print(f"{name}, {kind}, {len(chosen)} melodies: the checker finds {dict(found)}")
            print(f"  a rule gave way in {owned_up}: {dict(gave_way)}")
        for trait in rows[0] if rows else ():
            print(f"  {trait}: {mean(row[trait] for row in rows):.2f}", flush=True)


if __name__ == "__main__":
    main("--tuning-set" in sys.argv)
