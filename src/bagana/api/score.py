"""`score`: every metric of typed notes, of a file, or of a whole corpus."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias, Unpack

from attrs import evolve

from bagana.api.briefs import BriefOptions, briefs, check_names, inputs_of, specification_for
from bagana.api.fitting import NoteLike, Spelling, check_fit
from bagana.api.results import Result, ShownPiece, origin_of
from bagana.api.sources import (
    as_written,
    lacks_corpus,
    load_style,
    paths_among,
    read_selected,
)
from bagana.core.errors import InputError
from bagana.core.music.form import Form
from bagana.core.music.pitch import Pitch
from bagana.core.music.symbols import Word, spelled
from bagana.core.music.template import Template
from bagana.core.music.tune import Notice, Reading, Tune
from bagana.core.problem.checks import constraint_breaks, form_breaks
from bagana.core.problem.piece import Piece
from bagana.core.problem.specification import Specification
from bagana.core.progress import OnProgress, Progress, quiet
from bagana.core.style import Style

Scorable: TypeAlias = str | os.PathLike[str] | Piece | Tune | Sequence[NoteLike]


def score(
    *given: Scorable, progress: OnProgress = quiet, **options: Unpack[BriefOptions]
) -> Result:
    """Score notes (typed, or as a sequence), pieces, tunes, or the tunes in files and folders.

    With a template or a pattern, the notes are its written notes. Without, each tune is scored in
    its own form; but notes that fit the style's own template are scored in that.
    """
    check_names(options)
    style = load_style(options.get("style") or "bagana")
    is_asked = any(options.get(name) is not None for name in ("template", "pattern", "lengths"))
    asked = _only_brief(options | {"style": style}) if is_asked else None
    own = briefs(style=style).briefs[0] if isinstance(style.template, str) else None
    readings = [_read(item, style, asked, options) for item in given]
    tunes = [tune for reading in readings for tune in reading.tunes]
    skipped = [notice for reading in readings for notice in reading.skipped]
    notices = [*lacks_corpus(style), *(n for reading in readings for n in reading.guessed)]
    pieces = []
    for place, tune in enumerate(tunes):
        progress(Progress("Scoring", place / len(tunes)))
        try:
            spec = asked
            if own and not asked and _fits(tune, own):
                spec = _only_brief(options | {"style": style, "tune": None})
                why = f"these notes fit {own.template.title}, and are scored in its form."
                notices.append(Notice(tune.title, why))
            piece = _scored(tune, style, spec, options)
        except InputError as error:
            if len(tunes) == 1:
                raise
            skipped.append(Notice(tune.origin or tune.title, str(error)))
            continue
        pieces.append(piece)
        notices += (Notice(piece.title, why) for why in _remarks(piece))
    if not pieces:
        raise InputError(str(skipped[-1]) if skipped else "Give some notes or a file to score.")
    inputs = (*inputs_of(options), *paths_among(*given))
    return Result(None, tuple(pieces), tuple(notices), tuple(skipped), inputs=inputs)


def _only_brief(options: BriefOptions) -> Specification:
    spec, *others = briefs(**options).briefs
    if others:
        raise InputError("The template's file holds several tunes. Pick one with --tune.")
    return spec


def _read(
    item: Scorable, style: Style, asked: Specification | None, options: BriefOptions
) -> Reading:
    if isinstance(item, Piece | Tune):
        return Reading((item.tune if isinstance(item, Piece) else item,))
    is_file_name = isinstance(item, str) and re.fullmatch(r"[^|]*\.[A-Za-z]{2,8}", item)
    if isinstance(item, os.PathLike) or (
        isinstance(item, str) and (paths_among(item) or is_file_name)
    ):
        return read_selected(Path(item), None if asked else options.get("tune"), style)
    text = item if isinstance(item, str) else spelled([str(note) for note in item])
    from bagana.formats.readers.typed_notes import read_typed

    blank = asked.template if asked else Template("", Form.through_composed(1))
    spelling = Spelling.of(style, blank, options.get("tuning"))

    def note_of(token: str) -> NoteLike:
        return (spelling.key and Pitch.named(token)) or spelling.symbol(token)

    return read_typed(text, note_of, spelling.key if asked else None, spelling.key)


def _fits(tune: Tune, spec: Specification) -> bool:
    form = spec.template.form
    if tune.form.played != form.played and len(tune.form.played) != len(tune.notes):
        return False
    notes = _as_written(tune.notes, form)
    return len(notes) == form.written_count and not any(form_breaks(form, notes, notes))


def _as_written(notes: Word, form: Form) -> Word:
    """Notes with every repeat played out, as in a MIDI file, folded back into the form."""
    if len(notes) == len(form.played):
        written = dict(zip(form.played, notes, strict=True))
        if tuple(map(written.__getitem__, form.played)) == notes:
            return tuple(written[note] for note in range(form.written_count))
    return notes


def _scored(tune: Tune, style: Style, spec: Specification | None, options: BriefOptions) -> Piece:
    template = spec.template if spec else evolve(as_written(tune), melody=None)
    spelling = Spelling.of(style, template, options.get("tuning"))
    notes = spelling.translated(tune.notes, tune.key)
    if notes is None:
        raise InputError(
            f"The notes of {tune.title!r} are not those of the style {style.name}. "
            "Give a style trained on such tunes with --style."
        )
    if spec:
        notes = _as_written(notes, template.form)
        check_fit("The piece", notes, template, style)
    else:
        spec = specification_for(style, template, options)[0]
    spelling = Spelling(spec.style, spec.key, spec.tuning).widened(notes)
    spec = evolve(spec, style=spelling.style, tuning=spelling.tuning)
    return ShownPiece(spec, notes, origin_of("score", None, spec), name=tune.title)


def _remarks(piece: Piece) -> list[str]:
    if len(piece.spec.template.form.played) == 1:
        return ["one note makes no transition, so it has no XE."]
    # Copying is reported by its length instead: a tune of the corpus is a copy of itself.
    spec = evolve(piece.spec, constraints=evolve(piece.spec.constraints, max_copy=None))
    return [f"it breaks a constraint: {why}." for why in constraint_breaks(spec, piece.notes)]
