"""From the options that every composing command shares, to a specification for each template."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from attrs import astuple, evolve, frozen

from bagana.briefing.command import arguments
from bagana.briefing.declaring import keywords
from bagana.briefing.keeping import asked_pins, kept_tune, with_kept
from bagana.briefing.options import BriefOptions
from bagana.briefing.sources import (
    Source,
    each_of,
    lacks_corpus,
    paths_among,
    style_of,
    templates_of,
)
from bagana.core.errors import InputError
from bagana.core.music.form import Form
from bagana.core.music.pitch import Degree
from bagana.core.music.symbols import Word
from bagana.core.music.template import OUR_RHYTHM, Template
from bagana.core.music.tune import Notice, Reading, Tune
from bagana.core.problem.custom import Metric, Rule
from bagana.core.problem.metrics import METRIC_NAMES
from bagana.core.problem.objective import Objective
from bagana.core.problem.specification import Constraints, Specification
from bagana.core.problem.spelling import Spelling, check_fit, fitted
from bagana.core.problem.typical import LEARNED_METRICS
from bagana.core.style import Style
from bagana.formats.companion_file import companion_path
from bagana.models.listener import Listener
from bagana.models.template import with_room

T = TypeVar("T", Metric, Rule)


@frozen
class Briefing:
    """A specification for each template, with what the user should know and the files read."""

    briefs: tuple[Specification, ...]
    notices: tuple[Notice, ...] = ()
    skipped: tuple[Notice, ...] = ()
    inputs: tuple[Path, ...] = ()

    @classmethod
    def joined(cls, parts: Iterable["Briefing"]) -> "Briefing":
        """Several briefings as one, with nothing twice."""
        fields = zip(*(astuple(part, recurse=False) for part in parts), strict=True)
        return cls(*(tuple(dict.fromkeys(chain.from_iterable(rows))) for rows in fields))


def briefing_of(given: Briefing | Specification | None, options: BriefOptions) -> Briefing:
    """What a command was given: a briefing made beforehand, or the options to make one from."""
    if given is None:
        return _briefing(options)
    if options:
        raise InputError("Give either a briefing or options by name, such as style=..., not both.")
    return Briefing((given,)) if isinstance(given, Specification) else given


def inputs_of(options: Mapping[str, object], *others: object) -> tuple[Path, ...]:
    """The files that the options name, which no output may replace."""
    styles = paths_among(options.get("style"))
    tunes = paths_among(options.get("template"), options.get("keep_from"), *others)
    return (*styles, *map(companion_path, styles), *tunes)


def _briefing(options: BriefOptions) -> Briefing:
    style = style_of(options.get("style"))
    sources, reading = _sources(style, options)
    kept = kept_tune(style, options)
    made, skipped = [], list(reading.skipped)
    notices = [*lacks_corpus(style), *reading.guessed]
    for source in sources:
        try:
            spec, remarks = specification(style, source, options, kept)
        except InputError as error:
            if len(sources) == 1:
                raise
            skipped.append(Notice(source.template.title, str(error)))
        else:
            made.append(spec)
            notices += (Notice(source.template.title, why) for why in remarks)
    if not made:
        raise InputError(str(skipped[-1]))
    return Briefing(tuple(made), tuple(notices), tuple(skipped), inputs_of(options))


def _sources(style: Style, options: BriefOptions) -> tuple[list[Source], Reading]:
    """The templates that the options ask for, or else the style's own."""
    pattern, lengths, given = (
        options.get("pattern"),
        options.get("lengths"),
        options.get("template"),
    )
    if pattern is not None:
        if given is not None:
            raise InputError("Give a template or a pattern, not both.")
        form = Form.parse(pattern, lengths or {})
        template: Any = Template(str(form), form, stand_in=OUR_RHYTHM)
    elif lengths is not None:
        raise InputError("Lengths go with a pattern, such as 'A B A' for A=6,B=4.", "pattern")
    elif (template := style.template if given is None else given) is None:
        raise InputError("This style has no template of its own. Give one.", "template")
    sources, reading = templates_of(style, template, options, options.get("tune"))
    return [s if given is not None else evolve(s, given=None) for s in sources], reading


