"""For each limit, the commands that have so much of what it limits. The music is synthetic."""

import json
import random
import sys
import zipfile
from itertools import accumulate
from math import prod
from pathlib import Path

import mido
import numpy as np
from attrs import evolve

import bagana
from bagana.core import limits
from bagana.models.melody.model import Memories, Table
from bagana.models.viewpoints.definitions import PITCH

INSTRUMENT = 'lowest = "G3"\nhighest = "D6"\nkeys = ["G", "D"]\n'
_NOTE = "<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note>"


def score_xml(inside=""):
    return (
        '<score-partwise><part-list><score-part id="P"><part-name/></score-part></part-list>'
        '<part id="P"><measure number="1">'
        f"<attributes><divisions>1</divisions></attributes>{_NOTE * 2}{inside}</measure></part>"
        "</score-partwise>"
    )


def padded(size):
    return score_xml(" " * (size - len(score_xml())))


def written(name, text):
    Path(name).write_text(text)
    return name


def archive(size):
    with zipfile.ZipFile("s.mxl", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("s.xml", padded(size))
    return "s.mxl"


def songs(symbols):
    rng, alphabet = random.Random(0), [f"s{i}" for i in range(symbols)]
    lines = (" ".join(rng.sample(alphabet, symbols)) for _ in range(60))
    return [written("songs.txt", "\n".join(lines)), "--alphabet", " ".join(alphabet)]


def form(pattern, lengths):
    return ["--pattern", pattern, "--lengths", lengths]


def learned():
    """A style of thirty synthetic songs, which move in even quarter notes."""
    if not Path("s.json").exists():
        bagana.write(bagana.train(bagana.sample(pattern="A", lengths="A=64", count=30)), "s.json")
    return ["--style", "s.json"]


def crowded(contexts):
    """A style with all the weights that it may have, and so many contexts in those of pitch."""

    def table(*names):
        cells = np.arange(limits.MODEL_CONTEXTS.most - 1)
        return Table(names, cells, cells % 7 / 8 + 0.5)

    pitch = [table("degree", "this half bar", "last half bar", "this bar", "opening")]
    pitch += [Table(("degree",), [0], [1])] * (contexts - prod(PITCH.shape(pitch[0].names)[:-1]))
    gaps = (table("gap", "last gap", "gap before last", "third gap back", "upbeat", "restating"),)
    style = bagana.load_style(learned()[1])
    model = evolve(style.model, pitch=Memories(*[pitch] * 4), rhythm=Memories(*[gaps] * 4))
    bagana.write(evolve(style, model=evolve(model, rests=gaps)), "full.json")
    return ["--style", "full.json"]


def rows(notes, each=100):
    rng = random.Random(0)
    lines = (" ".join(rng.choices("12345", k=each)) for _ in range(-(-notes // each)))
    return written("rows.txt", "\n".join(lines))


def long_reel(notes):
    """A style of real reels, and one long tune in it."""
    style = bagana.train("music21:ryansMammoth", metre="2/4").style
    tune = bagana.generate(style=style, pattern="A", lengths=f"A={notes}", seed=0)
    bagana.write(style, "reels.json", force=True)
    bagana.write(tune, "long.abc", force=True)
    return ["--style", "reels.json", "--from", "long.abc"]


def abc(body):
    return ["inspect", written("t.abc", f"X:1\nL:1/4\nK:C\n{body}\n")]


def tunebook(notes, each=128, passes=1, name="book.abc", seed=0):
    """Random walks in eighth notes, which have so many written notes in all."""
    rng, scale = random.Random(seed), "CDEFGABcdefgab"

    def tune(number, length):
        steps = accumulate(rng.choices((-2, -1, -1, 0, 1, 1, 2), k=length))
        letters = "".join(scale[abs(step % 26 - 13)] for step in steps)
        bars = "|".join(letters[start : start + 8] for start in range(0, length, 8))
        colons = ":" * (passes - 1)
        return (
            f"X:{number}\nT:Walk {number}\nM:4/4\nL:1/8\nQ:1/4=120\nK:C\n|{colons}{bars}{colons}|\n"
        )

    lengths = [each] * (notes // each - 1) + [each + notes % each]
    return written(name, "\n".join(tune(*pair) for pair in enumerate(lengths, 1)))


def midi(size):
    """Eight tracks of 40,000 notes, and a text that makes up the size."""
    file = mido.MidiFile()
    for channel in range(8):
        track = file.add_track()
        for i in range(80_000):
            note, velocity = 80 - 5 * channel + i // 2 % 5, 64 * (1 - i % 2)
            track.append(
                mido.Message(
                    "note_on", channel=channel, note=note, velocity=velocity, time=i % 2 * 120
                )
            )
    padding = file.add_track()
    for _ in range(2):
        file.save("t.mid")
        if missing := size - Path("t.mid").stat().st_size:
            padding.append(mido.MetaMessage("text", text=" " * (missing - 6)))
    return "t.mid"


def kern(columns):
    rows = ["**kern", "*M4/4", *["4c", "4d", "4e", "4f", "="] * 1000, "*-"]
    return written("t.krn", "".join("\t".join([row] * columns) + "\n" for row in rows))


def staves(count):
    placed = _NOTE.replace("</note>", "<voice>{0}</voice><staff>{0}</staff></note>")
    backup = "<backup><duration>1</duration></backup>"
    return written("s.musicxml", score_xml(backup.join(map(placed.format, range(1, count + 1)))))


def elements(count):
    own = score_xml().count("<") - score_xml().count("</")
    notes = _NOTE * 49_000
    return written("s.musicxml", score_xml(notes + "<print/>" * (count - own - 5 * 49_000)))


def table(lines):
    rng = random.Random(0)
    rows = (f"{line // 100},{rng.choice('12345')}\n" for line in range(lines - 1))
    return written("t.csv", "title,finger\n" + "".join(rows))


def rests(bars):
    music = "Z100|C4|" * (bars // 101) + "C4|" * (bars % 101)
    return written("t.abc", f"X:1\nM:4/4\nL:1/4\nK:C\n{music}\n")


def rewrite(source, target):
    return ["score", source, "--sound", "harp", "-o", target]


def python(code):
    """A program that ends as a command does, with only the message of any refusal."""
    guarded = f"try:\n {code}\nexcept bagana.BaganaError as error:\n raise SystemExit(error)"
    return [sys.executable, "-c", f"import bagana\n{guarded}"]


def verse(lines, syllables=8):
    rng = random.Random(0)
    weak, strong = ("the", "a", "and", "of", "in"), ("sun", "hill", "road", "light", "sea", "wind")
    rows = ((rng.choice((weak, strong)[n % 2]) for n in range(syllables)) for _ in range(lines))
    return "\n".join(map(" ".join, rows))


def song(text):
    return ["generate", *learned(), "--words", written("words.txt", text), "-o", "song.abc"]


def scala(notes):
    cents = (f"{1200 * step / notes:.3f}" for step in range(1, notes + 1))
    return "\n".join(["Equal steps", str(notes), *cents, ""])


def answers(listeners, pairs=10, size=0, folder=Path("answers")):
    """A folder with a key, and made-up answers in files of at least `size` bytes."""
    rng, names = random.Random(0), [f"p{pair}" for pair in range(pairs)]

    def save(name, kind, **content):
        text = json.dumps({"format": f"bagana-{kind}", "version": 1, "test": "t", **content})
        (folder / name).write_text(text.ljust(size * (kind == "answers")))

    def answer(pair):
        liking = {side: rng.randint(1, 5) for side in "ab"}
        return {"pair": pair, "real": rng.choice("ab"), "liking": liking}

    folder.mkdir()
    save("test.key.json", "listening-key", pairs=[{"pair": name, "real": "a"} for name in names])
    for n in range(listeners):
        rows = list(map(answer, names))
        save(f"{n}.json", "answers", listener=f"l{n}", saved="", known=[], answers=rows)
    return folder


def listening(pairs):
    bagana.write(bagana.train(tunebook(128 * 20)), "walks.json")
    real = tunebook(128 * 60, name="real.abc", seed=1)
    return ["listen", real, "--style", "walks.json", "--count", pairs, "-o", "test.html"]


def stream(notes):
    made = f"music21.stream.Stream([music21.note.Note(60 + n % 12) for n in range({notes})])"
    return python(f"import music21; bagana.to_abc({made})")


def own_rule(cells):
    """A program whose rule takes nine fingers, or ten if nine make too few combinations."""
    notes = ", ".join(f"n{i}" for i in range(9 + (cells > limits.RULE_CELLS.most)))
    call = f"bagana.generate(rules=[lambda {notes}: n0 != n8], objective='XE')"
    return python(call)


CASES = {
    limits.FREE_NOTES: lambda n: [
        ["generate", *form("||: A :||", f"A={n}"), "-o", "p.mid"],
        ["sample", *form("||: A :||", f"A={n}"), "--count", 100],
    ],
    limits.WRITTEN_NOTES: lambda n: [
        python(f"bagana.to_midi([60 + note % 12 for note in range({n})])"),
        ["generate", *form("A A A A B", f"A=10000,B={n - 40000}")],
    ],
    limits.PLAYED_NOTES: lambda n: [
        ["generate", *form("||: A :||x999 B", f"A=200,B={n - 199_800}"), "-o", "p.mid"]
    ],
    limits.REPEATS: lambda n: [["generate", *form(f"||: A :||x{n}", "A=20"), "-o", "p.abc"]],
    limits.ALPHABET: lambda n: [
        ["train", *songs(n), "-o", "s.json"],
        ["generate", "--style", "s.json"],
        [
            "generate",
            "--style",
            "s.json",
            "--objective",
            "DIui",
            "--template",
            "songs.txt",
            "--tune",
            "1",
        ],
    ],
    limits.MODEL_CONTEXTS: lambda n: [
        ["generate", *crowded(n)],
        ["predict", rows(100), "--style", "full.json"],
    ],
    limits.WORD_NOTES: lambda n: [["generate", *form("A", "A=500"), "--forbid", "4 " * n]],
    limits.GENERATED_PIECES: lambda n: [
        ["generate", "--objective", "DEu", "--target", "0.01", "--count", n]
    ],
    limits.SAMPLED_PIECES: lambda n: [["sample", "--count", n, "-o", "p.json"]],
    limits.RUN_NOTES: lambda n: [
        ["sample", *form("A", "A=1000"), "--count", -(-n // 1000), "-o", "p.csv"]
    ],
    limits.DRAWN_BARS: lambda n: [["generate", *learned(), "--form", "A", "--bars", n]],
    limits.STEERED_NOTES: lambda n: [
        ["generate", *long_reel(1000), "--vary", 0.3, "--count", -(-n // 1000)]
    ],
    limits.FOLDS: lambda n: [["predict", rows(40_000), "--folds", n]],
    limits.PREDICTED_NOTES: lambda n: [["predict", rows(n, 1000), *learned()]],
    limits.VERSES: lambda n: [abc("CDEF|" + "\nw:a b c d" * n)],
    limits.VOICES: lambda n: [abc("\n".join(f"V:{i}\nCDEF|" for i in range(n)))],
    limits.FILE_BYTES: lambda n: [
        ["inspect", written("s.musicxml", padded(n))],
        python("bagana.read(bagana.MusicData(open('s.musicxml').read()))"),
    ],
    limits.UNPACKED_BYTES: lambda n: [["inspect", archive(n)]],
    limits.RULE_CELLS: lambda n: [own_rule(n)],
    limits.SEARCHED_WORD_NOTES: lambda n: [
        ["train", "music21:ryansMammoth", "--unword-lengths", n, "-o", "s.json"]
    ],
    limits.CORPUS_WRITTEN: lambda n: [["train", tunebook(n), "-o", "s.json"]],
    limits.CORPUS_PLAYED: lambda n: [["train", tunebook(-(-n // 4), passes=4), "-o", "s.json"]],
    limits.MIDI_BYTES: lambda n: [["inspect", midi(n)]],
    limits.TUNE_CHARACTERS: lambda n: [abc(("CDEF|" * 12_000 + "%").ljust(n - 12, "-"))],
    limits.COLUMNS: lambda n: [["inspect", kern(n)]],
    limits.STAVES: lambda n: [["inspect", staves(n)]],
    limits.RETURNS: lambda n: [abc("CDEF!D.C.!||" * n)],
    limits.TEXT_LINES: lambda n: [["inspect", table(n)]],
    limits.FILE_TUNES: lambda n: [["inspect", tunebook(128 * n)]],
    limits.MARKS: lambda n: [abc("C2D2||" * n)],
    limits.XML_ELEMENTS: lambda n: [["inspect", elements(n)]],
    limits.PLAYED_BARS: lambda n: [rewrite(rests(n), "p.musicxml")],
    limits.DIVISIONS: lambda n: [
        ["score", "4:1/128 2:1/15625 4:1" + " 2:1/3" * (n > 2_000_000), "-o", "p.musicxml"]
    ],
    limits.WAV_SECONDS: lambda n: [rewrite(tunebook(4 * n, 4 * n), "p.wav")],
    limits.ENGRAVED_NOTES: lambda n: [rewrite(tunebook(n, n), "p.svg")],
    limits.PAGE_NOTES: lambda n: [rewrite(tunebook(n), "p.html")],
    limits.PAGE_PLAYED: lambda n: [
        ["sample", *form("||: A :||x1000", "A=100"), "--count", -(-n // 100_000), "-o", "p.html"]
    ],
    limits.SONG_CHARACTERS: lambda n: [song("\n\n".join([verse(16)] * 80).ljust(n))],
    limits.VERSE_LINES: lambda n: [song(verse(n))],
    limits.LINE_SYLLABLES: lambda n: [song(verse(4, n))],
    limits.WORD_LETTERS: lambda n: [song(f"{verse(2)} {'a'.ljust(n, 'h')}")],
    limits.ARRANGED_BEATS: lambda n: [
        ["score", tunebook(2 * n, 2 * n), "--arrange", "satb", "-o", "p.mid"]
    ],
    limits.SETTING_BYTES: lambda n: [
        ["score", tunebook(128), "--tuning", written("t.scl", scala(10_000).ljust(n))],
        ["score", "book.abc", "--instrument", written("i.toml", INSTRUMENT.ljust(n))],
    ],
    limits.BOOK_NOTES: lambda n: [rewrite(tunebook(n), "p.pdf")],
    limits.TEST_PAIRS: lambda n: [listening(n)],
    limits.ANSWER_FILES: lambda n: [["listen", "--answers", answers(n - 1, 50)]],
    limits.ANSWER_BYTES: lambda n: [["listen", "--answers", answers(1, 50, n)]],
    limits.STREAM_SIZE: lambda n: [stream(n)],
}
