"""What `predict` gives: each note's information and entropy, as values, a table or JSON."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from attrs import asdict, field, frozen

from bagana.core.arrays import Floats, content, floats
from bagana.core.music.bars import bar_numbers, bars_of, stretches
from bagana.core.music.pitch import Key
from bagana.core.music.symbols import to_json
from bagana.core.tunes.tune import Notice, Tune
from bagana.formats.stored.result_json import finite
from bagana.models.melody.model import Memory
from bagana.models.style import Style

if TYPE_CHECKING:
    from bagana.models.melody.beliefs import KeyBelief
    from bagana.models.melody.expectation import Expectation, Prediction

Predictor: TypeAlias = "Callable[[Tune], Prediction]"
COLUMNS = (
    *("tune", "title", "style", "fold", "in_training"),
    *("note", "bar", "onset", "length", "pitch", "name"),
    *("probability", "information", "entropy"),
    *("rhythm_probability", "rhythm_information", "rhythm_entropy"),
    *("heard_key", "key_probability"),
)


@frozen
class Surprises:
    """Information and entropy of each written note, in bits. For rhythm the first is NaN."""

    information: Floats = field(converter=floats, eq=content)
    entropy: Floats = field(converter=floats, eq=content)

    @property
    def probability(self) -> Floats:
        return floats(np.exp2(-self.information))


@frozen
class HeardKeys:
    """The likeliest key once each written note has been heard, and its probability."""

    likeliest: tuple[Key, ...]
    probability: Floats = field(converter=floats, eq=content)

    @property
    def is_in_doubt(self) -> bool:
        """Whether the listener ever weighed another key."""
        return len(set(self.likeliest)) > 1 or bool(self.probability.min() < 1)

    def described(self) -> list[str]:
        """The belief at each note, such as `G major (87%)`.

        >>> HeardKeys((bagana.Key.parse("G"),), [0.87]).described()
        ['G major (87%)']
        """
        pairs = zip(self.likeliest, self.probability, strict=True)
        return [f"{key} ({chance:.0%})" for key, chance in pairs]


def mean_bits(found: Sequence[Surprises | None]) -> float | None:
    """Mean information per note, without each tune's first note. None if no note is left."""
    bits = np.concatenate([[], *(each.information[1:] for each in found if each)])
    return float(bits.mean()) if len(bits) else None


@frozen
class PredictedTune:
    """One tune under one style. `number` counts the tunes from 1, and `fold` the folds.

    `rhythm` is None if the tune was typed without one, or if the style has no model of it.
    `keys` is None for fingers, and for a style that is only a matrix.
    `in_training` is None if the style's companion file is missing. `variant_of` names the training
    tune of which this one is a variant or another take.
    """

    number: int
    tune: Tune = field(repr=False)
    style: str
    pitch: Surprises = field(repr=False)
    rhythm: Surprises | None = field(repr=False)
    keys: HeardKeys | None = field(repr=False)
    in_training: bool | None
    variant_of: str | None
    fold: int | None
    _listener: Predictor = field(eq=False, repr=False)

    @property
    def bits(self) -> float | None:
        """The mean information of the pitches after the first."""
        return mean_bits([self.pitch])

    @property
    def rhythm_bits(self) -> float | None:
        """The mean information of the times from onset to onset."""
        return mean_bits([self.rhythm])

    @property
    def is_familiar(self) -> bool:
        """Whether the style learned this tune or a variant of it."""
        return bool(self.in_training) or self.variant_of is not None

    def pitch_distribution(self) -> "Expectation":
        """The chance of every pitch at each written note, worked out when asked for.

        >>> [tune] = bagana.predict(bagana.score("4 2 4")).tunes
        >>> tune.pitch_distribution().chances.sum(axis=1).round(6).tolist()
        [1.0, 1.0, 1.0]
        """
        return self._listener(self.tune).pitch

    def rhythm_distribution(self) -> "Expectation | None":
        """The chance of every time since the last onset, at each written note but the first.

        >>> [tune] = bagana.predict(bagana.score("4 2 4")).tunes
        >>> tune.rhythm_distribution() is None  # The built-in style has no model of rhythm.
        True
        """
        return self._listener(self.tune).rhythm

    def key_distribution(self) -> "KeyBelief | None":
        """The chance of every key that the listener weighs, once each written note has been heard.

        >>> [tune] = bagana.predict(bagana.score("4 2 4")).tunes
        >>> tune.key_distribution() is None  # Fingers have no key.
        True
        """
        return self._listener(self.tune).keys


