"""What kern marks on a line: grace notes, ornaments, slurs, dynamics, keys and tempos."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from attrs import Factory, define

from bagana.core.music.pitch import Key, Pitch
from bagana.core.tunes.annotations import Transposition
from bagana.core.tunes.marks import (
    Direction,
    Dynamic,
    GraceNotes,
    KeyChange,
    MarkSign,
    Ornament,
    TempoChange,
    is_tempo,
)
from bagana.formats.abc.fields import text_field
from bagana.formats.kern.notes import event_of, grace_of, onsets
from bagana.formats.kern.spines import data_in
from bagana.formats.staff import Staff
from bagana.formats.staff.key_spelling import key_of_signature
from bagana.formats.staff.left_out import (
    LAST_GRACES,
    LOOSE_SLURS,
    LOWER_NOTES,
    MARKED_GRACES,
    counted,
)
from bagana.formats.staff.memo import memo
from bagana.formats.staff.parsing import number_in
from bagana.formats.staff.slurs import SlurPairs

_ORNAMENTS = {
    **dict.fromkeys("tT", "trill"),
    **dict.fromkeys("mM", "lowermordent"),
    **dict.fromkeys("wW", "uppermordent"),
    **dict.fromkeys("SR", "turn"),
    "$": "invertedturn",
    "'": "staccato",
    "`": "wedge",
    "^": "accent",
    "^^": "marcato",
    "~": "tenuto",
    ";": "fermata",
    ",": "breath",
    ":": "arpeggio",
    "o": "harmonic",
    "s": "spiccato",
    "u": "downbow",
    "v": "upbow",
}
_SIGNS: dict[str, MarkSign] = {sign: Ornament(name) for sign, name in _ORNAMENTS.items()}
_SIGNS |= {"z": Dynamic("sfz"), '"': Direction("pizz.")}
_UNHELD = {"O": "{} unnamed ornament{}", "H": "{} glissando mark{}", "U": "{} mute mark{}"}
# The letters after a turn's S give its intervals, and a y hides the sign before it.
_SIGN = re.compile(
    rf"(\^\^|[{re.escape(''.join([*_SIGNS, *_UNHELD]))}])(?:(?<=[S$])[sS]{{2}})?(y?)"
)
_SLUR = re.compile(r"(&*)([(){}])")
_KEY = re.compile(r"\*([A-Ga-g])([#-]?):(ion|dor|phr|lyd|mix|aeo|loc)?")
_TRANSPOSITION = re.compile(r"\*ITrd(-?[0-9]{1,2})c(-?[0-9]{1,2})")
_WEDGES = {"<": "crescendo(", ">": "diminuendo(", "[": "crescendo)", "]": "diminuendo)"}
_DYNAMIC = re.compile(r"[a-z]{1,20}|[<>\[\]]")


@lru_cache(maxsize=256)
def _key(token: str) -> Key | None:
    match = _KEY.fullmatch(token)
    if match is None:
        return None
    mode = match[3] or ("minor" if match[1].islower() else "major")
    return Key.parse(f"{match[1]}{match[2].replace('-', 'b')} {mode}")


@memo
def _is_marked(token: str) -> bool:
    """Whether a token says anything that is read here. Most do not."""
    if token.startswith(("*", "=", "!")):
        return token.startswith(("*MM", "*k[", "*ITr", "!LO:TX")) or _key(token) is not None
    return bool(re.search("[ qQ(){}]", token) or _SIGN.search(token))


@memo
def _marks_in(token: str) -> tuple[list[MarkSign], list[str], list[tuple[Hashable, bool]]]:
    """A note's signs, a phrase for each thing in it that no mark holds, and its ends of slurs."""
    shown = dict.fromkeys(sign for sign, hidden in _SIGN.findall(token) if not hidden)
    # Slurs and phrase marks nest, unless an `&` sets one apart.
    ends: list[tuple[Hashable, bool]]
    ends = [((amps, sign in "()"), sign in "({") for amps, sign in _SLUR.findall(token)]
    if not event_of(token):
        return [], [MARKED_GRACES] * len(shown), ends
    unheld = [_UNHELD[sign] for sign in shown if sign in _UNHELD] + [LOWER_NOTES] * (" " in token)
    return [_SIGNS[sign] for sign in shown if sign in _SIGNS], unheld, ends


def _words(comment: str) -> Iterator[Direction]:
    """The text of a layout comment, such as `!LO:TX:b:t=dolce`."""
    settings = comment.split(":")
    for text in (setting[2:] for setting in settings if setting.startswith("t=")):
        if words := " ".join(text_field(text.replace("&colon;", ":")).split()):
            yield Direction(words, "b" in settings)


