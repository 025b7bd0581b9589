"""From the options that every composing command shares, to one specification for each template."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias, TypedDict, Unpack

from attrs import evolve, frozen

from bagana.api.fitting import NoteLike, NotesLike, Spelling, check_fit, fitted
from bagana.api.sources import (
    StyleLike,
    TemplateLike,
    lacks_corpus,
    load_style,
    load_templates,
    paths_among,
    read_selected,
)
from bagana.core.errors import InputError, unknown
from bagana.core.music.form import Form
from bagana.core.music.symbols import Tuning, Word, split_symbols
from bagana.core.music.template import Pin, Template
from bagana.core.music.tune import Notice
from bagana.core.problem.custom import Metric, Rule
from bagana.core.problem.metrics import METRIC_NAMES
from bagana.core.problem.objective import Objective
from bagana.core.problem.piece import Piece
from bagana.core.problem.specification import Constraints, Specification
from bagana.core.style import Style
from bagana.core.typical import RICH_METRICS
from bagana.formats.companion_file import companion_path
from bagana.models.template import with_room

Pins: TypeAlias = Mapping[str | int, NoteLike] | Sequence[tuple[str | int, NoteLike]]
UNPINNED = "any"


class BriefOptions(TypedDict, total=False):
    """What to compose. Each key is the command-line option of that name; None is its default."""

    style: StyleLike | None
    template: TemplateLike | None
    tune: str | int | None
    pattern: str | None
    lengths: str | Mapping[str, int] | None
    template_melody: NotesLike | None
    objective: str | None
    tuning: Tuning | str | None
    first: NoteLike | None
    last: NoteLike | None
    pins: Pins | None
    keep: str | Sequence[str] | None
    keep_from: Piece | NotesLike | os.PathLike[str] | None
    lowest: NoteLike | None
    highest: NoteLike | None
    max_leap: int | None
    allow: NotesLike | None
    forbid: Sequence[NotesLike] | None
    max_copy: int | str | None
    metrics: Sequence[Metric] | None
    rules: Sequence[Rule] | None


@frozen
class Briefing:
    """A specification for each template, with what the user should know and the files read."""

    briefs: tuple[Specification, ...]
    notices: tuple[Notice, ...] = ()
    skipped: tuple[Notice, ...] = ()
    inputs: tuple[Path, ...] = ()


def briefs(**options: Unpack[BriefOptions]) -> Briefing:
    """Load and check everything that the options name. No search starts here."""
    check_names(options)
    style = load_style(options.get("style") or "bagana")
    loaded = load_templates(template_named(style, options), style, options.get("tune"))
    made, skipped = [], list(loaded.reading.skipped)
    notices = [*lacks_corpus(style), *loaded.reading.guessed]
    for template in loaded.templates:
        try:
            was_found = bool(loaded.reading.tunes) or template is style.template
            fitting = _with_room(style, template, options) if was_found else template
            spec, is_foreign = specification_for(style, fitting, options)
        except InputError as error:
            if len(loaded.templates) == 1:
                raise
            skipped.append(Notice(template.title, str(error)))
            continue
        made.append(spec)
        if is_foreign:
            why = "its notes are from another alphabet, so it lends only its form and rhythm."
            notices.append(Notice(template.title, why))
    if not made:
        raise InputError(str(skipped[-1]))
    return Briefing(tuple(made), tuple(notices), tuple(skipped), inputs_of(options))


def check_names(options: BriefOptions) -> None:
    """Refuse a misspelt option, for callers with no type checker."""
    for name in options.keys() - BriefOptions.__optional_keys__:
        raise unknown("option", name, BriefOptions.__annotations__)


def briefing_of(given: Briefing | Specification | None, options: BriefOptions) -> Briefing:
    """What a command was given: briefs made beforehand, or the options to make them from."""
    if given is None:
        return briefs(**options)
    if options or not isinstance(given, Briefing | Specification):
        raise InputError(
            "Give either a specification or options by name, such as style=..., not both."
        )
    return Briefing((given,)) if isinstance(given, Specification) else given


def inputs_of(options: BriefOptions) -> tuple[Path, ...]:
    """The files that the options name, which no output may replace."""
    styles = paths_among(options.get("style"))
    others = paths_among(options.get("template"), options.get("keep_from"))
    return (*styles, *map(companion_path, styles), *others)


def template_named(style: Style, options: BriefOptions) -> TemplateLike:
    """The template that the options ask for, or else the style's own."""
    pattern, lengths = options.get("pattern"), options.get("lengths")
    if pattern is not None:
        if options.get("template") is not None:
            raise InputError("Give a template or a pattern, not both.")
        form = Form.parse(pattern, lengths or {})
        return Template(str(form), form)
    if lengths is not None:
        raise InputError("Lengths go with a pattern, as in --pattern 'A B A' --lengths A=6,B=4.")
    template = options.get("template") or style.template
    if template is None:
        raise InputError("This style has no template of its own. Give a template or a pattern.")
    return template


