"""A real editor for each test, on a data folder of its own, and tabs on it."""

from contextlib import ExitStack

import pytest

import bagana
from tests.editor.browsing import Tab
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
def start():
    """Starts editors, as `bagana.edit` does."""
    with ExitStack() as editors:
        yield lambda *given, **options: editors.enter_context(
            bagana.edit(*given, browser=False, **options)
        )


@pytest.fixture
def visit(start, browser):
    """Opens tabs. A console error, or a request to anywhere else, fails the test."""
    tabs = []

    def opened(editor, **device):
        context = browser.new_context(**{"viewport": {"width": 1200, "height": 900}} | device)
        tabs.append(Tab(context, editor.address))
        return tabs[-1]

    yield opened
    faults = [fault for tab in tabs for fault in tab.faults]
    for tab in tabs:
        tab.page.context.close()
    assert not faults


@pytest.fixture
def tab(start, visit, reel_file, reel_style):
    """A synthetic reel, open in a learned style."""
    return visit(start(reel_file, style=reel_style))
