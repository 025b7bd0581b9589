"""Scores melodies that exist already: typed, read from files, or made earlier."""

import shlex
from collections.abc import Iterable, Iterator
from typing import Any

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.music.instrument import Instrument
from bagana.core.music.pitch import Key
from bagana.core.music.symbols import spelled
from bagana.core.tunes.annotations import Credit, left_out_text
from bagana.core.tunes.playability import moved_text, tune_for
from bagana.core.tunes.template import Template
from bagana.core.tunes.transposing import at_sounding_pitch, has_octave, transposed
from bagana.core.tunes.tune import Notice, Reading, Tune
from bagana.formats.music_data import is_midi_numbers
from bagana.models.style import Style
from bagana.pieces.checks import constraint_breaks, form_breaks
from bagana.pieces.piece import Piece
from bagana.pieces.specification import Specification
from bagana.pieces.spelling import Spelling, as_written_in, check_fit
from bagana.requests.briefing import inputs_of, setting_of
from bagana.requests.command_line import arguments, flags, portable
from bagana.requests.from_options import score_request
from bagana.requests.keywords import keywords
from bagana.requests.options import BriefOptions
from bagana.requests.playing import instrument_of, is_for_any_tune
from bagana.requests.sources import (
    Source,
    joined,
    lacks_corpus,
    own_style,
    style_of,
    template_from,
    tunes_for,
)
from bagana.requests.specification import own_tuning, specification
from bagana.requests.typed_notes import is_typed, read_notes
from bagana.runs.batch import origin_of
from bagana.runs.finishing import has_same_music
from bagana.runs.results import Result, ShownPiece
from bagana.runtime.progress import OnProgress, Progress

_ARRANGING = ("key", "tempo", "title", "sound", "chords", "instrument", "arrange")


def scored(given: Iterable[Any], options: BriefOptions, progress: OnProgress) -> Result:
    """Each tune in the form that is asked for, or else in its own."""
    style = style_of(options.get("style"))
    is_asked = any(options.get(name) is not None for name in ("template", "pattern", "lengths"))
    asked = setting_of(options) if is_asked else None
    own = setting_of({"style": style}) if isinstance(style.template, str) else None
    reading = joined(_readings(given, style, asked, options))
    pieces, skipped = [], list(reading.skipped)
    notices = [*lacks_corpus(style), *reading.guessed]
    is_arranged = any(options.get(name) is not None for name in _ARRANGING)
    is_arranged |= is_for_any_tune(options.get("tuning"))
    instrument = instrument_of(options.get("instrument"))
    foreign = [tune for tune in reading.tunes if tune.key]
    if is_arranged and foreign and not asked and options.get("style") is None:
        style, own = own_style(foreign), None
        notices.append(Notice("No style was given", f"the figures are under {style.name}."))
    for place, tune in enumerate(reading.tunes):
        progress(Progress("Scoring", place / len(reading.tunes)))
        try:
            spec = asked
            if own and not asked and _fits(tune, own.template.form):
                tuning = options.get("tuning") or own_tuning(tune, style)
                spec = setting_of(options | {"tune": None, "tuning": tuning})
                why = f"these notes fit {own.template.title}, and are scored in its form."
                notices.append(Notice(tune.title, why))
            moved, remarks = _moved(tune, instrument, options.get("key"))
            piece = _piece(tune, moved, style, spec, options)
        except InputError as error:
            if len(reading.tunes) == 1:
                raise
            skipped.append(Notice(tune.origin or tune.title, str(error)))
        else:
            pieces.append(piece)
            notices += (Notice(piece.title, why) for why in (*remarks, *_remarks(piece)))
    if not pieces:
        raise InputError(str(skipped[-1]) if skipped else "Give some notes or a file to score.")
    inputs = inputs_of(options, given)
    return Result(None, tuple(pieces), tuple(notices), tuple(skipped), inputs=inputs)


