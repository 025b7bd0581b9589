import pytest
from attrs import evolve

from bagana.core.errors import LimitError
from bagana.core.form.form import Form
from bagana.core.problem.custom import Metric
from bagana.core.tunes.template import Template
from bagana.formats.stored.builtin import builtin_style
from bagana.pieces.piece import Origin, Piece
from bagana.pieces.specification import Specification
from bagana.report.page import render
from bagana.report.piece_page import piece_fragment, pieces_page
from bagana.report.plots import plot
from tests.random_tunes import HOSTILE, HOSTILE_SHOWN
from tests.report.browsing import repeated_names


def piece(command="generate", title="Song", **others):
    """Its last three notes, 4 2 1, are an unword of the paper's Table 1."""
    template = Template(title, Form.parse("||: A :|| B", "A=4,B=4"), tempo=60, stand_in="Made up.")
    spec = Specification(builtin_style("bagana"), template, **others)
    return Piece(spec, (4, 5, 1, 3, 5, 4, 2, 1), Origin(command, 77, (("moves", "500"),)))


def test_the_page_shows_the_piece(open_page):
    page = open_page(pieces_page([piece(metrics=(Metric("ones", lambda a: 1.0),))]))
    text = " ".join(page.inner_text("main").split())
    for words in ("composed by a computer", "Made up.", "seed 77", "moves 500", "ones 1.000"):
        assert words in text
    for words in ("4/4 · 2 bars · played AAB", "A: 1 bar, twice", "The numbers are fingers"):
        assert words in text
    assert "by the first-order chain" in text
    assert page.locator(".form span").all_inner_texts() == ["A", "B"]
    heads, marks = page.locator(".wide .heads > *:visible"), page.locator(".wide .unword")
    assert (heads.count(), marks.count()) == (8, 3)
    for head, mark in zip(heads.all()[5:], marks.all(), strict=True):
        assert abs(head.bounding_box()["x"] - mark.bounding_box()["x"]) < 6
    # Table 2 gives 0.502 for finger 2 after finger 4, which is 1.0 bits.
    assert page.locator(".wide .curves rect").nth(6).text_content() == "2: 1.0 bits"
    page.get_by_label("Each note's surprise").uncheck()
    assert not marks.first.is_visible()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    page.get_by_text("Copied", exact=True).wait_for()
    assert page.evaluate("navigator.clipboard.readText()").startswith("bagana generate")


def test_a_set_opens_with_the_music_and_keeps_its_row_names(open_page):
    named = piece()
    named = evolve(named, spec=evolve(named.spec, title="Mine"))
    page = open_page(pieces_page([named] * 4, "Optimal."), width=390)
    assert page.locator(".narrow .line").first.bounding_box()["y"] < 500
    assert page.locator(".verdict").bounding_box()["y"] < 150
    assert "generated" in page.locator("article .facts").first.inner_text()
    assert not repeated_names(page)
    table = page.get_by_role("region", name="The pieces in figures")
    assert table.evaluate("table => (table.scrollLeft = 999, table.scrollLeft)") > 50
    assert 0 < table.locator("tbody th").first.bounding_box()["x"] < 30
    explained = page.locator(".glossary dt").all_inner_texts()
    assert table.locator("thead th").all_inner_texts() == ["Piece", *explained]


def test_contour_misses_and_copied_runs_show_when_the_template_has_a_melody():
    plain = piece()
    assert "contour miss" not in pieces_page([plain])
    template = evolve(plain.spec.template, melody=(4, 5, 1, 3, 3, 3, 3, 3))
    html = pieces_page([evolve(plain, spec=evolve(plain.spec, template=template))])
    assert '<tspan class="miss">' in html
    assert "Longest copied run: 8 notes" in html


def test_typed_notes_are_not_called_generated():
    assert "generated" not in pieces_page([piece("score")]).lower()
    assert "composed by" not in pieces_page([piece("score")])


def test_hostile_text_stays_text_and_fits_a_phone(open_page):
    page = open_page(pieces_page([piece("score", HOSTILE), piece(title="x" * 200)]), width=320)
    assert page.locator("article h2").first.text_content() == HOSTILE_SHOWN
    for summary in page.locator("article summary").all():
        summary.click()
    assert page.locator(".narrow").first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_notebook_keeps_its_own_look(open_page):
    fragment = piece_fragment(piece(title=HOSTILE))
    page = open_page(f'<meta charset="utf-8"><h1>Notebook</h1>{fragment}{fragment}')
    assert page.evaluate("document.querySelectorAll('[id], style, script').length") == 0
    frame = page.frame_locator("iframe").last
    frame.locator(".player button").click()
    frame.locator(".wide .sounding").wait_for()
    frame.locator("summary").click()
    page.wait_for_function("() => document.querySelectorAll('iframe')[1].offsetHeight > 800")


def test_a_page_holds_its_sound_once():
    one, many = (len(pieces_page([piece()] * count)) for count in (1, 11))
    assert (many - one) / 10 < one / 4


def test_too_many_notes_are_refused():
    with pytest.raises(LimitError, match="fewer pieces"):
        pieces_page([piece()] * 7000)


def test_a_page_with_no_score_has_no_player():
    assert "<script" not in render("base.html")


def test_plots_keep_labels_as_text():
    def draw(figure):
        axes = figure.subplots()
        axes.semilogy([1, 1000])
        axes.set_title("$a$ <b> በገና")

    svg = plot(draw, 'a "plot"')
    assert ">$a$ &lt;b&gt; በገና<" in svg
    assert ">1,000<" in svg
    assert svg == plot(draw, 'a "plot"')
