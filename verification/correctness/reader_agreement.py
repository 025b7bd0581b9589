"""Check the MusicXML, kern and MIDI readers, and the key estimate, on music21's corpus.

    python -m verification.correctness.reader_agreement [--every N]

MusicXML and kern: the written pitches and lengths against music21's reading of the top part.
MIDI: abc2midi's files of Ryan's tunes, as they are and played loosely, against the ABC.
Keys: the estimate from the notes alone, against the key that each ABC tune states.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import mido
import music21

from bagana.core.music.tune import Tune
from bagana.formats.readers.key_finding import estimate_key
from bagana.formats.readers.reading import read_tunes
from bagana.formats.readers.staff import Tone, ticks
from verification.correctness.abc2midi_agreement import unadorned

CORPUS = Path(music21.__file__).parent / "corpus"


def report(name: str, results: Iterable[tuple[str, bool]]) -> None:
    listed = list(results)
    wrong = [place for place, agrees in listed if not agrees]
    right = len(listed) - len(wrong)
    print(f"{name}: {right}/{len(listed)} = {right / len(listed):.1%}", *wrong[:6])


def written(tunes: Iterable[Tune]) -> list[tuple[int, Fraction]]:
    return [(p.midi, t.duration) for x in tunes for p, t in zip(x.pitches, x.rhythm, strict=True)]


def by_music21(path: Path) -> list[tuple[int, Fraction]]:
    parts = music21.converter.parse(path, forceSource=True).parts
    part = next((part for part in parts if "sopran" in str(part.partName).lower()), parts[0])
    notes = (note for note in part.stripTies().flatten().notes if note.quarterLength)
    return [(max(p.midi for p in note.pitches), Fraction(note.quarterLength)) for note in notes]


def loosely(source: Path, target: Path, seed: int) -> None:
    """Onsets up to a 128th note early or late; notes held for 70% to 120% of their length."""
    draw, file = random.Random(seed), mido.MidiFile(source)
    events, starts, now = [], {}, 0
    for event in mido.merge_tracks(file.tracks):
        now += event.time
        if event.type == "note_on" and event.velocity:
            starts[event.note] = now, event
        elif event.type in ("note_on", "note_off") and event.note in starts:
            start, onset = starts.pop(event.note)
            early = max(0, start + round(draw.uniform(-1, 1) * file.ticks_per_beat / 32))
            held = round((now - start) * draw.uniform(0.7, 1.2))
            events += [(early, onset), (early + held, event)]
        elif event.type in ("time_signature", "set_tempo"):
            events.append((now, event))
    events.sort(key=lambda timed: timed[0])
    befores = [0, *(time for time, _ in events)]
    track = [e.copy(time=t - before) for (t, e), before in zip(events, befores, strict=False)]
    mido.MidiFile(ticks_per_beat=file.ticks_per_beat, tracks=[mido.MidiTrack(track)]).save(target)


def midi_agreement(paths: Iterable[Path], folder: Path) -> None:
    results: dict[str, list[tuple[str, bool]]] = {}
    abc, exact, loose = folder / "tune.abc", folder / "exact.mid", folder / "loose.mid"
    for seed, path in enumerate(paths):
        # One pass, with no staccato: what is tested is timing, not form.
        text = unadorned(path.read_text("utf-8", "replace")).replace(".", "")
        abc.write_text(text.replace("::", "|").replace(":|", "|").replace("|:", "|") + "\n")
        command = ["abc2midi", str(abc), "-o", str(exact)]
        said = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
        if "Error" in said or "|1" in text or "[" in text or ">" in text or "<" in text:
            continue
        loosely(exact, loose, seed)
        expected = written(read_tunes([abc]).tunes)
        for file in (exact, loose):
            got = written(read_tunes([file]).tunes)
            pitches = [midi for midi, _ in got] == [midi for midi, _ in expected]
            results.setdefault(f"MIDI, {file.stem}, tunes' pitches", []).append(
                (path.name, pitches)
            )
            lengths = [("", a == b) for a, b in zip(got, expected, strict=False) if pitches]
            results.setdefault(f"MIDI, {file.stem}, notes' lengths", []).extend(lengths)
    for name, found in results.items():
        report(name, found)


def finds_key(tune: Tune) -> bool:
    tones = [Tone(pitch.midi, pitch.step) for pitch in tune.pitches]
    key = estimate_key(tones, [ticks(timing.duration) for timing in tune.rhythm])
    return (key.tonic.midi - tune.key.tonic.midi) % 12 == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=5, help="take every Nth file")
    every = parser.parse_args().every
    for name, files in (("MusicXML", "bach/*.mxl"), ("kern", "palestrina/Agnus*.krn")):
        paths = sorted(CORPUS.glob(files))[::every]
        report(name, ((p.name, written(read_tunes([p]).tunes) == by_music21(p)) for p in paths))
    with tempfile.TemporaryDirectory() as folder:
        midi_agreement(sorted(CORPUS.glob("ryansMammoth/*.abc"))[::every], Path(folder))
    for collection in ("ryansMammoth", "essenFolksong"):
        tunes = read_tunes([CORPUS / collection]).tunes[::every]
        report(f"Tonic, {collection}", (("", finds_key(tune)) for tune in tunes))
    return 0


if __name__ == "__main__":
    sys.exit(main())