def _readings(
    given: Iterable[Any], style: Style, asked: Specification | None, options: BriefOptions
) -> Iterator[Reading]:
    for item in given:
        if is_typed(item):
            # Notes are typed in the template's own key, and transposed after.
            plain = setting_of(options | {"key": None}) if asked else None
            template = plain.template if plain else None
            yield read_notes(item, plain.style if plain else style, template, options)
        elif isinstance(item, tuple) and not is_midi_numbers(item):
            yield from _readings(item, style, asked, options)
        else:
            yield tunes_for(style, item, options, None if asked else options.get("tune"))


def _fits(tune: Tune, form: Form) -> bool:
    if tune.chords or tune.marks:  # They are timed by the tune's own rhythm.
        return False
    if tune.form.played != form.played and len(tune.form.played) != len(tune.notes):
        return False
    notes = as_written_in(form, tune.notes)
    return len(notes) == form.written_count and not any(form_breaks(form, notes, notes))


def _moved(
    tune: Tune, instrument: Instrument | None, key: Key | str | None
) -> tuple[Tune, list[str]]:
    """The tune in the key that is asked for, or that fits an instrument; and a remark if it did."""
    tune = transposed(tune, key) if key and tune.key else tune
    if not (instrument and tune.key) or (key and has_octave(key)):
        return tune, []
    fitted = tune_for(instrument, tune, keeps_tonic=bool(key))
    return fitted, moved_text(at_sounding_pitch(tune).key, fitted)


def _piece(
    tune: Tune, moved: Tune, style: Style, asked: Specification | None, options: BriefOptions
) -> Piece:
    if (spec := asked) is None:
        setting = Source(evolve(template_from(moved), melody=None), tune)
        # It is in that key already.
        wanted = options | {"key": None} if moved.key else options
        spec = specification(score_request(style, setting, wanted))[0]
    spelling = Spelling(spec.style, spec.key, spec.tuning)
    notes = spelling.translated(moved.notes, moved.key)
    if notes is None:
        raise InputError(
            f"The notes of {tune.title!r} are not those of the style {style.name}. "
            "Choose a style that was learned from such tunes.",
            "style",
        )
    if asked:
        notes = as_written_in(spec.template.form, notes)
        check_fit("The piece", notes, spec.template.form, spec.style)
        spec = evolve(spec, template=_as_written(moved, spec.template))
    remarks = (Credit("note", text) for text in tune.remarks)
    spec = evolve(spec, template=evolve(spec.template, credits=(*spec.template.credits, *remarks)))
    spelling = spelling.widened(notes)
    spec = evolve(spec, style=spelling.style, tuning=spelling.tuning)
    if not asked:
        spec = evolve(spec, arguments=arguments(options | {"tune": None}, keywords(BriefOptions)))
    words = shlex.quote(spelled(tune.named_notes))
    if tune.file and not (asked and tune.number):
        words = f"{shlex.quote(portable(tune.file))} {flags(tune=tune.number)}".rstrip()
    piece = ShownPiece(spec, notes, origin_of("score", None, spec, words), name=tune.title)
    is_kept = tune.arrangement and options.get("arrange") is None and not spec.finds_chords
    is_kept = is_kept and has_same_music(piece.tune, tune)
    return evolve(piece, arrangement=tune.arrangement) if is_kept else piece


def _as_written(tune: Tune, template: Template) -> Template:
    """The template with the tune's own credits, and what is written on its notes."""
    own = {name: value for name, value in tune.annotations.items() if value}
    if tune.rhythm != template.rhythm:
        lost = [name for name in ("chords", "marks") if own.pop(name, None)]
        if len(tune.notes) != len(template.rhythm) and own.pop("words", None):
            lost.append("words")
        own["left_out"] = (*tune.left_out, *(f"its {name}, in another rhythm" for name in lost))
    return evolve(template, **own)


def _remarks(piece: Piece) -> list[str]:
    if len(piece.spec.template.form.played) == 1:
        return ["one note makes no transition, so it has no XE."]
    # Copying is reported by its length instead: a tune of the corpus is a copy of itself.
    spec = evolve(piece.spec, constraints=evolve(piece.spec.constraints, max_copy=None))
    broken = [f"it breaks a constraint: {why}." for why in constraint_breaks(spec, piece.notes)]
    return [left_out_text(spec.template), *broken] if spec.template.left_out else broken
