"""What `compare` returns, and its three formats."""

import platform
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, ClassVar

from attrs import field, frozen

from bagana.api.cases import DE_CLOSE_ENOUGH, Case
from bagana.api.paper import CLAIM_SHARE, FIGURE_6_EVALUATIONS, Experiment
from bagana.core.music.tune import Notice
from bagana.core.parallel import cores
from bagana.core.problem.objective import PAPER_OBJECTIVES
from bagana.exact.stage import ROUNDING
from bagana.formats.result_json import json_text, notices_json
from bagana.formats.safe_text import csv_text

# Past this many notes a page lists its further cases without their scores, to stay small.
_ENGRAVED_NOTES = 4_000


@frozen
class Comparison:
    """The cases of one study. `paper` is there if the study was the paper's experiment."""

    ENDINGS: ClassVar[tuple[str, ...]] = (".html", ".htm", ".json", ".csv")

    cases: tuple[Case, ...]
    paper: Experiment | None
    seeds: tuple[int, ...]
    time_limit: float
    machine: tuple[tuple[str, str], ...] = field(repr=False)
    notices: tuple[Notice, ...] = ()
    skipped: tuple[Notice, ...] = ()
    interrupted: bool = False
    inputs: tuple[Path, ...] = field(default=(), repr=False)

    @property
    def conclusion(self) -> tuple[str, ...]:
        """The outcome, in a few sentences."""
        return tuple(self._sentences())

    def _sentences(self) -> Iterator[str]:
        proved = [case for case in self.cases if case.exact.status == "optimal"]
        every = [runs for case in proved for runs in case.runs]
        for search in dict.fromkeys(runs.search for runs in every):
            own = [runs for runs in every if runs.search == search]
            hits, total = sum(r.at_optimum or 0 for r in own), sum(len(r.pieces) for r in own)
            yield (
                f"With the {search_label(search)} settings, the search reached the proved optimum "
                f"in {hits:,} of {total:,} runs."
            )
        yield f"The optimum is proved in {len(proved)} of {len(self.cases)} cases."
        if unproved := sum(case.timed_out for case in self.cases):
            yield f"In {unproved} it is not, and gaps are measured to a lower bound."
        if infeasible := sum(case.exact.status == "infeasible" for case in self.cases):
            yield f"In {infeasible} the hard constraints cannot all hold."
        if self.paper:
            claims = self.paper.claims
            held = sum(claim.verdict == "holds" for claim in claims)
            yield f"Of the paper's {len(claims)} claims, {held} hold on both forms."
            yield from (f"“{c.statement}” {c.verdict}." for c in claims if c.verdict != "holds")
        if self.interrupted:
            yield "The study was interrupted; only its complete cases are here."

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "conclusion": " ".join(self.conclusion),
            "seeds": list(self.seeds),
            "time_limit": self.time_limit,
            "rounding": ROUNDING,
            "machine": dict(self.machine),
            "cases": [case.to_json() for case in self.cases],
            "paper": self.paper and self.paper.to_json(),
            "notices": notices_json(self.notices),
            "skipped": notices_json(self.skipped),
            "interrupted": self.interrupted,
        }

    def files(self, path: Path) -> Iterator[tuple[Path, bytes]]:
        """The file that writing to `path` makes."""
        match path.suffix.lower():
            case ".json":
                yield path, json_text(self.to_json()).encode()
            case ".csv":
                yield path, self._table().encode()
            case _:
                yield path, self._page().encode()

    def _table(self) -> str:
        record = {"first_seed": self.seeds[0], "seeds": len(self.seeds), **dict(self.machine)}
        rows = [
            {**case.figures(), **figures}
            for case in self.cases
            for figures in [runs.figures() for runs in case.runs] or [{}]
        ]
        names = list(dict.fromkeys(name for row in rows for name in row))
        body = ([*map(row.get, names), *record.values()] for row in rows)
        return csv_text([[*names, *record], *body])

    def _page(self) -> str:
        from bagana.report import comparison_plots as plots
        from bagana.report.page import render

        figures: dict[str, object] = {}
        if self.paper:
            first = self.cases[0]
            races = [(c.label, c.evaluations, c.xe) for c in self.paper.figure_6]
            figures["race"] = plots.race(races, FIGURE_6_EVALUATIONS, first.exact.bound)
            mean_xe = first.spec.style.mean_xe
            figures["courses"] = [
                plots.course(c.label, c.moves, c.xe, c.di, mean_xe) for c in self.paper.figure_7
            ]
        notes, engraved = 0, 0
        for case in self.cases:
            notes += 2 * case.spec.template.form.written_count
            engraved += notes <= _ENGRAVED_NOTES
        return render(
            "comparison.html",
            study=self,
            figures=figures,
            engraved=engraved,
            search_label=search_label,
            objectives=PAPER_OBJECTIVES,
            rounding=ROUNDING,
            de_close_enough=DE_CLOSE_ENOUGH,
            claim_share=CLAIM_SHARE,
        )


def search_label(search: str) -> str:
    """A search's name as it reads before "settings"."""
    return "paper's" if search == "paper" else search


def this_machine(executor: Executor | None) -> tuple[tuple[str, str], ...]:
    """The versions and the machine that a study was started on."""
    from importlib.metadata import version

    return (
        *((name, version(name)) for name in ("bagana", "ortools", "numba", "numpy")),
        ("python", platform.python_version()),
        ("system", platform.platform()),
        ("cores", str(cores())),
        ("executor", type(executor).__name__ if executor else "one thread a core"),
    )
