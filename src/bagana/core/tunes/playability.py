"""The key in which some notes lie best on an instrument, and the notes that it lacks."""

from collections import Counter
from collections.abc import Mapping
from typing import TypeVar

from attrs import evolve

from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.music.instrument import Instrument
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.core.music.symbols import Symbol, Tuning, Word
from bagana.core.tunes.arrangement import bars_named
from bagana.core.tunes.editing import strings_of
from bagana.core.tunes.template import Template
from bagana.core.tunes.transposing import at_sounding_pitch, transposed
from bagana.core.tunes.tune import Tune

M = TypeVar("M", Tune, Template)
_NOTES_NAMED = 8


def keys_like(key: Key, keeps_tonic: bool) -> list[Key]:
    """The same mode in each octave, and on each other tonic unless it `keeps_tonic`."""
    alters = [key.tonic.alter] if keeps_tonic else sorted({-1, 0, 1, key.tonic.alter})
    steps = range(key.tonic.step % 7, 70, 7) if keeps_tonic else range(70)
    keys = (Key(Pitch(step, alter), key.mode) for step in steps for alter in alters)
    return [each for each in keys if abs(each.fifths) <= 7 or str(each) == str(key)]


def share_played(instrument: Instrument, key: Key, uses: Mapping[int, float]) -> float:
    """The share of some notes that it plays, given their uses by semitones above the tonic."""
    tonic = key.tonic.midi
    played = sum(count for above, count in uses.items() if tonic + above in instrument.playable)
    return played / sum(uses.values())


def semitones_used(key: Key, notes: Word) -> Counter[int]:
    uses = Counter[int]()
    for note, count in Counter(notes).items():
        if isinstance(note, Degree):
            uses[key.pitch(note).midi - key.tonic.midi] += count
    return uses


def key_that_fits(instrument: Instrument, key: Key, notes: Word, keeps_tonic: bool) -> Key:
    """The key in which it plays the most notes; then one that suits it; then the nearest."""
    uses = semitones_used(key, notes)

    def merit(other: Key) -> tuple[float, bool, bool, int, int]:
        share, distance = share_played(instrument, other, uses), other.tonic.midi - key.tonic.midi
        is_own = str(other) == str(key)
        # A tune that can be played as it is stays, even in a key that is awkward.
        return share, is_own, instrument.suits(other), -abs(distance), -abs(other.fifths)

    return max(keys_like(key, keeps_tonic), key=merit)


def tuning_that_fits(instrument: Instrument, tuning: Tuning, notes: Word) -> Tuning:
    """The strings, moved as a tune in a key would be. The lowest stands for the tonic."""
    key = Key(min(tuning.pitches.values(), key=lambda pitch: pitch.midi))
    degrees: dict[Symbol, Degree] = {s: key.degree(pitch) for s, pitch in tuning.strings}
    new = key_that_fits(instrument, key, tuple(degrees[note] for note in notes), False)
    if new == key:
        return tuning
    strings = tuple((symbol, new.pitch(degree)) for symbol, degree in degrees.items())
    return evolve(tuning, name=f"moved for the {instrument.name}", strings=strings)


def given_to(music: M, instrument: Instrument | None) -> M:
    """The music marked as for this instrument and no other, and in its sound."""
    credits = tuple(credit for credit in music.credits if credit.kind != "instrument")
    sound = instrument.sound if instrument else None
    return evolve(music, instrument=instrument, sound=sound, credits=credits)


def tune_for(instrument: Instrument, tune: Tune, keeps_tonic: bool = False) -> Tune:
    """A tune as it sounds, in the key or on the strings that fit the instrument best."""
    tune = given_to(at_sounding_pitch(tune), instrument)
    if tune.key:
        return transposed(tune, key_that_fits(instrument, tune.key, tune.notes, keeps_tonic))
    return evolve(tune, tuning=tuning_that_fits(instrument, strings_of(tune), tune.notes))


def moved_text(old: Key | None, music: Tune | Template) -> list[str]:
    """What to tell a user whose music was moved from this key to fit its instrument, if it was."""
    if not (old and music.key and music.instrument) or old == music.key:
        return []
    octaves = (music.key.tonic.step - old.tonic.step) // 7
    distance = "an octave" if abs(octaves) == 1 else f"{abs(octaves)} octaves"
    way = f"{'up' if octaves > 0 else 'down'} {distance}"
    way = way if str(old) == str(music.key) else f"from {old} to {music.key}"
    return [f"moved {way}, to fit the {music.instrument.name}."]


def unplayable(tune: Tune, instrument: Instrument) -> str:
    """The notes that it lacks, each with its bars. Empty if it has them all."""
    bars: dict[Pitch, list[int]] = {}
    for pitch, bar in zip(tune.pitches, bar_numbers(bars_of(tune.rhythm)), strict=True):
        if pitch.midi not in instrument.playable:
            bars.setdefault(pitch, []).append(bar)
    named = [f"{pitch} in {bars_named(bars[pitch])}" for pitch in sorted(bars)]
    return "; ".join(named[:_NOTES_NAMED]) + ("; and more" if named[_NOTES_NAMED:] else "")
