import io
import wave
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest

from bagana.core.errors import LimitError
from bagana.formats.writers.svg_writer import svg_text
from bagana.formats.writers.wav_writer import wav_bytes
from tests.random_tunes import HOSTILE, HOSTILE_SHOWN, random_tune, typed_tune

SVG = "{http://www.w3.org/2000/svg}"


def heads(root):
    return root.findall(f".//{SVG}g[@class='heads']/*")


def test_the_score_shows_notes_at_their_heights_with_labels_fingers_and_remarks():
    tune = typed_tune("||: Verse _x :||x3", "Verse=3,_x=2", remarks=("seed 9",), tempo=72)
    root = ElementTree.fromstring(svg_text(tune))
    texts = [" ".join(text.text.split()) for text in root.iter(f"{SVG}text")]
    assert sorted(texts) == sorted([*"12345", *"12", "Test", "Verse", "×3", "= 72", "seed 9"])
    heights = [-int(head.get("y")) for head in heads(root)]
    # F, C, C sharp, A and F sharp.
    assert heights[1] == heights[2] < heights[0] == heights[4] < heights[3]


@pytest.mark.parametrize("seed", range(20))
def test_any_tune_is_engraved_in_plain_elements(seed):
    tune = random_tune(seed, ["0.333"] * (seed % 2))
    root = ElementTree.fromstring(svg_text(tune))
    plain = {"title", "desc", "defs", "g", "path", "use", "rect", "circle", "text"}
    assert {element.tag.removeprefix(SVG) for element in root.iterfind(".//*")} <= plain
    glyphs = {f"#{glyph.get('id')}" for glyph in root.find(f"{SVG}defs")}
    assert {
        use.get("{http://www.w3.org/1999/xlink}href") for use in root.iter(f"{SVG}use")
    } == glyphs
    assert len(heads(root)) >= len(tune.notes)


def test_a_long_score_keeps_every_note_even_in_another_thread():
    with ThreadPoolExecutor(1) as pool:
        root = ElementTree.fromstring(pool.submit(svg_text, typed_tune("A", "A=3000")).result())
    assert len(heads(root)) == 3000


def test_hostile_text_stays_text_in_a_score():
    tune = typed_tune("በገና", "በገና=2", notes=("<b>", "&"), title=HOSTILE, remarks=(HOSTILE,))
    root = ElementTree.fromstring(svg_text(tune))
    assert root.findtext(f"{SVG}title") == HOSTILE_SHOWN
    assert {"በገና", "<b>", "&", HOSTILE_SHOWN} <= {text.text for text in root.iter(f"{SVG}text")}


def sound(tune):
    with wave.open(io.BytesIO(wav_bytes(tune))) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768, file.getframerate()


def strengths(samples, rate, frequencies):
    turns = np.outer(frequencies, np.arange(len(samples)) / rate)
    return np.abs(np.exp(2j * np.pi * turns) @ (samples * np.hanning(len(samples))))


def test_the_wav_plays_each_note_at_its_time_and_pitch():
    tune = typed_tune("||: A :||", "A=3", "1 1 r2 1", "A4 C5 E4", key="C", tempo=60)
    samples, rate = sound(tune)
    hertz = [440.0, 523.25, 329.63]
    ends = [samples[int((second + 0.65) * rate) : (second + 1) * rate] for second in range(10)]
    loudest = [int(strengths(end, rate, hertz).argmax()) if end.any() else None for end in ends]
    assert loudest == [0, 1, None, None, 2] * 2
    assert 0.3 < np.abs(samples).max() < 0.99


def test_the_buzz_is_harmonic_and_the_low_partials_outdo_the_fundamental():
    samples, rate = sound(typed_tune("A", "A=1", "4", "A2", key="C", tempo=60, sound="lyre"))
    start = samples[rate // 10 : rate // 2]
    partials = strengths(start, rate, 110 * np.arange(1, 31))
    between = strengths(start, rate, 110 * np.arange(1.5, 31))
    assert (partials[1:4] > partials[0]).all()
    assert partials[15:25].mean() > partials.max() / 20 > 10 * between.max()


def test_the_wav_records_title_and_remarks():
    data = wav_bytes(typed_tune("A", "A=1", title="በገና", remarks=("seed 4", "stand-in")))
    assert b"INAM\x0a\0\0\0" + "በገና\0".encode() in data
    assert b"ICMT\x10\0\0\0seed 4\nstand-in\0" in data
    assert int.from_bytes(data[4:8], "little") == len(data) - 8


@pytest.mark.parametrize("write", [svg_text, wav_bytes])
def test_too_much_music_is_refused(write):
    with pytest.raises(LimitError, match="instead"):
        write(typed_tune("A", "A=30000"))
