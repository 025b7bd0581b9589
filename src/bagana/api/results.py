"""What `generate`, `sample` and `score` return."""

import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

from attrs import field, frozen

from bagana.api.music_files import MUSIC_ENDINGS, music_files
from bagana.core.arrays import Ints
from bagana.core.errors import ConsistencyError, InputError
from bagana.core.music.symbols import Word, spelled
from bagana.core.music.template import Pin
from bagana.core.music.tune import Notice
from bagana.core.problem.checks import constraint_breaks, form_breaks
from bagana.core.problem.piece import Origin, Piece
from bagana.core.problem.specification import Specification
from bagana.core.problem.terms import Problem
from bagana.formats.result_json import finite, json_text, notices_json, piece_json


class ShownPiece(Piece):
    """A piece that shows itself in a notebook, which the core cannot do for it."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        from bagana.report.piece_page import piece_fragment

        return piece_fragment(self)


@frozen
class Result:
    """The pieces of one run.

    `notices` are what the user should know, such as unwords that remain or a guessed key.
    `skipped` are the tunes that gave no piece. `interrupted` means that Ctrl-C cut the run short.
    """

    ENDINGS: ClassVar[tuple[str, ...]] = (*MUSIC_ENDINGS, ".html", ".htm", ".json", ".csv")

    seed: int | None
    pieces: tuple[Piece, ...]
    notices: tuple[Notice, ...] = ()
    skipped: tuple[Notice, ...] = ()
    interrupted: bool = False
    inputs: tuple[Path, ...] = field(default=(), repr=False)

    @property
    def piece(self) -> Piece:
        """The first piece."""
        if not self.pieces:
            raise InputError("This result has no piece.")
        return self.pieces[0]

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "seed": self.seed,
            "pieces": [piece_json(piece) for piece in self.pieces],
            "notices": notices_json(self.notices),
            "skipped": notices_json(self.skipped),
            "interrupted": self.interrupted,
        }

    def files(self, path: Path) -> Iterator[tuple[Path, bytes]]:
        """The files that writing to `path` makes."""
        match path.suffix.lower():
            case ".json":
                yield path, json_text(self.to_json()).encode()
            case ".csv":
                from bagana.formats.safe_text import csv_text

                yield path, csv_text(self._rows()).encode()
            case ".html" | ".htm":
                from bagana.report.piece_page import pieces_page

                yield path, pieces_page(self.pieces).encode()
            case _:
                yield from music_files([piece.tune for piece in self.pieces], path)

    def _rows(self) -> Iterator[list[Any]]:
        names = self.piece.metrics.by_name()
        yield ["title", "notes", *names, "longest copy", "copied from", "settings"]
        for piece in self.pieces:
            figures = map(finite, piece.metrics.by_name().values())
            copied = [piece.copied.length, piece.copied.source] if piece.copied else [None, None]
            notes = spelled(piece.pitches if piece.spec.key else piece.notes)
            yield [piece.title, notes, *figures, *copied, str(piece.origin)]

    def _repr_html_(self) -> str:
        from bagana.report.piece_page import piece_fragment

        more = f"<p>And {len(self.pieces) - 10} more in <code>.pieces</code>.</p>"
        return "".join(map(piece_fragment, self.pieces[:10])) + more * (len(self.pieces) > 10)


def chosen_seed(seed: int | None) -> int:
    """The user's seed, or a fresh one that is short enough to type."""
    if seed is not None and seed < 0:
        raise InputError(f"The seed is {seed}. Give 0 or more.")
    return secrets.randbelow(10**6) if seed is None else seed


def _pins_text(pins: Sequence[Pin]) -> str:
    """A few pins as they are typed. Of many, only the places: the piece shows their notes."""
    if len(pins) <= 8:
        return ",".join(f"{pin.note + 1}={pin.symbol}" for pin in pins)
    places = {pin.note + 1 for pin in pins}
    starts, ends = (sorted(n for n in places if n + step not in places) for step in (-1, 1))
    return "at " + ",".join(
        f"{a}-{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)
    )


def origin_of(command: str, seed: int | None, spec: Specification, **settings: object) -> Origin:
    """The record of a run that each output carries. Settings that are None are left out."""
    wanted, form = spec.constraints, spec.template.form
    recorded = {
        "style": spec.style.name,
        "objective": None if command in ("sample", "score") else spec.objective,
        # A tune that lent its form is not named on the new one.
        "template": None if spec.key else spec.template.title,
        "lengths": None if form.is_found else ",".join(f"{n}={k}" for n, k in form.lengths),
        "tuning": None if spec.key else spec.tuning.name,
        "pins": _pins_text(spec.template.pins) or None,
        "lowest": wanted.lowest,
        "highest": wanted.highest,
        "max-leap": wanted.max_leap,
        "allow": wanted.allowed and spelled(wanted.allowed),
        "forbid": ", ".join(map(spelled, wanted.forbidden)) or None,
        "max-copy": wanted.max_copy,
        "rules": ", ".join(rule.name for rule in wanted.rules) or None,
        "metrics": ", ".join(f"{m.weight} x {m.name}" for m in spec.metrics) or None,
        **{name.replace("_", "-"): value for name, value in settings.items()},
    }
    return Origin(command, seed, tuple((k, str(v)) for k, v in recorded.items() if v is not None))


def written_notes(spec: Specification, problem: Problem, values: Ints) -> Word:
    """The symbols of the written notes, given the free notes' values."""
    places = problem.symbols(values)[problem.written].tolist()
    return tuple(map(spec.style.alphabet.__getitem__, places))


def new_piece(
    spec: Specification,
    problem: Problem,
    values: Ints,
    origin: Origin,
    seconds: float,
    number: int | None = None,
) -> Piece:
    """A solver's answer as a piece, once the plain checker has passed it."""
    notes, form = written_notes(spec, problem, values), spec.template.form
    for why in (*form_breaks(form, notes, spec.style.alphabet), *constraint_breaks(spec, notes)):
        raise ConsistencyError(
            f"A solver's piece breaks its specification: {why}. Please report this."
        )
    return ShownPiece(spec, notes, origin, number, seconds)


def remaining_faults(piece: Piece) -> Iterator[Notice]:
    """Tell of each kind of fault that the objective avoids and the piece still has."""
    kinds = ("transitions of probability zero", "unwords", "contour misses", "antipatterns")
    for kind, count in zip(kinds, piece.faults, strict=True):
        if count:
            why = f"{kind} remain: {count}. The form and constraints may leave no way round them."
            yield Notice(piece.title, why)
