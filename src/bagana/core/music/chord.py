"""Chord symbols and their notes."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Self

from attrs import frozen

from bagana.core.errors import InputError
from bagana.core.music.chord_names import from_german, from_solfege, has_h
from bagana.core.music.pitch import Degree, Key, Pitch, in_octave_4, on_step

NO_CHORD = "N.C."
SILENCES = (NO_CHORD, "N.C", "NC")

_SYMBOL = re.compile(
    r"(?P<root>[A-G][#b]?)(?P<quality>.{0,24}?)(?:/(?P<bass>[A-Ga-g](?:##?|bb?|\+)?))?"
)
_CHANGE = r"sus[24]?|(?:no|omit)[35]|(?:add)?[#b+-]?(?:2|4|5|6|9|11|13)|aug|\+|alt"
_QUALITY = re.compile(
    r"(?P<triad>min|mi|m(?!a)|m(?=add)|-|dim|[o°ø]|aug|\+|)(?P<major>[Mm]aj?|M|[Δ∆^]|)"
    rf"(?P<top>5|6|7|9|11|13|)(?P<changes>(?:{_CHANGE}){{0,8}})"
)
_PLAIN_SIGNS = str.maketrans("♯♭−–º", "#b--°")
_PUNCTUATION = str.maketrans("", "", "(), /")
# Older ABC collections write Gd for G diminished and Ga for G augmented.
_SHORTHAND = {"d": "dim", "d7": "dim7", "a": "aug", "a7": "aug7", "7M": "maj7"}
_MAJOR_SCALE = {1: 0, 2: 2, 3: 4, 4: 5, 5: 7, 6: 9, 7: 11, 9: 2, 11: 5, 13: 9}
_ALTERS = {"#": 1, "+": 1, "b": -1, "-": -1}
_TRIADS = {"": {}, "m": {3: -1}, "dim": {3: -1, 5: -1}, "aug": {5: 1}, "ø": {3: -1, 5: -1, 7: -1}}
_TRIAD_NAMES = {"min": "m", "mi": "m", "-": "m", "o": "dim", "°": "dim", "+": "aug"}


@lru_cache(maxsize=1024)
def _degrees(quality: str) -> tuple[tuple[int, int], ...]:
    """Each note as a degree of the root's major scale and its alteration. Empty if unknown."""
    match = _QUALITY.fullmatch(quality.translate(_PLAIN_SIGNS).translate(_PUNCTUATION))
    if match is None:
        return ()
    triad = _TRIAD_NAMES.get(match["triad"], match["triad"])
    notes = {1: 0, 3: 0, 5: 0} | _TRIADS[triad]
    top = int(match["top"] or (7 if match["major"] in ("Δ", "∆", "^") else 1))
    if top == 5 and not triad:
        del notes[3]
    elif top == 6:
        notes[6] = 0
    elif top >= 7:
        notes[7] = 0 if match["major"] else -2 if triad == "dim" else -1
        notes |= dict.fromkeys({min(top, 9), top} - {7}, 0)
    for change in re.findall(_CHANGE, match["changes"]):
        sign, number = re.findall(r"([#b+-]?)([0-9]*)$", change)[0]
        if change.startswith("sus"):
            notes.pop(3, None)
            notes[int(number or 4)] = 0
        elif change.startswith(("no", "omit")):
            notes.pop(int(number), None)
        elif change == "alt":
            notes |= {5: 1, 7: -1, 9: -1}
        else:
            notes[int(number or 5)] = _ALTERS.get(sign, 0) if number else 1
    return tuple(sorted(notes.items()))


def _unbracketed(text: str) -> str:
    return re.sub(r"^\((.*)\)$", r"\1", text.strip()).strip()


