"""Actions that compose: each offers a few tunes to choose from."""

from bisect import bisect_left, bisect_right
from itertools import repeat
from typing import Any

from attrs import evolve

from bagana.api.compose import generate
from bagana.api.predict import predict
from bagana.core.errors import InputError, unknown
from bagana.core.music.bars import bars_of
from bagana.core.tunes.tempo import kind_of
from bagana.core.tunes.tune import Reading, Tune
from bagana.editor.action import Action, ActionCall, StateChange, instrument_named, sentences, suits
from bagana.editor.state import Offer, OfferKind
from bagana.editor.titles import CHOICES, new_titles, variation_titles
from bagana.formats.notation.outlines import outline_bars
from bagana.formats.stored.builtin import TEMPLATES
from bagana.formats.verse.reader import read_poem
from bagana.models.form.model import LONGEST_PART
from bagana.models.song.underlay import sung_lines
from bagana.models.style import Style
from bagana.pieces.piece import Piece
from bagana.requests.typed_notes import read_opening
from bagana.runs.results import Result

# Earlier choices stay on offer, up to this many.
_MOST_OFFERED = 10 * CHOICES
_NEW_TUNE_FIELDS = (
    "words",
    "opening",
    "template",
    "metre",
    "tonic",
    "mode",
    "form",
    "bars",
    "chords",
    "instrument",
)


def new_tunes(call: ActionCall) -> StateChange:
    """Whole tunes, which go on from a typed opening or set some words if there are any."""
    request = {name: call.text(name) for name in _NEW_TUNE_FIELDS if call.text(name)}
    options: dict[str, Any] = {name: request.get(name) for name in ("form", "chords", "template")}
    options["bars"] = call.number("bars", range(1, LONGEST_PART + 1)) if "bars" in request else None
    if "template" in request and request["template"] not in TEMPLATES:
        raise unknown("template", request["template"], TEMPLATES)
    guessed: list[str] = []
    if "words" in request:
        # Passed as text, they could name a file. The form gets them back as they were divided.
        options["words"] = read_poem(request["words"])
        request["words"] = str(options["words"])
    if "opening" in request:
        opening = _opening(call)
        options["start"], guessed = opening.tunes[0], [notice.why for notice in opening.guessed]
    else:
        options |= {"metre": request.get("metre"), "mode": request.get("mode")}
        options["key"] = request.get("tonic")
    result = _generate(call, count=CHOICES, instrument=instrument_named(call), **options)
    tunes = list(map(_credited, result.pieces))
    title = options["words"].title if "words" in options else ""
    kinds = [title or _kind(tune, call.style) for tune in tunes]
    tunes = [evolve(t, title=n) for t, n in zip(tunes, new_titles(call.state, kinds), strict=True)]
    return _offer(call, "new", request, tunes, [*guessed, *_remarks(result)])


def _kind(tune: Tune, style: Style) -> str:
    if tune.key and tune.words:
        return "Song"
    if tune.key:
        return kind_of(tune, style.name)
    return "Bagana song" if style.tunings else "Tune"


def other_bars(call: ActionCall) -> StateChange:
    """Alternatives for the selected bars."""
    first, last = selected_bars(call)
    if (notes := selected_notes(call)) and notes <= set(call.state.draft.locks):
        raise InputError(f"Every note in {bars_text(first, last)} is locked. Unlock some.")
    request = {"first": str(first), "last": str(last), "restate": call.text("restate")}
    restate = bool(request["restate"])
    return _offer_reworked(call, "redo", request, redo=f"{first}-{last}", restate=restate)


def other_line(call: ActionCall) -> StateChange:
    """Alternatives for one line of a song, with its words as they are or as they were corrected."""
    lines, bars = sung_lines(call.tune), outline_bars(call.tune)
    number = call.number("line", range(1, len(lines) + 1))
    (notes, line), text = lines[number - 1], call.text("words")
    request = {"first": str(bars[notes[0]]), "last": str(bars[notes[-1]])}
    request |= {"line": str(number), "words": text}
    words = None if text == str(line) else read_poem(text)
    return _offer_reworked(call, "redo", request, redo=f"line {number}", words=words)


def variations(call: ActionCall) -> StateChange:
    """Variations of the whole tune, in which about `share` notes in a hundred differ."""
    share = call.number("share", range(1, 101))
    return _offer_reworked(call, "vary", {"share": str(share)}, vary=share / 100)


