"""Music goes in and out with no file. music21 and mido are the independent readers."""

import io

import mido
import music21
import numpy as np
import pytest

import bagana
from bagana import MusicData
from tests.synthetic import reels

ABC = 'X:1\nT:Aïr\nM:4/4\nL:1/4\nQ:1/4=120\nK:G\n|:"G"GABc|"D"BAFG:|\n'
PITCHES = [67, 69, 71, 72, 71, 69, 66, 67]
AIR = MusicData(ABC, "abc")


def stream():
    return music21.converter.parse("tinyNotation: 4/4 g4 a b c' b a f# g")


GIVEN = {
    "text": lambda: MusicData(ABC, " .ABC"),
    "bytes": lambda: ABC.encode("cp1252"),
    "open text": lambda: io.StringIO(ABC),
    "open MIDI": lambda: io.BytesIO(bagana.to_midi(PITCHES)),
    "typed": lambda: MusicData("G4 A4 B4 C5 B4 A4 F#4 G4", "text"),
    "stream": stream,
    "numbers": lambda: PITCHES,
    "array": lambda: np.array(PITCHES),
}


@pytest.fixture(scope="module")
def style():
    return bagana.train(reels(8)).style


def midi(music):
    return [pitch.midi for pitch in music.pitches]


@pytest.mark.parametrize("given", GIVEN.values(), ids=GIVEN)
def test_it_is_taken_wherever_a_tune_is(given, style):
    assert [midi(tune) for tune in bagana.read(given(), [given()]).tunes] == [PITCHES] * 2
    assert bagana.predict(given(), style=style).table()["pitch"] == PITCHES
    assert midi(bagana.score(given(), style=style).piece) == PITCHES
    assert len(bagana.generate(style=style, template=given(), seed=1).piece.notes) == 8
    assert midi(bagana.generate(style=style, start=given(), seed=1).piece)[:8] == PITCHES


def test_a_stream_is_left_as_it_was_and_gains_no_credit():
    loose = music21.stream.Stream([music21.note.Note(pitch) for pitch in PITCHES])
    opus = music21.stream.Opus([music21.stream.Score([stream()]) for _ in range(2)])
    tunes = bagana.read(loose, opus).tunes
    assert [(midi(tune), tune.credits) for tune in tunes] == [(PITCHES, ())] * 3
    assert [tune.title for tune in tunes] == ["Tune 1", "Tune 2", "Tune 3"]
    assert len(loose) == 8


def test_text_is_not_decoded_again_by_what_it_declares():
    declared = bagana.to_musicxml(AIR).replace("UTF-8", "ISO-8859-1")
    assert "ISO" in declared
    assert bagana.read(MusicData(declared, "musicxml")).tunes[0].title == "Aïr"


def test_an_open_file_goes_by_its_name_and_stays_open(tmp_path):
    (path := tmp_path / "song.csv").write_text("pitch,beats\n60,2\n62,1\n")
    with path.open() as file:
        [tune] = bagana.read(file).tunes
        assert not file.closed
    assert (tune.title, midi(tune)) == ("song", [60, 62])


def test_the_numbers_of_a_stated_alphabet_are_not_pitches():
    style = bagana.train([20, 30, 40, 30], [30, 20, 40, 20], alphabet=[20, 30, 40]).style
    assert bagana.score([20, 30, 40], style=style).piece.notes == (20, 30, 40)


def test_each_output_has_the_music(tmp_path):
    played = [
        m.note
        for m in mido.MidiFile(file=io.BytesIO(bagana.to_midi(PITCHES)))
        if m.type == "note_on" and m.velocity
    ]
    assert played == PITCHES
    score = bagana.to_music21(AIR)
    assert [note.pitch.midi for note in score[music21.note.Note]] == PITCHES
    assert score.metadata.bestTitle == "Aïr"
    paths = bagana.write(bagana.read(AIR), *(tmp_path / f"a.{e}" for e in ("abc", "xml", "mid")))
    given = bagana.to_abc(AIR).encode(), bagana.to_musicxml(AIR).encode(), bagana.to_midi(AIR)
    assert tuple(path.read_bytes() for path in paths) == given


def test_timed_notes_play_the_repeat_and_the_chords():
    notes = bagana.timed_notes(AIR)
    melody = [note[:3] for note in notes if note.part == "Melody"]
    assert melody == [(beat / 2, 0.5, pitch) for beat, pitch in enumerate(PITCHES * 2)]
    assert {n.midi % 12 for n in notes if n.part == "Chords" and n.start == 2} == {2, 6, 9}


@pytest.mark.parametrize(
    ("call", "why"),
    [
        (lambda: bagana.to_midi([PITCHES, PITCHES]), "That is 2 tunes"),
        (lambda: bagana.to_abc([AIR, MusicData("<a>", "musicxml")]), "Tune 2: .*damaged"),
        (lambda: bagana.to_abc(MusicData(ABC[4:], "lilypond")), "not supported"),
        (lambda: bagana.read([60, 200]), "200 is no pitch"),
        (lambda: bagana.read(io.TextIOWrapper(io.BytesIO(b"\xff"), "utf-8")), "Use 'rb'"),
        (lambda: MusicData(b" " * 10**8, "abc"), "the limit is"),
    ],
)
def test_what_cannot_be_read_is_refused(call, why):
    with pytest.raises(bagana.InputError, match=why):
        call()
