"""`bagana generate`, `sample`, `solve` and `score`, and how they print their pieces."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any

import typer

from bagana.api import compose as composing
from bagana.api.files import check_outputs
from bagana.cli.common import save, say, show, showing_progress, tell
from bagana.cli.options import Output, calling
from bagana.core import limits
from bagana.core.errors import BaganaError
from bagana.core.form.form_text import describe_form
from bagana.core.form.parted_form import PartedForm
from bagana.core.music.symbols import spelled
from bagana.core.song.singing import phrase_notes
from bagana.formats.safe_text import one_line
from bagana.formats.writing import check_room, file_names
from bagana.pieces.metrics import contour_misses
from bagana.pieces.piece import Piece
from bagana.report.tune_words import key_words
from bagana.requests.briefing import inputs_of
from bagana.requests.keywords import keywords
from bagana.requests.options import GenerateOptions
from bagana.requests.typed_notes import is_typed
from bagana.runs.batch import check_count
from bagana.runs.results import Result

_ROW = 16
_IN_FULL = 8


@calling(composing.generate)
def generate(options: dict[str, Any], output: Output) -> None:
    """Compose new pieces. Ctrl-C keeps the best so far.

    Outputs: .html .mid .musicxml .abc .svg .pdf .wav .json .csv
    """
    _compose(composing.generate, limits.GENERATED_PIECES, options, output)


@calling(composing.sample, hidden=["objective"])
def sample(options: dict[str, Any], output: Output) -> None:
    """Draw pieces from the style's own distribution, in the form."""
    composing.refuse_objective({"objective": options.get("objective")})
    _compose(composing.sample, limits.SAMPLED_PIECES, options, output)


@calling(composing.solve)
def solve(options: dict[str, Any], output: Output) -> None:
    """Give the proved optimum, or the best piece and a bound. Ctrl-C keeps the best so far.

    Outputs: .html .mid .musicxml .abc .svg .pdf .wav .json .csv
    """
    _compose(composing.solve, limits.GENERATED_PIECES, options, output)


@calling(composing.score)
def score(
    given: Annotated[
        list[str],
        typer.Argument(
            metavar="NOTES_OR_FILE...", help="Notes such as '4 2 3 1', files or folders."
        ),
    ],
    options: dict[str, Any],
    output: Output,
) -> None:
    """Give every metric of a piece, and where its surprises and unwords are."""
    check_outputs(Result, output.paths, output.force, inputs_of(options, given))
    if is_typed(tuple(given)):
        given = [" ".join(given)]
    with showing_progress() as progress:
        result = composing.score(*given, progress=progress, **options)
    _present(result, output)


def _compose(
    function: Callable[..., Result], limit: limits.Limit, options: dict[str, Any], output: Output
) -> None:
    """Whatever would stop the outputs being written is refused before the work starts."""
    briefing = composing.briefs(
        **{n: options.pop(n) for n in keywords(GenerateOptions) if n in options}
    )
    check_count(options.get("count", 1), briefing, limit)
    count = 1 if "piece" in options else options.get("count", 1)
    for path in output.paths:
        names = file_names(path, count * len(briefing.specs))
        check_outputs(Result, names, output.force, briefing.inputs)
        check_room(path, [spec.template for spec in briefing.specs], count)
    with showing_progress() as progress:
        result = function(briefing, progress=progress, **options)
    _present(result, output)


def _present(result: Result, output: Output) -> None:
    show(result, _pieces_lines(result.pieces), output)
    if not result.pieces:
        raise BaganaError(result.verdict)
    if result.verdict:
        (say if output.json else print)(result.verdict)
    tell(result.notices)
    tell(result.skipped, "Skipped")
    if result.interrupted:
        say("Interrupted: this is the best so far.")
    save(result, output)


def _pieces_lines(pieces: Sequence[Piece]) -> Iterator[str]:
    """A few pieces in full; many, one line each."""
    if len(pieces) > _IN_FULL:
        for piece in pieces:
            notes = spelled((piece.pitches if piece.spec.key else piece.notes)[:32])
            more = " ..." if len(piece.notes) > 32 else ""
            yield one_line(f"{piece.title}: {_figures(piece, 3)}; {notes}{more}")
    else:
        for piece in pieces:
            yield from piece_lines(piece)
            yield ""
    if pieces and (poem := pieces[0].spec.poem):
        yield "The words as they were divided, with * before each stress:"
        yield from (f"  {one_line(line)}".rstrip() for line in ("", *str(poem).splitlines(), ""))
    if pieces and pieces[0].is_generated:
        which = "it" if len(pieces) == 1 else "the first"
        yield one_line(f"To make {which} again: {pieces[0].command}")


