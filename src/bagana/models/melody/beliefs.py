"""What a listener believes of the key and the upbeat, from the notes so far alone.

Each key is weighed by how well the model has predicted the notes in it. That is slow, so it is
asked only about the keys that a plain profile of pitch classes finds plausible.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from attrs import field, frozen

from bagana.core.arrays import Bools, Floats, Ints, content, floats
from bagana.core.music.pitch import Key, Pitch, scale_pitches
from bagana.core.tunes.tune import Stated
from bagana.models.melody.choices import encode_melody, gap_choices, pitch_choices_at
from bagana.models.melody.loglinear import chances, weights_of
from bagana.models.melody.model import Tables
from bagana.models.viewpoints.definitions import PITCH, RHYTHM, TICKS
from bagana.models.viewpoints.encoded import MIDI_PITCHES, EncodedMelody, midi_gamut
from bagana.models.viewpoints.timeline import Records, with_upbeat

# Each note's evidence fades by this much with every later one, so that a new key can take over.
_MEMORY = 0.98
# The profile's odds for the tonic triad, the mode's other notes, its leading note, and the rest.
_TRIAD, _SCALE, _LEADING, _FOREIGN = 1.0, 0.6, 0.15, 0.03
# The model is asked about the keys and the upbeats that are this likely, beside the likeliest.
_PLAUSIBLE_KEY, _PLAUSIBLE_UPBEAT = 0.02, 0.15
_RARE_MODE = 0.1
# A bare tonic is heard as major alone, until some notes have contradicted that.
_OTHER_MODES, _OTHER_MODE = ("minor", "dorian", "mixolydian"), 5e-4
# The chance that a file which starts on a bar line has no upbeat.
_NO_UPBEAT = 0.5
# After so many notes, only the upbeats that are still this likely are followed.
_TRIAL_NOTES, _STILL_LIKELY = 16, 0.02


@frozen
class KeyBelief:
    """For each note, the chance of each of `keys` once that note has been heard."""

    keys: tuple[Key, ...]
    chances: Floats = field(converter=floats, eq=content, repr=False)

    @property
    def likeliest(self) -> list[Key]:
        return [self.keys[place] for place in self.chances.argmax(axis=1).tolist()]


class BarBelief(NamedTuple):
    """Ways to bar the notes, and for each note the chance of each once that note has begun."""

    timelines: Sequence[Records]
    chances: Floats


@lru_cache(maxsize=8)
def _every_key(mode: str) -> list[Key]:
    """One for each tonic, under its simplest signature."""
    keys = (Key(Pitch(step, alter), mode) for step in range(35, 42) for alter in (-1, 0, 1))
    simplest = {
        k.tonic.midi % 12: k for k in sorted(keys, key=lambda k: (-abs(k.fifths), k.fifths))
    }
    return [simplest[tonic] for tonic in range(12)]


def key_prior(stated: Stated, modes: Mapping[str, float]) -> dict[Key, float]:
    """The keys that a file leaves open, with their odds before any note is heard.

    With no key, they are in major, minor and any mode that is common among `modes`.
    """
    if key := stated.key:
        others = () if stated.mode else (Key(key.tonic, mode) for mode in _OTHER_MODES)
        return {key: 1.0} | {other: _OTHER_MODE for other in others if other != key}
    signature = stated.signature
    total = sum(modes.values()) or 1
    shares = {mode: count / total for mode, count in modes.items() if count >= _RARE_MODE * total}
    shares = {"major": _RARE_MODE, "minor": _RARE_MODE} | shares
    keys = ((key, share) for mode, share in shares.items() for key in _every_key(mode))
    return {k: share for k, share in keys if signature is None or (k.fifths - signature) % 12 == 0}


@lru_cache(maxsize=128)
def _profile(key: Key) -> Floats:
    """The log chance of each pitch class."""
    odds, scale = np.full(12, _FOREIGN), [pitch.midi % 12 for pitch in scale_pitches(key)]
    odds[scale[0] - 1] = _LEADING
    odds[scale], odds[scale[:5:2]] = _SCALE, _TRIAD
    return np.asarray(np.log(odds / odds.sum()))


def _posterior(log_prior: Floats, evidence: Floats, memory: float) -> Floats:
    """The belief before each event and after the last, from each event's log-likelihoods."""
    if len(log_prior) == 1:
        return np.ones((len(evidence) + 1, 1))
    sums = np.zeros((len(evidence) + 1, len(log_prior)))
    for i, row in enumerate(evidence):
        sums[i + 1] = memory * sums[i] + row
    sums += log_prior
    odds = np.exp(sums - sums.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def in_key(key: Key, notes: Ints, moments: Records) -> EncodedMelody:
    """Some MIDI numbers as they are heard in a key."""
    return encode_melody(midi_gamut(key.tonic.midi % 12, key.mode), moments, notes, key, True)


def _rough_evidence(keys: Iterable[Key], notes: Ints) -> Floats:
    return np.asarray(np.array(list(map(_profile, keys))).T[notes % 12])


def by_rough_key(prior: Mapping[Key, float], notes: Ints, moments: Records) -> EncodedMelody:
    """Each note in the key that the profile then favours, which is enough to predict rhythm by."""
    keys = list(prior)
    if not keys[1:]:
        return in_key(keys[0], notes, moments)
    belief = _posterior(np.log([*prior.values()]), _rough_evidence(keys, notes), _MEMORY)
    best, heard = belief[1:].argmax(axis=1), in_key(keys[0], notes, moments)
    gamut, moves = heard.gamut[notes], heard.moves.copy()
    for place in np.unique(best).tolist():
        own, melody = best == place, in_key(keys[place], notes, moments)
        gamut[own], moves[own] = melody.gamut[notes[own]], melody.moves[own]
    return heard._replace(gamut=gamut, notes=np.arange(len(notes)), moves=moves)


def _plausible(belief: Floats, share: float) -> Bools:
    return np.asarray(belief >= share * belief.max(axis=1, keepdims=True))


def _among(belief: Floats, is_kept: Bools) -> Floats:
    return np.asarray(belief * is_kept / (belief * is_kept).sum(axis=1, keepdims=True))


def pitches_and_keys(
    tables: Tables, prior: Mapping[Key, float], notes: Ints, bars: BarBelief
) -> tuple[Floats, KeyBelief]:
    """The chance of each MIDI number at each note, over keys and upbeats; and the keys' chances."""
    keys, log_prior = tuple(prior), np.log([*prior.values()])
    rough = _rough_evidence(keys, notes)
    is_plausible = _plausible(_posterior(log_prior, rough, _MEMORY), _PLAUSIBLE_KEY)
    is_asked = is_plausible[:-1].T[:, None] & (bars.chances.T > 0)
    asked = [(k, u, np.flatnonzero(is_asked[k, u])) for k, u in np.argwhere(is_asked.any(axis=2))]
    melodies = [(in_key(keys[k], notes, bars.timelines[u]), rows) for k, u, rows in asked]
    data = pitch_choices_at(melodies)
    found = chances(weights_of(PITCH, tables), data.given, data.predicted)
    key, upbeat, note = np.nonzero(is_asked)
    found *= bars.chances[note, upbeat, None]
    likelihood = 1.0 * ~is_plausible[:-1]
    np.add.at(likelihood, (note, key), found[np.arange(len(note)), notes[note]])
    gain = (np.log(likelihood) - rough) * is_plausible[:-1]
    # The other keys gain as much over their profiles as the asked ones do on average.
    usual = gain.sum(axis=1, keepdims=True) / is_plausible[:-1].sum(axis=1, keepdims=True)
    evidence = rough + np.where(is_plausible[:-1], gain, usual)
    belief = _among(_posterior(log_prior, evidence, _MEMORY), is_plausible)
    found *= belief[note, key, None]
    mixed, start = np.zeros((len(notes), MIDI_PITCHES)), 0
    for _, _, rows in asked:
        mixed[rows] += found[start : (start := start + len(rows))]
    return mixed, KeyBelief(keys, belief[1:])


def _upbeats(moments: Records) -> dict[int, float]:
    """The ticks from a first note to the next bar line, with their chances."""
    bar, pulse = int(moments["bar"][0]), int(moments["pulse"][0])
    beat = min(pulse, TICKS) if pulse % 9 else pulse
    upbeats = {*range(beat, bar, beat), *(n for n in (TICKS // 2, TICKS) if n < bar)}
    return {0: _NO_UPBEAT} | dict.fromkeys(sorted(upbeats), (1 - _NO_UPBEAT) / max(len(upbeats), 1))


def gaps_and_upbeats(tables: Tables, melody: EncodedMelody) -> tuple[Floats, BarBelief]:
    """The chance of each gap, over the upbeats; and the upbeats' own chances."""
    prior, weights = _upbeats(melody.moments), weights_of(RHYTHM, tables)
    timelines = [with_upbeat(melody.moments, upbeat) for upbeat in prior]
    log_prior, count = np.log([*prior.values()]), len(melody.notes)

    def weighed(places: Ints, notes: int) -> tuple[Floats, Floats]:
        own = melody._replace(notes=melody.notes[:notes], moves=melody.moves[:notes])
        data = gap_choices([own._replace(moments=timelines[p][:notes]) for p in places])
        found = chances(weights, data.given, data.predicted)
        evidence = np.log(found[np.arange(len(found)), data.chosen]).reshape(len(places), -1)
        belief = _posterior(log_prior[places], evidence.T, 1.0)
        mixed = np.einsum(
            "nu,ung->ng", belief[:-1], found.reshape(len(places), notes - 1, found.shape[1])
        )
        return mixed, belief

    gaps, belief = weighed(np.arange(len(prior)), min(count, _TRIAL_NOTES))
    if count > _TRIAL_NOTES:
        left = np.flatnonzero(_plausible(belief, _STILL_LIKELY)[-1])
        later, narrowed = weighed(left, count)
        gaps = np.vstack([gaps, later[len(gaps) :]])
        belief = np.vstack([belief, narrowed[_TRIAL_NOTES:] @ np.eye(len(prior))[left]])
    return gaps, BarBelief(timelines, _among(belief, _plausible(belief, _PLAUSIBLE_UPBEAT)))
