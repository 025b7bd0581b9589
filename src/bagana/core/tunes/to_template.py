"""A template from any tune: its rhythm, its repeat signs, and the repeats found in its melody."""

from collections.abc import Iterable

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.form.analysis import as_shown, found_form
from bagana.core.form.form import Form
from bagana.core.form.parted_form import PartedForm, as_parted_form, retied
from bagana.core.music.pitch import Degree
from bagana.core.music.symbols import Symbol
from bagana.core.tunes.template import OUR_RHYTHM, Template
from bagana.core.tunes.tempo import tempo_of
from bagana.core.tunes.tune import Tune

# A transposed repeat must leave its notes at least this many degrees to choose from.
_FEWEST_CHOICES = 5


def form_of(tune: Tune) -> Form:
    """The tune's parts and repeats, as found in its notes, which is how a style learns them.

    A typed form is kept if it uses a segment twice or divides a block, since that is an analysis.
    """
    form = tune.form
    if form.is_found:
        return as_parted_form(form, tune.rhythm)
    divides_block = len(form.spans) > sum(map(len, form.blocks)) and not form.has_unnamed
    is_analysed = divides_block or len(form.spans) > len(form.lengths)
    return form if is_analysed else found_form(form, tune.rhythm, tune.notes)


def as_template(tune: Tune) -> Template:
    """All of a tune as a template, in the form that it has."""
    return Template(
        tune.title,
        tune.form,
        tune.rhythm,
        tempo_of(tune),
        tune.key,
        melody=tune.notes,
        stand_in=OUR_RHYTHM if tune.rhythm_is_ours else "",
        **tune.annotations,
    )


def as_tune(template: Template) -> Tune:
    """The inverse of `as_template`."""
    if template.melody is None:
        raise InputError("This template has no melody.")
    return Tune(
        template.title,
        template.form,
        template.melody,
        template.rhythm,
        template.key,
        tempo=template.tempo,
        rhythm_is_ours=template.stand_in == OUR_RHYTHM,
        **template.annotations,
    )


def template_of(tune: Tune) -> Template:
    """All of a tune as a template, with its repeated passages tied together.

    Its parts keep any names that the tune gives them.
    """
    form = form_of(tune)
    if form.is_found and not tune.form.is_found and tune.form.labels:
        form = as_shown(tune.form, tune.rhythm, tune.notes, form.sources)
    return evolve(as_template(tune), form=form)


def without_cramped_shifts(form: Form, usable: Iterable[Symbol]) -> Form:
    """Untie a found form's transposed repeats where they leave too few usable notes to choose.

    Such a passage stays tied to its repeats at the same pitch.
    """
    if not isinstance(form, PartedForm):
        return form
    steps = {note.step for note in usable if isinstance(note, Degree) and not note.alter}
    shifts: dict[int, set[int]] = {}
    for free, shift in form.sources:
        shifts.setdefault(free, set()).add(shift)
    cramped = {
        free
        for free, moves in shifts.items()
        if len(moves) > 1 and sum(steps >= {s + m for m in moves} for s in steps) < _FEWEST_CHOICES
    }
    ties = [(tie, 0) if tie[0] in cramped else tie for tie in form.sources]
    return retied(form, ties) if cramped else form
