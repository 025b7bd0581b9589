"""Humdrum kern: the spines and their marks; lytk reads each note."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from attrs import Factory, define

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.pitch import Key
from bagana.formats.decoding import decode
from bagana.formats.readers import lytk_adapter
from bagana.formats.readers.abc_fields import text_field
from bagana.formats.readers.staff import (
    Entry,
    Item,
    Mark,
    ReadOptions,
    Sign,
    Sound,
    Staff,
    bars_of,
    is_melody_name,
    metre_of,
    number_in,
    top_line,
)

_LENGTH = re.compile(r"(?<![0-9])(?:0{1,3}|[1-9][0-9]{0,3}(?:%[1-9][0-9]?)?)(?![0-9])")
_PITCH = re.compile(r"([A-Ga-g])\1{0,5}(?:#{1,3}|-{1,3})?")
_KEY = re.compile(r"\*([A-Ga-g])([#-]?):(ion|dor|phr|lyd|mix|aeo|loc)?")


@lru_cache(maxsize=4096)
def _sound(token: str) -> Sound | None:
    """A rest, a note or the top of a chord. None for a grace note."""
    if "q" in token.lower():
        return None
    sounds = []
    notes = token.split()
    for note in dict.fromkeys(notes):
        timed = note if _LENGTH.search(note) else notes[0]
        length, pitches = _LENGTH.search(timed), [m[0] for m in _PITCH.finditer(note)]
        if length is None or ("r" not in note and len(pitches) != 1) or timed.count(".") > 4:
            raise InputError(f"{token[:40]!r} is not a kern note, such as 4c or 8.ff#.")
        plain = length[0] + "." * timed.count(".") + ("r" if "r" in note else pitches[0])
        sounds.append(lytk_adapter.kern_note(plain)._replace(tied="[" in note or "_" in note))
    return max(sounds, key=lambda sound: sound.note or (), default=None)


@define
class _Spine:
    staff: Staff = Factory(lambda: Staff([]))
    sounds: list[Sound] = Factory(list)
    name: str = ""
    has_notes: bool = False

    def end_bar(self, *following: Item) -> None:
        self.staff.items += [*([tuple(self.sounds)] if self.sounds else []), *following]
        self.sounds = []

    def bar_line(self, token: str) -> None:
        signs = [Sign.CLOSE] * bool(re.search(":[|!]", token))
        signs += [Sign.OPEN] * bool(re.search("[|!]:", token))
        self.end_bar(*map(Mark, signs or [Sign.DOUBLE_BAR] * ("||" in token or "==" in token)))

    def interpret(self, token: str) -> None:
        staff = self.staff
        if token.startswith("*>["):
            staff.order = [name.strip() for name in token[3:].rstrip("]").split(",") if name]
        elif token.startswith("*>") and "[" not in token:
            self.end_bar(Mark(Sign.PART, name=token[2:]))
        elif token.startswith("*MM"):
            staff.tempo = staff.tempo or float(number_in(token[3:]) or 0)
        elif token.startswith("*M"):
            self.end_bar(*filter(None, [metre_of(*token[2:].partition("/")[::2])]))
        elif token.startswith("*I"):
            self.name += " " + token[2:].replace("soprn", "soprano")
        elif token.startswith("*k[") and not self.has_notes:
            staff.fifths = max(-7, min(7, token.count("#") - token.count("-")))
        elif (key := _KEY.fullmatch(token)) and not self.has_notes:
            mode = key[3] or ("minor" if key[1].islower() else "major")
            staff.key = Key.parse(f"{key[1]}{key[2].replace('-', 'b')} {mode}")

    def take(self, token: str) -> None:
        if token.startswith("*"):
            self.interpret(token)
        elif token.startswith("="):
            self.bar_line(token)
        elif token != "." and (sound := _sound(token)):
            self.sounds.append(sound)
            self.has_notes = True


def _rearranged(columns: list[_Spine | None], tokens: Sequence[str]) -> list[_Spine | None]:
    """The columns after a line of splits, joins and exchanges. A split's left side is its top."""
    swapped = [i for i, token in enumerate(tokens) if token == "*x"]
    if len(swapped) == 2:
        columns[swapped[0]], columns[swapped[1]] = columns[swapped[1]], columns[swapped[0]]
    after: list[_Spine | None] = []
    for spine, token, previous in zip(columns, tokens, ["", *tokens], strict=False):
        if token == previous == "*v":
            after[-1] = after[-1] or spine
        elif token != "*-":
            after += [spine, None] if token in ("*^", "*+") else [spine]
    return after


