"""What gives each note's surprise, and the metric `bits`: a style's chain or its learned model."""

from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from attrs import frozen

from bagana.core.arrays import Floats, floats
from bagana.core.music.pitch import Key
from bagana.core.music.symbols import Word
from bagana.core.tunes.tune import Tune
from bagana.models.melody.model import MelodyModel
from bagana.models.style import Style
from bagana.models.viewpoints.definitions import PITCH

if TYPE_CHECKING:
    from bagana.models.melody.expectation import Expectation


@frozen
class FirstOrder:
    """A style's Markov chain, whose symbols are degrees of `key` if it has one."""

    style: Style
    key: Key | None
    name: str = "the first-order chain"

    def information(self, tune: Tune) -> Floats:
        """Eq. 5 for the transition by which each note is first reached; 0 for the opening note."""
        key = self.key
        notes = map(key.degree, tune.pitches) if key and key != tune.key else tune.notes
        places = np.array([self.style.places[note] for note in notes])
        before = {b: a for a, b in reversed(tune.form.expansion(1)) if b != tune.form.played[0]}
        bits, after = np.zeros(len(places)), list(before)
        bits[after] = self.style.information[places[list(before.values())], places[after]]
        return bits


@frozen
class Listener:
    """Gives each note's information as `predict` does, or given the form for a version 1 style.

    Its imports are lazy, since numba loads slowly.
    """

    model: MelodyModel
    alphabet: Word

    @property
    def name(self) -> str:
        knows = "the whole rhythm" if self.model.bits_given_form else "both memories"
        return f"the learned model, with {knows}"

    def information(self, tune: Tune) -> Floats:
        if self.model.bits_given_form:
            return self._given_form(tune)
        return self.expectation(tune).information

    def expectation(self, tune: Tune) -> "Expectation":
        from bagana.models.melody.expectation import predict_pitch

        return predict_pitch(self.model, tune)

    def _given_form(self, tune: Tune) -> Floats:
        from bagana.models.melody.choices import encode_melody, planned_choices
        from bagana.models.melody.expectation import chances_and_bits
        from bagana.models.melody.plan import blank_plan, timeline_as_played
        from bagana.models.viewpoints.encoded import alphabet_gamut

        alphabet = tuple(dict.fromkeys(chain(self.alphabet, tune.notes)))
        gamut = alphabet_gamut(alphabet, tune.key, self.model.symbols)
        notes = np.array(list(map(alphabet.index, tune.notes)))
        moments = timeline_as_played(tune.form, tune.rhythm)
        melody = encode_melody(gamut, moments, notes, tune.key, floating=False)
        data = planned_choices(melody, blank_plan(tune.form, tune.rhythm), np.arange(len(notes)))
        return floats(chances_and_bits(PITCH, self.model.pitch.planned, data)[1])
