"""From a request to one checked specification."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.form.parted_form import untied
from bagana.core.music.instrument import Instrument, sound_named
from bagana.core.music.pitch import Degree, Key
from bagana.core.music.symbols import Tuning, Word
from bagana.core.music.tunings import ScalaScale, Temperament, temperament_of
from bagana.core.problem.custom import AnyMetric, Metric, Rule
from bagana.core.problem.objective import Objective
from bagana.core.tunes.annotations import Annotations, left_out_text
from bagana.core.tunes.arrangement import BASS, NEEDS_KEY, arrangement_named
from bagana.core.tunes.marks import (
    AlternativeChord,
    KeyChange,
    NoteMark,
    in_order,
    with_tempos_scaled,
    without,
)
from bagana.core.tunes.playability import given_to, key_that_fits, moved_text, tuning_that_fits
from bagana.core.tunes.template import Template
from bagana.core.tunes.tempo import tempo_named
from bagana.core.tunes.to_template import without_cramped_shifts
from bagana.core.tunes.transposing import has_octave, mode_of, transposed, with_harmony_moved
from bagana.core.tunes.tune import TYPED_TITLE, Tune
from bagana.formats.stored.builtin import builtin_style
from bagana.models.listener import Listener
from bagana.models.style import Style
from bagana.pieces.metrics import METRIC_NAMES
from bagana.pieces.specification import Bound, Constraints, Drawing, Specification, default_tuning
from bagana.pieces.spelling import NotesLike, Spelling, check_fit, fitted
from bagana.pieces.typical import LEARNED_METRICS
from bagana.requests.pins import asked_pins, parse_bounds, with_kept
from bagana.requests.playing import key_to_compose_in, narrowed
from bagana.requests.request import Continue, Redo, Request, Requirements, Score, Vary, WholeTune
from bagana.requests.sources import each_of

T = TypeVar("T", Metric, Rule)


def specification(request: Request) -> tuple[Specification, list[str]]:
    """The specification on the request's source, and what the user should know about it."""
    wanted, source = request.wanted, request.source
    given, remarks = _worded(request)
    given = _as_wanted(given, request.style, wanted)
    if wanted.instrument and request.style.key:
        before, given = given.key, _in_playable_key(given, request, wanted.instrument)
        remarks += moved_text(before, given) if _keeps_notes(request) else ()
    opening_chords = given.chords if isinstance(request, Continue) and wanted.chords is None else ()
    given = evolve(given, chords=()) if opening_chords else given
    style = request.style.in_mode(given.key.mode) if given.key else request.style
    spelling = Spelling.of(style, given, wanted.tuning or own_tuning(source.given, style))
    if wanted.instrument and not spelling.key:
        notes = spelling.translated(given.melody or (), given.key) if _keeps_notes(request) else ()
        strings = tuning_that_fits(wanted.instrument, spelling.tuning, notes or style.alphabet)
        spelling = evolve(spelling, tuning=strings)
    scale = None
    is_scored, nearest = isinstance(request, Score), spelling.key
    if given.key and nearest and given.key.mode != nearest.mode and not is_scored:
        lacking = f"the style has no tunes in {given.key.mode}"
        if _keeps_notes(request):
            remarks.append(
                f"{lacking}, so the new notes move as in its {nearest.mode} tunes, "
                f"but keep to the {given.key.mode} scale."
            )
            scale = _scale(given, spelling)
            spelling = spelling.widened(scale)
        elif wanted.key and mode_of(wanted.key):
            raise InputError(f"{lacking.capitalize()}. Leave the mode open.", "key")
        else:
            if not wanted.progression:
                given = with_harmony_moved(given, given.key, nearest)
            given = evolve(given, key=nearest)
            remarks.append(f"{lacking}, so the piece is in {given.key}.")
    template = fitted(given, spelling)
    if template is None:
        if source.is_kept or isinstance(request, Continue):
            why = f"This style does not have the notes of {given.title!r}. Choose another style."
            raise InputError(why, "style")
        remarks.append("the style lacks this song's notes, so only its form and rhythm are used.")
        template = evolve(
            _without_chords(given), melody=None, pins=(), key=given.key and spelling.key
        )
    template = _with_melody(template, spelling, style, wanted.template_melody)
    objective, constraints = _objective(style, wanted), _constraints(spelling, wanted, scale)
    if template.instrument and not is_scored:
        constraints = _playable(constraints, template.instrument, spelling)
    if wanted.tuning is not None and spelling.key:
        template = evolve(
            template, temperament=_temperament(wanted.tuning, given.key or spelling.key)
        )
    metrics, arrange = _metrics(style, wanted), _arrangement(request)
    drawing = _drawing(request, objective, metrics)
    if not is_scored:
        if drawing is not Drawing.LEARNED and wanted.progression:
            why = f"The new notes cannot follow chords: {_deaf_to_chords(style)}."
            raise InputError(why, "objective" if style.model else "style")
        if drawing is not Drawing.LEARNED and template.chords:
            why = _deaf_to_chords(style)
            remarks.append(f"the chords are kept, but the new notes may clash with them: {why}.")
        template = _loosened(template, spelling, constraints, drawing, bool(scale))
    if template.left_out:
        remarks.append(left_out_text(template))
    opening = {pin.note for pin in template.pins} if isinstance(request, Continue) else set()
    template = evolve(template, pins=asked_pins(template, spelling, wanted))
    template, kept = with_kept(template, spelling, wanted)
    if not isinstance(request, Score | Continue | Redo | Vary):
        template = _for_new_notes(template, kept, wanted.kept)
    bounds = _bounds(template, drawing, wanted.surprise)
    surprising = [note for note, bound in enumerate(bounds) if bound.information.least]
    if template.has_found_repeats:
        template = evolve(template, form=untied(template.form, template.rhythm, surprising))
    reworked = template.melody or () if source.is_kept else ()
    spelling = spelling.widened((*(pin.symbol for pin in template.pins), *reworked))
    needs_chords = arrange == BASS and wanted.chords is None and not template.chords
    spec = Specification(
        style=spelling.style,
        template=template,
        objective=objective,
        constraints=evolve(
            constraints, bounds=bounds, kept=frozenset(() if is_scored else opening | kept)
        ),
        metrics=metrics,
        tuning=spelling.tuning,
        mode=given.key.mode if given.key else None,
        drawing=drawing,
        title=wanted.title or _own_title(request),
        finds_chords=wanted.finds_chords or bool(opening_chords) or needs_chords,
        arrange=arrange,
        probe=_probe(template, surprising) if wanted.pairs else None,
        has_new_chords=wanted.progression is not None,
        opening_chords=opening_chords,
        learned=Listener(style.model, spelling.style.alphabet) if style.model else None,
        poem=request.poem,
        arguments=request.arguments,
    )
    return spec, remarks