def specification(
    style: Style, source: Source, options: BriefOptions, kept: Tune | None = None
) -> tuple[Specification, list[str]]:
    """The specification for one template, and what the user should know about it."""
    given, remarks = source.template, []
    style = style.in_mode(given.key.mode) if given.key else style
    spelling = Spelling.of(style, given, options.get("tuning"))
    scale = None
    if given.key and spelling.key and given.key.mode != spelling.key.mode and not source.is_scored:
        lacking = f"it is in {given.key.mode}, and the style has no such tunes"
        if options.get("keep"):
            remarks.append(f"{lacking}, so new notes keep to its scale.")
            steps = (Degree(s.step) for s in style.alphabet if isinstance(s, Degree))
            scale = spelling.translated((*steps, *(given.melody or ())), given.key)
            spelling = spelling.widened(scale or ())
        else:
            given = evolve(given, key=spelling.key)
            remarks.append(f"{lacking}, so the piece is in {given.key}.")
    constraints = _constraints(spelling, options, scale)
    template = fitted(given, spelling)
    if template is None:
        remarks.append("its notes are from another alphabet, so it lends only its form and rhythm.")
        template = evolve(given, melody=None, pins=(), key=given.key and spelling.key)
    if template.form.is_found and (given.key or style.key) and not source.is_scored:
        # Shifts that were found in a tune, not asked for, give way to the notes at hand.
        usable = [s for s, pitch in spelling.tuning.strings if constraints.admits(s, pitch)]
        template = evolve(template, form=with_room(template.form, [] if scale else usable))
    if (melody := options.get("template_melody")) is not None:
        stand_in = template.stand_in and "The template's rhythm is a stand-in."
        template = evolve(template, melody=spelling.word(melody), stand_in=stand_in)
    if template.melody and (melody is not None or not template.form.is_found):
        check_fit("The template's melody", template.melody, template.form, style)
    if not (source.is_scored or options.get("keep")):
        # A new piece must not pass for its template.
        template = evolve(template, words=())
    template = evolve(template, pins=asked_pins(template, spelling, options))
    template = with_kept(template, spelling, options, kept)
    spelling = spelling.widened(pin.symbol for pin in template.pins)
    objective = Objective.parse(options.get("objective") or style.objective)
    if objective.base == "TY" and style.model is None:
        why = f"The objective {objective} needs a learned style. Give one, or choose XE, DI or DE."
        raise InputError(why, "style")
    spec = Specification(
        style=spelling.style,
        template=template,
        objective=objective,
        constraints=constraints,
        metrics=_metrics(style, options),
        tuning=spelling.tuning,
        mode=given.key.mode if given.key else None,
        listener=Listener(style.model, spelling.style.alphabet) if style.model else None,
        arguments=_arguments(source, options, kept),
    )
    return spec, remarks


def _arguments(source: Source, options: BriefOptions, kept: Tune | None) -> str:
    """The options that give this one specification, whatever book or list it came from."""
    given: dict[str, object] = {**options, "template": source.given}
    given["tune"] = source.given.number if isinstance(source.given, Tune) else None
    if kept and not kept.file:
        given["keep_from"] = kept.pitches if kept.key else kept.notes
    if isinstance(pins := options.get("pins"), tuple):
        given["pins"] = tuple(pin if isinstance(pin, str) else {pin[0]: pin[1]} for pin in pins)
    return arguments(given, keywords(BriefOptions))


def _named(given: object, kind: Callable[[str, Any], T]) -> Iterable[T]:
    """A bare function goes by its own name."""
    for item in each_of(given):
        name = getattr(item, "__name__", type(item).__name__)
        yield kind(name, item) if callable(item) else item


def _metrics(style: Style, options: BriefOptions) -> tuple[Metric, ...]:
    metrics = tuple(_named(options.get("metrics"), Metric))
    taken = (*METRIC_NAMES, *(LEARNED_METRICS if style.model else ()))
    names = [*taken, *(metric.name for metric in metrics)]
    if len(set(names)) < len(names):
        raise InputError(f"Each metric needs a name of its own, not {', '.join(taken)}.")
    return metrics


def _constraints(spelling: Spelling, options: BriefOptions, scale: Word | None) -> Constraints:
    lowest, highest, allow = options.get("lowest"), options.get("highest"), options.get("allow")
    forbid, max_copy = options.get("forbid") or (), options.get("max_copy")
    return Constraints(
        lowest=None if lowest is None else spelling.pitch(lowest),
        highest=None if highest is None else spelling.pitch(highest),
        max_leap=options.get("max_leap"),
        allowed=scale if allow is None else spelling.among(allow),
        forbidden=tuple(map(spelling.word, [forbid] if isinstance(forbid, str) else forbid)),
        max_copy=spelling.style.max_copy if max_copy is None else _count_or_off(max_copy),
        rules=tuple(_named(options.get("rules"), Rule)),
    )


def _count_or_off(value: int | str) -> int | None:
    text = str(value)
    if text.lower() == "off":
        return None
    if not text.isdecimal() or len(text) > 9:
        why = f"The limit on copying is {text!r}. Give a number of notes, or off."
        raise InputError(why, "max_copy")
    return int(text)
