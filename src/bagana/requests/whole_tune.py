"""The specification of one whole tune: a drawn template, in the key and range that are asked."""

from collections.abc import Sequence
from math import ceil, lcm
from string import ascii_uppercase

import numpy as np
from attrs import evolve

from bagana.compose.parameters import ComposerParameters
from bagana.core.errors import InputError
from bagana.core.music.instrument import Instrument
from bagana.core.music.pitch import Key, Pitch, mode_named
from bagana.core.tunes.chords import Progression
from bagana.core.tunes.playability import keys_like
from bagana.core.tunes.template import Template
from bagana.core.tunes.transposing import key_near, mode_of, transposed
from bagana.models.style import Style
from bagana.pieces.specification import Specification
from bagana.pieces.spelling import Spelling
from bagana.requests.request import Continue, Requirements, Shape, WholeTune
from bagana.requests.sources import Source
from bagana.requests.specification import specification

_USUAL_BARS = 8


def drawn_specification(
    request: WholeTune | Continue, seed: Sequence[int], parameters: ComposerParameters
) -> tuple[Specification, list[str]]:
    """One piece's specification, and what the user should know about it."""
    style, wanted, shape = request.style, request.wanted, request.shape or Shape()
    opening = request.opening if isinstance(request, Continue) else None
    key = wanted.key if opening else _key(style, wanted, shape.mode)
    mode = key.mode if isinstance(key, Key) else shape.mode or (key and mode_of(key))
    if wanted.instrument and isinstance(key, str) and not (mode or opening):
        mode = _mode_for(wanted.instrument, key, style)
    if request.poem:
        from bagana.compose.song.verses import misfit_remarks
        from bagana.compose.song.whole_song import SongShape, draw_song

        cycle = len(wanted.progression.bars) if wanted.progression else 1
        asked = SongShape(
            shape.metre, mode if style.forms else shape.mode, shape.form, shape.bars, cycle
        )
        template = draw_song(style, request.source.template, request.poem, asked, seed, parameters)
        remarks = misfit_remarks(request.poem)
    else:
        from bagana.compose.whole import draw_template

        shape, remarks = _fitting_chords(shape, wanted.progression), []
        template = draw_template(
            style,
            seed,
            parameters,
            metre=shape.metre,
            mode=mode,
            form=shape.form,
            bars=shape.bars,
            opening=opening,
        )
    if template.key and not opening:
        if wanted.instrument and not key:
            key = _any_key_of(wanted.instrument, template.key, seed)
        template = _in_range(transposed(template, key) if key else template, style, wanted)
    spec, others = specification(evolve(request, source=Source(template, None)))
    return spec, [*remarks, *others]


def _key(style: Style, wanted: Requirements, mode: str | None) -> Key | str | None:
    """The key, or None to draw one. Chords and named notes mean something only in a fixed key."""
    key = wanted.key
    if key and mode and (mode_of(key) or mode_named(mode)) != mode_named(mode):
        raise InputError(f"The key {key} is not in {mode}. Give one of the two.", "mode")
    if key or not style.key:
        return key
    usual = style.in_mode(mode_named(mode)).key if mode else style.key
    usual = evolve(usual or style.key, mode=mode or style.key.mode)
    if wanted.progression:
        from bagana.models.harmony.theory import key_of

        found = key_of(wanted.progression) or usual
        known = mode or (style.in_mode(found.mode).key or found).mode
        return key_near(usual, f"{found.tonic.name} {known}")
    named = (wanted.first, wanted.last, wanted.pins, wanted.allow, wanted.forbid)
    return usual if any(notes is not None for notes in named) else None


def _any_key_of(instrument: Instrument, drawn: Key, seed: Sequence[int]) -> Key | None:
    """One of an instrument's own keys, if it has some. It gives way to one with far more room."""
    keys = [key for key in keys_like(drawn, False) if instrument.keys and instrument.suits(key)]
    keys = [key for key in keys if key.tonic.octave == drawn.tonic.octave]
    return keys[np.random.default_rng(seed).integers(len(keys))] if keys else None


def _mode_for(instrument: Instrument, tonic: str, style: Style) -> str | None:
    """The style's commonest mode on this tonic that suits an instrument with only some notes."""
    pitch = Pitch.named(tonic, octave=4)
    modes = (mode for mode, _ in style.modes if pitch and instrument.suits(Key(pitch, mode)))
    return next(modes, None) if instrument.notes else None


def _fitting_chords(shape: Shape, progression: Progression | None) -> Shape:
    """Parts that end where the progression does, and enough of them to hold it."""
    if progression is None:
        return shape
    length, form = len(progression.bars), shape.form
    is_regular = not length % _USUAL_BARS or not _USUAL_BARS % length
    bars = shape.bars or (_USUAL_BARS if is_regular else lcm(length, 2))
    if form is None and length > bars:
        form = "".join(2 * letter for letter in ascii_uppercase[: ceil(length / bars)])
    return evolve(shape, bars=bars, form=form)


def _in_range(template: Template, style: Style, wanted: Requirements) -> Template:
    """Moves the tonic to the octave in which the range keeps most of the style's usual notes."""
    key, low, high = template.key, wanted.lowest, wanted.highest
    assert key
    style = style.in_mode(key.mode)
    # A degree moves with the tonic, so only a note name says where the range is.
    if style.counts is None or not any(Pitch.named(str(note)) for note in (low, high)):
        return template
    spelling = Spelling.of(style, template, None)
    least = -np.inf if low is None else spelling.pitch(low).midi
    most = np.inf if high is None else spelling.pitch(high).midi
    midi = np.array([pitch.midi for _, pitch in spelling.tuning.strings])
    usage = style.counts.sum(axis=0)
    octaves = max(
        (0, -1, 1, -2, 2, -3, 3),
        key=lambda n: usage[(least <= midi + 12 * n) & (midi + 12 * n <= most)].sum(),
    )
    tonic = Pitch(key.tonic.step + 7 * octaves, key.tonic.alter)
    return evolve(template, key=Key(tonic, key.mode))
