"""Reads the record of release 0.2.0, which held the whole tune."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from attrs import evolve

from bagana.core.form.form import Form
from bagana.core.form.parted_form import block_starts, with_uses
from bagana.core.form.parts import letters
from bagana.core.form.pattern import Use
from bagana.core.music.chord import Chord
from bagana.core.music.instrument import sound_named
from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.rhythm import Metre, Timing
from bagana.core.music.symbols import Tuning, degree_in
from bagana.core.tunes.chords import ChordChange
from bagana.core.tunes.tune import Tune
from bagana.formats.record import restoring
from bagana.formats.record.claims import Record
from bagana.formats.record.pitches import played_midi
from bagana.formats.stored.form_table import form_from_table

_NGRAM = 4


def fraction(text: str) -> Fraction:
    """Read `3/2`. `Fraction` itself would take `1e999999999` too, and work it out."""
    over, _, under = text.partition("/")
    return Fraction(int(over), int(under or 1))


@lru_cache(maxsize=4096)
def _timing(text: str) -> Timing:
    duration, position, metre, before, after = text.split()
    times = fraction(duration), fraction(position)
    return Timing(*times, Metre.parse(metre), fraction(before), fraction(after))


def _unlettered(form: Form) -> Form:
    """That release gave a letter to each stretch between signs. Those letters name no parts."""
    starts = sorted(block_starts(form))
    if form.is_found or form.labels != dict(zip(starts, letters(), strict=False)):
        return form
    return with_uses(form, {start: Use.unnamed(i) for i, start in enumerate(starts, 1)})


def recorded_tune(fields: dict[str, Any]) -> Tune:
    """The tune in a record's JSON. It has no title, remarks or words."""
    key = Key.parse(fields["key"]) if "key" in fields else None
    symbols = {name: degree_in(key, name) if key else name for name in set(fields["notes"])}
    name, strings = fields.get("tuning", ("", ()))
    tuning = Tuning(str(name), tuple((symbol, Pitch.parse(pitch)) for symbol, pitch in strings))
    timings = list(map(_timing, fields["timings"]))
    rhythm = tuple(map(timings.__getitem__, fields["rhythm"]))
    form = form_from_table(fields["form"], rhythm)
    return Tune(
        title="",
        form=_unlettered(form) if key else form,
        notes=tuple(map(symbols.__getitem__, fields["notes"])),
        rhythm=rhythm,
        key=key,
        tuning=tuning if strings else None,
        tempo=fields.get("tempo"),
        chords=tuple(
            ChordChange(int(note), Chord.named(chord), fraction(delay))
            for note, chord, delay in fields.get("chords", ())
        ),
        sound=sound_named(fields["sound"]) if "sound" in fields else None,
        rhythm_is_ours="rhythm_is_ours" in fields,
    )


def _ngrams(heard: Sequence[int]) -> set[tuple[int, ...]]:
    return set(zip(*(heard[i:] for i in range(_NGRAM)), strict=False))


def _transposition(old: Sequence[int], new: Sequence[int]) -> int | None:
    """The semitones by which a melody was moved, or None if this is another melody."""
    if len(old) == len(new):
        [(shift, votes)] = Counter(b - a for a, b in zip(old, new, strict=True)).most_common(1)
        if 2 * votes > len(old):
            return shift
    before, after = _ngrams(old), _ngrams(new)
    near = round(sum(new) / len(new) - sum(old) / len(old))
    shared, _, shift = max(
        (sum(tuple(n - shift for n in ngram) in before for ngram in after), -abs(shift), shift)
        for shift in range(near - 6, near + 7)
    )
    return shift if 3 * shared > min(len(before), len(after)) else None


def restored(tune: Tune, fields: dict[str, Any], key_is_given: bool) -> Tune:
    """A tune as read, restored by today's record of the tune that it was.

    The old notes also show exactly how far it was transposed, and how each note was named.
    """
    saved = recorded_tune(fields)
    shift = _transposition(played_midi(saved), played_midi(tune))
    if shift is None and saved.key:
        return tune
    record = Record.of(saved, "is_score" in fields)
    tune = restoring.restored(tune, record, key_is_given, None, shift)
    if bool(tune.key) != bool(saved.key) or (record.is_score and saved.key):
        return tune
    tuning = Tuning.of_key(tune.key, saved.notes) if tune.key else tune.tuning
    sounds = tuning.pitches if tuning else dict(zip(saved.notes, saved.pitches, strict=True))
    usual = {sounds[note].midi: note for note in saved.notes}
    olds = saved.notes if tune.form == saved.form else [None] * len(tune.notes)
    notes = (
        old if old is not None and sounds[old].midi == pitch.midi else usual.get(pitch.midi, new)
        for old, new, pitch in zip(olds, tune.notes, tune.pitches, strict=True)
    )
    return evolve(tune, notes=tuple(notes))
