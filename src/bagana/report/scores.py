"""Playable scores for a page, and the glyphs and sounds that they share."""

import base64
import json
from functools import cache

import numpy as np
from attrs import Factory, define
from markupsafe import Markup

from bagana.core.music.tune import Tune
from bagana.formats.writers.bars import Head, lay_out
from bagana.formats.writers.engraving import engrave
from bagana.formats.writers.lyre import RATE, RING, pluck
from bagana.formats.writers.sheet import FULL_LINE, sheet_of
from bagana.formats.writers.sounding import midi_numbers, tempo_of

_PHONE_LINE = 20.0
_REST, _TIED = -1, -2


def _string_for(midi: int) -> int:
    """The E whose recording, played faster or slower, serves this note."""
    return 12 * ((midi + 2) // 12) + 4


@cache
def _recording(midi: int) -> str:
    """A pluck at one byte a sample. The square root keeps the quiet end free of hiss."""
    wave = pluck(midi)
    packed = np.rint(128 + 127 * np.sign(wave) * np.sqrt(np.abs(wave))).astype(np.uint8)
    return base64.b64encode(packed.tobytes()).decode()


@define
class Scores:
    """Collects what one page's scores need, so that the page holds each thing once."""

    glyphs: dict[str, None] = Factory(dict)
    strings: set[int] = Factory(set)
    _drawn: dict[object, Markup] = Factory(dict)

    def drawing(self, tune: Tune) -> Markup:
        """The score twice: in long lines, and in short ones for a narrow column."""
        music = (tune.form, tune.rhythm, tune.notes, tune.pitches, tune.key, tune.tempo)
        if music not in self._drawn:
            pictures = []
            for name, room in (("wide", FULL_LINE), ("narrow", _PHONE_LINE)):
                score = engrave(tune, room)
                self.glyphs.update(dict.fromkeys(score.glyphs))
                box = f"0 0 {score.width} {score.height}"
                pictures.append(f'<svg class="{name}" viewBox="{box}">{score.body}</svg>')
            self._drawn[music] = Markup("".join(pictures))
        return self._drawn[music]

    def music(self, tune: Tune) -> Markup:
        """What the player reads: for each head its sound, its ticks and its written note."""
        layout, numbers = lay_out(tune.form, tune.rhythm), midi_numbers(tune)
        sheet = sheet_of(tune.form, layout)
        self.strings.update(map(_string_for, set(numbers)))

        def row(head: Head) -> tuple[int, ...]:
            if head.note is None:
                return _REST, head.value.ticks
            return _TIED if head.tied_back else numbers[head.note], head.value.ticks, head.note

        music = {
            "tick": 60 / tempo_of(tune) / layout.divisions,
            "passages": [[row(h) for bar in p.bars for h in bar.heads] for p in sheet.passages],
            "played": sheet.played,
        }
        return Markup(json.dumps(music, separators=(",", ":")))

    def lyre(self) -> Markup:
        """The recordings that the page's scores need, as JSON."""
        strings = {midi: _recording(midi) for midi in sorted(self.strings)}
        return Markup(json.dumps({"rate": RATE, "ring": RING, "strings": strings}))