def piece_lines(piece: Piece) -> Iterator[str]:
    """A piece by segment, in symbols and note names, with its metrics."""
    template = piece.spec.template
    yield one_line(piece.title)
    if key := key_words(piece.tune, signs=False):
        yield f"{key}, {template.rhythm[0].metre.name}"
    yield from map(one_line, describe_form(template.form, template.rhythm, piece.notes))
    rows = [piece.notes, piece.pitches]
    if piece.spec.poem:
        rows.append(template.words[0])
    elif not piece.is_generated:
        rows.append(tuple("" if bits is None else f"{bits:.1f}" for bits in piece.surprises))
    width = max(len(str(cell)) for row in rows for cell in row)
    # A long syllable widens only its own note.
    widths = [max(len(str(cell)) for cell in cells) for cells in zip(*rows, strict=True)]
    widths = widths if piece.spec.poem else [width] * len(widths)
    stretches = list(_stretches(piece))
    margin = max(len(label) for label, _ in stretches)
    yield ""
    for label, notes in stretches:
        for start in range(notes.start, notes.stop, _ROW):
            for row, unit in zip(rows, ("", "", "" if piece.spec.poem else "  bits"), strict=False):
                shown = range(start, min(start + _ROW, notes.stop))
                cells = (one_line(row[note]).ljust(widths[note]) for note in shown)
                yield f"  {label:{margin}}  {' '.join(cells)}{unit}".rstrip()
                label = ""
    yield ""
    yield one_line(_figures(piece))
    yield from map(one_line, _findings(piece))


def _stretches(piece: Piece) -> Iterator[tuple[str, range]]:
    """Labelled runs of notes: a song's lines, a typed form's segments, or a few bars at a time."""
    form = piece.spec.template.form
    if piece.spec.poem:
        lines = enumerate(phrase_notes(piece.spec.template), 1)
        yield from ((f"Line {number}", notes) for number, notes in lines)
        return
    if not isinstance(form, PartedForm):
        yield from ((str(use), notes) for use, notes in form.spans)
        return
    for part in form.parts:
        letter, notes = part.letter, part.notes
        while notes:
            fitting = notes[:_ROW]
            if notes.start < part.downbeat:
                fitting = range(notes.start, part.downbeat)
            elif len(notes) > _ROW:
                fitting = range(notes.start, form.bar(form.bars[notes[_ROW]]).start) or fitting
            first, last = form.bars[fitting[0]], form.bars[fitting[-1]]
            yield f"{letter} {first}–{last}" if last > first else f"{letter} {first}", fitting
            letter, notes = " " * len(letter), notes[len(fitting) :]


def _figures(piece: Piece, most: int | None = None) -> str:
    def shown(name: str, value: float) -> str:
        if name in ("similarity", "cover"):
            return f"{value:.0%}"
        return "infinite" if math.isinf(value) else f"{value:.5g}"

    figures = (piece.plain_metrics if most else piece.metrics).by_name()
    if not piece.spec.style.antipatterns:
        del figures["antipatterns"]
    named = [f"{name} {shown(name, v)}" for name, v in figures.items() if v is not None]
    return ", ".join(named[:most])


def _findings(piece: Piece) -> Iterator[str]:
    template = piece.spec.template
    form = template.form
    if verdict := piece.critic_words:
        yield verdict
    for window in piece.unword_windows[:20]:
        yield f"Unword {spelled([piece.notes[i] for i in window])} at {form.place(window[0])}"
    if piece.spec.objective.contour:
        for window in (contour_misses(piece.spec, piece.notes) or ())[:20]:
            yield f"Contour miss at {form.place(window[-1])}"
    if not piece.is_generated and len(piece.notes) > 1:
        bits, note = max((b, -i) for i, b in enumerate(piece.surprises) if b is not None)
        yield f"Most surprising: {form.place(-note)}, {bits:.2f} bits"
        yield f"Surprises are from {piece.surprise_model}."
    if piece.spec.style.counts is not None and (copied := piece.copied):
        kept = f"; {copied.kept} of them were kept" if copied.kept else ""
        yield (
            f"Longest copied run: {copied.length} notes from played note {copied.start + 1}, "
            f"as in {copied.source} from its note {copied.source_start + 1}{kept}"
        )
    if template.stand_in:
        yield template.stand_in
