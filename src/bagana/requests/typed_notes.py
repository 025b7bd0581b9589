"""Melodies that are typed or listed in place, rather than named as a file."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import product
from typing import TypeGuard

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.music.pitch import MODES, Degree, Key, Pitch, mode_named, scale_pitches
from bagana.core.music.rhythm import Metre
from bagana.core.music.symbols import spelled
from bagana.core.tunes.template import Template
from bagana.core.tunes.transposing import key_near, mode_of
from bagana.core.tunes.tune import Notice, Reading, Tune
from bagana.formats.music_data import is_midi_numbers
from bagana.models.form.model import in_metre
from bagana.models.listener import Listener
from bagana.models.style import Style
from bagana.pieces.spelling import NoteLike, NotesLike, Spelling
from bagana.requests.collections import is_collection
from bagana.requests.options import BriefOptions, GenerateOptions
from bagana.requests.playing import tuning_given
from bagana.requests.sources import paths_among, read_key

_FILE_NAME = re.compile(r"[^|]*\.[A-Za-z]{2,8}")
_METRE = re.compile(r"\s*\[[0-9+]+/[0-9+/]+\]")
# Several notes in one text: apart, or fingers run together.
_SEVERAL = re.compile(r"\S[\s,;|]+\S|^[0-9]{3}")
# Text with a note's letter, and outside its quotes no sharp sign and no length such as `:1/2`.
_ABC = re.compile(r'(?s)(?=.*[A-Ga-g])(?:"[^"]*"|\[[A-Z]:|(?!:[0-9]|[H-Yh-w][0-9])[^"#♯♭])*+')
_ABC_TONICS = ("C", "G", "D", "A", "E", "B", "F", "Bb", "Eb")


def is_typed(given: object) -> TypeGuard[NotesLike]:
    """Whether this is one melody's notes: a text that names no file, or a list of single notes.

    A list of MIDI numbers is read as a file of them would be.
    """
    if isinstance(given, str):
        return not (paths_among(given) or _FILE_NAME.fullmatch(given) or is_collection(given))
    is_list = isinstance(given, tuple) and all(map(_is_one_note, given))
    return is_list and not is_midi_numbers(given)


def lacks_metre(given: object) -> bool:
    """Whether these are typed notes that do not start with a metre, such as `[6/8]`."""
    return is_typed(given) and not _METRE.match(str(given))


def _is_one_note(given: object) -> bool:
    if isinstance(given, str):
        return not _SEVERAL.search(given) and is_typed(given)
    return isinstance(given, int | Degree | Pitch)


def read_notes(
    notes: NotesLike,
    style: Style,
    template: Template | None,
    options: BriefOptions,
    metres: Sequence[Metre] = (),
) -> Reading:
    """Typed notes as a tune, in a template's key. With no template the key is estimated.

    Unless they state a metre, it is the first of these that their bar lines allow, or theirs.
    """
    from bagana.formats.text.notes import read_typed

    spelling = Spelling.of(style, template, tuning_given(options.get("tuning")))

    def note_of(token: str) -> NoteLike:
        return (spelling.key and Pitch.named(token)) or spelling.symbol(token)

    text = notes if isinstance(notes, str) else spelled(notes)
    key = (template.key or spelling.key) if template else read_key(options)
    return read_typed(text, note_of, spelling.key and key, spelling.key, metres)


def read_opening(notes: NotesLike, style: Style, options: GenerateOptions) -> Reading:
    """An opening, typed as notes or as ABC, in as much of a key and a metre as is asked for.

    It has no cadence to go by, so the rest of its key is what the style finds likeliest.
    """
    asked = options.get("read_key") or options.get("key")
    mode = (asked and mode_of(asked)) or options.get("mode")
    usual = style.key and (style.in_mode(mode_named(mode)).key if mode else style.key)
    stated = key_near(evolve(usual, mode=mode or usual.mode), asked) if usual and asked else None
    metre = options.get("metre")
    metres = [Metre.written(str(metre))] if metre else [metre for metre, _ in style.metres]
    reading, notices = _unless_abc(notes, style, options, metres), []
    in_key: Callable[[Key], Tune]
    if reading is None:
        from bagana.requests.typed_abc import abc_in_key, metre_of_abc

        with _naming_both_ways():
            in_key = partial(abc_in_key, str(notes), metre_of_abc(str(notes), metres))
            tune = in_key(stated or usual or Key.parse("C"))
        tonics = [Pitch.parse(f"{name}4") for name in _ABC_TONICS]
        notices.append("The opening is read as ABC, in eighth notes.")
    else:
        [tune] = reading.tunes
        in_key = partial(_with_pitches_in, tune)
        tonics = scale_pitches(tune.key) if tune.key else []
    if metre and (barred := tune.rhythm[0].metre.counted) != Metre.parse(str(metre)):
        raise InputError(f"The opening's bars are in {barred}, not in {metre}.", "metre")
    if not tune.key or not usual:
        return reading or Reading((tune,))
    if reading and not reading.guessed:  # Degrees, which have no pitches until they have a key.
        return Reading((evolve(tune, key=stated or evolve(usual, mode=mode or usual.mode)),))
    if style.model or stated or mode:
        modes = [(mode, 1)] if mode else style.modes or [(tune.key.mode, 1)]
        tune = _likeliest(in_key, style, [stated.tonic] if stated else tonics, modes) or tune
    if not (stated and mode) and "K:" not in str(notes):
        lacking = "mode" if stated else "key"
        notices.append(
            f"No {lacking} is given; the style finds these notes likeliest in {tune.key}."
        )
    return Reading((tune,), guessed=tuple(Notice(tune.title, why) for why in notices))


def _unless_abc(
    notes: NotesLike, style: Style, options: GenerateOptions, metres: Sequence[Metre]
) -> Reading | None:
    """The notes, read by their names. None if they are ABC instead.

    `G2 B2 d2` could be either, and is ABC unless the style is for a low voice.
    """
    may_be_abc = style.key and isinstance(notes, str) and _ABC.fullmatch(notes)
    try:
        reading = read_notes(notes, style, None, {"tuning": options.get("tuning")}, metres)
    except InputError:
        if may_be_abc:
            return None
        raise
    if may_be_abc and style.key and style.key.tonic.octave > 3:
        return None if min(pitch.octave for pitch in reading.tunes[0].pitches) < 3 else reading
    return reading


@contextmanager
def _naming_both_ways() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            "Cannot read the opening. Type it as ABC, such as GAB d2B, or as notes with their "
            f"octaves and lengths, such as G4:1/2 A4:1/2 B4:1. As ABC: {error}"
        ) from None


def _with_pitches_in(tune: Tune, key: Key) -> Tune:
    key = key.in_register_of([pitch.midi for pitch in tune.pitches])
    return evolve(tune, key=key, notes=tuple(map(key.degree, tune.pitches)))


def _likeliest(
    in_key: Callable[[Key], Tune],
    style: Style,
    tonics: Sequence[Pitch],
    modes: Sequence[tuple[str, int]],
) -> Tune | None:
    """The tune in whichever of these keys the style expects it most. `modes` count its tunes."""
    bits = {}
    for tonic, (mode, count) in product(tonics, modes):
        if abs((key := Key(tonic, mode)).fifths) <= 7:
            heard = in_key(key)
            surprise = (
                Listener(style.model, style.alphabet).information(heard).sum()
                if style.model
                else sum(isinstance(note, Degree) and note.alter != 0 for note in heard.notes)
            )
            bits[heard] = surprise - math.log2(count * _share(style, key))
    return min(bits, key=bits.__getitem__, default=None)


def _share(style: Style, key: Key) -> float:
    """About how many of the style's tunes in a mode have this tonic."""
    mode = list(MODES).index(key.mode)
    tallies = style.forms and style.forms.found("tonic", in_metre(style.metres[0][0], mode))
    for tally in tallies or ():
        counts = dict(tally.counts)
        return (counts.get((key.tonic.step % 7, key.tonic.alter), 0) + 0.1) / sum(counts.values())
    return 1.0