@define
class _SpineMarks:
    """Fills a staff from the marked tokens of its spine, in order."""

    staff: Staff
    marks: list[tuple[int, MarkSign]] = Factory(list)
    slurs: SlurPairs = Factory(SlurPairs)
    unheld: Counter[str] = Factory(Counter)
    signatures: dict[int, int] = Factory(dict)
    keys: dict[int, Key] = Factory(dict)
    graces: dict[int, list[tuple[Pitch, Fraction, bool]]] = Factory(dict)

    def interpretation(self, token: str, time: int, is_opening: bool) -> None:
        staff = self.staff
        if token.startswith("*MM"):
            rate = float(number_in(token[3:]) or 0)
            if is_opening and rate and not staff.tempo:
                staff.tempo = rate
            elif is_tempo(rate):
                self.marks.append((time, TempoChange(rate)))
            elif words := token[3:].partition("[")[2].strip("] "):
                self.marks.append((time, TempoChange(None, words)))
        elif token.startswith("*k["):
            fifths = max(-7, min(7, token.count("#") - token.count("-")))
            if is_opening:
                staff.fifths = fifths
            else:
                self.signatures[time] = fifths
        elif key := _key(token):
            if is_opening:
                staff.key = key
            else:
                self.keys[time] = key
        elif match := _TRANSPOSITION.fullmatch(token):
            # Kern gives the way from the sounding pitch to the written one.
            interval = Transposition(-int(match[1]), -int(match[2]))
            if is_opening and abs(7 * interval.semitones - 12 * interval.steps) <= 7:
                staff.transposition = interval if any(interval) else None
            else:
                self.unheld["{} change{} of the instrument's key"] += 1

    def note(self, token: str, time: int) -> None:
        signs, unheld, slur_ends = _marks_in(token)
        for sign in signs:
            self.marks.append((time, sign))
        for phrase in unheld:
            self.unheld[phrase] += 1
        if not event_of(token) and (grace := grace_of(token)):
            self.graces.setdefault(time, []).append(grace)
        self.slurs.add(time, slur_ends)

    def key_changes(self) -> Iterator[tuple[int, MarkSign]]:
        """Each new signature, in the key that is named with it. A name alone is an analyst's."""
        key, fifths = self.staff.key, self.staff.fifths
        for time in sorted({*self.signatures, *self.keys}):
            named = self.keys.get(time)
            new_fifths = self.signatures.get(
                time, named.fifths if named and fifths is None else fifths
            )
            if named and named.fifths == new_fifths:
                yield from [(time, KeyChange(named))] if named != key else ()
                key = named
            elif new_fifths is not None and new_fifths != fifths:
                yield time, KeyChange(key := key_of_signature(new_fifths, "major"))
            else:
                self.unheld["{} name{} of a key without its signature"] += bool(
                    named and named != key
                )
            fifths = new_fifths

    def finish(self, end: int) -> None:
        self.unheld[LAST_GRACES] += len(self.graces.pop(end, ()))
        for time, group in self.graces.items():
            pitches, lengths, slashes = zip(*group, strict=True)
            self.marks.append((time, GraceNotes(pitches, lengths, slashes[0])))
        self.unheld[LOOSE_SLURS] = self.slurs.loose
        self.staff.note_marks, self.staff.slurs = (
            [*self.marks, *self.key_changes()],
            self.slurs.pairs,
        )
        self.staff.left_out += counted(self.unheld)


def add_marks(staff: Staff, tokens: Sequence[str], dynamics: Sequence[Sequence[str]]) -> None:
    """Give a staff its key and tempo, and the marks of its spine and of its `**dynam` spines.

    A token that takes no time goes with the next note or rest, and a dynamic with the one that is
    sounding.
    """
    marked = set(filter(_is_marked, set(tokens)))
    rows = [row for row, token in enumerate(tokens) if token in marked]
    first = next((row for row, e in enumerate(map(event_of, tokens)) if e and e.note), len(tokens))
    is_plain = not dynamics and all(row < first and tokens[row][0] == "*" for row in rows)
    times = onsets([*tokens[: first if is_plain else None], "4r"])
    starts, reader = list(times), _SpineMarks(staff)
    for row in rows:
        token, time = tokens[row], times[starts[bisect_right(starts, row - 1)]]
        if token[0] == "*":
            reader.interpretation(token, time, is_opening=row < first)
        elif token[0] == "!":
            reader.marks += ((time, words) for words in _words(token))
        else:
            reader.note(token, time)
    for spine in dynamics:
        for row, token in data_in(spine).items():
            time = times[starts[max(bisect_right(starts, row) - 1, 0)]]
            names = (
                _WEDGES.get(sign, sign) for sign in _DYNAMIC.findall(token) if "yy" not in sign
            )
            reader.marks += ((time, Dynamic(name)) for name in names)
    reader.finish(end=times[starts[-1]])
