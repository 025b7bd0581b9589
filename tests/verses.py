"""Verses for the tests, which were written for them, and synthetic songs."""

import random
from fractions import Fraction

from bagana import Degree, Form, Key, Tune
from bagana.core.music.rhythm import Metre, barred

FIRST = """The morning breaks above the hill,
The river runs below;
And all the valley, green and still,
Awakes beneath the snow."""
SECOND = """The evening falls upon the town,
The lamps begin to shine;
And weary workers settle down
Beside a glass of wine."""
REFRAIN = "Sing it over, sing it slowly,\nSing until the day is done."
IRREGULAR = "Wandering over the mountains at midnight,\nAlone,\nI remember a lullaby\nNobody sings."
AMHARIC = "ሰላም ለእናንተ ይሁን ወገኖቼ\nጠዋት ማታ ልዘምር በበገናዬ"
# The dictionary's stressed syllable of each longer word in them, counted from 0.
STRESSED = {
    **dict.fromkeys(
        ["morning", "river", "valley", "evening", "weary", "workers", "settle", "over", "slowly"], 0
    ),
    **dict.fromkeys(["wandering", "mountains", "lullaby", "nobody"], 0),
    **dict.fromkeys(
        ["above", "below", "awakes", "beneath", "upon", "begin", "beside", "alone", "remember"], 1
    ),
}


def song(seed, runs=None):
    """Four phrases of two bars, each closing on a long note of the tonic chord.

    With `runs` it has words, and that share of its beats are two notes on one syllable.
    """
    draw, lengths, words, steps = random.Random(seed), [], [], []
    for _ in range(4):
        for _ in range(6):
            is_run = draw.random() < (0.2 if runs is None else runs)
            lengths += [Fraction(1, 2)] * 2 if is_run else [Fraction(1)]
            words += ["la", ""] if is_run else ["la"]
        lengths.append(Fraction(2))
        words.append("La,")
        walk = [draw.choice((0, 2, 4))]
        while len(steps) + len(walk) < len(lengths):
            walk.append(
                walk[-1] + draw.choice([m for m in (-2, -1, 1, 2) if -3 <= walk[-1] + m <= 7])
            )
        steps += reversed(walk)
    form, rhythm = Form.through_composed(len(steps)), barred(lengths, Metre(4, 4))
    sung = () if runs is None else (tuple(words),)
    return Tune(f"Song {seed}", form, tuple(map(Degree, steps)), rhythm, Key.parse("F"), words=sung)
