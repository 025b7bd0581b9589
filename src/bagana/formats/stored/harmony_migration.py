"""Version 2 of the style file held chord weights as changes to the default weights of its day."""

import numpy as np

from bagana.core.music.pitch import MODES
from bagana.models.harmony.model import HarmonyModel
from bagana.models.harmony.theory import TheoryWeights, theory

_WEIGHTS = dict.fromkeys(TheoryWeights._fields, 0.0) | {
    "held": 2.0,
    "first": 1.2,
    "on_beats": 0.8,
    "leapt": 1.5,
    "last": 0.3,
    "rest_of_bar": 0.5,
    "held_other_third": -2.0,
    "borrowed": -2.4,
    "borrowed_held": 1.8,
    "tonic": 1.3,
    "dominant": 0.5,
    "subdominant": 0.8,
    "approach": 0.2,
    "upbeat_dominant": 0.5,
    "bar_1_tonic": 0.6,
    "bar_2_tonic": 0.4,
    "bar_5_tonic": 0.5,
    "opening_tonic": 0.8,
    "bar_4_dominant": 0.8,
    "bar_7_dominant": 0.4,
    "bar_8_dominant": 0.8,
    "bar_4_approach": 0.5,
    "bar_7_approach": 0.4,
    "cadence_approach": 0.3,
    "cadence_dominant": 0.9,
    "closing_bar_dominant": 1.2,
    "closing_tonic": 1.3,
    "stays_over_bar_line": 0.3,
    "stays_in_bar": 2.0,
    "falls_a_fifth": 0.9,
    "rises_a_third": -0.8,
}


def harmony_from_version_2(model: HarmonyModel) -> HarmonyModel:
    """The weights themselves. A table of the wrong size is left for its user to refuse."""
    old = {n: t for mode in MODES for n, t in theory(mode, TheoryWeights(**_WEIGHTS)).items()}
    # A seventh counted for a share of the root's weight, in a major chord and in a minor one.
    old["tones"][:, :, 10] = old["tones"][:, :, 0] * [0.5, 0.3]
    tables = {name: np.array(changes) for name, changes in model.tables}
    for name, changes in tables.items():
        if name in old and old[name].size == changes.size:
            changes += old[name].ravel()
    return HarmonyModel(tuple((n, tuple(np.round(t, 2).tolist())) for n, t in tables.items()))
