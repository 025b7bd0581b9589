"""ABC tunes: their voices, bar lines and fields."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from unicodedata import normalize

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.tunes.annotations import Credit
from bagana.formats.abc import book as abc_book
from bagana.formats.abc import fields as abc_fields
from bagana.formats.abc.bar import ENCLOSED
from bagana.formats.abc.credits import with_book_credits
from bagana.formats.abc.header import Header, book_header
from bagana.formats.abc.melody import melody_staff
from bagana.formats.abc.notes import NOTE, NoteContext, plain_bars
from bagana.formats.abc.voice import Voice
from bagana.formats.decoding import decode
from bagana.formats.record.line import PREFIX
from bagana.formats.staff import Item, Mark, ReaderOptions, Sign, Staff, UnreadTune, bars_of

_FIRST, _SECOND = Mark(Sign.ENDING, (1,)), Mark(Sign.ENDING, (2,))
_REPEATS = (Sign.OPEN, Sign.CLOSE, Sign.ENDING, Sign.DOUBLE_BAR)
_OPEN_LINE = re.compile(r"\|[^|\n]*[A-Ga-gz][-,'0-9/) ]*\n(?=[ \t]*\S)")
_RECORD = re.compile(rf"\n%({PREFIX}.*)")
# We print part letters so. The record has the parts themselves.
_OUR_LABEL = re.compile(r'"\^\[[^]"\n]*\]"')
_FOR_A_VOICE = "KLMPQUV"
_MUSIC_LINE = re.compile(rf"(?<!\\)\n(?!{abc_book.FIELD})(?=[ \t]*\S)")
_PASSES = r"[0-9]+(?:[,-][0-9]+)*"
# `+ce+` is a chord in old files, and `+ff+` a dynamic in newer ones.
_OLD_CHORD = re.compile(rf"\+(?!f+\+)(?: ?{NOTE}){{2,12}} ?\+")
# Everything that ends a bar, changes its context, or may hold a bar line's signs. The look-ahead
# only saves time.
_TOKEN = re.compile(
    rf"""(?=["!+[(ZX:|])
       ( {ENCLOSED}
       | \[[A-Za-z]:[^]\n]{{0,500}}\] | \([0-9]{{1,3}}:[0-9]*(?::[0-9]*)? | [ZX][0-9]*
       | (?!\|(?![][|:0-9])) (?: :*+ (?:\[?\|\]?)+ :* | ::+ ) (?:\[?{_PASSES})? | \[{_PASSES}
       | \["[^"\n]*"(?![^][|\n]*\]) )""",
    re.VERBOSE,
)


def _inlined(body: str, header: Header) -> tuple[str, list[str]]:
    """The body with its voices' fields made inline, and the text of its w: and s: lines.

    Each w: line becomes `[w:INDEX]`, and likewise s:. If there are any, a made-up `[n:]` starts
    each line of music. The other fields go to the header.
    """
    lines: list[str] = []

    def inline(field: re.Match[str]) -> str:
        name, value = field[1], field[2].strip()
        if name in "ws":
            lines.append(value)
            return f"\n[{name}:{len(lines) - 1}]"
        if name in _FOR_A_VOICE:
            return f"\n[{name}:{value.replace(']', '')[:500]}]"
        header.add_field(name, value)
        return ""

    if "w:" in body or "s:" in body:
        body = _MUSIC_LINE.sub("\n[n:]", body)
    return abc_book.FIELD_LINE.sub(inline, body), lines


@lru_cache(maxsize=1024)
def _opening(key: str, metre: str, unit: str, carry: str, *definitions: str) -> Voice:
    """A voice that has followed the header's fields, for each of a tune's voices to start as."""
    voice = Voice(NoteContext(carry=carry))
    voice.field("M", metre)
    voice.field("L", unit or abc_fields.default_unit(voice.metre))
    voice.field("K", key)
    for definition in definitions:
        voice.field("U", definition)
    return voice


def _voices(body: str, opening: Voice, header: Header, guesses: list[str]) -> list[Voice]:
    voices: dict[str, Voice] = {}

    def started() -> Voice:
        semitones = opening.transposition or header.transposition
        return Voice(opening.context, opening.metre, opening.key, transposition=semitones)

    def named(value: str) -> Voice:
        label = "".join(value.split()[:1])
        if label not in voices:
            voices[label] = started() if voices else first
            limits.VOICES.check(len(voices))
        voice = voices[label]
        voice.declaration = max(voice.declaration, value, key=len)
        voice.field("V", value)
        return voice

    first = started()
    for value in header.voices:
        named(value)
    if not voices and "||" not in body and (bars := plain_bars(body, first.context)):
        first.items += bars
        return [first]
    voice, parts = first, 0
    body, lines = _inlined(abc_book.without_prose(body, guesses), header)
    fragments = iter(_TOKEN.split(body))
    voice.music(next(fragments))
    for token in fragments:
        if token[0] in '"!(':
            voice.fragments.append(token)
        elif token[0] == "+":
            voice.fragments.append(f"[{token[1:-1]}]" if _OLD_CHORD.fullmatch(token) else token)
        elif token[0] in "ZX":
            voice.rest_bars(int(token[1:10] or 1))
        elif token.startswith('["'):
            voice.worded_ending(token[1:])
        elif not token[1:2].isalpha():
            voice.bar_line(token)
        elif (name := token[1]) == "Q":
            voice.fragments.append(token)
        elif name == "V":
            voice = named(token[3:-1].strip())
        elif name == "n":
            voice.line_start = voice.position()
        elif name in "ws" and token[3:-1].isdecimal() and int(token[3:-1]) < len(lines):
            voice.add_line_under(name, lines[int(token[3:-1])])
        elif name in _FOR_A_VOICE:
            targets = [voice]
            if name in "PU" and voices:
                targets, parts = list(voices.values()), parts + len(voices)
                limits.MARKS.check(parts)
            for each in targets:
                each.field(name, token[3:-1].strip())
        else:
            header.add_field(name, token[3:-1].strip())
        voice.music(next(fragments))
    every = list(voices.values()) or [first]
    for voice in every:
        voice.end_bar()
    return every


def _number_worded_endings(items: list[Item]) -> None:
    """Number the endings that have only words. A bracket with no repeat beside it is no ending."""
    signs = [(at, m) for at, m in enumerate(items) if isinstance(m, Mark) and m.sign in _REPEATS]
    last, brackets = 0, []
    for i, (at, mark) in enumerate(signs):
        if mark.sign is not Sign.ENDING:
            continue
        before = [sign.sign for _, sign in signs[max(i - 2, 0) : i]]
        goes_on = before == [Sign.ENDING, Sign.CLOSE] and signs[i - 1][0] == at - 1
        if not mark.numbers and goes_on:
            items[at] = mark = Mark(Sign.ENDING, (last + 1,))
        elif not mark.numbers and any(m.sign is Sign.CLOSE for _, m in signs[i + 1 : i + 2]):
            items[at] = mark = Mark(Sign.ENDING, (1,))
        elif not mark.numbers:
            brackets.append(at)
        last = max(mark.numbers, default=0)
    for at in reversed(brackets):
        del items[at]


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


def _add_texts(staff: Staff, header: Header, book: Header) -> None:
    """Give a staff its title, credits, further verses and order of parts."""
    if order := header.settings.get("P"):
        staff.order = abc_fields.part_order(order) or ()
        if not staff.order:
            header.credits.append(Credit("note", abc_fields.text_field(order)))
    staff.title = header.title
    staff.credits = with_book_credits(header.credits, book.credits)
    if verses := "\n".join(header.further_verses).strip("\n"):
        staff.further_verses = verses.split("\n")
    staff.left_out += dict.fromkeys([*header.left_out, *book.left_out])


def _staff(tune: abc_book.TuneText, options: ReaderOptions) -> Staff:
    limits.TUNE_CHARACTERS.check(len(tune.text))
    header, book = Header(), book_header(tune.book_header)
    record = _RECORD.search(tune.text)
    text = abc_book.without_comments(tune.text)
    end = abc_book.header_end(text)
    header.add_lines(text[:end])
    header.add_directives(tune.text)
    header.transposition = header.transposition or book.transposition
    body = _OUR_LABEL.sub("", text[end - 1 :]) if record else text[end - 1 :]
    settings = book.settings | header.settings
    if "K" not in settings and "|" not in body:
        raise InputError("This is not an ABC tune: it has no K: line and no bar lines.")
    opening = _opening(
        *(settings.get(name, "") for name in "KML"),
        header.carry or book.carry or "pitch",
        *book.definitions,
        *header.definitions,
    )
    header.left_out += opening.left_out
    guesses: list[str] = []
    voices = _voices(body, opening, header, guesses)
    tempo = abc_fields.tempo_field(settings.get("Q", ""), opening.context.unit)
    staff = melody_staff(voices, options.part, tempo, has_ties="-" in body)
    staff.guesses[:0], staff.record = guesses, record[1] if record else ""
    if '["' in body:
        _number_worded_endings(staff.items)
    if ":" in body:
        _close_second_endings(staff.items)
    staff.has_open_lines = bool(_OPEN_LINE.search(body))
    _add_texts(staff, header, book)
    return staff


def entries(data: bytes, options: ReaderOptions) -> Iterator[UnreadTune]:
    """Each tune of a tunebook."""
    for count, tune in enumerate(abc_book.tune_texts(normalize("NFC", decode(data))), 1):
        read, label = partial(_staff, tune, options), tune.label
        if label is None:
            yield UnreadTune(f"tune {count}" if count > 1 else "", read)
        else:
            yield UnreadTune(f"X:{label}", read, int(label) if label.isdecimal() else None)
