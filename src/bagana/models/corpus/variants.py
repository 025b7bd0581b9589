"""Groups the melodies that are one tune: other takes, variants and transpositions.

Two melodies are one tune if the shorter, moved to the other's height, is found within the longer
after changing, adding or dropping at most a quarter of its notes. Each melody is aligned only with
the few that share its rarest runs of intervals, so the time grows almost linearly.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from attrs import frozen

from bagana.core import limits
from bagana.core.arrays import Floats, Ints, ints
from bagana.core.errors import InputError
from bagana.core.music.symbols import Symbol
from bagana.core.tunes.tune import Tune
from bagana.models.corpus.corpus import Corpus
from bagana.models.melody.ranges import steps_of

_EDITS = 0.25
# A short melody turns up by chance in a long one, so each doubling allows fewer edits.
_EDITS_PER_DOUBLING = 2
_CANDIDATES = 3
# A shared run pairs a melody with at most this many others, which keeps common runs cheap.
_REACH = 8
# Melodies that share less than this part of the shorter one's runs are not worth aligning.
_FEWEST_SHARED = 0.08
# Long melodies are aligned by their openings, since alignment takes quadratic time.
_MOST_ALIGNED = 2_000
_RUNS_AT_ONCE = 200_000
# A slice of this is a `bytes.translate` table that transposes.
_TRANSPOSING = bytes(range(256)) * 2


@frozen
class Heights:
    """A melody's heights in steps, one byte a note, as written and with its repeats played."""

    written: bytes
    played: bytes


def variant_groups(tunes: Sequence[Tune]) -> Ints:
    """Each tune's group. Groups are numbered from 0, in order of appearance."""
    return group_heights(_tune_heights(tunes, ()))


def variants_in(corpus: Corpus, tunes: Sequence[Tune]) -> list[str | None]:
    """For each tune, the title of a melody of the corpus that is the same tune, if there is one."""
    known = corpus_heights(corpus)
    melodies = [*known, *_tune_heights(tunes, corpus.alphabet)]
    titles: list[str | None] = [None] * len(tunes)
    # Tunes are paired as played, which is all that a corpus keeps.
    for one, other in _likely_pairs([melody.played for melody in melodies], len(known)):
        if titles[other - len(known)] is None and _are_one_tune(melodies[one], melodies[other]):
            titles[other - len(known)] = corpus.titles[one]
    return titles


def corpus_heights(corpus: Corpus) -> list[Heights]:
    """A corpus's melodies, with their repeats written out."""
    table = bytes(_symbol_heights(corpus.alphabet)).ljust(256)
    return [Heights(notes, notes) for notes in (each.translate(table) for each in corpus.melodies)]


def _symbol_heights(alphabet: Sequence[Symbol]) -> list[int]:
    """Each symbol's height as a byte, centred on 128 so that it can be transposed either way."""
    return [(128 + step) % 256 for step in steps_of(tuple(alphabet)).tolist()]


def _tune_heights(tunes: Sequence[Tune], known: Sequence[Symbol]) -> list[Heights]:
    others = set().union(*(tune.used_notes for tune in tunes)).difference(known)
    alphabet = [*known, *sorted(others, key=str)]
    height = dict(zip(alphabet, _symbol_heights(alphabet), strict=True))
    written = (bytes(map(height.__getitem__, tune.notes)) for tune in tunes)
    return [
        Heights(notes, bytes(map(notes.__getitem__, tune.form.played)))
        for tune, notes in zip(tunes, written, strict=True)
    ]


def group_heights(melodies: Sequence[Heights]) -> Ints:
    """`variant_groups`, for melodies that are known only by their heights."""
    parents = list(range(len(melodies)))

    def root(melody: int) -> int:
        while parents[melody] != melody:
            parents[melody] = parents[parents[melody]]
            melody = parents[melody]
        return melody

    for one, other in _likely_pairs([melody.written for melody in melodies]):
        first, second = sorted((root(one), root(other)))
        if first != second and _are_one_tune(melodies[one], melodies[other]):
            parents[second] = first
    return ints(np.unique(list(map(root, range(len(melodies)))), return_inverse=True)[1])


def edit_distance(short: bytes, long: bytes) -> int:
    """The fewest edits that make `short` a passage of `long`, by Myers's bit-vector method."""
    places = [0] * 256
    for place, note in enumerate(short):
        places[note] |= 1 << place
    every, last = (1 << len(short)) - 1, 1 << len(short) - 1
    # Bit i says whether this column of the usual table rises or falls at its row i.
    rises, falls = every, 0
    least = distance = len(short)
    for note in long:
        same = places[note] | falls
        same |= ((same & rises) + rises) ^ rises
        grows, shrinks = falls | ~(same | rises), rises & same
        if grows & last:
            distance += 1
        elif shrinks & last:
            distance -= 1
            least = min(least, distance)
        grows <<= 1
        rises, falls = (shrinks << 1 | ~(same | grows)) & every, grows & same & every
    return least


def _are_one_tune(one: Heights, other: Heights) -> bool:
    # One take may write out the repeats that the other marks with signs.
    pairs = dict.fromkeys([(one.written, other.written), (one.played, other.played)])
    return any(_is_within(*sorted(pair, key=len)) for pair in pairs)


