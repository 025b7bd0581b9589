"""A comparison's page."""

from bagana.core.problem.objective import PAPER_OBJECTIVES
from bagana.exact.stage import ROUNDING
from bagana.report import comparison_plots as plots
from bagana.report.page import render
from bagana.study.cases import DE_CLOSE_ENOUGH
from bagana.study.comparison import Comparison, search_label
from bagana.study.paper import CLAIM_SHARE, FIGURE_6_EVALUATIONS

# Past this many notes a page lists its further cases without their scores, to stay small.
_ENGRAVED_NOTES = 4_000


def comparison_page(study: Comparison) -> str:
    """The report: each case solved both ways, and the paper's figures if it is that study."""

    figures: dict[str, object] = {}
    if study.paper:
        first = study.cases[0]
        races = [(c.label, c.evaluations, c.xe) for c in study.paper.figure_6]
        figures["race"] = plots.race(races, FIGURE_6_EVALUATIONS, first.exact.bound)
        mean_xe = first.spec.style.mean_xe
        figures["courses"] = [
            plots.course(c.label, c.moves, c.xe, c.di, mean_xe) for c in study.paper.figure_7
        ]
    notes, engraved = 0, 0
    for case in study.cases:
        notes += 2 * case.spec.template.form.written_count
        engraved += notes <= _ENGRAVED_NOTES
    return render(
        "comparison.html",
        study=study,
        figures=figures,
        engraved=engraved,
        search_label=search_label,
        objectives=PAPER_OBJECTIVES,
        rounding=ROUNDING,
        de_close_enough=DE_CLOSE_ENOUGH,
        claim_share=CLAIM_SHARE,
    )