def _worded(request: Request) -> tuple[Template, list[str]]:
    """The source's template with any new words under it, and the verses that do not fit."""
    is_drawn = isinstance(request, WholeTune) or (isinstance(request, Redo) and request.is_by_lines)
    if not request.poem or is_drawn:
        return request.source.template, []
    from bagana.compose.song.verses import under_tune

    return under_tune(request.source.template, request.poem, request.style.forms)


def _deaf_to_chords(style: Style) -> str:
    """Why a piece that the learned model does not draw takes no notice of chords."""
    if style.model:
        return "only the objective TY listens to them"
    return "only a style that is learned from tunes listens to them"


def _own_title(request: Request) -> str | None:
    """A tune that is reworked or continued keeps its title, if it has one. So do words."""
    if request.poem and request.poem.title:
        return request.poem.title
    tune = request.opening if isinstance(request, Continue) else request.source.given
    if (
        not isinstance(request, Continue | Redo | Vary)
        or not isinstance(tune, Tune)
        or tune.title == TYPED_TITLE
    ):
        return None
    return f"{tune.title} (variation)" if isinstance(request, Vary) else tune.title


def _keeps_notes(request: Request) -> bool:
    """Whether some of the piece's notes are the user's own."""
    return (
        isinstance(request, Score | Continue) or request.source.is_kept or bool(request.wanted.keep)
    )


def _as_wanted(template: Template, style: Style, wanted: Requirements) -> Template:
    """The template in the key and tempo asked for. Given chords replace its own."""
    if wanted.key is not None:
        if not style.key:
            why = "This style has no key to choose: its notes sound as its strings are tuned."
            raise InputError(why, "tuning")
        if not template.key:
            template = evolve(template, key=style.key, melody=None, pins=())
        template = transposed(template, wanted.key)
    if (tempo := wanted.tempo) is not None:
        quarters = tempo_named(tempo) if isinstance(tempo, str) else tempo
        if quarters is None:
            why = f"{tempo!r} is not a tempo, such as 3/8=116, or 120 quarter notes a minute."
            raise InputError(why, "tempo")
        marks = with_tempos_scaled(template.marks, quarters / template.tempo)
        template = evolve(template, tempo=quarters, marks=marks)
    if wanted.names_instrument:
        template = given_to(template, wanted.instrument)
    if wanted.sound:
        template = evolve(template, sound=sound_named(wanted.sound))
    if wanted.chords is not None:
        template = _without_chords(template)
    if wanted.progression:
        return evolve(template, chords=wanted.progression.laid_over(template.form, template.rhythm))
    return template


