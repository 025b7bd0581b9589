"""Each stated limit under a 2 GB cap: at it the job runs, and just past it the refusal is quick.

python -m verification.speed.limits [WORD]     only the limits whose name holds WORD
"""

import contextlib
import random
import sys
import tempfile
import zipfile
from pathlib import Path

import bagana
from bagana.core import limits
from verification.speed.processes import BAGANA, run

CAP = 2 * 1024**3
QUICK_SECONDS = 5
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


CASES = {
    limits.FREE_NOTES: lambda n: [["generate", *form("||: A :||", f"A={n}"), "-o", "p.mid"]],
    limits.WRITTEN_NOTES: lambda n: [["generate", *form("A A A A B", f"A=10000,B={n - 40000}")]],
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
    limits.FILE_BYTES: lambda n: [["inspect", written("s.musicxml", padded(n))]],
    limits.UNPACKED_BYTES: lambda n: [["inspect", archive(n)]],
}


def main(word=""):
    failed = False
    print("| Limit | At it | Past it |\n|---|---|---|")
    for limit, commands in CASES.items():
        if word not in limit.what:
            continue
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            past = run([BAGANA, *commands(limit.most + 1)[0]], CAP)
            at = [run([BAGANA, *command], CAP) for command in commands(limit.most)]
        is_refused = (
            past.status == 1 and "the limit is" in past.errors and past.seconds < QUICK_SECONDS
        )
        seconds, megabytes = max(r.seconds for r in at), max(r.megabytes for r in at)
        print(
            f"| {limit.most:,} {limit.what} | {seconds:.1f} s, {megabytes:.0f} MB "
            f"| refused in {past.seconds:.1f} s |",
            flush=True,
        )
        for bad in (*(r for r in at if r.status), *[past] * (not is_refused)):
            failed = True
            print(f"FAILED with status {bad.status}: {bad.errors[-500:]}")
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
