"""The page of predictions: the best fit, each score over its surprises, and then the figures."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import inf, isnan, log
from pathlib import Path

import numpy as np
from attrs import evolve, frozen
from matplotlib.figure import Figure

from bagana.core.music.bars import bar_numbers, bars_of
from bagana.core.music.pitch import Degree, Key
from bagana.core.music.symbols import Symbol
from bagana.core.tunes.tune import Tune
from bagana.models.chain.chain import Chain
from bagana.models.style import Style
from bagana.prediction.results import PredictedTune, Predictions, Surprises, mean_bits
from bagana.report.page import render
from bagana.report.plots import COLOURS, INK, histogram, plot
from bagana.report.style_words import listener_text
from bagana.report.surprise_curve import SurpriseCurve

# Limits on one page. The CSV and the JSON have everything.
_MOST_SCORES, _MOST_DRAWN_NOTES, _MOST_LISTED, _MOST_POINTS = 40, 6_000, 1_000, 600
_MOST_PLAYED = 10 * _MOST_DRAWN_NOTES
_PEAKS = 3
_MARKERS = "os^Dv"
_MOST_COLLECTIONS, _MOVES_SHOWN = 12, 5
# Added to both shares of a ratio, so that a move which is rare everywhere does not stand out.
_RARE = 0.002

Move = tuple[Symbol, Symbol]


@frozen
class DrawnTune:
    """A tune's score and curves: pitch and rhythm under one style, or pitch under each.

    `notes` names each note and its bar. `peaks` has the least expected ones under each style, and
    `figures` each curve's information and entropy, note by note. `keys` has the key that
    is heard at each note, if that was ever in doubt.
    """

    row: Sequence[PredictedTune]
    music: Tune
    curve: SurpriseCurve
    notes: list[str]
    peaks: list[list[int]]
    figures: dict[str, list[list[float | str | None]]]
    keys: list[str]


@frozen
class TuneGroup:
    """The tunes of one file or folder. `bits` and `wins` have an entry for each style."""

    name: str
    tunes: Sequence[Sequence[PredictedTune]]
    bits: list[float | None]
    wins: list[int]


@frozen
class TypicalMove:
    """A move that is typical of one style: its share of moves there, and in the other styles."""

    move: Move
    share: float
    elsewhere: float


def predictions_page(result: Predictions) -> str:
    """A page that needs no other file. Of many tunes it draws the most and least surprising."""
    fits = {row[0].number: _best_fit(row) for row in result.by_tune}
    compared = _tune_groups(result, fits) if result.styles[1:] else []
    drawn = list(map(_drawn, _chosen(result)))
    bits = [each.bits for each in result.tunes if each.bits is not None and each.bits < 100]
    picture = None
    if compared and result.by_tune[2:]:
        picture = plot(lambda f: _scatter(f, result, compared), "Each tune's bits", (4.6, 4.2))
    elif bits[9:]:
        picture = histogram(
            bits, result.bits[result.tunes[0].style] or 0, "all notes", "pitch (bits a note)"
        )
    return render(
        "predictions.html",
        result=result,
        listener=listener_text(result),
        notes=sum(len(row[0].tune.notes) for row in result.by_tune),
        drawn=drawn,
        fits=fits,
        wins=Counter(each.style for each in fits.values() if each),
        listed=result.by_tune[:_MOST_LISTED],
        collections=compared,
        habits=list(_typical_moves([style for _, style in result.styles])) if compared else [],
        picture=picture,
        colours=COLOURS,
    )


def _chosen(result: Predictions) -> list[list[PredictedTune]]:
    """The most and the least surprising tunes, as many as fit the page, in their first order."""
    ranked = sorted(result.by_tune, key=lambda row: result.best[row[0].number].bits or 0)
    turns = [row for ends in zip(reversed(ranked), ranked, strict=True) for row in ends]
    chosen: list[list[PredictedTune]] = []
    written = played = 0
    for row in turns[: len(ranked)]:
        tune = row[0].tune
        more = written + len(tune.notes), played + len(tune.form.played)
        if len(chosen) < _MOST_SCORES and more[0] <= _MOST_DRAWN_NOTES and more[1] <= _MOST_PLAYED:
            chosen.append(row)
            written, played = more
    return sorted(chosen, key=lambda row: row[0].number)


def _best_fit(row: Sequence[PredictedTune]) -> PredictedTune | None:
    """None unless one style beats the others. None does on one note, or if all rule a move out."""
    best, *others = sorted(row, key=lambda each: each.bits or 0)
    return best if others and best.bits != others[0].bits else None


def _drawn(row: Sequence[PredictedTune]) -> DrawnTune:
    first, tune = row[0], row[0].tune
    curves = {each.style: each.pitch for each in row} if row[1:] else {"pitch": first.pitch}
    if first.rhythm and not row[1:]:
        curves["rhythm"] = first.rhythm
    rows = [curve.information.tolist() for curve in curves.values()]
    notes = [
        f"{name} in bar {bar}" if bar else f"{name} in the pickup"
        for name, bar in zip(tune.named_notes, bar_numbers(bars_of(tune.rhythm)), strict=True)
    ]

    def label(note: int) -> str:
        figures = (f"{name} {bits[note]:.1f}" for name, bits in zip(curves, rows, strict=True))
        known = ", ".join(figure for figure in figures if not figure.endswith(" nan"))
        return f"{notes[note]}: {known} bits"

    return DrawnTune(
        row,
        evolve(tune, words=()),  # Verses would push the curve far from its notes.
        SurpriseCurve(rows, list(map(label, range(len(notes))))),
        notes,
        [(1 + (-e.pitch.information[1:]).argsort(kind="stable")[:_PEAKS]).tolist() for e in row],
        {name: _figures(curve) for name, curve in curves.items()},
        first.keys.described() if first.keys and first.keys.is_in_doubt else [],
    )


def _figures(curve: Surprises) -> list[list[float | str | None]]:
    """Information and entropy as JSON can hold them. JavaScript reads "Infinity" as a number."""
    return [
        [None if isnan(bits) else "Infinity" if bits == inf else round(bits, 3) for bits in row]
        for row in (curve.information.tolist(), curve.entropy.tolist())
    ]


def _scatter(figure: Figure, result: Predictions, compared: Sequence[TuneGroup]) -> None:
    """Plot each tune's bits under the two styles that most often fit best."""
    names, wins = list(result.bits), Counter(each.style for each in result.best.values())
    across, up = sorted(sorted(range(len(names)), key=lambda i: -wins[names[i]])[:2])
    axes, stride = figure.subplots(), len(result.by_tune) // _MOST_POINTS + 1
    for number, collection in enumerate(compared):
        rows = [row for row in collection.tunes[::stride] if row[0].bits is not None]
        x, y = ([row[i].bits or 0 for row in rows] for i in (across, up))
        # A collection that has a style's name has its colour.
        stem = Path(collection.name).stem.casefold()
        own = next((i for i, n in enumerate(names) if n.casefold() == stem), len(names) + number)
        colour, marker = COLOURS[own % len(COLOURS)], _MARKERS[number % len(_MARKERS)]
        axes.scatter(
            x, y, 16, colour, marker=marker, alpha=0.85, linewidths=0, label=collection.name[:24]
        )
    ends = (*axes.get_xlim(), *axes.get_ylim())
    span = min(ends), max(ends)
    axes.plot(span, span, color=INK, linewidth=0.7, linestyle="--")
    axes.set(xlim=span, ylim=span)
    axes.set(xlabel=f"bits under {names[across][:30]}", ylabel=f"bits under {names[up][:30]}")
    for place, x_at, y_at, side in ((across, 0.03, 0.95, "left"), (up, 0.97, 0.03, "right")):
        axes.text(x_at, y_at, f"more like {names[place][:20]}", ha=side, transform=axes.transAxes)
    if compared[1:]:
        figure.legend(loc="outside upper left", ncols=3, handletextpad=0)


