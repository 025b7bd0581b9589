"""Predicts tunes under given styles, or each under a model of the other folds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.music.pitch import Key
from bagana.core.music.symbols import Tuning, Word, degree_in, spelled
from bagana.core.tunes.tune import Tune
from bagana.models.chain.sharing import fewest_sharing
from bagana.models.corpus.variants import deal_folds, variant_groups, variants_in
from bagana.models.melody.expectation import Expectation, Prediction, predict
from bagana.models.melody.fit import fit_folds
from bagana.models.melody.model import MelodyModel, Memory
from bagana.models.style import Style, fingerprint
from bagana.pieces.spelling import Spelling
from bagana.prediction.results import HeardKeys, PredictedTune, Predictor, Surprises

_MIXING_STEPS = 1_000


def in_style_symbols(style: Style, tune: Tune) -> Tune:
    """Translate a tune into a style's symbols and tuning, such as pitches into fingers."""
    if not (tune.key and style.key):
        spelling = Spelling.of(style, None, None)
        notes = None if style.key else spelling.translated(tune.notes, tune.key)
        if notes is None:
            kind = "pitches" if style.key else "fingers" if style.tunings else "other symbols"
            why = f"Its notes are not those of the style {style.name}, which has {kind}."
            raise InputError(why)
        tune = evolve(tune, notes=notes, key=None, tuning=spelling.widened(notes).tuning)
    if not style.model:
        _chain_places(style, tune)  # Raises if the matrix lacks one of the notes.
    return tune


def under_style(
    name: str, style: Style, tunes: Sequence[Tune], memory: Memory
) -> Iterator[PredictedTune]:
    """Predict each tune with a style, and mark those that it was trained on."""
    tunes = [in_style_symbols(style, tune) for tune in tunes]
    model = style.model
    predictor = (
        partial(_by_model, model, memory, dict(style.modes)) if model else partial(_by_chain, style)
    )
    for number, (tune, (is_learned, source)) in enumerate(
        zip(tunes, _known(style, tunes), strict=True), 1
    ):
        found = _predicted(number, tune, name, predictor)
        yield evolve(found, in_training=is_learned, variant_of=source)


def _known(style: Style, tunes: Sequence[Tune]) -> list[tuple[bool | None, str | None]]:
    """Whether a style learned each tune, if it can tell; or else the variant that it learned."""
    learned = [fingerprint(tune.notes, tune.key) in style.fingerprints for tune in tunes]
    new = [tune for tune, is_learned in zip(tunes, learned, strict=True) if not is_learned]
    sources = iter(variants_in(style.corpus, new) if style.corpus and new else ())
    return [
        (is_learned if style.fingerprints else None, None if is_learned else next(sources, None))
        for is_learned in learned
    ]


def under_folds(
    tunes: Sequence[Tune],
    folds: int,
    seed: int,
    memory: Memory,
    alphabet: Word | None,
    tuning: Tuning | None,
    base: Style | None = None,
) -> Iterator[PredictedTune]:
    """Predict each tune with a model of the tunes in the other folds, which starts from `base`."""
    start = base.model if base else None
    groups = variant_groups(tunes)
    fold_of = deal_folds(groups, folds, seed)
    # The same threshold as in `learn_style`, so the figures match a style trained on those folds.
    shared_by = fewest_sharing(groups.max() + 1)
    models = fit_folds(
        tunes,
        fold_of,
        groups,
        memory=memory,
        alphabet=alphabet,
        shared_by=shared_by,
        seed=seed,
        base=start,
    )
    known = _known(base, tunes) if base else [(False, None)] * len(tunes)
    keys = [(tune.key.mode, own) for tune, own in zip(tunes, fold_of, strict=True) if tune.key]
    modes = {fold: Counter(mode for mode, own in keys if own != fold) for fold in models}
    # Go fold by fold, so that each model's packed weights stay in the cache while they are needed.
    for i in np.argsort(fold_of, kind="stable").tolist():
        fold = int(fold_of[i])
        tune = evolve(tunes[i], tuning=tunes[i].tuning or tuning) if tuning else tunes[i]
        predictor = partial(_by_model, models[fold], memory, modes[fold])
        found = _predicted(i + 1, tune, "other folds", predictor)
        yield evolve(found, fold=fold + 1, in_training=known[i][0], variant_of=known[i][1])


def _by_model(
    model: MelodyModel, memory: Memory, modes: Mapping[str, float], tune: Tune
) -> Prediction:
    found = predict(model, tune, memory, modes)
    return evolve(found, rhythm=None) if tune.rhythm_is_ours else found


def _predicted(number: int, tune: Tune, style: str, predictor: Predictor) -> PredictedTune:
    found, onsets, keys = predictor(tune), None, None
    if rhythm := found.rhythm:
        onsets = Surprises(np.r_[np.nan, rhythm.information], np.r_[np.nan, rhythm.entropy])
    if belief := found.keys:
        keys = HeardKeys(tuple(belief.likeliest), belief.chances.max(axis=1))
    pitches = Surprises(found.pitch.information, found.pitch.entropy)
    return PredictedTune(number, tune, style, pitches, onsets, keys, False, None, None, predictor)


def _chain_places(style: Style, tune: Tune) -> list[int]:
    """Each note's row in the matrix. A pitch is looked up by its interval above the tonic."""
    key = _key(style, tune)
    notes = tuple(map(key.degree, tune.pitches)) if key else tune.notes
    if stray := [note for note in dict.fromkeys(notes) if note not in style.places]:
        raise InputError(f"It has {spelled(stray)}, which the style does not know.")
    return [style.places[note] for note in notes]


def _by_chain(style: Style, tune: Tune) -> Prediction:
    """Predict each note from the one before, and the first from the stationary distribution."""
    key, places = _key(style, tune), _chain_places(style, tune)
    outcomes = tuple(key.pitch(degree_in(key, s)).midi if key else s for s in style.alphabet)
    chances = np.vstack([_stationary(style), style.transitions[places[:-1]]])
    with np.errstate(divide="ignore"):
        bits = 0.0 - np.log2(chances[range(len(places)), places])
    return Prediction(Expectation(outcomes, chances, bits), None)


def _key(style: Style, tune: Tune) -> Key | None:
    return style.key and tune.key and Key(tune.key.tonic, style.key.mode)


def _stationary(style: Style) -> list[float]:
    size = len(style.alphabet)
    # The lazy chain has the same stationary distribution, and converges even if this is periodic.
    lazy = (style.transitions + np.eye(size)) / 2
    shares = np.linalg.matrix_power(lazy, _MIXING_STEPS).sum(axis=0)
    return list(shares / shares.sum())
