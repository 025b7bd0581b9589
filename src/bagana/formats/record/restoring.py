"""Applies a record to the tune that a file has. Where the two disagree, the file wins."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter

from attrs import evolve

from bagana.core.form.form import Form
from bagana.core.form.parted_form import as_parted_form
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.core.music.rhythm import Rhythm
from bagana.core.tunes.annotations import Credit
from bagana.core.tunes.chords import changes_by_note
from bagana.core.tunes.marks import KeyChange, NoteMark, Slur, TempoChange, in_order
from bagana.core.tunes.tune import Tune
from bagana.formats.record import pitches, ties, unplayed
from bagana.formats.record.barring import count_alike, rhythm_in, runs_of
from bagana.formats.record.claims import Record, outline_of, shows_key
from bagana.formats.staff.memo import shared
from bagana.formats.stored.form_table import form_from_table


def _verses(verse: Sequence[str], read_as: list[list[int]], form: Form) -> list[tuple[str, ...]]:
    """Fold a played-out verse onto the written notes, with a verse for each pass that differs."""
    lines: defaultdict[int, list[str]] = defaultdict(lambda: [""] * len(read_as))
    for block in chain.from_iterable(form.blocks):
        passes = zip(*([verse[read] for read in read_as[note]] for note in block), strict=True)
        for number, words in enumerate(dict.fromkeys(passes)):
            lines[number][block.start : block.stop] = words
    return [tuple(line) for line in lines.values()]


def _marks(tune: Tune, read_as: list[list[int]]) -> Iterator[NoteMark]:
    """The marks of every pass. A key or a tempo that is only stated again on a return is none."""
    written = {read: note for note, reads in enumerate(read_as) for read in reads}
    for mark in tune.marks:
        note, sign = written[mark.note], mark.sign
        if isinstance(sign, Slur):
            yield NoteMark(note, Slur(max(note, written[sign.last])))
        elif read_as[note][0] == mark.note or not isinstance(sign, KeyChange | TempoChange):
            yield evolve(mark, note=note)


def _folded(tune: Tune, form: Form, rhythm: Rhythm | None) -> Tune | None:
    """The tune on a form's written notes, if every pass through a section is the same."""
    if tune.form.played == form.played:
        return evolve(tune, form=form, rhythm=rhythm or tune.rhythm)
    read_as: list[list[int]] = [[] for _ in range(form.written_count)]
    for note, read in zip(form.played, tune.form.played, strict=True):
        read_as[note].append(read)
    chords = changes_by_note(tune.chords)
    contents = [
        (pitch.midi, [(c.chord, c.delay) for c in chords.get(note, ())], None if rhythm else timing)
        for note, (pitch, timing) in enumerate(zip(tune.pitches, tune.rhythm, strict=True))
    ]
    if any(contents[read] != contents[reads[0]] for reads in read_as for read in reads[1:]):
        return None
    firsts = [reads[0] for reads in read_as]
    return evolve(
        tune,
        form=form,
        notes=tuple(tune.notes[note] for note in firsts),
        rhythm=rhythm or tuple(tune.rhythm[note] for note in firsts),
        chords=tuple(evolve(c, note=i) for i, n in enumerate(firsts) for c in chords.get(n, ())),
        words=tuple(line for verse in tune.words for line in _verses(verse, read_as, form)),
        marks=in_order(dict.fromkeys(_marks(tune, read_as))),
    )


def _is_plain(rhythm: Rhythm) -> bool:
    """Whether each note lasts one beat, or to the bar line, as in a rhythm that we made up."""
    return all(
        t.duration * t.metre.unit == 4 or (t.position + t.duration) % t.metre.bar == 0
        for t in set(rhythm)
    )


def _in_outline(tune: Tune, record: Record, outline: Form) -> Tune | None:
    """The tune in the recorded sections and bars, before its ties are checked."""
    rhythm: Rhythm | None = tune.rhythm
    is_written_alike = record.is_score and tune.form.played == outline.played
    if not is_written_alike or not count_alike(runs_of(outline, tune.rhythm), record.bars):
        played = tuple(map(tune.rhythm.__getitem__, tune.form.played))
        rhythm = rhythm_in(record.bars, outline, played, record.opening_rest)
    # A form that was found by analysis is defined in bars, so other bars void it.
    if not rhythm and (record.restatements is not None or "repeats" in record.form):
        return None
    folded = _folded(tune, outline, rhythm)
    if folded and rhythm and record.rhythm_is_ours and _is_plain(rhythm):
        return evolve(folded, rhythm_is_ours=True)
    return folded


