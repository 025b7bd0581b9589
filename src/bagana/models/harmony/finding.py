"""Chords for any tune."""

from bisect import bisect_right
from fractions import Fraction
from itertools import groupby

import numpy as np

from bagana.core.music.chord import Chord
from bagana.core.music.pitch import MODES, Key
from bagana.core.music.rhythm import note_finder, written_onsets
from bagana.core.tunes.chords import ChordChange, changes_at
from bagana.core.tunes.marks import keys_at_notes
from bagana.core.tunes.tune import Tune
from bagana.models.harmony.crf import chord_chances
from bagana.models.harmony.half_bars import HalfBars, half_bars
from bagana.models.harmony.model import HarmonyModel
from bagana.models.harmony.theory import Triad, triads

# The share of a half bar for which the melody must hold a chord's seventh, to have it named.
_SEVENTH = 0.2
_HYMN_BEATS = 0.6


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


def _likeliest(halves: HalfBars, mode: str, model: HarmonyModel) -> list[Triad]:
    chances = chord_chances(halves, mode, model)
    roots = np.array([triad.root for triad in triads(mode)])
    if halves.heard[:, 0, 10].any() and not halves.heard[:, 0, 11].any():
        # A tune that always flattens its seventh degree gets no leading note in its chords.
        chances = chances * [11 not in triad.notes for triad in triads(mode)]
    if halves.heard[:, 0, 11].any() and not halves.heard[:, 0, 10].any() and mode == "major":
        chances = chances * (roots != 10)
    # The likeliest root, and then the likelier of its major and minor triads.
    by_root = chances @ (roots[:, None] == roots)
    best = np.where(np.isclose(by_root, by_root.max(1, keepdims=True)), chances, 0).argmax(1)
    return [triads(mode)[place] for place in best]


def is_hymn(tune: Tune) -> bool:
    """Whether it has words, or moves mostly in beats as a hymn does, and not as a dance."""
    beats = sum(t.duration >= 1 or t.duration >= t.metre.pulse for t in tune.rhythm)
    return bool(tune.words) or beats >= _HYMN_BEATS * len(tune.rhythm)


def home_key(tune: Tune) -> Key:
    """Its key. Hymnals write a minor or a dorian tune under the major key of its signature."""
    if not (key := tune.key):
        return _key_of_strings(tune)
    final = tune.pitches[tune.form.played[-1]]
    degree = key.degree(final)
    mode = {5: "minor", 1: "dorian"}.get(degree.step % 7)
    is_modal = mode and key.mode == "major" and not degree.alter and is_hymn(tune)
    return Key(final, mode) if mode and is_modal else key


def _minor_close(tune: Tune, key: Key, halves: HalfBars) -> dict[int, Triad]:
    """The half bars that take a major dominant and the tonic, if the melody allows that close."""
    played, onsets = tune.form.played, written_onsets(tune.rhythm)
    degrees = [(pitch.midi - key.tonic.midi) % 12 for pitch in tune.pitches]
    last = bisect_right(halves.starts, onsets[played[-1]]) - 1
    # The close may be reached early, and its note struck again.
    while last > 0 and not halves.heard[last - 1, 0, 1:].any():
        last -= 1
    if key.mode not in ("minor", "dorian") or last < 1 or degrees[played[-1]] not in (0, 3):
        return {}
    tonic, dominant = (
        next(t for t in triads(key.mode) if (t.root, t.is_minor) == kind)
        for kind in ((0, True), (7, False))
    )
    before = halves.heard[last - 1, 0]
    if before[10] or not before[list(dominant.notes)].any() or halves.heard[last, 1, 10]:
        return {}
    return {last - 1: dominant, last: tonic}


def _in_key(tune: Tune, key: Key, model: HarmonyModel) -> list[tuple[Fraction, Chord]]:
    """Each half bar's start and chord, as if the whole tune were in this key."""
    halves = half_bars(tune, key)
    if not halves.starts:
        return []
    close = _minor_close(tune, key, halves) if is_hymn(tune) else {}
    chosen = [close.get(i, triad) for i, triad in enumerate(_likeliest(halves, key.mode, model))]
    timed = []
    for triad, members in groupby(range(len(chosen)), chosen.__getitem__):
        run = list(members)
        resolves = any((c.root - triad.root) % 12 == 5 for c in chosen[run[-1] + 1 : run[-1] + 2])
        seventh = halves.heard[run, 0, (triad.root + 10) % 12].sum()
        chord = _named(triad, key, bool(resolves and seventh >= _SEVENTH))
        timed += [(halves.starts[half], chord) for half in run]
    return timed


def find_chords(tune: Tune, model: HarmonyModel | None = None) -> tuple[ChordChange, ...]:
    """The likeliest triad of each half bar from bar 1 on, by a style's model or by theory alone.

    A major chord that falls a fifth to the next becomes a seventh, if the melody has that note.
    """
    first = home_key(tune)
    keys, note_at = keys_at_notes(tune.marks, first, len(tune.notes)), note_finder(tune.rhythm)
    found = {key: _in_key(tune, key, model or HarmonyModel()) for key in {first, *keys}}
    timed = (found[keys[note_at(time)[0]]][i] for i, (time, _) in enumerate(found[first]))
    return changes_at(timed, tune.form, tune.rhythm)
