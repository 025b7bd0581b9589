"""`bagana train`."""

from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import Any

from bagana.api import train as training
from bagana.api.files import check_outputs
from bagana.cli.common import conclude, say, showing_progress
from bagana.cli.options import Output, Paths, calling
from bagana.core.music.symbols import spelled
from bagana.formats.safe_text import one_line
from bagana.formats.stored.companion_file import check_style_name, companion_path
from bagana.models.chain.chain import RareWord
from bagana.models.portrait import portrait_of
from bagana.models.style import Style
from bagana.models.training import Training
from bagana.report.style_words import account, topics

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
    check_outputs(Training, [*output.paths, *companions], output.force, files)
    with showing_progress() as progress:
        result = training.train(paths, progress=progress, **options)
    conclude(result, _summary(result), output)
    if not output.paths and not output.json:
        say("Nothing was saved. Add -o style.json to keep the style.")


def _summary(result: Training) -> Iterator[str]:
    style = result.style
    yield one_line(f"Style: {style.name}")
    tunes = account(result.tally)
    if 1 < result.distinct < result.tally.learned:
        tunes += f" Counting takes and variants as one, {result.distinct:,} are distinct."
    yield from _wrapped("Tunes", tunes)
    if result.base:
        yield from _wrapped("Started from", result.base)
    if style.modes:
        yield from _wrapped("Key signatures' modes", _counted(style.modes))
    if not result.tunes[0].rhythm_is_ours:
        yield from _wrapped("Metres", _counted(style.metres))
    yield ""
    for topic in topics(style, portrait_of(style, result.tunes)):
        yield from _wrapped(topic.heading, topic.text)
    yield ""
    among = f", in the tunes with a {style.key.mode} key signature" if style.key else ""
    yield f"Which note follows which{among}"
    kind = "Symbols"
    if style.key:
        kind = f"Notes of the scale (1 is {style.key.tonic} in {style.key}; + and - are octaves)"
    yield from _wrapped(kind, spelled(style.alphabet))
    yield f"Average surprise (E): {style.mean_xe:.3f} bits a note"
    yield from _wrapped("Runs never heard (unwords)", _words(style.unwords))
    yield from _wrapped("Runs seldom heard (antipatterns)", _words(style.antipatterns))
    yield f"A new piece may share up to {style.max_copy} notes in a row with one of the tunes."
    if len(style.alphabet) <= _MATRIX_SYMBOLS:
        yield from ("", "The chance of each next note:", *_matrix(style), "")


def _wrapped(heading: str, text: str) -> list[str]:
    return wrap(one_line(f"{heading}: {text}"), 80, subsequent_indent="  ", break_on_hyphens=False)


def _counted(counts: Sequence[tuple[object, int]]) -> str:
    return ", ".join(f"{name} {tunes:,}" for name, tunes in counts)


def _words(words: Sequence[RareWord]) -> str:
    shown = [spelled(word.notes) for word in words[:_WORDS_SHOWN]]
    more = f", and {len(words) - _WORDS_SHOWN} more" if len(words) > _WORDS_SHOWN else ""
    return (", ".join(shown) or "none") + more


def _matrix(style: Style) -> Iterator[str]:
    names = [one_line(symbol) for symbol in style.alphabet]
    width = max(5, *map(len, names))
    chances = ([f"{chance:.3f}" for chance in row] for row in style.transitions)
    for name, cells in zip(["after", *names], [names, *chances], strict=True):
        yield "  ".join(cell.rjust(width) for cell in (name, *cells))
