"""Every format carries the voices, by readers that are not ours."""

import csv
import json
import re
import shutil
import wave

import numpy as np
import pytest
from attrs import evolve
from music21 import converter

import bagana
from bagana.formats.midi.writer import midi_bytes
from bagana.report.piece_page import tunebook_page
from tests.playable import HYMN, JIG, arranged, tune_in
from tests.random_tunes import random_tune
from tests.report.test_player_sound import RECORD
from verification.correctness.part_writing import midi_parts
from verification.correctness.played_voices import by_abc2midi, is_played_alike

NAMES = {
    "satb": ["Soprano", "Alto", "Tenor", "Bass"],
    "duet": ["Melody", "Second"],
    "bass": ["Melody", "Chords", "Bass"],
}


@pytest.mark.parametrize("kind", NAMES)
def test_musicxml_has_a_part_for_each_voice_that_plays_as_the_midi_file_does(kind, tmp_path):
    tune = arranged(HYMN, kind)
    [path] = bagana.write(tune, tmp_path / "tune.musicxml")
    score = converter.parse(path)
    assert [part.partName for part in score.parts] == NAMES[kind]
    for part, (_, notes) in zip(score.parts, midi_parts(midi_bytes(tune)), strict=True):
        played = part.expandRepeats().stripTies().flatten().getElementsByClass(["Note", "Chord"])
        played = played.getElementsNotOfClass("Harmony")
        theirs = sorted((float(n.offset) + 3, pitch.midi) for n in played for pitch in n.pitches)
        assert theirs == [(start, midi) for start, _, midi in notes]
        assert (played[1].lyric == "light") == (kind != "bass" or part is score.parts[0])


@pytest.mark.skipif(not shutil.which("abc2midi"), reason="abc2midi is not on the PATH")
@pytest.mark.parametrize("kind", NAMES)
def test_abc2midi_plays_the_voices_as_we_do(kind):
    moved = "X:1\nM:2/4\nL:1/4\nK:D transpose=-2\n|: D F | A F :|\nK:F\nM:3/4\nF A c | G E F |]\n"
    tunes = [
        evolve(tune_in(HYMN), marks=()),
        tune_in(JIG),
        tune_in(moved),
        *map(random_tune, range(8)),
    ]
    for tune in (tune for tune in tunes if tune.key):
        assert is_played_alike(bagana.score(tune, arrange=kind).piece.tune, by_abc2midi)


@pytest.mark.skipif(not shutil.which("abc2midi"), reason="abc2midi is not on the PATH")
@pytest.mark.parametrize("kind", NAMES)
def test_a_fermata_leaves_the_voices_together_in_abc2midi(kind, tmp_path):
    bagana.write(arranged(HYMN.replace("HA d", "HA2"), kind), tmp_path / "tune.abc")
    assert len({round(notes[-1][1], 1) for _, notes in midi_parts(by_abc2midi(tmp_path))}) == 1


@pytest.mark.parametrize("ending", ["abc", "musicxml", "mid", "json"])
def test_the_melody_and_its_chords_read_back_and_the_voices_are_kept_or_named(ending, tmp_path):
    result = bagana.score(tune_in(JIG), arrange="satb", instrument="tenor")
    old, [new] = (
        result.piece.tune,
        bagana.read(bagana.write(result, tmp_path / f"t.{ending}")).tunes,
    )
    assert (new.pitches, new.chords, new.instrument) == (old.pitches, old.chords, old.instrument)
    assert new.arrangement == old.arrangement if ending == "json" else "Alto" in str(new.left_out)


def test_a_damaged_voice_in_a_result_is_refused(tmp_path):
    document = bagana.score(tune_in(JIG), arrange="duet").to_json()
    document["pieces"][0]["arrangement"]["voices"][0]["notes"][3][1] = "9"
    (path := tmp_path / "result.json").write_text(json.dumps(document))
    with pytest.raises(bagana.InputError, match="'Second' does not fit"):
        bagana.score(path)


def test_the_picture_and_the_table_have_the_voices(tmp_path):
    result = bagana.score(tune_in(HYMN), arrange="satb")
    picture, table = bagana.write(result, tmp_path / "t.svg", tmp_path / "t.csv")
    svg = picture.read_text("utf-8")
    assert all(f">{name}<" in svg for name in NAMES["satb"])
    assert list(map(int, re.findall(r'data-note="(\d+)"', svg))) == [
        *range(len(result.piece.notes))
    ]
    [row] = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert row["bass"].split()[-1] in ("G2", "G3")


def test_the_page_sounds_as_the_wav_file_and_each_part_can_be_muted(open_page, tmp_path):
    tune = arranged(
        "X:1\nM:4/4\nL:1\nQ:1/4=120\nK:C\ne | c |]\n", "satb", sound="tone", tuning="3=386c"
    )
    with wave.open(str(bagana.write(tune, tmp_path / "t.wav")[0])) as file:
        written = np.frombuffer(file.readframes(44100 - 4410), "<i2") / 32768

    def played(*muted):
        page = open_page(tunebook_page([tune]))
        for name in muted:
            page.get_by_label(name, exact=True).uncheck()
        return np.array(page.evaluate(RECORD).split(","), float)

    assert np.std(played() - written) < 0.03 * np.std(written)
    spectrum = abs(
        np.fft.rfft(played("Soprano", "Alto", "Tenor") * np.hanning(len(written)), 44100)
    )
    bass = 440 * 2 ** ((tune.arrangement.voices[-1].notes[0].pitches[0].midi - 69) / 12)
    assert np.ptp(np.flatnonzero(spectrum > spectrum.max() / 10)) < 6
    assert spectrum.argmax() == pytest.approx(bass, abs=1)
