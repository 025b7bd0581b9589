"""Times whole commands, with their peak memory."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

BAGANA = str(Path(sys.executable).with_name("bagana"))
IMPORT_NUMBA = [sys.executable, "-c", "import numba"]
# The peak is taken in a small parent: a child forked from a large one would inherit its size.
_PARENT = """
import json, resource, subprocess, sys, time
if cap := int(sys.argv[1]):
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
start = time.perf_counter()
done = subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
print(json.dumps([seconds, megabytes, done.returncode, done.stderr]))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    status: int
    errors: str


def run(command, cap_bytes=0, **settings):
    """One run, under a cap on its address space if one is given."""
    parent = [sys.executable, "-S", "-c", _PARENT, str(cap_bytes), *map(str, command)]
    return Run(
        *json.loads(subprocess.run(parent, capture_output=True, check=True, **settings).stdout)
    )


def succeed(command, **settings):
    """One run, which must work."""
    done = run(command, **settings)
    if done.status:
        raise RuntimeError(f"{command} failed: {done.errors}")
    return done


def median_seconds(*commands, runs=11):
    """Each command's median time, the commands taking turns."""
    rounds = [[succeed(command).seconds for command in commands] for _ in range(runs)]
    return [median(column) for column in zip(*rounds, strict=True)]
