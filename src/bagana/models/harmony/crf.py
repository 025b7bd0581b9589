"""Which chord suits each half bar: a conditional random field over the triads of the mode.

A sequence of chords scores the sum of these weights, and its probability goes as exp(score).

| Table | One weight for each |
|---|---|
| `tones` | view of the half bar, major or minor, and interval from the root to a melody note |
| `steps` | half of the bar, and interval from the root before |
| `MODE degrees` | pitch class above the tonic, and chord |
| `MODE figures` | pair of pitch classes, or pitch class in its place in a line; and chord |
| `MODE places` | place in the phrase or section, and chord |
| `MODE moves` | chord, and chord after it |

The first two serve every mode, so that a corpus in one mode teaches something of the others.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np
from attrs import evolve, frozen

from bagana.core.arrays import Floats, Ints
from bagana.core.errors import InputError
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import written_onsets
from bagana.core.tunes.tune import Tune
from bagana.models.chain.sharing import FEWEST_SHARED
from bagana.models.harmony.half_bars import FIRST, SECOND, THIRD_BEAT, HalfBars, half_bars
from bagana.models.harmony.model import HarmonyModel
from bagana.models.harmony.theory import theory, triads

_MOST_TUNES = 400
# Training cuts the tunes into sequences of this many half bars.
_LENGTH = 32
_PASSES, _RATE = 60, 0.1
# How hard the weights are pulled back to theory's.
_L2_PENALTY = 8.0
# Added to the chance of an editor's chord, so that one which nothing explains teaches little.
_WHIM = 0.05
# In a waltz the third beat mostly passes, so it keeps the bar's chord by this much more.
_WALTZ_HOLD = 3.0
_NUDGE = 1e-3
_LARGEST_WEIGHT = 30.0

Tables = dict[str, Floats]


@frozen(eq=False)
class _ChordBatch:
    """Sequences of half bars in one mode, padded to one length. `mask` is 0 in the padding."""

    mode: str
    heard: Floats
    figures: Floats
    places: Floats
    kinds: Ints
    mask: Floats


@cache
def _intervals(mode: str) -> tuple[Floats, Floats]:
    """One-hot maps from the `tones` and `steps` tables to this mode's chords.

    Their axes are (quality, interval, pitch class, chord) and (interval, chord, next chord).
    """
    roots = np.array([triad.root for triad in triads(mode)])
    above = np.eye(12)[:, (np.arange(12)[:, None] - roots) % 12]
    quality = np.eye(2)[:, [int(triad.is_minor) for triad in triads(mode)]]
    return quality[:, None, None] * above, np.eye(12)[:, (roots - roots[:, None]) % 12]


def _scores(batch: _ChordBatch, weights: Tables) -> tuple[Floats, Floats]:
    """The score of each chord in each half bar, and of each move into each kind of half."""
    tones, steps = _intervals(batch.mode)
    by_note = np.tensordot(weights["tones"], tones, 2)
    by_note[0] += weights[f"{batch.mode} degrees"]
    own = np.tensordot(batch.heard, by_note, 2) + batch.places @ weights[f"{batch.mode} places"]
    own += batch.figures @ weights[f"{batch.mode} figures"]
    moves = np.tensordot(weights["steps"], steps, 1) + weights[f"{batch.mode} moves"]
    return own, np.stack([*moves, moves[SECOND] + _WALTZ_HOLD * np.eye(own.shape[2])])


def _chances(batch: _ChordBatch, own: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """By forward-backward: each chord's chance in each half bar, and each move's expected count."""
    odds, links = np.exp(own - own.max(2, keepdims=True)), np.exp(moves)
    forward, backward, rows = odds.copy(), np.ones_like(odds), np.arange(len(odds))
    for i in range(odds.shape[1]):
        if i:
            forward[:, i] *= (forward[:, i - 1] @ links)[batch.kinds[:, i], rows]
        forward[:, i] /= forward[:, i].sum(1, keepdims=True)
    counts, kinds = np.zeros_like(moves), np.arange(len(moves))[:, None, None]
    for i in range(odds.shape[1] - 1, 0, -1):
        ahead = odds[:, i] * backward[:, i]
        reached = (ahead @ links.transpose(0, 2, 1))[batch.kinds[:, i], rows]
        total = (reached * forward[:, i - 1]).sum(1, keepdims=True)
        mask = batch.mask[:, i, None]
        backward[:, i - 1] = np.where(mask, reached / total, 1)
        behind = forward[:, i - 1] * mask / total * (batch.kinds[:, i, None] == kinds)
        counts += behind.transpose(0, 2, 1) @ ahead
    return forward * backward, counts * links


def _batch(mode: str, tunes: Sequence[HalfBars], length: int) -> _ChordBatch:
    return _ChordBatch(
        mode,
        _padded([tune.heard for tune in tunes], length),
        _padded([tune.figures for tune in tunes], length),
        _padded([tune.places for tune in tunes], length),
        _padded([tune.kinds for tune in tunes], length).astype(np.int64),
        _padded([np.ones(len(tune.starts)) for tune in tunes], length),
    )


def _padded(arrays: Sequence[Floats | Ints], length: int) -> Floats:
    """Each array cut into sequences of one length, the last padded with zeros."""
    rest = arrays[0].shape[1:]
    parts = (part for array in arrays for part in (array, np.zeros((-len(array) % length, *rest))))
    return np.concatenate(list(parts)).reshape(-1, length, *rest)


def _weights(mode: str, model: HarmonyModel) -> Tables:
    """The model's weights, and theory's where it has none."""
    weights, learned = theory(mode), dict(model.tables)
    for name in weights.keys() & learned.keys():
        table = np.array(learned[name])
        if table.size != weights[name].size or not (abs(table) <= _LARGEST_WEIGHT).all():
            raise InputError(f"The style's chord weights {name!r} are damaged. Train it again.")
        weights[name] = table.reshape(weights[name].shape)
    return weights


def chord_chances(halves: HalfBars, mode: str, model: HarmonyModel) -> Floats:
    """For each half bar, the chance of each of the mode's `triads`, given the whole melody."""
    batch = _batch(mode, [halves], len(halves.starts))
    chances: Floats = _chances(batch, *_scores(batch, _weights(mode, model)))[0][0]
    return chances


