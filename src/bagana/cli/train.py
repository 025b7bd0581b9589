"""`bagana train`."""

from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import Any

from bagana.api import train as training
from bagana.api.files import check_outputs
from bagana.cli.common import save, say, show, showing_progress, tell
from bagana.cli.options import Output, Paths, calling
from bagana.core.music.symbols import spelled
from bagana.core.style import RareWord, Style
from bagana.formats.companion_file import check_style_name, companion_path
from bagana.formats.safe_text import one_line

_MATRIX_SYMBOLS = 10
_WORDS_SHOWN = 8


@calling(training.train)
def train(paths: Paths, options: dict[str, Any], output: Output) -> None:
    """Learn a style from your own tunes.

    Outputs: .json (the style, with its companion file of melodies) and .html (a report)
    """
    for path in output.paths:
        check_style_name(path)
    companions = [companion_path(path) for path in output.paths if path.suffix.lower() == ".json"]
    files = [path for path in paths if not path.is_dir()]
    check_outputs(training.Training, [*output.paths, *companions], output.force, files)
    with showing_progress() as progress:
        result = training.train(paths, progress=progress, **options)
    tell(result.guessed, "Guessed")
    tell(result.skipped, "Skipped")
    show(result, _summary(result), output)
    tell(result.notices)
    save(result, output)
    if not output.paths and not output.json:
        say("Nothing was saved. Add -o style.json to keep the style.")


def _summary(result: training.Training) -> Iterator[str]:
    style = result.style
    yield f"Style: {style.name}"
    yield (
        f"Tunes: {len(result.held_out)} learned, {result.duplicates} duplicates, "
        f"{len(result.skipped) - result.duplicates} other tunes or files skipped"
    )
    if len(result.modes) > 1:
        yield "Modes: " + ", ".join(f"{mode} {count}" for mode, count in result.modes)
    kind = f"Degrees (1 is {style.key.tonic} in {style.key})" if style.key else "Symbols"
    yield from wrap(
        one_line(f"{kind}: {spelled(style.alphabet)}"),
        width=80,
        subsequent_indent="  ",
        break_on_hyphens=False,
    )
    yield f"E: {style.mean_xe:.3f} bits a note"
    if chosen := result.trials.chosen:
        yield f"Rich model: {chosen}"
        plain = result.trials.first_order_bits
        yield f"Held out: {chosen.bits:.3f} bits a note, against {plain:.3f} for first order"
    yield _words("Unwords", style.unwords)
    yield _words("Antipatterns", style.antipatterns)
    yield f"A new piece may copy up to {style.max_copy} notes in a row."
    if len(style.alphabet) <= _MATRIX_SYMBOLS:
        yield from ("", *_matrix(style), "")


def _words(kind: str, words: Sequence[RareWord]) -> str:
    shown = [spelled(word.notes) for word in words[:_WORDS_SHOWN]]
    more = f", and {len(words) - _WORDS_SHOWN} more" * (len(words) > _WORDS_SHOWN)
    return one_line(f"{kind}: {', '.join(shown) or 'none'}{more}")


def _matrix(style: Style) -> Iterator[str]:
    names = [one_line(symbol) for symbol in style.alphabet]
    width = max(5, *map(len, names))
    chances = ([f"{chance:.3f}" for chance in row] for row in style.transitions)
    for name, cells in zip(["after", *names], [names, *chances], strict=True):
        yield "  ".join(cell.rjust(width) for cell in (name, *cells))
