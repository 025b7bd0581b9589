"""What music theory says of chords: the triads of each mode, and the default weights."""

from functools import cache
from typing import NamedTuple

import numpy as np

from bagana.core.arrays import Floats
from bagana.core.music.chord import Chord
from bagana.core.music.pitch import MODES, Degree, Key, Pitch, scale_pitches
from bagana.core.tunes.chords import Progression
from bagana.models.harmony.half_bars import FIGURES, PLACES, VIEWS

_C = Pitch(35)
# The roots, in semitones above the tonic, of each mode's main chords other than the tonic.
_PRIMARY = {
    "major": (7, 5),
    "lydian": (2, 7),
    "mixolydian": (10, 5),
    "dorian": (10, 7),
    "minor": (7, 10, 5),
    "phrygian": (1, 10),
    "locrian": (1, 6),
}


class TheoryWeights(NamedTuple):
    """What each rule of harmony is worth. `verification.quality.chord_weights` fits them."""

    # A note of the chord, in each of the half bar's `VIEWS`.
    held: float = 4.0
    first: float = 0.9
    on_beats: float = 2.9
    leapt: float = 1.9
    last: float = 0.4
    rest_of_bar: float = 1.2
    before: float = 0.2
    next_first: float = 0.3
    # Particular notes, as they are held and as the first.
    held_root: float = 0.8
    held_third: float = -0.1
    held_seventh: float = 2.4
    held_other_third: float = -1.9
    held_fourth: float = -0.4
    held_sixth: float = 1.1
    first_root: float = -0.1
    first_third: float = 0.4
    first_seventh: float = 0.7
    leapt_seventh: float = 1.3
    next_resolves: float = 0.6
    # Chords anywhere. `approach` is the chord a fifth above the dominant.
    tonic: float = 1.0
    dominant: float = -0.1
    subdominant: float = 0.9
    approach: float = -0.1
    mediant: float = -0.4
    borrowed: float = -1.6
    borrowed_approach: float = -0.3
    borrowed_held: float = 2.8
    # Chords in their places.
    upbeat_dominant: float = 1.3
    upbeat_tonic: float = 0.3
    bar_1_tonic: float = 0.7
    bar_2_tonic: float = 0.6
    bar_4_approach: float = 0.0
    bar_4_dominant: float = 1.3
    bar_5_tonic: float = 1.0
    bar_7_approach: float = 0.6
    bar_7_dominant: float = 0.4
    bar_8_dominant: float = 2.4
    opening_tonic: float = 1.1
    cadence_approach: float = 0.0
    cadence_dominant: float = 1.7
    closing_bar_dominant: float = 3.4
    closing_bar_tonic: float = 0.0
    closing_tonic: float = 1.8
    # Moves of the root.
    stays_over_bar_line: float = 1.1
    stays_in_bar: float = 2.9
    falls_a_fifth: float = 1.8
    rises_a_fifth: float = 0.6
    rises_a_step: float = 0.6
    rises_a_third: float = -1.7
    falls_a_step: float = -0.1


USUAL_WEIGHTS = TheoryWeights()


class Triad(NamedTuple):
    """A chord `root` semitones above the tonic, with `foreign` notes outside the mode."""

    degree: Degree
    root: int
    is_minor: bool
    foreign: int

    @property
    def notes(self) -> tuple[int, ...]:
        return tuple((self.root + step) % 12 for step in (0, 4 - self.is_minor, 7))


@cache
def triads(mode: str) -> tuple[Triad, ...]:
    """The mode's own major and minor triads, and the major ones that alter one of its notes."""
    key = Key(_C, mode)
    roots = {degree: key.pitch(degree).midi % 12 for degree in map(Degree, range(7))}
    scale = set(roots.values())
    roots |= {Degree(6, -1): 10} if 11 in scale else {}
    found = []
    for degree, root in roots.items():
        for is_minor in (False, True):
            foreign = len(set(Triad(degree, root, is_minor, 0).notes) - scale)
            # The locrian tonic has no perfect fifth; the minor triad stands for it.
            if (mode, root, is_minor) == ("locrian", 0, True):
                foreign = 0
            if foreign <= (not is_minor):
                found.append(Triad(degree, root, is_minor, foreign))
    return tuple(found)


def _is_borrowed(triad: Triad, mode: str) -> bool:
    """Whether it is from another key. The major dominant is at home in minor modes."""
    return bool(triad.foreign) and not (mode in ("minor", "dorian") and triad.root == 7)


