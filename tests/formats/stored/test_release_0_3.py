"""What release 0.3.0 saved of one synthetic song, `source.abc`. Its answers are made up."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import bagana
from bagana.editor.store import Store

RELEASED = Path(__file__).parents[2] / "released" / "0.3.0"


def assert_is_the_song(tune):
    assert (tune.title, str(tune.key), tune.tempo) == ("Synthetic song", "D major", 90)
    assert " ".join(map(str, tune.pitches)) == "D4 E4 F#4 G4 A4 E4 G4 B4 A4 G4 F#4 D4"
    assert list(tune.form.played) == [*range(6), *range(12)]
    assert [(c.note, str(c.chord)) for c in tune.chords] == [
        (0, "D"),
        (4, "A"),
        (6, "G"),
        (10, "D"),
    ]
    assert " ".join(tune.words[0]).split()[-3:] == ["mu", "ma", "may"]
    assert "Nobody" in [credit.text for credit in tune.credits]


def assert_is_arranged(tune):
    assert (tune.arrangement.kind, tune.instrument.name) == ("duet", "dulcimer")
    assert tune.temperament.offsets[4] == pytest.approx(-14)
    assert len(tune.marks) >= 2


@pytest.mark.parametrize(
    "name", ["template-3.toml", "record-2.abc", "record-2.musicxml", "record-2.mid"]
)
def test_a_template_and_each_music_file_open(name):
    [tune] = bagana.read(RELEASED / name).tunes
    assert_is_the_song(tune)


def test_a_result_opens_whole():
    [tune] = bagana.read(RELEASED / "result-3.json").tunes
    assert_is_the_song(tune)
    assert_is_arranged(tune)


def test_the_editors_store_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "editor.sqlite3")) as database:
        database.executescript((RELEASED / "editor-2.sql").read_text())
    store = Store(tmp_path)
    tune = store.tune(store.snapshot().state.draft.tune)
    assert_is_the_song(tune)
    assert_is_arranged(tune)


def test_an_instrument_opens():
    tune = bagana.score(
        RELEASED / "source.abc", instrument=RELEASED / "instrument-1.toml"
    ).piece.tune
    assert (str(tune.instrument.lowest), str(tune.instrument.highest)) == ("D3", "D5")


def test_a_key_and_answers_open():
    pooled = bagana.pool_answers(RELEASED / "answers-1.json")
    assert (pooled.answers, pooled.told_apart.value, pooled.new_liking.value) == (2, 1, 3)
