"""Opens version 1 of the style file and its companion, and decides what of them can be shared.

Its `rich` entry holds tables of counts. Each backs off (Witten-Bell) to its parent, which has one
viewpoint fewer. A note's odds are the product of each table's ratio to its parent, raised to the
table's weight. So the weighted log-ratios are exactly the weights of today's log-linear model.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping
from math import prod
from pathlib import Path

import numpy as np
from attrs import evolve

from bagana.core.arrays import Floats, Ints
from bagana.core.errors import InputError
from bagana.core.music.pitch import MODES
from bagana.core.music.symbols import Word, spelled
from bagana.formats.stored import companion_file
from bagana.formats.stored.json_document import Entry
from bagana.formats.stored.melody_modes import with_modes
from bagana.formats.stored.model_table import range_of
from bagana.formats.stored.style_table import OPTIONAL, REQUIRED, style_from_fields
from bagana.models.chain.chain import Chain
from bagana.models.chain.sharing import FEWEST_SHARED, safe_to_share
from bagana.models.corpus.corpus import Corpus
from bagana.models.corpus.variants import corpus_heights, group_heights
from bagana.models.melody import model as melody
from bagana.models.melody.features import pitch_features, prior_tables, rhythm_features
from bagana.models.melody.plan_features import REST_FEATURES, plan_priors, rhythm_priors
from bagana.models.melody.ranges import TRAITS
from bagana.models.style import Style
from bagana.models.viewpoints.definitions import NOTES, PITCH, RHYTHM

_CLOSING = ("degree", "cadence", "notes to cadence")
# Version 1 kept a context that any three tunes had, even three takes of one. A corpus with such
# takes is shared only if it has enough distinct tunes that they no longer stand out.
_TAKES, _FEWEST_WITH_TAKES = 3, 40
# Variants are grouped at every loading, so only a sample of this size is used.
_MOST_GROUPED = 100
_VIEWS = (
    ("note", "last note", "note before last"),
    ("note", "last note", "place in bar", "bar of phrase"),
    ("note", "quarter of tune", "notes from start"),
    ("degree", "beat", "bar of phrase", "place in bar"),
    ("degree", "notes to end", "quarter of tune"),
    ("interval", "last interval", "last degree", "beat"),
    ("interval", "last interval", "beat", "length"),
    ("interval", "beat", "last degree", "bars to end"),
    ("interval", "length", "length before", "length after", "beat"),
    ("interval", "place in bar", "bar of phrase", "last degree"),
    ("interval", "notes to end", "last degree"),
)
_LEVELS = {" | ".join(view[:end]): view[:end] for view in _VIEWS for end in range(1, len(view) + 1)}
_NOTE_VIEWPOINTS = ("note", "last note", "note before last")
_FIRST_ORDER = ("note", "last note")
_OTHER_TRAITS = ("centre", "spread", "lowest", "highest", "surprise")
# The parent gets this many pseudocounts for each distinct outcome that its child has seen.
_PSEUDOCOUNTS = 3
_MAX_WEIGHT, _MOST_COUNTED = 1_000, 2**40


def from_version_1(document: Entry, companion: Path | None) -> Style:
    """The style of a version 1 file, whole and with the same figures."""
    fields = document.fields(REQUIRED, (*OPTIONAL, "fingerprints", "rich"))
    style, fingerprints = style_from_fields(fields), companion_file.fingerprints_from(fields)
    if "rich" in fields:
        model = _model(fields["rich"], style.alphabet, bool(style.key))
        style = evolve(style, model=model)
    if style.counts is None:
        return style
    if companion and fingerprints:
        style = evolve(style, corpus=_corpus(companion, style, fingerprints))
    chains = _in_its_modes(style.chain, style.name)
    prefixes = [f"{chain.key.mode}:" if chain.key else "" for chain in chains]
    migrated = evolve(
        style,
        chains=chains,
        fingerprints=frozenset(prefix + notes for prefix in prefixes for notes in fingerprints),
        shared_chains=None if _can_be_shared(style) else (),
    )
    return with_modes(migrated)


def _corpus(path: Path, style: Style, fingerprints: frozenset[str]) -> Corpus:
    with companion_file.companion_document(path, 1) as document:
        fields = document.fields(("seal", "titles", "notes"))
        corpus = companion_file.corpus_from(fields, style.alphabet)
        learned = f"{spelled(style.alphabet)}\n{' '.join(sorted(fingerprints))}".encode()
        seal = hashlib.blake2s(b"\xff".join([learned, *corpus.melodies]), digest_size=16)
        if fields["seal"].text() != seal.hexdigest():
            raise InputError(companion_file.MISMATCH)
        return corpus


def _in_its_modes(chain: Chain, name: str) -> tuple[Chain, ...]:
    """A version 1 style of several modes had one chain for all, and only its name says so."""
    if not chain.key or not re.fullmatch("learned from [0-9]+ tunes in [2-7] modes", name):
        return (chain,)
    others = (evolve(chain.key, mode=mode) for mode in MODES if mode != chain.key.mode)
    return (chain, *(evolve(chain, key=key) for key in others))


def _can_be_shared(style: Style) -> bool:
    """False if the model could give a tune away, or if there are no melodies to check that by."""
    if style.corpus is None:
        return False
    melodies = style.corpus.melodies
    stride = len(melodies) // (_MOST_GROUPED + 1) + 1
    groups = group_heights(corpus_heights(style.corpus)[::stride])
    takes = np.bincount(groups)
    if len(takes) < (_FEWEST_WITH_TAKES if takes.max() >= _TAKES else FEWEST_SHARED):
        return False
    every = groups if stride == 1 else np.arange(len(melodies))
    # Its model counted every transition, so hiding some in the chain alone would not help.
    return safe_to_share(style.chain, melodies, every) == style.chain


def _model(entry: Entry, alphabet: Word, pitched: bool) -> melody.MelodyModel:
    """The `rich` entry as today's model of melody."""
    fields = entry.fields(("symbols", "traits", "arch", "final", "levels"))
    if (symbols := fields["symbols"].whole(1)) > len(alphabet):
        raise InputError(f"{entry.place} does not fit the alphabet. Train again.")
    given = fields["levels"].fields((), tuple(_LEVELS))
    levels = {names: given[title] for title, names in _LEVELS.items() if title in given}
    if not levels.keys() >= {_FIRST_ORDER, *(names[:-1] or names for names in levels)}:
        raise InputError(f"{fields['levels'].place} lacks a level that it needs. Train again.")
    chances: dict[melody.Names, Floats] = {}
    odds, weights = {}, {}
    for names, level in levels.items():
        weights[names], counts = _level(names, level, symbols)
        parent = chances[names[:-1]][..., None, :] if names[1:] else 1 / counts.shape[-1]
        pseudocounts = _PSEUDOCOUNTS * np.maximum(
            np.count_nonzero(counts, axis=-1, keepdims=True), 1
        )
        totals = counts.sum(axis=-1, keepdims=True)
        chances[names] = (counts + pseudocounts * parent) / (totals + pseudocounts)
        odds[names] = np.log(chances[names] / parent) * (totals > 0)
    # A first note is drawn from the corpus's first notes, and the weights are for all others.
    opening = np.log(chances[_FIRST_ORDER][-1])
    planned = (
        _table(("note", "opening"), np.stack((0 * opening, opening))),
        *(_table((n[0], "opening", *n[1:]), weights[n] * odds[n][None]) for n in levels),
    )
    traits = fields["traits"].fields(TRAITS, _OTHER_TRAITS)
    causal = tuple(_causal(odds, pitched))
    long, short, both = (prior_tables(PITCH, pitch_features(m, pitched)) for m in melody.MEMORIES)
    rhythms = (*map(rhythm_features, melody.MEMORIES), rhythm_priors())
    # It does not say where its tunes end, and was always taken to close on the tonic.
    closing = np.zeros(PITCH.shape(_CLOSING))
    closing[1:, 0, 0] = 1.0, 2.5
    planned += (melody.table_of(_CLOSING, closing),) * pitched
    return melody.MelodyModel(
        pitched,
        alphabet[:symbols],
        melody.Memories(
            melody.summed(long + causal),
            short,
            melody.summed(both + causal),
            melody.summed(planned + prior_tables(PITCH, plan_priors(pitched))),
        ),
        melody.Memories(*(prior_tables(RHYTHM, rhythm) for rhythm in rhythms)),
        tuple(range_of(traits[name]) for name in TRAITS),
        prior_tables(RHYTHM, REST_FEATURES),
        bits_given_form=True,
    )


