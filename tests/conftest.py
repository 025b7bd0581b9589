"""Fixtures for every test folder."""

import gc
import shutil
import signal
import sys

import pytest

from bagana.cli.main import main

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The suite holds millions of objects, and Python's default would sweep through them too often.
gc.set_threshold(200_000)


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs the command line in a new folder, and gives its status and both its outputs."""
    monkeypatch.chdir(tmp_path)

    def running(*arguments):
        monkeypatch.setattr(sys, "argv", ["bagana", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return running


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium, if it is on the PATH."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens HTML from a file. A console error, or a request for anything else, fails the test."""
    context, faults = browser.new_context(offline=True), []

    def opened(html, width=1100):
        path = tmp_path / f"page{len(context.pages)}.html"
        path.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda asked: asked.url == path.as_uri() or faults.append(asked.url))
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert not faults