def _is_within(short: bytes, long: bytes) -> bool:
    short, long = short[:_MOST_ALIGNED], long[: 2 * _MOST_ALIGNED]
    allowed = _EDITS * len(short) - _EDITS_PER_DOUBLING * math.log2(len(long) / len(short))
    gap = sum(long) / len(long) - sum(short) / len(short)
    shifts = {math.floor(gap + 0.25), math.ceil(gap - 0.25), 7 * round(gap / 7)}
    moved = (short.translate(_TRANSPOSING[shift % 256 :][:256]) for shift in shifts)
    return any(
        _may_be_within(notes, long, allowed) and edit_distance(notes, long) <= allowed
        for notes in moved
    )


def _may_be_within(short: bytes, long: bytes, edits: float) -> bool:
    """A quick lower bound: each disjoint passage of `short` missing from `long` needs an edit."""
    start = 0
    for stop in range(1, len(short) + 1):
        if short[start:stop] not in long:
            edits, start = edits - 1, stop
            if edits < 0:
                return False
    return True


def _likely_pairs(melodies: Sequence[bytes], known: int = 0) -> Iterator[tuple[int, int]]:
    """Each melody with the few others that share most of its runs, rare runs counting most.

    If `known` is not 0, each pair has one of the first `known` melodies and one of the rest.
    """
    count = len(melodies)
    runs, owners = _runs(melodies)
    which = np.cumsum(np.diff(runs, prepend=runs[0]) > 0)
    sharers, sizes = np.bincount(which), np.bincount(owners)

    def likely(places: Ints) -> tuple[Ints, Floats]:
        """The pairs that the runs at these places make with later melodies, and their scores."""
        found, weights = [], []
        for reach in range(1, _REACH + 1):
            near = places[places < len(which) - reach]
            shared = near[which[near] == which[near + reach]]
            if known:
                shared = shared[(owners[shared] < known) & (owners[shared + reach] >= known)]
            found.append(owners[shared] * count + owners[shared + reach])
            weights.append(1 / sharers[which[shared]])
        pairs, pair = np.unique(np.concatenate(found), return_inverse=True)
        shorter = np.minimum(*sizes[np.array(np.divmod(pairs, count))])
        kept = np.bincount(pair, minlength=len(pairs)) >= _FEWEST_SHARED * shorter
        return pairs[kept], np.bincount(pair, np.concatenate(weights), len(pairs))[kept]

    # Most pairs meet by chance and are dropped, so working in batches saves memory.
    batch = (np.cumsum(sizes) // _RUNS_AT_ONCE)[owners]
    parts = [likely(np.flatnonzero(batch == number)) for number in range(batch.max() + 1)]
    pairs, scores = map(np.concatenate, zip(*parts, strict=True))
    ranked = pairs[np.argsort(-scores, kind="stable")]
    # Keep a pair if it is among the best few of either of its melodies.
    ends = np.column_stack(np.divmod(ranked, count)).ravel()
    order = np.argsort(ends, kind="stable")
    rank = np.arange(len(order)) - np.searchsorted(ends[order], ends[order])
    for best in ranked[np.unique(order[rank < _CANDIDATES] // 2)].tolist():
        yield divmod(best, count)


def _runs(melodies: Sequence[bytes]) -> tuple[Ints, Ints]:
    """Each melody's distinct runs of intervals, sorted, with the melody that each is in."""
    sizes = [len(melody) for melody in melodies]
    # Longer runs in a larger corpus, so that about as many melodies share each by chance.
    length = min(max(round(math.log(sum(sizes) + 1, 4)) - 1, 3), 7)
    # A melody shorter than a run is padded to one, so that it can still be matched.
    padded = [melody.ljust(length + 1, melody[-1:]) for melody in melodies]
    owners = np.repeat(np.arange(len(padded)), [len(melody) for melody in padded])
    intervals = ints(np.diff(np.frombuffer(b"".join(padded), np.uint8))) % 32
    starts = np.flatnonzero(owners[:-length] == owners[length:])
    runs = np.zeros(len(starts), np.int64)
    for offset in range(length):
        runs = runs * 32 + intervals[starts + offset]
    keys = np.sort(runs * len(melodies) + owners[starts])
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(melodies))


def deal_folds(groups: Ints, folds: int, seed: int) -> Ints:
    """Each tune's fold, from 0. Largest first, each group goes whole to the emptiest fold."""
    sizes = np.bincount(groups)
    if folds < 2:
        raise InputError(f"Cross-validation needs 2 folds or more, not {folds}.", option="folds")
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give 0 or more.", option="seed")
    limits.FOLDS.check(folds)
    if folds > len(sizes):
        raise InputError(
            f"{folds} folds need as many distinct tunes, and there are {len(sizes)}. Takes and "
            "variants of one tune count as one. Give more tunes, or fewer folds.",
            option="folds",
        )
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    fold_of, fold_sizes = np.zeros(len(sizes), np.int64), np.zeros(folds, np.int64)
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")].tolist():
        fold_of[group] = smallest = fold_sizes.argmin()
        fold_sizes[smallest] += sizes[group]
    return fold_of[groups]
