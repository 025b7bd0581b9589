"""Finds the style and the templates that names, paths and values stand for."""

import os
from pathlib import Path
from typing import TypeAlias

from attrs import field, frozen

from bagana.core.errors import InputError, unknown
from bagana.core.music.template import Template
from bagana.core.music.tune import Notice, Reading, Tune
from bagana.core.style import Style
from bagana.formats.builtin import STYLES, TEMPLATES, builtin_style, builtin_template
from bagana.formats.template_file import load_template

StyleLike: TypeAlias = Style | str | os.PathLike[str]
TemplateLike: TypeAlias = Template | Tune | str | os.PathLike[str]


@frozen
class Templates:
    """Templates, with what was skipped or guessed in reading them."""

    templates: tuple[Template, ...]
    reading: Reading = field(factory=Reading)


def _builtin_name(given: object, names: tuple[str, ...]) -> str | None:
    name = "-".join(given.lower().replace("_", " ").split()) if isinstance(given, str) else None
    return name if name in names else None


def paths_among(*given: object) -> tuple[Path, ...]:
    """Those of the arguments that name a file or a folder."""
    named = (item for item in given if isinstance(item, str | os.PathLike))
    return tuple(Path(item) for item in named if os.path.exists(item))  # noqa: PTH110


def _existing(given: str | os.PathLike[str], kind: str, names: tuple[str, ...]) -> Path:
    for path in paths_among(given):
        return path
    raise InputError(f"{unknown(kind, os.fspath(given), names)} Or name a file that exists.")


def load_style(style: StyleLike = "bagana") -> Style:
    """The built-in style, or the one in a file that `train` wrote, with its companion file."""
    if isinstance(style, Style):
        return style
    if name := _builtin_name(style, STYLES):
        return builtin_style(name)
    from bagana.formats import style_file

    return style_file.load_style(_existing(style, "style", STYLES))


def read_selected(path: Path, tune: str | int | None, style: Style) -> Reading:
    """The tunes at a path, or the one that `tune` picks; an error if there is none."""
    from bagana.formats.readers.reading import read_tunes
    from bagana.formats.readers.selection import select

    reading = read_tunes([path], alphabet=typed_alphabet(style))
    if not reading.tunes:
        raise InputError(str(reading.skipped[0] if reading.skipped else f"{path} holds no tune."))
    if tune is None:
        return reading
    tunes = tuple(select(reading.tunes, tune=str(tune)))
    origins = {picked.origin for picked in tunes}
    return Reading(tunes, guessed=tuple(n for n in reading.guessed if n.where in origins))


def typed_alphabet(style: Style) -> tuple[int | str, ...] | None:
    """The symbols that typed text may hold for this style; None for fingers and note names."""
    symbols = tuple(s for s in style.alphabet if isinstance(s, int | str))
    return None if set(symbols) <= set(range(1, 6)) else symbols


def load_templates(given: TemplateLike, style: Style, tune: str | int | None = None) -> Templates:
    """A built-in template, a template file, or one template for each tune of a music file."""
    is_book = bool(paths_among(given)) and not str(given).lower().endswith(".toml")
    if tune is not None and not is_book:
        raise InputError("--tune picks from a tunebook. Give one with --template.")
    if isinstance(given, Template):
        return Templates((given,))
    if isinstance(given, Tune):
        reading = Reading((given,))
    elif name := _builtin_name(given, TEMPLATES):
        return Templates((builtin_template(name),))
    elif (path := _existing(given, "template", TEMPLATES)).suffix.lower() == ".toml":
        return Templates((load_template(path),))
    else:
        reading = read_selected(path, tune, style)
        if path.suffix.lower() == ".json":
            return Templates(tuple(map(as_written, reading.tunes)), reading)
    from bagana.models.template import template_of

    return Templates(tuple(map(template_of, reading.tunes)), reading)


def as_written(tune: Tune) -> Template:
    """A tune as a template, with its form exactly as written."""
    tempo = tune.tempo or 100
    return Template(tune.title, tune.form, tune.rhythm, tempo, tune.key, melody=tune.notes)


def lacks_corpus(style: Style) -> tuple[Notice, ...]:
    """Say so if a learned style's companion file is missing."""
    if style.counts is None or style.corpus:
        return ()
    why = (
        "its companion file of melodies is missing, so copying from the corpus is neither "
        "prevented nor measured. Keep the two files together, or train again."
    )
    return (Notice(f"Style {style.name}", why),)