def _spines(lines: Sequence[tuple[int, str]]) -> tuple[list[_Spine], bool]:
    """The kern spines, and whether the file goes on until they are closed."""
    columns = [_Spine() if token == "**kern" else None for token in lines[0][1].split()]
    spines = [spine for spine in columns if spine]
    for number, line in lines[1:]:
        tokens = re.split(r"\t+", line)
        try:
            if len(tokens) != len(columns):
                raise InputError(f"Expected {len(columns)} columns, separated by tabs.")
            for spine, token in zip(columns, tokens, strict=True):
                if spine:
                    spine.take(token)
        except InputError as error:
            raise InputError(f"Line {number}: {error}") from None
        if line.startswith("*"):
            columns = _rearranged(columns, tokens)
    for spine in spines:
        spine.end_bar()
    return spines, not columns


def _with_listed_repeats(items: Sequence[Item], order: Sequence[str]) -> Iterator[Item]:
    """The repeat signs that an expansion list implies, in place of any that are printed.

    `A,A` is a cycle, and so is `A,A1,A,A2`, with endings.
    """
    firsts = {name: at for at, name in reversed(list(enumerate(order)))}
    endings: dict[str, list[int]] = {}
    times = 1
    for item in items:
        if isinstance(item, Mark) and item.sign is Sign.PART:
            if item.name in endings:
                yield Mark(Sign.ENDING, tuple(endings[item.name]))
            else:
                yield from [Mark(Sign.CLOSE, (times,))] * (times > 1)
                times, endings = _run(order, firsts.pop(item.name, len(order)))
                yield from [Mark(Sign.OPEN)] * (times > 1)
        if not isinstance(item, Mark) or item.sign is Sign.PART:
            yield item
    yield from [Mark(Sign.CLOSE, (times,))] * (times > 1)


def _run(order: Sequence[str], start: int) -> tuple[int, dict[str, list[int]]]:
    """How often the section at this place is played in a row, and the passes of its endings."""
    times, endings = 0, defaultdict(list)
    for at in range(start, len(order)):
        if order[at] == order[start]:
            times += 1
        elif order[at].startswith(order[start]) and order[at - 1] == order[start]:
            endings[order[at]].append(times)
        else:
            break
    return (times, dict(endings)) if times > 1 else (1, {})


def _staff(lines: Sequence[tuple[int, str]], title: str) -> Staff:
    limits.TUNE_CHARACTERS.check(sum(len(line) for _, line in lines))
    limits.VOICES.check(lines[0][1].count("**kern"))
    spines, is_whole = _spines(lines)
    if not spines:
        raise InputError("There is no **kern spine.")
    # The top of the score is on the right.
    bars = {i: bars_of(spines[i].staff.items) for i in reversed(range(len(spines)))}
    top = top_line(bars, lambda i: spines[i].name)
    staff = spines[top].staff
    staff.title = title
    if staff.order:
        limits.PLAYED_NOTES.check(len(staff.order))
        staff.items = list(_with_listed_repeats(staff.items, staff.order))
        staff.lists_repeats = True
    if len(spines) > 1 and not is_melody_name(spines[top].name):
        staff.guesses.append(f"Of {len(spines)} kern spines, number {top + 1} is the melody.")
    if not is_whole:
        staff.guesses.append("There is no closing *- line, so the file may be cut short.")
    return staff


def entries(data: bytes, options: ReadOptions) -> Iterator[Entry]:
    """Each piece of a file. Its title may stand before or after it."""
    pieces: list[list[tuple[int, str]]] = []
    titles: dict[int, str] = {}
    is_closed = True
    text = decode(data)
    limits.TEXT_LINES.check(text.count("\n"))
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith("!!!OTL"):
            titles.setdefault(len(pieces) - (not is_closed), line.partition(":")[2].strip())
        elif line.startswith("**") and is_closed:
            pieces.append([(number, line)])
            is_closed = False
        elif line and not line.startswith("!") and not is_closed:
            pieces[-1].append((number, line))
            is_closed = line.startswith("*-") and set(line.split()) == {"*-"}
    if not pieces:
        raise InputError("This is not a kern file: it has no **kern line.")
    for i, lines in enumerate(pieces):
        title = text_field(titles.get(i) or titles.get(1, "") * (len(pieces) == 1))
        yield Entry(f"line {lines[0][0]}" if pieces[1:] else "", partial(_staff, lines, title))
