"""The page of one or many pieces, as a file or inside a notebook."""

from collections.abc import Sequence

from markupsafe import Markup

from bagana.core import limits
from bagana.core.music.form_text import told_form
from bagana.core.problem.piece import Piece
from bagana.formats.safe_text import one_line
from bagana.formats.writers.engraving import printed_heads
from bagana.report.diagrams import form_rows, surprise_columns
from bagana.report.page import render

_IN_A_NOTEBOOK = 10


def _settings(piece: Piece) -> dict[str, str]:
    spec = piece.spec
    return {
        "command": piece.command,
        "template": spec.template.title,
        **({"key": str(piece.tune.key)} if spec.key else {}),
        **piece.record,
    }


def _page(pieces: Sequence[Piece], in_notebook: bool, verdict: str = "") -> str:
    limits.PAGE_NOTES.check(sum(len(piece.notes) for piece in pieces))
    # Ties, rests and sections that are written out add to the notes.
    limits.PAGE_NOTES.check(sum(printed_heads(piece.tune) for piece in pieces))
    return render(
        "pieces.html",
        pieces=pieces,
        verdict=verdict,
        in_notebook=in_notebook,
        settings_of=_settings,
        form_rows=form_rows,
        told_form=told_form,
        surprise_columns=surprise_columns,
    )


def pieces_page(pieces: Sequence[Piece], verdict: str = "") -> str:
    """A page that needs no other file: each piece's score, player, form, surprises and metrics."""
    return _page(pieces, False, verdict)


def piece_fragment(piece: Piece) -> str:
    """The page in a frame, which keeps its styles and ids apart from a notebook's."""
    frame = Markup(
        '<iframe title="{}" style="width:100%;height:32rem;border:0" srcdoc="{}"></iframe>'
    )
    return str(frame.format(one_line(piece.title), _page([piece], in_notebook=True)))


def pieces_fragment(pieces: Sequence[Piece], verdict: str) -> str:
    """The first few pieces, for a notebook."""
    more = len(pieces) - _IN_A_NOTEBOOK
    remarks = [verdict, f"And {more} more in .pieces." * (more > 0)]
    frames = "".join(map(piece_fragment, pieces[:_IN_A_NOTEBOOK]))
    return frames + "".join(str(Markup("<p>{}</p>").format(text)) for text in remarks if text)
