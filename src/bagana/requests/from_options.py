"""Decides which kind of request some options make, and loads the style and tunes they name."""

from collections.abc import Mapping
from typing import Any, cast

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.music.pitch import Key
from bagana.core.song.poem import Poem
from bagana.core.tunes.template import OUR_RHYTHM, Template
from bagana.core.tunes.transposing import transposed
from bagana.core.tunes.tune import Reading, Tune
from bagana.models.style import Style
from bagana.requests import request as kinds
from bagana.requests.command_line import arguments
from bagana.requests.keywords import keywords
from bagana.requests.options import GenerateOptions
from bagana.requests.sources import (
    Source,
    joined,
    own_style,
    paths_among,
    style_of,
    template_from,
    templates_of,
    tunes_for,
)
from bagana.requests.typed_notes import is_typed, lacks_metre, read_notes, read_opening
from bagana.requests.words import on_one_line, poem_of

# The options that say where a piece's form comes from.
_GIVEN_FORM = ("template", "pattern", "lengths", "template_melody")
_DRAWN_FORM = ("metre", "mode", "form", "bars")
_REWORKED = ("redo", "vary")
# The editor shows these messages too, and it has no options by name.
_IN_WORDS = {
    "template": "a song's form",
    "pattern": "a pattern",
    "lengths": "a pattern's lengths",
    "template_melody": "a melody to follow",
    "metre": "a metre",
    "mode": "a mode",
    "form": "a form in letters",
    "bars": "a number of bars",
    "start": "your own opening",
    "redo": "bars to compose again",
    "vary": "a variation",
}


def requests_of(given: Mapping[str, Any], is_scored: bool) -> tuple[list[kinds.Request], Reading]:
    """A request for each template, and what was guessed or skipped in reading the tunes."""
    options = cast(GenerateOptions, {name: v for name, v in given.items() if v is not None})
    _check_combination(options)
    style = style_of(options.get("style"))
    poem = None if (words := options.get("words")) is None else poem_of(words)
    sources, reading, other = _sources(style, options)
    if _only_sets_words(options) and "style" not in options:
        pitched = [tune for tune in reading.tunes if tune.key]
        style = own_style(pitched) if pitched else style
    requests = []
    for source in sources:
        request = (
            score_request(style, source, options, other)
            if is_scored
            else _request(style, source, options, other)
        )
        requests.append(evolve(request, poem=poem, arguments=_arguments(source, options, other)))
    return requests, reading


def _only_sets_words(options: GenerateOptions) -> bool:
    return options.keys() >= {"words", "keep_from"} and not options.keys() & {"keep", *_REWORKED}


def score_request(
    style: Style, source: Source, options: Mapping[str, Any], kept: Tune | None = None
) -> kinds.Score:
    """The request to score notes in one template."""
    return kinds.Score(style, source, _requirements(options, kept))


def _requirements(options: Mapping[str, Any], kept: Tune | None) -> kinds.Requirements:
    typed = options.get("keep_from")
    return kinds.Requirements.of(options, kept or (typed if is_typed(typed) else None))


def _request(
    style: Style, source: Source, options: GenerateOptions, other: Tune | None
) -> kinds.Request:
    """`other` is the opening, or the tune to keep notes from."""
    if _only_sets_words(options):
        return kinds.NewWords(style, source, kinds.Requirements.of(options, None))
    if (redo := options.get("redo")) is not None:
        bars = ",".join(map(str, redo)) if isinstance(redo, tuple) else str(redo)
        return kinds.Redo(
            style, source, kinds.Requirements.of(options, None), bars, bool(options.get("restate"))
        )
    if (share := options.get("vary")) is not None:
        return kinds.Vary(style, source, kinds.Requirements.of(options, None), share)
    shape = kinds.Shape(
        options.get("metre"), options.get("mode"), options.get("form"), options.get("bars")
    )
    if "start" in options:  # The opening has been read in that metre and mode.
        shape = evolve(shape, metre=None, mode=None)
    is_drawn = shape != kinds.Shape() or (
        (style.forms or "words" in options) and not options.keys() & {*_GIVEN_FORM, "keep"}
    )
    wanted = _requirements(options, None if is_drawn else other)
    if other and "start" in options:
        return kinds.Continue(style, source, wanted, other, shape if is_drawn else None)
    return (
        kinds.WholeTune(style, source, wanted, shape)
        if is_drawn
        else kinds.OnTemplate(style, source, wanted)
    )


