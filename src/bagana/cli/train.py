"""`bagana train`."""

from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import Annotated

import typer

from bagana.api import train as training
from bagana.cli.common import print_json, save, say, showing_progress, tell
from bagana.cli.options import Force, Json, OnlyMetre, OnlyTune, Outputs, Paths
from bagana.core.errors import InputError
from bagana.core.music.symbols import spelled, split_symbols
from bagana.core.style import RareWord, Style
from bagana.formats.safe_text import one_line
from bagana.models.rare_words import USUAL_TEST

_MATRIX_SYMBOLS = 10
_WORDS_SHOWN = 8


def train(
    paths: Paths,
    mode: Annotated[
        str | None, typer.Option(help="Such as dorian, or all. Default: the commonest.")
    ] = None,
    metre: OnlyMetre = None,
    tune: OnlyTune = None,
    alphabet: Annotated[
        str | None, typer.Option(help="Typed symbols from low to high, if not fingers 1 to 5.")
    ] = None,
    unword_lengths: Annotated[
        str, typer.Option(help="The lengths of unwords and antipatterns to look for.")
    ] = ",".join(map(str, USUAL_TEST.lengths)),
    alpha: Annotated[float, typer.Option(help="Their level of significance.")] = USUAL_TEST.alpha,
    name: Annotated[str | None, typer.Option(help="What pieces call the style.")] = None,
    output: Outputs = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Learn a style from your own tunes.

    Outputs: .json (the style, with its companion file of melodies) and .html (a report)
    """
    training.check_training_outputs(output or (), force, paths)
    with showing_progress() as progress:
        result = training.train(
            paths,
            mode=mode,
            metre=metre,
            tune=tune,
            alphabet=alphabet,
            unword_lengths=_lengths(unword_lengths),
            alpha=alpha,
            name=name,
            progress=progress,
        )
    tell(result.guessed, "Guessed")
    tell(result.skipped, "Skipped")
    if json:
        print_json(result.to_json())
    else:
        print(*_summary(result), sep="\n", flush=True)
    tell(result.notices)
    save(result, output, force)
    if not output and not json:
        say("Nothing was saved. Add -o style.json to keep the style.")


def _lengths(text: str) -> list[int]:
    lengths = split_symbols(text)
    if not all(length.isdecimal() and len(length) < 10 for length in lengths):
        raise InputError(f"--unword-lengths is {text!r}. List numbers of notes, such as 2,3,4.")
    return list(map(int, lengths))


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