def _tones(w: TheoryWeights) -> Floats:
    tones = np.zeros((len(VIEWS), 2, 12))
    for is_minor in (0, 1):
        own, third = tones[:, is_minor], 4 - is_minor
        own[:, [0, third, 7]] = np.array(w[: len(VIEWS)])[:, None]
        own[0, [0, third, 10]] += w.held_root, w.held_third, w.held_seventh
        own[0, [3 + is_minor, 5, 9]] += w.held_other_third, w.held_fourth, w.held_sixth
        own[1, [0, third, 10]] += w.first_root, w.first_third, w.first_seventh
        own[3, 10] += w.leapt_seventh
        own[7, [5, 9]] += w.next_resolves
    return tones


def _places(mode: str, w: TheoryWeights) -> Floats:
    roots, (dominant, *others) = np.array([chord.root for chord in triads(mode)]), _PRIMARY[mode]
    is_borrowed = np.array([_is_borrowed(chord, mode) for chord in triads(mode)])
    is_tonic, is_dominant = (roots == 0) & ~is_borrowed, roots == dominant
    approaches = (dominant - roots) % 12 == 5
    places = np.zeros((PLACES, len(roots)))
    places[:16] = w.tonic * is_tonic + w.dominant * is_dominant + w.approach * approaches
    places[:16] += w.subdominant * np.isin(roots, others) + w.mediant * (roots == 4)
    places[:16] += is_borrowed * (w.borrowed + w.borrowed_approach * approaches)
    places[1:16:2] += w.upbeat_dominant * is_dominant + w.upbeat_tonic * is_tonic
    # A phrase starts on the tonic and pauses on the dominant; a section closes with ii, V, I.
    places[[0, 2, 8]] += np.outer([w.bar_1_tonic, w.bar_2_tonic, w.bar_5_tonic], is_tonic)
    places[[7, 13, 15]] += np.outer(
        [w.bar_4_dominant, w.bar_7_dominant, w.bar_8_dominant], is_dominant
    )
    places[[6, 12, 19]] += np.outer(
        [w.bar_4_approach, w.bar_7_approach, w.cadence_approach], approaches
    )
    places[[16, 17, 18, 20]] += np.outer(
        [w.opening_tonic, w.closing_bar_tonic, w.closing_tonic, w.closing_tonic], is_tonic
    )
    places[[17, 19]] += np.outer([w.closing_bar_dominant, w.cadence_dominant], is_dominant)
    return places


def theory(mode: str, w: TheoryWeights = USUAL_WEIGHTS) -> dict[str, Floats]:
    """The default tables, which `crf` describes."""
    chords = triads(mode)
    steps = np.zeros((2, 12))
    steps[:, 0] = w.stays_over_bar_line, w.stays_in_bar
    steps[:, 1:3], steps[:, 3:5], steps[:, 10:] = w.rises_a_step, w.rises_a_third, w.falls_a_step
    steps[:, 5], steps[:, 7] = w.falls_a_fifth, w.rises_a_fifth
    return {
        "tones": _tones(w),
        "steps": steps,
        f"{mode} degrees": np.zeros((12, len(chords))),
        f"{mode} figures": np.zeros((FIGURES, len(chords))),
        f"{mode} places": _places(mode, w),
        # A borrowed chord is penalised in every half bar, so refund some of that when it is held.
        f"{mode} moves": w.borrowed_held * np.diag([_is_borrowed(c, mode) for c in chords]),
    }


def _fit(chord: Chord, key: Key) -> float:
    scale = {pitch.midi % 12 for pitch in scale_pitches(key)}
    root = (chord.root.midi - key.tonic.midi) % 12
    # Minor keys borrow their dominant from the major.
    scale |= {(key.tonic.midi - 1) % 12} if (key.mode, root) == ("minor", 7) else set()
    return (root == 0) / 2 + (root in _PRIMARY[key.mode]) / 4 - len(chord.pitch_classes - scale)


def key_of(progression: Progression) -> Key | None:
    """The key that some chords suggest. None if there is no chord among them."""
    chords = [chord for bar in progression.bars for chord in bar if chord]
    usual = {"major": 0.3, "minor": 0.25, "mixolydian": 0.0, "dorian": 0.0}

    def fit(key: Key) -> float:
        ends = 0.6 * (chords[0].root == key.tonic) + 0.3 * (chords[-1].root == key.tonic)
        mean = sum(_fit(chord, key) for chord in chords) / len(chords)
        return 4 * mean + ends + usual.get(key.mode, -0.5)

    keys = (Key(root, mode) for root in dict.fromkeys(c.root for c in chords) for mode in MODES)
    return max(keys, key=fit, default=None)
