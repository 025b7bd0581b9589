"""The comparison's page, of runs that are made to miss."""

from attrs import evolve

from bagana.pieces.piece import Origin
from bagana.runs.results import Solution
from bagana.study.cases import Case, measured
from bagana.study.comparison import Comparison
from bagana.study.page import comparison_page
from tests.report.browsing import repeated_names
from tests.report.test_piece_page import piece


def case(title, seeds, *others):
    """The best of these written notes stands in for the optimum. Each is one seed's piece."""
    plain = piece(title=title)
    found = [
        evolve(plain, notes=notes, origin=Origin("generate", seed))
        for seed, notes in enumerate(((4, 2, 4, 5, 1, 3, 1, 5), *others), 1)
    ]
    best = min(found, key=lambda each: (each.faults, each.value))
    exact = Solution(
        None, (best,), status="optimal", bound=best.value, method="", conflict=(), seconds=0.1
    )
    return Case(plain.spec, exact, (measured("default", tuple(found), seeds, exact),))


def test_a_case_with_no_proof_is_named_and_not_called_a_miss():
    proved = case("Open", 1)
    exact = evolve(proved.exact, status="feasible", bound=0.0)
    unproved = Case(proved.spec, exact, (measured("default", exact.pieces, 1, exact),))
    html = comparison_page(Comparison((unproved,), None, (1,), 1.0, ()))
    assert f"On Open, a miss would not show for {proved.spec.objective}:" in html
    assert "fell short" not in html


def test_the_first_screen_names_misses_and_the_worst_is_beside_the_optimum(open_page):
    unwords = (4, 2, 1, 4, 2, 1, 4, 2)
    cases = case("Easy", 1), case("Tight", 3), case("Hard", 3, unwords, (4, 2, 4, 5, 1, 3, 1, 1))
    page = open_page(comparison_page(Comparison(cases, None, (1, 2, 3), 1.0, ())), width=390)
    tight, hard = page.locator(".misses li").all()
    assert "Tight default settings: 2 of 3 runs gave no piece" in " ".join(
        tight.inner_text().split()
    )
    assert "2 of 3 runs missed, the worst with more faults" in hard.inner_text()
    assert hard.bounding_box()["y"] < 600
    assert page.locator(".cases .tag").all_inner_texts() == ["2 gave no piece"]
    hard.locator("a").click()
    opened = page.locator(".pieces").last
    assert opened.locator("h4").all_inner_texts() == [
        "The optimum",
        "Worst run, default settings (seed 2)",
    ]
    button = opened.get_by_role("button", name="Play Worst run")
    button.click()
    opened.locator(".narrow .sounding").wait_for()
    opened.locator("summary").click()
    page.wait_for_function("() => !document.querySelector('[aria-pressed=true]')")
    assert not repeated_names(page)


def test_every_way_to_a_case_opens_its_fold(open_page):
    """The fold itself is the target, so no browser opens it unaided, old or new."""
    cases = case("Easy", 1), case("Tight", 3), case("Tighter", 4), case("Plain", 1)
    page = open_page(comparison_page(Comparison(cases, None, (1, 2, 3), 1.0, ())), width=390)
    address = page.url

    def shows(number):
        page.wait_for_function(f"() => document.querySelector('details#case-{number}')?.open")
        fold = page.locator(f"#case-{number}")
        assert -1 < fold.bounding_box()["y"] < 400
        fold.locator("summary").click()

    # The second click is on a link to the address that the page already has.
    for links, number in ((".misses a", 3), (".misses a", 3), (".cases a", 4)):
        page.locator(links).last.click()
        shows(number)
    page.goto(f"{address}#case-1")
    shows(1)
    page.reload()
    shows(1)
