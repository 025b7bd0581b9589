"""The editor as a user installs it. `INSTALLED_PYTHON` is an interpreter with only the wheel."""

import os
import signal
import subprocess
from types import SimpleNamespace

import pytest

# The command, in a process that says so if it calls out or looks a name up.
_OFFLINE = """
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto") or event.startswith("socket.gethostby"):
        print("Not offline:", event, arguments, file=sys.stderr)

sys.addaudithook(watch)
from bagana.cli.main import main
main()
"""


@pytest.mark.skipif("INSTALLED_PYTHON" not in os.environ, reason="no installed wheel is named")
def test_it_runs_from_the_wheel_with_no_network(visit, tmp_path):
    command = [os.environ["INSTALLED_PYTHON"], "-I", "-c", _OFFLINE, "edit", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as server:
        try:
            tab = visit(SimpleNamespace(address=server.stdout.readline().rstrip("\n")))
            tab.click("Take Bagana song 1")
            tab.select(1, 2)
            tab.click("Suggest other ideas", "Play idea 1")
            tab.heard(1)
            tab.click("Take idea 1")
            assert b'class="score"' in tab.download("tune", ".html")[1]
            assert not tab.leave()
            server.send_signal(signal.SIGINT)
            printed, said = server.communicate(timeout=120)
        finally:
            server.kill()
    assert (server.returncode, printed, len(said.splitlines())) == (0, "", 1), said