def _own_triads(tune: Tune, key: Key, halves: HalfBars) -> Floats:
    """For each half bar, 1 for the triads nearest to the tune's own chord, and 0 for the rest."""
    onsets = written_onsets(tune.rhythm)
    changes = sorted(tune.chords, key=lambda change: (change.note, change.delay))
    times = [onsets[change.note] + change.delay for change in changes]
    likeness = np.zeros((len(changes) + 1, len(triads(key.mode))))
    for row, change in zip(likeness[1:], changes, strict=True):
        if chord := change.chord:
            root, is_minor = (chord.root.midi - key.tonic.midi) % 12, 3 in chord.intervals
            row[:] = [(t.root == root) * (1 + (t.is_minor == is_minor)) for t in triads(key.mode)]
    found = likeness[[bisect_right(times, start) for start in halves.starts]]
    return np.where(found == found.max(1, keepdims=True), 1.0, 0.0)


def chord_bits(tune: Tune, key: Key, model: HarmonyModel) -> float:
    """The bits a half bar of guessing a tune's chords without its melody; infinite with none."""
    if not _has_chords(tune) or not (halves := half_bars(tune, key)).starts:
        return math.inf
    chances = chord_chances(evolve(halves, heard=0 * halves.heard), key.mode, model)
    return float(-np.log2((chances * _own_triads(tune, key, halves)).sum(axis=1)).mean())


def _has_chords(tune: Tune) -> bool:
    return sum(bool(change.chord) for change in tune.chords) > 1


