"""What the manual says of its examples, held against what they print and write.

Each function is named for its page, and is given that page's text, folder and printed output.
"""

import csv
import json
import re
import wave

import numpy as np
import pytest

import bagana


def tunes(path):
    return bagana.read(path).tunes


def keys_in_table(text, heading):
    """The names in the first column of the table with this heading."""
    table = text[text.index(f"| {heading} |") :].split("\n\n")[0]
    return {
        name for row in table.splitlines() for name in re.findall(r"`(\w+)`", row.split("|")[1])
    }


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def teaching(text, folder, printed):
    allowed = set(re.search(r"--allow '(.*?)'", text)[1].split())
    exercises = re.findall(r"\|\|: A B :\|\| A\n\n  A (.*)\n.*\n  B (.*)\n.*\n  A (.*)", printed)
    assert len(exercises) == 5
    assert all(a == again and set(f"{a} {b}".split()) == allowed for a, b, again in exercises)
    [song] = tunes(folder / "song.txt")
    assert [timing.duration for timing in song.rhythm].count(2) == 2
    assert re.search(r"A +4  2  4  5  1 ", printed)
    assert "similarity 70%" in printed
    assert ">la<" in (folder / "variation.html").read_text()


def cli(text, folder, printed):
    result = json.loads((folder / "piece.json").read_text())
    assert {*result["pieces"][0], "is_control"} == keys_in_table(text, "Key of a piece")
    assert set(result) >= {"seed", "pieces", "notices", "skipped", "interrupted"}
    first, variants = tuple(result["pieces"][0]["notes"]), tunes(folder / "variants.abc")
    assert [tune.notes[:13] for tune in variants] == [(*first[:12], 5)] * 3
    assert len(rows(folder / "drawn.csv")) == 20
    assert "A: 2 bars, twice, then 1 more" in printed


def inputs(text, folder, printed):
    [tune] = bagana.inspect(folder / "little.abc").to_json()["tunes"]
    assert set(tune) == keys_in_table(text, "Key of a tune")
    assert "E minor, 4/4\n  Part 1   Flute, 7 notes (the melody)" in printed


def predict(text, folder, printed):
    assert set(rows(folder / "notes.csv")[0]) == keys_in_table(text, "Column")


def research(text, folder, printed):
    notes = [(row["note"], float(row["information"])) for row in rows(folder / "check.csv")]
    assert [note for note, _ in notes].count("9") == 3
    assert all(bits >= 8 if note == "9" else bits <= 5 for note, bits in notes)
    with wave.open(str(min(folder.glob("stimulus*.wav")))) as sound:
        rate = sound.getframerate()
        samples = np.frombuffer(sound.readframes(rate // 8), np.int16)[:: sound.getnchannels()]
    power = abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    assert power[power.argmax() - 4 : power.argmax() + 5].sum() > 0.99 * power.sum()
    found, proved = (
        json.loads((folder / f"{name}.json").read_text()) for name in ("found", "proved")
    )
    assert found["pieces"][0]["metrics"]["XE"] == pytest.approx(proved["bound"], abs=1e-5)


def templates(text, folder, printed):
    shown = re.search(r"```text\n(A: 8 bars.*?)```", text, re.S)[1]
    assert " ".join(shown.split()) in " ".join(printed.split())
    assert all(f">{word}<" in (folder / "song.svg").read_text() for word in ("riv", "home"))


def writing_tunes(text, folder, printed):
    new, [dorian] = tunes(folder / "new.abc"), tunes(folder / "dorian.abc")
    assert (len(new), str(dorian.key)) == (5, "A dorian")
    assert min(pitch.midi for pitch in dorian.pitches) >= 55
    assert [section.times for section in dorian.form.pattern.sections][-2:] == [2, 2]
    second, [varied] = new[1], tunes(folder / "variation.abc")
    changed = sum(a != b for a, b in zip(second.pitches, varied.pitches, strict=True))
    assert varied.rhythm == second.rhythm
    assert changed / len(varied.notes) == pytest.approx(0.3, abs=0.1)
    [kept], first_part = tunes(folder / "new-second-part.abc"), second.form.parts[0].notes.stop
    assert kept.pitches[:first_part] == second.pitches[:first_part] != kept.pitches
    [continued] = tunes(folder / "continued.abc")
    assert " ".join(map(str, continued.pitches[:6])) == "D4 F#4 A4 D5 F#5 D5"
    [acacia], [like] = (
        tunes("music21:ryansMammoth/AcaciaReel.abc"),
        tunes(folder / "like-acacia.abc"),
    )
    assert (str(like.key), like.rhythm) == (str(acacia.key), acacia.rhythm)
    [chorded] = tunes(folder / "over-chords.mid")
    assert [str(change.chord) for change in chorded.chords[:5]] == ["G", "C", "D", "Em", "D7"]
    [mine] = tunes(folder / "mine.musicxml")
    assert (mine.title, mine.key.tonic.name, mine.notes) == ("The Long Road", "G", varied.notes)
    assert mine.chords


CLAIMS = {
    check.__name__.replace("_", "-"): check
    for check in (teaching, cli, inputs, predict, research, templates, writing_tunes)
}
