"""Finds the style, the tunes and the templates that names, paths and values stand for."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve, frozen

from bagana.core.errors import InputError, unknown
from bagana.core.form.form import Form
from bagana.core.limits import Limit
from bagana.core.music.pitch import Key
from bagana.core.music.symbols import Symbol
from bagana.core.tunes.template import Template
from bagana.core.tunes.to_template import as_template, template_of
from bagana.core.tunes.tune import Notice, Reading, Tune
from bagana.formats.music_data import MusicData, of_numbers
from bagana.formats.stored.builtin import STYLES, TEMPLATES, builtin_style, builtin_template
from bagana.formats.stored.companion_file import companion_path
from bagana.formats.stored.template_file import load_template
from bagana.models.style import Style
from bagana.pieces.piece import Piece
from bagana.requests.collections import by_name, files_of, is_collection
from bagana.requests.options import (
    Composed,
    Learned,
    PathLike,
    ReadOptions,
    SelectOptions,
    StyleLike,
    TemplateLike,
    TunesLike,
)
from bagana.runtime.progress import OnProgress, quiet


@frozen
class Source:
    """A template, with the name, path or value that gave it, and the option that named it."""

    template: Template
    given: TemplateLike | None
    option: str = "template"

    @property
    def is_kept(self) -> bool:
        """Whether it is the user's tune, to rework or to keep notes of, and not only a form."""
        return self.option == "keep_from"


def each_of(given: Any) -> Iterator[Any]:
    """One thing, or the things in any nest of lists."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        yield from (item for group in given for item in each_of(group))
    elif given is not None:
        yield given


def _each_source(given: Any) -> Iterator[Any]:
    """The same, but a list of numbers is one tune."""
    if not isinstance(given, tuple | list):
        yield from each_of(given)
    elif given and all(isinstance(item, int) for item in given):
        yield tuple(given)
    else:
        yield from (item for group in given for item in _each_source(group))


def paths_among(*given: object) -> tuple[Path, ...]:
    """The files and folders that the arguments name, or that their tunes were read from."""
    tunes = (t for i in each_of(given) for t in (i.tunes if isinstance(i, Reading) else [i]))
    items = (item.file if isinstance(item, Tune) else item for item in tunes)
    named = dict.fromkeys(item for item in items if isinstance(item, str | os.PathLike))
    return tuple(Path(item) for item in named if os.path.exists(item))  # noqa: PTH110


def files_read(given: object, reading: Reading) -> tuple[Path, ...]:
    """The files that were named or gave tunes. Other files of a folder may be overwritten."""
    return tuple(path for path in paths_among(given, reading) if not path.is_dir())


def _builtin_name(given: object, names: tuple[str, ...]) -> str | None:
    name = "-".join(given.lower().replace("_", " ").split()) if isinstance(given, str) else None
    return name if name in names else None


def _existing(given: PathLike, kind: str, names: tuple[str, ...]) -> Path:
    for path in paths_among(given):
        return path
    raise InputError(f"{unknown(kind, os.fspath(given), names)} Or name a file that exists.")


def style_of(given: StyleLike | None) -> Style:
    """The built-in style, or the one in a file that `train` wrote, with its companion file."""
    if isinstance(given, Style | Learned):
        return given if isinstance(given, Style) else given.style
    if given is None:
        return builtin_style()
    if name := _builtin_name(given, STYLES):
        return builtin_style(name)
    from bagana.formats.stored.style_file import load_style

    return load_style(_existing(given, "style", STYLES))


def style_files(*styles: Style | None) -> list[Path]:
    """The files that some styles came from, which no output may replace."""
    files = [style.file for style in styles if style and style.file]
    return [*files, *map(companion_path, files)]


def tunes_of(
    given: TunesLike | Iterable[TunesLike],
    options: ReadOptions,
    alphabet: str | Sequence[Symbol] | None = None,
    progress: OnProgress = quiet,
    most_tunes: Limit | None = None,
) -> Reading:
    """The tunes that are given as Python values, and then those that have to be read."""
    readings: list[Reading] = []
    paths: list[PathLike | MusicData] = []
    for item in _each_source(given):
        if isinstance(item, Reading):
            readings.append(item)
        elif isinstance(item, Tune | Piece | Composed):
            values = item.pieces if isinstance(item, Composed) else [item]
            readings.append(Reading(tuple(v if isinstance(v, Tune) else v.tune for v in values)))
        elif isinstance(item, tuple):
            paths.append(of_numbers(item, are_symbols=bool(alphabet)))
        else:
            paths += files_of(item) if is_collection(item) else [item]
    if paths:
        from bagana.formats.reading import read_tunes

        part, key = options.get("part"), read_key(options)
        read = read_tunes(
            paths,
            alphabet=alphabet,
            part=part,
            read_key=key,
            progress=progress,
            most_tunes=most_tunes,
        )
        readings.append(read if alphabet else evolve(read, tunes=tuple(map(_sounding, read.tunes))))
    return (
        by_name(joined(readings)) if any(map(is_collection, each_of(given))) else joined(readings)
    )


def _sounding(tune: Tune) -> Tune:
    """Gives a tune in fingers the bagana's usual tuning, unless it has one."""
    tuning = builtin_style().tunings[0]
    is_fingered = not tune.key and not tune.tuning and tuning.pitches.keys() >= set(tune.notes)
    return evolve(tune, tuning=tuning) if is_fingered else tune


