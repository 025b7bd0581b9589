"""Playable scores for a page, and the glyphs and sounds that they share."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
from attrs import Factory, define, evolve
from markupsafe import Markup

from bagana.core import limits
from bagana.core.arrays import Floats
from bagana.core.tunes.tune import Tune
from bagana.formats.audio.performance import BackingNote, MelodyNote, PlayedPart, performance_of
from bagana.formats.audio.timbres import LEVEL, TIMBRES, frequency, layers
from bagana.formats.notation.measures import barring_of
from bagana.formats.notation.outlines import outline_numbers
from bagana.formats.notation.sheet import FULL_LINE
from bagana.formats.svg.engraving import Engraving, engrave_changes, engraving_at, stacked
from bagana.formats.svg.pages import Press
from bagana.report.surprise_curve import SurpriseCurve

_ROOMS = {"wide": FULL_LINE, "narrow": 20.0}
# No text of a tune's can look like these, since all is escaped.
_GLYPHS_PLACE, _SCORE_PLACE = "<!--glyphs-->", re.compile(r"<!--score (\d+)-->")


def _rows(score: Engraving, curve: SurpriseCurve | None) -> Iterator[tuple[str, int, str]]:
    """The class, height and SVG of each line, and of any strip of surprises under it."""
    for line in score.lines:
        yield "line", line.height, line.body
        if curve:
            yield "strip", curve.height, curve.under(line)


def _json(value: object) -> Markup:
    return Markup(json.dumps(value, separators=(",", ":")))


def _stroke(sound: str, midi: float, level: float, seconds: float) -> dict[str, object]:
    fading, silent = TIMBRES[sound].fade(seconds)
    times = {"held": round(seconds, 4), "fading": round(fading, 4), "silent": round(silent, 4)}
    return {"voice": f"{sound}{midi:g}", "level": round(level, 4), **times}


def _voice(sound: str, midi: float) -> dict[str, object]:
    """A note's layers, with the terms of each as Web Audio's `PeriodicWave` takes them."""

    def terms(values: Floats) -> list[float]:
        return [0, *np.round(values, 4).tolist()]

    return {
        "frequency": frequency(midi),
        "layers": [
            {
                "real": terms(layer.harmonics.real),
                "imag": terms(-layer.harmonics.imag),
                "rise": layer.rise,
                "decay": layer.decay if math.isfinite(layer.decay) else None,
            }
            for layer in layers(sound, midi)
        ],
    }


@define
class Scores:
    """Collects what one page's scores need, so that the page holds each thing once."""

    glyphs: dict[str, None] = Factory(dict)
    _strokes: dict[tuple[str, float, float, float], int] = Factory(dict)
    _played: int = 0
    _names: Counter[tuple[str, str]] = Factory(Counter)
    _places: dict[tuple[Tune, SurpriseCurve | None], int] = Factory(dict)
    _ordered: list[dict[str, Callable[[], Engraving]]] = Factory(list)

    def picture(self, tune: Tune, room: float, curve: SurpriseCurve | None = None) -> Markup:
        """A score that may be edited, as one `<svg>` with about `room` short notes to a line."""
        score = engrave_changes(tune, room)
        self.glyphs.update(dict.fromkeys(score.glyphs))
        height, body = stacked((height, body) for _, height, body in _rows(score, curve))
        return Markup(f'<svg viewBox="0 0 {score.width} {height}">{body}</svg>')

    def place(self, press: Press, tune: Tune, curve: SurpriseCurve | None = None) -> Markup:
        """Keep a place for the score, which is engraved while the rest of the page is written."""
        music = evolve(tune, title="", remarks=()), curve
        place = self._places.setdefault(music, len(self._ordered))
        if place == len(self._ordered):
            self._ordered.append({n: engraving_at(press, tune, room) for n, room in _ROOMS.items()})
        return Markup(f"<!--score {place}-->")

    @property
    def has_places(self) -> bool:
        return bool(self._places)

    def _drawing(self, name: str, score: Engraving, curve: SurpriseCurve | None) -> str:
        """Each line is a picture of its own, so that a printed page can turn between any two."""
        self.glyphs.update(dict.fromkeys(score.glyphs))
        lines = (
            f'<svg class="{kind}" viewBox="0 0 {score.width} {height}">{body}</svg>'
            for kind, height, body in _rows(score, curve)
        )
        return f'<div class="{name}">{"".join(lines)}</div>'

    def filled(self, page: str) -> str:
        """The page with each score in its place: in long lines, and in short ones for a phone."""
        drawings = [
            "".join(self._drawing(name, collect(), curve) for name, collect in widths.items())
            for (_, curve), widths in zip(self._places, self._ordered, strict=True)
        ]
        page = page.replace(_GLYPHS_PLACE, "".join(self.glyphs))
        return _SCORE_PLACE.sub(lambda place: drawings[int(place[1])], page)

    def distinct(self, name: str, kind: str = "player") -> str:
        """The name, numbered if it is already taken, so that no two controls share a label."""
        self._names[kind, name] += 1
        return f"{name} ({count})" if (count := self._names[kind, name]) > 1 else name

    def music(self, tune: Tune) -> Markup:
        """The JSON that the player reads. A note is its start in seconds and its index in `sounds`.

        `others` has the notes of the chords, or of each added voice.
        A melody note also has its written note, and its first and last head. A bar is its number
        and its start. A cut is a short measure: its time, its outline's number, and the ticks at
        which it starts and stops in a bar of so many.
        """
        self._played += len(tune.form.played)
        limits.PAGE_PLAYED.check(self._played)
        played = performance_of(tune)

        def struck(note: MelodyNote | BackingNote, part: PlayedPart) -> list[float]:
            stroke = part.sound, note.midi + note.cents / 100, LEVEL * part.level, played.held(note)
            return [
                round(played.seconds(note.start), 4),
                self._strokes.setdefault(stroke, len(self._strokes)),
            ]

        melody = [
            [*struck(note, played.parts[0]), note.note, note.heads[0], note.heads[-1]]
            for note in played.melody
        ]
        others = [[struck(note, part) for note in part.notes] for part in played.parts[1:]]
        bars = [[number, round(played.seconds(start), 4)] for number, start in played.bars]
        outlines = outline_numbers(tune, barring_of(tune)).items() if played.cut_bars else ()
        numbers = {measure.heads[0][:2]: number for measure, number in outlines}
        cuts = [
            [round(played.seconds(time), 4), numbers[m.heads[0][:2]], m.start, m.stop, m.full]
            for time, m in played.cut_bars
        ]
        timing = {"length": played.seconds(played.length), "bars": bars, "cuts": cuts}
        return _json({"melody": melody, "others": others, **timing})

    def sounds(self) -> Markup:
        """Each distinct stroke (sound, pitch, level and length) on the page, and its waveform."""
        pitches = dict.fromkeys(stroke[:2] for stroke in self._strokes)
        voices = {f"{sound}{midi:g}": _voice(sound, midi) for sound, midi in pitches}
        return _json({"strokes": [_stroke(*stroke) for stroke in self._strokes], "voices": voices})
