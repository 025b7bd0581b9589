"""Renders the editor's state: HTML for each region, and the data that selection needs."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from attrs import Factory, define, evolve, frozen
from markupsafe import Markup

from bagana.api.predict import predict
from bagana.core import limits
from bagana.core.digest import digest
from bagana.core.errors import BaganaError
from bagana.core.music.bars import bars_of
from bagana.core.music.instrument import SOUNDS
from bagana.core.music.pitch import MODES, Key, Pitch
from bagana.core.tunes import retyping
from bagana.core.tunes.arrangement import BASS, DUET, SATB
from bagana.core.tunes.editing import excerpt, strings_of
from bagana.core.tunes.tune import Tune
from bagana.editor.action import ActionCall, instruments, sentences, suits
from bagana.editor.actions.compose import bars_text, notes_in_bars
from bagana.editor.actions.edit import TEMPOS, beat_of
from bagana.editor.downloads import FORMATS
from bagana.editor.state import Offer
from bagana.editor.store import Store
from bagana.editor.styles_view import styles_context
from bagana.editor.titles import CHOICES
from bagana.formats.audio.performance import performance_of, sound_of
from bagana.formats.notation.outlines import outline_bars
from bagana.formats.notation.sheet import FULL_LINE
from bagana.formats.stored.builtin import TEMPLATES
from bagana.models.form.model import LONGEST_PART
from bagana.models.song.underlay import sung_lines
from bagana.models.style import Style
from bagana.pieces.verdict import critic_metric, verdict
from bagana.report.page import environment_of, score_html
from bagana.report.scores import Scores
from bagana.report.surprise_curve import SurpriseCurve
from bagana.report.tune_words import form_words, key_words, note_names, part_spans
from bagana.runs.finishing import playing_remarks

_TEMPLATES = environment_of("bagana.editor")
# Each template has a macro for each of its regions.
_REGIONS = {
    "tune": ("settings", "score", "form", "fingers"),
    "offers": ("asking", "choices", "tray"),
    "shelf": ("history", "shelf"),
    "styles": ("style-name", "styles"),
}
_TONICS = ("C", "C#", "Db", "D", "Eb", "E", "F", "F#", "Gb", "G", "G#", "Ab", "A", "Bb", "B")
_BEATS = {0.5: "♪", 0.75: "♪.", 1: "♩", 1.5: "♩.", 2: "half notes", 3: "dotted halves"}
_ARRANGEMENTS = {"none": "melody alone", BASS: "with a bass", DUET: "duet", SATB: "four parts"}
# Short notes to a line: for a single bar, on a phone, and in one of two columns.
_BAR_LINE, _NARROW_LINE, _COLUMN_LINE = 14.0, 20.0, 38.0
_PICTURE = Markup(
    '<div class="picture" data-picture="{}" data-first-head="{}">{}'
    '<script type="application/json" class="sounds">{}</script></div>'
)


def shell() -> str:
    """The page without its music."""
    template = _TEMPLATES.get_template("editor.html")
    return template.render(most_bytes=limits.UPLOAD_BYTES.most, most_files=limits.UPLOAD_FILES.most)


def view(store: Store, query: Mapping[str, str]) -> dict[str, Any]:
    """The whole view. `query` may have `narrow` and `surprise`."""
    snapshot = store.snapshot()
    renderer = _Renderer(ActionCall(store, snapshot.state, query))
    offer, tune = snapshot.state.offer, renderer.tune
    context = _TEMPLATE_GLOBALS | styles_context(renderer.call)
    context |= {"snapshot": snapshot, "state": snapshot.state, "renderer": renderer}
    context |= {"offer": offer, "tune": tune, "instruments": instruments(store, snapshot.state)}
    regions: dict[str, Markup] = {}
    for template, names in _REGIONS.items():
        module = _TEMPLATES.get_template(f"regions/{template}.html").make_module(context)
        regions |= {n: _drawn_or_error(getattr(module, n.replace("-", "_"))) for n in names}
    notes = zip(note_names(tune), outline_bars(tune), strict=True) if tune else ()
    return {
        "revision": snapshot.revision,
        "regions": regions,
        "glyphs": list(renderer.glyphs),
        "draft": tune and snapshot.state.current,
        "title": tune and tune.title,
        "pitched": bool(tune and tune.key),
        "notes": [{"name": name, "bar": bar} for name, bar in notes],
        "locks": snapshot.state.draft.locks if tune else (),
        "offer": offer and {"kind": offer.kind, "bars": offer.bars, "id": offer.tunes[-1].id},
    }


def _drawn_or_error(draw: Callable[[], Markup]) -> Markup:
    """Draw a region, or else its error message, so that the rest of the page still works."""
    try:
        return draw()
    except BaganaError as error:
        return Markup('<p class="note">{}</p>').format(error)


@frozen
class _PlayableScore:
    """A score with its player and sounds, and the glyphs that it refers to."""

    html: Markup
    glyphs: tuple[str, ...]


@lru_cache(maxsize=16)
def _whole_score(tune: Tune, room: float, listener: Style | None) -> _PlayableScore:
    """`room` is in short notes to a line. With a `listener`, each note's surprise is drawn too."""
    return _playable(tune, tune, room, _curve(tune, listener) if listener else None)


