"""What an instrument or a voice can play, and how it is written and heard."""

from functools import cached_property

from attrs import frozen

from bagana.core.errors import InputError, unknown
from bagana.core.music.pitch import Key, Pitch

SOUNDS = (
    *("harp", "lyre", "flute", "whistle", "recorder"),
    *("fiddle", "melodeon", "pipes", "voice", "tone"),
)
# By their names in ABC. A tenor's is the treble clef, sounding an octave lower.
CLEFS = ("treble", "treble-8", "alto", "bass")
_USUAL_SIGNATURES = range(-4, 5)


def sound_named(text: str) -> str:
    """The name of a sound, given in any letter case."""
    name = text.strip().lower()
    if name not in SOUNDS:
        raise unknown("sound", text, SOUNDS)
    return name


@frozen(cache_hash=True)
class Instrument:
    """An instrument or a voice, which plays from `lowest` to `highest`, as written.

    If it lacks some semitones, `notes` names those that it has: `F#` in every octave, or `C5` in
    one. Any key suits it that has the signature of one of its `keys`; with none, any of up to four
    sharps or flats. `partner` names the instrument for a duet's second part, if not the same.
    """

    name: str
    lowest: Pitch
    highest: Pitch
    notes: tuple[str, ...] = ()
    keys: tuple[Key, ...] = ()
    clef: str = "treble"
    sound: str | None = None
    partner: str | None = None

    def __attrs_post_init__(self) -> None:
        if self.clef not in CLEFS:
            raise unknown("clef", self.clef, CLEFS)
        if self.sound not in (None, *SOUNDS):
            raise unknown("sound", self.sound, SOUNDS)
        if len(self.playable) < 2:
            raise InputError(
                f"The {self.name} has under two notes from {self.lowest} up to {self.highest}. "
                "Correct its range or its notes."
            )

    @cached_property
    def playable(self) -> frozenset[int]:
        """The MIDI numbers of its notes."""
        compass = frozenset(range(self.lowest.midi, self.highest.midi + 1))
        named: set[int] = set()
        for name in self.notes:
            if (pitch := Pitch.named(name, octave=4)) is None:
                raise InputError(f"{name[:40]!r} is not a note name, such as F# or Bb4.")
            named.update([pitch.midi] if Pitch.named(name) else range(pitch.midi % 12, 128, 12))
        return compass & named if named else compass

    def suits(self, key: Key) -> bool:
        """Whether its players are at home in this key."""
        return key.fifths in ([own.fifths for own in self.keys] or _USUAL_SIGNATURES)
