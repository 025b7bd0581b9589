"""ABC tunebooks: the tunes, their voices, bar lines and fields."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from attrs import Factory, define

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.pitch import Key
from bagana.core.rhythm import Metre
from bagana.formats import abc_fields
from bagana.formats.abc_notes import Setting, read_bar
from bagana.formats.decoding import decode
from bagana.formats.staff import (
    Entry,
    Item,
    Mark,
    Sign,
    Sound,
    Staff,
    bars_of,
    direction,
    passes_in,
    repeat_count,
    ticks,
    top_line,
)

_COMMENT = re.compile(r"(?<!\\)%.*")
_CARRY = re.compile(r"(?:%%|I:)\s*propagate-accidentals\s+(not|octave|pitch)")
_TEXT_BLOCK = re.compile(r"^%%begin(\w+).*?(?:^%%end\1|\Z)", re.MULTILINE | re.DOTALL)
_FIELD = r"[ \t]*[A-Za-z+]:(?![|:])"
_HEADER = re.compile(rf"(?:{_FIELD}.*\n|[ \t]*(?:%.*)?\n)*")
_HEADER_FIELDS = re.compile(r"\n[ \t]*([TMLKPQV]):(.*)")
_BODY_FIELD = re.compile(rf"\n(?={_FIELD})[ \t]*(.):(.*)")
_PASSES = r"[0-9]+(?:[,-][0-9]+)*"
_TOKEN = re.compile(
    rf"""( \| (?![][|:0-9]) | "[^"\n]*" | ![^!\s|]+! | \+[a-zA-Z.<>()0-9]+\+
         | \[[A-Za-z]:[^]\n]*\] | \([0-9]:[0-9]?(?::[0-9]?)? | [ZX][0-9]* | [SO]
         | (?: :* (?:\[?\|\]?)+ :* | ::+ ) (?:\[?{_PASSES})? | \[{_PASSES} )""",
    re.VERBOSE,
)
_IS_NOTE = re.compile("[A-Ga-gzx]")
_FIRST_ACCIDENTAL = re.compile(r"[^A-Ga-g]*[\^_=]")


@lru_cache(maxsize=256)
def _bar_line(token: str) -> tuple[Mark, ...]:
    line = token.rstrip("0123456789,-")
    passes = passes_in(token[len(line) :])
    line = line.removesuffix("[").replace("[|]", "|")
    marks = []
    if line.startswith(":"):
        colons = len(line) - len(line.lstrip(":"))
        marks.append(Mark(Sign.CLOSE, (colons + 1,) if colons > 1 and "|" in line else ()))
    if line.endswith(":"):
        marks.append(Mark(Sign.OPEN))
    if len(line) > 1 and not marks and not passes:
        marks.append(Mark(Sign.DOUBLE_BAR))
    return (*marks, Mark(Sign.ENDING, passes)) if passes else tuple(marks)


@define
class _Voice:
    """One voice as it is read. `text` is the bar so far, and `sounds` any of it before a field."""

    setting: Setting
    metre: Metre | None
    name: str = ""
    key: Key | None = None
    items: list[Item] = Factory(list)
    text: str = ""
    earlier: str = ""
    sounds: tuple[Sound, ...] = ()
    held: Sound | None = None
    signs: list[tuple[Sign, int]] = Factory(list)
    count: int | None = None
    junk: str = ""

    def read_notes(self) -> None:
        sounds, junk = read_bar(self.text, self.setting, self.earlier)
        self.junk += junk
        if sounds:
            # An accidental lasts through a tie, even over the bar line.
            held, first = self.held, sounds[0].note
            if held and first and held.note.step == first.step:
                if not _FIRST_ACCIDENTAL.match(self.text):
                    sounds = (sounds[0]._replace(note=held.note), *sounds[1:])
            self.sounds += tuple(sounds)
            self.held = sounds[-1] if sounds[-1].tied else None
        self.text = ""

    def end_bar(self) -> None:
        before, after = self.placed_signs() if self.signs else ((), ())
        self.read_notes()
        if self.sounds:
            self.items += (*before, self.sounds, *after)
            self.sounds = ()
        else:
            self.items += (*before, *after)
        self.earlier = ""

    def placed_signs(self) -> tuple[list[Mark], list[Mark]]:
        """The bar's signs, each moved to the bar line that it refers to."""
        before: list[Mark] = []
        after: list[Mark] = []
        for sign, at in self.signs:
            is_first = not self.sounds and not _IS_NOTE.search(self.text, 0, at)
            is_last = not _IS_NOTE.search(self.text, at)
            opens = (sign is Sign.SEGNO and not is_last) or (sign is Sign.CODA and is_first)
            (before if opens else after).append(Mark(sign))
        self.signs = []
        return before, after

    def bar_line(self, token: str) -> None:
        self.end_bar()
        for mark in _bar_line(token):
            if mark.sign is Sign.CLOSE and self.count:
                mark = Mark(Sign.CLOSE, (self.count,))
            self.items.append(mark)
        self.count = None

    def words(self, words: str) -> None:
        if sign := direction(words):
            self.signs.append((sign, len(self.text)))
        self.count = repeat_count(words) or self.count

    def rest_bars(self, bars: int) -> None:
        limits.REPEATS.check(bars)
        self.end_bar()
        self.items.append((Sound(None, bars * ticks((self.metre or Metre()).bar)),))

    def field(self, name: str, value: str) -> None:
        if name in "PM":
            earlier = self.earlier + self.text
            self.end_bar()
            self.earlier = earlier
        elif self.text:
            earlier = self.earlier + self.text
            self.read_notes()
            self.earlier = earlier
        if name == "K":
            key, signature = abc_fields.key_field(value)
            if signature is not None:
                self.setting, self.earlier = self.setting._replace(signature=signature), ""
                if not self.sounds and not bars_of(self.items):
                    self.key = key
        elif name == "L":
            self.setting = self.setting._replace(unit=abc_fields.unit_field(value))
        elif name == "P":
            self.items.append(Mark(Sign.PART, name=abc_fields.text_field(value)))
        elif name == "M" and (metre := abc_fields.metre_field(value)):
            self.metre = metre
            self.items.append(metre)
            self.setting = self.setting._replace(is_compound=metre.beats in (6, 9, 12))
        if name in "KV" and (octave := abc_fields.octave_setting(value)) is not None:
            self.setting = self.setting._replace(octave=octave)


def _inline(field: re.Match[str]) -> str:
    return f"\n[{field[1]}:{field[2].replace(']', '')}]" if field[1] in "KLMPV" else ""


@lru_cache(maxsize=1024)
def _opening(
    key: str, metre: str, unit: str, carry: str
) -> tuple[Setting, Metre | None, Key | None]:
    voice = _Voice(Setting(carry=carry), None)
    voice.field("M", metre)
    voice.field("L", unit or abc_fields.default_unit(voice.metre))
    voice.field("K", key)
    return voice.setting, voice.metre, voice.key


def _voices(body: str, first: _Voice, declared: list[str]) -> list[_Voice]:
    opening = first.setting, first.metre, "", first.key
    voices: dict[str, _Voice] = {}

    def named(value: str) -> _Voice:
        label = "".join(value.split()[:1])
        if label not in voices:
            voices[label] = _Voice(*opening, list(first.items[:1])) if voices else first
        voices[label].name += " " + value
        voices[label].field("V", value)
        return voices[label]

    for value in declared:
        named(value)
    voice = first
    pieces = iter(_TOKEN.split(body))
    voice.text = next(pieces)
    for token in pieces:
        if token == "|":
            voice.end_bar()
        elif token[0] in '"!+':
            if token[0] == "+" and re.fullmatch(r"[A-G]{2,}[a-g0-9]*", token[1:-1]):
                voice.text += f"[{token[1:-1]}]"
            voice.words(token[1:-1])
        elif token[0] == "(":
            voice.text += token
        elif token[0] in "SO":
            voice.words("segno" if token == "S" else "coda")
        elif token[0] in "ZX":
            voice.rest_bars(int(token[1:10] or 1))
        elif not token[1].isalpha():
            voice.bar_line(token)
        elif token[1] == "V":
            voice = named(token[3:-1].strip())
        elif token[1] in "KLMP":
            for each in (voices.values() if token[1] == "P" else None) or [voice]:
                each.field(token[1], token[3:-1].strip())
        voice.text += next(pieces)
    every = list(voices.values()) or [first]
    for voice in every:
        voice.end_bar()
    return every


def _melody(voices: list[_Voice], guesses: list[str]) -> _Voice:
    if len(voices) == 1:
        return voices[0]
    lines = {i: bars_of(voice.items) for i, voice in enumerate(voices)}
    top = voices[top_line(lines, lambda i: voices[i].name)]
    guesses.append(f"Of {len(voices)} voices, V:{''.join(top.name.split()[:1])} is the melody.")
    return top


def _staff(text: str, defaults: dict[str, str]) -> Staff:
    carry = _CARRY.search(text) if "propagate" in text else None
    if "%" in text:
        text = _COMMENT.sub("", text)
    header = _HEADER.match(text)
    assert header
    fields, declared, title, end = dict(defaults), [], "", header.end()
    for field in _HEADER_FIELDS.finditer(text, 0, end):
        name, value = field[1], field[2].strip()
        fields[name] = value
        if name == "V":
            declared.append(value)
        elif name == "T":
            title = title or abc_fields.text_field(value)
        elif name == "K":
            end = field.end() + 1
            break
    body = text[end - 1 :]
    if "K" not in fields and "|" not in body:
        raise InputError("This is not an ABC tune: it has no K: line and no bar lines.")
    reach = carry[1] if carry else fields.get("carry", "pitch")
    setting, metre, key = _opening(
        fields.get("K", ""), fields.get("M", ""), fields.get("L", ""), reach
    )
    first = _Voice(setting, metre, "", key, [metre] if metre else [])
    guesses: list[str] = []
    voice = _melody(_voices(_BODY_FIELD.sub(_inline, body), first, declared), guesses)
    if voice.junk:
        guesses.append(f"Passed over characters that mean nothing there: {voice.junk[:20]!r}.")
    return Staff(
        voice.items,
        title,
        voice.key,
        tempo=abc_fields.tempo_field(fields["Q"], setting.unit) if "Q" in fields else None,
        order=(abc_fields.part_order(fields["P"]) if "P" in fields else None) or (),
        repeats_from_double_bar=True,
        guesses=guesses,
    )


def _is_music(paragraph: str) -> bool:
    """Whether text after a blank line, which ought to end the tune, is plainly more of it."""
    music = _TOKEN.sub(" ", _BODY_FIELD.sub("", _COMMENT.sub("", f"\n{paragraph}")))
    return "|" in paragraph and bool(music.strip()) and not re.search("[h-tw]", music)


def _tunes(text: str) -> Iterator[str]:
    """The text of each tune that starts at one X: line, without the free text after it."""
    tune = ""
    for paragraph in re.split(r"\n[ \t]*\n\s*", text):
        has_music = tune and not _HEADER.fullmatch(tune)
        if has_music and re.search(r"(?m)^T:", paragraph) and re.search(r"(?m)^K:", paragraph):
            yield tune
            tune = f"\n{paragraph}\n"
        elif not has_music or _is_music(paragraph):
            tune += f"{paragraph}\n" if tune else f"\n{paragraph}\n"
    yield tune


def abc_entries(data: bytes) -> Iterator[Entry]:
    """Each tune of a tunebook. Fields before the first tune hold for all of them."""
    preamble, *numbered = re.split(r"\n[ \t]*X:", "\n" + _TEXT_BLOCK.sub("", decode(data)))
    fields = {k: v.strip() for k, v in _HEADER_FIELDS.findall(_COMMENT.sub("", preamble))}
    defaults = {name: fields[name] for name in "ML" if name in fields and "K" not in fields}
    if carry := _CARRY.search(preamble):
        defaults["carry"] = carry[1]
    if not numbered or ("K" in fields and "|" in preamble):
        start = re.search(rf"\n{_FIELD}", preamble)
        for i, tune in enumerate(_tunes(preamble[start.start() if start else 0 :].strip()), 1):
            yield Entry(f"tune {i}" if i > 1 else "", partial(_staff, tune, defaults))
    for text in numbered:
        number, _, rest = text.partition("\n")
        place = f"X:{number.partition('%')[0].strip()[:20]}"
        for tune in _tunes(rest.strip()):
            yield Entry(place, partial(_staff, tune, defaults))
