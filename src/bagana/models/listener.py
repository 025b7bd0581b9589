"""A style's model as the core's `MelodyModel`. Its kernels load when it is first asked."""

from itertools import chain

import numpy as np
from attrs import frozen

from bagana.core.arrays import Floats, floats
from bagana.core.model import Model
from bagana.core.music.symbols import Word
from bagana.core.music.tune import Tune
from bagana.core.viewpoints import PITCH


@frozen
class Listener:
    """Gives each note's bits as `predict` does; or, for a style of version 1, as that did."""

    model: Model
    alphabet: Word

    @property
    def name(self) -> str:
        knows = "the whole rhythm" if self.model.bits_given_form else "both memories"
        return f"the learned model, with {knows}"

    def information(self, tune: Tune) -> Floats:
        from bagana.models.prediction import predict_pitch

        if self.model.bits_given_form:
            return self._given_form(tune)
        return predict_pitch(self.model, tune).information

    def _given_form(self, tune: Tune) -> Floats:
        from bagana.models.describing import melody_of, planned_choices
        from bagana.models.gamut import alphabet_gamut
        from bagana.models.plan import as_heard, blank_plan
        from bagana.models.prediction import judged

        alphabet = tuple(dict.fromkeys(chain(self.alphabet, tune.notes)))
        gamut = alphabet_gamut(alphabet, tune.key, self.model.symbols)
        notes = np.array(list(map(alphabet.index, tune.notes)))
        melody = melody_of(gamut, as_heard(tune.form, tune.rhythm), notes, tune.key, False)
        data = planned_choices(melody, blank_plan(tune.form, tune.rhythm), np.arange(len(notes)))
        return floats(judged(PITCH, self.model.pitch.planned, data)[1])