@frozen(eq=False)
class ChordExamples:
    """Tunes of one mode, with the triads that stand for their own chords."""

    batch: _ChordBatch
    wanted: Floats
    tunes: int

    def gradients(self, weights: Tables) -> Tables:
        """Of the log chance of each half bar's own chord, whatever the chords around it are.

        That is what `find_chords` goes by. It is the change in the expected counts when the
        scores are nudged toward those chords (Domke, 2010).
        """
        batch, mode = self.batch, self.batch.mode
        own, moves = _scores(batch, weights)
        expected = _chances(batch, own, moves)
        pull = self.wanted / ((expected[0] * self.wanted).sum(2, keepdims=True) + _WHIM)
        nudged = _chances(batch, own + _NUDGE * pull, moves)
        chords, links = ((new - old) / _NUDGE for new, old in zip(nudged, expected, strict=True))
        chords *= batch.mask[..., None]
        by_half = np.stack([links[FIRST], links[SECOND] + links[THIRD_BEAT]])
        tones, steps = _intervals(mode)
        by_note, figures, places = (
            np.tensordot(each, chords, ((0, 1), (0, 1)))
            for each in (batch.heard, batch.figures, batch.places)
        )
        return {
            "tones": np.tensordot(by_note, tones, ((1, 2), (2, 3))),
            "steps": np.tensordot(by_half, steps, ((1, 2), (1, 2))),
            f"{mode} degrees": by_note[0],
            f"{mode} figures": figures,
            f"{mode} places": places,
            f"{mode} moves": links.sum(0),
        }


def chord_examples(tunes: Iterable[Tune]) -> list[ChordExamples]:
    """The tunes that have chords, by mode."""
    chorded = [(t, t.key) for t in tunes if t.key and _has_chords(t)]
    by_mode: defaultdict[str, list[tuple[HalfBars, Floats]]] = defaultdict(list)
    for tune, key in chorded[:: math.ceil(len(chorded) / _MOST_TUNES) or 1]:
        if (halves := half_bars(tune, key)).starts:
            by_mode[key.mode].append((halves, _own_triads(tune, key, halves)))
    return [
        ChordExamples(
            _batch(mode, [halves for halves, _ in found], _LENGTH),
            _padded([wanted for _, wanted in found], _LENGTH),
            len(found),
        )
        for mode, found in by_mode.items()
    ]


def ascended(changes: Tables, gradients: Callable[[Tables], Iterable[Tables]]) -> Tables:
    """Changes that follow the sum of some gradients and stay small, by Adam."""
    means, squares = ({name: 0 * t for name, t in changes.items()} for _ in range(2))
    for done in range(_PASSES):
        parts = list(gradients(changes))
        for name, table in changes.items():
            gradient = sum(part.get(name, 0) for part in parts) - _L2_PENALTY * table
            means[name] += (gradient - means[name]) / min(done + 1, 10)
            squares[name] += (gradient**2 - squares[name]) / min(done + 1, 20)
            step = _RATE * (1 - done / _PASSES) * means[name] / np.sqrt(squares[name] + 1)
            changes = changes | {name: table + step}
    return changes


def learn_harmony(tunes: Iterable[Tune]) -> HarmonyModel | None:
    """Theory's weights, as the tunes' own chords change them. None if too few have chords."""
    examples = chord_examples(tunes)
    if sum(each.tunes for each in examples) < FEWEST_SHARED:
        return None
    usual = {name: table for each in examples for name, table in theory(each.batch.mode).items()}

    def changed(changes: Tables) -> Tables:
        return {name: table + changes[name] for name, table in usual.items()}

    def gradients(changes: Tables) -> Iterable[Tables]:
        return (each.gradients(changed(changes)) for each in examples)

    learned = changed(ascended({name: 0 * table for name, table in usual.items()}, gradients))
    rare = {each.batch.mode for each in examples if each.tunes < FEWEST_SHARED}
    kept = (name for name in sorted(learned) if name.split()[0] not in rare)
    return HarmonyModel(tuple((n, tuple(np.round(learned[n].ravel(), 2).tolist())) for n in kept))
