"""`bagana predict`."""

from collections import Counter
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from bagana.api import predict as prediction
from bagana.api.files import check_outputs
from bagana.cli.common import conclude, say, showing_progress
from bagana.cli.options import Output, Paths, calling
from bagana.formats.safe_text import one_line
from bagana.prediction.results import PredictedTune, Predictions
from bagana.report.style_words import listener_text

_TUNES_SHOWN = 20


@calling(prediction.predict)
def predict(paths: Paths, options: dict[str, Any], output: Output) -> None:
    """Show how surprising each note is, to a listener who knows a style.

    Outputs: .csv (a row for each note), .json, and .html (each score over its surprise curve)
    """
    files = [path for path in paths if not path.is_dir()]
    check_outputs(Predictions, output.paths, output.force, files)
    with showing_progress() as progress:
        result = prediction.predict(paths, progress=progress, **options)
    conclude(result, _lines(result), output)
    if not output.paths and not output.json and result.by_tune[1:]:
        say("For every note's figures, add -o notes.csv or -o notes.html.")


def _lines(result: Predictions) -> Iterator[str]:
    yield from (one_line(listener_text(result)), "")
    if len(result.tunes) == 1:
        yield from (*_notes(result), "")
    yield "Bits a note, first notes left out:"
    yield from _by_style(result) if result.styles[1:] else _by_attribute(result)


def _figure(bits: object, width: int) -> str:
    return (f"{bits:.3f}" if isinstance(bits, float) else "-").rjust(width)


def _title(each: PredictedTune) -> str:
    return f"{each.number:>5}  {one_line(each.tune.title)[:32]:<32}"


def _notes(result: Predictions) -> Iterator[str]:
    table = result.table()
    figures = ("probability", "information", "entropy", "rhythm_information")
    keys = result.tunes[0].keys
    heard = ["Key heard", *keys.described()] if keys and keys.is_in_doubt else repeat("")
    lines = [
        f"{'Bar':>5}  {'Note':<8}" + "".join(f"{n.split('_')[0].title():>13}" for n in figures)
    ]
    for bar, name, *values in zip(*(table[n] for n in ("bar", "name", *figures)), strict=True):
        lines.append(f"{bar:>5}  {one_line(name):<8}" + "".join(_figure(v, 13) for v in values))
    return (f"{line}  {key}".rstrip() for line, key in zip(lines, heard, strict=False))


def _more(result: Predictions) -> Iterator[str]:
    if (more := len(result.by_tune) - _TUNES_SHOWN) > 0:
        yield f"{'':>5}  and {more:,} more"


def _by_attribute(result: Predictions) -> Iterator[str]:
    yield f"{'':>5}  {'Tune':<32}{'Pitch':>9}{'Rhythm':>9}"
    for each in result.tunes[:_TUNES_SHOWN]:
        variant = "  a variant was learned" if each.is_familiar else ""
        mark = "  learned" if each.in_training else variant
        yield _title(each) + _figure(each.bits, 9) + _figure(each.rhythm_bits, 9) + mark
    yield from _more(result)
    if result.tunes[1:]:
        figures = (*result.bits.values(), *result.rhythm_bits.values())
        yield f"{'':>5}  {'All':<32}" + "".join(_figure(bits, 9) for bits in figures)


def _by_style(result: Predictions) -> Iterator[str]:
    names = [one_line(name)[:20] for name in result.bits]
    width = max(8, *(len(name) + 2 for name in names))
    yield f"{'':>5}  {'Tune':<32}" + "".join(name.rjust(width) for name in names) + "  Best fit"
    for row in result.by_tune[:_TUNES_SHOWN]:
        best = result.best[row[0].number]
        fit = one_line(best.style) + (" (learned)" if best.is_familiar else "")
        yield _title(best) + "".join(_figure(each.bits, width) for each in row) + f"  {fit}"
    yield from _more(result)
    if result.by_tune[1:]:
        wins = Counter(each.style for each in result.best.values())
        yield f"{'':>5}  {'All':<32}" + "".join(_figure(b, width) for b in result.bits.values())
        yield f"{'':>5}  {'Best fit for':<32}" + "".join(
            f"{wins[n]:>{width},}" for n in result.bits
        )