def read_key(options: ReadOptions) -> Key | None:
    """The key that the user says the tunes are in."""
    key = options.get("read_key")
    return Key.parse(key) if isinstance(key, str) else key


def joined(readings: Iterable[Reading]) -> Reading:
    """Several readings as one."""
    fields = zip(*((r.tunes, r.skipped, r.guessed) for r in readings), strict=True)
    return Reading(*(tuple(item for row in rows for item in row) for rows in fields))


def selected(reading: Reading, wanted: SelectOptions) -> Reading:
    """The tunes of a given `mode`, `metre` or `tune`, with what was guessed of just those."""
    from bagana.formats.reading import select

    tunes = select(reading.tunes, wanted.get("mode"), wanted.get("metre"), wanted.get("tune"))
    left_out = {tune.origin for tune in reading.tunes} - {tune.origin for tune in tunes}
    guessed = tuple(notice for notice in reading.guessed if notice.where not in left_out)
    return Reading(tunes, () if wanted.get("tune") is not None else reading.skipped, guessed)


def typed_alphabet(*styles: Style) -> tuple[int | str, ...] | None:
    """The symbols that typed text may hold for these styles; None for fingers and note names."""
    symbols = dict.fromkeys(s for each in styles for s in each.alphabet if isinstance(s, int | str))
    return None if symbols.keys() <= set(range(1, 6)) else tuple(symbols)


def tunes_for(
    style: Style,
    given: TunesLike,
    options: ReadOptions,
    tune: str | int | None = None,
    most_tunes: Limit | None = None,
) -> Reading:
    """Tunes to use with a style, or the one that `tune` picks; an error if there is none."""
    reading = tunes_of(given, options, typed_alphabet(style), most_tunes=most_tunes)
    if not reading.tunes:
        raise InputError(str(reading.skipped[0]) if reading.skipped else "There is no tune here.")
    return reading if tune is None else selected(reading, {"tune": tune})


def templates_of(
    style: Style,
    given: TemplateLike | Iterable[TemplateLike],
    options: ReadOptions,
    tune: str | int | None = None,
) -> tuple[list[Source], Reading]:
    """Built-in templates, template files and a template for each tune; and how they were read."""
    sources, music = [], []
    for item in _each_source(given):
        if isinstance(item, Template):
            sources.append(Source(item, item))
        elif name := _builtin_name(item, TEMPLATES):
            sources.append(Source(builtin_template(name), name))
        elif is_collection(item) or not isinstance(item, str | os.PathLike):
            music.append(item)
        elif (path := _existing(item, "template", TEMPLATES)).suffix.lower() == ".toml":
            sources.append(Source(load_template(path), path))
        else:
            music.append(path)
    if not music:
        if tune is not None or not sources:
            raise InputError("There is no tunebook to take a tune from.", "template")
        return sources, Reading()
    reading = tunes_for(style, music, options, tune)
    return [*sources, *(Source(template_from(t), t) for t in reading.tunes)], reading


def template_from(tune: Tune) -> Template:
    """A tune as a template, with its repeats found. A piece of ours has its form already."""
    return as_template(tune) if tune.remarks and not tune.form.has_unnamed else template_of(tune)


def lacks_corpus(style: Style) -> tuple[Notice, ...]:
    """Say so if a learned style's companion file is missing."""
    if not style.lacks_companion:
        return ()
    why = (
        "the style came without its companion file, which holds the tunes that it learned, so new "
        "music may copy them unnoticed. Keep the two files together, or learn the style again."
    )
    return (Notice(f"Style {style.name}", why),)


def own_style(tunes: Sequence[Tune]) -> Style:
    """The tunes' own chain, for a user who only wants them transposed, worded or written out."""
    from bagana.models.chain.fit import learn_chain

    # A chain needs a step to count, so a lone note is taken as played twice.
    twice = Form.parse("||: A :||", {"A": 1})
    tunes = [tune if tune.form.played[1:] else evolve(tune, form=twice) for tune in tunes]
    chain = learn_chain(tunes, np.zeros(len(tunes), np.int64)).chain
    return Style("the scored tunes themselves", (chain,), objective="XE")
