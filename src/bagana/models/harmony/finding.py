"""Chords for any tune."""

from itertools import groupby

import numpy as np

from bagana.core.music.chord import Chord
from bagana.core.music.pitch import MODES, Key
from bagana.core.tunes.chords import ChordChange, changes_at
from bagana.core.tunes.tune import Tune
from bagana.models.harmony.crf import chord_chances
from bagana.models.harmony.half_bars import half_bars
from bagana.models.harmony.model import HarmonyModel
from bagana.models.harmony.theory import Triad, triads

# The share of a half bar for which the melody must hold a chord's seventh, to have it named.
_SEVENTH = 0.2


def _key_of_strings(tune: Tune) -> Key:
    """For fingers: the last note is the tonic, of the mode that holds most of the others."""
    tonic = tune.pitches[tune.form.played[-1]]
    keys = (Key(tonic, mode) for mode in dict.fromkeys(["major", "minor", *MODES]))
    pitches = set(tune.pitches)
    return min(keys, key=lambda key: sum(key.degree(pitch).alter != 0 for pitch in pitches))


def _named(triad: Triad, key: Key, has_seventh: bool) -> Chord:
    root = key.pitch(triad.degree)
    is_diminished = key.mode == "locrian" and triad.root == 0
    quality = "dim" if is_diminished else "m" if triad.is_minor else "7" if has_seventh else ""
    return Chord(root, quality).transposed(key, key)


def find_chords(tune: Tune, model: HarmonyModel | None = None) -> tuple[ChordChange, ...]:
    """The likeliest triad of each half bar from bar 1 on, by a style's model or by theory alone.

    A major chord that falls a fifth to the next becomes a seventh, if the melody has that note.
    """
    key = tune.key or _key_of_strings(tune)
    halves = half_bars(tune, key)
    if not halves.starts:
        return ()
    chances = chord_chances(halves, key.mode, model or HarmonyModel())
    roots = np.array([triad.root for triad in triads(key.mode)])
    if halves.heard[:, 0, 10].any() and not halves.heard[:, 0, 11].any():
        # A tune that always flattens its seventh degree gets no leading note in its chords.
        chances = chances * [11 not in triad.notes for triad in triads(key.mode)]
    # The likeliest root, and then the likelier of its major and minor triads.
    by_root = chances @ (roots[:, None] == roots)
    best = np.where(np.isclose(by_root, by_root.max(1, keepdims=True)), chances, 0).argmax(1)
    chosen = [triads(key.mode)[place] for place in best]
    timed = []
    for triad, members in groupby(range(len(chosen)), chosen.__getitem__):
        run = list(members)
        resolves = any((c.root - triad.root) % 12 == 5 for c in chosen[run[-1] + 1 : run[-1] + 2])
        seventh = halves.heard[run, 0, (triad.root + 10) % 12].sum()
        chord = _named(triad, key, bool(resolves and seventh >= _SEVENTH))
        timed += [(halves.starts[half], chord) for half in run]
    return changes_at(timed, tune.form, tune.rhythm)
