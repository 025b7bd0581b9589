"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from bagana.api.briefs import BriefOptions
from bagana.core.errors import InputError

_FORM, _NOTES, _OUTPUT = "Style and form", "Hard constraints", "Output"


def _option(help_text: str, metavar: str, panel: str, *names: str) -> Any:
    return typer.Option(
        *names, help=help_text, metavar=metavar, rich_help_panel=panel, show_default=False
    )


Seed = Annotated[
    int | None, typer.Option(help="Repeats a run. Without it a fresh seed is drawn, and shown.")
]
Outputs = Annotated[
    list[Path] | None,
    _option(
        "Write a file; the ending picks the format. Repeatable.", "FILE", _OUTPUT, "--output", "-o"
    ),
]
Force = Annotated[
    bool,
    typer.Option("--force", metavar=" ", help="Replace existing files.", rich_help_panel=_OUTPUT),
]
Json = Annotated[
    bool,
    typer.Option(
        "--json", metavar=" ", help="Print one JSON object only.", rich_help_panel=_OUTPUT
    ),
]
Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")]
OnlyMetre = Annotated[str | None, typer.Option(help="Only tunes in this metre, such as 6/8.")]
OnlyTune = Annotated[
    str | None, typer.Option(help="Only the tune with this number, or these words in its title.")
]
Text = str | None
Texts = list[str] | None


def brief_options(
    style: Annotated[
        Text, _option("bagana (the default), or a trained style.", "NAME|FILE", _FORM)
    ] = None,
    template: Annotated[
        Text,
        _option("tew-semagn-hagere, yibelahala, a template file or any tune.", "NAME|FILE", _FORM),
    ] = None,
    tune: Annotated[Text, _option("Pick a tune of a tunebook.", "NUMBER|TITLE", _FORM)] = None,
    pattern: Annotated[Text, _option("A form, such as '||: A B :|| C'.", "TEXT", _FORM)] = None,
    lengths: Annotated[Text, _option("Its segments' lengths: A=6,B=6,C=4.", "TEXT", _FORM)] = None,
    template_melody: Annotated[
        Text, _option("The template's written notes, for contour and similarity.", "NOTES", _FORM)
    ] = None,
    objective: Annotated[
        Text,
        _option(
            "XE, DI, DE or TY, then u (no unwords), i (contour) or a (no antipatterns). "
            "Default: the style's.",
            "NAME",
            _FORM,
        ),
    ] = None,
    tuning: Annotated[
        Text, _option("tezeta, anchihoye, or a pitch for each finger.", "NAME|PITCHES", _FORM)
    ] = None,
    first: Annotated[Text, _option("The first note; 'any' unpins it.", "NOTE", _NOTES)] = None,
    last: Annotated[Text, _option("The last note; 'any' unpins it.", "NOTE", _NOTES)] = None,
    pin: Annotated[
        Texts, _option("Pin a note: 9=4 or B.3=4. Repeatable.", "PLACE=NOTE", _NOTES)
    ] = None,
    keep: Annotated[
        Text, _option("Keep these segments, or sections by number.", "A,B", _NOTES)
    ] = None,
    keep_from: Annotated[
        Text,
        _option(
            "The piece to keep them from. Default: the template.", "NOTES|FILE", _NOTES, "--from"
        ),
    ] = None,
    lowest: Annotated[Text, _option("The lowest note.", "NOTE", _NOTES)] = None,
    highest: Annotated[Text, _option("The highest note.", "NOTE", _NOTES)] = None,
    max_leap: Annotated[int | None, _option("The largest leap.", "SEMITONES", _NOTES)] = None,
    allow: Annotated[Text, _option("Use only these notes.", "NOTES", _NOTES)] = None,
    forbid: Annotated[
        Texts, _option("Never these notes in a row. Repeatable.", "NOTES", _NOTES)
    ] = None,
    max_copy: Annotated[
        Text, _option("The longest passage to share with the corpus or template.", "N|off", _NOTES)
    ] = None,
) -> BriefOptions:
    """The command line's spelling of `BriefOptions`."""
    return BriefOptions(
        style=style,
        template=template,
        tune=tune,
        pattern=pattern,
        lengths=lengths,
        template_melody=template_melody,
        objective=objective,
        tuning=tuning,
        first=first,
        last=last,
        pins=[_pin(item) for text in pin or () for item in text.split(",")] or None,
        keep=keep,
        keep_from=keep_from,
        lowest=lowest,
        highest=highest,
        max_leap=max_leap,
        allow=allow,
        forbid=forbid,
        max_copy=max_copy,
    )


def _pin(text: str) -> tuple[str, str]:
    place, equals, note = text.partition("=")
    if not equals:
        raise InputError(f"Cannot read the pin {text!r}. Write PLACE=NOTE, such as 9=4 or B.3=4.")
    return place, note


def with_brief_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `brief_options` in place of its parameter `options`.

    A parameter of the command's own hides the shared one of the same name.
    """
    own = dict(inspect.signature(command).parameters)
    del own["options"]
    shared = {n: p for n, p in inspect.signature(brief_options).parameters.items() if n not in own}

    @wraps(command)
    def spliced(**given: Any) -> None:
        options = brief_options(**{name: given.pop(name) for name in shared})
        command(options=options, **given)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*shared.values(), *own.values())]
    spliced.__annotations__ = {p.name: p.annotation for p in parameters}
    setattr(spliced, "__signature__", inspect.Signature(parameters))  # noqa: B010
    return spliced
