"""Move real tunes between all pairs of modes, and count those whose neighbours merge or cross.

    python -m verification.correctness.modes [EVERY]

Each tune's pitches are taken as they are in each mode on its tonic, so most have many accidentals.
"""

import sys
from collections.abc import Iterator
from itertools import pairwise, permutations

from attrs import evolve

import bagana
from bagana import Key, Tune
from bagana.core.form.parted_form import untied
from bagana.core.music.pitch import MODES
from bagana.core.tunes.marks import GraceNotes
from bagana.core.tunes.transposing import transposed
from bagana.models.harmony.finding import find_chords


def sign(number: int) -> int:
    return (number > 0) - (number < 0)


def contour(tune: Tune) -> list[list[int]]:
    """Each rise, fall and repeat: of the melody with and without graces, the roots and the bass."""
    lines: list[list[int]] = [[pitch.midi] for pitch in tune.pitches]
    for mark in reversed(tune.marks):
        if isinstance(mark.sign, GraceNotes) and mark.delay <= 0:
            lines[mark.note][:0] = [pitch.midi for pitch in mark.sign.pitches]
    played = tune.form.played
    melodies = [tune.pitches[n].midi for n in played], [m for n in played for m in lines[n]]
    chords = [c.chord for note in played for c in tune.chords if c.note == note and c.chord]
    voices = [c.root.midi for c in chords], [(c.bass or c.root).midi for c in chords]
    return [
        *([sign(b - a) for a, b in pairwise(line)] for line in melodies),
        *([(b - a + 6) % 12 - 6 for a, b in pairwise(line)] for line in voices),
    ]


def is_kept(before: Tune, after: Tune) -> bool:
    """Chords have no octave, so only their steps of up to a whole tone have a direction."""
    old, new = contour(before), contour(after)
    steps = (pair for a, b in zip(old[2:], new[2:], strict=True) for pair in zip(a, b, strict=True))
    tied = {
        (f, n.step - s, n.alter) for (f, s), n in zip(after.form.sources, after.notes, strict=True)
    }
    is_in_order = all(sign(a) == sign(b) for a, b in steps if abs(a) <= 2)
    return old[:2] == new[:2] and is_in_order and len(tied) == after.form.free_count


def changed_contours(tune: Tune) -> Iterator[tuple[str, str]]:
    """The pairs of modes between which a tune's contour changes."""
    for first, second in permutations(MODES, 2):
        key = Key(tune.key.tonic, first)
        source = evolve(tune, key=key, notes=tuple(map(key.degree, tune.pitches)))
        if first != tune.key.mode:
            source = evolve(source, form=untied(tune.form, tune.rhythm, range(len(tune.notes))))
        if not is_kept(source, transposed(source, Key(key.tonic, second))):
            yield first, second


def main(every: int) -> bool:
    changed = 0
    for name in ("ryansMammoth", "oneills1850", "essenFolksong"):
        tunes = bagana.read(f"music21:{name}").tunes[::every]
        own = sum(any(changed_contours(evolve(t, chords=find_chords(t)))) for t in tunes)
        print(f"{name}: {own} of {len(tunes)} tunes change their contour")
        changed += own
    return not changed


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 20))
