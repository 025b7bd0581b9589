"""`read` and `write`: files to values, and values to files, by their endings."""

from collections.abc import Callable, Collection, Iterable, Iterator
from importlib import import_module
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any, TypeAlias, Unpack

from bagana.api.inspect import Inspection
from bagana.core.errors import InputError, OutputError, unknown
from bagana.core.song.poem import Poem
from bagana.core.tunes.template import Template
from bagana.core.tunes.tune import Reading, Tune
from bagana.formats.safe_text import csv_text
from bagana.formats.stored.result_json import json_chunks, piece_rows
from bagana.formats.stored.style_file import style_files
from bagana.formats.stored.template_file import template_text
from bagana.formats.writing import MUSIC_ENDINGS, Files, check_target, file_names, music_files, save
from bagana.listening.documents import key_files
from bagana.listening.pairs import ListeningTest
from bagana.listening.pooling import PooledAnswers
from bagana.models.style import LeakTest, Style
from bagana.models.training import Training
from bagana.pieces.piece import Piece
from bagana.prediction.results import Predictions
from bagana.requests.keywords import checked
from bagana.requests.options import Alphabet, PathLike, ReadOptions, TunesLike
from bagana.requests.sources import each_of, tunes_of
from bagana.requests.words import poem_of
from bagana.runs.results import Result
from bagana.runtime.progress import OnProgress, quiet
from bagana.study.comparison import Comparison

Music: TypeAlias = Piece | Tune | Result
Writable: TypeAlias = (
    Music
    | Reading
    | Template
    | Style
    | Training
    | Predictions
    | Inspection
    | Comparison
    | ListeningTest
    | PooledAnswers
)
Writer: TypeAlias = Callable[[Any, Path], Files]


def _text(content: Callable[[Any], str]) -> Writer:
    return lambda value, path: iter([(path, content(value).encode())])


def _page(module: str, function: str, *fields: str) -> dict[str, Writer]:
    """Writers for an HTML page of a value, or of these fields. Imported late, as that is slow."""

    def page(value: object) -> str:
        shown = [getattr(value, name) for name in fields] or [value]
        return str(getattr(import_module(f"bagana.{module}"), function)(*shown))

    return dict.fromkeys((".html", ".htm"), _text(page))


def _music(tunes: Callable[[Any], list[Tune]]) -> dict[str, Writer]:
    def pdf(value: object, path: Path) -> Files:
        from bagana.report.tunebook_pdf import pdf_bytes  # Imported late, as that is slow.

        yield path, pdf_bytes(tunes(value))

    def music(value: object, path: Path) -> Files:
        return music_files(tunes(value), path)

    return {**dict.fromkeys(MUSIC_ENDINGS, music), ".pdf": pdf}


def _style_files(style: Style, path: Path) -> Files:
    if style.leak_test is LeakTest.DUE:
        from bagana.compose.old_styles import leak_tested  # Imported late, as that is slow.

        style = leak_tested(style)
    return style_files(style, path)


def _template_files(templates: Collection[Template], path: Path) -> Files:
    for name, template in zip(file_names(path, len(templates)), templates, strict=True):
        yield name, template_text(template).encode()


def _listening_files(test: ListeningTest, path: Path) -> Files:
    yield from _page("report.listening_page", "listening_page")[".html"](test, path)
    yield from key_files(test, path)


def json_of(value: Any) -> Iterator[str]:
    """What a command prints, or writes, as JSON."""
    return json_chunks(value.document() if isinstance(value, Result) else value.to_json())


def _json_file(value: Any, path: Path) -> Files:
    content = BytesIO()
    content.writelines(chunk.encode() for chunk in json_of(value))
    yield path, content.getvalue()


_WRITERS: dict[type, dict[str, Writer]] = {
    Result: {
        **_music(lambda result: [piece.tune for piece in result.pieces]),
        **_page("report.piece_page", "pieces_page", "pieces", "verdict"),
        ".json": _json_file,
        ".csv": _text(lambda result: csv_text(piece_rows(result.pieces))),
    },
    Reading: {
        **_music(lambda reading: reading.tunes),
        **_page("report.piece_page", "tunebook_page", "tunes"),
    },
    Template: {".toml": _text(template_text)},
    Inspection: {".toml": lambda inspection, path: _template_files(inspection.templates, path)},
    Style: {".json": _style_files},
    Training: {
        ".json": lambda training, path: style_files(training.style, path),
        **_page("report.style_page", "training_page"),
    },
    Predictions: {
        ".csv": _text(lambda predictions: csv_text(predictions.rows())),
        ".json": _json_file,
        **_page("report.prediction_page", "predictions_page"),
    },
    Comparison: {
        **_page("study.page", "comparison_page"),
        ".json": _json_file,
        ".csv": _text(lambda study: csv_text(study.rows())),
    },
    ListeningTest: dict.fromkeys((".html", ".htm"), _listening_files),
    PooledAnswers: {".json": _json_file},
}


