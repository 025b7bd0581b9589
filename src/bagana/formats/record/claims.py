"""All that a record says of a tune."""

from fractions import Fraction
from functools import lru_cache
from typing import Any, Self

from attrs import frozen

from bagana.core.form.form import Form
from bagana.core.form.parted_form import as_parted_form
from bagana.core.music.instrument import Instrument
from bagana.core.music.pitch import Key
from bagana.core.music.symbols import Tuning
from bagana.core.music.tunings import Temperament
from bagana.core.tunes.transposing import at_sounding_pitch
from bagana.core.tunes.tune import Tune
from bagana.formats.record.barring import BarRun, runs_of
from bagana.formats.record.pitches import Register, Respelling, respelling_of
from bagana.formats.record.ties import Restatement, has_ties, restatements_of
from bagana.formats.record.unplayed import Unplayed
from bagana.formats.stored.form_table import form_to_table

# The pieces of a batch often share their form and rhythm.
_form_table = lru_cache(maxsize=4)(form_to_table)


@lru_cache(maxsize=256)
def _outline(pattern: str, lengths: tuple[tuple[str, int], ...]) -> Form:
    return Form.parse(pattern, dict(lengths))


def outline_of(table: dict[str, Any]) -> Form:
    """A recorded form, without the ties that were found in its notes."""
    return _outline(table["pattern"], tuple(table["lengths"].items()))


def shows_key(key: Key, is_score: bool) -> bool:
    """Whether a file has a signature that is transposed with its notes."""
    return is_score and abs(key.fifths) <= 7


@frozen(kw_only=True)
class Record:
    """A file that `is_score` spells its notes and shows its chords and marks.

    `form` is a `form_table`. A found form has its `restatements` in place of that table's repeats.
    If `is_loose`, the tune never had its form's ties, so its notes cannot be held to them.
    A pitched tune has a `key` and a `register`, and any other a `tuning`. `credit_kinds` keeps
    the order of the credits, which MusicXML and MIDI sort.
    """

    is_score: bool
    form: dict[str, Any]
    restatements: tuple[Restatement, ...] | None
    is_loose: bool
    bars: tuple[BarRun, ...]
    opening_rest: Fraction | None
    rhythm_is_ours: bool
    key: Key | None
    register: Register | None
    respelling: Respelling | None
    tuning: Tuning | None
    tempo: float | None
    sound: str | None
    instrument: Instrument | None = None
    temperament: Temperament | None = None
    has_voices: bool = False
    credit_kinds: tuple[str, ...]
    unplayed: Unplayed

    @classmethod
    def of(cls, tune: Tune, is_score: bool) -> Self:
        transposition = tune.transposition
        tune = tune if is_score else at_sounding_pitch(tune)
        key, form, restatements = tune.key, _form_table(tune.form, tune.rhythm), None
        is_loose = not has_ties(tune, tune.form)
        if tune.form.is_found and not is_loose:
            form = {name: entry for name, entry in form.items() if name != "repeats"}
            restatements = tuple(restatements_of(tune, as_parted_form(tune.form, tune.rhythm)))
        tuning = None if key else tune.tuning
        if not key and not tuning:
            tuning = Tuning("", Tuning.of_white_keys(sorted(set(tune.notes), key=str)).strings)
        return cls(
            is_score=is_score,
            form=form,
            restatements=restatements,
            is_loose=is_loose,
            bars=runs_of(tune.form, tune.rhythm),
            opening_rest=None if is_score else tune.rhythm[tune.form.played[0]].rest_before,
            rhythm_is_ours=tune.rhythm_is_ours,
            key=key,
            register=Register.of(tune, shows_key(key, is_score)) if key else None,
            respelling=respelling_of(tune.pitches, key, is_score) if key else None,
            tuning=tuning,
            tempo=tune.tempo,
            sound=tune.sound,
            instrument=tune.instrument,
            temperament=tune.temperament,
            has_voices=bool(tune.arrangement),
            credit_kinds=tuple(credit.kind for credit in tune.credits),
            unplayed=Unplayed() if is_score else Unplayed.of(tune, transposition),
        )
