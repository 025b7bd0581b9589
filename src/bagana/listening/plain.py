"""A tune with nothing left but what is heard, so that only its music can give it away."""

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.form.form import Form
from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.rhythm import ZERO, Rhythm, Timing
from bagana.core.tunes.tempo import tempo_of
from bagana.core.tunes.tune import Tune
from bagana.models.style import Style

# B4, as a MIDI number: the middle line of the staff.
_MIDDLE = 71


def plain_rhythm_of(tune: Tune) -> Rhythm:
    """The rhythm as played, from the first note to the last, with only regular bar lines.

    The composer writes no odd bars, so a tune that has one is an `InputError`.
    """
    played = [tune.rhythm[note] for note in tune.form.played]
    if any(timing.metre.is_free for timing in played):
        raise InputError("It is in free metre, which would give it away.")
    metre = played[0].metre.counted
    position, rhythm = played[0].position, []
    for timing, following in zip(played, [*played[1:], None], strict=True):
        if timing.metre.counted != metre or timing.position != position:
            raise InputError("As played, its bars are not all alike, which would give it away.")
        rest = timing.rest_after + following.rest_before if following else ZERO
        rhythm.append(Timing(timing.duration, position, metre, rest_after=rest))
        position = (position + timing.duration + rest) % metre.bar
    return tuple(rhythm)


def played_bars(tune: Tune) -> float:
    """How many bars a tune lasts, with its repeats."""
    rhythm = plain_rhythm_of(tune)
    return float(
        sum(timing.duration + timing.rest_after for timing in rhythm) / rhythm[0].metre.bar
    )


def plain_pair(real: Tune, new: Tune, style: Style) -> tuple[Tune, Tune]:
    """Both tunes by one rule: in the style's usual key, and at a tempo midway between theirs."""
    tempo = round((tempo_of(real) * tempo_of(new)) ** 0.5)
    tuning = None if new.key else new.tuning

    def plain(tune: Tune) -> Tune:
        # The underscore keeps the part's name off the score.
        form = Form.parse("_tune", {"_tune": len(tune.played)})
        # Built afresh, so that a field which `Tune` gains later is left behind too.
        bare = Tune("", form, tune.played, plain_rhythm_of(tune), tune.key, tuning, tempo)
        return _in_usual_key(bare, style)

    return plain(real), plain(new)


def _in_usual_key(tune: Tune, style: Style) -> Tune:
    """In the octave that lies best on the staff, counted from a tonic that its notes decide."""
    if not tune.key:
        return tune
    tonic = (style.in_mode(tune.key.mode).key or tune.key).tonic
    pitches = evolve(tune, key=Key(tonic, tune.key.mode)).pitches
    octaves = round((_MIDDLE - sum(pitch.midi for pitch in pitches) / len(pitches)) / 12)
    moved = [Pitch(pitch.step + 7 * octaves, pitch.alter) for pitch in pitches]
    key = Key(tonic, tune.key.mode).in_register_of([pitch.midi for pitch in moved])
    return evolve(tune, key=key, notes=tuple(map(key.degree, moved)))
