"""The key that is heard: a file's own, unless the notes plainly contradict it."""

from collections import Counter
from collections.abc import Sequence

from bagana.core.music.pitch import Key
from bagana.formats.readers.key_profiles import tonic_scores
from bagana.formats.readers.key_spelling import key_of_signature, signature_of
from bagana.formats.readers.staff import Tone

_MINOR_THIRD = ("minor", "dorian", "phrygian", "locrian")
_ON_A_SIGNATURE = ("major", "minor", "dorian", "mixolydian", "phrygian", "lydian")
# The log odds by which another tonic must win. A typed tonic was meant; a program's "major" may
# only name the signature. A melody of fewer notes than `_ENOUGH` counts for less.
_OVER_A_TONIC = 7.0
_OVER_A_SIGNATURE = 0.5
_ENOUGH = 20
# More is asked of a move to a rare mode, or to a tonic that is not the last note; and less of a
# move to a minor key whose leading note is heard.
_RARE_MOVE, _OPEN_ENDING, _LEADING_NOTE = 4.0, 2.0, 5.0


def _is_plain(notes: int, rivals: int) -> bool:
    return notes >= max(3, 4 * rivals)


def _mode(heard: Sequence[int], usual: str) -> str:
    """The mode that the notes show, counted by semitones above the tonic; if none, the usual."""
    if heard[3] != heard[4] and (heard[3] > heard[4]) != (usual in _MINOR_THIRD):
        usual = "minor" if heard[3] > heard[4] else "major"
    if usual == "major":
        return "mixolydian" if _is_plain(heard[10], heard[11]) else usual
    if usual == "minor" and _is_plain(heard[1], heard[2]):
        return "phrygian"
    if usual == "minor" and _is_plain(heard[9], heard[8]) and heard[10] > heard[11]:
        return "dorian"
    if usual == "dorian" and (heard[8] > heard[9] or heard[11] > heard[10]):
        return "minor"
    return "major" if usual == "mixolydian" and heard[11] > heard[10] else usual


def _above(tonic: int, counts: Counter[int]) -> list[int]:
    heard = [0] * 12
    for midi, count in counts.items():
        heard[(midi - tonic) % 12] += count
    return heard


def _suits(fifths: int, counts: Counter[int]) -> bool:
    """Whether a signature leaves hardly more accidentals than the best one would."""
    heard = _above(0, counts)
    line = [heard[7 * place % 12] for place in range(-1, 17)]
    inside = [sum(line[start : start + 7]) for start in range(12)]
    return inside[fifths % 12] >= max(inside) - counts.total() / (10 if fifths else 20)


def _named(tonic: int, mode: str, tones: Sequence[Tone]) -> Key:
    """Of two names for one key, such as F# and Gb, the one in the notes, or else the simpler."""
    fifths = 7 * (tonic - key_of_signature(0, mode).tonic.midi) % 12
    letters = {tone.step % 7 for tone in tones if tone.midi % 12 == tonic and tone.step}
    keys = [key_of_signature(n, mode) for n in sorted((fifths, fifths - 12), key=abs)]
    return next((key for key in keys if key.tonic.step % 7 in letters), keys[0])


def _likeliest(
    tones: Sequence[Tone], lengths: Sequence[int], fifths: int | None
) -> tuple[Key, list[float]]:
    """The likeliest key, among those with this signature if one is given; each tonic's score."""
    midi = [tone.midi for tone in tones]
    by_third = tonic_scores(midi, lengths)
    scores = list(map(max, by_third))
    if fifths is None:
        tonic = scores.index(max(scores))
        major, minor = by_third[tonic]
        mode = _mode(_above(tonic, Counter(midi)), "major" if major >= minor else "minor")
        return _named(tonic, mode, tones), scores
    keys = [key_of_signature(fifths, mode) for mode in _ON_A_SIGNATURE]
    key = max(keys, key=lambda key: scores[key.tonic.midi % 12])
    return Key(key.tonic, _mode(_above(key.tonic.midi, Counter(midi)), key.mode)), scores


def estimate_key(tones: Sequence[Tone], lengths: Sequence[int], fifths: int | None = None) -> Key:
    """The likeliest key of a melody; with a signature that suits it, on one of its notes."""
    suits = fifths is not None and _suits(fifths, Counter(tone.midi for tone in tones))
    return _likeliest(tones, lengths, fifths if suits else None)[0]


def _moved(
    tones: Sequence[Tone], lengths: Sequence[int], key: Key, counts: Counter[int], margin: float
) -> Key | None:
    """A key on another tonic, if it is so much likelier."""
    fifths = signature_of(key)
    suits = _suits(fifths, counts)
    # An empty signature may be no signature at all.
    best, scores = _likeliest(tones, lengths, fifths if suits and fifths else None)
    lead = scores[best.tonic.midi % 12] - scores[key.tonic.midi % 12]
    if not suits:
        return best if lead > margin else None
    if best.mode not in ("minor", "dorian"):
        margin += _RARE_MOVE
    elif (tones[-1].midi - best.tonic.midi) % 12:
        margin += _OPEN_ENDING
    elif _above(best.tonic.midi, counts)[11]:
        margin -= _LEADING_NOTE
    return best if lead > 0 and lead * min(1, len(tones) / _ENOUGH) > margin else None


def _corrected(
    tones: Sequence[Tone], lengths: Sequence[int], key: Key, margin: float, is_mode_stated: bool
) -> Key:
    counts = Counter([midi for midi, _ in tones])
    heard = _above(key.tonic.midi, counts)
    own, other = (heard[3], heard[4]) if key.mode in _MINOR_THIRD else (heard[4], heard[3])
    if is_mode_stated and not (key.mode in ("major", "minor") and _is_plain(other, own)):
        return key
    ends_elsewhere = (tones[-1].midi - key.tonic.midi) % 12
    if ends_elsewhere and (moved := _moved(tones, lengths, key, counts, margin)):
        return moved
    mode = _mode(heard, key.mode) if other != 1 or len(tones) >= _ENOUGH else key.mode
    return key if mode == key.mode else Key(key.tonic, mode)


def heard_key(
    tones: Sequence[Tone],
    lengths: Sequence[int],
    key: Key | None,
    fifths: int | None,
    is_mode_stated: bool,
) -> tuple[Key, str]:
    """The key of a melody, and what to tell the user if it is not the file's own.

    A stated major or minor gives way only if nearly all its thirds are wrong; whoever names
    another mode means it. A mode that is a default follows the notes, on the same tonic (G minor
    for G) or on a far likelier one (E minor for G).
    With `fifths`, the default is a program's name for a signature; without, a bare tonic's.
    """
    if key is None:
        found = estimate_key(tones, lengths, fifths)
        return found, f"No {'key' if fifths is None else 'mode'} is given; estimated {found}."
    margin = _OVER_A_TONIC if fifths is None else _OVER_A_SIGNATURE
    found = _corrected(tones, lengths, key, margin, is_mode_stated)
    if found is key:
        return key, ""
    return found, f"The file says {key}, but the notes do not; estimated {found}."