def _in_playable_key(template: Template, request: Request, instrument: Instrument) -> Template:
    """The template in the key, or at least the octave, that fits its own notes or new ones."""
    wanted, style = request.wanted, request.style
    own = template.melody or tuple(pin.symbol for pin in template.pins)
    is_kept = _keeps_notes(request) and bool(template.key)
    if (wanted.key and has_octave(wanted.key)) or (is_kept and not own) or not style.key:
        return template
    if not template.key:
        template = evolve(template, key=style.key, melody=None, pins=())
    key, keeps_tonic = template.key or style.key, bool(wanted.key or wanted.progression)
    instrument = narrowed(instrument, wanted.lowest, wanted.highest)
    if is_kept:
        key = key_that_fits(instrument, key, own, keeps_tonic)
    else:
        key = key_to_compose_in(instrument, template, key, style, keeps_tonic)
    return transposed(evolve(template, transposition=None), key)


def _playable(constraints: Constraints, instrument: Instrument, spelling: Spelling) -> Constraints:
    within = narrowed(instrument, constraints.lowest, constraints.highest)
    allowed = constraints.allowed
    if instrument.notes:
        strings = (s for s, pitch in spelling.tuning.strings if pitch.midi in instrument.playable)
        allowed = tuple(symbol for symbol in strings if allowed is None or symbol in allowed)
    return evolve(constraints, lowest=within.lowest, highest=within.highest, allowed=allowed)


def _temperament(given: Tuning | ScalaScale | str, key: Key) -> Temperament | None:
    if isinstance(given, Tuning):
        raise InputError(
            "That is a tuning of strings, and this style is of tunes in a key.", "tuning"
        )
    return temperament_of(given, key)


def _arrangement(request: Request) -> str | None:
    """The kind that is asked for. An arranged tune that is scored or reworked keeps its own."""
    if (asked := request.wanted.arrange) is None:
        tune = request.source.given if isinstance(request, Score | Redo | Vary) else None
        return tune.arrangement.kind if isinstance(tune, Tune) and tune.arrangement else None
    if (kind := arrangement_named(asked)) and not request.style.key:
        raise InputError(NEEDS_KEY, "style")
    return kind


def _without_chords(template: Template) -> Template:
    return evolve(template, chords=(), marks=without(template.marks, AlternativeChord))


def _for_new_notes(template: Template, kept: set[int], source: object) -> Template:
    """A template lends its words, chords and expression, but not its author's name or notes.

    Ornaments, changes of key and credits come only with notes that are `kept`, from their `source`.
    """
    owner = source if isinstance(source, Tune) else template if source is None else Annotations()

    def goes_with_notes(mark: NoteMark) -> bool:
        return mark.embellishes or isinstance(mark.sign, KeyChange)

    lent = (mark for mark in template.marks if not goes_with_notes(mark))
    own = owner.marks if kept else ()
    if own and isinstance(source, Tune):
        # Those of another tune are in its own key, and may be timed by another rhythm.
        is_alike = source.rhythm == template.rhythm
        own = (
            transposed(source, template.key).marks
            if source.key and template.key and is_alike
            else ()
        )
    kinds = ("type", "instrument", *(["lyricist"] if template.words else []))
    credits = (*(owner.credits if kept else ()), *(c for c in template.credits if c.kind in kinds))
    return evolve(
        template,
        marks=in_order((*lent, *(m for m in own if goes_with_notes(m) and m.note in kept))),
        credits=tuple(dict.fromkeys(credits)),
    )


def _with_melody(
    template: Template, spelling: Spelling, style: Style, typed: NotesLike | None
) -> Template:
    """The template with any typed melody in place of its own, checked against its form."""
    if typed is not None:
        stand_in = template.stand_in and "The template's rhythm is a stand-in."
        template = evolve(template, melody=spelling.word(typed), stand_in=stand_in)
    if template.melody and (typed is not None or not template.form.is_found):
        check_fit("The template's melody", template.melody, template.form, style)
    return template


def own_tuning(given: object, style: Style) -> Tuning | None:
    """The tuning that a tune in fingers comes with, unless it is the bagana's usual one."""
    own = given.tuning if isinstance(given, Tune) and not style.key else None
    if own is None or own.notes.items() <= builtin_style().tunings[0].notes.items():
        return None
    for known in style.tunings:
        if own.notes.items() <= known.notes.items():
            return known
    pitches = default_tuning(style, None).pitches | own.pitches
    return evolve(own, strings=tuple((symbol, pitches[symbol]) for symbol in style.alphabet))


