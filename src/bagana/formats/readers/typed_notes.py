"""One typed row of notes: `||: [A] 4 2 4:1/2 5:1/2 :||x3 [B] 1 r 2'`."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from attrs import Factory, define, frozen

from bagana.core import limits
from bagana.core.errors import InputError, pointing_at
from bagana.core.music.pitch import Pitch
from bagana.core.music.rhythm import Metre, parse_length, parse_rhythm
from bagana.core.music.symbols import plain_symbol, spelled
from bagana.formats.readers.memo import memo
from bagana.formats.readers.staff import Item, Mark, Sign, Sound, Staff, Tone, direction, passes_in

"""A stated alphabet, typed or as a list. None stands for fingers, or note names."""

FINGERS = (1, 2, 3, 4, 5)
_LINE = "[|‖∥]"
_NAME = r"[^\W\d][\w']{0,39}"
_TOKEN = re.compile(
    rf"""(?P<close>:{_LINE}{{1,2}}(?:\s?[x×*](?P<times>[0-9]{{1,9}})\b)?(?P<reopen>:(?!{_LINE}))?)
      | (?P<open>{_LINE}{{1,2}}:(?!{_LINE}))
      | (?P<double>\|\||[‖∥]|\|\]) | (?P<bar>\|)
      | \[(?P<metre>[0-9]+/[0-9]+)\]
      | \[(?P<ending>[0-9]+(?:[,-][0-9]+)*)[.\]]?
      | \[(?P<label>{_NAME})\] | (?P<named>{_NAME}):(?=\s|$)
      | (?P<word>(?i:D\.[CS]\.?(?:\sal\s(?:Fine|Coda))?|Fine|Segno|To\s?Coda))(?![^\s,;|:])
      | (?P<note>(?P<symbol>[^\s,;|‖∥:]+)(?::(?P<length>[^\s,;|‖∥:]+))?)
      | (?P<junk>:)""",
    re.VERBOSE,
)
_RUN_TOGETHER = re.compile(r"(?:[0-9]['′’‘`´ʹʼ]?[-–]?){2,}")
_RESTS = ("r", "R", "z", "rest", "Rest")


@frozen(cache_hash=True)
class Alphabet:
    """The symbols that a text may hold. With none, it holds note names such as C4."""

    symbols: tuple[int | str, ...] = FINGERS

    def note(self, text: str) -> Tone | int | str | None:
        """The symbol or the pitch that a token names, if any."""
        sound = _plain_sounds(self)(text)
        return sound and sound.note


def _plain_sound(symbols: tuple[int | str, ...], text: str) -> Sound | None:
    if not symbols:
        pitch = Pitch.named(text)
        return Sound(Tone(pitch.midi, pitch.step), 1) if pitch else None
    symbol = plain_symbol(text.removesuffix(".0"))
    alike = [s for s in symbols if s == symbol] or [
        s for s in symbols if str(s).casefold() == text.casefold()
    ]
    return Sound(alike[0], 1) if len(alike) == 1 else None


@lru_cache(maxsize=16)
def _plain_sounds(alphabet: Alphabet) -> Callable[[str], Sound | None]:
    return memo(partial(_plain_sound, alphabet.symbols))


def _fingers(token: str) -> list[str]:
    return re.findall(r"[0-9]", token) if _RUN_TOGETHER.fullmatch(token) else [token]


def symbols_in(text: str) -> list[str]:
    """The tokens that stand where notes do. Fingers typed with no spaces come apart."""
    tokens = [m["symbol"] for m in _TOKEN.finditer(text) if m["note"] and m["symbol"] not in _RESTS]
    return [finger for token in tokens for finger in _fingers(token)] if _is_run(tokens) else tokens


def _is_run(tokens: Sequence[str]) -> bool:
    """Whether the row is typed as 4242 or 4-2-4-2, so that a 12 in it is no stray symbol."""
    runs = [token for token in tokens if len(_fingers(token)) > 1]
    return 2 * len(runs) > len(tokens) and max(map(len, runs)) > 2


@lru_cache(maxsize=256)
def _length(text: str) -> str:
    length = parse_length(text)
    if not length:
        raise InputError("A note or a rest has length 0. Remove it.")
    return str(length)


@define
class _Row:
    """The notes and marks so far, and their rhythm in the words of `parse_rhythm`."""

    alphabet: Alphabet
    has_bar_lines: bool
    is_run: bool
    items: list[Item] = Factory(list)
    rhythm: list[str] = Factory(list)
    is_timed: bool = False
    count: int = 0
    label: str = ""
    sounds: list[tuple[Sound | None, str]] = Factory(list)
    segments: dict[str, list[tuple[Sound | None, str]]] = Factory(dict)

    def add(self, symbol: str, length: str | None) -> None:
        note = self.alphabet.note(symbol)
        if note is None and symbol not in _RESTS:
            raise InputError(_stray(symbol, self.alphabet))
        self.is_timed = self.is_timed or note is None or length is not None
        word = "r" * (note is None) + (_length(length) if length else "1")
        self.sounds.append((None if note is None else Sound(note, 1), word))

    def end_segment(self) -> None:
        """A label with no notes after it stands for the notes that it had before."""
        sounds = self.sounds
        if self.label:
            has_notes = any(sound for sound, _ in sounds)
            known = self.segments.setdefault(self.label, sounds)
            sounds = sounds if has_notes else known
            if not any(sound for sound, _ in sounds):
                raise InputError(f"Segment {self.label} has no notes. Type them after its label.")
            if [s for s, _ in known if s] != [s for s, _ in sounds if s]:
                raise InputError(
                    f"Segment {self.label} has other notes than it had before. "
                    "Make them equal, or give this one another label."
                )
            self.items.append(Mark(Sign.LABEL, name=self.label))
        self.count += len(sounds)
        limits.PLAYED_NOTES.check(self.count)
        self.items += filter(None, [tuple(sound for sound, _ in sounds if sound)])
        self.rhythm += (word for _, word in sounds)
        self.label, self.sounds = "", []

    def take(self, token: re.Match[str]) -> None:
        if token["note"]:
            is_run = self.is_run and self.alphabet.note(token["symbol"]) is None
            for symbol in _fingers(token["symbol"]) if is_run else [token["symbol"]]:
                self.add(symbol, token["length"])
        elif token["bar"] or token["metre"]:
            metre = Metre.parse(token["metre"]) if token["metre"] else None
            self.sounds.append((None, f"[{metre}]" if metre else "|"))
            self.items += filter(None, [metre])
        elif label := token["label"] or token["named"]:
            self.end_segment()
            self.label = label
        else:
            # A label may stand before the sign that opens its cycle.
            label, self.label = (
                (self.label, "") if token["open"] and not self.sounds else ("", self.label)
            )
            self.end_segment()
            self.label = label
            self.items += _marks(token)
            self.rhythm += ["||", "|"] if self.has_bar_lines else ["||"]


def _marks(token: re.Match[str]) -> Iterator[Mark]:
    if token["close"]:
        if token["times"] and not int(token["times"]):
            raise InputError("A cycle is played at least once.")
        yield Mark(Sign.CLOSE, (int(token["times"]),) if token["times"] else ())
    if token["open"] or token["reopen"]:
        yield Mark(Sign.OPEN)
    if token["double"]:
        yield Mark(Sign.DOUBLE_BAR)
    if token["junk"] or (token["ending"] and not passes_in(token["ending"])):
        raise InputError("This sign means nothing here. A length is written 4:1/2, a repeat :||.")
    if token["ending"]:
        yield Mark(Sign.ENDING, passes_in(token["ending"]))
    if token["word"] and (sign := direction(token["word"])):
        yield Mark(sign)


def _stray(symbol: str, alphabet: Alphabet) -> str:
    if not alphabet.symbols:
        return f"{symbol[:40]!r} is not a note name with its octave, such as F#4 or Bb3."
    kind = "a finger" if alphabet.symbols == FINGERS else "in the alphabet"
    return (
        f"{symbol[:40]!r} is not {kind} ({spelled(alphabet.symbols)}). "
        "Correct it, or state the symbols with --alphabet."
    )


def typed_staff(
    text: str,
    alphabet: Alphabet,
    metre: Metre,
    places: Sequence[tuple[int, str]] = (),
) -> Staff:
    """Read a row of notes, or point at the first thing that is wrong with it.

    If the row was put together from several lines, `places` names each by its offset.
    """
    limits.TUNE_CHARACTERS.check(len(text))
    sounds = tuple(map(_plain_sounds(alphabet), text.replace(",", " ").split()))
    if None not in sounds:
        return Staff([*filter(None, [tuple(filter(None, sounds))]), metre], is_typed=True)
    tokens = list(_TOKEN.finditer(text))
    is_run = _is_run([token["symbol"] for token in tokens if token["note"]])
    row = _Row(alphabet, any(token["bar"] for token in tokens), is_run)
    start = at = 0
    try:
        for token in tokens:
            # A fault of a whole segment is laid at its label.
            at = token.start() if token["note"] or not row.label else start
            row.take(token)
            start = token.start() if token["label"] or token["named"] else start
        at = start
        row.end_segment()
    except InputError as error:
        place = next((f"{name}: " for offset, name in reversed(places) if offset <= at), "")
        raise type(error)(f"{place}{error}\n{pointing_at(text, at)}") from None
    staff = Staff([*row.items, metre], is_typed=True)
    if row.is_timed:
        staff.rhythm = parse_rhythm(" ".join(row.rhythm), metre)
    return staff
