"""A running editor with its page open in Chromium, and what each gesture there costs.

Memory is read from /proc, so this needs Linux.
"""

import contextlib
import os
import re
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import sync_playwright

from verification.speed.processes import BAGANA

# The seconds from the next gesture until the frame after its answer has been drawn.
_STOPWATCH = """() => { window.timed = new Promise(resolve => {
  const armed = new AbortController();
  const drawn = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  const answered = () => new Promise(done => new MutationObserver((_, observer) => {
    if (document.body.hasAttribute("aria-busy")) return;
    observer.disconnect();
    done();
  }).observe(document.body, { attributeFilter: ["aria-busy"] }));
  const begin = async () => {
    const start = performance.now();
    armed.abort();
    await drawn();
    if (document.body.hasAttribute("aria-busy")) await answered().then(drawn);
    resolve((performance.now() - start) / 1000);
  };
  for (const type of ["click", "change", "keydown"]) {
    addEventListener(type, begin, { capture: true, signal: armed.signal });
  }
}) }"""


class Cost(NamedTuple):
    """The peaks are the server's and the page's. `problem` is what the page then complains of."""

    seconds: float
    megabytes: float
    page_megabytes: float
    problem: str = ""


def _peak_megabytes(process):
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def _reset_peak(process):
    Path(f"/proc/{process}/clear_refs").write_text("5")


class EditorPage:
    """Each gesture gives its `Cost`. `actions` are those that the server has been asked for."""

    def __init__(self, browser, server):
        self.actions, self._server = set(), server.pid
        self._tools = browser.new_browser_cdp_session()
        self.page = browser.new_page()
        self.page.set_default_timeout(1000 * int(os.environ.get("BAGANA_TEST_PATIENCE", 600)))
        self.page.on("request", lambda r: self.actions.update(re.findall(r"/do/([\w-]+)", r.url)))

    def _renderers(self):
        processes = self._tools.send("SystemInfo.getProcessInfo")["processInfo"]
        return [each["id"] for each in processes if each["type"] == "renderer"]

    def _cost(self, seconds):
        page = max(map(_peak_megabytes, self._renderers()))
        said = self.page.locator("#message.problem:visible p, #score .note").all_inner_texts()
        return Cost(seconds, _peak_megabytes(self._server), page, " ".join(said))

    def _timed(self, gesture, *arguments):
        for process in (self._server, *self._renderers()):
            _reset_peak(process)
        self.page.evaluate(_STOPWATCH)
        gesture(*arguments)
        return self._cost(self.page.evaluate("timed"))

    def opened(self, address, since):
        self.page.goto(address)
        self.page.wait_for_selector(".picture")
        cost = self._cost(time.perf_counter() - since)
        self.page.wait_for_function("async () => !(await (await fetch('status')).json()).work")
        return cost

    def click(self, selector):
        return self._timed(self.page.click, selector)

    def choose(self, selector, value):
        return self._timed(self.page.select_option, selector, value)

    def type(self, selector, text, key="Enter"):
        self.page.fill(selector, text)
        return self._timed(self.page.press, selector, key)

    def press(self, *keys):
        """Keys on the score, of which the last is timed."""
        self.page.focus("#score")
        for key in keys[:-1]:
            self.page.keyboard.press(key)
        return self._timed(self.page.keyboard.press, keys[-1])

    def send(self, selector, *files):
        return self._timed(self.page.set_input_files, selector, files)

    def download(self, what, ending):
        self.page.select_option("#what", what)
        self.page.select_option("#format", ending)
        return self.click("#download")

    def print_set(self):
        """Until the tunebook has loaded in its own tab."""
        self.page.select_option("#what", "set")
        _reset_peak(self._server)
        start = time.perf_counter()
        with self.page.expect_popup() as popup:
            self.page.click("#print")
        popup.value.wait_for_load_state(timeout=0)
        cost = self._cost(time.perf_counter() - start)
        popup.value.close()
        return cost


@contextlib.contextmanager
def editor(*arguments, folder=None, cap_bytes=0):
    """`bagana edit` on new work, or on that in `folder`. Gives its page, and the start's cost."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        command = [BAGANA, "edit", "--no-browser", *map(str, arguments)]
        env = os.environ | {"BAGANA_DATA": str(folder or scratch)}
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
            try:
                if cap_bytes:
                    resource.prlimit(server.pid, resource.RLIMIT_AS, (cap_bytes, cap_bytes))
                page = EditorPage(browser, server)
                yield page, page.opened(server.stdout.readline().strip(), start)
            finally:
                server.terminate()