def _scale(template: Template, spelling: Spelling) -> Word:
    """The notes of a template's own mode, melody and pins, as a style of another mode has them."""
    steps = (Degree(s.step) for s in spelling.style.alphabet if isinstance(s, Degree))
    notes = (*steps, *(template.melody or ()), *(pin.symbol for pin in template.pins))
    return tuple(dict.fromkeys(spelling.translated(notes, template.key) or ()))


def _loosened(
    template: Template,
    spelling: Spelling,
    constraints: Constraints,
    drawing: Drawing,
    is_in_other_mode: bool,
) -> Template:
    """Drops the found repeats that the range or the chords rule out. Typed repeats stay."""
    if not template.has_found_repeats:
        return template
    if drawing is Drawing.LEARNED and template.chords:
        from bagana.compose.following import untied_by_chords

        template = untied_by_chords(template)
    usable = [s for s, pitch in spelling.tuning.strings if constraints.admits(s, pitch)]
    return evolve(
        template, form=without_cramped_shifts(template.form, [] if is_in_other_mode else usable)
    )


def _objective(style: Style, wanted: Requirements) -> Objective:
    objective = Objective.parse(wanted.objective or style.objective)
    if objective.base == "TY" and style.model is None:
        why = f"The objective {objective} needs a learned style. Give one, or choose XE, DI or DE."
        raise InputError(why, "style")
    return objective


def _drawing(request: Request, objective: Objective, metrics: Iterable[AnyMetric]) -> Drawing:
    if objective.base == "TY":
        return Drawing.LEARNED
    # A search would spend the few new notes of a reworked tune on making up for the kept ones.
    has_aim = request.wanted.objective is not None or any(metric.weight for metric in metrics)
    return Drawing.SAMPLED if isinstance(request, Redo | Vary) and not has_aim else Drawing.CHAIN


def _bounds(template: Template, drawing: Drawing, text: str | None) -> tuple[Bound, ...]:
    if text is None:
        return ()
    if drawing is not Drawing.LEARNED:
        raise InputError("Bounds on surprise need a learned style, and its objective TY.", "style")
    return parse_bounds(text, template.form)


def _probe(template: Template, surprising: list[int]) -> int:
    """The one note in which a piece and its control differ."""
    if len(surprising) != 1:
        why = "A pair differs in one note, so make just one surprising, as with 9>=8,rest<=5."
        raise InputError(why, "surprise")
    [note], form = surprising, template.form
    same = {other for other, (free, _) in enumerate(form.sources) if free == form.sources[note][0]}
    if same != {note} or note in {pin.note for pin in template.pins}:
        why = f"{form.place(note)} is {'pinned' if same == {note} else 'repeated by the form'}"
        raise InputError(f"A pair differs in one note, but {why}. Choose another.", "surprise")
    return note


def _named(given: object, kind: Callable[[str, Any], T]) -> Iterable[T]:
    """Metrics or rules. A plain function becomes one, under its own name."""
    for item in each_of(given):
        name = getattr(item, "__name__", type(item).__name__)
        yield kind(name, item) if callable(item) else item


def _metrics(style: Style, wanted: Requirements) -> tuple[AnyMetric, ...]:
    metrics = tuple(_named(wanted.metrics, Metric))
    taken = (*METRIC_NAMES, *(LEARNED_METRICS if style.model else ()))
    names = [*taken, *(metric.name for metric in metrics)]
    if len(set(names)) < len(names):
        raise InputError(f"Each metric needs a name of its own, not {', '.join(taken)}.")
    return metrics


def _constraints(spelling: Spelling, wanted: Requirements, scale: Word | None) -> Constraints:
    lowest, highest, allow = wanted.lowest, wanted.highest, wanted.allow
    forbid, max_copy = wanted.forbid or (), wanted.max_copy
    return Constraints(
        lowest=None if lowest is None else spelling.pitch(lowest),
        highest=None if highest is None else spelling.pitch(highest),
        max_leap=wanted.max_leap,
        allowed=scale if allow is None else spelling.among(allow),
        forbidden=tuple(map(spelling.word, [forbid] if isinstance(forbid, str) else forbid)),
        max_copy=spelling.style.max_copy if max_copy is None else _count_or_off(max_copy),
        rules=tuple(_named(wanted.rules, Rule)),
    )


def _count_or_off(value: int | str) -> int | None:
    text = str(value)
    if text.lower() == "off":
        return None
    if not text.isdecimal() or len(text) > 9:
        why = f"The limit on copying is {text!r}. Give a number of notes, or off."
        raise InputError(why, "max_copy")
    return int(text)