@frozen(cache_hash=True)
class Chord:
    """A chord symbol such as `F#m7/A`. `quality` is as written. Root and bass are in octave 4."""

    root: Pitch
    quality: str = ""
    bass: Pitch | None = None

    @classmethod
    @lru_cache(maxsize=1024)
    def named(cls, text: str) -> Self | None:
        """Read a symbol that is known to use English letters. None for any other text."""
        match = _SYMBOL.fullmatch(_unbracketed(text).translate(_PLAIN_SIGNS))
        root = match and Pitch.named(match["root"], octave=4)
        if not match or not root:
            return None
        quality = _SHORTHAND.get(match["quality"], match["quality"]).strip()
        # Otherwise `Co`, a tone higher, would be written `Do`.
        quality = re.sub("^o(?!mit)", "dim", quality)
        bass = Pitch.named((match["bass"] or "").replace("+", "#"), octave=4)
        return cls(root, quality, bass) if _degrees(quality) and quality[-1:] != "/" else None

    @classmethod
    def all_named(cls, texts: Iterable[str]) -> dict[str, "Chord"]:
        """Read one tune's symbols, in English, German or solfège. Any other text is left out.

        They are read together because some depend on the rest: `B` is B flat beside an `H`, and
        `Do7` is C7 beside `Sol` but D diminished beside `G`. One that stays in doubt is left out.
        """
        symbols = {text: _unbracketed(text) for text in texts}

        def read(respelled: Iterable[str]) -> dict[str, Chord]:
            chords = zip(symbols, map(cls.named, respelled), strict=True)
            return {text: chord for text, chord in chords if chord}

        english, solfege = read(symbols.values()), read(map(from_solfege, symbols.values()))
        german = read(from_german(symbol, "B") for symbol in symbols.values())
        # Alone, an H is more often ABC's sign for a fermata, typed as text.
        if list(german) == ["H"]:
            german = {}
        if any(has_h(symbols[text]) for text in german):
            english |= read(from_german(symbol, "Bb") for symbol in symbols.values())
        elif german.keys() - english.keys():
            # Beside Fis or Es, a B is B flat in German, and B in Dutch, which has Bes.
            b = "B" if any(symbol.startswith("Bes") for symbol in symbols.values()) else "?"
            english = read(from_german(symbol, b) for symbol in symbols.values())
        if len(solfege) >= len(english):
            return {t: chord for t, chord in english.items() if symbols[t][:2] != "Do"} | solfege
        chords = solfege | english
        return {text: chord for text, chord in chords.items() if symbols[text] not in ("Do", "Fa")}

    @classmethod
    def parse_all(cls, texts: Iterable[str]) -> dict[str, "Chord"]:
        """Read the chords that a user typed for one tune, with their roots in either case."""
        typed = {text: text[:1].upper() + text[1:] for text in texts}
        chords = cls.all_named(typed.values())
        for text in (text for text in typed if typed[text] not in chords):
            raise InputError(
                f"Unknown chord {text!r}. Write chords as G, Em, D7, Cmaj7, F#dim, Asus4 or D/F#, "
                "or all of them in solfège, or all in German."
            )
        return {text: chords[name] for text, name in typed.items()}

    @classmethod
    def parse(cls, text: str) -> "Chord":
        """Read one chord that a user typed."""
        return cls.parse_all([text])[text]

    @property
    def degrees(self) -> tuple[tuple[int, int], ...]:
        """Each note as a degree of the root's major scale, with its alteration in semitones."""
        return _degrees(self.quality) or ((1, 0),)

    @property
    def intervals(self) -> tuple[int, ...]:
        """Semitones above the root, within an octave: the root first, then third, fifth, ..."""
        return tuple(dict.fromkeys((_MAJOR_SCALE[n] + alter) % 12 for n, alter in self.degrees))

    @property
    def pitches(self) -> dict[int, Pitch]:
        """The spelled note on each of its degrees, within an octave of the root."""
        steps = {n: (self.root.step + (n - 1) % 7, _MAJOR_SCALE[n] + a) for n, a in self.degrees}
        return {
            n: on_step(step, self.root.midi + above).respelled(2)
            for n, (step, above) in steps.items()
        }

    @property
    def pitch_classes(self) -> frozenset[int]:
        """The chord's notes, with its bass, where C is 0."""
        bass = [self.bass.midi % 12] if self.bass else []
        return frozenset([*((self.root.midi + step) % 12 for step in self.intervals), *bass])

    def transposed(self, source: Key, target: Key) -> Self:
        """The chord on the same degree of another key, with the triad of that key's mode."""

        def moved(pitch: Pitch, most_signs: int) -> Pitch:
            new = target.pitch(target.degree_from(source.degree(pitch), source))
            return in_octave_4(new.respelled(most_signs))

        def triad(key: Key) -> str:
            step = source.degree(self.root).step
            root, *others = (key.pitch(Degree(step + above)).midi for above in (0, 2, 4))
            return {(3, 6): "dim", (3, 7): "m"}.get((others[0] - root, others[1] - root), "")

        old, new, quality = triad(source), triad(target), self.quality
        if old != new and not source.degree(self.root).alter and quality in (old, old + "7"):
            quality = (new + quality.removeprefix(old)).replace("dim7", "m7b5")
        # The bass of D#7 may be F##, unless the root itself had to be respelled.
        root = moved(self.root, 1)
        bass = self.bass and moved(self.bass, 2 if root == moved(self.root, 2) else 1)
        return type(self)(root, quality, bass)

    def __str__(self) -> str:
        return self.root.name + self.quality + (f"/{self.bass.name}" if self.bass else "")
