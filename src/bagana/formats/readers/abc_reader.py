"""ABC tunebooks: the tunes, their voices, bar lines and fields."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.pitch import Key
from bagana.core.music.rhythm import Metre
from bagana.formats.decoding import decode
from bagana.formats.readers import abc_fields
from bagana.formats.readers.abc_notes import Setting
from bagana.formats.readers.abc_voice import Voice
from bagana.formats.readers.staff import (
    Entry,
    Item,
    Mark,
    ReadOptions,
    Sign,
    Staff,
    bars_of,
    top_line,
)

_FIRST, _SECOND = Mark(Sign.ENDING, (1,)), Mark(Sign.ENDING, (2,))
_REPEATS = (Sign.OPEN, Sign.CLOSE, Sign.ENDING, Sign.DOUBLE_BAR)
_COMMENT = re.compile(r"(?<!\\)%.*")
_CARRY = re.compile(r"(?:%%|I:)\s*propagate-accidentals\s+(not|octave|pitch)")
_TEXT_BLOCK = re.compile(r"%%begin(\w+).*?(?:\n%%end\1|(?=\nX:)|\Z)", re.DOTALL)
_BLANK_LINES = re.compile(r"\n[ \t]*\n\s*")
_FIELD = r"[ \t]*[A-Za-z+]:(?![|:])"
_HEADER = re.compile(rf"(?:{_FIELD}.*\n|[ \t]*(?:%.*)?\n)*")
_HEADER_FIELDS = re.compile(r"\n[ \t]*([TMLKPQV]):(.*)")
_BODY_FIELD = re.compile(rf"\n(?={_FIELD})[ \t]*(.):(.*)")
_PASSES = r"[0-9]+(?:[,-][0-9]+)*"
# Everything but notes and plain bar lines. The look-ahead only saves time.
_TOKEN = re.compile(
    rf"""(?=["!+[(ZXSO:|])
       ( "[^"\n]*" | ![^!\s|]+! | \+[a-zA-Z.<>()0-9]+\+
       | \[[A-Za-z]:[^]\n]{{0,500}}\] | \([0-9]{{1,3}}:[0-9]*(?::[0-9]*)? | [ZX][0-9]* | [SO]
       | (?!\|(?![][|:0-9])) (?: :* (?:\[?\|\]?)+ :* | ::+ ) (?:\[?{_PASSES})? | \[{_PASSES} )""",
    re.VERBOSE,
)
_ONLY_NOTES = re.compile(r"[A-Ga-gz0-9/,'^_= \n-]*+(?:\|(?![|0-9])[A-Ga-gz0-9/,'^_= \n-]*+)*+")


def _inline(field: re.Match[str]) -> str:
    return f"\n[{field[1]}:{field[2].replace(']', '')[:500]}]" if field[1] in "KLMPV" else ""


@lru_cache(maxsize=1024)
def _opening(
    key: str, metre: str, unit: str, carry: str
) -> tuple[Setting, Metre | None, Key | None]:
    voice = Voice(Setting(carry=carry))
    voice.field("M", metre)
    voice.field("L", unit or abc_fields.default_unit(voice.metre))
    voice.field("K", key)
    return voice.setting, voice.metre, voice.key


def _voices(body: str, first: Voice, declared: list[str]) -> list[Voice]:
    opening = first.setting, first.metre, first.key
    voices: dict[str, Voice] = {}

    def named(value: str) -> Voice:
        label = "".join(value.split()[:1])
        if label not in voices:
            voices[label] = (
                Voice(*opening, [first.metre] if first.metre else []) if voices else first
            )
            voices[label].name = value
            limits.VOICES.check(len(voices))
        voices[label].field("V", value)
        return voices[label]

    for value in declared:
        named(value)
    voice, parts = first, 0
    pieces = iter([body] if _ONLY_NOTES.fullmatch(body) else _TOKEN.split(body))
    voice.music(next(pieces))
    for token in pieces:
        if token[0] in '"!+':
            if token[0] == "+" and re.fullmatch(r"[A-G]{2,}[a-g0-9]*", token[1:-1]):
                voice.pieces.append(f"[{token[1:-1]}]")
            voice.words(token)
        elif token[0] == "(":
            voice.pieces.append(token)
        elif token[0] in "SO":
            voice.words("!segno!" if token == "S" else "!coda!")
        elif token[0] in "ZX":
            voice.rest_bars(int(token[1:10] or 1))
        elif not token[1:2].isalpha():
            voice.bar_line(token)
        elif token[1] == "V":
            voice = named(token[3:-1].strip())
        elif token[1] in "KLMP":
            parts += len(voices) * (token[1] == "P")
            limits.MARKS.check(parts)
            for each in (voices.values() if token[1] == "P" else None) or [voice]:
                each.field(token[1], token[3:-1].strip())
        voice.music(next(pieces))
    every = list(voices.values()) or [first]
    for voice in every:
        voice.end_bar()
    return every


def _melody(voices: list[Voice], guesses: list[str]) -> Voice:
    if len(voices) == 1:
        return voices[0]
    lines = {i: bars_of(voice.items) for i, voice in enumerate(voices)}
    top = voices[top_line(lines, lambda i: voices[i].name)]
    guesses.append(f"Of {len(voices)} voices, V:{''.join(top.name.split()[:1])} is the melody.")
    return top


def _drop_endless_return(items: list[Item], guesses: list[str]) -> None:
    """Dance collections end tunes with the words "D.C." to say: round again, at will."""
    for at in reversed(range(len(items))):
        mark = items[at]
        if not isinstance(mark, Mark):
            return
        if mark.sign in (Sign.DA_CAPO, Sign.DAL_SEGNO) and mark.name.startswith('"'):
            if not any(isinstance(m, Mark) and m.sign in (Sign.FINE, Sign.CODA) for m in items):
                guesses.append(f"The closing {mark.name[:40]} has no Fine, and is not followed.")
                del items[at]
            return


def _close_second_endings(items: list[Item]) -> None:
    """A second ending that runs on into the next repeat is as long as the first ending."""
    signs = [(at, m) for at, m in enumerate(items) if isinstance(m, Mark) and m.sign in _REPEATS]
    signs.append((len(items), Mark(Sign.DOUBLE_BAR)))
    for i in reversed(range(len(signs) - 4)):
        (one, first), (close, _), (two, second), (end, ender), (after, following) = signs[i : i + 5]
        is_continued = after == end + 1 and following.sign is Sign.ENDING
        is_repeated = (ender.sign is Sign.CLOSE and not is_continued) or ender == _FIRST
        if first == _FIRST and second == _SECOND and is_repeated:
            length = len(bars_of(items[one:close]))
            bars = [at for at in range(two, end) if isinstance(items[at], tuple)]
            if 0 < length < len(bars) - 1:
                items.insert(bars[length], Mark(Sign.ENDING_STOP))


def _staff(text: str, defaults: dict[str, str]) -> Staff:
    limits.TUNE_CHARACTERS.check(len(text))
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
    first = Voice(setting, metre, key, [metre] if metre else [])
    guesses: list[str] = []
    voice = _melody(_voices(_BODY_FIELD.sub(_inline, body), first, declared), guesses)
    _drop_endless_return(voice.items, guesses)
    if ":" in body:
        _close_second_endings(voice.items)
    if voice.junk:
        guesses.append(
            f"Passed over characters that mean nothing there: {''.join(voice.junk)[:20]!r}."
        )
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
    return "|" in paragraph and bool(music.strip("| \n")) and not re.search("[h-tw]", music)


def _tunes(text: str) -> list[str]:
    """The text of each tune that starts at one X: line, without the free text after it."""
    *earlier, last = _BLANK_LINES.split(text)
    if not earlier:
        return [f"\n{last}\n"]
    tunes: list[list[str]] = [[]]
    has_music = False
    for paragraph in (*earlier, last):
        if has_music and re.search(r"(?m)^T:", paragraph) and re.search(r"(?m)^K:", paragraph):
            tunes.append([])
            has_music = False
        if not has_music or _is_music(paragraph):
            tunes[-1].append(paragraph)
            has_music = has_music or not _HEADER.fullmatch(f"{paragraph}\n")
    return ["\n".join(["", *tune, ""]) for tune in tunes]


def entries(data: bytes, options: ReadOptions) -> Iterator[Entry]:
    """Each tune of a tunebook. Fields before the first tune hold for all of them."""
    book = "\n" + _TEXT_BLOCK.sub("%", decode(data))
    preamble, *numbered = re.split(r"\n[ \t]*X:", book, maxsplit=limits.FILE_TUNES.most + 1)
    limits.FILE_TUNES.check(len(numbered))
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
        label = number.partition("%")[0].strip()[:20]
        for tune in _tunes(rest.strip()):
            yield Entry(
                f"X:{label}",
                partial(_staff, tune, defaults),
                int(label) if label.isdecimal() else None,
            )
