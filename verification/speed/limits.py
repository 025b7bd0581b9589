"""Each stated limit under a 2 GB cap: at it the job runs, and just past it the refusal is quick.

    python -m verification.speed.limits [WORD...]     only the limits whose name holds a WORD

The cap is on the address space of a whole command, or of the editor's server.
"""

import contextlib
import sys
import tempfile
from typing import NamedTuple

from bagana.core import limits
from verification.speed import editor_limits, limit_cases
from verification.speed.editor_page import editor
from verification.speed.processes import BAGANA, run

CAP = 2 * 1024**3
QUICK_SECONDS = 5
# Millions of notes must be read before they can be counted, so these are only held to be refused.
AFTER_READING = (limits.CORPUS_WRITTEN, limits.CORPUS_PLAYED)


class Outcome(NamedTuple):
    """The longest time and the highest peak among some steps, up to the first complaint."""

    seconds: float = 0
    megabytes: float = 0
    problem: str = ""


def worst(steps):
    so_far = Outcome()
    for step in steps:
        seconds, megabytes = (
            max(so_far.seconds, step.seconds),
            max(so_far.megabytes, step.megabytes),
        )
        if (so_far := Outcome(seconds, megabytes, step.problem)).problem:
            break
    return so_far


def of_commands(case, amount):
    for words in case(amount):
        done = run(words if words[0] == sys.executable else [BAGANA, *words], CAP)
        problem = (done.errors or f"Status {done.status}") if done.status else ""
        yield Outcome(done.seconds, done.megabytes, problem)


def of_gestures(case, amount):
    with editor(cap_bytes=CAP) as (tab, _):
        yield from case(tab, amount)


def main(*words):
    failed = False
    rows = [(limit, "", of_commands, case) for limit, case in limit_cases.CASES.items()]
    rows += [(limit, "Editor: ", of_gestures, case) for limit, case in editor_limits.CASES.items()]
    print("| Limit | At it | Past it |\n|---|---|---|")
    for limit, place, steps, case in rows:
        name = f"{place}{limit.most:,} {limit.what}"
        if words and not any(word in name for word in words):
            continue
        outcomes = []
        for amount in (limit.most, limit.most + 1):
            with (
                tempfile.TemporaryDirectory() as folder,
                contextlib.chdir(folder),
                contextlib.closing(steps(case, amount)) as each,
            ):
                outcomes.append(worst(each))
        at, past = outcomes
        cells = f"{at.seconds:.1f} s, {at.megabytes:.0f} MB | refused in {past.seconds:.1f} s"
        print(f"| {name} | {cells} |", flush=True)
        is_quick = past.seconds < QUICK_SECONDS or limit in AFTER_READING
        if at.problem or not ("limit" in past.problem and is_quick):
            failed = True
            print(f"FAILED. At it: {at.problem[-500:]}\nPast it: {past.problem[-500:]}")
    stated = (limit for limit in vars(limits).values() if isinstance(limit, limits.Limit))
    tried = [limit for limit, *_ in rows]
    print("\nNot tried:", "; ".join(limit.what for limit in stated if limit not in tried))
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
