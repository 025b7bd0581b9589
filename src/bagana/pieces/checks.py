"""The plain checker: whether written notes keep the form and the hard constraints."""

from collections.abc import Iterable, Iterator

from bagana.core.form.form import Form
from bagana.core.music.symbols import Word, shifted, spelled
from bagana.core.problem.custom import notes_taken
from bagana.core.tunes.tune import Tune
from bagana.pieces.metrics import occurrences, over_windows
from bagana.pieces.specification import MOVES, Span, Specification


def conflict_text(names: Iterable[str], where: str = "") -> str:
    """What to tell a user whose hard constraints conflict."""
    return (
        f"These cannot all hold{where}: {'; '.join(names)}. "
        "Loosen one, or leave more notes free to change."
    )


def form_breaks(form: Form, notes: Word, alphabet: Word) -> Iterator[tuple[int, int, str]]:
    """Each written note that fails to repeat an earlier one: both notes, and a message."""
    firsts: dict[int, int] = {}
    for note, (free, shift) in enumerate(form.sources):
        first = firsts.setdefault(free, note)
        if notes[note] != (shifted(notes[first], shift, alphabet) if shift else notes[first]):
            why = f"{form.place(note)} is {notes[note]}, but it repeats {form.place(first)}"
            yield note, first, f"{why}, which is {notes[first]}"


def constraint_breaks(spec: Specification, notes: Word) -> Iterator[str]:
    """Each pin and constraint that the notes break, in words."""
    form, wanted = spec.template.form, spec.constraints
    midi = [spec.notes[note].midi for note in notes]
    for pin in spec.template.pins:
        if notes[pin.note] != pin.symbol:
            yield f"{form.place(pin.note)} is pinned to {pin.symbol}"
    for note in wanted.changed:
        if spec.template.melody and notes[note] == spec.template.melody[note]:
            yield f"{form.place(note)} is as it was"
    new = [note for note, (free, _) in enumerate(form.sources) if free not in spec.kept]
    has_new = set(new).intersection
    if wanted.lowest and any(midi[note] < wanted.lowest.midi for note in new):
        yield f"a note is below {wanted.lowest}"
    if wanted.highest and any(midi[note] > wanted.highest.midi for note in new):
        yield f"a note is above {wanted.highest}"
    if wanted.allowed is not None and not {notes[note] for note in new} <= set(wanted.allowed):
        yield f"a note is not among {spelled(wanted.allowed)}"
    if wanted.max_leap is not None:
        for a, b in form.expansion(1):
            if abs(midi[a] - midi[b]) > wanted.max_leap and has_new((a, b)):
                yield f"the leap to {form.place(b)} is over {wanted.max_leap} semitones"
    for window in filter(has_new, occurrences(frozenset(wanted.forbidden), form, notes)):
        yield f"a forbidden word starts at {form.place(window[0])}"
    for rule in wanted.rules:
        windows = form.expansion(notes_taken(rule.holds) - 1)
        holds = over_windows(spec, rule.holds, notes)
        if any(has_new(window) for window, held in zip(windows, holds, strict=True) if not held):
            yield f"the rule {rule.name!r} does not hold"
    passages = spec.too_long_to_copy
    for source in spec.sources if passages else ():
        for i in source.copies(notes, passages, spec.key):
            yield f"over {wanted.max_copy} notes are copied from {form.place(passages[i][0])} on"


def bound_breaks(spec: Specification, tune: Tune) -> Iterator[str]:
    """Each note that is outside its bounds, in words."""
    assert spec.learned
    information, midi = spec.learned.information(tune), [pitch.midi for pitch in tune.pitches]
    has_entropy = any(bound.entropy != Span() for bound in spec.bounds)
    entropy = spec.learned.expectation(tune).entropy if has_entropy else [0.0] * len(midi)
    for note, bound in enumerate(spec.bounds):
        for bits, of, (least, most) in (
            (information[note], "", bound.information),
            (entropy[note], " of entropy", bound.entropy),
        ):
            if not least <= bits <= most:
                wanted = f"at least {least:g}" if bits < least else f"at most {most:g}"
                yield f"{tune.form.place(note)} has {bits:.1f} bits{of}, and should have {wanted}"
        if not bound.move.least <= abs(midi[note] - midi[note - 1]) <= bound.move.most:
            [move] = (name for name, span in MOVES.items() if span == bound.move)
            yield f"{tune.form.place(note)} is not reached by a {move}"