def _writer(kind: type, path: Path) -> Writer:
    writers = next(writers for known, writers in _WRITERS.items() if issubclass(kind, known))
    if path.suffix.lower() not in writers:
        raise InputError(f"{path}: {unknown('file ending', path.suffix, writers)}")
    if path.suffix.lower() == ".pdf" and not find_spec("typst"):
        raise OutputError(
            "To write a PDF, install the extra: pip install 'bagana[pdf]'. "
            "Or write .html, and print that from a browser."
        )
    return writers[path.suffix.lower()]


def check_outputs(kind: type, paths: Iterable[Path], force: bool, inputs: Collection[Path]) -> None:
    """Refuse, before any work starts, what `write` would refuse after it."""
    for path in paths:
        _writer(kind, path)
        check_target(path, force, inputs)


def _gathered(value: Writable | Iterable[Music]) -> Any:
    """Combine pieces into one `Result`, or into one `Reading` if there are plain tunes too."""
    if not isinstance(value, Piece | Tune | tuple):
        return value
    items = [p for i in each_of(value) for p in (i.pieces if isinstance(i, Result) else [i])]
    if items and all(isinstance(item, Piece) for item in items):
        return Result(items[0].origin.seed, tuple(items))
    return tunes_of(items, {})


def lacking(value: Writable, path: Path) -> list[str]:
    """What the value's tunes have, and the path's format has no place for."""
    from bagana.formats.unwritten import unwritten

    if isinstance(value, Result):
        return unwritten((piece.tune for piece in value.pieces), path.suffix)
    return unwritten(value.tunes, path.suffix) if isinstance(value, Reading) else []


def contents(value: Writable, path: Path) -> Files:
    """The name and bytes of each file that `write` would make for a path, one at a time."""
    return _writer(type(value), path)(value, path)


@checked
def write(
    value: Writable | Iterable[Music], *paths: PathLike | Iterable[PathLike], force: bool = False
) -> list[Path]:
    """Write a result, pieces, tunes, a template or a style to each path, and list the files made.

    The ending picks the format. Either every file is written whole or none is. An existing file
    is replaced only with `force`, and a file that a result was made from never is: both are an
    `OutputError`.

    >>> [path.name for path in bagana.write(bagana.score("4 2 4 5"), "tune.mid", "tune.abc")]
    ['tune.mid', 'tune.abc']
    """
    whole = _gathered(value)
    writers = {path: _writer(type(whole), path) for path in map(Path, each_of(paths))}
    if not writers:
        raise InputError("There is no path to write to. Give one, such as 'tune.mid'.")
    if isinstance(whole, Reading | Inspection) and not whole.tunes:
        raise InputError("There is no tune to write.")
    if isinstance(whole, Result) and any(writer is not _json_file for writer in writers.values()):
        _ = whole.piece  # Raises if there is no piece: only JSON can be written without one.
    files = (file for path, writer in writers.items() for file in writer(whole, path))
    return save(files, force, getattr(whole, "inputs", ()))


@checked
def read(
    *paths: TunesLike,
    alphabet: Alphabet = None,
    progress: OnProgress = quiet,
    **options: Unpack[ReadOptions],
) -> Reading:
    r"""The tunes in some files and folders. What cannot be read is listed in `skipped`.

    `guessed` lists what a file left open, such as its key; `part` and `read_key` settle that.

    >>> _ = Path("air.abc").write_text("X:1\nT:Air\nM:2/4\nL:1/4\nK:D\nFE|D2|")
    >>> [str(pitch) for pitch in bagana.read("air.abc").tunes[0].pitches]
    ['F#4', 'E4', 'D4']
    """
    return tunes_of(paths, options, alphabet, progress)


@checked
def read_words(given: PathLike) -> Poem:
    """Words, or those in a text file, divided into syllables as `generate` would set them.

    >>> print(bagana.read_words("Above the hills"))
    A-*bove the hills
    """
    return poem_of(given)
