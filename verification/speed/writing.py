"""The time of each writer as pieces grow, and beside music21's writers.

    python -m verification.speed.writing

Each size is timed in a new process, after one small piece, since a process that has freed memory
gets it back far faster than it gets new memory.
"""

import random
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from statistics import median

from attrs import evolve

from bagana.core.form.form import Form
from bagana.core.music.pitch import Degree, Key
from bagana.core.music.rhythm import barred
from bagana.core.tunes.template import Template
from bagana.core.tunes.tune import Tune
from bagana.formats.abc.writer import abc_text
from bagana.formats.audio.wav import wav_bytes
from bagana.formats.midi.writer import midi_bytes
from bagana.formats.musicxml.writer import musicxml_text
from bagana.formats.stored.builtin import builtin_style
from bagana.formats.svg.engraving import engrave
from bagana.formats.svg.writer import svg_text
from bagana.models.harmony.finding import find_chords
from bagana.pieces.piece import Origin, Piece
from bagana.pieces.specification import Specification
from bagana.report.piece_page import pieces_page

WRITERS: dict[str, Callable[[Piece], str | bytes]] = {
    ".mid": lambda piece: midi_bytes(piece.tune),
    ".musicxml": lambda piece: musicxml_text(piece.tune),
    ".abc": lambda piece: abc_text([piece.tune]),
    ".svg": lambda piece: svg_text(piece.tune),
    ".wav": lambda piece: wav_bytes(piece.tune),
    ".html": lambda piece: pieces_page([piece]),
}
_draw = random.Random(1)


def random_piece(notes: int) -> Piece:
    """A new rhythm each time, so that no writer finds its layout in the cache."""
    rhythm = barred(Fraction(_draw.choice([1, 1, 1, 2, 3]), 2) for _ in range(notes))
    template = Template("Timed", Form.through_composed(notes), rhythm, tempo=300)
    style = builtin_style("bagana")
    fingers = tuple(_draw.choices(style.alphabet, k=notes))
    return Piece(Specification(style, template), fingers, Origin("generate", 1))


def seconds(work: Callable[..., object], given: object) -> float:
    """By the clock, since other processes draw the long scores."""
    start = time.perf_counter()
    work(given)
    return time.perf_counter() - start


def random_reel() -> Tune:
    """32 bars of eighth notes, with chords."""
    notes = tuple(Degree(_draw.randrange(10)) for _ in range(256))
    rhythm = barred([Fraction(1, 2)] * 256)
    tune = Tune("Timed", Form.through_composed(256), notes, rhythm, Key.parse("D"))
    return evolve(tune, chords=find_chords(tune))


def writing_seconds(ending: str, notes: int) -> float:
    WRITERS[ending](random_piece(30))
    return seconds(WRITERS[ending], random_piece(notes))


def main() -> None:
    from music21 import converter, midi, musicxml

    times = {}
    for ending in WRITERS:
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            usual, large, huge = pool.map(writing_seconds, [ending] * 3, (128, 1_500, 15_000))
        times[ending] = large
        print(
            f"{ending:10} 128 notes {1000 * usual:6.1f} ms, 1,500 {large:5.2f} s, "
            f"15,000 {huge:5.2f} s: {huge / large:4.1f}x the time (target: 12x at most)"
        )
    score = converter.parse(musicxml_text(random_piece(1_500).tune), format="musicxml")
    peers = {
        ".mid": lambda score: midi.translate.streamToMidiFile(score).writestr(),
        ".musicxml": lambda score: musicxml.m21ToXml.GeneralObjectExporter(score).parse(),
    }
    for ending, peer in peers.items():
        ratio = seconds(peer, score) / times[ending]
        print(f"{ending:10} {ratio:.0f}x as fast as music21 (target: 2x at least)")
    reel = median(seconds(engrave, random_reel()) for _ in range(9))
    print(f"Engraving 32 bars of a reel, with chords: {1000 * reel:.0f} ms")
    pieces = [random_piece(128) for _ in range(100)]
    print(f"A page of 100 pieces of 128 notes: {seconds(pieces_page, pieces):.1f} s")


if __name__ == "__main__":
    main()
