"""Kernels are compiled once, though the install is read-only and two runs start together."""

import os
import subprocess
import sys

_PROGRAM = """
from bagana.runtime.jit import kernel

@kernel
def square(number):
    return number * number

print(square.load(lambda step: print(step.task), 7)(7))
"""


def test_two_first_runs_at_once_both_work_and_only_they_compile(tmp_path):
    (tmp_path / "squares.py").write_text(_PROGRAM)
    # A file where the cache's folder would go stands for a read-only install, even for root.
    (tmp_path / "__pycache__").touch()
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    env.pop("NUMBA_CACHE_DIR", None)

    def start():
        command = [sys.executable, "-c", "import squares"]
        return subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True)

    first = [process.communicate()[0] for process in (start(), start())]
    assert [out.splitlines()[-1] for out in first] == ["49", "49"]
    assert "Compiling" in "".join(first)
    assert start().communicate()[0] == "49\n"