def _with_ties(tune: Tune, record: Record) -> Tune | None:
    """A tune in its recorded outline with the recorded ties, if its notes still have them."""
    if record.is_loose:
        return evolve(tune, form=form_from_table(record.form, tune.rhythm))
    if record.restatements is None:
        return tune if ties.has_ties(tune, tune.form) else None
    form = ties.tied(tune, as_parted_form(tune.form, tune.rhythm), record.restatements)
    return evolve(tune, form=form) if form else None


def _key(
    tune: Tune, record: Record, key_is_given: bool, is_as_long: bool, shift: int | None
) -> Key | None:
    """The recorded key, transposed with the notes; or the file's key in the recorded octave."""
    if not (tune.key and record.key and record.register):
        return tune.key
    is_stated, is_another = key_is_given or shows_key(record.key, record.is_score), False
    if shift is None:
        played = pitches.played_midi(tune)
        shifts = record.register.shifts(played)
        shift = 0 if 0 in shifts else shifts[len(shifts) // 2]
        # Other notes in another octave are another tune, with a register of its own.
        is_another = not is_as_long and abs(shift) > 6
        if not is_stated:
            shift = pitches.shift_in_key(record.key, played, shifts, is_as_long)
    key = pitches.key_moved(record.key, shift)
    key = pitches.in_octave_of(tune.key, key.tonic.midi) if is_stated else key
    return key.in_register_of([pitch.midi for pitch in tune.pitches]) if is_another else key


@lru_cache(maxsize=4096)
def _degree(key: Key, pitch: Pitch) -> Degree:
    return shared(key.degree(pitch))


def _named(tune: Tune, record: Record, key: Key | None, is_in_form: bool) -> Tune:
    """The tune in fingers, or in degrees of this key."""
    if record.tuning:
        return pitches.on_strings(tune, record.tuning, record.is_score)
    respelling = record.respelling if is_in_form else None
    is_spelled = record.is_score or not is_in_form
    if not key or (is_spelled and key == tune.key and not respelling):
        return tune
    spelled = pitches.as_filed(tune.pitches, key, record.is_score)
    if respelling and record.key and key.mode == record.key.mode:
        spelled = pitches.respelled(spelled, key, respelling)
    return evolve(tune, key=key, notes=tuple([_degree(key, pitch) for pitch in spelled]))


def _tempo(read: float | None, record: Record) -> float | None:
    """The recorded tempo, if the file's differs from it only by rounding; else the file's."""
    rounding = max(1.0, float(record.bars[0].metre.pulse)) / 2
    return record.tempo if read and record.tempo and abs(record.tempo - read) <= rounding else read


def _credits(read: Sequence[Credit], kinds: Sequence[str]) -> tuple[Credit, ...]:
    """The file's credits in the recorded order of their kinds, after any that it has besides."""
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for place, kind in enumerate(kinds):
        places[kind].append(place)
    placed = [(places[c.kind].popleft() if places[c.kind] else -1, c) for c in read]
    return tuple(credit for _, credit in sorted(placed, key=itemgetter(0)))


def restored(
    tune: Tune,
    record: Record,
    key_is_given: bool,
    struck: unplayed.Accompaniment | None,
    shift: int | None = None,
) -> Tune:
    """A pitched tune as read, with each claim of the record that its notes bear out.

    If `key_is_given`, it keeps its tonic and mode. With no `struck` chords, the record's stand.
    `shift` is the semitones by which the tune was transposed, if that is known.
    """
    outline = outline_of(record.form)
    is_as_long = len(outline.played) == len(tune.form.played)
    key = _key(tune, record, key_is_given, is_as_long, shift)
    folded = _in_outline(tune, record, outline) if is_as_long else None
    formed = folded and _with_ties(_named(folded, record, key, is_in_form=True), record)
    read, tune = tune, formed or _named(tune, record, key, is_in_form=False)
    tempo, credits = _tempo(tune.tempo, record), _credits(tune.credits, record.credit_kinds)
    tune = evolve(tune, sound=record.sound, tempo=tempo, credits=credits)
    tune = evolve(tune, instrument=record.instrument, temperament=record.temperament)
    if record.is_score:
        return tune
    struck = None if record.has_voices else struck
    if formed:
        tune = unplayed.with_marks(
            tune, record.unplayed, read, struck, None if key_is_given else record.key
        )
    else:
        tune = unplayed.without_marks(tune, record.unplayed)
    return tune if key_is_given else unplayed.as_written(tune, record.unplayed)
