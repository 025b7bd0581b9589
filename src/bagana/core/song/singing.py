"""The phrases of a tune or a template, from its notes, its breath marks and its words."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from bagana.core.arrays import Floats
from bagana.core.music.pitch import Degree
from bagana.core.song.phrase_cues import MOST_NOTES, Melody
from bagana.core.song.phrases import phrase_starts
from bagana.core.tunes.marks import PHRASE_ENDS, Ornament
from bagana.core.tunes.template import Template
from bagana.core.tunes.tune import Tune

BREATH = Ornament("breath")
# The most notes that we put on one syllable. More than half as many with none have no words.
LONGEST_RUN = 16
# Log-odds. Essen's songs have none of these signs, so they are not fitted.
_CERTAIN, _LIKELY, _PUNCTUATED = 100.0, 4.0, 1.5


def melody_of(music: Tune | Template) -> Melody:
    """Fingers and other symbols have no tonic, so only their rhythm counts."""
    notes, key = music.notes if isinstance(music, Tune) else music.melody, music.key
    heights = np.zeros(len(music.rhythm), np.int64)
    if key and notes:
        above = {n: key.pitch(n).midi - key.tonic.midi for n in {*notes} if isinstance(n, Degree)}
        heights[:] = [above.get(note, 0) for note in notes]  # type: ignore[arg-type]
    return Melody.of(music.rhythm, heights)


def held_notes(verse: Sequence[str]) -> list[bool]:
    """For each note, whether a verse holds the syllable before on to it."""
    held: list[bool] = []
    for has_text, run in groupby(verse, bool):
        count = len(list(run))
        held += [bool(held) and not has_text and 2 * count < LONGEST_RUN] * count
    return held


def _word_hints(verse: tuple[str, ...]) -> Floats:
    """No phrase starts within a word or a melisma. One often does after a stop, with a capital."""
    hints: Floats = -_LIKELY * np.array(held_notes(verse))
    sung = [note for note, text in enumerate(verse) if text]
    for last, note in pairwise(sung):
        if verse[last].endswith("-"):
            hints[last + 1 : note + 1] = -_CERTAIN / 2
        else:
            has_stop = bool(re.search(r"[^\w'’]$", verse[last]))
            hints[note] = _PUNCTUATED * (2 * has_stop + verse[note][0].isupper() - 1)
    return hints


def _hints(music: Tune | Template) -> Floats:
    hints, rhythm = np.zeros(len(music.rhythm) + 1), music.rhythm
    if music.words:
        hints[:-1] = _word_hints(music.words[0])
    for body, *_ in music.form.blocks:
        hints[body.start] += _LIKELY * (rhythm[body.start].position == rhythm[0].position)
    breaths = [mark.note for mark in music.marks if mark.sign == BREATH]
    if music.words and breaths and np.diff([-1, *breaths, len(rhythm) - 1]).max() <= MOST_NOTES:
        hints -= 1.5 * _LIKELY  # The song marks its own lines.
    for mark in music.marks:
        if mark.sign in PHRASE_ENDS:
            hints[mark.note + 1] += _CERTAIN if mark.sign == BREATH else 3 * _LIKELY
    return hints[:-1]


def phrases_of(music: Tune | Template) -> tuple[int, ...]:
    """The first written note of each phrase."""
    return phrase_starts(melody_of(music), _hints(music))


def phrase_notes(music: Tune | Template) -> list[range]:
    """The written notes of each phrase."""
    return [range(*edge) for edge in pairwise([*phrases_of(music), len(music.rhythm)])]
