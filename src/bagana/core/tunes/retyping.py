"""A tune's chords, words and composer as text, and the tune once a person has changed that text.

What was not retyped stays exactly as it was.
"""

import re
from bisect import bisect_right

from attrs import evolve

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.bars import bar_spans, bars_of
from bagana.core.music.chord import Chord
from bagana.core.music.rhythm import ZERO
from bagana.core.tunes.annotations import Credit
from bagana.core.tunes.chords import (
    ChordChange,
    Progression,
    TimedChords,
    chords_in_time,
    chords_on_notes,
)
from bagana.core.tunes.marks import AlternativeChord, without_verse
from bagana.core.tunes.tune import Tune

_SYLLABLE = re.compile(r"\||(?:\\.|[^\s|-])+-?|-")
_SIGNS = re.compile(r"[\\|_~*]|-(?=.)|^-$")
_NO_SYLLABLE = ("_", "*", "-")


def with_chords(tune: Tune, changes: tuple[ChordChange, ...]) -> Tune:
    """The tune with other chords. An alternative stays beside a chord that has not changed."""
    gone = {(change.note, change.delay) for change in set(tune.chords) - set(changes)}
    marks = tuple(
        m
        for m in tune.marks
        if not isinstance(m.sign, AlternativeChord) or (m.note, m.delay) not in gone
    )
    return evolve(tune, chords=changes, marks=marks)


def chords_text(tune: Tune) -> str:
    """The chords from bar 1 on."""
    return str(Progression.of(tune.chords, tune.rhythm)) if tune.chords else ""


def _pickup_chords(tune: Tune) -> TimedChords:
    bar, _, stop = bar_spans(tune.rhythm)[0]
    timed = chords_in_time(tune.chords, tune.rhythm)
    return {} if bar.number else {time: chord for time, chord in timed.items() if time < stop}


def pickup_chord_text(tune: Tune) -> str:
    return next((str(chord) for chord in _pickup_chords(tune).values() if chord), "")


def with_pickup_chord(tune: Tune, text: str) -> Tune:
    """The tune with this chord, or with none, on the notes before bar 1."""
    old, timed = _pickup_chords(tune), chords_in_time(tune.chords, tune.rhythm)
    timed = {time: chord for time, chord in timed.items() if time not in old}
    if text:
        timed[min(old, default=ZERO)] = Chord.parse(text)
    return with_chords(tune, chords_on_notes(timed, tune.rhythm))


def with_chords_typed(tune: Tune, text: str) -> Tune:
    """The tune with a progression from bar 1 on. A bar that is typed as it was shown stays."""
    typed, rhythm = Progression.parse(text), tune.rhythm
    new = chords_in_time(typed.laid_over(tune.form, rhythm), rhythm)
    old, shown = chords_in_time(tune.chords, rhythm), Progression.of(tune.chords, rhythm)
    timed = _pickup_chords(tune)
    if not old or len(typed.bars) != len(shown.bars):
        return with_chords(tune, chords_on_notes(timed | new, rhythm))
    starts = [start for bar, start, _ in bar_spans(rhythm) if bar.number]
    is_retyped = [a != b for a, b in zip(typed.bars, shown.bars, strict=True)]
    for source, wanted in ((old, False), (new, True)):
        for time, chord in source.items():
            if time >= starts[0] and is_retyped[bisect_right(starts, time) - 1] == wanted:
                timed[time] = chord
    # A chord that was only held over from a retyped bar now has to be named.
    for bar in range(1, len(starts)):
        if is_retyped[bar - 1] and typed.bars[bar][0] != typed.bars[bar - 1][-1]:
            timed.setdefault(starts[bar], typed.bars[bar][0])
    return with_chords(tune, chords_on_notes(timed, rhythm))


def verse_text(tune: Tune, verse: int) -> str:
    """Such as `A- | maz-ing _ | grace`: a syllable or `_` for each note, bar by bar."""
    syllables = tune.words[verse] if verse < len(tune.words) else ()
    typed = [_SIGNS.sub(r"\\\g<0>", text).replace(" ", "~") or "_" for text in syllables]
    bars = (typed[bar.notes.start : bar.notes.stop] for bar in bars_of(tune.rhythm) if bar.notes)
    text = " | ".join(re.sub(r"(?<!\\)- (?!_)", "-", " ".join(bar)) for bar in bars)
    return re.sub(r"(^| )[_|]( +[_|])* *$", "", text.strip())


def _syllables(tune: Tune, text: str) -> list[str]:
    """A syllable or "" for each note. A bar line moves on to the next bar that has notes."""
    bars = iter([bar for bar in bars_of(tune.rhythm) if bar.notes])
    syllables: list[str] = []
    for token in _SYLLABLE.findall(text.strip(" |")):
        if token in _NO_SYLLABLE:
            syllables.append("")
        elif token != "|":
            syllables.append(re.sub(r"\\(.)|~", lambda sign: sign[1] or " ", token))
        elif bar := next(bars, None):
            if (spare := len(syllables) - bar.notes.stop) > 0:
                raise InputError(
                    f"{f'Bar {bar.number}' if bar.number else 'The pickup'} has more syllables "
                    f"({len(bar.notes) + spare}) than notes ({len(bar.notes)}). Split a note, or "
                    "join two words with ~."
                )
            syllables += [""] * -spare
    if len(syllables) > len(tune.notes):
        raise InputError(
            f"That is {len(syllables):,} syllables, and the tune has {len(tune.notes):,} notes."
        )
    return syllables + [""] * (len(tune.notes) - len(syllables))


def with_verse_typed(tune: Tune, verse: int, text: str) -> Tune:
    """The tune with a verse changed or added or, if the text has no words, taken out."""
    syllables = tuple(_syllables(tune, text))
    words = (*tune.words[:verse], *[syllables] * any(syllables), *tune.words[verse + 1 :])
    limits.VERSES.check(len(words))
    marks = tune.marks if any(syllables) else without_verse(tune.marks, verse)
    return evolve(tune, words=words, marks=marks)


def composer_text(tune: Tune) -> str:
    return "; ".join(text for kind, text in tune.credits if kind == "composer")


def with_composer(tune: Tune, name: str) -> Tune:
    """The tune credited to this composer, or to none."""
    if name == composer_text(tune):
        return tune
    place = next((i for i, credit in enumerate(tune.credits) if credit.kind == "composer"), 0)
    others = [credit for credit in tune.credits if credit.kind != "composer"]
    others[place:place] = [Credit("composer", name)] if name else []
    return evolve(tune, credits=tuple(others))
