"""The key of a melody that states none, and the spelling of bare MIDI numbers in a key.

A pitch class's place on the line of fifths (F is -1, C 0, G 1, F# 6) is what spells it.
"""

from collections.abc import Sequence
from math import log

from bagana.core.music.pitch import MODES, Key, Pitch, mode_named
from bagana.formats.readers.staff import Tone

# How many fifths above its signature's major key each mode's tonic lies.
_ABOVE_MAJOR = {mode: (2 * letter + 1) % 7 - 1 for mode, letter in MODES.items()}
# Log odds, set by hand: the modes' frequency in European tunes, and the evidence of the last note.
_PRIOR = {"major": 0, "minor": -1, "dorian": -3, "mixolydian": -3.5, "phrygian": -6, "lydian": -7}
_ENDS_ON_TONIC = 5.0
_ENDS_IN_CHORD = 1.5
# Notes are far from independent, so a whole melody counts as at most this many.
_EVIDENCE = 40


def _pitch_at(fifths: int) -> Pitch:
    return Pitch(35 + 4 * fifths % 7, (fifths + 1) // 7)


def key_of_signature(fifths: int, mode: str) -> Key:
    """The key in a mode that has this many sharps (or, if negative, flats)."""
    return Key(_pitch_at(fifths + _ABOVE_MAJOR[mode_named(mode)]), mode)


def _profile(mode: str) -> list[float]:
    """The log share of each semitone above the tonic."""
    shares = [0.004] * 12
    for step, share in enumerate((0.22, 0.14, 0.17, 0.11, 0.2, 0.08, 0.07)):
        shares[Pitch(step + MODES[mode]).midi - Pitch(MODES[mode]).midi] = share
    if mode == "minor":
        shares[9], shares[11] = 0.01, 0.04
    return [log(share / sum(shares)) for share in shares]


_PROFILES = {mode: _profile(mode) for mode in _PRIOR}


def estimate_key(
    tones: Sequence[Tone],
    lengths: Sequence[int],
    fifths: int | None = None,
    favours_major: bool = False,
) -> Key:
    """The likeliest key of a melody; with a signature, among the keys that have it."""
    scale = min(len(tones), _EVIDENCE) / sum(length**0.5 for length in lengths)
    weights = [0.0] * 12
    for tone, length in zip(tones, lengths, strict=True):
        weights[tone.midi % 12] += scale * length**0.5
    spelled = {(tone.midi % 12, tone.step % 7) for tone in tones}

    def score(key: Key) -> float:
        tonic, profile = key.tonic.midi, _PROFILES[key.mode]
        last = (tones[-1].midi - tonic) % 12
        ending = _ENDS_ON_TONIC if last == 0 else _ENDS_IN_CHORD * (last in (3, 4, 7))
        fit = sum(weight * profile[(i - tonic) % 12] for i, weight in enumerate(weights))
        # Only to choose between two names for one key, such as F# and Gb.
        naming = 0.01 * ((tonic % 12, key.tonic.step % 7) in spelled) - 0.001 * abs(key.fifths)
        return _PRIOR[key.mode] * (1 + 2 * favours_major) + ending + fit + naming

    signatures = range(-7, 8) if fifths is None else [fifths]
    return max((key_of_signature(n, mode) for n in signatures for mode in _PRIOR), key=score)


def spell(midi: Sequence[int], key: Key) -> list[Tone]:
    """MIDI numbers as a musician writes them in a key.

    Notes of the scale keep their names. Of the others, the sharp fourth and the leading note are
    sharps, and the flat seventh and flat third flats; the rest lean the way that they move.
    """
    signature = key.fifths
    tonic = signature + _ABOVE_MAJOR[key.mode]
    tones = []
    for number, following in zip(midi, [*midi[1:], midi[-1]], strict=True):
        flat = signature - 6 + (7 * number - signature + 6) % 12
        sharp = flat + 12
        if flat >= signature - 1:
            place = flat
        elif sharp - tonic <= 6 and (sharp - tonic < 6 or following != number - 1):
            place = sharp
        elif flat - tonic >= -3 and (flat - tonic > -3 or following != number + 1):
            place = flat
        else:
            place = sharp if following > number else flat
        pitch = _pitch_at(place)
        tones.append(Tone(number, pitch.step + 7 * ((number - pitch.midi) // 12)))
    return tones
