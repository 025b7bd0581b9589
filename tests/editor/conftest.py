"""A real editor for each test, on a data folder of its own, and tabs on it."""

from contextlib import ExitStack
from functools import cache
from itertools import count

import pytest

import bagana
from bagana.editor.actions import compose as composing
from tests.editor.browsing import Tab
from tests.editor.tunes import SONG
from tests.synthetic import reels


@pytest.fixture(scope="session")
def reel_style():
    return bagana.train(reels(20), name="Synthetic reels").style


@pytest.fixture
def reel_file(tmp_path):
    [path] = bagana.write(reels(1, seed=100), tmp_path / "reel.abc")
    return path


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BAGANA_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def start(monkeypatch):
    """Starts editors that draw the same tunes in every run, and spend no time on warming up."""
    seeds = count()
    monkeypatch.setattr(composing, "generate", lambda **o: bagana.generate(seed=next(seeds), **o))
    monkeypatch.setattr(composing, "preload", lambda call: None)
    with ExitStack() as editors:
        yield lambda *given, **options: editors.enter_context(
            bagana.edit(*given, browser=False, **options)
        )


@pytest.fixture(scope="session")
def tabs(browser):
    """A test's first tab, its second and so on. A new one takes longer than most tests."""
    return cache(lambda number: Tab(browser))


@pytest.fixture
def visit(start, tabs, browser):
    """Opens tabs. A console error, or a request to anywhere else, fails the test."""
    used = []

    def opened(editor, **device):
        used.append(Tab(browser, **device) if device else tabs(len(used)))
        return used[-1].open(editor.address)

    yield opened
    assert not [fault for tab in used for fault in tab.leave()]


@pytest.fixture
def tab(start, visit, reel_file, reel_style):
    """A synthetic reel, open in a learned style."""
    return visit(start(reel_file, style=reel_style))


@pytest.fixture
def song_file(tmp_path):
    (path := tmp_path / "ferry.abc").write_text(SONG)
    return path


@pytest.fixture
def song(start, visit, song_file, reel_style):
    """A song with pickups, chords and words, open in a learned style."""
    return visit(start(song_file, style=reel_style))
