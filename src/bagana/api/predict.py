"""`predict`: what a listener who knows a style expects of each note."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Annotated, Unpack

from bagana.core import limits
from bagana.core.errors import InputError, unknown
from bagana.core.tunes.tune import Notice, Tune
from bagana.formats.stored.builtin import builtin_style
from bagana.models.corpus import selection
from bagana.models.melody.model import MEMORIES, Memory
from bagana.models.style import Style
from bagana.prediction.results import PredictedTune, Predictions
from bagana.requests.base import BASE_HELP, base_symbols, check_base
from bagana.requests.keywords import Option, checked
from bagana.requests.options import SelectOptions, StyleLike, TunesLike
from bagana.requests.sources import (
    each_of,
    files_read,
    paths_among,
    selected,
    style_files,
    style_of,
    tunes_of,
    typed_alphabet,
)
from bagana.runtime.progress import OnProgress, Progress, quiet

_LISTENER = "The listener"


@checked
def predict(
    *sources: TunesLike,
    style: Annotated[
        StyleLike | Iterable[StyleLike] | None,
        Option("What the listener knows: a trained style.", "FILE", _LISTENER, repeatable=True),
    ] = None,
    folds: Annotated[
        int | None,
        Option("With no style: each tune under a model of the other folds.", "N", _LISTENER),
    ] = None,
    base: Annotated[StyleLike | None, Option(f"With folds. {BASE_HELP}", "FILE", _LISTENER)] = None,
    seed: Annotated[int, Option("Deals the tunes into folds.", "N", _LISTENER)] = 0,
    memory: Annotated[
        str, Option("The corpus, the tune so far, or both.", "long|short|both", _LISTENER)
    ] = "both",
    progress: OnProgress = quiet,
    **options: Unpack[SelectOptions],
) -> Predictions:
    """Each note's probability, and its information and entropy in bits, for pitch and for onset.

    Give one `style` or several, or else `folds` to cross-validate. With neither, the style is the
    built-in one. The folds' models start from any `base`. `write` saves the result as .csv, .json
    or .html.

    >>> [tune] = bagana.predict(bagana.score("4 2 4 5")).tunes
    >>> len(tune.pitch.information)
    4
    """
    from bagana.models.melody.fit import symbols_of
    from bagana.prediction.predict import under_folds, under_style

    known, stated = _memory(memory), selection.stated_alphabet(options.get("alphabet"))
    styles = _styles(style, folds, known)
    if base is not None and folds is None:
        why = "A base is where the folds' learning starts. Give folds too, or give it as the style."
        raise InputError(why, "base")
    start = None if base is None else style_of(base)
    listeners = [start] if start else styles.values()
    whole = tunes_of(sources, options, stated or typed_alphabet(*listeners), progress)
    picked = selected(whole, options)
    # Folds learn from all the tunes, whichever of them are picked to be shown.
    reading = picked if styles else selected(whole, options | {"tune": None})
    limits.PREDICTED_NOTES.check(sum(len(t.notes) for t in reading.tunes) * (len(styles) or 1))
    usable, unsuited = (
        _usable(reading.tunes, styles) if styles else selection.of_one_alphabet(reading.tunes)
    )
    skipped = (*reading.skipped, *unsuited)
    if not usable and unsuited and style is None and styles:
        raise InputError(
            "The built-in style is of bagana fingers, and these tunes are not. Give a style that "
            "was trained on such tunes, or a number of folds.",
            "style",
        )
    if not usable:
        raise selection.no_tunes_error("predict", skipped, paths_among(sources))
    if folds is None:
        found: Iterator[PredictedTune] = chain.from_iterable(
            under_style(name, each, usable, known) for name, each in styles.items()
        )
    else:
        progress(Progress("Learning"))
        bagana = builtin_style()
        symbols = selection.alphabet_for(usable, stated or base_symbols(start), bagana.alphabet)
        tuning = bagana.tunings[0] if symbols == bagana.alphabet else None
        if start:
            check_base(start, symbols_of(usable, symbols))
        shown = set(map(id, picked.tunes))
        every = under_folds(usable, folds, seed, known, symbols, tuning, start)
        found = (each for each in every if id(usable[each.number - 1]) in shown)
    predicted: list[PredictedTune] = []
    for each in found:
        progress(Progress("Predicting", len(predicted) / len(usable) / (len(styles) or 1)))
        predicted.append(each)
    if not predicted:
        raise selection.no_tunes_error("predict", skipped, ())
    return Predictions(
        tuple(sorted(predicted, key=lambda each: each.number)),
        tuple(styles.items()),
        known,
        folds,
        None if folds is None else seed,
        notices=tuple(_notices({start.name: start} if start else styles, predicted)),
        skipped=skipped,
        guessed=picked.guessed,
        inputs=(*files_read(sources, whole), *style_files(*listeners)),
        base=start.name if start else None,
    )


def _memory(given: str) -> Memory:
    for memory in MEMORIES:
        if given.strip().lower() == memory:
            return memory
    raise unknown("memory", given, MEMORIES)


def _styles(
    given: StyleLike | Iterable[StyleLike] | None, folds: int | None, memory: Memory
) -> dict[str, Style]:
    """Each style by its file's name, or else by its own; none under cross-validation."""
    styles = list(map(style_of, each_of(given)))
    if folds is not None:
        if styles:
            raise InputError("Give styles or folds, not both: folds learn their own.", "folds")
        return {}
    named: dict[str, Style] = {}
    for style in styles or [builtin_style()]:
        name = style.file.stem if style.file else style.name
        if memory == "short" and not style.model:
            why = f"The style {name} has no short-term memory. Learn a style from tunes."
            raise InputError(why, "memory")
        choices = chain([name], (f"{name} ({number})" for number in count(2)))
        named[next(choice for choice in choices if choice not in named)] = style
    if len({bool(style.key) for style in styles}) > 1:
        raise InputError("Styles of pitches cannot be compared with styles of fingers.", "style")
    return named


