from difflib import SequenceMatcher
from itertools import pairwise, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.models.corpus.corpus import Corpus
from tests.strategies import seeded

# Mostly one symbol, so that runs longer than the index's eight notes are common. 3 is foreign.
MELODIES = st.lists(st.sampled_from([1, 1, 1, 1, 1, 1, 2, 2, 3]), min_size=1, max_size=60)


@seeded
@given(st.lists(MELODIES, min_size=1, max_size=4), MELODIES)
def test_the_longest_copy_is_the_one_that_difflib_finds(melodies, piece):
    corpus = Corpus.of((1, 2), [(str(i), melody) for i, melody in enumerate(melodies)])
    unmatched = [0 if note == 3 else note for note in piece]
    longest = max(SequenceMatcher(None, unmatched, m).find_longest_match().size for m in melodies)
    copied = corpus.longest_copy(piece)
    assert (copied.length if copied else 0) == longest
    if copied:
        run = piece[copied.start :][:longest]
        assert melodies[int(copied.source)][copied.source_start :][:longest] == run
    assert corpus.copies(piece, [range(len(piece))]) == [0] * (longest == len(piece))


@seeded
@given(st.lists(MELODIES, min_size=1, max_size=4), MELODIES, st.integers(2, 12), st.booleans())
def test_the_copied_passages_are_those_that_some_melody_has(melodies, piece, length, is_pitched):
    def text(notes):
        return bytes(5 + b - a for a, b in pairwise(notes)) if is_pitched else bytes(notes)

    key = Key.parse("C") if is_pitched else None
    # These steps are all a whole tone apart.
    symbols = {n: Degree(n + 2) if key else n for n in (1, 2, 3)}
    tunes = [("", [symbols[note] for note in melody]) for melody in melodies]
    corpus = Corpus.of(tuple(symbols.values()), tunes, key)
    passages = [range(start, start + length) for start in range(len(piece) - length + 1)]
    assert corpus.copies([symbols[note] for note in piece], passages, key) == [
        start
        for start in range(len(passages))
        if any(text(piece[start : start + length]) in text(melody) for melody in melodies)
    ]


D_MAJOR, B_MINOR = Key.parse("D major"), Key.parse("B3 minor")


def degrees(text, key):
    return [key.degree(Pitch.parse(name)) for name in text.split()]


def test_a_copy_is_the_same_intervals_in_any_key_mode_or_spelling():
    air = "B3 D4 F#4 B4 A4 F#4 G4 E4 C#4 A#3 D4 B3"
    tune = degrees(air, B_MINOR)
    corpus = Corpus.of(tuple(set(tune)), [("air", tune)], B_MINOR)
    a_fourth_up = degrees("E4 G4 B4 E5 D5 B4 C5 A4 F#4 Eb4 G4 E4", D_MAJOR)
    for copy in (degrees(air, D_MAJOR), a_fourth_up):
        assert corpus.longest_copy(copy, D_MAJOR).length == 12
        assert corpus.copies(copy, [range(12)], D_MAJOR) == [0]
    assert corpus.longest_copy(degrees(air, D_MAJOR)[:7] + a_fourth_up[7:], D_MAJOR).length == 7
    assert corpus.longest_copy(tune, D_MAJOR).length < 5
    assert corpus.longest_copy(tune[:1], B_MINOR).length == 1


STEPS = st.sampled_from([0, 0, 0, 0, 0, 1, 1, 2, 7])


@seeded
@given(
    st.lists(st.lists(STEPS, min_size=1, max_size=40), min_size=1, max_size=3),
    st.lists(st.sampled_from([4, 4, 4, 4, 5, 6, None]), min_size=1, max_size=12),
    st.integers(0, 12),
)
def test_the_fillings_of_a_passage_are_those_that_trying_every_place_finds(melodies, passage, gap):
    passage[0] = passage[0] or 4
    passage.insert(gap, None)
    wanted = [step and D_MAJOR.pitch(Degree(step)).midi for step in passage]
    expected = []
    for melody, shift in product(melodies, range(-24, 25)):
        midi = [B_MINOR.pitch(Degree(step)).midi + shift for step in melody]
        for start in range(len(melody) - len(passage) + 1):
            pairs = list(zip(wanted, midi[start:], strict=False))
            if all(given in (None, found) for given, found in pairs):
                expected.append([found for given, found in pairs if given is None])
    tunes = [("", list(map(Degree, melody))) for melody in melodies]
    corpus = Corpus.of(tuple(map(Degree, (0, 1, 2, 7))), tunes, B_MINOR)
    to_code = corpus.codes([Degree(0)], D_MAJOR)[0] - D_MAJOR.tonic.midi
    known = np.array([-1 if midi is None else midi + to_code for midi in wanted])
    assert sorted((corpus.fillings(known) - to_code).tolist()) == sorted(expected)


def test_a_filling_fits_the_notes_on_both_sides_of_the_gap():
    corpus = Corpus.of((0, 1, 2), [("fits", [0, 1, 2, 0]), ("ends otherwise", [0, 1, 1, 2])])
    assert corpus.fillings(np.array([0, 1, -1, 0])).tolist() == [[2]]