def _check_combination(options: GenerateOptions) -> None:
    ways = [
        next(iter(names))
        for group in (_GIVEN_FORM, (*_DRAWN_FORM, "start"), ("redo",), ("vary",))
        if (names := [name for name in group if name in options])
    ]
    if ways[1:]:
        one, other_way = (_IN_WORDS[way] for way in ways[:2])
        why = f"Choose {one} or {other_way}, not both: each sets the shape of the tune."
        raise InputError(why, ways[0])
    if "template" in options and "pattern" in options:
        raise InputError("Give a template or a pattern, not both.")
    if "lengths" in options and "pattern" not in options:
        raise InputError("Lengths go with a pattern, such as 'A B A' for A=6,B=4.", "pattern")
    settled = {"keep_from"} | (set() if lacks_metre(options.get("start")) else {"metre"})
    if "start" in options and (other := options.keys() & settled):
        raise InputError("The opening gives the metre and the first notes.", min(other))
    if options.keys() & _REWORKED and "keep_from" not in options:
        raise InputError("Give the tune to rework.", "keep_from")
    if "keep_from" in options and not options.keys() & {"keep", "words", *_REWORKED}:
        why = "Say which segments to keep or which bars to redo, or vary it, or give it new words."
        raise InputError(why, "keep")
    if "words" in options and "start" in options:
        raise InputError(
            "Choose words or your own opening, not both: each sets the rhythm.", "start"
        )
    if _only_sets_words(options) and ways:
        why = f"Choose {_IN_WORDS[ways[0]]} or a tune to put the words under, not both."
        raise InputError(why, ways[0])
    if options.get("restate") and "redo" not in options:
        raise InputError("Say which bars to compose again.", "redo")


def _sources(style: Style, options: GenerateOptions) -> tuple[list[Source], Reading, Tune | None]:
    """The templates, how they were read, and any other tune that gives notes."""
    name = "start" if "start" in options else "keep_from"
    given: Any = options.get(name)
    tune, is_reworked = options.get("tune"), bool(options.keys() & _REWORKED)
    is_reworked |= _only_sets_words(options)
    # A learned style has no one form, so a piece to keep notes from brings its own.
    has_form = options.keys() & _GIVEN_FORM or isinstance(style.template, str)
    other = Reading()
    if is_typed(given) and name == "start":
        other = read_opening(given, style, options)
    elif is_typed(given) and is_reworked:
        other = read_notes(given, style, None, options)
    elif given is not None and not is_typed(given):
        other = tunes_for(style, given, options, None if "template" in options else tune)
    if other.tunes and name != "start" and (is_reworked or not has_form):
        return [Source(template_from(t), t, "keep_from") for t in other.tunes], other, None
    if other.tunes[1:]:
        raise InputError(
            f"That is {len(other.tunes)} tunes. Pick the one to take notes from.", "tune"
        )
    if name == "start" and (mode := options.get("mode")) and (key := other.tunes[0].key):
        other = evolve(other, tunes=(transposed(other.tunes[0], Key(key.tonic, mode)),))
    template: Any = options.get("template", style.template)
    if name == "start" and not style.forms:
        from bagana.compose.opening import plain_continuation

        template = plain_continuation(other.tunes[0])
    elif "pattern" in options:
        form = Form.parse(options["pattern"] or "", options.get("lengths") or {})
        template = Template(str(form), form, stand_in=OUR_RHYTHM)
    elif template is None:
        why = "This style has no form to compose in. Choose a song's form, or learn it from tunes."
        raise InputError(why, "template")
    elif "template" not in options and isinstance(template, Template):
        template = evolve(template, words=())  # A style of an earlier release has some tune's.
    sources, reading = templates_of(
        style, template, options, tune if "template" in options or not other.tunes else None
    )
    if "template" not in options:
        sources = [evolve(source, given=None) for source in sources]
    return sources, joined([reading, other]), next(iter(other.tunes), None)


def _arguments(source: Source, options: GenerateOptions, other: Tune | None) -> str:
    """The options that make this one request, picking its tune out of any book or list."""
    given: dict[str, object] = {**options, source.option: source.given}
    picked = source.given if source.given is not None else other
    given["tune"] = picked.number if isinstance(picked, Tune) else None
    name = "start" if "start" in options else "keep_from"
    if is_typed(options.get(name)):
        given[name] = options.get(name)
    elif other:
        is_named = other.file and (other is picked or not other.number)
        given[name] = other if is_named or name == "start" else other.named_notes
    if isinstance(words := options.get("words"), str | Poem) and not paths_among(words):
        given["words"] = on_one_line(str(words))
    if isinstance(pins := options.get("pins"), tuple):
        given["pins"] = tuple(pin if isinstance(pin, str) else {pin[0]: pin[1]} for pin in pins)
    return arguments(given, keywords(GenerateOptions))
