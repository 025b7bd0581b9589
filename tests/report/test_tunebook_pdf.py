"""The PDF, as another library reads it."""

import sys

import pypdfium2
import pytest
from attrs import evolve

import bagana
from tests.playable import HYMN, JIG, arranged, tune_in

MARKUP = '#panic("x") $a$ *b* <c> @d \\ ] ' + "`"


def pages(value, folder):
    [path] = bagana.write(value, folder / "set.pdf")
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def test_a_tunebook_has_its_contents_and_each_tune_whole_on_a_page(tmp_path):
    jigs = [evolve(tune_in(JIG), title=f"Jig {name}") for name in "ABCDEF"]
    contents, *others = pages([arranged(HYMN, "satb"), *jigs], tmp_path)
    assert all(title in contents for title in ("Contents", "Evening", "Jig F"))
    assert all(word in others[0] for word in ("Evening", "Tenor", "light", "tale."))
    assert [page.count("Dm") for page in others] == [page.count("Jig ") for page in others]
    assert sum(page.count("Jig ") for page in others) == 6


def test_a_piece_in_fingers_has_its_sheet_and_its_tuning(tmp_path):
    result = bagana.score("4 2 3 1 5", tuning="480 0 240 960 720")
    [page] = pages(result, tmp_path)
    assert "42315" in "".join(page.split()) and "one beat" in page and "F2-20c" in page


def test_a_user_s_text_stays_text(tmp_path):
    tune = evolve(tune_in(JIG), title=MARKUP, further_verses=(MARKUP,))
    assert pages(tune, tmp_path)[0].count(MARKUP) == 2


def test_letters_that_no_font_has_are_refused_and_not_printed_as_boxes(tmp_path):
    with pytest.raises(bagana.OutputError, match="No font on this computer"):
        pages(evolve(tune_in(JIG), title="\U00013000\U00014400\U0001b170"), tmp_path)
    assert not list(tmp_path.iterdir())


def test_without_the_extra_nothing_is_composed(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    status, printed, error = run("generate", "-o", "set.pdf")
    assert status and not printed and "bagana[pdf]" in error
