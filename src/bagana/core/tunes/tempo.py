"""A tempo for a tune that states none, from the kind of tune that it is said or seen to be."""

import re
from collections.abc import Container, Iterator
from fractions import Fraction
from itertools import chain

from attrs import evolve

from bagana.core.music.rhythm import Metre
from bagana.core.tunes.marks import FERMATAS, Direction, TempoChange, is_tempo, with_tempos_scaled
from bagana.core.tunes.template import USUAL_TEMPO
from bagana.core.tunes.tune import Tune

# Beats a minute, as these dances are commonly played. The first table counts half bars of 2/4,
# 2/2 or 4/4, where a "jig" is the old straight jig. The second counts dotted beats.
_IN_TWO = {
    "reel": 108, "breakdown": 108, "hoedown": 108, "walkaround": 108, "rant": 108,
    "hornpipe": 88, "clog": 88, "jig": 88, "barndance": 88,
    "fling": 80, "schottische": 80, "strathspey": 66,
    "polka": 120, "march": 112, "quickstep": 112,
}  # fmt: skip
_COMPOUND = {"jig": 116, "slide": 116, "march": 112, "quickstep": 112, "waltz": 48}
# Bars a minute in 3/4 or 3/8.
_IN_THREE = {"waltz": 48, "mazurka": 44, "minuet": 40}
_SPELLINGS = {"jigg": "jig", "gigue": "jig", "slipjig": "jig", "valse": "waltz", "menuet": "minuet"}
_SLOW = re.compile(
    r"\b(slow(ly)?|moderate|tenderly|plaintive|feeling|expression|adagio|andante|largo|lento)\b"
)
_SUNG = re.compile(r"\b((?<!the )air|lament|lullaby|song|ballad|hymn|slow)s?\b")
# A song's beats a minute, by the length of its beat in quarter notes.
_SONGS = {0.5: 160, 1.0: 100, 1.5: 63, 2.0: 66, 3.0: 46}
_HYMN = 80


def tempo_of(tune: Tune) -> float:
    """The tune's own tempo, or else one that suits it. Tunes of fingers get the usual tempo."""
    return tune.tempo or (suited_tempo(tune) if tune.key else USUAL_TEMPO)


def at_tempo(tune: Tune, tempo: float) -> Tune:
    """The tune at another tempo, with its later changes of tempo in proportion."""
    return evolve(tune, tempo=tempo, marks=with_tempos_scaled(tune.marks, tempo / tempo_of(tune)))


def _dances(metre: Metre) -> tuple[dict[str, int], float]:
    """The dances that a metre can be, and the quarter notes in the beat that they count."""
    if metre.is_free:
        return {}, 1.0
    if metre.beats == 3:
        return _IN_THREE | ({"jig": _COMPOUND["jig"]} if metre.unit == 8 else {}), float(
            metre.counted.bar
        )
    if metre.beats % 3 == 0:
        return _COMPOUND, float(metre.pulse)
    return _IN_TWO if metre.beats in (2, 4) else {}, float(metre.counted.bar) / 2


def _names(tune: Tune) -> Iterator[str]:
    """What may name the tune's kind, the surest first."""
    yield from (text.lower() for kind, text in tune.credits if kind == "type")
    yield tune.title.lower()
    yield from (text.lower() for kind, text in tune.credits if kind == "title")


def _dances_named(name: str, dances: Container[str]) -> list[str]:
    words = (word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", name.lower()))
    return [dance for word in words if (dance := _SPELLINGS.get(word, word)) in dances]


def _is_marked_slow(tune: Tune) -> bool:
    """By words over its first notes, or by a note in its heading that starts with such words."""
    signs = (mark.sign for mark in tune.marks if mark.note < 4)
    texts = [sign.text for sign in signs if isinstance(sign, TempoChange | Direction)]
    texts += (" ".join(text.split()[:2]) for kind, text in tune.credits if kind == "note")
    return any(_SLOW.search(text.lower()) for text in texts)


def _dance_seen(tune: Tune, lengths: list[float]) -> str:
    """The dance that a long, wordless tune looks like: one of running notes, or with repeats."""
    metre = tune.rhythm[0].metre.counted
    bar, mean, played = float(metre.bar), sum(lengths) / len(lengths), len(tune.form.played)
    pauses = sum(mark.sign in FERMATAS for mark in tune.marks)
    if tune.words or pauses > 2 or mean * played < 15 * bar:
        return ""
    is_repeated = played >= 1.4 * len(lengths)
    if metre.pulse == 1.5 and metre.beats > 3:
        return "jig" if 1.5 / mean >= (1.5 if is_repeated else 2.4) else ""
    if bar > 4 or not (2.5 if is_repeated else 6.5) <= bar / mean <= 12:
        return ""
    return "hornpipe" if lengths.count(3 * bar / 16) > 0.2 * len(lengths) else "reel"


def kind_of(tune: Tune, style_name: str) -> str:
    """What to call a new tune: the dance that its style's name, its tempo or its notes show."""
    metre = tune.rhythm[0].metre
    dances, beat = _dances(metre)
    paced = (dance for dance, rate in dances.items() if rate * beat == tune.tempo)
    seen = _dance_seen(tune, [float(timing.duration) for timing in tune.rhythm])
    kind = next(chain(reversed(_dances_named(style_name, dances)), paced), seen)
    if kind == "jig" and metre.beats == 9:
        return "Slip jig"
    sung = re.search(r"\b(air|lament|lullaby|ballad|hymn|chorale)s?\b", style_name.lower())
    return (sung[1] if sung else kind or "song").capitalize()


def suited_tempo(tune: Tune) -> float:
    """Quarter notes a minute, for the kind that its type or title names, or its notes show."""
    metre, lengths = tune.rhythm[0].metre, [float(timing.duration) for timing in tune.rhythm]
    (dances, beat), pulse = _dances(metre), float(metre.pulse)
    song = _SONGS.get(pulse, 100 / pulse) * pulse
    for name in _names(tune):
        named = _dances_named(name, dances)
        if named and not re.search(rf"\bslow {named[-1]}", name):
            # "The Reel of Tulloch -- Strathspey" is a strathspey.
            return dances[named[-1]] * beat
        if _SUNG.search(name):
            return song
    if _is_marked_slow(tune):
        return song
    if (dance := _dance_seen(tune, lengths)) in dances:
        return dances[dance] * beat
    is_hymn = pulse == 1 and metre.beats == 4 and sum(lengths) >= 0.9 * len(lengths)
    return _HYMN if is_hymn else song


def tempo_named(text: str) -> float | None:
    """`90`, `90 bpm`, `3/8=60` or `♩. = 60`, in quarter notes a minute."""
    beats = {"♪": 0.5, "eighth": 0.5, "half": 2}
    found = re.fullmatch(
        r"(?:(?:\D*?([0-9]{1,2}/[1-9][0-9]?)|(\D*?)(\.?)) ?= ?)?\D*?([0-9]{1,4}(?:[.,][0-9]+)?)\D*",
        text[:100],
    )
    if not found:
        return None
    name = (found[2] or "").lower()
    beat = next((beats[word] for word in beats if word in name), 1)
    beat *= 1.5 if found[3] or "dotted" in name else 1
    tempo = float(found[4].replace(",", ".")) * (4 * Fraction(found[1]) if found[1] else beat)
    return tempo if is_tempo(tempo) else None