def _tune_groups(result: Predictions, fits: Mapping[int, PredictedTune | None]) -> list[TuneGroup]:
    """Group the tunes by file if there are a few tunebooks, else by folder, else not at all."""
    files = [row[0].tune.file for row in result.by_tune]
    by_file = [file.name if file else "Tunes" for file in files]
    by_folder = [file.resolve().parent.name if file else "Tunes" for file in files]
    is_books = len(set(by_file)) == len(set(files)) <= min(_MOST_COLLECTIONS, len(files) / 2)
    names = by_file if is_books else by_folder
    if not 1 < len(set(names)) <= _MOST_COLLECTIONS:
        names = ["All tunes"] * len(files)
    found = []
    for name in dict.fromkeys(names):
        rows = [row for row, own in zip(result.by_tune, names, strict=True) if own == name]
        wins = Counter(best.style for row in rows if (best := fits[row[0].number]))
        bits = [mean_bits([each.pitch for each in column]) for column in zip(*rows, strict=True)]
        found.append(TuneGroup(name, rows, bits, [wins[style] for style in result.bits]))
    return found


def _typical_moves(styles: Sequence[Style]) -> Iterator[list[TypicalMove]]:
    """For each style, the moves that add most to its divergence from the others."""
    shares = list(map(_moves, styles))
    for place, own in enumerate(shares):
        others = shares[:place] + shares[place + 1 :]
        found = [
            TypicalMove(move, share, sum(other.get(move, 0) for other in others) / len(others))
            for move, share in own.items()
        ]
        found.sort(key=lambda h: -h.share * log((h.share + _RARE) / (h.elsewhere + _RARE)))
        yield [move for move in found[:_MOVES_SHOWN] if move.share > 1.1 * move.elsewhere]


def _moves(style: Style) -> dict[Move, float]:
    """Each move's share, over all modes, between degrees of the major scale in any octave."""
    counts: Counter[Move] = Counter()
    for chain in style.chains:
        names = [_over_major(chain, note) for note in chain.alphabet]
        matrix = chain.transitions if chain.counts is None else chain.counts
        for (a, b), count in np.ndenumerate(matrix):
            counts[names[a], names[b]] += count
    return {move: float(count / counts.total()) for move, count in counts.items() if count}


def _over_major(chain: Chain, note: Symbol) -> Symbol:
    """A degree as the major scale on the same tonic would name it, ignoring the octave."""
    if not (chain.key and isinstance(note, Degree)):
        return note
    degree = Key(chain.key.tonic).degree(chain.key.pitch(note))
    return Degree(degree.step % 7, degree.alter)
