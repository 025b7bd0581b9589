"""Time and peak memory of every command, public function and file format, at three sizes.

    python -m verification.speed.benchmark [WORD...]     only the rows whose name holds a WORD

Each cell runs in a new process. A command's cell is its whole time. A function's cell is its first
call, which pays for imports and loading compiled code, then a later call. Inputs are made here
from fixed seeds and from O'Neill's collection in music21, which no speed was tuned on.
"""

import json
import sys
import tempfile
import zipfile
from pathlib import Path

import bagana
from bagana.core.music.symbols import spelled
from verification.real_tunes import collection
from verification.speed.limit_cases import INSTRUMENT, answers, scala, verse
from verification.speed.processes import BAGANA, succeed

# Free notes in a piece, of which six make a bar and twenty a line of verse; and tunes in a corpus.
# There are as many listeners as tunes, and a test has a pair for every twenty-four notes.
SIZES = {"small": (24, 10), "usual": (120, 100), "ten times": (1200, 1000)}
PATTERN = "||: A B :|| ||: C [1 B :|| [2 D ||"
FORM = "pattern=PATTERN, lengths=LENGTHS"
STYLE = "style = load_style('style.json')"
TUNE = "tune = read('tune.abc').tunes[0]"
WHOLE = "generate --style style.json --form A --bars BARS"
COMMANDS = {
    "generate": "generate FORM",
    "generate, learned style": "generate --style style.json --template tune.toml",
    "generate, a whole tune": WHOLE,
    "generate --start": "generate --style style.json --start opening.abc --form A --bars BARS",
    "generate --redo": "generate --style style.json --from tune.abc --redo 1-2 --count 4",
    "generate --vary": "generate --style style.json --from tune.abc --vary 0.3",
    "generate --vary, built-in style": "generate --from piece.json --vary 0.3 --count 4",
    "generate --chords": "generate --style style.json --template tune.toml --chords G|D",
    "generate --surprise": "generate --style style.json --template tune.toml --surprise 9>=8",
    "generate --surprise, entropy and steps": f"{WHOLE} --surprise entropy:9>=1.5,5=step,7=leap",
    "generate --pairs": f"{WHOLE} --surprise 9>=7 --pairs",
    "generate --words": "generate --style style.json --words words.txt",
    "generate --instrument": f"{WHOLE} --instrument whistle",
    "generate --count 10": "generate FORM --count 10",
    "generate --search paper": "generate FORM --objective XEu --search paper --time-limit 1",
    "sample --count 100": "sample FORM --count 100",
    "sample --count 10, learned style": "sample --style style.json --template tune.toml --count 10",
    "score": "score piece.json",
    "score, a corpus": "score abc --style style.json -o out.csv",
    "score --key --chords auto": "score tune.abc --key A --chords auto -o out.abc",
    "score --instrument, a file": "score tune.abc --instrument own.toml -o out.abc",
    **{
        f"score --arrange {kind}": f"score tune.abc --arrange {kind} -o out.mid"
        for kind in ("bass", "duet", "satb")
    },
    "score --tuning, cents": "score tune.abc --tuning 3=350c,7=1050c -o out.mid",
    "score --tuning, hertz": "score tune.abc --tuning A=432Hz -o out.mid",
    "score --tuning, Scala": "score tune.abc --tuning own.scl -o out.mid",
    "score, to PDF": "score tune.abc --sound harp -o out.pdf",
    "listen, a test": "listen others.abc --style style.json --count PAIRS -o out.html",
    "listen --answers": "listen --answers answers",
    "solve, XEu": "solve FORM --objective XEu",
    "compare, XEu": "compare FORM --objective XEu --seeds 5 -o out.html",
    "inspect": "inspect abc",
    "train": "train abc -o out.json",
    "train, with its page": "train abc -o out.json -o out.html",
    "train --base": "train abc --base style.json -o out.json",
    "predict, no key": "predict keyless.txt --style style.json -o out.csv",
    "predict": "predict abc --style style.json -o out.csv",
    "predict, with its page": "predict abc --style style.json -o out.html",
    "predict --folds 10": "predict abc --folds 10 -o out.json",
}
FUNCTIONS = {
    "briefs": ("", f"briefs({FORM})"),
    "generate": ("", f"generate({FORM}, seed=1)"),
    "generate, XEu": ("", f"generate({FORM}, objective='XEu', seed=1)"),
    "generate, a whole tune": (STYLE, "generate(style=style, form='A', bars=BARS, seed=1)"),
    "generate, redo": (STYLE, "generate(style=style, keep_from='tune.abc', redo=2, seed=1)"),
    "generate, vary": (STYLE, "generate(style=style, keep_from='tune.abc', vary=0.3, seed=1)"),
    **{
        f"{name}, in memory": (TUNE, f"{name}(tune)")
        for name in ("to_abc", "to_musicxml", "to_midi", "timed_notes", "to_music21")
    },
    "read text, in memory": ("text = open('tune.abc').read()", "read(MusicData(text))"),
    "read a stream, in memory": ("stream = to_music21('tune.abc')", "read(stream)"),
    "read numbers, in memory": (f"{TUNE}; midi = [p.midi for p in tune.pitches]", "read(midi)"),
    "sample, 100": ("", f"sample({FORM}, count=100, seed=1)"),
    "score": ("", "score('piece.json').to_json()"),
    "solve, XEu": ("", f"solve({FORM}, objective='XEu', seed=1)"),
    "compare, XEu": ("", f"compare({FORM}, objective='XEu', seeds=5, seed=1)"),
    "inspect": ("", "inspect('abc').to_json()"),
    "train": ("", "train('abc')"),
    "predict": (STYLE, "predict('abc', style=style).table()"),
    "load_style": ("", "load_style('style.json')"),
    "briefs, .toml": ("", "briefs(style='style.json', template='tune.toml')"),
    **{
        f"read .{kind}": ("", f"read('{kind}')")
        for kind in ("abc", "musicxml", "mxl", "krn", "mid", "txt", "csv", "json")
    },
    **{
        f"write .{kind}": ("piece = score('piece.json')", f"write(piece, 'out.{kind}', force=True)")
        for kind in ("abc", "musicxml", "mid", "svg", "wav", "html", "json", "csv")
    },
}
_CALLS = """
import json, pathlib, time
from bagana import *
PATTERN, LENGTHS = {form!r}
BARS = {bars}
{setup}
times = []
for _ in range(2):
    start = time.perf_counter()
    {call}
    times.append(time.perf_counter() - start)
pathlib.Path("times").write_text(json.dumps(times))
"""