def _causal(odds: Mapping[melody.Names, Floats], pitched: bool) -> Iterator[melody.Table]:
    """Tables that never look ahead. A pitched `note` does: its octave depends on the whole tune."""
    view = ("interval", "last interval", "last degree", "beat") if pitched else _VIEWS[0]
    for end in range(1 + pitched, len(view) + 1):
        if view[:end] in odds:
            yield _table(view[:end], odds[view[:end]])


def _table(names: melody.Names, weights: Floats) -> melody.Table:
    """A sparse table. Version 1's note axes were shorter, so their last cell, no note, moves."""
    places = np.nonzero(weights)
    moved = [
        np.where(place == size - 1, NOTES - 1, place) if name in _NOTE_VIEWPOINTS else place
        for name, size, place in zip((*names[1:], names[0]), weights.shape, places, strict=True)
    ]
    return melody.Table(names, np.ravel_multi_index(moved, PITCH.shape(names)), weights[places])


def _level(names: melody.Names, entry: Entry, symbols: int) -> tuple[float, Ints]:
    """A level's weight and counts. `gaps` are the distances between the nonzero cells."""
    axes = zip((*names[1:], names[0]), PITCH.shape(names), strict=True)
    shape = tuple(symbols + 2 if name in _NOTE_VIEWPOINTS else size for name, size in axes)
    fields, counts = entry.fields(("weight", "gaps", "counts")), np.zeros(prod(shape), np.int64)
    gaps = _integers(fields["gaps"], len(counts))
    values = _integers(fields["counts"], _MOST_COUNTED)
    if len(gaps) != len(values) or gaps.sum() > len(counts):
        raise InputError(f"{entry.place}: the gaps do not fit the counts. Train again.")
    counts[np.cumsum(gaps) - 1] = values
    return fields["weight"].number(-_MAX_WEIGHT, _MAX_WEIGHT), counts.reshape(shape)


def _integers(entry: Entry, most: int) -> Ints:
    words = entry.text().split()
    if not all(word.isascii() and word.isdigit() and len(word) < 16 for word in words):
        entry.refuse("whole numbers between spaces")
    numbers = np.array(words, np.int64)
    if not ((numbers > 0) & (numbers <= most)).all():
        entry.refuse(f"numbers from 1 to {most}")
    return numbers
