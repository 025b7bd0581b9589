"""Results say what happened, and a failure spoils nothing."""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import bagana
from tests.strategies import ROOT

TIGHT = {"pattern": "A", "lengths": "A=60", "objective": "XEu", "max_leap": 5}
BRIEF_CHANCE = bagana.Settings("random", "random", max_moves=2000)
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")


def test_a_chosen_search_that_fails_is_not_replaced_by_the_default():
    with pytest.raises(bagana.InputError, match=r"random search found no piece .* no leap over 5"):
        bagana.generate(**TIGHT, search=BRIEF_CHANCE, seed=1)
    study = bagana.compare(**TIGHT, searches=["default", BRIEF_CHANCE], seeds=2, seed=1)
    assert [(r.at_optimum, len(r.pieces)) for r in study.cases[0].runs] == [(2, 2), (0, 0)]
    assert "missed a hard constraint in 2 of 2 runs" in " ".join(study.conclusion)


def test_sample_draws_from_the_learned_model_whatever_the_briefings_objective():
    options = {"style": bagana.train(ROOT / "corpus" / "songs"), "template": "yibelahala"}
    usual, other = (
        [piece.notes for piece in bagana.sample(briefing, seed=1, count=3).pieces]
        for briefing in (bagana.briefs(**options), bagana.briefs(**options, objective="XEu"))
    )
    assert usual == other


def test_a_piece_that_is_not_typical_says_so():
    style = bagana.train(ROOT / "corpus" / "songs")
    result = bagana.generate(style=style, pattern="A", lengths="A=40", allow="2", max_copy="off")
    assert result.piece.metrics.by_name()["TY"] > 0.1
    assert any("unusual for the style: it" in notice.why for notice in result.notices)


def test_the_page_of_a_solution_says_what_is_not_proved(tmp_path):
    solution = bagana.solve(pattern="A", lengths="A=300", objective="DI", time_limit=0.2, seed=1)
    [path] = bagana.write(solution, tmp_path / "best.html")
    assert "Not proved" in solution.verdict
    assert f"gap of {solution.gap:.3g}" in solution.verdict
    assert solution.verdict in path.read_text("utf-8")


@pytest.mark.parametrize("ending", ["html", "mid", "abc", "csv"])
def test_an_infeasible_result_is_written_only_as_json(tmp_path, ending):
    solution = bagana.solve(max_leap=1)
    with pytest.raises(bagana.InputError, match=r"no piece\. These cannot all hold"):
        bagana.write(solution, tmp_path / "p.json", tmp_path / f"p.{ending}")
    assert not list(tmp_path.iterdir())
    [path] = bagana.write(solution, tmp_path / "p.json")
    assert json.loads(path.read_text())["status"] == "infeasible"


def test_a_large_batch_of_optima_is_apart_and_good():
    pieces = bagana.generate(objective="XEu", count=40, seed=1).pieces
    assert len(pieces) == 40
    for a, b in itertools.combinations(pieces, 2):
        assert sum(x != y for x, y in zip(a.notes[:25], b.notes[:25], strict=True)) >= 7
    # The chain's own pieces average 1.7 bits.
    assert max(piece.metrics.xe for piece in pieces) < 1.5
    assert not any(piece.metrics.unwords for piece in pieces)


def test_a_piece_takes_on_a_fault_if_it_cannot_stand_apart_without():
    pieces = bagana.generate(pattern="A", lengths="A=3", pins="1=4,2=2", count=9).pieces
    assert sorted(piece.notes[2] for piece in pieces) == [1, 2, 3, 4, 5]
    assert any(piece.metrics.unwords for piece in pieces)


def test_when_the_last_output_cannot_be_replaced_the_others_are_put_back(tmp_path, monkeypatch):
    old, new, locked = (tmp_path / name for name in ("old.abc", "new.mid", "locked.json"))
    old.write_text("mine")
    locked.write_text("locked")
    replace = Path.replace

    def refusing(source, target):
        if Path(target).name == locked.name:
            raise PermissionError(13, "Permission denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    with pytest.raises(bagana.OutputError, match=r"locked\.json: Permission denied\. Nothing was"):
        bagana.write(bagana.score("4 2"), old, new, locked, force=True)
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {
        "old.abc": "mine",
        "locked.json": "locked",
    }


@posix
def test_being_terminated_while_writing_leaves_no_file(tmp_path):
    command = [sys.executable, "-m", "bagana", "sample", "--count", "5000", "-o", "p.wav"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(len(files) > 2 for *_, files in os.walk(tmp_path)):
            time.sleep(0.05)
        process.terminate()
    assert (process.returncode, list(tmp_path.iterdir())) == (143, [])


@posix
def test_a_full_disk_gets_one_message():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "bagana", "score", "4 2", "--json"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr == "Error: The output cannot be written: No space left on device.\n"


@posix
def test_files_are_written_though_no_one_reads_what_is_printed(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "bagana", "score", "4 2 4 5", "-o", tmp_path / "song.abc"]
    with os.fdopen(writer, "w") as pipe:
        done = subprocess.run(command, stdout=pipe, stderr=pipe)
    assert done.returncode == 0
    assert bagana.read(tmp_path / "song.abc").tunes[0].notes == (4, 2, 4, 5)