@frozen
class Predictions:
    """Each tune under each style, in that order. `styles` pairs each style with its name.

    Under cross-validation `styles` is empty, and `folds` and `seed` are set, and `base` names any
    style that the folds started from.
    """

    tunes: tuple[PredictedTune, ...] = field(repr=False)
    styles: tuple[tuple[str, Style], ...] = field(repr=False)
    memory: Memory
    folds: int | None = None
    seed: int | None = None
    notices: tuple[Notice, ...] = field(default=(), repr=False)
    skipped: tuple[Notice, ...] = field(default=(), repr=False)
    guessed: tuple[Notice, ...] = field(default=(), repr=False)
    inputs: tuple[Path, ...] = field(default=(), repr=False)
    base: str | None = None

    @cached_property
    def by_tune(self) -> list[list[PredictedTune]]:
        """For each tune, its prediction under each style."""
        return [list(found) for _, found in groupby(self.tunes, lambda each: each.number)]

    @cached_property
    def by_style(self) -> dict[str, list[PredictedTune]]:
        """For each style, its prediction of each tune."""
        names = dict.fromkeys(each.style for each in self.tunes)
        return {name: [each for each in self.tunes if each.style == name] for name in names}

    @cached_property
    def best(self) -> dict[int, PredictedTune]:
        """For each tune's number, the prediction with the fewest bits per pitch."""
        return {row[0].number: min(row, key=lambda each: each.bits or 0) for row in self.by_tune}

    @property
    def bits(self) -> dict[str, float | None]:
        """For each style, bits per pitch over all the tunes, without their first notes."""
        return {name: mean_bits([t.pitch for t in found]) for name, found in self.by_style.items()}

    @property
    def rhythm_bits(self) -> dict[str, float | None]:
        """For each style, bits per onset over all the tunes."""
        return {name: mean_bits([t.rhythm for t in found]) for name, found in self.by_style.items()}

    def rows(self) -> Iterator[tuple[object, ...]]:
        """The names of the columns, and then a row for each note under each style."""
        yield COLUMNS
        for row in self.by_tune:
            notes = list(_notes(row[0].tune))
            for each in row:
                about = each.number, each.tune.title, each.style, each.fold, each.in_training
                figures = (*_figures(each.pitch, len(notes)), *_figures(each.rhythm, len(notes)))
                for note, *values in zip(notes, *figures, *_keys(each), strict=True):
                    yield *about, *note, *values

    def table(self) -> dict[str, list[Any]]:
        """The rows by column, as `pandas.DataFrame` and `polars.DataFrame` take them.

        >>> bagana.predict(bagana.score("4 2 4")).table()["name"]
        ['4', '2', '4']
        """
        return {str(name): column for name, *column in zip(*self.rows(), strict=True)}

    def to_json(self) -> dict[str, Any]:
        """The predictions as plain data: what the command prints as JSON.

        >>> bagana.predict(bagana.score("4 2 4")).to_json()["memory"]
        'both'
        """
        pitch, rhythm = self.bits, self.rhythm_bits
        return {
            "tunes": list(map(self._tune_json, self.tunes)),
            "styles": [
                {"style": name, "bits": finite(bits), "rhythm_bits": rhythm[name]}
                for name, bits in pitch.items()
            ],
            "memory": self.memory,
            "folds": self.folds,
            "seed": self.seed,
            "base": self.base,
            **{k: list(map(asdict, getattr(self, k))) for k in ("notices", "skipped", "guessed")},
        }

    def _tune_json(self, each: PredictedTune) -> dict[str, Any]:
        tune = each.tune
        _, information, entropy = _figures(each.pitch, len(tune.notes))
        _, rhythm_information, rhythm_entropy = _figures(each.rhythm, len(tune.notes))
        return {
            "title": tune.title,
            "where": tune.origin,
            "key": tune.key and str(tune.key),
            "style": each.style,
            "best_style": self.best[each.number].style,
            "fold": each.fold,
            "in_training": each.in_training,
            "variant_of": each.variant_of,
            "bits": finite(each.bits),
            "rhythm_bits": each.rhythm_bits,
            "notes": list(map(to_json, tune.notes)),
            "pitches": [pitch.midi for pitch in tune.pitches],
            "information": list(map(finite, information)),
            "entropy": entropy,
            "rhythm_information": rhythm_information,
            "rhythm_entropy": rhythm_entropy,
            **dict(zip(("heard_keys", "key_probability"), _keys(each), strict=True)),
        }


def _figures(found: Surprises | None, notes: int) -> list[list[float | None]]:
    """Probability, information and entropy, with None where there is no figure."""
    if found is None:
        return [[None] * notes for _ in range(3)]
    columns = np.stack((found.probability, found.information, found.entropy))
    return list(np.where(np.isnan(columns), np.array(None), columns).tolist())


def _keys(each: PredictedTune) -> tuple[Sequence[object], Sequence[object]]:
    """The name of the key that is heard at each note, and its probability; or None for each."""
    if each.keys is None:
        return [None] * len(each.tune.notes), [None] * len(each.tune.notes)
    names = {key: str(key) for key in set(each.keys.likeliest)}
    return [names[key] for key in each.keys.likeliest], each.keys.probability.tolist()


def _notes(tune: Tune) -> Iterator[tuple[object, ...]]:
    """Each written note's number, bar, onset, length, pitch and name."""
    ends = accumulate(
        (t.rest_before + t.duration + t.rest_after for t in tune.rhythm),
        initial=stretches(tune.rhythm[0])[0].position,
    )
    names = tune.named_notes
    bars = bar_numbers(bars_of(tune.rhythm))
    for i, (timing, end) in enumerate(zip(tune.rhythm, ends, strict=False)):
        onset, pitch = float(end + timing.rest_before), tune.pitches[i].midi
        yield i + 1, bars[i], onset, float(timing.duration), pitch, str(names[i])
