import csv
import json
import math
import multiprocessing
import os
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from attrs import evolve

import bagana
from bagana.study.cases import measured
from bagana.study.paper import Claim, Evidence, oscillation
from tests.report.browsing import LISTEN
from verification.correctness.proofs import REFERENCE

SMALL = {"pattern": "||: A B :|| A", "lengths": "A=4,B=3", "seeds": 2, "seed": 5}
SPAWN = multiprocessing.get_context("spawn")


@pytest.fixture(scope="module")
def paper():
    return bagana.compare(seeds=1, seed=1, time_limit=2)


def page_of(study, tmp_path):
    (path,) = bagana.write(study, tmp_path / "report.html", force=True)
    return path.read_text("utf-8")


def test_with_no_options_it_is_the_papers_experiment(paper):
    assert len(paper.cases) == 18
    assert {runs.search for case in paper.cases for runs in case.runs} == {"default", "paper"}
    assert [claim.verdict for claim in paper.paper.claims[:2]] == ["holds", "holds"]
    vns, random = paper.paper.figure_6
    assert vns.xe[-1] < random.xe[-1]
    assert [len(row.ours) for row in paper.paper.table_3] == [9] * 6
    assert json.loads(json.dumps(paper.to_json(), allow_nan=False))["seeds"] == [1]


def test_the_report_shows_and_plays(paper, open_page, tmp_path):
    html = page_of(paper, tmp_path)
    assert len(html.encode()) < 10_000_000
    page = open_page(html)
    assert page.locator("h1 + p").text_content() == paper.conclusion[0]
    page.locator(".cases a").nth(3).click()
    for width in (1100, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert [plot.bounding_box()["width"] > 250 for plot in page.locator(".plot").all()] == [
            True
        ] * 10
        assert page.locator(":is(.wide, .narrow):visible").count() == 4
    page.evaluate(LISTEN)
    page.locator(".player button:visible").last.click()
    page.wait_for_function("() => window.ear && loudest()")


def test_figure_6_says_how_many_seeds_it_draws(paper, tmp_path):
    assert "one line for each seed." in page_of(paper, tmp_path)
    runs = tuple(evolve(run, seed=seed) for run in paper.paper.figure_6 for seed in range(1, 6))
    more = evolve(paper, seeds=tuple(range(1, 21)), paper=evolve(paper.paper, figure_6=runs))
    assert "one line for each of the first 5 of the 20 seeds." in page_of(more, tmp_path)


def test_a_case_that_timed_out_stays_in_the_table(tmp_path):
    study = bagana.compare(objectives=["XE"], forbid=["2 2"], seeds=1, time_limit=1e-9)
    assert (study.cases[0].timed_out, study.cases[0].runs[0].gaps) == (True, (None,))
    assert ">timed out<" in page_of(study, tmp_path)


def test_an_infeasible_case_is_named(tmp_path):
    study = bagana.compare(max_leap=2, seeds=1)
    assert (study.cases[0].exact.status, study.cases[0].runs) == ("infeasible", ())
    assert "no leap over 2 semitones" in page_of(study, tmp_path)


def test_titles_stay_text_in_the_page_and_the_table(tmp_path):
    template = bagana.Template("=<script>1", bagana.Form.parse("A", "A=4"))
    study = bagana.compare(templates=[template], objectives=["XE", "DI"], seeds=2)
    assert "<script>1" not in page_of(study, tmp_path)
    (path,) = bagana.write(study, tmp_path / "table.csv")
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert [(row["template"], row["objective"]) for row in rows] == [
        ("'=<script>1", "XE"),
        ("'=<script>1", "DI"),
    ]


def test_gaps_are_never_negative_and_a_beaten_proof_is_an_error():
    exact = bagana.solve(objective="XEu", hint=False)
    known = REFERENCE["tew-semagn-hagere"]["results"]
    dull = evolve(exact.piece, notes=tuple(map(int, known["DI"]["notes"].split())))
    faulty = evolve(exact.piece, notes=(4, 2, 1, *exact.piece.notes[3:]))
    runs = measured("any", (exact.piece, dull, faulty), 3, exact)
    assert runs.gaps == (0, pytest.approx(known["DI"]["XE"] - known["XEu"]["XE"]), math.inf)
    assert runs.at_optimum == 1
    with pytest.raises(bagana.ConsistencyError):
        measured("any", (exact.piece,), 1, evolve(exact, pieces=(dull,), bound=dull.value))


def test_oscillation_counts_there_and_back():
    assert oscillation(bagana.score("4 2 4 4 4 2", pattern="A", lengths="A=6").piece) == 1 / 4


@pytest.mark.parametrize(
    ("supporting", "verdict"),
    [((8, 10), "holds"), ((7, 10), "holds only in part"), ((2, 0), "fails")],
)
def test_a_verdict_needs_both_forms(supporting, verdict):
    evidence = tuple(Evidence("form", count, 10, 0, 0, 0) for count in supporting)
    assert Claim("", "", "", evidence).verdict == verdict


def test_any_executor_gives_the_same_study():
    with ProcessPoolExecutor(1, SPAWN) as processes, ThreadPoolExecutor(3) as threads:
        one, other = (
            bagana.compare(objectives=["XEu", "DI"], executor=executor, **SMALL).cases
            for executor in (processes, threads)
        )
    assert [(c.exact.piece, c.runs) for c in one] == [(c.exact.piece, c.runs) for c in other]


def test_a_killed_worker_is_one_clear_error():
    with (
        ProcessPoolExecutor(1, SPAWN, initializer=os._exit, initargs=(9,)) as dying,
        pytest.raises(bagana.BaganaError, match="worker failed or was killed"),
    ):
        bagana.compare(executor=dying, **SMALL)


def test_ctrl_c_keeps_the_complete_cases():
    def interrupt(step):
        if step.task == "Comparing" and step.fraction >= 0.5:
            raise KeyboardInterrupt

    class OnlyFirstCase(ThreadPoolExecutor):
        def submit(self, job, *arguments):
            is_first = str(job.spec.objective) == "XE"
            return super().submit(job, *arguments) if is_first else Future()

    with OnlyFirstCase(1) as executor:
        study = bagana.compare(
            objectives=["XE", "DI"], executor=executor, progress=interrupt, **SMALL
        )
    assert study.interrupted
    assert [str(case.spec.objective) for case in study.cases] == ["XE"]
