"""Tunings in cents, hertz and Scala files, as they are heard."""

import math
import wave
from itertools import accumulate, groupby
from operator import itemgetter

import mido
import numpy as np
import pytest

import bagana
from tests.playable import JIG, tune_in

SCALE = "X:1\nM:4/4\nL:1/4\nQ:1/4=60\nK:C\nC D E F | G A B c |]\n"
RAST = [0, 200, 350, 500, 700, 900, 1050, 1200]
JUST = [1, 9 / 8, 5 / 4, 4 / 3, 3 / 2, 5 / 3, 15 / 8, 2]
JUST_FILE = "! just.scl\n!\n5-limit, 7 notes\n 7\n!\n9/8\n5/4 a third\n4/3\n701.955\n5/3\n15/8\n2\n"
C4, C2 = 261.6256, 65.4064


def above(hertz, cents):
    return [hertz * 2 ** (each / 1200) for each in cents]


def in_wav(result, folder, count):
    """The strongest frequency near the middle of each one-second note."""
    with wave.open(str(bagana.write(result, folder / "t.wav")[0])) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
    notes = (samples[44100 * n + 4410 : 44100 * n + 39690] for n in range(count))
    return [
        abs(np.fft.rfft(note * np.hanning(len(note)), 2**20)).argmax() * 44100 / 2**20
        for note in notes
    ]


def in_midi(result, folder):
    """Each track's frequencies, by its notes and the bends of their channels."""
    tracks = []
    for track in mido.MidiFile(bagana.write(result, folder / "t.mid")[0]).tracks:
        bends, heard = {}, []
        ticks = accumulate(message.time for message in track)
        for _, together in groupby(zip(ticks, track, strict=True), itemgetter(0)):
            messages = [message for _, message in together]
            bends |= {m.channel: m.pitch / 4096 for m in messages if m.type == "pitchwheel"}
            heard += (m.note + bends.get(m.channel, 0) for m in messages if m.type == "note_on")
        tracks.append([440 * 2 ** ((note - 69) / 12) for note in heard])
    return tracks


def assert_heard(result, folder, expected):
    for heard in (in_wav(result, folder, len(expected)), in_midi(result, folder)[0]):
        assert max(abs(1200 * math.log2(a / b)) for a, b in zip(heard, expected, strict=False)) < 1


@pytest.mark.parametrize(
    ("tuning", "expected"),
    [
        ("0 200 350 500 700 900 1050", above(C4, RAST)),
        ("200, 350, 500, 700, 900, 1050, 1200 cents", above(C4, RAST)),
        ("3=350c, B=1050c", above(C4, RAST)),
        ("A4 = 432 Hz", above(C4 * 432 / 440, [0, 200, 400, 500, 700, 900, 1100, 1200])),
        ("264; 297; 330; 352; 396; 440; 495,0 Hz", [264 * ratio for ratio in JUST]),
    ],
)
def test_the_degrees_of_a_key_are_tuned(tuning, expected, tmp_path):
    assert_heard(bagana.score(tune_in(SCALE), tuning=tuning, sound="tone"), tmp_path, expected)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16"])
def test_a_scala_file_is_heard_from_the_tonic_of_any_key(encoding, tmp_path):
    (path := tmp_path / "JUST.SCL").write_text(JUST_FILE, encoding, newline="\r\n")
    result = bagana.score(tune_in(SCALE), tuning=str(path), key="A4", sound="tone")
    assert_heard(result, tmp_path, [440 * ratio for ratio in JUST])


@pytest.mark.parametrize(
    ("tuning", "expected"),
    [
        ("88.5,66,74.25,111,99.5Hz", [88.5, 66, 74.25, 111, 99.5]),
        ("480 0 240 960 720", above(C2, [480, 0, 240, 960, 720])),
        ("F2-20c C2 D2+40 A2+60c G2+20c", above(C2, [480, 0, 240, 960, 720])),
        ("five.scl", above(C2, [480, 0, 240, 960, 720])),
    ],
)
def test_fingers_are_tuned(tuning, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "five.scl").write_text("\n5\n240.\n480.\n720.\n960.\n2/1\n")
    assert_heard(
        bagana.score("1 2 3 4 5", tuning=tuning, sound="tone", tempo=60), tmp_path, expected
    )


def test_a_maqam_typed_as_symbols_is_tuned(tmp_path):
    names = ["rast", "dukah", "sikah", "jaharkah"]
    (path := tmp_path / "maqam.txt").write_text(f"{' '.join(names * 2)}\n{' '.join(names[::-1])}\n")
    style = bagana.train(path, alphabet=names).style
    result = bagana.score(names, style=style, tuning="0 200 350 500", sound="tone", tempo=60)
    assert_heard(result, tmp_path, above(C4, RAST[:4]))


@pytest.mark.parametrize("arrange", [None, "bass", "satb"])
def test_every_note_of_the_chords_and_voices_is_tuned(arrange, tmp_path):
    tracks = in_midi(bagana.score(tune_in(JIG), tuning="3=350c 6=870c", arrange=arrange), tmp_path)
    cents = [
        {round(1200 * math.log2(hertz / 349.228)) % 1200 for hertz in track} for track in tracks
    ]
    assert all(350 in own and not own & {400, 900} for own in cents[:2])


@pytest.mark.parametrize("ending", ["abc", "musicxml", "mid", "json"])
@pytest.mark.parametrize("is_pitched", [True, False])
def test_a_tuned_piece_reads_back_as_it_sounded(ending, is_pitched, tmp_path):
    given, tuning = (tune_in(SCALE), "3=350c") if is_pitched else ("1 2 3 4 5", "450 0 240 960 720")
    old = bagana.score(given, tuning=tuning)
    new = bagana.score(bagana.write(old, tmp_path / f"old.{ending}"), title="Again")
    (other := tmp_path / "new").mkdir()
    assert new.piece.notes == old.piece.notes and in_midi(new, other) == in_midi(old, tmp_path)


def test_equal_takes_a_tuning_away():
    tuned = bagana.score(tune_in(SCALE), tuning="3=350c")
    assert bagana.score(tuned, tuning="equal").piece.tune.temperament is None


@pytest.mark.parametrize(
    ("tuning", "message"),
    [
        ("264 297 330 352 396 440 495", "cents or in hertz"),
        ("3=700c", "another note"),
        ("3=350c E=360c", "one written note"),
        ("0 3=350c", "Name each note"),
        ("A=0Hz", "more than 0 hertz"),
        ("missing.scl", "missing.scl"),
    ],
)
def test_a_tuning_in_doubt_is_refused(tuning, message):
    with pytest.raises(bagana.InputError, match=message):
        bagana.score(tune_in(SCALE), tuning=tuning)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" 7\n", " 8\n", "not a whole Scala file"),
        ("701.955", "702", "write 702.0"),
        ("5/3", "5/0", "nor a ratio"),
        ("15/8\n2\n", "15/8\n3/1\n", "does not repeat at the octave"),
    ],
)
def test_a_faulty_scala_file_is_refused_with_its_cause(old, new, message, tmp_path):
    (path := tmp_path / "just.scl").write_text(JUST_FILE.replace(old, new))
    with pytest.raises(bagana.InputError, match=message):
        bagana.score(tune_in(SCALE), tuning=path)