def form_of(notes):
    return PATTERN, ",".join(
        f"{n}={notes * k // 12}" for n, k in zip("ABCD", (4, 3, 4, 1), strict=True)
    )


def kern(tune):
    def note(pitch):
        letter = pitch.letter.lower() * (pitch.octave - 3) or pitch.letter * (4 - pitch.octave)
        return "8" + letter + "#" * pitch.alter + "-" * -pitch.alter

    lines = [f"={i // 8}\n" * (i % 8 == 0) + note(pitch) for i, pitch in enumerate(tune.pitches)]
    return "\n".join(["**kern", "*M4/4", *lines, "*-", ""])


def prepare(folder, notes, tunes):
    for kind in ("abc", "musicxml", "mxl", "krn", "mid", "txt", "csv", "json"):
        (folder / kind).mkdir()
    for i, tune in enumerate(tunes):
        bagana.write(tune, *(folder / kind / f"{i}.{kind}" for kind in ("abc", "musicxml", "mid")))
        (folder / "krn" / f"{i}.krn").write_text(kern(tune))
        with zipfile.ZipFile(folder / "mxl" / f"{i}.mxl", "w", zipfile.ZIP_DEFLATED) as archive:
            container = (
                '<container><rootfiles><rootfile full-path="s.xml"/></rootfiles></container>'
            )
            archive.writestr("META-INF/container.xml", container)
            archive.write(folder / "musicxml" / f"{i}.musicxml", "s.xml")
    songs = bagana.sample(pattern="A", lengths="A=100", count=len(tunes), seed=1)
    (folder / "txt/songs.txt").write_text("\n".join(spelled(p.notes) for p in songs.pieces))
    rows = (f"{i},{note}\n" for i, piece in enumerate(songs.pieces) for note in piece.notes)
    (folder / "csv/songs.csv").write_text("title,finger\n" + "".join(rows))
    bagana.write(songs, folder / "json/songs.json")
    pattern, lengths = form_of(notes)
    bagana.write(bagana.sample(pattern=pattern, lengths=lengths, seed=1), folder / "piece.json")
    bagana.write(bagana.train(tunes), folder / "style.json")
    # A template of the wanted length, from real tunes end to end.
    medley = [pair for tune in tunes for pair in zip(tune.notes, tune.rhythm, strict=True)][:notes]
    melody, rhythm = zip(*medley, strict=True)
    tune = bagana.Tune("Medley", bagana.Form.through_composed(notes), melody, rhythm, tunes[0].key)
    template = bagana.briefs(style=folder / "style.json", template=tune).specs[0].template
    bagana.write(template, folder / "tune.toml")
    bagana.write(tune, folder / "tune.abc")
    opening = bagana.Tune(
        "Opening", bagana.Form.through_composed(6), melody[:6], rhythm[:6], tune.key
    )
    bagana.write(opening, folder / "opening.abc")
    (folder / "words.txt").write_text(verse(max(2, notes // 20)))
    (folder / "own.toml").write_text(INSTRUMENT)
    (folder / "own.scl").write_text(scala(24))
    (folder / "keyless.txt").write_text("\n".join(" ".join(map(str, t.pitches)) for t in tunes))
    bagana.write(collection("airds")[:100], folder / "others.abc")
    answers(len(tunes), folder=folder / "answers")


def command_cell(line, folder, notes):
    pattern, lengths = form_of(notes)
    form = ["--pattern", pattern, "--lengths", lengths]
    filled = {"FORM": form, "BARS": [str(notes // 6)], "PAIRS": [str(notes // 24)]}
    words = [w for word in line.split() for w in filled.get(word, [word])]
    done = succeed([BAGANA, *words, *["--force"] * ("-o" in words)], cwd=folder)
    return f"{done.seconds:.2f} s, {done.megabytes:.0f} MB"


def function_cell(code, folder, notes):
    program = _CALLS.format(form=form_of(notes), bars=notes // 6, setup=code[0], call=code[1])
    done = succeed([sys.executable, "-c", program], cwd=folder)
    first, later = json.loads((folder / "times").read_text())
    return f"{first * 1e3:,.0f} / {later * 1e3:,.1f} ms, {done.megabytes:.0f} MB"


def main(*words):
    tunes = collection("oneills")
    # Compiling is timed by `startup`, so it is done beforehand here.
    bagana.generate(search="paper", time_limit=0.01)
    bagana.generate(style=bagana.train(tunes[:9]))
    bagana.sample()
    with tempfile.TemporaryDirectory() as scratch:
        folders = {Path(scratch, name): size for name, size in SIZES.items()}
        for folder, (notes, count) in folders.items():
            folder.mkdir()
            prepare(folder, notes, tunes[:count])
        for title, rows, cell in (
            ("Command", COMMANDS, command_cell),
            ("Function", FUNCTIONS, function_cell),
        ):
            print(f"\n| {title} | {' | '.join(SIZES)} |\n|---|---|---|---|")
            for name, work in rows.items():
                if not words or any(word in name for word in words):
                    cells = [cell(work, folder, notes) for folder, (notes, _) in folders.items()]
                    print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
