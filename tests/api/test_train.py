"""`bagana.train` and `bagana train`, from files to files."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import bagana
from bagana.core.music.rhythm import plain_rhythm

CORPUS = Path(__file__).parents[2] / "corpus"
BOOK = {
    "In D": ("4/4", "D", "|: DEFG AFED :|"),
    "In G, higher": ("4/4", "G", "|: gabc' d'bag :|"),
    "Written out": ("4/4", "C", "CDEF GEDC | CDEF GEDC |"),
    "Jig": ("6/8", "G", "GBd dBG | ABA G3 |"),
    "Dorian": ("4/4", "Edor", "|: EFGA BGFE :|"),
    "One note": ("4/4", "C", "C8 |"),
}


@pytest.fixture
def folder(tmp_path):
    book = (
        f"X:{n}\nT:{title}\nM:{metre}\nL:1/8\nK:{key}\n{notes}\n\n"
        for n, (title, (metre, key, notes)) in enumerate(BOOK.items(), 1)
    )
    (tmp_path / "tunes").mkdir()
    (tmp_path / "tunes" / "book.abc").write_text("".join(book))
    return tmp_path / "tunes"


def typed(tmp_path, text):
    (tmp_path / "songs.txt").write_text(text, "utf-8")
    return tmp_path / "songs.txt"


def titles(training):
    return [title for title, _ in training.held_out]


def command(folder, *arguments):
    launch = [sys.executable, "-c", "from bagana.cli.main import main; main()", "train"]
    return subprocess.run(
        [*launch, *map(str, arguments)], cwd=folder, capture_output=True, text=True
    )


def test_every_mode_is_learned_and_everything_else_is_reported(folder):
    (folder / "broken.mid").write_bytes(b"MThd\0")
    training = bagana.train(folder)
    why = {re.split(r"[/\\]|, ", notice.where)[-1]: notice.why for notice in training.skipped}
    assert titles(training) == ["In D", "Jig", "Dorian"]
    assert training.style.modes == (("major", 2), ("dorian", 1))
    assert training.to_json()["metres"] == {"4/4": 2, "6/8": 1}
    assert why.keys() == {"broken.mid", "X:2", "X:3", "X:6"}
    assert "duplicate of" in why["X:3"] and "X:1" in why["X:3"]
    assert [str(degree) for degree in training.style.alphabet] == ["1", "2", "3", "4", "5"]


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"mode": "Dor"}, ["Dorian"]),
        ({"mode": "all"}, ["In D", "Jig", "Dorian"]),
        ({"metre": "6/8"}, ["Jig"]),
        ({"tune": "in "}, ["In D"]),
    ],
)
def test_options_select_among_the_tunes(folder, options, wanted):
    assert titles(bagana.train(folder, **options)) == wanted


def test_every_tune_is_accounted_for(folder):
    (folder / "broken.mid").write_bytes(b"MThd\0")
    run = command(folder, ".", "--mode", "major", "--metre", "4/4")
    assert (
        "Learned 1 tune and left out 6: 1 in another mode, 1 in another metre, 2 duplicates, 1 too "
        "short or with another kind of notes and 1 file or tune that could not be read."
    ) in " ".join(run.stdout.split())
    assert "all of it stays in the private companion file" in run.stderr


def test_tunes_that_were_not_selected_are_listed_with_the_reason(folder):
    found = bagana.train(folder, tune="i", mode="major", metre="6/8").to_json()
    reasons = [notice["why"] for notice in found["passed_over"]]
    assert len(reasons) == found["tally"]["read"] - found["tunes"] == 5
    assert reasons.count("It is in 4/4, and you asked for 6/8.") == 3
    assert "It is in dorian, and you asked for major." in reasons


def test_each_mode_has_the_chain_of_its_own_tunes(folder):
    style = bagana.train(folder).style
    for mode in ("major", "dorian"):
        assert style.in_mode(mode).chains[0] == bagana.train(folder, mode=mode).style.chains[0]
    assert [str(style.in_mode(m).key) for m in ("minor", "lydian")] == ["E dorian", "D major"]


def test_tunes_in_hand_train_as_their_files_do(folder):
    reading, style = bagana.read(folder), bagana.train(str(folder)).style
    assert bagana.train(reading).style == bagana.train(list(reading.tunes)).style == style


def test_of_pitches_and_fingers_the_commoner_is_learned(folder):
    typed(folder, "4 2 4 5\n")
    training = bagana.train(folder)
    assert training.style.key
    assert any("songs.txt" in n.where and "It has fingers" in n.why for n in training.skipped)
    training = bagana.train(folder, CORPUS / "songs")
    assert len(training.held_out) == 38
    assert sum("It has pitches" in notice.why for notice in training.skipped) == 3


def test_fingers_get_all_five_strings_and_the_built_in_tunings(tmp_path):
    style = bagana.train(typed(tmp_path, "4 2' 4 2\n4 4 2\n")).style
    assert (style.alphabet, style.tunings) == ((2, 3, 1, 5, 4), bagana.load_style().tunings)


def test_a_stated_alphabet_keeps_its_order(tmp_path):
    style = bagana.train(typed(tmp_path, "do re mi\nmi re do\n"), alphabet="do re mi fa").style
    assert (style.alphabet, style.tunings) == (("do", "re", "mi", "fa"), ())


def test_numbers_that_are_stated_in_order_are_not_the_bagana_s_fingers(tmp_path):
    style = bagana.train(typed(tmp_path, "1 2 3 4 5\n5 3 1\n"), alphabet="1 2 3 4 5").style
    assert (style.alphabet, style.tunings) == ((1, 2, 3, 4, 5), ())
    pitches = bagana.score("1 2 3 4 5", style=style).pieces[0].pitches
    assert list(pitches) == sorted(pitches)


def test_one_tune_of_too_many_symbols_does_not_stop_the_rest():
    def tune(title, notes):
        count = len(notes)
        return bagana.Tune(title, bagana.Form.through_composed(count), notes, plain_rhythm([count]))

    training = bagana.train(tune("wide", tuple(range(200))), tune("plain", (199, 7, 7, 8)))
    assert titles(training) == ["plain"]
    assert [(n.where, "120 symbols" in n.why) for n in training.skipped] == [("wide", True)]


def test_endless_repeats_are_refused_before_they_are_all_unrolled(tmp_path):
    with pytest.raises(bagana.LimitError, match="played notes in one training"):
        bagana.train(typed(tmp_path, f"||: {'4 2 ' * 90}:||x1000\n" * 60))


def test_with_nothing_to_learn_the_causes_are_given(tmp_path):
    with pytest.raises(bagana.InputError, match=r"(?s)no tune to learn.*'6' is not a finger"):
        bagana.train(typed(tmp_path, "4 2 6 1\n"))


def test_the_style_and_its_companion_are_written_together_or_not_at_all(folder, tmp_path):
    training, path = bagana.train(folder), tmp_path / "s.json"
    (tmp_path / "s.melodies.json").write_text("mine")
    with pytest.raises(bagana.OutputError, match=r"s\.melodies\.json exists"):
        bagana.write(training, path)
    assert not path.exists()
    assert bagana.write(training, path, force=True) == [path, tmp_path / "s.melodies.json"]
    assert bagana.load_style(path) == training.style
    assert not re.search("In D|Jig|book", path.read_text())
    with pytest.raises(bagana.InputError, match="companion"):
        bagana.write(training.style, tmp_path / "s.melodies.json", force=True)


def test_a_style_kept_among_its_tunes_can_be_trained_again(folder):
    first = bagana.train(folder)
    bagana.write(first, folder / "s.json")
    bagana.write(bagana.train(folder), folder / "s.json", force=True)
    assert bagana.load_style(folder / "s.json") == first.style


def test_pieces_read_from_a_folder_are_never_replaced(tmp_path):
    bagana.write(bagana.score("4 2 3 1 5 4"), tmp_path / "piece.json")
    with pytest.raises(bagana.OutputError, match="the inputs"):
        bagana.write(bagana.train(tmp_path), tmp_path / "piece.json", force=True)


def test_the_command_learns_the_built_in_style_from_its_synthetic_songs(tmp_path):
    run = command(tmp_path, CORPUS / "songs", "-o", "style.json", "--json")
    result, paper = json.loads(run.stdout), bagana.load_style()
    assert (result["tunes"], result["skipped"]) == (37, [])
    assert result["E"] == pytest.approx(1.7, abs=0.1)
    assert result["transitions"]["4"]["2"] == pytest.approx(0.502, abs=0.05)
    assert [4, 1, 4] in result["unwords"]
    style = bagana.load_style(tmp_path / "style.json")
    assert all(style.corpus.longest_copy(w.notes).length < len(w.notes) for w in paper.unwords)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--unword-lengths", "two"], "such as 2,3,4"),
        (["-o", "style.txt"], "file ending"),
        (["--mode", "lydian"], "They have: major"),
    ],
)
def test_the_command_gives_one_message_for_bad_input(folder, arguments, message):
    run = command(folder, ".", *arguments)
    assert (run.returncode, run.stdout) == (1, "")
    assert message in run.stderr and "Traceback" not in run.stderr


def test_the_synthetic_songs_are_what_their_script_draws():
    drawn = subprocess.check_output([sys.executable, CORPUS / "draw_songs.py"], text=True)
    assert drawn == (CORPUS / "songs" / "synthetic.txt").read_text()
