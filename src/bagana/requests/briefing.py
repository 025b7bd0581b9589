"""A briefing: the requests that some options make, each checked and with its specification."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from attrs import field, frozen

from bagana.compose.parameters import DEFAULT_PARAMETERS, ComposerParameters
from bagana.core.errors import InputError
from bagana.core.music.bars import bars_of, parse_bars
from bagana.core.tunes.tune import Notice
from bagana.formats.stored.companion_file import companion_path
from bagana.pieces.specification import Specification
from bagana.requests.from_options import requests_of
from bagana.requests.keywords import keywords
from bagana.requests.options import BriefOptions
from bagana.requests.request import Continue, NewWords, Redo, Request, Shape, Vary, WholeTune
from bagana.requests.sources import lacks_corpus, paths_among
from bagana.requests.specification import specification
from bagana.requests.whole_tune import drawn_specification

_FILE_OPTIONS = ("template", "keep_from", "start", "words", "instrument", "tuning")


@frozen
class Briefing:
    """A specification for each template, with what the user should know and the files read.

    `requests` has the request behind each, unless the specifications were given ready made.
    `generate_only` names the options that no other command can follow.
    """

    specs: tuple[Specification, ...]
    notices: tuple[Notice, ...] = ()
    skipped: tuple[Notice, ...] = ()
    inputs: tuple[Path, ...] = ()
    requests: tuple[Request, ...] = field(default=(), hash=False, repr=False)
    generate_only: tuple[str, ...] = ()

    @property
    def is_steered(self) -> bool:
        """Whether each piece gets a template of its own."""
        return any(request.is_steered for request in self.requests)

    @classmethod
    def joined(cls, parts: Iterable["Briefing"]) -> "Briefing":
        """Several briefings as one, with nothing twice."""
        fields = zip(*((p.specs, p.notices, p.skipped, p.inputs) for p in parts), strict=True)
        specs, notices, skipped, inputs = (tuple(dict.fromkeys(chain(*rows))) for rows in fields)
        return cls(specs, notices, skipped, inputs)


def briefing_of(given: Briefing | Specification | None, options: Mapping[str, Any]) -> Briefing:
    """What a command was given: a briefing made beforehand, or the options to make one from."""
    if given is None:
        return _briefing(options, is_scored=False)
    if options:
        raise InputError("Give either a briefing or options by name, such as style=..., not both.")
    return Briefing((given,)) if isinstance(given, Specification) else given


def fixed_briefing(given: Briefing | Specification | None, options: Mapping[str, Any]) -> Briefing:
    """The same, for a command that works on fixed templates."""
    briefing = briefing_of(given, options)
    if briefing.generate_only:
        raise InputError(f"Only generate takes {' and '.join(briefing.generate_only)}.")
    return briefing


def setting_of(options: Mapping[str, Any]) -> Specification:
    """The one template that notes are to be scored in."""
    spec, *others = _briefing(options, is_scored=True).specs
    if others:
        raise InputError("The template's file holds several tunes. Pick one.", "tune")
    return spec


def inputs_of(options: Mapping[str, object], *others: object) -> tuple[Path, ...]:
    """The files that the options name, which no output may replace."""
    styles = paths_among(options.get("style"))
    tunes = paths_among(*map(options.get, _FILE_OPTIONS), *others)
    return (*styles, *map(companion_path, styles), *tunes)


def _briefing(options: Mapping[str, Any], is_scored: bool) -> Briefing:
    requests, reading = requests_of(options, is_scored)
    made, skipped = [], list(reading.skipped)
    is_composed = not isinstance(requests[0], NewWords)
    notices = [*(lacks_corpus(requests[0].style) if is_composed else ()), *reading.guessed]
    notices += (Notice("The words", why) for r in requests[:1] if r.poem for why in r.poem.guessed)
    for request in requests:
        try:
            spec, remarks = _first_specification(request)
        except InputError as error:
            if len(requests) == 1:
                raise
            skipped.append(Notice(request.source.template.title, str(error)))
        else:
            made.append((spec, request))
            notices += (Notice(spec.template.title, why) for why in remarks)
    if not made:
        raise InputError(str(skipped[-1]))
    specs, usable = zip(*made, strict=True)
    own = tuple(n for n, v in options.items() if v is not None and n not in keywords(BriefOptions))
    return Briefing(specs, tuple(notices), tuple(skipped), inputs_of(options), usable, own)


def _first_specification(request: Request) -> tuple[Specification, list[str]]:
    """One that shows any fault in the request before work starts, and remarks for the user."""
    match request:
        case WholeTune() if request.poem or request.shape != Shape() or request.wanted.chords:
            return drawn_specification(request, (0,), DEFAULT_PARAMETERS)
        case Continue() if request.is_steered:
            return drawn_specification(request, (0,), DEFAULT_PARAMETERS)
    spec, remarks = specification(request)
    if isinstance(request, Redo) and request.is_by_lines:
        from bagana.compose.rework import lines_named

        count = len(lines_named(request.bars, spec.template))
        if request.poem and request.poem.verses[1:]:
            why = "Lines that are redone take new words for the first verse only. Give one verse."
            raise InputError(why, "words")
        if request.poem and len(request.poem.lines) != count:
            why = f"The words have {len(request.poem.lines)} lines, for {count} to be redone."
            raise InputError(f"{why} Give the words of those lines alone.", "words")
    elif isinstance(request, Redo):
        parse_bars(request.bars, bars_of(spec.template.rhythm))
    return spec, remarks


def steered(
    request: Request, first: Specification, seed: Sequence[int], parameters: ComposerParameters
) -> Specification:
    """One piece's own specification, given the briefing's for that request."""
    from bagana.compose.rework import redone, varied

    match request:
        case Redo():
            words = request.poem.lines if request.poem and request.is_by_lines else ()
            asked, restate = request.bars, request.restate
            return redone(first, asked, request.is_by_lines, restate, seed, parameters, words)
        case Vary():
            return varied(first, request.share, seed)
        case WholeTune() | Continue():
            return drawn_specification(request, seed, parameters)[0]
    return first
