"""Seeded random tunes for the writers' tests, and what they should sound like."""

import random
from fractions import Fraction
from itertools import count

from bagana.core.form.form import Form
from bagana.core.form.pattern import Ending, Pattern, Return, Section, Use, Visit
from bagana.core.music.pitch import MODES, Degree, Key, Pitch
from bagana.core.music.rhythm import Metre, Timing, plain_rhythm
from bagana.core.music.rhythm_text import parse_rhythm
from bagana.core.music.symbols import Tuning, degree_in
from bagana.core.music.tunings import tuning_of
from bagana.core.tunes.tune import Tune

HOSTILE = "<script>alert(1)</script> & \"q\" 'r'\nK:G\r\n../=1+1 50% \\ \x1b[31m በገና ]]>"
HOSTILE_SHOWN = "<script>alert(1)</script> & \"q\" 'r' K:G ../=1+1 50% \\  [31m በገና ]]>"

_USUAL = ["1", "1", "1/2", "1/2", "1/2", "1/4", "3/4", "3/2", "2", "3", "5/4", "7"]
_TUPLETS = ["1/3", "2/3", "1/6", "4/3", "1/5", "2/7", "5/3"]
_METRES = [Metre.parse(text) for text in ["4/4", "3/4", "2/4", "6/8", "9/8", "2/2", "7/8", "5/4"]]
_ENDINGS = [
    *[[]] * 5,
    *[[(1,), (2,)]] * 2,
    [(1,)],
    [(1, 2), (3,)],
    [(1,), (2,), (3,)],
    [(1, 3), (2, 4)],
    [(2,)],
]
_TONICS = ["C4", "D4", "Eb4", "F#4", "G4", "Ab4", "B4", "C3", "G#5"]
_FINGERS = (1, 2, 3, 4, 5)
_TUNING = tuning_of("F2 C2 C#2 A2 F#2", Tuning.of_white_keys(_FINGERS))


def typed_tune(pattern, lengths, rhythm=None, notes=None, key=None, metre="4/4", **others):
    """A tune in fingers or, with a key, in note names."""
    form, metre = Form.parse(pattern, lengths), Metre.parse(metre)
    sizes = [len(span) for _, span in form.spans]
    timings = parse_rhythm(rhythm, metre) if rhythm else plain_rhythm(sizes, metre)
    title = others.pop("title", "Test")
    if key:
        key = Key.parse(key)
        degrees = tuple(degree_in(key, name) for name in notes.split())
        return Tune(title, form, degrees, timings, key, **others)
    fingers = notes or tuple(_FINGERS[i % 5] for i in range(len(timings)))
    return Tune(title, form, fingers, timings, tuning=None if notes else _TUNING, **others)


def _pattern(draw):
    names = (f"{draw.choice('AB_')}{number}" for number in count())

    def uses():
        return tuple(Use(next(names)) for _ in range(draw.randint(1, 2)))

    def section():
        passes = draw.choice(_ENDINGS)
        times = max(2, *map(max, passes)) if passes else draw.choice([1, 1, 2, 2, 3])
        return Section(uses(), times, tuple(Ending(numbers, uses()) for numbers in passes))

    sections = tuple(section() for _ in range(draw.randint(1, 4)))
    kind = draw.random()
    if kind < 0.5:
        return Pattern(sections)
    if kind < 0.85:
        start, until, after = sorted(draw.randrange(len(sections)) for _ in range(3))
        return Pattern(sections, Return(after, start, until).route(sections))
    order = [*range(len(sections)), *draw.choices(range(len(sections)), k=2)]
    draw.shuffle(order)
    return Pattern(
        sections,
        tuple(Visit(i, i not in order[:n] or draw.random() < 0.5) for n, i in enumerate(order)),
    )


def _rhythm(draw, form, lengths):
    metre = draw.choice(_METRES)
    position = draw.choice([Fraction(0), metre.bar - Fraction(1, 2)])
    firsts = {block[0] for blocks in form.blocks for block in blocks}
    for note in range(form.written_count):
        if draw.random() < 0.04:
            position, metre = Fraction(0), draw.choice([metre, *_METRES])
        before = Fraction(draw.choice(lengths)) * (note in firsts and draw.random() < 0.2)
        after = Fraction(draw.choice(lengths)) * (draw.random() < 0.1)
        duration, position = Fraction(draw.choice(lengths)), (position + before) % metre.bar
        yield Timing(duration, position, metre, before, after)
        position = (position + duration + after) % metre.bar


def random_tune(seed, odd_lengths=()):
    """Any form, in a rhythm that takes no notice of sections, bars or beats."""
    draw = random.Random(seed)
    pattern = _pattern(draw)
    form = Form(pattern, {use.name: draw.randint(1, 5) for use in pattern.uses})
    lengths = [*_USUAL, *draw.sample(_TUPLETS, draw.choice([0, 0, 1, 3])), *odd_lengths]
    rhythm = tuple(_rhythm(draw, form, lengths))
    if draw.random() < 0.3:
        return Tune(
            f"Tune {seed}",
            form,
            tuple(draw.choices(_FINGERS, k=len(rhythm))),
            rhythm,
            tuning=_TUNING,
            tempo=90,
        )
    key = Key(Pitch.parse(draw.choice(_TONICS)), draw.choice(list(MODES)))
    notes = tuple(Degree(draw.randrange(-3, 9), draw.choice([0, 0, 0, 1, -1])) for _ in rhythm)
    return Tune(f"Tune {seed}", form, notes, rhythm, key, tempo=draw.choice([None, 132]))


def heard(tune):
    """Each played note's MIDI number, onset after the first one's, and length."""
    notes, now = [], -tune.rhythm[tune.form.played[0]].rest_before
    for note in tune.form.played:
        timing = tune.rhythm[note]
        notes.append((tune.pitches[note].midi, now + timing.rest_before, timing.duration))
        now += timing.rest_before + timing.duration + timing.rest_after
    return notes