def _usable(tunes: Sequence[Tune], styles: dict[str, Style]) -> tuple[list[Tune], list[Notice]]:
    """Split off the tunes that some style cannot predict, so that the figures are comparable."""
    from bagana.prediction.predict import in_style_symbols

    usable, unsuited = [], []
    for tune in tunes:
        try:
            for style in styles.values():
                in_style_symbols(style, tune)
        except InputError as error:
            unsuited.append(selection.left_out(tune, error))
        else:
            usable.append(tune)
    return usable, unsuited


def _notices(styles: dict[str, Style], predicted: Sequence[PredictedTune]) -> Iterator[Notice]:
    for name, style in styles.items():
        where = f"Style {name}"
        own = [each for each in predicted if each.fold or each.style == name]
        if not style.model:
            why = "It knows only which note tends to follow which, so rhythm has no figures."
            yield Notice(where, why)
        elif not style.fingerprints:
            why = "Its companion file is missing, so the tunes that it learned cannot be marked."
            yield Notice(where, why)
        if known := sum(each.is_familiar for each in own):
            which = (
                f"{known:,} of these {len(own):,} tunes, or variants, and so expects those"
                if own[1:]
                else "this tune, or a variant, and so expects it"
            )
            remedy = "another base" if own[0].fold else "folds or another style"
            why = f"It learned {which} too well. For fair figures, use {remedy}."
            yield Notice(where, why)
    stated = {each.number: each.tune.stated for each in predicted if each.keys}.values()
    for what, tunes_without in (
        ("key", sum(bool(own and not own.key) for own in stated)),
        ("upbeat", sum(bool(own and not own.upbeat) for own in stated)),
    ):
        if tunes_without:
            which = f"{tunes_without:,} tunes state" if tunes_without > 1 else "One tune states"
            why = f"the listener goes by the notes so far. Only the score has a guessed {what}."
            yield Notice(what.title(), f"{which} no {what}, so {why}")
    typed = {each.number for each in predicted if each.tune.rhythm_is_ours}
    if typed and all(style.model for style in styles.values()):
        tunes = f"{len(typed):,} tunes were" if len(typed) > 1 else "One tune was"
        yield Notice("Rhythm", f"{tunes} typed without lengths, so only the notes have figures.")
