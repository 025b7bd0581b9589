"""What the rhythm and the form say about each written note, before any pitch is known."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np

from bagana.core.arrays import Floats, Ints
from bagana.core.music.form import Form
from bagana.core.music.rhythm import Metre, Rhythm, Timing

# How many values each part of a note's context takes.
CONTEXT = {
    "beat": 5,  # on the first beat, on another, half-way through one, before that, after that
    "place in bar": 24,
    "length": 4,  # shorter than the tune's usual note, the same, up to twice as long, longer
    "length before": 4,
    "length after": 4,
    "bar of phrase": 4,  # counted from the section's first full bar
    "notes from start": 4,  # of the section, like the next two; the last value means more
    "notes to end": 5,
    "bars to end": 3,
    "quarter of tune": 4,
}
_LENGTH_EDGES = (0.9, 1.2, 2.5)


@cache
def _bar_and_pulse(metre: Metre) -> tuple[float, float]:
    return float(metre.bar), float(metre.pulse)


def _measured(timing: Timing) -> tuple[float, ...]:
    """The time until the next note; and the position, in bars and in beats."""
    position, (bar, pulse) = float(timing.position), _bar_and_pulse(timing.metre)
    return float(timing.duration) + float(timing.rest_after), position / bar, position / pulse


def contexts(tunes: Sequence[tuple[Form, Rhythm]]) -> dict[str, Ints]:
    """Each part of `CONTEXT` for the written notes of these tunes, end to end."""
    timings = list(chain.from_iterable(rhythm for _, rhythm in tunes))
    # Readers share equal timings, and fractions are slow, so each object is measured once.
    identities = np.fromiter(map(id, timings), np.uint64, len(timings))
    _, firsts, which = np.unique(identities, return_index=True, return_inverse=True)
    span, in_bar, in_beats = np.array([_measured(timings[i]) for i in firsts.tolist()])[which].T
    sizes = np.array([len(rhythm) for _, rhythm in tunes])
    starts = np.cumsum(sizes) - sizes
    tune = np.repeat(np.arange(len(tunes)), sizes)
    note = np.arange(len(timings)) - starts[tune]
    usual = span[np.lexsort((span, tune))[starts + sizes // 2]]
    length = np.digitize(span / usual[tune], _LENGTH_EDGES)
    in_beat = np.round(in_beats, 6) % 1
    return {
        "beat": np.select([in_bar == 0, in_beat == 0, in_beat == 0.5, in_beat < 0.5], range(4), 4),
        "place in bar": (in_bar * 24 + 1e-6).astype(np.int64) % 24,
        "length": length,
        "length before": np.where(note == 0, 3, np.roll(length, 1)),
        "length after": np.where(note == sizes[tune] - 1, 3, np.roll(length, -1)),
        "quarter of tune": 4 * note // sizes[tune],
        **_in_sections([form for form, _ in tunes], in_bar),
    }


def _in_sections(forms: Sequence[Form], in_bar: Floats) -> dict[str, Ints]:
    """Places in a section. Each ending counts on from the body, and closes the section."""
    blocks = [
        (len(block), number, len(section) > 1 and not number)
        for form in forms
        for section in form.blocks
        for number, block in enumerate(section)
    ]
    sizes, numbers, goes_on = np.array(blocks).T
    lasts = np.cumsum(sizes) - 1
    firsts = lasts + 1 - sizes
    block = np.repeat(np.arange(len(blocks)), sizes)
    note = np.arange(len(block))
    opens_bar = in_bar <= np.roll(in_bar, 1)
    opens_bar[firsts] = in_bar[firsts] == 0
    bar = np.cumsum(opens_bar)
    bars_before: Ints = (bar - opens_bar)[firsts]
    body = np.arange(len(blocks)) - numbers
    bars_in_body = (numbers > 0) * (bar[lasts] - bars_before)[body]
    closing = np.arange(len(blocks)) + goes_on
    return {
        "bar of phrase": (bar - (bars_before - bars_in_body)[block] - 1) % 4,
        "notes from start": np.minimum(note - firsts[body][block], 3),
        "notes to end": np.minimum(lasts[closing][block] - note, 4),
        "bars to end": np.minimum(bar[lasts[closing]][block] - bar, 2),
    }
