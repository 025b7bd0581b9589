import json

import pytest
from typer.testing import CliRunner

from bagana import BaganaError, OutputError
from bagana.cli.main import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_solve_prints_the_optimum_and_writes_it(tmp_path):
    done = run("solve", "--objective", "XEu", "--json", "-o", tmp_path / "best.abc")
    found = json.loads(done.stdout)
    assert (done.exit_code, found["status"]) == (0, "optimal")
    assert found["bound"] == pytest.approx(1.168557545, abs=1e-6)
    assert found["pieces"][0]["metrics"]["XE"] == pytest.approx(1.168557545, abs=1e-9)
    assert (tmp_path / "best.abc").exists()


def test_solve_with_no_piece_fails_and_still_prints_its_json(tmp_path):
    done = run("solve", "--max-leap", 2, "--json", "-o", tmp_path / "best.abc")
    found = json.loads(done.stdout)
    assert (found["status"], found["bound"], found["pieces"]) == ("infeasible", None, [])
    assert isinstance(done.exception, BaganaError)
    assert "no leap over 2 semitones" in str(done.exception)
    assert not list(tmp_path.iterdir())


def test_compare_writes_its_report_and_keeps_an_earlier_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = ("compare", "--template", "yibelahala", "--objective", "XE,XEu", "--seeds", 2)
    assert "The optimum is proved in 2 of 2 cases." in run(*arguments).stdout
    report = (tmp_path / "comparison.html").read_bytes()
    assert isinstance(run(*arguments).exception, OutputError)
    assert (tmp_path / "comparison.html").read_bytes() == report