@lru_cache(maxsize=16)
def _excerpt_score(tune: Tune, first: int, last: int, room: float) -> _PlayableScore:
    """Only these bars are engraved, but the player has the whole tune."""
    notes = notes_in_bars(tune, first, last)
    head = next(note.heads[0] for note in performance_of(tune).melody if note.note == notes.start)
    return _playable(tune, excerpt(tune, notes), room, None, head)


def _curve(tune: Tune, listener: Style) -> SurpriseCurve:
    bits = predict(tune, style=listener).tunes[0].pitch.information.tolist()
    labels = (f"{name}: {b:.1f} bits" for name, b in zip(note_names(tune), bits, strict=True))
    return SurpriseCurve([bits], list(labels))


def _playable(
    heard: Tune, drawn: Tune, room: float, curve: SurpriseCurve | None, first_head: int = 0
) -> _PlayableScore:
    scores = Scores()
    html, sounds = score_html(scores, heard, scores.picture(drawn, room, curve)), scores.sounds()
    # While the digest stays the same, the page keeps the element, so playback is not interrupted.
    whole = _PICTURE.format(digest(html + sounds), first_head, html, sounds)
    return _PlayableScore(whole, tuple(scores.glyphs))


@define
class _Renderer:
    """Helpers for the templates. It collects the glyphs of the scores that they draw."""

    call: ActionCall
    glyphs: dict[str, None] = Factory(dict)

    @property
    def tune(self) -> Tune | None:
        """The open tune, unless an offer of whole tunes is shown in its place."""
        state = self.call.state
        return self.call.tune if state.current and (not state.offer or state.offer.bars) else None

    def _room(self, wide: float) -> float:
        return _NARROW_LINE if self.call.text("narrow") else wide

    def _drawn(self, picture: _PlayableScore) -> Markup:
        self.glyphs.update(dict.fromkeys(picture.glyphs))
        return picture.html

    def score(self, tune: Tune) -> Markup:
        has_curve = self.call.text("surprise") and suits(self.call.style, tune)
        listener = self.call.style if has_curve else None
        return self._drawn(_whole_score(tune, self._room(FULL_LINE), listener))

    def choice(self, tune: Tune, name: str) -> Markup:
        named, room = _labelled(tune, name), self._room(_COLUMN_LINE)
        return _drawn_or_error(lambda: self._drawn(_whole_score(named, room, None)))

    def excerpt(self, tune: Tune, bars: tuple[int, int], name: str) -> Markup:
        room = {0: _BAR_LINE, 1: _NARROW_LINE}.get(bars[1] - bars[0], self._room(FULL_LINE))
        return self._drawn(_excerpt_score(_labelled(tune, name), *bars, room))

    def choices(self, offer: Offer) -> list[tuple[int, Tune]]:
        first = offer.first
        tunes = map(self.call.store.tune, offer.tunes[first : first + CHOICES])
        return list(enumerate(tunes, first))


def _labelled(tune: Tune, name: str) -> Tune:
    """A tune for a small card, which has no room for its credits and verses."""
    return evolve(tune, title=name, credits=(), further_verses=(), transposition=None)


def _tonics(key: Key) -> list[str]:
    """The tonics that need at most seven sharps or flats in this mode, and the key's own."""
    keys = (Key(Pitch.parse(f"{name}4"), key.mode) for name in _TONICS)
    names = [each.tonic.name for each in keys if abs(each.fifths) <= 7]
    return names if key.tonic.name in names else [*names, key.tonic.name]


def _changed(old: Tune, new: Tune) -> str:
    """The written notes in which a variation differs."""
    pairs = enumerate(zip(old.notes, new.notes, strict=False))
    return " ".join(str(note) for note, (a, b) in pairs if a != b)


_TEMPLATE_GLOBALS = {
    "ARRANGEMENTS": _ARRANGEMENTS,
    "BEATS": _BEATS,
    "CHOICES": CHOICES,
    "FORMATS": FORMATS,
    "LONGEST_PART": LONGEST_PART,
    "MODES": MODES,
    "SOUNDS": SOUNDS,
    "TEMPLATES": TEMPLATES,
    "TEMPOS": TEMPOS,
    "bars_text": bars_text,
    "beat_of": beat_of,
    "changed": _changed,
    "form_lines": form_words,
    "has_pickup": lambda tune: not bars_of(tune.rhythm)[0].number,
    "key_words": key_words,
    "parts": part_spans,
    "playing_remarks": lambda tune: list(sentences(playing_remarks(tune))),
    "retyping": retyping,
    "sound_of": sound_of,
    "strings_of": strings_of,
    "suits": suits,
    "sung_lines": sung_lines,
    "tonics": _tonics,
    "verdict": lambda style, tune: verdict(critic_metric(style, tune)),
}
