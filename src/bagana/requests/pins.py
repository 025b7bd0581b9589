"""What a user asks of single notes: pins, kept passages, and bounds on surprise."""

import re
from collections.abc import Iterator, Mapping

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.form.parted_form import untied
from bagana.core.music.symbols import Word, split_symbols
from bagana.core.tunes.template import Pin, Template
from bagana.core.tunes.transposing import transposed
from bagana.core.tunes.tune import Tune
from bagana.pieces.checks import form_breaks
from bagana.pieces.specification import MOVES, Bound, Span
from bagana.pieces.spelling import NoteLike, Spelling, as_written_in, check_length
from bagana.requests.options import Pins
from bagana.requests.request import Requirements
from bagana.requests.sources import each_of

_UNPINNED = "any"
_BOUND = re.compile(
    r"(?P<entropy>entropy:)?(?P<place>[^<>≤≥=:]+)(?P<sign>[<>]=?|[≤≥])(?P<bits>[0-9]{1,3}(\.[0-9]+)?)"
    rf"|(?P<moved>[^<>≤≥=:]+)=(?P<move>{'|'.join(MOVES)})",
    re.IGNORECASE,
)
_REST, _ALL = "rest", "all"


def asked_pins(template: Template, spelling: Spelling, wanted: Requirements) -> tuple[Pin, ...]:
    """The user's pins replace the template's on the same written note."""
    ends = (("first", wanted.first), ("last", wanted.last))
    asked = [
        (template.form.locate(place), note)
        for place, note in (*ends, *_pairs(wanted.pins or ()))
        if note is not None
    ]
    replaced = {place for place, _ in asked}
    return (
        *(pin for pin in template.pins if pin.note not in replaced),
        *(Pin(at, spelling.symbol(note)) for at, note in asked if str(note).lower() != _UNPINNED),
    )


def _pairs(pins: Pins) -> Iterator[tuple[str | int, NoteLike]]:
    listed = [pins] if isinstance(pins, str) else pins
    for pin in listed.items() if isinstance(listed, Mapping) else listed:
        if not isinstance(pin, str):
            yield pin
            continue
        for text in pin.split(","):
            place, equals, note = text.partition("=")
            if not equals:
                raise InputError(f"Cannot read the pin {text!r}. Write PLACE=NOTE, such as B.3=4.")
            yield place, note


def with_kept(
    template: Template, spelling: Spelling, wanted: Requirements
) -> tuple[Template, set[int]]:
    """The template with the kept notes pinned, and which those are.

    A typed repeat must hold among the kept notes. A found one is dropped where it does not.
    """
    if not wanted.keep:
        return template, set()
    form, kept = template.form, wanted.kept
    notes: Word | None = template.melody
    if isinstance(kept, Tune):
        kept = transposed(kept, wanted.key) if wanted.key else kept
        notes = spelling.translated(kept.notes, kept.key)
    elif kept is not None:
        notes = spelling.word(kept)
    if notes is None:
        raise InputError("There are no notes of this style to keep. Give a piece.", "keep_from")
    notes = as_written_in(form, notes)
    check_length("The piece to keep notes from", notes, form)
    names = split_symbols(" ".join(map(str, each_of(wanted.keep))))
    places = {note for name in names for note in form.kept(name)}
    breaks = list(form_breaks(form, notes, spelling.style.including(notes).alphabet))
    if template.has_found_repeats:
        form = untied(form, template.rhythm, [note for note, _, _ in breaks])
    elif whys := [why for note, first, why in breaks if {note, first} <= places]:
        raise InputError(f"The notes to keep do not fit the pattern {form}: {whys[0]}.")
    pins = (*template.pins, *(Pin(note, notes[note]) for note in sorted(places)))
    return evolve(template, form=form, pins=tuple(dict.fromkeys(pins))), places


def parse_bounds(text: str, form: Form) -> tuple[Bound, ...]:
    """The bounds of each written note.

    A place is a note's number, a range such as `3-8`, `first`, `last` or `B.3`; or `all`; or `rest`
    for the notes that no bound of the same kind names.
    """
    found = list(map(_bound, re.split("[,;]", re.sub(r"\s", "", text).strip(",;"))))
    named = {(p, of): _notes(p, form) for p, of, _ in found if p.lower() not in (_REST, _ALL)}
    every = range(form.written_count)
    spans = {of: [Span()] * len(every) for of in ("information", "entropy", "move")}
    for place, of, span in found:
        taken = (notes for (_, own), notes in named.items() if own == of)
        others = every if place.lower() == _ALL else set(every).difference(*taken)
        for note in named.get((place, of), others):
            least, most = spans[of][note] = spans[of][note].within(span)
            if least > most:
                why = f"have at least {least:g} bits and at most {most:g}"
                why = "be both a step and a leap" if of == "move" else why
                raise InputError(
                    f"The bounds conflict: {form.place(note)} cannot {why}.", "surprise"
                )
    if any(of == "move" and 0 in notes for (_, of), notes in named.items()):
        raise InputError("The first note follows none, so it is no step and no leap.", "surprise")
    spans["move"][0], is_named = Span(), set[int]().union(*named.values())
    return tuple(
        Bound(bits, entropy, move, note in is_named)
        for note, bits, entropy, move in zip(every, *spans.values(), strict=True)
    )


def _bound(text: str) -> tuple[str, str, Span]:
    """The place, what is bounded there, and how."""
    if (match := _BOUND.fullmatch(text)) is None:
        why = "Write bounds in bits, as 9>=8,rest<=4 or entropy:9>=2.5, and moves as 9=step."
        raise InputError(f"Cannot read the bound {text!r}. {why}", "surprise")
    if match["move"]:
        return match["moved"], "move", MOVES[match["move"].lower()]
    bits = float(match["bits"])
    span = Span(least=bits) if match["sign"][0] in ">≥" else Span(most=bits)
    return match["place"], "entropy" if match["entropy"] else "information", span


def _notes(place: str, form: Form) -> range:
    first, _, last = place.partition("-")
    notes = range(form.locate(first), form.locate(last or first) + 1)
    if not notes:
        raise InputError(f"The notes {place} run backwards. Write {last}-{first}.", "surprise")
    return notes
