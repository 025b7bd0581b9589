"""`inspect`: what was read from files of tunes, and the form found in each."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

from attrs import evolve, field, frozen

from bagana.api.files import PathLike
from bagana.api.music_files import file_names
from bagana.core.errors import InputError
from bagana.core.music.pitch import mode_named
from bagana.core.music.rhythm import Metre, Timing
from bagana.core.music.symbols import Symbol, to_json
from bagana.core.music.template import Template
from bagana.core.music.tune import Notice, Tune
from bagana.core.progress import OnProgress, Progress, quiet
from bagana.formats.builtin import builtin_style
from bagana.formats.result_json import notices_json
from bagana.formats.template_file import template_text


@frozen
class Inspection:
    """Tunes as read, and the template that each would make, with its repeats found.

    `write` saves the templates as files to edit.
    """

    ENDINGS: ClassVar[tuple[str, ...]] = (".toml",)

    tunes: tuple[Tune, ...]
    templates: tuple[Template, ...] = field(repr=False)
    skipped: tuple[Notice, ...]
    guessed: tuple[Notice, ...]
    inputs: tuple[Path, ...] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. `written` and `played` are MIDI numbers."""
        return {
            "tunes": list(map(_tune_json, self.tunes, self.templates)),
            "skipped": notices_json(self.skipped),
            "guessed": notices_json(self.guessed),
        }

    def files(self, path: Path) -> Iterator[tuple[Path, bytes]]:
        """One template file, or a numbered one for each tune."""
        if not self.templates:
            raise InputError(f"There is no tune to save as {path}.")
        for name, template in zip(
            file_names(path, len(self.templates)), self.templates, strict=True
        ):
            yield name, template_text(template).encode()


def _tune_json(tune: Tune, template: Template) -> dict[str, Any]:
    written = [pitch.midi for pitch in tune.pitches]
    lengths, places = zip(*map(_timing_json, tune.rhythm), strict=True)
    return {
        "title": tune.title,
        "where": tune.origin,
        "key": tune.key and str(tune.key),
        "metre": str(tune.rhythm[0].metre),
        "tempo": tune.tempo,
        "pattern": str(template.form),
        "lengths": dict(template.form.outline.lengths),
        "notes": list(map(to_json, tune.notes)),
        "names": list(map(str, tune.pitches)),
        "written": written,
        "played": [written[note] for note in tune.form.played],
        "durations": list(lengths),
        "bar_positions": list(places),
    }


@lru_cache(maxsize=4096)
def _timing_json(timing: Timing) -> tuple[str, str]:
    return str(timing.duration), str(timing.position / timing.metre.bar)


def _sounding(tune: Tune) -> Tune:
    """Fingers sound as the bagana is usually tuned."""
    tuning = builtin_style().tunings[0]
    is_fingered = not tune.key and not tune.tuning and tuning.pitches.keys() >= set(tune.notes)
    return evolve(tune, tuning=tuning) if is_fingered else tune


def inspect(
    *paths: PathLike | Iterable[PathLike],
    mode: str | None = None,
    metre: str | Metre | None = None,
    tune: str | int | None = None,
    alphabet: str | Sequence[Symbol] | None = None,
    progress: OnProgress = quiet,
) -> Inspection:
    """Read files and folders, and find the form of each tune.

    `mode`, `metre` and `tune` select among the tunes. `alphabet` lists the symbols of typed text
    and CSV, if they are not fingers 1 to 5 or note names.
    """
    from bagana.formats.readers.reading import read_tunes
    from bagana.formats.readers.selection import select
    from bagana.models.template import template_of

    mode = mode and mode_named(mode)
    metre = metre and Metre.parse(str(metre))
    groups = ([p] if isinstance(p, str | os.PathLike) else p for p in paths)
    inputs = tuple(Path(path) for group in groups for path in group)
    reading = read_tunes(inputs, alphabet=alphabet, progress=progress)
    tunes = tuple(map(_sounding, select(reading.tunes, mode, metre, tune)))
    templates = []
    for done, each in enumerate(tunes):
        progress(Progress("Finding forms", done / len(tunes)))
        templates.append(template_of(each))
    origins = {each.origin for each in tunes}
    guessed = tuple(notice for notice in reading.guessed if notice.where in origins)
    return Inspection(tunes, tuple(templates), reading.skipped, guessed, inputs)