def more(call: ActionCall) -> StateChange:
    """Repeat the request that made the current offer."""
    offer = call.state.offer
    if offer is None or offer.kind == "book":
        raise InputError("There is nothing to ask for again.")
    action = {"new": new_tunes, "redo": other_bars, "vary": variations}[offer.kind]
    action = other_line if "line" in offer.request else action
    return action(evolve(call, fields=offer.request))


def selected_bars(call: ActionCall) -> tuple[int, int]:
    """The numbers of the first and the last bar."""
    bars = bars_of(call.tune.rhythm)
    first = call.number("first", range(bars[0].number, bars[-1].number + 1))
    return first, call.number("last", range(first, bars[-1].number + 1))


def notes_in_bars(tune: Tune, first: int, last: int) -> range:
    """The written notes that start in some bars, as the score outlines them."""
    bars = outline_bars(tune)
    return range(bisect_left(bars, first), bisect_right(bars, last))


def selected_notes(call: ActionCall) -> set[int]:
    return set(notes_in_bars(call.tune, *selected_bars(call)))


def bars_text(first: int, last: int) -> str:
    if first == last:
        return f"bar {first}" if first else "the pickup"
    return f"bars {first}–{last}" if first else f"the pickup to bar {last}"


def _opening(call: ActionCall) -> Reading:
    """Read the typed opening as notes. Passed to `generate` as text, it could name a file."""
    tonic, mode, metre = (call.text(name) or None for name in ("tonic", "mode", "metre"))
    return read_opening(
        call.text("opening"), call.style, {"key": tonic, "mode": mode, "metre": metre}
    )


def _generate(call: ActionCall, **options: Any) -> Result:
    return generate(style=call.style, progress=call.progress, cancel=call.cancel, **options)


def _offer_reworked(
    call: ActionCall, kind: OfferKind, request: dict[str, str], **options: Any
) -> StateChange:
    old = evolve(call.tune, left_out=())  # That was said when it was opened.
    if not suits(call.style, old):
        raise InputError(
            f"The style {call.style.name} does not have this tune's kind of notes. "
            "Choose another style, or learn one from tunes like this."
        )
    pins = {note + 1: old.named_notes[note] for note in call.state.draft.locks}
    result = _generate(call, count=CHOICES, keep_from=old, pins=pins, tuning=old.tuning, **options)
    # A variation can go into the set beside its tune, so it has a title of its own.
    titles = variation_titles(call.state, old.title) if kind == "vary" else repeat(old.title)
    tunes = [evolve(_credited(p, old), title=next(titles), tempo=old.tempo) for p in result.pieces]
    return _offer(call, kind, request, tunes, _remarks(result))


def _credited(piece: Piece, old: Tune | None = None) -> Tune:
    """The piece's tune, with a credit in place of its command, which editing would make untrue."""
    how = f"{'Reworked' if old else 'Generated'} with bagana, in the style {piece.spec.style.name}."
    remarks = (old and old.remarks) or (how, piece.spec.template.stand_in)
    credits = old.credits if old else piece.tune.credits
    return evolve(piece.tune, remarks=tuple(filter(None, remarks)), credits=credits)


def _remarks(result: Result) -> list[str]:
    return list(sentences(notice.why for notice in result.notices))


def _offer(
    call: ActionCall,
    kind: OfferKind,
    request: dict[str, str],
    tunes: list[Tune],
    remarks: list[str],
) -> StateChange:
    """Offer tunes, after any earlier ones of their kind. Looking at them is no step to undo."""
    offer, old = Offer(kind, call.store.put_tunes(*tunes), request), call.state.offer
    earlier = old.tunes if old and (old.kind, old.bars) == (kind, offer.bars) else ()
    earlier = earlier[CHOICES - _MOST_OFFERED :]
    every = tuple(dict.fromkeys((*earlier, *offer.tunes)))
    if every == earlier:
        raise InputError("No other ideas turned up. Try again, or unlock some notes.")
    offer = evolve(offer, tunes=every, first=len(earlier))
    return StateChange(evolve(call.state, offer=offer), "", tuple(dict.fromkeys(remarks)))


def preload(call: ActionCall) -> None:
    """Compose, rework and predict a tune, only so that everything is loaded and compiled."""
    tune = _generate(call).piece.tune
    _generate(call, keep_from=tune, redo=1)
    predict(tune, style=call.style)


ACTIONS: dict[str, Action] = {
    "new": new_tunes,
    "alternatives": other_bars,
    "line": other_line,
    "vary": variations,
    "more": more,
}
