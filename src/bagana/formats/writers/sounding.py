"""What a tune sounds at: its MIDI numbers and its tempo."""

from bagana.core.errors import InputError
from bagana.core.music.tune import Tune

_USUAL_TEMPO = 100.0


def tempo_of(tune: Tune) -> float:
    """Quarter notes a minute."""
    return tune.tempo or _USUAL_TEMPO


def midi_numbers(tune: Tune) -> list[int]:
    """The MIDI number of each written note."""
    numbers = [pitch.midi for pitch in tune.pitches]
    for number in (min(numbers), max(numbers)):
        if not 0 <= number <= 127:
            note = numbers.index(number)
            raise InputError(
                f"{tune.title!r}: {tune.form.place(note)} is {tune.pitches[note]}, outside the "
                "range C-1 to G9 that can be written. Move the tune by an octave or more."
            )
    return numbers
