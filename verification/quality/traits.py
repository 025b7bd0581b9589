"""The traits: things that a musician would name, each compared between real and generated tunes.

They share nothing with the composer. They are frozen: a change here makes figures incomparable.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from bagana.core.tunes.tune import Tune
from verification.quality.heard import Heard, distinct_share, heard

_TRIADS = [{root, (root + 2) % 7, (root + 4) % 7} for root in range(7)]
_BARS_COMPARED = 2


def _share(flags: Sequence[bool] | np.ndarray) -> float:
    return float(np.mean(flags)) if len(flags) else 0.0


def _pitch_traits(notes: Heard) -> dict[str, float]:
    pitch = notes.pitch
    first, second = pitch[: (len(pitch) + 1) // 2], pitch[len(pitch) // 2 :]
    return {
        "first degree": notes.degree[0],
        "last degree": notes.degree[-1],
        "last note's height": (pitch[-1] - pitch.min()) / max(np.ptp(pitch), 1),
        "pitch classes": len(set(notes.degree)),
        "accidentals": _share(notes.is_altered),
        "compass": np.ptp(pitch),
        "register": pitch.mean(),
        # From a semitone under the tonic, in whichever octave the tune lies.
        "register in the key": ((pitch - pitch[0]).mean() + notes.degree[0] + 1) % 12,
        "lift of the second half": second.mean() - first.mean(),
        "place of the peak": pitch.argmax() / len(pitch),
    }


def _move_traits(notes: Heard) -> dict[str, float]:
    moves = np.diff(notes.step)
    heading = np.sign(moves[moves != 0])
    return {
        "repeated notes": _share(moves == 0),
        "steps": _share(abs(moves) == 1),
        "leaps over a third": _share(abs(moves) > 2),
        "widest leap": abs(np.diff(notes.pitch)).max(initial=0),
        "turns": _share(np.diff(heading) != 0),
    }


def _likeness(bars: Sequence[tuple], others: Sequence[tuple]) -> float:
    """The share of these bars' notes that the others have, at the same place and pitch."""
    return _share([note in other for bar, other in zip(bars, others, strict=True) for note in bar])


def _bar_traits(notes: Heard) -> dict[str, float]:
    spans = [np.flatnonzero(notes.bar == bar) for bar in range(notes.bar[-1] + 1)]
    bars = [tuple(zip(notes.place[span], notes.pitch[span], strict=True)) for span in spans]
    rhythms = [tuple(zip(notes.place[span], notes.length[span], strict=True)) for span in spans]
    steps = [set(notes.step[span] % 7) for span in spans if len(span) > 2]
    repeats = [len(list(run)) for _, run in groupby(bars)]
    half = len(bars) // 2
    few = min(_BARS_COMPARED, half)
    return {
        "bars": len(bars),
        "notes in a bar": np.mean(list(map(len, bars))),
        "note values": len(set(notes.length)),
        "last note's length": notes.length[-1] / notes.bar_length[-1],
        "bars on one triad": _share([any(bar <= triad for triad in _TRIADS) for bar in steps]),
        "distinct bars": distinct_share(bars),
        "distinct bar rhythms": distinct_share(rhythms),
        "a bar twice running": 1 - len(repeats) / len(bars),
        "longest run of one bar": max(repeats),
        "new rhythms in the second half": _share([r not in rhythms[:half] for r in rhythms[half:]]),
        "halves open alike": _likeness(bars[half : half + few], bars[:few]),
        "halves close alike": _likeness(bars[len(bars) - few :], bars[half - few : half]),
    }


def traits_of(tune: Tune) -> dict[str, float]:
    """Every trait of one tune, as it is played."""
    notes = heard(tune)
    found = _pitch_traits(notes) | _move_traits(notes) | _bar_traits(notes)
    # Rounded, so that equal shares tie however they were summed.
    return {name: round(float(value), 9) for name, value in found.items()}


def _distance(ours: Sequence[float], theirs: Sequence[float]) -> float:
    values = np.unique([*ours, *theirs])[:, None]
    return float(abs((values >= ours).mean(axis=1) - (values >= theirs).mean(axis=1)).max())


def trait_gaps(real: Sequence[Tune], made: Sequence[Tune]) -> dict[str, float]:
    """Each trait's Kolmogorov-Smirnov distance: 0 is spread alike, and 1 has no overlap."""
    sides = [list(map(traits_of, side)) for side in (real, made)]
    return {
        name: _distance(*([tune[name] for tune in side] for side in sides)) for name in sides[0][0]
    }
