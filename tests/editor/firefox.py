"""Headless Firefox, driven over WebDriver BiDi, which needs no other program."""

import json
import re
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

_PATIENCE = 240
# With no names to look up, Firefox's own services reach nothing.
_PREFERENCES = """
user_pref("network.dns.disabled", true);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("layout.frame_rate", 10);
"""


class Firefox:
    """One tab. `faults` are its console errors, and `requests` the addresses that it asked for."""

    def __init__(self, socket):
        self.socket, self.ids, self.faults, self.requests = socket, count(1), [], []
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        events = ["log.entryAdded", "network.beforeRequestSent"]
        self.call("session.subscribe", events=events, contexts=[self.tab])

    def call(self, method, **params):
        number = next(self.ids)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(_PATIENCE))).get("id") != number:
            if answer["params"].get("level") == "error":
                self.faults.append(answer["params"]["text"])
            elif "request" in answer["params"]:
                self.requests.append(answer["params"]["request"]["url"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, address):
        self.call("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def _evaluated(self, expression):
        target = {"context": self.tab}
        done = self.call("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert done["type"] == "success", done
        return done["result"]

    def value(self, expression):
        return json.loads(self._evaluated(f"JSON.stringify(({expression}) ?? null)")["value"])

    def until(self, expression):
        deadline = time.monotonic() + _PATIENCE
        while not self.value(f"Boolean({expression})"):
            assert time.monotonic() < deadline, (expression, self.faults)
            time.sleep(0.1)

    def click(self, selector):
        """A real click, such as lets a page make sound, once the page has nothing under way."""
        found = f"document.querySelector({json.dumps(selector)})"
        self.until(f"{found} && !document.body.hasAttribute('aria-busy')")
        self.value(f"{found}.scrollIntoView({{block: 'center'}})")
        origin = {"type": "element", "element": {"sharedId": self._evaluated(found)["sharedId"]}}
        moves = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", moves)

    def press(self, key):
        self._perform("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])

    def _perform(self, device, steps):
        actions = [{"type": device, "id": device, "actions": steps}]
        self.call("input.performActions", context=self.tab, actions=actions)


@contextmanager
def running(program, profile, env):
    profile.mkdir()
    (profile / "user.js").write_text(_PREFERENCES)
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    log = profile / "log"
    with (
        log.open("w") as out,
        subprocess.Popen(command, stdout=out, stderr=out, env=env) as process,
    ):
        try:
            while not (ready := re.search(r"listening on (ws://\S+)\n", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            with connect(f"{ready[1]}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.kill()
