"""How many tunes have how many bits a note."""

import math
from collections.abc import Sequence

from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bagana.report.plots import INK, plot


def histogram(bits: Sequence[float], mean: float, mean_name: str, label: str) -> Markup:
    """The tunes' figures, with a line at their mean."""

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.hist(bits, bins=min(40, math.ceil(1.5 * math.sqrt(len(bits)))), rwidth=0.92)
        axes.axvline(mean, color=INK, linestyle="--", label=f"{mean_name} = {mean:.2f}")
        axes.set(xlabel=label, ylabel="tunes")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)

    return plot(draw, f"Histogram of the tunes by {label}")