def specification_for(
    style: Style, given: Template, options: BriefOptions
) -> tuple[Specification, bool]:
    """The specification for one template, and whether its notes had to be left behind."""
    spelling = Spelling.of(style, given, options.get("tuning"))
    own = fitted(given, spelling)
    template = own or evolve(given, melody=None, pins=(), key=given.key if style.key else None)
    if (melody := options.get("template_melody")) is not None:
        stand_in = template.stand_in and "The template's rhythm is a stand-in."
        template = evolve(template, melody=spelling.word(melody), stand_in=stand_in)
    if template.melody:
        check_fit("The template's melody", template.melody, template, style)
    pins = (*_pins(template, spelling, options), *_kept(template, spelling, options))
    spelling = spelling.widened(pin.symbol for pin in pins)
    metrics = tuple(options.get("metrics") or ())
    taken = (*METRIC_NAMES, *(RICH_METRICS if style.rich else ()))
    names = [*taken, *(metric.name for metric in metrics)]
    if len(set(names)) < len(names):
        raise InputError(f"Each metric needs a name of its own, not {', '.join(taken)}.")
    spec = Specification(
        style=spelling.style,
        template=evolve(template, pins=tuple(dict.fromkeys(pins))),
        objective=Objective.parse(options.get("objective") or style.objective),
        constraints=_constraints(spelling, options),
        metrics=metrics,
        tuning=spelling.tuning,
    )
    return spec, own is None


def _with_room(style: Style, template: Template, options: BriefOptions) -> Template:
    """Shifts that were found in a pitched tune, not asked for, give way to the notes at hand."""
    if not (template.key or style.key):
        return template
    spelling = Spelling.of(style, template, options.get("tuning"))
    admits = _constraints(spelling, options).admits
    usable = [symbol for symbol, pitch in spelling.tuning.strings if admits(symbol, pitch)]
    return evolve(template, form=with_room(template.form, usable))


def _pins(template: Template, spelling: Spelling, options: BriefOptions) -> list[Pin]:
    """The user's pins replace the template's on the same written note."""
    pins = options.get("pins") or ()
    asked = [
        (template.form.locate(place), note)
        for place, note in (
            ("first", options.get("first")),
            ("last", options.get("last")),
            *(pins.items() if isinstance(pins, Mapping) else pins),
        )
        if note is not None
    ]
    replaced = {place for place, _ in asked}
    return [
        *(pin for pin in template.pins if pin.note not in replaced),
        *(Pin(at, spelling.symbol(note)) for at, note in asked if str(note).lower() != UNPINNED),
    ]


def _kept(template: Template, spelling: Spelling, options: BriefOptions) -> Iterator[Pin]:
    keep, source = options.get("keep"), options.get("keep_from")
    if not keep:
        if source is not None:
            raise InputError("Say which segments to keep, as in --keep A,B.")
        return
    notes = template.melody if source is None else _notes_in(source, spelling)
    if notes is None:
        raise InputError("There are no notes of this style to keep. Give a piece with --from.")
    check_fit("The piece to keep notes from", notes, template, spelling.style)
    for name in split_symbols(keep) if isinstance(keep, str) else keep:
        yield from (Pin(note, notes[note]) for note in template.form.kept(name))


def _notes_in(source: Piece | NotesLike | os.PathLike[str], spelling: Spelling) -> Word | None:
    if isinstance(source, Piece):
        return spelling.translated(source.notes, source.spec.key)
    paths = paths_among(source)
    if not paths and not isinstance(source, os.PathLike):
        return spelling.word(source)
    path = paths[0] if paths else Path(str(source))
    tune, *others = read_selected(path, None, spelling.style).tunes
    if others:
        raise InputError(f"{path} holds {len(others) + 1} tunes. Keep notes from a file with one.")
    return spelling.translated(tune.notes, tune.key)


def _constraints(spelling: Spelling, options: BriefOptions) -> Constraints:
    lowest, highest, allow = options.get("lowest"), options.get("highest"), options.get("allow")
    forbid, max_copy = options.get("forbid") or (), options.get("max_copy")
    return Constraints(
        lowest=None if lowest is None else spelling.pitch(lowest),
        highest=None if highest is None else spelling.pitch(highest),
        max_leap=options.get("max_leap"),
        allowed=None if allow is None else spelling.among(allow),
        forbidden=tuple(map(spelling.word, [forbid] if isinstance(forbid, str) else forbid)),
        max_copy=spelling.style.max_copy if max_copy is None else _count_or_off(max_copy),
        rules=tuple(options.get("rules") or ()),
    )


def _count_or_off(value: int | str) -> int | None:
    text = str(value)
    if text.lower() == "off":
        return None
    if not text.isdecimal() or len(text) > 9:
        raise InputError(f"--max-copy is {text!r}. Give a number of notes, or off.")
    return int(text)
