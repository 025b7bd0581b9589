import re
import sys

import pytest
from attrs import evolve

from bagana.formats.svg import engraving, pages
from bagana.formats.svg.engraving import engrave, engrave_changes
from tests.random_tunes import random_tune, typed_tune


@pytest.fixture
def drawn_here(monkeypatch):
    """The pages that verovio is given in this process."""
    given, rendered = [], pages.rendered
    monkeypatch.setattr(pages, "rendered", lambda *page: given.append(page) or rendered(*page))
    engraving._drawn_once.cache_clear()
    return given


def look(score):
    """What each line shows, and where on that line."""
    for line in score.lines:
        up = int(re.search(r"translate\(\d+,(-?\d+)", line.body)[1])
        placed = re.findall(r'<(\w+[^<]*?) x="(-?\d+)" y="(-?\d+)"([^<]*)', line.body)
        shown = [(what, x, int(y) + up, more) for what, x, y, more in placed]
        yield line.height, line.onsets, line.body.count("M"), shown


def test_only_the_line_of_a_changed_note_is_drawn_again(drawn_here):
    tune = typed_tune("_a", "_a=96")
    assert len(engrave_changes(tune).lines) == len(drawn_here) > 2
    drawn_here.clear()
    changed = evolve(tune, notes=(*tune.notes[:40], 4, *tune.notes[41:]))
    score = engrave_changes(changed)
    assert len(drawn_here) == 1
    assert list(look(score)) == list(look(engrave(changed))) != list(look(engrave(tune)))


def test_lines_that_are_kept_get_their_new_notes_numbers(drawn_here):
    def tune(first_bar):
        notes = "G4 " * len(first_bar.split()) + "A4 B4 C5 D5 " * 23
        return typed_tune("_a", f"_a={len(notes.split())}", first_bar + " 1" * 92, notes, "G")

    engrave_changes(tune("2 2"))
    drawn_here.clear()
    score = engrave_changes(tune("2 1 1"))
    assert len(drawn_here) == 1
    assert [note for line in score.lines for note, _ in line.onsets] == list(range(95))


@pytest.mark.parametrize("seed", range(6))
def test_a_score_looks_the_same_when_drawn_by_lines(seed):
    tune = random_tune(seed)
    assert list(look(engrave_changes(tune, 20))) == list(look(engrave(tune, 20)))


@pytest.mark.parametrize("can_start", [True, False])
def test_other_processes_draw_the_same_or_else_this_one_does(drawn_here, monkeypatch, can_start):
    tune = typed_tune("A", "A=40")
    expected = engrave(tune)
    drawn_here.clear()
    monkeypatch.setattr(pages, "_WORTH_PROCESSES", 0)
    monkeypatch.setattr(pages, "cores", lambda: 2)
    if not can_start:
        monkeypatch.setattr(sys, "executable", "")
    assert engrave(tune) == expected
    assert len(drawn_here) == (0 if can_start else 1)
