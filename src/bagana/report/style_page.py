"""The style report: the transition matrix, the leave-one-out histogram and the rare words."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, PowerNorm, to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from bagana.core.music.symbols import Symbol
from bagana.core.music.tune import Notice
from bagana.core.style import Style
from bagana.models.rare_words import WordTest
from bagana.models.rich_training import Trials
from bagana.report.page import render
from bagana.report.plots import COLOURS, INK, plot

# Up to this many symbols, each cell has room for its figure.
_FIGURED = 8
_MOST_LABELS = 28


def _label(symbol: Symbol) -> str:
    text = str(symbol)
    return text if len(text) <= 8 else f"{text[:7]}…"


def _labelled(style: Style) -> list[int]:
    """The places that get a label: where there is no room for all, the commonest notes'."""
    gap = math.ceil(len(style.alphabet) / _MOST_LABELS)
    weights = style.transitions if style.counts is None else style.counts
    places: list[int] = []
    for place in np.argsort(-weights.sum(axis=0), kind="stable").tolist():
        if all(abs(place - other) >= gap for other in places):
            places.append(place)
    return sorted(places)


def _heat_map(figure: Figure, style: Style) -> None:
    size = len(style.alphabet)
    axes = figure.subplots()
    fading = LinearSegmentedColormap.from_list("", [to_rgba(COLOURS[0], a) for a in (0, 1)])
    norm = PowerNorm(0.7, 0, 1)
    image = axes.imshow(style.transitions, fading, norm, origin="lower", interpolation="none")
    places = _labelled(style)
    labels = [_label(style.alphabet[i]) for i in places]
    crowded = size * max(map(len, labels)) > 36
    points = 8 if crowded else 10
    axes.set_xticks(places, labels, rotation=90 * crowded, fontsize=points)
    axes.set_yticks(places, labels, fontsize=points)
    axes.set(xlabel="next note", ylabel="after this note")
    if size > _FIGURED:
        figure.colorbar(
            image,
            location="top",
            shrink=0.6,
            format=PercentFormatter(1),
            ticks=(0, 0.1, 0.25, 0.5, 1),
        )
        return
    for (a, b), chance in np.ndenumerate(style.transitions):
        axes.text(b, a, f"{chance:.{3 if size < 7 else 2}f}", ha="center", va="center")


def _histogram(figure: Figure, bits: Sequence[float], mean: float) -> None:
    axes = figure.subplots()
    axes.hist(bits, bins=min(40, math.ceil(1.5 * math.sqrt(len(bits)))), rwidth=0.92)
    axes.axvline(mean, color=INK, linestyle="--", label=f"E = {mean:.2f}")
    axes.set(xlabel="cross-entropy (bits a note)", ylabel="tunes")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)


def style_page(
    style: Style,
    held_out: Sequence[tuple[str, float]],
    trials: Trials,
    test: WordTest,
    notices: Sequence[Notice],
    skipped: Sequence[Notice],
    guessed: Sequence[Notice],
) -> str:
    """The page of a trained style. `held_out` has each tune's title and leave-one-out XE."""
    bits = [xe for _, xe in held_out]
    return render(
        "style.html",
        style=style,
        trials=trials,
        test=test,
        heat_map=plot(lambda f: _heat_map(f, style), "Heat map of the transitions", (4.6, 4.6)),
        histogram=plot(
            lambda f: _histogram(f, bits, style.mean_xe), "Histogram of the tunes' cross-entropies"
        ),
        ranked=sorted(held_out, key=lambda tune: tune[1]),
        notices=notices,
        skipped=skipped,
        guessed=guessed,
    )


def training_page(training: Any) -> str:
    """The report of what `train` returned."""
    told = training.notices, training.skipped, training.guessed
    return style_page(training.style, training.held_out, training.trials, training.test, *told)
