"""What is done while the editor is busy is saved at once, or else the page says that it was not."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from threading import Event

import pytest

import bagana
from bagana.editor.actions import compose, styles
from bagana.editor.session import ACTIONS
from tests.synthetic import reels


class Gate:
    """Holds a function up until the test lets it go on."""

    def __init__(self, function):
        self.function, self.is_reached, self.is_open = function, Event(), Event()

    def __call__(self, *given, **options):
        self.is_reached.set()
        assert self.is_open.wait(120)
        return self.function(*given, **options)

    def wait(self, tab):
        while not self.is_reached.is_set():
            tab.page.wait_for_timeout(20)


@pytest.fixture
def hold(monkeypatch):
    gates = []

    def held(home, name):
        is_table = isinstance(home, dict)
        gates.append(Gate(home[name] if is_table else getattr(home, name)))
        (monkeypatch.setitem if is_table else monkeypatch.setattr)(home, name, gates[-1])
        return gates[-1]

    yield held
    for gate in gates:
        gate.is_open.set()


def type_in(tab, selector, text):
    tab.page.fill(selector, text)
    tab.page.press(selector, "Enter")


def test_edits_during_learning_are_saved_at_once(start, visit, reel_file, hold):
    tab, learning = visit(start(reel_file)), hold(styles, "train")
    tab.page.click("#learn-here")
    learning.wait(tab)
    type_in(tab, "#title", "Meanwhile")
    tab.page.click("#keep")
    tab.button("✓ In the set").wait_for()
    tab.page.click("#new-button")
    assert "not done" in tab.message
    tab.page.reload()
    tab.until("document.title.startsWith('Meanwhile')")
    learning.is_open.set()
    tab.until("document.getElementById('style-name').textContent !== 'bagana'")
    assert [tune.title for tune in tab.tunes()] == ["Meanwhile"]


def test_ideas_outlast_a_rename_but_never_overwrite_an_edit(tab, hold):
    for field, text, ideas in (("#title", "Meanwhile", 4), ("#tempo", "77", 0)):
        composing = hold(compose, "generate")
        tab.page.click("#vary")
        composing.wait(tab)
        with tab.page.expect_response("**/do/t*"):
            type_in(tab, field, text)
        composing.is_open.set()
        tab.settle()
        assert tab.count(".choice") == ideas
        if ideas:
            tab.page.click("#dismiss")
            tab.settle()
    assert "The tune changed" in tab.message
    assert (tab.tune.title, tab.page.input_value("#tempo")) == ("Meanwhile", "77")


def test_an_edit_that_crosses_the_end_of_learning_is_saved(start, visit, reel_file, hold):
    tab, learning, answers = visit(start(reel_file)), hold(styles, "train"), []
    tab.page.route("**/do/learn*", lambda route: answers.append((route, route.fetch())))
    learning.is_open.set()
    tab.page.click("#learn-here")
    while not answers:
        tab.page.wait_for_timeout(20)
    with tab.page.expect_response("**/do/title*"):
        type_in(tab, "#title", "Crossed")
    answers[0][0].fulfill(response=answers[0][1])
    tab.settle()
    assert (tab.tune.title, tab.page.input_value("#title"), tab.message) == ("Crossed",) * 2 + ("",)
    assert tab.texts("#style-name") == ["Synthetic reel 101"]


def test_a_field_that_cannot_be_saved_yet_says_so_and_goes_back(tab, hold):
    copying, title = hold(ACTIONS, "copy"), tab.page.input_value("#title")
    tab.page.click("#copy")
    type_in(tab, "#title", "Too soon")
    assert ("not done" in tab.message, tab.page.input_value("#title")) == (True, title)
    copying.is_open.set()
    tab.settle()
    assert "not done" in tab.message


def test_an_edit_that_fails_does_not_take_the_next_with_it(tab, hold):
    refusing = hold(ACTIONS, "tempo")
    type_in(tab, "#tempo", "9999")
    type_in(tab, "#title", "Queued")
    refusing.is_open.set()
    tab.settle()
    assert (tab.tune.title, "from 20 to 400" in tab.message) == ("Queued", True)


def test_cancel_says_whether_it_was_in_time(start, visit, tmp_path, hold):
    [book] = bagana.write(reels(4), tmp_path / "book.abc")
    tab = visit(start())
    tab.page.click("#style-button")
    for name, said, listed in (("train", "Cancelled.", 1), ("new_tunes", "Too late to cancel", 2)):
        gate = hold(styles, name)
        tab.page.set_input_files("#learn-files", book)
        gate.wait(tab)
        tab.click("Cancel")
        assert tab.message.startswith(said)
        assert tab.count("#styles [data-do=style]") == listed
        gate.is_open.set()
    assert "“Learn book”" in tab.message


def test_the_page_loads_while_another_editor_is_writing(tab, data_folder):
    with closing(sqlite3.connect(data_folder / "editor.sqlite3")) as database:
        database.execute("BEGIN IMMEDIATE")
        assert tab.open(tab.page.url).message == ""


# The command, with a compile that never ends. Ctrl-C comes during it, or just before it begins.
_ENDLESS_COMPILE = """
import os, signal, sys, threading, time
from numba.core import dispatcher

when = sys.argv.pop()
compiler, cache = dispatcher._FunctionCompiler, dispatcher.FunctionCache
compile, load, first = compiler.compile, cache.load_overload, threading.Lock()

def interrupt(now):
    if now == when and first.acquire(blocking=False):
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.3)

def is_worker():
    return threading.current_thread().name.startswith("bagana")

def endless(*given):
    if is_worker():
        interrupt("during")
        threading.Event().wait()
    return compile(*given)

compiler.compile = endless
cache.load_overload = lambda *given: interrupt("before") if is_worker() else load(*given)
from bagana.cli.main import main
main()
"""


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize(
    ("command", "status"),
    [("edit --no-browser during", 0), ("generate during", 130), ("generate before", 130)],
)
def test_ctrl_c_does_not_wait_for_a_compile(command, status):
    program = [sys.executable, "-c", _ENDLESS_COMPILE, *command.split()]
    assert subprocess.run(program, capture_output=True, timeout=120).returncode == status
