import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import bagana
from bagana.core.tunes.marks import NoteMark, Ornament, Slur
from tests.random_tunes import typed_tune
from tests.strategies import REFERENCE

ENDINGS = ["mid", "musicxml", "abc", "svg", "wav", "json", "html", "csv"]


def test_generate_prints_one_json_object(run):
    code, out, _ = run("generate", "--objective", "xeU", "--json", "--tuning", "anchihoye")
    (piece,) = json.loads(out)["pieces"]
    assert (code, piece["template"]) == (0, "Tew Semagn Hagere")
    assert piece["metrics"]["XE"] == pytest.approx(1.168557545)
    assert piece["pitches"] == [{1: 41, 2: 36, 3: 37, 4: 45, 5: 42}[n] for n in piece["notes"]]
    again = run("generate", "--objective", "XEu", "--json", "--seed", str(json.loads(out)["seed"]))
    assert json.loads(again[1])["pieces"][0]["notes"] == piece["notes"]


def test_every_output_records_the_seed_and_music_scores_the_same_again(run):
    outputs = [word for ending in ENDINGS for word in ("-o", f"p.{ending}")]
    _, out, _ = run("generate", "--seed", "4711", "--json", *outputs)
    (piece,) = json.loads(out)["pieces"]
    for ending in ENDINGS:
        assert b"4711" in Path(f"p.{ending}").read_bytes()
    for ending in ("mid", "musicxml", "abc", "json"):
        (scored,) = json.loads(run("score", f"p.{ending}", "--json")[1])["pieces"]
        assert (scored["notes"], scored["metrics"]) == (piece["notes"], piece["metrics"])


def test_several_pieces_become_numbered_files_or_one_tunebook(run, tmp_path):
    run("sample", "--count", "10", "-o", "p.mid", "-o", "book.abc")
    assert sorted(p.name for p in tmp_path.iterdir())[:3] == ["book.abc", "p-01.mid", "p-02.mid"]
    assert len(bagana.read("book.abc").tunes) == 10


def test_score_shows_where_the_unwords_are(run):
    _, out, _ = run("score", "5", "4", "2′", "F")
    assert "Unword 4 2 1 at note 2" in out
    assert "G2  A2  C2  F2" in out


MELODY = REFERENCE["tew-semagn-hagere"]["stand_in_melody"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--pattern", "||: A B", "--lengths", "A=2,B=2"], "never closed"),
        (["--pattern", "A B", "--lengths", "A=2"], "B has no length"),
        (["--pattern", "A", "--lengths", "A=0"], "length 0"),
        (["--pattern", "A", "--lengths", "A=20001"], "the limit is 20,000"),
        (["--first", "7"], "Unknown finger '7'"),
        (["--objective", "XYu"], "Unknown objective"),
        (["--template", "yibelahalla"], "Did you mean yibelahala"),
        (["--tuning", "C2,D2"], "one pitch for each"),
        (["-o", "piece.mp3"], "Unknown file ending"),
        (["-o", "nowhere/piece.mid"], "no folder"),
        (["--pattern", "A", "--lengths", "A=9000", "-o", "a.wav"], "seconds of sound"),
        (
            ["--pattern", "A A", "--lengths", "A=2", "--pin", "1=4", "--pin", "3=5"],
            "cannot all hold",
        ),
        (["--lowest", "F2"], "note 31 (A2.6) is pinned to 2; no note below F2"),
        (["--template-melody", "4 5 1"], "has 3 notes"),
        (["--template-melody", MELODY[:-1] + "3"], "does not fit"),
        (["--pattern", "A", "--lengths", "A=5", "--objective", "XEi"], "--template-melody"),
        (["--count", "0"], "1 piece or more"),
        (["--time-limit", "nan"], "more than 0"),
    ],
)
def test_bad_input_gets_one_message_before_any_search(run, monkeypatch, arguments, message):
    monkeypatch.delattr("bagana.search.solver.search")
    code, out, err = run("generate", *arguments)
    assert (code, out, err.count("Error:")) == (1, "", 1)
    assert message in err


def test_a_file_is_replaced_only_with_force_and_an_input_never(run):
    Path("p.abc").write_text("mine")
    assert "--force" in run("generate", "-o", "p.abc")[2]
    assert Path("p.abc").read_text() == "mine"
    assert run("generate", "-o", "p.abc", "--force")[0] == 0
    written = Path("p.abc").read_text()
    assert "inputs" in run("generate", "--template", "p.abc", "-o", "./p.abc", "--force")[2]
    assert "inputs" in run("score", ".", "-o", "p.abc", "--force")[2]
    assert Path("p.abc").read_text() == written


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_spoils_no_file_and_leaves_none(monkeypatch, tmp_path, failure):
    old, calls = tmp_path / "old.mid", iter([None, failure])
    old.write_text("mine")

    def fsync(_):
        if error := next(calls):
            raise error

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises((bagana.OutputError, KeyboardInterrupt)):
        bagana.write(bagana.score("4 2"), old, tmp_path / "new.abc", force=True)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "mine")


def test_a_hostile_title_stays_text_in_the_terminal_and_in_csv(run):
    Path("t.toml").write_text('title = "=1+1\\u001b[2J\\n../x"\npattern = "A"\nlengths = "A=3"')
    _, out, _ = run("score", "4 2 3", "--template", "t.toml")
    assert "\x1b" not in out + run("generate", "--template", "t.toml")[1]
    Path("t.txt").write_text("=1+1: 4 2 3")
    run("score", "t.txt", "-o", "scores.csv")
    assert Path("scores.csv").read_text().splitlines()[1].startswith("'=1+1,")


def test_help_and_import_load_no_heavy_library():
    code = (
        "import sys, bagana.cli.main as m; m.app(['--help'], standalone_mode=False);"
        "print(sys.modules.keys() & {'numba', 'ortools', 'matplotlib', 'verovio'})"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("set()\n")


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("count", ["1", "6"])
def test_ctrl_c_writes_the_best_so_far(tmp_path, count):
    command = [sys.executable, "-m", "bagana", "generate", "--time-limit", "5", "--count", count]
    with subprocess.Popen(
        [*command, "-o", tmp_path / "p.json"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        next(line for line in process.stderr if line.startswith(("Searching", "Composing")))
        process.send_signal(signal.SIGINT)
        assert "best so far" in process.stderr.read()
    saved = json.loads((tmp_path / "p.json").read_text())
    assert (process.returncode, saved["interrupted"]) == (0, True)
    assert saved["pieces"][0]["metrics"]["unwords"] == 0


def test_what_a_format_has_no_place_for_is_named_once(run):
    marks = tuple(NoteMark(n, sign) for n in (0, 1) for sign in (Ornament("trill"), Slur(2)))
    song = typed_tune("A", "A=3", "1 1 2", "G4 A4 G4", "G", marks=marks, words=(("la",) * 3,) * 2)
    songs = map(str, bagana.write([song, song], "song.musicxml"))
    err = run("score", *songs, "--key", "A", "-o", "a.mid", "-o", "a.wav", "-o", "a.abc")[2]
    [midi, wav] = [line for line in err.splitlines() if "no place" in line]
    assert "a.mid" in midi and "verses beyond" in midi and "a.wav" in wav and "the words" in wav
    assert [midi.count(name) for name in ("slurs", "ornaments")] == [1, 1]
