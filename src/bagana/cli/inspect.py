"""`bagana inspect`."""

from collections.abc import Iterator
from textwrap import wrap
from typing import Any

from bagana.api import inspect as inspection
from bagana.api.files import check_outputs
from bagana.cli.common import save, say, show, showing_progress
from bagana.cli.options import Output, Paths, calling
from bagana.core.errors import InputError
from bagana.core.form.form_text import describe_form
from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.song.singing import phrases_of
from bagana.core.tunes.template import Template
from bagana.core.tunes.tune import Tune
from bagana.formats.safe_text import one_line
from bagana.report.tune_words import key_words

_WIDTH = 80
_TUNES_IN_FULL = 12


@calling(inspection.inspect)
def inspect(paths: Paths, options: dict[str, Any], output: Output) -> None:
    """Show what is read from your tunes: notes, key, form, and what was skipped.

    Output: .toml (each tune's form, as a template to edit)
    """
    check_outputs(inspection.Inspection, output.paths, output.force, paths)
    with showing_progress() as progress:
        result = inspection.inspect(paths, progress=progress, **options)
    show(result, _lines(result) if result.tunes else (), output)
    for label, notices in (("Guessed", result.guessed), ("Skipped", result.skipped)):
        for notice in notices:
            say(f"{label}: {one_line(notice.where)}: {notice.why}")
    if not result.tunes:
        raise InputError("No tune could be read.")
    save(result, output)


def _lines(result: inspection.Inspection) -> Iterator[str]:
    tunes = result.tunes
    if len(tunes) <= _TUNES_IN_FULL:
        for tune, template in zip(tunes, result.templates, strict=True):
            yield from (*_in_full(tune, template), "")
    else:
        yield f"{'':>5}  {'Title':<36}{'Signature':<15}{'Metre':<6}{'Notes':>6}{'Free':>6}"
        for number, (tune, template) in enumerate(zip(tunes, result.templates, strict=True), 1):
            yield (
                f"{number:>5}  {one_line(tune.title)[:34]:<36}{tune.key or '-'!s:<15}"
                f"{tune.rhythm[0].metre.name.split()[0]:<6}{len(tune.notes):>6}{template.form.free_count:>6}"
            )
            if tune.key and (words := key_words(tune, signs=False)) != str(tune.key):
                yield f"{'':>9}{words}"
        yield "\nFor a tune's notes and form, add --tune NUMBER or --tune TITLE."
    yield f"Tunes read: {len(tunes)}; skipped: {len(result.skipped)}"


def _wrapped(heading: str, text: str) -> list[str]:
    indent = f"  {heading:<8} "
    return wrap(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_on_hyphens=False,
    )


def _in_full(tune: Tune, template: Template) -> Iterator[str]:
    form = template.form
    facts = (
        key_words(tune, signs=False),
        tune.rhythm[0].metre.name,
        tune.tempo and f"{tune.tempo:g} quarter notes a minute",
    )
    yield one_line(f"{tune.title} ({tune.origin})")
    yield from _wrapped("Music", ", ".join(str(fact) for fact in facts if fact))
    if tune.key and not key_words(tune, signs=False).startswith(str(tune.key)):
        yield from _wrapped("Written", f"with the key signature of {tune.key}")
    if tune.parts[1:]:
        for part in tune.parts:
            taken = " (the melody)" if part.is_melody else ""
            about = f"{one_line(part.name) or 'unnamed'}, {part.notes} notes{taken}"
            yield from _wrapped(f"Part {part.number}", about)
    counts = f"{form.written_count} written, {len(form.played)} played, {form.free_count} free"
    yield from _wrapped("Notes", counts)
    for kind, text in tune.credits:
        yield from _wrapped(kind.capitalize(), one_line(text))
    if tune.left_out:
        yield from _wrapped("Left out", one_line("; ".join(tune.left_out)))
    lines = describe_form(form, tune.rhythm, tune.notes)
    for i, line in enumerate(lines):
        yield from _wrapped("" if i else "Form", line)
    numbers = bar_numbers(bars_of(tune.rhythm))
    starts = (f"note {note + 1} (bar {numbers[note]})" for note in phrases_of(tune))
    yield from _wrapped("Phrases", f"from {', '.join(starts)}")
    names = [one_line(note) for note in tune.named_notes]
    shown = set()
    for use, notes in form.outline.spans:
        if use not in shown:
            shown.add(use)
            bars = (f"| {names[i]}" if _starts_bar(tune, i) else names[i] for i in notes)
            yield from _wrapped(str(use), " ".join(bars))


def _starts_bar(tune: Tune, note: int) -> bool:
    return note > 0 and tune.rhythm[note].position <= tune.rhythm[note - 1].position
